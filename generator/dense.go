package generator

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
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
	lanes   int

	operations []operation
	tests      []test
	constants  []uint64
	// constantShare is the percentage of operands that are constants.
	constantShare int
	statements    menu[stmtRule]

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
	places := g.densePlaces(g.between(3, 8), constants)
	g.denseStretch(places, constants)
	// A value with a second use is optimised by other rules than one without.
	share := oneOf(g.choices, 0, 30, 100)
	for _, v := range places {
		v.unread = v.unread || g.percent(share)
	}
}

// denseStretch emits dense code over places until the room is used up.
func (g *gen) denseStretch(places []*variable, constants []uint64) {
	d := &denseCode{
		places: slices.Clone(places), lanes: places[0].t.Lanes(), constants: constants,
		constantShare: oneOf(g.choices, 10, 25, 40, 60), statements: newMenu(g, denseRules()),
	}
	g.fn.dense = d
	base := places[0].kind()
	for range oneOf(g.choices, 3, 4, 5, 6, 8, 10, 12, 16) {
		d.operations = append(d.operations, g.drawOperation(d, base))
	}
	for range g.between(2, 5) {
		d.tests = append(d.tests, test{g.relation(), g.denseKind(base)})
	}
	if floats := g.palette.floats; d.hasFloats() {
		d.tests = append(d.tests, test{g.relation(), pick(g.choices, floats)})
	}
	if d.lanes == 1 && g.maybe(fDenseMemory, 80) {
		g.addMemoryPlaces(d, base)
	}
	for g.size < g.room {
		g.denseStatement()
	}
	g.assignment()
	g.fn.dense = nil
}

func (d *denseCode) hasFloats() bool {
	return slices.ContainsFunc(d.places, func(v *variable) bool { return v.kind().IsFloat() })
}

// denseKind is mostly as wide as base, with either sign.
func (g *gen) denseKind(base types.Kind) types.Kind {
	if g.percent(55) {
		return when(g.percent(50), base, twin(base))
	}
	return pick(g.choices, g.palette.integers)
}

func (g *gen) denseConstants() []uint64 {
	constants := make([]uint64, g.between(2, 5))
	for i := range constants {
		constants[i] = g.smallBits(32)
	}
	return constants
}

// smallBits is an edge value that is more often than not a small one.
func (g *gen) smallBits(width int) uint64 {
	switch c := g.values; c.below(8) {
	case 0, 1:
		return uint64(c.between(-1, 2))
	case 2, 3, 4:
		return uint64(c.below(34))
	default:
		return g.edgeBits(width)
	}
}

// constantBits draws the bits of a constant. Dense code mostly repeats its few.
func (g *gen) constantBits(width int) uint64 {
	d := g.dense()
	switch {
	case d == nil:
		return g.edgeBits(width)
	case g.percent(50):
		return pick(g.choices, d.constants)
	default:
		return g.smallBits(width)
	}
}

// densePlaces declares n variables at the top of the kernel. The first is an integer that differs between work-items.
func (g *gen) densePlaces(n int, constants []uint64) []*variable {
	base := when(g.percent(70), oneOf(g.choices, types.UInt, types.UInt, types.Int), g.integerKind())
	lanes := when(g.percent(40), g.laneCount(), 1)
	odd, floats := oneOf(g.choices, 0, 0, 40), when(len(g.palette.floats) > 0, oneOf(g.choices, 0, 25, 50), 0)
	places := make([]*variable, n)
	for i := range places {
		k := base
		if i > 0 && g.percent(floats) {
			k = pick(g.choices, g.palette.floats)
		} else if i > 0 && g.percent(odd) {
			k = pick(g.choices, g.palette.integers)
		}
		t := types.Vec(k, lanes)
		g.noteType(t)
		v := &variable{val: unknown(syntax.Ident(g.name("v")), t), space: types.Private, mutable: true}
		first := g.firstValue(t, i, constants)
		g.fn.prologue = append(g.fn.prologue, syntax.Declare(t, v.name(), first))
		places[i] = g.hoist(v)
	}
	return places
}

