package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func isVector(t *types.Type) bool { return isNumber(t) && t.Kind == types.Vector }

// scalarise does a vector operation one lane at a time.
func (f *finder) scalarise(n syntax.Node) {
	if a := f.plainAssignment(n); a != nil {
		f.scalariseStore(n, a)
	}
	e, ok := n.(syntax.Expr)
	if !ok || !isVector(e.Info().Type) {
		return
	}
	switch e := e.(type) {
	case *syntax.Unary:
		if operatorNames[e.Op] != "" {
			f.lanes(e, func(x []string) string { return unaryLane(e.Op, x[0]) }, e.X)
		}
	case *syntax.Binary:
		if operatorNames[e.Op] != "" {
			f.lanes(e, func(x []string) string { return binaryLane(e.Op, e.X.Info().Used.LaneKind(), x[0], x[1]) }, e.X, e.Y)
		}
	case *syntax.Cond:
		if c := e.If.Info().Used; isVector(c) {
			f.lanes(e, func(x []string) string {
				return fmt.Sprintf("(%v)%s < 0 ? %s : %s", c.Elem.Kind.Signed(), x[0], x[1], x[2])
			}, e.If, e.Then, e.Else)
		}
	case *syntax.Assign:
		if e.Op != types.NoOp && repeatable(e.X) {
			f.lanes(e, func(x []string) string { return binaryLane(e.Op, e.OpType.LaneKind(), x[0], x[1]) }, e.X, e.Y)
		}
	case *syntax.Member:
		f.scalariseSwizzle(e)
	}
}

// lanes replaces e by a helper that computes each lane from those of the operands.
func (f *finder) lanes(e syntax.Expr, one func(lanes []string) string, operands ...syntax.Expr) {
	what, _ := operation(e, f.dialect.AddressBits)
	params := make([]*types.Type, len(operands))
	for i, x := range operands {
		params[i] = cmp.Or(x.Info().Used, x.Info().Type)
		if !isNumber(params[i]) || x.Info().Type.Kind == types.Bool {
			return
		}
	}
	construct, _, _ := strings.Cut(what, " ")
	f.replace(e, what, "do the vector "+construct+" operation lane by lane", func(w *writer) string {
		result := e.Info().Type
		body := "return " + vectorOf(result, func(i int) string {
			in := make([]string, len(params))
			for j, p := range params {
				in[j] = lane(parameter(j), p, i)
			}
			return one(in)
		}) + ";"
		call := w.call(w.define(helper{name: "lanes_" + construct, result: result, params: params, body: body}), operands...)
		if is[*syntax.Assign](e) {
			return w.operand(operands[0]) + " = " + call
		}
		return call
	})
}

func unaryLane(op types.Op, x string) string {
	if op == types.Not {
		return "-!" + x
	}
	return op.String() + x
}

// binaryLane mends what promotion and scalar truth would change.
func binaryLane(op types.Op, k types.Kind, x, y string) string {
	switch {
	case op.IsComparison() || op == types.LogAnd || op == types.LogOr:
		return fmt.Sprintf("-(%s %v %s)", x, op, y)
	case (op == types.Shl || op == types.Shr) && k < types.Int:
		return fmt.Sprintf("%s %v (%s & %d)", x, op, y, k.Bits()-1)
	case op == types.Mul && k == types.UShort:
		return fmt.Sprintf("(uint)%s * %s", x, y)
	default:
		return fmt.Sprintf("%s %v %s", x, op, y)
	}
}

// namesPadding reports whether a swizzle names the fourth lane of a 3-vector.
func namesPadding(m *syntax.Member) bool { return slices.Contains(m.Lanes, m.X.Info().Type.Len) }

func (f *finder) scalariseSwizzle(m *syntax.Member) {
	if m.Lanes == nil || m.Arrow || m.Info().Used == nil || namesPadding(m) {
		return
	}
	f.replace(m, "swizzle", "read the swizzle lane by lane", func(w *writer) string {
		from, result := m.X.Info().Type, m.Info().Type
		body := "return " + vectorOf(result, func(i int) string { return lane("a", from, m.Lanes[i]) }) + ";"
		return w.call(w.define(helper{name: "lanes_" + m.Name, result: result, params: []*types.Type{from}, body: body}), m.X)
	})
}

func (f *finder) scalariseStore(statement syntax.Node, a *syntax.Assign) {
	m, ok := a.X.(*syntax.Member)
	if !ok || !isVector(m.Info().Type) || m.Lanes == nil || m.Arrow || namesPadding(m) || !repeatable(m.X) || contains(m.X, isIndexed) {
		return
	}
	f.replace(statement, "swizzle", "store the swizzle lane by lane", func(w *writer) string {
		t, name := m.Info().Type.Unqualified(), w.fresh("stored")
		return fmt.Sprintf("{ %s = %s; %s }", declaration(t, name), w.item(a.Y), joined(t.Len, " ", func(i int) string {
			return lane(w.operand(m.X), m.X.Info().Type, m.Lanes[i]) + " = " + lane(name, t, i) + ";"
		}))
	})
}

// isIndexed reports whether n is a subscript that reads an object, which a
// store to part of the element might change.
func isIndexed(n syntax.Node) bool {
	i, ok := n.(*syntax.Index)
	return ok && contains(i.Index, func(n syntax.Node) bool { return is[*syntax.Member](n) || is[*syntax.Index](n) })
}
