package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// allFences has CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE and CLK_IMAGE_MEM_FENCE, from its lowest bit up.
const allFences = 7

// A meeting is a call that every work-item of a group must make alike.
type meeting struct {
	call *syntax.Call
	path uint64
	laps int
	// numbers and places are the arguments that must be the same for all.
	numbers [3]uint64
	places  [2]pointer
}

// meet waits for the whole group. The last to arrive does what they met for.
func (it *item) meet(at meeting, act func()) {
	g := it.group
	at.path, at.laps, it.laps = it.path, it.laps, 0
	it.spendAt(at.call, 1)
	switch first := g.meeting; {
	case g.finished > 0:
		failAbsent(at.call)
	case g.arrived == 0:
		g.meeting = at
	case at.call != first.call:
		f := Faultf(Divergence, at.call, "barrier divergence: work-item %s reaches this %s while others of its group wait at another", it, at.call.Name)
		panic(f.with(first.call, "the others wait here"))
	case at.path != first.path || at.laps != first.laps:
		fail(Divergence, at.call, "barrier divergence: work-items reach this %s in different iterations, or through different calls", at.call.Name)
	case at != first:
		fail(Divergence, at.call, "barrier divergence: work-items of one group pass different arguments to this %s", at.call.Name)
	}
	if g.arrived++; g.arrived == it.groupSize {
		act()
	}
	if it.yield == nil {
		g.arrived = 0
	}
	it.giveWay(waiting)
}

func failAbsent(call *syntax.Call) {
	fail(Divergence, call, "barrier divergence: some work-items of a group reach this %s, and others end without it", call.Name)
}

// leave takes a work-item that has ended out of its group.
func (it *item) leave() {
	g := it.group
	if g.finished++; g.arrived > 0 {
		failAbsent(g.meeting.call)
	}
	if len(g.transfers) > 0 {
		fail(Race, g.transfers[0].call, "the kernel ends without waiting for this copy")
	}
}

// collective notes a call at which work-items meet.
func (c *compiler) collective() {
	c.meetings++
	c.noteCall(true, true)
}

func (c *compiler) barrier(e *syntax.Call, args operands) code {
	c.collective()
	return void(func(it *item) {
		at := meeting{call: e}
		for i := range args {
			at.numbers[i] = args.number(it, i)
		}
		flags := at.numbers[0]
		if flags&^allFences != 0 {
			fail(Arithmetic, e, "%#x is no combination of fence flags", flags)
		}
		it.pin(e)
		for i, space := range sharedSpaces {
			if flags>>i&1 != 0 {
				it.checkSide(space, writing)
			}
		}
		it.meet(at, func() {
			for i := range sharedSpaces {
				if flags>>i&1 != 0 {
					it.fence(it.group, i)
				}
			}
		})
	})
}

// workGroup compiles the reductions, scans and broadcasts of OpenCL C 2.0.
func (c *compiler) workGroup(e *syntax.Call, o *builtins.Overload, args operands) code {
	c.collective()
	combine := o.Compile(c.Env)
	return code{scalar: func(it *item) types.Lane {
		g := it.group
		if g.offers == nil {
			g.offers, g.answers = make(types.Value, it.groupSize), make(types.Value, it.groupSize)
		}
		g.offers[it.index] = args.value(it, 0)[0]
		at := meeting{call: e}
		for i := 1; i < len(args); i++ {
			at.numbers[i-1] = args.number(it, i)
		}
		it.meet(at, func() { it.answer(at, o.Op, combine) })
		return g.answers[it.index]
	}}
}

func (it *item) answer(at meeting, op string, combine builtins.Eval) {
	g := it.group
	reduce := func(dst, values types.Value) {
		it.spend(len(values) / 8)
		if fault := combine(dst, []types.Value{values}); fault != builtins.NoFault {
			failOperation(fault, at.call, at.call.Name)
		}
	}
	set := func(l types.Lane) bool { return l.Bits != 0 }
	switch op {
	case "scan_inclusive", "scan_exclusive":
		for i := range g.answers {
			n := i
			if op == "scan_inclusive" {
				n++
			}
			reduce(g.answers[i:i+1], g.offers[:n])
		}
		return
	case "broadcast":
		g.answers[0] = g.offers[it.flatten(at)]
	case "reduce":
		reduce(g.answers[:1], g.offers)
	default:
		g.answers[0] = types.Lane{}
		if op == "any" && slices.ContainsFunc(g.offers, set) || op == "all" && !slices.Contains(g.offers, types.Lane{}) {
			if it.truth == nil {
				it.truth = at.call
			}
			g.answers[0] = types.Lane{Bits: 1, Undef: ^uint64(1)}
		}
	}
	for i := range g.answers {
		g.answers[i] = g.answers[0]
	}
}

// flatten returns the index of the work-item whose local id a meeting names.
func (it *item) flatten(at meeting) int {
	index := 0
	for d := 2; d >= 0; d-- {
		if at.numbers[d] >= uint64(it.launch.Local[d]) {
			fail(OutOfBounds, at.call, "%d is no local id in dimension %d", at.numbers[d], d)
		}
		index = index*it.launch.Local[d] + int(at.numbers[d])
	}
	return index
}
