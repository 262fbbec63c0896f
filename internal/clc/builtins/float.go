package builtins

import (
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Floats are computed as doubles and rounded again, which is harmless for
// + - * / and sqrt, since a double has more than twice their precision.
var (
	sum        = formula{at: of2(func(x, y float64) float64 { return x + y })}
	difference = formula{at: of2(func(x, y float64) float64 { return x - y })}
	product    = formula{at: of2(func(x, y float64) float64 { return x * y })}
	fused      = formula{at: (*format).fma}
	quotient   = formula{at: of2(func(x, y float64) float64 { return x / y }), ulps: 2.5, halfULPs: 1, prescribed: eitherSpecial}
)

func eitherSpecial(x, y float64) bool { return zeroOrInf(x) || zeroOrInf(y) }

func (a *arith) operator(op types.Op) BinaryFunc {
	switch op {
	case types.Add:
		return a.quickOperator(op, a.binary(a.summing(sum)))
	case types.Sub:
		return a.quickOperator(op, a.binary(a.summing(difference)))
	case types.Mul:
		return a.quickOperator(op, a.binary(product))
	case types.Div:
		return a.binary(a.dividing(quotient))
	default:
		return nil
	}
}

func (a *arith) summing(f formula) formula {
	if a.env.looseSums {
		f.ulps = inf
	}
	return f
}

// dividing gives a division or a square root the accuracy that it has in a.
func (a *arith) dividing(f formula) formula {
	switch {
	case a.kind == types.Half:
		f.ulps = f.halfULPs
	case a.env.Embedded:
		f.ulps = 4
	case a.kind == types.Double || a.env.ExactDivide:
		f.ulps = 0
	}
	return f
}

func (a *arith) binary(f formula) BinaryFunc {
	general := operands{arith: a, count: 2}.real(&f)
	return func(x, y types.Lane) (types.Lane, Fault) { return general(x, y, types.Lane{}) }
}

func (a *arith) negation() UnaryFunc {
	return func(x types.Lane) (types.Lane, Fault) {
		if x.Undef != 0 {
			return a.undefined(), NoFault
		}
		return a.laneOf(a.operand(x).negated(), -a.value(x)), NoFault
	}
}

// MulAdd returns x*y+z in the floating-point kind k, for where contraction is
// allowed: the result may be fused or not. With negProduct it is z-x*y, and
// with negAddend x*y-z.
func MulAdd(k types.Kind, negProduct, negAddend bool, env Env) TernaryFunc {
	a := newArith(k, env)
	productSign, addendSign := 1-2*float64(bit(negProduct)), 1-2*float64(bit(negAddend))
	return a.quickFloatMulAdd(productSign, addendSign, a.quickMulAdd(productSign, addendSign, a.mulAdd(negProduct, negAddend)))
}

func (a *arith) mulAdd(negProduct, negAddend bool) TernaryFunc {
	mul, add := a.operator(types.Mul), a.operator(types.Add)
	fma := operands{arith: a, count: 3}.real(&fused)
	negate := a.negation()
	return func(x, y, z types.Lane) (types.Lane, Fault) {
		if negProduct {
			x, _ = negate(x)
		}
		if negAddend {
			z, _ = negate(z)
		}
		p, _ := mul(x, y)
		twice, fault := add(p, z)
		once, _ := fma(x, y, z)
		return Hull(a.kind, once, twice), fault
	}
}

func (a *arith) comparison(want outcomes, yes uint64) BinaryFunc {
	return func(x, y types.Lane) (types.Lane, Fault) {
		if x.Undef|y.Undef != 0 {
			return types.Lane{Undef: yes}, NoFault
		}
		got := compareSpans(a.operand(x), a.operand(y))
		undecided := got&want != 0 && got&^want != 0
		if undecided {
			got = compareSpans(nothing.with(a.value(x)), nothing.with(a.value(y)))
		}
		return types.Lane{Bits: bit(got&want != 0) * yes}, faultIf(undecided, Inexact)
	}
}

func compareSpans(x, y span) outcomes {
	got := unordered * outcomes(bit(x.nan || y.nan))
	if x.empty() || y.empty() {
		return got
	}
	return got |
		less*outcomes(bit(x.lo < y.hi)) |
		greater*outcomes(bit(x.hi > y.lo)) |
		equal*outcomes(bit(max(x.lo, y.lo) <= min(x.hi, y.hi)))
}
