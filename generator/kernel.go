package generator

import (
	"strconv"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

const kernelName = "k"

// A gen makes one draft.
type gen struct {
	*recipe
	*choices
	// values draws data, apart from choices so that a choice changes structure or data but not both.
	values *choices
	used   featureSet

	grid    grid
	options []string
	palette palette
	pool    [4]uint64
	menus   menus
	depth   int // of expressions

	decls, laterDecls  []syntax.Stmt // before and after the kernel
	records            []*types.Type
	globals            []*variable
	helpers            []*helper
	args               []*argument
	inputs             int
	constants          int // objects in constant memory
	images, structArgs int
	macros             []macro
	directives         string // which define the macros
	localBytes         int
	names              int
	turns              int // of loop nests, over all work-items

	// opaque holds the percentages of dense code's constants, and of its other operands, that pass through a conversion function.
	opaque struct{ constants, values int }

	fn *frame
	// recent is the variable last used. The next operand is another, since x - x tests little.
	recent *variable
	// twins leads from a change of signedness to its operand, so that two in a row cancel.
	twins map[syntax.Expr]val
	// uniform restricts expressions to values that are the same across a work-group.
	uniform bool
	// size estimates the tokens written so far, and room is where to stop.
	size, room int
}

type menus struct {
	integers, floats menu[exprRule]
	statements       menu[stmtRule]
}

func newGen(r *recipe, attempt int) *gen {
	g := &gen{recipe: r, twins: map[syntax.Expr]val{}, choices: newChoices(r.seed, draftStream+uint64(attempt), r.data)}
	g.values = newChoices(g.word()+uint64(g.below(1<<16)), valueStream, nil)
	for i := range g.pool {
		g.pool[i] = g.edgeBits(32)
	}
	g.shapeLaunch()
	g.mixPalette()
	g.menus = menus{newMenu(g, integerRules()), newMenu(g, floatRules()), newMenu(g, statementRules())}
	g.depth = oneOf(g.choices, 1, 2, 2, 2, 3, 3)
	g.room = oneOf(g.choices, 100, 140, 140, 180, 180, 260, 420)
	return g
}

func (g *gen) name(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}

func (g *gen) kernel() *corpus.Case {
	g.fn = &frame{entry: true, result: types.Of(types.Void), converged: true, trips: 1}
	fill := g.variedKernel
	if g.sweep > 0 {
		fill = g.sweepKernel
	} else if g.uses(fLarge) {
		fill = g.largeKernel
	} else if g.uses(fDense) {
		fill = g.denseKernel
	}
	g.fixSubGroups()
	body := g.functionBody(fill)
	params, args := g.signature()
	kernel := function(types.Of(types.Void), kernelName, params, body)
	kernel.Spec.Storage = syntax.Kernel
	if g.maybe(fAttribute, 70) {
		kernel.Spec.Attrs = []*syntax.Attr{g.kernelAttribute()}
	}
	if g.hasFixedSubGroups() {
		kernel.Spec.Attrs = append(kernel.Spec.Attrs, attribute(subGroupAttribute, num(g.subGroupSize)))
	}
	g.used.addNeeds()
	pragmas, requires := g.requirements()
	decls := append(append(pragmas, g.decls...), kernel)
	c := &corpus.Case{
		Source:  g.directives + syntax.Print(&syntax.File{Decls: append(decls, g.laterDecls...)}),
		Options: g.options, Requires: requires, ExpectBuildFail: g.invalid,
	}
	if !g.invalid {
		c.Tests = []corpus.Test{{Name: "generated", Kernel: kernelName, Launch: g.grid.Launch, Args: args}}
	}
	return c
}

// variedKernel fills a kernel with statements of any kind.
func (g *gen) variedKernel() {
	for range g.between(1, 3) {
		v := g.input(g.anyType(), nil)
		v.mutable, v.unread = true, true
	}
	if g.uses(fLong) {
		g.room *= 3
	}
	for g.size < g.room && (!g.on(fLong) || len(g.args) < manyArguments) {
		g.statement()
	}
	if g.invalid {
		g.mistake()
	}
	g.output(g.expr(g.anyType(), g.depth))
}

func (g *gen) kernelAttribute() *syntax.Attr {
	if g.percent(25) {
		return attribute("vec_type_hint", syntax.TypeNameOf(g.anyType(), ""))
	}
	l := g.grid.Local
	return attribute(when(g.percent(70), "reqd_work_group_size", "work_group_size_hint"), num(l[0]), num(l[1]), num(l[2]))
}

// requirements returns what the features in use ask of the file and of a device.
func (g *gen) requirements() ([]syntax.Stmt, corpus.Requirements) {
	var r corpus.Requirements
	if g.version > 120 {
		r.MinVersion = g.version
	}
	if g.used.has(fDouble) {
		r.Extensions = append(r.Extensions, extensionOf[fDouble])
	}
	if g.used.has(fAtomic64) {
		r.Extensions = append(r.Extensions, "cl_khr_int64_base_atomics", extensionOf[fAtomic64])
	}
	if g.used.has(fHalfMath) {
		r.Extensions = append(r.Extensions, extensionOf[fHalfMath])
	}
	if g.used.has(fSubGroup) && g.version == 200 {
		r.Extensions = append(r.Extensions, subGroupsIn20)
	}
	var pragmas []syntax.Stmt
	for _, extension := range r.Extensions {
		pragmas = append(pragmas, &syntax.Pragma{Text: "OPENCL EXTENSION " + extension + " : enable"})
	}
	if g.used.has(fFloat) && !g.on(fContract) {
		pragmas = append(pragmas, &syntax.Pragma{Text: "OPENCL FP_CONTRACT OFF"})
	}
	for f := fSubGroupShuffle; int(f) < len(featureTable); f++ { // these have no pragma
		if extension := extensionOf[f]; extension != "" && g.used.has(f) {
			r.Extensions = append(r.Extensions, extension)
		}
	}
	r.Images = g.used.has(fImage)
	return pragmas, r
}
