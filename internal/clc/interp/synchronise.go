package interp

import (
	"maps"
	"slices"
	"unsafe"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Atomics and fences can order memory where no barrier does. The quick race detectors cannot see that, so
// if they find a race after a release, the launch starts again with the one here. It keeps each access
// whole, and each work-item's knowledge of which accesses happened before, as a vector clock.

// The values of memory_order.
const (
	relaxedOrder = 0
	acquireOrder = 2
	releaseOrder = 3
	seqCstOrder  = 5
)

func acquires(order uint64) bool { return order != relaxedOrder && order != releaseOrder }
func releases(order uint64) bool { return order != relaxedOrder && order != acquireOrder }

// An actor is a work-item, or with the item everyone a whole group, as far as one kind of memory goes.
type actor struct {
	group  int64
	item   uint16
	memory fenced
	// groupOnly is set if what is known of it came through a fence whose scope is the group.
	groupOnly bool
}

const everyone = copier

// A knowledge has, for each actor, the time of its group's clock before which its accesses are known. It never changes; nil is empty.
type knowledge struct{ times map[actor]uint32 }

func (k *knowledge) before(a actor) uint32 {
	if k == nil {
		return 0
	}
	return k.times[a]
}

func (m *machine) union(a, b *knowledge) *knowledge {
	if a == nil || b != nil && len(b.times) > len(a.times) {
		a, b = b, a
	}
	if b == nil || a == b {
		return a
	}
	m.spend(len(a.times))
	both := &knowledge{maps.Clone(a.times)}
	for who, time := range b.times {
		both.times[who] = max(both.times[who], time)
	}
	return both
}

// through returns what passes a fence with the given flags, whose scope may be only the group.
func (it *item) through(k *knowledge, flags uint64, groupOnly bool) *knowledge {
	if k == nil {
		return nil
	}
	it.spend(len(k.times))
	passed := &knowledge{map[actor]uint32{}}
	for who, time := range k.times {
		if flags>>who.memory&1 != 0 && (!groupOnly || who.group == it.groupNumber()) {
			who.groupOnly = who.groupOnly || groupOnly
			passed.times[who] = max(passed.times[who], time)
		}
	}
	return passed
}

// groupNumber tells the groups of a launch apart, while they run one after another.
func (m *machine) groupNumber() int64 { return m.covered.Load() + 1 }

// published returns all that a release makes known.
func (it *item) published(flags uint64, groupOnly bool) *knowledge {
	g, own := it.group, &knowledge{map[actor]uint32{}}
	g.clock++
	for f := range fencedKinds {
		own.times[actor{group: it.groupNumber(), item: uint16(it.index), memory: f}] = g.clock
		own.times[actor{group: it.groupNumber(), item: everyone, memory: f}] = g.fenced[f]
	}
	return it.through(it.union(it.known, own), flags, groupOnly)
}

// A synchronisation is what one work-item knows.
type synchronisation struct {
	known *knowledge
	// offered is what its last release fence made known to its relaxed stores, and seen what its relaxed loads hold for an acquire fence.
	offered, seen *knowledge
}

// synchronise passes knowledge through an atomic operation on the cell at p.
func (it *item) synchronise(p pointer, order uint64, loads, stores bool) {
	o := p.obj
	if it.releasedMemory = it.releasedMemory || stores && releases(order); !it.synchronises || !it.detectRaces || !o.shared {
		return
	}
	flags, held := uint64(1)<<o.fencedAs(), o.released[p.off]
	if !loads {
		held = nil // a plain store ends the release sequence
	} else if it.seen = it.union(it.seen, held); acquires(order) {
		it.known = it.union(it.known, it.through(held, flags, false))
	}
	if !stores {
		return
	}
	if held = it.union(held, it.offered); releases(order) {
		held = it.union(held, it.published(flags, false))
	}
	if o.released == nil {
		o.released = map[int]*knowledge{}
	}
	o.released[p.off] = held
}

var legacyFences = map[string]uint64{"mem_fence": seqCstOrder, "read_mem_fence": acquireOrder, "write_mem_fence": releaseOrder}

func (c *compiler) memoryFence(e *syntax.Call, args operands) code {
	return void(func(it *item) {
		flags, order, scope := args.number(it, 0), legacyFences[e.Name], uint64(groupScope)
		if len(args) > 1 {
			order, scope = args.number(it, 1), args.number(it, 2)
		}
		it.fenceImages(flags)
		it.passFence(flags, order, scope)
	})
}

func (it *item) passFence(flags, order, scope uint64) {
	if it.releasedMemory = it.releasedMemory || releases(order); !it.synchronises || scope < groupScope || scope > systemScope {
		return
	}
	if acquires(order) {
		it.known = it.union(it.known, it.through(it.seen, flags, scope == groupScope))
	}
	if releases(order) {
		it.offered = it.union(it.offered, it.published(flags, scope == groupScope))
	}
}

// shareKnowledge lets a barrier pass on what each work-item knows.
func shareKnowledge(items []*item, flags uint64) {
	var all *knowledge
	for _, it := range items {
		all = it.union(all, it.known)
	}
	all = items[0].through(all, flags, false)
	for _, it := range items {
		it.known = it.union(all, it.known)
	}
}

// An access is one of a list, latest first.
type access struct {
	group int64
	visit
	earlier *access
}

// accesses are the last write of a byte, and the reads and atomic updates since.
type accesses [updating + 1]*access

func (it *item) comesAfter(a *access, f fenced) bool {
	g, here := it.group, a.group == it.groupNumber()
	if here && (int(a.item) == it.index || a.time < g.fenced[f] || a.time < it.subFenced[f] && g.items[a.item].subGroup == it.subGroup) {
		return true
	}
	return slices.ContainsFunc([]uint16{a.item, everyone}, func(item uint16) bool {
		return a.time < it.known.before(actor{a.group, item, f, false}) || here && a.time < it.known.before(actor{a.group, item, f, true})
	})
}

// checkOrder is the race detector of a launch that synchronises.
func (it *item) checkOrder(me visitor, s *site, p pointer, n int, how mode) {
	o := p.obj
	if me.item == copier {
		fail(NotModelled, s.node, "a copy in a kernel that orders memory by atomics is not modelled")
	}
	if how == rewriting {
		how = writing
	}
	for cell := range o.accesses.cells(it.machine, o, p.off, n) {
		for did, a := range cell {
			for ; a != nil && (how == writing || mode(did) != how); a = a.earlier {
				if it.spend(1); !it.comesAfter(a, o.fencedAs()) {
					it.failUnordered(s, o, a)
				}
			}
		}
		if how == writing {
			*cell = accesses{}
		}
		now := &access{it.groupNumber(), me.visit, cell[how]}
		if last := now.earlier; last != nil && last.group == now.group && last.item == now.item {
			now.earlier = last.earlier
		} else if how != writing {
			it.allocate(int(unsafe.Sizeof(*now)))
		}
		cell[how] = now
	}
}

// failUnordered does not blame the kernel: much code counts on more than the memory model promises, and devices give it.
func (it *item) failUnordered(s *site, o *object, other *access) {
	f := Faultf(NotModelled, s.node, "by the specification this access to %s is a data race: no release and acquire, "+
		"of the right address space and scope, order it after another work-item's; what a device does is not modelled", o.name)
	panic(f.with(it.sites[other.site].node, "the other access is here"))
}

// A poll is an atomic operation that left its cell as it was.
type poll struct {
	site *site
	cell pointer
	// lanes are the work-item's as they were at the site marked, after many polls.
	marked *site
	lanes  []types.Lane
}

// notePoll follows each atomic operation, and ends a run in which all that goes on is a wait for a work-item that does not run.
func (it *item) notePoll(s *site, p pointer, changed bool) {
	if changed {
		it.poll, it.idlePolls = poll{}, 0
		return
	}
	if it.poll.site == s && it.poll.cell == p && it.synchronises {
		it.spun = true
	}
	it.poll.site, it.poll.cell = s, p
	patience := 64
	if it.order.interleave {
		patience *= it.groupSize * len(it.wave)
	}
	switch it.idlePolls++; {
	case it.idlePolls < patience:
	case it.poll.lanes == nil:
		it.poll.marked, it.poll.lanes = s, slices.Clone(it.lanes)
	case it.poll.marked != s:
	case slices.Equal(it.poll.lanes, it.lanes):
		f := Faultf(NotModelled, s.node, "this waits for a work-item that may never run before it ends")
		f.stalled = true
		panic(f)
	default:
		it.poll.lanes, it.idlePolls = nil, 0
	}
}
