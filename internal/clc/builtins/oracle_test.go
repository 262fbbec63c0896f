package builtins

import (
	"math"
	"math/big"
	"sync"
)

// The oracle for the math functions: textbook formulas on math/big, with so
// many bits that cancellation does no harm.

const oracleBits = 400

type number = *big.Float

func num(x float64) number     { return new(big.Float).SetPrec(oracleBits).SetFloat64(x) }
func plus(x, y number) number  { return num(0).Add(x, y) }
func minus(x, y number) number { return num(0).Sub(x, y) }
func times(x, y number) number { return num(0).Mul(x, y) }
func over(x, y number) number  { return num(0).Quo(x, y) }
func root(x number) number     { return num(0).Sqrt(x) }

// taylor sums a series whose terms are each the last times ratio(n), from n = 1.
func taylor(first number, ratio func(n float64) number) number {
	total, term := first, first
	for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > total.MantExp(nil)-oracleBits; n++ {
		term = times(term, ratio(n))
		total = plus(total, term)
	}
	return total
}

func bigExp(x number) number {
	halvings := max(x.MantExp(nil)+8, 0)
	small := num(0).SetMantExp(x, -halvings)
	v := taylor(num(1), func(n float64) number { return over(small, num(n)) })
	for range halvings {
		v = times(v, v)
	}
	return v
}

func bigLog(x number) number {
	m := num(0)
	e := x.MantExp(m)
	f, _ := m.Float64()
	y := num(math.Log(f) + float64(e)*math.Ln2)
	for range 2 { // Halley's method
		p := bigExp(y)
		y = plus(y, times(num(2), over(minus(x, p), plus(x, p))))
	}
	return y
}

func bigAtan(x number) number {
	for range 4 {
		x = over(x, plus(num(1), root(plus(num(1), times(x, x)))))
	}
	square := times(x, x)
	return times(num(16), taylor(x, func(n float64) number { return times(square, over(num(1-2*n), num(2*n+1))) }))
}

var bigPi = sync.OnceValue(func() number { return times(num(4), bigAtan(num(1))) })

func bigSin(x number) number {
	turn := times(num(2), bigPi())
	turns, _ := over(x, turn).Int(nil)
	x = minus(x, times(turn, num(0).SetInt(turns)))
	square := times(x, x)
	return taylor(x, func(n float64) number { return over(square, num(-2*n*(2*n+1))) })
}

func bigCos(x number) number  { return bigSin(plus(x, over(bigPi(), num(2)))) }
func bigAsin(x number) number { return bigAtan(over(x, root(minus(num(1), times(x, x))))) }
func bigAcos(x number) number { return minus(over(bigPi(), num(2)), bigAsin(x)) }
func bigSinh(x number) number { return over(minus(bigExp(x), over(num(1), bigExp(x))), num(2)) }
func bigCosh(x number) number { return minus(bigExp(x), bigSinh(x)) }

func bigAtan2(y, x number) number {
	return times(num(2), bigAtan(over(minus(root(plus(times(x, x), times(y, y))), x), y)))
}

func bigErf(x number) number {
	square := times(x, x)
	sum := taylor(x, func(n float64) number { return times(square, over(num(1-2*n), num(n*(2*n+1)))) })
	return over(times(num(2), sum), root(bigPi()))
}

// bigGamma is the lower incomplete gamma function, far enough out to be complete.
func bigGamma(x number) number {
	const far = 400
	sum := taylor(over(num(1), x), func(n float64) number { return over(num(far), plus(x, num(n))) })
	return times(sum, bigExp(minus(times(x, bigLog(num(far))), num(far))))
}

// An oracle gives a function on (from, to), or on either sign of that if signed.
type oracle struct {
	from, to float64
	signed   bool
	at       func(x, y number) number
}

func unary(from, to float64, signed bool, f func(number) number) oracle {
	return oracle{from, to, signed, func(x, _ number) number { return f(x) }}
}

