package builtins

import (
	"math"
	"math/bits"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A format is an IEEE 754 binary format. Its values are held as float64.
type format struct {
	kind      types.Kind
	precision int // bits, the hidden one included
	minNormal float64
	largest   float64
}

var formats = [...]format{
	types.Half:   {types.Half, 11, 0x1p-14, 65504},
	types.Float:  {types.Float, 24, 0x1p-126, math.MaxFloat32},
	types.Double: {types.Double, 53, 0x1p-1022, math.MaxFloat64},
}

var (
	inf = math.Inf(1)
	nan = math.NaN()
)

// A rounding is one of the four rounding modes.
type rounding uint8

const (
	toNearest rounding = iota
	toZero
	upward
	downward
)

var roundToInteger = [...]func(float64) float64{math.RoundToEven, math.Trunc, math.Ceil, math.Floor}

// away reports whether a directed rounding moves a value of this sign away from zero.
func (r rounding) away(negative bool) bool {
	return r == upward && !negative || r == downward && negative
}

// Float returns v rounded to nearest even in the floating-point kind k.
func Float(k types.Kind, v float64) types.Lane {
	f := &formats[k]
	return types.Lane{Bits: f.encode(f.round(v, toNearest))}
}

// FloatValue returns the number that bits stand for in the floating-point kind k.
func FloatValue(k types.Kind, bits uint64) float64 {
	return formats[k].value(types.Lane{Bits: bits})
}

func (f *format) value(x types.Lane) float64 {
	if f.kind == types.Float {
		return float64(math.Float32frombits(uint32(x.Bits)))
	}
	return f.otherValue(x.Bits)
}

// otherValue stands apart so that value, for floats, is inlined.
//
//go:noinline
func (f *format) otherValue(bits uint64) float64 {
	if f.kind == types.Double {
		return math.Float64frombits(bits)
	}
	return types.HalfValue(bits)
}

// encode returns the bits of v, which the format must hold. All NaNs give the same.
func (f *format) encode(v float64) uint64 {
	switch {
	case math.IsNaN(v):
		return f.encode(inf) | f.quietBit()
	case f.kind == types.Float:
		return uint64(math.Float32bits(float32(v)))
	case f.kind == types.Double:
		return math.Float64bits(v)
	}
	sign, size := bit(math.Signbit(v))<<15, math.Abs(v)
	switch {
	case size > f.largest:
		return sign | 0x7c00
	case size < f.minNormal:
		return sign | uint64(size*0x1p24)
	}
	return sign | (math.Float64bits(size)>>42 - (1023-15)<<10)
}

func (f *format) quietBit() uint64 { return 1 << (f.precision - 2) }

// binade returns the power of two at or below |v|, within the normal numbers.
func (f *format) binade(v float64) float64 {
	size := smaller(larger(math.Abs(v), f.minNormal), f.largest)
	return math.Float64frombits(math.Float64bits(size) &^ (1<<52 - 1))
}

// ulp is the spacing of the format at v; at a power of two, the wider one.
func (f *format) ulp(v float64) float64 { return f.binade(v) * f.epsilon() }

func (f *format) epsilon() float64 { return math.Float64frombits(uint64(1024-f.precision) << 52) }

func (f *format) round(v float64, mode rounding) float64 {
	switch {
	case f.kind == types.Double || !finite(v):
		return v
	case f.kind == types.Float && mode == toNearest && math.Abs(v) <= f.largest:
		return float64(float32(v))
	}
	unit := f.ulp(v)
	scaled := v / unit
	r := roundToInteger[mode](scaled) * unit
	switch {
	case math.Abs(r) <= f.largest:
		return r
	case mode == toNearest || mode.away(v < 0):
		return math.Copysign(inf, v)
	default:
		return math.Copysign(f.largest, v)
	}
}

// fromInteger rounds an integer, given as sign and magnitude.
func (f *format) fromInteger(negative bool, size uint64, mode rounding) float64 {
	shift := max(bits.Len64(size)-f.precision, 0)
	unit := uint64(1) << shift
	kept, lost := size>>shift, size&(unit-1)
	if lost != 0 && (mode.away(negative) || mode == toNearest && lost+kept&1 > unit/2) {
		kept++
	}
	v := float64(kept) * float64(unit)
	if negative {
		v = -v
	}
	return f.round(v, mode)
}

// fma returns a value that rounds in the format as the exact x*y+z does.
func (f *format) fma(x, y, z float64) float64 {
	if f.kind == types.Double {
		return math.FMA(x, y, z)
	}
	return oddSum(float64(x*y), z) // the product is exact
}

// oddSum rounds a sum to odd, which makes a second rounding harmless.
func oddSum(x, y float64) float64 {
	sum := exactSum(x, y)
	bits := math.Float64bits(sum.hi)
	switch {
	case bits&1 != 0 || sum.lo == 0 || !finite(sum.hi):
	case (sum.lo > 0) == (sum.hi > 0):
		bits++
	default:
		bits--
	}
	return math.Float64frombits(bits)
}

func finite(v float64) bool { return math.Abs(v) < inf }
