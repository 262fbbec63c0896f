package diagnose

import (
	"context"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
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
	if !t.Device.Info().TakesOptions() {
		return ""
	}
	toggled := *t.Case
	if toggled.Options = corpus.WithoutOption(t.Case.Options, corpus.OptDisable); len(toggled.Options) == len(t.Case.Options) {
		toggled.Options = corpus.WithOption(t.Case.Options, corpus.OptDisable)
	}
	again, err := l.rerun(ctx, t, t.Judgement, drivers.Job{Case: &toggled, Timeout: quickLimit(t)})
	if err != nil {
		return ""
	}
	return again.Result.Verdict
}
