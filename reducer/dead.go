package reducer

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An owner is something that statements and declarations exist for: they are live once it is.
// One of its fields is set.
type owner struct {
	symbol *syntax.Symbol
	field  field
	name   string      // of a type or an enumerator
	node   syntax.Node // a function, a loop or a switch
}

// A liveness marks what the kernels' outputs may depend on, without regard to the order
// of statements. Its units are statements and the declarators of declarations.
type liveness struct {
	*tree
	owned map[owner][]syntax.Node
	used  map[owner]bool
	live  []bool // by position
	pure  map[*syntax.Func]bool
	work  []syntax.Node
}

func (t *tree) newLiveness() *liveness {
	return &liveness{
		tree: t, owned: map[owner][]syntax.Node{}, used: map[owner]bool{},
		live: make([]bool, len(t.nodes)), pure: map[*syntax.Func]bool{},
	}
}

// dead lists the outermost units that are not live. Those in spared count as live.
func (l *liveness) dead(spared map[key]bool) []syntax.Node {
	l.live[0] = true
	hasKernel := slices.ContainsFunc(l.file.Decls, func(s syntax.Stmt) bool {
		fn, ok := s.(*syntax.Func)
		return ok && l.launched(fn)
	})
	var units []syntax.Node
	sparedTo := 0 // a statement is spared with all that is in it
	for i := 1; i < len(l.nodes); i++ {
		n := l.nodes[i]
		if !l.isUnit(n) {
			i = l.ends[i] - 1
			continue
		}
		units = append(units, n)
		if fn, ok := n.(*syntax.Func); ok && (l.launched(fn) || !hasKernel) {
			l.need(n)
		}
		isSpared := spared[key{at: atomOf(n), variant: deadCleanup}]
		if isSpared && !is[*syntax.Func](n) {
			sparedTo = max(sparedTo, l.ends[i])
		}
		l.assign(n, isSpared || i < sparedTo)
	}
	for len(l.work) > 0 {
		n := l.work[len(l.work)-1]
		l.work = l.work[:len(l.work)-1]
		l.scan(n)
	}
	return slices.DeleteFunc(units, func(n syntax.Node) bool {
		i := l.places[atomOf(n)]
		return l.live[i] || !l.live[l.ups[i]] || isEmptyBody(l.tree, n)
	})
}

// isEmptyBody reports whether n is a block that has to stay and has nothing to lose.
func isEmptyBody(t *tree, n syntax.Node) bool {
	b, ok := n.(*syntax.Block)
	return ok && len(b.List) == 0 && !is[*syntax.Block](t.parent(n))
}

func (l *liveness) isUnit(n syntax.Node) bool {
	return is[syntax.Stmt](n) || is[*syntax.Declarator](n) && is[*syntax.Decl](l.parent(n))
}

func (l *liveness) own(o owner, n syntax.Node) {
	l.owned[o] = append(l.owned[o], n)
	if l.used[o] {
		l.need(n)
	}
}

// assign finds the owners of a unit. One that matters in itself belongs to its function.
func (l *liveness) assign(n syntax.Node, matters bool) {
	switch n := n.(type) {
	case *syntax.Func:
		l.own(owner{symbol: n.Decl.Symbol}, n)
	case *syntax.Declarator:
		l.own(owner{symbol: n.Symbol}, n)
		l.own(owner{name: n.Name + " type"}, n)
		matters = matters || n.Init != nil && l.parent(n).(*syntax.Decl).Spec.Qual&types.Volatile != 0 && !l.isConstant(n.Init)
	case *syntax.Break:
		l.own(owner{node: l.exited(n, true)}, n)
	case *syntax.Continue:
		l.own(owner{node: l.exited(n, false)}, n)
	case *syntax.Case:
		l.own(owner{node: enclosing[*syntax.Switch](l.tree, n)}, n)
	case *syntax.Pragma:
		matters = !isLoop(l.parent(n))
	case *syntax.Return, *syntax.Goto, *syntax.Labeled:
		matters = true
	}
	l.parts(n, func(part syntax.Node) {
		l.ownDefinitions(part, n)
		matters = l.effects(part, func(o owner) { l.own(o, n) }) || matters
	})
	if fn := enclosing[*syntax.Func](l.tree, n); matters && fn != nil {
		l.own(owner{node: fn}, n)
	} else if matters {
		l.need(n)
	}
}

// ownDefinitions gives unit to the tags and enumerators that part defines.
func (l *liveness) ownDefinitions(part, unit syntax.Node) {
	if !is[*syntax.Spec](part) {
		return
	}
	for _, n := range l.within(part) {
		switch n := n.(type) {
		case *syntax.RecordSpec:
			if n.Defines {
				l.own(owner{name: n.Tag + " tag"}, unit)
			}
		case *syntax.EnumSpec:
			if n.Defines {
				l.own(owner{name: n.Tag + " tag"}, unit)
			}
		case *syntax.Enumerator:
			l.own(owner{symbol: n.Symbol}, unit)
		}
	}
}

