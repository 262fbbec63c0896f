package generator

import (
	"strconv"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// These build nodes and know nothing of types or values. A draft is only ever
// printed, never checked or edited, so one node may stand in it many times.

func num(n int) syntax.Expr { return syntax.Int(n) }

func quoted(text string) syntax.Expr {
	return &syntax.Literal{Kind: syntax.StringLit, Text: strconv.Quote(text)}
}

func unary(op types.Op, x syntax.Expr) syntax.Expr { return &syntax.Unary{Op: op, X: x} }

func binary(op types.Op, x, y syntax.Expr) syntax.Expr { return &syntax.Binary{Op: op, X: x, Y: y} }

// plus is x + n.
func plus(x syntax.Expr, n int) syntax.Expr {
	if n == 0 {
		return x
	}
	return binary(types.Add, x, num(n))
}

func call(name string, args ...syntax.Expr) *syntax.Call { return &syntax.Call{Name: name, Args: args} }

func index(x, i syntax.Expr) syntax.Expr { return &syntax.Index{X: x, Index: i} }

func member(x syntax.Expr, name string) syntax.Expr {
	if u, ok := x.(*syntax.Unary); ok && u.Op == types.Deref {
		return &syntax.Member{X: u.X, Arrow: true, Name: name}
	}
	return &syntax.Member{X: x, Name: name}
}

func addressOf(x syntax.Expr) syntax.Expr {
	if u, ok := x.(*syntax.Unary); ok && u.Op == types.Deref {
		return u.X
	}
	return unary(types.Addr, x)
}

func isLiteral(x syntax.Expr) bool {
	_, ok := x.(*syntax.Literal)
	return ok
}

func do(x syntax.Expr) *syntax.ExprStmt { return &syntax.ExprStmt{X: x} }

func assign(x syntax.Expr, op types.Op, y syntax.Expr) syntax.Expr {
	return &syntax.Assign{Op: op, X: x, Y: y}
}

func set(x, y syntax.Expr) *syntax.ExprStmt { return do(assign(x, types.NoOp, y)) }

func block(list ...syntax.Stmt) *syntax.Block { return &syntax.Block{List: list} }

func ifThen(cond syntax.Expr, then syntax.Stmt) *syntax.If { return &syntax.If{Cond: cond, Then: then} }

func attribute(name string, args ...syntax.Node) *syntax.Attr {
	return &syntax.Attr{Name: name, Args: args}
}

// pointerTo gives pointers one width: a draft's types are only spelt, never laid out with a pointer inside.
func pointerTo(t *types.Type, q types.Qual, s types.Space) *types.Type {
	return types.PointerTo(t.Qualified(q, s), 8)
}

func function(result *types.Type, name string, params []*syntax.TypeName, body *syntax.Block) *syntax.Func {
	head := syntax.TypeNameOf(&types.Type{Kind: types.Func, Elem: result}, name)
	head.Decl.Derived[0].Params = params
	return &syntax.Func{Spec: head.Spec, Decl: head.Decl, Body: body}
}

func exprsOf(vals []val) []syntax.Expr {
	exprs := make([]syntax.Expr, len(vals))
	for i, v := range vals {
		exprs[i] = v.e
	}
	return exprs
}
