package rewrite

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Folding returns the construct at fault if the flow is one that an optimiser folds as a whole, or "".
// Rewriting any part of it stops the folding, so no cure can point to it.
func (fl *Flow) Folding() string {
	var readsInput, roundTrip bool
	for n := range fl.nodes {
		what, operands := operation(n, fl.addressBits)
		if strings.HasSuffix(what, "integer to float") {
			inner, _ := operation(operands[0], fl.addressBits)
			roundTrip = roundTrip || strings.HasSuffix(inner, "float to integer")
		}
		readsInput = readsInput || fl.isInput(n)
	}
	switch constructs := fl.Constructs(); {
	case roundTrip && precedence(firstWord(constructs[0])) >= precedence("convert_rounded"):
		return "roundtrip"
	case !readsInput && fl.hasOperation("sum float") && !slices.Contains(constructs, "loop"):
		return "constants"
	}
	return ""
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
	stored := slices.ContainsFunc(fl.writes, func(w write) bool { a, ok := w.value.(*syntax.Assign); return ok && a.Op == types.NoOp && a.X == e })
	return !stored && isNumber(e.Info().Type) && slices.Contains(fl.arguments, baseOf(e))
}
