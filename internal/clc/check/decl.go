package check

import (
	"cmp"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func (c *checker) declaration(d *syntax.Decl) {
	s := d.Spec
	if s.Assert != nil {
		c.assertion(s.Assert)
		return
	}
	if r := s.Record; len(d.Decls) == 0 && r != nil && !r.Defines && c.tags.innermost(r.Tag) == nil {
		c.tags.bind(r.Tag, nil) // "struct S;" hides an outer S
	}
	base := c.specType(s)
	if len(d.Decls) == 0 {
		c.emptyDeclaration(d)
	}
	for _, decl := range d.Decls {
		t := c.derive(base, decl.Derived)
		isFunc := t.Kind == types.Func && s.Storage&syntax.Typedef == 0
		c.storageClass(s, isFunc)
		switch {
		case decl.Name == "":
			c.fail(decl, "expected a name")
		case decl.Init != nil && (isFunc || s.Storage&syntax.Typedef != 0):
			c.fail(decl, "only a variable can have an initialiser")
		case isFunc:
			c.declareFunc(s, decl, t)
		case s.Storage&syntax.Typedef != 0:
			c.typedef(s, decl, t)
		default:
			c.variable(s, decl, t)
		}
	}
}

func (c *checker) emptyDeclaration(d *syntax.Decl) {
	s := d.Spec
	if s.Storage&syntax.Inline != 0 {
		c.fail(d, "only a function can be inline")
	}
	declaresTag := s.Enum != nil || s.Record != nil && s.Record.Tag != ""
	if !declaresTag || s.Storage != 0 {
		c.warn(d, "the declaration declares nothing")
	} else if len(s.Attrs) > 0 {
		c.warn(d, "attributes before 'struct', 'union' or 'enum' have no effect; put them after it")
	}
}

func (c *checker) storageClass(s *syntax.Spec, isFunc bool) {
	switch {
	case !isFunc && s.Storage&(syntax.Inline|syntax.Kernel) != 0:
		c.fail(s, "only a function can be inline or a kernel")
	case c.version < 120 && s.Storage&(syntax.Static|syntax.Extern) != 0:
		c.refuseWith(s, "Build with -cl-std=CL1.2.", "OpenCL C has 'static' and 'extern' only from 1.2")
	}
}

func (c *checker) typedef(s *syntax.Spec, d *syntax.Declarator, t *types.Type) {
	asked := c.attributes(s, d, onTypedef)
	if asked.lanes != 0 {
		if t.Kind <= types.Bool || t.Kind > types.Double || !slices.Contains(types.VectorLanes, asked.lanes) {
			c.unsupported(d, "vectors of %d '%s'", asked.lanes, t)
		}
		t = c.qualified(types.Vec(t.Kind, asked.lanes), t.Qual, t.Space)
	}
	named := *t
	if !syntax.IsBuiltinType(t.Name) {
		named.Name = d.Name
	}
	named.Aligned = cmp.Or(asked.align, t.Aligned)
	d.Type = &named
	d.Symbol = &syntax.Symbol{Name: d.Name, Kind: syntax.TypeSymbol, Type: d.Type, Decl: d}
	old := c.config.BuiltinType(d.Name)
	if sym := c.names.innermost(d.Name); sym != nil && sym.Kind == syntax.TypeSymbol {
		old = sym.Type
	}
	if old != nil && types.Identical(old, t) {
		c.extension(d, "the type '"+d.Name+"' is defined again")
		c.names.bind(d.Name, d.Symbol)
	} else {
		c.declare(d, d.Symbol)
	}
}

func (c *checker) variable(s *syntax.Spec, d *syntax.Declarator, t *types.Type) {
	lasting := c.fn == nil || s.Storage&(syntax.Static|syntax.Extern) != 0
	c.variableType(d, t)
	if lasting {
		t = c.lastingSpace(s, d, t)
	} else {
		t = c.automaticSpace(d, t)
	}
	if asked := c.attributes(s, d, onVariable); asked.align > t.Align() {
		aligned := *t
		aligned.Aligned = asked.align
		t = &aligned
	}
	sym := &syntax.Symbol{Name: d.Name, Type: t, Decl: d, Static: lasting || t.Space == types.Constant}
	if c.fn == nil || s.Storage&syntax.Extern != 0 {
		sym = c.linkObject(s, d, sym)
	} else if c.declare(d, sym); sym.Static {
		c.Globals = append(c.Globals, sym)
	}
	d.Symbol, d.Type = sym, t
	if d.Init != nil {
		c.initializeVariable(d)
	} else if s.Storage&syntax.Extern == 0 {
		c.uninitialised(d)
	}
}

func (c *checker) variableType(d *syntax.Declarator, t *types.Type) {
	inner := element(t)
	switch {
	case t.IsImage():
		c.refuse(d, "an image can only be a parameter")
	case isEvent(inner) && (c.fn == nil || t.Space != types.NoSpace && t.Space != types.Private):
		c.refuse(d, "an event can only be a private variable")
	case isSampler(t) && (t.Space == types.Local || t.Space == types.Global):
		c.refuse(d, "a sampler cannot be in the %s address space", t.Space)
	}
	c.needHalf(d, inner)
}

// lastingSpace places a variable that is at program scope, static or extern.
func (c *checker) lastingSpace(s *syntax.Spec, d *syntax.Declarator, t *types.Type) *types.Type {
	globals := c.config.Has("__opencl_c_program_scope_global_variables")
	switch {
	case c.fn != nil && s.Storage&syntax.Static != 0 && c.version < 200:
		c.refuseWith(d, "Move it out of the function and declare it __constant, or leave out 'static'.",
			"a variable in a function cannot be static before OpenCL C 2.0")
	case c.fn != nil && s.Storage&syntax.Extern != 0 && d.Init != nil:
		c.fail(d, "an extern variable in a function cannot have an initialiser")
	case t.Space == types.Constant || t.Space == types.Global && globals:
		return t
	case isSampler(t) && t.Qual&types.Const != 0:
		return c.qualified(t, 0, types.Constant)
	case t.Space == types.NoSpace && globals && !isSampler(t):
		return c.qualified(t, 0, types.Global)
	case globals:
		c.failWith(d, "Declare it __constant or __global.", "'%s' must be in the constant or global address space", d.Name)
	}
	hint := "Declare it __constant, or if it must change, pass it to the kernel in a buffer."
	if t.Kind == types.Pointer {
		hint = "Write __constant after the '*' too: the pointer itself needs an address space."
	} else if t.Qual&types.Const != 0 {
		hint = "Write __constant in place of 'const', which does not choose an address space."
	}
	c.failWith(d, hint, "the program-scope variable '%s' must be in the constant address space", d.Name)
	return nil
}

func (c *checker) automaticSpace(d *syntax.Declarator, t *types.Type) *types.Type {
	switch s := t.Space; {
	case s == types.NoSpace || s == types.Private:
		return c.qualified(t, 0, types.Private)
	case s == types.Global || s == types.Generic:
		c.fail(d, "a variable in a function cannot be in the %s address space", s)
	case !c.fn.kernel:
		c.refuseWith(d, "Declare it in the kernel, and pass a pointer to it.", "only a kernel can declare a %s variable", s)
	case c.names.depth() != c.fn.depth:
		c.refuseWith(d, "Move it to the top of the kernel.", "a %s variable must be declared in the kernel's outermost block", s)
	case s == types.Local && d.Init != nil:
		c.refuseWith(d, "Assign to it in a statement, and then call barrier.", "a local variable cannot have an initialiser")
	}
	c.fn.hasLocals = c.fn.hasLocals || t.Space == types.Local
	return t
}

func (c *checker) uninitialised(d *syntax.Declarator) {
	switch t := d.Type; {
	case t.Space == types.Constant:
		c.refuse(d, "'%s' is in the constant address space, so it needs an initialiser", d.Name)
	case !complete(t) && c.fn == nil && t.Kind != types.Void:
		c.unsupported(d, "a tentative definition of incomplete type")
	case !complete(t):
		c.fail(d, "'%s' has the incomplete type '%s'", d.Name, c.bare(t))
	}
}

func (c *checker) initializeVariable(d *syntax.Declarator) {
	sym := d.Symbol
	if d.Type.Len < 0 {
		d.Type = sym.Type // an earlier declaration may have given the size
	}
	d.Type = c.initialize(d.Init, d.Type)
	sym.Type = d.Type
	readOnly := d.Type.Qual&types.Volatile == 0 && (d.Type.Qual&types.Const != 0 || d.Type.Space == types.Constant)
	if !readOnly && !sym.Static {
		return
	}
	culprit := c.nonConstant(d.Init, sym.Static)
	if culprit != nil && sym.Static {
		c.refuse(culprit, "the initialiser of '%s' must be a constant expression", d.Name)
	}
	if culprit == nil && readOnly {
		c.constants[sym] = true
	}
}
