package reference

import (
	"bytes"
	"maps"
	"math"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/interp"
)

func outputsOf(test corpus.Test, buffers []*interp.Buffer) []corpus.Output {
	var outputs []corpus.Output
	for i, b := range buffers {
		if b == nil {
			continue
		}
		o := withRanges(corpus.Output{Arg: i, Type: test.Args[i].Type, Data: b.Data, Free: b.Free}, b)
		if spare := len(test.Args[i].Data) - len(o.Data); spare > 0 { // beyond an image's pixels
			o.Free = slices.Concat(o.Free, make([]byte, len(o.Data)-len(o.Free)), bytes.Repeat([]byte{0xff}, spare))
			o.Data = slices.Concat(o.Data, make([]byte, spare))
		}
		outputs = append(outputs, o)
	}
	return outputs
}

// mostMapped is the size of the largest buffer whose ranges are given as a map.
const mostMapped = 64 << 10

func withRanges(o corpus.Output, b *interp.Buffer) corpus.Output {
	if b.Inexact != nil {
		o.Bounds = &corpus.Bounds{Sizes: b.Inexact, Lo: b.Lo, Hi: b.Hi}
	}
	if b.Inexact != nil && len(o.Data) <= mostMapped {
		o.Ranges, o.Bounds = maps.Collect(o.AllRanges()), nil
	}
	return o
}

// checkWant finds a claim of the header that no right compiler can meet.
func (t trial) checkWant(outputs []corpus.Output) *interp.Fault {
	test := t.test
	for _, want := range test.Want {
		i := slices.IndexFunc(outputs, func(o corpus.Output) bool { return o.Arg == want.Arg })
		if i < 0 || test.ExpectFail || t.options.IgnoreWant {
			continue
		}
		if misses := want.Misses(outputs[i]); len(misses) > 0 {
			m := misses[0]
			f := interp.Faultf(WrongWant, nil, "arg_out is wrong at %s: the file expects %s, but the kernel computes %s", m.Place(), m.Want, m.Got)
			f.Arg = want.Arg
			return f
		}
	}
	return nil
}

// FillWant makes each test of c claim what an OK judgement allows, in a form
// that a right compiler passes under piglit's runner. It leaves out the buffers
// that have no such form, and those that the kernel does not change unless no other is left.
func FillWant(c *corpus.Case, j corpus.Judgement) {
	claims := make([][]corpus.Output, min(len(j.Outputs), len(c.Tests)))
	for i := range claims {
		all := slices.DeleteFunc(slices.Clone(j.Outputs[i]), isOpen)
		claims[i] = slices.DeleteFunc(slices.Clone(all), func(o corpus.Output) bool {
			in := c.Tests[i].Args[o.Arg]
			return !in.Unset && o.Exact() && bytes.Equal(o.Data, in.Data)
		})
		if len(claims[i]) == 0 {
			claims[i] = all[:min(len(all), 1)]
		}
	}
	c.Expect(claims)
}

// isOpen reports whether some scalar of o may hold anything, or more than a tolerance can say.
func isOpen(o corpus.Output) bool {
	for at, free := range o.Free {
		if padding := o.Type.Lanes == 3 && at%o.Type.Size() >= 3*o.Type.Scalar.Size(); free != 0 && !padding {
			return true
		}
	}
	for _, r := range o.AllRanges() {
		if r.Scalar != o.Type.Scalar || r.Lo <= r.Hi && (r.NaN || ulpsAcross(r) >= anyULPs) {
			return true
		}
	}
	return false
}

// anyULPs is the tolerance from which piglit's runner passes any value.
const anyULPs = 1 << 24

// ulpsAcross counts the steps from one end of a range to the other.
func ulpsAcross(r corpus.Range) uint64 {
	k := floatKinds[r.Scalar]
	lo, hi := builtins.Float(k, math.Abs(r.Lo)).Bits, builtins.Float(k, math.Abs(r.Hi)).Bits
	if r.Lo < 0 && r.Hi > 0 {
		return lo + hi
	}
	return max(lo, hi) - min(lo, hi)
}

// notePrinted adds a test's text to the judgement. An embedded device need have room for only a kilobyte.
func (s *session) notePrinted(out interp.Outcome) {
	if len(out.Printout.Pieces) == 0 || s.target.Embedded {
		return
	}
	printout := corpus.Printout{Mixed: out.Printout.Mixed || out.Covered < out.Groups}
	for _, p := range out.Printout.Pieces {
		printout.Pieces = append(printout.Pieces, corpus.Piece(p))
	}
	s.result.Printed = append(s.result.Printed, printout)
}
