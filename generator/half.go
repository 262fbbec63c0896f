package generator

import (
	"slices"
	"sync"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A compiler may keep a half in more bits than it has. So values of that type
// either go straight to a buffer, or are whole numbers that a half holds exactly.

const largestExactHalf = 2048

// halfOverloads has, for each pure function, its overloads that take or give a half.
var halfOverloads = sync.OnceValue(func() (names [][]*builtins.Overload) {
	d := builtins.Dialect{Version: 120, AddressBits: 64, Has: func(extension string) bool { return extension == extensionOf[fHalfMath] }}
	for _, name := range builtins.Names() {
		overloads := slices.DeleteFunc(builtins.Overloads(name, d), func(o *builtins.Overload) bool {
			pure := slices.Contains([]builtins.Class{builtins.Math, builtins.Common, builtins.Geometric, builtins.Convert}, o.Class)
			return !pure || o.Clang || o.Result.Lanes() > 4 || !usesHalf(o)
		})
		if len(overloads) > 0 {
			names = append(names, overloads)
		}
	}
	return names
})

func (g *gen) halfProbe() bool {
	if !g.fn.entry || g.fn.trips > 1 {
		return false
	}
	o := g.pickOverload(halfOverloads(), g.allowsWithHalf, func(o *builtins.Overload) bool { return !g.banned.has(featureOf(o)) })
	if o == nil || !g.probe(o) {
		return false
	}
	g.used.add(featureOf(o))
	return true
}

// allowsWithHalf is allows for a kernel that has half arithmetic.
func (g *gen) allowsWithHalf(t *types.Type) bool {
	return g.allows(when(isHalf(t), types.Vec(types.Int, t.Lanes()), t))
}

func usesHalf(o *builtins.Overload) bool { return isHalf(o.Result) || isHalf(o.Params[0]) }

func isHalf(t *types.Type) bool { return t.LaneKind() == types.Half }

// halfValue has lanes that are special, or any normal number.
func (g *gen) halfValue(t *types.Type) types.Value {
	const exponentBit = 0x400
	v := make(types.Value, t.Lanes())
	for i := range v {
		v[i] = builtins.Float(types.Half, pick(g.values, specialNumbers)*oneOf[float64](g.values, 1, -1))
		if g.values.percent(50) {
			v[i] = types.Lane{Bits: g.values.word()&0xfbff | exponentBit<<g.values.between(1, 4)}
		}
	}
	return v
}

// halfArithmetic turns small integers into halves, combines them, and turns the result back.
func (g *gen) halfArithmetic() bool {
	whole := types.Vec(types.Int, min(g.laneCount(), 4))
	t := types.Vec(types.Half, whole.Lanes())
	operand := func() val {
		x := g.within(whole, ofBits(types.Int, oneOf(g.choices, 2, 3, 5)), 1)
		return val{conversion(x.e, t), t, x.bounds}
	}
	v := operand()
	for range g.between(2, 5) {
		op, y := oneOf(g.choices, types.Add, types.Sub, types.Mul), operand()
		if b := exactly(op, v.bounds, y.bounds); b.magnitude() <= largestExactHalf {
			v = val{binary(op, v.e, y.e), t, b}
		} else {
			v = val{call(oneOf(g.choices, "fmin", "fmax"), v.e, y.e), t, v.hull(y.bounds)}
		}
		if g.size += 8; g.percent(40) {
			name := g.name("h")
			g.emit(syntax.Declare(t, name, v.e))
			v.e = syntax.Ident(name)
		}
	}
	g.declare(val{conversion(v.e, whole), whole, v.bounds}, false)
	return true
}
