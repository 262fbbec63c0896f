package diagnose

import (
	"context"
	"regexp"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/triage"
)

const noContraction = "#pragma OPENCL FP_CONTRACT OFF"

var (
	floatingPoint      = regexp.MustCompile(`\b(float|double)|\d\.\d`)
	decidesContraction = regexp.MustCompile(`FP_CONTRACT\s+OFF`)
)

// excuse clears a confirmed failure that one more run shows to be no compiler's bug.
func (l *Lab) excuse(ctx context.Context, t Trial) (Trial, error) {
	if t.Result.Verdict == corpus.RejectsValid {
		return l.excuseSetUp(ctx, t)
	}
	return l.excuseContraction(ctx, t)
}

const trivialKernel = "kernel void k(global int *o) { o[0] = 1; }\n"

// excuseSetUp clears a refusal that a trivial kernel gets too, as from a command that lacks a flag.
func (l *Lab) excuseSetUp(ctx context.Context, t Trial) (Trial, error) {
	trivial := &corpus.Case{Source: trivialKernel, Options: t.Case.Options}
	again, err := l.Try(ctx, t.Device, trivial)
	if err == nil && again.Outcome.Status == drivers.Refused {
		t.Repeats = 0
		t.Result = triage.Result{Verdict: corpus.Unsupported, Message: "it refuses even a trivial kernel, so check its command and options: " + t.Result.Title}
	}
	return t, err
}

// excuseContraction clears a wrong answer that goes away when contraction is
// switched off. The reference, like C, lets a*b+c be fused within one
// expression; NVIDIA's compiler, like GCC, fuses across statements too, and a
// kernel that has not forbidden contraction has no quarrel with that.
func (l *Lab) excuseContraction(ctx context.Context, t Trial) (Trial, error) {
	source := t.Case.Source
	if t.Result.Verdict != corpus.WrongCode || t.Judgement.Verdict != corpus.OK ||
		!floatingPoint.MatchString(source) || decidesContraction.MatchString(source) {
		return t, nil
	}
	strict := *t.Case
	strict.Source = noContraction + "\n" + source
	// The original's judgement holds: it allows whatever the strict kernel may give.
	again, err := l.Run(ctx, t.Device, t.Judgement, drivers.Job{Case: &strict, Timeout: quickLimit(t)})
	if err == nil && again.Result.Verdict == corpus.OK {
		t.Repeats = 0
		t.Result = triage.Result{Verdict: corpus.OK, Message: "it fuses a*b+c across statements; " + noContraction + " stops that"}
	}
	return t, err
}
