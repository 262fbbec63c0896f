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
			for i := range 20_000 {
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
