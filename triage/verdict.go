package triage

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
)

const maxMismatches = 64

// A Run is one case on one device, with what the reference said of it for that device's Target.
type Run struct {
	Case      *corpus.Case
	Judgement corpus.Judgement
	Device    drivers.Info
	Outcome   drivers.Outcome
}

// A Result says whose fault a Run is.
type Result struct {
	Verdict corpus.Verdict `json:"verdict"`
	// Identity is zero unless the verdict blames the compiler.
	Identity
	// Message is one line on why.
	Message string `json:"message,omitempty"`
	// Mismatches are the first wrong values.
	Mismatches []corpus.Mismatch `json:"mismatches,omitempty"`
	// Voted is set if the verdict rests on other devices, not on the reference.
	// Majority then holds their outputs, as Judgement.Outputs would.
	Voted    bool              `json:"voted,omitempty"`
	Majority [][]corpus.Output `json:"-"`
	// Disputed is set if three families agree with each other, and none with the reference.
	Disputed bool `json:"disputed,omitempty"`
}

// Evidence returns what there is to keep of a run that has the given verdict.
func (run Run) Evidence(kind corpus.Verdict) Evidence {
	e := Evidence{Kind: kind, Family: run.Device.Family, Outcome: run.Outcome, Library: run.Device.Linked(run.Case.Variant)}
	if kind == corpus.AcceptsInvalid {
		e.Reason = run.Judgement.Message
	}
	return e
}

// Judge compares one device with the reference. If the compiler is not at
// fault, a kernel that is invalid, undefined or not judged keeps that verdict.
func (r *Rules) Judge(run Run) Result {
	j := judge{r, run, newTrace(run.Outcome)}
	result := j.result()
	if result.Verdict.BlamesCompiler() {
		result.Identity = r.sign(run.Evidence(result.Verdict), j.trace)
		result.Message = cmp.Or(result.Message, result.Title)
	}
	return result
}

type judge struct {
	rules *Rules
	Run
	trace *trace
}

func (j judge) find(classes ...class) *match {
	return j.rules.find(j.trace.log, j.Device.Family, classes...)
}

// asJudged passes on the reference's verdict.
func (j judge) asJudged() Result {
	reason, _, _ := strings.Cut(j.Judgement.Message, "\n")
	return Result{Verdict: cmp.Or(j.Judgement.Verdict, corpus.Unsupported), Message: reason}
}

// excused is the result of a failure that is not the compiler's.
func (j judge) excused(why string) Result {
	if j.Judgement.Verdict.BlamesKernel() {
		return j.asJudged()
	}
	return Result{Verdict: corpus.Unsupported, Message: why}
}

// outsideSignals come from another process or from a resource limit.
var outsideSignals = []string{"SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGPIPE", "SIGXCPU", "SIGXFSZ"}

func (j judge) result() Result {
	o := j.Outcome
	switch {
	case o.Stage == drivers.StageVerifier:
		return j.verified()
	case o.Stage == drivers.StageRunner:
		return j.ranOutput()
	case o.Status == drivers.Ran || o.Status == drivers.Built:
		return j.survived()
	}
	if o.Status == drivers.Limited || slices.Contains(outsideSignals, o.Signal) || o.Code == 128+9 || o.Code == 128+15 {
		return j.excused("stopped by a resource limit or from outside")
	}
	if m := j.find(nobody); m != nil && !j.refusesOwnFunction() {
		return j.excused(m.heading())
	}
	switch {
	case j.checksItself() && ownCheck.MatchString(j.trace.log.exact):
		return Result{Verdict: corpus.InvalidOutput}
	case j.checksItself() && o.Status == drivers.TimedOut:
		return j.excused("it ran out of time with LLVM's verifiers on, which can take far longer than the compiler")
	case j.find(fatal) != nil:
		return Result{Verdict: corpus.Crash}
	case o.Status == drivers.TimedOut:
		return j.ended(corpus.Hang)
	case o.Status == drivers.Died || o.Fault || shellSignals[o.Code] != "" || j.find(corruption, death) != nil:
		return j.ended(corpus.Crash)
	}
	return j.refused()
}

