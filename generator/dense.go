package generator

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// denseCode is a stretch of a kernel that applies a few operations, again and
// again, to a few variables and constants. Each operation soon feeds each
// other, which is where an optimiser's rules for pairs and triples go wrong.
//
// While a frame has one, it supplies every leaf, condition and assignment, so
// the ordinary rules for loops, switches and idioms make dense code too.
type denseCode struct {
	// places are read and written, and sources only read.
	places  []*variable
	sources []val
	// Most variables have these lanes of the integer kind base.
	base  types.Kind
	lanes int

	operations []operation
	tests      []test
	constants  []uint64
	// constantShare is the percentage of operands that are constants.
	constantShare int
	statements    menu[stmtRule]
	// sequential is set if it is made of sequences, in which each step takes the value that it replaces.
	sequential bool

	// latest was written last. owed, if set, is the next operand, since its value is about to be lost.
	latest, owed *variable
	// varies is set once the operation being written has an operand that is no constant.
	varies bool
	// compared are the operands of the last test, which the next may compare in another way.
	compared [2]val
	// cell is a place that atomic functions may change, or nil.
	cell *variable
}

// A test is one way to compare.
type test struct {
	op   types.Op
	kind types.Kind
}

const maxDenseNesting = 5

func denseRules() []rule[stmtRule] {
	return []rule[stmtRule]{
		{50, always, (*gen).assignment},
		{12, fBranch, (*gen).denseBranch},
		{4, fLoop, (*gen).loop},
		{1, fSwitch, (*gen).switchStmt},
		{1, fGoto, (*gen).forwardGoto},
		{4, fBreak, jumpTo(leaveLoop)},
		{2, fGoto, jumpTo(leaveLabel)},
		{8, fFlow, (*gen).arbitraryFlow},
		{8, fNest, (*gen).loopNest},
		{5, fMixed, (*gen).ordinaryStatement},
	}
}

// denseKernel fills a kernel with one stretch of dense code.
func (g *gen) denseKernel() {
	g.depth, g.room = 1, oneOf(g.choices, 160, 240, 320, 450, 650)
	constants := g.denseConstants()
	g.drawOpacity()
	places := g.densePlaces(g.between(3, 8), constants)
	if g.uses(fSequences) {
		g.denseSequences(places, constants)
		return
	}
	if g.uses(fBursts) {
		g.denseBursts(places, constants)
		return
	}
	g.denseStretch(places, constants)
	// A value with a second use is optimised by other rules than one without.
	share := oneOf(g.choices, 0, 30, 100)
	for _, v := range places {
		v.unread = v.unread || g.percent(share)
	}
}

// denseStretch emits dense code over places until the room is used up.
func (g *gen) denseStretch(places []*variable, constants []uint64) {
	d := g.beginDense(places, constants, oneOf(g.choices, 3, 4, 5, 6, 8, 10, 12, 16))
	if d.lanes == 1 && g.maybe(fDenseMemory, 80) {
		g.addMemoryPlaces(d)
	}
	for g.size < g.room {
		g.denseStatement()
	}
	g.assignment()
	g.fn.dense = nil
}

// denseBursts emits short runs of dense code that each start from the inputs and
// end in an output. Edge values then reach every operation, and no result is lost on the way.
func (g *gen) denseBursts(inputs []*variable, constants []uint64) {
	d := g.beginDense(inputs, constants, oneOf(g.choices, 5, 8, 12, 16, 24))
	d.makeSources(inputs)
	longest := oneOf(g.choices, 3, 3, 4, 6)
	for g.size < g.room {
		g.emit(g.scope(func() {
			d.places, d.latest, d.compared = nil, nil, [2]val{}
			for i := range g.between(1, 2) {
				v := g.declare(when(i == 0 && g.percent(50), inputs[0], pick(g.choices, inputs)).val, true)
				d.places, v.unread = append(d.places, v), false
			}
			for range g.between(1, longest-1) {
				g.denseStatement()
			}
			g.assignment()
			for _, v := range d.places {
				if v.unread {
					g.output(v.val)
				}
				v.unread = false
			}
		}))
	}
	g.fn.dense = nil
}

// beginDense makes the frame's code dense, with so many operations.
func (g *gen) beginDense(places []*variable, constants []uint64, operations int) *denseCode {
	d := &denseCode{
		places: slices.Clone(places), base: places[0].kind(), lanes: places[0].t.Lanes(), constants: constants,
		constantShare: oneOf(g.choices, 10, 25, 40, 60), statements: newMenu(g, denseRules()),
	}
	g.fn.dense = d
	for range operations {
		d.operations = append(d.operations, g.drawOperation(d))
	}
	for range g.between(2, 5) {
		d.tests = append(d.tests, test{g.relation(), g.denseKind(d.base)})
	}
	if floats := g.palette.floats; d.hasFloats() {
		d.tests = append(d.tests, test{g.relation(), pick(g.choices, floats)})
	}
	return d
}

func (d *denseCode) makeSources(inputs []*variable) {
	for _, v := range inputs {
		v.mutable = false
		d.sources = append(d.sources, v.val)
	}
}

func (d *denseCode) hasFloats() bool {
	return slices.ContainsFunc(d.places, func(v *variable) bool { return v.kind().IsFloat() })
}

