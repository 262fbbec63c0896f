package check

import (
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// integerConstant checks x, which must be an integer, and returns its value if it has one.
func (c *checker) integerConstant(x syntax.Expr, what string) (int64, bool) {
	if t := c.value(x); !t.Kind.IsInteger() {
		c.fail(x, "%s must be an integer, not '%s'", what, t)
	}
	culprit := c.nonConstant(x, true)
	v, ok := c.folder.value(x)
	switch {
	case ok && culprit != nil:
		c.extension(culprit, foldedOnly)
	case !ok && culprit == nil:
		c.unsupported(x, "working out this constant")
	case !ok:
		return 0, false
	}
	c.narrow(x)
	return int64(v[0].Bits), true
}

func (c *checker) requireInteger(x syntax.Expr, what string) int64 {
	n, ok := c.integerConstant(x, what)
	if !ok {
		c.fail(x, "%s must be a constant", what)
	}
	return n
}

const foldedOnly = "this is not a constant expression in C99, though Clang takes it for one"

// nonConstant returns the part of a checked initialiser that is not known at
// compile time, or nil. If it is required to be, leniency counts as an extension.
func (c *checker) nonConstant(root syntax.Expr, required bool) (culprit syntax.Node) {
	k := constancy{checker: c}
	k.value(root)
	if k.culprit == nil && k.lenient != nil && required {
		c.extension(k.lenient, foldedOnly)
	}
	return k.culprit
}

type constancy struct {
	*checker
	culprit, lenient syntax.Node
}

func (k *constancy) value(x syntax.Expr) {
	if k.culprit != nil {
		return
	}
	if info := x.Info(); info.Type.Kind == types.Array && info.Used != nil {
		k.place(x, false)
		return
	}
	switch x := x.(type) {
	case *syntax.Literal, *syntax.Query:
	case *syntax.Name, *syntax.Index, *syntax.Member:
		k.place(x, true)
	case *syntax.Unary:
		k.unary(x)
	case *syntax.Binary:
		k.binary(x)
	case *syntax.Call:
		k.lenient = x
		if x.Symbol != nil || !strings.HasPrefix(x.Name, "__builtin_") {
			k.culprit = x
		}
		k.operands(x)
	case *syntax.Assign, *syntax.StmtExpr:
		k.culprit = x
	case *syntax.CompoundLit:
		k.lenient = x
		k.operands(x)
	case *syntax.Cond:
		if x.If.Info().Type.Kind == types.Vector {
			k.lenient = x
		}
		k.operands(x)
	case *syntax.InitList:
		for _, item := range x.Items {
			k.value(item.Value)
		}
	default:
		k.operands(x)
	}
}

func (k *constancy) operands(x syntax.Expr) {
	syntax.Children(x, func(n syntax.Node) {
		if operand, ok := n.(syntax.Expr); ok {
			k.value(operand)
		}
	})
}

func (k *constancy) unary(x *syntax.Unary) {
	switch {
	case x.Op == types.Addr:
		k.place(x.X, false)
	case x.Op >= types.Deref:
		k.culprit = x
	default:
		k.value(x.X)
	}
}

func (k *constancy) binary(x *syntax.Binary) {
	t := x.X.Info().Used
	if x.Op == types.Comma || t.Kind == types.Vector || t.Kind == types.Pointer && x.Info().Type.Kind != types.Pointer {
		k.lenient = x
	}
	k.value(x.X)
	k.value(x.Y)
	if divisor, ok := x.Y.(*syntax.Literal); ok && (x.Op == types.Div || x.Op == types.Rem) && t.Kind.IsInteger() && divisor.Bits == 0 {
		k.culprit = x
	}
}

// place checks an object whose content is read, or else whose address is taken.
func (k *constancy) place(x syntax.Expr, read bool) {
	switch x := x.(type) {
	case *syntax.Name:
		switch {
		case x.Symbol.Kind == syntax.EnumSymbol, !read && x.Symbol.Static:
		case read && k.constants[x.Symbol]:
			k.lenient = x
		default:
			k.culprit = x
		}
	case *syntax.Member:
		k.through(x.X, x.Arrow, read)
	case *syntax.Index:
		k.through(x.X, x.X.Info().Type.Kind == types.Pointer, read)
		k.value(x.Index)
	case *syntax.Unary:
		if x.Op == types.Deref {
			k.through(x.X, true, read)
		} else {
			k.value(x)
		}
	case *syntax.Literal:
	case *syntax.CompoundLit:
		if k.lenient = x; !read && k.fn != nil {
			k.culprit = x
		}
		k.value(x.Init)
	default:
		k.lenient = x
		k.value(x)
	}
}

// through checks the object or pointer by way of which a place is reached.
func (k *constancy) through(x syntax.Expr, pointer, read bool) {
	switch {
	case read && pointer:
		k.culprit = x
	case pointer:
		k.value(x)
	default:
		if read {
			k.lenient = x
		}
		k.place(x, read)
	}
}
