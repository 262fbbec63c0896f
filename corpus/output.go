package corpus

import (
	"maps"
	"slices"
)

// An Output says what one buffer may hold after a launch. Floating-point
// scalars match if their bits do, or if both are NaN.
type Output struct {
	Arg  int
	Type Type
	// Data is one right answer, laid out like Arg.Data.
	Data []byte
	// Free, if not nil, is as long as Data and has a bit set for each bit that
	// may hold anything: padding, or a value that the language leaves open.
	// The fourth lane of a 3-vector is always free.
	Free []byte
	// Ranges gives the other right answers of inexact floating-point scalars,
	// by their byte offset in Data.
	Ranges map[int]Range
	// Bounds takes the place of Ranges in a buffer of more than 64 KiB. RangeAt and AllRanges read both.
	Bounds *Bounds
	// Tolerance is the slack that a file's header allows around every scalar.
	Tolerance Tolerance
}

// A Range is the set of values allowed for one floating-point scalar.
type Range struct {
	Scalar Scalar  // Half, Float or Double, whatever the buffer's type
	Lo, Hi float64 // inclusive; a range that holds zero holds both zeros
	NaN    bool    // any NaN is allowed too
}

// Tolerance is a distance from an expected value. The zero value allows none.
type Tolerance struct {
	Amount float64
	ULP    bool // Amount counts units in the last place
}

func (o Output) clone() Output {
	o.Data, o.Free, o.Ranges = slices.Clone(o.Data), slices.Clone(o.Free), maps.Clone(o.Ranges)
	o.Bounds = o.Bounds.clone()
	return o
}
