package builtins

import (
	"math"
	"math/bits"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A Channel is how an image stores one component of a pixel.
type Channel struct {
	Kind types.Kind // of the stored number; for a field of a packed pixel, an unsigned one
	// Scale is the stored number that stands for 1 in a normalised channel, and else 0.
	Scale float64
}

// Serves reports whether the image functions for lanes of kind k are defined on the channel.
func (c Channel) Serves(k types.Kind) bool {
	switch {
	case c.Scale != 0 || c.Kind == types.Half:
		return k.IsFloat()
	case c.Kind == types.Float:
		return k == types.Float
	}
	return k.IsInteger() && k.IsSigned() == c.Kind.IsSigned()
}

// imageEnv holds for the conversions of images, whatever the device does in arithmetic.
var imageEnv = Env{Flush: true, FlushHalf: true, HalfToZero: true}

// Read returns the lane of kind k that a stored number gives.
func (c Channel) Read(stored types.Lane, k types.Kind, env Env) types.Lane {
	switch {
	case k.IsInteger():
		return stored
	case stored.Undef != 0:
		return widthOf(k).undefined()
	case c.Scale == 0:
		s := formats[c.Kind].spanOf(stored)
		if c.Kind == types.Float || env.Embedded || k == types.Half && env.FlushHalf {
			s = newArith(c.Kind, imageEnv).loosened(s)
		}
		return formats[k].laneOf(s, FloatValue(c.Kind, stored.Bits))
	}
	v := max(float64(int64(stored.Bits))/c.Scale, -1)
	if v == math.Trunc(v) {
		return Float(k, v)
	}
	a := newArith(k, Env{FlushHalf: true})
	return a.result(a.widened(span{lo: v, hi: v}, 1.5+0.5*float64(bit(env.Embedded))), v, toNearest)
}

// Write returns the number that is stored for a lane of kind k. Of an integer
// that may be one of several, the bits that are not settled are undefined.
func (c Channel) Write(x types.Lane, k types.Kind, env Env) types.Lane {
	w := widthOf(c.Kind)
	switch {
	case x.Undef != 0:
		return w.undefined()
	case k.IsInteger():
		stored, _ := conversion{saturate: true}.function(k, c.Kind, env)(x)
		return stored
	case c.Scale == 0:
		return newArith(c.Kind, imageEnv).result(formats[k].spanOf(x), FloatValue(k, x.Bits), toNearest)
	}
	s, least := formats[k].spanOf(x), -(c.Scale+1)*float64(bit(w.signed()))
	if s.nan {
		s = s.with(0)
	}
	slack := 0.6 // the specification's bound on the error; halves are multiplied with less precision
	if k == types.Half || env.Embedded {
		slack = 1 + c.Scale*formats[k].epsilon()
	}
	clamp := func(v float64) uint64 { return uint64(int64(min(max(v, least), c.Scale))) }
	lo, hi := clamp(math.Ceil(max(s.lo*c.Scale, -1.5*c.Scale)-slack)), clamp(math.Floor(s.hi*c.Scale+slack))
	if w.signed() && s.lo < -1 { // both of the two least numbers stand for -1
		hi = uint64(max(int64(hi), int64(-c.Scale)))
	}
	likely := lo
	if v := FloatValue(k, x.Bits); !math.IsNaN(v) {
		likely = clamp(math.RoundToEven(v * c.Scale))
	}
	return w.lane(likely, allBits>>bits.LeadingZeros64(lo^hi))
}

// Blend returns what a linear filter may give, whose precision the specification leaves open:
// anything between the pixels that it may mix, give or take one step of an 8-bit channel.
func Blend(k types.Kind, pixels types.Lane, likely float64) types.Lane {
	a := newArith(k, imageEnv)
	s := a.spanOf(pixels)
	switch {
	case pixels.Undef != 0:
		return pixels
	case !s.bounded():
		return a.laneOf(anything, likely)
	}
	return a.result(s.padded(s.size()/128), likely, toNearest)
}

// Join returns a lane of kind k that may be x or y. Of integers, the bits that differ are undefined.
func Join(k types.Kind, x, y types.Lane) types.Lane {
	if k.IsFloat() {
		return Hull(k, x, y)
	}
	x.Undef |= y.Undef | (x.Bits ^ y.Bits)
	return x
}
