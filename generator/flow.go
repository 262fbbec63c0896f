package generator

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// arbitraryFlow emits blocks of dense code that jump to one another at will,
// so its loops may overlap and have several entries. It ends because each jump
// backwards uses up fuel.
func (g *gen) arbitraryFlow() bool {
	most := oneOf(g.choices, 2, 3, 5, 7, 15)
	if g.fn.nesting >= maxNesting-1 || !g.canLoop(most+1) {
		return false
	}
	labels := make([]string, g.between(3, 9))
	for i := range labels {
		labels[i] = g.name("block")
	}
	fuel := val{syntax.Ident(g.name("fuel")), types.Of(oneOf(g.choices, types.Int, types.UInt)), upTo(most)}
	g.emit(declareAs(fuel, when(g.percent(50), num(most), g.within(fuel.t, upTo(most), 0).e)))
	jump := func(from int) {
		to := g.below(len(labels))
		leave, cond := &syntax.Goto{Label: labels[to]}, g.condition(1).e
		g.size += 6
		if to > from {
			g.emit(ifThen(cond, leave))
			return
		}
		g.emit(ifThen(when(g.percent(30), fuel.e, binary(types.LogAnd, fuel.e, cond)), block(do(unary(types.PostDec, fuel.e)), leave)))
	}
	g.emit(g.loopBody(fuel, most+1, false, &exit{kind: leaveNever}, func() {
		g.emit(g.scope(func() { jump(-1) }))
		for i, label := range labels {
			g.emit(&syntax.Labeled{Label: label, Body: g.scope(func() {
				g.denseBody()
				for range oneOf(g.choices, 0, 1, 1, 1, 2) {
					jump(i)
				}
			})})
		}
	}))
	return true
}
