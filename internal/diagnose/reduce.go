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

// Matches reports whether a failure or refusal is what --match asks for.
func (t Trial) Matches(pattern *regexp.Regexp) bool {
	if !t.Failed() && t.Outcome.Status != drivers.Refused {
		return false
	}
	return slices.ContainsFunc([]string{t.Outcome.Log, t.Outcome.Signal, t.Result.Title, t.Result.Signature}, pattern.MatchString)
}

// A reduction is the predicate of one run of the reducer, and what it has seen.
type reduction struct {
	lab      *Lab
	original Trial
	options  Options
	tests    atomic.Int64
	// fresh gives every test a process of its own.
	fresh bool
	// isKnown, if set, tells whether the result is only one more hit of a bug, and so needs no fresh process.
	isKnown func(context.Context, Trial) bool

	mu sync.Mutex
	// failed has the trials of the candidates that failed since the last new best.
	failed map[string]Trial
	// trail has each best in turn.
	trail  []Trial
	strays map[string]bool
}

// reduce begins the finding, with the smallest case that it can reach in its time.
func (d *Diagnosis) reduce(ctx context.Context) error {
	o, t := d.options, d.original
	if o.ReduceFor > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.ReduceFor)
		defer cancel()
	}
	r := &reduction{lab: d.lab, original: t, options: o, trail: []Trial{t}, failed: map[string]Trial{}, strays: map[string]bool{}}
	if o.Resume != nil {
		if from, err := d.lab.Try(ctx, t.Device, o.Resume); err == nil && r.keeps(from) {
			r.trail = append(r.trail, from)
		}
	}
	if o.Hurried && o.Filer != nil && t.Result.Verdict == corpus.WrongCode {
		r.isKnown = d.isKnown
	}
	best, finished, err := r.run(ctx)
	if err != nil {
		return err
	}
	if named := d.Workaround.Searched && d.trial.Case.Hash() == best.Case.Hash() && best.Failed(); !named {
		d.trial, d.Finding = best, best.Finding()
	}
	d.trial.Rate, d.Rate = best.Rate, best.Rate
	d.Origin, d.Reduced, d.Tests = t.Case.Hash(), finished, int(r.tests.Load())
	return nil
}

// isKnown names a reduced failure, and reports whether its bug has as good a reproducer already.
func (d *Diagnosis) isKnown(ctx context.Context, t Trial) bool {
	// The reducer takes some steps without a test, so the outcome may be an earlier case's.
	again, err := d.lab.rerun(ctx, t, t.Judgement, drivers.Job{Case: t.Case, Timeout: quickLimit(t)})
	if err != nil || !sameFailure(t, again) {
		return false
	}
	again.Rate = d.original.Rate
	d.trial, d.Finding = again, again.Finding()
	if d.Reduced = true; d.identify(ctx) != nil {
		return false
	}
	wanted, err := d.options.Filer.wantsReproducer(ctx, d.Finding)
	return err == nil && !wanted
}

// run returns the best trial so far when ctx ends.
func (r *reduction) run(ctx context.Context) (best Trial, finished bool, err error) {
	start := r.trail[len(r.trail)-1]
	result, err := reducer.Reduce(ctx, start.Case, r.test, r.reducerOptions(start))
	if err != nil && ctx.Err() == nil {
		return best, false, err
	}
	r.advance(result.Case)
	r.trail[len(r.trail)-1].Judgement = result.Judgement
	if best = r.trail[len(r.trail)-1]; !result.Finished {
		return best, false, nil
	}
	if r.isKnown != nil && r.isKnown(ctx, best) {
		return best, true, nil
	}
	confirmed, err := r.confirm(ctx)
	switch {
	case ctx.Err() != nil:
		return best, false, nil //nolint:nilerr // the best so far is the result
	case err != nil:
		return best, false, err
	case confirmed.Failed() && confirmed.Case.Hash() != result.Case.Hash() && !r.fresh && confirmed.Result.Verdict != corpus.Hang:
		// The failure came to depend on a warm worker: go on without one, from where it did not.
		r.fresh, r.trail = true, []Trial{r.original, confirmed}
		return r.run(ctx)
	}
	return confirmed, true, nil
}

func (r *reduction) reducerOptions(t Trial) reducer.Options {
	info := t.Device.Info()
	o := reducer.Options{
		Target:     info.Target,
		Strictness: reducer.Valid,
		Jobs:       r.lab.Jobs,
		KeepNames:  r.options.KeepNames,
		BuildOnly:  t.Outcome.Phase == drivers.PhaseBuild && t.Outcome.Status != drivers.Ran,
		Progress: func(p reducer.Progress) {
			if p.Improved {
				r.advance(p.Best)
			}
			if r.options.Progress != nil {
				r.options.Progress(p.Best, int(r.tests.Load()))
			}
		},
	}
	if verdict := t.Result.Verdict; verdict == corpus.WrongCode || (verdict == corpus.Hang || t.Outcome.Stage == drivers.StageRunner) && !o.BuildOnly {
		o.Strictness = reducer.Defined
	}
	o.Wrong, o.WrongIn = t.wrongElement(), r.wrongIn
	return o
}

