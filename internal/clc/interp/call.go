package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A body is the compiler's state within one function.
type body struct {
	scope         *scope
	addressed     map[*syntax.Symbol]bool
	result        *variable // nil if void
	reads, writes []use
	labels        map[syntax.Stmt]*label
	lastLabel     int
	// waits counts the calls so far that lead to a wait for other work-items, and barriers those for the whole group.
	waits, barriers int
	loops           int  // that enclose the present statement
	contract        bool // FP_CONTRACT
	escapes         bool // the present statement has a statement expression that may jump out
	static          bool // this is a static's initialiser
	weight          int  // of the present statement's expressions
	depth, deepest  int  // of nesting, now and at most, through calls too
	hasLocals       bool
}

type function struct {
	*body
	params        []*variable
	loads, stores bool // it may read, or write, memory
	run           step // nil while it is being compiled
}

func (c *compiler) function(fn *syntax.Func, from syntax.Node) *function {
	if f := c.functions[fn]; f != nil {
		if f.run == nil {
			fail(Recursion, from, "recursion: '%s' can call itself, which OpenCL C does not allow", fn.Decl.Name)
		}
		return f
	}
	f := &function{body: &body{
		addressed: addressedIn(fn),
		labels:    map[syntax.Stmt]*label{},
		contract:  c.contracts[fn],
	}}
	c.functions[fn] = f
	outer := c.body
	c.body = f.body
	c.nesting += outer.depth
	c.openScope()
	for _, p := range parameters(fn) {
		v := c.declare(p.Decl)
		if fn != c.kernel.source {
			c.declareRestrict(v)
		}
		f.params = append(f.params, v)
	}
	c.result = c.newResult(fn)
	run := c.stmt(fn.Body)
	if leave := c.closeScope(); leave != nil {
		run = followed(run, leave)
	}
	c.body, f.run = outer, run
	c.nesting -= outer.depth
	inMemory := func(u use) bool { return u.variable == nil }
	f.loads, f.stores = slices.ContainsFunc(f.reads, inMemory), slices.ContainsFunc(f.writes, inMemory)
	c.checkAttributes(fn, f)
	c.spreadCounters(fn)
	return f
}

// checkAttributes refuses a function whose attributes may be untrue: compilers believe them.
func (c *compiler) checkAttributes(fn *syntax.Func, f *function) {
	for _, a := range c.program.Attributes[fn.Decl.Symbol] {
		if a.Name == "noreturn" || a.Name == "pure" && f.stores || a.Name == "const" && (f.loads || f.stores) {
			fail(NotModelled, a, "the reference cannot tell whether '%s' keeps the promise of its attribute %s", fn.Decl.Name, a.Name)
		}
	}
}

func (c *compiler) newResult(fn *syntax.Func) *variable {
	v := &variable{name: fn.Decl.Name, node: fn.Decl, t: fn.Decl.Type.Elem}
	switch {
	case v.t.Kind == types.Void:
		return nil
	case v.t.IsRecord():
		v.address = privateObject(c.newTemporary(v.t)).pointer
	case v.t.Kind == types.Pointer:
		v.slot = c.newPointer()
	default:
		v.slot = c.newLanes(v.t.Lanes())
	}
	return v
}

// entry compiles what each work-item runs.
func (c *compiler) entry(kernel *syntax.Func) action {
	f := c.function(kernel, nil)
	var steps []action
	for i, v := range f.params {
		x := code{pointer: func(it *item) pointer { return it.argument(i) }}
		switch {
		case v.t.IsImage():
			x = constant(types.Lane{Bits: uint64(i)})
		case v.t.Kind.IsInteger() || v.t.Kind.IsFloat():
			s := c.newSite(v.node, v.t)
			x = code{scalar: func(it *item) types.Lane { return it.lane(s, it.args[i], 0) }}
		case v.t.Kind != types.Pointer:
			x = c.load(place{node: v.node, t: v.t, address: x})
		case isRestrict(v.t):
			c.kernel.restrictParams = append(c.kernel.restrictParams, i)
		}
		steps = append(steps, c.define(v, x))
	}
	c.kernel.waits = f.waits > 0
	return inOrder(append(steps, dropping(f.run)))
}

// arguments compiles the operands of a call, which are all complete before it starts.
func (c *compiler) arguments(e *syntax.Call) []code {
	start := c.here()
	args := make([]code, len(e.Args))
	for i, x := range e.Args {
		args[i] = c.value(x)
	}
	c.unordered(e, addresses(args)...)
	c.settle(start)
	return args
}

