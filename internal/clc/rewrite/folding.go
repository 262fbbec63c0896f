package rewrite

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Folding returns the construct at fault if the flow is one that an optimiser folds as a whole, or "".
// Rewriting any part of it stops the folding, so no cure can point to it.
func (fl *Flow) Folding() string {
	var readsInput, roundTrip, propagated, floatBits, lanes bool
	for n := range fl.nodes {
		what, operands := operation(n, fl.addressBits)
		if strings.HasSuffix(what, "integer to float") {
			inner, _ := operation(operands[0], fl.addressBits)
			roundTrip = roundTrip || strings.HasSuffix(inner, "float to integer")
		}
		readsInput, propagated, floatBits = readsInput || fl.isInput(n), propagated || fl.usesWhatItTests(n), floatBits || spellsFloatOne(n)
		lanes = lanes || what == "as" && n.(syntax.Expr).Info().Type.Kind == types.Vector
	}
	switch constructs := fl.Constructs(); {
	case contains(fl.file, func(n syntax.Node) bool { return firstWord(constructOf(n, fl.addressBits)) == "barrier" }):
	case floatBits:
		return "floatbits"
	case propagated && lanes:
		return "testedlanes"
	case propagated:
		return "tested"
	case roundTrip && precedence(firstWord(constructs[0])) >= precedence("convert_rounded"):
		return "roundtrip"
	case !readsInput && fl.hasOperation("sum float") && !slices.Contains(constructs, "loop"):
		return "constants"
	}
	return ""
}

// usesWhatItTests reports whether n is a branch that finds an integer equal to a constant, and then computes with that integer.
func (fl *Flow) usesWhatItTests(n syntax.Node) bool {
	branch, ok := n.(*syntax.If)
	if !ok {
		return false
	}
	test, ok := withoutDoubleNots(branch.Cond).(*syntax.Binary)
	if !ok || test.Op != types.Eq || !test.X.Info().Type.Kind.IsInteger() || !isFixed(test.Y, fl.addressBits) {
		return false
	}
	return contains(branch.Then, func(n syntax.Node) bool {
		e, ok := n.(syntax.Expr)
		return ok && fl.nodes[n] && spelling(e) == spelling(test.X) && !fl.isStored(e)
	})
}

func withoutDoubleNots(e syntax.Expr) syntax.Expr {
	if outer, ok := e.(*syntax.Unary); ok && outer.Op == types.Not {
		if inner, ok := outer.X.(*syntax.Unary); ok && inner.Op == types.Not {
			return withoutDoubleNots(inner.X)
		}
	}
	return e
}

// spellsFloatOne reports whether n is the integer that has the bits of 1.0f. A reduction keeps that number only if it matters.
func spellsFloatOne(n syntax.Node) bool {
	literal, ok := n.(*syntax.Literal)
	if !ok {
		return false
	}
	value, err := strconv.ParseUint(strings.TrimRight(literal.Text, "uUlL"), 0, 64)
	return err == nil && value == uint64(math.Float32bits(1))
}

func (fl *Flow) isStored(e syntax.Expr) bool {
	return slices.ContainsFunc(fl.writes, func(w write) bool { a, ok := w.value.(*syntax.Assign); return ok && a.Op == types.NoOp && a.X == e })
}

func (fl *Flow) hasOperation(what string) bool {
	for n := range fl.nodes {
		if op, _ := operation(n, fl.addressBits); op == what {
			return true
		}
	}
	return false
}

// isInput reports whether n has a value that the compiler cannot know.
func (fl *Flow) isInput(n syntax.Node) bool {
	switch e := n.(type) {
	case *syntax.Call:
		return readsID(e)
	case *syntax.Name, *syntax.Index, *syntax.Unary:
		return fl.readsArgument(e.(syntax.Expr))
	}
	return false
}

// readsArgument reports whether e is a number that is given to a kernel, or is read through a pointer that is.
func (fl *Flow) readsArgument(e syntax.Expr) bool {
	return !fl.isStored(e) && isNumber(e.Info().Type) && slices.Contains(fl.arguments, baseOf(e))
}
