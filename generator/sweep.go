package generator

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// The sweep is a fixed list of cases that call each function of the library on
// scalars, at every special value and pair of them. Errors there are many and
// easy to find, so a campaign looks for them once and then spends little more on them.

// sweepGroups makes room for about 500 sets of arguments.
const sweepGroups = 8

// sweepList has the overloads that each case calls. Those of one case are likely to be wrong together.
var sweepList = sync.OnceValue(func() (list [][]*builtins.Overload) {
	for _, name := range builtins.Names() {
		class := builtins.ClassOf(name)
		if !slices.Contains([]builtins.Class{builtins.Integer, builtins.Math, builtins.Common, builtins.Geometric, builtins.Convert}, class) {
			continue
		}
		var byFloat [types.Double + 1][]*builtins.Overload
		for _, o := range standardOverloads(name, 120) {
			k := when(o.Result.LaneKind().IsFloat() && class != builtins.Convert, o.Result.LaneKind(), o.Params[0].LaneKind())
			plainCast := class == builtins.Convert && !k.IsFloat() && !o.Result.LaneKind().IsFloat() && name != "convert_"+o.Result.String()+"_sat"
			if o.Result.Lanes() == 1 && o.Params[0].Lanes() == 1 && !plainCast {
				k = when(k.IsFloat() && class != builtins.Convert, k, types.Int)
				byFloat[k] = append(byFloat[k], o)
			}
		}
		list = append(list, slices.DeleteFunc(byFloat[:], func(overloads []*builtins.Overload) bool { return overloads == nil })...)
	}
	return list
})

// SweepLength is the number of cases in the sweep.
func SweepLength() int { return len(sweepList()) }

// Sweep returns the n-th of a fixed list of cases, from 0, that try each function
// of the library at its special values. They can share a Pack. Of the options, only Target counts.
func Sweep(n int, o Options) (*Result, error) {
	if n < 0 || n >= SweepLength() {
		return nil, fmt.Errorf("the sweep has %d cases", SweepLength())
	}
	o = Options{Target: o.target(), Shape: 1, Weights: map[Feature]float64{}}
	for _, info := range featureTable {
		if info.theme == shapes {
			o.Off = append(o.Off, info.name)
		}
	}
	o.Off = append(o.Off, featureTable[fConstArgs].name, featureTable[fAttribute].name, featureTable[fDenormal].name)
	r, err := newRecipe(uint64(n), nil, o)
	if err != nil {
		return nil, err
	}
	r.sweep = n + 1
	return r.accepted(o.Target)
}

func (g *gen) sweepKernel() {
	made := false
	for _, o := range sweepList()[g.sweep-1] {
		banned := func(t *types.Type) bool { return t.IsNumeric() && !g.allows(t) }
		if !banned(o.Result) && !slices.ContainsFunc(o.Params, banned) && g.probe(o) {
			g.used.add(featureOf(o))
			made = true
		}
	}
	if !made { // the device lacks the types
		g.output(idValue(g.gid()))
	}
}

// specialNumbers are where functions have a rule of their own. The first few are also tried in every pair.
var specialNumbers = []float64{
	0, 1, math.Inf(1), math.NaN(), 0.5, 2, 3, 1.5, math.MaxFloat32, 0x1p-126, 1 << 24,
	2.5, 0.25, 0.75, 4, 10, 127.5, 128, 255.5, 32767.5, 65535.5, 1<<23 - 0.5, 1<<23 + 1, 1 << 31, 1 << 32, 1 << 53, 1 << 63, 1 << 64,
	0.5 - 0x1p-25, 1 - 0x1p-24, math.Pi, 88.5,
}

const pairedNumbers = 11

// sweepRows is how many sets of arguments a function of so many parameters gets.
func (g *gen) sweepRows(params int) int {
	return min(when(params == 1, 2*len(specialNumbers), 4*pairedNumbers*pairedNumbers), g.grid.items)
}

// sweepArguments returns the n-th set. The first two count through the special values, and a third is drawn from them.
func (g *gen) sweepArguments(params []*types.Type, n int) []types.Value {
	choices := 2 * when(len(params) == 1, len(specialNumbers), pairedNumbers)
	args := make([]types.Value, len(params))
	for i, t := range params {
		which := when(i < 2, n%choices, g.values.below(choices))
		n /= choices
		args[i] = types.Value{specialLane(t.Kind, which/2, which%2 == 1)}
	}
	return args
}

func specialLane(k types.Kind, which int, negative bool) types.Lane {
	if k.IsFloat() {
		return builtins.Float(k, when(negative, -1.0, 1)*specialNumbers[which])
	}
	top, half := uint64(1)<<(k.Bits()-1), uint64(1)<<(k.Bits()/2)
	bits := uint64(1) << (2 * which % k.Bits())
	if special := [pairedNumbers]uint64{0, 1, 2, top, top - 2, top >> 1, half, half - 2, 3, 31, 1<<23 - 1}; which < len(special) {
		bits = special[which]
	}
	return builtins.Int(k, when(negative, ^bits, bits))
}
