package reducer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/generator"
)

// header launches k(global int *o) on eight work-items, with sixteen numbers.
const header = `/*!
[config]
kernel_name: k
dimensions: 1
global_size: 8 0 0
local_size: 4 0 0
[test]
arg_in: 0 buffer int[16] 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16
!*/
`

func parse(t testing.TB, text string) *corpus.Case {
	t.Helper()
	c, err := corpus.Parse("k.cl", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func matching(patterns ...string) func(*corpus.Case) bool {
	var compiled []*regexp.Regexp
	for _, p := range patterns {
		compiled = append(compiled, regexp.MustCompile(p))
	}
	return func(c *corpus.Case) bool {
		return !slices.ContainsFunc(compiled, func(re *regexp.Regexp) bool { return !re.MatchString(c.Source) })
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// called is the pattern for a call whose argument is not a constant.
func called(name string) string { return `(?s)` + name + `\([^)]*\b[a-z]` }

func TestShapes(t *testing.T) {
	for _, test := range []struct {
		name, source, needs, want string
	}{
		{
			"calls are inlined",
			`int g(int a, int b) { int c = a ^ b; return clz(c) + b; }
			 int f(int a) { return g(a, 3) * 2; }
			 kernel void k(global int *o) { o[get_global_id(0)] = f(o[8]); }`,
			called("clz"), "kernel void k(global int *o, int a) { o[0] = clz(a); }",
		},
		{
			"flags keep their names",
			`kernel void k(global int *o) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE); }`,
			`barrier\(([^|)]*\|[^|)]*\||[3a-z])`, "kernel void k(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE); }",
		},
		{
			"loops and switches are unwrapped",
			`kernel void k(global int *o) {
			   for (int i = 0; i < 3; i++) switch (i) {
			     case 0: continue;
			     case 1: if (get_global_id(0) == 0) o[1] = popcount(o[9]); break;
			     default: break;
			   }
			 }`,
			called("popcount"), "kernel void k(global int *o, int a) { o[0] = popcount(a); }",
		},
		{
			"vectors become scalars and types int",
			`kernel void k(global int *o) {
			   ulong8 v = (ulong8)(o[8], (ulong4)(2), 3, 4, o[9]);
			   o[get_global_id(0)] = convert_int8(clz(v.s76543210 + 1)).s5;
			 }`,
			called("clz"), "kernel void k(global int *o, int a) { o[0] = clz(a); }",
		},
		{
			"aggregates are flattened",
			`typedef struct { char pad; volatile int cells[2][3]; float f; } Box;
			 void fill(Box *b) { b->cells[1][2] = 7; b->f = 1; }
			 kernel void k(global int *o) { Box b = {0}; fill(&b); o[get_global_id(0)] = b.cells[1][2]; }`,
			`(?s)volatile.*\] = [a-z]`, "kernel void k(global int *o) { volatile int x = 0; o[0] = x; }",
		},
		{
			"a failure in code that never runs",
			`int unused(int a) { return a + rotate(a, 3); }
			 kernel void k(global int *o) { o[get_global_id(0)] = 1; }`,
			`rotate\([a-z]`, "kernel void k(int a, global int *o) { o[0] = rotate(a, 0); }",
		},
		{
			"undefined behaviour is mended",
			`kernel void k(global int *o) { int x; if (x) barrier(CLK_LOCAL_MEM_FENCE); o[99] = 1 / x; }`,
			`(?s)int \w.*if \(\w\)\s+barrier`, "kernel void k(void) { int x = 0; if (x) barrier(CLK_LOCAL_MEM_FENCE); }",
		},
		{
			"a program that does not check",
			`int f(int a) { return a * 2; }
			 kernel void k(global int *o) { int pair[2] = {1, 2}; o[1] = f(3); int4 v = (int4)(pair); o[0] = v.x + f(o[2]); }`,
			`(?s)int \w+\[\d\].*\(int4\)\([a-z]`, "kernel void k(void) { int x[1]; int4 y = (int4)(x); }",
		},
		{
			"errors that play no part",
			`channel int c __attribute__((depth(4)));
			 kernel void k(global int *o) { asm volatile ("nop" ::: "memory"); o[1] = missing; o[get_global_id(0)] = clz(o[9]); }`,
			called("clz"), "kernel void k(global int *o, int a) { o[0] = clz(a); }",
		},
		{
			"text passes hand over to the tree",
			`what is this ] doing here;
			 int twice(int value) { return mul_hi(value, 2); }
			 kernel void k(global int *output) { output[get_global_id(0)] = twice(output[9]); }`,
			`mul_hi\(.*\)`, "kernel void k(global int *o) { o[0] = mul_hi(0, 0); }",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			res := reduceChecked(t, parse(t, header+test.source), matching(test.needs, `kernel void`), Options{Strictness: Valid})
			if got := oneLine(res.Case.Source); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
			if l := res.Case.Tests[0].Launch; res.Judgement.WellTyped && (res.Judgement.Verdict != corpus.OK || l != singleItem) {
				t.Errorf("the result is %s, on %v", res.Judgement.Verdict, l)
			}
		})
	}
}

// miscompiled plays a compiler whose rhadd rounds down, and returns the first scalar that it gets wrong.
func miscompiled(c *corpus.Case) *Element {
	c = c.Clone()
	for i := range c.Tests {
		c.Tests[i].Want = nil
	}
	right := judged(c)
	c.Source = strings.ReplaceAll(c.Source, "rhadd", "hadd")
	wrong := judged(c)
	if right.Verdict != corpus.OK || wrong.Verdict != corpus.OK {
		return nil
	}
	for i, want := range right.Outputs[0] {
		for _, m := range want.Compare(wrong.Outputs[0][i].Data) {
			return &Element{Arg: m.Arg, Offset: m.Element*m.Type.Size() + m.Lane*m.Type.Scalar.Size()}
		}
	}
	return nil
}

func TestWrongCodeComesToOneCallInFewTests(t *testing.T) {
	options := generator.Options{Weights: map[generator.Feature]float64{"builtin-integer": 10}}
	oneCall := regexp.MustCompile(`^kernel void k\(global \w+ \*o\) { o\[0\] = rhadd\(.*\); }\n$`)
	found, tests := 0, 0
	for seed := *firstSeed; found < int(seedCount())/2; seed++ {
		c := generate(t, seed, options)
		if !strings.Contains(c.Source, "rhadd") || miscompiled(c) == nil {
			continue
		}
		fails := func(c *corpus.Case) bool { return miscompiled(c) != nil }
		res := reduceChecked(t, c, fails, Options{Wrong: miscompiled(c), WrongIn: miscompiled})
		t.Logf("seed %d: %d tests: %s", seed, res.Tests, oneLine(res.Case.Source))
		if !oneCall.MatchString(res.Case.Source) || len(res.Case.Tests[0].Want) == 0 {
			t.Errorf("seed %d came to\n%s", seed, res.Case.Marshal())
		}
		found, tests = found+1, tests+res.Tests
	}
	if tests > 60*found {
		t.Errorf("%d reductions took %d tests", found, tests)
	}
}

func TestALongKernelIsHalved(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	var body strings.Builder
	for i := range 400 {
		fmt.Fprintf(&body, "a = a * 31 + (b ^ %d); b += a >> 3;\n", i)
		if i == 290 {
			body.WriteString("a += rhadd(a | 1, b & ~1u);\n")
		}
	}
	c := parse(t, header+"kernel void k(global uint *o) {\nuint a = get_global_id(0), b = 7;\n"+body.String()+"o[get_global_id(0)] = a ^ b;\n}")
	compiled := 0
	res := reduceChecked(t, c, func(c *corpus.Case) bool {
		compiled += len(c.Source)
		return miscompiled(c) != nil
	}, Options{Wrong: miscompiled(c), WrongIn: miscompiled})
	if len(res.Case.Source) > 80 || compiled > 5*len(c.Source) {
		t.Errorf("compiling %d bytes for an input of %d gave\n%s", compiled, len(c.Source), res.Case.Source)
	}
}

func TestIncludesAndOptionsGo(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "lib.h"), []byte("#define TWICE(x) mul24(x, N)\nint other(void) { return 1; }\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for name, tail := range map[string]string{"tree": "", "text": "} )"} {
		c := parse(t, header+"#include <lib.h>\nkernel void k(global int *o) { o[get_global_id(0)] = TWICE(o[9]); }\n"+tail)
		c.Options = []string{"-cl-std=CL2.0", "-I", dir, "-DN=2", "-cl-mad-enable", "-w", corpus.OptDisable}
		c.Requires = corpus.Requirements{MinVersion: 200, Extensions: []string{"cl_khr_fp64"}}
		fails := func(c *corpus.Case) bool {
			return matching(`(?s)mul24\(.*\)`, "kernel void k")(c) && slices.Contains(c.Options, corpus.OptDisable)
		}
		res := reduceChecked(t, c, fails, Options{Strictness: Valid, KeepOptions: []string{"-w"}})
		got := fmt.Sprint(oneLine(res.Case.Source), slices.Sorted(slices.Values(res.Case.Options)), res.Case.Requires)
		if want := fmt.Sprint("kernel void k(global int *o) { o[0] = mul24(0, 0); }", []string{corpus.OptDisable, corpus.DefaultStd, "-w"}, corpus.Requirements{}); got != want {
			t.Errorf("%s: got  %s\nwant %s", name, got, want)
		}
	}
}

