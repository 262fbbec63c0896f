package reference

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/interp"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// focusNote lists, as TEST.ARG.OFFSET, the bytes whose work-groups a sample must include.
// It is part of the case, so that whoever judges that again sees the same failure.
const focusNote = "focus"

const (
	// A buffer is cut into stripes, which give one place each, so that the places lie in different groups.
	stripes  = 64
	maxFocus = 16
)

// A gap is a place at which two runs differ.
type gap struct {
	test, arg, offset int
	width             float64
}

// Focused returns c with a note of the places at which the buffers of some runs of
// it differ most, or nil if they all agree. Each run is indexed by test and argument.
func Focused(c *corpus.Case, runs ...[][][]byte) *corpus.Case {
	var gaps []gap
	for _, other := range runs[1:] {
		for test := range min(len(c.Tests), len(runs[0]), len(other)) {
			for arg, a := range c.Tests[test].Args {
				gaps = append(gaps, widestGaps(gap{test: test, arg: arg}, a.Type.Scalar, runs[0][test][arg], other[test][arg])...)
			}
		}
	}
	if gaps == nil {
		return nil
	}
	slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Compare(b.width, a.width) })
	var words []string
	for _, g := range gaps {
		if word := fmt.Sprintf("%d.%d.%d", g.test, g.arg, g.offset); len(words) < maxFocus && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	focused := *c
	focused.Notes = map[string]string{}
	maps.Copy(focused.Notes, c.Notes)
	focused.Notes[focusNote] = strings.Join(words, " ")
	return &focused
}

var floatKinds = map[corpus.Scalar]types.Kind{corpus.Half: types.Half, corpus.Float: types.Float, corpus.Double: types.Double}

// widestGaps finds the widest in each stripe. Floats may rightly differ a little; any other difference is infinite.
func widestGaps(in gap, s corpus.Scalar, a, b []byte) (gaps []gap) {
	size, length := max(s.Size(), 1), min(len(a), len(b))
	stripe := (length/size/stripes + 1) * size
	for start := 0; start < length; start += stripe {
		widest := in
		for at := start; at+size <= min(start+stripe, length); at += size {
			x, y := bitsAt(a, at, size), bitsAt(b, at, size)
			if x == y {
				continue
			}
			width := math.Inf(1)
			if s.IsFloat() {
				if p, q := builtins.FloatValue(floatKinds[s], x), builtins.FloatValue(floatKinds[s], y); math.IsNaN(p) == math.IsNaN(q) {
					width = math.Abs(p - q)
				}
			}
			if width > widest.width {
				widest.offset, widest.width = at, width
			}
		}
		if widest.width > 0 {
			gaps = append(gaps, widest)
		}
	}
	return gaps
}

func bitsAt(data []byte, at, size int) uint64 {
	var word [8]byte
	copy(word[:], data[at:at+size])
	return binary.LittleEndian.Uint64(word[:])
}

// focusOf reads a case's note, by test.
func focusOf(c *corpus.Case) map[int][]interp.Place {
	places := map[int][]interp.Place{}
	for word := range strings.FieldsSeq(c.Notes[focusNote]) {
		var test int
		var p interp.Place
		if _, err := fmt.Sscanf(word, "%d.%d.%d", &test, &p.Arg, &p.Offset); err == nil && p.Arg >= 0 {
			places[test] = append(places[test], p)
		}
	}
	return places
}
