package syntax

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// node prints any node but a file or a statement.
func (p *printer) node(n Node) {
	switch n := n.(type) {
	case Expr:
		p.expr(n, precComma)
	case *TypeName:
		p.typeName(n)
	case *Spec:
		p.spec(n)
	case *Declarator:
		p.declarator(n)
	case *Derived:
		p.declarator(&Declarator{Derived: []*Derived{n}})
	case *RecordSpec:
		p.record(n)
	case *EnumSpec:
		p.enum(n)
	case *Enumerator:
		p.enumerator(n)
	case *Attr:
		p.attr(n)
	case *InitItem:
		p.initItem(n)
	case *Assert:
		p.assertion(n)
	case *Arm:
		p.arm(n)
	case *Designator:
		p.designator(n)
	}
}

func commas[N Node](p *printer, list []N, write func(*printer, N)) {
	for i, n := range list {
		if i > 0 {
			p.soft(",")
		}
		write(p, n)
	}
}

func (p *printer) decl(d *Decl) {
	p.spec(d.Spec)
	if len(d.Decls) > 0 {
		p.text(" ")
	}
	commas(p, d.Decls, (*printer).declarator)
	p.text(";")
}

func (p *printer) function(f *Func) {
	spec, decl := *f.Spec, *f.Decl
	spec.Attrs, decl.Attrs = slices.Concat(spec.Attrs, decl.Attrs), nil
	p.spec(&spec)
	p.text(" ")
	p.declarator(&decl)
	p.text(" ")
	p.braces(f.Body.List, 1)
}

func (p *printer) typeName(t *TypeName) {
	p.spec(t.Spec)
	if t.Decl.Name != "" || len(t.Decl.Derived) > 0 && (t.Decl.Derived[0].Kind != types.Array || len(t.Decl.Derived) > 1) {
		p.text(" ")
	}
	p.declarator(t.Decl)
}

var storageNames = [...]string{"typedef ", "extern ", "static ", "inline ", "kernel "}

func (p *printer) spec(s *Spec) {
	if len(s.Attrs) > 0 {
		p.attrs(s.Attrs)
		p.soft("")
	}
	for i, name := range storageNames {
		if s.Storage&(1<<i) != 0 {
			p.text(name)
		}
	}
	p.qualifiers(s.Space, s.Qual)
	switch {
	case s.Record != nil:
		p.record(s.Record)
	case s.Enum != nil:
		p.enum(s.Enum)
	case s.Assert != nil:
		p.assertion(s.Assert)
	case s.TypeOf != nil:
		p.text("__typeof__(")
		p.node(s.TypeOf)
		p.text(")")
	default:
		p.text(s.Name)
	}
}

func (p *printer) assertion(a *Assert) {
	p.text("_Static_assert(")
	p.expr(a.Cond, precCond)
	if a.Message != "" {
		p.soft(",")
		p.text(a.Message)
	}
	p.text(")")
}

func (p *printer) qualifiers(s types.Space, q types.Qual) {
	if s != types.NoSpace {
		p.text(s.String())
		p.text(" ")
	}
	if q != 0 {
		p.text(q.String())
		p.text(" ")
	}
}

// tagged prints a struct, union or enum up to its body.
func (p *printer) tagged(keyword string, attrs []*Attr, tag string) {
	p.text(keyword)
	p.trailingAttrs(attrs)
	if tag != "" {
		p.text(" ")
		p.text(tag)
	}
}

func (p *printer) record(r *RecordSpec) {
	keyword := "struct"
	if r.Union {
		keyword = "union"
	}
	p.tagged(keyword, r.Attrs, r.Tag)
	if r.Defines {
		fields := make([]Stmt, len(r.Fields))
		for i, f := range r.Fields {
			fields[i] = f
		}
		p.text(" ")
		p.braces(fields, len(fields))
	}
}

func (p *printer) enum(e *EnumSpec) {
	p.tagged("enum", e.Attrs, e.Tag)
	if e.Defines {
		p.text(" { ")
		commas(p, e.Items, (*printer).enumerator)
		p.text(" }")
	}
}

func (p *printer) enumerator(e *Enumerator) {
	p.text(e.Name)
	if e.Value != nil {
		p.text(" = ")
		p.expr(e.Value, precCond)
	}
}

func (p *printer) attrs(list []*Attr) {
	p.text("__attribute__((")
	commas(p, list, (*printer).attr)
	p.text("))")
}

func (p *printer) trailingAttrs(list []*Attr) {
	if len(list) > 0 {
		p.text(" ")
		p.attrs(list)
	}
}

func (p *printer) attr(a *Attr) {
	p.text(a.Name)
	if len(a.Args) == 0 {
		return
	}
	p.text("(")
	commas(p, a.Args, func(p *printer, arg Node) {
		if x, ok := arg.(Expr); ok {
			p.item(x)
		} else {
			p.node(arg)
		}
	})
	p.text(")")
}

func (p *printer) declarator(d *Declarator) {
	grouped := func(i int) bool { return i > 0 && d.Derived[i-1].Kind == types.Pointer }
	for i, part := range slices.Backward(d.Derived) {
		if part.Kind == types.Pointer {
			p.text("*")
			p.qualifiers(part.Space, part.Qual)
		} else if grouped(i) {
			p.text("(")
		}
	}
	if last := len(p.buf) - 1; d.Name == "" && last > p.line && p.buf[last] == ' ' && last != p.gap {
		p.buf = p.buf[:last]
	}
	p.text(d.Name)
	for i, part := range d.Derived {
		if part.Kind != types.Pointer {
			if grouped(i) {
				p.text(")")
			}
			p.suffix(part)
		}
	}
	p.trailingAttrs(d.Attrs)
	if d.Init != nil {
		p.text(" = ")
		p.item(d.Init)
	}
}

func (p *printer) suffix(d *Derived) {
	if d.Kind == types.Array {
		p.text("[")
		p.qualifiers(types.NoSpace, d.Qual)
		if d.Len != nil {
			p.item(d.Len)
		}
		p.text("]")
		return
	}
	p.text("(")
	commas(p, d.Params, (*printer).typeName)
	if len(d.Params) == 0 {
		p.text("void")
	} else if d.Variadic {
		p.text(", ...")
	}
	p.text(")")
}

func (p *printer) initItem(item *InitItem) {
	for _, d := range item.Path {
		p.designator(d)
	}
	if len(item.Path) > 0 {
		p.text(" = ")
	}
	p.item(item.Value)
}

func (p *printer) designator(d *Designator) {
	if d.Field != "" {
		p.text("." + d.Field)
		return
	}
	p.text("[")
	p.expr(d.Index, precCond)
	p.text("]")
}
