package interp

import (
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func (c *compiler) cast(e *syntax.Cast) code {
	to, from := e.Info().Type, usedType(e.X)
	if to.Kind == types.Void {
		return void(c.effect(e.X))
	}
	if to.LaneKind() != types.Half {
		c.markExcess(e.X)
	}
	return c.convert(e, c.value(e.X), from, to)
}

// convert turns x from one type into another, as an assignment or a cast does.
func (c *compiler) convert(at syntax.Expr, x code, from, to *types.Type) code {
	switch {
	case from == to, from.Kind == types.Opaque, to.Kind == types.Opaque:
		return x
	case to.Kind == types.Void:
		return void(x.discard())
	case from.Kind == types.Pointer || from.Kind == types.Array:
		return c.convertPointer(at, x, from.Elem, to)
	case to.Kind == types.Pointer:
		if x.known != nil && x.known[0] == (types.Lane{}) {
			return constantPointer(null)
		}
		return constantPointer(forged).after(x.discard())
	case to.IsRecord() && from.IsRecord():
		return x
	case !to.IsNumeric() || !from.IsNumeric():
		fail(NotModelled, at, "converting %s to %s is not modelled", from, to)
	case from.Kind == types.Bool && to.Kind == types.Vector:
		x = refuseTrue(at, x)
	}
	switch a, b := from.LaneKind(), to.LaneKind(); {
	case keepsBits(a, b):
	case x.scalar != nil && a.IsInteger() && b.IsInteger() && b != types.Bool:
		x = c.fold(betweenIntegers(x, b, builtins.Cast(a, b, c.Env)), x)
	default:
		x = c.map1(at, x, types.Vec(b, from.Lanes()), builtins.Cast(a, b, c.Env), "a conversion to "+b.String())
	}
	if to.Lanes() > from.Lanes() {
		return c.splat(x, to.Lanes())
	}
	return x
}

// refuseTrue guards a bool that becomes a vector. (int4)true is -1 and (int4)(true) is 1, and the tree has no parentheses.
func refuseTrue(at syntax.Node, x code) code {
	f := x.scalar
	return code{scalar: func(it *item) types.Lane {
		l := f(it)
		if l.Bits != 0 {
			fail(NotModelled, at, "true becomes 1 or -1 in a vector, depending on how it is written; convert it to int first")
		}
		return l
	}}
}

// keepsBits reports whether every lane of one kind is already right as a lane of the other.
func keepsBits(from, to types.Kind) bool {
	if from == to || !from.IsInteger() || !to.IsInteger() || to == types.Bool {
		return from == to
	}
	return to.Bits() == 64 || to.Bits() > from.Bits() && (to.IsSigned() || !from.IsSigned())
}

func (c *compiler) splat(x code, n int) code {
	f, slot := x.scalar, c.newLanes(n)
	return c.fold(code{vector: func(it *item) types.Value {
		l, v := f(it), it.lanes[slot:slot+n]
		for i := range v {
			v[i] = l
		}
		return v
	}}, x)
}

// convertPointer converts x, a pointer to elem.
func (c *compiler) convertPointer(at syntax.Expr, x code, elem, to *types.Type) code {
	f := x.pointer
	switch {
	case to.Kind == types.Array:
		return x
	case to.Kind == types.Bool:
		return truth(func(it *item) bool { return !it.equal(at, f(it), null) })
	case to.Kind != types.Pointer:
		number := code{scalar: func(it *item) types.Lane { return it.expose(at, f(it), elem.Space) }}
		return c.convert(at, number, types.Of(types.ULong), to)
	}
	sameType := types.Identical(elem.Unqualified(), to.Elem.Unqualified()) && elem.Align() >= to.Elem.Align()
	sameSpace := elem.Space == to.Elem.Space || to.Elem.Space == types.Generic
	if sameType && sameSpace && elem.Qual&^to.Elem.Qual == 0 {
		return x
	}
	c.kernel.punning = c.kernel.punning || !isNullConstant(at)
	target := pointeeOf(at, to.Elem)
	return code{pointer: func(it *item) pointer { return it.recast(target, f(it)) }}
}

// isNullConstant recognises NULL, whose conversions reach no object.
func isNullConstant(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Cast:
		return isNullConstant(e.X)
	case *syntax.Literal:
		return e.Kind != syntax.StringLit
	}
	return false
}

// offset compiles an integer that counts elements of the given size, into bytes.
func offset(at syntax.Node, x code, t *types.Type, size int) func(*item) int {
	f, signed := x.scalar, t.Kind.IsSigned()
	return func(it *item) int { return it.count(at, f(it), signed) * size }
}

// stride is the step of a pointer to t; GNU C moves a void pointer by bytes.
func stride(t *types.Type) int {
	if t.Kind == types.Void {
		return 1
	}
	return t.Size()
}

// move compiles p+n or p-n, where p has type t.
func move(at syntax.Node, op types.Op, t *types.Type, p, n code, countType *types.Type) code {
	size := stride(t.Elem)
	step := size
	if op == types.Sub {
		step = -size
	}
	f, bytes := p.pointer, offset(at, n, countType, step)
	return code{pointer: func(it *item) pointer {
		p := f(it)
		return it.advance(at, p, bytes(it), size)
	}}
}

func (c *compiler) pointerBinary(e *syntax.Binary) code {
	left, right := e.X, e.Y
	if usedType(left).Kind != types.Pointer {
		left, right = right, left
	}
	t := usedType(left)
	x, y := c.value(left), c.value(right)
	c.unordered(e, &x, &y)
	f, g := x.pointer, y.pointer
	switch {
	case g == nil && e.Op.IsComparison():
		fail(NotModelled, e, "comparing a pointer with a number is not modelled")
	case g == nil:
		return move(e, e.Op, t, x, y, usedType(right))
	case e.Op == types.Eq || e.Op == types.Ne:
		return truth(func(it *item) bool { return it.equal(e, f(it), g(it)) == (e.Op == types.Eq) })
	case e.Op == types.Sub:
		return difference(e, f, g, stride(t.Elem))
	}
	bytes := code{scalar: func(it *item) types.Lane { return types.Lane{Bits: uint64(it.distance(e, f(it), g(it)))} }}
	return c.map2(e, e.Op, types.Of(types.Long), bytes, constant(types.Lane{}))
}

func difference(at syntax.Node, f, g func(*item) pointer, size int) code {
	return code{scalar: func(it *item) types.Lane {
		p, q := f(it), g(it)
		bytes := it.distance(at, p, q)
		inside := func(p, q pointer) bool { return p.off >= int(q.lo) && p.off <= int(q.hi) }
		if size == 0 || bytes%size != 0 || !inside(p, q) && !inside(q, p) {
			fail(Ambiguous, at, "these pointers into %s do not point to elements of one array", p.obj.name)
		}
		return types.Lane{Bits: uint64(bytes / size)}
	}}
}
