package generator

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// maxTrips bounds how often a work-item runs any one statement. It keeps the
// reference quick, and a whole kernel far below llvmpipe's limit on iterations.
const maxTrips = 64

func (g *gen) canLoop(trips int) bool { return g.fn.trips*trips <= maxTrips }

// loopBody makes the body of a loop that runs at most trips times and has the given read-only variable.
func (g *gen) loopBody(counter val, trips int, together bool, leave *exit, fill func()) *syntax.Block {
	f := g.fn
	f.trips *= trips
	f.peak = max(f.peak, f.trips)
	g.size += 10
	body := g.region(together, leave, func() {
		g.push(&variable{val: counter, uniform: together, pinned: true})
		fill()
	})
	f.trips /= trips
	return body
}

func (g *gen) counter(b bounds) val {
	k := oneOf(g.choices, types.Int, types.Int, types.UInt, g.integerKind())
	if b.hi >= whole(k).hi {
		k = types.Int
	}
	g.noteType(types.Of(k))
	return val{syntax.Ident(g.name("i")), types.Of(k), b}
}

func declareAs(v val, init syntax.Expr) *syntax.Decl {
	return syntax.Declare(v.t, v.e.(*syntax.Name).Name, init)
}

// repeat emits for (i = 0; i < limit; i++), with a body that has no jumps. The limit is at most n.
func (g *gen) repeat(limit syntax.Expr, n int, fill func(i val)) {
	g.used.add(fLoop)
	i := g.counter(upTo(n - 1))
	body := g.loopBody(i, n, false, nil, func() { fill(i) })
	g.emit(&syntax.For{
		Init: declareAs(i, num(0)), Cond: binary(types.Lt, i.e, limit), Post: unary(types.PostInc, i.e),
		Body: body, Hints: g.unrollHint(),
	})
}

func (g *gen) unrollHint() []syntax.Node {
	if !g.maybe(fUnroll, 60) {
		return nil
	}
	if g.version >= 200 && g.percent(60) {
		return []syntax.Node{attribute("opencl_unroll_hint", num(g.between(1, 4)))}
	}
	return []syntax.Node{&syntax.Pragma{Text: oneOf(g.choices, "unroll", "unroll 1", "unroll 2", "unroll 3", "unroll 4")}}
}

func (g *gen) loop() bool { return g.anyLoop(false, g.body) }

// anyLoop emits a loop of any form around what fill emits.
func (g *gen) anyLoop(together bool, fill func()) bool {
	n := oneOf(g.choices, 2, 3, 3, 4, 4, 5, 7, 7, 8, when(together, 2, 15), when(together, 3, 31))
	// A sequence's loop is mostly one that a compiler can unroll or delete.
	countable := g.dense() != nil && g.dense().sequential && g.percent(75)
	if countable {
		n = g.between(1, 6)
	}
	if g.fn.nesting >= maxNesting || !g.canLoop(n+1) {
		return false
	}
	i := g.counter(upTo(n + 1))
	// The limit may change as the loop runs, but never beyond n.
	limit := num(n)
	if countable {
		limit = g.hidden(g.integer(types.Int, uint64(n)), g.opaque.constants).e
	} else if g.dense() != nil && g.percent(g.opaque.constants/2) {
		limit = g.hidden(g.integer(types.Int, uint64(n)), 100).e
	} else if g.percent(65) {
		least := float64(when(together || g.percent(30), 1, 0))
		limit = uniformly(g, together, func() val { return g.within(i.t, span(least, float64(n)), 1) }).e
	}
	jumps := g.maybe(fGoto, 25)
	body := g.loopBody(i, n+1, together, &exit{kind: when(jumps, leaveNever, leaveLoop)}, func() {
		if jumps {
			g.gotoLoop(i, limit, fill)
			return
		}
		fill()
	})
	switch {
	case jumps:
		g.emit(body.List...)
	case g.maybe(fWhile, 60):
		g.whileLoop(i, limit, body)
	default:
		g.forLoop(i, limit, body)
	}
	return true
}

