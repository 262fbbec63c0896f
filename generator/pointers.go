package generator

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A pointer is made from a variable, and is itself known as the variable that
// it leads to. It never outlives the block that it is declared in.

func anyObject(t *types.Type) bool { return !isArray(t) || !isArray(t.Elem) }

// pointee picks an object whose address may be taken.
func (g *gen) pointee(want func(*types.Type) bool, write bool) (variable, bool) {
	return g.pointeeAmong(want, write, func(*variable) bool { return true })
}

func (g *gen) pointeeAmong(want func(*types.Type) bool, write bool, among func(*variable) bool) (variable, bool) {
	v := g.find(want, func(v *variable) bool {
		return !v.pinned && g.readable(v) && (!write || g.writable(v)) && among(v)
	})
	if v == nil {
		return variable{}, false
	}
	p := g.part(*v, want, 1)
	if !p.t.IsNumeric() && g.percent(30) {
		if inner := g.part(p, (*types.Type).IsNumeric, 1); want(inner.t) && !inner.pinned {
			p = inner
		}
	}
	if p.pinned {
		return variable{}, false
	}
	if p.mutable, p.uniform = write, false; p.t.IsNumeric() {
		p.bounds = p.hull(whole(p.kind()))
	}
	if write {
		v.touch()
	}
	return p, true
}

// pointeeLike picks an object that a pointer to p could point to as well.
func (g *gen) pointeeLike(p variable) (variable, bool) {
	want := func(t *types.Type) bool {
		return t == p.t || isArray(t) && isArray(p.t) && t.Elem == p.t.Elem && t.Len >= p.t.Len
	}
	return g.pointeeAmong(want, p.mutable, func(v *variable) bool {
		return v.space == p.space && (p.volatile || !v.volatile) && (!v.t.LaneKind().IsFloat() || v.grain >= whole(v.kind()).grain)
	})
}

// pointerInto is the address of p, or of its first element.
func pointerInto(p variable) syntax.Expr {
	if isArray(p.t) {
		return p.e
	}
	return addressOf(p.e)
}

func pointerType(p variable) *types.Type {
	q := when(p.mutable || p.space == types.Constant, 0, types.Const) | when(p.volatile, types.Volatile, 0)
	return pointerTo(when(isArray(p.t), p.t.Elem, p.t), q, p.space)
}

// through is p as it is reached through a pointer to it.
func through(p variable, pointer syntax.Expr) *variable {
	p.e, p.unread = when(isArray(p.t), pointer, unary(types.Deref, pointer)), false
	return &p
}

// point declares a pointer to p, whose value is address.
func (g *gen) point(p variable, address syntax.Expr) *variable {
	name := g.name("p")
	p.volatile = p.volatile || g.maybe(fVolatile, 25)
	g.size += 7
	g.used.add(fPointer)
	g.emit(syntax.Declare(pointerType(p), name, address))
	return g.push(through(p, syntax.Ident(name)))
}

func (g *gen) declarePointer() bool {
	p, ok := g.pointee(anyObject, g.percent(75))
	if !ok {
		return false
	}
	address := pointerInto(p)
	if isArray(p.t) && p.t.Len > 2 && g.percent(50) {
		skip := g.between(1, p.t.Len-2)
		address, p.t = binary(types.Add, address, g.subscript(skip+1, 1)), types.ArrayOf(p.t.Elem, p.t.Len-skip)
	}
	if p.space != types.Constant && g.maybe(fGeneric, 70) {
		p.space = types.Generic
	}
	g.use(g.point(p, address))
	return true
}

// selectPointer points to one of two objects. A generic pointer may not know even its address space.
func (g *gen) selectPointer() bool {
	p, ok := g.pointee(anyObject, g.percent(80))
	if !ok {
		return false
	}
	q, ok := g.pointeeLike(p)
	if p.t.IsNumeric() && p.kind() != types.Bool && (p.space == types.Private || p.space != types.Constant && g.on(fGeneric)) && (!ok || q.e == p.e || g.percent(30)) {
		q, ok = *g.declare(g.stored(g.loose(p.t, 1), p.t), true), true
		p.volatile = p.volatile || q.volatile
	}
	if !ok {
		return false
	}
	first, second := pointerInto(p), pointerInto(q)
	if p.space != q.space {
		g.used.add(fGeneric)
		p.space = types.Generic
		first = syntax.CastTo(pointerType(p), first)
	}
	if p.root != q.root {
		p.root = nil
	}
	g.use(g.point(p, &syntax.Cond{If: g.condition(1).e, Then: first, Else: second}))
	return true
}

