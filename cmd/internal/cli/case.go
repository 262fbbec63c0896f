package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/capture"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/oracle/inputs"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// CaseFlags adds the flags that give build options, launch and arguments.
func (s *Settings) CaseFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringArrayVar(&s.options, "options", nil, "build `options`, added to the header's")
	f.StringArrayVarP(&s.defines, "define", "D", nil, "define a `macro`, as NAME or NAME=VALUE (repeats)")
	f.StringArrayVarP(&s.includes, "include", "I", nil, "look for included files in `dir` (repeats)")
	f.StringVar(&s.launch.Kernel, "kernel", "", "run only the kernel with this `name`")
	f.IntSliceVar(&s.launch.Global, "global", nil, "the global size, as `N[,N,N]`")
	f.IntSliceVar(&s.launch.Local, "local", nil, "the work-group size, as `N[,N,N]`")
	f.StringArrayVar(&s.launch.Args, "arg", nil, "an argument: `I=V[,V…][*COUNT]`, I=@FILE or I=local:BYTES (repeats)")
}

// ReadCase reads a file, and gives it the flags' build options but no launch.
func (s *Settings) ReadCase(path string) (*corpus.Case, error) {
	c, err := corpus.Load(path)
	if err != nil {
		return nil, err
	}
	if err := corpus.CheckOptions(c.Options); err != nil {
		return nil, fmt.Errorf("%s: %w; if you trust it, move it from the header to --options", path, err)
	}
	var user []string
	for _, text := range s.options {
		words, err := corpus.SplitOptions(text)
		if err != nil {
			return nil, fmt.Errorf("--options: %w", err)
		}
		user = append(user, words...)
	}
	for _, macro := range s.defines {
		user = append(user, "-D"+macro)
	}
	for _, dir := range s.includes {
		user = append(user, "-I"+dir)
	}
	c.Options = inputs.MergeOptions(c.Options, user)
	return c, nil
}

// LoadCase reads a file and makes it ready to run on the lab's devices, of which there may be none.
func (s *Settings) LoadCase(ctx context.Context, path string, lab *diagnose.Lab) (*inputs.Plan, error) {
	for name, sizes := range map[string][]int{"--global": s.launch.Global, "--local": s.launch.Local} {
		if len(sizes) > 3 || slices.ContainsFunc(sizes, func(n int) bool { return n < 1 }) {
			return nil, fmt.Errorf("%s takes one to three positive sizes", name)
		}
	}
	c, err := s.ReadCase(path)
	if err != nil {
		return nil, err
	}
	c.Options = inputs.MergeOptions(c.Options, commonOptions(lab))
	if l := s.launch; capture.IsBuild(c) && l.Kernel == "" && l.Global == nil && l.Local == nil && l.Args == nil {
		return &inputs.Plan{Case: c, Original: c}, nil
	}
	plan, err := inputs.Make(ctx, c, targetFor(ctx, c, lab), s.launch)
	if err == nil {
		collectEarly(plan.Case)
	}
	return plan, err
}

// commonOptions lists the macros, header directories and language version that every device's own command gives.
func commonOptions(lab *diagnose.Lab) []string {
	if len(lab.Devices) == 0 {
		return nil
	}
	return slices.DeleteFunc(lab.Devices[0].Info().OwnOptions(), func(option string) bool {
		return slices.ContainsFunc(lab.Devices, func(d drivers.Device) bool { return !slices.Contains(d.Info().OwnOptions(), option) })
	})
}

// targetFor is the target for which inputs are guessed. The first device's
// serves unless the kernel needs something that it lacks.
func targetFor(ctx context.Context, c *corpus.Case, lab *diagnose.Lab) corpus.Target {
	if len(lab.Devices) > 0 {
		target := diagnose.Inform(ctx, lab.Devices[0], c).Info().Target
		if len(c.Tests) > 0 || len(lab.Devices) == 1 || reference.Load(c, target, reference.Options{}).WellTyped {
			return target
		}
	}
	return corpus.DefaultTarget()
}
