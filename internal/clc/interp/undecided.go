package interp

import (
	"bytes"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An operation is undecided if right devices may give it results that no range can hold, as when two
// inexact numbers overlap and are compared. A launch that has one runs twice. The first run takes the
// likeliest results, as some device may, and finds the kernel's faults. The second leaves them
// undefined, takes both ways of the branches that they decide (fork.go), and gives the outputs.

// settle returns the result, of kind k, of an operation that had a fault; l is the likeliest.
func (it *item) settle(f builtins.Fault, at syntax.Node, what string, k types.Kind, l types.Lane) types.Lane {
	if f.Undefined() || it.execution == nil { // nothing undecided is folded to a constant
		failOperation(f, at, what)
	}
	if it.undecided == nil {
		it.undecided = operationFault(f, at, what)
	}
	return it.likeliestOrOpen(at, k, l)
}

func (it *item) likeliestOrOpen(at syntax.Node, k types.Kind, l types.Lane) types.Lane {
	if !it.leavesOpen {
		return l
	}
	if it.unsettled == nil {
		it.unsettled = at
	}
	return undefinedLane(k)
}

func (it *item) settleAll(f builtins.Fault, at *syntax.Call, t *types.Type, v types.Value) {
	for i := range v {
		v[i] = it.settle(f, at, at.Name, t.LaneKind(), v[i])
	}
}

// blameUndecided replaces a fault of the second run, which may lie on a way that no device takes.
func (m *machine) blameUndecided(f *Fault) *Fault {
	if !m.leavesOpen || m.undecided == nil || f == m.undecided || f.Kind == Canceled || f.stalled {
		return f
	}
	return m.undecided.with(f.Node, "the reference cannot go on without knowing it: "+f.Text)
}

// isJudgeable reports whether some buffer has a new value that is not free.
func (m *machine) isJudgeable(buffers []*Buffer) bool {
	return !slices.ContainsFunc(buffers, func(b *Buffer) bool { return b != nil && b.Free != nil }) ||
		slices.ContainsFunc(m.args, func(o *object) bool {
			if o == nil || o.buffer == nil || buffers[o.arg] == nil {
				return false
			}
			b, before := buffers[o.arg], m.launch.Args[o.arg].Data
			if b.Free == nil {
				return b.Inexact != nil || !bytes.Equal(b.Data, before)
			}
			for i, free := range b.Free {
				if free == 0 && (before == nil || b.Data[i] != before[i] || b.Inexact != nil && b.Inexact[i] != 0) {
					return true
				}
			}
			return false
		})
}

// An answer is the value of a condition.
type answer uint8

const (
	no answer = iota
	yes
	maybe
)

type condition = func(*item) answer

// unknownAnswer deals with a condition whose bits are undefined.
func (it *item) unknownAnswer(at syntax.Node) answer {
	// maxUndecided ends a loop that runs until an inexact value converges.
	const maxUndecided = 10_000
	if !it.leavesOpen || it.unsettled == nil {
		it.failUndefined(at, "decides a branch")
	}
	if it.undecidedBranches++; it.undecidedBranches > maxUndecided {
		fail(Inexact, at, "it decides more than %d branches of one work-item", maxUndecided)
	}
	return maybe
}

var answerLanes = [...]types.Lane{no: {}, yes: {Bits: 1}, maybe: {Undef: 1}}

// eitherLane returns a lane that may be a or b.
func eitherLane(a, b types.Lane) types.Lane {
	switch {
	case a == b:
		return a
	case a.Range != nil || b.Range != nil:
		return types.Lane{Undef: ^uint64(0)}
	}
	undef := a.Undef | b.Undef | (a.Bits ^ b.Bits)
	return types.Lane{Bits: a.Bits &^ undef, Undef: undef}
}

// choose evaluates one of x and y, of type t, or both if the test is undecided.
func choose(at syntax.Node, t *types.Type, test condition, x, y code) code {
	merge := eitherLane
	if k := t.LaneKind(); k.IsFloat() {
		merge = func(a, b types.Lane) types.Lane {
			if a.Undef|b.Undef != 0 {
				return undefinedLane(k)
			}
			return builtins.Hull(k, a, b)
		}
	}
	return code{
		scalar: either(test, x.scalar, y.scalar, func(it *item) types.Lane { return merge(bothValues(it, x.scalar, y.scalar)) }),
		vector: either(test, x.vector, y.vector, func(it *item) types.Value {
			copied := func(f func(*item) types.Value) func(*item) types.Value {
				return func(it *item) types.Value { return slices.Clone(f(it)) }
			}
			a, b := bothValues(it, copied(x.vector), copied(y.vector))
			for i := range a {
				a[i] = merge(a[i], b[i])
			}
			return a
		}),
		pointer: either(test, x.pointer, y.pointer, func(*item) pointer {
			panic(Faultf(Inexact, at, "it chooses between two pointers or structs"))
		}),
	}
}

func either[T any](test condition, f, g, both func(*item) T) func(*item) T {
	if f == nil {
		return nil
	}
	return func(it *item) T {
		switch test(it) {
		case yes:
			return f(it)
		case no:
			return g(it)
		}
		return both(it)
	}
}

func bothValues[T any](it *item, f, g func(*item) T) (a, b T) {
	it.bothWays(simple(func(it *item) { a = f(it) }), simple(func(it *item) { b = g(it) }))
	return a, b
}
