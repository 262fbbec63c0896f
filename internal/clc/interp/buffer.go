package interp

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A buffer is the memory of a global or constant argument. Each machine has an
// object that views it. A byte that one group changes is no other's to touch, so
// a view needs only those planes that its own machine has asked for.
type buffer struct {
	execution *execution
	mutex     sync.Mutex
	planes
}

// bufferAlignment is the least CL_DEVICE_MEM_BASE_ADDR_ALIGN: the size of long16.
const bufferAlignment = 128

// leastBorrowed is the size from which a buffer is taken to be an input until it is written.
const leastBorrowed = 4096

// bindArguments makes the objects that hold the arguments, or that they point
// to. For local memory, which each group has its own of, there is none.
func (m *machine) bindArguments() {
	m.args = make([]*object, len(m.launch.Args))
	for i, a := range m.launch.Args {
		switch b := m.argumentBlueprint(i); {
		case b.temporary:
			m.args[i] = m.newObject(b)
			clear(m.args[i].undef[:copy(m.args[i].data, a.Data)])
		case b.size == 0:
			m.args[i] = nullObject
		case b.space == types.Local:
		case a.Shares > 0 && !b.aliased:
			m.args[i] = m.args[a.Shares-1]
		default:
			m.args[i] = m.newBuffer(b, a.Data)
		}
	}
}

func (m *machine) newBuffer(b *blueprint, data []byte) *object {
	o := &object{blueprint: b, data: data, buffer: &buffer{execution: m.execution}}
	o.borrowed = data != nil && (b.aliased || b.size >= leastBorrowed && !m.written[b.arg])
	if !o.borrowed {
		m.takeCopy(o)
	}
	if data == nil {
		o.blur(0, o.size)
	}
	if m.watchOver(o); o.readOnly {
		o.watched[reading] = false
	}
	return o
}

func (m *machine) takeCopy(o *object) {
	m.allocate(o.size)
	data := make([]byte, o.size)
	copy(data, o.data)
	o.data, o.borrowed = data, false
}

// touchBorrowed notes an access to a buffer that nothing has written. Its reads are
// not recorded, so if one comes before the first write, the run must start again.
func (it *item) touchBorrowed(s *site, o *object, how mode) {
	switch {
	case how == reading:
		o.wasRead, o.watched[reading] = true, false
	case o.aliased:
		fail(NotModelled, s.node, "this changes %s, a buffer that is passed twice, once as constant or restrict", o.name)
	case o.wasRead || it.parallel:
		it.halt(func() { it.written[o.arg] = true })
	default:
		it.takeCopy(o)
	}
}

func (m *machine) argumentBlueprint(i int) *blueprint {
	d, a := parameters(m.source)[i].Decl, m.launch.Args[i]
	if a.Size > maxObject {
		fail(Budget, d, "argument %d, of %d bytes, is too large for the reference", i, a.Size)
	}
	b := &blueprint{size: a.Size, align: bufferAlignment, space: types.Global, arg: i, image: a.Image}
	if a.Image == nil && d.Type.Kind != types.Pointer {
		return &blueprint{size: d.Type.Size(), align: d.Type.Align(), space: types.Private, arg: -1, temporary: true}
	}
	if b.name = fmt.Sprintf("argument %d ('%s')", i, d.Name); a.Image != nil {
		return b
	}
	elem := innermost(d.Type.Elem)
	b.space, b.aliased = elem.Space, m.aliasesExclusive(i)
	b.readOnly = elem.Space == types.Constant || isRestrict(d.Type) && elem.Qual&types.Const != 0
	if elem.Space == types.Local {
		b.promisedAlign = elem.Align()
	}
	return b
}

// aliasesExclusive reports whether argument i is a buffer that several parameters
// take, of which one tells the compiler that nothing else changes it.
func (m *machine) aliasesExclusive(i int) bool {
	args := m.launch.Args
	if args[i].Shares > 0 {
		i = args[i].Shares - 1
	}
	takers, exclusive := 0, false
	for j, p := range parameters(m.source) {
		if t := p.Decl.Type; t.Kind == types.Pointer && (j == i || args[j].Shares == i+1) {
			takers, exclusive = takers+1, exclusive || isRestrict(t) || innermost(t.Elem).Space == types.Constant
		}
	}
	return takers > 1 && exclusive
}

// anotherView returns the object of an argument for another machine.
func (o *object) anotherView() *object {
	if o.buffer == nil {
		return &object{blueprint: o.blueprint, data: slices.Clone(o.data), planes: planes{undef: slices.Clone(o.undef)}}
	}
	return &object{
		blueprint: o.blueprint, data: o.data, planes: o.planes, buffer: o.buffer, footprints: o.footprints,
		watched: o.watched, shared: o.shared, borrowed: o.borrowed,
	}
}

// provide makes sure of one of the object's planes, which takes the given number of bytes.
func provide[T any](o *object, plane func(*planes) *[]T, length, bytes int) {
	b := o.buffer
	if b == nil {
		*plane(&o.planes) = make([]T, length)
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if *plane(&b.planes) == nil {
		b.execution.allocate(bytes)
		*plane(&b.planes) = make([]T, length)
	}
	o.planes = b.planes
}

func (o *object) adoptLeaks(view *object) {
	if o.leaks == nil {
		o.leaks = view.leaks
	} else {
		maps.Copy(o.leaks, view.leaks)
	}
}
