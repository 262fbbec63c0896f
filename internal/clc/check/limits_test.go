package check_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// numbered repeats a format n times, giving it i and i+1.
func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i, i+1)
	}
	return b.String()
}

func body(text string) string { return "int f(int a) {" + text + "}" }

func nest(n int, open, inner, shut string) string {
	return strings.Repeat(open, n) + inner + strings.Repeat(shut, n)
}

// shapes are programs that grow with n. Each is accepted at small, and refused at past unless that is 0.
var shapes = []struct {
	name        string
	small, past int
	text        func(n int) string
}{
	{"statements", 2000, 0, func(n int) string { return body(strings.Repeat("a = a * 3 + 1;\n", n)) }},
	{"functions", 500, 0, func(n int) string { return "void f0(void) {}" + numbered(n, "void f%[2]d(void) { f%[1]d(); }\n") }},
	{"members", 500, 0, func(n int) string {
		return "struct s {" + numbered(n, "int m%[1]d;") + "} constant v = {" + numbered(n, ".m%[1]d = 1,") + "};"
	}},
	{"initialiser", 2000, 0, func(n int) string { return "constant int t[][2] = {" + strings.Repeat("1, ", n) + "};" }},
	{"constants", 500, 0, func(n int) string {
		return body("const int c0 = 0;" + numbered(n, "const int c%[2]d = c%[1]d + c%[1]d; int *p%[1]d = c%[2]d;"))
	}},
	{"labels", 500, 0, func(n int) string { return body(numbered(n, "if (a) goto l%[1]d; l%[1]d: a++;")) }},
	{"macros", 500, 0, func(n int) string { return numbered(n, "#define m%[1]d m%[2]d\n") + "typedef int m0;" }},
	{"splices", 2000, 0, func(n int) string { return body(strings.Repeat("a\\\n+=\\\n__LINE__;", n)) }},
	{"parentheses", 500, 20000, func(n int) string { return body(nest(n, "(", "a", ")") + ";") }},
	{"casts", 500, 20000, func(n int) string { return body(nest(n, "(int)-", "a;", "")) }},
	{"blocks", 500, 20000, func(n int) string { return body(nest(n, "{", "", "}")) }},
	{"else-ifs", 500, 20000, func(n int) string { return body(nest(n, "if (a) a++; else ", ";", "")) }},
	{"statement expressions", 200, 20000, func(n int) string { return body(nest(n, "({ a; ", "a;", "});")) }},
	{"braces", 500, 20000, func(n int) string { return "constant int v = " + nest(n, "{", "1", "}") + ";" }},
	{"structs", 200, 20000, func(n int) string { return "typedef " + nest(n, "struct { ", "int m;", "} m;") }},
	{"operators", 2000, 100000, func(n int) string { return body(nest(n, "a + ", "a;", "")) }},
	{"divisors", 200, 20000, func(n int) string { return "constant int v = " + nest(n, "1 / (", "1", ")") + ";" }},
	{"conditions", 500, 20000, func(n int) string { return "#if " + nest(n, "(", "1", ")") + "\n#endif" }},
	{"pointers", 8, 100, func(n int) string { return "typedef int t0;" + numbered(n, "typedef t%[1]d *t%[2]d;") }},
	{"array size", 1 << 20, 1 << 40, func(n int) string { return fmt.Sprintf("constant int t[%d] = {[%d] = 1};", n, n-1) }},
	{"macro arguments", 150, 5000, func(n int) string {
		return "#define h(x) g(x, 1)\n#define g(x, y) (x + y)\n" + body(strings.Repeat(nest(n, "h(", "a", ")")+";", 10))
	}},
	{"doubling arguments", 0, 60, func(n int) string { return "#define h(x) x x\n" + body(nest(n, "h(", ";", ")")) }},
	{"doubling macros", 0, 60, func(n int) string {
		return "#define m0 ;\n" + numbered(n, "#define m%[2]d m%[1]d m%[1]d\n") + body(fmt.Sprint("m", n))
	}},
	{"many macro uses", 0, 100, func(n int) string {
		return "#define m0 ; ; ; ; ; ; ; ;\n" + numbered(15, "#define m%[2]d m%[1]d m%[1]d\n") + "#define f(x)\n#define g(x) f(x)\n" + strings.Repeat("g(m15)", n)
	}},
	{"vanishing macros", 0, 60, func(n int) string {
		return "#define m0\n" + numbered(n, "#define m%[2]d m%[1]d m%[1]d\n") + fmt.Sprint("m", n)
	}},
	{"doubling pastes", 0, 60, func(n int) string {
		return "#define c(x) x##x\n#define d(x) c(x)\ntypedef int " + nest(n, "d(", "t", ")") + ";"
	}},
	{"includes", 0, 1, func(n int) string { return strings.Repeat("#include \"k.cl\"\n", n) }},
	{"file size", 0, 65 << 20, func(n int) string { return strings.Repeat(" ", n) }},
}

func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads very large programs")
	}
	for _, s := range shapes {
		if s.past == 0 {
			continue
		}
		_, err := check.Source("k.cl", s.text(s.past), config(t))
		if e := (*syntax.Error)(nil); !errors.As(err, &e) || !e.Unsupported || !strings.Contains(e.Msg, "limit of") || len(e.Error()) > 1000 {
			t.Errorf("%s: %.1000v", s.name, err)
		}
	}
}

func checkAndPrint(t testing.TB, text string) {
	p, err := check.Source("k.cl", text, config(t))
	if err != nil {
		t.Fatal(err)
	}
	syntax.Print(p.File)
}

func TestMemoryGrowsInProportion(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads large programs")
	}
	allocated := func(t *testing.T, text string) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		checkAndPrint(t, text)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			if small, large := allocated(t, s.text(s.small)), allocated(t, s.text(6*s.small)); large > 12*small {
				t.Errorf("six times the input takes %d bytes against %d", large, small)
			}
		})
	}
}

// BenchmarkGrowth reports how many times the CPU time grows when the input grows sixfold.
func BenchmarkGrowth(b *testing.B) {
	for _, s := range shapes {
		if s.small == 0 {
			continue
		}
		b.Run(s.name, func(b *testing.B) {
			var spent [2]float64
			for b.Loop() {
				for i, text := range []string{s.text(s.small), s.text(6 * s.small)} {
					start := cpuTime(b)
					checkAndPrint(b, text)
					spent[i] += (cpuTime(b) - start).Seconds()
				}
			}
			b.ReportMetric(spent[1]/spent[0], "times")
		})
	}
}
