package check

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// specType returns the type that a declaration's declarators start from.
func (c *checker) specType(s *syntax.Spec) *types.Type {
	var t *types.Type
	switch {
	case s.Record != nil:
		t = c.recordType(s.Record)
	case s.Enum != nil:
		t = c.enumType(s.Enum)
	case s.TypeOf != nil:
		c.extension(s, "__typeof__ is an extension")
		if t = c.typeOf(s.TypeOf); t.Space == types.Private {
			t = c.qualified(c.bare(t), t.Qual, types.NoSpace)
		}
	default:
		t = c.namedType(s)
	}
	if access := (t.Qual | s.Qual) & types.Access; access&(access-1) != 0 {
		c.refuse(s, "an image can have only one access qualifier")
	} else if access != 0 && !t.IsImage() {
		c.refuse(s, "only an image can be %s", access)
	} else if access == types.ReadWrite && c.version < 200 {
		c.refuseWith(s, needsVersion2, "an image cannot be read_write in this version of OpenCL C")
	}
	return c.qualify(s, t, s.Qual, s.Space)
}

// typeOf checks an expression that is not evaluated, or a type's name.
func (c *checker) typeOf(n syntax.Node) *types.Type {
	if name, ok := n.(*syntax.TypeName); ok {
		return c.typeName(name)
	}
	return c.expr(n.(syntax.Expr))
}

func (c *checker) qualify(at syntax.Node, t *types.Type, q types.Qual, s types.Space) *types.Type {
	switch {
	case s != types.NoSpace && t.Space != types.NoSpace && s != t.Space:
		c.fail(at, "a type cannot be in two address spaces")
	case s == types.Generic && c.pointee != types.Generic:
		c.refuseWith(at, needsVersion2, "there is no generic address space here")
	case q&types.Restrict != 0 && element(t).Kind != types.Pointer:
		c.fail(at, "only a pointer can be restrict, and '%s' is not one", t)
	}
	return c.qualified(t, q, s)
}

func (c *checker) namedType(s *syntax.Spec) *types.Type {
	if sym := c.names.lookup(s.Name); sym != nil && sym.Kind == syntax.TypeSymbol {
		return sym.Type
	}
	t := c.config.BuiltinType(s.Name)
	switch {
	case strings.HasSuffix(s.Name, "long long"):
		c.unmodelled(s, "'long long' is reserved, and has 128 bits in some compilers and 64 in others")
		if s.Name == "long long" {
			return types.Of(types.Long)
		}
		return types.Of(types.ULong)
	case s.Name == "long double":
		c.unsupported(s, "the reserved type 'long double'")
	case t == nil:
		c.fail(s, "unknown type name '%s'", s.Name)
	case t.LaneKind() == types.Double:
		c.needDouble(s)
	case t.Kind == types.Vector && t.Elem.Kind == types.Half && !c.has("cl_khr_fp16"):
		c.extension(s, "vectors of half need cl_khr_fp16")
	case t.Kind == types.Opaque && t.Name != "event_t" && !c.config.Images:
		c.extension(s, "the device has no images")
	}
	if t.Len == 3 && c.version < 110 || strings.Contains(t.Name, "depth") || strings.HasPrefix(t.Name, "image1d") && c.version < 120 {
		c.extension(s, "the type is not in every version of OpenCL C")
	}
	return t
}

func (c *checker) needDouble(at syntax.Node) {
	if !c.double {
		c.refuseWith(at, "Use float, and write constants with an f.", "double needs cl_khr_fp64, which this device lacks")
	}
	if c.version < 120 && !c.enabled["cl_khr_fp64"] {
		c.extension(at, "before OpenCL C 1.2, cl_khr_fp64 must be enabled")
	}
}

// needHalf refuses a value of type half where only pointers to it are allowed.
func (c *checker) needHalf(at syntax.Node, t *types.Type) {
	if t.Kind != types.Half || c.has("cl_khr_fp16") {
		return
	}
	if c.config.Has("cl_khr_fp16") {
		c.refuseWith(at, "Add '#pragma OPENCL EXTENSION cl_khr_fp16 : enable'.", "a value of type half needs cl_khr_fp16")
	}
	c.refuseWith(at, "Read and write it through a pointer, with vload_half and vstore_half.",
		"a value of type half needs cl_khr_fp16, which this device lacks")
}

// element strips t of its array dimensions.
func element(t *types.Type) *types.Type {
	for t.Kind == types.Array {
		t = t.Elem
	}
	return t
}

func complete(t *types.Type) bool {
	return t.Kind != types.Void && t.Kind != types.Func && t.Len >= 0 && (t.Record == nil || t.Record.Complete)
}

func isSampler(t *types.Type) bool { return t.Kind == types.Opaque && t.Name == "sampler_t" }
func isEvent(t *types.Type) bool   { return t.Kind == types.Opaque && t.Name == "event_t" }

// typeName checks the type in a cast, a literal or a query.
func (c *checker) typeName(n *syntax.TypeName) *types.Type {
	if n.Spec.Storage != 0 {
		c.fail(n, "a storage class cannot stand in a type's name")
	}
	n.Decl.Type, n.Decl.Symbol = c.derive(c.specType(n.Spec), n.Decl.Derived), nil
	c.attributes(n.Spec, n.Decl, onType)
	return n.Decl.Type
}

