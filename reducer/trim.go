package reducer

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// trimEdits drop qualifiers, attributes, pragmas, typedefs, prototypes and optional parts.
func trimEdits(_ *reduction, v *version) []edit {
	t := v.tree
	var edits []edit
	for _, n := range t.nodes {
		switch n := n.(type) {
		case *syntax.Attr, *syntax.Pragma, *syntax.Designator:
			edits = append(edits, t.removal(n, 0))
		case *syntax.Spec:
			edits = append(edits, t.trimSpec(n)...)
		case *syntax.Derived:
			if n.Qual != 0 {
				edits = append(edits, t.touch(n, 0, func(d *draft) { twin(d, n).Qual = 0 }))
			}
		case *syntax.Declarator:
			edits = append(edits, t.trimDeclarator(n)...)
		case *syntax.For:
			if n.Post != nil {
				edits = append(edits, t.removal(n.Post, 0))
			}
		}
	}
	return edits
}

func (t *tree) trimSpec(s *syntax.Spec) []edit {
	var edits []edit
	add := func(variant int, applies bool, trim func(*syntax.Spec)) {
		if applies {
			edits = append(edits, edit{at: atomOf(s), variant: variant, apply: func(d *draft) { trim(twin(d, s)) }})
		}
	}
	const (
		qualifiers = types.Const | types.Volatile | types.Restrict
		storage    = syntax.Static | syntax.Inline | syntax.Extern
	)
	add(0, s.Qual&qualifiers != 0, func(s *syntax.Spec) { s.Qual &^= qualifiers })
	add(1, s.Storage&storage != 0, func(s *syntax.Spec) { s.Storage &^= storage })
	add(2, s.Space != types.NoSpace, func(s *syntax.Spec) { s.Space = types.NoSpace })
	return edits
}

func (t *tree) trimDeclarator(x *syntax.Declarator) []edit {
	decl, ok := t.parent(x).(*syntax.Decl)
	switch {
	case !ok || x.Symbol == nil:
	case x.Init != nil && t.isConstant(x.Init):
		return []edit{t.removal(x.Init, 0)}
	case decl.Spec.Storage&syntax.Typedef != 0 && !definesType(decl.Spec):
		return []edit{t.touch(x, 0, func(d *draft) { d.spellOut(twin(d, decl.Spec), twin(d, x)) })}
	case isPrototype(x) && is[*syntax.Func](x.Symbol.Decl) && is[*syntax.File](t.parent(decl)):
		fn := x.Symbol.Decl
		return []edit{t.touch(x, 1, func(d *draft) {
			d.remove(x)
			d.at(decl, func(c *syntax.Cursor) { c.InsertBefore(twin(d, fn).(syntax.Stmt)) })
			d.remove(fn)
		})}
	}
	return nil
}

// spellOut puts the type that a typedef stands for in its place.
func (d *draft) spellOut(spec *syntax.Spec, alias *syntax.Declarator) {
	for s := range each[*syntax.Spec](d.nodes) {
		if s.Name == alias.Name && s != spec {
			d.spellAs(s, spec, alias)
		}
	}
}
