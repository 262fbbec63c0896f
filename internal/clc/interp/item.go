package interp

import (
	"fmt"
	"unsafe"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An item is the state of one work-item. It is used again for the next when that ends.
type item struct {
	*machine
	lanes   []types.Lane
	ptrs    []pointer
	objects []*object

	group *group
	index int // within the group

	seek       int // the label that control is on its way to, or 0
	iterations int
	// path hashes the calls and loop iterations that lead here, and laps counts
	// the backward gotos since the last barrier. Work-items that meet agree on both.
	path uint64
	laps int

	// watching counts the regions and restrictions, for which every access must be looked at.
	watching     int
	regions      []region
	clock        uint64
	sides        [2]stamps // by sharedIndex
	restrictions []restriction
	bases        []uint32 // what each restrict pointer so far was itself based on

	undefinedRead syntax.Node
	spurious      bool // the last weak compare-exchange was made to fail
	thread
}

// A group is the state of one work-group. It too is used again.
type group struct {
	id        [3]int
	items     []*item
	locals    []*object
	localArgs []*object // by argument

	epochs [2]epoch // by sharedIndex

	// arrived work-items wait at meeting.
	arrived, finished int
	meeting           meeting
	transfers         []transfer
	events            uint64
	// offers and answers are the operands and results of a work-group function, by work-item.
	offers, answers types.Value
}

func (m *machine) newItem() *item {
	m.allocate(m.lanes*int(unsafe.Sizeof(types.Lane{})) + m.pointers*int(unsafe.Sizeof(pointer{})) + itemOverhead)
	it := &item{
		machine: m,
		lanes:   make([]types.Lane, m.lanes),
		ptrs:    make([]pointer, m.pointers),
		objects: make([]*object, len(m.privates)),
	}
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
	g.id, g.finished = unflatten(index, m.groups), 0
	for _, list := range [][]*object{g.locals, g.localArgs} {
		for _, o := range list {
			if o != nil {
				m.spend(o.size / bytesPerStep)
				o.end()
				o.blur(0, o.size)
				clear(o.history.cells)
			}
		}
	}
	m.spend(1)
	for i := range g.epochs {
		m.stamps[i]++
		g.epochs[i].first = m.stamps[i]
		m.fence(g, i)
	}
}

// fence gives each work-item of g a stamp, for one of the shared address spaces, that is later than all before.
func (m *machine) fence(g *group, space int) {
	g.epochs[space].base = m.stamps[space] + 1
	m.stamps[space] += uint32(m.groupSize)
}

func unflatten(index int, size [3]int) [3]int {
	return [3]int{index % size[0], index / size[0] % size[1], index / size[0] / size[1]}
}

// execute runs the kernel as the work-item that group and index say.
func (it *item) execute() {
	it.serial++
	it.clock, it.bases = it.serial<<32, it.bases[:0]
	it.iterations, it.laps, it.undefinedRead = 0, 0, nil
	it.spend(1)
	it.entry(it)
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

func (it *item) localID() [3]int { return unflatten(it.index, it.launch.Local) }

func (it *item) globalID() [3]int {
	id := it.localID()
	for d := range id {
		id[d] += it.group.id[d]*it.launch.Local[d] + it.launch.Offset[d]
	}
	return id
}

// String gives the global id.
func (it *item) String() string {
	id := it.globalID()
	if it.launch.Dims == 1 {
		return fmt.Sprint(id[0])
	}
	return fmt.Sprint(id[:it.launch.Dims])
}

// newMark returns a number that stands for one loop or call in a path.
func (c *compiler) newMark() uint64 {
	c.marks++
	return c.marks << 40
}

func mix(path, mark uint64) uint64 {
	path = (path ^ mark) * 0x9e3779b97f4a7c15
	return path ^ path>>29
}
