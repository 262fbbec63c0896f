package rewrite

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// commonplace lists constructs from the most telling to the least. Whatever is
// not here, which is most built-ins, tells more than any of them.
var commonplace = strings.Fields(`
	barrier atomic convert_sat convert_rounded vload vstore shuffle select clamp min max
	divergence goto switch union division rotation multiplication shift table swizzle initialiser copy struct
	loop fence comparison conditional logical negation convert as conversion bitwise sum variable call branch`)

func precedence(construct string) int { return slices.Index(commonplace, construct) }

var operatorNames = map[types.Op]string{
	types.Mul: "multiplication", types.Div: "division", types.Rem: "division",
	types.Add: "sum", types.Sub: "sum", types.Neg: "negation", types.Shl: "shift", types.Shr: "shift",
	types.Lt: "comparison", types.Gt: "comparison", types.Le: "comparison", types.Ge: "comparison",
	types.Eq: "comparison", types.Ne: "comparison",
	types.And: "bitwise", types.Xor: "bitwise", types.Or: "bitwise", types.Compl: "bitwise",
	types.LogAnd: "logical", types.LogOr: "logical", types.Not: "logical",
}

// classOf names a family of types. Widths, signedness and lanes are left out,
// since one fault in a compiler mostly shows in several.
func classOf(t *types.Type) string {
	if t.LaneKind().IsFloat() {
		return "float"
	}
	return "integer"
}

// overloadOf returns the built-in that a checked call names, or nil.
func overloadOf(call *syntax.Call, addressBits int) *builtins.Overload {
	if call.Symbol != nil {
		return nil
	}
	args := make([]*types.Type, len(call.Args))
	for i, arg := range call.Args {
		args[i] = cmp.Or(arg.Info().Used, arg.Info().Type)
	}
	o, err := builtins.Resolve(call.Name, args, builtins.Dialect{Version: 300, AddressBits: addressBits, Has: func(string) bool { return true }})
	if err != nil {
		return nil
	}
	return o
}

// builtinConstruct names o's family, with the class of its operands where that tells families apart.
func builtinConstruct(o *builtins.Overload) string {
	switch o.Class {
	case builtins.Convert:
		name := "convert"
		if strings.Contains(o.Name, "_sat") && !holdsAll(o.Result.LaneKind(), o.Params[0].LaneKind()) {
			name += "_sat"
		} else if strings.Contains(o.Name, "_rt") && (o.Params[0].LaneKind().IsFloat() || o.Result.LaneKind().IsFloat()) {
			name += "_rounded"
		}
		return name + " " + classOf(o.Params[0]) + " to " + classOf(o.Result)
	case builtins.Load, builtins.Store:
		name := "vstore"
		if o.Class == builtins.Load {
			name = "vload"
		}
		if strings.Contains(o.Name, "_half") {
			return name + " half"
		}
		return name
	case builtins.Reinterpret:
		return "as"
	case builtins.Shuffle:
		return "shuffle"
	case builtins.AddressSpace:
		return "space"
	case builtins.AsyncCopy, builtins.Wait:
		return "async"
	case builtins.Barrier:
		return "barrier"
	case builtins.Atomic:
		return "atomic " + o.Op
	}
	switch {
	case strings.HasSuffix(o.Name, "_fence") && o.Result.Kind == types.Void:
		return "fence"
	case o.Clang && o.Out != nil:
		return "overflow"
	case !o.Class.Pure() || len(o.Params) == 0 || o.Name == "select" || o.Name == "bitselect":
		return o.Name
	default:
		return o.Name + " " + classOf(o.Params[0])
	}
}

// holdsAll reports whether both kinds are integers, and wide has every value of narrow.
func holdsAll(wide, narrow types.Kind) bool {
	return wide.IsInteger() && narrow.IsInteger() &&
		(wide == narrow || wide.Bits() > narrow.Bits() && (wide.IsSigned() || !narrow.IsSigned()))
}

