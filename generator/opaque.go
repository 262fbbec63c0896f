package generator

import "github.com/clfuzz/clfuzz/internal/clc/types"

// A GPU's compiler often has two optimisers, and the first folds away most of
// what would trouble the second. But it may not see through a conversion
// function: NVIDIA's are inline assembly. So an operand that is written as
// convert_uint((int)x) reaches the second optimiser, which knows that it is x.

func (g *gen) drawOpacity() {
	if !g.banned.has(fConvert) && g.uses(fOpaque) {
		g.opaque.constants, g.opaque.values = oneOf(g.choices, 50, 100, 100), oneOf(g.choices, 0, 30, 70, 100)
	}
}

// hidden is v, so many times in a hundred by way of a conversion function that changes nothing.
func (g *gen) hidden(v val, share int) val {
	if share == 0 || !isInteger(v.t) || v.kind() == types.Bool || !g.percent(share) {
		return v
	}
	g.used.add(fConvert)
	return val{call("convert_"+v.t.String(), g.as(v, twin(v.kind())).e), v.t, v.bounds}
}

// converted is v as an operand of type t in dense code.
func (g *gen) converted(v val, t *types.Type) val {
	share := when(v.lo == v.hi, g.opaque.constants, g.opaque.values)
	direct := isInteger(v.t) && isInteger(t) && v.t.Lanes() == t.Lanes() && v.kind() != t.LaneKind() && v.kind() != types.Bool
	if !direct {
		return g.hidden(g.to(v, t), share)
	}
	if share == 0 || !g.percent(share) {
		return g.to(v, t)
	}
	g.used.add(fConvert)
	g.noteType(t)
	g.size += 2
	return val{call("convert_"+t.String(), v.e), t, v.wrapped(t.LaneKind())}
}
