package generator

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A helper is a function other than the launched kernel. It is written for its
// first call, whose arguments decide its parameters.
type helper struct {
	name   string
	kind   helperKind
	result *types.Type
	params []param
	// restrict is set if its pointers must lead to different objects.
	restrict bool
	trips    int
}

type helperKind uint8

const (
	pureHelper    helperKind = iota // may be called inside an expression
	writingHelper                   // writes through its pointers
	barrierHelper                   // the whole group must call it
	kernelHelper
)

// A param is a value, or with pointer set the object that is pointed at.
type param struct {
	variable
	pointer bool
}

const maxHelpers = 4

func (g *gen) pureCall(t *types.Type, depth int) (val, bool) {
	if g.uniform { // a helper may look at its work-item's id
		return val{}, false
	}
	return g.callHelper(pureHelper, t, depth, nil)
}

func (g *gen) callStatement() bool {
	t := g.anyType()
	if len(g.records) > 0 && g.maybe(fByValue, 50) {
		t = pick(g.choices, g.records)
	}
	v, ok := g.callHelper(when(g.on(fPtrParam) && !g.fn.pure, writingHelper, pureHelper), t, g.depth-1, nil)
	if ok {
		g.declare(v, g.percent(50))
	}
	return ok
}

func (g *gen) barrierCall() bool {
	if !g.together() {
		return false
	}
	v, ok := g.callHelper(barrierHelper, g.anyType(), 1, nil)
	if ok {
		g.fn.barriers++
		g.declare(v, false)
	}
	return ok
}

func (g *gen) kernelCall() bool {
	if !g.fn.entry || len(g.helpers) >= maxHelpers {
		return false
	}
	t := g.anyType()
	out := variable{val: unknown(g.slot(roleOut, t), t), space: types.Global, mutable: true}
	v, _ := g.callHelper(kernelHelper, types.Of(types.Void), 1, &out)
	g.emit(do(v.e))
	return true
}

// callHelper calls an old helper of the given kind, or a new one whose first parameter points to first, if that is set.
func (g *gen) callHelper(kind helperKind, result *types.Type, depth int, first *variable) (val, bool) {
	for _, h := range g.helpers {
		if first == nil && h.kind == kind && (h.result == result || kind != pureHelper) && h.trips > 0 && g.canLoop(h.trips) && g.percent(70) {
			if args, ok := g.argumentsFor(h, depth); ok {
				return g.called(h, args), true
			}
		}
	}
	if first == nil && (len(g.helpers) >= maxHelpers || g.size > g.room) {
		return val{}, false
	}
	h := &helper{name: g.name("f"), kind: kind, result: result}
	g.helpers = append(g.helpers, h)
	args := g.firstArguments(h, depth, first)
	var shared *sharedArray
	if kind == barrierHelper && (g.on(fExchange) || g.on(fReduction) || g.on(fScan)) {
		if shared = g.sharedArray(); shared != nil {
			args = append(args, shared.base)
		}
	}
	g.define(h, shared)
	return g.called(h, args), true
}

func (g *gen) called(h *helper, args []syntax.Expr) val {
	g.size += 3 + len(args)
	g.fn.peak = max(g.fn.peak, g.fn.trips*h.trips)
	return unknownPart(call(h.name, args...), h.result)
}

func (g *gen) firstArguments(h *helper, depth int, first *variable) (args []syntax.Expr) {
	add := func(p variable, pointer bool) {
		h.params = append(h.params, param{p, pointer})
		args = append(args, when(pointer, pointerInto(p), p.e))
	}
	if first != nil {
		add(*first, true)
	}
	if h.kind != kernelHelper && g.on(fPtrParam) {
		for i := range g.between(when(g.on(fRestrict), 2, 1), 2) {
			if p, ok := g.pointerArgument(h.kind != pureHelper && (i == 0 || g.percent(40))); ok {
				g.used.add(fPtrParam)
				add(p, true)
			}
		}
		h.restrict = len(h.params) > 0 && distinct(h.params) && g.maybe(fRestrict, 80)
	}
	if h.kind != kernelHelper && g.on(fByValue) {
		if r, ok := g.read((*types.Type).IsRecord, 1); ok {
			g.used.add(fByValue)
			add(variable{val: r.val, mutable: true}, false)
		}
	}
	// The first number is the helper's to change: it gathers what would otherwise go unused.
	t := g.scalarInteger()
	add(variable{val: unknown(g.stored(g.loose(t, depth), t).e, t), mutable: true}, false)
	for range g.below(3) {
		t := when(h.result.IsNumeric() && g.percent(60), h.result, g.anyType())
		uniform := h.kind == barrierHelper && g.percent(70)
		v := uniformly(g, uniform, func() val { return g.stored(g.loose(t, depth), t) })
		if !isInteger(t) || v.magnitude() > 1<<30 || v.lo == v.hi {
			v.bounds = whole(t.LaneKind())
		}
		add(variable{val: v, uniform: uniform}, false)
	}
	return args
}

// pointerArgument often leads into a buffer: a pointer to private memory is gone once the call is inlined.
func (g *gen) pointerArgument(write bool) (variable, bool) {
	if g.fn.entry && !g.banned.has(fGlobalRow) && g.percent(40) {
		g.used.add(fGlobalRow)
		return *when(write, g.outputRow, g.inputRow)(types.ArrayOf(types.Of(g.anyType().LaneKind()), 2)), true
	}
	return g.pointee(anyObject, write)
}

