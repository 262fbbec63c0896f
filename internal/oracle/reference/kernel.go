package reference

import (
	"cmp"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A Kernel is an entry point, as a host sees it.
type Kernel struct {
	Name   string
	Func   *syntax.Func
	Params []Param
	// GroupSize is the kernel's reqd_work_group_size, or zeros.
	GroupSize [3]int
	// SubGroupSize is its intel_reqd_sub_group_size, or 0.
	SubGroupSize int
}

// A Param is a parameter of a kernel.
type Param struct {
	Name string
	Type *types.Type
	// Kind is the kind of argument that it takes, Null aside.
	Kind corpus.ArgKind
	// Elem is the type of the value or pointee. A struct or void is bytes, and an array its elements.
	Elem corpus.Type
	// Size is the bytes of the value, or of one pointee.
	Size     int
	ReadOnly bool
}

// Kernels lists the kernels that a well-typed program defines.
func (p *Program) Kernels() []Kernel {
	if !p.WellTyped {
		return nil
	}
	list := make([]Kernel, len(p.checked.Kernels))
	for i, fn := range p.checked.Kernels {
		list[i] = p.kernel(fn)
	}
	return list
}

func (p *Program) kernel(fn *syntax.Func) Kernel {
	k := Kernel{Name: fn.Decl.Name, Func: fn, GroupSize: p.required(fn, "reqd_work_group_size")}
	k.SubGroupSize = p.required(fn, "intel_reqd_sub_group_size")[0]
	for _, param := range fn.Decl.Derived[0].Params {
		k.Params = append(k.Params, paramOf(param.Decl))
	}
	return k
}

func paramOf(d *syntax.Declarator) Param {
	p := Param{Name: d.Name, Type: d.Type}
	t := d.Type
	if t.Kind == types.Pointer {
		t = t.Elem
	}
	p.Size = max(t.Size(), 1)
	for t.Kind == types.Array {
		t = t.Elem
	}
	p.Elem = corpus.Type{Scalar: cmp.Or(scalars[t.LaneKind()], corpus.UChar), Lanes: t.Lanes()}
	switch {
	case d.Type.Kind == types.Pointer && t.Space == types.Local:
		p.Kind = corpus.Local
	case d.Type.Kind == types.Pointer:
		p.Kind, p.ReadOnly = corpus.Buffer, t.Space == types.Constant || t.Qual&types.Const != 0
	case t.IsImage():
		p.Kind = corpus.Image
	case t.Kind == types.Opaque:
		p.Kind = corpus.Sampler
	}
	return p
}

var scalars = map[types.Kind]corpus.Scalar{
	types.Char: corpus.Char, types.UChar: corpus.UChar, types.Short: corpus.Short, types.UShort: corpus.UShort,
	types.Int: corpus.Int, types.UInt: corpus.UInt, types.Long: corpus.Long, types.ULong: corpus.ULong,
	types.Half: corpus.Half, types.Float: corpus.Float, types.Double: corpus.Double,
}

// required gives the arguments of one of a kernel's attributes, or zeros.
func (p *Program) required(fn *syntax.Func, attribute string) (size [3]int) {
	for _, a := range p.checked.Attributes[fn.Decl.Symbol] {
		for i := 0; a.Name == attribute && i < min(len(a.Args), 3); i++ {
			if e, ok := a.Args[i].(syntax.Expr); ok {
				if v, ok := check.Const(e); ok {
					size[i] = int(v[0].Bits)
				}
			}
		}
	}
	return size
}
