package diagnose

import (
	"context"
	"slices"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// focus serves a launch of which the reference ran only a sample. It has the groups judged in
// which the devices disagree, or with one device its two optimisation levels, and returns the new rulings.
func (l *Lab) focus(ctx context.Context, exam *Exam, judged []*reference.Ruling) []*reference.Ruling {
	var sampled []*ExamTrial
	var runs [][][][]byte
	for i := range exam.Trials {
		if trial := &exam.Trials[i]; trial.Err == nil && trial.Outcome.Status == drivers.Ran && trial.Judgement.Sampled() {
			sampled, runs = append(sampled, trial), append(runs, trial.Outcome.Buffers)
		}
	}
	if len(sampled) == 0 || slices.ContainsFunc(sampled, (*ExamTrial).Failed) {
		return judged
	}
	if only := sampled[0]; len(sampled) == 1 {
		t, err := l.Run(ctx, only.Device, only.Judgement, optDisableToggled(only.Trial))
		if err == nil && t.Outcome.Status == drivers.Ran {
			runs = append(runs, t.Outcome.Buffers)
		}
	}
	c := reference.Focused(exam.Case, runs...)
	if c == nil {
		return judged
	}
	exam.Case, judged = c, l.judgeAll(ctx, c)
	for i := range exam.Trials {
		exam.Trials[i].Case, exam.Trials[i].Judgement = c, judged[i].Judgement
	}
	l.compare(sampled)
	return judged
}
