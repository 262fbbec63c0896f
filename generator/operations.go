package generator

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An operation is one kind of step in dense code, at one width and signedness.
type operation struct {
	t     *types.Type
	apply func(g *gen) val
}

// A primitive is about one instruction of a machine. Its pattern is in the
// notation of idioms, but x, y and z may be signed, and there are two more names:
//
//	O(x)    conversion to another integer type, the same each time
//	SAT(x)  the same, saturating
type primitive struct {
	weight  int
	feature feature
	idiom
	unsignedOnly bool
}

func plain(weight int, f feature, text string) primitive {
	return primitive{weight, f, pattern(anyWidth, text), false}
}

var primitives = []primitive{
	plain(10, always, "x + y"),
	plain(10, always, "x - y"),
	plain(6, always, "x * y"),
	plain(3, always, "x * y + z"),
	plain(6, always, "x & y"),
	plain(5, always, "x | y"),
	plain(6, always, "x ^ y"),
	plain(6, always, "-x"),
	plain(4, always, "~x"),
	plain(3, always, "!x"),
	plain(4, always, "x"),
	plain(1, always, "c"),
	plain(4, always, "x << k"),
	plain(6, always, "x >> k"),
	plain(2, always, "x << y"),
	plain(3, always, "x >> y"),
	plain(3, always, "p"),
	plain(2, always, "-p"),
	plain(5, always, "O(x)"),
	plain(2, always, "x >> k & (U(1) << j) - 1"),
	plain(1, always, "x & ~c | y << k & c"),
	plain(1, always, "U(x + y) < U(x)"),
	plain(2, always, "U(x) << k | U(y) >> (W - k)"),
	{1, always, pattern(notWidest, "(UU(U(x)) << W | U(y)) >> (z & W - 1)"), false},
	{1, always, pattern(notWidest, "(UU(U(x)) << W | U(y)) << (z & W - 1) >> W"), false},
	{2, always, pattern(notWidest, "SS(x) * y >> k"), false},
	{1, always, pattern(wordWidth, "x & 0xff00ff | y << 8 & 0xff00"), false},
	plain(7, fTernary, "p ? x : y"),
	plain(1, fTernary, "p ? c : d"),
	plain(2, fDivide, "x / y"),
	plain(2, fDivide, "x % y"),
	plain(2, fDivide, "x / c"),
	plain(2, fDivide, "x % c"),
	plain(8, fInteger, "min(x, y)"),
	plain(8, fInteger, "max(x, y)"),
	plain(5, fInteger, "abs(x)"),
	plain(4, fInteger, "abs_diff(x, y)"),
	plain(2, fInteger, "hadd(x, y)"),
	plain(2, fInteger, "rhadd(x, y)"),
	plain(2, fInteger, "clamp(x, 0, y & MAX)"),
	plain(4, fSaturating, "add_sat(x, y)"),
	plain(4, fSaturating, "sub_sat(x, y)"),
	plain(2, fSaturating, "mad_sat(x, y, z)"),
	plain(5, fMulHi, "mul_hi(x, y)"),
	{2, fMulHi, pattern(anyWidth, "mad_hi(x, y, z)"), true},
	{2, fMulHi, pattern(32, "mul24(x >> 16, y >> 17)"), false},
	{1, fMulHi, pattern(32, "mul24(x & 0xffffff, y >> 8)"), true},
	{1, fMulHi, pattern(32, "mad24(x >> 8, y & 0xffff, z)"), true},
	plain(4, fBitCount, "clz(x)"),
	plain(3, fBitCount, "popcount(x)"),
	plain(3, fBitCount, "rotate(x, y)"),
	plain(3, fBitCount, "rotate(x, k)"),
	plain(2, fRelational, "bitselect(x, y, z)"),
	plain(2, fRelational, "select(x, y, z)"),
	plain(5, fConvertSat, "SAT(x)"),
}

