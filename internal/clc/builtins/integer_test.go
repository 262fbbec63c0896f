package builtins

import (
	"math/big"
	"testing"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// exactly is arithmetic on unbounded integers, the oracle for one kind.
type exactly struct{ kind types.Kind }

func bigOf(k types.Kind, x types.Lane) *big.Int {
	if k.IsSigned() {
		return big.NewInt(int64(x.Bits))
	}
	return new(big.Int).SetUint64(x.Bits)
}

func power(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func (e exactly) limits() (least, most *big.Int) {
	if e.kind.IsSigned() {
		top := power(e.kind.Bits() - 1)
		return new(big.Int).Neg(top), top.Sub(top, big.NewInt(1))
	}
	top := power(e.kind.Bits())
	return new(big.Int), top.Sub(top, big.NewInt(1))
}

func (e exactly) wrap(v *big.Int) *big.Int {
	least, _ := e.limits()
	w := new(big.Int).Sub(v, least)
	return w.Add(w.Mod(w, power(e.kind.Bits())), least)
}

func (e exactly) clamp(v *big.Int) *big.Int {
	least, most := e.limits()
	switch {
	case v.Cmp(least) < 0:
		return least
	case v.Cmp(most) > 0:
		return most
	default:
		return v
	}
}

func TestIntegerOperatorsAgreeWithBig(t *testing.T) {
	ops := map[types.Op]func(z, x, y *big.Int) *big.Int{
		types.Add: (*big.Int).Add, types.Sub: (*big.Int).Sub, types.Mul: (*big.Int).Mul, types.Div: (*big.Int).Quo,
		types.Rem: (*big.Int).Rem, types.And: (*big.Int).And, types.Or: (*big.Int).Or, types.Xor: (*big.Int).Xor,
		types.Lt: func(z, x, y *big.Int) *big.Int { return z.SetUint64(bit(x.Cmp(y) < 0)) },
		types.Ge: func(z, x, y *big.Int) *big.Int { return z.SetUint64(bit(x.Cmp(y) >= 0)) },
	}
	for _, k := range integerKinds {
		e, r := exactly{k}, seeded()
		for op, oracle := range ops {
			f := Binary(op, types.Of(k), Env{})
			for range 500 {
				x, y := randomLane(r, k), randomLane(r, k)
				got, fault := f(x, y)
				a, b, dividing := bigOf(k, x), bigOf(k, y), op == types.Div || op == types.Rem
				if dividing && y.Bits == 0 {
					if fault != DivideByZero {
						t.Fatalf("%v %v 0 gives %v", a, op, fault)
					}
					continue
				}
				exact := oracle(new(big.Int), a, b)
				decisive := exact
				if dividing {
					decisive = new(big.Int).Quo(a, b)
				}
				overflows := k.IsSigned() && e.wrap(decisive).Cmp(decisive) != 0
				if bigOf(k, got).Cmp(e.wrap(exact)) != 0 || fault.Undefined() != overflows {
					t.Fatalf("%v: %v %v %v = %v (%v), want %v", k, a, op, b, bigOf(k, got), fault, exact)
				}
			}
		}
	}
}

func TestIntegerFunctionsAgreeWithBig(t *testing.T) {
	n := func() *big.Int { return new(big.Int) }
	oracles := map[string]func(e exactly, a, b, c *big.Int) *big.Int{
		"abs":      func(_ exactly, a, _, _ *big.Int) *big.Int { return n().Abs(a) },
		"abs_diff": func(_ exactly, a, b, _ *big.Int) *big.Int { return n().Abs(n().Sub(a, b)) },
		"add_sat":  func(e exactly, a, b, _ *big.Int) *big.Int { return e.clamp(n().Add(a, b)) },
		"sub_sat":  func(e exactly, a, b, _ *big.Int) *big.Int { return e.clamp(n().Sub(a, b)) },
		"mad_sat":  func(e exactly, a, b, c *big.Int) *big.Int { return e.clamp(n().Add(n().Mul(a, b), c)) },
		"hadd":     func(_ exactly, a, b, _ *big.Int) *big.Int { return n().Rsh(n().Add(a, b), 1) },
		"rhadd":    func(_ exactly, a, b, _ *big.Int) *big.Int { return n().Rsh(n().Add(n().Add(a, b), power(0)), 1) },
		"mul_hi":   func(e exactly, a, b, _ *big.Int) *big.Int { return n().Rsh(n().Mul(a, b), uint(e.kind.Bits())) },
		"clz": func(e exactly, a, _, _ *big.Int) *big.Int {
			return big.NewInt(int64(e.kind.Bits() - exactly{e.kind.Unsigned()}.wrap(a).BitLen()))
		},
		"rotate": func(e exactly, a, b, _ *big.Int) *big.Int {
			bits := e.kind.Bits()
			v := n().Lsh(exactly{e.kind.Unsigned()}.wrap(a), uint(n().Mod(b, big.NewInt(int64(bits))).Uint64()))
			return e.wrap(n().Add(v, n().Rsh(v, uint(bits))))
		},
	}
	for name, oracle := range oracles {
		r := seeded()
		for _, o := range Overloads(name, testDialect) {
			k := o.Params[0].Kind
			for range 500 * bit(k != types.Vector) {
				args := randomArgs(r, o)
				var in [3]*big.Int
				for i, arg := range args {
					in[i] = bigOf(k, arg[0])
				}
				got, fault := apply(o, Env{}, args...)
				if want := oracle(exactly{k}, in[0], in[1], in[2]); fault != NoFault || bigOf(o.Result.Kind, got[0]).Cmp(want) != 0 {
					t.Fatalf("%v of %v = %v (%v), want %v", o, in, got, fault, want)
				}
			}
		}
	}
}

func TestSaturatingConversionsAgreeWithBig(t *testing.T) {
	r := seeded()
	for _, from := range integerKinds {
		for _, to := range integerKinds {
			saturating, wrapping := mustResolve(t, "convert_"+to.String()+"_sat", types.Of(from)), Cast(from, to, Env{})
			for range 200 {
				x := randomLane(r, from)
				clamped, _ := apply(saturating, Env{}, scalars(x)...)
				wrapped, _ := wrapping(x)
				e, v := exactly{to}, bigOf(from, x)
				if bigOf(to, clamped[0]).Cmp(e.clamp(v)) != 0 || bigOf(to, wrapped).Cmp(e.wrap(v)) != 0 {
					t.Fatalf("%v %v to %v: clamped %v, wrapped %v", from, v, to, clamped, wrapped)
				}
			}
		}
	}
}

// Whatever the undefined bits of the operands hold, the defined bits of the result stay.
func TestUndefinedBitsAreSound(t *testing.T) {
	r := seeded()
	for _, k := range integerKinds {
		for op := types.Mul; op <= types.LogOr; op++ {
			f := Binary(op, types.Vec(k, 2), Env{})
			for range 300 {
				x, y := randomLane(r, k), randomLane(r, k)
				x.Undef, y.Undef = randomLane(r, k).Bits, randomLane(r, k).Bits*r.Uint64N(2)
				claimed, _ := f(x, y)
				got, fault := f(Int(k, x.Bits^x.Undef&r.Uint64()), Int(k, y.Bits^y.Undef&r.Uint64()))
				if fault == NoFault && !covers(k, claimed, got) {
					t.Fatalf("%v: %v %v %v = %v, but may be %v", k, x, op, y, claimed, got)
				}
			}
		}
	}
}

func TestMaskingDefinesBits(t *testing.T) {
	half := types.Lane{Bits: 0x1234, Undef: 0xffff0000}
	masked, _ := Binary(types.And, types.Of(types.UInt), Env{})(half, Int(types.UInt, 0xff))
	shifted, _ := Binary(types.Shl, types.Of(types.UInt), Env{})(half, Int(types.Int, 48))
	narrowed, _ := Cast(types.UInt, types.Short, Env{})(half)
	if masked != Int(types.UInt, 0x34) || shifted != Int(types.UInt, 0x12340000) || narrowed != Int(types.Short, 0x1234) {
		t.Errorf("masked %v, shifted %v, narrowed %v", masked, shifted, narrowed)
	}
}

func TestForceReachesTheDomain(t *testing.T) {
	r := seeded()
	for _, o := range pureOverloads(2) {
		for range 20 {
			args := randomArgs(r, o)
			o.Force(args)
			if _, fault := apply(o, Env{}, args...); fault != NoFault && o.Name != "lgamma_r" {
				t.Fatalf("%v of %v: %v", o, args, fault)
			}
		}
	}
}

func TestExactValuesAllocateNothing(t *testing.T) {
	float := types.Of(types.Float)
	add, mulAdd := Binary(types.Add, float, Env{Flush: true}), MulAdd(types.Float, false, true, Env{})
	floor, x := mustResolve(t, "floor", float).Compile(Env{}), Float(types.Float, 2.5)
	dst, args := make(types.Value, 1), scalars(x)
	if n := testing.AllocsPerRun(10, func() { add(x, x); mulAdd(x, x, x); floor(dst, args) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
