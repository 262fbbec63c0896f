package drivers

import "time"

// Status is how a job ended.
type Status string

// The ways for a job to end.
const (
	Ran      Status = "ran"       // built, and every test ran
	Built    Status = "built"     // built, and nothing was to be run
	Refused  Status = "refused"   // the build or a call returned an error
	Died     Status = "died"      // the process got a signal or ended its host
	TimedOut Status = "timed-out" // we stopped it
	// Limited means that a resource ran out or that the process was killed
	// from outside. It is nobody's bug.
	Limited Status = "limited"
)

// Phase is what the device was doing when the job ended.
type Phase string

// The phases. PoCL and Mesa generate code during PhaseRun.
const (
	PhaseBuild   Phase = "build"
	PhaseKernel  Phase = "kernel" // creating the kernel and setting its arguments
	PhaseRun     Phase = "run"
	PhaseRelease Phase = "release"
)

// An Outcome is everything observed of one job.
type Outcome struct {
	Status Status `json:"status"`
	Phase  Phase  `json:"phase"`
	Stage  Stage  `json:"stage,omitempty"`
	// Tool is the name of the verifier, or the id of the runner, whose outcome this is.
	Tool   string `json:"tool,omitempty"`
	Signal string `json:"signal,omitempty"` // as "SIGSEGV"
	// Code is the process's exit status, or the OpenCL error of a refusal.
	Code int `json:"code,omitempty"`
	// Log is the build log followed by what the process printed, with the
	// middle cut out if it is long.
	Log string `json:"log,omitempty"`
	// Backtrace is the native stack of the thread that died or hung, innermost first.
	Backtrace []Frame `json:"backtrace,omitempty"`
	// Fault is set if a kernel faulted or hung on a GPU, which may upset other jobs on that card.
	Fault bool `json:"fault,omitempty"`
	// Buffers[t][a] is the content of argument a after test t; nil if it is no buffer or image.
	Buffers [][][]byte `json:"buffers,omitempty"`
	// Output is what an offline compiler wrote to {out}, or what an experiment asked for.
	Output []byte `json:"-"`
	// Passes lists, for an experiment with -opt-bisect-limit, LLVM's optional passes in the order in which it counted them.
	Passes []string `json:"-"`
	// Controls follow a run of Output that went wrong. They are no part of Elapsed or CPU.
	Controls []Control     `json:"controls,omitempty"`
	Elapsed  time.Duration `json:"elapsed"`
	CPU      time.Duration `json:"cpu"`
	// Cold is set if the job was the first of a runtime's process, and so paid for loading its compiler.
	Cold bool `json:"-"`
}

// A Frame is one native stack frame.
type Frame struct {
	Module string `json:"module"` // the library's base name; empty in generated code
	Offset uint64 `json:"offset"` // from the library's load address
	Symbol string `json:"symbol,omitempty"`
}
