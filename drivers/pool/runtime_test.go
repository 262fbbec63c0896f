package pool_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

func parse(t testing.TB, path, text string) drivers.Job {
	t.Helper()
	c, err := corpus.Parse(path, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return drivers.Job{Case: c}
}

func wantOutputs(t testing.TB, d drivers.Device, job drivers.Job) {
	t.Helper()
	o := run(t, d, job)
	if o.Status != drivers.Ran {
		t.Fatalf("%s: %s", summary(o), o.Log)
	}
	for i, test := range job.Case.Tests {
		for _, want := range test.Want {
			if wrong := want.Compare(o.Buffers[i][want.Arg]); len(wrong) > 0 {
				t.Errorf("test %d: %v", i, wrong)
			}
		}
	}
}

const everyArgument = `/*!
[config]
kernel_name: k
dimensions: 2
global_size: 2 2 0
local_size: 2 1 0
[test]
arg_out: 0 buffer int[4] 112 111 114 113
arg_in: 1 buffer int[4] 1 2 3 4
arg_in: 2 int3 0 10 100
arg_in: 3 buffer int[2] NULL
[test]
arg_out: 0 buffer int[4] repeat 7
arg_in: 1 buffer int[4] repeat 7
arg_in: 2 int3 0 0 0
arg_in: 3 buffer int[2] NULL
!*/
kernel void k(global int *o, constant int *in, int3 v, local int *l) {
  size_t i = 2 * get_global_id(1) + get_global_id(0);
  l[get_local_id(0)] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  o[i] = l[1 - get_local_id(0)] + v.y + v.z;
}`

func TestRuntimes(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	for _, tt := range []struct {
		id, family, vendor string
		iterations         int
	}{
		{"pocl", "pocl-cpu", "PoCL", 0},
		{"rusticl", "rusticl-llvmpipe", "Mesa", 65535},
		{"clover", "clover-llvmpipe", "Mesa", 65535},
		{"oclgrind", "oclgrind", "Oclgrind", 0},
	} {
		t.Run(tt.id, func(t *testing.T) {
			d := devicetest.Open(t, tt.id)
			info := d.Info()
			if info.GPU {
				t.Skip("it is a GPU here")
			}
			if info.Family != tt.family || info.Vendor != tt.vendor || info.Build == "" || info.Target.MaxIterations != tt.iterations ||
				!slices.Contains(info.Target.Versions, 120) || info.Target.MaxGroupSize < 64 || info.Target.MaxItemSizes[2] == 0 {
				t.Errorf("%+v", info)
			}
			job := parse(t, "k.cl", everyArgument)
			for i := range job.Case.Tests {
				job.Case.Tests[i].Args[3] = corpus.Arg{Kind: corpus.Local, Size: 8}
			}
			wantOutputs(t, d, job)
			if o := run(t, d, launchOf("kernel void k() { nonsense; }")); o.Status != drivers.Refused || !strings.Contains(o.Log, "nonsense") || strings.Contains(o.Log, "clfuzz-scratch") {
				t.Errorf("an invalid kernel: %s: %s", summary(o), o.Log)
			}
			if o := run(t, d, launchOf("kernel void k(int missing) {}")); summary(o) != "refused run -52" {
				t.Errorf("a missing argument: %s: %s", summary(o), o.Log)
			}
		})
	}
}

func TestAliasedBuffersAreOne(t *testing.T) {
	wantOutputs(t, devicetest.Open(t, "oclgrind"), parse(t, "k.cl", `/*!
[config]
kernel_name: k
[test]
arg_in: 0 buffer int[2] 1 2
# clfuzz: arg_in 1 alias 0
arg_out: 1 buffer int[2] 7 8
!*/
kernel void k(global int *a, global int *b) { a[0] = 7; b[1] = b[0] + 1; }`))
}

func TestImagesAndSamplers(t *testing.T) {
	const image = " image_type 2d image_width 2 image_height 1 image_channel_order RGBA image_channel_data_type UNSIGNED_INT8\n"
	job := parse(t, "k.cl", `/*!
[config]
kernel_name: k
global_size: 2 0 0
[test]
arg_out: 0 image uchar4 5 6 7 8 5 6 7 8`+image+`arg_in: 1 image uchar4 1 2 3 4 5 6 7 8`+image+
		`arg_in: 2 sampler normalized_coords 0 addressing_mode CLAMP_TO_EDGE filter_mode NEAREST
!*/
kernel void k(write_only image2d_t o, read_only image2d_t in, sampler_t s) {
  int x = get_global_id(0);
  write_imageui(o, (int2)(x, 0), read_imageui(in, s, (int2)(x + 1, 0)));
}`)
	d := devicetest.Open(t, "oclgrind")
	wantOutputs(t, d, job)
	job.Case.Tests[0].Args[1].Attrs["image_width"] = "3"
	if _, err := d.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), "takes 12 bytes") {
		t.Errorf("an image larger than its data: %v", err)
	}
}

