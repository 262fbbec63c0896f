package check

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// initialize checks the initialiser of an object of type t, and returns t with any missing length filled in.
func (c *checker) initialize(x syntax.Expr, t *types.Type) *types.Type {
	if t.Kind != types.Array && !complete(t) {
		c.fail(x, "the incomplete type '%s' cannot be initialised", c.bare(t))
	}
	if list, ok := x.(*syntax.InitList); ok {
		t = c.initList(list, t)
		*list.Info() = syntax.ExprInfo{Type: t}
		return t
	}
	own := c.expr(x)
	switch {
	case fillsArray(x, t):
		return c.initString(x.(*syntax.Literal), t)
	case t.Kind == types.Array && own.Kind == types.Array && is[*syntax.CompoundLit](x):
		c.unsupported(x, "initialising an array from a compound literal")
	case t.Kind == types.Array:
		c.fail(x, "an array's initialiser must be a list in braces")
	}
	c.assignable(x, c.read(x, own), t)
	return t
}

func fillsArray(x syntax.Expr, t *types.Type) bool {
	l, ok := x.(*syntax.Literal)
	return ok && l.Kind == syntax.StringLit && t.Kind == types.Array && (t.Elem.Kind == types.Char || t.Elem.Kind == types.UChar)
}

func (c *checker) initString(x *syntax.Literal, t *types.Type) *types.Type {
	if t.Len < 0 {
		t = c.completeArray(x, t, len(x.Bytes))
	}
	if len(x.Bytes) > t.Len+1 {
		c.warn(x, "the string is too long for the array")
		x.Bytes = x.Bytes[:t.Len]
	}
	*x.Info() = syntax.ExprInfo{Type: t}
	return t
}

func (c *checker) completeArray(at syntax.Node, t *types.Type, n int) *types.Type {
	sized := c.sizedArray(at, t.Elem, int64(n))
	sized.Aligned = t.Aligned
	return sized
}

func (c *checker) initList(list *syntax.InitList, t *types.Type) *types.Type {
	if len(list.Items) == 0 {
		if !isAggregate(t) && t.Kind != types.Vector {
			c.refuse(list, "a scalar's initialiser cannot be empty")
		}
		c.extension(list, "an empty initialiser is an extension")
	}
	switch {
	case t.Kind == types.Vector:
		c.initVector(list, t)
	case !isAggregate(t) || len(list.Items) > 0 && list.Items[0].Path == nil && fillsArray(list.Items[0].Value, t):
		c.undesignated(list.Items[0], t).Offset = 0
		t = c.initialize(list.Items[0].Value, t)
		for _, item := range list.Items[1:] {
			c.excess(c.undesignated(item, t))
		}
	default:
		return c.initAggregate(list, t)
	}
	return t
}

func isAggregate(t *types.Type) bool { return t.Kind == types.Array || t.IsRecord() }

func (c *checker) undesignated(item *syntax.InitItem, t *types.Type) *syntax.InitItem {
	if len(item.Path) > 0 {
		c.fail(item, "'%s' has no parts to designate", c.bare(t))
	}
	return item
}

// excess checks an item that has no place in its object.
func (c *checker) excess(item *syntax.InitItem) {
	const msg = "the initialiser has more items than the object has room for"
	if c.Unmodelled == "" {
		c.warn(item, msg)
		c.unmodelled(item, msg)
	}
	item.Offset = 0
	if list, ok := item.Value.(*syntax.InitList); ok {
		*list.Info() = syntax.ExprInfo{Type: intType}
		for _, inner := range list.Items {
			c.excess(inner)
		}
	} else {
		c.value(item.Value)
	}
}

func (c *checker) initVector(list *syntax.InitList, t *types.Type) {
	c.extension(list, "a vector in braces is an extension")
	lanes := 0
	for _, item := range list.Items {
		c.undesignated(item, t).Offset = lanes * t.Elem.Size()
		lanes += c.component(item.Value, t)
	}
	if lanes > 0 {
		c.componentCount(list, t, lanes)
	}
}

// A place is one part of an aggregate that is being initialised.
type place struct {
	in     *types.Type
	offset int // of the aggregate
	index  int
}

