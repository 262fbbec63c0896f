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
	sign, size := bits>>15&1<<63, bits&0x7fff
	switch {
	case size < 0x0400:
		return math.Float64frombits(sign | math.Float64bits(float64(size)*0x1p-24))
	case size >= 0x7c00: // an infinity or a NaN
		return math.Float64frombits(sign | 0x7ff<<52 | size<<42)
	}
	return math.Float64frombits(sign | (size+(1023-15)<<10)<<42)
}
