package reducer

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// hoistEdits put a part of a statement or an expression in its place. Each goes one
// level down, and those of one batch join up, so a deep nest is halved by one test.
func hoistEdits(_ *reduction, v *version) []edit {
	t := v.tree
	l := t.newLiveness()
	var edits []edit
	for _, n := range t.nodes {
		switch n := n.(type) {
		case syntax.Stmt:
			edits = append(edits, t.unwrappings(n, l)...)
		case syntax.Expr:
			edits = append(edits, t.hoistings(n, l)...)
		}
	}
	return edits
}

func (t *tree) unwrappings(s syntax.Stmt, l *liveness) []edit {
	var edits []edit
	for i, other := range []bool{false, true} {
		if body := branch(s, other); body != nil && !isEmpty(body) {
			edits = append(edits, t.unwrapping(s, body, i))
		}
	}
	if head := condition(s); head != nil && !l.isPure(head) {
		e := t.edit(s, 2, func(d *draft) {
			replace(d, s, func(s syntax.Stmt) syntax.Stmt { return &syntax.ExprStmt{X: condition(s)} })
		})
		e.kept = t.extent(head)
		edits = append(edits, e)
	}
	return edits
}

// branch returns the statement under s, or an if's other one; nil if there is none.
func branch(s syntax.Stmt, other bool) syntax.Stmt {
	if s, ok := s.(*syntax.If); ok && other {
		return s.Else
	}
	if other {
		return nil
	}
	switch s := s.(type) {
	case *syntax.If:
		return s.Then
	case *syntax.For:
		return s.Body
	case *syntax.While:
		return s.Body
	case *syntax.Switch:
		return s.Body
	case *syntax.Case:
		return s.Body
	case *syntax.Labeled:
		return s.Body
	}
	return nil
}

func condition(s syntax.Stmt) syntax.Expr {
	switch s := s.(type) {
	case *syntax.If:
		return s.Cond
	case *syntax.For:
		return s.Cond
	case *syntax.While:
		return s.Cond
	case *syntax.Switch:
		return s.Tag
	}
	return nil
}

// unwrapping puts body, a branch of s, in the place of s. A loop runs once.
func (t *tree) unwrapping(s, body syntax.Stmt, variant int) edit {
	other := body != branch(s, false)
	e := t.edit(s, variant, func(d *draft) {
		if isLoop(s) || is[*syntax.Switch](s) {
			t.dropJumps(d, s)
		}
		d.at(s, func(c *syntax.Cursor) {
			var list []syntax.Stmt
			if loop, ok := c.Node().(*syntax.For); ok && loop.Init != nil {
				list = append(list, loop.Init)
			}
			if body := branch(c.Node().(syntax.Stmt), other); body != nil {
				list = append(list, body)
			}
			d.splice(c, list)
		})
	})
	e.kept = t.extent(body)
	return e
}

// dropJumps takes out the breaks, continues and cases that belong to s.
func (t *tree) dropJumps(d *draft, s syntax.Stmt) {
	for n := range each[syntax.Stmt](t.within(s)) {
		switch n := n.(type) {
		case *syntax.Break, *syntax.Continue:
			if t.exited(n, is[*syntax.Break](n)) == s {
				d.remove(n)
			}
		case *syntax.Case:
			if syntax.Stmt(enclosing[*syntax.Switch](t, n)) == s {
				replace(d, n, func(n *syntax.Case) syntax.Stmt { return n.Body })
			}
		}
	}
}

func (t *tree) hoistings(x syntax.Expr, l *liveness) []edit {
	if !t.isRead(x) {
		return nil
	}
	whole := is[*syntax.ExprStmt](t.parent(x))
	parts := t.partsThat(x, func(part syntax.Expr) bool {
		if whole {
			return !l.isPure(part)
		}
		return fits(typeOf(part), typeOf(x)) && t.isRead(part) && (!is[*syntax.Literal](part) || t.isConstant(x))
	})
	slices.SortStableFunc(parts, func(a, b syntax.Expr) int { return t.size(b) - t.size(a) })
	var edits []edit
	for _, part := range parts {
		e := t.edit(x, int(atomOf(part)), func(d *draft) { t.hoist(d, x, part) })
		e.kept = t.extent(part)
		edits = append(edits, e)
	}
	if a, ok := x.(*syntax.Assign); ok && a.Op != types.NoOp {
		edits = append(edits, t.touch(x, 0, func(d *draft) { twin(d, a).Op = types.NoOp }))
	}
	return edits
}

// maxHoistDepth bounds how far below an expression a part that suits is looked for.
const maxHoistDepth = 4

// partsThat lists the outermost expressions under x that suit.
func (t *tree) partsThat(x syntax.Expr, suits func(syntax.Expr) bool) []syntax.Expr {
	var parts []syntax.Expr
	level := operands(x)
	for range maxHoistDepth {
		var below []syntax.Expr
		for _, part := range level {
			if suits(part) {
				parts = append(parts, part)
			} else {
				below = append(below, operands(part)...)
			}
		}
		level = below
	}
	return parts
}

func (t *tree) hoist(d *draft, x, part syntax.Expr) {
	d.at(x, func(c *syntax.Cursor) {
		y := d.lifted[atomOf(part)]
		if y == nil {
			y = twin(d, part)
		}
		d.lifted[atomOf(x)] = y
		from, to := typeOf(y), typeOf(x)
		if out := t.soleOutput(x); out != nil && canPass(from) {
			twin(d, out).Spec.Name = plain(from).String()
			c.Replace(y)
		} else if is[*syntax.Cast](x) && y == twin(d, part) {
			c.Replace(y)
		} else if y = fit(y, from, to, c.Parent()); y != nil {
			c.Replace(y)
		}
	})
}

// soleOutput returns the buffer that x is stored to, if nothing else uses it: its type is then free to follow x's.
func (t *tree) soleOutput(x syntax.Expr) *syntax.TypeName {
	store, ok := t.parent(x).(*syntax.Assign)
	if !ok || store.Y != x || !is[*syntax.Index](store.X) && !isUnary(store.X, types.Deref) || !typeOf(store.X).IsNumeric() {
		return nil
	}
	name, ok := operands(store.X)[0].(*syntax.Name)
	if !ok || !t.typed() || name.Symbol.Kind != syntax.ParamSymbol || len(t.uses[name.Symbol]) != 1 {
		return nil
	}
	p, ok := t.parent(name.Symbol.Decl).(*syntax.TypeName)
	if !ok || p.Spec.Name == "" || len(p.Decl.Derived) != 1 || !t.isEntry(enclosing[*syntax.Func](t, p)) {
		return nil
	}
	return p
}
