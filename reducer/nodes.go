package reducer

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

var intType = types.Of(types.Int)

// typeOf is x's type. In a program that does not check, int stands in for what is not known.
func typeOf(x syntax.Expr) *types.Type {
	if t := x.Info().Type; t != nil {
		return t
	}
	return intType
}

// plain is a numeric type without qualifiers and typedef names.
func plain(t *types.Type) *types.Type { return types.Vec(t.LaneKind(), t.Lanes()) }

func symbolUsed(n syntax.Node) *syntax.Symbol {
	switch n := n.(type) {
	case *syntax.Name:
		return n.Symbol
	case *syntax.Call:
		return n.Symbol
	}
	return nil
}

// fieldOf returns the field that m selects; for a swizzle its record is nil.
func fieldOf(m *syntax.Member) field {
	t := typeOf(m.X)
	if m.Arrow && t.Elem != nil {
		t = t.Elem
	}
	return field{t.Record, m.Name}
}

func isKernel(fn *syntax.Func) bool { return fn.Spec.Storage&syntax.Kernel != 0 }

func isPrototype(x *syntax.Declarator) bool { return derives(x, types.Func) }

// derives reports whether x declares a pointer, an array or a function, as kind says.
func derives(x *syntax.Declarator, kind types.Kind) bool {
	return len(x.Derived) > 0 && x.Derived[0].Kind == kind
}

func paramsOf(fn *syntax.Func) []*syntax.TypeName { return fn.Decl.Derived[0].Params }

func isLoop(n syntax.Node) bool { return is[*syntax.For](n) || is[*syntax.While](n) }

func isUnary(n syntax.Node, op types.Op) bool {
	u, ok := n.(*syntax.Unary)
	return ok && u.Op == op
}

func isEmpty(s syntax.Stmt) bool {
	b, ok := s.(*syntax.Block)
	return ok && len(b.List) == 0
}

// target returns what x stores to, if x is an assignment, an increment or a decrement.
func target(x syntax.Node) syntax.Expr {
	switch x := x.(type) {
	case *syntax.Assign:
		return x.X
	case *syntax.Unary:
		if x.Op >= types.PreInc {
			return x.X
		}
	}
	return nil
}

// container returns the array, struct or vector of which x is a part, or nil.
func container(x syntax.Expr) syntax.Expr {
	switch x := x.(type) {
	case *syntax.Member:
		if !x.Arrow {
			return x.X
		}
	case *syntax.Index:
		if k := typeOf(x.X).Kind; k == types.Array || k == types.Vector {
			return x.X
		}
	}
	return nil
}

// variableOf returns the variable that x is, or is a part of; nil if x is reached through a pointer.
func variableOf(x syntax.Expr) *syntax.Symbol {
	for container(x) != nil {
		x = container(x)
	}
	if name, ok := x.(*syntax.Name); ok {
		return name.Symbol
	}
	return nil
}

// operands lists the expressions directly under x.
func operands(x syntax.Node) []syntax.Expr {
	var list []syntax.Expr
	syntax.Children(x, func(n syntax.Node) {
		if e, ok := n.(syntax.Expr); ok {
			list = append(list, e)
		}
	})
	return list
}

// isRead reports whether x's value is used, so that another value could stand in for it.
func (t *tree) isRead(x syntax.Expr) bool {
	up := t.parent(x)
	if target(up) == x || isUnary(up, types.Addr) || is[*syntax.InitList](x) {
		return false
	}
	if e, ok := up.(syntax.Expr); ok && container(e) == x {
		return typeOf(x).Kind == types.Vector && t.isRead(e)
	}
	return true
}

// isNumber reports whether x is read for a scalar or vector value.
func (t *tree) isNumber(x syntax.Expr) bool { return typeOf(x).IsNumeric() && t.isRead(x) }

func deref(x syntax.Expr) syntax.Expr {
	if isUnary(x, types.Addr) {
		return x.(*syntax.Unary).X
	}
	return &syntax.Unary{Op: types.Deref, X: x}
}

func address(x syntax.Expr) syntax.Expr { return &syntax.Unary{Op: types.Addr, X: x} }

func zeroList() *syntax.InitList {
	return &syntax.InitList{Items: []*syntax.InitItem{{Value: syntax.Int(0)}}}
}

// zero is an initialiser that clears an object of type t.
func zero(t *types.Type) syntax.Expr {
	if t != nil && (t.Kind == types.Array || t.IsRecord()) {
		return zeroList()
	}
	return syntax.Int(0)
}

// literalBits returns the value of an integer literal.
func literalBits(x syntax.Node) (uint64, bool) {
	if l, ok := x.(*syntax.Literal); ok && l.Kind == syntax.IntLit && l.Info().Type != nil {
		return l.Bits, true
	}
	return 0, false
}

func isZero(x syntax.Node) bool {
	l, ok := x.(*syntax.Literal)
	return ok && l.Text == "0"
}

func definesType(s *syntax.Spec) bool {
	return s.Record != nil && s.Record.Defines || s.Enum != nil && s.Enum.Defines
}