// gotoLoop emits a loop that is made of a label and a jump back to it.
func (g *gen) gotoLoop(i val, limit syntax.Expr, fill func()) {
	again := g.name("again")
	g.emit(declareAs(i, num(0)), &syntax.Labeled{Label: again, Body: g.scope(fill)},
		ifThen(binary(types.Lt, unary(types.PreInc, i.e), limit), &syntax.Goto{Label: again}))
}

// whileLoop counts in the condition, so that continue cannot skip it.
func (g *gen) whileLoop(i val, limit syntax.Expr, body *syntax.Block) {
	s := &syntax.While{Body: body, Hints: g.unrollHint()}
	start := num(0)
	switch g.below(3) {
	case 0:
		s.Do, s.Cond = true, binary(types.Lt, unary(types.PreInc, i.e), limit)
	case 1:
		s.Cond = binary(types.Lt, unary(types.PostInc, i.e), limit)
	default:
		start, s.Cond = limit, unary(types.PostDec, i.e)
	}
	g.emit(declareAs(i, start), s)
}

func (g *gen) forLoop(i val, limit syntax.Expr, body *syntax.Block) {
	s := &syntax.For{Init: declareAs(i, num(0)), Cond: binary(types.Lt, i.e, limit), Body: body, Hints: g.unrollHint()}
	switch g.below(10) {
	case 0, 1:
		s.Init, s.Cond, s.Post = declareAs(i, limit), binary(oneOf(g.choices, types.Gt, types.Ne), i.e, num(0)), unary(types.PreDec, i.e)
	case 2:
		s.Init, s.Cond, s.Post = declareAs(i, limit), i.e, assign(i.e, types.Shr, num(1))
	case 3:
		s.Cond, s.Post = binary(types.Le, i.e, limit), assign(i.e, types.Add, num(g.between(1, 3)))
	default:
		s.Post = unary(types.PostInc, i.e)
	}
	g.emit(s)
}

// countLoop emits a loop that an optimiser may replace by a formula or an instruction.
func (g *gen) countLoop() bool {
	k := g.integerKind().Unsigned()
	width := min(k.Bits(), maxTrips/g.fn.trips)
	if width < 8 {
		return false
	}
	t := types.Of(k)
	start := g.expr(t, 1)
	if width < k.Bits() {
		start = g.to(g.fit(start, ofBits(k, width)), t)
	}
	x := g.declare(start, true).val
	sum := g.declare(g.to(g.partner(types.Of(types.UInt), 0), when(g.percent(50), t, types.Of(types.UInt))), true)
	one := g.integer(types.Int, 1)
	count := do(g.update(sum.val, types.Add, one))
	lowBit, halve := g.apply(types.And, x, one), do(g.update(x, types.Shr, one))
	while := func(cond syntax.Expr, body ...syntax.Stmt) { g.emit(&syntax.While{Cond: cond, Body: block(body...)}) }
	g.size += 15
	g.fn.peak = max(g.fn.peak, g.fn.trips*width)
	switch g.below(7) {
	case 0: // popcount
		while(x.e, do(g.update(x, types.And, g.apply(types.Sub, x, one))), count)
	case 1: // the highest bit
		while(x.e, halve, count)
	case 2: // the lowest bit
		while(binary(types.LogAnd, x.e, unary(types.Not, lowBit.e)), halve, count)
	case 3: // parity, or popcount
		while(x.e, do(g.update(sum.val, oneOf(g.choices, types.Xor, types.Add), lowBit)), halve)
	case 4: // bit reversal
		g.repeat(num(width), width, func(val) {
			g.emit(set(sum.e, g.apply(types.Or, g.apply(types.Shl, sum.val, one), lowBit).e), halve)
		})
	case 5: // a cyclic redundancy check
		g.repeat(num(8), 8, func(val) {
			poly := g.choose(g.apply(types.And, g.apply(types.Xor, sum.val, x), one), g.constant(sum.t), g.integer(types.Int, 0))
			g.emit(set(sum.e, g.apply(types.Xor, g.apply(types.Shr, sum.val, one), poly).e), halve)
		})
	default: // a series
		g.repeat(g.within(types.Of(types.Int), upTo(width-1), 0).e, width, func(i val) {
			g.emit(do(g.update(sum.val, types.Add, g.apply(types.Mul, i, oneOf(g.choices, i, x, one)))))
		})
	}
	return true
}

