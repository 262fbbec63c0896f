package builtins

import (
	"math"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Force changes exact arguments, in place, so that they lie in o's domain.
// Arguments that lie in it already are left alone.
func (o *Overload) Force(args []types.Value) {
	if o.Domain == Total {
		return
	}
	var room [32]types.Lane
	if o.Compile(Env{Flush: true, FlushHalf: true})(room[:], args) == NoFault && o.Compile(Env{})(room[:], args) == NoFault {
		return
	}
	k := o.Params[0].LaneKind()
	switch {
	case o.Name == "clamp":
		order(k, args[1], args[2])
	case o.Name == "smoothstep":
		changeFloats(k, moderate, args...)
		order(k, args[0], args[1])
		for i, lo := range args[0] {
			if v := FloatValue(k, lo.Bits); v == FloatValue(k, args[1][i].Bits) {
				args[1][i] = Float(k, 2*math.Abs(v)+1)
			}
		}
	case o.Name == "mix":
		changeFloats(k, func(v float64) float64 { return math.Abs(fraction(moderate(v))) }, args[2])
	case strings.HasPrefix(o.Name, "bitfield_"):
		offset, count, bits := &args[len(args)-2][0], &args[len(args)-1][0], uint64(k.Bits())
		offset.Bits %= bits
		count.Bits %= bits - offset.Bits + 1
	case o.Domain == InRange:
		w := widthOf(o.Result.LaneKind())
		changeFloats(k, func(v float64) float64 {
			if !w.signed() {
				v = math.Abs(v)
			}
			return math.Mod(moderate(v), float64(w.max()))
		}, args[0])
	case k.IsFloat():
		changeFloats(k, moderate, args...)
	default:
		o.forceIntegers(widthOf(k), args)
	}
}

// moderate maps any value to an ordinary one, below 2^14 in size.
func moderate(v float64) float64 {
	if v = math.Mod(v, 0x1p14); !(math.Abs(v) > 0x1p-14) {
		return 1
	}
	return v
}

func changeFloats(k types.Kind, change func(float64) float64, values ...types.Value) {
	for _, value := range values {
		for i, x := range value {
			value[i] = Float(k, change(FloatValue(k, x.Bits)))
		}
	}
}

func order(k types.Kind, lo, hi types.Value) {
	greater := Binary(types.Gt, types.Of(k), Env{})
	for i := range lo {
		if swap, _ := greater(lo[i], hi[i]); swap.Bits != 0 {
			lo[i], hi[i] = hi[i], lo[i]
		}
	}
}

func (o *Overload) forceIntegers(w *width, args []types.Value) {
	for j, arg := range args {
		for i, x := range arg {
			switch {
			case j == 2: // an addend, which must not overflow
				arg[i].Bits = w.shiftRight(x.Bits, 2)
			case o.Domain == Bits24 && w.signed():
				arg[i].Bits = w.shiftRight(x.Bits<<48, 48)
			case o.Domain == Bits24:
				arg[i].Bits = w.wrap24(x.Bits)
			case len(args) == 1:
				arg[i].Bits |= 1
			}
		}
	}
}
