package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A Buffer is what a buffer may hold after a run.
type Buffer struct {
	Data []byte
	// Free is nil, or has a bit set for each bit of Data that may be anything.
	Free []byte
	// Ranges has the inexact numbers, by offset.
	Ranges map[int]Range
}

// A Range is the values allowed for one floating-point scalar.
type Range struct {
	Kind types.Kind
	types.Range
}

// A leak is a store of undefined bits into a buffer. It is a fault if they are still there at the end.
type leak struct{ store, origin syntax.Node }

func (it *item) leak(s *site, o *object, e extent) {
	if o.arg < 0 || o.space != types.Global {
		return
	}
	for i := e.start; i < e.end; i++ {
		if o.undef[i] == 0 {
			continue
		}
		if o.leaks == nil {
			o.leaks = map[int]leak{}
		}
		if _, known := o.leaks[i]; !known {
			it.allocate(bytesPerLeak)
		}
		o.leaks[i] = leak{s.node, it.origin()}
	}
}

func (m *machine) buffers() []*Buffer {
	list := make([]*Buffer, len(m.args))
	for i, o := range m.args {
		if o != nil && o.arg >= 0 {
			list[i] = m.buffer(o)
		}
	}
	return list
}

func (m *machine) buffer(o *object) *Buffer {
	b := &Buffer{Data: o.data}
	for i := 0; o.marks != nil && i < o.size; i++ {
		switch mark, size := o.marks[i], o.marked(i, o.size); {
		case mark == 0:
		case mark < halfMark:
			fail(Ambiguous, m.source.Decl, "a pointer reaches offset %d of %s, and addresses differ between devices", i, o.name)
		case size == 0:
			o.blur(i, 1) // what is left of an inexact number that was partly overwritten
		default:
			if b.Ranges == nil {
				b.Ranges = map[int]Range{}
			}
			b.Ranges[i] = Range{markedKind(mark), *o.ranges[i/bytesPerRange]}
			i += size - 1
		}
	}
	if !slices.ContainsFunc(o.undef, func(bits byte) bool { return bits != 0 }) {
		return b
	}
	b.Free = o.undef
	for i, bits := range o.undef {
		if l, ok := o.leaks[i]; ok && bits != 0 {
			panic(m.undefinedUse(l.store, l.origin, "reaches the output, in "+o.name))
		}
		b.Data[i] &^= bits
	}
	return b
}
