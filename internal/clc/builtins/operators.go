package builtins

import "github.com/clfuzz/clfuzz/internal/clc/types"

// A UnaryFunc computes one lane from one.
type UnaryFunc func(x types.Lane) (types.Lane, Fault)

// A BinaryFunc computes one lane from two.
type BinaryFunc func(x, y types.Lane) (types.Lane, Fault)

// A TernaryFunc computes one lane from three.
type TernaryFunc func(x, y, z types.Lane) (types.Lane, Fault)

// Binary returns op for one lane of t, the operands' type after the usual
// conversions, or nil if op does not apply to t. A shift's count may be of any
// integer kind. Truth is 1 for a scalar and -1 for a vector. After an overflow
// the lane holds the wrapped value.
func Binary(op types.Op, t *types.Type, env Env) BinaryFunc {
	k := t.LaneKind()
	switch {
	case !k.IsInteger() && !k.IsFloat():
		return nil
	case op == types.LogAnd || op == types.LogOr:
		return logical(op, Cast(k, types.Bool, env), truthOf(t))
	case op.IsComparison() && k.IsFloat():
		return newArith(k, env).comparison(outcomesOf[op], truthOf(t))
	case op.IsComparison():
		return widthOf(k).comparison(outcomesOf[op], truthOf(t))
	case k.IsFloat():
		return newArith(k, env).operator(op)
	default:
		return widthOf(k).operator(op)
	}
}

// Unary returns Plus, Neg, Not or Compl for one lane of t, as Binary does.
func Unary(op types.Op, t *types.Type, env Env) UnaryFunc {
	k := t.LaneKind()
	switch {
	case !k.IsInteger() && !k.IsFloat():
		return nil
	case op == types.Plus:
		return identity
	case op == types.Not:
		test, yes := Cast(k, types.Bool, env), truthOf(t)
		return func(x types.Lane) (types.Lane, Fault) {
			b, fault := test(x)
			return types.Lane{Bits: (b.Bits ^ 1) * yes, Undef: b.Undef * yes}, fault
		}
	case op == types.Neg && k.IsFloat():
		return newArith(k, env).negation()
	case op == types.Neg:
		sub := widthOf(k).sub
		return func(x types.Lane) (types.Lane, Fault) { return sub(types.Lane{}, x) }
	case op == types.Compl && k.IsInteger():
		w := widthOf(k)
		return func(x types.Lane) (types.Lane, Fault) { return w.lane(^x.Bits, x.Undef), NoFault }
	}
	return nil
}

// Pick is one lane of a vector ?:, chosen by the top bit of cond, of kind k.
func Pick(k types.Kind, cond, ifSet, ifClear types.Lane) types.Lane {
	top := uint64(1) << (k.Bits() - 1)
	switch {
	case cond.Undef&top != 0:
		return types.Lane{Bits: ifClear.Bits, Undef: allBits}
	case cond.Bits&top != 0:
		return ifSet
	default:
		return ifClear
	}
}

const allBits = ^uint64(0)

func identity(x types.Lane) (types.Lane, Fault) { return x, NoFault }

func truthOf(t *types.Type) uint64 {
	if t.Kind == types.Vector {
		return allBits
	}
	return 1
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func logical(op types.Op, test UnaryFunc, yes uint64) BinaryFunc {
	decisive := types.Lane{Bits: bit(op == types.LogOr)}
	return func(x, y types.Lane) (types.Lane, Fault) {
		a, faultA := test(x)
		b, faultB := test(y)
		if a == decisive && faultA == NoFault || b == decisive && faultB == NoFault {
			return types.Lane{Bits: decisive.Bits * yes}, NoFault
		}
		return types.Lane{Bits: (decisive.Bits ^ 1) * yes, Undef: (a.Undef | b.Undef) * yes}, max(faultA, faultB)
	}
}

// outcomes is a set of the ways in which two values may compare.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
	unordered
)

var outcomesOf = map[types.Op]outcomes{
	types.Lt: less, types.Le: less | equal, types.Gt: greater, types.Ge: greater | equal,
	types.Eq: equal, types.Ne: less | greater | unordered,
}
