package reference_test

import (
	"os"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

func TestMain(m *testing.M) {
	pool.Main()
	os.Exit(m.Run())
}

func generated(t testing.TB, n int, target corpus.Target) []*corpus.Case {
	t.Helper()
	cases := make([]*corpus.Case, n)
	for i := range cases {
		r, err := generator.Generate(uint64(i), generator.Options{Target: target})
		if err != nil {
			t.Fatal(err)
		}
		cases[i] = r.Case
	}
	return cases
}

// BenchmarkJudge judges generated cases from their text, and compares the time
// with the CPU time that Oclgrind, the other OpenCL C interpreter, takes for them.
func BenchmarkJudge(b *testing.B) {
	device := devicetest.Open(b, "oclgrind")
	target := device.Info().Target
	cases := generated(b, 50, target)
	var peer time.Duration
	for _, c := range cases {
		out, err := device.Run(b.Context(), drivers.Job{Case: c})
		if err != nil {
			b.Fatal(err)
		}
		peer += out.CPU
	}
	for b.Loop() {
		for _, c := range cases {
			if r := reference.Judge(b.Context(), c, target, reference.Options{}); r.Verdict != corpus.OK {
				b.Fatal(r.Message)
			}
		}
	}
	own := b.Elapsed() / time.Duration(b.N)
	b.ReportMetric(own.Seconds()*1000/float64(len(cases)), "ms/case")
	b.ReportMetric(peer.Seconds()/own.Seconds(), "x-oclgrind")
}
