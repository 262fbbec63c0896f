package inputs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// The notes that a plan leaves in its case.
const (
	// guessedNote lists what is a guess: TEST.ARG for an argument, and TEST.launch.
	guessedNote = "guessed"
	// leftOutNote lists the kernels that have no test, since no guess suits them.
	leftOutNote = "left-out"
)

func argName(test, arg int) string { return fmt.Sprintf("%d.%d", test, arg) }
func launchName(test int) string   { return fmt.Sprintf("%d.launch", test) }

// IsGuessed reports whether clfuzz chose any of a case's inputs.
func IsGuessed(c *corpus.Case) bool { return c.Notes[guessedNote] != "" }

// LeftOut lists the kernels of a case that are only built, since no guess suits them.
func LeftOut(c *corpus.Case) []string { return strings.Fields(c.Notes[leftOutNote]) }

// Needs lists the flags that would replace the guesses on which a result's fault
// may depend. If there are any, the fault says nothing against the kernel.
func Needs(c *corpus.Case, r *reference.Ruling) []string {
	if !IsGuessed(c) || r.Fault == nil || r.Verdict != corpus.Undefined {
		return nil
	}
	kernel, err := findKernel(r.Program.Kernels(), c.Tests[r.Fault.Test].Kernel)
	if err != nil {
		return nil
	}
	guessed := strings.Fields(c.Notes[guessedNote])
	causes := flowOf(kernel).causes(r.Fault)
	causes.launch = causes.launch && slices.Contains(guessed, launchName(r.Fault.Test))
	for i := range kernel.Params {
		if !slices.Contains(guessed, argName(r.Fault.Test, i)) {
			causes.args &^= only(i)
		}
	}
	return causes.flags(kernel)
}

// flags names the flags that give the sources.
func (s sources) flags(kernel reference.Kernel) (flags []string) {
	if s.launch {
		flags = append(flags, "--global", "--local")
	}
	for i, p := range kernel.Params {
		if s.args.has(i) {
			flags = append(flags, "--arg "+p.Name)
		}
	}
	return flags
}

// causes gives the inputs that decide whether the code at which a fault arose has it.
func (f *flow) causes(fault *reference.Fault) (all sources) {
	nodes := append([]syntax.Node{fault.Node}, fault.Related...)
	switch fault.Kind {
	case reference.Recursion, reference.Unsequenced, reference.ConstWrite, reference.Dangling:
		return all
	case reference.Uninitialised:
		return f.unwritten(nodes[len(nodes)-1])
	case reference.Divergence:
		all = f.dividing(nodes)
	case reference.Race, reference.OutOfBounds, reference.Misaligned, reference.NullAccess, reference.Aliasing, reference.Restrict:
		for _, n := range nodes {
			all = all.with(f.accessed(n))
		}
	default:
		all = f.operands(fault.Node)
	}
	if fault.Kind == reference.Race {
		// Real data, such as sorted keys, may let only one work-item get there.
		all.args |= f.dividing(nodes).args & f.buffers
	}
	all.launch = all.launch || fault.Kind == reference.Race || fault.Kind == reference.Divergence
	if fault.Arg >= 0 {
		all.args |= only(fault.Arg)
	}
	return all
}

// everything is the sources of what the analysis cannot follow.
var everything = sources{args: ^argSet(0), launch: true}

func (f *flow) operands(n syntax.Node) sources {
	if x, ok := n.(syntax.Expr); ok {
		return f.of(x)
	}
	return everything
}

// placeOf returns the place that n changes, or else n.
func placeOf(n syntax.Node) syntax.Node {
	switch n := n.(type) {
	case *syntax.Assign:
		return n.X
	case *syntax.Unary:
		if n.Op >= types.PreInc {
			return n.X
		}
	}
	return n
}

// accessed gives the sources of the addresses that n reads or writes.
func (f *flow) accessed(n syntax.Node) (all sources) {
	switch n := placeOf(n).(type) {
	case *syntax.Call:
		for i, arg := range n.Args {
			stored := strings.HasPrefix(n.Name, "vstore") && i == 0 || strings.HasPrefix(n.Name, "atom") && i > 0 ||
				strings.HasPrefix(n.Name, "write_image") && i == len(n.Args)-1
			if !stored {
				all = all.with(f.of(arg))
			}
		}
		return all
	case syntax.Expr:
		return f.address(n)
	}
	return everything
}

// dividing gives the sources of the conditions that may part work-items on their way to the nodes.
func (f *flow) dividing(nodes []syntax.Node) (all sources) {
	for _, n := range nodes {
		for _, cond := range f.conditions(n) {
			if s := f.of(cond); s.launch {
				all = all.with(s)
			}
		}
	}
	return all
}

// unwritten gives what decides whether the place that is read had been written.
func (f *flow) unwritten(read syntax.Node) sources {
	place, _ := placeOf(read).(syntax.Expr)
	variable := variableOf(place)
	if variable == nil || f.exposed[variable] {
		return everything
	}
	var all sources
	for _, s := range f.stores {
		if s.variable == variable && !s.updates {
			all = all.with(f.selecting(s)).with(f.address(place))
			all.launch = all.launch || variable.Type.Space == types.Local
		}
	}
	return all
}
