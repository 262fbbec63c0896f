package builtins

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func alsoAt(points ...float64) func(x, _ float64) bool {
	return func(x, _ float64) bool { return zeroOrInf(x) || slices.Contains(points, x) }
}

func onlyAt(points ...float64) func(x, _ float64) bool {
	return func(x, _ float64) bool { return slices.Contains(points, x) }
}

func isInteger(x float64) bool { return x == math.Trunc(x) }

// inexactMath gives each function's accuracy, which is the same for float and double.
func inexactMath() map[string]formula {
	return map[string]formula{
		"acos":    {at: of1(acos), ulps: 4, prescribed: onlyAt(1)},
		"acosh":   {at: of1(acosh), ulps: 4, prescribed: alsoAt(1)},
		"acospi":  {at: of1(acospi), ulps: 5, prescribed: onlyAt(1)},
		"asin":    {at: of1(asin), ulps: 4},
		"asinh":   {at: of1(odd(asinh)), ulps: 4},
		"asinpi":  {at: of1(asinpi), ulps: 5},
		"atan":    {at: of1(func(x float64) float64 { return atan2(x, 1) }), ulps: 5},
		"atanh":   {at: of1(odd(atanh)), ulps: 5, prescribed: alsoAt(-1, 1)},
		"atanpi":  {at: of1(func(x float64) float64 { return atan2pi(x, 1) }), ulps: 5},
		"cbrt":    {at: of1(func(x float64) float64 { return rootn(x, 3) }), ulps: 2},
		"cos":     {at: narrowly(math.Cos, cos), ulps: 4, slope: 1},
		"cosh":    {at: of1(cosh), ulps: 4},
		"cospi":   {at: of1(cospi), ulps: 4, slope: 4, prescribed: func(x, _ float64) bool { return x == 0 || isInteger(2*x) && !isInteger(x) }},
		"erf":     {at: narrowly(math.Erf, erf), ulps: 16},
		"erfc":    {at: of1(erfc), ulps: 16, prescribed: onlyAt(-inf, inf)},
		"exp":     {at: narrowly(math.Exp, func(x float64) float64 { return expOf(x, one) }), ulps: 3},
		"exp2":    {at: narrowly(math.Exp2, func(x float64) float64 { return expOf(x, ln2) }), ulps: 3},
		"exp10":   {at: of1(func(x float64) float64 { return expOf(x, ln10) }), ulps: 3, prescribed: onlyAt(-inf, inf)},
		"expm1":   {at: of1(expm1), ulps: 3},
		"lgamma":  {at: of1(lgamma), ulps: inf, prescribed: func(x, _ float64) bool { return x <= 2 && isInteger(x) || x == inf }},
		"log":     {at: narrowly(math.Log, func(x float64) float64 { return logOver(x, one) }), ulps: 3, prescribed: alsoAt(1)},
		"log2":    {at: of1(func(x float64) float64 { return logOver(x, ln2) }), ulps: 3, prescribed: alsoAt(1)},
		"log10":   {at: of1(func(x float64) float64 { return logOver(x, ln10) }), ulps: 3, prescribed: alsoAt(1)},
		"log1p":   {at: of1(log1p), ulps: 2, prescribed: alsoAt(-1)},
		"rsqrt":   {at: of1(func(x float64) float64 { return 1 / math.Sqrt(x) }), ulps: 2, halfULPs: 1, prescribed: onlyAt(0), signlessZero: true},
		"sin":     {at: narrowly(math.Sin, odd(sin)), ulps: 4, slope: 1},
		"sinh":    {at: of1(odd(sinh)), ulps: 4},
		"sinpi":   {at: of1(sinpi), ulps: 4, slope: 4, prescribed: func(x, _ float64) bool { return isInteger(x) }},
		"sqrt":    {at: of1(math.Sqrt), ulps: 3, halfULPs: 1.5},
		"tan":     {at: of1(odd(tan)), ulps: 5, halfULPs: 2.5, monotonic: sawtooth(math.Pi)},
		"tanh":    {at: narrowly(math.Tanh, odd(tanh)), ulps: 5},
		"tanpi":   {at: of1(tanpi), ulps: 6, monotonic: betweenPoles, prescribed: func(x, _ float64) bool { return isInteger(2 * x) }},
		"tgamma":  {at: of1(tgamma), ulps: 16, monotonic: func(_ *formula, _ *arith, x, _ span) bool { return x.lo >= 2 }},
		"atan2":   {at: of2(atan2), ulps: 6, prescribed: eitherSpecial},
		"atan2pi": {at: of2(atan2pi), ulps: 6, prescribed: eitherSpecial},
		"hypot":   {at: of2(hypot), ulps: 4, prescribed: eitherSpecial},
		"pow": {
			at: of2(pow), ulps: 16, prescribed: func(x, y float64) bool { return x == 1 || eitherSpecial(x, y) },
			monotonic: func(_ *formula, _ *arith, x, y span) bool { return x.lo > 0 || y.lo >= y.hi && x.lo > -inf },
		},
		"powr":  {at: of2(powr), ulps: 16, prescribed: func(x, y float64) bool { return x == 1 || x == 0 || y == 0 }},
		"pown":  {at: of2(pow), ulps: 16, prescribed: func(x, n float64) bool { return x == 0 || n == 0 }},
		"rootn": {at: of2(rootn), ulps: 16, prescribed: onlyAt(0)},
	}
}

