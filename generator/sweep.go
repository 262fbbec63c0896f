package generator

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// The sweep is a fixed list of cases that go through the library. They call each pure function at every special
// value and pair of them, first on scalars and last on vectors. Between those come the functions of groups, the formats of images and
// printf's conversions. Errors there are many and easy to find, so a campaign looks for them once and then spends little more on them.

// A sweepCase makes calls that are likely to be wrong together.
type sweepCase struct {
	write func(g *gen) bool
	// needs are put in its swarm, and a device that lacks one is not given it. wants are put there if the device has them.
	needs, wants []feature
	// grid is the size of a group, and the number of groups.
	grid [2]int
	// alone keeps it out of packs, and gives it the device's newest language.
	alone bool
}

// sweepLanes are the widths of vector that are swept.
var sweepLanes = []int{4, 2, 16, 3, 8}

var (
	sweepBeforeVectors = sync.OnceValue(func() []sweepCase {
		return slices.Concat(pureSweep(1), printfSweep(), imageSweep(), collectiveSweep())
	})
	sweepList = sync.OnceValue(func() []sweepCase {
		list := slices.Clone(sweepBeforeVectors())
		for _, lanes := range sweepLanes {
			list = append(list, pureSweep(lanes)...)
		}
		return list
	})
)

func pureSweep(lanes int) (list []sweepCase) {
	for _, overloads := range append(standardSweep(lanes), halfSweep(lanes)...) {
		c := sweepCase{write: func(g *gen) bool { return g.probeEach(overloads) }, grid: [2]int{widestGroup, 8}} // about 500 sets of arguments
		if usesHalf(overloads[0]) {
			c.needs = []feature{fHalfMath}
		}
		list = append(list, c)
	}
	return list
}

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

// SweepLength is the number of cases in the sweep: all, or less those on vectors, which come last.
func SweepLength(vectors bool) int { return len(when(vectors, sweepList, sweepBeforeVectors)()) }

// Sweep returns the n-th of a fixed list of cases, from 0, that go through the library's functions.
// Those that are Packable can share a Pack. It fails if the device lacks what the case needs. Of the options, only Target counts.
func Sweep(n int, o Options) (*Result, error) {
	if n < 0 || n >= SweepLength(true) {
		return nil, fmt.Errorf("the sweep has %d cases", SweepLength(true))
	}
	c := sweepList()[n]
	o = c.options(o.target())
	r, err := newRecipe(uint64(n), nil, o)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(c.needs, r.banned.has); i >= 0 {
		return nil, fmt.Errorf("the device lacks the feature %s", featureTable[c.needs[i]].name)
	}
	r.sweep = n + 1
	return r.accepted(o.Target)
}

func (c sweepCase) options(t corpus.Target) Options {
	const certain = 1000
	o := Options{Target: t, Shape: when[uint64](c.alone, 0, 1), Weights: map[Feature]float64{}}
	wanted := slices.Concat(c.needs, c.wants)
	if c.alone {
		wanted = append(wanted, when(slices.Contains(t.Versions, 300), fCL30, fCL20))
	}
	for f, info := range featureTable {
		switch f := feature(f); {
		case slices.Contains(wanted, f):
			o.Weights[info.name] = certain
		case info.theme == shapes || f == fConstArgs || f == fAttribute || f == fDenormal || f == fSubGroupSize:
			o.Off = append(o.Off, info.name)
		}
	}
	return o
}

func (g *gen) sweepKernel() {
	if !sweepList()[g.sweep-1].write(g) { // the device lacks the types
		g.output(idValue(g.gid()))
	}
}

func (g *gen) probeEach(overloads []*builtins.Overload) (made bool) {
	for _, o := range overloads {
		banned := func(t *types.Type) bool { return t.IsNumeric() && !g.allowsWithHalf(t) }
		if !banned(o.Result) && !slices.ContainsFunc(o.Params, banned) && g.probe(o) {
			g.used.add(featureOf(o), when(usesHalf(o), fHalfMath, always))
			made = true
		}
	}
	return made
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
