package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func (f *finder) dropRestrict(n syntax.Node) {
	d, ok := n.(*syntax.Declarator)
	if !ok || len(d.Derived) == 0 || d.Derived[0].Kind != types.Pointer || d.Derived[0].Qual&types.Restrict == 0 {
		return
	}
	f.add(d, "restrict", "drop restrict from "+cmp.Or(d.Name, "a parameter"), replacing(d.Derived[0], func(*writer) string {
		rest := strings.TrimSpace(d.Derived[0].Space.String() + " " + (d.Derived[0].Qual &^ types.Restrict).String())
		return "*" + rest
	}))
}

// maxLeaves bounds the assignments that one initialiser or copy becomes.
const maxLeaves = 256

// A leaf is a part of an object that is assigned in one step.
type leaf struct {
	path   string // as ".a[2]"
	offset int
	typ    *types.Type
}

// leaves lists the scalars, vectors and unions in an object of type t. It
// reports false if there are too many, or one cannot be assigned.
func (l leaf) leaves(list []leaf) ([]leaf, bool) {
	ok := l.typ.Qual&types.Const == 0 || l.path == ""
	switch l.typ.Kind {
	case types.Array:
		elem := l.typ.Elem
		if l.typ.Qual&types.Const != 0 && l.path == "" {
			elem = elem.Unqualified()
		}
		for i := 0; ok && i < l.typ.Len; i++ {
			list, ok = leaf{fmt.Sprintf("%s[%d]", l.path, i), l.offset + i*elem.Size(), elem}.leaves(list)
		}
	case types.Struct:
		for _, field := range l.typ.Record.Fields {
			if ok = ok && field.Name != ""; ok {
				list, ok = leaf{l.path + "." + field.Name, l.offset + field.Offset, field.Type}.leaves(list)
			}
		}
	default:
		list = append(list, l)
	}
	return list, ok && len(list) <= maxLeaves
}

// split turns what sets a whole aggregate into assignments to its parts.
func (f *finder) split(n syntax.Node) {
	if d, ok := n.(*syntax.Decl); ok && is[*syntax.Block](f.parent(1)) && !contains(d.Spec, definesType) {
		f.splitInitialisers(d)
	} else if a := f.plainAssignment(n); a != nil {
		f.splitCopy(n, a)
	}
}

func definesType(n syntax.Node) bool {
	record, isRecord := n.(*syntax.RecordSpec)
	enum, isEnum := n.(*syntax.EnumSpec)
	return isRecord && record.Defines || isEnum && enum.Defines
}

func (f *finder) splitCopy(statement syntax.Node, a *syntax.Assign) {
	t := a.X.Info().Type
	if t.Kind != types.Struct || !a.Y.Info().LValue || !repeatable(a.X) || !repeatable(a.Y) ||
		contains(a, isIndexed) || contains(a, isIndirect) {
		return
	}
	if parts, ok := (leaf{typ: t}).leaves(nil); ok && !slices.ContainsFunc(parts, leaf.isHalf) {
		f.replace(statement, "copy", "copy the struct member by member", func(w *writer) string {
			return "{ " + joined(len(parts), " ", func(i int) string {
				return w.operand(a.X) + parts[i].path + " = " + w.operand(a.Y) + parts[i].path + ";"
			}) + " }"
		})
	}
}

func (l leaf) isHalf() bool { return l.typ.LaneKind() == types.Half }

// isIndirect reports whether n reads a pointer out of an aggregate, which a
// store to part of that might change.
func isIndirect(n syntax.Node) bool {
	e, ok := n.(syntax.Expr)
	return ok && (is[*syntax.Member](n) || is[*syntax.Index](n)) && e.Info().Type.Kind == types.Pointer
}

// An assignment sets a leaf to a value, or to zero if that is nil.
type assignment struct {
	leaf
	value syntax.Expr
}

// assignmentsFor returns what does the work of d's initialiser, or nil.
func assignmentsFor(d *syntax.Declarator) []assignment {
	list, ok := d.Init.(*syntax.InitList)
	if !ok || d.Symbol.Static || d.Type.Space != types.Private || d.Type.Kind != types.Array && d.Type.Kind != types.Struct {
		return nil
	}
	parts, ok := leaf{typ: d.Type}.leaves(nil)
	if !ok || slices.ContainsFunc(parts, func(l leaf) bool { return l.typ.Kind == types.Union || l.typ.Kind == types.Opaque || l.isHalf() }) {
		return nil
	}
	result := make([]assignment, len(parts))
	for i, part := range parts {
		result[i].leaf = part
	}
	if !place(result, list, 0) {
		return nil
	}
	return result
}

