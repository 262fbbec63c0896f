package reducer

import (
	"iter"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// cutEdits delete functions, statements and the items of initialisers.
// Variables go of themselves with their last use.
func cutEdits(_ *reduction, v *version) []edit {
	t := v.tree
	var edits []edit
	for _, n := range t.nodes {
		switch n := n.(type) {
		case *syntax.Func:
			if len(t.tests) == 0 || !t.launched(n) {
				edits = append(edits, t.removal(n, 0))
			}
		case *syntax.InitList:
			if !t.isZeros(n) {
				edits = append(edits, t.edit(n, 0, func(d *draft) { d.put(n, zeroList()) }))
			}
		case *syntax.InitItem:
			if list := t.parent(n).(*syntax.InitList); typeOf(list).Kind != types.Struct && len(list.Items) > 1 {
				edits = append(edits, t.removal(n, 0))
			}
		case syntax.Stmt:
			if t.canCut(n) {
				edits = append(edits, t.removal(n, 0))
			}
		}
	}
	return edits
}

func (t *tree) canCut(s syntax.Stmt) bool {
	up := t.parent(s)
	switch s := s.(type) {
	case *syntax.Decl:
		return !t.typed()
	case *syntax.Pragma:
		return false
	case *syntax.Block:
		return len(s.List) > 0 && !is[*syntax.Func](up)
	case *syntax.Return:
		b, ok := up.(*syntax.Block)
		return !ok || !is[*syntax.Func](t.parent(b)) || b.List[len(b.List)-1] != s
	}
	return true
}

// unrunEdits delete the statements that never ran.
func (t *tree) unrunEdits() []edit {
	if !t.ranAll {
		return nil
	}
	ran := make([]int, len(t.nodes)+1) // how many of the first nodes did
	for i, n := range t.nodes {
		ran[i+1] = ran[i]
		if t.trace.Count(n) > 0 {
			ran[i+1]++
		}
	}
	var edits []edit
	for i := 0; i < len(t.nodes); i++ {
		s, ok := t.nodes[i].(syntax.Stmt)
		if ok && ran[t.ends[i]] == ran[i] && (is[*syntax.Func](s) || t.canCut(s)) {
			edits = append(edits, t.removal(s, 0))
			i = t.ends[i] - 1
		}
	}
	return edits
}

// declarationEdits delete variables, parameters and fields, all their uses at once.
func declarationEdits(_ *reduction, v *version) []edit {
	t := v.tree
	var edits []edit
	for x := range each[*syntax.Declarator](t.nodes) {
		if f, ok := t.fieldDeclared(x); ok {
			edits = append(edits, t.fieldRemoval(x, f))
		} else if p, ok := t.parent(x).(*syntax.TypeName); ok {
			if fn, i := t.paramIndex(p); fn != nil {
				edits = append(edits, t.paramRemoval(fn, i))
			}
		} else if decl, ok := t.parent(x).(*syntax.Decl); ok && decl.Spec.Storage&syntax.Typedef == 0 {
			edits = append(edits, t.removal(x, 0))
		}
	}
	return edits
}

// paramIndex returns the function that p is a parameter of, or nil, and p's place among them.
func (t *tree) paramIndex(p *syntax.TypeName) (*syntax.Func, int) {
	list, ok := t.parent(p).(*syntax.Derived)
	if !ok {
		return nil, 0
	}
	if fn, ok := t.parent(t.parent(list)).(*syntax.Func); ok && fn.Decl.Derived[0] == list {
		return fn, slices.Index(list.Params, p)
	}
	return nil, 0
}

func (t *tree) calls(fn *syntax.Func) iter.Seq[*syntax.Call] {
	return func(yield func(*syntax.Call) bool) {
		for _, use := range t.uses[fn.Decl.Symbol] {
			if call, ok := use.(*syntax.Call); ok && !yield(call) {
				return
			}
		}
	}
}

// paramRemoval drops a parameter from its function, prototypes, calls and tests.
func (t *tree) paramRemoval(fn *syntax.Func, i int) edit {
	p := paramsOf(fn)[i]
	return t.edit(p, 0, func(d *draft) {
		d.remove(p)
		d.dropped[atomOf(p)] = true
		for _, x := range t.prototypes(fn) {
			if params := x.Derived[0].Params; i < len(params) {
				d.remove(params[i])
			}
		}
		for call := range t.calls(fn) {
			if i < len(call.Args) {
				d.remove(call.Args[i])
			}
		}
	})
}

// fieldDeclared returns the field that x declares, unless it is reached through an anonymous member.
func (t *tree) fieldDeclared(x *syntax.Declarator) (field, bool) {
	spec, ok := t.parent(t.parent(x)).(*syntax.RecordSpec)
	if !ok || !t.typed() || x.Name == "" {
		return field{}, false
	}
	decl, ok := t.parent(t.parent(spec)).(*syntax.Decl)
	anonymous := ok && len(decl.Decls) == 0 && spec.Tag == ""
	return field{spec.Type.Record, x.Name}, !anonymous
}

// itemsFor lists the initialisers of a field.
func (t *tree) itemsFor(f field) []*syntax.InitItem {
	at, _ := f.record.Find(f.name)
	var items []*syntax.InitItem
	for _, list := range t.lists[f.record] {
		for _, item := range list.Items {
			mine := item.Offset >= at.Offset && item.Offset < at.Offset+at.Type.Size()
			if typeOf(list).Kind == types.Union {
				mine = len(item.Path) == 0 && f.record.Fields[0].Name == f.name || len(item.Path) > 0 && item.Path[0].Field == f.name
			}
			if mine {
				items = append(items, item)
			}
		}
	}
	return items
}

func (t *tree) fieldRemoval(x *syntax.Declarator, f field) edit {
	return t.edit(x, 0, func(d *draft) {
		d.remove(x)
		if decl := t.parent(x).(*syntax.Decl); len(decl.Decls) == 1 {
			d.remove(decl) // or a struct that it defines would become an anonymous member
		}
		for _, use := range t.fields[f] {
			d.broken[atomOf(use)] = true
		}
		for _, item := range t.itemsFor(f) {
			d.remove(item)
		}
	})
}

// passedRecords is the set of records that the kernels' parameters lead to.
func (t *tree) passedRecords() map[*types.Record]bool {
	passed := map[*types.Record]bool{}
	var visit func(*types.Type)
	visit = func(typ *types.Type) {
		for typ != nil && typ.Elem != nil {
			typ = typ.Elem
		}
		if typ != nil && typ.Record != nil && !passed[typ.Record] {
			passed[typ.Record] = true
			for _, f := range typ.Record.Fields {
				visit(f.Type)
			}
		}
	}
	for fn := range t.kernels() {
		for _, p := range paramsOf(fn) {
			visit(p.Decl.Type)
		}
	}
	return passed
}

func (t *tree) kernels() iter.Seq[*syntax.Func] {
	return func(yield func(*syntax.Func) bool) {
		for _, s := range t.file.Decls {
			if fn, ok := s.(*syntax.Func); ok && isKernel(fn) && !yield(fn) {
				return
			}
		}
	}
}

func (t *tree) hasKernel() bool {
	for range t.kernels() {
		return true
	}
	return false
}
