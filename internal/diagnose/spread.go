package diagnose

import (
	"context"
	"slices"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
)

const (
	// slowRun is the time past which a run is too dear to repeat for statistics.
	slowRun = 5 * time.Second
	// rateAttempts is how often a reproducer is run to say how steady it is.
	rateAttempts = 3
)

// measureRate finds how steadily the reproducer fails.
func (d *Diagnosis) measureRate(ctx context.Context) error {
	t := d.trial
	// On a GPU a new process costs as much as a whole reduction.
	if d.options.Hurried && (d.Device.GPU || d.SpecialCase) && d.Repeats == d.Attempts {
		return nil
	}
	for d.Attempts < rateAttempts && t.Outcome.Elapsed < slowRun && !t.Outcome.Fault {
		again, err := d.lab.rerun(ctx, t, t.Judgement, d.lab.freshJob(t, t.Case))
		if err != nil {
			return nil //nolint:nilerr // the rate so far stands
		}
		if d.Attempts++; sameFailure(t, again) {
			d.Repeats++
		}
	}
	return nil
}

// retestElsewhere runs the reproducer on the other devices. Its time-outs are
// too short to show a hang, so devices that reach them are left out.
func (d *Diagnosis) retestElsewhere(ctx context.Context) error {
	able := *d.lab
	able.Devices = slices.DeleteFunc(slices.Clone(able.Devices), func(other drivers.Device) bool { return cannotShow(other.Info(), d.Finding) != nil })
	if len(able.Devices) < 2 {
		return nil
	}
	c := d.trial.Case
	for _, trial := range able.survey(ctx, c, able.judgeAll(ctx, c), drivers.Job{Timeout: 2 * slowRun}) {
		switch info := trial.Device.Info(); {
		case info.ID == d.Device.ID:
			d.Disputed = trial.Result.Disputed
		case trial.Err == nil && trial.Outcome.Status != drivers.TimedOut:
			d.Elsewhere = append(d.Elsewhere, finding.Retest{
				Device: info, Result: d.resultOf(trial.Trial), Verdict: trial.Result.Verdict, Detail: trial.Result.Message,
			})
		}
	}
	return nil
}

func (d *Diagnosis) resultOf(t Trial) finding.RetestResult {
	switch {
	case sameFailure(d.trial, t):
		return finding.Fails
	case t.Failed():
		return finding.Differs
	case t.Result.Verdict == corpus.OK:
		return finding.Passes
	}
	return finding.Skipped
}
