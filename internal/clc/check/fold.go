package check

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Const returns the value, in its own type, of a checked scalar or vector
// expression that is made of constants and has one exact, defined result.
func Const(x syntax.Expr) (types.Value, bool) {
	var f folder
	return f.value(x)
}

// maxFoldDepth bounds the recursion through const variables that are defined by one another.
const maxFoldDepth = 1 << 18

// A folder evaluates constant expressions.
type folder struct {
	// lenient makes it do as a compiler does: overflow wraps, and the likeliest result stands for an inexact one.
	lenient   bool
	variables map[*syntax.Symbol]types.Value // nil for one that has no constant value
	// known holds the values of what was folded, unless it is nil, so that nested questions stay cheap.
	known map[syntax.Expr]types.Value
	depth int
}

func (f *folder) value(x syntax.Expr) (types.Value, bool) {
	if t := x.Info().Type; t == nil || !t.IsNumeric() || f.depth > maxFoldDepth {
		return nil, false
	}
	v, ok := f.known[x]
	if ok {
		return v, v != nil
	}
	f.depth++
	v = f.fold(x)
	f.depth--
	if _, literal := x.(*syntax.Literal); f.known != nil && !literal {
		f.known[x] = v
	}
	return v, v != nil
}

// used returns the value of x in the type that its context gives it, or nil.
func (f *folder) used(x syntax.Expr) types.Value { return f.converted(x, x.Info().Used) }

func (f *folder) converted(x syntax.Expr, to *types.Type) types.Value {
	v, ok := f.value(x)
	if !ok || to == nil || !to.IsNumeric() {
		return nil
	}
	from := x.Info().Type.LaneKind()
	if from == types.Bool && to.Kind == types.Vector {
		return nil
	}
	if from == to.LaneKind() && len(v) == to.Lanes() {
		return v
	}
	cast := builtins.Cast(from, to.LaneKind(), builtins.Env{})
	return f.lanes(to.Lanes(), func(i int) (types.Lane, builtins.Fault) { return cast(v[i%len(v)]) })
}

// lanes makes a value lane by lane, or returns nil if one has no constant value.
func (f *folder) lanes(n int, lane func(i int) (types.Lane, builtins.Fault)) types.Value {
	v := make(types.Value, n)
	for i := range v {
		l, fault := lane(i)
		if f.lenient && (fault == builtins.NoFault || fault == builtins.SignedOverflow) {
			l.Range = nil
		} else if fault != builtins.NoFault || l.Range != nil {
			return nil
		}
		v[i] = l
	}
	return v
}

func (f *folder) fold(x syntax.Expr) types.Value {
	switch x := x.(type) {
	case *syntax.Literal:
		if x.Text == "NAN" && !f.lenient {
			return nil
		}
		return types.Value{{Bits: x.Bits}}
	case *syntax.Query:
		return types.Value{{Bits: x.Value}}
	case *syntax.Name:
		return f.symbol(x.Symbol)
	case *syntax.Cast:
		return f.converted(x.X, x.Info().Type)
	case *syntax.VectorLit:
		return f.vector(x)
	case *syntax.Unary:
		return f.unary(x)
	case *syntax.Binary:
		return f.binary(x)
	case *syntax.Generic:
		v, _ := f.value(x.Value())
		return v
	case *syntax.Fallback:
		if test := f.truth(x.X); test != nil && test[0].Bits == 0 {
			return f.used(x.Else)
		}
		return f.used(x.X)
	case *syntax.Cond:
		return f.choose(x)
	default:
		return nil
	}
}

func (f *folder) symbol(s *syntax.Symbol) types.Value {
	if s.Kind == syntax.EnumSymbol {
		return types.Value{{Bits: uint64(s.Value)}}
	}
	d, ok := s.Decl.(*syntax.Declarator)
	if !ok || d.Init == nil || s.Type.Qual&types.Volatile != 0 || s.Type.Qual&types.Const == 0 && s.Type.Space != types.Constant {
		return nil
	}
	if f.variables == nil {
		f.variables = map[*syntax.Symbol]types.Value{}
	}
	if _, seen := f.variables[s]; !seen {
		f.variables[s] = nil // for an initialiser that names its own variable
		f.variables[s] = f.used(d.Init)
	}
	return f.variables[s]
}

func (f *folder) vector(x *syntax.VectorLit) types.Value {
	var v types.Value
	for _, elem := range x.Elems {
		part := f.used(elem)
		if part == nil {
			return nil
		}
		v = append(v, part...)
	}
	return v
}

func (f *folder) unary(x *syntax.Unary) types.Value {
	if x.Op > types.Compl {
		return nil
	}
	v := f.used(x.X)
	if v == nil {
		return nil
	}
	op := builtins.Unary(x.Op, x.X.Info().Used, builtins.Env{})
	return f.lanes(len(v), func(i int) (types.Lane, builtins.Fault) { return op(v[i]) })
}

func (f *folder) binary(x *syntax.Binary) types.Value {
	t := x.X.Info().Used
	if (x.Op == types.LogAnd || x.Op == types.LogOr) && t.Kind != types.Vector {
		v := f.truth(x.X)
		if v != nil && (v[0].Bits != 0) == (x.Op == types.LogAnd) {
			return f.truth(x.Y)
		}
		return v
	}
	a := f.used(x.X)
	if a == nil {
		return nil
	}
	b := f.used(x.Y)
	if b == nil || x.Op == types.Comma {
		return b
	}
	op := builtins.Binary(x.Op, t, builtins.Env{})
	return f.lanes(len(a), func(i int) (types.Lane, builtins.Fault) { return op(a[i], b[i]) })
}

func (f *folder) truth(x syntax.Expr) types.Value { return f.converted(x, types.Of(types.Bool)) }

func (f *folder) choose(x *syntax.Cond) types.Value {
	if x.If.Info().Type.Kind == types.Vector {
		test, then, other := f.used(x.If), f.used(x.Then), slices.Clone(f.used(x.Else))
		if test == nil || then == nil {
			return nil
		}
		for i := range other {
			other[i] = builtins.Pick(x.If.Info().Type.LaneKind(), test[i], then[i], other[i])
		}
		return other
	}
	switch test := f.truth(x.If); {
	case test == nil:
		return nil
	case test[0].Bits != 0:
		return f.used(x.Then)
	default:
		return f.used(x.Else)
	}
}
