package workaround

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/clfuzz/clfuzz/corpus"
)

// A tester asks whether changed cases are cured, within a budget. Spare jobs
// work ahead, but only the answers that are taken count, so the outcome is the
// same for any number of jobs.
type tester struct {
	gone Gone
	// admits says whether a case is fit for the compiler.
	admits func(context.Context, *corpus.Case) bool
	jobs   int
	// reserve is the part of the budget that is kept for later stages.
	budget, reserve, tests int
	answers                map[string]*answer // by the case's hash
	running                errgroup.Group
	err                    error
}

// An answer may be read once ready is closed.
type answer struct {
	ready         chan struct{}
	tested, cured bool
	err           error
	taken         bool
}

func (a *answer) pending() bool {
	if a == nil {
		return false
	}
	select {
	case <-a.ready:
		return false
	default:
		return true
	}
}

func (t *tester) spent(ctx context.Context) bool {
	return t.err != nil || ctx.Err() != nil || t.tests >= t.budget-t.reserve
}

// first returns the first of n cases that is cured, or -1. A nil case is not.
func (t *tester) first(ctx context.Context, n int, candidate func(i int) *corpus.Case) int {
	var asked []*answer
	for i := 0; i < n && !t.spent(ctx); i++ {
		// The window is wider than the jobs, so that one slow test does not leave the others idle.
		for len(asked) < min(n, i+2*t.jobs-1, i+t.budget-t.reserve-t.tests) && (len(asked) == i || asked[i].pending()) {
			asked = append(asked, t.ask(ctx, candidate(len(asked))))
		}
		if asked[i] != nil && t.take(asked[i]) {
			return i
		}
	}
	return -1
}

func (t *tester) ask(ctx context.Context, c *corpus.Case) *answer {
	if c == nil {
		return nil
	}
	hash := c.Hash()
	if t.answers[hash] == nil {
		a := &answer{ready: make(chan struct{})}
		t.answers[hash] = a
		t.running.Go(func() error {
			defer close(a.ready)
			if a.tested = t.admits(ctx, c); a.tested {
				a.cured, a.err = t.gone(ctx, c)
			}
			return nil
		})
	}
	return t.answers[hash]
}

func (t *tester) take(a *answer) (cured bool) {
	<-a.ready
	if a.tested && !a.taken {
		t.tests++
	}
	a.taken, t.err = true, a.err
	return a.cured && a.err == nil
}
