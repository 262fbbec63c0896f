package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A place is where a value is read or stored: a variable in slots, or memory
// whose bounds, lifetime and type have been checked.
type place struct {
	node syntax.Node
	t    *types.Type
	// variable is set for a place in slots. Its address, if any, is run only for its effects.
	variable *variable
	address  code

	// whole is the vector of which the place is some lanes. With chosen, it is
	// just one of those, whose position the address computes.
	whole  *types.Type
	lanes  []int
	chosen func(*item) int

	union, indirect, volatile bool
	// spoilers make unspecified what a store here leaves so: padding, and the rest of a union.
	spoilers []action
}

func (c *compiler) place(e syntax.Expr) place { return c.locate(e, false) }

// locate compiles the place that e names. Only one made for storing can be stored to.
func (c *compiler) locate(e syntax.Expr, storing bool) place {
	start := c.here()
	p := c.bareLocate(e, storing)
	p.node, p.t, p.address.uses = e, e.Info().Type, c.since(start)
	p.volatile = p.volatile || p.t.Qual&types.Volatile != 0
	return p
}

func (c *compiler) bareLocate(e syntax.Expr, storing bool) place {
	switch e := e.(type) {
	case *syntax.Name:
		v := c.variableOf(e)
		if v.address == nil {
			return place{variable: v}
		}
		return place{address: code{pointer: v.address}}
	case *syntax.Member:
		return c.member(e, storing)
	case *syntax.Index:
		return c.index(e, storing)
	case *syntax.Generic:
		return c.bareLocate(e.Value(), storing)
	case *syntax.CompoundLit:
		return place{address: c.compoundLiteral(e)}
	case *syntax.Literal:
		if e.Kind == syntax.StringLit {
			return place{address: c.stringLiteral(e)}
		}
	case *syntax.Unary:
		if e.Op == types.Deref {
			return through(e, c.value(e.X), usedType(e.X).Elem)
		}
	case *syntax.InitList:
		fail(NotModelled, e, "an initialiser list is not modelled here")
	}
	return c.rvalue(e)
}

// rvalue is the place of a struct or vector that is no object, so that a part can be picked from it.
func (c *compiler) rvalue(e syntax.Expr) place {
	t, x := e.Info().Type, c.own(e)
	if t.Kind != types.Vector {
		return place{address: x, union: true}
	}
	v := &variable{t: t, slot: c.newLanes(t.Len)}
	return place{variable: v, address: constantPointer(null).after(x.into(v.slot))}
}

// through is the place of type t that x points to.
func through(at syntax.Node, x code, t *types.Type) place {
	f, to := x.pointer, pointeeOf(at, t)
	return place{indirect: true, volatile: t.Qual&types.Volatile != 0, address: code{pointer: func(it *item) pointer {
		p := f(it)
		it.follow(to, p)
		return p
	}}}
}

func (c *compiler) member(e *syntax.Member, storing bool) place {
	var p place
	t := e.X.Info().Type
	if e.Arrow {
		t = usedType(e.X).Elem
		p = through(e, c.value(e.X), t)
	} else {
		p = c.locate(e.X, storing)
	}
	if t.Kind == types.Vector {
		p.pick(t, e.Lanes)
		return p
	}
	var spoilt []extent
	off := 0
	for _, f := range c.memberPaths(t.Record)[e.Name] {
		p.union = p.union || t.Kind == types.Union
		if storing {
			spoilt = append(spoilt, c.spoiltBy(t, f, off)...)
		}
		t, off = f.Type, off+f.Offset
	}
	if spoilt != nil {
		c.spoil(&p, e, spoilt)
	}
	if f := p.address.pointer; off != 0 {
		p.address.pointer = func(it *item) pointer {
			p := f(it)
			p.off += off
			return p
		}
	}
	return p
}

// spoiltBy returns the bytes that a store to a field of the record at off leaves unspecified.
func (c *compiler) spoiltBy(record *types.Type, f types.Field, off int) []extent {
	const reach = 64 // no compiler touches padding that is more gaps away
	gaps := c.layoutOf(record).gaps
	next, _ := slices.BinarySearchFunc(gaps, f.Offset, func(g extent, offset int) int { return g.start - offset })
	gaps = slices.Clone(gaps[max(next-reach, 0):min(next+reach, len(gaps))])
	if record.Kind == types.Union && f.Type.Size() < record.Size() {
		gaps = []extent{{f.Type.Size(), record.Size()}}
	}
	for i, g := range gaps {
		gaps[i] = extent{off + g.start, off + g.end}
	}
	return gaps
}

