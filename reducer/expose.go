package reducer

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// exposeEdits end the kernel at some statement, and store a value of that statement in
// a new output. A wrong value that steered a branch, a loop or an index then shows itself.
func exposeEdits(_ *reduction, v *version) []edit {
	t := v.tree
	var edits []edit
	for fn := range t.kernels() {
		if !t.typed() || !t.isEntry(fn) {
			continue
		}
		for s := range each[syntax.Stmt](t.within(fn.Body)) {
			if loop, ok := t.parent(s).(*syntax.For); ok && loop.Body != s {
				continue
			}
			for _, x := range t.inputsOf(s) {
				e := t.edit(fn.Body, int(atomOf(x)), func(d *draft) { t.expose(d, fn, s, x) })
				e.gone.from, e.kept = t.extent(s).from, t.extent(x)
				edits = append(edits, e)
			}
		}
	}
	return edits
}

// inputsOf lists the outermost computed numbers that s itself acts on.
func (t *tree) inputsOf(s syntax.Stmt) []syntax.Expr {
	var found []syntax.Expr
	syntax.Inspect(s, func(n syntax.Node) bool {
		if inner, ok := n.(syntax.Stmt); ok && inner != s && (inner == branch(s, false) || inner == branch(s, true) || is[*syntax.Block](s)) {
			return false
		}
		x, ok := n.(syntax.Expr)
		if !ok || !t.isNumber(x) || is[*syntax.ExprStmt](t.parent(x)) || target(x) != nil {
			return !is[*syntax.Spec](n) && !is[*syntax.Derived](n)
		}
		if canPass(typeOf(x)) && t.size(x) > 1 {
			found = append(found, x)
		}
		return false
	})
	return found
}

func (t *tree) expose(d *draft, fn *syntax.Func, s syntax.Stmt, x syntax.Expr) {
	out := d.addOutput(fn, plain(typeOf(x)))
	d.at(s, func(c *syntax.Cursor) {
		var list []syntax.Stmt
		if loop, ok := c.Node().(*syntax.For); ok && loop.Init != nil && !t.holds(s.(*syntax.For).Init, x) {
			list = append(list, loop.Init)
		}
		d.splice(c, append(list, storeTo(out, twin(d, x))))
	})
	for n := syntax.Node(s); n != fn.Body; n = t.parent(n) {
		if b, ok := t.parent(n).(*syntax.Block); ok {
			for _, later := range b.List[slices.Index(b.List, n.(syntax.Stmt))+1:] {
				d.remove(later)
			}
		}
	}
}

// addOutput gives a kernel a new buffer of type t, and returns its name.
func (d *draft) addOutput(fn *syntax.Func, t *types.Type) string {
	pointer := types.PointerTo(t.Qualified(0, types.Global), d.r.Target.AddressBits/8)
	arg, _ := defaultArgument(pointer, nil)
	return d.addParam(fn, pointer, arg)
}

func storeTo(buffer string, x syntax.Expr) syntax.Stmt {
	return &syntax.ExprStmt{X: &syntax.Assign{X: &syntax.Index{X: syntax.Ident(buffer), Index: syntax.Int(0)}, Y: x}}
}
