package reducer

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
)

// simulated returns how long a reduction takes on a simulated clock, where a test takes about a second.
func simulated(t *testing.T, c *corpus.Case, fails func(*corpus.Case) bool, jobs int) (took time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, _ = Reduce(t.Context(), c, func(_ context.Context, c *corpus.Case, _ corpus.Judgement) (bool, error) {
			time.Sleep(time.Second + time.Duration(len(c.Source))*time.Microsecond)
			return fails(c), nil
		}, Options{Strictness: Valid, BuildOnly: true, Jobs: jobs})
		took = time.Since(start)
	})
	return took
}

// A failure that needs several places leaves independent work for a second job.
func TestTwoJobsNeedFewerRounds(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	calls := map[int]string{7: "mul_hi", 30: "rotate", 31: "hadd", 77: "sub_sat"}
	c := chain(t, 100, func(i int) string { return cmp.Or(calls[i], "max") })
	fails := matching(`mul_hi\([a-z]`, `rotate\([a-z]`, `hadd\([a-z]`, `sub_sat\([a-z]`)
	one, two := simulated(t, c, fails, 1), simulated(t, c, fails, 2)
	t.Logf("one job %v, two jobs %v", one, two)
	if two*3/2 > one {
		t.Error("two jobs are not half as fast again")
	}
}

// Each of two places can go, but not both, so mergers go wrong.
func TestWrongMergersAreRetracted(t *testing.T) {
	c := chain(t, 16, func(i int) string { return []string{"max", "mul_hi"}[i%2] })
	fails := func(c *corpus.Case) bool { return strings.Count(c.Source, "mul_hi") >= 3 }
	for jobs := 2; jobs <= 8; jobs *= 2 {
		if jobs != 4 && testing.Short() {
			continue
		}
		if res := reduceChecked(t, c, fails, Options{Jobs: jobs}); strings.Count(res.Case.Source, "mul_hi") != 3 {
			t.Errorf("%d jobs came to\n%s", jobs, res.Case.Source)
		}
	}
}

// chain is a kernel whose statements all depend on one another, each with a call.
func chain(t testing.TB, statements int, call func(int) string) *corpus.Case {
	var source strings.Builder
	source.WriteString(header + "kernel void k(global int *o) {\n  uint x = o[8], y = o[9];\n")
	for i := range statements {
		fmt.Fprintf(&source, "  x += (y ^ %du) * (x | 1u), y -= %s(x, y);\n", i, call(i))
	}
	return parse(t, source.String()+"  o[get_global_id(0)] = x + y;\n}\n")
}
