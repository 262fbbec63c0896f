package reducer

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

const (
	// maxInlined bounds the functions offered at once, since each takes a walk of the whole tree.
	maxInlined = 48
	// callOverhead is about how many nodes a function and its calls take, beyond its body.
	callOverhead = 14
)

// inlineEdits put the bodies of functions in the place of their calls.
func inlineEdits(_ *reduction, v *version) []edit {
	t := v.tree
	var edits []edit
	for fn := range each[*syntax.Func](t.nodes) {
		if len(edits) < maxInlined && t.canInline(fn) {
			edits = append(edits, t.touch(fn, 0, func(d *draft) { t.inline(d, fn) }))
		}
	}
	return edits
}

func (t *tree) canInline(fn *syntax.Func) bool {
	calls := t.uses[fn.Decl.Symbol]
	if len(calls) == 0 || t.launched(fn) || (len(calls)-1)*t.size(fn.Body) > callOverhead*len(calls) {
		return false
	}
	for _, use := range calls {
		if call, ok := use.(*syntax.Call); !ok || t.holds(fn, call) || len(call.Args) != len(paramsOf(fn)) {
			return false
		}
	}
	for ret := range each[*syntax.Return](t.within(fn)) {
		if ret != fn.Body.List[len(fn.Body.List)-1] {
			return false
		}
	}
	return true
}

// inline works on the draft at once, so that a body is copied with what was inlined into it.
func (t *tree) inline(d *draft, fn *syntax.Func) {
	var pending [][]syntax.Stmt // what is to go before each of the statements being walked
	hosts := func(c *syntax.Cursor) bool {
		loop, _ := c.Parent().(*syntax.For)
		return is[syntax.Stmt](c.Node()) && (loop == nil || loop.Body == c.Node()) && !is[*syntax.RecordSpec](c.Parent())
	}
	syntax.Rewrite(d.file, func(c *syntax.Cursor) bool {
		if hosts(c) {
			pending = append(pending, nil)
		}
		return true
	}, func(c *syntax.Cursor) bool {
		top := len(pending) - 1
		if call, ok := c.Node().(*syntax.Call); ok && call.Symbol == fn.Decl.Symbol {
			list, result := t.expand(twin(d, fn), call)
			pending[top] = append(pending[top], list...)
			c.Replace(result)
		} else if hosts(c) {
			for _, s := range pending[top] {
				c.InsertBefore(s)
			}
			pending = pending[:top]
		}
		return true
	})
	d.remove(fn)
	d.moved = true
}

// expand returns the statements that do the work of one call, and its result.
func (t *tree) expand(fn *syntax.Func, call *syntax.Call) (list []syntax.Stmt, result syntax.Expr) {
	copied := syntax.Clone(fn)
	direct := map[*syntax.Symbol]syntax.Expr{}
	for i, p := range paramsOf(copied) {
		arg := call.Args[i]
		if p.Decl.Name == "" {
			continue
		}
		if t.typed() && t.isOnlyRead(p.Decl.Symbol) && isSimple(arg) && arg.Info().Type != nil {
			direct[p.Decl.Symbol] = convert(arg, typeOf(arg), p.Decl.Type)
			continue
		}
		if derives(p.Decl, types.Array) {
			p.Decl.Derived[0] = &syntax.Derived{Kind: types.Pointer}
		}
		p.Decl.Init = arg
		list = append(list, &syntax.Decl{Spec: p.Spec, Decls: []*syntax.Declarator{p.Decl}})
	}
	body := &syntax.Block{List: slices.Concat(list, copied.Body.List)}
	substitute(copied.Body, direct)
	ownSymbols(body)
	list, result = body.List, syntax.Int(0)
	if n := len(list); n > 0 && is[*syntax.Return](list[n-1]) {
		if x := list[n-1].(*syntax.Return).X; x != nil {
			result = convert(x, typeOf(x), typeOf(call))
		}
		list = list[:n-1]
	}
	return list, result
}

// substitute puts copies of expressions in the place of names.
func substitute(root syntax.Node, values map[*syntax.Symbol]syntax.Expr) {
	syntax.Rewrite(root, nil, func(c *syntax.Cursor) bool {
		if name, ok := c.Node().(*syntax.Name); ok && values[name.Symbol] != nil {
			c.Replace(syntax.Clone(values[name.Symbol]))
		}
		return true
	})
}

// ownSymbols gives the variables declared in a copied body symbols of their own.
func ownSymbols(body syntax.Node) {
	fresh := map[*syntax.Symbol]*syntax.Symbol{}
	syntax.Inspect(body, func(n syntax.Node) bool {
		_, slot := binding(n)
		if slot == nil || *slot == nil {
			return true
		}
		if x, ok := n.(*syntax.Declarator); ok && !isPrototype(x) {
			sym := **slot
			fresh[*slot] = &sym
		}
		if sym := fresh[*slot]; sym != nil {
			*slot = sym
		}
		return true
	})
}

// isSimple reports whether x is a constant, a variable or a variable's address.
func isSimple(x syntax.Expr) bool {
	if isUnary(x, types.Addr) {
		x = x.(*syntax.Unary).X
	}
	return is[*syntax.Name](x) || is[*syntax.Literal](x)
}

// isOnlyRead reports whether a variable keeps its first value.
func (t *tree) isOnlyRead(sym *syntax.Symbol) bool {
	return !slices.ContainsFunc(t.uses[sym], func(use syntax.Expr) bool { return !t.isRead(use) })
}
