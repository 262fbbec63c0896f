package diagnose

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/oracle/inputs"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
	"github.com/clfuzz/clfuzz/triage"
)

// An Exam is one case on the reference and on every device.
type Exam struct {
	Case *corpus.Case
	// Judgement is the reference's, for the device that suits the case best.
	Judgement corpus.Judgement
	Verdict   corpus.Verdict
	Message   string
	// lacking is an extension that the kernel enables or its header requires, and without which alone it is invalid.
	lacking string
	Trials  []ExamTrial
}

// An ExamTrial is one device's part of an Exam.
type ExamTrial struct {
	Trial
	// OptDisable is a failure's verdict with -cl-opt-disable toggled, once TryOptDisable has been called.
	OptDisable corpus.Verdict
	// Err says why the device could not try the case.
	Err error
	// overLimit is set if the launch needs more than the device has.
	overLimit bool
}

// Examine judges c, runs it on every device, and confirms the failures.
// With no device, it gives the reference's verdict for the default target.
func (l *Lab) Examine(ctx context.Context, c *corpus.Case) (*Exam, error) {
	l = l.informed(ctx, c)
	results := l.judgeAll(ctx, c)
	exam := &Exam{Case: c, Trials: l.survey(ctx, c, results, drivers.Job{})}
	results = l.focus(ctx, exam, results)
	l.each(len(exam.Trials), func(i int) {
		trial := &exam.Trials[i]
		trial.overLimit = results[i].Fault != nil && results[i].Fault.Kind == reference.DeviceLimit
		if trial.Err == nil && !trial.overLimit {
			trial.compareLevels(ctx, l)
		}
		if trial.Failed() {
			l.settle(ctx, trial)
		}
	})
	if len(results) == 0 {
		results = append(results, l.judge(ctx, c, corpus.DefaultTarget()))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	exam.Judgement = slices.MinFunc(results, func(a, b *reference.Ruling) int {
		return cmp.Compare(slices.Index(suitability, a.Verdict), slices.Index(suitability, b.Verdict))
	}).Judgement
	exam.conclude()
	return exam, errIfOutOfSpace(exam.Trials)
}

// suitability orders the reference's verdicts for different targets. A kernel
// that needs fp64 is not invalid because one of the devices lacks it.
var suitability = []corpus.Verdict{corpus.OK, corpus.Undefined, corpus.Unsupported, corpus.Invalid}

// judgeAll judges c for each device, once for all the devices that it cannot tell apart.
func (l *Lab) judgeAll(ctx context.Context, c *corpus.Case) []*reference.Ruling {
	keys := make([]string, len(l.Devices))
	for i, d := range l.Devices {
		keys[i] = reference.Key(c, d.Info().Target)
	}
	results := make([]*reference.Ruling, len(keys))
	l.each(len(keys), func(i int) {
		if slices.Index(keys, keys[i]) == i {
			results[i] = l.judge(ctx, c, l.Devices[i].Info().Target)
		}
	})
	for i, key := range keys {
		results[i] = results[slices.Index(keys, key)]
	}
	return results
}

// each calls do for 0 to n-1, Jobs at a time.
func (l *Lab) each(n int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(max(l.Jobs, 1))
	for i := range n {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = group.Wait()
}

// survey runs c once on every device and compares them with one another.
func (l *Lab) survey(ctx context.Context, c *corpus.Case, judged []*reference.Ruling, job drivers.Job) []ExamTrial {
	job.Case = c
	trials := make([]ExamTrial, len(l.Devices))
	l.each(len(trials), func(i int) {
		trial, info := &trials[i], l.Devices[i].Info()
		trial.Trial = Trial{Device: l.Devices[i], Case: c, Judgement: judged[i].Judgement}
		if trial.Err = c.Requires.Admits(info.Target, info.Platform, info.Name); trial.Err == nil {
			trial.Trial, trial.Err = l.Run(ctx, trial.Device, trial.Judgement, job)
		}
		if trial.Err != nil {
			trial.Result = triage.Result{Verdict: corpus.Unsupported, Message: trial.Err.Error()}
		}
	})
	var compared []*ExamTrial
	for i := range trials {
		if trials[i].Err == nil {
			compared = append(compared, &trials[i])
		}
	}
	l.compare(compared)
	return trials
}

func (l *Lab) compare(trials []*ExamTrial) {
	runs := make([]triage.Run, len(trials))
	for i, trial := range trials {
		runs[i] = trial.Run()
	}
	var majority []drivers.Device
	for i, result := range l.Triage.Compare(runs) {
		if trials[i].Result = result; result.Voted && result.Verdict == corpus.OK && runs[i].Outcome.Status == drivers.Ran {
			majority = append(majority, trials[i].Device)
		}
	}
	for _, trial := range trials {
		if trial.Result.Voted && trial.Failed() {
			trial.voters = majority
		}
	}
}

// compareLevels lets the optimisation levels vote, and keeps what the other devices said unless they differ.
func (r *ExamTrial) compareLevels(ctx context.Context, l *Lab) {
	if t, err := l.compareLevels(ctx, r.Trial); err == nil && t.byLevels {
		if said := r.Result.Message; !t.Failed() && !strings.HasPrefix(r.Judgement.Message, said) {
			t.Result.Message += "; " + said
		}
		r.Trial = t
	}
}

// settle confirms a trial's failure.
func (l *Lab) settle(ctx context.Context, trial *ExamTrial) {
	disputed := trial.Result.Disputed
	if trial.Trial, trial.Err = l.Confirm(ctx, trial.Trial); trial.Err != nil {
		trial.Result = triage.Result{Verdict: corpus.Unsupported, Message: "a failure could not be confirmed: " + trial.Err.Error()}
	}
	if trial.Failed() {
		trial.Result.Disputed = disputed
	}
}

var enabledExtension = regexp.MustCompile(`EXTENSION\s+(cl_\w+)\s*:\s*enable`)

// excuseLack clears a kernel that says which extension it needs, if the devices lack that and nothing else is wrong.
func (e *Exam) excuseLack() {
	if e.Judgement.Verdict != corpus.Invalid || e.Judgement.WellTyped {
		return
	}
	named := slices.Clone(e.Case.Requires.Extensions)
	for _, m := range enabledExtension.FindAllStringSubmatch(e.Case.Source, -1) {
		named = append(named, m[1])
	}
	for _, extension := range named {
		if len(e.Trials) > 0 && strings.Contains(e.Judgement.Message, extension) {
			if reference.Load(e.Case, corpus.DefaultTarget(), reference.Options{}).WellTyped {
				e.lacking, e.Judgement.Verdict = extension, corpus.Unsupported
			}
			return
		}
	}
}

func (e *Exam) conclude() {
	e.excuseLack()
	results := make([]triage.Result, len(e.Trials))
	for i := range e.Trials {
		trial := &e.Trials[i]
		if trial.Result.Verdict == corpus.Invalid && (e.Judgement.WellTyped || e.lacking != "") && !trial.Judgement.WellTyped {
			trial.Result.Verdict = corpus.Unsupported
		}
		results[i] = trial.Result
	}
	e.Verdict = triage.Overall(e.Judgement, results)
	if e.Verdict == corpus.OK && (len(inputs.LeftOut(e.Case)) > 0 || e.refusedByAll()) {
		e.Verdict = corpus.Unsupported
	}
	e.Message = e.explain()
}

var failureOrder = corpus.CompilerFaults()

// refusedByAll reports whether some device refused the program or failed in a later stage, and none took it.
func (e *Exam) refusedByAll() bool {
	refused := func(r ExamTrial) bool {
		return (r.Outcome.Status == drivers.Refused || r.Outcome.Stage != drivers.StageCompiler) && r.Result.Verdict == corpus.Unsupported
	}
	return slices.ContainsFunc(e.Trials, refused) && !slices.ContainsFunc(e.Trials, func(r ExamTrial) bool { return r.Result.Verdict != corpus.Unsupported })
}

// Failures lists the confirmed failures in the contract's order of verdicts,
// the quickest device first.
func (e *Exam) Failures() []Trial {
	var failures []Trial
	for _, trial := range e.Trials {
		if trial.Failed() {
			failures = append(failures, trial.Trial)
		}
	}
	slices.SortStableFunc(failures, func(a, b Trial) int {
		return cmp.Or(
			cmp.Compare(slices.Index(failureOrder, a.Result.Verdict), slices.Index(failureOrder, b.Result.Verdict)),
			cmp.Compare(a.Outcome.CPU, b.Outcome.CPU))
	})
	return failures
}
