// Package drivers defines a Device, which builds and runs cases, and the
// Outcome of doing so. It reports what happened; triage says whose fault it is.
package drivers

import (
	"context"
	"errors"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
)

// A Device is an OpenCL runtime's device, or a pipeline: an offline compiler,
// followed by any verifiers and runners of its output.
// Its methods may be called from several goroutines.
type Device interface {
	Info() Info
	// Run builds the job's case and runs its tests. Whatever the compiler does
	// is in the Outcome. An error means that the job could not be tried or that
	// ctx ended, and says nothing about the compiler.
	Run(ctx context.Context, job Job) (Outcome, error)
}

// ErrStuck is the error of a job whose process could not be killed, as happens on a wedged GPU.
var ErrStuck = errors.New("the compiler's process cannot be killed")

// Kind says how a compiler is reached: through a runtime's library, or as a command.
// Whether a device runs kernels is for Info.Runs to say.
type Kind string

// The kinds of device.
const (
	Runtime Kind = "runtime"
	Offline Kind = "offline"
)

// Info names a device at three levels and says what it supports.
type Info struct {
	// ID is short, readable, and unique on one machine.
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Vendor maintains the compiler; it need not have made the hardware.
	Vendor string `json:"vendor"`
	// Family is one compiler for one kind of hardware, across versions: the key for bugs.
	Family string `json:"family"`
	// Build digests Version, Label and the build ids of the compiler's libraries.
	Build string `json:"build"`
	// Instance is one card in one machine.
	Instance string `json:"instance"`
	Version  string `json:"version"`
	Label    string `json:"label,omitempty"`
	Platform string `json:"platform,omitempty"`
	Name     string `json:"name,omitempty"`
	// GPU is set if kernels run on hardware that a bad one can wedge.
	GPU bool `json:"gpu"`
	// Memory is a runtime's global memory, in bytes.
	Memory int64 `json:"memory,omitempty"`
	// Command is an offline compiler's command line, with {} for the file, {out} for
	// its output, {options} for the build options and {variant} for a variant's flags.
	Command   []string   `json:"command,omitempty"`
	Axes      []Axis     `json:"axes,omitempty"`
	Verifiers []Verifier `json:"verifiers,omitempty"`
	// Runners run the output. The first that can load it does so; the next is a control.
	Runners []Runner `json:"runners,omitempty"`
	// LLVMTools has the commands of opt, llc and llvm-reduce, by those names. It is nil unless the compiler is a clang.
	LLVMTools map[string]string `json:"-"`
	// Library names the libraries of built-in functions that Command links in.
	Library string `json:"library,omitempty"`
	// IgnoresOffset is set if that library knows no global offset, so that a launch with one cannot be run.
	IgnoresOffset bool     `json:"ignores_offset,omitempty"`
	Standing      Standing `json:"standing,omitempty"`
	// Named is set if the user asked for this very device, whatever its Standing.
	Named bool `json:"-"`
	// Env is what a user must set to reach a runtime without clfuzz, as K=V.
	Env    []string      `json:"env,omitempty"`
	Target corpus.Target `json:"-"`
}

// A Job is one build of a case, followed by its tests.
type Job struct {
	Case      *corpus.Case
	BuildOnly bool
	// Timeout bounds the compiler's own time: waiting for a busy machine or a
	// shared GPU does not count. Zero follows the device's measured speed.
	Timeout time.Duration
	// Fresh asks for a process that has built nothing before.
	Fresh bool
	// BeforeLaunch, if set, is called between the build and the first launch.
	// If it returns an error, nothing is launched and Run returns that error.
	BeforeLaunch func() error `json:"-"`
	// WentWrong, if set, tells a pipeline that a run went wrong. It then adds Controls to the outcome.
	WentWrong  func(Outcome) bool `json:"-"`
	Experiment *Experiment        `json:"-"`
	// CompileOnly stops a pipeline before its verifiers, as for an experiment that changes what is written.
	CompileOnly bool `json:"-"`
}