// distinct reports whether the pointers among params are known to lead to different objects.
func distinct(params []param) bool {
	var roots []*variable
	for _, p := range params {
		if !p.pointer {
			continue
		}
		if p.root == nil || slices.Contains(roots, p.root) {
			return false
		}
		roots = append(roots, p.root)
	}
	return true
}

func (g *gen) argumentsFor(h *helper, depth int) ([]syntax.Expr, bool) {
	params := slices.Clone(h.params)
	for i, p := range params {
		ok := true
		switch {
		case p.pointer:
			params[i].variable, ok = g.pointeeLike(p.variable)
		case p.t.IsRecord():
			params[i].variable, ok = g.read(is(p.t), 1)
		}
		if !ok {
			return nil, false
		}
	}
	if h.restrict && !distinct(params) {
		return nil, false
	}
	args := make([]syntax.Expr, len(params))
	for i, p := range params {
		args[i] = uniformly(g, p.uniform && !p.pointer, func() syntax.Expr {
			switch {
			case p.pointer:
				return pointerInto(p.variable)
			case p.t.IsRecord():
				return p.e
			case p.bounds != whole(p.kind()):
				return g.within(p.t, p.bounds, depth).e
			default:
				return g.stored(g.loose(p.t, depth), p.t).e
			}
		})
	}
	return args, true
}

// define writes the helper. One that takes a shared array is never called again.
func (g *gen) define(h *helper, shared *sharedArray) {
	caller, room := g.fn, g.room
	g.fn = &frame{result: h.result, trips: caller.trips, peak: caller.trips, converged: h.kind == barrierHelper, pure: h.kind == pureHelper}
	g.room = min(room, g.size+g.between(30, 110))
	g.size += 8 + 3*len(h.params)
	params := g.parameters(h)
	if shared != nil {
		name := g.name("group")
		params = append(params, syntax.TypeNameOf(pointerTo(shared.elem, 0, shared.space), name))
		g.share(syntax.Ident(name), shared.elem, shared.space)
	}
	body := g.functionBody(func() { g.helperBody(h) })
	if shared == nil {
		h.trips = g.fn.peak / caller.trips
	}
	caller.peak = max(caller.peak, g.fn.peak)
	g.fn, g.room = caller, room

	f := function(h.result, h.name, params, body)
	g.decorate(f, h.kind)
	if f.Spec.Storage&syntax.Inline != 0 || !g.percent(when(h.kind == kernelHelper, 50, 10)) {
		g.decls = append(g.decls, f)
		return
	}
	g.decls = append(g.decls, &syntax.Decl{Spec: f.Spec, Decls: []*syntax.Declarator{f.Decl}})
	g.laterDecls = append(g.laterDecls, f)
}

func (g *gen) parameters(h *helper) []*syntax.TypeName {
	var params []*syntax.TypeName
	for _, p := range h.params {
		name := g.name(when(p.pointer, "p", "a"))
		if !p.pointer {
			v := g.hoist(&variable{val: val{syntax.Ident(name), p.t, p.bounds}, space: types.Private, mutable: p.mutable, uniform: p.uniform, pinned: p.uniform})
			if v.mutable && v.t.IsNumeric() {
				g.fn.gatherer = v
			}
			params = append(params, syntax.TypeNameOf(p.t, name))
			continue
		}
		v := g.hoist(through(p.variable, syntax.Ident(name)))
		t := pointerType(*v)
		if h.restrict {
			t = t.Qualified(types.Restrict, types.NoSpace)
		} else {
			v.root = nil
		}
		params = append(params, syntax.TypeNameOf(t, name))
	}
	return params
}

func (g *gen) helperBody(h *helper) {
	for i, p := range h.params {
		if p.pointer && !p.mutable {
			g.use(g.fn.hoisted[i])
		}
	}
	g.statements(4)
	if h.kind == barrierHelper && g.fn.barriers == 0 && g.together() {
		g.barrier(nil)
	}
	for _, v := range slices.Clone(g.fn.vars) {
		g.observe(v)
	}
	for i, p := range h.params {
		if p.pointer && p.mutable {
			g.store(g.part(*g.fn.hoisted[i], (*types.Type).IsNumeric, 1), g.depth)
		}
	}
	if h.result.Kind != types.Void {
		g.emit(g.returning(g.depth))
	}
}

// returning makes a return statement, with a value that takes in what the function has gathered.
func (g *gen) returning(depth int) syntax.Stmt {
	t := g.fn.result
	switch {
	case t.Kind == types.Void:
		return &syntax.Return{}
	case t.IsRecord():
		return &syntax.Return{X: g.recordValue(t)}
	}
	v := g.loose(t, depth)
	if rest := g.fn.gatherer; rest.unread && isInteger(t) {
		v = g.apply(types.Xor, v, g.to(rest.val, t))
	} else if rest.unread {
		v = val{binary(types.Add, v.e, g.to(rest.val, t).e), t, anyFloat(v.grain)}
	}
	return &syntax.Return{X: g.stored(v, t).e}
}

func (g *gen) decorate(f *syntax.Func, kind helperKind) {
	switch {
	case kind == kernelHelper:
		f.Spec.Storage = syntax.Kernel
	case g.maybe(fNoInline, 70):
		f.Spec.Attrs = []*syntax.Attr{attribute(when(g.percent(80), "noinline", "always_inline"))}
	case g.version >= 120:
		f.Spec.Storage = oneOf(g.choices, 0, 0, syntax.Static, syntax.Static|syntax.Inline)
	}
}
