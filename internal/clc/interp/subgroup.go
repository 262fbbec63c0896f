package interp

import (
	"cmp"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// SubGroups says how a work-group is cut into sub-groups, in the order of linear local ids.
type SubGroups struct {
	Size int
	// ByRows starts a new one wherever the first local id is 0.
	ByRows bool
}

// stretch is the number of work-items after which a group of some size starts a new sub-group in any case.
func (s SubGroups) stretch(size [3]int) int {
	if s.ByRows {
		return size[0]
	}
	return size[0] * size[1] * size[2]
}

func (s SubGroups) countIn(size [3]int) int {
	return size[0] * size[1] * size[2] / s.stretch(size) * ((s.stretch(size)-1)/s.Size + 1)
}

type subGroup struct {
	id      int
	items   []*item
	running int // those that neither wait nor have ended
}

func (g *group) divide(s SubGroups) {
	g.subGroups = g.subGroups[:0]
	for stretch := range slices.Chunk(g.items[:g.count], s.stretch(g.size)) {
		for items := range slices.Chunk(stretch, s.Size) {
			g.subGroups = append(g.subGroups, subGroup{id: len(g.subGroups), items: items})
		}
	}
	for i := range g.subGroups {
		for _, it := range g.subGroups[i].items {
			it.subGroup = &g.subGroups[i]
		}
	}
}

func (it *item) subGroupID() int { return it.index - it.subGroup.items[0].index }

func (c *compiler) newSubGroupCall(e *syntax.Call, args operands, same uint8, act func([]*item)) *groupCall {
	c.kernel.usesSubGroups = true
	return c.newGroupCall(e, args, same, act)
}

// waitForSubGroup waits until no work-item of the sub-group can go on, and no other call comes first.
func (it *item) waitForSubGroup(call *groupCall) {
	it.mustHaveNoFork(call.Call)
	it.spendAt(call.Call, 1)
	it.arrival, it.path = arrival{call: call, laps: it.laps, inSubGroup: true}, append(it.path, call.mark)
	it.giveWay(atSubGroupCall)
	it.path = it.path[:len(it.path)-1]
}

// nextCall carries out the call that comes first in the program, of those at which
// work-items wait: any that made a later one have passed it by. It appends those who go on to ready.
func (s *subGroup) nextCall(ready []*item) []*item {
	start := len(ready)
	for _, it := range s.items {
		if !it.arrival.inSubGroup {
			continue
		}
		order := -1
		if len(ready) > start {
			order = cmp.Or(cmp.Compare(it.laps, ready[start].laps), slices.Compare(it.path, ready[start].path))
		}
		if order < 0 {
			ready = ready[:start]
		}
		if order <= 0 {
			ready = append(ready, it)
		}
	}
	if callers := ready[start:]; len(callers) > 0 {
		s.carryOut(callers[0].arrival.call, callers)
	}
	return ready
}

func (s *subGroup) carryOut(call *groupCall, callers []*item) {
	first := callers[0]
	switch {
	case len(callers) == len(s.items):
	case call.callers == builtins.All:
		fail(Divergence, call.Call, "sub-group divergence: only %d of the %d work-items in the sub-group of work-item %s reach this %s", len(callers), len(s.items), first, call.Name)
	case first.sideExits > 0 || first.jumpsAroundWait:
		fail(NotModelled, call.Call, "only some work-items of a sub-group reach this %s, and the jumps around it leave open which do so together", call.Name)
	}
	for _, it := range callers {
		if it.arrival.inSubGroup = false; !call.passesAlike(it, first) {
			fail(Divergence, call.Call, "sub-group divergence: work-items of one sub-group pass different arguments to this %s", call.Name)
		}
	}
	s.running = len(callers)
	call.act(callers)
}

// sideExit wraps the body of a switch, or a branch that leaves a loop. Compilers may
// move such code, so that work-items reach it together which the source keeps apart.
func (c *compiler) sideExit(waits int, run step) step {
	if c.waits == waits {
		return run
	}
	return func(it *item) flow {
		it.sideExits++
		defer func() { it.sideExits-- }()
		return run(it)
	}
}

func (c *compiler) subGroupFunction(e *syntax.Call, o *builtins.Overload, args operands) code {
	result, act := c.collective(e, o, args)
	if o.Callers == builtins.Each {
		c.kernel.usesSubGroups = true
		return result.after(func(it *item) { act(it.group.items[it.index:][:1]) })
	}
	call := c.newSubGroupCall(e, args, o.Same, act)
	call.callers = o.Callers
	return result.after(func(it *item) { it.waitForSubGroup(call) })
}

func (c *compiler) subGroupBarrier(e *syntax.Call, args operands) code {
	call := c.newSubGroupCall(e, args, allArguments, func(items []*item) {
		g := items[0].group
		g.clock++
		for _, it := range items {
			advance(&it.subFenced, args.number(it, 0), g.clock)
		}
	})
	return void(func(it *item) {
		it.fence(e, args.number(it, 0))
		it.waitForSubGroup(call)
	})
}
