package inputs

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// An argSet is a set of a kernel's arguments. Those from the 64th on share one place.
type argSet uint64

func only(arg int) argSet { return 1 << min(arg, 63) }

func (s argSet) has(arg int) bool { return s&only(arg) != 0 }

// The sources of a value are the inputs that it may depend on. They err on the side of too many.
type sources struct {
	args argSet // by any route: arithmetic, memory, or the conditions under which it was set
	// direct holds the scalar arguments that it is computed from, and bases those that it points into.
	direct, bases argSet
	launch        bool // it depends on the launch: an id or a size
	subGroups     bool // it is computed from the place of a work-item among the sub-groups
	varies        bool // it differs between work-items or between iterations
}

func (s sources) with(t sources) sources {
	return sources{s.args | t.args, s.direct | t.direct, s.bases | t.bases, s.launch || t.launch, s.subGroups || t.subGroups, s.varies || t.varies}
}

// indirect is what s gives to a value that it only selects.
func (s sources) indirect() sources { return sources{args: s.args, launch: s.launch} }

// A guard is a condition that decides whether a statement runs.
type guard struct {
	cond  syntax.Expr // nil at the start of a function
	loop  bool
	outer *guard
	calls []*guard // at the start of a function, the guards of the calls to it
}

// A store gives a variable, or memory, a value.
type store struct {
	variable *syntax.Symbol // nil if it goes through a pointer
	place    syntax.Expr    // nil for an initialiser, argument or result
	value    syntax.Expr
	updates  bool // it reads the old value, as += does
	guard    *guard
}

// A flow says which of a kernel's inputs each of its values depends on.
type flow struct {
	functions  []*syntax.Func // the kernel and all that it calls
	statements []syntax.Stmt  // those that do something: not blocks, branches or loops
	guards     map[syntax.Node]*guard
	declared   map[*syntax.Symbol]*guard
	stores     []store
	buffers    argSet                  // the arguments that are pointers or images
	exposed    map[*syntax.Symbol]bool // its address is taken
	variables  map[*syntax.Symbol]sources
	memory     [types.Generic + 1]sources // what is stored through pointers, by address space
	// settled remembers the sources of operations, once no variable's can grow.
	settled map[syntax.Expr]sources
}

func flowOf(kernel reference.Kernel) *flow {
	f := &flow{
		guards: map[syntax.Node]*guard{}, declared: map[*syntax.Symbol]*guard{},
		exposed: map[*syntax.Symbol]bool{}, variables: map[*syntax.Symbol]sources{},
	}
	for i, p := range parameters(kernel.Func) {
		switch {
		case p.Decl.Type.Kind == types.Pointer || p.Decl.Type.IsImage():
			f.variables[p.Decl.Symbol] = sources{bases: only(i)}
			f.buffers |= only(i)
		default:
			f.variables[p.Decl.Symbol] = sources{args: only(i), direct: only(i)}
		}
	}
	f.enter(kernel.Func)
	for f.spread() {
	}
	f.settled = map[syntax.Expr]sources{}
	return f
}

func parameters(fn *syntax.Func) []*syntax.TypeName { return fn.Decl.Derived[0].Params }

// enter reads a function once, and returns the guard at its start.
func (f *flow) enter(fn *syntax.Func) *guard {
	if f.guards[fn] == nil {
		f.guards[fn] = &guard{}
		f.functions = append(f.functions, fn)
		r := reader{flow: f, function: fn.Decl.Symbol, guard: f.guards[fn]}
		r.read(fn.Body)
	}
	return f.guards[fn]
}

// A reader notes the stores and guards of one function.
type reader struct {
	*flow
	function       *syntax.Symbol
	guard          *guard
	jumps, returns int // how many have been passed; a return is both
}

func (r *reader) read(n syntax.Node) {
	switch n := n.(type) {
	case *syntax.If:
		r.guarded(n.Cond, false, n.Then, n.Else)
		return
	case *syntax.Switch:
		r.guarded(n.Tag, true, n.Body)
		return
	case *syntax.While:
		r.guarded(n.Cond, true, n.Body)
		return
	case *syntax.For:
		if n.Init != nil {
			r.read(n.Init)
		}
		r.guarded(n.Cond, true, n.Body, n.Post)
		return
	case *syntax.Query:
		return
	case *syntax.Block, *syntax.Case, *syntax.Labeled, *syntax.Pragma:
	case syntax.Stmt:
		r.statements, r.guards[n] = append(r.statements, n), r.guard
	case syntax.Expr:
		r.guards[n] = r.guard
	}
	syntax.Children(n, r.read)
	r.note(n)
}

