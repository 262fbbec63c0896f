package check

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// assignable converts x, whose value has the type from, as assignment does.
func (c *checker) assignable(x syntax.Expr, from, to *types.Type) {
	to = c.bare(to)
	switch {
	case from == to && to.Kind != types.Void:
	case from.Kind == types.Vector && to.IsNumeric():
		c.failWith(x, vectorCure(from, to), "'%s' cannot be converted to '%s' implicitly", from, to)
	case from.Kind == types.Bool && to.Kind == types.Vector:
		c.unmodelled(x, boolSplat)
	case from.IsNumeric() && to.IsNumeric(), from.Kind == types.Pointer && to.Kind == types.Bool:
	case to.Kind == types.Pointer && c.isNull(operand{x, from}), isEvent(to) && c.isNull(operand{x, from}):
	case from.Kind == types.Pointer && to.Kind == types.Pointer:
		c.assignablePointer(x, from, to)
	case from.Kind == types.Pointer && to.Kind.IsInteger(), from.Kind.IsInteger() && to.Kind == types.Pointer:
		c.refuseWith(x, "If that is meant, add a cast.", "'%s' cannot be converted to '%s' implicitly", from, to)
	case isSampler(to) && from.Kind.IsInteger():
		c.samplerFrom(x, from)
	case to.Kind == types.Void || !types.Identical(withAccess(from), withAccess(to)):
		c.fail(x, "'%s' cannot be converted to '%s'", from, to)
	}
	if use(x, to); to.Kind != types.Bool && to.LaneKind().IsInteger() {
		c.narrow(x)
	}
}

func withAccess(t *types.Type) *types.Type {
	if t.IsImage() && t.Qual&types.Access == 0 {
		return t.Qualified(types.ReadOnly, types.NoSpace)
	}
	return t
}

func vectorCure(from, to *types.Type) string {
	switch {
	case to.Kind != types.Vector:
		return "Pick one component, such as x.s0."
	case from.Len != to.Len:
		return ""
	case from.Size() == to.Size():
		return "Write convert_" + to.String() + "(x) to convert the values, or as_" + to.String() + "(x) to keep the bits."
	default:
		return "Write convert_" + to.String() + "(x)."
	}
}

// encloses reports whether a pointer to outer can hold any address in inner.
func encloses(outer, inner types.Space) bool {
	return outer == inner || outer == types.Generic && inner != types.Constant
}

func (c *checker) samePointee(a, b *types.Type) bool {
	return compatible(c.bare(a.Elem), c.bare(b.Elem))
}

func (c *checker) assignablePointer(x syntax.Expr, from, to *types.Type) {
	a, b := from.Elem, to.Elem
	if !encloses(b.Space, a.Space) {
		c.failWith(x, "Declare the pointer that takes it as pointing to "+a.Space.String()+" memory.",
			"converting '%s' to '%s' changes the address space", from, to)
	}
	if lost := a.Qual &^ b.Qual; lost != 0 {
		c.warn(x, "converting '%s' to '%s' discards '%s'", from, to, lost)
	}
	if a.Kind == types.Void || b.Kind == types.Void || c.samePointee(from, to) {
		return
	}
	for ; a.Kind == types.Pointer && b.Kind == types.Pointer; a, b = a.Elem, b.Elem {
		if a.Elem.Space != b.Elem.Space {
			c.refuse(x, "converting '%s' to '%s' changes the address space of the inner pointer", from, to)
		}
	}
	c.warn(x, "'%s' is converted to the incompatible '%s' without a cast", from, to)
}

// isNull reports whether x is a null pointer constant.
func (c *checker) isNull(x operand) bool {
	if cast, ok := x.Expr.(*syntax.Cast); ok && x.t.Kind == types.Pointer {
		to := x.t.Elem
		inner := cast.X.Info().Used
		return to.Kind == types.Void && to.Qual == 0 && to.Space == c.pointee && inner.Kind.IsInteger() &&
			c.isNull(operand{cast.X, inner})
	}
	return c.isZero(x) && onlyIntegers(x.Expr) && c.nonConstant(x.Expr, true) == nil
}

func (c *checker) isZero(x operand) bool {
	if !x.t.Kind.IsInteger() {
		return false
	}
	v, ok := c.folder.value(x.Expr)
	return ok && v[0].Bits == 0
}

func (c *checker) cast(x *syntax.Cast) *types.Type {
	to := c.bare(c.typeName(x.To))
	from := c.value(x.X)
	c.needHalf(x, to)
	switch {
	case to.Kind == types.Void || from == to && to.Kind <= types.Pointer:
	case from.Kind == types.Vector && to.IsNumeric():
		c.failWith(x, vectorCure(from, to), "'%s' cannot be cast to '%s'", from, to)
	case from.Kind == types.Bool && to.Kind == types.Vector:
		c.unmodelled(x, boolSplat)
	case from.IsNumeric() && to.IsNumeric():
	case from.Kind == types.Pointer && to.Kind.IsInteger(), from.Kind.IsInteger() && to.Kind == types.Pointer:
	case from.Kind == types.Pointer && to.Kind == types.Pointer:
		a, b := from.Elem.Space, to.Elem.Space
		if !encloses(a, b) && !encloses(b, a) && !c.isNull(operand{x.X, from}) {
			c.failWith(x, "Name the address space in the cast: ("+c.pointerTo(c.qualified(to.Elem, 0, a)).String()+").",
				"casting '%s' to '%s' changes the address space", from, to)
		}
	case isEvent(to) && c.isNull(operand{x.X, from}):
	case to.IsRecord() && types.Identical(from, to):
		c.extension(x, "a cast to a struct or union is an extension")
	case to.Kind == types.Union || to.Kind == types.Opaque:
		c.unsupported(x, "a cast to '%s'", to)
	default:
		c.fail(x, "'%s' cannot be cast to '%s'", from, to)
	}
	if to.Kind != types.Bool && to.LaneKind().IsInteger() {
		c.narrow(x.X)
	}
	return to
}

func (c *checker) vectorLiteral(x *syntax.VectorLit) *types.Type {
	t := c.bare(c.typeName(x.To))
	if t.Kind != types.Vector {
		c.unsupported(x, "a list in parentheses after the type '%s'", t)
	}
	lanes := 0
	for _, elem := range x.Elems {
		lanes += c.component(elem, t)
	}
	c.componentCount(x, t, lanes)
	return t
}

// component checks one part of a vector of type t, and returns how many lanes it fills.
func (c *checker) component(x syntax.Expr, t *types.Type) int {
	if _, braced := x.(*syntax.InitList); braced {
		c.initialize(x, t.Elem)
		return 1
	}
	own := c.value(x)
	c.assignable(x, own, types.Vec(t.Elem.Kind, own.Lanes()))
	return own.Lanes()
}

func (c *checker) componentCount(at syntax.Node, t *types.Type, lanes int) {
	if lanes != t.Len {
		c.fail(at, "'%s' needs %d components, not %d", c.bare(t), t.Len, lanes)
	}
}