// operation names what n does to numbers, as "shift integer", with the
// operands that it reads. It returns "" for any other node.
func operation(n syntax.Node, addressBits int) (what string, operands []syntax.Expr) {
	var name string
	switch n := n.(type) {
	case *syntax.Unary:
		name, operands = operatorNames[n.Op], []syntax.Expr{n.X}
	case *syntax.Binary:
		name, operands = operatorNames[n.Op], []syntax.Expr{n.X, n.Y}
		if x := negated(n); x != nil {
			name, operands = "negation", []syntax.Expr{x}
		}
	case *syntax.Assign:
		name, operands = operatorNames[n.Op], []syntax.Expr{n.Y}
	case *syntax.Cond:
		name, operands = "conditional", []syntax.Expr{n.Then, n.Else, n.If}
	case *syntax.Cast:
		if from, to := n.X.Info().Type, n.Info().Type; isNumber(from) && isNumber(to) && isNumber(n.X.Info().Used) {
			return "conversion " + classOf(from) + " to " + classOf(to), []syntax.Expr{n.X}
		}
	case *syntax.Call:
		if o := overloadOf(n, addressBits); o != nil && o.Class.Pure() {
			return builtinConstruct(o), n.Args
		}
	}
	if name == "" || !isNumber(operands[0].Info().Used) {
		return "", nil
	}
	if name == "logical" && operands[0].Info().Used.Kind == types.Vector {
		name = "comparison" // with zero, and with no branch
	}
	return name + " " + classOf(operands[0].Info().Used), operands
}

// negated returns x if b is 0 - x, or x times -1, which compilers read as -x; and otherwise nil.
func negated(b *syntax.Binary) syntax.Expr {
	equals := func(e syntax.Expr, want int64) bool {
		value, constant := check.Const(e)
		return constant && isNumber(e.Info().Type) && e.Info().Type.LaneKind().IsInteger() &&
			!slices.ContainsFunc(value, func(l types.Lane) bool { return int64(l.Bits) != want })
	}
	switch {
	case b.Op == types.Sub && isZero(b.X), b.Op == types.Mul && equals(b.X, -1):
		return b.Y
	case b.Op == types.Mul && equals(b.Y, -1):
		return b.X
	}
	return nil
}

// isZero reports whether e is made of nothing but zeros, sums and conversions.
func isZero(e syntax.Expr) bool {
	zero := true
	syntax.Inspect(e, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Call:
			zero = zero && n.Symbol == nil && builtins.ClassOf(n.Name) == builtins.Convert
		case *syntax.Binary:
			zero = zero && n.Op == types.Add
		case syntax.Expr:
			value, constant := check.Const(n)
			zero = zero && constant && !slices.ContainsFunc(value, func(l types.Lane) bool { return l.Bits != 0 })
			return false
		}
		return zero
	})
	return zero && isNumber(e.Info().Type) && e.Info().Type.LaneKind().IsInteger()
}

// isNumber reports whether a helper can take and return a value of type t, which may be nil.
func isNumber(t *types.Type) bool { return t != nil && t.IsNumeric() && t.LaneKind() != types.Half }

// Constructs names what a checked file uses, the most telling first, in the
// words of the sites' keys. Operations on constants alone are left out, unless
// there are no others: in a reduced kernel they only delay the folding of a value.
func Constructs(file *syntax.File, addressBits int) []string {
	return constructsAmong(file, addressBits, func(syntax.Node) bool { return true })
}

func constructsAmong(file *syntax.File, addressBits int, counts func(syntax.Node) bool) []string {
	found, folded, passed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	computes := false
	walkAll(file, func(f *finder, n syntax.Node) {
		what := constructOf(n, addressBits)
		switch n := n.(type) {
		case *syntax.Func:
			clear(passed)
		case *syntax.Labeled:
			passed[n.Label] = true
		case *syntax.Goto:
			if branch, ok := f.parent(1).(*syntax.If); ok && passed[n.Label] && readsID(branch.Cond) {
				what = "divergence"
			} else if passed[n.Label] {
				what = "loop"
			}
		}
		if what == "barrier" {
			what += f.setting()
		}
		switch op, _ := operation(n, addressBits); {
		case !counts(n):
		case op != "" && isFixed(n, addressBits):
			folded[what] = true
		case what != "":
			found[what], computes = true, computes || op != ""
		}
	})
	if !computes {
		maps.Copy(found, folded)
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b string) int {
		first, _, _ := strings.Cut(a, " ")
		second, _, _ := strings.Cut(b, " ")
		return cmp.Or(cmp.Compare(precedence(first), precedence(second)), cmp.Compare(a, b))
	})
}

