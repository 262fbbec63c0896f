package check

import (
	"errors"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func (c *checker) call(x *syntax.Call) *types.Type {
	x.Symbol = c.names.lookup(x.Name)
	if x.Symbol == nil && !builtins.Known(x.Name) {
		c.undeclared(x, "function", x.Name)
	} else if x.Symbol != nil && x.Symbol.Kind != syntax.FuncSymbol {
		c.fail(x, "'%s' is not a function", x.Name)
	}
	for _, arg := range x.Args {
		c.value(arg)
	}
	if set := c.linked[x.Name]; x.Symbol != nil && set[len(set)-1].overloadable {
		x.Symbol = c.overload(x, set)
	}
	if x.Symbol == nil {
		return c.builtinCall(x)
	}
	t := x.Symbol.Type
	if len(x.Args) != len(t.Params) {
		c.fail(x, "wrong number of arguments: '%s' takes %d, not %d", x.Name, len(t.Params), len(x.Args))
	}
	for i, arg := range x.Args {
		c.assignable(arg, arg.Info().Used, t.Params[i])
	}
	if t.Elem.Kind != types.Void && !complete(t.Elem) {
		c.fail(x, "the result has the incomplete type '%s'", t.Elem)
	}
	if c.fn != nil {
		c.fn.calls = append(c.fn.calls, x)
	}
	return t.Elem
}

func (c *checker) resolve(x *syntax.Call) (*builtins.Overload, error) {
	c.argTypes = c.argTypes[:0]
	for _, arg := range x.Args {
		c.argTypes = append(c.argTypes, arg.Info().Used)
	}
	return builtins.Resolve(x.Name, c.argTypes, c.dialect)
}

func (c *checker) builtinCall(x *syntax.Call) *types.Type {
	o, err := c.resolve(x)
	if e := (*builtins.Error)(nil); errors.As(err, &e) {
		c.raise(x, syntax.Error{Msg: e.Message, Hint: e.Hint, Unsupported: e.Unsupported, MustReject: !e.Unsupported && !e.Missing})
	}
	for i, arg := range x.Args {
		switch t := arg.Info().Used; {
		case i >= len(o.Params):
			c.variadicArgument(arg, t)
		case !t.IsImage():
			c.assignable(arg, t, o.Params[i])
		}
	}
	if o.Clang {
		c.extension(x, "'"+x.Name+"' is an extension")
	}
	if strings.HasPrefix(x.Name, "atom_") && !c.enabledAtomics() {
		c.extension(x, "the extension that has '"+x.Name+"' is not enabled")
	}
	c.Builtins[x] = o
	return o.Result
}

func (c *checker) variadicArgument(x syntax.Expr, t *types.Type) {
	switch {
	case t.Kind == types.Void:
		c.fail(x, "an argument cannot be void")
	case t.Kind.IsFloat() && c.double:
		use(x, types.Of(types.Double))
	default:
		use(x, promoted(t))
	}
}

const maxOverloads = 1000

// earlier returns the entity that sym declares again, or nil if it is a new one.
func (c *checker) earlier(at syntax.Node, sym *syntax.Symbol, overloadable bool) *entity {
	set := c.linked[sym.Name]
	for _, e := range set {
		if !overloadable && !e.overloadable || e.sym.Kind != sym.Kind ||
			slices.EqualFunc(e.sym.Type.Params, sym.Type.Params, types.Identical) {
			return e
		}
	}
	if len(set) > 0 && !overloadable {
		c.unsupported(at, "a function that is not overloadable among others that are")
	} else if len(set) >= maxOverloads {
		c.unsupported(at, "more overloads than the limit of %d", maxOverloads)
	}
	return nil
}

// overload chooses among overloadable functions. It returns nil for the built-in function of the same name.
func (c *checker) overload(x *syntax.Call, set []*entity) *syntax.Symbol {
	var lists [][]*types.Type
	var fitting []*syntax.Symbol
	for _, e := range set {
		if lists = append(lists, e.sym.Type.Params); len(e.sym.Type.Params) == len(x.Args) {
			fitting = append(fitting, e.sym)
		}
	}
	o, err := c.resolve(x)
	if err == nil && !slices.ContainsFunc(lists, func(params []*types.Type) bool { return slices.EqualFunc(params, o.Params, types.Identical) }) {
		lists = append(lists, o.Params)
	}
	best, viable := builtins.Choose(lists, c.argTypes)
	switch {
	case best == len(set):
		return nil
	case best >= 0:
		return set[best].sym
	case len(fitting) == 1 && !builtins.Known(x.Name):
		return fitting[0]
	case slices.ContainsFunc(c.argTypes, func(t *types.Type) bool { return t.Kind == types.Pointer }) ||
		slices.ContainsFunc(x.Args, func(arg syntax.Expr) bool { return c.isZero(operand{arg, arg.Info().Used}) && viable == 0 }):
		c.unsupported(x, "choosing an overload of '%s' by this conversion of a pointer", x.Name)
	case viable > 0:
		c.refuseWith(x, "Cast the arguments to the types that are meant.", "the call of '%s' is ambiguous", x.Name)
	}
	c.refuse(x, "no overload of '%s' takes these arguments", x.Name)
	return nil
}
