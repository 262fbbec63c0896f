package interp

import (
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func (c *compiler) assign(e *syntax.Assign) code {
	if e.Op != types.NoOp {
		return c.compound(e)
	}
	start := c.here()
	x := c.value(e.Y)
	p := c.locate(e.X, true)
	if name, ok := e.X.(*syntax.Name); ok {
		x = c.variableOf(name).restricting(x)
	}
	if p.address.pointer != nil {
		c.unordered(e, &x, &p.address)
	}
	return c.commit(e, p, x, start)
}

// reload compiles a read of the place that e names, and returns that place for a store that follows.
func (c *compiler) reload(e syntax.Expr) (place, code) {
	start := c.here()
	p := c.locate(e, true)
	first := p
	if f := p.address.pointer; f != nil {
		slot := c.newPointer()
		first.address.pointer = func(it *item) pointer {
			it.ptrs[slot] = f(it)
			return it.ptrs[slot]
		}
		p.address = pointerSlot(slot)
	}
	x := c.load(first)
	x.uses = c.since(start)
	return p, x
}

func (c *compiler) compound(e *syntax.Assign) code {
	start := c.here()
	p, old := c.reload(e.X)
	t := e.OpType
	c.markExcess(e.Y)
	x := c.convert(e, old, p.t, t)
	x.uses = old.uses
	if c.fusible(e.Op, t) {
		x = c.sum(e, e.Op, t, term{x}, c.term(e.Y))
	} else {
		y := c.value(e.Y)
		c.unordered(e, &x, &y)
		x = c.operate(e, e.Op, t, x, y, usedType(e.Y))
	}
	return c.commit(e, p, c.convert(e, x, t, p.t), start)
}

// operate compiles x op y, where x has type t and may be a pointer.
func (c *compiler) operate(at syntax.Expr, op types.Op, t *types.Type, x, y code, yType *types.Type) code {
	if t.Kind == types.Pointer {
		return move(at, op, t, x, y, yType)
	}
	return c.map2(at, op, t, x, y)
}

func (c *compiler) increment(e *syntax.Unary) code {
	start := c.here()
	p, x := c.reload(e.X)
	wantsOld := (e.Op == types.PostInc || e.Op == types.PostDec) && (!c.discarded[e] || c.Trace)
	var old code
	if wantsOld {
		var save action
		save, old = c.spill(x, p.t)
		x = old.after(save)
	}
	op, t, integer := types.Add, p.t, types.Of(types.Int)
	if e.Op == types.PreDec || e.Op == types.PostDec {
		op = types.Sub
	}
	if t.Kind.IsInteger() {
		t = types.Of(t.Kind.Promoted())
	}
	one := constant(builtins.Int(types.Int, 1))
	if t.Kind != types.Pointer {
		one = c.convert(e, one, integer, t)
	}
	x = c.operate(e, op, t, c.convert(e, x, p.t, t), one, integer)
	x = c.commit(e, p, c.convert(e, x, t, p.t), start)
	if wantsOld {
		return old.after(x.discard())
	}
	return x
}

// commit stores x as the last step of an assignment that began at start. The
// store follows the operands' values, but not their side effects.
func (c *compiler) commit(at syntax.Expr, p place, x code, start uses) code {
	w := p.use()
	clash := c.pending(w, c.since(start))
	c.writes = append(c.writes, w)
	switch {
	case !clash:
		return c.store(p, x)
	case p.variable != nil:
		return x.after(failUnsequenced(at, p.variable))
	}
	p.address = p.address.then((*item).nextOperand)
	return c.store(p, x).after(func(it *item) { it.openRegion(at, true) }).then((*item).closeRegion)
}

// store evaluates x, then the place's address, and stores x there. Its value is x's.
func (c *compiler) store(p place, x code) code {
	if slot, ok := p.inSlots(); ok {
		if p.address.pointer != nil {
			x = x.then(p.address.discard())
		}
		return storeSlots(slot, x)
	}
	if p.whole != nil {
		x = c.storeLanes(p, x)
	} else {
		x = c.storeMemory(p, x)
	}
	if p.spoilers != nil {
		return x.then(inOrder(p.spoilers))
	}
	return x
}

func storeSlots(slot int, x code) code {
	switch f, g, h := x.scalar, x.vector, x.pointer; {
	case f != nil:
		return code{scalar: func(it *item) types.Lane {
			l := f(it)
			it.lanes[slot] = l
			return l
		}}
	case g != nil:
		return code{vector: func(it *item) types.Value {
			v := g(it)
			return it.lanes[slot : slot+copy(it.lanes[slot:], v)]
		}}
	default:
		return code{pointer: func(it *item) pointer {
			p := h(it)
			it.ptrs[slot] = p
			return p
		}}
	}
}

func (c *compiler) storeMemory(p place, x code) code {
	s, address := c.siteOf(p), p.address.pointer
	switch f, g, h := x.scalar, x.vector, x.pointer; {
	case f != nil:
		return code{scalar: func(it *item) types.Lane {
			l := f(it)
			it.storeScalar(s, address(it), l)
			return l
		}}
	case g != nil:
		return code{vector: func(it *item) types.Value {
			v := g(it)
			p := address(it)
			it.storeVector(s, p, v)
			if len(v) == 3 {
				p.off += 3 * s.size
				it.clobber(s, p, s.size)
			}
			return v
		}}
	case p.t.Kind == types.Pointer:
		return code{pointer: func(it *item) pointer {
			q := h(it)
			it.storePointer(s, address(it), q)
			return q
		}}
	default:
		return code{pointer: func(it *item) pointer {
			from := h(it)
			to := address(it)
			it.storeRecord(s, to, from)
			return to
		}}
	}
}

func (c *compiler) storeLanes(p place, x code) code {
	s, address, picked, n := c.siteOf(p), p.locator(), p.picked(), p.t.Lanes()
	slot, variable, whole := c.newLanes(n), p.variable, p.whole
	save := x.into(slot) // x may be the very vector that is being changed
	return slots(slot, n).after(func(it *item) {
		save(it)
		vector := address(it)
		if variable == nil {
			it.claimVector(s, vector, whole)
		}
		for i, lane := range picked(it) {
			switch l := it.lanes[slot+i]; {
			case lane >= whole.Len:
			case variable != nil:
				it.lanes[variable.slot+lane] = l
			default:
				q := vector
				q.off += lane * s.size
				it.storeScalar(s, q, l)
			}
		}
	})
}

// claimVector accounts for compilers storing some lanes by writing back the whole vector.
func (it *item) claimVector(s *site, p pointer, t *types.Type) {
	if p.obj.shared {
		it.checkRace(s, p, t.Size(), writing)
	}
	if t.Len == 3 {
		p.obj.blur(p.off+3*s.size, s.size)
	}
}
