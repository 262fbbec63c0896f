package rewrite

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// The settings in which an optimiser has other code for one operation. They go into signatures, so none may be reworded.
const (
	ByteVectors = "in 8-bit vectors"
	Shorts      = "in 16 bits"
	ControlFlow = "among branches and loops"
)

// negationSettings go by what takes a negation's result. A GPU's instructions can negate their
// own operands, so its compiler folds a negation into each of these by a rule of its own.
var negationSettings = []struct{ takers, setting string }{
	{"min max clamp", "under min or max"},
	{"convert_sat add_sat sub_sat abs_diff", "under saturation"},
	{"shift", "under a shift"},
	{"loop", "in a loop"},
}

// native are the integer constructs that an optimiser knows as its own operations, and rewrites in many places.
var native = strings.Fields(`division rotation multiplication shift comparison conditional logical negation
	as bitwise sum select abs min max clamp extreme magnitude`)

// Setting says where the flow has a construct that is an optimiser's own operation. It is
// "" for any other construct, and where there is nothing to tell from the plainest use.
func (fl *Flow) Setting(what string) string {
	if !slices.Contains(native, firstWord(what)) || strings.Contains(what, "float") {
		return ""
	}
	var bytes, shorts bool
	controls := 0
	for n := range fl.nodes {
		if loopBody(n) != nil || is[*syntax.If](n) || is[*syntax.Switch](n) {
			controls++
		}
		if e, ok := n.(syntax.Expr); ok && !isFixed(e, fl.addressBits) {
			bytes = bytes || hasLanesOf(e, 8) && e.Info().Type.Kind == types.Vector
			shorts = shorts || hasLanesOf(e, 16)
		}
	}
	negation := firstWord(what) == "negation"
	switch {
	case bytes && (!negation || !shorts):
		return ByteVectors
	case shorts:
		return Shorts
	case controls > 2: // a reduced kernel often keeps one or two only to delay the folding of a value
		return ControlFlow
	case negation:
		return fl.negationSetting()
	}
	return ""
}

func (fl *Flow) negationSetting() string {
	constructs := fl.Constructs()
	for _, s := range negationSettings {
		if slices.ContainsFunc(constructs, func(c string) bool { return slices.Contains(strings.Fields(s.takers), firstWord(c)) }) {
			return s.setting
		}
	}
	return ""
}

// hasLanesOf reports whether e is an integer of so many bits, or a vector of them.
func hasLanesOf(e syntax.Expr, bits int) bool {
	t := e.Info().Type
	return isNumber(t) && t.LaneKind().IsInteger() && t.LaneKind().Bits() == bits
}
