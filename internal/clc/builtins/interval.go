package builtins

import (
	"math"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A span is a set of values. Unlike a types.Range, it orders -0 below +0.
type span struct {
	lo, hi float64
	nan    bool
}

var (
	negZero  = math.Copysign(0, -1)
	nothing  = span{lo: inf, hi: -inf}
	anything = span{lo: -inf, hi: inf, nan: true}
	zeros    = span{lo: negZero}

	anyRange = &types.Range{Lo: -inf, Hi: inf, NaN: true}
)

func (s span) empty() bool          { return s.lo > s.hi }
func (s span) holds(v float64) bool { return s.lo <= v && v <= s.hi }
func (s span) bounded() bool        { return !s.nan && finite(s.lo) && finite(s.hi) }
func (s span) negated() span        { return span{-s.hi, -s.lo, s.nan} }

// size is the greatest magnitude in s.
func (s span) size() float64 { return max(-s.lo, s.hi) }

func (s span) with(v float64) span {
	if math.IsNaN(v) {
		s.nan = true
		return s
	}
	return span{min(s.lo, v), max(s.hi, v), s.nan}
}

func (s span) union(t span) span { return span{min(s.lo, t.lo), max(s.hi, t.hi), s.nan || t.nan} }

// padded widens s by an absolute error.
func (s span) padded(by float64) span {
	if s.empty() || by == 0 {
		return s
	}
	return span{s.lo - by, s.hi + by, s.nan}
}

func (s span) withBothZeros() span {
	if s.holds(0) {
		return s.union(zeros)
	}
	return s
}

func (f *format) spanOf(x types.Lane) span {
	if r := x.Range; r != nil {
		return span{r.Lo, r.Hi, r.NaN}.withBothZeros()
	}
	return nothing.with(f.value(x))
}

// laneOf returns the lane for s, whose ends the format must hold.
func (f *format) laneOf(s span, likely float64) types.Lane {
	switch {
	case !s.nan && math.Float64bits(s.lo) == math.Float64bits(s.hi):
		return types.Lane{Bits: f.encode(s.lo)}
	case s == anything:
		return types.Lane{Bits: f.encode(likely), Range: anyRange}
	case s.empty():
		likely = nan
	case math.IsNaN(likely) && !s.nan:
		likely = s.lo
	default:
		likely = min(max(likely, s.lo), s.hi)
	}
	return types.Lane{Bits: f.encode(likely), Range: &types.Range{Lo: s.lo, Hi: s.hi, NaN: s.nan}}
}

// Hull returns a lane of the floating-point kind k that may be x or y.
func Hull(k types.Kind, x, y types.Lane) types.Lane {
	if x == y || x.Undef|y.Undef != 0 {
		x.Undef |= y.Undef
		return x
	}
	f := &formats[k]
	return f.laneOf(f.spanOf(x).union(f.spanOf(y)), f.value(x))
}

// widened returns every value within ulps of one in s, whose ends may be off
// by ownError.
func (f *format) widened(s span, ulps float64) span {
	if s.empty() {
		return s
	}
	return span{f.lowered(s, ulps), -f.lowered(s.negated(), ulps), s.nan}
}

// ownError bounds, in ulps of a double, the error of the functions that
// compute reference values.
const ownError = 2

func (f *format) lowered(s span, ulps float64) float64 {
	lo := s.lo
	if f.kind == types.Double {
		lo = min(lo, f.largest) // the true value may be only just too large
	}
	if !finite(lo) {
		return lo
	}
	own := ownError * formats[types.Double].ulp(lo)
	// Ulps double at each power of two, so the next one may reach further down.
	if next := 2 * f.binade(lo); lo > 0 && next <= s.hi+own && next <= f.largest {
		return min(lo-float64(ulps*f.ulp(lo)), next-float64(ulps*f.ulp(next))) - 2*own
	}
	return lo - (float64(ulps*f.ulp(math.Abs(lo)+own)) + own)
}

// An arith is a format under the rules of an Env.
type arith struct {
	*format
	env Env
	// flushBelow is the magnitude under which a value may become zero; 0 if none may.
	flushBelow float64
	// A magnitude is safe if its bits, doubled, lie from safeFrom to safeFrom+safeSpan.
	safeFrom, safeSpan uint64
	// strict is set if nothing but flushing departs from IEEE 754.
	strict bool
	// truncates is set if the default rounding may be to zero, and unrounded if there may be none.
	truncates, unrounded bool
	embedded             bool // the profile; env.Embedded is set only for float
}

func newArith(k types.Kind, env Env) *arith {
	a := &arith{format: &formats[k], embedded: env.Embedded, unrounded: k == types.Half && env.ExcessHalf}
	switch {
	case k == types.Float && env.Flush, k == types.Half && (env.FlushHalf || env.Embedded):
		a.flushBelow = a.minNormal
	case k == types.Double && env.flushDouble:
		// Doubles are seen only after rounding, which hides that they were denormal.
		a.flushBelow = math.Nextafter(a.minNormal, 1)
		env.noSignedZeros = true
	}
	env.noSignedZeros = env.noSignedZeros || env.Embedded
	env.Embedded = env.Embedded && k == types.Float
	a.truncates = env.Embedded || k == types.Half && env.HalfToZero
	env.finiteOnly = env.finiteOnly || env.Embedded // infinities are optional there
	a.env, a.safeFrom = env, (math.Float64bits(a.flushBelow)+1)<<1
	a.safeSpan = math.Float64bits(a.largest)<<1 - a.safeFrom
	a.strict = !env.noSignedZeros && !env.finiteOnly && !env.unsafe && !env.looseSums && !a.truncates && !a.unrounded
	return a
}

// ordinary reports whether v is a number that no device may flush.
func (a *arith) ordinary(v float64) bool { return math.Abs(v) >= a.flushBelow || v == 0 }

// loosened adds to s the values that a device may take in place of those in it.
func (a *arith) loosened(s span) span {
	if a.env.finiteOnly && !s.bounded() {
		return anything
	}
	tiny := s.lo < a.flushBelow && s.hi > 0 || s.hi > -a.flushBelow && s.lo < 0
	if a.flushBelow > 0 && tiny || a.env.noSignedZeros && s.holds(0) {
		return s.union(zeros)
	}
	return s
}

// operand returns the values that a device may read x as.
func (a *arith) operand(x types.Lane) span { return a.loosened(a.spanOf(x)) }

// result rounds s, the values that an operation has before rounding.
func (a *arith) result(s span, likely float64, mode rounding) types.Lane {
	if a.env.unsafe {
		s = anything
	}
	s = a.loosened(s)
	rounded := span{a.round(s.lo, mode), a.round(s.hi, mode), s.nan}
	if a.unrounded {
		rounded.lo, rounded.hi = a.round(s.lo, downward), a.round(s.hi, upward)
	} else if a.truncates && mode == toNearest {
		rounded = rounded.union(span{lo: a.round(s.lo, toZero), hi: a.round(s.hi, toZero)})
	}
	if !a.strict {
		rounded = a.loosened(rounded)
	}
	return a.laneOf(rounded, a.round(likely, mode))
}

func (a *arith) undefined() types.Lane { return widthOf(a.kind).undefined() }

// A sample is the points of an operand at which a function is evaluated: the
// ends, and those of 0 and ±1 that lie between, where functions turn or end.
type sample struct {
	span
	points [8]float64
	n      int
	whole  bool // the points are all that the operand may be
}

func (s *sample) add(v float64) {
	s.points[s.n] = v
	s.n++
}

func exactSample(v float64) sample {
	return sample{span: nothing.with(v), points: [8]float64{v}, n: 1, whole: true}
}

func (a *arith) sample(x types.Lane) sample {
	s := sample{span: a.operand(x)}
	s.whole = s.lo >= s.hi || x.Range == nil && s.span != anything
	if !s.empty() {
		s.add(s.lo)
	}
	if s.lo < s.hi || s.lo == 0 && math.Signbit(s.lo) != math.Signbit(s.hi) {
		s.add(s.hi)
	}
	if s.lo < s.hi {
		for _, v := range [...]float64{-1, negZero, 0, 1} {
			if s.holds(v) {
				s.add(v)
			}
		}
	}
	if s.nan {
		s.add(math.Copysign(nan, 0.5-float64(x.Bits>>(a.kind.Bits()-1)&1)))
		if x.Range != nil || !a.strict {
			s.add(-s.points[s.n-1])
		}
	}
	return s
}
