package rewrite

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// The settings in which an optimiser has other code for one operation. They go into signatures, so none may be reworded.
const (
	ByteVectors  = "in 8-bit vectors"
	Shorts       = "in 16 bits"
	ControlFlow  = "among branches and loops"
	UnderExtreme = "under min or max"
)

// native are the integer constructs that an optimiser knows as its own operations, and rewrites in many places.
var native = strings.Fields(`division rotation multiplication shift comparison conditional logical negation
	as bitwise sum select abs min max clamp extreme magnitude`)

// Setting says where the flow has a construct that is an optimiser's own operation. It is
// "" for any other construct, and where there is nothing to tell from the plainest use.
func (fl *Flow) Setting(what string) string {
	if !slices.Contains(native, firstWord(what)) || strings.Contains(what, "float") {
		return ""
	}
	var bytes, shorts, extreme bool
	controls := 0
	for n := range fl.nodes {
		if loopBody(n) != nil || is[*syntax.If](n) || is[*syntax.Switch](n) {
			controls++
		}
		extreme = extreme || fl.takesExtreme(n, nil)
		if e, ok := n.(syntax.Expr); ok && !isFixed(e, fl.addressBits) {
			bytes = bytes || hasLanesOf(e, 8) && e.Info().Type.Kind == types.Vector
			shorts = shorts || hasLanesOf(e, 16)
		}
	}
	switch {
	case bytes:
		return ByteVectors
	case shorts:
		return Shorts
	case extreme && firstWord(what) == "negation":
		return UnderExtreme
	case controls > 2: // a reduced kernel often keeps one or two only to delay the folding of a value
		return ControlFlow
	}
	return ""
}

// hasLanesOf reports whether e is an integer of so many bits, or a vector of them.
func hasLanesOf(e syntax.Expr, bits int) bool {
	t := e.Info().Type
	return isNumber(t) && t.LaneKind().IsInteger() && t.LaneKind().Bits() == bits
}
