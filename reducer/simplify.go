package reducer

import (
	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// simplifyExpr returns the cleanup for an expression, if it has one.
func (c *cleaner) simplifyExpr(x syntax.Expr) (edit, bool) {
	if e, ok := c.folding(x); ok {
		return e, true
	}
	if i := c.sameOperand(x); i >= 0 {
		e := c.edit(x, 0, func(d *draft) { replace(d, x, func(x syntax.Expr) syntax.Expr { return operands(x)[i] }) })
		e.kept = c.extent(operands(x)[i])
		return e, true
	}
	if undoesAddress(x) {
		return c.touch(x, 0, func(d *draft) { replace(d, x, withoutAddress) }), true
	}
	return edit{}, false
}

// maxFolded bounds the size of an expression that is looked at for folding, to keep that linear.
const maxFolded = 200

// folding puts a constant expression's value in its place, if that is shorter.
func (c *cleaner) folding(x syntax.Expr) (edit, bool) {
	if size := c.size(x); size < 2 || size > maxFolded || !c.isNumber(x) || !c.isConstant(x) || c.hasFlag(x) {
		return edit{}, false
	}
	value, ok := check.Const(x)
	if !ok || !isExact(value) {
		return edit{}, false
	}
	t, up := typeOf(x), c.parent(x)
	shorter := syntax.CountTokens(syntax.Print(constant(t, value, up))) < syntax.CountTokens(syntax.Print(x))
	return c.edit(x, 0, func(d *draft) { d.put(x, constant(t, value, up)) }), shorter
}

// identities holds the right operand with which an operator changes no integer.
var identities = map[types.Op]uint64{
	types.Add: 0, types.Sub: 0, types.Or: 0, types.Xor: 0, types.Shl: 0, types.Shr: 0, types.Mul: 1, types.Div: 1,
}

// sameOperand returns which of x's operands has its very type and value, or -1.
func (c *cleaner) sameOperand(x syntax.Expr) int {
	i := -1
	switch x := x.(type) {
	case *syntax.Cast:
		i = 0
	case *syntax.Unary:
		if x.Op == types.Plus {
			i = 0
		}
	case *syntax.Cond:
		if bits, ok := literalBits(x.If); ok {
			i = 2 - int(min(bits, 1))
		}
	case *syntax.Binary:
		i = c.sameSide(x)
	}
	if i < 0 {
		return -1
	}
	from, to := typeOf(operands(x)[i]), typeOf(x)
	if from.IsNumeric() && to.IsNumeric() && plain(from) == plain(to) || types.Identical(from.Unqualified(), to.Unqualified()) {
		return i
	}
	return -1
}

func (c *cleaner) sameSide(x *syntax.Binary) int {
	if x.Op == types.Comma && c.isPure(x.X) {
		return 1
	}
	identity, ok := identities[x.Op]
	if !ok || typeOf(x).LaneKind().IsFloat() {
		return -1
	}
	if bits, ok := literalBits(x.Y); ok && bits == identity {
		return 0
	}
	commutes := x.Op == types.Add || x.Op == types.Or || x.Op == types.Xor || x.Op == types.Mul
	if bits, ok := literalBits(x.X); ok && bits == identity && commutes {
		return 1
	}
	return -1
}

func undoesAddress(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Unary:
		return x.Op == types.Deref && isUnary(x.X, types.Addr) || x.Op == types.Addr && isUnary(x.X, types.Deref)
	case *syntax.Member:
		return x.Arrow && isUnary(x.X, types.Addr) || !x.Arrow && isUnary(x.X, types.Deref) && fieldOf(x).record != nil
	case *syntax.Index:
		return isUnary(x.X, types.Addr) && isZero(x.Index)
	}
	return false
}

// withoutAddress turns *&x into x, (&x)->f into x.f, and so on.
func withoutAddress(x syntax.Expr) syntax.Expr {
	if !undoesAddress(x) {
		return nil
	}
	inner := operands(x)[0].(*syntax.Unary).X
	if m, ok := x.(*syntax.Member); ok {
		m.X, m.Arrow = inner, !m.Arrow
		return nil
	}
	return inner
}