// betweenPoles keeps clear of tanpi's poles, at which it takes either sign.
func betweenPoles(_ *formula, _ *arith, x, _ span) bool {
	n := math.Round(x.lo)
	return math.Abs(x.lo-n) < 0.5 && math.Abs(x.hi-n) < 0.5
}

var otherSignatures = map[string]string{
	"atan2": "T(T,T)", "atan2pi": "T(T,T)", "hypot": "T(T,T)", "pow": "T(T,T)", "powr": "T(T,T)", "divide": "T(T,T)",
	"pown": "T(T,intN)", "rootn": "T(T,intN)",
}

func signatureOf(name string) string { return cmp.Or(otherSignatures[name], "T(T)") }

func inexactMathDefinitions() []definition {
	formulas := inexactMath()
	definitions := []definition{
		formulas["sin"].defineWith("sincos", "T(T,out*T)", formulas["cos"].asReal),
		formulas["lgamma"].defineWith("lgamma_r", "T(T,out*intN)", formula{at: of1(gammaSign), monotonic: positive}.asInt).expanded(plainLgammaR),
	}
	for name, f := range formulas {
		r := f.define(name, signatureOf(name))
		if name == "tanpi" {
			r = r.expanded(plainTanpi)
		}
		if name == "sqrt" {
			r.ulps = func(k types.Kind) float64 { return newArith(k, Env{}).dividing(f).ulps }
			r.lane = func(o *Overload, env Env) TernaryFunc {
				in := o.operands(env)
				root := in.dividing(f)
				return in.real(&root)
			}
		}
		definitions = append(definitions, r)
	}
	formulas["divide"] = quotient
	formulas["recip"] = formula{at: of1(func(x float64) float64 { return 1 / x })}
	for name := range strings.FieldsSeq("cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan") {
		native := formula{at: formulas[name].at, ulps: inf}
		definitions = append(definitions, native.define("native_"+name, signatureOf(name)).of(onlyFloat), halfDefinition(name, formulas[name]))
	}
	return definitions
}

func positive(_ *formula, _ *arith, x, _ span) bool { return x.lo > 0 }

// halfDefinition makes the half_ form of a function, which may flush on any device.
func halfDefinition(name string, f formula) definition {
	f.ulps = 8192
	domain := Total
	if name == "sin" || name == "cos" || name == "tan" {
		domain, f.outside = Narrow, Domain
		f.defined = func(x, _, _ float64) bool { return !finite(x) || math.Abs(x) <= 0x1p16 }
		f.monotonic = within(0x1p16, f.monotonic)
	}
	r := f.define("half_"+name, signatureOf(name)).of(onlyFloat).within(domain)
	kept := r.lane
	r.lane = func(o *Overload, env Env) TernaryFunc {
		env.Flush = true
		return kept(o, env)
	}
	return r
}

