package corpus

import (
	"iter"
	"slices"
)

// Bounds holds the ranges of a large buffer in three planes, each as long as the buffer. A map would take twenty times its room.
type Bounds struct {
	// Sizes has, at the first byte of each inexact scalar, its size plus MayBeNaN if it may be any NaN too; and else 0.
	Sizes []byte
	// Lo and Hi have its least and greatest values, in the same place.
	Lo, Hi []byte
}

// MayBeNaN is a flag in Bounds.Sizes.
const MayBeNaN = 0x80

var floatsBySize = [...]Scalar{2: Half, 4: Float, 8: Double}

// RangeAt returns the range of the inexact scalar at a byte offset, if there is one.
func (o Output) RangeAt(at int) (Range, bool) {
	b := o.Bounds
	if b == nil || at >= len(b.Sizes) || b.Sizes[at] == 0 {
		r, ok := o.Ranges[at]
		return r, ok
	}
	s := floatsBySize[b.Sizes[at]&^MayBeNaN]
	return Range{Scalar: s, Lo: s.toFloat(s.load(b.Lo[at:])), Hi: s.toFloat(s.load(b.Hi[at:])), NaN: b.Sizes[at]&MayBeNaN != 0}, true
}

// AllRanges yields the inexact scalars of Ranges and Bounds, by their byte offset, in no fixed order.
func (o Output) AllRanges() iter.Seq2[int, Range] {
	return func(yield func(int, Range) bool) {
		for at, r := range o.Ranges {
			if !yield(at, r) {
				return
			}
		}
		for at := 0; o.Bounds != nil && at < len(o.Bounds.Sizes); at++ {
			if o.Bounds.Sizes[at] == 0 {
				continue
			}
			if r, _ := o.RangeAt(at); !yield(at, r) {
				return
			}
		}
	}
}

// Exact reports whether no scalar has a range.
func (o Output) Exact() bool { return len(o.Ranges) == 0 && o.Bounds == nil }

func (b *Bounds) clone() *Bounds {
	if b == nil {
		return nil
	}
	return &Bounds{slices.Clone(b.Sizes), slices.Clone(b.Lo), slices.Clone(b.Hi)}
}