// derive applies a declarator's parts to t.
func (c *checker) derive(t *types.Type, parts []*syntax.Derived) *types.Type {
	for _, part := range slices.Backward(parts) {
		switch part.Kind {
		case types.Pointer:
			t = c.pointerType(t, part)
		case types.Array:
			t = c.arrayType(t, part)
		default:
			c.openScope()
			t = c.funcType(t, part)
			c.closeScope()
		}
		depth := 0
		for inner := t; inner != nil; inner = inner.Elem {
			depth++
		}
		if depth > maxTypeDepth {
			c.unsupported(part, "types nested deeper than the limit of %d", maxTypeDepth)
		}
	}
	return t
}

func (c *checker) pointerType(to *types.Type, d *syntax.Derived) *types.Type {
	switch {
	case to.Kind == types.Func:
		c.refuse(d, "OpenCL C has no pointers to functions")
	case to.IsImage() || isSampler(to):
		c.refuse(d, "there can be no pointer to '%s'", to)
	case d.Qual&types.Access != 0:
		c.refuse(d, "only an image can be %s", d.Qual&types.Access)
	}
	return c.qualify(d, c.pointerTo(to), d.Qual, d.Space)
}

func (c *checker) arrayType(of *types.Type, d *syntax.Derived) *types.Type {
	if !complete(of) {
		c.fail(d, "an array's elements cannot have the incomplete type '%s'", of)
	}
	if of.IsImage() || isSampler(of) {
		c.refuse(d, "there can be no array of '%s'", of)
	}
	if of.Size()%of.Align() != 0 {
		c.unmodelled(d, "the size of the array's elements is not a multiple of their alignment")
	}
	if d.Len == nil {
		return types.ArrayOf(of, -1)
	}
	n, _, strict := c.integerConstant(d.Len, "an array's size")
	switch {
	case !strict:
		c.refuseWith(d.Len, "OpenCL C has no variable-length arrays: use a constant, perhaps given with -D, or pass a buffer.",
			"an array's size must be an integer constant expression")
	case n < 0 && d.Len.Info().Used.Kind.IsSigned():
		c.fail(d.Len, "an array's size cannot be negative")
	case n == 0:
		c.extension(d.Len, "arrays of no elements are an extension")
	}
	return c.sizedArray(d, of, n)
}

func (c *checker) sizedArray(at syntax.Node, of *types.Type, n int64) *types.Type {
	size := uint64(max(of.Size(), 1))
	if most := uint64(1)<<min(8*c.config.PointerBytes(), 61) - 1; uint64(n) > most/size {
		c.refuse(at, "the array is too large for the address space")
	}
	if uint64(n) > maxObjectSize/size {
		c.unsupported(at, "objects larger than the limit of %d GiB", maxObjectSize>>30)
	}
	if uint64(n) > portableSize/size {
		c.extension(at, "the array is larger than a device need allow")
	}
	return types.ArrayOf(of, int(n))
}

// portableSize is the least constant memory that a device has, in bytes.
const portableSize = 64 << 10

// funcType declares the parameters in the current scope.
func (c *checker) funcType(result *types.Type, d *syntax.Derived) *types.Type {
	switch {
	case result.Kind == types.Array || result.Kind == types.Func:
		c.fail(d, "a function cannot return '%s'", result)
	case result.Space != types.NoSpace:
		c.refuse(d, "a function's result cannot have an address space")
	case result.IsImage() || isSampler(result):
		c.refuse(d, "a function cannot return '%s'", result)
	case d.Variadic:
		c.refuse(d, "OpenCL C has no functions with a variable number of arguments")
	}
	c.needHalf(d, result)
	t := &types.Type{Kind: types.Func, Elem: c.bare(result), Params: make([]*types.Type, len(d.Params))}
	for i, p := range d.Params {
		t.Params[i] = c.bare(c.parameter(p))
	}
	return t
}

func (c *checker) parameter(p *syntax.TypeName) *types.Type {
	if p.Spec.Storage != 0 {
		c.fail(p, "a parameter cannot have a storage class")
	}
	t := c.derive(c.specType(p.Spec), p.Decl.Derived)
	c.attributes(p.Spec, p.Decl, onVariable)
	switch {
	case t.Kind == types.Array:
		var q types.Qual
		if len(p.Decl.Derived) > 0 {
			q = p.Decl.Derived[0].Qual
		}
		if t = t.Elem; t.Space == types.NoSpace {
			t = c.qualified(t, 0, types.Private)
		}
		t = c.qualified(c.pointerTo(t), q, types.NoSpace)
	case t.Kind == types.Func:
		c.refuse(p, "OpenCL C has no pointers to functions")
	case t.Kind == types.Void:
		if p.Decl.Name == "" && t.Name != "" {
			c.unsupported(p, "a typedef of void for an empty list of parameters")
		}
		c.fail(p, "a parameter cannot have the type void")
	case t.Space != types.NoSpace && t.Space != types.Private:
		c.failWith(p, "Only what a pointer points to can be "+t.Space.String()+": is a '*' missing?",
			"a parameter cannot itself be in the %s address space", t.Space)
	case t.IsImage() && t.Qual&types.Access == 0:
		t = c.qualified(t, types.ReadOnly, types.NoSpace)
	}
	c.needHalf(p, t)
	t = c.qualified(t, 0, types.Private)
	p.Decl.Type = t
	p.Decl.Symbol = &syntax.Symbol{Name: p.Decl.Name, Kind: syntax.ParamSymbol, Type: t, Decl: p.Decl}
	if p.Decl.Name != "" {
		c.declare(p.Decl, p.Decl.Symbol)
	}
	return t
}
