package diagnose

import (
	"context"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/triage"
)

// tryOptDisable asks whether the optimiser has a part in the failure.
func (d *Diagnosis) tryOptDisable(ctx context.Context) error {
	d.OptDisable = d.lab.verdictWithOptDisableToggled(ctx, d.trial)
	return nil
}

// TryOptDisable asks, of each failure in an exam, whether the optimiser has a part in it.
func (l *Lab) TryOptDisable(ctx context.Context, e *Exam) {
	l.each(len(e.Trials), func(i int) {
		if trial := &e.Trials[i]; trial.Failed() {
			trial.OptDisable = l.verdictWithOptDisableToggled(ctx, trial.Trial)
		}
	})
}

// verdictWithOptDisableToggled is "" if that cannot be tried.
func (l *Lab) verdictWithOptDisableToggled(ctx context.Context, t Trial) corpus.Verdict {
	if t.byLevels && t.Result.Voted {
		return corpus.OK // that is the answer which it was judged by
	}
	if !t.Device.Info().TakesOptions() {
		return ""
	}
	again, err := l.rerun(ctx, t, t.Judgement, optDisableToggled(t))
	if err != nil {
		return ""
	}
	return again.Result.Verdict
}

// compareLevels judges a trial that nothing else could by the same device without optimisation.
func (l *Lab) compareLevels(ctx context.Context, t Trial) (Trial, error) {
	if !triage.NeedsLevels(t.Run(), t.Result) {
		return t, nil
	}
	plain := *t.Case
	plain.Options = corpus.WithOption(t.Case.Options, corpus.OptDisable)
	other, err := l.Run(ctx, t.Device, t.Judgement, drivers.Job{Case: &plain, Timeout: quickLimit(t)})
	if err != nil {
		return t, err
	}
	t.Result, t.byLevels = l.Triage.CompareLevels(t.Run(), other.Outcome), true
	return t, nil
}

func optDisableToggled(t Trial) drivers.Job {
	toggled := *t.Case
	if toggled.Options = corpus.WithoutOption(t.Case.Options, corpus.OptDisable); len(toggled.Options) == len(t.Case.Options) {
		toggled.Options = corpus.WithOption(t.Case.Options, corpus.OptDisable)
	}
	return drivers.Job{Case: &toggled, Timeout: quickLimit(t)}
}
