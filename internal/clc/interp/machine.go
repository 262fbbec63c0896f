package interp

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"sync/atomic"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An execution is one attempt at a launch: the state that all its machines share.
type execution struct {
	launch *Launch
	ctx    context.Context
	order  order
	*lessons
	groups                [3]int
	groupCount, groupSize int
	detectRaces           bool

	// parallel is set while several machines run. One that fails sets halted.
	parallel bool
	halted   atomic.Bool
	// learn, if not nil, changes the lessons once no machine reads them any more.
	learn func()

	steps, memory, covered atomic.Int64
}

// lessons are what one attempt at a launch found that the next must know from its start.
type lessons struct {
	written []bool // by argument
	serial  bool   // the groups cannot run in parallel
	// leavesOpen is set for the second run of a launch with undecided operations.
	leavesOpen bool
	// synchronises is set if atomics and fences may order memory.
	synchronises bool
}

// startAgain ends an attempt that has learnt a lesson.
var startAgain = Faultf(NotModelled, nil, "the run must start again")

// A machine runs work-groups, one wave after another, on one core.
type machine struct {
	*Kernel
	*execution

	// fuel is the steps left before the next look at the budget and the context, of the issued ones.
	fuel, issued int
	waveSteps    int64

	args          []*object
	staticObjects []*object
	wave          []*group
	ready         []*item
	random        *rand.Rand
	operands      [maxOperands]types.Value
	started       uint64 // counts work-items

	// releasedMemory is set by a fence or an atomic operation that can order memory.
	usedAtomics, releasedMemory bool
	// idlePolls counts the last atomic operations that changed nothing. spun is set if a work-item repeated one.
	idlePolls int
	spun      bool
	// groupsInteract is set once two groups have changed one cell in a way that is no fault.
	groupsInteract bool
	// contention is an atomic operation whose effect depends on the order of work-items.
	contention syntax.Node

	// exposure is where an address first became a number, and firstUndefined where undefined bits were first read.
	exposure, firstUndefined syntax.Node
	// unsettled is the first place in this wave that gave bits which the specification leaves open.
	unsettled syntax.Node
	// undecided tells of the first undecided operation, and divisions of those that have no right value.
	undecided      *Fault
	divisions      map[syntax.Node]*Fault
	printout       Printout
	warnings       []Note
	stray          *Fault // the first pointer that left an argument's memory
	mostIterations int
	counts         []int64
	observations   []observation
}

func (x *execution) newMachine(k *Kernel) *machine {
	return &machine{
		Kernel: k, execution: x,
		counts: make([]int64, k.probes.counters), observations: make([]observation, len(k.probes.observed)),
	}
}

// measure counts the groups, and refuses a launch that is plainly too large.
func (m *machine) measure() {
	l := m.launch
	most := float64(l.MaxSteps)
	if l.Sample {
		most = maxItems
	}
	if items := float64(l.Global[0]) * float64(l.Global[1]) * float64(l.Global[2]); items > most {
		panic(overLimit(StepLimit, nil, "%.0f work-items are more than the reference can run in %d steps", items, l.MaxSteps))
	}
	m.groupCount, m.groupSize = 1, 1
	for d := range m.groups {
		m.groups[d] = (l.Global[d]-1)/l.Local[d] + 1
		m.groupCount, m.groupSize = m.groupCount*m.groups[d], m.groupSize*min(l.Local[d], l.Global[d])
	}
	if m.groupSize >= copier {
		fail(Budget, nil, "a work-group of %d work-items is too large for the reference", m.groupSize)
	}
	m.detectRaces = !m.order.together && (l.Global != [3]int{1, 1, 1} || m.waits)
}

func (m *machine) newObject(b *blueprint) *object {
	m.allocate(2*b.size + objectOverhead)
	return m.watchOver(newObject(b))
}

// watchOver says which accesses to a new object need a closer look.
func (m *machine) watchOver(o *object) *object {
	o.shared = o.space == types.Global || o.space == types.Local
	o.comparesStores = o.shared
	typed := m.punning && (o.declared == nil || o.hasUnion || o.hasQualified)
	for how := range o.watched {
		o.watched[how] = o.shared || typed || o.readOnly && mode(how) != reading
	}
	if o.space == types.Global && m.groupCount > 1 && m.detectRaces && o.footprints == nil {
		o.footprints = newFootprints(o.size)
	}
	return o
}

// helper returns a machine that runs other groups of the same execution.
func (m *machine) helper() *machine {
	other := m.newMachine(m.Kernel)
	for i, o := range m.args {
		if i := m.launch.Args[i].Shares - 1; i >= 0 && m.args[i] == o {
			o = other.args[i]
		} else if o != nil && o != nullObject {
			o = o.anotherView()
		}
		other.args = append(other.args, o)
	}
	return other
}

// absorb takes over what a helper found.
func (m *machine) absorb(other *machine) {
	m.mostIterations = max(m.mostIterations, other.mostIterations)
	if m.contention == nil {
		m.contention = other.contention
	}
	m.stray, m.undecided = cmp.Or(m.stray, other.stray), cmp.Or(m.undecided, other.undecided)
	m.printout.absorb(&other.printout)
	if m.divisions == nil {
		m.divisions = other.divisions
	}
	maps.Copy(m.divisions, other.divisions)
	for _, w := range other.warnings {
		m.warn(w.Node, w.Text)
	}
	for i, o := range other.args {
		if o != nil && o.buffer != nil {
			m.args[i].adoptLeaks(o)
		}
	}
}

// close ends the machine's threads, and settles its account of steps.
func (m *machine) close() {
	m.account()
	for _, g := range m.wave {
		for _, it := range g.items {
			if it.stop != nil {
				it.stop()
			}
		}
	}
}
