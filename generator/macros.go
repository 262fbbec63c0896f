package generator

import (
	"fmt"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A macro takes two values of an integer type, whatever they are, and gives a third.
type macro struct {
	number int
	t      *types.Type
}

// pasting is defined where a macro's name is put together from two tokens.
const pasting = "#define PASTE(a, b) a##b\n"

func (g *gen) macroCall() bool {
	if len(g.macros) == 0 || g.percent(60) {
		g.defineMacro(g.scalarInteger())
	}
	m := pick(g.choices, g.macros)
	g.declare(g.expansion(m, g.expr(m.t, 1), g.expr(m.t, 1)), false)
	return true
}

func (g *gen) expansion(m macro, x, y val) val {
	name := fmt.Sprintf("M%d", m.number)
	if g.percent(25) {
		name = fmt.Sprintf("PASTE(M, %d)", m.number)
		if !strings.HasPrefix(g.directives, pasting) {
			g.directives = pasting + g.directives
		}
	}
	g.size += 6
	return unknown(call(name, g.to(x, m.t).e, g.to(y, m.t).e), m.t)
}

// defineMacro writes one definition, or two between which the preprocessor's own arithmetic decides.
func (g *gen) defineMacro(t *types.Type) {
	n := len(g.macros) + 1
	definition := func() string { return fmt.Sprintf("#define M%d(a, b) (%s)\n", n, syntax.Print(g.macroBody(t).e)) }
	text := definition()
	if g.percent(40) {
		condition := fmt.Sprintf("(K%d %s %d) %s %d%s", n, oneOf(g.choices, "-", "*", "/", "%", "&"), g.between(1, 9),
			g.relation(), g.below(9), oneOf(g.choices, "", "u", " && defined(CL_VERSION_1_0)"))
		text = fmt.Sprintf("#define K%d %d\n#if %s\n%s#else\n%s#endif\n", n, g.below(20), condition, text, definition())
	}
	g.directives += text
	g.macros = append(g.macros, macro{n, t})
}

func (g *gen) macroBody(t *types.Type) val {
	a, b := unknown(syntax.Ident("(a)"), t), unknown(syntax.Ident("(b)"), t)
	v := a
	for range g.between(1, 3) {
		v = g.apply(oneOf(g.choices, types.Add, types.Sub, types.Mul, types.Xor, types.Or), v, oneOf(g.choices, a, b, b))
	}
	if len(g.macros) > 0 && g.percent(40) {
		// PASTE cannot be expanded within its own expansion, so the inner macro is named outright.
		inner := pick(g.choices, g.macros)
		v = unknown(call(fmt.Sprintf("M%d", inner.number), g.to(v, inner.t).e, g.to(b, inner.t).e), inner.t)
	}
	return g.to(v, t)
}
