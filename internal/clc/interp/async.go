package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A transfer is an asynchronous copy that nobody has waited for. Its bytes are
// moved at once, and until the wait any access that could tell is a race.
type transfer struct {
	call     *syntax.Call
	event    uint64
	dst, src comb
}

// A comb is count elements of some size, a stride apart.
type comb struct {
	pointer
	size, stride, count int
}

func (c comb) touches(o *object, e extent) bool {
	first := max((e.start-c.off)/c.stride, 0)
	for i := first; o == c.obj && i < c.count && c.off+i*c.stride < e.end; i++ {
		if e.overlaps(extent{c.off + i*c.stride, c.off + i*c.stride + c.size}) {
			return true
		}
	}
	return false
}

func (it *item) checkTransfers(s *site, p pointer, n int, how mode) {
	e := extent{p.off, p.off + n}
	for _, t := range it.group.transfers {
		if t.dst.touches(p.obj, e) || how != reading && t.src.touches(p.obj, e) {
			f := Faultf(Race, s.node, "data race: this %s offset %d of %s before wait_group_events has ended a copy of it", modeVerbs[how], p.off, p.obj.name)
			panic(f.with(t.call, "the copy starts here"))
		}
	}
}

// asyncCopy compiles (dst, src, count, event), with a stride for the global side before the event.
func (c *compiler) asyncCopy(e *syntax.Call, args operands) code {
	elem := usedType(e.Args[0]).Elem
	to, s := pointeeOf(e, elem), c.newSite(e, elem)
	call := c.newBarrier(e, args, allArguments, func(items []*item) { items[len(items)-1].transfer(e, args, to, s) })
	return code{scalar: func(it *item) types.Lane {
		it.pin(e)
		it.checkSides()
		it.waitForGroup(call)
		return types.Lane{Bits: it.group.transfers[len(it.group.transfers)-1].event}
	}}
}

func (it *item) transfer(call *syntax.Call, args operands, to *pointee, s *site) {
	g := it.group
	count, stride := int(min(args.number(it, 2), maxObject)), 1
	if len(args) == 5 {
		stride = int(min(args.number(it, 3), maxObject))
	}
	if stride == 0 {
		fail(Arithmetic, call, "the stride of this copy is 0")
	}
	t := transfer{call: call, event: args.number(it, len(args)-1)}
	if t.event == 0 {
		g.events++
		t.event = g.events
	} else {
		g.mustAwait(call, t.event)
	}
	for i, side := range []*comb{&t.dst, &t.src} {
		*side = comb{args.pointer(it, i), to.size, to.size, count}
		if side.obj.space != types.Local {
			side.stride *= stride
		}
	}
	it.spendAt(call, count)
	for i := range count {
		src, dst := it.transferred(t.src, i, to, s, reading), t.dst.pointer
		dst.off += i * t.dst.stride
		it.follow(to, dst)
		same := dst.obj.comparesStores && sameRecord(&layout{runs: []run{{extent: extent{0, valueSize(to.t)}}}}, dst, src)
		it.transferred(t.dst, i, to, s, storing(same))
		dst.obj.copyFrom(dst.off, src.obj, src.off, to.size)
		dst.obj.blur(dst.off+valueSize(to.t), to.size-valueSize(to.t))
		it.leak(s, dst.obj, extent{dst.off, dst.off + valueSize(to.t)})
	}
	g.transfers = append(g.transfers, t)
}

// transferred checks the access that a copy makes to one element, on behalf of the whole group.
func (it *item) transferred(side comb, i int, to *pointee, s *site, how mode) pointer {
	p := side.pointer
	p.off += i * side.stride
	it.follow(to, p)
	if p.obj.readOnly && how != reading {
		fail(ConstWrite, s.node, "this writes to %s, which must not change", p.obj.name)
	}
	if it.punning {
		it.checkUsage(s, p, valueSize(to.t), how)
	}
	me := it.visitor(s, p.obj)
	me.time, me.item = copyTime, copier
	it.checkRaceOf(me, s, p, to.size, how)
	return p
}

func (g *group) mustAwait(call *syntax.Call, event uint64) {
	if !slices.ContainsFunc(g.transfers, func(t transfer) bool { return t.event == event }) {
		fail(Dangling, call, "this event belongs to no copy that is under way")
	}
}

// wait compiles wait_group_events(count, events).
func (c *compiler) wait(e *syntax.Call, args operands) code {
	elem := usedType(e.Args[1]).Elem
	to, s := pointeeOf(e, elem), c.newSite(e, elem)
	call := c.newBarrier(e, args, 1, func(items []*item) {
		g, events := items[0].group, items[0].awaited
		if slices.ContainsFunc(items, func(it *item) bool { return !slices.Equal(it.awaited, events) }) {
			fail(Divergence, e, "barrier divergence: work-items of one group pass different arguments to this %s", e.Name)
		}
		g.transfers = slices.DeleteFunc(g.transfers, func(t transfer) bool { return slices.Contains(events, t.event) })
	})
	return void(func(it *item) {
		p := args.pointer(it, 1)
		it.awaited = it.awaited[:0]
		for range int32(args.number(it, 0)) {
			it.follow(to, p)
			event := it.loadScalar(s, p)
			if event.Undef != 0 {
				it.failUndefined(e, "is used as an event")
			}
			it.group.mustAwait(e, event.Bits)
			it.awaited = append(it.awaited, event.Bits)
			p.off += to.size
		}
		it.checkSides()
		it.waitForGroup(call)
	})
}

func (it *item) checkSides() {
	for f := range fencedKinds {
		it.checkSide(f, writing)
	}
}