func (g *gen) drawOperation(d *denseCode) operation {
	if d.hasFloats() && g.percent(40) {
		return g.floatOperation(types.Vec(pick(g.choices, g.palette.floats), d.lanes))
	}
	t := types.Vec(g.denseKind(d.base), d.lanes)
	if len(g.pieces) > 0 && g.percent(35) {
		return g.patternOperation(d, pattern(anyWidth, string(pick(g.choices, g.pieces))), always, t, 90)
	}
	if packed := g.packedType(); d.lanes == 1 && packed != nil && g.maybe(fPackedLanes, 40) {
		t = packed
	}
	families := slices.DeleteFunc(slices.Clone(idiomFamilies), func(f idiomFamily) bool { return !g.on(f.feature) })
	if len(families) > 0 && g.percent(when(d.sequential, 5, 12)) {
		f := pick(g.choices, families)
		return g.patternOperation(d, pick(g.choices, f.idioms), f.feature, types.Vec(t.LaneKind().Unsigned(), t.Lanes()), 30)
	}
	var rules []rule[primitive]
	for _, p := range when(d.sequential && g.percent(85), links, primitives) {
		if g.on(p.feature) && p.widths&t.LaneKind().Bits() != 0 && (!p.unsignedOnly || !t.LaneKind().IsSigned()) {
			rules = append(rules, rule[primitive]{p.weight, p.feature, p})
		}
	}
	p := weighted(g.choices, rules)
	return g.patternOperation(d, p.apply.idiom, p.feature, t, 0)
}

// patternOperation is id in the type t, or in 32 bits if id has no form of t's width.
// It has a slip in it so many times in a hundred.
func (g *gen) patternOperation(d *denseCode, id idiom, f feature, t *types.Type, slips int) operation {
	if id.widths&t.LaneKind().Bits() == 0 {
		t = types.Vec(types.UInt, d.lanes)
	}
	if id.widths&t.LaneKind().Bits() == 0 {
		id, f = primitives[0].idiom, always
	}
	other, cutBack := pick(g.choices, g.palette.integers), g.percent(80)
	return operation{t, func(g *gen) val {
		g.used.add(f)
		in := instance{gen: g, t: t, other: other, bound: map[string]val{}, slip: when(g.percent(slips), g.between(1, 8), 0)}
		if d.sequential {
			in.lookup("x") // which takes the value so far, wherever it stands in the pattern
		}
		v := in.build(id.pattern())
		switch {
		case t.Lanes() != d.lanes:
			word := g.packedWord(t)
			return unknown(call("as_"+word.String(), g.to(v, t).e), word)
		case cutBack && v.kind().Bits() == 32 && t.LaneKind().Bits() < 32:
			return g.converted(v, t) // which C had promoted
		}
		return v
	}}
}

func (g *gen) floatOperation(t *types.Type) operation {
	r := weighted(g.choices, slices.DeleteFunc([]rule[exprRule]{
		{10, always, (*gen).floatArithmetic},
		{4, always, (*gen).floatNegation},
		{3, fTernary, (*gen).ternary},
		{8, fMath, (*gen).exactMath},
		{3, fConvert, (*gen).roundedConversion},
	}, func(r rule[exprRule]) bool { return !g.on(r.feature) }))
	return operation{t, func(g *gen) val {
		g.used.add(r.feature)
		g.noteType(t)
		v, _ := r.apply(g, t, 0)
		return v
	}}
}

// packedType is a vector that fills a 32-bit register, or nil.
func (g *gen) packedType() *types.Type {
	k := oneOf(g.choices, types.Short, types.UShort, types.Short, types.UShort, types.Char, types.UChar)
	if t := types.Vec(k, 32/k.Bits()); g.allows(t) && !g.banned.has(fAsLanes) {
		return t
	}
	return nil
}

func isPacked(t *types.Type) bool {
	return t.Kind == types.Vector && t.Len != 3 && t.Size() == 4 && isInteger(t)
}

func (g *gen) packedWord(t *types.Type) *types.Type {
	g.used.add(fAsLanes)
	g.noteType(t)
	return types.Of(types.UInt)
}
