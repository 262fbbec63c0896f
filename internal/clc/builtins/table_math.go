package builtins

import (
	"cmp"
	"math"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func (o *Overload) operands(env Env) operands {
	n := o.inputs()
	return operands{
		arith: newArith(o.Params[0].LaneKind(), env), count: n,
		intArg: n > 1 && o.Params[1].LaneKind() == types.Int,
	}
}

// under returns f with the accuracy that it has in a.
func (f formula) under(a *arith) *formula {
	switch {
	case f.ulps == 0 || !finite(f.ulps):
	case a.kind == types.Half:
		f.ulps = cmp.Or(f.halfULPs, max(f.ulps/4, 2)) + float64(bit(a.embedded))
	case a.embedded:
		f.ulps = max(f.ulps, 4)
	}
	return &f
}

func (f formula) define(name, signatures string) definition {
	return definition{
		names: name, signatures: signatures, kinds: floatKinds, class: Math,
		ulps: func(k types.Kind) float64 { return f.under(newArith(k, Env{})).ulps },
		lane: func(o *Overload, env Env) TernaryFunc { return f.asReal(o.operands(env)) },
	}
}

// defineWith makes the definition of a function that stores a second result.
func (f formula) defineWith(name, signatures string, second func(operands) TernaryFunc) definition {
	r := f.define(name, signatures)
	r.lane = nil
	r.eval = func(o *Overload, env Env) Eval {
		in := o.operands(env)
		return o.withOut(in.real(f.under(in.arith)), second(in))
	}
	return r
}

func (f formula) asReal(in operands) TernaryFunc { return in.real(f.under(in.arith)) }

func (f formula) asInt(in operands) TernaryFunc { return in.integral(&f, 1) }

func exact1(f func(float64) float64) formula { return formula{at: of1(f)} }

func never(*formula, *arith, span, span) bool { return false }

// sawtooth is for a function that rises, and falls back once in each period.
// With a period of 0, the second operand is the period.
func sawtooth(period float64) func(*formula, *arith, span, span) bool {
	return func(f *formula, a *arith, x, y span) bool {
		length := period
		if length == 0 {
			length = math.Abs(y.lo)
		}
		return y.lo == y.hi && x.hi-x.lo < length/4 && f.at(a.format, x.lo, y.lo, 0) < f.at(a.format, x.hi, y.lo, 0)
	}
}

var (
	fmax = formula{at: of2(maxNumber), picks: true}
	fmin = formula{at: of2(minNumber), picks: true}
)

// exactMathDefinitions are the functions whose results are correctly rounded.
func exactMathDefinitions() []definition {
	remainder := formula{at: of2(ieeeRemainder), monotonic: sawtooth(0)}
	return []definition{
		exact1(math.Ceil).define("ceil", "T(T)").expanded(plainRounding("t < a ? t + 1 : t")),
		exact1(math.Floor).define("floor", "T(T)").expanded(plainRounding("t > a ? t - 1 : t")),
		exact1(math.Trunc).define("trunc", "T(T)").expanded(plainRounding("t")),
		exact1(math.Round).define("round", "T(T)").expanded(plainRounding("fabs(a - t) >= 0.5f ? fabs(t) + 1 : t")),
		exact1(math.RoundToEven).define("rint", "T(T)").expanded(plainRounding("fabs(a - t) > 0.5f || fabs(a - t) == 0.5f && (long)t & 1 ? fabs(t) + 1 : t")),
		exact1(math.Abs).define("fabs", "T(T)").expanded("return a < 0 ? -a : a == 0 ? 0 : a;"),
		exact1(math.Logb).define("logb", "T(T)"),
		formula{at: of2(math.Copysign)}.define("copysign", "T(T,T)").expanded("return signbit(b) ? -fabs(a) : fabs(a);"),
		formula{at: of2(positiveDifference)}.define("fdim", "T(T,T)").expanded("return a <= b ? 0 : a - b;"),
		fmax.define("fmax", "T(T,T);T(T,S)").expanded("return a < b || a != a ? b : a;"),
		fmin.define("fmin", "T(T,T);T(T,S)").expanded("return b < a || a != a ? b : a;"),
		formula{at: of2(maxMagnitude), picks: true, monotonic: never}.define("maxmag", "T(T,T)").from(110).
			expanded("return fabs(a) > fabs(b) ? a : fabs(b) > fabs(a) ? b : fmax(a, b);"),
		formula{at: of2(minMagnitude), picks: true, monotonic: never}.define("minmag", "T(T,T)").from(110).
			expanded("return fabs(a) < fabs(b) ? a : fabs(b) < fabs(a) ? b : fmin(a, b);"),
		fused.define("fma", "T(T,T,T)"),
		formula{at: of2(math.Mod), monotonic: sawtooth(0)}.define("fmod", "T(T,T)"),
		remainder.define("remainder", "T(T,T)"),
		remainder.defineWith("remquo", "T(T,T,out*intN)", operands.quotientBits),
		formula{at: (*format).scaled}.define("ldexp", "T(T,intN);T(T,int)"),
		formula{at: (*format).fract, monotonic: sawtooth(1)}.defineWith("fract", "T(T,out*T)", exact1(math.Floor).asReal).expanded(plainFract),
		formula{at: of1(fraction), monotonic: sawtooth(1)}.defineWith("modf", "T(T,out*T)", exact1(math.Trunc).asReal).expanded(plainModf),
		formula{at: of1(mantissa), monotonic: never}.defineWith("frexp", "T(T,out*intN)", formula{at: of1(exponent), monotonic: clearOfZero}.asInt),
		{names: "nextafter", signatures: "T(T,T)", kinds: floatKinds, class: Math, eval: nextAfter},
		{names: "ilogb", signatures: "intN(T)", kinds: floatKinds, class: Math, domain: Narrow, eval: func(o *Overload, env Env) Eval {
			return o.lanewise(exact1(ilogb).asInt(o.operands(env)))
		}},
		{names: "nan", signatures: "T(U)", kinds: floatKinds, class: Math, eval: func(o *Overload, _ Env) Eval {
			quiet := formats[o.Result.LaneKind()].laneOf(nothing.with(nan), nan)
			return o.lanewise(func(_, _, _ types.Lane) (types.Lane, Fault) { return quiet, NoFault })
		}},
		{names: "mad", signatures: "T(T,T,T)", kinds: floatKinds, class: Math, ulps: floatOnly(1), lane: mad, plain: always("return a * b + c;")},
	}
}

// plainRounding rounds by way of t, the operand without its fraction.
func plainRounding(result string) string {
	return "if (!(fabs(a) < 0x1p52f)) return a;\n$T t = (long)a;\nreturn copysign(" + result + ", a);"
}

// floatOnly is the accuracy of a function that has none promised for double.
func floatOnly(ulps float64) func(types.Kind) float64 {
	return func(k types.Kind) float64 {
		if k == types.Float {
			return ulps
		}
		return inf
	}
}

func mad(o *Overload, env Env) TernaryFunc {
	if k := o.Result.LaneKind(); k == types.Float && !env.Embedded {
		return MulAdd(k, false, false, env)
	}
	return o.operands(env).real(&formula{at: fused.at, ulps: inf})
}

func maxNumber(x, y float64) float64 {
	if x < y || math.IsNaN(x) {
		return y
	}
	return x
}

func minNumber(x, y float64) float64 { return -maxNumber(-x, -y) }

func maxMagnitude(x, y float64) float64 {
	switch {
	case math.Abs(x) > math.Abs(y):
		return x
	case math.Abs(y) > math.Abs(x):
		return y
	default:
		return maxNumber(x, y)
	}
}

func minMagnitude(x, y float64) float64 {
	switch {
	case math.Abs(x) < math.Abs(y):
		return x
	case math.Abs(y) < math.Abs(x):
		return y
	default:
		return minNumber(x, y)
	}
}

func positiveDifference(x, y float64) float64 {
	if x <= y {
		return 0
	}
	return x - y
}

// scaled is ldexp. A float is kept from vanishing, so that it is seen to be denormal.
func (f *format) scaled(x, n, _ float64) float64 {
	if f.kind != types.Double {
		n = max(n, -500)
	}
	return math.Ldexp(x, int(n))
}

func (f *format) fract(x, _, _ float64) float64 {
	if zeroOrInf(x) {
		return math.Copysign(0, x)
	}
	return min(x-math.Floor(x), 1-f.epsilon()/2)
}

func fraction(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Copysign(0, x)
	}
	return math.Copysign(x-math.Trunc(x), x)
}

