package reducer

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A cleanup is an edit that keeps the meaning and that any compiler would make for itself,
// such as dropping dead code. Cleanups hardly ever lose a failure, so each candidate gets
// those that its own edits bring about for no test of their own.

// allCleanups lists the cleanups that t has left undone, those within dead functions included.
func (t *tree) allCleanups() []edit {
	if t.undone != nil {
		return t.cleanups
	}
	t.undone = map[key]bool{}
	for more := true; more; {
		more = false
		for _, e := range t.cleanupsBut(t.undone) {
			t.cleanups = append(t.cleanups, e)
			t.undone[key{at: e.at, variant: e.variant}] = true
			more = more || e.variant == deadCleanup
		}
	}
	return t.cleanups
}

// The variants of cleanups.
const (
	deadCleanup = iota
	otherCleanup
)

func cleanupEdits(_ *reduction, v *version) []edit { return v.tree.allCleanups() }

// cleanupsBut lists the cleanups at the nodes that are not spared, dead code first.
func (t *tree) cleanupsBut(spared map[key]bool) []edit {
	l := t.newLiveness()
	var edits []edit
	dead := make([]bool, len(t.nodes))
	for _, n := range l.dead(spared) {
		edits = append(edits, t.removal(n, deadCleanup))
		dead[t.places[atomOf(n)]] = true
	}
	c := &cleaner{liveness: l, gotos: map[string]bool{}, passed: t.passedRecords()}
	for g := range each[*syntax.Goto](t.nodes) {
		c.gotos[g.Label] = true
	}
	for i := 0; i < len(t.nodes); i++ {
		if dead[i] {
			i = t.ends[i] - 1
		} else if e, ok := c.cleanup(t.nodes[i]); ok && !spared[key{at: e.at, variant: otherCleanup}] {
			e.variant = otherCleanup
			edits = append(edits, e)
		}
	}
	return edits
}

type cleaner struct {
	*liveness
	gotos  map[string]bool
	passed map[*types.Record]bool // the records whose layout the host knows
}

func (c *cleaner) cleanup(n syntax.Node) (edit, bool) {
	switch n := n.(type) {
	case *syntax.Func:
		return c.dropResult(n)
	case *syntax.TypeName:
		return c.dropUnusedParam(n)
	case *syntax.Declarator:
		return c.dropUnusedDeclarator(n)
	case *syntax.InitItem:
		return c.dropZeroItem(n)
	case syntax.Stmt:
		return c.simplifyStmt(n)
	case syntax.Expr:
		if c.typed() {
			return c.simplifyExpr(n)
		}
	}
	return edit{}, false
}

// dropResult makes a function void if no caller wants its result.
func (c *cleaner) dropResult(fn *syntax.Func) (edit, bool) {
	calls := c.uses[fn.Decl.Symbol]
	if fn.Spec.Name == "void" && len(fn.Decl.Derived) == 1 || fn.Decl.Name == "main" ||
		slices.ContainsFunc(calls, func(x syntax.Expr) bool { return !is[*syntax.ExprStmt](c.parent(x)) }) {
		return edit{}, false
	}
	for ret := range each[*syntax.Return](c.within(fn)) {
		if len(calls) == 0 && ret.X != nil && !c.isConstant(ret.X) {
			return edit{}, false // nothing calls it, so its result is what it is compiled for
		}
	}
	return c.voiding(fn)
}

func (t *tree) voiding(fn *syntax.Func) (edit, bool) {
	if definesType(fn.Spec) {
		return edit{}, false
	}
	return t.touch(fn, 0, func(d *draft) {
		void := func(spec *syntax.Spec, x *syntax.Declarator) {
			*spec = syntax.Spec{Span: spec.Span, Storage: spec.Storage, Attrs: spec.Attrs, Name: "void"}
			x.Derived = x.Derived[:1]
		}
		void(twin(d, fn.Spec), twin(d, fn.Decl))
		for _, x := range t.prototypes(fn) {
			void(twin(d, t.parent(x).(*syntax.Decl).Spec), twin(d, x))
		}
		for ret := range each[*syntax.Return](t.within(fn)) {
			d.at(ret, func(c *syntax.Cursor) {
				if r := c.Node().(*syntax.Return); r.X != nil {
					c.InsertBefore(&syntax.ExprStmt{X: r.X})
					r.X = nil
				}
			})
		}
	}), true
}

func (c *cleaner) dropUnusedParam(p *syntax.TypeName) (edit, bool) {
	fn, i := c.paramIndex(p)
	if fn == nil || len(c.uses[p.Decl.Symbol]) > 0 {
		return edit{}, false
	}
	for call := range c.calls(fn) {
		if i >= len(call.Args) || !c.isPure(call.Args[i]) {
			return edit{}, false
		}
	}
	return c.paramRemoval(fn, i), true
}

// dropUnusedDeclarator drops a field that is never named, and a prototype that comes too late to matter.
func (c *cleaner) dropUnusedDeclarator(x *syntax.Declarator) (edit, bool) {
	if f, ok := c.fieldDeclared(x); ok {
		unused := len(c.fields[f]) == 0 && !c.passed[f.record] && x.Name != c.keptField(f.record)
		return c.fieldRemoval(x, f), unused
	}
	if isPrototype(x) && x.Symbol != nil && is[*syntax.Decl](c.parent(x)) {
		fn, ok := x.Symbol.Decl.(*syntax.Func)
		uses := c.uses[x.Symbol]
		return c.removal(x, 0), ok && (len(uses) == 0 || c.extent(fn).from < c.extent(uses[0]).from)
	}
	return edit{}, false
}

