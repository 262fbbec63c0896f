package drivers

import (
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
)

// A Verifier is a command that checks an offline compiler's output.
type Verifier struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Command has {out} for the file to check.
	Command []string `json:"command"`
}

// A Runner is a runtime that loads and runs an offline compiler's output.
type Runner struct {
	ID       string `json:"id"`
	Version  string `json:"version"`
	Platform string `json:"platform"`
	Name     string `json:"name"`
	// Env is what a user must set to reach it without clfuzz, as K=V.
	Env []string `json:"env,omitempty"`
	// Formats are those that it claims to take, as "SPIR-V_1.4" or "sm_90".
	Formats []string `json:"formats,omitempty"`
}

// Runs reports whether the device runs kernels, and so can give a wrong answer.
func (i Info) Runs() bool { return i.Kind == Runtime || len(i.Runners) > 0 }

// RunsCase reports whether the device runs a case that it has built.
func (i Info) RunsCase(c *corpus.Case) bool {
	return len(c.Tests) > 0 && (i.Kind == Runtime || len(i.RunnersOf(c)) > 0)
}

// RunnersOf lists the runners that take what the compiler makes of a case.
func (i Info) RunnersOf(c *corpus.Case) []Runner {
	if i.IgnoresOffset && slices.ContainsFunc(c.Tests, func(t corpus.Test) bool { return t.Launch.Offset != [3]int{} }) {
		return nil
	}
	chosen := i.Chosen(c.Variant)
	return slices.DeleteFunc(slices.Clone(i.Runners), func(r Runner) bool {
		return slices.ContainsFunc(chosen, func(c Choice) bool { return c.Format != "" && !slices.Contains(r.Formats, c.Format) })
	})
}

// A Stage is the part of a pipeline in which a job ended.
type Stage string

// The stages. A runtime has only the first.
const (
	StageCompiler Stage = ""
	StageVerifier Stage = "verifier"
	StageRunner   Stage = "runner"
)

// A Control is a further run that tells a compiler's fault from its runner's.
type Control struct {
	// FromSource is set if the runner built the case itself. Otherwise it loaded the compiler's output.
	FromSource bool `json:"from_source,omitempty"`
	// Options, if there are any, told the runner not to optimise that output.
	Options []string `json:"options,omitempty"`
	Outcome Outcome  `json:"outcome"`
}

// Where names the runner, with its options.
func (c Control) Where() string {
	if len(c.Options) == 0 {
		return c.Outcome.Tool
	}
	return c.Outcome.Tool + " with " + corpus.JoinOptions(c.Options)
}