// guarded reads what cond controls. If that jumps out, cond also guards what follows.
func (r *reader) guarded(cond syntax.Expr, loop bool, parts ...syntax.Node) {
	before, jumps, returns := r.guard, r.jumps, r.returns
	if cond != nil {
		r.read(cond)
		r.guard = &guard{cond: cond, loop: loop, outer: before}
	}
	for _, part := range parts {
		if part != nil {
			r.read(part)
		}
	}
	if loop {
		r.jumps = jumps + r.returns - returns
	}
	if r.jumps == jumps {
		r.guard = before
	}
}

func (r *reader) note(n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Declarator:
		if r.declared[n.Symbol] = r.guard; n.Init != nil && n.Symbol != nil {
			r.add(store{variable: n.Symbol, value: n.Init})
		}
	case *syntax.Assign:
		r.add(store{variable: variableOf(n.X), place: n.X, value: n.Y, updates: n.Op != types.NoOp})
	case *syntax.Unary:
		if n.Op >= types.PreInc {
			r.add(store{variable: variableOf(n.X), place: n.X, value: n.X, updates: true})
		} else if n.Op == types.Addr {
			r.exposed[variableOf(n.X)] = true
		}
	case *syntax.Call:
		r.noteCall(n)
	case *syntax.Return:
		if r.jumps, r.returns = r.jumps+1, r.returns+1; n.X != nil {
			r.add(store{variable: r.function, value: n.X})
		}
	case *syntax.Break, *syntax.Continue, *syntax.Goto:
		r.jumps++
	}
	syntax.Children(n, func(child syntax.Node) {
		if x, ok := child.(syntax.Expr); ok && decays(x) && !is[*syntax.Index](n) {
			r.exposed[variableOf(x)] = true
		}
	})
}

func (r *reader) add(s store) {
	s.guard = r.guard
	r.stores = append(r.stores, s)
}

func (r *reader) noteCall(call *syntax.Call) {
	if call.Symbol == nil {
		return
	}
	if callee, ok := call.Symbol.Decl.(*syntax.Func); ok {
		for i, p := range parameters(callee) {
			r.stores = append(r.stores, store{variable: p.Decl.Symbol, value: call.Args[i]})
		}
		start := r.enter(callee)
		start.calls = append(start.calls, r.guard)
	}
}

func is[N syntax.Node](n syntax.Node) bool {
	_, ok := n.(N)
	return ok
}

func decays(x syntax.Expr) bool {
	info := x.Info()
	return info.Type != nil && info.Type.Kind == types.Array && info.Used != nil
}

// variableOf returns the variable that a place is part of, or nil if it is reached through a pointer.
func variableOf(place syntax.Expr) *syntax.Symbol {
	switch x := place.(type) {
	case *syntax.Name:
		return x.Symbol
	case *syntax.Member:
		if !x.Arrow {
			return variableOf(x.X)
		}
	case *syntax.Index:
		if x.X.Info().Type.Kind != types.Pointer {
			return variableOf(x.X)
		}
	}
	return nil
}

// spread passes sources along every store once, and reports whether any grew.
func (f *flow) spread() (grew bool) {
	memory := f.memory
	for _, s := range f.stores {
		value := f.of(s.value).with(f.selecting(s))
		value.varies = value.varies || s.updates && s.guard != f.declared[s.variable]
		if s.variable == nil || f.exposed[s.variable] {
			space := types.Private
			if s.place != nil {
				space = s.place.Info().Type.Space
			}
			f.memory[space] = f.memory[space].with(value.indirect())
		}
		if old := f.variables[s.variable]; s.variable != nil && old.with(value) != old {
			f.variables[s.variable], grew = old.with(value), true
		}
	}
	return grew || memory != f.memory
}

// selecting gives what decides whether a store happens while its variable lives, and where it goes.
func (f *flow) selecting(s store) (all sources) {
	for g := s.guard; g != nil && g.cond != nil && g != f.declared[s.variable]; g = g.outer {
		all = all.with(f.of(g.cond))
	}
	if s.place != nil {
		all = all.with(f.address(s.place))
	}
	return all.indirect()
}

