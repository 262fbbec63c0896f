package diagnose

import (
	"context"
	"slices"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/tracker/report"
	"github.com/clfuzz/clfuzz/internal/workaround"
	"github.com/clfuzz/clfuzz/triage"
)

const (
	// slowRun is the time past which a run is too dear to repeat for statistics.
	slowRun = 5 * time.Second
	// steadyAttempts is how often a reproducer is run to say how steady it is.
	steadyAttempts = 3
	// hangWorkaroundTests is small because each test that fails costs a time-out.
	hangWorkaroundTests = 12
	// unlikelyWorkaroundTests is for a file whose reduced kernel nothing cured.
	unlikelyWorkaroundTests = 8
)

// A Dossier is all that is known of a reduced failure.
type Dossier struct {
	*Reduction
	Original Trial
	// Fix is the workaround that the report gives; nil if none was found.
	Fix *workaround.Fix
	// Cure is what cures the reduced case, and so names a wrong-code bug.
	Cure     workaround.Cure
	Identity triage.Identity
	Flipped  *Trial
	Others   []Trial
	searched bool
}

// Workaround searches for the smallest change to t's own text or options that
// makes the failure go away, guided by what cured t's reduced case, if anything
// did. It returns nil if there is none.
func (l *Lab) Workaround(ctx context.Context, t Trial, like *workaround.Fix) (*workaround.Fix, error) {
	if like == nil {
		return l.searchWorkaround(ctx, t, workaround.Options{Budget: unlikelyWorkaroundTests})
	}
	return l.searchWorkaround(ctx, t, workaround.Options{Likely: like.Cure})
}

func (l *Lab) searchWorkaround(ctx context.Context, t Trial, o workaround.Options) (*workaround.Fix, error) {
	if t.Result.Verdict == corpus.Hang && o.Budget == 0 {
		o.Budget = hangWorkaroundTests
	}
	// A test that is not needed may cost a GPU a fault.
	if !t.Outcome.Fault {
		o.Jobs = l.Jobs
	}
	return workaround.Find(ctx, t.Case, t.Device.Info().Target, l.gone(t), o)
}

// gone tells whether a changed case is rid of t's failure; of a flaky one, several times over.
func (l *Lab) gone(t Trial) workaround.Gone {
	return func(ctx context.Context, c *corpus.Case) (bool, error) {
		j := Judge(ctx, c, t.Device.Info().Target).Judgement
		for range max(1, 2*t.Attempts/max(t.Repeats, 1)-1) {
			again, err := l.rerun(ctx, t, j, drivers.Job{Case: c, Timeout: quickLimit(t)})
			if err != nil || !passes(again, t) {
				return false, err
			}
		}
		return true, nil
	}
}

// passes reports whether t got cleanly past the point at which failure failed.
func passes(t, failure Trial) bool {
	status := t.Outcome.Status
	return !t.Failed() && (status == drivers.Ran || status == drivers.Built && failure.Outcome.Phase == drivers.PhaseBuild)
}

// Describe gathers what a report says of a reduction. If ctx has ended it runs
// nothing, and the dossier holds only what the reduction itself showed.
func (l *Lab) Describe(ctx context.Context, original Trial, r *Reduction) (*Dossier, error) {
	d, err := l.Identify(ctx, original, r)
	if err == nil {
		l.Complete(ctx, d)
	}
	return d, err
}

// Complete is the rest of Describe: how steady the failure is, and where else it shows.
func (l *Lab) Complete(ctx context.Context, d *Dossier) {
	if !d.searched {
		return
	}
	reduced := d.Trial
	tasks := []func(){func() { l.measureSteadiness(ctx, &d.Trial) }, func() { d.Flipped = l.flip(ctx, reduced) }}
	l.each(len(tasks), func(i int) { tasks[i]() })
	l.tryOthers(ctx, d)
}

