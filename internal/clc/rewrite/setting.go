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
	ShortVectors = "in 16-bit vectors"
	ControlFlow  = "among branches and loops"
)

// native are the integer constructs that an optimiser knows as its own operations, and rewrites in many places.
var native = strings.Fields(`division rotation multiplication shift comparison conditional logical negation
	convert as conversion bitwise sum select abs min max clamp extreme magnitude`)

// Setting says where the flow has a construct that is an optimiser's own operation. It is
// "" for any other construct, and where there is nothing to tell from the plainest use.
func (fl *Flow) Setting(what string) string {
	if !slices.Contains(native, firstWord(what)) || strings.Contains(what, "float") {
		return ""
	}
	controls, laneBits := 0, []int{}
	for n := range fl.nodes {
		if loopBody(n) != nil || is[*syntax.If](n) || is[*syntax.Switch](n) {
			controls++
		}
		if e, ok := n.(syntax.Expr); ok && e.Info().Type != nil && e.Info().Type.Kind == types.Vector && !isFixed(e, fl.addressBits) {
			laneBits = append(laneBits, int(e.Info().Type.LaneKind().Bits()))
		}
	}
	switch {
	case controls > 2: // a reduced kernel often keeps one or two only to delay the folding of a value
		return ControlFlow
	case slices.Contains(laneBits, 8):
		return ByteVectors
	case slices.Contains(laneBits, 16):
		return ShortVectors
	}
	return ""
}
