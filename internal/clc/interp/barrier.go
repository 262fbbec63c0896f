package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A groupCall is a call in the source at which the work-items of a group, or of a sub-group, wait for one another.
type groupCall struct {
	*syntax.Call
	mark    int
	args    operands
	callers builtins.Callers
	same    uint8 // has a bit for each argument that must be the same for all
	// act does what they waited for. It is given all who came.
	act func(items []*item)
}

const allArguments = 0xff

// An arrival is a work-item's wait at a groupCall.
type arrival struct {
	call *groupCall
	laps int
	// inSubGroup is set until the sub-group has dealt with the call.
	inSubGroup bool
}

func (c *compiler) newGroupCall(e *syntax.Call, args operands, same uint8, act func([]*item)) *groupCall {
	c.waits++
	c.noteCall(true, true)
	return &groupCall{Call: e, mark: c.newMark(), args: args, same: same, act: act}
}

// newBarrier makes a call at which the whole work-group waits.
func (c *compiler) newBarrier(e *syntax.Call, args operands, same uint8, act func([]*item)) *groupCall {
	c.barriers++
	return c.newGroupCall(e, args, same, act)
}

// passesAlike reports whether two work-items agree on the arguments that they must.
func (call *groupCall) passesAlike(a, b *item) bool {
	for i, arg := range call.args {
		switch {
		case call.same>>i&1 == 0 || arg.known != nil:
		case arg.lanes > 0:
			if !slices.Equal(call.args.value(a, i), call.args.value(b, i)) {
				return false
			}
		default:
			if p, q := call.args.pointer(a, i), call.args.pointer(b, i); p.obj != q.obj || p.off != q.off {
				return false
			}
		}
	}
	return true
}

// waitForGroup waits for the whole group. The last to arrive acts for all.
func (it *item) waitForGroup(call *groupCall) {
	g := it.group
	it.mustHaveNoFork(call.Call)
	it.arrival, it.laps = arrival{call: call, laps: it.laps}, 0
	it.spendAt(call.Call, 1)
	switch first := g.first; {
	case g.finished > 0:
		failAbsent(call)
	case g.arrived == 0:
		g.first = it
	case call != first.arrival.call:
		f := Faultf(Divergence, call.Call, "barrier divergence: work-item %s reaches this %s while others of its group wait at another", it, call.Name)
		panic(f.with(first.arrival.call.Call, "the others wait here"))
	case it.arrival != first.arrival || !slices.Equal(it.path, first.path):
		fail(Divergence, call.Call, "barrier divergence: work-items reach this %s in different iterations, or through different calls", call.Name)
	case !call.passesAlike(it, first):
		fail(Divergence, call.Call, "barrier divergence: work-items of one group pass different arguments to this %s", call.Name)
	}
	if g.arrived++; g.arrived == g.count {
		call.act(g.items[:g.count])
	}
	if it.yield == nil {
		g.arrived = 0
	}
	it.giveWay(atBarrier)
}

func failAbsent(call *groupCall) {
	fail(Divergence, call.Call, "barrier divergence: some work-items of a group reach this %s, and others end without it", call.Name)
}

// leave takes a work-item that has ended out of its group.
func (it *item) leave() {
	g := it.group
	if g.finished++; g.arrived > 0 {
		failAbsent(g.first.arrival.call)
	}
	if len(g.transfers) > 0 {
		fail(Race, g.transfers[0].call, "the kernel ends without waiting for this copy")
	}
}

// fence checks the flags of a barrier that the work-item is about to pass.
func (it *item) fence(e *syntax.Call, flags uint64) {
	if flags>>fencedKinds != 0 {
		fail(Arithmetic, e, "%#x is no combination of fence flags", flags)
	}
	it.pin(e)
	for f := range fencedKinds {
		if flags>>f&1 != 0 && len(it.regions) > 0 {
			it.checkSide(f, writing)
		}
	}
	it.fenceImages(flags)
}

// advance sets the times of the kinds of memory that flags names to now.
func advance(times *[fencedKinds]uint32, flags uint64, now uint32) {
	for f := range times {
		if flags>>f&1 != 0 {
			times[f] = now
		}
	}
}

func (c *compiler) barrier(e *syntax.Call, args operands) code {
	call := c.newBarrier(e, args, allArguments, func(items []*item) {
		g := items[0].group
		g.clock++
		advance(&g.fenced, args.number(items[0], 0), g.clock)
		if items[0].synchronises {
			shareKnowledge(items, args.number(items[0], 0))
		}
	})
	return code{scalar: func(it *item) types.Lane {
		flags := args.number(it, 0)
		it.fence(e, flags)
		if len(args) == 1 || args.number(it, 1) == groupScope {
			it.waitForGroup(call)
			return types.Lane{}
		}
		// With a wider scope, what any work-item has seen or done counts for all.
		it.passFence(flags, acquireOrder, args.number(it, 1))
		it.waitForGroup(call)
		it.passFence(flags, releaseOrder, args.number(it, 1))
		return types.Lane{}
	}}
}

// collective returns what computes a function of a work-group or sub-group into the lanes of its result.
func (c *compiler) collective(e *syntax.Call, o *builtins.Overload, args operands) (result code, act func([]*item)) {
	compute, n := o.Collective(c.Env), o.Result.Lanes()
	slot := c.newLanes(n)
	return slots(slot, n), func(items []*item) {
		first := items[0]
		g := first.group
		team, base := builtins.Team{Size: g.size}, 0
		if o.Class == builtins.SubGroup {
			team.Size, base = [3]int{first.launch.SubGroups.Size}, first.subGroup.items[0].index
		}
		g.members = slices.Grow(g.members[:0], len(items))[:len(items)]
		for i, it := range items {
			m := &g.members[i]
			m.ID, m.Result, m.Args = it.index-base, it.lanes[slot:slot+n], append(m.Args[:0], args.values(it)...)
		}
		first.spend(len(items) * len(items) / 64)
		team.Members = g.members
		if fault := compute(team); fault != builtins.NoFault {
			failOperation(fault, e, e.Name)
		}
		for _, m := range team.Members {
			first.noteUnsettled(e, m.Result...)
		}
	}
}

// workGroup compiles the reductions, scans and broadcasts of OpenCL C 2.0.
func (c *compiler) workGroup(e *syntax.Call, o *builtins.Overload, args operands) code {
	result, act := c.collective(e, o, args)
	call := c.newBarrier(e, args, o.Same, act)
	return result.after(func(it *item) { it.waitForGroup(call) })
}

// noteUnsettled records that undefined bits in a result come from what the specification leaves open.
func (m *machine) noteUnsettled(at syntax.Node, result ...types.Lane) {
	if m.unsettled == nil && hasUndefined(result) {
		m.unsettled = at
	}
}