// ended judges a death or a hang that no message explains. Once a kernel runs,
// only the reference can say that the kernel is not the cause.
func (j judge) ended(kind corpus.Verdict) Result {
	compiling := j.Outcome.Phase == drivers.PhaseRun && j.trace.stack().inCompiler() && j.find(corruption) == nil
	if j.trace.running() && j.Judgement.Verdict != corpus.OK && !compiling {
		return j.excused("the run failed, but nothing shows that the kernel is not the cause")
	}
	if j.trace.running() && j.Judgement.Spins && kind == corpus.Hang && !compiling {
		return j.excused("work-items wait for one another, and a device need not let them all go on")
	}
	return Result{Verdict: kind}
}

// survived judges a job that ended as if all were well.
func (j judge) survived() Result {
	if m := j.find(fatal, corruption); m != nil && !j.printedByKernel(m) && j.find(nobody) == nil {
		if m.class == fatal || j.Outcome.Status == drivers.Built || j.Judgement.Verdict == corpus.OK {
			return Result{Verdict: corpus.Crash}
		}
	}
	switch {
	case j.Judgement.Verdict == corpus.Invalid && j.Judgement.MustReject && j.sameProgram():
		return Result{Verdict: corpus.AcceptsInvalid}
	case j.Outcome.Status == drivers.Built && j.Device.RunsCase(j.Case):
		return Result{Verdict: corpus.NotRun, Message: "built, but not run"}
	case j.Outcome.Status == drivers.Built || j.Judgement.Verdict != corpus.OK:
		return j.asJudged()
	}
	return j.answered()
}

// answered compares a run's buffers with the reference's.
func (j judge) answered() Result {
	wrong := mismatches(j.Judgement.Outputs, j.Outcome.Buffers)
	message := j.misprinted(j.Outcome)
	if len(wrong) > 0 {
		message = wrong[0].String()
	}
	if message == "" {
		return Result{Verdict: corpus.OK}
	}
	if why := j.outOfReach(); why != "" {
		return j.excused(why)
	}
	if limit := j.Device.Target.MaxIterations; limit > 0 && (j.Judgement.Iterations > limit || j.Judgement.Spins) {
		return j.excused(fmt.Sprintf("the device leaves loops after %d iterations", limit))
	}
	return Result{Verdict: corpus.WrongCode, Message: message, Mismatches: wrong}
}

// misprinted says what the kernel's printf left out. A log that is long may have lost its middle.
func (run Run) misprinted(o drivers.Outcome) string {
	const longLog = 32 << 10
	for _, p := range run.Judgement.Printed {
		if lack := p.Lacks(o.Log); lack != "" && len(o.Log) < longLog {
			return lack
		}
	}
	return ""
}

// printedByKernel reports whether a message may be the output of the kernel's own printf.
func (j judge) printedByKernel(m *match) bool {
	const enough = 10
	text := m.log[m.at[0]:m.at[1]]
	return j.Outcome.Status == drivers.Ran && strings.Contains(j.Case.Source, "printf") && strings.Contains(j.Case.Source, text[:min(len(text), enough)])
}

// outOfReach says why the device never promised to handle the case, if it did not.
func (j judge) outOfReach() string {
	t := j.Device.Target
	if err := j.Case.Requires.Admits(t, j.Device.Platform, j.Device.Name); err != nil {
		return oneLine(err.Error())
	}
	if v := corpus.LanguageVersion(j.Case.Options); len(t.Versions) > 0 && !slices.Contains(t.Versions, v) && v != 120 {
		return "the device does not claim this version of OpenCL C"
	}
	own := j.Device.OwnOptions()
	if slices.ContainsFunc(own, corpus.IsStd) && corpus.LanguageVersion(own) != corpus.LanguageVersion(j.Case.Options) {
		return "the command asks for another version of OpenCL C than the case"
	}
	given := slices.Concat(own, []string{corpus.DefaultStd, corpus.OptDisable})
	if !j.Device.TakesOptions() && slices.ContainsFunc(j.Case.Options, func(o string) bool { return !slices.Contains(given, o) }) {
		return "the command has no {options}, so it never got the case's build options"
	}
	return ""
}

