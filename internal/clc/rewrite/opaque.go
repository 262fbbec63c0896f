package rewrite

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// The rules here hide values from the optimiser.

func throughVolatile(t *types.Type) helper {
	return helper{name: "opaque_" + t.String(), body: "volatile " + t.String() + " v = a; return v;"}
}

func throughCall(t *types.Type) helper {
	return helper{name: "outlined_" + t.String(), attributes: "__attribute__((noinline)) ", body: "return a;"}
}

// passing returns the edit that passes e, as it is used, through a helper that returns its argument.
func passing(e syntax.Expr, through func(*types.Type) helper) edit {
	return edit{node: e, text: func(w *writer, old func() string) string {
		t := e.Info().Used.Unqualified()
		h := through(t)
		h.result, h.params = t, []*types.Type{t}
		return w.define(h) + "(" + asItem(e, old()) + ")"
	}}
}

func canPass(e syntax.Expr) bool {
	// These promise only something other than zero, which the reference cannot follow into a function.
	if call, ok := e.(*syntax.Call); ok && (call.Name == "work_group_any" || call.Name == "work_group_all") {
		return false
	}
	return isNumber(e.Info().Used) && (e.Info().Type.Kind != types.Bool || e.Info().Used.Kind != types.Vector)
}

func (f *finder) hideOperands(n syntax.Node, action string, through func(*types.Type) helper) {
	what, operands := operation(n, f.dialect.AddressBits)
	for _, e := range operands {
		if canPass(e) {
			f.add(e, what, action, passing(e, through))
		}
	}
}

func (f *finder) makeVolatile(n syntax.Node) {
	f.hideOperands(n, "pass an operand through a volatile variable", throughVolatile)
	switch n := n.(type) {
	case *syntax.If:
		if canPass(n.Cond) {
			f.add(n.Cond, "branch", "pass a condition through a volatile variable", passing(n.Cond, throughVolatile))
		}
	case *syntax.Switch:
		f.add(n.Tag, "switch", "pass the switch's value through a volatile variable", passing(n.Tag, throughVolatile))
	case *syntax.Decl:
		if len(n.Decls) > 0 && n.Spec.Qual&types.Volatile == 0 && !slices.ContainsFunc(n.Decls, f.mustStayPlain) {
			f.add(n, "variable", "make "+n.Decls[0].Name+" volatile", surrounding(n.Spec, "volatile ", ""))
		}
	}
}

// mustStayPlain reports whether a declarator cannot have volatile put before it.
func (f *finder) mustStayPlain(d *syntax.Declarator) bool {
	s := d.Symbol
	if s == nil || s.Kind != syntax.VarSymbol || s.Static || s.Type.Qual&types.Const != 0 {
		return true
	}
	t := s.Type
	for t.Kind == types.Array {
		t = t.Elem
	}
	return !t.IsNumeric() && !t.IsRecord() || slices.ContainsFunc(f.usesOf(s), use.escapes)
}

func (f *finder) outlineOperand(n syntax.Node) {
	f.hideOperands(n, "pass an operand through a function that is not inlined", throughCall)
}

// hideRotation keeps two opposite shifts from being taken for one funnel shift.
func (f *finder) hideRotation(n syntax.Node) {
	b, ok := n.(*syntax.Binary)
	if !ok || b.Op != types.Or && b.Op != types.Xor && b.Op != types.Add {
		return
	}
	if x, y := shiftIn(b.X), shiftIn(b.Y); x != types.NoOp && y != types.NoOp && x != y && canPass(b.Y) {
		f.add(b, "rotation", "pass half of the rotation through a volatile variable", passing(b.Y, throughVolatile))
	}
}

// shiftIn returns the shift that e is, casts aside, or NoOp.
func shiftIn(e syntax.Expr) types.Op {
	switch e := e.(type) {
	case *syntax.Cast:
		return shiftIn(e.X)
	case *syntax.Binary:
		if e.Op == types.Shl || e.Op == types.Shr {
			return e.Op
		}
	}
	return types.NoOp
}

func (f *finder) forceInline(n syntax.Node)   { f.attribute(n, "always_inline") }
func (f *finder) preventInline(n syntax.Node) { f.attribute(n, "noinline") }

// attribute gives a called function an attribute about inlining, unless it has one.
func (f *finder) attribute(n syntax.Node, name string) {
	fn, ok := n.(*syntax.Func)
	if !ok || fn.Spec.Storage&syntax.Kernel != 0 || len(f.usesOf(fn.Decl.Symbol)) == 0 ||
		slices.ContainsFunc(fn.Spec.Attrs, func(a *syntax.Attr) bool { return strings.HasSuffix(a.Name, "inline") }) {
		return
	}
	// A call that is not inlined needs a definition, which inline alone does not give.
	if fn.Spec.Storage&(syntax.Inline|syntax.Static|syntax.Extern) == syntax.Inline && name == "noinline" {
		return
	}
	f.add(fn, "call", "mark "+fn.Decl.Name+" "+name, surrounding(fn.Spec, "__attribute__(("+name+")) ", ""))
}
