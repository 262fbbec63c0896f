package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// At an undecided branch a work-item takes one way, and keeps the other as a fork. Where the two meet,
// a variable in which they differ becomes undefined, as does all memory that either has written.

// A fork is a way that a work-item may have taken. It waits at the end of the statement that its flow leaves.
type fork struct {
	flow  flow
	lanes []types.Lane
	ptrs  []pointer
	// stores is how many of the work-item's stores were made before it was left.
	stores int
}

// A store is some bytes that were written while there was a fork.
type store struct {
	obj *object
	extent
}

// keepFork notes that the work-item may here have gone on with f.
func (it *item) keepFork(f flow) {
	it.spend(1 + (len(it.lanes)+len(it.ptrs))/weightPerStep)
	it.watching++
	it.forks = append(it.forks, fork{f, slices.Clone(it.lanes), slices.Clone(it.ptrs), len(it.stores)})
}

// turnTo goes on with a fork, and leaves in its place the present way, which ended with f.
func (it *item) turnTo(k *fork, f flow) {
	it.blurStores(k.stores)
	for i := range it.lanes { // in place, for a vector that is being computed points into them
		it.lanes[i], k.lanes[i] = k.lanes[i], it.lanes[i]
	}
	it.ptrs, k.ptrs = k.ptrs, it.ptrs
	k.flow, k.stores = f, len(it.stores)
}

// bothWays runs two statements, each from the present state.
func (it *item) bothWays(first, second step) flow {
	base := len(it.forks)
	it.keepFork(onward)
	f := first(it)
	it.turnTo(&it.forks[base], f)
	return it.rejoin(base, onward, second(it))
}

// rejoin ends a statement that began with base forks. The later ones whose flow is arriving wait at
// its end, and are merged with the present way, which ended with f. It returns how the work-item goes on.
func (it *item) rejoin(base int, arriving, f flow) flow {
	it.mergeForks(base)
	i := slices.IndexFunc(it.forks[base:], func(k fork) bool { return k.flow == arriving })
	if i < 0 {
		return f
	}
	k := &it.forks[base+i]
	if f != onward && f != arriving {
		it.turnTo(k, f)
		return onward
	}
	it.blurStores(k.stores)
	k.mergeInto(it.lanes, it.ptrs)
	it.dropFork(base + i)
	return onward
}

// mergeForks leaves, beyond base, one fork for each flow.
func (it *item) mergeForks(base int) {
	for i := len(it.forks) - 1; i > base; i-- {
		later := it.forks[i]
		if j := base + slices.IndexFunc(it.forks[base:], func(k fork) bool { return k.flow == later.flow }); j < i {
			k := &it.forks[j]
			later.mergeInto(k.lanes, k.ptrs)
			k.stores = min(k.stores, later.stores)
			it.dropFork(i)
		}
	}
}

func (k *fork) mergeInto(lanes []types.Lane, ptrs []pointer) {
	for i, l := range k.lanes {
		lanes[i] = eitherLane(lanes[i], l)
	}
	for i, p := range k.ptrs {
		if ptrs[i] != p {
			ptrs[i] = unset
		}
	}
}

func (it *item) dropFork(i int) {
	it.watching--
	if it.forks = slices.Delete(it.forks, i, i+1); len(it.forks) == 0 {
		it.stores = it.stores[:0]
	}
}

func (it *item) noteStore(p pointer, n int) {
	const bytesPerStore = 24
	room := cap(it.stores)
	it.stores = append(it.stores, store{p.obj, extent{p.off, p.off + n}})
	it.allocate((cap(it.stores) - room) * bytesPerStore)
}

func (it *item) blurStores(first int) {
	it.spend(len(it.stores) - first)
	for _, s := range it.stores[first:] {
		s.obj.blur(s.start, s.end-s.start)
		if s.obj.buffer != nil {
			it.warn(it.unsettled, unsettledWarning)
		}
	}
}

// mustHaveNoFork refuses what cannot be done on one way only, or be undone.
func (it *item) mustHaveNoFork(at syntax.Node) {
	if len(it.forks) > 0 {
		fail(Inexact, at, "it decides whether this is reached")
	}
}
