package check

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func (c *checker) unary(x *syntax.Unary) *types.Type {
	switch x.Op {
	case types.Addr:
		return c.address(x)
	case types.PreInc, types.PreDec, types.PostInc, types.PostDec:
		return c.step(x)
	}
	t := c.promote(x.X)
	switch {
	case x.Op == types.Deref && t.Kind == types.Pointer:
		x.Info().LValue = true
		return t.Elem
	case x.Op == types.Not && (t.IsScalar() || t.Kind == types.Vector):
		c.logicalOperand(x, t)
		return truthType(t)
	case x.Op == types.Compl && t.LaneKind().IsInteger(), (x.Op == types.Plus || x.Op == types.Neg) && t.IsNumeric():
		c.carryWide(x, x.X)
		return t
	}
	c.fail(x, "the operator '%s' cannot be applied to '%s'", x.Op, t)
	return nil
}

func (c *checker) logicalOperand(at syntax.Node, t *types.Type) {
	if c.version < 120 && t.LaneKind().IsFloat() {
		c.refuse(at, "logical operators take floating-point operands only from OpenCL C 1.2")
	}
}

// truthType is the type of a comparison of two values of type t.
func truthType(t *types.Type) *types.Type {
	if t.Kind == types.Vector {
		return types.Vec(t.Elem.Kind.Signed(), t.Len)
	}
	return intType
}

func (c *checker) step(x *syntax.Unary) *types.Type {
	t := c.target(x.X)
	switch {
	case t.Kind == types.Pointer:
		c.steppable(x, t)
	case t.Kind.IsFloat():
		c.extension(x, "the specification does not allow '"+x.Op.String()+"' on floating-point numbers")
	case !t.LaneKind().IsInteger():
		c.fail(x, "the operator '%s' cannot be applied to '%s'", x.Op, t)
	}
	return t
}

// An operand is one side of an operator, with the type of its value.
type operand struct {
	syntax.Expr
	t *types.Type
}

func (c *checker) operand(x syntax.Expr) operand { return operand{x, c.value(x)} }

func (c *checker) binary(b *syntax.Binary) *types.Type {
	if b.Op == types.Comma {
		c.discard(b.X)
		return c.value(b.Y)
	}
	t := c.operate(b, b.Op, c.operand(b.X), c.operand(b.Y))
	c.binaryWide(b)
	return t
}

// operate converts the operands of a binary operator and returns the result's type.
func (c *checker) operate(at syntax.Node, op types.Op, x, y operand) *types.Type {
	logical := op == types.LogAnd || op == types.LogOr
	integral := op == types.Rem || op == types.Shl || op == types.Shr || op >= types.And && op <= types.Or
	if logical {
		c.logicalOperand(at, x.t)
		c.logicalOperand(at, y.t)
	}
	switch {
	case logical && x.t.IsScalar() && y.t.IsScalar():
		use(x, promoted(x.t))
		use(y, promoted(y.t))
		return intType
	case x.t.Kind == types.Pointer || y.t.Kind == types.Pointer:
		return c.pointerOperation(at, op, x, y)
	case !x.t.IsNumeric() || !y.t.IsNumeric(), integral && (x.t.LaneKind().IsFloat() || y.t.LaneKind().IsFloat()):
		c.badOperands(at, op, x, y)
	case op == types.Shl || op == types.Shr:
		return c.shift(at, x, y)
	}
	t := c.common(at, x, y)
	if logical || op.IsComparison() {
		return truthType(t)
	}
	return t
}

func (c *checker) badOperands(at syntax.Node, op types.Op, x, y operand) {
	hint := ""
	if op == types.Rem && x.t.IsNumeric() && y.t.IsNumeric() {
		hint = "For floating-point numbers use fmod."
	}
	c.failWith(at, hint, "the operator '%s' cannot be applied to '%s' and '%s'", op, x.t, y.t)
}

