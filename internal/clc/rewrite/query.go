package rewrite

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// contains reports whether any node in root meets test.
func contains(root syntax.Node, test func(syntax.Node) bool) (found bool) {
	syntax.Inspect(root, func(n syntax.Node) bool {
		found = found || test(n)
		return !found
	})
	return found
}

func is[N syntax.Node](n syntax.Node) bool {
	_, ok := n.(N)
	return ok
}

// repeatable reports whether e may be evaluated twice in the place of once.
func repeatable(e syntax.Expr) bool {
	return !contains(e, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Assign, *syntax.StmtExpr, *syntax.CompoundLit:
			return true
		case *syntax.Call:
			return n.Symbol != nil || !builtins.ClassOf(n.Name).Pure() && builtins.ClassOf(n.Name) != builtins.WorkItem ||
				slices.ContainsFunc(n.Args, func(arg syntax.Expr) bool { return !isNumber(arg.Info().Used) })
		case *syntax.Unary:
			if n.Op >= types.PreInc {
				return true
			}
		}
		e, ok := n.(syntax.Expr)
		return ok && e.Info().Type != nil && e.Info().Type.Qual&types.Volatile != 0
	})
}

// isLabel reports whether control can arrive at n from afar.
func isLabel(n syntax.Node) bool { return is[*syntax.Labeled](n) || is[*syntax.Case](n) }

// isJump reports whether n leaves the statement that it stands in, or is a way into it.
func isJump(n syntax.Node) bool {
	return isLabel(n) || is[*syntax.Goto](n) || is[*syntax.Return](n) || is[*syntax.Break](n) || is[*syntax.Continue](n)
}

// statementsOf lists a block's statements, or s alone.
func statementsOf(s syntax.Stmt) []syntax.Stmt {
	if b, ok := s.(*syntax.Block); ok {
		return b.List
	}
	return []syntax.Stmt{s}
}

// assignmentOf returns the assignment that is all of s, or nil.
func assignmentOf(s syntax.Node) *syntax.Assign {
	if b, ok := s.(*syntax.Block); ok && len(b.List) == 1 {
		s = b.List[0]
	}
	statement, ok := s.(*syntax.ExprStmt)
	if !ok {
		return nil
	}
	a, _ := statement.X.(*syntax.Assign)
	return a
}

// plainAssignment returns the = that is all of the statement n, or nil. The
// statement may be replaced by a block.
func (f *finder) plainAssignment(n syntax.Node) *syntax.Assign {
	if loop, ok := f.parent(1).(*syntax.For); ok && loop.Init == n || !is[*syntax.ExprStmt](n) || is[*syntax.StmtExpr](f.parent(2)) {
		return nil
	}
	if a := assignmentOf(n); a != nil && a.Op == types.NoOp {
		return a
	}
	return nil
}

func hintsOf(n syntax.Node) []syntax.Node {
	switch n := n.(type) {
	case *syntax.For:
		return n.Hints
	case *syntax.While:
		return n.Hints
	}
	return nil
}

// loopBody returns the body of n, or nil if n is no loop.
func loopBody(n syntax.Node) syntax.Stmt {
	switch n := n.(type) {
	case *syntax.For:
		return n.Body
	case *syntax.While:
		return n.Body
	}
	return nil
}

// A use is a name or a call, with its ancestors, outermost first.
type use struct {
	node syntax.Expr
	path []syntax.Node
}

func (u use) parent() syntax.Node { return u.path[len(u.path)-1] }

// usesOf lists the uses of a symbol in the whole file. Only the last few ancestors are kept.
func (f *finder) usesOf(symbol *syntax.Symbol) []use {
	if f.uses != nil {
		return f.uses[symbol]
	}
	f.uses = map[*syntax.Symbol][]use{}
	var path []syntax.Node
	var walk func(n syntax.Node)
	walk = func(n syntax.Node) {
		nearest := path[max(len(path)-8, 0):]
		switch n := n.(type) {
		case *syntax.Name:
			f.uses[n.Symbol] = append(f.uses[n.Symbol], use{n, slices.Clone(nearest)})
		case *syntax.Call:
			f.uses[n.Symbol] = append(f.uses[n.Symbol], use{n, slices.Clone(nearest)})
		}
		path = append(path, n)
		syntax.Children(n, walk)
		path = path[:len(path)-1]
	}
	walk(f.file)
	return f.uses[symbol]
}

// escapes reports whether a use of a variable may yield a pointer into it.
func (u use) escapes() bool {
	part := u.node
	for _, parent := range slices.Backward(u.path) {
		switch p := parent.(type) {
		case *syntax.Index:
			if p.X == part && part.Info().Type.Kind != types.Pointer {
				part = p
				continue
			}
		case *syntax.Member:
			if !p.Arrow {
				part = p
				continue
			}
		case *syntax.Unary:
			if p.Op == types.Addr {
				return true
			}
		}
		return part.Info().Type.Kind == types.Array
	}
	return true
}
