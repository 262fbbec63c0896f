package builtins

import (
	"math"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A geometry bounds a geometric function on vectors of moderate, finite
// numbers. Each bound is at least twice the specification's, which also covers
// the rounding here.
type geometry struct {
	*arith
	lanes int
	ulps  float64
	// fullRange is set if the function must neither overflow nor underflow on its way.
	fullRange bool
}

type vector [4]span

func geometricDefinitions() []definition {
	r := func(name, signatures string, ulps float64, f func(geometry, vector, vector) vector) definition {
		return definition{
			names: name, signatures: signatures, kinds: floatKinds, lanes: []int{1, 2, 3, 4}, class: Geometric,
			eval: func(o *Overload, env Env) Eval {
				g := geometry{newArith(o.Result.LaneKind(), env), o.Params[0].Lanes(), ulps, false}
				g.fullRange = ulps > 0 && !strings.HasPrefix(name, "fast_") && g.kind != types.Half && g.strict
				return g.eval(o, f)
			},
		}.uncompared()
	}
	cross := r("cross", "T(T,T)", 0, geometry.cross)
	cross.lanes = []int{3, 4}
	return []definition{
		cross,
		r("dot", "S(T,T)", 0, geometry.dot),
		r("length", "S(T)", 24, geometry.length),
		r("distance", "S(T,T)", 32, geometry.distance),
		r("normalize", "T(T)", 24, geometry.normalize),
		r("fast_length", "S(T)", 16400, geometry.length).of(onlyFloat),
		r("fast_distance", "S(T,T)", 16400, geometry.distance).of(onlyFloat),
		r("fast_normalize", "T(T)", 16400, geometry.normalize).of(onlyFloat),
	}
}

func (g geometry) eval(o *Overload, f func(geometry, vector, vector) vector) Eval {
	count, lanes := len(o.Params), o.Result.Lanes()
	return func(dst types.Value, args []types.Value) Fault {
		var in, likely [2]vector
		var undef uint64
		bounded := !g.env.Embedded && (g.kind != types.Half || !g.embedded)
		for j, arg := range args[:count] {
			for i, x := range arg {
				in[j][i], likely[j][i] = g.operand(x), nothing.with(g.value(x))
				if o.Name != "cross" || i < 3 {
					undef |= x.Undef
				}
			}
			if o.Name == "normalize" && g.fullRange {
				in[j], likely[j] = g.direction(in[j]), g.direction(likely[j])
			}
			for _, x := range in[j][:len(arg)] {
				bounded = bounded && x.bounded() && (g.fullRange || x.size() < g.hugeLane())
			}
		}
		isNaN := o.Name == "normalize" && g.fullRange && slices.ContainsFunc(in[0][:g.lanes], span.empty)
		bounds, guess := f(g, in[0], in[1]), f(geometry{arith: g.arith, lanes: g.lanes, ulps: -1}, likely[0], likely[1])
		for i := range lanes {
			if isNaN {
				bounds[i] = nothing.with(nan)
			} else if !bounded {
				bounds[i] = anything
			}
			if dst[i] = g.result(bounds[i], guess[i].lo, toNearest); undef != 0 {
				dst[i] = g.undefined()
			}
		}
		return NoFault
	}
}

// direction returns a vector that points as x does, and is of moderate length. Infinite lanes count as 1, and beside them others as 0.
func (g geometry) direction(x vector) vector {
	size, infinite := 0.0, false
	for _, lane := range x[:g.lanes] {
		if lane.nan || lane.lo != lane.hi && !lane.bounded() {
			return x
		}
		size, infinite = max(size, lane.size()), infinite || !lane.bounded()
	}
	if size > 2*g.tinyLength() && size < g.hugeLane() {
		return x
	}
	_, exponent := math.Frexp(size)
	for i, lane := range x[:g.lanes] {
		switch {
		case !lane.bounded():
			x[i] = nothing.with(math.Copysign(1, lane.lo))
		case infinite:
			x[i] = zeros
		default:
			x[i] = span{lo: math.Ldexp(lane.lo, -exponent), hi: math.Ldexp(lane.hi, -exponent)}
		}
	}
	return x
}

// guessing reports whether only the likeliest value is wanted, with no error.
func (g geometry) guessing() bool { return g.ulps < 0 }

func (s span) plus(t span) span { return span{lo: s.lo + t.lo, hi: s.hi + t.hi} }

func (s span) times(t span) span {
	return nothing.with(s.lo * t.lo).with(s.lo * t.hi).with(s.hi * t.lo).with(s.hi * t.hi)
}

// summed allows for a sum of products of lanes of x and y, with steps roundings.
// The specification uses float's epsilon for double too.
func (g geometry) summed(s span, x, y vector, steps float64) span {
	if g.guessing() {
		return s
	}
	var size float64
	for i := range g.lanes {
		size = max(size, x[i].size(), y[i].size())
	}
	return s.padded(2 * steps * (float64(size*size*max(g.epsilon(), formats[types.Float].epsilon())) + g.minNormal))
}

func (g geometry) dot(x, y vector) vector {
	var total span
	for i := range g.lanes {
		total = total.plus(x[i].times(y[i]))
	}
	return vector{g.summed(total, x, y, float64(2*g.lanes-1))}
}

func (g geometry) cross(x, y vector) (result vector) {
	for i := range 3 {
		j, k := (i+1)%3, (i+2)%3
		result[i] = g.summed(x[j].times(y[k]).plus(x[k].times(y[j]).negated()), x, y, 3)
	}
	if !g.guessing() {
		result[3] = zeros
	}
	return result
}

// norm bounds the exact length.
func (g geometry) norm(x vector) (s span) {
	for _, lane := range x[:g.lanes] {
		s.lo, s.hi = hypot(s.lo, max(lane.lo, -lane.hi, 0)), hypot(s.hi, lane.size())
	}
	return s
}

// tinyLength is a length whose square may be lost to underflow.
func (g geometry) tinyLength() float64 {
	if g.kind == types.Half {
		return 0x1p-5
	}
	return 0x1p-50
}

// hugeLane is a size at which a sum of squares of differences may overflow.
func (g geometry) hugeLane() float64 {
	if g.kind == types.Half {
		return 60
	}
	return 0x1p60
}

func (g geometry) length(x, _ vector) vector {
	s := g.norm(x)
	if g.guessing() {
		return vector{s}
	}
	if g.fullRange {
		return vector{g.widened(s, g.ulps).padded(2 * g.flushBelow)}
	}
	if s.lo < g.tinyLength() {
		s.lo = 0
	}
	if s.hi > 0 {
		s.hi = max(s.hi, g.tinyLength())
	}
	return vector{g.widened(s, g.ulps)}
}

func (g geometry) distance(x, y vector) vector {
	for i := range x {
		x[i] = x[i].plus(y[i].negated())
	}
	return g.length(x, y)
}

func (g geometry) normalize(x, _ vector) (result vector) {
	s := g.norm(x)
	for i, lane := range x[:g.lanes] {
		switch {
		case s.hi == 0 && g.fullRange:
			result[i] = lane
		case s.hi == 0:
			result[i] = lane.withBothZeros()
		case g.guessing():
			result[i] = nothing.with(lane.lo / s.lo)
		case s.lo < g.tinyLength():
			result[i] = anything
		default:
			if tiny := g.tinyLength() * max(s.hi, 1); lane.lo < tiny && lane.hi > -tiny { // it may be dropped
				lane = lane.union(zeros)
			}
			result[i] = g.widened(lane.times(span{lo: 1 / s.hi, hi: 1 / s.lo}), g.ulps).padded(g.minNormal)
		}
	}
	return result
}
