// Package diagnose takes one case to real devices: it runs it, confirms a
// failure, reduces it, analyses it and files the finding. Every command reaches
// the store through its Filer.
package diagnose

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/oracle/inputs"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
	"github.com/clfuzz/clfuzz/triage"
)

// A Lab is a set of devices and the terms on which they are used.
// Its methods may be called from several goroutines.
type Lab struct {
	Devices []drivers.Device
	// Jobs is how many compilers one call may run at once.
	Jobs int
	// Timeout bounds a run; zero follows each device's measured speed.
	Timeout time.Duration
	// Patience is how long a hang is given before it counts; zero is a minute.
	Patience time.Duration
	// RunUnchecked lets a GPU run what the reference has not shown to be defined.
	RunUnchecked bool
	Triage       *triage.Rules
	// Reference has the limits within which cases are judged.
	Reference reference.Options

	// faulted, if set, is told of each run that faults a GPU.
	faulted func()
}

// WithFaultLimit returns a lab and a context that ends once that lab has faulted a GPU so many times.
func (l *Lab) WithFaultLimit(ctx context.Context, faults int64) (context.Context, *Lab, context.CancelFunc) {
	ctx, stop := context.WithCancel(ctx)
	var seen atomic.Int64
	limited := *l
	limited.faulted = func() {
		if seen.Add(1) >= faults {
			stop()
		}
	}
	return ctx, &limited, stop
}

// A Trial is one case on one device.
type Trial struct {
	Device    drivers.Device
	Case      *corpus.Case
	Judgement corpus.Judgement
	Outcome   drivers.Outcome
	Result    triage.Result
	// Rate counts fresh processes.
	finding.Rate
	// voters are the devices whose vote the verdict rests on, if it does.
	voters []drivers.Device
	// byLevels is set if the verdict rests on the device's own answer without optimisation.
	byLevels bool
	// warm is set if no fresh process has confirmed it yet.
	warm bool
}

// Failed reports whether the trial shows a fault of the compiler's.
func (t Trial) Failed() bool { return t.Result.Verdict.BlamesCompiler() }

// Run is the trial as triage sees it.
func (t Trial) Run() triage.Run {
	return triage.Run{Case: t.Case, Judgement: t.Judgement, Device: t.Device.Info(), Outcome: t.Outcome}
}

// Finding is a failed trial, or an ordinary compile error, before any analysis.
func (t Trial) Finding() finding.Finding {
	f := finding.Finding{
		Device: t.Device.Info(), Identity: t.Result.Identity, Evidence: t.Run().Evidence(t.Result.Verdict),
		Case: t.Case, Origin: t.Case.Hash(), Mismatches: t.Result.Mismatches,
		Reference: t.Judgement.Verdict, ReferenceMessage: t.Judgement.Message,
		Voted: t.Result.Voted, Disputed: t.Result.Disputed, Rate: t.Rate,
	}
	if f.Kind() == corpus.WrongCode && len(f.Mismatches) == 0 {
		f.Misprint = t.Result.Message
	}
	if !t.Failed() {
		f.Evidence.Kind, f.Identity.Title = corpus.CompileError, t.Result.Message
	}
	if t.Judgement.Verdict == corpus.OK && t.Judgement.Outputs != nil {
		f.Case = t.Case.Clone()
		reference.FillWant(f.Case, t.Judgement)
	}
	return f
}

// Judge asks the reference about c, and does not hold guesses against the kernel.
func Judge(ctx context.Context, c *corpus.Case, target corpus.Target) *reference.Ruling {
	return new(Lab).judge(ctx, c, target)
}

func (l *Lab) judge(ctx context.Context, c *corpus.Case, target corpus.Target) *reference.Ruling {
	options := l.Reference
	options.Sample = true
	result := reference.Judge(ctx, c, target, options)
	if needs := inputs.Needs(c, result); needs != nil {
		result.Verdict, result.MayDiffer, result.Unsuited = corpus.Unsupported, true, true
		result.Message = "no guess of clfuzz's suits it, which may be no fault of the kernel's. It needs " +
			strings.Join(needs, ", ") + ".\n" + result.Message
	}
	return result
}

// Try judges c for d's target, runs it there, and says whose fault the outcome is.
func (l *Lab) Try(ctx context.Context, d drivers.Device, c *corpus.Case) (Trial, error) {
	return l.Run(ctx, d, l.judge(ctx, c, d.Info().Target).Judgement, drivers.Job{Case: c})
}

// Run is Try for a case that has been judged already.
func (l *Lab) Run(ctx context.Context, d drivers.Device, j corpus.Judgement, job drivers.Job) (Trial, error) {
	info := d.Info()
	if info.GPU && (j.Verdict != corpus.OK || j.Spins) && !l.RunUnchecked {
		job.BuildOnly = true
	}
	if job.Timeout == 0 || l.Timeout != 0 && !job.Fresh && l.Timeout < job.Timeout {
		job.Timeout = l.Timeout
	}
	t := Trial{Device: d, Case: job.Case, Judgement: j}
	job.WentWrong = t.Run().WentWrong
	var err error
	if t.Outcome, err = d.Run(ctx, job); err != nil {
		return t, fmt.Errorf("%s: %w", info.ID, err)
	}
	if t.Outcome.Fault && l.faulted != nil {
		l.faulted()
	}
	t.Result = l.Triage.Judge(t.Run())
	return t, nil
}

// rerun runs another job under the terms of t: if t's verdict rests on a vote
// and the reference cannot judge the job's case, the same devices vote again.
func (l *Lab) rerun(ctx context.Context, t Trial, j corpus.Judgement, job drivers.Job) (Trial, error) {
	again, err := l.Run(ctx, t.Device, j, job)
	if err == nil && t.byLevels {
		return l.compareLevels(ctx, again)
	}
	if err != nil || t.voters == nil || j.Verdict != corpus.Unsupported || again.Outcome.Status != drivers.Ran {
		return again, err
	}
	runs := []triage.Run{again.Run()}
	for _, voter := range t.voters {
		vote, err := l.Run(ctx, voter, j, drivers.Job{Case: job.Case})
		if err != nil {
			return again, err
		}
		runs = append(runs, vote.Run())
	}
	again.Result, again.voters = l.Triage.Compare(runs)[0], t.voters
	return again, nil
}
