package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A shape is a way of putting plain constructs together that compilers treat as one thing, and get wrong as one.
type shape struct {
	construct string
	// madeOf lists the constructs that it takes the blame from. A reduced kernel keeps them only because the shape needs them.
	madeOf string
	// has is asked of every node that runs.
	has func(fl *Flow, n syntax.Node, path []syntax.Node) bool
}

const (
	plumbing = " statement variable call"
	choosing = " branch conditional comparison logical"
)

var shapes = []shape{
	{"byvalue", "initialiser copy struct union" + plumbing, (*Flow).passesRecord},
	{"packed", "initialiser copy struct" + plumbing, (*Flow).usesPackedMember},
	{"signs", "vload vstore division shift loop divergence conversion bitwise sum" + choosing + plumbing, (*Flow).comparesBothWays},
	{"accumulation", "vload vstore multiplication loop comparison conversion sum" + plumbing, (*Flow).accumulates},
	{"vector3", "table initialiser copy struct" + plumbing, (*Flow).readsPaddedVector},
	{"magnitude", "shift bitwise negation conversion sum" + choosing + plumbing, (*Flow).takesMagnitude},
	{"extreme", "select initialiser loop conversion sum" + choosing + plumbing, (*Flow).takesExtreme},
	{"negation integer", "multiplication division swizzle bitwise shift loop convert as conversion sum" + choosing + plumbing, (*Flow).negatesShort},
	{IntegerSaturation, "convert negation" + plumbing, (*Flow).onlySaturates},
	{"pointer", "initialiser" + choosing + plumbing, (*Flow).choosesPointer},
	{"indexing", plumbing, (*Flow).indexesPrivateArray},
}

// Blame returns the construct that best explains a wrong value in this flow, given the one that a cure
// points to. A cure often works on something nearby: a loop's bound, the store of the result, the
// initialiser of a struct. If sure is set, the cure rewrote the construct itself, and only a shape can take its place.
func (fl *Flow) Blame(what string, sure bool) string {
	inFlow := fl.Constructs()
	name := firstWord(what)
	if precedence(name) < precedence("vload") && name != "statement" {
		return what
	}
	if s := fl.shapeOver(name); s != "" || sure {
		return cmp.Or(s, what)
	}
	// A load or store is in the flow of whatever it carries. A conversion need not be written out.
	if slices.Contains(inFlow, what) && name != "vload" && name != "vstore" || name == "conversion" {
		return what
	}
	for _, other := range inFlow {
		if word := firstWord(other); word != "vload" && word != "vstore" && precedence(word) < precedence("convert") {
			return cmp.Or(fl.shapeOver(word), other)
		}
	}
	if slices.Contains(inFlow, what) {
		return what
	}
	return cmp.Or(fl.shapeOver("statement"), what)
}

func firstWord(what string) string {
	word, _, _ := strings.Cut(what, " ")
	return word
}

// shapeOver returns the first shape in the file that is made of a construct, or "".
func (fl *Flow) shapeOver(name string) string {
	for _, s := range shapes {
		found := false
		if slices.Contains(strings.Fields(s.madeOf), name) {
			walkAll(fl.file, func(f *finder, n syntax.Node) { found = found || s.has(fl, n, f.path) })
		}
		if found {
			return s.construct
		}
	}
	return ""
}

func (fl *Flow) passesRecord(n syntax.Node, _ []syntax.Node) bool {
	fn, ok := n.(*syntax.Func)
	return ok && (fn.Decl.Type.Elem.IsRecord() || slices.ContainsFunc(fn.Decl.Type.Params, (*types.Type).IsRecord))
}

func (fl *Flow) usesPackedMember(n syntax.Node, _ []syntax.Node) bool {
	m, ok := n.(*syntax.Member)
	if !ok || !fl.nodes[n] {
		return false
	}
	t := m.X.Info().Type
	if m.Arrow {
		t = t.Elem
	}
	return t.IsRecord() && t.Record.Packed
}

// ordering returns n if it is <, >, <= or >= of integers.
func ordering(n syntax.Node) *syntax.Binary {
	b, ok := n.(*syntax.Binary)
	if !ok || !slices.Contains([]types.Op{types.Lt, types.Gt, types.Le, types.Ge}, b.Op) || !isNumber(b.X.Info().Used) || !b.X.Info().Used.LaneKind().IsInteger() {
		return nil
	}
	return b
}

func uncast(e syntax.Expr) syntax.Expr {
	if cast, ok := e.(*syntax.Cast); ok {
		return uncast(cast.X)
	}
	return e
}

// spelling is an expression's text without the casts around it.
func spelling(e syntax.Expr) string { return syntax.Print(uncast(e)) }

// comparesBothWays reports whether n orders a value as signed that is also ordered as unsigned.
func (fl *Flow) comparesBothWays(n syntax.Node, _ []syntax.Node) bool {
	signed := ordering(n)
	if signed == nil || !signed.X.Info().Used.LaneKind().IsSigned() {
		return false
	}
	return contains(fl.file, func(n syntax.Node) bool {
		other := ordering(n)
		return other != nil && !other.X.Info().Used.LaneKind().IsSigned() &&
			slices.ContainsFunc([]syntax.Expr{signed.X, signed.Y}, func(e syntax.Expr) bool {
				return !isFixed(e, fl.addressBits) && (spelling(e) == spelling(other.X) || spelling(e) == spelling(other.Y))
			})
	})
}

