package interp

import (
	"math/rand/v2"
	"testing"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func TestIntegerShortCutsGiveWhatTheGeneralFormsDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	it := &item{machine: &machine{}, lanes: []types.Lane{noSlot: {Undef: 1}}}
	attempt := func(f func() types.Lane) (l types.Lane, failed bool) {
		defer func() { failed = recover() != nil }()
		return f(), false
	}
	ops := []types.Op{types.Add, types.Sub, types.Mul, types.And, types.Or, types.Xor, types.Shl, types.Shr, types.Lt, types.Le, types.Gt, types.Ge, types.Eq, types.Ne}
	for _, k := range []types.Kind{types.Int, types.UInt, types.Long, types.ULong} {
		draw := func() types.Lane {
			return builtins.Int(k, (uint64(1)<<r.IntN(64)+r.Uint64()>>r.IntN(256)-uint64(r.IntN(2)))^-uint64(r.IntN(2)))
		}
		for _, op := range ops {
			o := &operator{op: op, t: types.Of(k), apply: builtins.Binary(op, types.Of(k), builtins.Env{})}
			for range 2000 {
				a, b := draw(), draw()
				got, gotFault := attempt(func() types.Lane { return o.onIntegers(constant(a), constant(b))(it) })
				want, fault := o.apply(a, b)
				if gotFault != (fault != builtins.NoFault) || !gotFault && got != want {
					t.Fatalf("%v: %#x %v %#x gives %#x, fault %v; want %#x, %v", k, a.Bits, op, b.Bits, got.Bits, gotFault, want.Bits, fault)
				}
			}
		}
	}
}
