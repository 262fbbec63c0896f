package spec

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func floatOf(k types.Kind, bits uint64) float64 {
	switch k {
	case types.Half:
		return types.HalfValue(bits)
	case types.Float:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// isExact reports whether a lane has one value. All NaNs count as one: their range holds no number.
func isExact(l types.Lane) bool { return l.Range == nil || l.Range.Lo > l.Range.Hi }

func spell(t *types.Type, v types.Value) string {
	var lanes []string
	for _, l := range v[:min(len(v), t.Lanes())] {
		lanes = append(lanes, spellLane(t.LaneKind(), l))
	}
	if t.Kind != types.Vector {
		return lanes[0]
	}
	return fmt.Sprintf("(%s)(%s)", types.Vec(t.LaneKind(), t.Lanes()), strings.Join(lanes, ", "))
}

func spellLane(k types.Kind, l types.Lane) string {
	number := func(x float64) string { return strconv.FormatFloat(x, 'g', -1, max(k.Bits(), 32)) }
	switch {
	case !isExact(l):
		return "between " + number(l.Range.Lo) + " and " + number(l.Range.Hi)
	case k.IsFloat():
		return number(floatOf(k, l.Bits))
	case k.IsSigned():
		return strconv.FormatInt(int64(l.Bits), 10)
	}
	return strconv.FormatUint(l.Bits, 10)
}
