package finding

import "cmp"

// A Culprit is the part of a compiler that is at fault.
type Culprit struct {
	// Pass is the pass with which the failure begins. It is empty if no optional pass is needed for it.
	Pass string `json:"pass,omitempty"`
	// Limit is that pass's number, for LLVM's -opt-bisect-limit.
	Limit int `json:"limit,omitempty"`
	// Stage is the part of the compiler that it lies in, such as "LLVM's optimiser" or "ptxas".
	Stage string `json:"stage,omitempty"`
	// Proof says, in a sentence that a maintainer can act on, how that was shown.
	Proof string `json:"proof,omitempty"`
}

// Pass is the guilty pass: the one that a crash's log or stack names, or else the one that bisection found.
func (f Finding) Pass() string { return cmp.Or(f.Identity.Pass, f.Culprit.Pass) }

// IRTestFile is the attachment that has a failure's test in LLVM IR.
const IRTestFile = "reduced.ll"

// An IRTest says how to run IRTestFile.
type IRTest struct {
	// Command is a line for the shell.
	Command string `json:"command"`
	// Install names the tools that would have made a plainer test, if they were missing.
	Install string `json:"install,omitempty"`
}
