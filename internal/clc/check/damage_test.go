package check_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/dev/testfiles"
)

var (
	damageCount = flag.Int("damaged", 500, "how many damaged kernels to compare with clang")
	damageSeed  = flag.Uint64("seed", 1, "the seed of the damage")
)

// families lists tokens that can take one another's place, so that damage often gets past the parser.
var families = [][]string{
	strings.Fields(`void bool char uchar short int uint long ulong half float double size_t unsigned
		char4 uchar2 short8 int2 int3 int4 uint4 long2 float2 float3 float4 float16 double2 image2d_t sampler_t event_t`),
	strings.Fields(`global __global local __local constant __constant private const volatile restrict static extern inline
		kernel __kernel typedef read_only write_only`),
	strings.Fields(`+ - * / % << >> < > <= >= == != & ^ | && || , = += -= *= %= <<= |=`),
	strings.Fields(`! ~ - * & ++ -- sizeof`),
	strings.Fields(`( ) [ ] { } ; : ? . -> #`),
	strings.Fields(`if else for while do switch case default goto break continue return struct union enum`),
	strings.Fields(`0 1 2 7u 3L 0x80000000 1.0f 2.5 'a' "s" true INT_MAX`),
	strings.Fields(`x y z w xy xx s0 s7 lo hi odd`),
	strings.Fields(`abs min max clamp mad mad24 rotate select any dot sqrt pow fabs isnan shuffle vload4 vstore2
		convert_int convert_float4 as_uint atomic_add barrier get_global_id`),
}

// damage makes one random edit to a text.
func damage(r *rand.Rand, text string) string {
	tokens := slices.DeleteFunc(syntax.Tokenize(text), func(t syntax.Token) bool { return t.Kind == syntax.CommentToken })
	i := r.IntN(len(tokens) - 1)
	spelling := func(i int) string { return text[tokens[i].Start:tokens[i].End] }
	pick := func(list []string) string { return list[r.IntN(len(list))] }
	start, end, old := tokens[i].Start, tokens[i].End, spelling(i)
	var with string
	switch r.IntN(12) {
	case 0:
	case 1:
		with = old + " " + old
	case 2:
		with, end = spelling(i+1)+" "+old, tokens[i+1].End
	case 3:
		with = pick(families[r.IntN(len(families))]) + " " + old
	case 4:
		with = pick(families[r.IntN(len(families))])
	case 5:
		k := r.IntN(len(old))
		with = old[:k] + old[k+1:]
	case 6:
		start = strings.LastIndexByte(text[:start], '\n') + 1
		end += max(strings.IndexByte(text[end:], '\n'), 0)
	default:
		with = spelling(min(max(i+r.IntN(60)-30, 0), len(tokens)-1))
		for _, family := range families {
			if slices.Contains(family, old) {
				with = pick(family)
				break
			}
		}
	}
	return text[:start] + " " + with + " " + text[end:]
}

// intactKernels returns three sets of kernels: the project's own, piglit's and darktable's.
func intactKernels(t *testing.T) [][]string {
	own, _ := filepath.Glob("../../../testdata/cases/*.cl")
	own = append(own, slices.Repeat([]string{"testdata/valid.cl"}, len(own))...)
	sets := [][]string{own, testfiles.Unpacked(t, "piglit", "usr/lib/*/piglit/tests/cl/program/execute/*.cl"), suites[0].paths(t)}
	c := config(t)
	for i, paths := range sets {
		sets[i] = nil
		for _, path := range paths {
			text := read(t, path)
			if p, err := check.Source(path, text, c); err != nil || p.File.Unmodelled != nil || syntax.CountTokens(text) < 2 {
				continue
			}
			if strings.Contains(text, "#include") {
				text, _ = syntax.Preprocess(path, text, c)
			}
			sets[i] = append(sets[i], text)
		}
	}
	return sets
}

func TestDamagedKernels(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs clang on hundreds of kernels")
	}
	sets, c := intactKernels(t), config(t)
	r := rand.New(rand.NewPCG(*damageSeed, 0))
	texts := make([]string, *damageCount)
	for i := range texts {
		set := sets[i%len(sets)]
		texts[i] = damage(r, set[r.IntN(len(set))])
	}
	var valid, differ int
	for batch := range slices.Chunk(texts, 50) {
		for i, theirs := range clangErrors(t, batch) {
			p, err := check.Source("k.cl", batch[i], c)
			var ours *syntax.Error
			if !errors.As(err, &ours) {
				roundTrip(t, p, c)
			}
			if theirs == "" {
				valid++
			}
			switch {
			case ours == nil && theirs != "" && p.Portable:
				t.Errorf("we call portable what clang refuses: %s\n%s", theirs, lineOf(batch[i], theirs))
			case ours != nil && theirs == "" && ours.MustReject:
				t.Errorf("we demand a diagnostic that clang does not give: %v", ours)
			case ours != nil && (theirs == "" || ours.Unsupported), ours == nil && theirs != "":
				t.Logf("we: %v\nclang: %s\n%s", err, theirs, lineOf(batch[i], theirs))
			default:
				continue
			}
			differ++
		}
	}
	t.Logf("%d kernels, %d valid for clang, %d disagreements", len(texts), valid, differ)
	if differ*100 > len(texts) {
		t.Error("we agree with clang on less than 99%")
	}
}

// lineOf returns the line of text that one of clang's messages is about.
func lineOf(text, msg string) string {
	parts := strings.Split(msg, ":")
	for i, line := range strings.Split(text, "\n") {
		if len(parts) > 1 && parts[1] == strconv.Itoa(i+1) {
			return line
		}
	}
	return ""
}
