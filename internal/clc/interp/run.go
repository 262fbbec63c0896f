package interp

import (
	"context"
	"fmt"
	"reflect"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A Launch is one run of a kernel. Every size is at least 1, and Local divides Global.
type Launch struct {
	Dims                  int
	Global, Local, Offset [3]int
	Args                  []Arg // one for each parameter
	// MaxSteps bounds the work, counted in statements, and MaxMemory the bytes that the run allocates.
	MaxSteps  int64
	MaxMemory int
	// Trace, if not nil, is added to. The kernel must have been compiled for it.
	Trace *Trace
}

// An Arg is a value's bytes, or the memory that a pointer points to.
type Arg struct {
	// Size is 0 for a null pointer.
	Size int
	// Data is nil if the content is unspecified.
	Data []byte
	// Image is set for an image, whose Data is its own index among the arguments.
	Image *Image
}

// An Outcome is what a run found.
type Outcome struct {
	Fault    *Fault
	Warnings []Note
	// MadeUp is the first read of an image. What followed, a fault too, rests on made-up pixels.
	MadeUp syntax.Node
	// Buffers has, by argument, what the global and constant buffers hold. It is nil after a fault.
	Buffers []*Buffer
	// Iterations is the most loop iterations that one work-item made.
	Iterations int
	Steps      int64
}

// Agrees reports whether two runs without a fault left the same outputs.
func (o Outcome) Agrees(other Outcome) bool { return reflect.DeepEqual(o.Buffers, other.Buffers) }

// A machine is the state that the work-items of one run share.
type machine struct {
	*Kernel
	launch    *Launch
	ctx       context.Context
	groups    [3]int
	groupSize int

	// fuel is the steps left before the next look at the budget and the context; issued is all that was handed out.
	fuel   int
	issued int64
	memory int

	args          []*object
	staticObjects []*object
	operands      [maxOperands]types.Value
	serial        uint64 // counts the work-items that have started
	stamps        [2]uint32

	detectRaces bool
	interleave  bool
	usedAtomics bool
	// contention is an atomic operation whose effect depends on the order of work-items.
	contention syntax.Node

	// exposure is where an address first became a number, and firstUndefined where undefined bits were first read.
	exposure, firstUndefined syntax.Node
	// truth is the first call that gave a value of which only "not zero" is promised.
	truth  syntax.Node
	madeUp syntax.Node
	// painters has the work-item that wrote each pixel.
	painters       map[pixel][3]int
	warnings       []Note
	mostIterations int
	counts         []int64
	observations   []observation
}

// bufferAlignment is the least CL_DEVICE_MEM_BASE_ADDR_ALIGN: the size of long16.
const bufferAlignment = 128

// Run runs the kernel. If the order of its atomic operations could matter, it
// runs it in several orders, each with the whole budget, and compares.
func (k *Kernel) Run(ctx context.Context, l Launch) Outcome {
	first, contention := k.runInOrder(ctx, &l, order{})
	if first.Fault != nil || contention == nil {
		return first
	}
	l.Trace = nil
	for _, o := range otherOrders {
		other, _ := k.runInOrder(ctx, &l, o)
		first.Iterations, first.Steps = max(first.Iterations, other.Iterations), max(first.Steps, other.Steps)
		if first.Fault = other.Fault; other.Fault != nil {
			first.Fault.with(contention, "this happens when the work-items reach this atomic operation in another order")
		} else if !first.Agrees(other) {
			first.Fault = Faultf(Ambiguous, contention, "the output depends on the order in which work-items reach this atomic operation")
		}
		if first.Fault != nil {
			first.Buffers = nil
			return first
		}
	}
	first.Warnings = append(first.Warnings, Note{contention,
		fmt.Sprintf("the order of atomic operations could matter here; the %d orders that were tried agree", len(otherOrders)+1)})
	return first
}

func (k *Kernel) runInOrder(ctx context.Context, l *Launch, o order) (Outcome, syntax.Node) {
	m := &machine{
		Kernel: k, launch: l, ctx: ctx, groupSize: 1, interleave: o.interleave, painters: map[pixel][3]int{},
		counts:       make([]int64, k.probes.counters),
		observations: make([]observation, len(k.probes.observed)),
	}
	for d := range m.groups {
		m.groups[d] = l.Global[d] / l.Local[d]
		m.groupSize *= l.Local[d]
	}
	m.detectRaces = !o.together && (l.Global != [3]int{1, 1, 1} || k.meets)
	var out Outcome
	out.Buffers, out.Fault = m.run(o)
	out.Warnings, out.MadeUp, out.Iterations, out.Steps = m.warnings, m.madeUp, m.mostIterations, m.issued-int64(m.fuel)
	if l.Trace != nil {
		l.Trace.merge(m)
	}
	return out, m.contention
}

func (m *machine) run(o order) (buffers []*Buffer, fault *Fault) {
	defer catch(&fault)
	g := m.launch.Global
	if items := float64(g[0]) * float64(g[1]) * float64(g[2]); items > float64(m.budget()) {
		fail(Budget, nil, "%.0f work-items are more than the reference can run in %d steps", items, m.budget())
	}
	m.refuel(nil)
	for i := range m.launch.Args {
		m.args = append(m.args, m.newArgument(i))
	}
	for _, b := range m.statics {
		m.staticObjects = append(m.staticObjects, m.newObject(b))
	}
	m.schedule(o)
	return m.buffers(), nil
}

func (m *machine) newObject(b *blueprint) *object {
	perByte := 2
	if b.size > 1<<16 {
		perByte = 4 // an allowance for marks and ranges
	}
	m.allocate(perByte*b.size + objectOverhead)
	o := newObject(b)
	o.shared = b.space == types.Global || b.space == types.Local
	o.watched = o.shared || b.readOnly || m.punning && (b.declared == nil || b.hasUnion || b.hasQualified)
	return o
}

// newArgument makes the object that holds an argument, or that it points to.
// For local memory, which each group has its own of, it returns nil.
func (m *machine) newArgument(i int) *object {
	b := m.argumentBlueprint(i)
	switch {
	case b.size == 0 && !b.temporary:
		return nullObject
	case b.space == types.Local:
		return nil
	}
	o := m.newObject(b)
	if data := m.launch.Args[i].Data; data != nil {
		clear(o.undef[:copy(o.data, data)])
	}
	return o
}

func (m *machine) argumentBlueprint(i int) *blueprint {
	d, size := parameters(m.source)[i].Decl, m.launch.Args[i].Size
	if size > maxObject {
		fail(Budget, d, "argument %d, of %d bytes, is too large for the reference", i, size)
	}
	if d.Type.Kind != types.Pointer {
		return &blueprint{size: d.Type.Size(), align: d.Type.Align(), space: types.Private, arg: -1, temporary: true}
	}
	elem := innermost(d.Type.Elem)
	b := &blueprint{name: fmt.Sprintf("argument %d ('%s')", i, d.Name), size: size, align: bufferAlignment, space: elem.Space, arg: i}
	b.readOnly = elem.Space == types.Constant || isRestrict(d.Type) && elem.Qual&types.Const != 0
	if elem.Space == types.Local {
		b.align = elem.Align()
	}
	return b
}
