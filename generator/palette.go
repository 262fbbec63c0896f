package generator

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

var (
	kindFeature = [types.Double + 1]feature{
		types.Bool: fBool, types.Char: fInt8, types.UChar: fInt8, types.Short: fInt16, types.UShort: fInt16,
		types.Long: fInt64, types.ULong: fInt64, types.Float: fFloat, types.Double: fDouble,
	}
	lanesFeature = [17]feature{2: fVector, 3: fVector3, 4: fVector, 8: fVectorWide, 16: fVectorWide}

	integerKinds = []types.Kind{
		types.Char, types.UChar, types.Short, types.UShort, types.Int, types.Int,
		types.UInt, types.UInt, types.UInt, types.Long, types.ULong,
	}
	floatKinds = []types.Kind{types.Float, types.Double}
)

// A palette is the types of one case. Most values have one of its few main
// types, so that they meet often and without conversions.
type palette struct {
	integers, floats []types.Kind
	lanes            []int // without 1
	main             []*types.Type
}

func (g *gen) mixPalette() {
	off := func(k types.Kind) bool { return !g.on(kindFeature[k]) }
	g.palette = palette{
		integers: slices.DeleteFunc(slices.Clone(integerKinds), off),
		floats:   slices.DeleteFunc(slices.Clone(floatKinds), off),
		lanes:    slices.DeleteFunc(slices.Clone(types.VectorLanes), func(n int) bool { return !g.on(lanesFeature[n]) }),
	}
	p := &g.palette
	lanes := 1
	if len(p.lanes) > 0 {
		lanes = pick(g.choices, p.lanes)
	}
	for range g.between(1, 3) {
		p.main = append(p.main, types.Vec(pick(g.choices, p.integers), when(g.percent(65), lanes, 1)))
	}
	for _, k := range p.floats {
		p.main = append(p.main, types.Vec(k, when(g.percent(50), lanes, 1)))
	}
}

// anyType returns a numeric type, and usually a main one.
func (g *gen) anyType() *types.Type {
	t := pick(g.choices, g.palette.main)
	if g.percent(15) {
		t = types.Vec(g.integerKind(), g.laneCount())
	}
	g.noteType(t)
	return t
}

func (g *gen) integerKind() types.Kind {
	k := pick(g.choices, g.palette.main).LaneKind()
	if k.IsFloat() || g.percent(30) {
		k = pick(g.choices, g.palette.integers)
	}
	return k
}

func (g *gen) scalarInteger() *types.Type { return types.Of(g.integerKind()) }

func (g *gen) laneCount() int {
	if len(g.palette.lanes) == 0 || g.percent(40) {
		return 1
	}
	return pick(g.choices, g.palette.lanes)
}

// allows reports whether a numeric type may be used at all, in or out of the swarm.
func (g *gen) allows(t *types.Type) bool {
	k := t.LaneKind()
	return t.IsNumeric() && k != types.Half && !g.banned.has(kindFeature[k]) && !g.banned.has(lanesFeature[t.Lanes()])
}

// allowedKind is the integer kind k, or if that is banned its 32-bit counterpart.
func (g *gen) allowedKind(k types.Kind) types.Kind {
	if g.banned.has(kindFeature[k]) {
		return when(k.IsSigned(), types.Int, types.UInt)
	}
	return k
}

// noteType records that the kernel has a value of type t.
func (g *gen) noteType(t *types.Type) {
	for isArray(t) {
		t = t.Elem
	}
	if t.IsNumeric() {
		g.used.add(kindFeature[t.LaneKind()], lanesFeature[t.Lanes()])
	}
}

func isInteger(t *types.Type) bool { return t.IsNumeric() && t.LaneKind().IsInteger() }

func isScalarInteger(t *types.Type) bool { return t.Kind.IsInteger() && t.Kind != types.Bool }

func isArray(t *types.Type) bool { return t.Kind == types.Array }

func is(t *types.Type) func(*types.Type) bool { return func(u *types.Type) bool { return u == t } }