func (g *gen) walkPointer() bool {
	a, ok := g.pointee(func(t *types.Type) bool { return isArray(t) && anyObject(t) }, g.percent(70))
	if !ok {
		return g.on(fArray) && g.declareArray()
	}
	if g.fn.nesting >= maxNesting || !g.canLoop(a.t.Len) {
		return false
	}
	// The address is taken once: its subscripts may change as the loop runs.
	a = *g.point(a, a.e)
	elem, name := a, g.name("p")
	elem.val = unknownPart(nil, a.t.Elem)
	p, n := syntax.Ident(name), a.t.Len
	s := &syntax.For{
		Init: syntax.Declare(pointerType(a), name, a.e),
		Cond: binary(oneOf(g.choices, types.Lt, types.Ne), p, plus(a.e, n)), Post: unary(types.PostInc, p),
	}
	place := val{syntax.CastTo(types.Of(types.Int), binary(types.Sub, p, a.e)), types.Of(types.Int), upTo(n - 1)}
	s.Body = g.loopBody(place, n, false, &exit{kind: leaveLoop}, func() { g.use(g.push(through(elem, p))) })
	g.emit(s)
	return true
}

// pointerToPointer may change where a pointer leads, through another.
func (g *gen) pointerToPointer() bool {
	p, ok := g.pointee((*types.Type).IsNumeric, true)
	if !ok {
		return false
	}
	q, other := g.pointeeLike(p)
	if other && p.root != q.root {
		p.root = nil
	}
	p = *g.point(p, pointerInto(p))
	name := g.name("pp")
	outer := unary(types.Deref, syntax.Ident(name))
	g.emit(syntax.Declare(pointerTo(pointerType(p), 0, types.NoSpace), name, addressOf(pointerInto(p))))
	if other {
		g.emit(ifThen(g.condition(1).e, set(outer, pointerInto(q))))
	}
	g.size += 12
	g.use(g.push(through(p, outer)))
	return true
}

// storedPointer keeps pointers in a private array or struct, which hides from the optimiser where they lead.
func (g *gen) storedPointer() bool {
	p, ok := g.pointee(anyObject, g.percent(70))
	if !ok {
		return false
	}
	q, ok := g.pointeeLike(p)
	if !ok {
		q = p
	}
	container := when(g.maybe(fStruct, 50), g.pointerStruct, g.pointerArray)
	pointer := container(pointerType(p), &syntax.InitList{Items: []*syntax.InitItem{{Value: pointerInto(p)}, {Value: pointerInto(q)}}})
	if p.root != q.root {
		p.root = nil
	}
	g.size += 16
	g.use(g.point(p, pointer))
	return true
}

// pointerArray declares an array that starts with two pointers, and returns one of them. The rest are null.
func (g *gen) pointerArray(pointer *types.Type, two *syntax.InitList) syntax.Expr {
	name, t := g.name("h"), types.ArrayOf(pointer, oneOf(g.choices, 2, 2, 3, 5))
	if g.percent(70) {
		g.emit(syntax.Declare(t, name, two))
		return index(syntax.Ident(name), g.subscript(2, 2))
	}
	nulls := &syntax.InitList{}
	for range t.Len {
		nulls.Items = append(nulls.Items, &syntax.InitItem{Value: num(0)})
	}
	g.emit(syntax.Declare(types.ArrayOf(t, 2), name, &syntax.InitList{Items: []*syntax.InitItem{{Value: nulls}, {Value: two}}}))
	return index(index(syntax.Ident(name), num(1)), g.subscript(2, 2))
}

// pointerStruct declares a struct that starts with two pointers, and returns one of them, perhaps from a copy.
func (g *gen) pointerStruct(pointer *types.Type, init *syntax.InitList) syntax.Expr {
	r := &types.Record{Tag: g.name("H"), Fields: []types.Field{{Name: "m0", Type: pointer}, {Name: "m1", Type: pointer}}}
	if g.maybe(fArray, 60) {
		grid := g.gridType(g.scalarInteger())
		g.noteType(grid)
		r.Fields = append(r.Fields, types.Field{Name: "m2", Type: grid})
		init.Items = append(init.Items, &syntax.InitItem{Value: g.constantInitialiser(grid)})
	}
	r.Layout(false)
	name, t := g.name("h"), types.RecordOf(false, r)
	g.decls = append(g.decls, syntax.DefineRecord(t))
	g.emit(syntax.Declare(t, name, init))
	if original := name; g.percent(30) {
		name = g.name("h")
		g.emit(syntax.Declare(t, name, syntax.Ident(original)))
	}
	return member(syntax.Ident(name), oneOf(g.choices, "m0", "m1"))
}