// denseKind is mostly as wide as base, with either sign.
func (g *gen) denseKind(base types.Kind) types.Kind {
	if g.uses(fOneWidth) || g.percent(when(g.hasSequences(), 80, 55)) {
		return when(g.percent(50), base, twin(base))
	}
	return pick(g.choices, g.palette.integers)
}

func (g *gen) hasSequences() bool { return g.on(fSequences) && !g.on(fLarge) }

// dense returns the code that supplies expressions, or nil.
func (g *gen) dense() *denseCode {
	if g.uniform {
		return nil
	}
	return g.fn.dense
}

func (g *gen) denseStatement() {
	g.size++
	if !g.fn.dense.statements.try(g, func(r stmtRule) bool { return r(g) }) {
		g.assignment()
	}
}

func (g *gen) ordinaryStatement() bool {
	if len(g.args) >= manyArguments {
		return false
	}
	g.statement()
	return true
}

// denseBody emits the statements of a branch or a loop, which may be none.
func (g *gen) denseBody() {
	for i := range oneOf(g.choices, 0, 1, 1, 1, 1, 2, 2, 3, 4, 6) {
		if i == 0 || g.size < g.room {
			g.denseStatement()
		}
	}
}

func (g *gen) denseBranch() bool {
	if g.fn.nesting >= maxDenseNesting {
		return false
	}
	g.ifElse(g.condition(1), false, g.denseBody, when(g.percent(45), g.denseBody, nil))
	return true
}

// place picks one of d's, mostly among those that suit.
func (d *denseCode) place(g *gen, suits func(*variable) bool) *variable {
	v := pick(g.choices, d.places)
	for try := 0; try < 3 && !suits(v); try++ {
		v = pick(g.choices, d.places)
	}
	return v
}

// step emits one operation.
func (d *denseCode) step(g *gen) {
	op := pick(g.choices, d.operations)
	d.varies = false
	to := d.place(g, func(v *variable) bool { return isInteger(v.t) == isInteger(op.t) })
	if !g.writable(to) { // the rest of the group is reading it
		to = d.places[0]
	}
	if d.sequential || to.unread && !g.fn.branched || g.percent(when(g.fn.trips > 1, 45, 15)) {
		d.owed = to
	}
	var v val
	if d.cell != nil && g.percent(15) {
		v = unknown(g.atomic(pick(g.choices, slices.Concat(commuting, ordered)), d.cell.val), d.cell.t)
	} else {
		v = op.apply(g)
	}
	g.size += 3
	g.emit(set(to.e, g.stored(v, to.t).e))
	d.latest, d.owed, to.unread = to, nil, true
}

// operand is a value of type t.
func (d *denseCode) operand(g *gen, t *types.Type) val {
	g.size++
	g.noteType(t)
	v := d.anyOperand(g, t)
	if d.lanes == 1 && isPacked(t) && isInteger(v.t) && !g.banned.has(fAsLanes) {
		g.used.add(fAsLanes)
		return unknown(call("as_"+t.String(), g.to(v, g.packedWord(t)).e), t)
	}
	return g.converted(v, t)
}

// anyOperand is a value that suits t, in a type of its own.
func (d *denseCode) anyOperand(g *gen, t *types.Type) val {
	v := d.owed
	d.owed = nil
	switch {
	case v != nil:
	case g.percent(when(d.varies, d.constantShare, d.constantShare/3)):
		return g.constant(when(d.lanes == 1 && isPacked(t), types.Of(types.UInt), t))
	case d.latest != nil && d.latest.unread && g.percent(45):
		v = d.latest
	case len(d.sources) > 0 && g.percent(when(d.sequential, 90, 60)):
		d.varies = true
		return pick(g.choices, d.sources)
	case g.fn.trips > 1 && g.percent(12):
		v = g.find(isInteger, func(v *variable) bool { return v.pinned && isInteger(v.t) }) // such as a loop's counter
	}
	if v == nil {
		v = d.place(g, func(v *variable) bool { return isInteger(v.t) == isInteger(t) && v != g.recent })
	}
	v.unread, g.recent, d.varies = false, v, true
	return v.val
}

// condition compares in one of d's few ways.
func (d *denseCode) condition(g *gen, depth int) val {
	how := pick(g.choices, d.tests)
	t := types.Of(how.kind)
	d.varies = false
	switch n := g.below(16); {
	case n < 2 && depth > 0 && g.uses(fLogical):
		return g.apply(oneOf(g.choices, types.LogAnd, types.LogOr), d.condition(g, 0), d.condition(g, 0))
	case n == 2 && isInteger(t):
		return g.apply(oneOf(g.choices, types.Ne, types.Eq), g.apply(types.And, d.operand(g, t), g.constant(t)), g.integer(types.Int, 0))
	case n < 6:
		return g.apply(how.op, d.operand(g, t), d.operand(g, t))
	case n >= 10 || d.compared[0].e == nil:
		x := d.place(g, func(v *variable) bool { return v == d.latest || g.percent(40) })
		d.compared = [2]val{x.val, g.constant(types.Of(x.kind()))}
		if y := pick(g.choices, d.places); y != x && g.percent(25) {
			d.compared[1] = y.val
		}
	}
	return g.apply(how.op, g.converted(d.compared[0], t), g.converted(d.compared[1], t))
}
