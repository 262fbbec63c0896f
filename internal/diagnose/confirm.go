package diagnose

import (
	"cmp"
	"context"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

const (
	fullPatience = time.Minute
	// flakyAttempts is how often a failure is tried before it is given up.
	flakyAttempts = 5
)

// Confirm repeats a failure in fresh processes until it comes back. If it never
// does, Repeats is 0 and the trial returned is the last attempt, which does not
// blame the compiler. A hang gets one attempt, with all of the lab's patience.
func (l *Lab) Confirm(ctx context.Context, t Trial) (Trial, error) {
	last := t
	for attempt := 1; attempt <= flakyAttempts; attempt++ {
		again, err := l.rerun(ctx, t, t.Judgement, l.freshJob(t, t.Case))
		if err != nil {
			return t, err
		}
		again.Attempts = attempt
		switch {
		case sameFailure(t, again):
			again.Repeats = 1
			return l.excuse(ctx, again)
		case again.Failed():
			// A warm process may fail in another way than a fresh one: go on with this.
			t = again
		case t.Result.Verdict == corpus.Hang:
			return again, nil
		}
		last = again
	}
	if last.Failed() {
		last.Result.Verdict = corpus.Unsupported
		last.Result.Message = "it failed, but never twice in the same way: " + last.Result.Title
	}
	return last, nil
}

// freshJob is the job that decides whether c fails as t did.
func (l *Lab) freshJob(t Trial, c *corpus.Case) drivers.Job {
	job := drivers.Job{Case: c, Fresh: true}
	if t.Result.Verdict == corpus.Hang {
		job.Timeout = max(cmp.Or(l.Patience, fullPatience), l.Timeout)
		if l.Timeout == 0 && t.Device.Info().Kind == drivers.Offline {
			// An offline compiler may be allowed far more than a minute to begin with.
			job.Timeout = max(job.Timeout, 2*t.Outcome.CPU)
		}
	}
	return job
}

// sameFailure reports whether b fails as a does. Where a hang is interrupted is
// partly chance, so hangs are compared by phase.
func sameFailure(a, b Trial) bool {
	switch {
	case !b.Failed() || a.Result.Verdict != b.Result.Verdict:
		return false
	case a.Result.Verdict == corpus.Hang:
		return a.Outcome.Phase == b.Outcome.Phase
	}
	return a.Result.Signature == b.Result.Signature
}

// quickLimit is the time-out for a variant of t's case, from what t itself took.
func quickLimit(t Trial) time.Duration {
	const least = 5 * time.Second
	if t.Result.Verdict == corpus.Hang {
		return min(t.Outcome.Elapsed, max(least, t.Outcome.Elapsed/20))
	}
	return max(2*least, 5*t.Outcome.Elapsed)
}

// candidateLimit is the time-out for a smaller case than t's. It can be tight, since passing it only loses the candidate.
func candidateLimit(t Trial) time.Duration {
	if t.Result.Verdict == corpus.Hang {
		return quickLimit(t)
	}
	return max(2*time.Second, 5*t.Outcome.Elapsed)
}
