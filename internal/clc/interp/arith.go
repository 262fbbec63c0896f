package interp

import (
	"fmt"
	"math"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// anyNaN is the range of a NaN whose sign and payload are not promised.
var anyNaN = &types.Range{Lo: math.Inf(1), Hi: math.Inf(-1), NaN: true}

// map1 applies f to each lane of x, for a result of type t.
func (c *compiler) map1(at syntax.Node, x code, t *types.Type, f builtins.UnaryFunc, what string) code {
	if g, i := x.scalar, x.slot; g != nil {
		return c.fold(code{scalar: func(it *item) types.Lane {
			l, fault := f(it.read(i, g))
			if fault != builtins.NoFault {
				return it.settle(fault, at, what, t.LaneKind(), l)
			}
			return l
		}}, x)
	}
	g, n := x.vector, t.Lanes()
	slot := c.newLanes(n)
	return c.fold(code{vector: func(it *item) types.Value {
		v := it.lanes[slot : slot+n]
		for i, a := range g(it) {
			var fault builtins.Fault
			if v[i], fault = f(a); fault != builtins.NoFault {
				v[i] = it.settle(fault, at, what, t.LaneKind(), v[i])
			}
		}
		return v
	}}, x)
}

// An operator is one binary operation in the source.
type operator struct {
	node  syntax.Node
	op    types.Op
	t     *types.Type
	apply builtins.BinaryFunc
}

// map2 compiles x op y, done in type t.
func (c *compiler) map2(at syntax.Expr, op types.Op, t *types.Type, x, y code) code {
	o := &operator{at, op, t, builtins.Binary(op, t, c.envOf(at))}
	if c.nearSum[at] {
		o.apply = c.looseProduct(t.LaneKind())
	}
	if o.apply == nil {
		fail(NotModelled, at, "'%s' on %s is not modelled", op, t)
	}
	if x.scalar != nil {
		return c.fold(code{scalar: o.onScalars(x, y)}, x, y)
	}
	return c.fold(code{vector: o.onVectors(x.vector, y.vector, c.newLanes(t.Len))}, x, y)
}

func (o *operator) onScalars(x, y code) func(*item) types.Lane {
	if quick := o.onIntegers(x, y); quick != nil {
		return quick
	}
	f, i, g, j := x.scalar, x.slot, y.scalar, y.slot
	return func(it *item) types.Lane { return o.compute(it, it.read(i, f), it.read(j, g)) }
}

func (o *operator) compute(it *item, a, b types.Lane) types.Lane {
	l, fault := o.apply(a, b)
	if a.Undef|b.Undef|uint64(fault) != 0 {
		return o.doubt(it, a, b, l, fault)
	}
	return l
}

//go:noinline
func (o *operator) onVectors(f, g func(*item) types.Value, slot int) func(*item) types.Value {
	apply := o.apply
	return func(it *item) types.Value {
		x := f(it)
		y := g(it)[:len(x)]
		v := it.lanes[slot : slot+len(x)]
		for i, a := range x {
			l, fault := apply(a, y[i])
			if a.Undef|y[i].Undef|uint64(fault) != 0 {
				l = o.doubt(it, a, y[i], l, fault)
			}
			v[i] = l
		}
		return v
	}
}

// doubt deals with a fault, or with undefined operands. Those may make an
// overflow, whose poison no later mask removes, so a wholly undefined operand
// always gives a wholly undefined result.
func (o *operator) doubt(it *item, a, b, result types.Lane, fault builtins.Fault) types.Lane {
	k := o.t.LaneKind()
	if fault != builtins.NoFault {
		return o.settle(it, a, b, result, fault)
	}
	if (o.op == types.Div || o.op == types.Rem) && k.IsInteger() && (b.Undef != 0 || k.IsSigned() && int64(b.Bits) == -1) {
		it.failUndefined(o.node, "is used in a division that may trap")
	}
	whole := undefinedLane(k).Undef
	mayOverflow := k.IsSigned() && o.op <= types.Sub
	if !mayOverflow && a.Undef&whole != whole && b.Undef&whole != whole {
		return result
	}
	return undefinedLane(o.resultKind())
}

func (o *operator) resultKind() types.Kind {
	switch k := o.t.LaneKind(); {
	case !o.op.IsComparison() && o.op < types.LogAnd:
		return k
	case o.t.Kind == types.Vector:
		return k.Signed()
	}
	return types.Int
}

func (o *operator) settle(it *item, a, b, result types.Lane, fault builtins.Fault) types.Lane {
	k, what := o.t.LaneKind(), ""
	if it.undecided == nil || fault.Undefined() {
		what = fmt.Sprintf("%s %s %s (%s)", spell(k, a), o.op, spell(k, b), o.t.Unqualified())
	}
	if fault == builtins.DivideByZero || fault == builtins.DivideOverflow {
		it.unspecifiedQuotient(operationFault(fault, o.node, what))
		return undefinedLane(k)
	}
	return it.settle(fault, o.node, what, o.resultKind(), result)
}

func spell(k types.Kind, l types.Lane) string {
	switch {
	case k.IsFloat():
		return fmt.Sprint(builtins.FloatValue(k, l.Bits))
	case k.IsSigned():
		return fmt.Sprint(int64(l.Bits))
	}
	return fmt.Sprint(l.Bits)
}

// map3 applies f to the lanes of three operands, for a result of type t.
func (c *compiler) map3(at syntax.Node, t *types.Type, x, y, z code, f builtins.TernaryFunc, what string) code {
	if fx, fy, fz := x.scalar, y.scalar, z.scalar; fx != nil {
		i, j, k := x.slot, y.slot, z.slot
		return code{scalar: func(it *item) types.Lane {
			l, fault := f(it.read(i, fx), it.read(j, fy), it.read(k, fz))
			if fault != builtins.NoFault {
				return it.settle(fault, at, what, t.LaneKind(), l)
			}
			return l
		}}
	}
	fx, fy, fz, n := x.vector, y.vector, z.vector, t.Lanes()
	slot := c.newLanes(n)
	return code{vector: func(it *item) types.Value {
		x, y, z, v := fx(it), fy(it), fz(it), it.lanes[slot:slot+n]
		for i := range v {
			var fault builtins.Fault
			if v[i], fault = f(x[i], y[i], z[i]); fault != builtins.NoFault {
				v[i] = it.settle(fault, at, what, t.LaneKind(), v[i])
			}
		}
		return v
	}}
}