// within adds to a test of monotonicity that the first operand is no larger than limit.
func within(limit float64, test func(*formula, *arith, span, span) bool) func(*formula, *arith, span, span) bool {
	return func(f *formula, a *arith, x, y span) bool {
		return x.size() <= limit && (test == nil || test(f, a, x, y))
	}
}

func commonDefinitions() []definition {
	bothFinite := func(x, y, _ float64) bool { return finite(x) && finite(y) }
	definitions := []definition{
		formula{
			at:      func(_ *format, x, lo, hi float64) float64 { return minNumber(maxNumber(x, lo), hi) },
			defined: func(_, lo, hi float64) bool { return !(lo > hi) }, outside: Domain, picks: true, tolerance: needsNumbers,
		}.define("clamp", "T(T,T,T);T(T,S,S)").within(Ordered).expanded("return fmin(fmax(a, b), c);"),
		formula{at: fmax.at, picks: true, defined: bothFinite, outside: NotFinite}.
			define("max", "T(T,T);T(T,S)").within(Finite).expanded("return a < b ? b : a;"),
		formula{at: fmin.at, picks: true, defined: bothFinite, outside: NotFinite}.
			define("min", "T(T,T);T(T,S)").within(Finite).expanded("return b < a ? b : a;"),
		formula{at: of1(func(x float64) float64 { return x * (180 / math.Pi) }), ulps: 2, prescribed: onlyAt(-inf, inf)}.define("degrees", "T(T)"),
		formula{at: of1(func(x float64) float64 { return x * (math.Pi / 180) }), ulps: 2, prescribed: onlyAt(-inf, inf)}.define("radians", "T(T)"),
		formula{at: of2(func(edge, x float64) float64 { return float64(bit(!(x < edge))) })}.
			define("step", "T(T,T);T(S,T)").expanded("return b < a ? 0 : 1;"),
		exact1(sign).define("sign", "T(T)").expanded("return a > 0 ? 1 : a < 0 ? -1 : a == 0 ? a : 0;"),
		formula{
			at:      func(_ *format, x, y, a float64) float64 { return x + float64((y-x)*a) },
			defined: func(_, _, a float64) bool { return a >= 0 && a <= 1 }, outside: Domain, tolerance: mixTolerance,
		}.define("mix", "T(T,T,T);T(T,T,S)").within(Narrow).uncompared(),
		formula{
			at:      smoothstep,
			defined: func(lo, hi, x float64) bool { return lo < hi && !math.IsNaN(x) }, outside: Domain, tolerance: smoothstepTolerance,
		}.define("smoothstep", "T(T,T,T);T(S,S,T)").within(Ordered).uncompared(),
	}
	for i := range definitions {
		definitions[i].class = Common
	}
	return definitions
}

// uncompared marks a function that only recent specifications bound.
func (r definition) uncompared() definition {
	r.ulps = func(types.Kind) float64 { return inf }
	return r
}

// needsNumbers leaves clamp open for a bound that is NaN, which is not plainly in order.
func needsNumbers(_ *arith, _, lo, hi span) float64 {
	if lo.nan || hi.nan {
		return inf
	}
	return 0
}

func sign(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return 0
	case x == 0:
		return x
	default:
		return math.Copysign(1, x)
	}
}

// tame reports whether the full profile bounds a float function's error, and
// no step of the plain formula can overflow.
func (a *arith) tame(operands ...span) bool {
	return a.kind == types.Float && !a.env.Embedded &&
		!slices.ContainsFunc(operands, func(s span) bool { return !s.bounded() || s.size() > 0x1p60 })
}

// mixTolerance adds the rounding of the plain formula to the specification's
// absolute bound, which no device can meet on large operands.
func mixTolerance(a *arith, x, y, _ span) float64 {
	if !a.tame(x, y) {
		return inf
	}
	return 1e-3 + float64(4*a.epsilon()*max(x.size(), y.size()))
}

func smoothstep(_ *format, lo, hi, x float64) float64 {
	t := min(max((x-lo)/(hi-lo), 0), 1)
	return t * t * (3 - float64(2*t))
}

func smoothstepTolerance(a *arith, lo, hi, x span) float64 {
	if !a.tame(lo, hi, x) || hi.lo-lo.hi < 0x1p-60 {
		return inf
	}
	return 1e-5
}
