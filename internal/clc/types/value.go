package types

import "math"

// A Lane is one scalar value.
type Lane struct {
	// Bits is an integer extended to 64 bits by its own signedness, or the
	// zero-extended bits of a floating-point number: of an inexact one, the
	// likeliest.
	Bits uint64
	// Undef has a bit set for each bit that is uninitialised or unspecified.
	Undef uint64
	// Range is nil unless the value is an inexact floating-point number.
	Range *Range
}

// A Range is the set of values that an inexact result may have.
type Range struct {
	Lo, Hi float64 // inclusive; a range that holds zero holds both zeros
	NaN    bool    // it may be any NaN too
}

// A Value is a scalar or a vector, one Lane for each of its lanes.
type Value []Lane

// HalfValue returns the number that the bits of a half stand for.
func HalfValue(bits uint64) float64 {
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	v := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		v = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		v = math.Inf(1)
	case exponent == 31:
		v = math.NaN()
	}
	return math.Copysign(v, 0.5-float64(bits>>15&1))
}