// wrongElement is nil unless the trial gave a wrong answer.
func (t Trial) wrongElement() *reducer.Element {
	if len(t.Result.Mismatches) == 0 {
		return nil
	}
	m := t.Result.Mismatches[0]
	return &reducer.Element{Test: m.Test, Arg: m.Arg, Offset: m.Element*m.Type.Size() + m.Lane*m.Type.Scalar.Size()}
}

func (r *reduction) wrongIn(c *corpus.Case) *reducer.Element {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := r.trail[len(r.trail)-1]; last.Case.Hash() == c.Hash() {
		return last.wrongElement()
	}
	return r.failed[c.Hash()].wrongElement()
}

func (r *reduction) keeps(t Trial) bool {
	if r.options.Match != nil && r.original.Result.Verdict != corpus.WrongCode {
		return t.Matches(r.options.Match) && t.Failed() == r.original.Failed() && (t.Failed() || !hasNewError(r.original, t))
	}
	return sameFailure(r.original, t)
}

var (
	errorLine = regexp.MustCompile(`(?m)\berror\b[^:\n]*: (.*)`)
	// particular matches what a reduction may change in a message that stays the same.
	particular = regexp.MustCompile(`'[^']*'|"[^"]*"|\(aka [^)]*\)|\d+|\s`)
)

// hasNewError reports whether a compiler finds an error in a candidate that it did not in the original.
func hasNewError(original, candidate Trial) bool {
	errorsOf := func(t Trial) (kinds []string) {
		for _, m := range errorLine.FindAllStringSubmatch(t.Outcome.Log, -1) {
			kinds = append(kinds, particular.ReplaceAllString(m[1], ""))
		}
		return kinds
	}
	old := errorsOf(original)
	return slices.ContainsFunc(errorsOf(candidate), func(kind string) bool { return !slices.Contains(old, kind) })
}

// test is the reducer's predicate.
func (r *reduction) test(ctx context.Context, c *corpus.Case, j corpus.Judgement) (bool, error) {
	t, err := repeat(r.original.Tries(), func() (Trial, error) {
		r.tests.Add(1)
		return r.lab.rerun(ctx, r.original, j, drivers.Job{Case: c, Timeout: candidateLimit(r.original), Fresh: r.fresh})
	}, r.note)
	return t.Repeats > 0, err
}

func (r *reduction) note(t Trial) (kept bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.keeps(t) {
		r.failed[t.Case.Hash()] = t
		return true
	}
	if (t.Result.Verdict == corpus.Crash || t.Result.Verdict == corpus.InvalidOutput) && r.options.Stray != nil && !r.strays[t.Result.Signature] {
		r.strays[t.Result.Signature] = true
		r.options.Stray(t)
	}
	return false
}

// advance notes a new best. One that the reducer took without a test keeps the outcome of the last.
func (r *reduction) advance(best *corpus.Case) {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := r.trail[len(r.trail)-1]
	if last.Case.Hash() == best.Hash() {
		r.trail[len(r.trail)-1].Case = best
		return
	}
	t, tested := r.failed[best.Hash()]
	if !tested {
		t = last
	}
	t.Case = best
	r.trail = append(r.trail, t)
	clear(r.failed)
}

// confirm returns the smallest case of the trail that fails in a fresh process.
// That is the last, unless the failure came to depend on a warm worker, or a
// hang shrank into a mere delay.
func (r *reduction) confirm(ctx context.Context) (Trial, error) {
	best := r.original
	good, bad := 0, len(r.trail)
	for next := bad - 1; good < next; next = (good + bad) / 2 {
		t, err := r.confirmOne(ctx, r.trail[next].Case)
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
		best.Case = r.trail[0].Case
	}
	if best.warm {
		return r.lab.Confirm(ctx, best)
	}
	return best, nil
}

func (r *reduction) confirmOne(ctx context.Context, c *corpus.Case) (Trial, error) {
	j := Judge(ctx, c, r.original.Device.Info().Target).Judgement
	t, err := r.lab.repeatAfresh(ctx, r.original, c, j, max(firstTries, r.original.Tries()), r.keeps)
	if err != nil || t.Repeats == 0 {
		return t, err
	}
	return r.lab.ruleOutFalseAlarm(ctx, t)
}