// firstValue is what the i-th variable starts as. A GPU keeps a value that all work-items share in other registers.
func (g *gen) firstValue(t *types.Type, i int, constants []uint64) syntax.Expr {
	const ownRows = 8
	rows := g.rows(t.Lanes())
	switch n := g.below(10); {
	case i == 0:
	case n < 2:
		return g.stored(g.constantNumber(t), t).e
	case n == 2:
		return g.to(idValue(when(g.percent(50), g.lid, g.gid)()), t).e
	case i >= ownRows && isInteger(t):
		// The rows of many variables overlap, which keeps the header short.
		a := g.buffer(roleIn, t)
		for want := max(a.len()+1, g.grid.items); a.len() < want; {
			a.put(g.denseValue(t, constants))
		}
		return index(a.ident(), plus(g.gid().e, a.len()-g.grid.items))
	case n < 5:
		rows = 1
	}
	values := make([]types.Value, rows)
	for i := range values {
		values[i] = g.denseValue(t, constants)
	}
	return g.load(t, values)
}

// denseValue is an input that often lies at or next to one of the constants, where comparisons turn.
func (g *gen) denseValue(t *types.Type, constants []uint64) types.Value {
	k := t.LaneKind()
	v := g.edgeValue(t, whole(k))
	for i := range v {
		switch n := g.values.below(10); {
		case k.IsFloat():
		case n < 2:
			v[i] = builtins.Int(k, pick(g.values, constants)+uint64(g.values.between(-1, 1)))
		case n < 4:
			v[i] = builtins.Int(k, g.smallBits(k.Bits()))
		}
	}
	return v
}

// addMemoryPlaces gives d places that are not registers: in global or local memory, or in an array.
func (g *gen) addMemoryPlaces(d *denseCode, base types.Kind) {
	for range g.between(1, 2) {
		t := types.Of(g.denseKind(base))
		switch n := g.below(4); {
		case n == 0 && g.uses(fAtomic):
			t = types.Of(types.UInt)
			d.cell = &variable{val: unknown(g.slot(roleShared, t), t), mutable: true}
			d.places = append(d.places, d.cell)
		case n == 1 && !g.banned.has(fLocalRow) && g.fn.nesting == 0:
			if s := g.localShared(t); s != nil {
				g.used.add(fLocalRow)
				d.places = append(d.places, s.own)
			}
		case n == 2 && !g.banned.has(fArrayInit):
			g.used.add(fArrayInit)
			array := types.ArrayOf(t, 4)
			a := g.declare(val{e: g.privateInitialiser(array), t: array}, true)
			for range 2 {
				at := g.fit(g.to(pick(g.choices, d.places).val, types.Of(types.UInt)), upTo(3))
				d.places = append(d.places, &variable{val: unknown(index(a.e, at.e), t), mutable: true})
			}
		default:
			d.places = append(d.places, &variable{val: unknown(g.slot(roleOut, t), t), mutable: true})
		}
	}
}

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
	if to.unread && !g.fn.branched || g.percent(when(g.fn.trips > 1, 45, 15)) {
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
	return g.to(v, t)
}

// anyOperand is a value that suits t, in a type of its own.
func (d *denseCode) anyOperand(g *gen, t *types.Type) val {
	v := d.owed
	d.owed = nil
	switch {
	case v != nil:
	case g.percent(when(d.varies, d.constantShare, d.constantShare/3)):
		return g.constant(when(d.lanes == 1 && isPacked(t), types.Of(types.UInt), t))
	case len(d.sources) > 0 && g.percent(50):
		d.varies = true
		return pick(g.choices, d.sources)
	case d.latest != nil && d.latest.unread && g.percent(45):
		v = d.latest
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
	return g.apply(how.op, g.to(d.compared[0], t), g.to(d.compared[1], t))
}