// accumulates reports whether n adds to a floating-point variable on each turn of a loop.
func (fl *Flow) accumulates(n syntax.Node, path []syntax.Node) bool {
	a, ok := n.(*syntax.Assign)
	if !ok || !fl.nodes[n] || !a.X.Info().Type.LaneKind().IsFloat() || !slices.ContainsFunc(path, func(n syntax.Node) bool { return loopBody(n) != nil }) {
		return false
	}
	if sum, ok := a.Y.(*syntax.Binary); ok && a.Op == types.NoOp && operatorNames[sum.Op] == "sum" {
		return contains(sum, func(n syntax.Node) bool { return syntax.Print(n) == syntax.Print(a.X) })
	}
	return operatorNames[a.Op] == "sum"
}

// takesExtreme reports whether n is the lesser or greater of two integers, by a built-in or written out with ?:.
func (fl *Flow) takesExtreme(n syntax.Node, path []syntax.Node) bool {
	// An index that is computed so chooses the value.
	counts := fl.nodes[n] || slices.ContainsFunc(path, func(outer syntax.Node) bool { return is[*syntax.Index](outer) && fl.nodes[outer] })
	if c, ok := n.(*syntax.Cond); ok {
		test := ordering(c.If)
		if test == nil {
			return false
		}
		x, y, then, otherwise := spelling(test.X), spelling(test.Y), spelling(c.Then), spelling(c.Else)
		return counts && (x == then && y == otherwise || x == otherwise && y == then)
	}
	return counts && slices.Contains([]string{"min integer", "max integer", "clamp integer"}, constructOf(n, fl.addressBits))
}

// takesMagnitude reports whether n is the absolute value of an integer in a form that optimisers
// know: (x ^ s) - s or (x + s) ^ s, where s is x shifted right, or a choice between x and -x.
func (fl *Flow) takesMagnitude(n syntax.Node, _ []syntax.Node) bool {
	switch e := n.(type) {
	case *syntax.Cond:
		test := ordering(e.If)
		negates := func(a, b syntax.Expr) bool {
			what, operands := operation(a, fl.addressBits)
			return what == "negation integer" && spelling(operands[0]) == spelling(b) && spelling(b) == spelling(test.X)
		}
		return fl.nodes[n] && test != nil && (negates(e.Then, e.Else) || negates(e.Else, e.Then))
	case *syntax.Binary:
		inner, _ := uncast(e.X).(*syntax.Binary)
		sign, _ := uncast(e.Y).(*syntax.Binary)
		if !fl.nodes[n] || inner == nil || sign == nil || sign.Op != types.Shr {
			return false
		}
		x, s, operands := spelling(sign.X), spelling(sign), []string{spelling(inner.X), spelling(inner.Y)}
		return (e.Op == types.Sub && inner.Op == types.Xor || e.Op == types.Xor && inner.Op == types.Add) &&
			slices.Contains(operands, x) && slices.Contains(operands, s)
	}
	return false
}

// readsPaddedVector reports whether n is a vector of three lanes inside a struct or an array, where it takes the room of four.
func (fl *Flow) readsPaddedVector(n syntax.Node, _ []syntax.Node) bool {
	var inside bool
	switch e := n.(type) {
	case *syntax.Member:
		inside = e.Lanes == nil
	case *syntax.Index:
		inside = e.X.Info().Type.Kind == types.Array
	}
	return inside && fl.nodes[n] && n.(syntax.Expr).Info().Type.Kind == types.Vector && n.(syntax.Expr).Info().Type.Len == 3
}

// onlySaturates reports whether n is a saturating conversion of an integer, with no other operation in the flow but casts.
// Elsewhere one that cannot saturate counts as a plain conversion.
func (fl *Flow) onlySaturates(n syntax.Node, _ []syntax.Node) bool {
	call, ok := n.(*syntax.Call)
	return ok && fl.nodes[n] && strings.Contains(call.Name, "_sat") &&
		OnlyConvert(fl.Constructs())
}

// choosesPointer reports whether n picks a pointer at run time: on a branch, with ?:, or from an array.
func (fl *Flow) choosesPointer(n syntax.Node, path []syntax.Node) bool {
	e, ok := n.(syntax.Expr)
	if !ok || !fl.nodes[n] || e.Info().Type == nil || e.Info().Type.Kind != types.Pointer {
		return false
	}
	switch e := e.(type) {
	case *syntax.Assign:
		return slices.ContainsFunc(path, is[*syntax.If])
	case *syntax.Index:
		return !isFixed(e.Index, fl.addressBits)
	}
	return is[*syntax.Cond](e)
}

func (fl *Flow) indexesPrivateArray(n syntax.Node, _ []syntax.Node) bool {
	index, ok := n.(*syntax.Index)
	if !ok || !fl.nodes[n] || isFixed(index.Index, fl.addressBits) {
		return false
	}
	t := index.X.Info().Type
	return t.Kind == types.Array && index.Info().Type.Space == types.Private
}

// negatesShort reports whether n negates a 16-bit integer, or its result is cut to one.
func (fl *Flow) negatesShort(n syntax.Node, path []syntax.Node) bool {
	what, operands := operation(n, fl.addressBits)
	if what == "multiplication integer" && len(operands) == 2 && spelling(operands[1]) == "65535" { // which is -1 in 16 bits
		what = "negation integer"
	}
	if what != "negation integer" || !fl.nodes[n] || isFixed(n, fl.addressBits) {
		return false
	}
	outer, ok := path[len(path)-1].(syntax.Expr)
	return hasLanesOf(operands[0], 16) || ok && hasLanesOf(outer, 16)
}
