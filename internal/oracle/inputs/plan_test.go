package inputs

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

func plan(t *testing.T, source string, flags Flags) (*Plan, error) {
	t.Helper()
	c, err := corpus.Parse("k.cl", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return Make(t.Context(), c, corpus.DefaultTarget(), flags)
}

func TestGuessesSuitRightKernelsAndExposeWrongOnes(t *testing.T) {
	kernels := []struct {
		name, source string
		want         corpus.Verdict
		overran      bool
	}{
		{name: "no ids, so one work-item", want: corpus.OK, source: `kernel void k(global int *o) { o[0]++; }`},
		{name: "a large buffer", want: corpus.OK, source: `kernel void k(global int *o) { o[5000] = o[9000]; }`},
		{name: "rows as wide as the launch", want: corpus.OK, source: `
			kernel void k(global float *o, int w) { o[get_global_id(1) * w + get_global_id(0)] += 1; }`},
		{name: "one group size", want: corpus.OK, source: `
			kernel void k(global int *o) {
			  local int s[256];
			  s[get_local_id(0)] = 1;
			  barrier(CLK_LOCAL_MEM_FENCE);
			  o[get_global_id(0)] = s[255 - get_local_id(0)];
			}`},
		{name: "a group as large as a local array", want: corpus.OK, source: `
			kernel void k(global int *o) {
			  local int s[96];
			  s[get_local_id(0)] = 1;
			  barrier(CLK_LOCAL_MEM_FENCE);
			  o[get_global_id(0)] = s[95 - get_local_id(0)];
			}`},
		{name: "a tile", want: corpus.OK, source: `
			kernel void k(global int *o) {
			  local int s[3][5];
			  int x = get_local_id(0), y = get_local_id(1);
			  s[y][x] = x;
			  barrier(CLK_LOCAL_MEM_FENCE);
			  o[y * 5 + x] = s[2 - y][4 - x];
			}`},
		{name: "a fault beside an array larger than any group", want: corpus.Undefined, source: `
			kernel void k(global int *o) { local int s[4096]; o[get_global_id(0)] = s[0]; }`},
		{name: "a fault that a count of zero would skip", want: corpus.Undefined, source: `
			kernel void k(global int *o, int n) { int t[2] = {0}; if (get_global_id(0) < n) o[0] = t[n + 1]; }`},
		{name: "a divisor from a buffer", want: corpus.OK, source: `
			kernel void k(global int *o) { o[get_global_id(0)] = 8 / o[get_global_id(0)]; }`},
		{name: "local and struct arguments", want: corpus.OK, source: `
			typedef struct { int n; char c; } P;
			kernel void k(global int3 *o, local int *s, P p) { s[100] = p.n; o[0] = s[100]; }`},
		{name: "only helpers", want: corpus.OK, source: `
			uint4 mix4(uint4 a, bool b) { return b ? a.yzwx : a; }
			void step4(uint4 *state, const uint4 in, global uint *log) { *state ^= mix4(in, true); *log = state->x; }`},
		{name: "a fault in a helper", want: corpus.Undefined, source: `int f(int x) { int y; return x < y ? x : 0; }`},
		{name: "a missing barrier", want: corpus.Undefined, source: `
			kernel void k(global int *o) { o[get_global_id(0)] = o[get_global_id(0) ^ 1] + get_global_id(0) + 1; }`},
		{name: "the kernel's own array", want: corpus.Undefined, source: `
			kernel void k(global int *o) { int a[2] = {1, 2}; o[0] = a[o[0] + 2]; }`},
		{name: "beyond any guess", want: corpus.Undefined, overran: true, source: `kernel void k(global int *o) { o[1 << 28] = 1; }`},
	}
	for _, k := range kernels {
		p, err := plan(t, k.source, Flags{})
		if err != nil || len(p.Case.Tests) != 1 {
			t.Errorf("%s: plan %+v, error %v", k.name, p, err)
			continue
		}
		r := reference.Judge(t.Context(), p.Case, corpus.DefaultTarget(), reference.Options{})
		if r.Verdict != k.want || Overran(p.Case, r.Fault) != k.overran {
			t.Errorf("%s: %s (%s), overran %v; want %s, %v", k.name, r.Verdict, r.Message, Overran(p.Case, r.Fault), k.want, k.overran)
		}
	}
}

func TestAFaultUnderOtherInputsIsAWarning(t *testing.T) {
	p, err := plan(t, `kernel void k(global int *o, int n) { if (get_global_id(0) < n) o[0] += 1; }`, Flags{})
	if err != nil || len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0], "--arg 1=8") || !strings.Contains(p.Warnings[0], "race") {
		t.Errorf("plan %+v, error %v", p, err)
	}
}

func TestInvalidKernelStillGetsALaunch(t *testing.T) {
	p, err := plan(t, `kernel void k(global int *o) { o[0] = mad(o, 1); }`, Flags{})
	if err != nil || len(p.Case.Tests) != 1 || p.Case.Tests[0].Args[0].Kind != corpus.Buffer {
		t.Fatalf("plan %+v, error %v", p, err)
	}
}

const fourArgs = `kernel void k(global short *o, uchar4 v, local int *s, global const uchar *raw) { o[0] = v.x + raw[1]; }`

func TestArgFlags(t *testing.T) {
	raw := filepath.Join(t.TempDir(), "raw bytes")
	if err := os.WriteFile(raw, []byte{9, 0, 255}, 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := plan(t, fourArgs, Flags{Global: []int{12}, Args: []string{"0=1,-2*3", "v=7", "2=local:64", "3=@" + raw}})
	if err != nil {
		t.Fatal(err)
	}
	test := p.Case.Tests[0]
	for i, want := range [][]byte{{1, 0, 0xfe, 0xff, 1, 0}, {7, 7, 7, 7}, nil, {9, 0, 255}} {
		if !bytes.Equal(test.Args[i].Data, want) {
			t.Errorf("argument %d is %v, want %v", i, test.Args[i].Data, want)
		}
	}
	if test.Args[2].Size != 64 || test.Launch.Global != [3]int{12, 1, 1} || p.Case.Notes[guessedNote] != "" {
		t.Errorf("test %+v, notes %v", test, p.Case.Notes)
	}
}

func TestBadFlagsNameTheCause(t *testing.T) {
	for want, flags := range map[string]Flags{
		"write I=V":             {Args: []string{"0"}},
		"no parameter 4":        {Args: []string{"4=1"}},
		"70000":                 {Args: []string{"0=70000"}},
		"not a positive number": {Args: []string{"0=1*x"}},
		"at most 256 MiB":       {Args: []string{"0=1*99999999999"}},
		"more values":           {Args: []string{"0=1,2,3*2"}},
		"takes 4 bytes":         {Args: []string{"1=1*2"}},
		"give its size":         {Args: []string{"2=1"}},
		"pointers to local":     {Args: []string{"0=local:4"}},
		"the file has k":        {Kernel: "other"},
		"not a multiple":        {Global: []int{10}, Local: []int{4}},
	} {
		if _, err := plan(t, fourArgs, flags); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: error %v, want one with %q", flags, err, want)
		}
	}
}