// stringPointer points to a literal, which lives in constant memory.
func (g *gen) stringPointer() bool {
	if g.constants >= maxConstants {
		return false
	}
	g.constants++
	text := make([]byte, g.between(1, 12))
	for i := range text {
		text[i] = byte(g.values.between('A', 'z'))
	}
	p := variable{val: val{t: types.ArrayOf(types.Of(types.Char), len(text)+1)}, space: types.Constant}
	g.noteType(p.t)
	g.use(g.point(p, quoted(string(text))))
	return true
}

// bytePointer sees integers as their bytes, which the aliasing rules allow.
func (g *gen) bytePointer() bool {
	dense := func(t *types.Type) bool {
		return isInteger(t) && t.Lanes() != 3 && t.Kind != types.Bool && t.Size() <= 32
	}
	p, ok := g.pointee(func(t *types.Type) bool { return dense(t) || isArray(t) && dense(t.Elem) && t.Size() <= 32 }, g.percent(70))
	if !ok {
		return false
	}
	address := pointerInto(p)
	p.t = types.ArrayOf(types.Of(oneOf(g.choices, types.Char, types.UChar)), p.t.Size())
	g.noteType(p.t.Elem)
	g.use(g.point(p, syntax.CastTo(pointerType(p), address)))
	return true
}

// rowType is the type of a work-item's own part of a larger array.
func (g *gen) rowType() *types.Type {
	if g.percent(25) {
		return types.ArrayOf(g.anyType(), 2)
	}
	return types.ArrayOf(types.Of(g.anyType().LaneKind()), oneOf(g.choices, 2, 3, 4, 4, 6, 8))
}

// row declares, at the top of the kernel, a pointer to the work-item's own part of an array.
func (g *gen) row(t *types.Type, space types.Space, mutable bool, base syntax.Expr, id syntax.Expr) *variable {
	v := g.hoist(&variable{val: val{e: syntax.Ident(g.name("p")), t: t}, space: space, mutable: mutable, volatile: g.maybe(fVolatile, 25)})
	g.size += 12
	g.fn.prologue = append(g.fn.prologue, syntax.Declare(pointerType(*v), v.name(), binary(types.Add, base, binary(types.Mul, id, num(t.Len)))))
	return v
}

func (g *gen) outputRow(t *types.Type) *variable {
	a := g.buffer(roleOut, t.Elem)
	return g.row(t, types.Global, true, plus(a.ident(), a.grow(g.grid.items*t.Len)), g.gid().e)
}

// inputRow is one of two rows of edge values.
func (g *gen) inputRow(t *types.Type) *variable {
	constant := g.constants < maxConstants && g.maybe(fConstantArg, 60)
	a := g.buffer(when(constant, roleConstant, roleIn), t.Elem)
	first := a.len()
	for range 2 * t.Len {
		a.put(g.edgeValue(t.Elem, whole(t.Elem.LaneKind())))
	}
	return g.row(t, when(constant, types.Constant, types.Global), false, plus(a.ident(), first), binary(types.And, g.gid().e, num(1)))
}

func (g *gen) globalRow() bool {
	if !g.fn.entry {
		return false
	}
	if t := g.rowType(); g.percent(60) && t.Len*t.Elem.Lanes() <= 8 {
		g.use(g.outputRow(t))
	} else {
		g.use(g.inputRow(t))
	}
	return true
}

func (g *gen) localRow() bool {
	if g.fn.nesting > 0 { // it is filled here, and read as far as the kernel's end
		return false
	}
	t := g.rowType()
	base, ok := g.localVariable(types.ArrayOf(t.Elem, g.grid.groupSize*t.Len))
	if !ok {
		return false
	}
	v := g.row(t, types.Local, true, base, g.lid().e)
	g.fn.hoisted = g.fn.hoisted[:len(g.fn.hoisted)-1]
	g.fill(v.val)
	g.use(g.push(v))
	return true
}

// addressSpaceQuery asks where a generic pointer leads.
func (g *gen) addressSpaceQuery() bool {
	p, ok := g.pointeeAmong((*types.Type).IsNumeric, true, func(v *variable) bool { return !v.volatile })
	if !ok {
		return false
	}
	p.space = types.Generic
	address := pointerInto(*g.point(p, pointerInto(p)))
	cast := call(oneOf(g.choices, "to_global", "to_local", "to_private"), address)
	g.declare(truth(binary(types.Ne, cast, num(0)), types.Of(types.Int)), false)
	return true
}
