package reference_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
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

// BenchmarkJudge judges the generated cases that Oclgrind survives, and compares the CPU time with that in which Oclgrind builds and runs them.
func BenchmarkJudge(b *testing.B) {
	device := devicetest.Open(b, "oclgrind")
	target := device.Info().Target
	var peer time.Duration
	cases := slices.DeleteFunc(generated(b, 50, target), func(c *corpus.Case) bool {
		out, err := device.Run(b.Context(), drivers.Job{Case: c})
		if err != nil || out.Status != drivers.Ran {
			return true
		}
		peer += out.CPU
		return false
	})
	b.ReportMetric(peer.Seconds()/judgingTime(b, target, cases...).Seconds(), "x-oclgrind")
}
