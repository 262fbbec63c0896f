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
	if testing.Short() {
		t.Skip("it searches for the inputs of many kernels")
	}
	kernels := []struct {
		name, source string
		want         corpus.Verdict
		needs        string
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
			kernel void k(global int *o, int n) { int t[2] = {0}; if (get_global_id(0) < n) o[0] = t[2]; }`},
		{name: "a sum that is never set", want: corpus.Undefined, source: `
			kernel void k(global int *o, int n) { int sum; for (int i = 0; i < n / 32; i++) sum += o[i]; o[0] = sum; }`},
		{name: "tiles without a barrier", want: corpus.Undefined, source: `
			kernel void k(global const float *a, global float *o, int n) {
			  local float t[16][16];
			  int x = get_local_id(0), y = get_local_id(1);
			  float sum = 0;
			  for (int i = 0; i < n / 16; i++) { t[y][x] = a[y * n + i * 16 + x]; sum += t[x][y]; }
			  o[y * n + x] = sum;
			}`},
		{name: "a barrier that some skip", want: corpus.Undefined, source: `
			kernel void k(global int *o, int n) { for (int i = 0; i < n; i++) if (get_local_id(0) & 1) barrier(CLK_LOCAL_MEM_FENCE); }`},
		{name: "offsets and strides in bytes", want: corpus.OK, source: `
			kernel void k(global char *src, ulong skip, global char *dst, int w, ulong step, ulong pitch) {
			  src += skip;
			  for (int x = get_local_id(0); x < w; x += get_local_size(0))
			    *(global float4 *)(dst + get_local_id(1) * pitch + x * step) = *(global float4 *)(src + x * step);
			}`},
		{name: "a search of sorted keys", want: corpus.OK, source: `
			kernel void k(global int *o, global const int *keys) { int i = get_global_id(0); if (keys[i] <= 3 && keys[i + 1] > 3) o[0] = i; }`},
		{name: "padding", want: corpus.OK, source: `
			kernel void k(global float *o, global float *in, int n, int left) {
			  int i = get_global_id(0);
			  o[i] = i >= left && i < n ? 0 : in[i - left];
			}`},
		{name: "a step that is 0 in a small group", want: corpus.OK, source: `
			kernel void k(global int *o) { for (int i = 0; i < 64; i += get_local_size(0) / 32) o[get_global_id(0)] += i; }`},
		{name: "a batch in a dimension of its own", want: corpus.OK, source: `
			kernel void k(global int *o) {
			  local int s[64];
			  s[get_local_id(0)] = get_global_id(1);
			  barrier(CLK_LOCAL_MEM_FENCE);
			  o[get_global_id(1) * 64 + get_local_id(0)] = s[0];
			}`},
		{name: "a large grid of fixed size", want: corpus.OK, source: `kernel void k(global char *in, global char *o) { o[0] = in[17 << 20]; }`},
		{name: "a pointer that ends past the buffer", want: corpus.OK, source: `kernel void k(global int *o) { for (int i = 0; i < 2; i++, o += 100) *o = i; }`},
		{name: "only the group's id", want: corpus.OK, source: `kernel void k(global int *o) { o[get_group_id(0)] += 1; }`},
		{name: "a scatter", want: corpus.OK, source: `
			kernel void k(global int *o, global const int *to) { o[to[get_global_id(0)] / 2 * 2 + to[get_global_id(0)] % 2 + to[8]] += 1; }`},
		{name: "a mode", want: corpus.OK, source: `
			kernel void k(global int *o, int mode) { int v; if (mode == 3) v = 1; else if (mode == 5) v = 2; o[0] = v; }`},
		{name: "an index that depends on an argument", want: corpus.Undefined, needs: "--arg n", source: `
			kernel void k(global int *o, int n) { int t[2] = {0}; o[0] = t[n - 1000]; }`},
		{name: "an index that depends on the launch", want: corpus.Undefined, needs: "--global --local", source: `
			kernel void k(global int *o) { local int s[999]; s[get_local_id(0) % 997] = 1; barrier(CLK_LOCAL_MEM_FENCE); o[get_local_id(0)] = s[998]; }`},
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
		{name: "an index from a buffer", want: corpus.Undefined, needs: "--arg o", source: `
			kernel void k(global int *o) { int a[2] = {1, 2}; o[0] = a[o[0] + 2]; }`},
		{name: "beyond any guess", want: corpus.Undefined, needs: "--arg o", source: `kernel void k(global int *o) { o[1 << 28] = 1; }`},
	}
	for _, k := range kernels {
		p, err := plan(t, k.source, Flags{})
		if err != nil || len(p.Case.Tests) != 1 {
			t.Errorf("%s: plan %+v, error %v", k.name, p, err)
			continue
		}
		r := reference.Judge(t.Context(), p.Case, corpus.DefaultTarget(), reference.Options{})
		if needs := strings.Join(Needs(p.Case, r), " "); r.Verdict != k.want || needs != k.needs {
			t.Errorf("%s: %s (%s), needs %q; want %s, %q", k.name, r.Verdict, r.Message, needs, k.want, k.needs)
		}
	}
}

func TestAFaultUnderOtherInputsIsAWarning(t *testing.T) {
	p, err := plan(t, `kernel void k(global int *o, int n) { if (get_global_id(0) < n) o[0] += 1; }`, Flags{})
	if err != nil || len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0], "--arg 1=8") || !strings.Contains(p.Warnings[0], "race") {
		t.Errorf("plan %+v, error %v", p, err)
	}
}

func TestSizesGrowUntilLoopsRun(t *testing.T) {
	p, err := plan(t, `kernel void k(global int *o, int n) { for (int i = 0; i < n / 256; i++) o[i] = 1; }`, Flags{})
	if err != nil || !strings.Contains(p.Remarks[0], "--arg 1=256") {
		t.Errorf("plan %+v, error %v", p, err)
	}
}

func TestAnIndexOffByOneIsAWarning(t *testing.T) {
	for source, want := range map[string]string{
		`kernel void k(global int *o, int n) { for (int i = 0; i <= n; i++) o[i] = 1; }`:                     "one element past 'n'",
		`kernel void k(global int *o, global int *a) { o[get_global_id(0)] = a[get_global_id(0) + 1]; }`:     "past the launch's 8 work-items; 'a'",
		`kernel void k(global int *o, global int *a) { o[get_global_id(0)] = a[get_global_id(0) * 2]; }`:     "",
		`kernel void k(global int *o, int n) { if (get_global_id(0) < n - 1) o[get_global_id(0) + 1] = 1; }`: "",
	} {
		p, err := plan(t, source, Flags{})
		if got := strings.Join(p.Warnings, "\n"); err != nil || !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: warnings %q, error %v; want %q", source, got, err, want)
		}
	}
}

func TestImagesFitTheirParameters(t *testing.T) {
	p, err := plan(t, `kernel void k(image1d_buffer_t in, global uint4 *o) { o[0] = read_imageui(in, 3); }`, Flags{})
	if err != nil {
		t.Fatal(err)
	}
	if a := p.Case.Tests[0].Args[0]; a.Attrs["image_type"] != "1d_buffer" || a.Attrs["image_channel_data_type"] != "UNSIGNED_INT32" {
		t.Errorf("the image is %v", a.Attrs)
	}
}

func TestAMissingIncludeIsASetUpError(t *testing.T) {
	if _, err := plan(t, "#include \"none.h\"\n", Flags{}); err == nil || !strings.Contains(err.Error(), "-I") {
		t.Errorf("error %v", err)
	}
}

func TestNumPyFiles(t *testing.T) {
	for descr, want := range map[string]string{"<i2": "", "<f2": "holds f2, not short", ">i2": "little-endian", "<i4": "damaged"} {
		header := "{'descr': '" + descr + "', 'fortran_order': False, 'shape': (2, 1), }\n"
		path := filepath.Join(t.TempDir(), "x.npy")
		if err := os.WriteFile(path, []byte(numpyMagic+"\x01\x00"+string([]byte{byte(len(header)), 0})+header+"\x01\x00\x02\x00"), 0o600); err != nil {
			t.Fatal(err)
		}
		p, err := plan(t, fourArgs, Flags{Args: []string{"0=@" + path}})
		if want == "" && (err != nil || !bytes.Equal(p.Case.Tests[0].Args[0].Data, []byte{1, 0, 2, 0})) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: error %v, want %q", descr, err, want)
		}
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
	p, err := plan(t, fourArgs, Flags{Global: []int{12}, Args: []string{"0=1,-2*3", "v=7..7", "2=local:64", "3=@" + raw}})
	if err != nil {
		t.Fatal(err)
	}
	test := p.Case.Tests[0]
	for i, want := range [][]byte{{1, 0, 0xfe, 0xff, 1, 0}, {7, 7, 7, 7}, nil, {9, 0, 255}} {
		if !bytes.Equal(test.Args[i].Data, want) {
			t.Errorf("argument %d is %v, want %v", i, test.Args[i].Data, want)
		}
	}
	if test.Args[2].Size != 64 || test.Launch.Global != [3]int{12, 1, 1} || p.Case.Notes[guessedNote] != "0.launch" {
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
		"rising range":          {Args: []string{"0=3..1"}},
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

// Each selection once doubled the work, so this would not end.
func TestNestedSelectionsAreReadOnce(t *testing.T) {
	const depth = 60
	source := "kernel void k(global int2 *o) { o[get_global_id(0)] = " + strings.Repeat("min((int2)(0), ", depth) + "o[get_global_id(0)]" + strings.Repeat(").yx", depth) + "; }"
	if p, err := plan(t, source, Flags{}); err != nil || len(p.Case.Tests) != 1 {
		t.Fatalf("got %+v, %v", p, err)
	}
}