// Identify is the part of Describe that finds the cure, and so names the bug.
func (l *Lab) Identify(ctx context.Context, original Trial, r *Reduction) (*Dossier, error) {
	d := &Dossier{Reduction: r, Original: original, Identity: r.Result.Identity}
	if !r.Failed() || ctx.Err() != nil {
		return d, nil //nolint:nilerr // an interrupted reduction still gets its report
	}
	target := r.Device.Info().Target
	fix, err := l.searchWorkaround(ctx, r.Trial, workaround.Options{})
	cure := workaround.Identity(r.Case, target, fix)
	if err == nil && r.Result.Verdict == corpus.WrongCode {
		cure, err = workaround.Origin(ctx, r.Case, target, cure, l.gone(r.Trial))
	}
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return d, nil //nolint:nilerr // as above
	}
	d.Fix, d.Cure, d.searched = fix, cure, true
	d.Identity = l.Triage.Sign(d.evidence())
	return d, nil
}

func (d *Dossier) evidence() triage.Evidence {
	e := d.Run().Evidence(d.Result.Verdict)
	e.Cure = d.Cure.Key
	return e
}

func (l *Lab) measureSteadiness(ctx context.Context, t *Trial) {
	for t.Attempts < steadyAttempts && t.Outcome.Elapsed < slowRun && !t.Outcome.Fault {
		again, err := l.rerun(ctx, *t, t.Judgement, l.freshJob(*t, t.Case))
		if err != nil {
			return
		}
		if t.Attempts++; sameFailure(*t, again) {
			t.Repeats++
		}
	}
}

// tryOthers runs the reproducer everywhere. Its time-outs are too short to show
// a hang, so devices that reach them are left out.
func (l *Lab) tryOthers(ctx context.Context, d *Dossier) {
	able := *l
	// An offline compiler runs nothing, so it has no say on a wrong answer.
	if d.Result.Verdict == corpus.WrongCode {
		able.Devices = slices.DeleteFunc(slices.Clone(l.Devices), func(d drivers.Device) bool { return d.Info().Kind == drivers.Offline })
	}
	if len(able.Devices) < 2 {
		return
	}
	for _, row := range able.survey(ctx, d.Case, able.judgeAll(ctx, d.Case), drivers.Job{Timeout: 2 * slowRun}) {
		switch {
		case row.Device.Info().ID == d.Device.Info().ID:
			d.Result.Disputed = row.Result.Disputed
		case row.Err == nil && row.Outcome.Status != drivers.TimedOut:
			d.Others = append(d.Others, row.Trial)
		}
	}
}

func (d *Dossier) workaround() report.Workaround {
	if d.Fix == nil {
		return report.Workaround{Searched: d.searched}
	}
	return report.Workaround{Searched: true, Summary: d.Fix.Description, Diff: d.Fix.Diff, Checked: d.Fix.Checked}
}

func (d *Dossier) optDisable() corpus.Verdict {
	if d.Flipped == nil {
		return ""
	}
	return d.Flipped.Result.Verdict
}

// Report is the dossier as a report to file.
func (d *Dossier) Report() *report.Bug {
	bug := &report.Bug{
		Title: d.Identity.Title, Signature: d.Identity.Signature, Advice: d.Identity.Advice, Pass: d.Identity.Pass,
		Kind: d.Result.Verdict, Device: d.Device.Info(), Case: d.Case, Outcome: d.Outcome, Mismatches: d.Result.Mismatches,
		Reference: d.Judgement.Verdict, ReferenceMessage: d.Judgement.Message,
		Unreduced: !d.Finished, Voted: d.Result.Voted, Disputed: d.Result.Disputed,
		OptDisable: d.optDisable(), Tries: d.Attempts, Failures: d.Repeats, Workaround: d.workaround(),
	}
	if !d.Failed() {
		bug.Kind, bug.Title = corpus.CompileError, d.Result.Message
	}
	for _, other := range d.Others {
		info := other.Device.Info()
		bug.Others = append(bug.Others, report.Other{Device: info.ID, Version: info.Version, Verdict: other.Result.Verdict})
	}
	return bug
}