func mantissa(x float64) float64 {
	m, _ := math.Frexp(x)
	return m
}

func exponent(x float64) float64 {
	_, e := math.Frexp(x)
	return float64(e)
}

func clearOfZero(_ *formula, _ *arith, x, _ span) bool { return x.bounded() && !x.holds(0) }

// ilogb leaves zero and NaN open: each has two allowed results.
func ilogb(x float64) float64 {
	if x == 0 {
		return nan
	}
	return min(math.Logb(x), math.MaxInt32)
}

func (f *format) nextAfter(x, y, _ float64) float64 {
	if f.kind == types.Double {
		if x == y {
			return y
		}
		return math.Nextafter(x, y)
	}
	switch {
	case x < y:
		return f.round(math.Nextafter(x, y), upward)
	case x > y:
		return f.round(math.Nextafter(x, y), downward)
	case x == y:
		return y
	default:
		return nan
	}
}

// nextAfter allows a device that flushes to step over all the denormals.
func nextAfter(o *Overload, env Env) Eval {
	in := o.operands(env)
	step := in.real(&formula{at: (*format).nextAfter, monotonic: never})
	return o.lanewise(func(x, y, z types.Lane) (types.Lane, Fault) {
		result, fault := step(x, y, z)
		if in.flushBelow > 0 && in.operand(x).holds(0) {
			result = Hull(in.kind, result, in.laneOf(span{lo: -in.minNormal, hi: in.minNormal}, 0))
		}
		return result, fault
	})
}

