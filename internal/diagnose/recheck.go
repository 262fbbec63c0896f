package diagnose

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// Recheck runs a bug's reproducer on a device, and stores nothing.
func (l *Lab) Recheck(ctx context.Context, d drivers.Device, bug store.Bug, r finding.Finding) (finding.Retest, error) {
	return (&recheck{lab: l, device: d, bug: bug, stored: r}).run(ctx)
}

// TryUnseen runs, and records, the stored reproducers that a device's build has
// not met. Nobody asked for them and they may come from another machine, so
// they must be sealed, and are only built unless the reference finds them defined.
func (l *Lab) TryUnseen(ctx context.Context, filer *Filer, d drivers.Device) error {
	st := filer.Store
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
		if filer.Suppresses(r) {
			continue
		}
		retest, err := (&recheck{lab: l, device: d, bug: bug, stored: r, unattended: true}).run(ctx)
		if err == nil {
			err = filer.FileRetest(ctx, bug.ID, retest)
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
	stored     finding.Finding
	unattended bool
}

func (r *recheck) run(ctx context.Context) (finding.Retest, error) {
	result := finding.Retest{Device: r.device.Info(), Result: finding.Skipped}
	if err := r.admit(); err != nil {
		result.Detail = err.Error()
		return result, nil //nolint:nilerr // a case that cannot be tried is a result
	}
	j := Judge(ctx, r.stored.Case, result.Device.Target).Judgement
	t, err := repeat(r.stored.Tries(), func() (Trial, error) { return r.try(ctx, j) },
		func(t Trial) bool { return r.result(t) == finding.Fails || r.result(t) == finding.Skipped })
	if err == nil && r.needsConfirming(t) {
		t, err = r.confirm(ctx, t)
	}
	if err != nil {
		return result, err
	}
	result.Result, result.Verdict, result.Detail = r.result(t), t.Result.Verdict, cmp.Or(t.Result.Title, t.Result.Message)
	if result.Attempts = t.Attempts; result.Result == finding.Fails {
		result.Repeats = t.Repeats
	}
	return result, ctx.Err()
}

// admit says why the reproducer is not to be run on the device, if it is not.
func (r *recheck) admit() error {
	c, info := r.stored.Case, r.device.Info()
	switch {
	case c == nil:
		return errors.New("the store has no kernel for this bug")
	case cannotShow(info, r.stored) != nil:
		return cannotShow(info, r.stored)
	case r.unattended && r.stored.Evidence.Outcome.Fault && info.GPU:
		return errors.New("it faulted a GPU, so it is run only by recheck")
	case r.unattended:
		return cmp.Or(c.CheckSealed(), c.Requires.Admits(info.Target, info.Platform, info.Name))
	}
	return cmp.Or(corpus.CheckOptions(c.Options), c.Requires.Admits(info.Target, info.Platform, info.Name))
}

func (r *recheck) buildsOnly(j corpus.Judgement) bool { return r.unattended && j.Verdict != corpus.OK }

// try runs the reproducer once.
func (r *recheck) try(ctx context.Context, j corpus.Judgement) (Trial, error) {
	l, job := r.lab, drivers.Job{Case: r.stored.Case, BuildOnly: r.buildsOnly(j)}
	if r.bug.Kind == corpus.Hang {
		// The hang is expected, so its one run gets all the patience at once.
		job.Fresh, job.Timeout = true, max(cmp.Or(l.Patience, fullPatience), l.Timeout)
	}
	t, err := l.Run(ctx, r.device, j, job)
	if err == nil && r.stored.Voted && j.Verdict == corpus.Unsupported && t.Outcome.Status == drivers.Ran {
		// The reference cannot judge it, and the case holds the values that won the vote.
		voted := t.Run()
		voted.Judgement = corpus.Judgement{Verdict: corpus.OK}
		for _, test := range t.Case.Tests {
			voted.Judgement.Outputs = append(voted.Judgement.Outputs, test.Want)
		}
		t.Result = l.Triage.Judge(voted)
		t.Result.Voted = true
	}
	return t, err
}

func (r *recheck) needsConfirming(t Trial) bool {
	hadFullPatience := r.bug.Kind == corpus.Hang && t.Result.Verdict == corpus.Hang
	return t.Failed() && !t.Result.Voted && !hadFullPatience && !r.buildsOnly(t.Judgement)
}

// confirm returns the trial that counts, with the rate over all the runs.
func (r *recheck) confirm(ctx context.Context, t Trial) (Trial, error) {
	again, err := r.lab.Confirm(ctx, t)
	rate := t.Plus(again.Rate)
	if again.Repeats == 0 && t.Result.Verdict != corpus.Hang && r.shows(t) {
		again = t // rare, but it is the known bug and no accident
	}
	again.Rate = rate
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

func (r *recheck) result(t Trial) finding.RetestResult {
	switch {
	case r.shows(t):
		return finding.Fails
	case t.Failed():
		return finding.Differs
	case r.cleared(t):
		return finding.Passes
	}
	return finding.Skipped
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
	Trial   finding.Retest
	Elapsed time.Duration
}

// RecheckOn runs a bug's reproducer on several devices, Jobs at a time, and
// stores nothing. A device that cannot take the job has skipped it.
func (l *Lab) RecheckOn(ctx context.Context, devices []drivers.Device, bug store.Bug, r finding.Finding) ([]Rechecked, error) {
	all := make([]Rechecked, len(devices))
	l.each(len(devices), func(i int) {
		start := time.Now()
		trial, err := l.Recheck(ctx, devices[i], bug, r)
		if err != nil {
			trial = finding.Retest{Device: devices[i].Info(), Result: finding.Skipped, Detail: err.Error()}
		}
		all[i] = Rechecked{bug, trial, time.Since(start)}
	})
	return all, ctx.Err()
}