// parts visits the children of a unit that are not units.
func (l *liveness) parts(unit syntax.Node, visit func(syntax.Node)) {
	syntax.Children(unit, func(n syntax.Node) {
		if !l.isUnit(n) || is[*syntax.Pragma](n) && isLoop(unit) {
			visit(n)
		}
	})
}

func (l *liveness) need(n syntax.Node) {
	if i := l.places[atomOf(n)]; !l.live[i] {
		l.live[i] = true
		l.work = append(l.work, n)
	}
}

func (l *liveness) use(o owner) {
	if !l.used[o] {
		l.used[o] = true
		for _, n := range l.owned[o] {
			l.need(n)
		}
	}
}

// scan marks what a live unit refers to.
func (l *liveness) scan(unit syntax.Node) {
	l.need(l.parent(unit))
	l.use(owner{node: unit})
	if fn, ok := unit.(*syntax.Func); ok {
		l.need(fn.Body)
	}
	l.parts(unit, func(part syntax.Node) {
		for _, n := range l.within(part) {
			l.live[l.places[atomOf(n)]] = true
			l.useIn(n)
		}
	})
}

func (l *liveness) useIn(n syntax.Node) {
	if sym := symbolUsed(n); sym != nil {
		l.use(owner{symbol: sym})
	}
	switch n := n.(type) {
	case *syntax.Member:
		l.use(owner{field: fieldOf(n)})
	case *syntax.Spec:
		if n.Name != "" {
			l.use(owner{name: n.Name + " type"})
		}
	case *syntax.RecordSpec:
		if !n.Defines {
			l.use(owner{name: n.Tag + " tag"})
		}
	case *syntax.EnumSpec:
		if !n.Defines {
			l.use(owner{name: n.Tag + " tag"})
		}
	}
}

// effects visits the owners of what is stored to under n, and reports whether it does anything more.
func (l *liveness) effects(n syntax.Node, store func(owner)) (more bool) {
	for _, n := range l.within(n) {
		if x := target(n); x != nil {
			if o, ok := ownerOf(x); ok {
				store(o)
			} else {
				more = true
			}
		}
		if call, ok := n.(*syntax.Call); ok && !l.isPureCall(call) || is[*syntax.StmtExpr](n) {
			more = true
		}
	}
	return more
}

// ownerOf returns the variable, or the field of a private struct, that a store to x changes.
func ownerOf(x syntax.Expr) (owner, bool) {
	if sym := variableOf(x); sym != nil {
		return owner{symbol: sym}, true
	}
	for container(x) != nil {
		x = container(x)
	}
	if m, ok := x.(*syntax.Member); ok {
		if to := typeOf(m.X).Elem; to != nil && to.Kind == types.Struct && to.Space == types.Private {
			return owner{field: fieldOf(m)}, true
		}
	}
	return owner{}, false
}

// isPure reports whether evaluating n changes nothing.
func (l *liveness) isPure(n syntax.Node) bool {
	stores := false
	return !l.effects(n, func(owner) { stores = true }) && !stores
}

func (l *liveness) isPureCall(call *syntax.Call) bool {
	if call.Symbol == nil {
		if !builtins.Known(call.Name) {
			return false
		}
		class := builtins.ClassOf(call.Name)
		return class == builtins.WorkItem || class == builtins.Load ||
			class.Pure() && !slices.ContainsFunc(call.Args, func(x syntax.Expr) bool { return !typeOf(x).IsNumeric() })
	}
	fn, ok := call.Symbol.Decl.(*syntax.Func)
	if !ok {
		return false
	}
	if _, known := l.pure[fn]; !known {
		l.pure[fn] = false // for a recursive call
		local := true
		more := l.effects(fn.Body, func(o owner) { local = local && o.symbol != nil && !o.symbol.Static })
		l.pure[fn] = local && !more
	}
	return l.pure[fn]
}

// isConstant reports whether x names nothing.
func (t *tree) isConstant(x syntax.Node) bool {
	return !slices.ContainsFunc(t.within(x), func(n syntax.Node) bool { return is[*syntax.Name](n) || is[*syntax.Call](n) })
}

// exited returns the loop, or the switch if they count, that a break or continue belongs to.
func (t *tree) exited(n syntax.Node, switches bool) syntax.Node {
	for n != nil && !isLoop(n) && (!switches || !is[*syntax.Switch](n)) {
		n = t.parent(n)
	}
	return n
}