// ieeeRemainder returns x - n*y for the nearest integer n, and on a tie the even one.
func ieeeRemainder(x, y float64) float64 {
	r, _ := remainderAndQuotient(x, y)
	return r
}

// remainderAndQuotient also returns the last seven bits of |n|, plus 128 if there are more.
func remainderAndQuotient(x, y float64) (r float64, n int) {
	if !finite(x) || math.IsNaN(y) || y == 0 {
		return nan, 0
	}
	size := math.Abs(y)
	r = math.Mod(math.Abs(x), 128*size)
	more := r != math.Abs(x)
	for step := 64; step > 0; step /= 2 {
		if part := float64(float64(step) * size); r >= part {
			r, n = r-part, n+step
		}
	}
	if 2*r > size || 2*r == size && n%2 == 1 {
		r, n = r-size, n+1
	}
	return r * math.Copysign(1, x), n | int(bit(more))<<7
}

// quotientBits is remquo's second result. Devices give seven bits of it or more.
func (o operands) quotientBits() TernaryFunc {
	quotient := o.integral(&formula{monotonic: never, at: of2(func(x, y float64) float64 {
		_, n := remainderAndQuotient(x, y)
		return float64(n) * math.Copysign(1, x) * math.Copysign(1, y)
	})}, 1)
	return func(x, y, z types.Lane) (types.Lane, Fault) {
		n, fault := quotient(x, y, z)
		if v := int64(n.Bits); v >= 128 || v <= -128 {
			n = types.Lane{Bits: uint64(v % 128), Undef: allBits &^ 127}
		}
		return n, fault
	}
}