// isFixed reports whether n has one value: it calls only pure built-ins, and reads no variable but to cancel it.
func isFixed(n syntax.Node, addressBits int) bool {
	fixed := true
	syntax.Inspect(n, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Binary:
			if (n.Op == types.Sub || n.Op == types.Xor) && is[*syntax.Name](n.X) && syntax.Print(n.X) == syntax.Print(n.Y) {
				return false
			}
		case *syntax.Name:
			fixed = false
		case *syntax.Call:
			o := overloadOf(n, addressBits)
			fixed = fixed && o != nil && o.Class.Pure()
		}
		return fixed
	})
	return fixed
}

// setting says in what kind of control flow the node at hand stands.
func (f *finder) setting() string {
	switch {
	case slices.ContainsFunc(f.path, func(n syntax.Node) bool { return loopBody(n) != nil }):
		return " in a loop"
	case slices.ContainsFunc(f.path, func(n syntax.Node) bool { return is[*syntax.If](n) || is[*syntax.Switch](n) }):
		return " on a branch"
	default:
		return " outside loops and branches"
	}
}

// loopOn names a loop by its condition, which may be nil.
func loopOn(cond syntax.Expr) string {
	if cond != nil && readsID(cond) {
		return "divergence"
	}
	return "loop"
}

func readsID(e syntax.Expr) (found bool) {
	syntax.Inspect(e, func(n syntax.Node) bool {
		call, ok := n.(*syntax.Call)
		found = found || ok && (call.Name == "get_global_id" || call.Name == "get_local_id")
		return !found
	})
	return found
}

// adornedConversion has a flag, a width or a precision.
var adornedConversion = regexp.MustCompile(`%[-+ #.\d]+(?:v\d+)?[hl]*([a-zA-Z])`)

// printedClasses go by a conversion's letter. A printf has other code for each.
var printedClasses = map[string]string{"s": "string", "c": "character", "d": "signed", "i": "signed", "o": "unsigned", "u": "unsigned", "x": "unsigned", "X": "unsigned"}

func printfConstruct(call *syntax.Call) string {
	if format, ok := call.Args[0].(*syntax.Literal); ok {
		if m := adornedConversion.FindSubmatch(bytes.ReplaceAll(format.Bytes, []byte("%%"), nil)); m != nil {
			return "printf " + cmp.Or(printedClasses[string(m[1])], "float")
		}
	}
	return "printf"
}

func constructOf(n syntax.Node, addressBits int) string {
	switch n := n.(type) {
	case *syntax.Name:
		if n.Symbol != nil && n.Symbol.Static && n.Symbol.Type.Space == types.Constant {
			return "table"
		}
	case *syntax.Goto:
		return "goto"
	case *syntax.Switch:
		return "switch"
	case *syntax.For:
		return loopOn(n.Cond)
	case *syntax.While:
		return loopOn(n.Cond)
	case *syntax.If:
		return "branch"
	case *syntax.InitList:
		return "initialiser"
	case *syntax.Member:
		if n.Lanes != nil {
			return "swizzle"
		}
		if t := n.X.Info().Type; t.Kind == types.Union || n.Arrow && t.Elem.Kind == types.Union {
			return "union"
		}
		return "struct"
	case *syntax.Call:
		o := overloadOf(n, addressBits)
		if o == nil {
			return "call"
		}
		if o.Class == builtins.Printf {
			return printfConstruct(n)
		}
		if o.Class != builtins.WorkItem {
			return builtinConstruct(o)
		}
	}
	what, _ := operation(n, addressBits)
	return what
}
