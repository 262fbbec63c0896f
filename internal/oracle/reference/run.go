package reference

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/interp"
)

// A Trace says what ran, and with which values.
type Trace = interp.Trace

// A Ruling is a judgement, with what tools need to act on it.
type Ruling struct {
	corpus.Judgement
	Program *Program
	// Fault is set if a run, as opposed to the front end, gave a verdict other than OK.
	Fault *Fault
	// Stray is set if a pointer left an argument's memory, which is only a warning.
	Stray *Fault
	// Trace is set with Options.Trace. It covers all tests, as far as they got.
	Trace *Trace
	// Steps is what the costliest test spent.
	Steps int64
}

// Run judges the tests. It may be called again with others, but not concurrently.
func (p *Program) Run(ctx context.Context, tests []corpus.Test) *Ruling {
	r := &Ruling{Judgement: p.Judgement, Program: p}
	r.Warnings = slices.Clone(r.Warnings)
	if p.options.Trace {
		r.Trace = &Trace{}
	}
	if p.Verdict != corpus.OK {
		return r
	}
	s := session{Program: p, result: r}
	for i, test := range tests {
		outputs, f := s.judge(ctx, test, p.focus[i])
		r.Outputs = append(r.Outputs, outputs)
		if f == nil {
			continue
		}
		verdict := verdictOf(f.Kind)
		// What cannot be judged does not hide a later test's fault.
		if r.Fault == nil || verdict != corpus.Unsupported {
			r.Fault = &Fault{Kind: f.Kind, Test: i, Node: f.Node, Related: relatedNodes(f), Arg: f.Arg, Reach: f.Reach, Dimension: f.Dimension}
			r.Verdict, r.Message = verdict, p.message(f)+whichTest(tests, i)
			r.MayDiffer = verdict == corpus.Unsupported
		}
		if r.Verdict.BlamesKernel() || f.Kind == Budget || f.Kind == Canceled {
			break
		}
	}
	if r.Fault != nil {
		r.Outputs, r.Printed = nil, nil
	}
	return r
}

func whichTest(tests []corpus.Test, i int) string {
	switch {
	case len(tests) == 1:
		return ""
	case tests[i].Name == "":
		return fmt.Sprintf("\nin test %d", i+1)
	}
	return fmt.Sprintf("\nin test %d, %q", i+1, tests[i].Name)
}

// A session is one call of Run.
type session struct {
	*Program
	result   *Ruling
	stateful bool // an earlier test may have changed program-scope variables
}

func (s *session) judge(ctx context.Context, test corpus.Test, focus []interp.Place) (outputs []corpus.Output, fault *interp.Fault) {
	var err error
	defer func() {
		if err != nil {
			fault = interp.Faultf(Internal, nil, "%v", err)
		}
	}()
	defer survive(&err)
	k, fault := s.findKernel(test.Kernel)
	if fault != nil {
		return nil, fault
	}
	t := trial{session: s, kernel: k, test: test}
	out := t.launch(ctx, focus)
	s.result.Iterations, s.result.Steps = max(s.result.Iterations, out.Iterations), max(s.result.Steps, out.Steps)
	if out.Fault != nil {
		return nil, out.Fault
	}
	if f := out.Stray; f != nil {
		s.result.Stray = &Fault{Kind: f.Kind, Node: f.Node, Arg: f.Arg, Reach: f.Reach}
	}
	s.result.GroupsRun, s.result.Groups = s.result.GroupsRun+out.Covered, s.result.Groups+out.Groups
	s.result.Spins = s.result.Spins || out.Spins
	if s.notePrinted(out); out.Printout.Unknown != nil {
		out.Warnings = append(out.Warnings, *out.Printout.Unknown)
	}
	for _, w := range out.Warnings {
		if text := s.describe(w); !slices.Contains(s.result.Warnings, text) {
			s.result.Warnings = append(s.result.Warnings, text)
		}
	}
	if limit := s.target.MaxIterations; limit > 0 && out.Iterations > limit {
		return nil, interp.Faultf(DeviceLimit, nil, "a work-item makes %d loop iterations, and the device leaves loops after %d", out.Iterations, limit)
	}
	outputs = outputsOf(test, out.Buffers)
	return outputs, t.checkWant(outputs)
}

func (t trial) launch(ctx context.Context, focus []interp.Place) interp.Outcome {
	k := t.kernel
	l, fault := t.indexSpace(k, t.test.Launch)
	if fault == nil {
		l.Args, fault = k.arguments(t.test)
	}
	if fault == nil && t.checked.Unmodelled != "" {
		fault = interp.Faultf(NotModelled, nil, "%s", t.checked.Unmodelled)
	}
	if t.code = t.compiled[k.Func]; fault == nil && t.code == nil {
		t.code, fault = t.runnable.Compile(k.Func)
		t.compiled[k.Func] = t.code
	}
	if fault != nil {
		return interp.Outcome{Fault: fault}
	}
	if t.code.KeepsState() && t.stateful {
		return interp.Outcome{Fault: interp.Faultf(NotModelled, nil, "several tests use program-scope variables, so each may see what the last one left")}
	}
	t.stateful = t.stateful || t.code.KeepsState()
	l.MaxSteps, l.MaxMemory, l.Trace = cmp.Or(t.options.MaxSteps, DefaultSteps), cmp.Or(t.options.MaxMemory, DefaultMemory), t.result.Trace
	l.Workers, l.Sample, l.Focus, l.Progress = runtime.GOMAXPROCS(0), t.options.Sample, focus, t.options.Progress
	out := t.runAtAnyLocalSize(ctx, l)
	if out.Fault == nil {
		out.Fault = t.checkMemory(k, t.code, l)
	}
	return out
}
