package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A Buffer is what a buffer or an image may hold after a run.
type Buffer struct {
	Data []byte
	// Free is nil, or has a bit set for each bit of Data that may be anything.
	Free []byte
	// Inexact is nil, or has at the first byte of each inexact number its size, plus MayBeNaN
	// if it may be any NaN too. Its least and greatest values are at the same place in Lo and Hi.
	Inexact, Lo, Hi []byte
}

// MayBeNaN is a flag in Buffer.Inexact.
const MayBeNaN = nanMark

const unsettledWarning = "the specification does not settle this value, so the outputs that depend on it are not compared"

// A leak is a store of undefined bits into a buffer. It is a fault if they are still there at the end.
type leak struct{ store, origin, exposure syntax.Node }

func (it *item) leak(s *site, o *object, e extent) {
	if o.arg < 0 || o.space != types.Global || o.undef == nil {
		return
	}
	for i := e.start; i < e.end; i++ {
		switch {
		case o.undef[i] == 0:
		case it.unsettled != nil:
			delete(o.leaks, i)
			it.warn(it.unsettled, unsettledWarning)
		default:
			if o.leaks == nil {
				o.leaks = map[int]leak{}
			}
			if _, known := o.leaks[i]; !known {
				it.allocate(bytesPerLeak)
			}
			o.leaks[i] = leak{s.node, it.origin(), it.exposure}
		}
	}
}

func (m *machine) outputs() []*Buffer {
	list := make([]*Buffer, len(m.args))
	partial := int(m.covered.Load()) < m.groupCount
	for i, o := range m.args {
		switch {
		case o == nil || o.buffer == nil:
		case o.arg != i:
			list[i] = list[o.arg]
		case partial && (o.borrowed || o.footprints == nil):
		default:
			if o.planes = o.buffer.planes; partial {
				o.forgetUnwritten()
			}
			list[i] = m.output(o)
		}
	}
	return list
}

// output takes o apart.
func (m *machine) output(o *object) *Buffer {
	b := &Buffer{Data: o.data}
	for i := 0; o.marks != nil && i < o.size; {
		mark, size := o.marks[i], o.marked(i, o.size)
		switch {
		case mark != 0 && mark < halfMark:
			fail(Ambiguous, m.source.Decl, "a pointer reaches offset %d of %s, and addresses differ between devices", i, o.name)
		case size > 0:
			clear(o.marks[i : i+size])
			o.marks[i] = byte(size) | mark&nanMark
			b.Inexact, b.Lo, b.Hi = o.marks, o.lo, o.hi
		case mark != 0:
			o.blur(i, 1) // what is left of an inexact number that was partly overwritten
			fallthrough
		default:
			if o.lo != nil {
				o.lo[i], o.hi[i] = 0, 0
			}
		}
		i += max(size, 1)
	}
	if !slices.ContainsFunc(o.undef, func(bits byte) bool { return bits != 0 }) {
		return b
	}
	b.Free = o.undef
	for i, bits := range o.undef {
		if bits == 0 {
			continue
		}
		if l, ok := o.leaks[i]; ok {
			m.unsettled, m.exposure = nil, l.exposure
			panic(m.undefinedUse(l.store, l.origin, "reaches the output, in "+o.name))
		}
		b.Data[i] &^= bits
	}
	return b
}
