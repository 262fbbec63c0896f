package generator

import (
	"math"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A sequence takes one value through a few plain operations, most of which have a
// constant, and then to an output. An optimiser learns a value's bits and its range
// from constants and from tests, and what it has learnt wrongly shows only some steps later.

// links are the operations of sequences. Each works on x, the value so far.
var links = []primitive{
	plain(5, always, "x + c"),
	plain(4, always, "c - x"),
	plain(4, always, "x + y"),
	plain(4, always, "x - y"),
	plain(3, always, "y - x"),
	plain(4, always, "x * c"),
	plain(2, always, "x * (U(1) << k)"),
	plain(4, always, "x * x"),
	plain(2, always, "x * y"),
	plain(2, always, "x * c + y"),
	plain(5, always, "x & c"),
	plain(6, always, "x | c"),
	plain(4, always, "x ^ c"),
	plain(1, always, "x & y"),
	plain(1, always, "x | y"),
	plain(2, always, "x ^ y"),
	plain(6, always, "-x"),
	plain(4, always, "~x"),
	plain(2, always, "!x"),
	plain(8, always, "x << k"),
	plain(9, always, "x >> k"),
	plain(1, always, "x << y"),
	plain(1, always, "x >> y"),
	plain(1, always, "c << x"),
	plain(1, always, "c >> x"),
	plain(2, always, "x < c"),
	plain(1, always, "x == c"),
	plain(1, always, "x >= y"),
	plain(1, always, "x + (y < x)"),
	plain(1, always, "x & -U(y < c)"),
	plain(1, always, "(x > y) != (x < c)"),
	plain(1, fLogical, "x < c && y > d"),
	plain(1, always, "(x << k) + y"),
	plain(1, always, "x >> k | y << (W - k)"),
	plain(1, always, "x & c | y & ~c"),
	plain(1, always, "O(x) * O(y)"),
	plain(6, always, "O(x)"),
	plain(3, fTernary, "x > c ? y : d"),
	plain(2, fTernary, "x <= y ? c : d"),
	plain(1, fTernary, "x != c ? x : d"),
	plain(1, fDivide, "x / c"),
	plain(1, fDivide, "x % c"),
	plain(3, fInteger, "min(x, c)"),
	plain(3, fInteger, "max(x, c)"),
	plain(2, fInteger, "min(x, y)"),
	plain(2, fInteger, "max(x, y)"),
	plain(3, fInteger, "abs(x)"),
	plain(2, fInteger, "abs_diff(x, y)"),
	plain(1, fSaturating, "add_sat(x, c)"),
	plain(1, fSaturating, "sub_sat(x, y)"),
	plain(2, fMulHi, "mul_hi(x, c)"),
	plain(1, fMulHi, "mul_hi(x, y)"),
	plain(2, fMulHi, "x + mul_hi(y, c)"),
	{1, fMulHi, pattern(32, "mul24(x >> 16, y >> 17)"), false},
	plain(2, fBitCount, "clz(x)"),
	plain(2, fBitCount, "popcount(x)"),
	plain(3, fBitCount, "rotate(x, k)"),
	plain(2, fConvertSat, "SAT(x)"),
}

// denseSequences emits sequences until the room is used up.
func (g *gen) denseSequences(inputs []*variable, constants []uint64) {
	if g.opaque.constants > 0 {
		g.opaque.constants = 100
	}
	d := g.beginDense(inputs, constants, 0)
	d.sequential = true
	for range oneOf(g.choices, 6, 10, 16, 24) {
		d.operations = append(d.operations, g.drawOperation(d))
	}
	d.makeSources(inputs)
	for g.size < g.room {
		g.emit(g.scope(func() { g.sequence(d, inputs) }))
	}
	g.fn.dense = nil
}

func (g *gen) sequence(d *denseCode, inputs []*variable) {
	d.places, d.latest, d.cell, d.compared = nil, nil, nil, [2]val{}
	start := pick(g.choices, inputs).val
	if g.percent(12) { // a compiler knows an id's range
		start = g.to(idValue(g.lid()), inputs[0].t)
	}
	for range oneOf(g.choices, 1, 1, 1, 2) {
		first := when(g.percent(50), start, pick(g.choices, inputs).val)
		if g.percent(5 + g.opaque.constants/6) {
			first = g.converted(g.constant(first.t), first.t)
		}
		d.places = append(d.places, g.declare(first, true))
	}
	if d.lanes == 1 && isInteger(d.places[0].t) && g.maybe(fDenseMemory, 30) {
		g.addMemoryPlaces(d)
	}
	g.segments(d, g.between(2, 4)+len(d.places)-1)
	for _, v := range d.places {
		if v.unread {
			g.output(v.val)
		}
		v.unread = false
	}
}

// segments emits so many steps, guards and loops.
func (g *gen) segments(d *denseCode, count int) {
	for range count {
		switch n := g.below(10 + 12*g.fn.nesting); {
		case n < 2 && g.fn.nesting < maxNesting && g.uses(fBranch):
			g.guard(d)
		case n == 2 && g.uses(fLoop) && g.anyLoop(false, func() { g.segments(d, g.between(1, 3)) }):
		case n == 3 && g.percent(20): // a statement of any dense kind
			g.denseStatement()
		default:
			d.step(g)
		}
	}
}

// guard emits a branch whose arm works on the very value that was tested, or on constants.
func (g *gen) guard(d *denseCode) {
	tested, against := pick(g.choices, d.sources), pick(g.choices, d.constants)
	switch n := g.below(10); {
	case n < 2:
		tested = pick(g.choices, d.places).val
	case n < 5 || !isScalarInteger(tested.t):
		tested, against = idValue(g.lid()), uint64(g.below(g.grid.groupSize))
	}
	var cond val
	equality := isScalarInteger(tested.t) && g.percent(55)
	if !equality && (d.compared[0].e == nil || g.percent(50)) {
		d.compared = [2]val{tested, g.constant(types.Of(tested.kind()))}
	}
	if equality {
		cond = g.apply(types.Eq, tested, g.hidden(g.integer(tested.kind(), against), g.opaque.constants))
	} else {
		how := pick(g.choices, d.tests)
		cond = g.apply(how.op, g.converted(d.compared[0], types.Of(how.kind)), g.converted(d.compared[1], types.Of(how.kind)))
	}
	arm := func() {
		to, steps := pick(g.choices, d.places), g.between(1, 3)
		switch g.below(4) {
		case 0, 1:
			g.emit(set(to.e, g.stored(tested, to.t).e))
		case 2:
			g.emit(set(to.e, g.converted(g.constant(to.t), to.t).e))
			steps--
		}
		g.size, to.unread = g.size+3, true
		g.segments(d, steps)
	}
	if other := when(g.percent(50), arm, func() {}); g.percent(35) {
		g.ifElse(g.prefix(types.Not, cond), false, other, arm)
	} else {
		g.ifElse(cond, false, arm, nil)
	}
}

// floatsAsBits are numbers for which a compiler whose registers have no types may mistake an integer.
var floatsAsBits = []float32{1, 1, -1, 0.5, 2, float32(math.Inf(1))}

// sequenceBits draws a constant, which is more often a large one than in other dense code.
func (g *gen) sequenceBits(width int) uint64 {
	switch n := g.values.below(20); {
	case n == 0:
		return uint64(math.Float32bits(pick(g.values, floatsAsBits)))
	case n < 4:
		return pick(g.values, slices.Concat(g.fn.dense.constants, []uint64{0, ^uint64(0)}))
	case n < 8:
		return g.smallBits(width)
	}
	return g.edgeBits(width)
}
