package builtins

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// testDialect is OpenCL C 1.2 with every extension but half arithmetic.
var testDialect = Dialect{Version: 120, AddressBits: 64, Has: func(e string) bool { return e != "cl_khr_fp16" }}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// typesOf reads a list such as "int4, global *float".
func typesOf(list string) []*types.Type {
	var args []*types.Type
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		word = strings.TrimSpace(word)
		space, elem, isPointer := strings.Cut(word, " *")
		if !isPointer {
			args = append(args, types.Lookup(word))
			continue
		}
		for s := types.Private; s <= types.Generic; s++ {
			if s.String() == space {
				args = append(args, types.PointerTo(types.Lookup(elem).Qualified(0, s), 8))
			}
		}
	}
	return args
}

func mustResolve(t testing.TB, name string, args ...*types.Type) *Overload {
	t.Helper()
	d := testDialect
	d.Version = 200
	o, err := Resolve(name, args, d)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func apply(o *Overload, env Env, args ...types.Value) (types.Value, Fault) {
	dst := make(types.Value, o.Result.Lanes()*(1+int(bit(o.Out != nil))))
	return dst, o.Compile(env)(dst, args)
}

func scalars(lanes ...types.Lane) []types.Value {
	args := make([]types.Value, len(lanes))
	for i := range lanes {
		args[i] = lanes[i : i+1]
	}
	return args
}

// randomLane favours the values at which arithmetic goes wrong.
func randomLane(r *rand.Rand, k types.Kind) types.Lane {
	if k.IsInteger() {
		near := []uint64{0, 0, 1 << r.IntN(k.Bits()), 1 << (k.Bits() - 1), r.Uint64(), r.Uint64() >> r.IntN(64)}
		return Int(k, near[r.IntN(len(near))]+uint64(r.IntN(5)-2))
	}
	f := &formats[k]
	sizes := []float64{
		0, 1, inf, nan, f.largest, f.minNormal, f.minNormal * r.Float64(), float64(r.IntN(20)) / 2, r.Float64(), r.Float64(),
		10 * r.Float64(), 100 * r.Float64(), math.Ldexp(r.Float64(), r.IntN(140)-70), 1 + math.Ldexp(r.Float64()-0.5, -r.IntN(50)),
		FloatValue(k, r.Uint64()),
	}
	return Float(k, math.Copysign(sizes[r.IntN(len(sizes))], r.Float64()-0.5))
}

func randomArgs(r *rand.Rand, o *Overload) []types.Value {
	args := make([]types.Value, o.inputs())
	for i := range args {
		for range o.Params[i].Lanes() {
			args[i] = append(args[i], randomLane(r, o.Params[i].LaneKind()))
		}
	}
	return args
}

// covers reports whether outer allows every value that inner does.
func covers(k types.Kind, outer, inner types.Lane) bool {
	if !k.IsFloat() || outer.Undef != 0 {
		return (outer.Bits^inner.Bits|inner.Undef)&^outer.Undef == 0
	}
	o, i := formats[k].spanOf(outer), formats[k].spanOf(inner)
	u := o.union(i)
	return math.Float64bits(u.lo) == math.Float64bits(o.lo) && math.Float64bits(u.hi) == math.Float64bits(o.hi) && u.nan == o.nan
}

// pureOverloads lists the overloads that have a value and at most maxLanes lanes.
func pureOverloads(maxLanes int) []*Overload {
	d := testDialect
	d.Version, d.Has = 200, func(string) bool { return true }
	var list []*Overload
	for _, name := range Names() {
		for _, o := range Overloads(name, d) {
			last := len(o.Params) - 1
			if o.Class.Pure() && last >= 0 && last < 3+int(bit(o.Out != nil)) && o.Params[0].Lanes() <= maxLanes && o.Result.Lanes() <= maxLanes &&
				(o.Out == nil || o.Params[last].Elem.Space == types.Private) {
				list = append(list, o)
			}
		}
	}
	return list
}
