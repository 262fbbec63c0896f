package reducer

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// forwardEdits put what is stored in a variable in the place of its uses.
func forwardEdits(_ *reduction, v *version) []edit {
	t := v.tree
	var edits []edit
	add := func(e edit, ok bool) {
		if ok {
			edits = append(edits, e)
		}
	}
	for _, n := range t.nodes {
		switch n := n.(type) {
		case *syntax.Declarator:
			add(t.forwardInit(n))
		case *syntax.Block:
			for i, s := range n.List {
				if store := storeIn(s); store != nil {
					add(t.forwardStore(s, store, n.List[i+1:]))
					add(t.declareAt(s, store))
				}
			}
		}
	}
	return edits
}

// storeIn returns the assignment that s consists of, or nil.
func storeIn(s syntax.Stmt) *syntax.Assign {
	if s, ok := s.(*syntax.ExprStmt); ok {
		store, _ := s.X.(*syntax.Assign)
		return store
	}
	return nil
}

// paysToCopy reports whether n copies of x are likely to be shorter than a variable.
func (t *tree) paysToCopy(x syntax.Expr, n int) bool { return n > 0 && (n-1)*(t.size(x)-1) <= 3 }

func (t *tree) forwardInit(x *syntax.Declarator) (edit, bool) {
	uses := t.uses[x.Symbol]
	if x.Init == nil || is[*syntax.InitList](x.Init) || derives(x, types.Array) || !t.isOnlyRead(x.Symbol) ||
		!t.paysToCopy(x.Init, len(uses)) || t.holds(x, uses[0]) {
		return edit{}, false
	}
	return t.touch(x, 0, func(d *draft) {
		d.remove(x)
		d.moved = true
		for _, use := range uses {
			replace(d, use, func(syntax.Expr) syntax.Expr {
				return convert(syntax.Clone(twin(d, x).Init), typeOf(x.Init), typeOf(use))
			})
		}
	}), true
}

// lookAhead is how many statements after a store are searched for its uses.
const lookAhead = 8

func (t *tree) forwardStore(s syntax.Stmt, store *syntax.Assign, after []syntax.Stmt) (edit, bool) {
	reads := t.readsOf(store.X, after[:min(len(after), lookAhead)])
	if !t.paysToCopy(store.Y, len(reads)) {
		return edit{}, false
	}
	return t.touch(s, 0, func(d *draft) {
		d.remove(s)
		d.moved = true
		value := func() syntax.Expr {
			now := syntax.Clone(twin(d, store))
			if now.Op != types.NoOp {
				return &syntax.Binary{Op: now.Op, X: now.X, Y: now.Y}
			}
			return convert(now.Y, typeOf(store.Y), typeOf(store.X))
		}
		for _, read := range reads {
			if update, ok := t.parent(read).(*syntax.Assign); ok && update.X == read {
				d.at(update, func(c *syntax.Cursor) {
					a := c.Node().(*syntax.Assign)
					a.Op, a.Y = types.NoOp, &syntax.Binary{Op: a.Op, X: value(), Y: a.Y}
				})
			} else {
				replace(d, read, func(syntax.Expr) syntax.Expr { return value() })
			}
		}
	}), true
}

// readsOf lists where the statements read place, up to the first that changes it.
func (t *tree) readsOf(place syntax.Expr, list []syntax.Stmt) []syntax.Expr {
	var reads []syntax.Expr
	size, variable := t.size(place), variableOf(place)
	for _, s := range list {
		changed := false
		for x := range each[syntax.Expr](t.within(s)) {
			if t.size(x) != size || variableOf(x) != variable || !syntax.Equal(x, place) {
				continue
			}
			update, _ := t.parent(x).(*syntax.Assign)
			if t.isRead(x) || update != nil && update.Op != types.NoOp {
				reads = append(reads, x)
			}
			changed = changed || !t.isRead(x)
		}
		if changed {
			break
		}
	}
	return reads
}

// declareAt moves a variable's declaration down to the assignment that first names it.
func (t *tree) declareAt(s syntax.Stmt, store *syntax.Assign) (edit, bool) {
	name, ok := store.X.(*syntax.Name)
	if !ok || store.Op != types.NoOp || name.Symbol == nil || name.Symbol.Static || t.uses[name.Symbol][0] != store.X {
		return edit{}, false
	}
	x, ok := name.Symbol.Decl.(*syntax.Declarator)
	if !ok || slices.ContainsFunc(t.uses[name.Symbol][1:], func(use syntax.Expr) bool { return t.holds(s, use) }) {
		return edit{}, false
	}
	decl, ok := t.parent(x).(*syntax.Decl)
	return t.touch(s, 1, func(d *draft) {
		d.remove(x)
		replace(d, s, func(s syntax.Stmt) syntax.Stmt {
			moved := syntax.Clone(x)
			moved.Init = twin(d, store).Y
			return &syntax.Decl{Spec: syntax.Clone(decl.Spec), Decls: []*syntax.Declarator{moved}}
		})
	}), ok && !definesType(decl.Spec)
}