// place gives each value in list to its leaf. It reports false if one sets
// more or less than a leaf, or overrides another.
func place(assignments []assignment, list *syntax.InitList, offset int) bool {
	for _, item := range list.Items {
		at := offset + item.Offset
		if inner, ok := item.Value.(*syntax.InitList); ok {
			if len(item.Path) > 0 && slices.ContainsFunc(assignments, func(a assignment) bool { return a.offset >= at && a.value != nil }) ||
				!place(assignments, inner, at) {
				return false
			}
			continue
		}
		i, used := slices.IndexFunc(assignments, func(a assignment) bool { return a.offset == at }), item.Value.Info().Used
		if i < 0 || used == nil || assignments[i].value != nil || !types.Identical(used, assignments[i].typ.Unqualified()) {
			return false
		}
		assignments[i].value = item.Value
	}
	return true
}

func (f *finder) splitInitialisers(decl *syntax.Decl) {
	plans := make([][]assignment, len(decl.Decls))
	for i, d := range decl.Decls {
		// Const can be dropped only where it is written.
		if d.Init != nil && (d.Type.Qual&types.Const == 0 || decl.Spec.Qual&types.Const != 0 && !slices.ContainsFunc(d.Derived, isPointer)) {
			plans[i] = assignmentsFor(d)
		}
	}
	first := slices.IndexFunc(plans, func(plan []assignment) bool { return plan != nil })
	if first < 0 {
		return
	}
	f.replace(decl, "initialiser", "set "+decl.Decls[first].Name+" by assignments, not by an initialiser", func(w *writer) string {
		return joined(len(plans), w.newline(decl), func(i int) string {
			if plans[i] == nil {
				return w.text(decl.Spec) + " " + w.text(decl.Decls[i]) + ";"
			}
			return uninitialised(decl.Spec, decl.Decls[i]) + w.newline(decl) + w.assignments(decl.Decls[i].Name, plans[i])
		})
	})
}

func isPointer(d *syntax.Derived) bool { return d.Kind == types.Pointer }

// uninitialised declares d so that it can be assigned to.
func uninitialised(spec *syntax.Spec, d *syntax.Declarator) string {
	s, bare := *spec, *d
	if !slices.ContainsFunc(d.Derived, isPointer) {
		s.Qual &^= types.Const
	}
	bare.Init, bare.Derived = nil, slices.Clone(d.Derived)
	if len(d.Derived) > 0 && d.Derived[0].Len == nil {
		bare.Derived[0] = &syntax.Derived{Kind: types.Array, Len: syntax.Int(d.Type.Len)}
	}
	return strings.TrimSpace(syntax.Print(&syntax.Decl{Spec: &s, Decls: []*syntax.Declarator{&bare}}))
}

func (w *writer) assignments(name string, list []assignment) string {
	return joined(len(list), " ", func(i int) string {
		if list[i].value == nil {
			return name + list[i].path + " = 0;"
		}
		return name + list[i].path + " = " + w.item(list[i].value) + ";"
	})
}

// computeTable replaces a table in constant memory, which is only ever indexed, by a function.
func (f *finder) computeTable(n syntax.Node) {
	decl, ok := n.(*syntax.Decl)
	if !ok || len(f.path) > 0 || len(decl.Decls) != 1 || contains(decl.Spec, definesType) {
		return
	}
	d := decl.Decls[0]
	list, ok := d.Init.(*syntax.InitList)
	if !ok || d.Type.Kind != types.Array || d.Type.Space != types.Constant || len(list.Items) != d.Type.Len || d.Type.Len > maxLeaves {
		return
	}
	elem, what := d.Type.Elem.Unqualified(), "table"
	if elem.Kind == types.Pointer {
		what += " pointer"
	}
	irregular := func(item *syntax.InitItem) bool { return item.Path != nil || is[*syntax.InitList](item.Value) }
	if !isNumber(elem) && elem.Kind != types.Pointer || slices.ContainsFunc(list.Items, irregular) {
		return
	}
	edits := []edit{replacing(decl, func(w *writer) string {
		cases := joined(len(list.Items)-1, "", func(i int) string { return fmt.Sprintf("  case %d: return %s;\n", i, w.item(list.Items[i].Value)) })
		return fmt.Sprintf("%s(size_t index) {\n  switch (index) {\n%s  default: return %s;\n  }\n}",
			declaration(elem, d.Name), cases, w.item(list.Items[len(list.Items)-1].Value))
	})}
	for _, u := range f.usesOf(d.Symbol) {
		index, ok := u.parent().(*syntax.Index)
		if !ok || index.X != u.node || index.Info().Used == nil {
			return
		}
		edits = append(edits, replacing(index, func(w *writer) string { return w.call(d.Name, index.Index) }))
	}
	f.add(decl, what, "turn the table "+d.Name+" into a function", edits...)
}
