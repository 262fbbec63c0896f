package builtins

import (
	"testing"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func TestShortCutsGiveWhatTheGeneralFormsDo(t *testing.T) {
	r := seeded()
	for _, k := range floatKinds {
		for _, env := range []Env{{}, {Flush: true, FlushHalf: true}} {
			a := newArith(k, env)
			for i := range 8000 {
				x, y, z := randomLane(r, k), randomLane(r, k), randomLane(r, k)
				if i%3 == 0 {
					x, y, z = blurred(r, k, x), blurred(r, k, y), blurred(r, k, z)
				}
				same := func(what string, got, want types.Lane) {
					if !covers(k, got, want) || !covers(k, want, got) {
						t.Fatalf("%s of %v %s in %+v: %s, want %s", what, k, show(k, scalars(x, y, z)...), env, showLane(k, got), showLane(k, want))
					}
				}
				for op, f := range map[types.Op]*formula{types.Add: &sum, types.Sub: &difference, types.Mul: &product} {
					got, _ := a.operator(op)(x, y)
					want, _ := operands{arith: a, count: 2}.general(f, [3]types.Lane{x, y})
					same(op.String(), got, want)
				}
				got, _ := MulAdd(k, i&1 != 0, i&2 != 0, env)(x, y, z)
				want, _ := a.mulAdd(i&1 != 0, i&2 != 0)(x, y, z)
				same("a*b+c", got, want)
			}
		}
	}
}

func TestShortCutsOfFunctionsGiveWhatTheGeneralFormDoes(t *testing.T) {
	r, formulas := seeded(), inexactMath()
	formulas["/"] = quotient
	for _, name := range []string{"/", "acos", "atan2", "cos", "cosh", "erf", "exp", "exp2", "hypot", "log", "rsqrt", "sin", "sqrt", "tanh"} {
		for i := range 1500 {
			k, count := floatKinds[i%3], 1+int(bit(name == "/" || otherSignatures[name] != ""))
			in := operands{arith: newArith(k, Env{Flush: i%2 == 0}), count: count}
			var lanes [3]types.Lane
			for j := range count {
				lanes[j] = blurred(r, k, randomLane(r, k))
			}
			f := formulas[name].under(in.arith)
			got, _ := in.real(f)(lanes[0], lanes[1], lanes[2])
			exact := *f
			exact.at = func(_ *format, x, y, z float64) float64 { return f.at(&formats[types.Double], x, y, z) }
			if want, _ := in.general(&exact, lanes); !covers(k, got, want) || !covers(k, want, got) {
				t.Fatalf("%s of %v %s: %s, want %s", name, k, show(k, scalars(lanes[:count]...)...), showLane(k, got), showLane(k, want))
			}
		}
	}
}
