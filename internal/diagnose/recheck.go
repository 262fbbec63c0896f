package diagnose

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// maxRechecks bounds the runs of a flaky reproducer.
const maxRechecks = 20

// Recheck runs a bug's reproducer on a device, and stores nothing.
func (l *Lab) Recheck(ctx context.Context, d drivers.Device, bug store.Bug, r store.Reduction) (store.Trial, error) {
	return (&recheck{lab: l, device: d, bug: bug, stored: r}).run(ctx)
}

// TryUnseen runs, and records, the stored reproducers that a device's build has
// not met. Nobody asked for them and they may come from another machine, so
// they must be sealed, and are only built unless the reference finds them defined.
func (l *Lab) TryUnseen(ctx context.Context, st *store.Store, d drivers.Device) error {
	bugs, err := st.Untried(ctx, d.Info())
	if err != nil {
		return err
	}
	for _, bug := range bugs {
		if bug, err = st.Bug(ctx, bug.ID); err != nil {
			return err
		}
		r, _, err := st.Reproducer(ctx, bug.ID)
		if err != nil {
			return err
		}
		trial, err := (&recheck{lab: l, device: d, bug: bug, stored: r, unattended: true}).run(ctx)
		if err == nil {
			err = st.RecordTrial(ctx, bug.ID, trial)
		} else if ctx.Err() == nil {
			continue // the device cannot take it now, so it stays untried
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type recheck struct {
	lab        *Lab
	device     drivers.Device
	bug        store.Bug
	stored     store.Reduction
	unattended bool
}

func (r *recheck) run(ctx context.Context) (store.Trial, error) {
	result := store.Trial{Device: r.device.Info(), Result: store.Skipped}
	if err := r.admit(); err != nil {
		result.Detail = err.Error()
		return result, nil //nolint:nilerr // a case that cannot be tried is a result
	}
	j := Judge(ctx, r.stored.Case, result.Device.Target).Judgement
	for result.Attempts < r.attempts() {
		t, err := r.try(ctx, j)
		if err != nil {
			return result, err
		}
		result.Attempts += 1 + t.Attempts
		if r.shows(t) {
			result.Repeats += 1 + t.Repeats
		} else if result.Repeats > 0 {
			continue
		}
		result.Result, result.Verdict, result.Detail = r.result(t), t.Result.Verdict, cmp.Or(t.Result.Title, t.Result.Message)
		if result.Result == store.Skipped {
			break
		}
	}
	return result, ctx.Err()
}

// admit says why the reproducer is not to be run on the device, if it is not.
func (r *recheck) admit() error {
	c, info := r.stored.Case, r.device.Info()
	switch {
	case c == nil:
		return errors.New("the store has no kernel for this bug")
	case info.Kind == drivers.Offline && r.bug.Kind == corpus.WrongCode:
		return errors.New("an offline compiler runs nothing, so it cannot show a wrong answer")
	case r.unattended && r.stored.Evidence.Outcome.Fault && info.GPU:
		return errors.New("it faulted a GPU, so it is run only by recheck")
	case r.unattended:
		return cmp.Or(c.CheckSealed(), c.Requires.Admits(info.Target, info.Platform, info.Name))
	}
	return cmp.Or(corpus.CheckOptions(c.Options), c.Requires.Admits(info.Target, info.Platform, info.Name))
}

// attempts is how many passes in a row leave one chance in a hundred that the bug is still there.
func (r *recheck) attempts() int {
	seen, of := r.stored.Repeats, r.stored.Attempts
	if seen <= 0 || seen >= of {
		return 1
	}
	return min(int(math.Ceil(math.Log(0.01)/math.Log(1-float64(seen)/float64(of)))), maxRechecks)
}

// try runs the reproducer once, and confirms a failure.
func (r *recheck) try(ctx context.Context, j corpus.Judgement) (Trial, error) {
	l, job := r.lab, drivers.Job{Case: r.stored.Case, BuildOnly: r.unattended && j.Verdict != corpus.OK}
	if r.bug.Kind == corpus.Hang {
		// The hang is expected, so its one run gets all the patience at once.
		job.Fresh, job.Timeout = true, max(cmp.Or(l.Patience, fullPatience), l.Timeout)
	}
	t, err := l.Run(ctx, r.device, j, job)
	switch {
	case err != nil || job.Fresh && t.Result.Verdict == corpus.Hang:
		return t, err
	case r.stored.Voted && j.Verdict == corpus.Unsupported && t.Outcome.Status == drivers.Ran:
		// The reference cannot judge it, and the case holds the values that won the vote.
		t.Judgement = corpus.Judgement{Verdict: corpus.OK}
		for _, test := range t.Case.Tests {
			t.Judgement.Outputs = append(t.Judgement.Outputs, test.Want)
		}
		t.Result = l.Triage.Judge(t.Run())
		return t, nil
	case !t.Failed() || job.BuildOnly:
		return t, nil
	}
	again, err := l.Confirm(ctx, t)
	if again.Repeats == 0 && t.Result.Verdict != corpus.Hang && r.shows(t) {
		t.Attempts = again.Attempts // rare, but it is the known bug and no accident
		return t, err
	}
	return again, err
}

// shows reports whether a trial fails with this bug.
func (r *recheck) shows(t Trial) bool {
	if !t.Failed() {
		return false
	}
	// A wrong answer leaves no trace but itself, and where a hang is interrupted is partly chance.
	if kind := t.Result.Verdict; kind == corpus.WrongCode || kind == corpus.Hang {
		return kind == r.bug.Kind
	}
	evidence := t.Run().Evidence(t.Result.Verdict)
	evidence.Cure = r.stored.Evidence.Cure
	// The rules may have changed since the bug was stored.
	known := append([]string{r.lab.Triage.Sign(r.stored.Evidence).Signature}, r.bug.Signatures...)
	return slices.Contains(known, t.Result.Signature) || slices.Contains(known, r.lab.Triage.Sign(evidence).Signature)
}

func (r *recheck) result(t Trial) store.Result {
	switch {
	case r.shows(t):
		return store.Fails
	case t.Failed():
		return store.Differs
	case r.cleared(t):
		return store.Passes
	}
	return store.Skipped
}

// cleared reports whether a trial that did not fail went far enough to show that the bug is gone.
func (r *recheck) cleared(t Trial) bool {
	switch {
	case r.bug.Kind == corpus.WrongCode:
		return t.Result.Verdict == corpus.OK && t.Outcome.Status == drivers.Ran
	case t.Outcome.Status == drivers.Refused:
		return r.stored.Reference == corpus.Invalid && t.Result.Verdict == corpus.Invalid
	}
	return passes(t, Trial{Outcome: r.stored.Evidence.Outcome})
}

// A Rechecked is one bug on one device.
type Rechecked struct {
	Bug     store.Bug
	Trial   store.Trial
	Elapsed time.Duration
}

// RecheckOn runs a bug's reproducer on several devices, Jobs at a time, and
// stores nothing. A device that cannot take the job has skipped it.
func (l *Lab) RecheckOn(ctx context.Context, devices []drivers.Device, bug store.Bug, r store.Reduction) ([]Rechecked, error) {
	all := make([]Rechecked, len(devices))
	l.each(len(devices), func(i int) {
		start := time.Now()
		trial, err := l.Recheck(ctx, devices[i], bug, r)
		if err != nil {
			trial = store.Trial{Device: devices[i].Info(), Result: store.Skipped, Detail: err.Error()}
		}
		all[i] = Rechecked{bug, trial, time.Since(start)}
	})
	return all, ctx.Err()
}
