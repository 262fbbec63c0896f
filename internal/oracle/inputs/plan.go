// Package inputs turns a file, with or without a header, and the user's flags
// into a case that can be run. What neither gives, it guesses, and says so.
package inputs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// Flags is what the command line says of a case. The zero value says nothing.
type Flags struct {
	Kernel        string
	Global, Local []int
	Args          []string // each as typed after --arg
}

// A Plan is a case made ready to run.
type Plan struct {
	Case *corpus.Case
	// Original is the case that the plan was made from.
	Original *corpus.Case
	// Guessed is set if the header gave no test.
	Guessed bool
	// Remarks tell the user what was chosen for them, one line each.
	Remarks []string
	// Warnings tell of the faults that other guesses met.
	Warnings []string
}

// Make applies flags to c and fills in what is still missing.
func Make(ctx context.Context, c *corpus.Case, target corpus.Target, flags Flags) (*Plan, error) {
	plan := &Plan{Case: sharingData(c), Original: c}
	if flags.Kernel != "" {
		plan.Case.Tests = slices.DeleteFunc(plan.Case.Tests, func(t corpus.Test) bool { return t.Kernel != flags.Kernel })
	}
	if strings.Contains(c.Source, "include") && !c.ExpectBuildFail {
		if program := reference.Load(c, target, reference.Options{}); program.Missing {
			return nil, errors.New(program.Message)
		}
	}
	plan.Guessed = len(plan.Case.Tests) == 0 && !c.ExpectBuildFail
	if !plan.Guessed && flags.Global == nil && flags.Local == nil && flags.Args == nil {
		return plan, nil
	}
	options := reference.Options{MaxSteps: guessSteps, Trace: true}
	if flags.Global != nil {
		options.MaxSteps, options.Sample = 4*guessSteps, true
	}
	program := reference.Load(plan.Case, target, options)
	if plan.Guessed && program.WellTyped && len(program.Kernels()) == 0 {
		program = plan.callHelpers(program, target)
	}
	kernels, known := signatures(program, plan.Case, target)
	switch {
	case !known && plan.Guessed:
		plan.remark("The kernels' parameters could not be read, so the file is only built.")
		return plan, nil
	case !known && flags.Args != nil:
		return nil, fmt.Errorf("--arg needs the kernel's parameters, and they could not be read: %s", program.Message)
	case plan.Guessed:
		return plan, plan.guessTests(ctx, program, kernels, flags)
	}
	return plan, plan.override(kernels, flags)
}

// sharingData copies a case but for its buffers, which may be large: a plan replaces them, and never changes one.
func sharingData(c *corpus.Case) *corpus.Case {
	bare := *c
	bare.Tests = nil
	d := bare.Clone()
	for _, test := range c.Tests {
		test.Args = slices.Clone(test.Args)
		d.Tests = append(d.Tests, test)
	}
	return d
}

func (p *Plan) remark(line string) { p.Remarks = append(p.Remarks, line) }

// MergeOptions appends the user's build options to a file's. The user's language version replaces the file's.
func MergeOptions(file, user []string) []string {
	if slices.ContainsFunc(user, corpus.IsStd) {
		file = slices.DeleteFunc(slices.Clone(file), corpus.IsStd)
	}
	return slices.Concat(file, user)
}

// signatures lists a program's kernels even if their bodies do not check: some
// compilers crash on an invalid kernel only when it is launched.
func signatures(program *reference.Program, c *corpus.Case, target corpus.Target) (kernels []reference.Kernel, known bool) {
	if !program.WellTyped && program.File != nil {
		hollow := syntax.Clone(program.File)
		hollow.Decls = slices.DeleteFunc(hollow.Decls, func(d syntax.Stmt) bool {
			decl, ok := d.(*syntax.Decl)
			return ok && decl.Spec.Storage&syntax.Typedef == 0 && decl.Spec.Record == nil && decl.Spec.Enum == nil
		})
		for _, d := range hollow.Decls {
			if fn, ok := d.(*syntax.Func); ok {
				fn.Body = &syntax.Block{}
			}
		}
		program = reference.LoadTree(hollow, c, target, reference.Options{})
	}
	return program.Kernels(), program.WellTyped
}

// override changes the header's tests. Their expected values no longer hold.
func (p *Plan) override(kernels []reference.Kernel, flags Flags) error {
	for i := range p.Case.Tests {
		test := &p.Case.Tests[i]
		test.Want = nil
		launch, err := applySizes(test.Launch, flags)
		if err != nil {
			return err
		}
		test.Launch = launch
		if flags.Args == nil {
			continue
		}
		kernel, err := findKernel(kernels, test.Kernel)
		if err != nil {
			return err
		}
		given, err := parseArgs(flags.Args, kernel)
		if err != nil {
			return err
		}
		test.Args = append(test.Args, make([]corpus.Arg, max(0, len(kernel.Params)-len(test.Args)))...)
		for index, arg := range given {
			test.Args[index] = arg
		}
	}
	return nil
}

func findKernel(kernels []reference.Kernel, name string) (reference.Kernel, error) {
	names := make([]string, len(kernels))
	for i, k := range kernels {
		if k.Name == name {
			return k, nil
		}
		names[i] = k.Name
	}
	if len(names) == 0 {
		return reference.Kernel{}, fmt.Errorf("no kernel is named %q; the file has none", name)
	}
	return reference.Kernel{}, fmt.Errorf("no kernel is named %q; the file has %s", name, strings.Join(names, ", "))
}

// applySizes puts --global and --local into a launch. Where only one is given
// and the other no longer fits, the other follows it.
func applySizes(l corpus.Launch, flags Flags) (corpus.Launch, error) {
	if flags.Global != nil && flags.Local != nil && len(flags.Global) != len(flags.Local) {
		return l, fmt.Errorf("--global has %d dimensions and --local has %d", len(flags.Global), len(flags.Local))
	}
	if flags.Global != nil {
		l.Dims, l.Global = len(flags.Global), padSizes(flags.Global)
	}
	if flags.Local != nil {
		l.Dims, l.Local = max(l.Dims, len(flags.Local)), padSizes(flags.Local)
	}
	for d, local := range l.Local {
		if d >= l.Dims {
			l.Offset[d] = 0
		}
		switch {
		case local == 0 || l.Global[d]%local == 0:
		case flags.Global != nil && flags.Local != nil:
			return l, fmt.Errorf("--global %d is not a multiple of --local %d", l.Global[d], local)
		case flags.Global != nil:
			for l.Global[d]%l.Local[d] != 0 {
				l.Local[d]--
			}
		case flags.Local != nil:
			l.Global[d] = (l.Global[d]/local + 1) * local
		}
	}
	return l, nil
}

func padSizes(sizes []int) [3]int {
	padded := [3]int{1, 1, 1}
	copy(padded[:], sizes)
	return padded
}
