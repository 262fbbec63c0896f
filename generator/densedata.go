package generator

import (
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// This file has what dense code works on: its constants, inputs and variables.

func (g *gen) denseConstants() []uint64 {
	constants := make([]uint64, g.between(2, 5))
	for i := range constants {
		constants[i] = g.smallBits(32)
	}
	return constants
}

// smallBits is an edge value that is more often than not a small one.
func (g *gen) smallBits(width int) uint64 {
	switch c := g.values; c.below(8) {
	case 0, 1:
		return uint64(c.between(-1, 2))
	case 2, 3, 4:
		return uint64(c.below(34))
	default:
		return g.edgeBits(width)
	}
}

// constantBits draws the bits of a constant. Dense code mostly repeats its few.
func (g *gen) constantBits(width int) uint64 {
	d := g.dense()
	switch {
	case d == nil:
		return g.edgeBits(width)
	case d.sequential:
		return g.sequenceBits(width)
	case g.percent(50):
		return pick(g.choices, d.constants)
	default:
		return g.smallBits(width)
	}
}

// densePlaces declares n variables at the top of the kernel. The first is an integer that differs between work-items.
func (g *gen) densePlaces(n int, constants []uint64) []*variable {
	base := when(g.percent(when(g.hasSequences(), 60, 70)), oneOf(g.choices, types.UInt, types.UInt, types.Int), g.integerKind())
	lanes := when(g.percent(when(g.hasSequences(), 15, 40)), g.laneCount(), 1)
	odd, floats := oneOf(g.choices, 0, 0, 40), when(len(g.palette.floats) > 0, oneOf(g.choices, 0, 25, 50), 0)
	if g.on(fOneWidth) {
		odd = 0
	}
	places := make([]*variable, n)
	for i := range places {
		k := base
		if i > 0 && g.percent(floats) {
			k = pick(g.choices, g.palette.floats)
		} else if i > 0 && g.percent(odd) {
			k = pick(g.choices, g.palette.integers)
		}
		t := types.Vec(k, lanes)
		g.noteType(t)
		v := &variable{val: unknown(syntax.Ident(g.name("v")), t), space: types.Private, mutable: true}
		first := g.firstValue(t, i, constants)
		g.fn.prologue = append(g.fn.prologue, syntax.Declare(t, v.name(), first))
		places[i] = g.hoist(v)
	}
	return places
}

// firstValue is what the i-th variable starts as. A GPU keeps a value that all work-items share in other registers.
func (g *gen) firstValue(t *types.Type, i int, constants []uint64) syntax.Expr {
	const ownRows = 8
	rows := g.rows(t.Lanes())
	switch n := g.below(10); {
	case i == 0:
	case n < 2:
		return g.stored(g.hidden(g.constantNumber(t), g.opaque.constants), t).e
	case n == 2:
		return g.to(idValue(when(g.percent(50), g.lid, g.gid)()), t).e
	case i >= ownRows && isInteger(t):
		// The rows of many variables overlap, which keeps the header short.
		a := g.buffer(roleIn, t)
		for want := max(a.len()+1, g.grid.items); a.len() < want; {
			a.put(g.denseValue(t, constants))
		}
		return index(a.ident(), plus(g.gid().e, a.len()-g.grid.items))
	case n < 5:
		rows = 1
	}
	values := make([]types.Value, rows)
	for i := range values {
		values[i] = g.denseValue(t, constants)
	}
	return g.load(t, values)
}

// denseValue is an input that often lies at or next to one of the constants, where comparisons turn.
func (g *gen) denseValue(t *types.Type, constants []uint64) types.Value {
	k := t.LaneKind()
	v := g.edgeValue(t, whole(k))
	for i := range v {
		switch n := g.values.below(10); {
		case k.IsFloat():
		case n < 2:
			v[i] = builtins.Int(k, pick(g.values, constants)+uint64(g.values.between(-1, 1)))
		case n < 4:
			v[i] = builtins.Int(k, g.smallBits(k.Bits()))
		}
	}
	return v
}

// addMemoryPlaces gives d places that are not registers: in global or local memory, or in an array.
func (g *gen) addMemoryPlaces(d *denseCode) {
	for range g.between(1, 2) {
		t := types.Of(g.denseKind(d.base))
		switch n := g.below(4); {
		case n == 0 && g.uses(fAtomic):
			t = types.Of(types.UInt)
			d.cell = &variable{val: unknown(g.slot(roleShared, t), t), mutable: true}
			d.places = append(d.places, d.cell)
		case n == 1 && !g.banned.has(fLocalRow) && g.fn.nesting == 0:
			if s := g.localShared(t); s != nil {
				g.used.add(fLocalRow)
				d.places = append(d.places, s.own)
			}
		case n == 2 && !g.banned.has(fArrayInit):
			g.used.add(fArrayInit)
			array := types.ArrayOf(t, 4)
			a := g.declare(val{e: g.privateInitialiser(array), t: array}, true)
			for range 2 {
				from := pick(g.choices, d.places)
				if from == d.cell { // an atomic function on the right may change it before or after it is read
					from = d.places[0]
				}
				at := g.fit(g.to(from.val, types.Of(types.UInt)), upTo(3))
				d.places = append(d.places, &variable{val: unknown(index(a.e, at.e), t), mutable: true})
			}
		default:
			d.places = append(d.places, &variable{val: unknown(g.slot(roleOut, t), t), mutable: true})
		}
	}
}
