package reference

import (
	"context"
	"fmt"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/interp"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// A driver may choose the local size, and a compiler the sub-groups. A test is run with each choice.

// A trial is one test, ready to run.
type trial struct {
	*session
	kernel Kernel
	code   *interp.Kernel
	test   corpus.Test
}

// runAtAnyLocalSize runs a kernel, with each local size that the driver may pick if that is left to it.
func (t trial) runAtAnyLocalSize(ctx context.Context, l interp.Launch) interp.Outcome {
	if l.Local != [3]int{} {
		return t.runInAnySubGroups(ctx, l)
	}
	if !t.code.UsesGroups() {
		l.Local = [3]int{min(l.Global[0], anyGroupSize), 1, 1}
		return t.code.Run(ctx, l)
	}
	const advice = "the local size is left to the driver; give one"
	sizes, all := localSizes(l.Global, t.target)
	var first interp.Outcome
	for i, size := range sizes {
		l.Local = size
		out := t.runInAnySubGroups(ctx, l)
		if i == 0 {
			first, l.Trace = out, nil
		}
		first.Iterations, first.Steps = max(first.Iterations, out.Iterations), max(first.Steps, out.Steps)
		if out.Fault != nil {
			out.Fault.Related = append(out.Fault.Related, interp.Note{Text: fmt.Sprintf("this is with a local size of %v: %s", size[:l.Dims], advice)})
			return out
		}
		if out.Covered < out.Groups {
			first.Fault = interp.Faultf(Budget, nil, "the launch is too large to run whole in %d steps, and %s", l.MaxSteps, advice)
			return first
		}
		first.Printout.Reconcile(out.Printout)
		if first.Spins = first.Spins || out.Spins; !first.Agrees(out) {
			first.Fault = interp.Faultf(Ambiguous, nil, "the output differs between the local sizes %v and %v, and %s", sizes[0][:l.Dims], size[:l.Dims], advice)
			return first
		}
	}
	if !all {
		first.Warnings = append(first.Warnings, interp.Note{Text: fmt.Sprintf("%d local sizes agree, but there are others, and %s", len(sizes), advice)})
	}
	return first
}

// anyGroupSize is the size of the groups that a kernel runs in if it cannot tell.
const anyGroupSize = 64

// usualSubGroupSizes are tried, in this order, where the sizes of a device are not known.
var usualSubGroupSizes = []int{32, 16, 64, 8, 128, 4}

// qualcommSizes gives the sizes of an Adreno's waves.
var qualcommSizes = map[string]int{`"half"`: 64, `"full"`: 128}

// requiredSubGroupSize returns the size that the kernel's attributes ask for, or 0.
func (t trial) requiredSubGroupSize() int {
	if t.target.Has("cl_intel_required_subgroup_size") && t.kernel.SubGroupSize > 0 {
		return t.kernel.SubGroupSize
	}
	for _, a := range t.checked.Attributes[t.kernel.Func.Decl.Symbol] {
		if a.Name == "qcom_reqd_sub_group_size" && len(a.Args) == 1 && (!t.hasDevice() || t.target.Has("cl_qcom_reqd_sub_group_size")) {
			return qualcommSizes[syntax.Print(a.Args[0])]
		}
	}
	return 0
}

func (p *Program) hasDevice() bool { return p.target.MaxGroupSize > 0 }

// subGroupChoices lists the ways in which a compiler may cut a work-group of some size.
func (t trial) subGroupChoices(local [3]int) (choices []interp.SubGroups) {
	sizes := t.target.SubGroupSizes
	if required := t.requiredSubGroupSize(); required > 0 {
		sizes = []int{required}
	} else if sizes == nil {
		if sizes = usualSubGroupSizes; !slices.Contains(sizes, local[0]) {
			sizes = append(slices.Clip(sizes), local[0]) // as PoCL has them
		}
	}
	for _, size := range sizes {
		choices = append(choices, interp.SubGroups{Size: size})
		if local[0]%size != 0 && local[1]*local[2] > 1 {
			choices = append(choices, interp.SubGroups{Size: size, ByRows: true})
		}
	}
	return choices
}

func describeSubGroups(s interp.SubGroups) string {
	if s.ByRows {
		return fmt.Sprintf("sub-groups of %d that start anew in each row", s.Size)
	}
	return fmt.Sprintf("sub-groups of %d", s.Size)
}

// runInAnySubGroups blames the kernel only for what happens with every choice. With no device, any one that works will do.
func (t trial) runInAnySubGroups(ctx context.Context, l interp.Launch) interp.Outcome {
	if !t.code.UsesSubGroups() {
		return t.code.Run(ctx, l)
	}
	var best interp.Outcome
	var bestChoice, otherChoice interp.SubGroups
	var otherFault *interp.Fault
	for i, choice := range t.subGroupChoices(l.Local) {
		l.SubGroups = choice
		out := t.code.Run(ctx, l)
		if l.Trace = nil; out.Fault == nil && !t.hasDevice() {
			out.Fault = t.checkWant(outputsOf(t.test, out.Buffers))
		}
		switch {
		case out.Fault != nil && (out.Fault.Kind == Budget || out.Fault.Kind == Canceled) && (i == 0 || t.hasDevice()):
			return out
		case i == 0:
			best, bestChoice = out, choice
		case standing(out) > standing(best):
			best, bestChoice, otherChoice, otherFault = out, choice, bestChoice, best.Fault
		case standing(out) < standing(best) || out.Fault == nil && !best.Agrees(out):
			otherChoice, otherFault = choice, out.Fault
		default:
			best.Iterations, best.Spins = max(best.Iterations, out.Iterations), best.Spins || out.Spins
			best.Printout.Reconcile(out.Printout)
		}
		if best.Fault == nil && otherChoice.Size != 0 {
			return t.dependsOnChoice(best, bestChoice, otherChoice, otherFault)
		}
	}
	if best.Fault != nil {
		best.Fault.Related = append(best.Fault.Related, interp.Note{Text: "this is with " + describeSubGroups(bestChoice)})
	}
	return best
}

// standing ranks an outcome: one that blames the kernel is lowest, and one without a fault highest.
func standing(out interp.Outcome) int {
	switch {
	case out.Fault == nil:
		return 2
	case verdictOf(out.Fault.Kind).BlamesKernel():
		return 0
	}
	return 1
}

func (t trial) dependsOnChoice(good interp.Outcome, with, other interp.SubGroups, otherFault *interp.Fault) interp.Outcome {
	const advice = "intel_reqd_sub_group_size can fix it"
	at := t.kernel.Func.Decl
	if !t.hasDevice() && t.target.SubGroupSizes == nil {
		text := fmt.Sprintf("the result depends on the size of a sub-group, and was judged with %s; %s", describeSubGroups(with), advice)
		good.Warnings = append(good.Warnings, interp.Note{Node: at, Text: text})
		return good
	}
	good.Fault = interp.Faultf(NotModelled, at, "the result differs between %s and %s, and the compiler chooses the size; %s", describeSubGroups(with), describeSubGroups(other), advice)
	if otherFault != nil {
		good.Fault.Related = []interp.Note{{Node: otherFault.Node, Text: "with the second: " + otherFault.Text}}
	}
	return good
}
