package reference

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/dev/testfiles"
)

// parseCase makes a case of one test, from the lines of its header and a kernel k.
func parseCase(t testing.TB, header, source string) *corpus.Case {
	t.Helper()
	text := "/*!\n[config]\nkernel_name: k\n[test]\n" + strings.ReplaceAll(header, "; ", "\n") + "\n!*/\n" + source
	c, err := corpus.Parse("k.cl", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestKnownCases(t *testing.T) {
	valid := map[string]bool{}
	for _, known := range testfiles.Failures(t) {
		valid[known.Path] = known.Valid != "no"
	}
	for name, valid := range valid {
		c, err := corpus.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		blind := c.Clone()
		for i := range blind.Tests {
			blind.Tests[i].Want = nil
		}
		r := Judge(t.Context(), blind, corpus.DefaultTarget(), Options{})
		if want := map[bool]corpus.Verdict{true: corpus.OK, false: corpus.Invalid}[valid]; r.Verdict != want {
			t.Errorf("%s is %s, want %s: %s", name, r.Verdict, want, r.Message)
		}
		for i, outputs := range r.Outputs {
			if misses := c.Tests[i].Want[0].Compare(outputs[0].Data); misses != nil {
				t.Errorf("%s: %v", name, misses)
			}
		}
	}
}

func TestLaunches(t *testing.T) {
	const (
		out    = "arg_in: 0 buffer int[4] repeat 0; "
		four   = out + "global_size: 4 0 0; "
		stores = "kernel void k(global int *o) { o[get_global_id(0)] = 1; }"
	)
	small := corpus.DefaultTarget()
	small.MaxGroupSize, small.LocalMemory, small.MaxIterations = 2, 64, 100
	for _, test := range []struct {
		header, source string
		kind           FaultKind
		message        string
	}{
		{four + "kernel_name: other", stores, BadLaunch, `no kernel named "other"; the program has k`},
		{four + "arg_in: 1 int 1", stores, BadArgument, "has 1 parameters, but the test gives 2"},
		{"arg_in: 0 int 1", stores, BadArgument, "is a value, but its parameter takes a buffer"},
		{"arg_in: 0 int 1", "kernel void k(long n) {}", BadArgument, "has 4 bytes, but long has 8"},
		{"arg_in: 1 int 1", "kernel void k(int m, int n) {}", BadArgument, "no argument 0"},
		{"arg_in: 0 buffer int[1] NULL", stores, NullAccess, "null"},
		{"arg_in: 0 buffer int[1] NULL", "kernel void k(global int *p) { if (p) *p = 1; }", "", ""},
		{"arg_in: 0 buffer int[2] NULL", "kernel void k(local int *p) { p[1] = 1; }", "", ""},
		{"arg_in: 0 buffer int[2] random", "kernel void k(global int *p) { p[0] = p[1]; }", Uninitialised, "output"},
		{"arg_in: 0 buffer int[2] random", stores, "", ""},
		{four + "local_size: 3 0 0", stores, BadLaunch, "not a multiple"},
		{four, "__attribute__((reqd_work_group_size(2, 1, 1))) " + stores, BadLaunch, "[2]"},
		{four + "global_offset: 1 0 0", stores, OutOfBounds, "offset 16"},
		{four + "arg_out: 0 buffer int[4] 1 1 2 1", stores, WrongWant, "arg 0[2]: the file expects 2, but the kernel computes 1"},
		{out + "arg_out: 0 buffer int[4] 1 0 0 0", "kernel void k(global int *o) { o[get_local_id(7)] = get_local_size(7); }", "", ""},
		{four + "local_size: NULL", stores, "", ""},
		{four + "local_size: NULL", "kernel void k(global int *o) { o[get_global_id(0)] = get_local_id(0); }", Ambiguous, "local sizes"},
		{four + "local_size: NULL", "kernel void k(global int *o) { o[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 1; }", "", ""},
		{four + "local_size: 4 0 0", stores, DeviceLimit, "work-groups"},
		{out, "kernel void k(global int *o) { local int l[17]; }", DeviceLimit, "68 bytes of local"},
		{out, "kernel void k(global int *o) { for (int i = 0; i < 200; i++) ++*o; }", DeviceLimit, "leaves loops"},
		{out, "kernel void k(global int *o) { int a[1 << 24]; }", Budget, "memory"},
		{out, "int f(void); kernel void k(global int *o) { *o = f(); }", NotModelled, "'f'"},
	} {
		r := Judge(t.Context(), parseCase(t, test.header, test.source), small, Options{MaxMemory: 1 << 20})
		var kind FaultKind
		if r.Fault != nil {
			kind = r.Fault.Kind
		}
		if kind != test.kind || !strings.Contains(r.Message, test.message) || (kind == "") != (r.Verdict == corpus.OK) {
			t.Errorf("%s\n%s\ngot %s (%s) %s\nwant %s %s", test.header, test.source, r.Verdict, kind, r.Message, test.kind, test.message)
		}
	}
}

func TestOverrunNamesTheArgument(t *testing.T) {
	c := parseCase(t, "arg_in: 0 int 5; arg_in: 1 buffer int[2] 0 0", "kernel void k(int n, global int *o) { o[n] = 1; }")
	f := Judge(t.Context(), c, corpus.DefaultTarget(), Options{}).Fault
	if f.Arg != 1 || f.Reach != 24 || syntax.Print(f.Node) != "o[n]" {
		t.Errorf("got %+v", f)
	}
}

func TestUninitialisedOutputNamesTheFirstRead(t *testing.T) {
	c := parseCase(t, "arg_in: 0 buffer int[1] 0", "kernel void k(global int *o) {\nint w[9];\nw[8] = w[1];\n*o = w[8];\n}")
	r := Judge(t.Context(), c, corpus.DefaultTarget(), Options{})
	if r.Verdict != corpus.Undefined || !strings.HasPrefix(r.Message, "k.cl:10:") || !strings.Contains(r.Message, "k.cl:9:8: note: uninitialised") {
		t.Error(r.Verdict, r.Message)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	c := parseCase(t, "global_size: 4 0 0; local_size: 4 0 0", "kernel void k() { for (;;) barrier(0); }")
	if r := Judge(ctx, c, corpus.DefaultTarget(), Options{MaxSteps: 1 << 40}); r.Fault.Kind != Canceled || r.Verdict != corpus.Unsupported {
		t.Error(r.Verdict, r.Message)
	}
}

func TestIncludesCanBeRefused(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "n.h"), []byte("#define N M"), 0o600); err != nil {
		t.Fatal(err)
	}
	c := &corpus.Case{Source: "#include \"n.h\"\nconstant int n = N;", Options: []string{"-I", dir, "-DM=1"}}
	for refuse, want := range map[bool]corpus.Verdict{false: corpus.OK, true: corpus.Unsupported} {
		if p := Load(c, corpus.DefaultTarget(), Options{NoIncludes: refuse}); p.Verdict != want {
			t.Error(refuse, p.Verdict, p.Message)
		}
	}
}

func TestBrokenTreeIsUnsupported(t *testing.T) {
	f := &syntax.File{Decls: []syntax.Stmt{&syntax.Func{}}}
	if p := LoadTree(f, &corpus.Case{}, corpus.DefaultTarget(), Options{}); p.Verdict != corpus.Unsupported || !strings.Contains(p.Message, "internal error") {
		t.Error(p.Verdict, p.Message)
	}
}

func TestTrace(t *testing.T) {
	c := parseCase(t, "arg_in: 0 buffer int[1] 7", `
		kernel void k(global int *o) {
			int n = *o;
			for (int i = 0; i < 3; i++) o[0] += i > 5 ? 11 : n * 2;
		}`)
	r := Judge(t.Context(), c, corpus.DefaultTarget(), Options{Trace: true})
	type seen struct {
		count    int64
		first    uint64
		constant bool
	}
	want := map[string]seen{"n * 2": {3, 14, true}, "i < 3": {4, 1, false}, "i++": {3, 0, false}, "11": {}, "5": {3, 5, true}}
	syntax.Inspect(r.Program.File, func(n syntax.Node) bool {
		e, ok := n.(syntax.Expr)
		if w, wanted := want[syntax.Print(n)]; ok && wanted {
			got := seen{count: r.Trace.Count(e)}
			if v, ok := r.Trace.First(e); ok {
				got.first = v[0].Bits
			}
			if _, got.constant = r.Trace.Constant(e); got != w {
				t.Errorf("%s: got %v, want %v", syntax.Print(e), got, w)
			}
			delete(want, syntax.Print(e))
		}
		return true
	})
	if len(want) > 0 {
		t.Errorf("not found: %v", want)
	}
}

func TestFillWant(t *testing.T) {
	c := parseCase(t, "arg_in: 0 buffer float[1] 1e20; arg_in: 1 buffer float[1] 0; arg_in: 2 buffer int[2] random; arg_in: 3 buffer int3[1] 0 0 0",
		"kernel void k(global float *in, global float *root, global int *part, global int3 *v) { *root = sqrt(*in); *part = 1; *v = 2; }")
	FillWant(c, Judge(t.Context(), c, corpus.DefaultTarget(), Options{}).Judgement)
	saved, err := corpus.Parse("", c.Marshal())
	if err != nil {
		t.Fatal(err)
	}
	if want := saved.Tests[0].Want; len(want) != 2 || want[0].Arg != 1 || want[0].Tolerance != (corpus.Tolerance{Amount: 3, ULP: true}) || want[1].Arg != 3 {
		t.Errorf("got %s", c.Marshal())
	}
	if r := Judge(t.Context(), saved, corpus.DefaultTarget(), Options{}); r.Verdict != corpus.OK {
		t.Error(r.Message)
	}
}

func TestKey(t *testing.T) {
	without := func(name string) func(*corpus.Target) {
		return func(t *corpus.Target) {
			t.Extensions = slices.DeleteFunc(t.Extensions, func(e string) bool { return e == name })
		}
	}
	const plain = "*o = 1;"
	for matters, change := range map[string]func(*corpus.Target){
		"*o = 16777217.0;": without("cl_khr_fp64"),
		"atom_inc(o);":     without("cl_khr_global_int32_base_atomics"),
		"\n#ifdef cl_khr_3d_image_writes\n#endif":                 without("cl_khr_3d_image_writes"),
		"*o = FLT_MIN / 2 > 0;":                                   func(t *corpus.Target) { t.Denormals = false },
		"while (++*o < 9) {}":                                     func(t *corpus.Target) { t.MaxIterations = 5 },
		"local int l[9];":                                         func(t *corpus.Target) { t.LocalMemory = 8 },
		"*o = __OPENCL_VERSION__;":                                func(t *corpus.Target) { t.DeviceVersion = 120 },
		"*o = CAT(__OPEN, CL_VERSION__);\n#define CAT(a, b) a##b": func(t *corpus.Target) { t.DeviceVersion = 120 },
	} {
		other := corpus.DefaultTarget()
		change(&other)
		for _, body := range []string{plain, matters} {
			c := parseCase(t, "arg_in: 0 buffer int[1] 0", "kernel void k(global int *o) {"+body+"\n}")
			if same := Key(c, corpus.DefaultTarget()) == Key(c, other); same != (body == plain) {
				t.Errorf("with the change that matters to %q, %q has the same key: %v", matters, body, same)
			}
		}
	}
}