// of gives the sources of an expression's value.
func (f *flow) of(x syntax.Expr) sources {
	all, known := f.settled[x]
	if !known {
		if all = f.derive(x); f.settled != nil && is[*syntax.Binary](x) {
			f.settled[x] = all
		}
	}
	return all
}

func (f *flow) derive(x syntax.Expr) (all sources) {
	switch x := x.(type) {
	case *syntax.Query:
		return all
	case *syntax.Name, *syntax.Index, *syntax.Member:
		return f.load(x)
	case *syntax.Call:
		return f.result(x)
	case *syntax.Cond:
		return f.of(x.If).indirect().with(f.of(x.Then)).with(f.of(x.Else))
	case *syntax.Unary:
		switch x.Op {
		case types.Addr:
			return f.address(x.X)
		case types.Deref:
			return f.load(x)
		}
	}
	syntax.Inspect(x, func(n syntax.Node) bool {
		part, ok := n.(syntax.Expr)
		if ok && part != x {
			all = all.with(f.of(part))
		}
		return part == x || !ok && !is[*syntax.TypeName](n)
	})
	return all
}

func (f *flow) load(place syntax.Expr) sources {
	if m, ok := place.(*syntax.Member); ok && !place.Info().LValue {
		return f.of(m.X)
	}
	at, variable := f.address(place), variableOf(place)
	if place.Info().Type == nil || place.Info().Type.Kind == types.Array {
		return at
	}
	value := f.variables[variable].with(at.indirect())
	if variable == nil || f.exposed[variable] {
		value = value.with(f.content(at, place.Info().Type.Space))
	}
	return value
}

// content gives the sources of what lies at an address.
func (f *flow) content(at sources, space types.Space) sources {
	all := sources{args: at.bases}.with(f.memory[space]).with(f.memory[types.Generic])
	if space == types.Generic {
		for _, held := range f.memory {
			all = all.with(held)
		}
	}
	return all
}

// address gives the sources of where a place is.
func (f *flow) address(place syntax.Expr) sources {
	switch x := place.(type) {
	case *syntax.Name:
		return sources{}
	case *syntax.Member:
		if x.Arrow {
			return f.of(x.X)
		}
		return f.address(x.X)
	case *syntax.Index:
		if x.X.Info().Type.Kind == types.Vector {
			return f.address(x.X).with(f.of(x.Index))
		}
		return f.of(x.X).with(f.of(x.Index))
	case *syntax.Unary:
		return f.of(x.X)
	}
	return f.of(place)
}

func (f *flow) result(call *syntax.Call) (all sources) {
	if call.Symbol != nil {
		return f.variables[call.Symbol]
	}
	for _, arg := range call.Args {
		s := f.of(arg)
		if t := arg.Info().Used; t != nil && t.Kind == types.Pointer {
			s = s.indirect().with(f.content(s, t.Elem.Space))
		} else if s.bases != 0 {
			s = sources{args: s.bases}
		}
		all = all.with(s)
	}
	asks := strings.HasPrefix(call.Name, "get_") && !strings.HasPrefix(call.Name, "get_image")
	all.launch = all.launch || asks || strings.Contains(call.Name, "_group_")
	all.subGroups = all.subGroups || asks && strings.Contains(call.Name, "sub_group")
	all.varies = all.varies || asks && strings.HasSuffix(call.Name, "_id")
	return all
}

// conditions lists those that decide whether n runs, the innermost first.
func (f *flow) conditions(n syntax.Node) []syntax.Expr {
	var list []syntax.Expr
	seen := map[*guard]bool{}
	for queue := []*guard{f.guards[n]}; len(queue) > 0; queue = queue[1:] {
		for g := queue[0]; g != nil && !seen[g]; g = g.outer {
			if seen[g] = true; g.cond != nil {
				list = append(list, g.cond)
			}
			queue = slices.Concat(queue, g.calls)
		}
	}
	return list
}

// inspect visits every node of the kernel and of all that it calls.
func (f *flow) inspect(visit func(syntax.Node)) {
	for _, fn := range f.functions {
		syntax.Inspect(fn.Body, func(n syntax.Node) bool {
			visit(n)
			return !is[*syntax.Query](n) && !is[*syntax.Spec](n) && !is[*syntax.Attr](n)
		})
	}
}
