package builtins

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// draw picks a number of the oracle's, from all its magnitudes or from near 1.
func (o oracle) draw(r *rand.Rand) float64 {
	for {
		lo, hi := math.Log2(o.from), math.Log2(o.to)
		x := [...]float64{
			math.Exp2(lo + (hi-lo)*r.Float64()), 12 * r.Float64(), o.to * r.Float64(), 1 + math.Ldexp(r.Float64()-0.5, -r.IntN(40)),
		}[r.IntN(4)]
		if x > o.from && x < o.to {
			return x * (1 - 2*float64(bit(o.signed && r.IntN(2) == 0)))
		}
	}
}

func TestReferenceValuesAreWithinOwnError(t *testing.T) {
	formulas, double := inexactMath(), &formats[types.Double]
	for name, o := range mathOracles {
		r := seeded()
		for range 150 {
			x, y := o.draw(r), o.draw(r)
			got, exact := formulas[name].at(double, x, y, 0), o.at(num(x), num(y))
			want, _ := exact.Float64()
			if got == want {
				continue
			}
			if off, _ := over(minus(num(got), exact), num(double.ulp(want))).Float64(); math.Abs(off) > ownError*0.75 {
				t.Errorf("%s(%v, %v) = %v, want %v: off by %.2f ulp", name, x, y, got, want, off)
			}
		}
	}
}

// Go's functions follow C99 at zeros, infinities and NaN, and are far more accurate than a float.
func TestFloatResultsHoldGos(t *testing.T) {
	ofOne := map[string]func(float64) float64{
		"acos": math.Acos, "acosh": math.Acosh, "asin": math.Asin, "asinh": math.Asinh, "atan": math.Atan, "atanh": math.Atanh,
		"cbrt": math.Cbrt, "cos": math.Cos, "cosh": math.Cosh, "erf": math.Erf, "erfc": math.Erfc, "exp": math.Exp,
		"exp2": math.Exp2, "expm1": math.Expm1, "log": math.Log, "log10": math.Log10, "log1p": math.Log1p, "sin": math.Sin,
		"sinh": math.Sinh, "sqrt": math.Sqrt, "tan": math.Tan, "tanh": math.Tanh, "tgamma": math.Gamma,
	}
	ofTwo := map[string]func(x, y float64) float64{
		"atan2": math.Atan2, "hypot": math.Hypot, "pow": math.Pow, "remainder": math.Remainder,
	}
	for name, f := range ofOne {
		ofTwo[name] = func(x, _ float64) float64 { return f(x) }
	}
	for name, f := range ofTwo {
		o, r := Overloads(name, testDialect)[0], seeded()
		for range 1500 {
			args := randomArgs(r, o)
			x, y := FloatValue(types.Float, args[0][0].Bits), FloatValue(types.Float, args[len(args)-1][0].Bits)
			got, fault := apply(o, Env{}, args...)
			s, want := formats[types.Float].spanOf(got[0]), Float(types.Float, f(x, y))
			tight := !s.bounded() || s.hi-s.lo <= (2*o.ULP+1)*formats[types.Float].ulp(s.size())
			if fault != NoFault || !covers(types.Float, got[0], want) || !tight {
				t.Fatalf("%s(%v, %v) = %+v (%v), want %v", name, x, y, s, fault, f(x, y))
			}
		}
	}
}

// blurred returns an inexact lane that holds x.
func blurred(r *rand.Rand, k types.Kind, x types.Lane) types.Lane {
	v := FloatValue(k, x.Bits)
	for range r.IntN(3) {
		other := randomLane(r, k)
		if r.IntN(3) > 0 {
			other = Float(k, v+v*math.Ldexp(r.Float64()-0.5, -r.IntN(20)))
		}
		x = Hull(k, x, other)
	}
	return x
}

