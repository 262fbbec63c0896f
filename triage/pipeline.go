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

// cannotJudge matches a verifier that is older than the output, lacks a library, or fails in itself.
var cannotJudge = regexp.MustCompile(`Invalid SPIR-V binary version|Invalid (capability|opcode|extended instruction import).*|has invalid (header|magic).*version|` +
	`Unsupported \.version.*|Unsupported \.target.*|SM version specified by \.target is higher.*|is not defined for option.*|Unresolved extern.*|` +
	`Traceback \(most recent call last\)|panicked at|(?im:^usage:.*)|[Nn]o such file or directory|file does not exist`)

// verified judges a job that a verifier ended.
func (j judge) verified() Result {
	o := j.Outcome
	said := cannotJudge.FindString(o.Log)
	if m := j.find(nobody, corruption, death); m != nil {
		said = m.heading()
	}
	switch {
	case o.Status != drivers.Refused || o.Code >= 126 && o.Code < 160:
		return j.excused(fmt.Sprintf("the verifier %s %s, so nothing is known of the output", o.Tool, j.howEnded()))
	case said != "":
		return j.excused(fmt.Sprintf("the verifier %s cannot judge the output: %s", o.Tool, tidy(said)))
	case j.Judgement.Verdict == corpus.Invalid:
		return j.asJudged()
	case j.outOfReach() != "":
		return j.excused(j.outOfReach())
	case !j.Judgement.Portable:
		return j.excused(o.Tool + " refuses the output, but nothing shows that the kernel is valid")
	}
	return Result{Verdict: corpus.InvalidOutput}
}

// howEnded says how a verifier or a runner failed.
func (j judge) howEnded() string {
	switch o := j.Outcome; {
	case o.Status == drivers.TimedOut:
		return "ran out of time"
	case o.Status == drivers.Limited:
		return "was stopped by a resource limit or from outside"
	case o.Status == drivers.Died || shellSignals[o.Code] != "":
		return "crashed (" + j.trace.ending() + ")"
	}
	return "failed (" + j.trace.refusalName(j.find(fatal, internal, diagnostic), "").title + ")"
}

var ownCheck = regexp.MustCompile(`\*\*\* Bad machine code: |Broken (module|function) found`)

// checksItself reports whether the command switches on LLVM's own verifiers.
func (j judge) checksItself() bool {
	line := j.Device.CompileLine("", "", nil, j.Case.Variant)
	return slices.Contains(line, "-verify-machineinstrs") || slices.Contains(line, "-fverify-intermediate-code")
}

// WentWrong reports whether code that a runner ran for the case gave a wrong answer, crashed or hung.
// It does not count a failure of the runner's own compiler.
func (run Run) WentWrong(o drivers.Outcome) bool {
	switch {
	case run.Judgement.Verdict != corpus.OK || o.Phase != drivers.PhaseRun:
		return false
	case o.Status == drivers.Ran:
		return len(mismatches(run.Judgement.Outputs, o.Buffers)) > 0 || run.misprinted(o) != ""
	case o.Status == drivers.TimedOut && run.Judgement.Spins:
		return false
	}
	return o.Fault || (o.Status == drivers.Died || o.Status == drivers.TimedOut) && newTrace(o).stack().inKernel()
}

// ranOutput judges a job whose output went to a runner.
func (j judge) ranOutput() Result {
	o := j.Outcome
	result := Result{Verdict: corpus.Crash}
	switch {
	case j.Judgement.Verdict == corpus.Invalid && j.Judgement.MustReject && j.sameProgram():
		return Result{Verdict: corpus.AcceptsInvalid}
	case j.Judgement.Verdict != corpus.OK:
		return j.asJudged()
	case o.Status == drivers.Ran:
		if result = j.answered(); result.Verdict != corpus.WrongCode {
			return result
		}
	case !j.WentWrong(o):
		return j.excused(fmt.Sprintf("the runner %s %s, which shows no fault of the compiler's", o.Tool, j.howEnded()))
	case j.outOfReach() != "":
		return j.excused(j.outOfReach())
	case o.Status == drivers.TimedOut:
		result.Verdict = corpus.Hang
	}
	if why := j.runnersFault(); why != "" {
		return j.excused(why)
	}
	return result
}