// common applies the usual arithmetic conversions to two numeric operands.
func (c *checker) common(at syntax.Node, x, y operand) *types.Type {
	if x.t.Kind != types.Vector {
		x, y = y, x
	}
	t := x.t
	switch {
	case t.Kind != types.Vector:
		t = types.Of(types.Common(x.t.Kind, y.t.Kind))
	case y.t.Kind == types.Vector && y.t != t:
		c.failWith(at, vectorCure(y.t, t), "the vector types '%s' and '%s' cannot be mixed", x.t, y.t)
	case y.t.Kind != types.Vector && y.t.Kind > t.Elem.Kind:
		c.failWith(y, "Cast the scalar: ("+t.Elem.String()+")x.", "a scalar of type '%s' outranks the components of '%s'", y.t, t)
	case y.t.Kind == types.Bool:
		c.unmodelled(y, boolSplat)
	}
	use(x, t)
	return use(y, t)
}

const boolSplat = "compilers differ on whether true becomes 1 or -1 when it is made a vector"

func (c *checker) shift(at syntax.Node, x, y operand) *types.Type {
	switch {
	case x.t.Kind != types.Vector && y.t.Kind != types.Vector:
		use(y, promoted(y.t))
		return use(x, promoted(x.t))
	case y.t.Kind != types.Vector:
		if use(y, x.t); y.t.Kind == types.Bool {
			c.unmodelled(y, boolSplat)
		}
	case x.t.Lanes() != y.t.Len:
		c.fail(at, "'%s' cannot be shifted by '%s'", x.t, y.t)
	case x.t.Size() != y.t.Size():
		c.extension(at, "the shift's vectors have components of different widths")
	}
	return x.t
}

func (c *checker) pointerOperation(at syntax.Node, op types.Op, x, y operand) *types.Type {
	pointer, other := x, y
	if x.t.Kind != types.Pointer {
		pointer, other = y, x
	}
	switch {
	case other.t.Kind.IsInteger() && (op == types.Add || op == types.Sub && pointer == x):
		c.steppable(at, pointer.t)
		use(other, promoted(other.t))
		return pointer.t
	case op == types.Sub && other.t.Kind == types.Pointer && c.samePointee(x.t, y.t):
		c.steppable(at, x.t)
		c.commonPointer(at, x, y)
		return types.Of(types.SizeT(c.config.PointerBytes()).Kind.Signed())
	case op.IsComparison() && (other.t.Kind.IsInteger() || other.t.Kind == types.Pointer):
		c.commonPointer(at, x, y)
		if op < types.Eq && (c.isNull(x) || c.isNull(y)) {
			c.warn(at, "a pointer is ordered against zero")
		}
		return intType
	}
	c.badOperands(at, op, x, y)
	return nil
}

// commonPointer converts two pointers, or a pointer and an integer, to one type.
func (c *checker) commonPointer(at syntax.Node, x, y operand) *types.Type {
	if x.t.Kind != types.Pointer || c.isNull(x) && y.t.Kind == types.Pointer {
		x, y = y, x
	}
	t := x.t
	switch {
	case c.isNull(y):
	case y.t.Kind != types.Pointer:
		c.warn(at, "a pointer is mixed with an integer")
	default:
		t = c.mergePointers(at, x.t, y.t)
	}
	use(x, t)
	return use(y, t)
}

func (c *checker) mergePointers(at syntax.Node, x, y *types.Type) *types.Type {
	a, b := x.Elem, y.Elem
	if encloses(b.Space, a.Space) {
		a, b = b, a
	}
	if !encloses(a.Space, b.Space) {
		c.fail(at, "'%s' and '%s' point to different address spaces", x, y)
	}
	elem := a
	if !c.samePointee(x, y) {
		if a.Kind != types.Void && b.Kind != types.Void {
			c.warn(at, "'%s' and '%s' point to different types", x, y)
		}
		elem = voidType
	}
	return c.pointerTo(c.qualified(elem, (a.Qual|b.Qual)&^types.Restrict, a.Space))
}