// headerJob uses headers beside the case, above it and under a relative -I, in directories with odd names.
func headerJob(t *testing.T) drivers.Job {
	root := filepath.Join(t.TempDir(), "my 'kernels'")
	for name, text := range map[string]string{"src/a.h": "#define A 1", "b.h": "#define B 20", "cwd/in c/c.h": "#define C 300\n#warning seen"} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(root, "cwd"))
	job := launchOf("#include \"a.h\"\n#include \"../b.h\"\n#include <c.h>\nkernel void k(global int *o) { *o = A + B + C + D + __LINE__; }",
		corpus.Arg{Kind: corpus.Buffer, Data: make([]byte, 4)})
	job.Case.Path, job.Case.Options = "../src/k.cl", []string{"-I", "in c", "-DD=(2000 + 2000)"}
	return job
}

func TestHeadersAndMacrosReachARuntime(t *testing.T) {
	o := run(t, devicetest.Open(t, "oclgrind"), headerJob(t))
	if o.Status != drivers.Ran || binary.LittleEndian.Uint32(o.Buffers[0][0]) != 4325 || !strings.Contains(o.Log, "in c/c.h:2:") {
		t.Errorf("%s, %v: %s", summary(o), o.Buffers, o.Log)
	}
}

func TestRealFailures(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	t.Run("a crash in the kernel's own code", func(t *testing.T) {
		d := devicetest.Open(t, "pocl-3")
		out := corpus.Arg{Kind: corpus.Buffer, Data: make([]byte, 8)}
		if o := run(t, d, launchOf("kernel void k(global int *o) { o[0] = 7 / o[1]; }", out)); o.Status != drivers.Ran {
			t.Errorf("division by zero must not trap: %s", summary(o))
		}
		o := run(t, d, launchOf("kernel void k(global int *o) { o[1L << 40] = 1; }", out))
		if summary(o) != "died run SIGSEGV" || len(o.Backtrace) == 0 || o.Backtrace[0] != (drivers.Frame{}) {
			t.Errorf("%s, %v", summary(o), o.Backtrace)
		}
	})
	t.Run("an endless loop", func(t *testing.T) {
		job := launchOf("kernel void k(volatile global int *o) { while (!*o); }", corpus.Arg{Kind: corpus.Buffer, Data: make([]byte, 4)})
		job.Timeout = time.Second
		o := run(t, devicetest.Open(t, "oclgrind"), job)
		if summary(o) != "timed-out run" || !slices.ContainsFunc(o.Backtrace, func(f drivers.Frame) bool { return f.Symbol == "oclgrind::KernelInvocation::runWorker" }) {
			t.Errorf("%s, %v", summary(o), o.Backtrace)
		}
	})
}

// BenchmarkJob compares a job in a warm worker with one that must start its own, as after a crash.
func BenchmarkJob(b *testing.B) {
	for _, id := range []string{"pocl", "rusticl", "clover", "oclgrind", "clang-15-amdgcn", "ocloc"} {
		for _, mode := range []string{"warm", "fresh"} {
			b.Run(id+"/"+mode, func(b *testing.B) {
				d := devicetest.Open(b, id)
				job := launchOf("kernel void k(global int *o) { o[get_global_id(0)] += 1; }", corpus.Arg{Kind: corpus.Buffer, Data: make([]byte, 4)})
				run(b, d, job)
				job.Fresh = mode == "fresh"
				for b.Loop() {
					run(b, d, job)
				}
			})
		}
	}
}
