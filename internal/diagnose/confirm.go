package diagnose

import (
	"cmp"
	"context"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
)

const (
	fullPatience = time.Minute
	// firstTries is how often a failure whose rate is unknown is tried before it is given up.
	firstTries = 5
)

// repeat is the one rule for flaky failures. It calls run until a trial is
// what it seeks, at most so many times, and returns the last trial with the rate.
func repeat(tries int, run func() (Trial, error), sought func(Trial) bool) (Trial, error) {
	for attempt := 1; ; attempt++ {
		t, err := run()
		t.Rate = finding.Rate{Attempts: attempt}
		if err == nil && sought(t) {
			t.Repeats = 1
		}
		if err != nil || t.Repeats > 0 || attempt >= tries {
			return t, err
		}
	}
}

// repeatAfresh seeks a failure like t's in c, with a new process for each try.
// A hang gets one try, with all of the lab's patience.
func (l *Lab) repeatAfresh(ctx context.Context, t Trial, c *corpus.Case, j corpus.Judgement, tries int, sought func(Trial) bool) (Trial, error) {
	if t.Result.Verdict == corpus.Hang {
		tries = 1
	}
	return repeat(tries, func() (Trial, error) { return l.rerun(ctx, t, j, l.freshJob(t, c)) }, sought)
}

// Confirm repeats a failure in fresh processes until it comes back. If it never
// does, Repeats is 0 and the trial returned does not blame the compiler.
func (l *Lab) Confirm(ctx context.Context, t Trial) (Trial, error) {
	for range firstTries {
		again, err := l.repeatAfresh(ctx, t, t.Case, t.Judgement, firstTries, Trial.Failed)
		switch {
		case err != nil:
			return t, err
		case !again.Failed():
			return again, nil
		case sameFailure(t, again):
			return l.ruleOutFalseAlarm(ctx, again)
		}
		// A warm process may fail in another way than a fresh one: go on with this.
		t = again
	}
	t.acquit(corpus.Unsupported, "it failed, but never twice in the same way: "+t.Result.Title)
	return t, nil
}

// ConfirmWarm is Confirm without a new process, if the failure comes back at once. That is
// enough for one that is to be diagnosed, which confirms its result. Its Rate is left at zero.
func (l *Lab) ConfirmWarm(ctx context.Context, t Trial) (Trial, error) {
	again, err := l.rerun(ctx, t, t.Judgement, drivers.Job{Case: t.Case})
	if err != nil {
		return t, err
	}
	if !sameFailure(t, again) {
		return l.Confirm(ctx, t)
	}
	again.warm = true
	return l.ruleOutFalseAlarm(ctx, again)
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