// passed checks that an argument is initialised: Clang marks parameters noundef.
// If the function only computes with it, bits that the specification leaves open may pass.
func passed(e syntax.Expr, x code, computes bool) code {
	switch f, g, h := x.scalar, x.vector, x.pointer; {
	case x.known != nil:
	case f != nil:
		x.scalar = func(it *item) types.Lane {
			l := f(it)
			if l.Undef != 0 && (!computes || it.unsettled == nil) {
				it.failUndefined(e, passedUse)
			}
			return l
		}
	case g != nil:
		x.vector = func(it *item) types.Value {
			v := g(it)
			if hasUndefined(v) && (!computes || it.unsettled == nil) {
				it.passUndefined(e, v, computes)
			}
			return v
		}
	default:
		x.pointer = func(it *item) pointer {
			p := h(it)
			if p.obj == unsetObject {
				it.failUndefined(e, passedUse)
			}
			return p
		}
	}
	return x
}

const passedUse = "is passed to a function"

// passUndefined lets a vector pass of which only some lanes are set, as a pixel with no alpha is.
func (it *item) passUndefined(e syntax.Expr, v types.Value, computes bool) {
	if !computes || it.exposure != nil || !slices.ContainsFunc(v, func(l types.Lane) bool { return l.Undef == 0 }) {
		it.failUndefined(e, passedUse)
	}
	it.unsettled = e
	it.warn(e, "some lanes of this vector are uninitialised, so what depends on them is not judged")
}

func (c *compiler) call(e *syntax.Call) code {
	if o := c.program.Builtins[e]; o != nil {
		return c.builtin(e, o)
	}
	fn, ok := e.Symbol.Decl.(*syntax.Func)
	if !ok {
		fail(NotModelled, e, "'%s' is declared, but has no definition here", e.Name)
	}
	f := c.function(fn, e)
	c.descend(e, f.deepest)
	c.ascend()
	if f.hasLocals {
		fail(NotModelled, e, "'%s' has local variables, and what a call does with those is up to the implementation", e.Name)
	}
	if len(e.Args) != len(f.params) {
		fail(NotModelled, e, "'%s' has %d parameters, and is called with %d", e.Name, len(f.params), len(e.Args))
	}
	bind, run := c.bind(e, f), c.enter(f)
	c.noteCall(f.loads, f.stores)
	needsValue := f.result != nil && !c.discarded[e]
	invoke := func(it *item) {
		bind(it)
		it.spendAt(e, 1)
		forks := len(it.forks)
		if run(it) != returned && needsValue {
			fail(MissingReturn, e, "missing return value: '%s' reached its end, and its result is used", e.Name)
		}
		if len(it.forks) > forks {
			if needsValue && f.result.t.IsRecord() {
				it.mustHaveNoFork(e)
			}
			it.rejoin(forks, returned, returned)
		}
	}
	if !needsValue {
		return c.placeholder(e.Info().Type).after(invoke)
	}
	return c.resultOf(f.result, invoke)
}

// bind evaluates all the arguments before it sets any parameter, since an argument may call the same function.
func (c *compiler) bind(e *syntax.Call, f *function) action {
	var saves, sets []action
	for i, x := range c.arguments(e) {
		v := f.params[i]
		x = passed(e.Args[i], x, true)
		if x.known == nil && len(e.Args) > 1 {
			var save action
			save, x = c.spill(x, v.t)
			saves = append(saves, save)
		}
		sets = append(sets, c.define(v, v.restricting(x)))
	}
	return inOrder(append(saves, sets...))
}

// enter runs f, and tells apart the calls through which a barrier is reached.
func (c *compiler) enter(f *function) step {
	run := f.run
	if f.waits == 0 {
		return run
	}
	c.waits, c.barriers = c.waits+1, c.barriers+min(f.barriers, 1)
	mark := c.newMark()
	return func(it *item) flow {
		it.path = append(it.path, mark)
		end := run(it)
		it.path = it.path[:len(it.path)-1]
		return end
	}
}

// resultOf reads a function's result, out of the way of its next call.
func (c *compiler) resultOf(v *variable, invoke action) code {
	x := slots(v.slot, v.t.Lanes())
	switch {
	case v.address != nil:
		x = code{pointer: v.address}
	case v.t.Kind == types.Pointer:
		return pointerSlot(v.slot).after(invoke)
	case v.t.Kind != types.Vector:
		return x.after(invoke)
	}
	save, saved := c.spill(x.after(invoke), v.t)
	return saved.after(save)
}
