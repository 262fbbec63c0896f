package report

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/triage"
)

func TestMain(m *testing.M) {
	pool.Main()
	os.Exit(m.Run())
}

// observe runs a case as clfuzz would.
func observe(t *testing.T, d drivers.Device, kind corpus.Verdict, c *corpus.Case) *Report {
	t.Helper()
	o, err := d.Run(t.Context(), drivers.Job{Case: c})
	if err != nil {
		t.Fatal(err)
	}
	return &Report{Finding: finding.Finding{Device: d.Info(), Case: c, Evidence: triage.Evidence{Kind: kind, Outcome: o}}}
}

// follow does what the report says under "To reproduce", and returns the output and the exit status.
func follow(t *testing.T, b *Report) (string, int) {
	t.Helper()
	if _, err := os.Stat("/usr/include/CL/cl.h"); err != nil {
		t.Skip("the OpenCL headers are not installed")
	}
	_, steps, _ := strings.Cut(b.Markdown(), "## To reproduce")
	fenced := func(language string) string {
		_, text, _ := strings.Cut(steps, "```"+language+"\n")
		text, _, _ = strings.Cut(text, "\n```")
		return text + "\n"
	}
	dir := t.TempDir()
	for name, text := range map[string]string{"repro.c": fenced("c"), "repro.cl": b.Case.Body()} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -c 0; "+strings.Replace(fenced("sh"), "cc repro.c", "cc -Wall -Werror repro.c", 1))
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "XDG_CACHE_HOME="+dir)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func TestHostProgramShowsWrongCode(t *testing.T) {
	b := observe(t, devicetest.Open(t, "pocl"), corpus.WrongCode, load(t, "abs-min-compare"))
	if len(b.mismatches()) == 0 {
		t.Skip("this PoCL does not have the bug")
	}
	if out, status := follow(t, b); status != 1 || !strings.Contains(out, "WRONG: got 2, expected a0[0] == 1") {
		t.Errorf("status %d:\n%s", status, out)
	}
}

func TestHostProgramShowsACrash(t *testing.T) {
	b := observe(t, devicetest.Open(t, "oclgrind"), corpus.Crash, load(t, "rotate-shift-pair"))
	if b.Evidence.Outcome.Status != drivers.Died {
		t.Skip("this Oclgrind does not have the bug")
	}
	b.Case.Source += "/*" + strings.Repeat(" too long to repeat\n", maxInline/10) + "*/"
	if out, status := follow(t, b); status == 0 || !strings.Contains(out, "Undefined external function: llvm.fshl") {
		t.Errorf("status %d:\n%s", status, out)
	}
}

func TestCommandLineShowsACrash(t *testing.T) {
	b := observe(t, devicetest.Open(t, "clang-15-nvptx"), corpus.Crash, load(t, "array-in-vector-literal"))
	if out, status := follow(t, b); status == 0 || !strings.Contains(out, "Cannot select") {
		t.Errorf("status %d:\n%s", status, out)
	}
}

const everyArgument = `/*!
[config]
build_options: -cl-std=CL1.2 -DTEN=10
kernel_name: k
dimensions: 2
global_size: 1 1 0
global_offset: 2 0 0
local_size: NULL
[test]
arg_out: 0 buffer long[6] -9223372036854775808 12 0x7f800001 3 1 63 tolerance 1
arg_out: 1 buffer float3[2] -0 inf nan 0.1 0 7
# clfuzz: arg_in 2 struct uchar[3] 1 2 3
# clfuzz: arg_in 3 local 256
arg_in: 4 buffer int[1] NULL
# clfuzz: arg_in 5 float nan(0x7f800001)
arg_in: 6 image float4 7 0 0 0 image_type 2d image_width 1 image_height 1 image_channel_order RGBA image_channel_data_type FLOAT
arg_in: 7 sampler normalized_coords 0 addressing_mode NONE filter_mode NEAREST
arg_out: 8 buffer half[2] 1.5 -2 tolerance 1 ulp
!*/
typedef struct { uchar a, b, c; } S; // "quoted", \escaped, ??! and é
kernel void k(global long *o, global float3 *f, S s, local int *l, global int *null, float nan, read_only image2d_t image, sampler_t sampler, global half *h) {
  l[63] = 63;
  o[0] = LONG_MIN; o[1] = TEN + get_global_id(0); o[2] = as_uint(nan); o[3] = s.c; o[4] = !null; o[5] = l[63];
  f[0] = (float3)(-0.0f, INFINITY, NAN);
  f[1] = (float3)(0.1f, 0.0f, read_imagef(image, sampler, (int2)0).x);
  vstore_half2((float2)(1.5f, -2.0f), 0, h);
}
`

func TestHostProgramPassesEveryKindOfArgument(t *testing.T) {
	c, err := corpus.Parse("", []byte(everyArgument))
	if err != nil {
		t.Fatal(err)
	}
	b := &Report{Finding: finding.Finding{Device: devicetest.Open(t, "oclgrind").Info(), Case: c, Evidence: triage.Evidence{Kind: corpus.WrongCode}}}
	if out, status := follow(t, b); status != 0 || !strings.Contains(out, "passed") {
		t.Errorf("status %d:\n%s\n%s", status, out, b.HostProgram())
	}
	c.Source = strings.NewReplacer("-0.0f", "0.0f", "1.5f", "1.6f", "= s.c", "= s.a").Replace(c.Source)
	if out, status := follow(t, b); status != 1 || strings.Count(out, "WRONG") != 3 {
		t.Errorf("status %d, want three wrong values:\n%s", status, out)
	}
}
