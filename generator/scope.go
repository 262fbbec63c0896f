package generator

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A variable is an initialised object that no other work-item writes, or reads
// while this one may write it. Its expression is a name, or leads to the object
// from one. A pointer to several elements counts as an array.
type variable struct {
	val
	space types.Space
	// mutable variables may hold any value of their type; the others keep their bounds.
	mutable  bool
	uniform  bool
	volatile bool
	// pinned variables never have their address taken.
	pinned bool
	// root is the declared object that this is part of, or nil if that is not known.
	root *variable
	// unread is set while the last value written has not been used.
	unread bool
}

func (v *variable) name() string { return v.e.(*syntax.Name).Name }

// A frame is the function being written.
type frame struct {
	entry  bool // it is the kernel that is launched
	result *types.Type
	// prologue and hoisted are declarations that were found to be needed, and go at the top.
	prologue []syntax.Stmt
	hoisted  []*variable
	vars     []*variable // those of the open blocks
	list     []syntax.Stmt
	gid, lid val
	gatherer *variable // the parameter of a helper that takes what would go unused
	digit    *variable // a uniform input from 1 to 9
	shared   []*sharedArray
	exits    []*exit
	nesting  int
	// trips bounds how often the current statement runs in one work-item, and peak is the most that it has been.
	trips, peak int
	// converged is set where all of a group's work-items come together or not
	// at all, unless parted says that some may have returned.
	converged, parted bool
	// branched is set under a condition, and barriers counts those in the function.
	branched bool
	barriers int
	// pure functions write nothing but their own variables.
	pure bool
	// dense is set while dense code is being written.
	dense *denseCode
}

func (g *gen) emit(s ...syntax.Stmt) { g.fn.list = append(g.fn.list, s...) }

// capture returns what fill emits, in place of adding it to the open block.
func (g *gen) capture(fill func()) []syntax.Stmt {
	outer := g.fn.list
	g.fn.list = nil
	fill()
	list := g.fn.list
	g.fn.list = outer
	return list
}

// scope makes a block of what fill emits. Values that would die unused with it are kept alive.
func (g *gen) scope(fill func()) *syntax.Block {
	f := g.fn
	mark := len(f.vars)
	f.nesting++
	list := g.capture(func() {
		fill()
		for len(f.vars) > mark {
			v := f.vars[len(f.vars)-1]
			f.vars = f.vars[:len(f.vars)-1]
			g.observe(v)
		}
	})
	f.nesting--
	return block(list...)
}

func (g *gen) functionBody(fill func()) *syntax.Block {
	body := g.capture(func() {
		fill()
		if g.fn.entry {
			for _, v := range slices.Concat(g.fn.hoisted, g.fn.vars) {
				g.observe(v)
			}
		}
	})
	return block(append(g.fn.prologue, body...)...)
}

// observe makes what v holds count towards the outputs, if it does not yet.
func (g *gen) observe(v *variable) {
	if !v.unread {
		return
	}
	if v.t.IsNumeric() {
		g.keep(v.val)
		return
	}
	if isArray(v.t) && isScalarInteger(v.t.Elem) && g.on(fLoop) && g.canLoop(v.t.Len) {
		g.keep(g.checksum(*v))
		return
	}
	sum := g.as(g.part(*v, (*types.Type).IsNumeric, 0).val, types.UInt)
	for range g.between(1, 2) {
		sum = g.apply(types.Add, sum, g.to(g.part(*v, (*types.Type).IsNumeric, 0).val, sum.t))
	}
	g.keep(sum)
}

// keep sends v to an output, or mixes it into a variable that outlives it.
func (g *gen) keep(v val) {
	into := g.fn.gatherer
	if into == nil && (!g.fn.entry || g.fn.nesting > 0 && g.percent(60)) {
		into = g.find(isInteger, func(v *variable) bool { return g.writable(v) && isInteger(v.t) && v.kind() != types.Bool })
	}
	if into == nil {
		if g.fn.entry {
			g.output(v)
		}
		return
	}
	if !v.t.Kind.IsInteger() {
		v = g.to(v, into.t)
	}
	op := when(into.kind().IsSigned(), types.Xor, oneOf(g.choices, types.Add, types.Sub, types.Xor))
	g.emit(do(g.update(into.val, op, v)))
	into.touch()
}

// push brings a variable into the open block.
func (g *gen) push(v *variable) *variable {
	g.fn.vars = append(g.fn.vars, v)
	return v
}