func overPi(f func(number) number) func(number) number {
	return func(x number) number { return over(f(x), bigPi()) }
}

var mathOracles = map[string]oracle{
	"exp":     unary(1e-20, 745, true, bigExp),
	"exp2":    unary(1e-20, 1075, true, func(x number) number { return bigExp(times(x, bigLog(num(2)))) }),
	"exp10":   unary(1e-20, 324, true, func(x number) number { return bigExp(times(x, bigLog(num(10)))) }),
	"expm1":   unary(1e-20, 710, true, func(x number) number { return minus(bigExp(x), num(1)) }),
	"log":     unary(1e-323, 1e308, false, bigLog),
	"log2":    unary(1e-323, 1e308, false, func(x number) number { return over(bigLog(x), bigLog(num(2))) }),
	"log10":   unary(1e-323, 1e308, false, func(x number) number { return over(bigLog(x), bigLog(num(10))) }),
	"log1p":   unary(1e-20, 1, true, func(x number) number { return bigLog(plus(x, num(1))) }),
	"sin":     unary(1e-20, 1e60, true, bigSin),
	"cos":     unary(1e-20, 1e60, true, bigCos),
	"tan":     unary(1e-20, 1e60, true, func(x number) number { return over(bigSin(x), bigCos(x)) }),
	"sinpi":   unary(1e-323, 1e4, true, func(x number) number { return bigSin(times(x, bigPi())) }),
	"cospi":   unary(1e-20, 1e4, true, func(x number) number { return bigCos(times(x, bigPi())) }),
	"tanpi":   unary(1e-323, 1e4, true, func(x number) number { return over(bigSin(times(x, bigPi())), bigCos(times(x, bigPi()))) }),
	"asin":    unary(1e-323, 1, true, bigAsin),
	"acos":    unary(1e-20, 1, true, bigAcos),
	"atan":    unary(1e-323, 1e308, true, bigAtan),
	"asinpi":  unary(1e-323, 1, true, overPi(bigAsin)),
	"acospi":  unary(1e-20, 1, true, overPi(bigAcos)),
	"atanpi":  unary(1e-323, 1e308, true, overPi(bigAtan)),
	"sinh":    unary(1e-20, 711, true, bigSinh),
	"cosh":    unary(1e-20, 711, false, bigCosh),
	"tanh":    unary(1e-20, 60, true, func(x number) number { return over(bigSinh(x), bigCosh(x)) }),
	"asinh":   unary(1e-20, 1e308, false, func(x number) number { return bigLog(plus(x, root(plus(times(x, x), num(1))))) }),
	"acosh":   unary(1, 1e308, false, func(x number) number { return bigLog(plus(x, root(minus(times(x, x), num(1))))) }),
	"atanh":   unary(1e-20, 1, true, func(x number) number { return bigLog(root(over(plus(num(1), x), minus(num(1), x)))) }),
	"cbrt":    unary(1e-323, 1e308, false, func(x number) number { return bigExp(over(bigLog(x), num(3))) }),
	"rsqrt":   unary(1e-323, 1e308, false, func(x number) number { return over(num(1), root(x)) }),
	"erf":     unary(1e-323, 8, true, bigErf),
	"erfc":    unary(1e-20, 10, true, func(x number) number { return minus(num(1), bigErf(x)) }),
	"tgamma":  unary(1e-20, 175, true, bigGamma),
	"hypot":   {1e-323, 1e308, true, func(x, y number) number { return root(plus(times(x, x), times(y, y))) }},
	"atan2":   {1e-15, 1e15, true, bigAtan2},
	"atan2pi": {1e-15, 1e15, true, func(y, x number) number { return over(bigAtan2(y, x), bigPi()) }},
	"pow":     {1e-3, 200, false, func(x, y number) number { return bigExp(times(y, bigLog(x))) }},
}
