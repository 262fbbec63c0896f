package generator

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A nest is up to three loops over arrays, long enough to be vectorised, unrolled,
// interchanged and tiled. Its subscripts are sums of multiples of the counters.
type nest struct {
	*gen
	counters []val
	// inputs are only read. The work-item's own array, written, may be read at other places too.
	inputs  []val
	written val
}

// The turns of innermost loops, over all work-items, that one nest and one kernel may make.
const (
	nestTurns   = 8 << 10
	kernelTurns = 3 * nestTurns
)

const (
	longestArray = 260
	// headerElements bounds what an array in global memory adds to the header.
	headerElements = 2048
)

func (g *gen) loopNest() bool {
	if g.fn.trips > 1 || g.fn.nesting > 1 || g.turns >= kernelTurns || len(g.args) >= manyArguments {
		return false
	}
	var lengths []int
	turns := g.grid.items
	for range g.between(1, 3) {
		length := oneOf(g.choices, 3, 4, 7, 8, 12, 16, 17, 24, 31, 32, 33, 48, 64, 65, 100, 128, 250)
		if length = min(length, nestTurns/turns); length > 1 {
			lengths, turns = append(lengths, length), turns*length
		}
	}
	g.turns += turns + longestArray*g.grid.items/4
	slices.Reverse(lengths) // the first had the most room, and goes innermost
	n := &nest{gen: g}
	length := min(slices.Max(lengths)*oneOf(g.choices, 1, 1, 2, 4)+g.between(2, 8), longestArray)
	g.emit(g.scope(func() {
		for range g.between(1, 2) {
			n.inputs = append(n.inputs, n.inputArray(length))
		}
		private := n.ownArray(length)
		n.loops(lengths)
		if private {
			g.keep(g.checksum(variable{val: n.written}))
		}
	}).List...)
	return true
}

func (n *nest) elementType() *types.Type {
	return types.Of(n.denseKind(n.fn.dense.base))
}

// pointTo declares a pointer to an array of the given length, which starts at first.
func (n *nest) pointTo(elem *types.Type, q types.Qual, length int, first syntax.Expr) val {
	name := n.name("p")
	n.size += 10
	n.emit(syntax.Declare(pointerTo(elem, q, types.Global), name, first))
	return val{e: syntax.Ident(name), t: types.ArrayOf(elem, length)}
}

// inputArray starts one element further on for each work-item.
func (n *nest) inputArray(length int) val {
	t := n.elementType()
	a := n.buffer(roleIn, t)
	for a.len() < length+n.grid.items {
		a.put(n.denseValue(t, n.fn.dense.constants))
	}
	return n.pointTo(t, types.Const, length, binary(types.Add, a.ident(), n.gid().e))
}

// ownArray makes the array that the nest writes, and reports whether that is in private memory.
func (n *nest) ownArray(length int) (private bool) {
	t := n.elementType()
	if length*n.grid.items <= headerElements && n.percent(50) {
		a := n.buffer(roleOut, t)
		row := binary(types.Mul, n.gid().e, num(length))
		n.written = n.pointTo(t, 0, length, binary(types.Add, plus(a.ident(), a.grow(length*n.grid.items)), row))
		return false
	}
	n.noteType(t)
	n.written = val{e: syntax.Ident(n.name("a")), t: types.ArrayOf(t, length)}
	n.emit(declareAs(n.written, nil))
	n.repeat(num(length), length, func(i val) {
		n.emit(set(index(n.written.e, i.e), when(n.percent(30), num(0), index(n.inputs[0].e, i.e))))
	})
	return true
}

