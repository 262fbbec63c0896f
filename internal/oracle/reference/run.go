package reference

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/interp"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// A Trace says what ran, and with which values.
type Trace = interp.Trace

// A Result is a judgement, with what tools need to act on it.
type Result struct {
	corpus.Judgement
	Program *Program
	// Fault is set if a run, as opposed to the front end, gave a verdict other than OK.
	Fault *Fault
	// Trace is set with Options.Trace. It covers all tests, as far as they got.
	Trace *Trace
	// Steps is what the costliest test spent.
	Steps int64
}

// Run judges the tests. It may be called again with others, but not concurrently.
func (p *Program) Run(ctx context.Context, tests []corpus.Test) *Result {
	r := &Result{Judgement: p.Judgement, Program: p}
	r.Warnings = slices.Clone(r.Warnings)
	if p.options.Trace {
		r.Trace = &Trace{}
	}
	if p.Verdict != corpus.OK {
		return r
	}
	s := session{Program: p, result: r}
	for i, test := range tests {
		outputs, f := s.judge(ctx, test)
		r.Outputs = append(r.Outputs, outputs)
		if f == nil {
			continue
		}
		verdict := verdictOf(f.Kind)
		if s.madeUp != nil && verdict == corpus.Undefined {
			verdict = corpus.Unsupported
			f.Related = append(f.Related, interp.Note{Node: s.madeUp, Text: "images are not modelled, so that was found with every pixel read as ones"})
		}
		// What cannot be judged does not hide a later test's fault.
		if r.Fault == nil || r.Fault.Kind == Pixels && f.Kind != Pixels || verdict != corpus.Unsupported {
			r.Fault = &Fault{Kind: f.Kind, Test: i, Node: f.Node, Related: relatedNodes(f), Arg: f.Arg, Reach: f.Reach}
			r.Verdict, r.Message = verdict, p.message(f)+whichTest(tests, i)
			r.MayDiffer = verdict == corpus.Unsupported && f.Kind != Pixels
		}
		if r.Verdict.BlamesKernel() || f.Kind == Budget || f.Kind == Canceled {
			break
		}
	}
	if r.Fault != nil {
		r.Outputs = nil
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
	result   *Result
	stateful bool        // an earlier test may have changed program-scope variables
	madeUp   syntax.Node // the last test's first read of an image
}

func (s *session) judge(ctx context.Context, test corpus.Test) (outputs []corpus.Output, fault *interp.Fault) {
	var err error
	defer func() {
		if err != nil {
			fault = interp.Faultf(Internal, nil, "%v", err)
		}
	}()
	defer survive(&err)
	s.madeUp = nil
	k, fault := s.findKernel(test.Kernel)
	if fault != nil {
		return nil, fault
	}
	out := s.launch(ctx, k, test)
	s.result.Iterations, s.result.Steps = max(s.result.Iterations, out.Iterations), max(s.result.Steps, out.Steps)
	if s.madeUp = out.MadeUp; out.Fault != nil {
		return nil, out.Fault
	}
	for _, w := range out.Warnings {
		if text := s.describe(w); !slices.Contains(s.result.Warnings, text) {
			s.result.Warnings = append(s.result.Warnings, text)
		}
	}
	if limit := s.target.MaxIterations; limit > 0 && out.Iterations > limit {
		return nil, interp.Faultf(DeviceLimit, nil, "a work-item makes %d loop iterations, and the device leaves loops after %d", out.Iterations, limit)
	}
	if i := slices.IndexFunc(test.Args, func(a corpus.Arg) bool { return a.Kind == corpus.Image }); i >= 0 {
		return nil, interp.Faultf(Pixels, k.Func.Decl.Derived[0].Params[i], "the reference does not model images")
	}
	outputs = outputsOf(test, out.Buffers)
	if !s.options.IgnoreWant {
		fault = checkWant(test, outputs)
	}
	return outputs, fault
}

func (s *session) launch(ctx context.Context, k Kernel, test corpus.Test) interp.Outcome {
	l, fault := s.indexSpace(k, test.Launch)
	if fault == nil {
		l.Args, fault = k.arguments(test.Args)
	}
	if fault == nil && s.checked.Unmodelled != "" {
		fault = interp.Faultf(NotModelled, nil, "%s", s.checked.Unmodelled)
	}
	code := s.compiled[k.Func]
	if fault == nil && code == nil {
		code, fault = interp.Compile(s.checked, k.Func, s.mode)
		s.compiled[k.Func] = code
	}
	if fault != nil {
		return interp.Outcome{Fault: fault}
	}
	if code.KeepsState() && s.stateful {
		return interp.Outcome{Fault: interp.Faultf(NotModelled, nil, "several tests use program-scope variables, so each may see what the last one left")}
	}
	s.stateful = s.stateful || code.KeepsState()
	l.MaxSteps, l.MaxMemory, l.Trace = cmp.Or(s.options.MaxSteps, defaultSteps), cmp.Or(s.options.MaxMemory, defaultMemory), s.result.Trace
	out := s.runAtAnySize(ctx, code, l)
	if out.Fault == nil {
		out.Fault = s.checkMemory(k, code, l)
	}
	return out
}

// runAtAnySize runs a kernel, with each local size that the driver may pick if that is left to it.
func (s *session) runAtAnySize(ctx context.Context, code *interp.Kernel, l interp.Launch) interp.Outcome {
	if l.Local != [3]int{} {
		return code.Run(ctx, l)
	}
	if l.Local = [3]int{1, 1, 1}; !code.UsesGroups() {
		return code.Run(ctx, l)
	}
	const advice = "the local size is left to the driver; give one"
	sizes, all := localSizes(l.Global, s.target)
	var first interp.Outcome
	for i, size := range sizes {
		l.Local = size
		out := code.Run(ctx, l)
		if i == 0 {
			first, l.Trace = out, nil
		}
		first.Iterations, first.Steps = max(first.Iterations, out.Iterations), max(first.Steps, out.Steps)
		if out.Fault != nil {
			out.Fault.Related = append(out.Fault.Related, interp.Note{Text: fmt.Sprintf("this is with a local size of %v: %s", size[:l.Dims], advice)})
			return out
		}
		if !first.Agrees(out) {
			first.Fault = interp.Faultf(Ambiguous, nil, "the output differs between the local sizes %v and %v, and %s", sizes[0][:l.Dims], size[:l.Dims], advice)
			return first
		}
	}
	if !all {
		first.Warnings = append(first.Warnings, interp.Note{Text: fmt.Sprintf("%d local sizes agree, but there are others, and %s", len(sizes), advice)})
	}
	return first
}
