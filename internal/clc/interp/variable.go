package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A variable lives in a work-item's slots, or else in the object that address gives.
type variable struct {
	name    string
	node    syntax.Node
	t       *types.Type
	slot    int
	address func(*item) pointer
	// restricted is set if the promise of its restrict qualifier is checked.
	restricted bool
}

// A scope holds the variables whose lifetimes end with a block.
type scope struct {
	outer      *scope
	variables  []*variable
	objects    []int
	restricted []*variable
	contract   bool // as it was outside
}

func (c *compiler) openScope() { c.scope = &scope{outer: c.scope, contract: c.contract} }

// closeScope returns what leaving the scope does, or nil if nothing.
func (c *compiler) closeScope() action {
	s := c.scope
	c.scope, c.contract = s.outer, s.contract
	if len(s.objects)+len(s.restricted) == 0 {
		return nil
	}
	return func(it *item) {
		for _, slot := range s.objects {
			it.objects[slot].end()
		}
		for _, v := range s.restricted {
			it.lift(v)
		}
	}
}

func (c *compiler) newBlueprint(name string, t *types.Type, space types.Space) *blueprint {
	if t.Size() > maxObject {
		fail(Budget, nil, "%s, of %d bytes, is too large for the reference", name, t.Size())
	}
	return &blueprint{
		name: name, size: t.Size(), align: t.Align(), space: space, declared: t, element: innermost(t), arg: -1,
		traits:   c.traitsOf(t),
		readOnly: space == types.Constant || innermost(t).Qual&types.Const != 0,
	}
}

func (c *compiler) newPrivate(b *blueprint) int {
	c.kernel.privates = append(c.kernel.privates, b)
	return len(c.kernel.privates) - 1
}

func (c *compiler) newTemporary(t *types.Type) int {
	b := c.newBlueprint("a temporary", t, types.Private)
	b.temporary = true
	return c.newPrivate(b)
}

//go:noinline
func privateObject(slot int) code {
	return code{pointer: func(it *item) pointer { return it.objects[slot].start() }}
}

// newAutomatic makes a private object that lasts until the present scope ends.
func (c *compiler) newAutomatic(b *blueprint) int {
	slot := c.newPrivate(b)
	c.scope.objects = append(c.scope.objects, slot)
	return slot
}

// declare makes an automatic variable or a parameter.
func (c *compiler) declare(d *syntax.Declarator) *variable {
	t := d.Type
	v := &variable{name: d.Name, node: d, t: t}
	switch {
	case innermost(t).Space == types.Local:
		slot := len(c.kernel.locals)
		c.kernel.locals = append(c.kernel.locals, c.newBlueprint("'"+d.Name+"'", t, types.Local))
		v.address = func(it *item) pointer { return it.group.locals[slot].start() }
		c.hasLocals = true
	case t.IsRecord() || t.Kind == types.Array || c.addressed[d.Symbol]:
		v.address = privateObject(c.newAutomatic(c.newBlueprint("'"+d.Name+"'", t, types.Private))).pointer
	case t.Kind == types.Pointer:
		v.slot = c.newPointer()
	default:
		v.slot = c.newLanes(t.Lanes())
	}
	if innermost(t).Space != types.Local {
		c.scope.variables = append(c.scope.variables, v)
	}
	if d.Symbol != nil {
		c.variables[d.Symbol] = v
	}
	return v
}

// forget makes a variable uninitialised.
func forget(v *variable) action {
	slot, address := v.slot, v.address
	switch {
	case address != nil:
		return func(it *item) {
			o := address(it).obj
			it.spend(o.size / bytesPerStep)
			o.blur(0, o.size)
			o.usage.reset()
		}
	case v.t.Kind == types.Pointer:
		return func(it *item) { it.ptrs[slot] = unset }
	}
	return constant(slices.Repeat(types.Value{undefinedLane(storedKind(v.t))}, v.t.Lanes())...).into(slot)
}

// variableOf finds the variable that a name stands for. Statics are made at their first use.
func (c *compiler) variableOf(e *syntax.Name) *variable {
	sym := e.Symbol
	if v := c.variables[sym]; v != nil && (sym.Static || !c.static) {
		return v
	}
	d, ok := sym.Decl.(*syntax.Declarator)
	if !ok || !sym.Static || d.Init == nil && !c.isDefined(d) {
		fail(NotModelled, e, "'%s' has no definition here", e.Name)
	}
	v := &variable{name: sym.Name, node: d, t: sym.Type}
	v.address = c.newStatic(c.newBlueprint("'"+sym.Name+"'", sym.Type, innermost(sym.Type).Space))
	c.variables[sym] = v
	c.initialiseStatic(v.address, sym.Type, d.Init)
	return v
}

