package generator

import (
	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A role says what a buffer is for, and begins its name. A kernel has one
// buffer for each role and type that it uses.
type role string

const (
	roleIn       role = "in"
	roleConstant role = "table"
	roleValue    role = "arg" // no buffer, but one value
	roleOut      role = "out"
	roleShared   role = "shared" // work-items see each other's writes, so it is never restrict
	roleAtomic   role = "cell"
	roleInexact  role = "near"  // results that are right within a tolerance
	roleLoose    role = "loose" // results with no promised accuracy
	roleOther    role = "other" // neither a buffer nor a number
)

// Every device has room for this many constant arguments, which may count
// program-scope objects too, and for this much local memory in each member of a pack.
const (
	maxConstants  = 8
	maxStructArgs = 2
	maxLocalBytes = 32 << 10 / MaxPack
)

type argument struct {
	name string
	role role
	t    *types.Type
	data []byte
	// With roleOther, these say how it is passed.
	kind  corpus.ArgKind
	param *types.Type
	attrs map[string]string
}

func (a *argument) len() int { return len(a.data) / a.t.Size() }

func (a *argument) ident() syntax.Expr { return syntax.Ident(a.name) }

// grow adds n zeroed elements, and returns the index of the first.
func (a *argument) grow(n int) int {
	first := a.len()
	a.data = append(a.data, make([]byte, n*a.t.Size())...)
	return first
}

// put adds one element for each value, and returns the index of the first.
func (a *argument) put(values ...types.Value) int {
	first, width := a.grow(len(values)), a.t.LaneKind().Bits()/8
	for i, v := range values {
		for j, lane := range v {
			putLane(a.data[(first+i)*a.t.Size()+j*width:][:width], lane)
		}
	}
	return first
}

func putLane(to []byte, l types.Lane) {
	for i := range to {
		to[i] = byte(l.Bits >> (8 * i))
	}
}

func (g *gen) buffer(r role, t *types.Type) *argument {
	for _, a := range g.args {
		if a.role == r && a.t == t {
			return a
		}
	}
	if r == roleConstant {
		g.constants++
	}
	if t.IsRecord() {
		return g.addArgument(g.name(string(r)), r, t)
	}
	return g.addArgument(string(r)+"_"+t.String(), r, t)
}

func (g *gen) addArgument(name string, r role, t *types.Type) *argument {
	g.noteType(t)
	g.size += 5
	a := &argument{name: name, role: r, t: t}
	g.args = append(g.args, a)
	return a
}

func (g *gen) signature() (params []*syntax.TypeName, args []corpus.Arg) {
	for _, a := range g.args {
		arg := corpus.Arg{Kind: corpus.Buffer, Type: corpus.Type{Scalar: corpus.UChar, Lanes: 1}, Data: a.data}
		if a.t.IsNumeric() {
			arg.Type = corpus.Type{Scalar: corpus.Scalar(a.t.LaneKind().String()), Lanes: a.t.Lanes()}
		}
		t := pointerTo(a.t, when(a.role == roleIn, types.Const, 0), when(a.role == roleConstant, types.Constant, types.Global))
		if a.role == roleOther {
			t, arg = a.param, a.passed(arg)
		} else if a.role == roleValue {
			t, arg.Kind = a.t, corpus.Value
		} else if (a.role == roleIn || a.role == roleOut) && g.maybe(fRestrict, 50) {
			t = t.Qualified(types.Restrict, types.NoSpace)
		}
		param := syntax.TypeNameOf(t, a.name)
		if a.role == roleAtomic {
			param.Spec.Name = "atomic_" + param.Spec.Name
		}
		params, args = append(params, param), append(args, arg)
	}
	return params, args
}

// passed turns the buffer that holds a's data into what a is.
func (a *argument) passed(buffer corpus.Arg) corpus.Arg {
	switch a.kind {
	case corpus.Local:
		return corpus.Arg{Kind: a.kind, Type: corpus.Type{Scalar: corpus.UChar, Lanes: 1}, Size: len(a.data)}
	case corpus.Sampler:
		return corpus.Arg{Kind: a.kind, Attrs: a.attrs}
	}
	buffer.Kind, buffer.Attrs = a.kind, a.attrs
	return buffer
}

// rows says how many different values of the given lanes the work-items get between them.
func (g *gen) rows(lanes int) int {
	if lanes == 1 || lanes*g.grid.items <= 48 {
		return g.grid.items
	}
	return when(lanes > 4, 4, 8)
}

// load puts values in an input buffer, and returns an expression that gives each work-item one of them.
func (g *gen) load(t *types.Type, values []types.Value) syntax.Expr {
	g.size += 6
	if len(values) == 1 && len(g.args) < manyArguments && g.maybe(fValueArg, 70) {
		a := g.addArgument(g.name(string(roleValue)), roleValue, t)
		a.put(values...)
		return a.ident()
	}
	a := g.buffer(when(g.constants < maxConstants && g.maybe(fConstantArg, 40), roleConstant, roleIn), t)
	first := a.put(values...)
	if len(values) == 1 {
		return index(a.ident(), num(first))
	}
	row := g.gid().e
	if len(values) < g.grid.items {
		row = binary(types.And, row, num(len(values)-1))
	}
	return index(a.ident(), plus(row, first))
}

// input declares, at the top of the kernel, a variable that holds edge values
// which the compiler cannot see. They lie inside b, if there is one.
func (g *gen) input(t *types.Type, b *bounds) *variable {
	g.inputs++
	v := &variable{val: unknown(syntax.Ident(g.name("x")), t), uniform: g.uniform, space: types.Private}
	if b != nil {
		v.bounds = *b
	}
	values := make([]types.Value, when(g.uniform, 1, g.rows(t.Lanes())))
	for i := range values {
		values[i] = g.edgeValue(t, v.bounds)
	}
	init := g.load(t, values)
	g.fn.prologue = append(g.fn.prologue, syntax.Declare(t, v.name(), init))
	g.recent = v
	return g.hoist(v)
}

// canInput reports whether one more input is to be had. There are few, so that each is used often.
func (g *gen) canInput() bool { return g.fn.entry && g.inputs < 4+g.room/100 }

// slot returns an element of a buffer that is the work-item's own and holds zero.
func (g *gen) slot(r role, t *types.Type) syntax.Expr {
	g.size += 8
	a := g.buffer(r, t)
	return index(a.ident(), plus(g.gid().e, a.grow(g.grid.items)))
}

// output stores v in a slot of its own.
func (g *gen) output(v val) {
	if v.kind() == types.Bool {
		v = g.as(v, types.Int)
	}
	// Folding the widest vectors keeps the header short.
	for isInteger(v.t) && v.t.Lanes() > 4 && v.t.Lanes()*g.grid.items > 128 {
		v = g.named(v)
		half := types.Vec(v.kind(), v.t.Len/2)
		v = g.apply(types.Sub, val{member(v.e, "lo"), half, v.bounds}, val{member(v.e, "hi"), half, v.bounds})
	}
	op := types.NoOp
	if g.fn.trips > 1 && isInteger(v.t) && g.percent(70) {
		op = when(v.kind().IsSigned(), types.Xor, types.Add)
	}
	g.emit(do(assign(g.slot(roleOut, v.t), op, v.e)))
}

// localArray is a variable or a parameter with an element for each work-item of a group, if there is room for it.
func (g *gen) localArray(elem *types.Type) (syntax.Expr, bool) {
	t := types.ArrayOf(elem, g.grid.groupSize)
	if !g.fn.entry || g.localBytes+t.Size() > maxLocalBytes || !g.maybe(fLocalArg, 70) {
		return g.localVariable(t)
	}
	g.localBytes += t.Size()
	a := g.addArgument(g.name("l"), roleOther, elem)
	a.kind, a.param = corpus.Local, pointerTo(elem, 0, types.Local)
	a.grow(t.Len)
	return a.ident(), true
}

// recordArgument passes the kernel a struct by value.
func (g *gen) recordArgument() bool {
	if !g.fn.entry || g.structArgs == maxStructArgs {
		return false
	}
	t := g.recordType(false)
	if !isPlainRecord(t) {
		return false
	}
	g.structArgs++
	a := g.addArgument(g.name(string(roleValue)), roleOther, t)
	a.kind, a.param = corpus.Value, t
	g.putRecords(a, 1)
	g.use(g.hoist(&variable{val: val{e: a.ident(), t: t}, space: types.Private, uniform: true}))
	return true
}

// localVariable declares one in local memory, if there is room for it.
func (g *gen) localVariable(t *types.Type) (syntax.Expr, bool) {
	if !g.fn.entry || g.localBytes+t.Size() > maxLocalBytes {
		return nil, false
	}
	g.noteType(t)
	g.localBytes += t.Size()
	name := g.name("l")
	g.fn.prologue = append(g.fn.prologue, syntax.Declare(t.Qualified(0, types.Local), name, nil))
	return syntax.Ident(name), true
}