// sameProgram reports whether the compiler surely read the program that the reference did.
func (j judge) sameProgram() bool {
	options := corpus.WithDefaultStd(j.Case.Options)
	return j.outOfReach() == "" && !slices.Contains(j.Device.Command, "-include") &&
		!slices.ContainsFunc(j.Device.OwnOptions(), func(o string) bool { return !slices.Contains(options, o) })
}

// buildErrors are the OpenCL errors by which a runtime refuses a program, and not a call's other arguments.
var buildErrors = []int{-11, -15, -17, -45, -46, -47}

func (j judge) refused() Result {
	o := j.Outcome
	said := j.trace.refusalName(j.find(internal, diagnostic), "").title
	if why := j.outOfReach(); why != "" {
		return j.excused(why)
	}
	switch {
	case o.Code < 0 && !slices.Contains(buildErrors, o.Code), o.Phase != drivers.PhaseBuild && j.Judgement.Verdict != corpus.OK && j.find(internal) == nil:
		return j.excused(cmp.Or(tidy(lastLine(o.Log)), said))
	case o.Code == 126 || o.Code == 127:
		return j.excused("the command could not be started: " + said)
	case j.Judgement.Verdict == corpus.Invalid:
		return j.asJudged()
	case j.Case.ExpectBuildFail:
		return Result{Verdict: corpus.OK, Message: "refused, as the header expects: " + said}
	case slices.Contains(j.Case.Options, "-Werror"):
		return j.excused("refused under -Werror: " + said)
	case j.Judgement.Portable || j.failedInside() || j.refusesOwnFunction():
		return Result{Verdict: corpus.RejectsValid}
	}
	return j.excused("refused, and nothing shows that it must be accepted: " + said)
}

var unsupportedCall = regexp.MustCompile(`unsupported call to function (\w+)`)

// refusesOwnFunction reports whether a back end cannot call a function that the program
// defines. If the function is a built-in, it is only that a library is missing.
func (j judge) refusesOwnFunction() bool {
	m := unsupportedCall.FindStringSubmatch(j.Outcome.Log)
	return m != nil && j.Judgement.WellTyped && regexp.MustCompile(`\b`+m[1]+`\s*\([^;{}]*\)\s*\{`).MatchString(j.Case.Source) && !builtins.Known(m[1])
}

// failedInside reports whether the compiler choked on its own output. With inline assembly, that may be the user's.
func (j judge) failedInside() bool {
	m := j.find(internal, diagnostic)
	return m != nil && m.class == internal && !strings.Contains(j.Case.Source, "asm")
}

func lastLine(log string) string {
	log = strings.TrimSpace(log)
	return log[strings.LastIndexByte(log, '\n')+1:]
}

// mismatches compares the buffers that a device gave back, up to maxMismatches.
func mismatches(outputs [][]corpus.Output, buffers [][][]byte) []corpus.Mismatch {
	var all []corpus.Mismatch
	for test := range min(len(outputs), len(buffers)) {
		for _, want := range outputs[test] {
			if want.Arg >= len(buffers[test]) || buffers[test][want.Arg] == nil {
				continue
			}
			for _, m := range want.Compare(buffers[test][want.Arg]) {
				m.Test = test
				if all = append(all, m); len(all) == maxMismatches {
					return all
				}
			}
		}
	}
	return all
}

// Overall is the verdict on a case: a compiler's if any device has one, else the
// kernel's. Where the reference could not judge, a vote can still find it OK.
func Overall(j corpus.Judgement, results []Result) corpus.Verdict {
	for _, v := range corpus.CompilerFaults() {
		if slices.ContainsFunc(results, func(r Result) bool { return r.Verdict == v }) {
			return v
		}
	}
	if j.Verdict == corpus.Unsupported && slices.ContainsFunc(results, func(r Result) bool { return r.Voted }) {
		return corpus.OK
	}
	return j.Verdict
}