// keptField names the field that keeps a record from becoming empty, if none is used.
func (t *tree) keptField(r *types.Record) string {
	smallest := r.Fields[0]
	for _, f := range r.Fields {
		if len(t.fields[field{r, f.Name}]) > 0 {
			return ""
		}
		if f.Type.Size() < smallest.Type.Size() {
			smallest = f
		}
	}
	return smallest.Name
}

// dropZeroItem drops the zeros that end an initialiser.
func (c *cleaner) dropZeroItem(item *syntax.InitItem) (edit, bool) {
	list := c.parent(item).(*syntax.InitList)
	n := len(list.Items)
	if item != list.Items[n-1] {
		return edit{}, false
	}
	if x, ok := c.parent(list).(*syntax.Declarator); ok && derives(x, types.Array) && x.Derived[0].Len == nil {
		return edit{}, false
	}
	for n > 1 && c.isZeros(list.Items[n-1].Value) {
		n--
	}
	e := c.edit(item, 0, func(d *draft) {
		for _, zero := range list.Items[n:] {
			d.remove(zero)
		}
	})
	return e, n < len(list.Items) && typeOf(list).Kind != types.Vector
}

func (t *tree) isZeros(x syntax.Expr) bool {
	return t.isConstant(x) && !slices.ContainsFunc(t.within(x), func(n syntax.Node) bool {
		l, ok := n.(*syntax.Literal)
		return ok && (l.Bits != 0 || l.Kind == syntax.StringLit || l.Info().Type == nil) || is[*syntax.Unary](n) || is[*syntax.Binary](n)
	})
}

func (c *cleaner) simplifyStmt(s syntax.Stmt) (edit, bool) {
	up := c.parent(s)
	switch s := s.(type) {
	case *syntax.Block:
		if is[*syntax.Block](up) && !slices.ContainsFunc(s.List, func(s syntax.Stmt) bool { return is[*syntax.Pragma](s) }) {
			return c.touch(s, 0, func(d *draft) {
				d.at(s, func(c *syntax.Cursor) { d.splice(c, c.Node().(*syntax.Block).List) })
			}), true
		}
		if branch, ok := up.(*syntax.If); ok && branch.Else == s && len(s.List) == 0 {
			return c.removal(s, 0), true
		}
		return c.unbracing(s)
	case *syntax.Decl:
		return c.dropUnusedResult(s)
	case *syntax.Labeled:
		return c.unwrapping(s, s.Body, 0), !c.gotos[s.Label]
	case *syntax.If:
		return c.simplifyIf(s)
	case *syntax.Return:
		b, ok := up.(*syntax.Block)
		return c.removal(s, 0), ok && s.X == nil && is[*syntax.Func](c.parent(b)) && b.List[len(b.List)-1] == s
	}
	return edit{}, false
}

// dropUnusedResult keeps only the initialiser of a variable that is there for its effects.
func (c *cleaner) dropUnusedResult(decl *syntax.Decl) (edit, bool) {
	if len(decl.Decls) != 1 || !is[*syntax.Block](c.parent(decl)) || definesType(decl.Spec) {
		return edit{}, false
	}
	x := decl.Decls[0]
	return c.touch(decl, 0, func(d *draft) {
		replace(d, decl, func(*syntax.Decl) syntax.Stmt { return &syntax.ExprStmt{X: twin(d, x).Init} })
	}), x.Init != nil && !is[*syntax.InitList](x.Init) && len(c.uses[x.Symbol]) == 0 && !c.isPure(x.Init)
}

// unbracing drops the braces around a lone statement.
func (c *cleaner) unbracing(b *syntax.Block) (edit, bool) {
	up := c.parent(b)
	if len(b.List) != 1 || !is[*syntax.If](up) && !isLoop(up) {
		return edit{}, false
	}
	switch b.List[0].(type) {
	case *syntax.Decl, *syntax.Pragma, *syntax.Block:
		return edit{}, false
	}
	return c.touch(b, 0, func(d *draft) {
		replace(d, b, func(b *syntax.Block) syntax.Stmt {
			if len(b.List) != 1 || is[*syntax.Decl](b.List[0]) {
				return nil
			}
			return b.List[0]
		})
	}), true
}

func (c *cleaner) simplifyIf(s *syntax.If) (edit, bool) {
	if bits, ok := literalBits(s.Cond); ok && !c.hasLabel(s) {
		switch {
		case bits != 0:
			return c.unwrapping(s, s.Then, 0), true
		case s.Else != nil:
			return c.unwrapping(s, s.Else, 0), true
		}
		return c.removal(s, 0), true
	}
	return c.touch(s, 0, func(d *draft) {
		d.at(s, func(c *syntax.Cursor) {
			if s := c.Node().(*syntax.If); s.Else != nil {
				s.Cond, s.Then, s.Else = &syntax.Unary{Op: types.Not, X: s.Cond}, s.Else, nil
			}
		})
	}), isEmpty(s.Then) && s.Else != nil && !isEmpty(s.Else)
}

func (t *tree) hasLabel(s syntax.Node) bool {
	return slices.ContainsFunc(t.within(s), func(n syntax.Node) bool { return is[*syntax.Labeled](n) || is[*syntax.Case](n) })
}
