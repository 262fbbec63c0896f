package check

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An entity is a function or an object that all its declarations share.
type entity struct {
	sym     *syntax.Symbol
	static  bool
	kernel  bool
	defined bool
	// emitted is set once a declaration is not merely inline, so that C99 promises a body to link with.
	emitted      bool
	hasLocals    bool
	overloadable bool
	calls        []*syntax.Call // those in its body, to the program's own functions
	use          syntax.Node    // the first
}

// linkEntity returns the entity that a declaration names, made from sym if it is new.
func (c *checker) linkEntity(s *syntax.Spec, d *syntax.Declarator, sym *syntax.Symbol) *entity {
	overloadable := sym.Kind == syntax.FuncSymbol && slices.ContainsFunc(slices.Concat(s.Attrs, d.Attrs),
		func(a *syntax.Attr) bool { return a.Name == "overloadable" })
	e := c.earlier(d, sym, overloadable)
	static := s.Storage&syntax.Static != 0
	switch {
	case e == nil:
		e = &entity{sym: sym, static: static, overloadable: overloadable}
		c.linked[sym.Name], c.entities[sym] = append(c.linked[sym.Name], e), e
	case e.sym.Kind != sym.Kind || !compatible(e.sym.Type, sym.Type):
		c.redeclared(d, e.sym, "is declared with another type")
	case static && !e.static:
		c.redeclared(d, e.sym, "is declared without 'static'")
	}
	if first := c.linked[sym.Name][0].sym; c.names.innermost(sym.Name) != first {
		c.declare(d, first)
	}
	return e
}

// compatible is like types.Identical, but an array's unknown length matches any.
func compatible(a, b *types.Type) bool {
	if a.Kind == types.Array && b.Kind == types.Array && (a.Len < 0 || b.Len < 0) {
		return types.Identical(a.Elem, b.Elem)
	}
	return types.Identical(a, b)
}

func (c *checker) linkObject(s *syntax.Spec, d *syntax.Declarator, sym *syntax.Symbol) *syntax.Symbol {
	e := c.linkEntity(s, d, sym)
	if e.sym == sym {
		c.Globals = append(c.Globals, sym)
	}
	initialised := e.sym.Decl.(*syntax.Declarator).Init != nil
	if d.Init != nil && initialised && e.sym != sym {
		c.redeclared(d, e.sym, "is already defined")
	}
	if d.Init != nil || s.Storage&syntax.Extern == 0 && !initialised {
		e.defined, e.sym.Decl = true, d
	}
	if complete(sym.Type) {
		e.sym.Type = sym.Type
	}
	return e.sym
}

func (c *checker) declareFunc(s *syntax.Spec, d *syntax.Declarator, t *types.Type) *entity {
	switch {
	case d.Name == "main":
		c.refuse(d, "no function can be named 'main'")
	case c.fn != nil && s.Storage&syntax.Static != 0:
		c.fail(s, "a function declared in a block cannot be static")
	case len(d.Derived) == 0:
		c.unsupported(d, "declaring a function through a typedef")
	}
	e := c.linkEntity(s, d, &syntax.Symbol{Name: d.Name, Kind: syntax.FuncSymbol, Type: t, Decl: d})
	d.Type, d.Symbol = t, e.sym
	if len(s.Attrs)+len(d.Attrs) > 0 {
		c.Attributes[e.sym] = append(append(c.Attributes[e.sym], s.Attrs...), d.Attrs...)
	}
	e.emitted = e.emitted || s.Storage&syntax.Inline == 0 || s.Storage&(syntax.Static|syntax.Extern|syntax.Kernel) != 0
	if e.kernel = e.kernel || s.Storage&syntax.Kernel != 0; e.kernel {
		c.attributes(s, d, onKernel)
		c.kernelSignature(s, d)
	} else {
		c.attributes(s, d, onFunction)
	}
	return e
}

