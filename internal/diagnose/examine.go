package diagnose

import (
	"cmp"
	"context"
	"slices"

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
	Rows      []Row
}

// A Row is one device's part of an Exam.
type Row struct {
	Trial
	// OptDisable is a failure's verdict with -cl-opt-disable toggled, once TryOptDisable has been called.
	OptDisable corpus.Verdict
	// Err says why the device could not try the case.
	Err error
}

// Examine judges c, runs it on every device, and confirms the failures.
// With no device, it gives the reference's verdict for the default target.
func (l *Lab) Examine(ctx context.Context, c *corpus.Case) (*Exam, error) {
	l = l.informed(ctx, c)
	results := l.judgeAll(ctx, c)
	exam := &Exam{Case: c, Rows: l.survey(ctx, c, results, drivers.Job{})}
	l.each(len(exam.Rows), func(i int) {
		if row := &exam.Rows[i]; row.Failed() {
			l.settle(ctx, row)
		}
	})
	if len(results) == 0 {
		results = append(results, Judge(ctx, c, corpus.DefaultTarget()))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	exam.Judgement = slices.MinFunc(results, func(a, b *reference.Ruling) int {
		return cmp.Compare(slices.Index(suitability, a.Verdict), slices.Index(suitability, b.Verdict))
	}).Judgement
	exam.conclude()
	return exam, errIfOutOfSpace(exam.Rows)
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
			results[i] = Judge(ctx, c, l.Devices[i].Info().Target)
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
func (l *Lab) survey(ctx context.Context, c *corpus.Case, judged []*reference.Ruling, job drivers.Job) []Row {
	job.Case = c
	rows := make([]Row, len(l.Devices))
	l.each(len(rows), func(i int) {
		row, info := &rows[i], l.Devices[i].Info()
		row.Trial = Trial{Device: l.Devices[i], Case: c, Judgement: judged[i].Judgement}
		if row.Err = c.Requires.Admits(info.Target, info.Platform, info.Name); row.Err == nil {
			row.Trial, row.Err = l.Run(ctx, row.Device, row.Judgement, job)
		}
		if row.Err != nil {
			row.Result = triage.Result{Verdict: corpus.Unsupported, Message: row.Err.Error()}
		}
	})
	var compared []*Row
	for i := range rows {
		if rows[i].Err == nil {
			compared = append(compared, &rows[i])
		}
	}
	l.compare(compared)
	return rows
}

func (l *Lab) compare(rows []*Row) {
	runs := make([]triage.Run, len(rows))
	for i, row := range rows {
		runs[i] = row.Run()
	}
	var majority []drivers.Device
	for i, result := range l.Triage.Compare(runs) {
		if rows[i].Result = result; result.Voted && result.Verdict == corpus.OK && runs[i].Outcome.Status == drivers.Ran {
			majority = append(majority, rows[i].Device)
		}
	}
	for _, row := range rows {
		if row.Result.Voted && row.Failed() {
			row.voters = majority
		}
	}
}

// settle confirms a row's failure.
func (l *Lab) settle(ctx context.Context, row *Row) {
	disputed := row.Result.Disputed
	if row.Trial, row.Err = l.Confirm(ctx, row.Trial); row.Err != nil {
		row.Result = triage.Result{Verdict: corpus.Unsupported, Message: "a failure could not be confirmed: " + row.Err.Error()}
	}
	if row.Failed() {
		row.Result.Disputed = disputed
	}
}

func (e *Exam) conclude() {
	results := make([]triage.Result, len(e.Rows))
	for i := range e.Rows {
		row := &e.Rows[i]
		if row.Result.Verdict == corpus.Invalid && e.Judgement.WellTyped && !row.Judgement.WellTyped {
			row.Result.Verdict = corpus.Unsupported
		}
		results[i] = row.Result
	}
	e.Verdict = triage.Overall(e.Judgement, results)
	if e.Verdict == corpus.OK && (len(inputs.LeftOut(e.Case)) > 0 || e.refusedByAll()) {
		e.Verdict = corpus.Unsupported
	}
	e.Message = e.explain()
}

var failureOrder = corpus.CompilerFaults()

// refusedByAll reports whether some device refused the program, and none took it.
func (e *Exam) refusedByAll() bool {
	refused := func(r Row) bool { return r.Outcome.Status == drivers.Refused && r.Result.Verdict == corpus.Unsupported }
	return slices.ContainsFunc(e.Rows, refused) && !slices.ContainsFunc(e.Rows, func(r Row) bool { return r.Result.Verdict != corpus.Unsupported })
}

// Failures lists the confirmed failures in the contract's order of verdicts,
// the quickest device first.
func (e *Exam) Failures() []Trial {
	var failures []Trial
	for _, row := range e.Rows {
		if row.Failed() {
			failures = append(failures, row.Trial)
		}
	}
	slices.SortStableFunc(failures, func(a, b Trial) int {
		return cmp.Or(
			cmp.Compare(slices.Index(failureOrder, a.Result.Verdict), slices.Index(failureOrder, b.Result.Verdict)),
			cmp.Compare(a.Outcome.CPU, b.Outcome.CPU))
	})
	return failures
}