func isIntegerArray(t *types.Type) bool { return isArray(t) && isInteger(t.Elem) }

// arrayLoop sums, searches, fills, copies or shifts an array.
func (g *gen) arrayLoop() bool {
	if g.find(isIntegerArray, g.writable) == nil {
		return g.declareArray()
	}
	a, _ := g.place(isIntegerArray, 1)
	n, elem := a.t.Len, a.t.Elem
	if !g.canLoop(n) {
		return false
	}
	at := func(v variable, i syntax.Expr) val { return unknown(index(v.e, i), v.t.Elem) }
	upToAtMost := func(n int) syntax.Expr {
		if g.percent(50) {
			return num(n)
		}
		return g.within(types.Of(types.Int), upTo(n), 0).e
	}
	switch g.below(6) {
	case 0:
		fill := g.named(g.to(oneOf(g.choices, g.integer(types.Int, 0), g.partner(elem, 0)), elem))
		g.repeat(upToAtMost(n), n, func(i val) { g.emit(set(at(a, i.e).e, fill.e)) })
	case 1:
		from := a
		if other := g.find(isIntegerArray, func(v *variable) bool { return v.root != a.root }); other != nil {
			from = g.part(*other, isIntegerArray, 0)
		} else if g.fn.entry {
			from = *g.inputRow(a.t)
		}
		n = min(n, from.t.Len)
		g.repeat(upToAtMost(n), n, func(i val) { g.emit(set(at(a, i.e).e, g.stored(at(from, i.e), elem).e)) })
	case 2:
		gap := g.between(1, max(n/2, 1))
		to, from := oneOf(g.choices, [2]int{gap, 0}, [2]int{0, gap}), max(n-gap, 0)
		g.repeat(upToAtMost(from), max(from, 1), func(i val) { g.emit(set(at(a, plus(i.e, to[0])).e, at(a, plus(i.e, to[1])).e)) })
	case 3:
		g.repeat(upToAtMost(n), n, func(i val) {
			g.push(&variable{val: at(a, i.e), pinned: true})
			g.store(variable{val: at(a, i.e)}, g.depth-1)
		})
	case 4:
		best := g.declare(at(a, num(0)), true).val
		g.repeat(upToAtMost(n), n, func(i val) {
			x := at(a, i.e)
			g.emit(set(best.e, g.choose(g.apply(g.relation(), x, best), x, best).e))
		})
	default:
		sum := g.declare(g.to(g.integer(types.Int, 0), types.Vec(g.integerKind().Unsigned(), elem.Lanes())), true).val
		g.repeat(upToAtMost(n), n, func(i val) {
			g.emit(do(g.update(sum, oneOf(g.choices, types.Add, types.Add, types.Xor, types.Or), at(a, i.e))))
		})
	}
	return true
}

// checksum returns a value that depends on every element of an array of integers.
func (g *gen) checksum(a variable) val {
	sum := unknown(syntax.Ident(g.name("sum")), types.Of(when(a.t.Elem.Kind.Bits() == 64, types.ULong, types.UInt)))
	g.emit(declareAs(sum, num(0)))
	g.repeat(num(a.t.Len), a.t.Len, func(i val) {
		g.emit(set(sum.e, g.apply(types.Add, g.apply(types.Mul, sum, g.integer(types.Int, 31)), unknown(index(a.e, i.e), a.t.Elem)).e))
	})
	return sum
}
