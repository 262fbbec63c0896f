package generator

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// manyArguments is where a kernel stops asking for more. Every device takes 1,024 bytes of them.
const manyArguments = 48

// largeKernel joins many small pieces. Each works on a few of a great many
// variables, all of which live to the end, so registers run out and spill.
func (g *gen) largeKernel() {
	total := oneOf(g.choices, 1500, 1500, 3000, 3000, 6000, 12_000, 24_000)
	constants := g.denseConstants()
	g.drawOpacity()
	places := g.densePlaces(min(total/oneOf(g.choices, 30, 60, 120), 300), constants)
	depth, digest := g.depth, unknown(syntax.Ident(g.name("digest")), types.Of(types.UInt))
	g.emit(declareAs(digest, num(0)))
	piece := func() {
		g.size, g.room = 0, g.between(80, 300)
		if len(g.args) < manyArguments && g.percent(25) {
			for g.depth = depth; g.size < g.room; {
				g.statement()
			}
		} else {
			g.depth = 1
			few := g.fewOf(places)
			g.denseStretch(few, constants)
			g.addToDigest(digest, few)
		}
		total -= g.size
	}
	for total > 0 {
		pieces := func() {
			for range g.between(1, 6) {
				g.emit(g.scope(piece))
			}
		}
		if g.maybe(fLoop, 20) {
			g.repeat(num(2), 2, func(val) { pieces() })
		} else {
			pieces()
		}
	}
	for _, v := range places {
		v.unread = true
	}
	g.output(digest)
}

// addToDigest saves what a piece has computed, since a later piece is likely to overwrite it.
func (g *gen) addToDigest(digest val, places []*variable) {
	for _, v := range places {
		if v.unread && isInteger(v.t) {
			scaled := g.apply(types.Mul, digest, g.integer(types.UInt, 33))
			g.emit(set(digest.e, g.apply(types.Add, scaled, g.to(v.val, digest.t)).e))
			v.unread = false
		}
	}
}

// fewOf picks some of places, of which the first is an integer, as places[0] is.
func (g *gen) fewOf(places []*variable) []*variable {
	few := make([]*variable, g.between(4, 8))
	for i := range few {
		few[i] = pick(g.choices, places)
	}
	if !isInteger(few[0].t) {
		few[0] = places[0]
	}
	return few
}
