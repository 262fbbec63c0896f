package check

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

var (
	voidType = types.Of(types.Void)
	intType  = types.Of(types.Int)
)

// expr checks x without reading its value, and returns its own type.
func (c *checker) expr(x syntax.Expr) *types.Type {
	info := x.Info()
	*info = syntax.ExprInfo{}
	info.Type = c.exprType(x)
	return info.Type
}

// exprType returns the type of x, and marks x if it is an lvalue.
func (c *checker) exprType(x syntax.Expr) *types.Type {
	switch x := x.(type) {
	case *syntax.Name:
		return c.name(x)
	case *syntax.Literal:
		return c.literal(x)
	case *syntax.Unary:
		return c.unary(x)
	case *syntax.Binary:
		return c.binary(x)
	case *syntax.Assign:
		return c.assign(x)
	case *syntax.Cond:
		return c.conditional(x)
	case *syntax.Fallback:
		return c.fallback(x)
	case *syntax.Generic:
		return c.generic(x)
	case *syntax.Call:
		return c.call(x)
	case *syntax.Index:
		return c.index(x)
	case *syntax.Member:
		return c.selection(x)
	case *syntax.Cast:
		return c.cast(x)
	case *syntax.VectorLit:
		return c.vectorLiteral(x)
	case *syntax.CompoundLit:
		return c.compoundLiteral(x)
	case *syntax.Query:
		return c.query(x)
	case *syntax.StmtExpr:
		return c.stmtExpr(x)
	}
	c.fail(x, "a list in braces is not an expression")
	return nil
}

// value checks x and reads it: it returns, and notes as used, its decayed and unqualified type.
func (c *checker) value(x syntax.Expr) *types.Type { return c.read(x, c.expr(x)) }

func (c *checker) read(x syntax.Expr, t *types.Type) *types.Type {
	if t.Kind == types.Array {
		if t = t.Elem; t.Space == types.NoSpace {
			t = c.qualified(t, 0, types.Private)
			c.extension(x, temporaryAddress)
		} else if is[*syntax.CompoundLit](x) {
			c.extension(x, temporaryAddress)
		}
		t = c.pointerTo(t)
	} else {
		c.accessible(x, t)
		t = c.bare(t)
	}
	x.Info().Used = t
	return t
}

const temporaryAddress = "compilers differ on the address space of a temporary object"

// accessible refuses the types that can be neither loaded nor stored.
func (c *checker) accessible(x syntax.Expr, t *types.Type) {
	switch {
	case t.Kind == types.Half && x.Info().LValue:
		c.needHalf(x, t)
	case t.Record != nil && !t.Record.Complete:
		c.fail(x, "the type '%s' is incomplete", c.bare(t))
	case strings.HasPrefix(t.Name, "atomic_") && syntax.IsBuiltinType(t.Name):
		c.refuseWith(x, "Use atomic_load, atomic_store or another atomic function.", "'%s' cannot be used directly", t.Name)
	}
}

// promote is value followed by the integer promotions.
func (c *checker) promote(x syntax.Expr) *types.Type { return use(x, promoted(c.value(x))) }

func promoted(t *types.Type) *types.Type {
	if t.Kind.IsInteger() {
		return types.Of(t.Kind.Promoted())
	}
	return t
}

// use notes that x is converted to t, and returns t.
func use(x syntax.Expr, t *types.Type) *types.Type {
	x.Info().Used = t
	return t
}

func (c *checker) discard(x syntax.Expr) {
	c.value(x)
	c.narrow(x)
}

func (c *checker) condition(x syntax.Expr) {
	switch t := c.promote(x); {
	case t.Kind == types.Vector:
		c.failWith(x, "Use any() or all() on it, or select() to choose lane by lane.", "a condition must be a scalar, not '%s'", t)
	case !t.IsScalar():
		c.fail(x, "a condition must be a scalar, not '%s'", t)
	}
}

func (c *checker) name(x *syntax.Name) *types.Type {
	sym := c.names.lookup(x.Name)
	switch {
	case sym == nil && !builtins.Known(x.Name):
		c.undeclared(x, "identifier", x.Name)
	case sym == nil || sym.Kind == syntax.FuncSymbol:
		c.refuse(x, "'%s' is a function, which can only be called", x.Name)
	case sym.Kind == syntax.TypeSymbol:
		c.fail(x, "'%s' is a type, not a value", x.Name)
	case sym.Static:
		if e := c.entities[sym]; e != nil && e.use == nil {
			e.use = x
		}
	}
	x.Symbol, x.Info().LValue = sym, sym.Kind != syntax.EnumSymbol
	return sym.Type
}

func (c *checker) query(x *syntax.Query) *types.Type {
	t := c.typeOf(x.Of)
	switch {
	case !complete(t):
		c.fail(x, "%s cannot be applied to the incomplete type '%s'", x.Name, t)
	case x.Name == "vec_step" && !t.IsNumeric():
		c.fail(x, "vec_step needs a scalar or a vector, not '%s'", t)
	case x.Name == "vec_step":
		x.Value = uint64(t.Size() / types.Of(t.LaneKind()).Size())
	case x.Name == "sizeof":
		x.Value = uint64(t.Size())
	default:
		c.extension(x, "__alignof__ is an extension")
		x.Value = uint64(t.Align())
	}
	if element(t).Kind == types.Opaque {
		c.unmodelled(x, "the size of '"+t.String()+"' differs between compilers")
	}
	return types.SizeT(c.config.PointerBytes())
}

func (c *checker) generic(x *syntax.Generic) *types.Type {
	c.extension(x, "_Generic is an extension")
	tag := c.value(x.Tag)
	c.narrow(x.Tag)
	var seen []*types.Type
	chosen, otherwise := -1, -1
	if len(x.Arms) > maxOverloads {
		c.unsupported(x, "more arms than the limit of %d", maxOverloads)
	}
	for i, arm := range x.Arms {
		if c.expr(arm.X); arm.For == nil {
			if otherwise >= 0 {
				c.fail(arm, "the selection already has a default")
			}
			otherwise = i
			continue
		}
		t := c.typeName(arm.For)
		if !complete(t) {
			c.refuse(arm.For, "the selection names the incomplete type '%s'", t)
		} else if slices.ContainsFunc(seen, func(u *types.Type) bool { return compatible(t, u) }) {
			c.refuse(arm.For, "the selection already has an arm for '%s'", t)
		}
		if seen = append(seen, t); compatible(t, tag) {
			chosen = i
		}
	}
	if x.Chosen = chosen; chosen < 0 {
		x.Chosen = otherwise
	}
	if x.Chosen < 0 {
		c.fail(x.Tag, "the selection has no arm for '%s'", tag)
	}
	c.carryWide(x, x.Value())
	x.Info().LValue = x.Value().Info().LValue
	return x.Value().Info().Type
}

func (c *checker) stmtExpr(x *syntax.StmtExpr) *types.Type {
	if c.fn == nil {
		c.fail(x, "a statement expression cannot stand outside a function")
	}
	c.extension(x, "statement expressions are an extension")
	c.enclosed++
	defer func() { c.enclosed-- }()
	c.stmt(x.Body)
	if n := len(x.Body.List); n > 0 {
		switch last := x.Body.List[n-1].(type) {
		case *syntax.ExprStmt:
			return last.X.Info().Used
		case *syntax.Labeled:
			c.unsupported(last, "a label on the last statement of a statement expression")
		}
	}
	return voidType
}