// A looser operand or a looser device may only give a looser result, or none.
func TestLooserInputsCoverExactOnes(t *testing.T) {
	envs := []Env{{}, {}, {Flush: true, FlushHalf: true, HalfToZero: true}, {Embedded: true}, Env{}.WithOptions([]string{"-cl-denorms-are-zero", "-cl-finite-math-only"})}
	for _, o := range pureOverloads(3) {
		if !o.Params[0].LaneKind().IsFloat() || o.Params[0].Lanes() > 1 && o.Class != Geometric {
			continue
		}
		r := seeded()
		for range 40 + 400*bit(o.Class != Convert) {
			args := randomArgs(r, o)
			exact, fault := apply(o, Env{}, args...)
			loose := make([]types.Value, len(args))
			for i, arg := range args {
				for _, x := range arg {
					if k := o.Params[i].LaneKind(); k.IsFloat() {
						x = blurred(r, k, x)
					}
					loose[i] = append(loose[i], x)
				}
			}
			env := envs[r.IntN(len(envs))]
			got, looseFault := apply(o, env, loose...)
			for i := range len(got) * int(bit(fault == NoFault && looseFault == NoFault)) {
				k := o.Result.LaneKind()
				if i >= o.Result.Lanes() {
					k = o.Out.LaneKind()
				}
				if !covers(k, got[i], exact[i]) {
					t.Fatalf("%v in %+v: %s gives %s, but %s gives %s", o, env,
						show(o.Params[0].LaneKind(), args...), show(k, exact), show(o.Params[0].LaneKind(), loose...), show(k, got))
				}
			}
		}
	}
}

func TestOperatorsCoverExactOperands(t *testing.T) {
	r := seeded()
	for _, k := range floatKinds {
		for _, op := range []types.Op{types.Add, types.Sub, types.Mul, types.Div, types.Lt, types.Eq, types.Ne, types.Ge} {
			f, resultKind := Binary(op, types.Of(k), Env{}), k
			if op.IsComparison() {
				resultKind = types.Int
			}
			for range 5000 {
				x, y := randomLane(r, k), randomLane(r, k)
				p, q := blurred(r, k, x), blurred(r, k, y)
				exact, _ := f(x, y)
				if got, fault := f(p, q); fault == NoFault && !covers(resultKind, got, exact) {
					t.Fatalf("%v: %s gives %s", op, show(k, scalars(x, y, p, q)...), show(resultKind, scalars(exact, got)...))
				}
			}
		}
	}
}

func show(k types.Kind, values ...types.Value) string {
	var words []string
	for _, value := range values {
		for _, x := range value {
			words = append(words, showLane(k, x))
		}
	}
	return strings.Join(words, ", ")
}

func showLane(k types.Kind, x types.Lane) string {
	switch {
	case x.Undef != 0:
		return "undefined"
	case !k.IsFloat():
		return bigOf(k, x).String()
	case x.Range == nil:
		return fmt.Sprint(FloatValue(k, x.Bits))
	case x.Range == anyRange:
		return "anything"
	case x.Range.Lo > x.Range.Hi:
		return "any NaN"
	case x.Range.NaN:
		return fmt.Sprintf("[%v %v NaN]", x.Range.Lo, x.Range.Hi)
	default:
		return fmt.Sprintf("[%v %v]", x.Range.Lo, x.Range.Hi)
	}
}

func TestRoundingAgreesWithBig(t *testing.T) {
	modes := [...]big.RoundingMode{big.ToNearestEven, big.ToZero, big.ToPositiveInf, big.ToNegativeInf}
	r := seeded()
	for _, k := range floatKinds {
		f := &formats[k]
		for i := range 8000 {
			mode, n := rounding(i%4), int64(randomLane(r, types.Long).Bits)
			want, _ := new(big.Float).SetPrec(uint(f.precision)).SetMode(modes[mode]).SetInt64(n).Float64()
			size := new(big.Int).Abs(big.NewInt(n)).Uint64()
			if got := f.fromInteger(n < 0, size, mode); got != want && math.Abs(want) <= f.largest {
				t.Fatalf("%d to %v, mode %d: %v, want %v", n, k, mode, got, want)
			}
			v := math.Ldexp(r.NormFloat64(), r.IntN(12))
			want, _ = new(big.Float).SetPrec(uint(f.precision)).SetMode(modes[mode]).SetFloat64(v).Float64()
			if got := f.round(v, mode); got != want && math.Abs(v) > f.minNormal {
				t.Fatalf("%v to %v, mode %d: %v, want %v", v, k, mode, got, want)
			}
		}
	}
}