func TestKeepNames(t *testing.T) {
	c := parse(t, header+"kernel void k(global int *totals) { int n = get_global_id(0); totals[n] = 5; }")
	res := reduceChecked(t, c, matching(`\w\[\w+\] = `), Options{KeepNames: true})
	if got, want := oneLine(res.Case.Source), "kernel void k(global int *totals) { totals[0] = 0; }"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestStoppingEarlyGivesTheBestSoFar(t *testing.T) {
	broken := errors.New("the device is gone")
	for _, how := range []string{"budget", "context", "error"} {
		c := generate(t, 1, generator.Options{})
		ctx, cancel := context.WithCancel(t.Context())
		var best *corpus.Case
		o := Options{Progress: func(p Progress) { best = p.Best }}
		if how == "budget" {
			o.MaxTests = 2
		}
		calls := 0
		res, err := Reduce(ctx, c, func(context.Context, *corpus.Case, corpus.Judgement) (bool, error) {
			if calls++; calls <= 2 {
				return true, nil
			}
			if how == "context" {
				cancel()
				return false, ctx.Err()
			}
			return false, broken
		}, o)
		cancel()
		if errors.Is(err, broken) != (how == "error") || err != nil && how != "error" {
			t.Errorf("%s: error %v", how, err)
		}
		if res.Finished || res.Case != best || len(best.Source) >= len(c.Source) || calls > 3 || how == "budget" && calls > 2 {
			t.Errorf("%s: finished %v after %d calls, with %d of %d bytes", how, res.Finished, calls, len(res.Case.Source), len(c.Source))
		}
	}
}

func TestText(t *testing.T) {
	var lines strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&lines, "line %d: it's (\"open\r\n", i)
	}
	kernel := "// a note\nkernel void add(global int *out) { out[0] = 1; out[1] = clz(out[2]); }\n"
	for _, test := range []struct {
		name, input string
		needs       []string
		options     TextOptions
		want        string
		tests       int
	}{
		{name: "lines", input: lines.String(), needs: []string{"1234", "2999"}, want: "12342999", tests: 200},
		{name: "bytes", input: "\xff\xfe\x00a\x80\x81needle\x00\xc3\x28\n\xf0 more", needs: []string{"\x81needle\x00"}, want: "\x81needle\x00", tests: 150},
		{name: "brackets", input: "template <int N> auto f() -> T { return g(h(1, [a, b]), {x; y}); }", needs: []string{"[", "]"}, want: "[]", tests: 80},
		{name: "a kernel stays valid", input: kernel, needs: []string{"clz"}, want: "kernel void k(global int *o) { o[0] = clz(0); }", tests: 40},
		{name: "unless allowed", input: kernel, needs: []string{"clz"}, options: TextOptions{AllowInvalid: true}, want: "clz", tests: 80},
		{name: "a comment is needed", input: kernel, needs: []string{"a note"}, want: "// a note kernel void add() {}", tests: 40},
		{name: "nothing", input: "", want: ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			res, err := Text(t.Context(), []byte(test.input), func(_ context.Context, data []byte) (bool, error) {
				return !slices.ContainsFunc(test.needs, func(s string) bool { return !bytes.Contains(data, []byte(s)) }), nil
			}, test.options)
			squeeze := func(s string) string { return strings.NewReplacer(" ", "", "\n", "").Replace(s) }
			if err != nil || !res.Finished || squeeze(string(res.Data)) != squeeze(test.want) || res.Tests > test.tests {
				t.Errorf("got %q in %d tests (error %v), want %q in %d at most", res.Data, res.Tests, err, test.want, test.tests)
			}
		})
	}
}

// BenchmarkReduce shows how our own time and the count of tests grow with the input.
func BenchmarkReduce(b *testing.B) {
	for _, statements := range []int{300, 3000, 30000} {
		c := chain(b, statements, func(i int) string { return map[bool]string{true: "mul_hi", false: "max"}[i == statements/3] })
		b.Run(fmt.Sprintf("%dKB", len(c.Source)/1000), func(b *testing.B) {
			for b.Loop() {
				res, _ := Reduce(b.Context(), c, func(_ context.Context, c *corpus.Case, _ corpus.Judgement) (bool, error) {
					return strings.Contains(c.Source, "mul_hi"), nil
				}, Options{Strictness: Valid})
				b.ReportMetric(float64(res.Tests), "tests")
			}
		})
	}
}
