package generator

import (
	"math"
	"math/bits"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// bounds is what holds for every lane of a value, in every work-item and iteration.
type bounds struct {
	lo, hi float64 // inclusive; rounded outward where float64 cannot count
	// grain says of a floating-point value that, if finite, it is a multiple of
	// 2^grain. That rules out denormals, which a device may flush.
	grain int
	nan   bool
}

const (
	finestGrain = -126 // no multiple of 2^finestGrain is a denormal float
	storedGrain = -40  // of floats in variables that change
	anyGrain    = -1 << 20
)

func span(lo, hi float64) bounds {
	if math.Abs(lo) >= 1<<53 {
		lo = math.Nextafter(lo, math.Inf(-1))
	}
	if math.Abs(hi) >= 1<<53 {
		hi = math.Nextafter(hi, math.Inf(1))
	}
	return bounds{lo: lo, hi: hi}
}

func upTo(n int) bounds { return span(0, float64(n)) }

// whole is all that a variable of kind k may be given.
func whole(k types.Kind) bounds {
	switch {
	case k.IsFloat():
		return anyFloat(when(k == types.Double, anyGrain, storedGrain))
	case k == types.Bool:
		return upTo(1)
	case k.IsSigned():
		return span(-math.Ldexp(1, k.Bits()-1), math.Ldexp(1, k.Bits()-1)-1)
	default:
		return span(0, math.Ldexp(1, k.Bits())-1)
	}
}

func anyFloat(grain int) bounds { return bounds{math.Inf(-1), math.Inf(1), max(grain, anyGrain), true} }

// ofBits is the integers of kind k whose magnitude takes at most n bits, n being below 63.
func ofBits(k types.Kind, n int) bounds {
	hi := math.Ldexp(1, n) - math.Ldexp(1, max(n-48, 0))
	return bounds{lo: when(k.IsSigned(), -hi, 0), hi: hi}
}

func (b bounds) inside(c bounds) bool { return b.lo >= c.lo && b.hi <= c.hi }

// fits reports whether kind k certainly holds the value.
func (b bounds) fits(k types.Kind) bool {
	if k.Bits() == 64 {
		return b.hi < when(k.IsSigned(), 0x1p63, 0x1p64) && when(k.IsSigned(), b.lo > -0x1p63, b.lo >= 0)
	}
	return b.inside(whole(k))
}

// wrapped gives the bounds after conversion to the integer kind k.
func (b bounds) wrapped(k types.Kind) bounds {
	if b.fits(k) {
		return bounds{lo: b.lo, hi: b.hi}
	}
	return whole(k)
}

func (b bounds) hull(c bounds) bounds {
	return bounds{min(b.lo, c.lo), max(b.hi, c.hi), min(b.grain, c.grain), b.nan || c.nan}
}

func (b bounds) magnitude() float64 { return max(-b.lo, b.hi) }

// tame reports whether a floating-point value is a number far from overflowing.
func (b bounds) tame() bool { return !b.nan && b.magnitude() < 1e18 }

// exactly gives the bounds of x op y in unbounded integers. For / and %, y is not zero.
func exactly(op types.Op, x, y bounds) bounds {
	switch op {
	case types.Add:
		return span(x.lo+y.lo, x.hi+y.hi)
	case types.Sub:
		return span(x.lo-y.hi, x.hi-y.lo)
	case types.Mul:
		a, b, c, d := float64(x.lo*y.lo), float64(x.lo*y.hi), float64(x.hi*y.lo), float64(x.hi*y.hi)
		return span(min(a, b, c, d), max(a, b, c, d))
	case types.Div:
		m := math.Ceil(x.magnitude() / max(y.lo, -y.hi))
		return span(when(x.lo >= 0 && y.lo > 0, 0, -m), m)
	case types.Rem:
		m := min(x.magnitude(), y.magnitude()-1)
		return span(when(x.lo >= 0, 0, -m), m)
	default:
		return bitwise(op, x, y)
	}
}

func bitwise(op types.Op, x, y bounds) bounds {
	if op == types.And && (x.lo >= 0 || y.lo >= 0) {
		return span(0, min(when(x.lo >= 0, x.hi, math.Inf(1)), when(y.lo >= 0, y.hi, math.Inf(1))))
	}
	_, width := math.Frexp(x.hull(y).magnitude())
	limit := math.Ldexp(1, width)
	if x.lo < 0 || y.lo < 0 {
		return span(-limit, limit-1)
	}
	return span(when(op == types.Or, max(x.lo, y.lo), 0), limit-1)
}

// shifted gives the bounds of x op count, before wrapping, in a type of the given width.
func shifted(op types.Op, x, count bounds, width int) bounds {
	if !count.inside(upTo(width - 1)) {
		count = upTo(width - 1)
	}
	least, most := int(count.lo), int(count.hi)
	if op == types.Shr {
		least, most = -least, -most
	}
	scale := func(v float64, n int) float64 { return math.Floor(math.Ldexp(v, n)) }
	return span(min(scale(x.lo, least), scale(x.lo, most)), max(scale(x.hi, least), scale(x.hi, most)))
}

// exactFloat gives the bounds of one floating-point value.
func exactFloat(v float64) bounds {
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return anyFloat(0)
	case v == 0:
		return bounds{}
	}
	fraction, exponent := math.Frexp(math.Abs(v))
	grain := exponent - 53 + bits.TrailingZeros64(uint64(math.Ldexp(fraction, 53)))
	return bounds{lo: v, hi: v, grain: min(grain, 0)}
}

// rounded widens bounds by more than a float's rounding can.
func (b bounds) rounded(grain int) bounds {
	const slack = 1 + 0x1p-20
	return bounds{lo: when(b.lo < 0, b.lo*slack, b.lo/slack), hi: when(b.hi > 0, b.hi*slack, b.hi/slack), grain: max(grain, anyGrain)}
}