func (c *compiler) spoil(p *place, at syntax.Node, spoilt []extent) {
	f, slot, s, union := p.address.pointer, c.newPointer(), c.newSite(at, types.Of(types.UChar)), p.union
	p.address.pointer = func(it *item) pointer {
		it.ptrs[slot] = f(it)
		return it.ptrs[slot]
	}
	p.spoilers = append(p.spoilers, func(it *item) {
		record := it.ptrs[slot]
		if !it.punning && record.obj.arg < 0 {
			return // nothing can see the padding
		}
		for _, e := range spoilt {
			if union {
				it.clobber(s, pointer{obj: record.obj, off: record.off + e.start}, e.end-e.start)
			} else {
				record.obj.blur(record.off+e.start, e.end-e.start)
			}
		}
	})
}

var firstLanes = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// pick narrows the place of a vector of type t to some of its lanes.
func (p *place) pick(t *types.Type, lanes []int) {
	if p.whole == nil {
		p.whole, p.lanes = t, lanes
		return
	}
	picked := make([]int, len(lanes))
	for i, lane := range lanes {
		picked[i] = p.whole.Len // the padding of a 3-vector is no lane at all
		if lane < len(p.lanes) {
			picked[i] = p.lanes[lane]
		}
	}
	p.lanes = picked
}

// operandsOf returns the two sides of a[i], however they were written.
func operandsOf(e *syntax.Index) (base, index syntax.Expr) {
	if e.X.Info().Type.Kind.IsInteger() {
		return e.Index, e.X
	}
	return e.X, e.Index
}

func (c *compiler) index(e *syntax.Index, storing bool) place {
	base, index := operandsOf(e)
	t := base.Info().Type
	if t.Kind == types.Pointer || t.Kind == types.Array && t.Len <= 0 {
		return c.pointerIndex(e, base, index)
	}
	p := c.locate(base, storing)
	i := c.value(index)
	if p.address.pointer == nil {
		p.address.pointer = constantPointer(null).pointer
	}
	c.unordered(e, &p.address, &i)
	f, g, j, signed := p.address.pointer, i.scalar, i.slot, usedType(index).Kind.IsSigned()
	n, size := t.Len, t.Elem.Size()
	failIndex := func(it *item, i types.Lane) {
		fail(OutOfBounds, e, "out-of-bounds access: index %d of %s", it.count(e, i, signed), t.Unqualified())
	}
	if t.Kind == types.Array {
		p.address.pointer = func(it *item) pointer {
			p, i := f(it), it.read(j, g)
			if i.Undef != 0 || i.Bits >= uint64(n) {
				failIndex(it, i)
			}
			p.off += int(i.Bits) * size
			return p
		}
		return p
	}
	slot := c.newLanes(1)
	p.pick(t, firstLanes[:n])
	p.address = p.address.then(func(it *item) {
		if it.lanes[slot] = g(it); it.lanes[slot].Undef != 0 || it.lanes[slot].Bits >= uint64(n) {
			failIndex(it, it.lanes[slot])
		}
	})
	p.chosen = func(it *item) int { return int(it.lanes[slot].Bits) }
	return p
}

func (c *compiler) pointerIndex(e *syntax.Index, base, index syntax.Expr) place {
	x, i := c.value(base), c.value(index)
	c.unordered(e, &x, &i)
	f, j, g, k, signed := x.pointer, x.slot, i.scalar, i.slot, usedType(index).Kind.IsSigned()
	to := pointeeOf(e, usedType(base).Elem)
	return place{indirect: true, address: code{pointer: func(it *item) pointer {
		p, i := it.readPointer(j, f), it.read(k, g)
		if i.Undef|i.Bits>>32 == 0 {
			p.off += int(i.Bits) * to.size
		} else {
			p.off += it.count(e, i, signed) * to.size
		}
		if it.punning || !it.reaches(to, p) {
			it.follow(to, p)
		}
		return p
	}}}
}

// address returns a pointer to the object that e names, good for that object alone.
func (c *compiler) address(e syntax.Expr) code {
	t := e.Info().Type
	p := c.place(e)
	if p.variable != nil || p.whole != nil || !e.Info().LValue {
		fail(NotModelled, e, "a pointer into a temporary value, or into a vector, is not modelled")
	}
	f, size := p.address.pointer, t.Size()
	if t.Kind == types.Array && t.Len <= 0 {
		size = -1
	}
	return code{pointer: func(it *item) pointer { return f(it).within(size) }}
}

// addressOf compiles &x. With *p or p[i] for x nothing is accessed, so the result may be just past an array.
func (c *compiler) addressOf(e *syntax.Unary) code {
	switch x := e.X.(type) {
	case *syntax.Member:
		if x.Arrow && isNullConstant(x.X) {
			return constantPointer(null).after(func(*item) { fail(NotModelled, e, "the offset of a member from a null pointer is not modelled") })
		}
	case *syntax.Unary:
		if x.Op == types.Deref {
			return c.value(x.X)
		}
	case *syntax.Index:
		if base, index := operandsOf(x); usedType(base).Kind == types.Pointer {
			p, i := c.value(base), c.value(index)
			c.unordered(x, &p, &i)
			return move(x, types.Add, usedType(base), p, i, usedType(index))
		}
	}
	return c.address(e.X)
}
