package builtins

import "math"

// The functions here are the reference values of the math built-ins. Go's own
// serve only for zeros, infinities and NaNs, and for first guesses.

// negligible is a magnitude below which x is its own sine, in any format.
const negligible = 0x1p-60

func special(x float64) bool { return x == 0 || !finite(x) }

// odd extends f, which is x near 0, to the negative numbers.
func odd(f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 {
		if math.Abs(x) < negligible || math.IsNaN(x) {
			return x
		}
		return math.Copysign(1, x) * f(math.Abs(x))
	}
}

// expOf returns e^(x*factor).
func expOf(x float64, factor dd) float64 {
	switch rough := x * factor.hi; {
	case math.IsNaN(rough):
		return nan
	case math.Abs(rough) > 800:
		return wide(rough).roundedExp()
	default:
		return wide(x).mul(factor).roundedExp()
	}
}

func expm1(x float64) float64 {
	switch {
	case math.Abs(x) < negligible:
		return x
	case math.Abs(x) < 100:
		return wide(x).expm1().hi
	default:
		return expOf(x, one) - 1
	}
}

// logOver returns log(x) / divisor.
func logOver(x float64, divisor dd) float64 {
	if special(x) || x < 0 || x == 1 {
		return math.Log(x)
	}
	return wide(x).log().div(divisor).hi
}

func log1p(x float64) float64 {
	switch {
	case math.Abs(x) < negligible:
		return x
	case !finite(x) || x <= -1:
		return math.Log(1 + x)
	default:
		return wide(x).log1p().hi
	}
}

func pow(x, y float64) float64 {
	switch {
	case special(x) || special(y) || x == 1:
		return math.Pow(x, y)
	case x > 0:
		return expOf(y, wide(x).log())
	case !isInteger(y):
		return nan
	case isInteger(y / 2):
		return pow(-x, y)
	default:
		return -pow(-x, y)
	}
}

func powr(x, y float64) float64 {
	if x < 0 || math.IsNaN(x) || math.IsNaN(y) || zeroOrInf(x) && y == 0 || x == 1 && !finite(y) {
		return nan
	}
	return pow(math.Abs(x), y)
}

func rootn(x, n float64) float64 {
	even := isInteger(n / 2)
	if n == 0 || x < 0 && even || math.IsNaN(x) {
		return nan
	}
	size := math.Abs(x)
	if zeroOrInf(x) {
		size = math.Pow(size, n)
	} else {
		size = wide(size).log().div(wide(n)).roundedExp()
	}
	if even {
		return size
	}
	return math.Copysign(size, x)
}

func hypot(x, y float64) float64 {
	if special(x) || special(y) {
		return math.Hypot(x, y)
	}
	_, n := math.Frexp(max(math.Abs(x), math.Abs(y)))
	x, y = math.Ldexp(x, -n), math.Ldexp(y, -n)
	return math.Ldexp(exactProduct(x, x).add(exactProduct(y, y)).sqrt().hi, n)
}

// wave applies f to a finite x, reduced; any other gives NaN.
func wave(x float64, reduce func(float64) angle, f func(angle) dd) float64 {
	if !finite(x) {
		return nan
	}
	return f(reduce(x)).hi
}

func (a angle) tan() dd { return a.sin().div(a.cos()) }

func sin(x float64) float64 { return wave(x, radians, angle.sin) }
func cos(x float64) float64 { return wave(x, radians, angle.cos) }
func tan(x float64) float64 { return wave(x, radians, angle.tan) }

func sinpi(x float64) float64 {
	if finite(x) && isInteger(x) {
		return math.Copysign(0, x)
	}
	return wave(x, halfTurns, angle.sin)
}

func cospi(x float64) float64 {
	if isInteger(2*x) && !isInteger(x) {
		return 0
	}
	return wave(x, halfTurns, angle.cos)
}

func tanpi(x float64) float64 {
	if finite(x) && isInteger(2*x) {
		return sinpi(x) / cospi(x)
	}
	return wave(x, halfTurns, angle.tan)
}

// arcOver returns atan2(y, x) / divisor.
func arcOver(y, x float64, divisor dd) float64 {
	var size float64
	switch {
	case special(x) || special(y):
		eighths := math.Round(math.Atan2(math.Abs(y), x) * (4 / math.Pi))
		size = pi.div(divisor).hi * (eighths / 4)
	case x > 0 && math.Abs(y)/x < negligible:
		top, n := math.Frexp(y)
		bottom, m := math.Frexp(x)
		size = math.Ldexp(wide(top).div(wide(bottom)).div(divisor).hi, n-m)
	default:
		_, n := math.Frexp(max(math.Abs(x), math.Abs(y)))
		size = arc(wide(math.Abs(y)).scale(-n), wide(x).scale(-n)).div(divisor).hi
	}
	return math.Copysign(size, y)
}

func atan2(y, x float64) float64   { return arcOver(y, x, one) }
func atan2pi(y, x float64) float64 { return arcOver(y, x, pi) }

// cathetus returns sqrt(1 - x*x).
func cathetus(x float64) dd { return exactSum(1, -x).mul(exactSum(1, x)).sqrt() }

func asinOver(x float64, divisor dd) float64 {
	switch {
	case math.Abs(x) < negligible:
		return arcOver(x, 1, divisor)
	case math.Abs(x) <= 1:
		return math.Copysign(arc(wide(math.Abs(x)), cathetus(x)).div(divisor).hi, x)
	default:
		return nan
	}
}