// loops emits one for each length, and the body.
func (n *nest) loops(lengths []int) {
	if len(lengths) == 0 {
		n.body()
		return
	}
	length := lengths[0]
	t := types.Of(n.allowedKind(oneOf(n.choices, types.Int, types.Int, types.Int, types.UInt, types.UInt, types.Long, types.ULong, types.UShort)))
	n.noteType(t)
	i := val{syntax.Ident(n.name("i")), t, upTo(length - 1)}
	first, limit, stride := num(oneOf(n.choices, 0, 0, 0, 1)), n.limit(length), oneOf(n.choices, 1, 1, 1, 1, 2, 3, 4)
	s := &syntax.For{Init: declareAs(i, first), Cond: binary(types.Lt, i.e, limit), Post: assign(i.e, types.Add, num(stride)), Hints: n.unrollHint()}
	outermost := s
	switch form := n.below(6); {
	case form == 0 && t.Kind.IsSigned():
		s.Init, s.Cond, s.Post = declareAs(i, binary(types.Sub, limit, num(1))), binary(types.Ge, i.e, first), assign(i.e, types.Sub, num(stride))
	case form == 1:
		tile, size := val{e: syntax.Ident(n.name("tile")), t: t}, oneOf(n.choices, 2, 4, 8, 16)
		s.Init, s.Cond = declareAs(i, tile.e), binary(types.LogAnd, binary(types.Lt, i.e, plus(tile.e, size)), s.Cond)
		outermost = &syntax.For{Init: declareAs(tile, first), Cond: binary(types.Lt, tile.e, limit), Post: assign(tile.e, types.Add, num(size)), Body: block(s)}
	}
	n.counters = append(n.counters, i)
	s.Body = n.loopBody(i, length, false, &exit{kind: leaveLoop}, func() {
		n.loops(lengths[1:])
		if len(lengths) > 1 && n.percent(30) {
			n.body()
		}
	})
	n.counters = n.counters[:len(n.counters)-1]
	n.emit(outermost)
}

// limit is an int of at most length: a constant, an input, or an outer counter.
func (n *nest) limit(length int) syntax.Expr {
	t := types.Of(types.Int)
	switch form := n.below(5); {
	case form == 0 && len(n.counters) > 0 && n.counters[0].inside(upTo(length)):
		return n.to(n.counters[0], t).e
	case form < 3:
		uniform := n.percent(60)
		b := span(float64(when(uniform, length-length/4, 0)), float64(length))
		return uniformly(n.gen, uniform, func() val { return n.input(t, &b).val }).e
	default:
		return num(length)
	}
}

// element is one of a's, at a sum of multiples of the counters.
func (n *nest) element(a val) val {
	var at val
	for depth, i := range slices.Backward(n.counters) {
		term := i
		switch form := n.below(8); {
		case form == 0 || form < 4 && depth < len(n.counters)-1:
			continue
		case form == 4:
			term = n.apply(types.Sub, n.integer(types.Int, uint64(i.hi)), i)
		case form == 5:
			term = n.apply(types.Mul, i, n.integer(types.Int, uint64(oneOf(n.choices, 2, 2, 3, 4, 8))))
		}
		if at.e != nil {
			term = n.apply(types.Add, at, term)
		}
		if term.inside(upTo(a.t.Len - 1)) {
			at = term
		}
	}
	n.size += 4
	if at.e == nil {
		return unknown(index(a.e, num(n.below(a.t.Len))), a.t.Elem)
	}
	return unknown(index(a.e, plus(at.e, n.below(min(a.t.Len-int(at.hi), 4)))), a.t.Elem)
}

// body runs dense code on elements of the arrays, and stores or accumulates its results.
func (n *nest) body() {
	outer := n.fn.dense
	inner := *outer
	inner.places, inner.latest, inner.compared, inner.cell = nil, nil, [2]val{}, nil
	inner.sources = []val{pick(n.choices, n.counters), outer.places[0].val}[:n.below(3)]
	for range n.between(2, 4) {
		inner.sources = append(inner.sources, n.element(when(n.percent(20), n.written, pick(n.choices, n.inputs))))
	}
	for range n.between(1, 2) {
		t := types.Vec(outer.base, outer.lanes)
		inner.places = append(inner.places, n.declare(n.to(n.element(n.inputs[0]), t), true))
	}
	n.fn.dense = &inner
	n.assignment()
	for range n.below(3) {
		n.denseStatement()
	}
	for _, v := range inner.places {
		if v.unread = false; n.percent(20) {
			n.ifElse(n.condition(0), false, func() { n.deliver(v.val, outer) }, nil)
		} else {
			n.deliver(v.val, outer)
		}
	}
	n.fn.dense = outer
}

// deliver stores v in the written array, or accumulates it in one of the outer code's variables.
func (n *nest) deliver(v val, outer *denseCode) {
	to := n.element(n.written)
	if sum := pick(n.choices, outer.places); n.percent(50) && isInteger(sum.t) && n.writable(sum) {
		to, sum.unread = sum.val, true
	} else if n.percent(65) {
		n.emit(set(to.e, n.stored(v, to.t).e))
		return
	}
	v = n.to(v, to.t)
	if n.maybe(fTernary, 25) {
		n.emit(set(to.e, n.choose(n.apply(n.relation(), v, to), v, to).e))
		return
	}
	n.emit(do(n.update(to, oneOf(n.choices, types.Add, types.Add, types.Add, types.Sub, types.Xor, types.Or, types.And, types.Mul), v)))
}
