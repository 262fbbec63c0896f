package reducer

import (
	"cmp"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A slot is a variable, a parameter or a field, with all that has to change if its type does.
type slot struct {
	decls   []*syntax.Declarator // the prototypes' too
	uses    []syntax.Expr
	sources []syntax.Expr // initialisers and arguments
}

// flattenEdits turn arrays, pointers and structs into the scalars that they hold.
func flattenEdits(_ *reduction, v *version) []edit {
	t := v.tree
	if !t.typed() {
		return nil
	}
	var edits []edit
	for x := range each[*syntax.Declarator](t.nodes) {
		s, ok := t.slotOf(x)
		switch {
		case !ok:
		case derives(x, types.Array):
			edits = append(edits, t.touch(x, 0, func(d *draft) { t.dropDimension(d, s) }))
		case derives(x, types.Pointer):
			edits = append(edits, t.touch(x, 1, func(d *draft) { t.dropPointer(d, s) }))
		case t.canSplit(x):
			edits = append(edits, t.touch(x, 2, func(d *draft) { t.split(d, x) }))
		}
	}
	for spec := range each[*syntax.RecordSpec](t.nodes) {
		if len(spec.Fields) == 1 && len(spec.Fields[0].Decls) == 1 && !definesType(spec.Fields[0].Spec) {
			edits = append(edits, t.touch(spec, 0, func(d *draft) { t.unbox(d, spec) }))
		}
	}
	return edits
}

func (t *tree) slotOf(x *syntax.Declarator) (slot, bool) {
	s := slot{decls: []*syntax.Declarator{x}, uses: t.uses[x.Symbol]}
	if f, ok := t.fieldDeclared(x); ok {
		for _, m := range t.fields[f] {
			s.uses = append(s.uses, m)
		}
		for _, item := range t.itemsFor(f) {
			s.sources = append(s.sources, item.Value)
		}
		return s, true
	}
	if p, ok := t.parent(x).(*syntax.TypeName); ok {
		fn, i := t.paramIndex(p)
		if fn == nil || isKernel(fn) || derives(x, types.Array) {
			return s, false
		}
		for _, proto := range t.prototypes(fn) {
			if params := proto.Derived[0].Params; i < len(params) && len(params[i].Decl.Derived) > 0 {
				s.decls = append(s.decls, params[i].Decl)
			}
		}
		for call := range t.calls(fn) {
			s.sources = append(s.sources, call.Args[i])
		}
		return s, true
	}
	if x.Init != nil {
		s.sources = append(s.sources, x.Init)
	}
	return s, x.Symbol != nil && x.Symbol.Kind == syntax.VarSymbol
}

// peel takes the outermost array or pointer off a slot's type.
func (s slot) peel(d *draft) {
	for _, x := range s.decls {
		d.remove(x.Derived[0])
	}
}

// dropDimension makes an array's elements one.
func (t *tree) dropDimension(d *draft, s slot) {
	s.peel(d)
	read := 0 // the element whose initialiser is kept
	for _, use := range slices.Backward(s.uses) {
		if index, ok := t.parent(use).(*syntax.Index); ok && index.X == use {
			replace(d, index, func(index *syntax.Index) syntax.Expr { return index.X })
			if v := t.valueOf(index.Index); len(v) == 1 && t.isRead(index) {
				read = int(v[0].Bits)
			}
		} else if t.isRead(use) {
			replace(d, use, address)
		}
	}
	for _, source := range s.sources {
		replace(d, source, func(x syntax.Expr) syntax.Expr {
			list, ok := x.(*syntax.InitList)
			if !ok || read < 0 || read >= len(list.Items) {
				return zero(s.decls[0].Type.Elem)
			}
			return list.Items[read].Value
		})
	}
}

// dropPointer makes a pointer hold what it pointed to.
func (t *tree) dropPointer(d *draft, s slot) {
	s.peel(d)
	pointee := s.decls[0].Type.Elem
	load := func(source syntax.Expr) {
		replace(d, source, func(x syntax.Expr) syntax.Expr {
			if t.isConstant(source) {
				return zero(pointee)
			}
			return deref(x)
		})
	}
	for _, source := range s.sources {
		load(source)
	}
	for _, use := range s.uses {
		switch up := t.parent(use).(type) {
		case *syntax.Assign:
			if up.X == use {
				load(up.Y)
				continue
			}
		case *syntax.Unary:
			if up.Op == types.Addr {
				replace(d, up, func(u *syntax.Unary) syntax.Expr { return u.X })
				continue
			}
		case *syntax.Index:
			if up.X == use {
				replace(d, up, func(index *syntax.Index) syntax.Expr { return index.X })
				continue
			}
		}
		replace(d, use, address) // the cleanups then make x of *&x
	}
}

// canSplit reports whether x is a struct variable that is only ever used a field at a time.
func (t *tree) canSplit(x *syntax.Declarator) bool {
	decl, ok := t.parent(x).(*syntax.Decl)
	if !ok || x.Symbol == nil || !x.Type.IsRecord() || definesType(decl.Spec) || x.Init != nil && !is[*syntax.InitList](x.Init) {
		return false
	}
	up := t.parent(decl)
	return (is[*syntax.Block](up) || is[*syntax.File](up)) &&
		!slices.ContainsFunc(t.uses[x.Symbol], func(use syntax.Expr) bool { return !is[*syntax.Member](t.parent(use)) })
}

// split makes a variable of each field of x that is used.
func (t *tree) split(d *draft, x *syntax.Declarator) {
	names := map[string]string{}
	var decls []syntax.Stmt
	for _, use := range t.uses[x.Symbol] {
		m := t.parent(use).(*syntax.Member)
		if names[m.Name] == "" {
			names[m.Name] = d.freshName(m.Name)
			f, _ := x.Type.Record.Find(m.Name)
			decls = append(decls, syntax.Declare(f.Type.Qualified(x.Type.Qual, x.Type.Space), names[m.Name], t.initOf(x, f)))
		}
		d.put(m, syntax.Ident(names[m.Name]))
	}
	d.remove(x)
	d.at(t.parent(x), func(c *syntax.Cursor) {
		for _, decl := range decls {
			c.InsertBefore(decl)
		}
	})
}

// initOf returns a copy of what initialises one field of x, or nil if nothing does.
func (t *tree) initOf(x *syntax.Declarator, f types.Field) syntax.Expr {
	if x.Init == nil {
		return nil
	}
	for _, item := range t.itemsFor(field{x.Type.Record, f.Name}) {
		if t.parent(item) == x.Init && (is[*syntax.InitList](item.Value) || f.Type.Kind != types.Array && !f.Type.IsRecord()) {
			return syntax.Clone(item.Value)
		}
	}
	return zero(f.Type)
}

// unbox puts the type of a record's only field in the record's place.
func (t *tree) unbox(d *draft, spec *syntax.RecordSpec) {
	inner := spec.Fields[0]
	record := spec.Type.Record
	for s := range each[*syntax.Spec](t.nodes) {
		if s.Record != nil && s.Record.Type != nil && s.Record.Type.Record == record && !t.holds(spec, s) {
			d.spellAs(s, inner.Spec, inner.Decls[0])
		}
	}
	for _, use := range t.fields[field{record, inner.Decls[0].Name}] {
		replace(d, use, func(m *syntax.Member) syntax.Expr {
			if m.Arrow {
				return deref(m.X)
			}
			return m.X
		})
	}
	for _, list := range t.lists[record] {
		replace(d, list, func(list *syntax.InitList) syntax.Expr {
			if len(list.Items) != 1 || is[*syntax.CompoundLit](t.parent(list)) || isZero(list.Items[0].Value) && len(inner.Decls[0].Derived) > 0 {
				return nil
			}
			return list.Items[0].Value
		})
	}
}

// spellAs puts the type that spec and x declare in the place of the one that s names.
func (d *draft) spellAs(s, spec *syntax.Spec, x *syntax.Declarator) {
	own, with := twin(d, s), syntax.Clone(spec)
	own.Name, own.Record, own.Enum, own.TypeOf = with.Name, with.Record, with.Enum, with.TypeOf
	own.Qual, own.Space = own.Qual|with.Qual, cmp.Or(with.Space, own.Space)
	syntax.Children(d.parent(own), func(n syntax.Node) {
		if declared, ok := n.(*syntax.Declarator); ok {
			declared.Derived = append(declared.Derived, syntax.Clone(x).Derived...)
		}
	})
}
