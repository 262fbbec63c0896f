package reducer

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// A mender takes out the nodes that are broken: those marked so, and the uses of what is
// no longer declared. A broken node breaks its parent, up to one that a constant can
// stand in for, or that can be deleted.
type mender struct {
	*draft
	declared map[*syntax.Symbol]bool
	labels   map[string]bool
	bad      map[syntax.Node]bool
}

func (d *draft) mend() {
	m := &mender{d, map[*syntax.Symbol]bool{}, map[string]bool{}, map[syntax.Node]bool{}}
	syntax.Inspect(d.file, m.declare)
	syntax.Rewrite(d.file, nil, func(c *syntax.Cursor) bool {
		n := c.Node()
		if (m.bad[n] || d.broken[atomOf(n)] || m.dangles(n, c.Parent())) && !m.heal(c) {
			m.bad[c.Parent()] = true
		}
		return true
	})
}

func (m *mender) declare(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Func:
		m.declared[n.Decl.Symbol] = true
	case *syntax.Declarator:
		if n.Symbol != nil && !is[*syntax.Func](n.Symbol.Decl) {
			m.declared[n.Symbol] = true
		}
	case *syntax.Enumerator:
		m.declared[n.Symbol] = true
	case *syntax.Labeled:
		m.labels[n.Label] = true
	}
	return true
}

func (m *mender) dangles(n, up syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Goto:
		return !m.labels[n.Label]
	case *syntax.Decl:
		if len(n.Decls) > 0 || is[*syntax.RecordSpec](up) && definesType(n.Spec) {
			return false
		}
		n.Spec.Storage, n.Spec.Qual, n.Spec.Space = 0, 0, types.NoSpace
		return !definesType(n.Spec) || n.Spec.Record != nil && n.Spec.Record.Tag == ""
	case *syntax.InitList:
		if len(n.Items) == 0 {
			n.Items = zeroList().Items
		}
	case *syntax.Declarator:
		return isPrototype(n) && n.Symbol != nil && !m.declared[n.Symbol]
	}
	sym := symbolUsed(n)
	return sym != nil && sym.Decl != nil && !m.declared[sym]
}

// heal does without the node under the cursor, and reports whether it could.
func (m *mender) heal(c *syntax.Cursor) bool {
	switch n := c.Node().(type) {
	case *syntax.Declarator:
		delete(m.declared, n.Symbol)
		return c.Delete()
	case syntax.Stmt:
		return c.Delete()
	case *syntax.Assign:
		if !m.bad[n.Y] && !is[*syntax.ExprStmt](c.Parent()) && m.isOld(n.Y) {
			if y := fit(n.Y, typeOf(n.Y), typeOf(n), c.Parent()); y != nil {
				c.Replace(y)
				return true
			}
		}
	}
	x, ok := c.Node().(syntax.Expr)
	if ok {
		if x = m.standIn(x, c.Parent()); x != nil {
			c.Replace(x)
			return true
		}
	}
	m.bad[c.Node()] = true
	return false
}

// isOld reports whether x has been through the checker.
func (m *mender) isOld(x syntax.Expr) bool { return x.Info().Type != nil || !m.typed() }

// standIn returns a constant for x, or nil if its place needs more than that.
func (m *mender) standIn(x syntax.Expr, up syntax.Node) syntax.Expr {
	t := typeOf(x)
	outer, _ := up.(syntax.Expr)
	switch {
	case !m.isOld(x), is[*syntax.ExprStmt](up), target(up) == x, isUnary(up, types.Addr), outer != nil && container(outer) == x:
		return nil
	case is[*syntax.InitItem](up) && !t.IsNumeric():
		if used := x.Info().Used; used != nil {
			return zero(used)
		}
		return zero(t)
	case is[*syntax.InitList](x):
		return zeroList()
	case t.IsNumeric():
		return constant(t, m.base.valueOf(x), up)
	case is[*syntax.Call](up) && symbolUsed(up) != nil && !t.IsRecord():
		return syntax.Int(0)
	}
	return nil
}

// repair takes one step towards a defined program, and reports whether there was one to take.
func (d *draft) repair(f *reference.Fault) bool {
	if f.Node == nil {
		return false
	}
	if i, ok := d.places[atomOf(f.Node)]; !ok || d.nodes[i] != f.Node {
		return false
	}
	var edits []edit
	switch f.Kind {
	case reference.Uninitialised:
		edits = d.initialisations(f.Node)
	case reference.MissingReturn:
		edits = d.returns()
	case reference.OutOfBounds:
		edits = d.enlargement(f)
	case reference.Race, reference.Divergence:
		edits = d.oneItem()
	}
	if len(edits) > 0 {
		return d.commit(edits)
	}
	before := d.r.atoms
	size := len(d.nodes)
	d.broken[atomOf(f.Node)] = true
	return !is[*syntax.Func](f.Node) && d.commit(nil) && (len(d.nodes) != size || d.r.atoms != before)
}

// initialisations clears the variables that have no initialiser: those named near n
// if there are any, and otherwise all.
func (d *draft) initialisations(n syntax.Node) []edit {
	if !is[syntax.Stmt](n) {
		n = enclosing[syntax.Stmt](d.tree, n)
	}
	var near, far []edit
	for x := range each[*syntax.Declarator](d.nodes) {
		sym := x.Symbol
		if x.Init != nil || sym == nil || sym.Kind != syntax.VarSymbol || sym.Static || sym.Type.Space == types.Local {
			continue
		}
		e := d.touch(x, 0, func(*draft) { x.Init = zero(sym.Type) })
		if slices.ContainsFunc(d.uses[sym], func(use syntax.Expr) bool { return d.holds(n, use) }) {
			near = append(near, e)
		}
		far = append(far, e)
	}
	if len(near) > 0 {
		return near
	}
	return far
}

// returns ends each function that has a result with a return.
func (d *draft) returns() []edit {
	var edits []edit
	for fn := range each[*syntax.Func](d.nodes) {
		result, body := fn.Decl.Symbol.Type.Elem, fn.Body
		if result.Kind == types.Void || result.IsRecord() || len(body.List) > 0 && is[*syntax.Return](body.List[len(body.List)-1]) {
			continue
		}
		edits = append(edits, d.touch(fn, 0, func(*draft) { body.List = append(body.List, &syntax.Return{X: syntax.Int(0)}) }))
	}
	return edits
}
