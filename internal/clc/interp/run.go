package interp

import (
	"context"
	"fmt"
	"reflect"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// A Launch is one run of a kernel. Every size is at least 1. Where Local does not divide Global, the last groups are smaller.
type Launch struct {
	Dims                  int
	Global, Local, Offset [3]int
	SubGroups             SubGroups
	Args                  []Arg // one for each parameter
	// MaxSteps bounds the work, counted in statements, and MaxMemory the bytes that the run allocates.
	MaxSteps  int64
	MaxMemory int
	// Sample lets a launch that needs more than MaxSteps be judged by some of its groups,
	// among them those that seem to write the bytes in Focus.
	Sample bool
	Focus  []Place
	// Workers is how many groups may run at once; 0 is one.
	Workers int
	// Progress, if not nil, is told now and then how many groups are done, of those that will run.
	Progress func(done, total int)
	// Trace, if not nil, is added to. The kernel must have been compiled for it.
	Trace *Trace
}

// A Place is one byte of a buffer.
type Place struct{ Arg, Offset int }

// An Arg is a value's bytes, an image's pixels, or the memory that a pointer points to.
type Arg struct {
	// Size is 0 for a null pointer.
	Size int
	// Data is nil if the content is unspecified. A run does not change it, and may return it.
	Data  []byte
	Image *Image
	// Shares is the earlier argument that is the same buffer, plus one; or 0.
	Shares int
}

// An Outcome is what a run found.
type Outcome struct {
	Fault    *Fault
	Warnings []Note
	// Stray tells of a pointer that left an argument's memory, which is only a warning.
	Stray    *Fault
	Printout Printout
	// Spins is set if a work-item may wait for another in a loop.
	Spins bool
	// Buffers has, by argument, what the buffers and images hold. It is nil after a fault.
	Buffers []*Buffer
	// Covered is how many of the launch's Groups ran. If that is not all, what they did not write is free.
	Covered, Groups int
	// Iterations is the most loop iterations that one work-item made.
	Iterations int
	Steps      int64
}

// Agrees reports whether two runs without a fault left the same outputs.
func (o Outcome) Agrees(other Outcome) bool { return reflect.DeepEqual(o.Buffers, other.Buffers) }

func (o Outcome) stalled() bool { return o.Fault != nil && o.Fault.stalled }

// Run runs the kernel. If the order of its atomic operations could matter, it
// runs it in several orders, each with the whole budget, and compares.
func (k *Kernel) Run(ctx context.Context, l Launch) Outcome {
	learnt := &lessons{written: make([]bool, len(l.Args))}
	first, contention := k.runInOrder(ctx, &l, order{}, learnt)
	if first.stalled() {
		first, contention = k.runInOrder(ctx, &l, order{interleave: true}, learnt)
		first.Spins = true
	}
	if first.Fault != nil || contention == nil {
		return first
	}
	if first.Covered < first.Groups {
		first.Buffers, first.Fault = nil, overLimit(StepLimit, contention, "the order of atomic operations could matter here, and the launch is too large to run whole in %d steps", l.MaxSteps)
		return first
	}
	l.Trace, l.Sample = nil, false
	for _, o := range otherOrders {
		other, _ := k.runInOrder(ctx, &l, o, learnt)
		first.Iterations, first.Steps = max(first.Iterations, other.Iterations), max(first.Steps, other.Steps)
		if first.Spins = first.Spins || other.Spins || other.stalled(); other.stalled() {
			continue
		}
		first.Printout.Reconcile(other.Printout)
		if first.Fault = other.Fault; other.Fault != nil {
			first.Fault.with(contention, "this happens when the work-items reach this atomic operation in another order")
		} else if !first.Agrees(other) {
			first.Fault = Faultf(Ambiguous, contention, "the output depends on the order in which work-items reach this atomic operation")
		}
		if first.Fault != nil {
			first.Buffers = nil
			return first
		}
	}
	if first.Spins {
		first.Warnings = append(first.Warnings, Note{contention, "work-items wait for one another in a loop, and OpenCL does not promise that it ends"})
	}
	first.Warnings = append(first.Warnings, Note{contention,
		fmt.Sprintf("the order of atomic operations could matter here; the %d orders that were tried agree", len(otherOrders)+1)})
	return first
}

// runInOrder also returns an atomic operation whose effect depends on the order, if it met one.
func (k *Kernel) runInOrder(ctx context.Context, l *Launch, o order, learnt *lessons) (Outcome, syntax.Node) {
	for {
		x := &execution{launch: l, ctx: ctx, order: o, lessons: learnt}
		m := x.newMachine(k)
		var out Outcome
		if out.Buffers, out.Fault = m.run(); out.Fault == startAgain {
			if x.learn != nil {
				x.learn()
			}
			continue
		}
		switch {
		case out.Fault != nil:
			out.Fault = m.blameUndecided(out.Fault)
		case m.undecided != nil && !learnt.leavesOpen:
			learnt.leavesOpen = true
			continue
		case m.undecided != nil && !m.isJudgeable(out.Buffers):
			out.Buffers, out.Fault = nil, m.undecided
		}
		out.Printout, out.Spins = m.printout, m.spun
		out.Warnings, out.Iterations, out.Steps = m.warnings, m.mostIterations, x.steps.Load()
		out.Stray = m.stray
		out.Covered, out.Groups = int(x.covered.Load()), x.groupCount
		if l.Trace != nil {
			l.Trace.merge(m)
		}
		return out, m.contention
	}
}

func (m *machine) run() (buffers []*Buffer, fault *Fault) {
	defer m.close()
	defer catch(&fault)
	m.measure()
	m.refuel(nil)
	m.bindArguments()
	m.dispatch()
	return m.outputs(), nil
}