// runnersFault says why a run that went wrong is not put down to the compiler. For that,
// the output must go wrong a second time, and a runner must get the same case right from source.
func (j judge) runnersFault() string {
	o := j.Outcome
	if len(o.Controls) == 0 {
		return "it goes wrong on " + o.Tool + ", and no control run shows whose fault that is"
	}
	again := o.Controls[0]
	where := again.Where()
	switch {
	case again.Outcome.Status == drivers.Ran && !j.WentWrong(again.Outcome):
		return fmt.Sprintf("it is the runner: %s gets the output wrong, and %s gets it right", o.Tool, where)
	case !j.WentWrong(again.Outcome):
		return fmt.Sprintf("it goes wrong on %s, and %s cannot run it to show whose fault that is", o.Tool, where)
	case !j.wrongAlike(again.Outcome):
		return fmt.Sprintf("%s and %s get different values wrong, so each may be at fault", o.Tool, where)
	}
	sources := o.Controls[1:]
	switch {
	case slices.ContainsFunc(sources, func(c drivers.Control) bool { return c.Outcome.Status == drivers.Ran && !j.WentWrong(c.Outcome) }):
		return ""
	case len(sources) > 0 && j.WentWrong(sources[0].Outcome):
		return fmt.Sprintf("it is the runner: %s gets it wrong from source too", o.Tool)
	}
	return fmt.Sprintf("it goes wrong on %s, which cannot build the source to show whose fault that is", o.Tool)
}

// wrongAlike reports whether another run that went wrong has a wrong value in the same place, if both have values.
func (j judge) wrongAlike(other drivers.Outcome) bool {
	if j.Outcome.Status != drivers.Ran || other.Status != drivers.Ran {
		return true
	}
	theirs := mismatches(j.Judgement.Outputs, other.Buffers)
	return slices.ContainsFunc(mismatches(j.Judgement.Outputs, j.Outcome.Buffers), func(a corpus.Mismatch) bool {
		return slices.ContainsFunc(theirs, func(b corpus.Mismatch) bool { b.Got = a.Got; return a == b })
	})
}

// functionGroup matches the constructs that stand for several built-in functions.
var functionGroup = regexp.MustCompile(`^(vload|vstore|convert.*|async|atomic)$`)

// suspectLibrary names the linked library if a failure's cure blames a built-in function, whose code is the library's.
func suspectLibrary(e Evidence) string {
	words := strings.Fields(e.Cure)
	if len(words) >= 2 && (words[0] == "expand" || builtins.Known(words[1]) || functionGroup.MatchString(words[1])) {
		return e.Library
	}
	return ""
}

var (
	// verifierMessage finds the text of the first error of spirv-val, of ptxas, or of a tool like them.
	verifierMessage = regexp.MustCompile(`(?im)\b(?:error|fatal) *: *(?:line \d+: )?(.*\S)`)
	// spirvInstruction is the instruction that spirv-val quotes under its message.
	spirvInstruction = regexp.MustCompile(`(?m)^ +(?:%\S+ = )?(Op[A-Z]\w+)`)
	// signedOp matches the instructions that come in a signed and an unsigned form, which one line of a compiler chooses between.
	signedOp = regexp.MustCompile(`\b(?:Op)?[SU](Convert|Div|GreaterThan|LessThan|MulExtended)`)
	// idleConversion matches what is said of a conversion of an integer or a float to its own type.
	idleConversion = regexp.MustCompile(`^Expected .*\bdifferent .*: [SUF]Convert$`)
	spirvID        = regexp.MustCompile(`'?\d+\[%[^\]]*\]'?`)
)

// invalidOutputName names a verifier's refusal by its message, or by LLVM's own.
func (r *Rules) invalidOutputName(e Evidence, t *trace) name {
	if t.Stage != drivers.StageVerifier {
		return t.crashName(r.find(t.log, e.Family, fatal), e.Cure)
	}
	message, _, _ := strings.Cut(strings.TrimSpace(t.log.exact), "\n")
	if m := verifierMessage.FindStringSubmatch(t.log.exact); m != nil {
		message = m[1]
	}
	message = cmp.Or(spirvID.ReplaceAllString(message, "_"), "refused with no message"+detail(causeKey(e.Cure)))
	if m := spirvInstruction.FindStringSubmatch(t.log.exact); m != nil && !strings.Contains(message, strings.TrimPrefix(m[1], "Op")) {
		message = strings.TrimSuffix(message, ".") + " (" + m[1] + ")"
	}
	key := signedOp.ReplaceAllString(idleConversion.ReplaceAllString(message, "a conversion that changes nothing"), "$1")
	return name{key: scrub(key), title: t.Tool + ": " + tidy(message)}
}
