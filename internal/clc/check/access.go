package check

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func (c *checker) index(x *syntax.Index) *types.Type {
	base := c.expr(x.X)
	other := c.promote(x.Index)
	if base.Kind == types.Vector && other.Kind.IsInteger() {
		c.extension(x, "indexing a vector is an extension")
		x.Info().LValue = x.X.Info().LValue
		return c.qualified(base.Elem, base.Qual, base.Space)
	}
	base = use(x.X, promoted(c.read(x.X, base)))
	if base.Kind != types.Pointer && other.Kind == types.Pointer {
		base, other = other, base
	}
	switch {
	case base.Kind != types.Pointer:
		c.fail(x, "'%s' cannot be indexed", base)
	case !other.Kind.IsInteger():
		c.fail(x.Index, "an index must be an integer, not '%s'", other)
	}
	c.steppable(x, base)
	c.narrow(x.Index)
	x.Info().LValue = true
	return base.Elem
}

// steppable checks a pointer for arithmetic.
func (c *checker) steppable(at syntax.Node, pointer *types.Type) {
	if pointer.Elem.Kind == types.Void {
		c.unmodelled(at, "arithmetic on a pointer to void is an extension")
	} else if !complete(pointer.Elem) {
		c.fail(at, "no arithmetic is possible on a pointer to the incomplete type '%s'", c.bare(pointer.Elem))
	}
}

func (c *checker) selection(x *syntax.Member) *types.Type {
	t := c.expr(x.X)
	x.Offset, x.Lanes, x.Info().LValue = 0, nil, x.Arrow || x.X.Info().LValue
	if x.Arrow {
		if t = c.read(x.X, t); t.Kind != types.Pointer {
			c.failWith(x, "Write '.' in place of '->'.", "'->' needs a pointer, not '%s'", t)
		}
		t = t.Elem
	}
	switch {
	case t.IsRecord():
		t, x.Offset = c.member(x, t, x.Name)
		return t
	case t.Kind == types.Vector:
		return c.swizzle(x, t)
	case t.Kind == types.Pointer && !x.Arrow:
		c.failWith(x, "Write '->' in place of '.'.", "'%s' is a pointer, so it has no member '%s'", c.bare(t), x.Name)
	}
	c.fail(x, "'%s' has no member '%s'", c.bare(t), x.Name)
	return nil
}

func (c *checker) swizzle(x *syntax.Member, t *types.Type) *types.Type {
	if x.Lanes = halfLanes(x.Name, t.Len); x.Lanes == nil {
		x.Lanes = c.namedLanes(x, t)
	}
	n := len(x.Lanes)
	if n != 1 && !slices.Contains(types.VectorLanes, n) {
		c.fail(x, "no vector has %d components", n)
	}
	seen := 0
	for _, lane := range x.Lanes {
		if seen&(1<<lane) != 0 {
			x.Info().LValue = false
		}
		seen |= 1 << lane
	}
	own := c.qualified(types.Vec(t.Elem.Kind, n), t.Qual, t.Space)
	if t.Align() < own.Align() && t.Aligned != 0 {
		return underAligned(own, t.Aligned)
	}
	return own
}

// halfLanes returns the lanes that lo, hi, even or odd select, and nil for another name.
func halfLanes(name string, of int) []int {
	half := (of + 1) / 2
	first, step := 0, 1
	switch name {
	case "lo":
	case "hi":
		first = half
	case "even":
		step = 2
	case "odd":
		first, step = 1, 2
	default:
		return nil
	}
	lanes := make([]int, half)
	for i := range lanes {
		lanes[i] = first + i*step
	}
	return lanes
}

func (c *checker) namedLanes(x *syntax.Member, t *types.Type) []int {
	name, alphabet := x.Name, "xyzw"
	switch {
	case len(name) > 1 && name[0]|0x20 == 's':
		name, alphabet = strings.ToLower(name[1:]), "0123456789abcdef"
	case strings.Trim(name, "rgba") == "":
		alphabet = "rgba"
		if c.version < 300 {
			c.extension(x, "the components r, g, b and a are standard only from OpenCL C 3.0")
		}
	case t.Len > 4:
		c.extension(x, "x, y, z and w are standard only on vectors of up to four components")
	}
	lanes := make([]int, len(name))
	for i := range lanes {
		if lanes[i] = strings.IndexByte(alphabet, name[i]); lanes[i] < 0 || lanes[i] >= t.Len {
			c.fail(x, "'%s' has no component '%.20s'", c.bare(t), x.Name)
		}
	}
	return lanes
}

func (c *checker) address(x *syntax.Unary) *types.Type {
	t := c.expr(x.X)
	switch {
	case is[*syntax.Generic](x.X):
		c.unsupported(x, "the address of a selection")
	case isLane(x.X):
		c.fail(x, "a vector's component has no address")
	case !x.X.Info().LValue:
		c.fail(x, "this value is not an object, so it has no address")
	case t.IsImage() || isSampler(t):
		c.refuse(x, "there can be no pointer to '%s'", c.bare(t))
	case is[*syntax.CompoundLit](x.X):
		c.extension(x, temporaryAddress)
	}
	return c.pointerTo(t)
}

func is[N syntax.Node](n syntax.Node) bool {
	_, ok := n.(N)
	return ok
}

func isLane(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Member:
		return x.Lanes != nil
	case *syntax.Index:
		return x.X.Info().Type.Kind == types.Vector
	default:
		return false
	}
}

// target checks what is assigned to, and returns its unqualified type.
func (c *checker) target(x syntax.Expr) *types.Type {
	t := c.expr(x)
	m, _ := x.(*syntax.Member)
	switch {
	case !x.Info().LValue && m != nil && m.Lanes != nil && m.X.Info().LValue:
		c.fail(x, "a swizzle that repeats a component cannot be assigned to")
	case !x.Info().LValue || t.Kind == types.Void:
		c.fail(x, "this expression cannot be assigned to")
	case t.Kind == types.Array:
		c.fail(x, "an array cannot be assigned to")
	case t.Space == types.Constant:
		c.fail(x, "constant memory cannot be written")
	case t.Qual&types.Const != 0 || t.Record != nil && t.Record.Complete && c.records[t.Record].hasConst:
		c.fail(x, "this object is const, so it cannot be assigned to")
	case t.IsImage() || isSampler(t):
		c.refuse(x, "'%s' cannot be assigned to", c.bare(t))
	}
	c.accessible(x, t)
	return c.bare(t)
}