func (c *checker) kernelSignature(s *syntax.Spec, d *syntax.Declarator) {
	if s.Storage&syntax.Static != 0 {
		c.refuse(s, "a kernel cannot be static")
	}
	if s.Storage&syntax.Inline != 0 {
		c.extension(s, "compilers differ on an inline kernel")
	}
	if d.Type.Elem.Kind != types.Void {
		c.failWith(s, "Write the result through a global pointer.", "a kernel must return void")
	}
	for _, p := range d.Derived[0].Params {
		t := p.Decl.Type
		if t.Kind == types.Pointer {
			c.kernelPointer(p, t)
		} else if bad := c.hostileType(t, false); bad == t {
			c.refuseWith(p, "Its size is not the same on the host; use uint or ulong.", "a kernel's parameter cannot have the type '%s'", t)
		} else if bad != nil {
			c.refuse(p, "a kernel's parameter cannot hold a member of type '%s'", bad)
		}
	}
}

func (c *checker) kernelPointer(p *syntax.TypeName, t *types.Type) {
	for ; t.Kind == types.Pointer; t = t.Elem {
		if s := t.Elem.Space; s == types.Private || s == types.Generic {
			c.failWith(p, "Add __global to what it points to.", "a kernel's pointer must point to global, constant or local memory")
		}
		if t.Elem.Kind == types.Pointer && c.version < 200 {
			c.refuse(p, "a kernel's parameter cannot be a pointer to a pointer")
		}
	}
}

// hostileType returns the part of t that the host cannot pass to a kernel, or nil.
func (c *checker) hostileType(t *types.Type, member bool) *types.Type {
	switch {
	case t.Record != nil && c.records[t.Record] != nil:
		return c.records[t.Record].hostile
	case t.Kind == types.Bool || isEvent(t) || t.Kind == types.Half && !c.has("cl_khr_fp16"):
		return t
	case member && t.Kind == types.Pointer && (c.version < 200 || t.Elem.Space == types.Private):
		return t
	case t.Name == "size_t" || t.Name == "ptrdiff_t" || t.Name == "intptr_t" || t.Name == "uintptr_t":
		return t
	default:
		return nil
	}
}

// link looks for what compilers accept but may be unable to turn into a program.
func (c *checker) link() {
	for _, sym := range c.Globals {
		if e := c.entities[sym]; e != nil && !e.defined && e.use != nil {
			c.unmodelled(e.use, "'"+sym.Name+"' is declared but never defined")
		}
	}
	for _, f := range c.Funcs {
		for _, call := range c.entities[f.Decl.Symbol].calls {
			switch e := c.entities[call.Symbol]; {
			case !e.defined:
				c.extension(call, "'"+call.Name+"' is declared but never defined")
			case !e.emitted:
				c.extension(call, "'"+call.Name+"' is inline but not static, so C99 promises no body to call")
			case e.hasLocals:
				c.extension(call, "the kernel that is called has local variables")
			}
		}
	}
	if call := c.recursiveCall(); call != nil {
		c.extension(call, "OpenCL C does not allow recursion")
	}
}

// recursiveCall returns a call that leads into a cycle of calls, or nil. It
// peels off the functions that nothing calls; whatever stays is recursive.
func (c *checker) recursiveCall() *syntax.Call {
	callers := map[*syntax.Symbol]int{}
	for _, f := range c.Funcs {
		for _, call := range c.entities[f.Decl.Symbol].calls {
			callers[call.Symbol]++
		}
	}
	var free []*syntax.Symbol
	for _, f := range c.Funcs {
		if callers[f.Decl.Symbol] == 0 {
			free = append(free, f.Decl.Symbol)
		}
	}
	for i := 0; i < len(free); i++ {
		for _, call := range c.entities[free[i]].calls {
			if callers[call.Symbol]--; callers[call.Symbol] == 0 {
				free = append(free, call.Symbol)
			}
		}
	}
	for _, f := range c.Funcs {
		for _, call := range c.entities[f.Decl.Symbol].calls {
			if callers[f.Decl.Symbol] > 0 && callers[call.Symbol] > 0 {
				return call
			}
		}
	}
	return nil
}