func (c *checker) assign(a *syntax.Assign) *types.Type {
	t := c.target(a.X)
	y := c.operand(a.Y)
	a.OpType = nil
	if a.Op == types.NoOp {
		if isEvent(t) && !isEvent(y.t) {
			c.refuse(a.Y, "only an event can be assigned to an event")
		}
		c.assignable(a.Y, y.t, t)
		return t
	}
	a.OpType = c.operate(a, a.Op, operand{a.X, t}, y)
	if y.t.Kind == types.Pointer || a.OpType.Lanes() != t.Lanes() {
		c.fail(a, "the operator '%s=' cannot be applied to '%s' and '%s'", a.Op, t, y.t)
	}
	a.X.Info().Used = nil
	if keepsLowBits(a.Op) && t.Kind != types.Bool {
		c.narrow(a.Y)
	}
	return t
}

func (c *checker) conditional(e *syntax.Cond) *types.Type {
	test := c.promote(e.If)
	x, y := c.operand(e.Then), c.operand(e.Else)
	switch {
	case test.LaneKind().IsFloat():
		c.refuseWith(e.If, "Compare it with zero.", floatCondition, test)
	case test.Kind == types.Vector:
		return c.vectorConditional(e, test, x, y)
	case !test.IsScalar():
		c.fail(e.If, "a condition must be a scalar, not '%s'", test)
	case x.t.IsNumeric() && y.t.IsNumeric():
		return c.common(e, x, y)
	case x.t.Kind == types.Pointer && !y.t.Kind.IsFloat() && y.t.IsScalar(), y.t.Kind == types.Pointer && x.t.Kind.IsInteger():
		return c.commonPointer(e, x, y)
	case types.Identical(x.t, y.t) && !x.t.IsImage() && !isSampler(x.t):
		return x.t
	case x.t.Kind == types.Void || y.t.Kind == types.Void:
		c.unmodelled(e, "only one arm of '?:' is void")
		return voidType
	}
	c.fail(e, incompatibleArms, x.t, y.t)
	return nil
}

// fallback converts both operands to the result's type, which keeps the first one's truth.
func (c *checker) fallback(e *syntax.Fallback) *types.Type {
	c.extension(e, "'?:' without a middle operand is an extension")
	x, y := c.operand(e.X), c.operand(e.Else)
	switch {
	case x.t.LaneKind().IsFloat():
		c.refuseWith(x, "Compare it with zero.", floatCondition, x.t)
	case x.t.Kind == types.Vector || y.t.Kind == types.Vector:
		c.unsupported(e, "'?:' without a middle operand on vectors")
	case x.t.IsNumeric() && y.t.IsNumeric():
		return c.common(e, x, y)
	case x.t.Kind == types.Pointer && !y.t.Kind.IsFloat() && y.t.IsScalar(), y.t.Kind == types.Pointer && x.t.Kind.IsInteger():
		return c.commonPointer(e, x, y)
	}
	c.fail(e, incompatibleArms, x.t, y.t)
	return nil
}

const (
	floatCondition   = "the condition of '?:' cannot have the floating-point type '%s'"
	incompatibleArms = "the arms of '?:' have the incompatible types '%s' and '%s'"
)

func (c *checker) vectorConditional(e *syntax.Cond, test *types.Type, x, y operand) *types.Type {
	var t *types.Type
	switch {
	case !x.t.IsNumeric() || !y.t.IsNumeric() || x.t.Kind == types.Bool && y.t.Kind == types.Bool:
		c.fail(e, "a vector condition cannot choose between '%s' and '%s'", x.t, y.t)
	case x.t.Kind == types.Vector || y.t.Kind == types.Vector:
		t = c.common(e, x, y)
	default:
		t = use(x, use(y, types.Vec(max(x.t.Kind, y.t.Kind), test.Len)))
		if x.t.Kind == types.Bool || y.t.Kind == types.Bool {
			c.unmodelled(e, boolSplat)
		}
	}
	if t.Len != test.Len || t.Size() != test.Size() {
		c.fail(e, "the condition '%s' and the result '%s' differ in the number or width of their components", test, t)
	}
	return t
}
