package check

import (
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// integerConstant checks x, which must be an integer, and returns its value if
// it has one. It is strict if C99 takes x for an integer constant expression,
// or would but for const variables, which Clang allows in OpenCL C.
func (c *checker) integerConstant(x syntax.Expr, what string) (n int64, ok, strict bool) {
	if t := c.value(x); !t.Kind.IsInteger() {
		c.fail(x, "%s must be an integer, not '%s'", what, t)
	}
	c.narrow(x)
	strict = onlyIntegers(x)
	v, ok := c.folder.value(x)
	if culprit := c.nonConstant(x, true); ok && (culprit != nil || !strict) {
		c.extension(x, foldedOnly)
	} else if !ok && culprit == nil {
		c.unsupported(x, "working out this constant")
	}
	if !ok {
		return 0, false, false
	}
	return int64(v[0].Bits), true, strict
}

// onlyIntegers reports whether x has no comma, and computes only with integers
// and with floating constants that are cast at once.
func onlyIntegers(x syntax.Expr) bool {
	only := true
	syntax.Inspect(x, func(n syntax.Node) bool {
		x, ok := n.(syntax.Expr)
		b, _ := n.(*syntax.Binary)
		only = only && (!ok || x.Info().Type.Kind.IsInteger()) && (b == nil || b.Op != types.Comma)
		if cast, ok := n.(*syntax.Cast); ok {
			_, literal := cast.X.(*syntax.Literal)
			return only && !literal
		}
		if g, ok := n.(*syntax.Generic); ok {
			only = only && onlyIntegers(g.Value())
			return false
		}
		_, query := n.(*syntax.Query)
		return only && ok && !query
	})
	return only
}

func (c *checker) requireInteger(x syntax.Expr, what string) int64 {
	n, ok, _ := c.integerConstant(x, what)
	if !ok {
		c.fail(x, "%s must be a constant", what)
	}
	return n
}

func (c *checker) assertion(a *syntax.Assert) {
	c.extension(a, "_Static_assert is an extension")
	if c.requireInteger(a.Cond, "an assertion") == 0 {
		c.refuse(a.Cond, "%s", strings.TrimSuffix("the assertion fails: "+a.Message, ": "))
	}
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
	dead             int // above 0 in an arm that is not evaluated
}

func (k *constancy) value(x syntax.Expr) {
	if k.culprit != nil {
		return
	}
	if info := x.Info(); info.Type.Kind == types.Array && info.Used != nil {
		k.address(x)
		return
	}
	switch x := x.(type) {
	case *syntax.Literal, *syntax.Query:
	case *syntax.Name:
		if k.constants[x.Symbol] {
			k.lenient = x
		} else if x.Symbol.Kind != syntax.EnumSymbol {
			k.culprit = x
		}
	case *syntax.Unary:
		k.unary(x)
	case *syntax.Binary:
		k.binary(x)
	case *syntax.Cond:
		k.cond(x)
	case *syntax.Fallback:
		k.values([]syntax.Expr{x.X, x.Else})
	case *syntax.Generic:
		k.value(x.Value())
	case *syntax.Cast:
		k.cast(x)
	case *syntax.Call:
		if k.lenient = x; !strings.HasPrefix(x.Name, "__builtin_") {
			k.culprit = x
		}
		k.values(x.Args)
	case *syntax.VectorLit:
		k.values(x.Elems)
	case *syntax.CompoundLit:
		k.lenient = x
		k.value(x.Init)
	case *syntax.InitList:
		for _, item := range x.Items {
			k.value(item.Value)
		}
	default:
		k.culprit = x
	}
}

func (k *constancy) values(list []syntax.Expr) {
	for _, x := range list {
		k.value(x)
	}
}

func (k *constancy) unary(x *syntax.Unary) {
	switch {
	case x.Op == types.Addr:
		k.address(x.X)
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
	if (x.Op == types.Div || x.Op == types.Rem) && k.culprit == nil && k.dead == 0 && k.isZero(operand{x.Y, t}) {
		k.culprit = x
	}
}

func (k *constancy) cond(x *syntax.Cond) {
	if x.If.Info().Type.Kind == types.Vector {
		k.lenient = x
	}
	k.value(x.If)
	live, dead := x.Then, x.Else
	if k.culprit == nil && k.isZero(operand{x.If, x.If.Info().Used}) {
		live, dead = dead, live
	}
	k.value(live)
	k.dead++
	k.value(dead)
	k.dead--
}

func (k *constancy) cast(x *syntax.Cast) {
	from, to := x.X.Info().Used, x.Info().Type
	if from.Kind == types.Pointer && to.Kind != types.Pointer {
		if k.lenient = x; to.Kind != types.Bool && to.Size() < from.Size() {
			k.culprit = x
		}
	}
	k.value(x.X)
}

// address checks an object whose address is taken.
func (k *constancy) address(x syntax.Expr) {
	switch x := x.(type) {
	case *syntax.Name:
		if !x.Symbol.Static {
			k.culprit = x
		}
	case *syntax.Member:
		if x.Arrow {
			k.value(x.X)
		} else {
			k.address(x.X)
		}
	case *syntax.Index:
		k.value(x.X)
		k.value(x.Index)
	case *syntax.Unary:
		k.value(x.X)
	case *syntax.Literal:
	case *syntax.CompoundLit:
		if k.value(x.Init); k.fn != nil {
			k.culprit = x
		}
	default:
		k.culprit = x
	}
}
