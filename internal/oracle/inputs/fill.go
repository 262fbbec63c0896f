package inputs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

const guessElements = 16

// A filling is one way to fill a buffer. Values are small, because they often
// serve as sizes and indices, and fractions are exact in every float type.
type filling struct {
	integers, floats []string
}

var fillings = []filling{
	{integers: []string{"3", "1", "4", "0", "5", "7", "2", "6"}, floats: []string{"1.5", "0.25", "2", "0.75"}},
	{integers: []string{"1"}, floats: []string{"1"}},
	{integers: counting(0, 127), floats: []string{"0.5"}},
	{integers: []string{"0"}, floats: []string{"0"}},
}

// counting spells the numbers from first to last.
func counting(first, last int64) []string {
	var words []string
	for n := first; n <= last; n++ {
		words = append(words, strconv.FormatInt(n, 10))
	}
	return words
}

// isInteger reports whether a parameter takes an integer, or a vector of them, by value.
func isInteger(p reference.Param) bool {
	return p.Kind == corpus.Value && p.Type.LaneKind().IsInteger()
}

// width is the size that a launch is taken to be for.
func width(l corpus.Launch) int64 {
	if items(l) == 1 {
		return int64(groupShapes[1][0][0])
	}
	return int64(slices.Max(l.Global[:]))
}

// integer is the value that a choice gives an integer argument.
func (s *search) integer(c choice, i int) int64 {
	p := s.kernel.Params[i]
	v, ok := c.settings[i]
	switch {
	case ok:
	case s.isSize(i, p):
		v = s.firstValue(i, p, width(c.launch))
	default:
		v = s.firstValue(i, p, int64(c.launch.Global[0]))
	}
	return min(v, math.MaxInt64>>(64-8*p.Elem.Scalar.Size()))
}

// argument makes the argument that a guess gives a parameter, and gives it a size if it has none yet.
func (s *search) argument(g *guess, i int) corpus.Arg {
	p := s.kernel.Params[i]
	arg := corpus.Arg{Kind: p.Kind, Type: p.Elem}
	if isInteger(p) {
		arg.Data = encode(p.Elem, []string{strconv.FormatInt(s.integer(g.choice, i), 10)})
		return arg
	}
	fill, size := fillings[g.settings[i]], &g.sizes[i]
	switch p.Kind {
	case corpus.Value:
		arg.Data = fill.pattern(p.Type)[:p.Size]
	case corpus.Local:
		*size = max(*size, p.Size*g.launch.Local[0]*g.launch.Local[1]*g.launch.Local[2])
		arg.Size = *size
	case corpus.Sampler:
		arg.Attrs = map[string]string{"normalized_coords": "0", "addressing_mode": "CLAMP_TO_EDGE", "filter_mode": "NEAREST"}
	case corpus.Image:
		*size = max(*size, guessPixels)
		return fill.image(p.Type, s.channels[i], *size)
	default:
		*size = max(*size, p.Size*max(1, min(guessElements, maxGuessBuffer/p.Size)))
		if s.flags.Global != nil {
			*size = max(*size, p.Size*min(items(g.launch), maxArgBytes/p.Size))
		}
		elem := p.Type.Elem
		if elem.Size() <= 1 {
			elem = cmp.Or(s.views[i], elem)
		}
		arg.Data = cycle(fill.pattern(elem), *size)
	}
	return arg
}

// pattern is one or more values of type t.
func (f filling) pattern(t *types.Type) []byte {
	switch {
	case t.Kind == types.Array && t.Size() > 0:
		return cycle(f.pattern(t.Elem), t.Size())
	case t.IsRecord() && t.Size() > 0:
		data := make([]byte, t.Size())
		for _, field := range slices.Backward(t.Record.Fields) {
			copy(data[field.Offset:], f.pattern(field.Type)[:field.Type.Size()])
		}
		return data
	}
	number, ok := corpus.ParseType(t.Unqualified().String())
	switch {
	case !ok && t.Kind == types.Void:
		return f.pattern(types.Of(types.UChar))
	case !ok:
		return make([]byte, max(t.Size(), 1))
	case number.Scalar.IsFloat():
		return encode(number, f.floats)
	}
	return encode(number, f.integers)
}

// encode repeats words to whole elements of t.
func encode(t corpus.Type, words []string) []byte {
	all := words
	for len(all)%t.Lanes != 0 {
		all = append(all[:len(all):len(all)], words...)
	}
	data, err := t.Encode(all)
	if err != nil {
		panic(fmt.Sprintf("inputs: %v do not fit %s: %v", words, t, err))
	}
	return data
}