// isDefined reports whether a static that has no initialiser is more than an extern declaration.
func (c *compiler) isDefined(d *syntax.Declarator) bool {
	defined := false
	syntax.Inspect(c.program.File, func(n syntax.Node) bool {
		if decl, ok := n.(*syntax.Decl); ok && decl.Spec.Storage&syntax.Extern == 0 {
			defined = defined || slices.ContainsFunc(decl.Decls, func(x *syntax.Declarator) bool { return x.Symbol == d.Symbol })
		}
		return !defined
	})
	return defined
}

func (c *compiler) newStatic(b *blueprint) func(*item) pointer {
	if b.space != types.Global {
		b.space, b.readOnly = types.Constant, true
	}
	slot := len(c.kernel.statics)
	c.kernel.statics = append(c.kernel.statics, b)
	return func(it *item) pointer { return it.staticObjects[slot].start() }
}

func (c *compiler) initialiseStatic(address func(*item) pointer, t *types.Type, init syntax.Expr) {
	outer := c.body
	c.body = &body{scope: &scope{}, static: true, contract: true}
	do := c.initialise(address, t, init)
	c.body = outer
	c.kernel.startup = append(c.kernel.startup, do)
}

// addressedIn returns the variables whose address fn takes.
func addressedIn(fn *syntax.Func) map[*syntax.Symbol]bool {
	set := map[*syntax.Symbol]bool{}
	syntax.Inspect(fn.Body, func(n syntax.Node) bool {
		if u, ok := n.(*syntax.Unary); ok && u.Op == types.Addr {
			if name, ok := u.X.(*syntax.Name); ok {
				set[name.Symbol] = true
			}
		}
		return true
	})
	return set
}

// define gives a new variable its first value.
func (c *compiler) define(v *variable, x code) action {
	if v.address != nil {
		put, address := c.put(v.node, v.t, x), v.address
		return func(it *item) { put(it, address(it)) }
	}
	if f, slot := x.pointer, v.slot; f != nil {
		return func(it *item) { it.ptrs[slot] = f(it) }
	}
	return x.into(v.slot)
}

// restricting makes x, a new value of v, start v's promise if it makes one.
func (v *variable) restricting(x code) code {
	if !v.restricted {
		return x
	}
	f := x.pointer
	x.pointer, x.slot = func(it *item) pointer { return it.restrict(v, f(it)) }, noSlot
	return x
}

// declareRestrict makes v keep the promise of its qualifier, if it has one.
func (c *compiler) declareRestrict(v *variable) {
	if isRestrict(v.t) {
		c.scope.restricted = append(c.scope.restricted, v)
		v.restricted = true
	}
}

func (c *compiler) declaration(d *syntax.Decl) action {
	var steps []action
	for _, x := range d.Decls {
		if x.Symbol == nil || x.Symbol.Kind != syntax.VarSymbol || x.Symbol.Static {
			continue
		}
		v := c.declare(x)
		c.declareRestrict(v)
		switch {
		case innermost(v.t).Space == types.Local:
		case x.Init == nil:
			steps = append(steps, forget(v))
		default:
			steps = append(steps, c.initialiser(v, x))
		}
	}
	return inOrder(steps)
}

func (c *compiler) initialiser(v *variable, d *syntax.Declarator) action {
	_, braces := d.Init.(*syntax.InitList)
	recursive := mentions(d.Init, d.Symbol)
	var do action
	switch {
	case !braces && v.t.Kind != types.Array:
		do = c.define(v, v.restricting(c.value(d.Init)))
	case v.address != nil && !recursive:
		do = c.initialise(v.address, v.t, d.Init)
	default:
		// The items of a list run in no order, so none may see another's result.
		temporary := privateObject(c.newTemporary(v.t))
		x := temporary.after(c.initialise(temporary.pointer, v.t, d.Init))
		if v.t.Kind != types.Array {
			x = c.load(place{node: d.Init, t: v.t, address: x})
		}
		do = c.define(v, v.restricting(x))
	}
	if recursive {
		return inOrder([]action{forget(v), do})
	}
	return do
}

func mentions(e syntax.Expr, sym *syntax.Symbol) bool {
	found := false
	syntax.Inspect(e, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok && name.Symbol == sym {
			found = true
		}
		return !found
	})
	return found
}
