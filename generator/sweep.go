package generator

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// The sweep is a fixed list of cases that call each function of the library at every
// special value and pair of them: first on scalars, and then on vectors. Errors there are many
// and easy to find, so a campaign looks for them once and then spends little more on them.

// sweepGroups makes room for about 500 sets of arguments.
const sweepGroups = 8

// sweepLanes are the widths of vector that are swept.
var sweepLanes = []int{4, 2, 16, 3, 8}

// scalarSweep and sweepList have the overloads that each case calls. Those of one case are likely to be wrong together.
var (
	scalarSweep = sync.OnceValue(func() [][]*builtins.Overload {
		return append(standardSweep(1), halfSweep(1)...)
	})
	sweepList = sync.OnceValue(func() [][]*builtins.Overload {
		list := slices.Clone(scalarSweep())
		for _, lanes := range sweepLanes {
			list = slices.Concat(list, standardSweep(lanes), halfSweep(lanes))
		}
		return list
	})
)

func lanesOf(o *builtins.Overload) int { return max(o.Result.Lanes(), o.Params[0].Lanes()) }

func standardSweep(lanes int) (list [][]*builtins.Overload) {
	classes := []builtins.Class{builtins.Integer, builtins.Math, builtins.Common, builtins.Geometric, builtins.Convert}
	if lanes > 1 {
		classes = append(classes, builtins.Relational)
	}
	for _, name := range builtins.Names() {
		class := builtins.ClassOf(name)
		if !slices.Contains(classes, class) {
			continue
		}
		var byFloat [types.Double + 1][]*builtins.Overload
		for _, o := range standardOverloads(name, 120) {
			k := when(o.Result.LaneKind().IsFloat() && class != builtins.Convert, o.Result.LaneKind(), o.Params[0].LaneKind())
			plainCast := class == builtins.Convert && !k.IsFloat() && !o.Result.LaneKind().IsFloat() && name != "convert_"+o.Result.String()+"_sat"
			if lanesOf(o) == lanes && !plainCast {
				k = when(k.IsFloat() && class != builtins.Convert, k, types.Int)
				byFloat[k] = append(byFloat[k], o)
			}
		}
		list = append(list, slices.DeleteFunc(byFloat[:], func(overloads []*builtins.Overload) bool { return overloads == nil })...)
	}
	return list
}

func halfSweep(lanes int) (list [][]*builtins.Overload) {
	for _, overloads := range halfOverloads() {
		if swept := slices.DeleteFunc(slices.Clone(overloads), func(o *builtins.Overload) bool { return lanesOf(o) != lanes }); len(swept) > 0 {
			list = append(list, swept)
		}
	}
	return list
}

// SweepLength is the number of cases in the sweep: those on scalars, which come first, or all.
func SweepLength(vectors bool) int { return len(when(vectors, sweepList, scalarSweep)()) }

// Sweep returns the n-th of a fixed list of cases, from 0, that try each function
// of the library at its special values. They can share a Pack. Of the options, only Target counts.
func Sweep(n int, o Options) (*Result, error) {
	if n < 0 || n >= SweepLength(true) {
		return nil, fmt.Errorf("the sweep has %d cases", SweepLength(true))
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
	if r.sweep = n + 1; usesHalf(sweepList()[n][0]) && r.banned.has(fHalfMath) {
		return nil, errors.New("the device has no half arithmetic")
	}
	return r.accepted(o.Target)
}

func (g *gen) sweepKernel() {
	made := false
	for _, o := range sweepList()[g.sweep-1] {
		banned := func(t *types.Type) bool { return t.IsNumeric() && !g.allowsWithHalf(t) }
		if !banned(o.Result) && !slices.ContainsFunc(o.Params, banned) && g.probe(o) {
			g.used.add(featureOf(o), when(usesHalf(o), fHalfMath, always))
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

// sweepRows is how many calls it takes to give o all its sets of arguments, one to each lane.
func (g *gen) sweepRows(o *builtins.Overload, params int) int {
	sets := when(params == 1, 2*len(specialNumbers), 4*pairedNumbers*pairedNumbers)
	return min((sets-1)/lanesOf(o)+1, g.grid.items)
}

// sweepArguments returns those of the n-th call. The first two count through the special values, and a third is drawn from them.
func (g *gen) sweepArguments(params []*types.Type, lanes, n int) []types.Value {
	choices := 2 * when(len(params) == 1, len(specialNumbers), pairedNumbers)
	args := make([]types.Value, len(params))
	for lane := range lanes {
		set := n*lanes + lane
		for i, t := range params {
			which := when(i < 2, set%choices, g.values.below(choices))
			if set /= choices; lane < t.Lanes() {
				args[i] = append(args[i], specialLane(t.LaneKind(), which/2, which%2 == 1))
			}
		}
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
