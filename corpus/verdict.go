package corpus

import "slices"

// A Verdict says what happened to a case, and so whose fault it is.
type Verdict string

// The verdicts. Those from WrongCode to InvalidOutput are the compiler's
// fault, Invalid and Undefined are the kernel's, and the rest are nobody's.
const (
	OK             Verdict = "ok"
	WrongCode      Verdict = "wrong-code"
	Crash          Verdict = "crash"
	Hang           Verdict = "hang"
	RejectsValid   Verdict = "rejects-valid"
	AcceptsInvalid Verdict = "accepts-invalid"
	InvalidOutput  Verdict = "invalid-output" // a verifier refuses what the compiler made
	Invalid        Verdict = "invalid"
	Undefined      Verdict = "undefined"
	Unsupported    Verdict = "unsupported"   // nothing could judge it
	NotRun         Verdict = "not-run"       // built, but not allowed to run
	CompileError   Verdict = "compile-error" // an imported log that is an ordinary diagnostic
)

// CompilerFaults lists the verdicts that blame a compiler, in the order in which one prevails over another.
func CompilerFaults() []Verdict {
	return []Verdict{WrongCode, Crash, Hang, RejectsValid, AcceptsInvalid, InvalidOutput}
}

// BlamesCompiler reports whether v is a compiler's fault.
func (v Verdict) BlamesCompiler() bool { return slices.Contains(CompilerFaults(), v) }

// BlamesKernel reports whether v is the kernel's fault.
func (v Verdict) BlamesKernel() bool { return v == Invalid || v == Undefined }

// A Judgement is what the reference says of a case, for one Target.
type Judgement struct {
	// Verdict is OK, Invalid, Undefined or Unsupported.
	Verdict Verdict
	// Message gives the reason for any other verdict than OK: file and line
	// first, then the source line with a caret, and the hint if there is one.
	Message  string
	Warnings []string
	// WellTyped is set if the whole program passed the type checker, whatever
	// happened when it ran.
	WellTyped bool
	// Portable is set if every conforming compiler for the Target must accept
	// the program: it is well typed and leans on no GNU or Clang extension.
	// Only then is a refusal the compiler's fault.
	Portable bool
	// Unportable gives the first reason why a well-typed program is not portable.
	Unportable string
	// MustReject is set if the specification demands a diagnostic.
	// Only then is acceptance the compiler's fault.
	MustReject bool
	// MayDiffer is set, with the verdict Unsupported, if right compilers may give
	// different answers, as when an inexact value decides a branch or the program
	// asks which compiler builds it. A device that other devices outvote on it is not blamed.
	MayDiffer bool
	// Unsuited is set, with MayDiffer, if the kernel is undefined on inputs that were only guessed.
	Unsuited bool
	// Iterations is the most loop iterations that any one work-item made.
	Iterations int
	// Spins is set if a work-item waits for another in a loop. A device need not ever end that.
	Spins bool
	// Printed has the text of each test that prints.
	Printed []Printout
	// GroupsRun is how many of the tests' Groups the reference ran. What the others write is free.
	GroupsRun, Groups int
	// Outputs has, for each test, what each of its buffers may hold afterwards.
	// It is set only with the verdict OK.
	Outputs [][]Output
}

// Sampled reports whether the verdict is OK for only some of the work-groups.
func (j Judgement) Sampled() bool { return j.Verdict == OK && j.GroupsRun < j.Groups }
