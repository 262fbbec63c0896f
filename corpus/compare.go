package corpus

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"slices"
)

// A Mismatch is one scalar of a buffer that does not hold what it should.
type Mismatch struct {
	Test    int    `json:"test"`
	Arg     int    `json:"arg"`
	Element int    `json:"element"`
	Lane    int    `json:"lane"`
	Type    Type   `json:"type"`
	Want    string `json:"want"`
	Got     string `json:"got"`
}

// Place names the scalar, as in "arg 0[3].s1".
func (m Mismatch) Place() string {
	place := fmt.Sprintf("arg %d[%d]", m.Arg, m.Element)
	if m.Type.Lanes > 1 {
		place += fmt.Sprintf(".s%x", m.Lane)
	}
	return place
}

func (m Mismatch) String() string {
	return fmt.Sprintf("%s: expected %s, got %s", m.Place(), m.Want, m.Got)
}

// Compare lists the scalars of a device's buffer that o does not allow.
func (o Output) Compare(got []byte) []Mismatch { return slices.Collect(o.mismatches(got)) }

// Matches reports whether o allows all of a device's buffer.
func (o Output) Matches(got []byte) bool {
	for range o.mismatches(got) {
		return false
	}
	return true
}

func (o Output) mismatches(got []byte) iter.Seq[Mismatch] {
	return func(yield func(Mismatch) bool) {
		if len(got) != len(o.Data) {
			yield(Mismatch{Arg: o.Arg, Type: o.Type, Want: fmt.Sprintf("%d bytes", len(o.Data)), Got: fmt.Sprintf("%d bytes", len(got))})
			return
		}
		if bytes.Equal(got, o.Data) {
			return
		}
		o, got := o.regular(), o.settle(got)
		s := o.Type.Scalar
		for i := range o.Type.count(o.Data) {
			at := o.Type.offset(i)
			want, have := s.load(o.Data[at:]), s.load(got[at:])
			if !o.near(want, have) && !yield(o.mismatch(i, o.describe(at), s.format(have))) {
				return
			}
		}
	}
}

// regular views a buffer that is no whole number of elements as bytes.
func (o Output) regular() Output {
	if size := o.Type.Size(); size == 0 || len(o.Data)%size != 0 {
		o.Type = Type{UChar, 1}
	}
	return o
}

// settle returns a copy of got in which every scalar that Free or Ranges excuse is as in o.Data.
func (o Output) settle(got []byte) []byte {
	got = slices.Clone(got)
	for at, r := range o.AllRanges() {
		if end := at + r.Scalar.Size(); end <= len(got) && r.holds(r.Scalar.toFloat(r.Scalar.load(got[at:]))) {
			copy(got[at:end], o.Data[at:end])
		}
	}
	for i, free := range o.Free {
		got[i] = got[i]&^free | o.Data[i]&free
	}
	return got
}

func (r Range) holds(f float64) bool { return r.Lo <= f && f <= r.Hi || r.NaN && math.IsNaN(f) }

func (o Output) mismatch(i int, want, got string) Mismatch {
	return Mismatch{Arg: o.Arg, Element: i / o.Type.Lanes, Lane: i % o.Type.Lanes, Type: o.Type, Want: want, Got: got}
}

// describe spells what the scalar at a byte offset may hold.
func (o Output) describe(at int) string {
	s := o.Type.Scalar
	if r, ok := o.RangeAt(at); ok && r.Scalar == s && r.Lo < r.Hi {
		return s.format(s.fromFloat(r.Lo)) + " to " + s.format(s.fromFloat(r.Hi))
	}
	return s.format(s.load(o.Data[at:]))
}

// near reports whether two scalars match within o's tolerance.
func (o Output) near(a, b uint64) bool {
	s, slack := o.Type.Scalar, o.Tolerance
	if a == b {
		return true
	}
	if !s.IsFloat() {
		return float64(s.distance(a, b)) <= slack.Amount
	}
	x, y := s.toFloat(a), s.toFloat(b)
	switch {
	case math.IsNaN(x) || math.IsNaN(y):
		return math.IsNaN(x) && math.IsNaN(y)
	case slack.Amount == 0:
		return false
	case slack.ULP:
		return float64(s.distance(a, b)) <= slack.Amount
	}
	return math.Abs(x-y) <= slack.Amount
}

// distance counts the steps between two values of the type. The two zeros are one value.
func (s Scalar) distance(a, b uint64) uint64 {
	a, b = s.rank(a), s.rank(b)
	return max(a, b) - min(a, b)
}

// rank numbers a type's values in their order.
func (s Scalar) rank(bits uint64) uint64 {
	sign := s.signBit()
	switch {
	case s.IsSigned():
		return bits ^ sign
	case !s.IsFloat():
		return bits
	case bits&sign != 0:
		return sign - bits&^sign
	}
	return sign + bits
}

// Misses lists the scalars where what a header claims, o, has no value in common
// with what the reference allows. Want is the claim and Got the reference's
// answer. As in piglit, a claim of zero is met by either zero.
func (o Output) Misses(ref Output) []Mismatch {
	if len(o.Data) != len(ref.Data) {
		return o.Compare(ref.Data)
	}
	o = o.regular()
	s := o.Type.Scalar
	closest := ref.closest(o.Data)
	if ref.Type.Lanes == 3 {
		for at := 3 * ref.Type.Scalar.Size(); at < len(closest); at += ref.Type.Size() {
			copy(closest[at:], o.Data[at:at+ref.Type.Scalar.Size()])
		}
	}
	closest = o.settle(closest)
	ref.Type = o.Type
	var misses []Mismatch
	for i := range o.Type.count(o.Data) {
		at := o.Type.offset(i)
		claim, answer := s.load(o.Data[at:]), s.load(closest[at:])
		if !o.near(claim, answer) && s.distance(claim, answer) != 0 {
			misses = append(misses, o.mismatch(i, s.format(claim), ref.describe(at)))
		}
	}
	return misses
}

// closest returns the content that o allows which is nearest to goal.
func (o Output) closest(goal []byte) []byte {
	data := slices.Clone(o.Data)
	for at, r := range o.AllRanges() {
		s := r.Scalar
		switch f := s.toFloat(s.load(goal[at:])); {
		case r.holds(f):
			s.store(data[at:], s.load(goal[at:]))
		case !math.IsNaN(f) && r.Lo <= r.Hi:
			s.store(data[at:], s.fromFloat(min(max(f, r.Lo), r.Hi)))
		}
	}
	for i, free := range o.Free {
		data[i] = data[i]&^free | goal[i]&free
	}
	return data
}

// Expect sets what each test claims to the outputs of a Judgement.
func (c *Case) Expect(outputs [][]Output) {
	for i := range min(len(c.Tests), len(outputs)) {
		c.Tests[i].Want, c.Tests[i].ExpectFail = slices.Clone(outputs[i]), false
	}
}