func (p place) pastEnd() bool {
	if p.in.Kind == types.Array {
		return p.in.Len >= 0 && p.index >= p.in.Len
	}
	return p.index >= len(p.in.Record.Fields)
}

// part returns the type and offset of what p stands at.
func (p place) part() (*types.Type, int) {
	if p.in.Kind == types.Array {
		return p.in.Elem, p.offset + p.index*p.in.Elem.Size()
	}
	f := p.in.Record.Fields[p.index]
	return f.Type, p.offset + f.Offset
}

// A cursor leads from a list's own object down through the braces that were left out.
type cursor []place

func (cur cursor) top() *place { return &cur[len(cur)-1] }

func (cur cursor) descend() cursor {
	t, offset := cur.top().part()
	return append(cur, place{in: t, offset: offset})
}

func (cur cursor) advance() cursor {
	for {
		p := cur.top()
		if p.index++; p.in.Kind == types.Union {
			p.index = len(p.in.Record.Fields)
		}
		if len(cur) == 1 || !p.pastEnd() {
			return cur
		}
		cur = cur[:len(cur)-1]
	}
}

func (c *checker) initAggregate(list *syntax.InitList, t *types.Type) *types.Type {
	cur := append(make(cursor, 0, 4), place{in: t})
	length := 0
	for _, item := range list.Items {
		if len(item.Path) > 0 {
			cur = c.designate(cur[:1], item.Path)
		}
		if cur.top().pastEnd() {
			c.excess(item)
			continue
		}
		length = max(length, cur[0].index+1)
		cur = c.initItem(cur, item).advance()
	}
	if t.Len < 0 {
		return c.completeArray(list, t, length)
	}
	return t
}

// initItem gives item the part at the cursor, or the first part of that which it fits.
func (c *checker) initItem(cur cursor, item *syntax.InitItem) cursor {
	x := item.Value
	t, offset := cur.top().part()
	if t.Len < 0 {
		c.unsupported(item, "initialising a flexible array member")
	}
	item.Offset = offset
	if _, braced := x.(*syntax.InitList); braced {
		c.initialize(x, t)
		return cur
	}
	own := c.read(x, c.expr(x))
	for isAggregate(t) && !fillsArray(x, t) && (t.Record == nil || t.Record != own.Record) {
		if cur = cur.descend(); cur.top().pastEnd() {
			c.refuse(x, "an empty aggregate needs braces of its own")
		}
		if len(cur) > maxTypeDepth {
			c.unsupported(x, "leaving out more braces than the limit of %d", maxTypeDepth)
		}
		t, item.Offset = cur.top().part()
	}
	if fillsArray(x, t) {
		c.initString(x.(*syntax.Literal), t)
	} else {
		c.assignable(x, own, t)
	}
	return cur
}

func (c *checker) designate(cur cursor, path []*syntax.Designator) cursor {
	for i, d := range path {
		if i > 0 {
			cur = cur.descend()
		}
		p := cur.top()
		switch {
		case d.Field == "" && p.in.Kind == types.Array:
			n := c.requireInteger(d.Index, "a designator's index")
			if p.index = int(n); n < 0 || p.pastEnd() {
				c.fail(d, "the index %d lies outside the array", n)
			}
			c.sizedArray(d, p.in.Elem, n)
		case d.Field != "" && p.in.IsRecord():
			for p.index = c.memberIndex(d, p.in, d.Field); p.in.Record.Fields[p.index].Name == ""; {
				cur = cur.descend()
				p = cur.top()
				p.index = c.memberIndex(d, p.in, d.Field)
			}
		default:
			c.fail(d, "the designator does not fit the type '%s'", c.bare(p.in))
		}
	}
	return cur
}

func (c *checker) compoundLiteral(x *syntax.CompoundLit) *types.Type {
	t := c.typeName(x.To)
	if c.fn != nil && t.Space != types.NoSpace && t.Space != types.Private {
		c.refuse(x, "a compound literal in a function cannot be in the %s address space", t.Space)
	}
	if t.Space == types.NoSpace {
		t = c.qualified(t, 0, types.Private)
	}
	x.Info().LValue = true
	return c.initialize(x.Init, t)
}
