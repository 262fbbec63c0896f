package reducer

import (
	"math"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// converts reports whether up turns any scalar under it into what it needs.
func converts(up syntax.Node) bool {
	switch up := up.(type) {
	case *syntax.Declarator, *syntax.Return, *syntax.InitItem, *syntax.ExprStmt, *syntax.If, *syntax.While,
		*syntax.For, *syntax.Cast, *syntax.VectorLit:
		return true
	case *syntax.Assign:
		return up.Op == types.NoOp
	case *syntax.Call:
		return up.Symbol != nil
	}
	return false
}

// takesIntegers reports whether any integer will do for an integer under up.
func takesIntegers(up syntax.Node) bool {
	switch up := up.(type) {
	case *syntax.Binary, *syntax.Unary, *syntax.Assign, *syntax.Cond:
		return typeOf(up.(syntax.Expr)).Kind != types.Vector
	case *syntax.Index, *syntax.Switch:
		return true
	}
	return false
}

// fits reports whether fit can make a value of one type stand for another.
func fits(from, to *types.Type) bool {
	if from.Kind == types.Array && to.Kind == types.Pointer {
		return types.Identical(from.Elem, to.Elem)
	}
	return from.IsNumeric() && to.IsNumeric() || types.Identical(from.Unqualified(), to.Unqualified())
}

// fit makes x, of type from, stand under up where a value of type to stood, as briefly
// as it can. It need not keep x's value. It returns nil if there is no way.
func fit(x syntax.Expr, from, to *types.Type, up syntax.Node) syntax.Expr {
	switch {
	case is[*syntax.ExprStmt](up):
		return x
	case !fits(from, to):
		return nil
	case !to.IsNumeric() || plain(from) == plain(to):
		return x
	case from.Lanes() > 1 && to.Lanes() > 1 && from.Lanes() != to.Lanes():
		lanes := make([]int, to.Lanes())
		for i := range lanes {
			lanes[i] = i % from.Lanes()
		}
		return fit(swizzle(x, from.Lanes(), lanes), types.Vec(from.LaneKind(), len(lanes)), to, up)
	case from.Lanes() > 1 && to.Lanes() > 1:
		return &syntax.Call{Name: "convert_" + plain(to).String(), Args: []syntax.Expr{x}}
	case from.Lanes() > 1:
		return fit(swizzle(x, from.Lanes(), []int{0}), from.Elem, to, up)
	case to.Lanes() == 1 && (converts(up) || takesIntegers(up) && from.Kind.IsInteger() && to.Kind.IsInteger()):
		return x
	}
	return syntax.CastTo(plain(to), x)
}

// convert is like fit for an implicit conversion, and keeps its effect on the value.
func convert(x syntax.Expr, from, to *types.Type) syntax.Expr {
	switch {
	case to.IsNumeric() && from.IsNumeric() && plain(from) != plain(to):
		return syntax.CastTo(plain(to), x)
	case to.Kind == types.Pointer && from.Kind != types.Array && (from.Kind != types.Pointer || from.Elem.Kind != to.Elem.Kind):
		return syntax.CastTo(to, x)
	}
	return x
}

// swizzle selects lanes of x, which has the given number.
func swizzle(x syntax.Expr, has int, lanes []int) syntax.Expr {
	name, digits := "s", "0123456789abcdef"
	if has <= 4 && len(lanes) <= 4 {
		name, digits = "", "xyzw"
	}
	for _, l := range lanes {
		name += digits[l : l+1]
	}
	return &syntax.Member{X: x, Name: name}
}

// one is the value 1 in every lane of t. It stands in where no value was seen, as the
// one that wipes out the least: it is true, and safe to multiply and divide by.
func one(t *types.Type) types.Value {
	lane := types.Lane{Bits: 1}
	switch t.LaneKind() {
	case types.Half:
		lane.Bits = 0x3c00
	case types.Float:
		lane.Bits = uint64(math.Float32bits(1))
	case types.Double:
		lane.Bits = math.Float64bits(1)
	}
	return slices.Repeat(types.Value{lane}, t.Lanes())
}

// constant spells a value of the numeric type t for a place under up; nil is 1.
func constant(t *types.Type, v types.Value, up syntax.Node) syntax.Expr {
	if len(v) != t.Lanes() {
		v = one(t)
	}
	if t.Kind.IsInteger() {
		n := int64(v[0].Bits)
		small := n > math.MinInt32 && n <= math.MaxInt32 && (n >= 0 || t.Kind.IsSigned())
		if small && (converts(up) || is[*syntax.Index](up) || takesIntegers(up) && t.Kind.Promoted() == types.Int) {
			t = intType
		}
	}
	return syntax.Constant(plain(t), v)
}

func isExact(v types.Value) bool {
	return !slices.ContainsFunc(v, func(l types.Lane) bool { return l.Undef != 0 || l.Range != nil })
}

// valueOf returns the first value that the reference saw x or its twin take, or nil.
func (t *tree) valueOf(x syntax.Expr) types.Value {
	i, ok := t.places[atomOf(x)]
	if !ok || t.trace == nil {
		return nil
	}
	own, ok := t.nodes[i].(syntax.Expr)
	if !ok || typeOf(own).LaneKind() != typeOf(x).LaneKind() {
		return nil
	}
	v, _ := t.trace.First(own)
	return v
}