func TestEveryHalfSurvivesARoundTrip(t *testing.T) {
	for bits := range uint64(1 << 16) {
		if v := FloatValue(types.Half, bits); !math.IsNaN(v) && Float(types.Half, v).Bits != bits {
			t.Fatalf("%#x is %v, which gives %#x", bits, v, Float(types.Half, v).Bits)
		}
	}
}

func TestFloatFMARoundsOnce(t *testing.T) {
	// The sum is just above a tie, which a double cannot hold.
	x, y, z := 1+0x1p-12, 1+0x1p-12, 0x1p-80
	f := &formats[types.Float]
	if got, want := f.round(f.fma(x, y, z), toNearest), 1+0x1p-11+0x1p-23; got != want {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestSpecialCases(t *testing.T) {
	flush, relaxed := Env{Flush: true}, Env{}.WithOptions([]string{"-cl-fast-relaxed-math"})
	exactDivide := Env{}.WithOptions([]string{"-cl-fp32-correctly-rounded-divide-sqrt"})
	for _, c := range []struct {
		name string
		env  Env
		args []float64
		want string
	}{
		{"sin", Env{}, []float64{negZero}, "-0"},
		{"sinpi", Env{}, []float64{-3}, "-0"},
		{"cospi", Env{}, []float64{-2.5}, "0"},
		{"tanpi", Env{}, []float64{1}, "-0"},
		{"tanpi", Env{}, []float64{1.5}, "-Inf"},
		{"tanpi", Env{}, []float64{-1.5}, "+Inf"},
		{"atan2pi", Env{}, []float64{-inf, -inf}, "-0.75"},
		{"acospi", Env{}, []float64{2}, "any NaN"},
		{"log", Env{}, []float64{1}, "0"},
		{"pow", Env{}, []float64{nan, 0}, "1"},
		{"powr", Env{}, []float64{0, 0}, "any NaN"},
		{"rootn", Env{}, []float64{negZero, -3}, "-Inf"},
		{"pown", Env{}, []float64{-2, 3}, "[-8.000015258789062 -7.9999847412109375]"},
		{"sqrt", Env{}, []float64{9}, "[2.9999992847442627 3.0000007152557373]"},
		{"sqrt", exactDivide, []float64{9}, "3"},
		{"ceil", Env{}, []float64{-0.5}, "-0"},
		{"ceil", flush, []float64{0x1p-140}, "[-0 1]"},
		{"fmin", Env{}, []float64{0, negZero}, "[-0 0]"},
		{"fmax", Env{}, []float64{nan, 2}, "2"},
		{"fract", Env{}, []float64{-0x1p-100}, "0.9999999403953552"},
		{"nextafter", Env{}, []float64{negZero, 1}, "1.401298464324817e-45"},
		{"nextafter", flush, []float64{0, 1}, "[-1.1754943508222875e-38 1.1754943508222875e-38]"},
		{"ldexp", flush, []float64{-1, -3000}, "[-0 0]"},
		{"mad", Env{}, []float64{1 + 0x1p-13, 1 - 0x1p-13, -1}, "[-1.4901161193847656e-08 0]"},
		{"mad", Env{}, []float64{2, 3, 1}, "7"},
		{"fma", relaxed, []float64{2, 3, 1}, "anything"},
		{"sin", Env{Embedded: true}, []float64{negZero}, "[-0 0]"},
		{"degrees", Env{}, []float64{negZero}, "[-2.802596928649634e-45 2.802596928649634e-45]"},
		{"radians", Env{}, []float64{negZero}, "[-2.802596928649634e-45 2.802596928649634e-45]"},
		{"rsqrt", Env{}, []float64{negZero}, "[-Inf +Inf]"},
		{"rsqrt", Env{}, []float64{0}, "+Inf"},
		{"isnan", Env{}.WithOptions([]string{"-cl-unsafe-math-optimizations"}), []float64{nan}, Inexact.String()},
		{"lgamma", Env{}, []float64{1}, "0"},
		{"lgamma", Env{}, []float64{2}, "0"},
		{"lgamma", Env{}, []float64{-3}, "+Inf"},
		{"lgamma", Env{}, []float64{-inf}, "+Inf"},
		{"lgamma", Env{}, []float64{3}, "anything"},
		{"normalize", Env{}, []float64{negZero}, "-0"},
		{"normalize", Env{}, []float64{nan}, "any NaN"},
		{"normalize", Env{}, []float64{-inf}, "[-1.0000028610229492 -0.9999971389770508]"},
		{"normalize", Env{}, []float64{0x1p-140}, "[0.9999971389770508 1.0000028610229492]"},
		{"length", Env{}, []float64{0x1p100}, "[1.2676469734507706e+30 1.2676542270056882e+30]"},
		{"native_sin", Env{}, []float64{0}, "anything"},
		{"max", Env{}, []float64{inf, 1}, NotFinite.String()},
		{"clamp", Env{}, []float64{0, 2, 1}, Domain.String()},
		{"ilogb", Env{}, []float64{0}, Open.String()},
		{"isequal", flush, []float64{0x1p-140, 0}, Inexact.String()},
		{"convert_int", Env{}, []float64{0x1p31}, OutOfRange.String()},
		{"convert_int_sat", Env{}, []float64{nan}, "0"},
		{"convert_uint", Env{}, []float64{-0.9}, "0"},
		{"convert_ulong_sat_rte", Env{}, []float64{0x1p64}, "18446744073709551615"},
		{"convert_char_rtn", Env{}, []float64{-0.1}, "-1"},
	} {
		var o *Overload
		for _, o = range Overloads(c.name, testDialect) {
			if o.Params[0].Kind == types.Float {
				break
			}
		}
		var lanes []types.Lane
		for i, v := range c.args {
			lanes = append(lanes, Float(types.Float, v))
			if o.Params[i].Kind == types.Int {
				lanes[i] = Int(types.Int, uint64(int64(v)))
			}
		}
		result, fault := apply(o, c.env, scalars(lanes...)...)
		got := showLane(o.Result.Kind, result[0])
		if fault != NoFault {
			got = fault.String()
		}
		if got != c.want {
			t.Errorf("%s%v = %s, want %s", c.name, c.args, got, c.want)
		}
	}
}

func TestAnEmbeddedDeviceMayFlushHalves(t *testing.T) {
	tiny := Float(types.Half, 0x1p-20)
	if got, _ := Cast(types.Half, types.Float, Env{Embedded: true})(tiny); !covers(types.Float, got, types.Lane{}) {
		t.Errorf("a denormal half becomes %s", showLane(types.Float, got))
	}
}

func TestComputedNaNHasNoBits(t *testing.T) {
	float := types.Of(types.Float)
	computed, _ := Binary(types.Sub, float, Env{})(Float(types.Float, inf), Float(types.Float, inf))
	if _, fault := apply(mustResolve(t, "as_uint", float), Env{}, scalars(computed)...); fault != Inexact {
		t.Errorf("as_uint gives %v", fault)
	}
	if got, fault := apply(mustResolve(t, "isnan", float), Env{}, scalars(computed)...); fault != NoFault || got[0].Bits != 1 {
		t.Errorf("isnan gives %v, %v", got, fault)
	}
}

func BenchmarkOperators(b *testing.B) {
	for _, k := range []types.Kind{types.Int, types.Float} {
		mul, x := Binary(types.Mul, types.Of(k), Env{}), Int(k, 3)
		b.Run(k.String(), func(b *testing.B) {
			for b.Loop() {
				mul(x, x)
			}
		})
	}
	for _, name := range []string{"floor", "sqrt", "sin", "exp"} {
		eval, dst, args := Overloads(name, testDialect)[0].Compile(Env{}), make(types.Value, 1), scalars(Float(types.Float, 1.7))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				eval(dst, args)
			}
		})
	}
}
