package interp

import (
	"bytes"
	"math"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A site is one place in the source that reads or writes memory.
type site struct {
	node syntax.Node
	id   uint16 // in Kernel.sites; 0 if there were too many
	// kind and size are those of one scalar, and layout is a record's.
	kind   types.Kind
	size   int
	layout *layout
	class  class
	// union is set if the access names a union's member, and indirect if it goes through a pointer.
	union, indirect bool
	volatile        bool
}

func (c *compiler) newSite(at syntax.Node, t *types.Type) *site {
	s := &site{node: at, kind: storedKind(t), size: t.Size(), class: classOf(t), volatile: t.Qual&types.Volatile != 0}
	if t.Kind == types.Vector {
		s.size = t.Elem.Size()
	} else if t.IsRecord() {
		s.layout = c.layoutOf(t)
	}
	if n := len(c.kernel.sites); n <= math.MaxUint16 {
		s.id = uint16(n)
		c.kernel.sites = append(c.kernel.sites, s)
	}
	return s
}

// storedKind is the kind of a type's lanes. Events, samplers and images are plain handles.
func storedKind(t *types.Type) types.Kind {
	if t.Kind == types.Opaque {
		return types.ULong
	}
	return t.LaneKind()
}

// mode is what an access does.
type mode uint8

const (
	reading mode = iota
	writing
	rewriting // it stores the value that is there already
	updating  // atomically
)

// touch checks an access of n bytes that is known to be within bounds.
func (it *item) touch(s *site, p pointer, n int, how mode) {
	if p.obj.watched[how] || it.watching > 0 {
		it.watch(s, p, n, how)
	}
}

func (it *item) watch(s *site, p pointer, n int, how mode) {
	o := p.obj
	if n == 0 || o.temporary {
		return
	}
	if len(it.forks) > 0 && how != reading {
		it.noteStore(p, n)
	}
	if it.punning && (!o.borrowed || how != reading) {
		it.checkUsage(s, p, n, how)
	}
	if o.readOnly {
		if how != reading {
			fail(ConstWrite, s.node, "this writes to %s, which must not change", o.name)
		}
		return
	}
	if len(it.regions) > 0 {
		it.checkSequence(s, p, n, how)
	}
	if len(it.restrictions) > 0 {
		it.checkRestrictions(s, p, n, how)
	}
	if o.shared {
		it.checkRace(s, p, n, how)
	}
}

// lane reads one scalar with no check of the access.
func (it *item) lane(s *site, o *object, off int) types.Lane {
	l := types.Lane{Bits: getBits(o.data[off:], s.size), Undef: o.undefinedAt(off, s.size)}
	if s.kind.IsSigned() {
		spare := 64 - 8*uint(s.size)
		l.Bits, l.Undef = uint64(int64(l.Bits<<spare)>>spare), uint64(int64(l.Undef<<spare)>>spare)
	}
	if l.Undef != 0 || o.marks != nil || s.kind == types.Bool {
		return it.oddLane(s, o, off, l)
	}
	return l
}

func (it *item) oddLane(s *site, o *object, off int, l types.Lane) types.Lane {
	if o.marks != nil {
		if marks := getBits(o.marks[off:], s.size); marks != 0 {
			return it.markedLane(s, o, off, marks, l)
		}
	}
	if l.Undef != 0 {
		it.sawUndefined(s.node)
		if s.kind == types.Bool {
			return types.Lane{Undef: 1}
		}
	} else if s.kind == types.Bool && l.Bits > 1 {
		fail(Aliasing, s.node, "this reads a bool from a byte that holds %d", l.Bits)
	}
	return l
}

func (it *item) markedLane(s *site, o *object, off int, marks uint64, l types.Lane) types.Lane {
	if s.kind.IsFloat() && marks == markRun(rangeMark(s.kind)|byte(marks)&nanMark, s.size) {
		l.Range = new(o.rangeAt(off, s.size))
		return l
	}
	for _, mark := range o.marks[off : off+s.size] {
		if mark >= halfMark {
			if it.undecided == nil {
				it.undecided = Faultf(Inexact, s.node, "this reads the bits of an inexact floating-point value")
			}
			return it.likeliestOrOpen(s.node, s.kind, l)
		}
	}
	if s.class == charClass {
		fail(NotModelled, s.node, "this reads a pointer byte by byte")
	}
	if it.exposure == nil {
		it.exposure = s.node
	}
	return undefinedLane(s.kind)
}

func undefinedLane(k types.Kind) types.Lane {
	switch {
	case k == types.Bool:
		return types.Lane{Undef: 1}
	case k.IsSigned():
		return types.Lane{Undef: ^uint64(0)}
	}
	return types.Lane{Undef: byteMask(k.Bits() / 8)}
}

func (it *item) loadVector(s *site, p pointer, dst types.Value) {
	it.touch(s, p, len(dst)*s.size, reading)
	for i := range dst {
		dst[i] = it.lane(s, p.obj, p.off+i*s.size)
	}
}

func (it *item) loadPointer(s *site, p pointer) pointer {
	it.touch(s, p, s.size, reading)
	q := p.obj.getPointer(p.off, s.size)
	if q.obj == unsetObject {
		it.sawUndefined(s.node)
	}
	return q
}

// storing returns the mode of a store that leaves memory as it is, or does not.
func storing(same bool) mode {
	if same {
		return rewriting
	}
	return writing
}

func (it *item) storeScalar(s *site, p pointer, l types.Lane) {
	it.touch(s, p, s.size, storing(p.obj.comparesStores && p.obj.holds(p.off, s.size, l)))
	it.setLane(s, p.obj, p.off, l)
}

func (it *item) setLane(s *site, o *object, off int, l types.Lane) {
	o.setLane(off, s.size, l, s.kind)
	if l.Undef != 0 {
		it.leak(s, o, extent{off, off + s.size})
	}
}

func (it *item) storeVector(s *site, p pointer, v types.Value) {
	it.touch(s, p, len(v)*s.size, storing(p.obj.holdsAll(p.off, s.size, v)))
	for i, l := range v {
		it.setLane(s, p.obj, p.off+i*s.size, l)
	}
}

// clobber makes n bytes unspecified, as a store to what lies beside them does.
func (it *item) clobber(s *site, p pointer, n int) {
	if o := p.obj; o.shared && n > 0 {
		it.checkRace(s, p, n, storing(o.comparesStores && o.undef != nil && bytes.Count(o.undef[p.off:p.off+n], []byte{0xff}) == n))
	}
	p.obj.blur(p.off, n)
}

func (it *item) storePointer(s *site, p, q pointer) {
	it.touch(s, p, s.size, storing(p.obj.comparesStores && p.obj.getPointer(p.off, s.size) == q))
	p.obj.setPointer(p.off, s.size, q)
	it.leak(s, p.obj, extent{p.off, p.off + s.size})
}

// storeRecord copies a struct or union whose reading has been checked.
func (it *item) storeRecord(s *site, dst, src pointer) {
	l, o := s.layout, dst.obj
	it.spend(l.size / bytesPerStep)
	it.touch(s, dst, l.size, storing(o.comparesStores && sameRecord(l, dst, src)))
	if o != src.obj || dst.off != src.off {
		if o == src.obj && max(dst.off-src.off, src.off-dst.off) < l.size {
			fail(Aliasing, s.node, "the two sides of this assignment overlap in part")
		}
		o.copyFrom(dst.off, src.obj, src.off, l.size)
	}
	if o.arg >= 0 {
		for i := 0; len(o.leaks) > 0 && i < l.size; i++ {
			delete(o.leaks, dst.off+i)
		}
		for _, r := range l.runs {
			it.leak(s, o, extent{dst.off + r.start, dst.off + r.end})
		}
	}
	for _, h := range l.holes {
		o.blur(dst.off+h.start, h.end-h.start)
	}
}

func sameRecord(l *layout, p, q pointer) bool {
	if l.hasUnion || p.obj.marks != nil || q.obj.marks != nil {
		return false
	}
	for _, r := range l.runs {
		if !bytes.Equal(p.obj.data[p.off+r.start:p.off+r.end], q.obj.data[q.off+r.start:q.off+r.end]) ||
			!sameUndefined(pointer{obj: p.obj, off: p.off + r.start}, pointer{obj: q.obj, off: q.off + r.start}, r.end-r.start) {
			return false
		}
	}
	return true
}
