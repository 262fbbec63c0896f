package builtins

import (
	"math"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A formula is a function of up to three real numbers, with what the
// specification allows of it. On inexact operands it is evaluated at their
// samples, which bounds it if it is monotonic in each operand between them.
type formula struct {
	// at gives a value that rounds correctly if ulps is 0, and else one within ownError.
	at   func(f *format, x, y, z float64) float64
	ulps float64
	// halfULPs is the accuracy on half, where that does not follow from ulps.
	halfULPs float64
	// prescribed says where the specification gives the result exactly, provided
	// that it is infinite or a multiple of 1/4. Nil is where x is zero or infinite.
	prescribed func(x, y float64) bool
	// monotonic says whether the samples bound the function. Nil is always.
	monotonic func(f *formula, a *arith, x, y span) bool
	// slope is set for waves between -1 and 1, and bounds their derivative.
	slope float64
	// tolerance is an absolute error that is allowed, or +Inf.
	tolerance func(a *arith, x, y, z span) float64
	// defined is the domain, if there is one, and outside is the fault beyond it.
	defined func(x, y, z float64) bool
	outside Fault
	// picks marks a function that returns an operand, and either of +0 and -0.
	picks bool
	// signlessZero marks a function that may take -0 for +0.
	signlessZero bool
}

func of1(f func(x float64) float64) func(*format, float64, float64, float64) float64 {
	return func(_ *format, x, _, _ float64) float64 { return f(x) }
}

// narrowly is of1(exact), but for floats and halves of everyday size it is Go's own function, which is quicker. Its error is
// far below the half ulp that rounding the ends of a range allows for.
func narrowly(quick, exact func(x float64) float64) func(*format, float64, float64, float64) float64 {
	return func(f *format, x, _, _ float64) float64 {
		if size := math.Abs(x); f.kind != types.Double && size > 0x1p-20 && size < 64 {
			return quick(x)
		}
		return exact(x)
	}
}

func of2(f func(x, y float64) float64) func(*format, float64, float64, float64) float64 {
	return func(_ *format, x, y, _ float64) float64 { return f(x, y) }
}

// A survey is what a formula gives over the samples of its operands.
type survey struct {
	span
	prescribed      bool // at all of them
	inside, outside bool // some lie in the domain; some beyond it
	first           float64
}

func (f *formula) survey(a *arith, in *[3]sample) survey {
	s := survey{span: nothing, prescribed: true}
	for _, x := range in[0].points[:in[0].n] {
		for _, y := range in[1].points[:in[1].n] {
			for _, z := range in[2].points[:in[2].n] {
				f.visit(a, &s, x, y, z)
			}
		}
	}
	return s
}

func (f *formula) visit(a *arith, s *survey, x, y, z float64) {
	if f.defined != nil && !f.defined(x, y, z) {
		s.outside = true
		return
	}
	v := f.at(a.format, x, y, z)
	if !s.inside {
		s.inside, s.first = true, v
	}
	s.span = s.with(v)
	if f.signlessZero && x == 0 {
		s.span = s.with(f.at(a.format, 0, y, z))
	}
	if f.picks && v == 0 {
		for _, operand := range [...]float64{x, y, z} {
			if operand == 0 {
				s.span = s.with(operand)
			}
		}
	}
	s.prescribed = s.prescribed && (math.IsNaN(v) || f.isPrescribed(x, y) && 4*v == math.Trunc(4*v))
}

func (f *formula) isPrescribed(x, y float64) bool {
	if f.prescribed == nil {
		return zeroOrInf(x)
	}
	return f.prescribed(x, y)
}

func zeroOrInf(v float64) bool { return v == 0 || math.IsInf(v, 0) }

// bounds returns all that a device may compute, before rounding.
func (f *formula) bounds(a *arith, in *[3]sample, s survey) span {
	whole := in[0].whole && in[1].whole && in[2].whole
	result := s.span
	switch {
	case s.outside, math.IsInf(f.ulps, 1) && (f.prescribed == nil || !whole || !s.prescribed):
		return anything
	case whole:
	case f.monotonic != nil && !f.monotonic(f, a, in[0].span, in[1].span):
		return anything
	case f.slope > 0:
		result = result.padded(float64(f.slope * (in[0].hi - in[0].lo)))
		result.lo, result.hi = max(result.lo, -1), min(result.hi, 1)
	}
	if f.tolerance != nil {
		by := f.tolerance(a, in[0].span, in[1].span, in[2].span)
		if !finite(by) {
			return anything
		}
		result = result.padded(by)
	}
	if f.ulps > 0 && (!whole || !s.prescribed) {
		result = a.widened(result, f.ulps)
	}
	return result
}

// operands reads up to three lanes, each of a's kind or an int.
type operands struct {
	*arith
	count  int
	intArg bool // the second is an int
}

// absent stands for an operand that a function does not have.
var absent = exactSample(1)

func (o operands) read(lanes [3]types.Lane) (in [3]sample, likely [3]float64, exact bool) {
	exact = true
	for i, x := range lanes {
		switch {
		case i >= o.count:
			in[i], likely[i] = absent, 1
		case i == 1 && o.intArg:
			likely[i] = float64(int64(x.Bits))
			in[i] = exactSample(likely[i])
		default:
			in[i], likely[i] = o.sample(x), o.value(x)
			exact = exact && in[i].n == 1
		}
	}
	return in, likely, exact
}

// signalling reports whether an operand is a signalling NaN, which devices
// need not tell from a quiet one, and need not skip.
func (o operands) signalling(lanes [3]types.Lane) bool {
	for i, x := range lanes[:o.count] {
		if (i != 1 || !o.intArg) && x.Bits&o.quietBit() == 0 && math.IsNaN(o.value(x)) {
			return true
		}
	}
	return false
}

// real returns f as a function with a floating-point result. It has a short
// cut for exact, ordinary numbers with an ordinary result.
func (o operands) real(f *formula) TernaryFunc {
	quick := o.strict && !o.intArg && f.tolerance == nil && finite(f.ulps)
	monotonic := quick && o.count < 3 && f.monotonic == nil && f.slope == 0 && f.defined == nil
	unbounded := !o.intArg && f.defined == nil && (o.env.unsafe || !finite(f.ulps) && f.prescribed == nil)
	return func(x, y, z types.Lane) (types.Lane, Fault) {
		if x.Undef|y.Undef|z.Undef != 0 {
			return o.undefined(), NoFault
		}
		if unbounded {
			return o.laneOf(anything, o.round(f.at(o.format, o.value(x), o.value(y), o.value(z)), toNearest)), NoFault
		}
		if monotonic && (x.Range != nil || y.Range != nil) {
			if result, ok := o.overRanges(f, x, y); ok {
				return result, NoFault
			}
		}
		if !quick || x.Range != nil || y.Range != nil || z.Range != nil {
			return o.general(f, [3]types.Lane{x, y, z})
		}
		p, q, r := o.value(x), o.value(y), o.value(z)
		v := f.at(o.format, p, q, r)
		switch {
		case !o.ordinary(p) || !o.ordinary(q) || !o.ordinary(r) || !o.ordinary(v):
		case f.picks && v == 0 || f.defined != nil && !f.defined(p, q, r):
		case f.ulps == 0:
			return types.Lane{Bits: o.encode(o.round(v, toNearest))}, NoFault
		case !f.isPrescribed(p, q):
			s := o.widened(span{lo: v, hi: v}, f.ulps)
			if result, ok := o.between(s.lo, s.hi, v); ok {
				return result, NoFault
			}
			return o.result(s, v, toNearest), NoFault
		}
		return o.general(f, [3]types.Lane{x, y, z})
	}
}

func (o operands) general(f *formula, lanes [3]types.Lane) (types.Lane, Fault) {
	in, at, exact := o.read(lanes)
	s := f.survey(o.arith, &in)
	if !s.inside && in[0].whole && in[1].whole && in[2].whole {
		return types.Lane{Bits: o.encode(o.round(f.at(o.format, at[0], at[1], at[2]), toNearest))}, f.outside
	}
	likely := s.first
	if !exact {
		likely = f.at(o.format, at[0], at[1], at[2])
	}
	bounds := f.bounds(o.arith, &in, s)
	bounds.nan = bounds.nan || o.signalling(lanes)
	return o.result(bounds, likely, toNearest), NoFault
}

// integral returns f as a function with an integer result, times scale.
// Where f gives NaN, the result is left open.
func (o operands) integral(f *formula, scale uint64) TernaryFunc {
	return func(x, y, z types.Lane) (types.Lane, Fault) {
		if x.Undef|y.Undef|z.Undef != 0 {
			return types.Lane{Undef: allBits}, NoFault
		}
		in, at, exact := o.read([3]types.Lane{x, y, z})
		switch s := f.bounds(o.arith, &in, f.survey(o.arith, &in)); {
		case s.nan && exact:
			return types.Lane{}, Open
		case s.nan || s.lo != s.hi:
			if likely := f.at(o.format, at[0], at[1], at[2]); finite(likely) {
				return types.Lane{Bits: uint64(int64(likely)) * scale}, Inexact
			}
			return types.Lane{}, Inexact
		default:
			return types.Lane{Bits: uint64(int64(s.lo)) * scale}, NoFault
		}
	}
}
