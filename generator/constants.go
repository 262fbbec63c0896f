package generator

import (
	"math"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// edgeBits draws the bits of an integer of the given width, mostly from where
// arithmetic changes its behaviour. Inputs and constants share a small pool,
// so that comparisons between them are sometimes equal.
func (g *gen) edgeBits(width int) uint64 {
	c := g.values
	near := oneOf(c, 0, 0, 1, ^uint64(0))
	switch c.below(13) {
	case 0, 1:
		return uint64(c.between(-2, 4))
	case 2:
		return uint64(c.below(70))
	case 3, 10:
		return 1<<(width-1) + near
	case 4:
		return 1<<c.below(width) + near
	case 5:
		return uint64(1)<<oneOf(c, 7, 8, 15, 16, 23, 24, 31, 32)*oneOf(c, 1, ^uint64(0)) + near
	case 6:
		return ^uint64(0) << c.below(width) >> c.below(width)
	case 7:
		return pick(c, g.pool[:]) + near*uint64(c.below(2))
	case 8:
		var v uint64
		for range 8 {
			v = v<<8 | oneOf[uint64](c, 0, 0, 1, 0x7f, 0x80, 0xff, 0xff)
		}
		return v
	case 9:
		return c.word() >> (64 - width + c.below(width))
	default:
		return c.word()
	}
}

// edgeInside draws an integer inside b, which lies within int64.
func (g *gen) edgeInside(b bounds) uint64 {
	lo, hi := int64(b.lo), int64(b.hi)
	if g.values.percent(25) {
		return uint64(oneOf(g.values, lo, hi))
	}
	v := int64(g.edgeBits(64))
	if v < lo || v > hi {
		v = lo + int64(g.values.word()%uint64(hi-lo+1))
	}
	return uint64(v)
}

var (
	roundFloats   = []float64{0, 1, 2, 0.5, 1.5, 2.5, 0.25, 3, 10, 0.1, 127.5, 255, 256, 32767.5, 65504, 65536, 1<<23 - 0.5, 1 << 24}
	hugeFloats    = []float64{1 << 31, 1<<31 - 128, 1 << 32, 1 << 53, 1 << 63, 1 << 64, 1e30, math.MaxFloat32}
	specialFloats = []float64{math.Inf(1), math.NaN(), math.NaN()}
)

// edgeFloat draws a number of kind k: a tame one, or any whose grain is at least storedGrain.
func (g *gen) edgeFloat(k types.Kind, tame bool) float64 {
	c := g.values
	var v float64
	switch n := c.below(10); {
	case n == 0 && !tame && g.uses(fSpecial):
		v = pick(c, specialFloats)
	case n == 1 && !tame:
		v = pick(c, hugeFloats)
	case n < 5:
		v = pick(c, roundFloats)
	case n < 7:
		v = float64(c.below(64)) / 4
	default:
		v = math.Ldexp(float64(c.word()>>40), c.between(-28, -12))
	}
	if k == types.Float || math.Abs(v) < 1 {
		v = float64(float32(v))
	}
	return when(c.percent(35) && !math.IsNaN(v), -v, v)
}

// edgeLane draws one lane of kind k, inside b unless that is the kind's whole range.
func (g *gen) edgeLane(k types.Kind, b bounds) types.Lane {
	switch {
	case k.IsFloat():
		return builtins.Float(k, g.edgeFloat(k, b.tame()))
	case b == whole(k):
		return builtins.Int(k, g.edgeBits(k.Bits()))
	default:
		return builtins.Int(k, g.edgeInside(b))
	}
}

func (g *gen) edgeValue(t *types.Type, b bounds) types.Value {
	v := make(types.Value, t.Lanes())
	for i := range v {
		v[i] = g.edgeLane(t.LaneKind(), b)
	}
	return v
}

// tameFloats holds every tame number that edgeFloat draws.
var tameFloats = bounds{lo: -1 << 24, hi: 1 << 24, grain: -28}

func laneBounds(k types.Kind, l types.Lane) bounds {
	switch {
	case k.IsFloat():
		return exactFloat(builtins.FloatValue(k, l.Bits))
	case k.IsSigned():
		return span(float64(int64(l.Bits)), float64(int64(l.Bits)))
	default:
		return span(float64(l.Bits), float64(l.Bits))
	}
}

func (g *gen) literal(t *types.Type, v types.Value) val {
	g.noteType(t)
	g.size += 2*len(v) - 1
	b := laneBounds(t.LaneKind(), v[0])
	for _, l := range v[1:] {
		b = b.hull(laneBounds(t.LaneKind(), l))
	}
	return val{syntax.Constant(t, v), t, b}
}

// integer is n wrapped to kind k, and spelt as C would promote it.
func (g *gen) integer(k types.Kind, n uint64) val {
	return g.literal(types.Of(k.Promoted()), types.Value{builtins.Int(when(k == types.Bool, types.Int, k), n)})
}

// constant is an edge value that can meet a t in an operator: a t, or one lane of it.
func (g *gen) constant(t *types.Type) val {
	k := t.LaneKind()
	switch {
	case t.Kind == types.Vector && g.percent(160/t.Len):
		return g.literal(t, g.edgeValue(t, whole(k)))
	case k.IsFloat():
		return g.literal(types.Of(k), g.edgeValue(types.Of(k), when(g.percent(85), tameFloats, whole(k))))
	case g.maybe(fEnum, 15):
		return g.namedConstant()
	default:
		return g.integer(k, g.constantBits(k.Bits()))
	}
}

// namedConstant is an enumerator, or the size of a type.
func (g *gen) namedConstant() val {
	intType := types.Of(types.Int)
	if g.percent(50) {
		v := g.integer(types.Int, g.edgeBits(32))
		item := &syntax.Enumerator{Name: g.name("E"), Value: v.e}
		enum := &syntax.EnumSpec{Defines: true, Items: []*syntax.Enumerator{item}}
		g.decls = append(g.decls, &syntax.Decl{Spec: &syntax.Spec{Enum: enum}})
		return val{syntax.Ident(item.Name), intType, v.bounds}
	}
	query := &syntax.Query{Name: oneOf(g.choices, "sizeof", "vec_step"), Of: syntax.TypeNameOf(g.anyType(), "")}
	if len(g.records) > 0 && query.Name == "sizeof" {
		query.Of = syntax.TypeNameOf(pick(g.choices, g.records), "")
	}
	return val{syntax.CastTo(intType, query), intType, span(1, 1<<16)}
}