func (g *gen) hoist(v *variable) *variable {
	v.root = v
	g.fn.hoisted = append(g.fn.hoisted, v)
	return v
}

// declare emits a private variable that starts as init.
func (g *gen) declare(init val, mutable bool) *variable {
	g.noteType(init.t)
	g.size += 4
	v := &variable{val: init, space: types.Private, mutable: mutable, uniform: g.uniform, pinned: g.uniform, unread: true}
	v.e, v.root = syntax.Ident(g.name("v")), v
	if mutable && init.t.IsNumeric() {
		v.bounds = whole(init.kind())
	}
	v.volatile = mutable && g.maybe(fVolatile, 25)
	g.emit(syntax.Declare(init.t.Qualified(when(v.volatile, types.Volatile, 0), types.NoSpace), v.name(), init.e))
	return g.push(v)
}

// named returns v as an expression that is cheap to repeat, declaring a variable if need be.
func (g *gen) named(v val) val {
	switch v.e.(type) {
	case *syntax.Name, *syntax.Literal:
		return v
	}
	temp := g.declare(v, false)
	temp.unread = false
	return temp.val
}

// find picks a visible variable that passes ok and has a part of a wanted
// type. It leans to the latest, which makes chains of dependent values.
func (g *gen) find(want func(*types.Type) bool, ok func(*variable) bool) *variable {
	var found []*variable
	for _, list := range [][]*variable{g.globals, g.fn.hoisted, g.fn.vars} {
		for _, v := range list {
			if ok(v) && holds(v.t, want) {
				found = append(found, v)
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	return found[max(g.below(len(found)), when(g.percent(40), g.below(len(found)), 0))]
}

func holds(t *types.Type, want func(*types.Type) bool) bool {
	switch {
	case want(t):
		return true
	case isArray(t):
		return holds(t.Elem, want)
	case t.IsRecord():
		return slices.ContainsFunc(t.Record.Fields, func(f types.Field) bool { return holds(f.Type, want) })
	}
	return false
}

// part goes down from v, which must hold one, to an object of a wanted type.
func (g *gen) part(v variable, want func(*types.Type) bool, depth int) variable {
	for !want(v.t) {
		g.size += 3
		if isArray(v.t) {
			v.val = unknownPart(index(v.e, g.subscript(v.t.Len, depth)), v.t.Elem)
			continue
		}
		fields := slices.DeleteFunc(slices.Clone(v.t.Record.Fields), func(f types.Field) bool { return !holds(f.Type, want) })
		f := pick(g.choices, fields)
		// A pointer into a union would break the aliasing rules, and one into a packed struct its alignment.
		v.pinned = v.pinned || v.t.Kind == types.Union || v.t.Record.Packed
		v.val = unknownPart(member(v.e, f.Name), f.Type)
	}
	return v
}

func unknownPart(e syntax.Expr, t *types.Type) val {
	if t.IsNumeric() {
		return unknown(e, t)
	}
	return val{e: e, t: t}
}

// subscript is an index below n.
func (g *gen) subscript(n, depth int) syntax.Expr {
	if depth > 0 && n > 1 && g.maybe(fIndex, 65) {
		return g.within(types.Of(oneOf(g.choices, types.UInt, types.Int)), upTo(n-1), depth-2).e
	}
	return num(g.below(n))
}

func (g *gen) readable(v *variable) bool { return v.uniform || !g.uniform }

func (g *gen) writable(v *variable) bool { return v.mutable && !v.uniform }

// read picks an object of a wanted type to read.
func (g *gen) read(want func(*types.Type) bool, depth int) (variable, bool) {
	v := g.find(want, func(v *variable) bool { return g.readable(v) && (v != g.recent || !v.t.IsNumeric()) })
	if v == nil {
		return variable{}, false
	}
	g.size++
	g.recent = v
	// What is read under a condition may still go unused.
	if v.t.IsNumeric() && (!v.mutable || !g.fn.branched) {
		v.unread = false
	}
	return g.part(*v, want, depth), true
}

// place picks an object of a wanted type to write.
func (g *gen) place(want func(*types.Type) bool, depth int) (variable, bool) {
	v := g.find(want, g.writable)
	if v == nil {
		return variable{}, false
	}
	g.size += 3
	p := g.part(*v, want, depth)
	g.recent = nil
	v.touch()
	return p, true
}

// touch records a write to v.
func (v *variable) touch() {
	if root := v.root; root != nil && root.space != types.Global {
		root.unread = true
	}
}
