package diagnose

import (
	"context"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/reducer"
)

// ReduceOptions adjust a reduction. The zero value holds on to the failure's signature.
type ReduceOptions struct {
	// Match, if set, is held on to in place of the signature. The trial may then be any refusal.
	Match     *regexp.Regexp
	KeepNames bool
	// From is an earlier result to go on from. It is ignored unless it fails alike.
	From *corpus.Case
	// Progress is called after every test, one call at a time.
	Progress func(best *corpus.Case, tests int)
	// Stray is called, one call at a time, for each other crash met on the way.
	Stray func(Trial)
}

// A Reduction is the trial of a reduced case.
type Reduction struct {
	Trial
	// Tests counts the compiler runs spent on shrinking.
	Tests int
	// Finished is set if nothing more could be taken out and the result has
	// failed in a fresh process.
	Finished bool
}

// Matches reports whether a failure or refusal is what --match asks for.
func (t Trial) Matches(pattern *regexp.Regexp) bool {
	if !t.Failed() && t.Outcome.Status != drivers.Refused {
		return false
	}
	return slices.ContainsFunc([]string{t.Outcome.Log, t.Outcome.Signal, t.Result.Title, t.Result.Signature}, pattern.MatchString)
}

// A hold is the predicate of one reduction, and what it has seen.
type hold struct {
	lab      *Lab
	original Trial
	options  ReduceOptions
	tests    atomic.Int64
	// fresh gives every test a process of its own.
	fresh bool

	mu sync.Mutex
	// failed has the trials of the candidates that failed since the last new best.
	failed map[string]Trial
	// trail has each best in turn.
	trail  []Trial
	strays map[string]bool
}

// Reduce shrinks a confirmed failure. When ctx ends it returns the best so far.
func (l *Lab) Reduce(ctx context.Context, t Trial, o ReduceOptions) (*Reduction, error) {
	h := &hold{lab: l, original: t, options: o, trail: []Trial{t}, failed: map[string]Trial{}, strays: map[string]bool{}}
	if o.From != nil {
		if from, err := l.Try(ctx, t.Device, o.From); err == nil && h.keeps(from) {
			h.trail = append(h.trail, from)
		}
	}
	return h.reduce(ctx)
}

func (h *hold) reduce(ctx context.Context) (*Reduction, error) {
	start := h.trail[len(h.trail)-1]
	result, err := reducer.Reduce(ctx, start.Case, h.test, h.reducerOptions(start))
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	h.advance(result.Case)
	best := &h.trail[len(h.trail)-1]
	best.Judgement = result.Judgement
	reduction := &Reduction{Trial: *best, Tests: int(h.tests.Load())}
	if !result.Finished {
		return reduction, nil
	}
	confirmed, err := h.confirm(ctx)
	switch {
	case ctx.Err() != nil:
	case err != nil:
		return nil, err
	case confirmed.Case.Hash() != result.Case.Hash() && !h.fresh && confirmed.Result.Verdict != corpus.Hang:
		// The failure came to depend on a warm worker: go on without one, from where it did not.
		h.fresh, h.trail = true, []Trial{h.original, confirmed}
		return h.reduce(ctx)
	default:
		reduction.Trial, reduction.Finished = confirmed, true
	}
	return reduction, nil //nolint:nilerr // when ctx ends, the best so far is the result
}

func (h *hold) reducerOptions(t Trial) reducer.Options {
	info := t.Device.Info()
	o := reducer.Options{
		Target:     info.Target,
		Strictness: reducer.Valid,
		Jobs:       h.lab.Jobs,
		KeepNames:  h.options.KeepNames,
		BuildOnly:  t.Outcome.Phase == drivers.PhaseBuild && t.Outcome.Status != drivers.Ran,
		Progress: func(p reducer.Progress) {
			if p.Improved {
				h.advance(p.Best)
			}
			if h.options.Progress != nil {
				h.options.Progress(p.Best, int(h.tests.Load()))
			}
		},
	}
	if verdict := t.Result.Verdict; verdict == corpus.WrongCode || verdict == corpus.Hang && !o.BuildOnly {
		o.Strictness = reducer.Defined
	}
	if len(t.Result.Mismatches) > 0 {
		m := t.Result.Mismatches[0]
		o.Wrong = &reducer.Element{Test: m.Test, Arg: m.Arg, Offset: m.Element*m.Type.Size() + m.Lane*m.Type.Scalar.Size()}
	}
	return o
}

func (h *hold) keeps(t Trial) bool {
	if h.options.Match != nil && h.original.Result.Verdict != corpus.WrongCode {
		return t.Matches(h.options.Match) && t.Failed() == h.original.Failed()
	}
	return sameFailure(h.original, t)
}

// test is the reducer's predicate. A flaky failure gets about twice the tries
// that it needed to come back when it was confirmed.
func (h *hold) test(ctx context.Context, c *corpus.Case, j corpus.Judgement) (bool, error) {
	for range max(1, 2*h.original.Attempts-1) {
		h.tests.Add(1)
		t, err := h.lab.rerun(ctx, h.original, j, drivers.Job{Case: c, Timeout: candidateLimit(h.original), Fresh: h.fresh})
		if err != nil {
			return false, err
		}
		if h.note(t) {
			return true, nil
		}
	}
	return false, nil
}

func (h *hold) note(t Trial) (kept bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.keeps(t) {
		h.failed[t.Case.Hash()] = t
		return true
	}
	if t.Result.Verdict == corpus.Crash && h.options.Stray != nil && !h.strays[t.Result.Signature] {
		h.strays[t.Result.Signature] = true
		h.options.Stray(t)
	}
	return false
}

// advance notes a new best. One that the reducer took without a test keeps the outcome of the last.
func (h *hold) advance(best *corpus.Case) {
	h.mu.Lock()
	defer h.mu.Unlock()
	last := h.trail[len(h.trail)-1]
	if last.Case.Hash() == best.Hash() {
		h.trail[len(h.trail)-1].Case = best
		return
	}
	t, tested := h.failed[best.Hash()]
	if !tested {
		t = last
	}
	t.Case = best
	h.trail = append(h.trail, t)
	clear(h.failed)
}

// confirm returns the smallest case of the trail that fails in a fresh process.
// That is the last, unless the failure came to depend on a warm worker, or a
// hang shrank into a mere delay.
func (h *hold) confirm(ctx context.Context) (Trial, error) {
	best := h.original
	good, bad := 0, len(h.trail)
	for next := bad - 1; good < next; next = (good + bad) / 2 {
		t, err := h.confirmOne(ctx, h.trail[next].Case)
		switch {
		case err != nil:
			return best, err
		case t.Repeats > 0:
			best, good = t, next
		default:
			bad = next
		}
	}
	if good == 0 {
		best.Case = h.trail[0].Case
	}
	return best, nil
}

func (h *hold) confirmOne(ctx context.Context, c *corpus.Case) (Trial, error) {
	j := Judge(ctx, c, h.original.Device.Info().Target).Judgement
	for attempt := 1; ; attempt++ {
		t, err := h.lab.rerun(ctx, h.original, j, h.lab.freshJob(h.original, c))
		t.Attempts = attempt
		if err == nil && h.keeps(t) {
			t.Repeats = 1
			return h.lab.excuse(ctx, t)
		}
		if err != nil || attempt == flakyAttempts || h.original.Result.Verdict == corpus.Hang {
			return t, err
		}
	}
}
