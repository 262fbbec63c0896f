package interp

import (
	"fmt"
	"unsafe"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An item is the state of one work-item. It is used again for the next when that ends.
type item struct {
	*machine
	lanes   []types.Lane
	ptrs    []pointer
	objects []*object

	group    *group
	index    int    // within the group
	number   uint64 // among those that the machine has started
	localID  [3]int
	subGroup *subGroup
	// subFenced has the times of the sub-group's last barriers.
	subFenced [fencedKinds]uint32

	seek       int // the label that control is on its way to, or 0
	iterations int
	// path has the calls, loops and iterations that lead here, as far as work-items wait
	// in them, and laps counts the backward gotos since the last barrier.
	path []int
	laps int
	// sideExits counts the branches around here after which compilers need not bring work-items together.
	sideExits int
	arrival   arrival
	awaited   []uint64 // the events of wait_group_events

	// watching counts the regions, restrictions and forks, for which every access must be looked at.
	watching     int
	regions      []region
	clock        uint64
	sides        [fencedKinds]stamps
	restrictions []restriction
	bases        []uint32 // what each restrict pointer so far was itself based on
	// unfencedPixels were written since the last fence, and may not be read.
	unfencedPixels map[Place]bool

	forks             []fork
	stores            []store // since the first of the forks
	undecidedBranches int
	synchronisation
	poll poll

	undefinedRead syntax.Node
	spurious      bool // the last weak compare-exchange was made to fail
	thread
}

// A group is the state of one work-group. It too is used again.
type group struct {
	id, size [3]int
	count    int // of its work-items
	// items has one for each work-item if they take turns, and else one for all.
	items     []*item
	subGroups []subGroup // nil unless the kernel uses them
	locals    []*object
	localArgs []*object // by argument

	clock  uint32
	fenced [fencedKinds]uint32 // the times of the last barriers

	// arrived work-items wait where first does.
	arrived, finished int
	first             *item
	transfers         []transfer
	events            uint64
	members           []builtins.Member
}

func (m *machine) newItem() *item {
	m.allocate(m.lanes*int(unsafe.Sizeof(types.Lane{})) + m.pointers*int(unsafe.Sizeof(pointer{})) + itemOverhead)
	it := &item{
		machine: m,
		lanes:   make([]types.Lane, m.lanes),
		ptrs:    make([]pointer, m.pointers),
		objects: make([]*object, len(m.privates)),
	}
	it.lanes[noSlot].Undef, it.ptrs[noSlot] = 1, unset
	for i, b := range m.privates {
		it.objects[i] = m.newObject(b)
		it.objects[i].owner = it
	}
	return it
}

func (m *machine) newGroup(items int) *group {
	g := &group{localArgs: make([]*object, len(m.args))}
	for _, b := range m.locals {
		g.locals = append(g.locals, m.newObject(b))
	}
	for i, o := range m.args {
		if o == nil {
			g.localArgs[i] = m.newObject(m.argumentBlueprint(i))
		}
	}
	for i := range items {
		it := m.newItem()
		it.group, it.index = g, i
		g.items = append(g.items, it)
	}
	return g
}

// begin makes g the group with the given linear index, with fresh local memory.
func (m *machine) begin(g *group, index int) {
	g.id, g.count, g.finished = unflatten(index, m.groups), 1, 0
	for d, n := range m.launch.Local {
		g.size[d] = min(n, m.launch.Global[d]-g.id[d]*n)
		g.count *= g.size[d]
	}
	for _, list := range [...][]*object{g.locals, g.localArgs} {
		for _, o := range list {
			if o != nil {
				m.spend(o.size / bytesPerStep)
				o.end()
				o.blur(0, o.size)
				o.history.reset()
				o.updates.reset()
				o.accesses.reset()
				o.released = nil
			}
		}
	}
	m.spend(1)
	g.clock, g.fenced = startTime, [fencedKinds]uint32{startTime, startTime, startTime}
	if m.usesSubGroups {
		g.divide(m.launch.SubGroups)
	}
}

func unflatten(index int, size [3]int) [3]int {
	if index < size[0] {
		return [3]int{index}
	}
	row := index / size[0]
	if row < size[1] {
		return [3]int{index - row*size[0], row}
	}
	return [3]int{index - row*size[0], row % size[1], row / size[1]}
}

// execute runs the kernel as the work-item that group and index say.
func (it *item) execute() {
	it.started++
	it.number, it.synchronisation, it.poll, it.undecidedBranches = it.started, synchronisation{}, poll{}, 0
	it.localID, it.subFenced = unflatten(it.index, it.group.size), [fencedKinds]uint32{}
	it.clock, it.bases, it.unfencedPixels = it.started<<32, it.bases[:0], nil
	it.iterations, it.laps, it.undefinedRead = 0, 0, nil
	it.spend(1)
	if it.entry(it); len(it.forks) > 0 {
		it.rejoin(0, returned, returned)
	}
	it.idlePolls = 0
	it.mostIterations = max(it.mostIterations, it.iterations)
	it.leave()
}

func (it *item) iterate(loop syntax.Node, steps int) {
	it.iterations++
	it.spendAt(loop, steps)
}

func (it *item) argument(i int) pointer {
	if o := it.args[i]; o != nil {
		return o.start()
	}
	return it.group.localArgs[i].start()
}

func (it *item) globalID(d int) int {
	return it.localID[d] + it.group.id[d]*it.launch.Local[d] + it.launch.Offset[d]
}

// String gives the global id.
func (it *item) String() string {
	id := []int{it.globalID(0), it.globalID(1), it.globalID(2)}
	if it.launch.Dims == 1 {
		return fmt.Sprint(id[0])
	}
	return fmt.Sprint(id[:it.launch.Dims])
}

// newMark returns a number that stands for one loop or call in a path. Within a function, they rise in the order of running.
func (c *compiler) newMark() int {
	c.marks++
	return c.marks
}
