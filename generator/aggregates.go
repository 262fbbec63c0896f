package generator

import (
	"slices"
	"strconv"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

const (
	maxRecords      = 3
	maxRecordSize   = 256
	maxGridElements = 12
)

func (g *gen) arrayType() *types.Type {
	elem := when(g.percent(70), g.scalarInteger(), g.anyType())
	if len(g.records) > 0 && g.percent(20) {
		elem = pick(g.choices, g.records)
	}
	if elem.Lanes() > 1 || elem.IsRecord() {
		return types.ArrayOf(elem, g.between(2, 3))
	}
	if g.percent(18) {
		return g.gridType(elem)
	}
	return types.ArrayOf(elem, oneOf(g.choices, 2, 3, 4, 4, 4, 5, 6, 8, 8, 9, 16, when(g.on(fLoop), 40, 12)))
}

// gridType is an array of two or three dimensions, some of which may have one element.
func (g *gen) gridType(elem *types.Type) *types.Type {
	t := elem
	for range g.between(2, 3) {
		t = types.ArrayOf(t, min(oneOf(g.choices, 1, 1, 2, 2, 3, 5, 9), maxGridElements*elem.Size()/t.Size()))
	}
	return t
}

// recordType returns a struct or union, old or new.
func (g *gen) recordType(union bool) *types.Type {
	for _, t := range g.records {
		if (t.Kind == types.Union) == union && (len(g.records) >= maxRecords || g.percent(50)) {
			return t
		}
	}
	r := &types.Record{Tag: g.name(when(union, "U", "S"))}
	var members []*types.Type
	if union {
		members = g.unionMembers()
	} else {
		members = g.structMembers()
		r.Packed = !slices.ContainsFunc(members, decaysToWidePointer) && g.maybe(fPacked, 70)
		if g.maybe(fAttribute, 25) {
			r.Align = oneOf(g.choices, 8, 16, 32)
		}
	}
	for i, t := range members {
		g.noteType(t)
		r.Fields = append(r.Fields, types.Field{Name: "m" + strconv.Itoa(i), Type: t})
	}
	r.Layout(union)
	t := types.RecordOf(union, r)
	g.used.add(when(union, fUnion, fStruct))
	g.size += 5 + 4*len(members)
	g.records = append(g.records, t)
	g.decls = append(g.decls, syntax.DefineRecord(t))
	return t
}

// decaysToWidePointer reports whether t holds an array whose elements need alignment.
// A subscript goes through a pointer, which packing would leave misaligned.
func decaysToWidePointer(t *types.Type) bool {
	return holds(t, func(t *types.Type) bool { return isArray(t) && t.Align() > 1 })
}

func (g *gen) structMembers() []*types.Type {
	var members []*types.Type
	size := 0
	for range g.between(1, 5) {
		t := when(g.percent(55), types.Of(pick(g.choices, g.palette.integers)), g.anyType())
		switch n := g.below(10); {
		case n < 1 && g.on(fArray) && t.Lanes() == 1:
			t = g.gridType(t)
		case n < 3 && g.on(fArray):
			t = types.ArrayOf(t, g.between(1, when(t.Lanes() == 1, 6, 4)))
		case n < 5 && len(g.records) > 0:
			t = pick(g.choices, g.records)
		}
		if size += t.Size(); size <= maxRecordSize || members == nil {
			members = append(members, t)
		}
	}
	return members
}

// unionMembers are integers that all fill the union, so that any may be read after any other was written.
func (g *gen) unionMembers() []*types.Type {
	size := oneOf(g.choices, 4, 4, 8, 8, 16)
	members := make([]*types.Type, g.between(2, 3))
	for i := range members {
		k := pick(g.choices, g.palette.integers)
		if k.Bits() > 8*size {
			k = types.UInt
		}
		n := 8 * size / k.Bits()
		if members[i] = types.ArrayOf(types.Of(k), n); n == 1 || g.on(lanesFeature[n]) && g.percent(50) {
			members[i] = types.Vec(k, n)
		}
	}
	return members
}

// initialiser makes one for an aggregate out of those of its parts. Some leave their tail to be zeroed.
func (g *gen) initialiser(t *types.Type, part func(*types.Type) syntax.Expr) syntax.Expr {
	list := &syntax.InitList{}
	add := func(t *types.Type, path ...*syntax.Designator) {
		g.size++
		list.Items = append(list.Items, &syntax.InitItem{Path: path, Value: part(t)})
	}
	n := t.Len
	if t.IsRecord() {
		n = when(t.Kind == types.Union, 1, len(t.Record.Fields))
	}
	given := when(n > 16 || g.percent(25), g.between(1, min(n, 8)), n)
	switch {
	case t.IsRecord() && g.maybe(fDesignator, 60):
		for _, i := range g.shuffled(len(t.Record.Fields))[:given] {
			add(t.Record.Fields[i].Type, &syntax.Designator{Field: t.Record.Fields[i].Name})
		}
	case t.IsRecord():
		for _, f := range t.Record.Fields[:given] {
			add(f.Type)
		}
	case g.maybe(fDesignator, 30):
		for _, i := range g.shuffled(n)[:min(given, 3)] {
			add(t.Elem, &syntax.Designator{Index: num(i)})
		}
	default:
		for range given {
			add(t.Elem)
		}
	}
	return list
}

// constantNumber is a constant expression of type t, or of its promoted type.
func (g *gen) constantNumber(t *types.Type) val {
	k := t.LaneKind()
	if t.Kind.IsInteger() {
		return g.integer(k, g.edgeBits(k.Bits()))
	}
	if t.Lanes() > 4 && g.percent(70) {
		return g.to(g.constantNumber(t.Elem), t)
	}
	return g.literal(t, g.edgeValue(t, when(k.IsFloat(), tameFloats, whole(k))))
}

func (g *gen) constantInitialiser(t *types.Type) syntax.Expr {
	if t.IsNumeric() {
		return g.stored(g.constantNumber(t), t).e
	}
	return g.initialiser(t, g.constantInitialiser)
}

// privateInitialiser mixes run-time values with constants. Compilers copy an
// aggregate that is all constants, or such a part of one, from a hidden table.
func (g *gen) privateInitialiser(t *types.Type) syntax.Expr {
	constants := oneOf(g.choices, 100, 60, 40, 20)
	var part func(*types.Type) syntax.Expr
	part = func(t *types.Type) syntax.Expr {
		switch {
		case g.percent(constants):
			return g.constantInitialiser(t)
		case t.IsNumeric():
			return g.stored(g.loose(t, g.below(2)), t).e
		case t.IsRecord():
			if v, ok := g.read(is(t), 1); ok {
				return v.e
			}
		}
		return g.initialiser(t, part)
	}
	return g.initialiser(t, part)
}

func (g *gen) declareArray() bool {
	t := g.arrayType()
	if g.maybe(fArrayInit, 75) {
		g.declare(val{e: g.privateInitialiser(t), t: t}, g.percent(85))
	} else {
		if !t.Elem.IsNumeric() {
			t = types.ArrayOf(g.scalarInteger(), t.Len)
		}
		if !g.on(fLoop) || !g.canLoop(t.Len) {
			t = types.ArrayOf(t.Elem, min(t.Len, 4))
		}
		a := g.declare(val{t: t}, true)
		g.fn.vars = g.fn.vars[:len(g.fn.vars)-1] // not to be read until it is filled
		g.fill(a.val)
		g.push(a)
	}
	g.used.add(fArray)
	g.useLatest()
	return true
}

// fill gives each element of an array of numbers a value.
func (g *gen) fill(a val) {
	elem := a.t.Elem
	if a.t.Len > 2 && g.on(fLoop) && g.canLoop(a.t.Len) {
		g.repeat(num(a.t.Len), a.t.Len, func(i val) {
			k := when(isInteger(elem), elem.LaneKind(), types.UInt)
			v := g.apply(oneOf(g.choices, types.Add, types.Xor, types.Mul, types.Shr), g.leaf(types.Vec(k, elem.Lanes()), 0), i)
			g.emit(set(index(a.e, i.e), g.stored(v, elem).e))
		})
		return
	}
	for i := range a.t.Len {
		g.size += 5
		g.emit(set(index(a.e, num(i)), g.stored(g.loose(elem, g.below(2)), elem).e))
	}
}

// useLatest writes or reads a part of the variable that was just declared.
func (g *gen) useLatest() { g.use(g.fn.vars[len(g.fn.vars)-1]) }

func (g *gen) use(v *variable) {
	p := g.part(*v, (*types.Type).IsNumeric, 2)
	if v.mutable && g.percent(75) {
		g.store(p, g.depth-1)
	} else {
		g.declare(p.val, false)
	}
}

func declareRecord(union bool) stmtRule {
	return func(g *gen) bool {
		t := g.recordType(union)
		g.declare(val{e: g.privateInitialiser(t), t: t}, true)
		g.useLatest()
		return true
	}
}

// recordValue makes an expression of a struct or union type.
func (g *gen) recordValue(t *types.Type) syntax.Expr {
	a, ok := g.read(is(t), 1)
	if !ok || g.percent(20) {
		return &syntax.CompoundLit{To: syntax.TypeNameOf(t, ""), Init: g.privateInitialiser(t).(*syntax.InitList)}
	}
	if b, _ := g.read(is(t), 1); b.e != a.e && g.maybe(fTernary, 50) {
		return &syntax.Cond{If: g.condition(1).e, Then: a.e, Else: b.e}
	}
	return a.e
}

func (g *gen) copyRecord() bool {
	if g.percent(50) {
		p, ok := g.place((*types.Type).IsRecord, 1)
		if ok {
			g.emit(set(p.e, g.recordValue(p.t)))
		}
		return ok
	}
	if len(g.records) == 0 {
		return false
	}
	t := pick(g.choices, g.records)
	g.declare(val{e: g.recordValue(t), t: t}, true)
	g.useLatest()
	return true
}

// recordInput reads a struct of integers from a buffer, which tests its layout.
func (g *gen) recordInput() bool {
	if !g.fn.entry {
		return false
	}
	t := g.recordType(false)
	if !isPlainRecord(t) {
		return false
	}
	a := g.buffer(roleIn, t)
	first := g.putRecords(a, 2)
	g.use(g.hoist(&variable{val: val{e: index(a.ident(), plus(binary(types.And, g.gid().e, num(1)), first)), t: t}, space: types.Global}))
	return true
}

// isPlainRecord reports whether t is small, and any bytes make a value of it.
func isPlainRecord(t *types.Type) bool {
	return t.Size() <= 64 && !holds(t, func(t *types.Type) bool { return t.LaneKind().IsFloat() })
}

// putRecords adds n to a, and returns the index of the first.
func (g *gen) putRecords(a *argument, n int) int {
	first := a.grow(n)
	for i := first * a.t.Size(); i < len(a.data); i++ {
		a.data[i] = byte(g.edgeBits(8))
	}
	return first
}

// programVariable declares an object that every function may read and none writes.
func (g *gen) programVariable(t *types.Type, space types.Space) *variable {
	v := &variable{val: unknownPart(syntax.Ident(g.name("c")), t), space: space, uniform: true}
	v.root = v
	g.size += 5
	g.noteType(t)
	decl := syntax.Declare(t.Qualified(0, space), v.name(), g.constantInitialiser(t))
	if g.version >= 120 && g.percent(30) {
		decl.Spec.Storage = syntax.Static
	}
	if space == types.Constant {
		g.constants++
	}
	g.decls = append(g.decls, decl)
	g.globals = append(g.globals, v)
	return v
}

func (g *gen) tableType() *types.Type {
	switch n := g.below(10); {
	case n < 2 && g.on(fStruct):
		return g.recordType(false)
	case n < 4:
		return g.anyType()
	default:
		return g.arrayType()
	}
}

func (g *gen) constantTable() bool {
	if g.constants >= maxConstants {
		return false
	}
	g.use(g.programVariable(g.tableType(), types.Constant))
	return true
}

// pointerTable reads constant objects through a constant array of their addresses.
func (g *gen) pointerTable() bool {
	n := g.between(2, 3)
	if g.constants+n+1 > maxConstants {
		return false
	}
	t, list := g.anyType(), &syntax.InitList{}
	for range n {
		list.Items = append(list.Items, &syntax.InitItem{Value: addressOf(g.programVariable(t, types.Constant).e)})
	}
	name := g.name("c")
	g.constants++
	g.decls = append(g.decls, syntax.Declare(types.ArrayOf(pointerTo(t, 0, types.Constant), n).Qualified(0, types.Constant), name, list))
	g.declare(unknown(unary(types.Deref, index(syntax.Ident(name), g.subscript(n, 2))), t), false)
	return true
}

// globalVariable declares one at program scope: a table, or an array that starts as zeros and has an element for each work-item.
func (g *gen) globalVariable() bool {
	if !g.fn.entry || g.percent(50) {
		g.use(g.programVariable(g.tableType(), types.Global))
		return true
	}
	t, name := g.anyType(), g.name("g")
	g.decls = append(g.decls, syntax.Declare(types.ArrayOf(t, g.grid.items).Qualified(0, types.Global), name, nil))
	g.use(g.hoist(&variable{val: unknown(index(syntax.Ident(name), g.gid().e), t), space: types.Global, mutable: true, unread: true}))
	return true
}
