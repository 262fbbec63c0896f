package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/oracle/inputs"
)

var failurePhrases = map[corpus.Verdict]string{
	corpus.WrongCode:      "The answer is wrong on",
	corpus.Crash:          "The compiler crashes on",
	corpus.Hang:           "The compiler or its code hangs on",
	corpus.RejectsValid:   "Valid code is refused by",
	corpus.AcceptsInvalid: "Invalid code is accepted by",
	corpus.InvalidOutput:  "A verifier refuses the output of",
}

// explain answers "is it my kernel or the compiler?" in plain words.
func (e *Exam) explain() string {
	var lines []string
	for _, verdict := range failureOrder {
		if ids := e.devices(func(r ExamTrial) bool { return r.Result.Verdict == verdict }); ids != "" {
			lines = append(lines, fmt.Sprintf("%s %s.", failurePhrases[verdict], ids))
		}
	}
	blamed := len(lines) > 0
	switch {
	case e.devices(func(r ExamTrial) bool { return r.Failed() && !r.Result.Voted }) != "":
		lines[0] = "It is the compiler. " + lines[0]
	case blamed:
		lines[0] = "It is probably the compiler, though a vote cannot rule out undefined behaviour. " + lines[0]
	}
	if e.devices(func(r ExamTrial) bool { return r.Result.Disputed }) != "" {
		lines = append(lines, "This is disputed: three or more families agree with one another and none with the reference, which may itself be wrong.")
	}
	lines = append(lines, e.explainKernel(blamed))
	if j := e.Judgement; j.Sampled() {
		lines = append(lines, fmt.Sprintf("That holds for the %d of %d work-groups that the reference ran: the first, the corners, "+
			"any in which results disagreed, and some at random. With a higher --max-steps, check runs more.", j.GroupsRun, j.Groups))
	}
	for _, trial := range e.Trials {
		if j := trial.Judgement; trial.Failed() && (trial.overLimit || j.Verdict != corpus.OK && j.Verdict != e.Judgement.Verdict) {
			reason, _, _ := strings.Cut(j.Message, "\n")
			lines = append(lines, "On "+trial.Device.Info().ID+" the kernel asks too much: "+reason)
		}
	}
	if names := inputs.LeftOut(e.Case); len(names) > 0 {
		lines = append(lines, "Nothing is known of "+strings.Join(names, ", ")+", which no guess suits: give the real inputs with --kernel, --global, --local and --arg.")
	}
	if e.devices(func(r ExamTrial) bool { return r.Result.Voted && !r.byLevels }) != "" {
		lines = append(lines, "The devices' outputs were put to a vote instead.")
	}
	if ids := e.devices(func(r ExamTrial) bool { return r.byLevels }); ids != "" {
		lines = append(lines, "On "+ids+" the outputs with and without optimisation were put to a vote instead.")
	}
	if blamed && e.Judgement.Verdict == corpus.OK && len(e.Judgement.Warnings) > 0 {
		lines = append(lines, "Rule out the reference's warnings before you report it.")
	}
	if ids := e.devices(func(r ExamTrial) bool { return r.Result.Verdict == corpus.NotRun }); ids != "" {
		lines = append(lines, "On "+ids+" the kernel was built but not run, since the reference has not shown it to be defined; --run-unchecked runs it anyway.")
	}
	return strings.Join(lines, "\n")
}

func (e *Exam) explainKernel(compilerBlamed bool) string {
	j := e.Judgement
	whose := "It is the kernel"
	if compilerBlamed {
		whose = "The kernel is at fault too"
	}
	switch {
	case e.lacking != "":
		return "The kernel is valid, but it needs " + e.lacking + ", which no device here has.\n" + j.Message
	case j.Verdict == corpus.Invalid:
		return whose + ": it is invalid.\n" + j.Message
	case j.Verdict == corpus.Undefined && inputs.IsGuessed(e.Case):
		return whose + ": its behaviour is undefined.\n" + j.Message +
			"\nSome inputs were guessed, but no guess that reached this code avoids the fault."
	case j.Verdict == corpus.Undefined:
		return whose + ": its behaviour is undefined.\n" + j.Message
	case j.Verdict != corpus.OK:
		return "The reference cannot judge this kernel: " + j.Message
	case e.refusedByAll() && j.Unportable != "":
		return "The reference finds no fault in the kernel, but no device takes it. It uses something that a compiler may refuse:\n" + j.Unportable
	case len(e.Trials) > 0 && e.devices(func(r ExamTrial) bool { return r.Result.Verdict != corpus.Unsupported }) == "":
		return "The reference finds no fault in the kernel, but no device could try it, so this says nothing of any compiler."
	case len(inputs.LeftOut(e.Case)) > 0:
		return "The program is valid, and the reference found no undefined behaviour in the kernels that it ran."
	case len(e.Case.Tests) == 0:
		return "The program is valid; nothing was run."
	case compilerBlamed || !slices.ContainsFunc(e.Trials, func(r ExamTrial) bool { return r.Result.Verdict == corpus.OK }):
		return "The kernel is valid, and the reference found no undefined behaviour with these inputs."
	}
	return "The kernel is valid, the reference found no undefined behaviour with these inputs, and no device gets it wrong."
}

func (e *Exam) devices(keep func(ExamTrial) bool) string {
	var ids []string
	for _, trial := range e.Trials {
		if keep(trial) {
			ids = append(ids, trial.Device.Info().ID)
		}
	}
	return strings.Join(ids, ", ")
}
