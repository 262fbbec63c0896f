package builtins

import (
	"math"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Most of a real kernel's time goes on sums and products of ordinary numbers.
// The functions here give what the general ones do, from the ends of the
// operands' ranges alone, and hand all else on to those.
// They are kept from being inlined, after which Go would inline nothing into their closures.

// ends returns the least and the greatest value of x, and whether it has only ordinary, finite ones.
func (a *arith) ends(x types.Lane, likely float64) (lo, hi float64, ok bool) {
	if r := x.Range; r != nil {
		return r.Lo, r.Hi, !r.NaN && a.safe(r.Lo) && a.safe(r.Hi)
	}
	return likely, likely, likely == 0 || a.safe(likely)
}

// safe reports whether v is clear of zero, of flushing and of overflow.
func (a *arith) safe(v float64) bool { return math.Float64bits(v)<<1-a.safeFrom <= a.safeSpan }

// nearest rounds a value that cannot overflow.
func (f *format) nearest(v float64) float64 {
	if f.kind == types.Float {
		return float64(float32(v))
	}
	return f.round(v, toNearest)
}

// between rounds the ends of a result, if that is all there is to do.
func (a *arith) between(lo, hi, likely float64) (types.Lane, bool) {
	if !a.safe(lo) || !a.safe(hi) {
		return types.Lane{}, false
	}
	var l types.Lane
	if likely = smaller(larger(likely, lo), hi); a.kind == types.Float {
		lo, hi, l.Bits = float64(float32(lo)), float64(float32(hi)), uint64(math.Float32bits(float32(likely)))
	} else {
		lo, hi, l.Bits = a.nearest(lo), a.nearest(hi), a.encode(a.nearest(likely))
	}
	if lo == hi {
		return l, lo != 0
	}
	l.Range = &types.Range{Lo: lo, Hi: hi}
	return l, true
}

// smaller and larger are much quicker than min and max, which have rules for NaN and for zeros.
func smaller(x, y float64) float64 {
	if x < y {
		return x
	}
	return y
}

func larger(x, y float64) float64 {
	if x > y {
		return x
	}
	return y
}

// cornerProducts bounds the products of two ranges.
func cornerProducts(xlo, xhi, ylo, yhi float64) (lo, hi float64) {
	if xlo == xhi && ylo == yhi {
		return xlo * ylo, xlo * ylo
	}
	return extremes(xlo*ylo, xlo*yhi, xhi*ylo, xhi*yhi)
}

func extremes(p, q, r, s float64) (lo, hi float64) {
	return smaller(smaller(p, q), smaller(r, s)), larger(larger(p, q), larger(r, s))
}

// overRanges bounds a monotonic function of one or two operands that lie clear of the points at which it may turn.
func (o operands) overRanges(f *formula, x, y types.Lane) (types.Lane, bool) {
	p, q := o.value(x), o.value(y)
	xlo, xhi, xok := o.ends(x, p)
	ylo, yhi, yok := o.ends(y, q)
	if !xok || !yok || mayTurn(xlo, xhi) || o.count > 1 && mayTurn(ylo, yhi) {
		return types.Lane{}, false
	}
	a, b := f.at(o.format, xlo, ylo, 0), f.at(o.format, xhi, yhi, 0)
	c, d := a, b
	if xlo < xhi && ylo < yhi {
		c, d = f.at(o.format, xlo, yhi, 0), f.at(o.format, xhi, ylo, 0)
	}
	if !o.safe(a) || !o.safe(b) || !o.safe(c) || !o.safe(d) {
		return types.Lane{}, false
	}
	var s span
	if s.lo, s.hi = extremes(a, b, c, d); f.ulps > 0 {
		s = o.widened(s, f.ulps)
	}
	return o.between(s.lo, s.hi, f.at(o.format, p, q, 0))
}

func mayTurn(lo, hi float64) bool {
	return lo <= 0 && hi >= 0 || lo < hi && (lo <= 1 && hi >= 1 || lo <= -1 && hi >= -1)
}

// quickOperator returns general, which computes +, - or *, with a short cut.
//
//go:noinline
func (a *arith) quickOperator(op types.Op, general BinaryFunc) BinaryFunc {
	if !a.strict {
		return general
	}
	return func(x, y types.Lane) (types.Lane, Fault) {
		p, q := a.value(x), a.value(y)
		xlo, xhi, xok := a.ends(x, p)
		ylo, yhi, yok := a.ends(y, q)
		if !xok || !yok || x.Undef|y.Undef != 0 {
			return general(x, y)
		}
		var lo, hi, likely float64
		switch op {
		case types.Add:
			lo, hi, likely = xlo+ylo, xhi+yhi, p+q
		case types.Sub:
			lo, hi, likely = xlo-yhi, xhi-ylo, p-q
		default:
			lo, hi = cornerProducts(xlo, xhi, ylo, yhi)
			likely = p * q
		}
		if result, ok := a.between(lo, hi, likely); ok {
			return result, NoFault
		}
		if likely == 0 && x.Range == nil && y.Range == nil {
			return types.Lane{Bits: a.encode(likely)}, NoFault
		}
		return general(x, y)
	}
}

// quickMulAdd returns general, which computes ±x*y ± z fused or not, with a short cut.
//
//go:noinline
func (a *arith) quickMulAdd(productSign, addendSign float64, general TernaryFunc) TernaryFunc {
	if !a.strict {
		return general
	}
	return func(x, y, z types.Lane) (types.Lane, Fault) {
		p, q, r := a.value(x), a.value(y), a.value(z)
		xlo, xhi, xok := a.ends(x, p)
		ylo, yhi, yok := a.ends(y, q)
		zlo, zhi, zok := a.ends(z, r)
		exactFactors := x.Range == nil && y.Range == nil
		if !xok || !yok || !zok || x.Undef|y.Undef|z.Undef != 0 || a.kind == types.Double && !exactFactors {
			return general(x, y, z)
		}
		if r *= addendSign; addendSign < 0 {
			zlo, zhi = -zhi, -zlo
		}
		p *= productSign
		least, most := cornerProducts(productSign*xlo, productSign*xhi, ylo, yhi)
		if vanishes := exactFactors && (p == 0 || q == 0); !vanishes && (!a.safe(least) || !a.safe(most)) {
			return general(x, y, z)
		}
		roundedLeast, roundedMost := a.nearest(least), a.nearest(most)
		lo, hi, likely := roundedLeast+zlo, roundedMost+zhi, float64(p*q)+r
		switch {
		case a.kind == types.Double:
			lo, hi, likely = min(lo, math.FMA(p, q, zlo)), max(hi, math.FMA(p, q, zhi)), math.FMA(p, q, r)
		case roundedLeast != least || roundedMost != most || !exactFactors:
			lo, hi, likely = smaller(lo, a.sum(least, zlo)), larger(hi, a.sum(most, zhi)), a.sum(float64(p*q), r)
		}
		if result, ok := a.between(lo, hi, likely); ok {
			return result, NoFault
		}
		if lo == 0 && hi == 0 && exactFactors && z.Range == nil && a.kind != types.Double {
			return types.Lane{Bits: a.encode(likely)}, NoFault
		}
		return general(x, y, z)
	}
}

// quickFloatMulAdd puts before general a shorter cut still, for the step of a dot product: exact floats, added to a running sum.
//
//go:noinline
func (a *arith) quickFloatMulAdd(productSign, addendSign float64, general TernaryFunc) TernaryFunc {
	if !a.strict || a.kind != types.Float {
		return general
	}
	return func(x, y, z types.Lane) (types.Lane, Fault) {
		p, q, r := floatOf(x), floatOf(y), floatOf(z)
		zlo, zhi, exact := r, r, float64(productSign*p*q)
		if s := z.Range; s != nil && !s.NaN {
			zlo, zhi = s.Lo, s.Hi
		} else if s != nil {
			return general(x, y, z)
		}
		if x.Range != nil || y.Range != nil || x.Undef|y.Undef|z.Undef != 0 ||
			!midRange(p) || !midRange(q) || !midRange(exact) || !midRange(zlo) || !midRange(zhi) {
			return general(x, y, z)
		}
		if addendSign < 0 {
			r, zlo, zhi = -r, -zhi, -zlo
		}
		least, most := float64(float32(exact)), exact
		if least > most {
			least, most = most, least
		}
		lo, hi := floatSum(least, zlo), floatSum(most, zhi)
		if !midRange(float64(lo)) || !midRange(float64(hi)) {
			return general(x, y, z)
		}
		likely := types.Lane{Bits: uint64(math.Float32bits(floatSum(exact, r)))}
		if lo != hi {
			likely.Range = &types.Range{Lo: float64(lo), Hi: float64(hi)}
		}
		return likely, NoFault
	}
}

func floatOf(x types.Lane) float64 { return float64(math.Float32frombits(uint32(x.Bits))) }

// midRange reports whether the size of v lies between 2^-120 and 2^120.
func midRange(v float64) bool { return math.Float64bits(v)<<1>>53-(1023-120) < 240 }

// floatSum rounds x+y to a float. Rounding twice can do harm only if the first gives a tie.
func floatSum(x, y float64) float32 {
	const lost = 1 << (53 - 24)
	if sum := x + y; math.Float64bits(sum)%lost != lost/2 {
		return float32(sum)
	}
	return float32(oddSum(x, y))
}

// sum is x+y, as a double that rounds in the format as the exact sum does.
func (f *format) sum(x, y float64) float64 {
	if f.kind == types.Float && midRange(x+y) {
		return float64(floatSum(x, y))
	}
	return oddSum(x, y)
}
