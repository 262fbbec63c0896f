package check_test

import (
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/dev/testfiles"
)

const hashcatDir = "/usr/share/hashcat/OpenCL"

// hashcatOptions are what hashcat passes for a CPU device, and what a few of its modules add.
var hashcatOptions = strings.Fields(`-DKERNEL_STATIC -DINCLUDE_PATH=` + hashcatDir + ` -DXM2S(x)=#x -DM2S(x)=XM2S(x)
	-DLOCAL_MEM_TYPE=2 -DVENDOR_ID=64 -DCUDA_ARCH=0 -DVECT_SIZE=4 -DDEVICE_TYPE=2 -DDGST_R0=0 -DDGST_R1=3 -DDGST_R2=2
	-DDGST_R3=1 -DDGST_ELEM=4 -DKERN_TYPE=0 -DATTACK_EXEC=11 -DATTACK_KERN=0 -DATTACK_MODE=0 -DFIXED_LOCAL_SIZE=8
	-DFIXED_LOCAL_SIZE_COMP=8 -DSCRYPT_N=1024 -DSCRYPT_R=1 -DSCRYPT_P=1 -DSCRYPT_TMTO=1 -DSCRYPT_TMP_ELEM=8
	-DDESCRYPT_SALT=0 -DMAX_CIPHERTEXT_LEN=1024`)

type suite struct {
	name    string
	paths   func(testing.TB) []string
	options []string
	sample  int // one file in so many is tested without -full
}

var suites = []suite{
	{"darktable", func(t testing.TB) []string {
		return testfiles.Unpacked(t, "darktable", "usr/share/darktable/kernels/*.cl")
	}, nil, 4},
	{"hashcat", hashcatKernels, hashcatOptions, 30},
}

// hashcatKernels returns one in twenty of hashcat's kernels.
func hashcatKernels(t testing.TB) []string {
	paths, _ := filepath.Glob(hashcatDir + "/m[0-9]*.cl")
	if len(paths) == 0 {
		t.Skip("hashcat-data is not installed")
	}
	return every(20, paths)
}

func every(n int, list []string) (some []string) {
	for i := 0; i < len(list); i += n {
		some = append(some, list[i])
	}
	return some
}

func TestRealKernels(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs clang on large kernels")
	}
	for _, s := range suites {
		t.Run(s.name, func(t *testing.T) {
			paths := s.paths(t)
			if !*full {
				paths = every(s.sample, paths)
			}
			c := config(t, s.options...)
			for _, path := range paths {
				p, err := check.Source(path, read(t, path), c)
				if err != nil {
					t.Fatal(err)
				}
				if msg := clangErrors(t, []string{roundTrip(t, p, c)})[0]; msg != "" {
					t.Errorf("clang refuses %s as we print it: %s", path, msg)
				}
			}
			t.Logf("%d kernels", len(paths))
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkAgainstClang reports our CPU time, collection included, over that
// of clang -fsyntax-only: on all the files, and on the one where we do worst.
func BenchmarkAgainstClang(b *testing.B) {
	for _, s := range suites {
		b.Run(s.name, func(b *testing.B) {
			var ours, theirs time.Duration
			var worst float64
			for b.Loop() {
				for _, path := range s.paths(b) {
					cmd := clang(b, append(s.options, "-w", path)...)
					if log, err := cmd.CombinedOutput(); err != nil {
						b.Fatalf("%v: %s", err, log)
					}
					runtime.GC()
					start := cpuTime(b)
					if _, err := check.Source(path, read(b, path), config(b, s.options...)); err != nil {
						b.Fatal(err)
					}
					us, them := cpuTime(b)-start, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
					ours, theirs, worst = ours+us, theirs+them, max(worst, us.Seconds()/them.Seconds())
				}
			}
			b.ReportMetric(ours.Seconds()/theirs.Seconds(), "ours/clang")
			b.ReportMetric(worst, "worst/clang")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkSmallKernels measures what the fuzzer and the reducer do most.
func BenchmarkSmallKernels(b *testing.B) {
	text, c := read(b, "testdata/valid.cl"), config(b)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := check.Source("k.cl", text, c); err != nil {
			b.Fatal(err)
		}
	}
}
