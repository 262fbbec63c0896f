package diagnose

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/triage"
)

const noContraction = "#pragma OPENCL FP_CONTRACT OFF"

var (
	floatingPoint      = regexp.MustCompile(`\b(float|double)|\d\.\d`)
	decidesContraction = regexp.MustCompile(`FP_CONTRACT\s+OFF`)
	condition          = regexp.MustCompile(`(?m)^\s*#\s*(el)?if(.*\\\r?\n)*.*`)
	sourceError        = regexp.MustCompile(`:\d+:\d+: error: `)
	extensionName      = regexp.MustCompile(`\bcl_[a-z]+_\w+`)
)

// ruleOutFalseAlarm clears a confirmed failure that one more run shows to be no compiler's bug.
func (l *Lab) ruleOutFalseAlarm(ctx context.Context, t Trial) (Trial, error) {
	t, err := l.ruleOutMacros(ctx, t)
	if err != nil {
		return t, err
	}
	if t.Result.Verdict == corpus.RejectsValid || t.Outcome.Stage == drivers.StageVerifier {
		if t, err = l.ruleOutSetUp(ctx, t); err != nil {
			return t, err
		}
		return l.ruleOutProcessor(ctx, t)
	}
	return l.ruleOutContraction(ctx, t)
}

// acquit replaces a failure by a verdict that blames no compiler.
func (t *Trial) acquit(verdict corpus.Verdict, why string) {
	t.Repeats, t.Result = 0, triage.Result{Verdict: verdict, Message: why}
}

const trivialKernel = "kernel void k(global int *o) { o[0] = 1; }\n"

// ruleOutMacros clears a failure in a kernel that tests an extension's macro, if
// the macro disagrees with what the device claims: the reference has then judged
// other code than the compiler saw. Oclgrind defines cl_khr_fp16 and does not claim it.
func (l *Lab) ruleOutMacros(ctx context.Context, t Trial) (Trial, error) {
	if t.Result.Verdict == corpus.Crash {
		return t, nil
	}
	names := extensionName.FindAllString(strings.Join(condition.FindAllString(t.Case.Source, -1), "\n"), -1)
	if len(names) == 0 {
		return t, nil
	}
	const marker = "disagrees_"
	var probe strings.Builder
	for _, name := range names {
		test := "ifdef"
		if t.Device.Info().Target.Has(name) {
			test = "ifndef"
		}
		fmt.Fprintf(&probe, "#%s %s\n#error %s%[2]s;\n#endif\n", test, name, marker)
	}
	again, err := l.Try(ctx, t.Device, &corpus.Case{Source: probe.String() + trivialKernel, Options: t.Case.Options, Variant: t.Case.Variant})
	if i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(again.Outcome.Log, marker+name+";") }); i >= 0 {
		t.acquit(corpus.Unsupported, "its macro "+names[i]+" disagrees with its list of extensions, so it compiles other code than was judged")
	}
	return t, err
}

// ruleOutSetUp clears a refusal that a trivial kernel gets too, as from a command that lacks a flag or a verifier that is too old.
func (l *Lab) ruleOutSetUp(ctx context.Context, t Trial) (Trial, error) {
	trivial := &corpus.Case{Source: trivialKernel, Options: t.Case.Options, Variant: t.Case.Variant}
	again, err := l.Try(ctx, t.Device, trivial)
	if err == nil && again.Outcome.Status == drivers.Refused {
		t.acquit(corpus.Unsupported, "it refuses even a trivial kernel, so check its command and options: "+t.Result.Title)
	}
	return t, err
}

// ruleOutProcessor clears a front end's refusal that the default processor does not share.
// The device's extensions are that one's, and another may lack some of them.
func (l *Lab) ruleOutProcessor(ctx context.Context, t Trial) (Trial, error) {
	info := t.Device.Info()
	n := slices.IndexFunc(info.Axes, func(a drivers.Axis) bool { return a.Name == drivers.ProcessorAxis })
	if n < 0 || t.Result.Verdict != corpus.RejectsValid || !sourceError.MatchString(t.Outcome.Log) {
		return t, nil
	}
	usual := withVariant(t.Case, info.With(t.Case.Variant, n, info.Axes[n].Choices[0]))
	again, err := l.Run(ctx, t.Device, t.Judgement, drivers.Job{Case: usual, BuildOnly: true})
	if err == nil && again.Outcome.Status == drivers.Built {
		t.acquit(corpus.Unsupported, info.Chosen(t.Case.Variant)[n].Name+" may lack what the kernel uses: "+t.Result.Title)
	}
	return t, err
}

// ruleOutContraction clears a wrong answer that goes away when contraction is
// switched off. The reference, like C, lets a*b+c be fused within one
// expression; NVIDIA's compiler, like GCC, fuses across statements too, and a
// kernel that has not forbidden contraction has no quarrel with that.
func (l *Lab) ruleOutContraction(ctx context.Context, t Trial) (Trial, error) {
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
		t.acquit(corpus.OK, "it fuses a*b+c across statements; "+noContraction+" stops that")
	}
	return t, err
}
