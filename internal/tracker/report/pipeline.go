package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

// outputName is the file that the steps have the compiler write.
const outputName = "out"

// runner is the runtime on which the compiler's output went wrong, if it did.
func (b *Report) runner() (drivers.Runner, bool) {
	o := b.Evidence.Outcome
	i := slices.IndexFunc(b.Device.Runners, func(r drivers.Runner) bool { return r.ID == o.Tool })
	if i < 0 || o.Stage != drivers.StageRunner || b.Kind() == corpus.AcceptsInvalid {
		return drivers.Runner{}, false
	}
	return b.Device.Runners[i], true
}

// launched reports whether the kernel's launch has a part in the bug.
func (b *Report) launched() bool {
	_, ran := b.runner()
	return ran || b.Device.Kind != drivers.Offline
}

// CommandLine returns the shell command that shows the bug of an offline compiler, from
// repro.cl and, if its output must be run, from repro.c. It is empty for a runtime.
func (b *Report) CommandLine() string {
	d := b.Device
	if len(d.Command) == 0 || b.Case == nil {
		return ""
	}
	steps := []string{withEnv(d.Env, d.CompileLine(fileName, outputName, corpus.WithDefaultStd(b.Case.Options), b.Case.Variant)...)}
	if v, ok := b.Verifier(); ok {
		steps = append(steps, withEnv(d.Env, v.CommandLine(outputName)...))
	}
	if r, ok := b.runner(); ok {
		steps = append(steps, buildHost, withEnv(r.Env, "./repro"))
	}
	return strings.Join(steps, " &&\n")
}

// buildOptions has a variant's flags too, if they are a runtime's.
func (b *Report) buildOptions() string {
	options := corpus.WithDefaultStd(b.Case.Options)
	if flags, _ := b.Device.Settings(b.Case.Variant); b.Device.Kind == drivers.Runtime {
		options = append(options, flags...)
	}
	return corpus.JoinOptions(options)
}

// pipelineRows name the stages after the compiler that the bug needs.
func (b *Report) pipelineRows() (rows [][]string) {
	if b.Case != nil && len(b.Device.Axes) > 0 {
		rows = append(rows, []string{"variant", b.Case.Variant})
	}
	if v, ok := b.Verifier(); ok {
		rows = append(rows, []string{"verifier", strings.TrimSpace(v.Name + " " + v.Version)})
	}
	if r, ok := b.runner(); ok {
		rows = append(rows, []string{"runner", fmt.Sprintf("%s %s, on %s", r.Platform, r.Version, r.Name)})
	}
	return append(rows, []string{"linked in", b.Evidence.Library})
}

// controlFact says what shows the fault to be the compiler's, and not its runner's.
func (b *Report) controlFact() string {
	o := b.Evidence.Outcome
	if len(o.Controls) < 2 {
		return ""
	}
	again, source := o.Controls[0], o.Controls[len(o.Controls)-1]
	fact := fmt.Sprintf("The compiler's output goes wrong on %s, and on %s too. %s gets the kernel right from source.",
		Escape(o.Tool), Escape(again.Where()), Escape(source.Outcome.Tool))
	if r, _ := b.runner(); slices.ContainsFunc(r.Formats, func(f string) bool { return strings.HasPrefix(f, "SPIR-V") }) {
		fact += " Most runtimes read SPIR-V with Khronos's translator, whose faults they share, so check the SPIR-V before filing."
	}
	return fact
}

func (b *Report) libraryFact() string {
	if b.Identity.Library == "" {
		return ""
	}
	return "The failure comes with a built-in function whose code is from " + Escape(b.Identity.Library) + ". Suspect that library before the compiler."
}

func (b *Report) optInFact() string {
	if part := b.OptIn(); part != "" {
		return "It was seen with " + Escape(part) + ", which is opt-in: the compiler does not use it unless asked to."
	}
	return ""
}

func (b *Report) variants() string {
	var rows [][]string
	for _, s := range b.Variants {
		rows = append(rows, []string{s.Axis, strings.Join(s.Fails, " "), strings.Join(s.Passes, " "), strings.Join(s.Unknown, " ")})
	}
	return table([]string{"changing only the", "shows it", "passes", "cannot tell"}, rows)
}