func acosOver(x float64, divisor dd) float64 {
	switch {
	case x == 1:
		return 0
	case math.Abs(x) <= 1:
		return arc(cathetus(x), wide(x)).div(divisor).hi
	default:
		return nan
	}
}

func asin(x float64) float64   { return asinOver(x, one) }
func asinpi(x float64) float64 { return asinOver(x, pi) }
func acos(x float64) float64   { return acosOver(x, one) }
func acospi(x float64) float64 { return acosOver(x, pi) }

// halfExp returns e^x / 2, which sinh and cosh are for x above 40.
func halfExp(x float64) float64 { return wide(min(x, 1000)).sub(ln2).roundedExp() }

func sinh(x float64) float64 {
	if x > 40 {
		return halfExp(x)
	}
	e := wide(x).expm1()
	return e.add(e.div(e.plus(1))).hi / 2
}

func cosh(x float64) float64 {
	switch x = math.Abs(x); {
	case math.IsNaN(x):
		return nan
	case x > 40:
		return halfExp(x)
	default:
		e := wide(x).expm1().plus(1)
		return e.add(one.div(e)).hi / 2
	}
}

func tanh(x float64) float64 {
	e := wide(2 * min(x, 40)).expm1()
	return e.div(e.plus(2)).hi
}

// logTwice returns log(2x), which asinh and acosh are for x above 2^60.
func logTwice(x float64) float64 {
	if !finite(x) {
		return x
	}
	return wide(x).log().add(ln2).hi
}

func asinh(x float64) float64 {
	if x > 0x1p60 {
		return logTwice(x)
	}
	square := exactProduct(x, x)
	return square.div(square.plus(1).sqrt().plus(1)).plus(x).log1p().hi
}

func acosh(x float64) float64 {
	switch {
	case x > 0x1p60:
		return logTwice(x)
	case x > 1:
		t := exactSum(x, -1)
		return t.mul(t.plus(2)).sqrt().add(t).log1p().hi
	case x == 1:
		return 0
	default:
		return nan
	}
}

func atanh(x float64) float64 {
	if x >= 1 {
		return math.Atanh(x)
	}
	return wide(2*x).div(exactSum(1, -x)).log1p().hi / 2
}

// erfTail is where erf's series gives way to erfc's continued fraction.
const erfTail = 3

func erfSeries(x float64) dd {
	square := exactProduct(x, x)
	twice, term, total := square.scale(1), one, one
	for n := 3.0; term.hi > 0x1p-100*total.hi; n += 2 {
		term = term.mul(twice).div(wide(n))
		total = total.add(term)
	}
	m, n := square.neg().exp()
	return total.mul(m).scale(n + 1).div(pi.sqrt()).mul(wide(x))
}

func erf(x float64) float64 {
	switch {
	case x == 0 || math.IsNaN(x):
		return x
	case math.Abs(x) < erfTail:
		return erfSeries(x).hi
	default:
		return math.Copysign(1-erfc(math.Abs(x)), x)
	}
}

func erfc(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case math.Abs(x) < erfTail:
		return one.sub(erfSeries(x)).hi
	case x < 0:
		return 2 - erfc(-x)
	case x > 30:
		return 0
	}
	fraction := wide(x)
	for n := 80.0; n > 0; n-- {
		fraction = wide(n / 2).div(fraction).plus(x)
	}
	return exactProduct(x, -x).sub(fraction.mul(pi.sqrt()).log()).roundedExp()
}

// stirling holds B(2n) / (2n (2n-1)), as numerator and denominator.
var stirling = [...][2]float64{{1, 12}, {-1, 360}, {1, 1260}, {-1, 1680}, {1, 1188}, {-691, 360360}, {1, 156}}

// logGamma returns log |Γ(x)|, for x that is no pole, from negligible to 2^60 in size.
func logGamma(x dd) dd {
	if x.hi < 0 {
		s := halfTurns(x.hi).sin()
		if s.hi < 0 {
			s = s.neg()
		}
		return pi.div(s).log().sub(logGamma(one.sub(x)))
	}
	shifted := one
	for ; x.hi < 30; x = x.plus(1) {
		shifted = shifted.mul(x)
	}
	total := x.plus(-0.5).mul(x.log()).sub(x).add(pi.scale(1).log().scale(-1)).sub(shifted.log())
	power := x
	for _, c := range stirling {
		total = total.add(wide(c[0]).div(wide(c[1]).mul(power)))
		if power = power.mul(x).mul(x); power.hi > 0x1p200 {
			break
		}
	}
	return total
}

// gammaSign is 0 at the poles, and left open where there is no limit.
func gammaSign(x float64) float64 {
	switch {
	case x > 0:
		return 1
	case !finite(x):
		return nan
	default:
		return sign(sinpi(x))
	}
}

func tgamma(x float64) float64 {
	switch {
	case math.Abs(x) < negligible:
		return 1 / x
	case math.IsNaN(x) || x < 0 && isInteger(x):
		return nan
	case x > 200:
		return inf
	default:
		return gammaSign(x) * logGamma(wide(x)).roundedExp()
	}
}

// lgamma has no bound on its error, so this is only its likeliest value.
func lgamma(x float64) float64 {
	if math.IsInf(x, 0) {
		return inf
	}
	v, _ := math.Lgamma(x)
	return v
}
