package reference

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/interp"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func outputsOf(test corpus.Test, buffers []*interp.Buffer) []corpus.Output {
	var outputs []corpus.Output
	for i, b := range buffers {
		if b == nil {
			continue
		}
		o := corpus.Output{Arg: i, Type: test.Args[i].Type, Data: b.Data, Free: b.Free, Ranges: rangesOf(b)}
		if spare := len(test.Args[i].Data) - len(o.Data); spare > 0 { // beyond an image's pixels
			o.Free = slices.Concat(o.Free, make([]byte, len(o.Data)-len(o.Free)), bytes.Repeat([]byte{0xff}, spare))
			o.Data = slices.Concat(o.Data, make([]byte, spare))
		}
		outputs = append(outputs, o)
	}
	return outputs
}

var floatsBySize = [...]types.Kind{2: types.Half, 4: types.Float, 8: types.Double}

func rangesOf(b *interp.Buffer) map[int]corpus.Range {
	if b.Inexact == nil {
		return nil
	}
	ranges := map[int]corpus.Range{}
	for at, mark := range b.Inexact {
		if size := int(mark &^ interp.MayBeNaN); size > 0 {
			value := func(plane []byte) float64 {
				var word [8]byte
				copy(word[:], plane[at:at+size])
				return builtins.FloatValue(floatsBySize[size], binary.LittleEndian.Uint64(word[:]))
			}
			ranges[at] = corpus.Range{Scalar: scalars[floatsBySize[size]], Lo: value(b.Lo), Hi: value(b.Hi), NaN: mark&interp.MayBeNaN != 0}
		}
	}
	return ranges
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
		for k, o := range all {
			if width := widestRange(o); width > 1 {
				all[k].Tolerance = corpus.Tolerance{Amount: math.Ceil(width), ULP: true}
			}
		}
		claims[i] = slices.DeleteFunc(slices.Clone(all), func(o corpus.Output) bool {
			in := c.Tests[i].Args[o.Arg]
			return !in.Unset && o.Ranges == nil && bytes.Equal(o.Data, in.Data)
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
	for _, r := range o.Ranges {
		if r.Scalar != o.Type.Scalar || r.Lo <= r.Hi && r.NaN {
			return true
		}
	}
	return widestRange(o) > math.MaxInt32
}

// widestRange matters because piglit's runner takes "N ulp" to be an absolute distance of N.
func widestRange(o corpus.Output) float64 {
	width := 0.0
	for _, r := range o.Ranges {
		if r.Lo < r.Hi {
			width = max(width, r.Hi-r.Lo)
		}
	}
	return width
}
