package reference_test

import (
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// eachLaunch runs a benchmark for each of the everyday kernels in testdata/speed.
func eachLaunch(b *testing.B, run func(*testing.B, *corpus.Case)) {
	paths, _ := filepath.Glob("testdata/speed/*.cl")
	for _, path := range paths {
		c, err := corpus.Load(path)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(strings.TrimSuffix(filepath.Base(path), ".cl"), func(b *testing.B) { run(b, c) })
	}
}

func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// judgingTime is the CPU time in which the reference judges some cases from their text, garbage collection included.
func judgingTime(b *testing.B, target corpus.Target, cases ...*corpus.Case) time.Duration {
	start := ownCPU()
	for b.Loop() {
		for _, c := range cases {
			if r := reference.Judge(b.Context(), c, target, reference.Options{}); r.Verdict != corpus.OK {
				b.Fatal(r.Message)
			}
		}
	}
	each := (ownCPU() - start) / time.Duration(b.N)
	b.ReportMetric(each.Seconds()*1000/float64(len(cases)), "cpu-ms/case")
	return each
}

func deviceTime(b *testing.B, d drivers.Device, job drivers.Job) time.Duration {
	job.Timeout = 10 * time.Minute
	out, err := d.Run(b.Context(), job)
	if err != nil || out.Status != drivers.Ran && out.Status != drivers.Built {
		b.Fatal(err, out.Status, out.Log)
	}
	return out.CPU
}

// openOclgrind returns the other OpenCL C interpreter, on one thread, with the checks that the reference makes too.
func openOclgrind(b *testing.B) drivers.Device {
	for _, name := range []string{"OCLGRIND_DATA_RACES", "OCLGRIND_UNINITIALIZED", "OCLGRIND_NUM_THREADS"} {
		b.Setenv(name, "1")
	}
	return devicetest.Open(b, "oclgrind")
}

// BenchmarkLaunch is for profiles, and with -cpu 1,2,4 shows how the reference scales.
func BenchmarkLaunch(b *testing.B) {
	eachLaunch(b, func(b *testing.B, c *corpus.Case) { judgingTime(b, corpus.DefaultTarget(), c) })
}

// BenchmarkOclgrind compares CPU times on one core. Oclgrind's build is not counted.
func BenchmarkOclgrind(b *testing.B) {
	device := openOclgrind(b)
	eachLaunch(b, func(b *testing.B, c *corpus.Case) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		build := drivers.Job{Case: c, BuildOnly: true}
		deviceTime(b, device, build) // to warm up
		peer := deviceTime(b, device, drivers.Job{Case: c}) - deviceTime(b, device, build)
		own := judgingTime(b, device.Info().Target, c)
		b.ReportMetric(peer.Seconds()*1000, "oclgrind-ms")
		b.ReportMetric(peer.Seconds()/own.Seconds(), "x-oclgrind")
	})
}
