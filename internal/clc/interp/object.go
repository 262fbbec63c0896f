package interp

import (
	"encoding/binary"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A blueprint is what is known of an object before it exists.
type blueprint struct {
	name        string // for messages
	size, align int
	space       types.Space
	// declared is nil for the memory that an argument points to.
	declared *types.Type
	// element is the type of which the object is one, or an array.
	element *types.Type
	arg     int // -1 unless an argument points to it
	traits
	readOnly  bool
	literal   bool // it may share its storage with an equal one
	temporary bool // the program cannot name it
}

// An object is one variable or buffer.
type object struct {
	*blueprint
	data  []byte
	undef []byte // a set bit is undefined
	// life counts the lifetimes that have ended: a pointer from another one dangles.
	life  uint32
	owner *item // of a private object
	// watched is set if any access may be a fault, even within bounds.
	watched bool

	// marks is nil until some bytes hold a pointer or an inexact number. The
	// values themselves are in pointers and ranges, by the offset of their first byte.
	marks    []byte
	pointers []pointer
	ranges   []*types.Range

	// leaks says which store put undefined bits in a byte of a buffer.
	leaks map[int]leak

	shared   bool
	history  shadow[history]
	sequence shadow[stamps]
	usage    shadow[usage]
	view     view
	// pinned is the barrier that was passed while a restrict pointer pointed here.
	pinned syntax.Node
}

// A mark has its class in the high half, and in the low half the byte's position in its value.
const (
	pointerMark = 0x10
	halfMark    = 0x20
	floatMark   = 0x30
	doubleMark  = 0x40
	tornMark    = 0x0f // a position that no whole value has
)

func rangeMark(k types.Kind) byte { return halfMark + byte(k-types.Half)<<4 }

func markedKind(mark byte) types.Kind { return types.Half + types.Kind((mark-halfMark)>>4) }

func markRun(class byte, size int) uint64 {
	return (0x0706050403020100 | uint64(class)*0x0101010101010101) & byteMask(size)
}

func byteMask(size int) uint64 { return ^uint64(0) >> (64 - 8*uint(size)) }

func getBits(b []byte, size int) uint64 {
	switch size {
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case 8:
		return binary.LittleEndian.Uint64(b)
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	}
	return uint64(b[0])
}

func putBits(b []byte, size int, v uint64) {
	switch size {
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(v))
	case 8:
		binary.LittleEndian.PutUint64(b, v)
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(v))
	default:
		b[0] = byte(v)
	}
}

// newObject returns an object whose every bit is undefined.
func newObject(b *blueprint) *object {
	room := make([]byte, 2*b.size)
	o := &object{blueprint: b, data: room[:b.size:b.size], undef: room[b.size:]}
	fill(o.undef, 0xff)
	return o
}

func fill(b []byte, v byte) {
	if len(b) == 0 {
		return
	}
	b[0] = v
	for n := 1; n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
}

// start points to the whole object.
func (o *object) start() pointer {
	return pointer{obj: o, bounds: bounds{0, int32(o.size)}, source: source{life: o.life}}
}

// blur makes n bytes unspecified, as padding is.
func (o *object) blur(off, n int) {
	fill(o.undef[off:off+n], 0xff)
	o.unmark(off, n)
	if len(o.leaks) > 0 {
		for i := range n {
			delete(o.leaks, off+i)
		}
	}
}

func (o *object) zero(off, n int) {
	clear(o.data[off : off+n])
	clear(o.undef[off : off+n])
	o.unmark(off, n)
}

func (o *object) unmark(off, n int) {
	if o.marks != nil {
		clear(o.marks[off : off+n])
	}
}

func (o *object) mark(off, size int, class byte) {
	if o.marks == nil {
		o.marks = make([]byte, o.size)
	}
	putBits(o.marks[off:], size, markRun(class, size))
}

// end closes a lifetime.
func (o *object) end() {
	o.life++
	clear(o.sequence.cells)
	clear(o.usage.cells)
	o.view = view{}
}

func (o *object) setLane(off, size int, l types.Lane, k types.Kind) {
	putBits(o.data[off:], size, l.Bits)
	putBits(o.undef[off:], size, l.Undef)
	switch {
	case l.Range != nil:
		o.setRange(off, k, l.Range)
	case o.marks != nil:
		putBits(o.marks[off:], size, 0)
	}
}

// Whole values do not overlap, so one entry for each smallest value is enough.
const (
	bytesPerRange   = 2
	bytesPerPointer = 4
)

func (o *object) setRange(off int, k types.Kind, r *types.Range) {
	if o.ranges == nil {
		o.ranges = make([]*types.Range, o.size/bytesPerRange)
	}
	o.mark(off, k.Bits()/8, rangeMark(k))
	o.ranges[off/bytesPerRange] = r
}

func (o *object) setPointer(off, size int, p pointer) {
	if p.obj == unsetObject {
		o.blur(off, size)
		return
	}
	if o.pointers == nil {
		o.pointers = make([]pointer, o.size/bytesPerPointer)
	}
	putBits(o.undef[off:], size, 0)
	o.mark(off, size, pointerMark)
	o.pointers[off/bytesPerPointer] = p
}

func (o *object) getPointer(off, size int) pointer {
	switch {
	case o.marks != nil && getBits(o.marks[off:], size) == markRun(pointerMark, size):
		return o.pointers[off/bytesPerPointer]
	case getBits(o.undef[off:], size) != 0:
		return unset
	}
	return forged
}

// marked returns the size of the pointer or inexact number that starts at off
// and ends within limit, or 0 if there is no whole one.
func (o *object) marked(off, limit int) int {
	class := o.marks[off]
	if class == 0 || class&tornMark != 0 {
		return 0
	}
	for size := 8; size >= 2; size /= 2 {
		fits := class == pointerMark && size >= 4 || class != pointerMark && markedKind(class).Bits() == 8*size
		if fits && off+size <= limit && getBits(o.marks[off:], size) == markRun(class, size) {
			return size
		}
	}
	return 0
}

// copyFrom copies n bytes with all that they hold. The two places do not overlap.
func (o *object) copyFrom(off int, src *object, from, n int) {
	copy(o.data[off:off+n], src.data[from:])
	copy(o.undef[off:off+n], src.undef[from:])
	o.unmark(off, n)
	if src.marks == nil {
		return
	}
	for i := 0; i < n; i++ {
		class := src.marks[from+i]
		if class == 0 {
			continue
		}
		size := src.marked(from+i, from+n)
		switch {
		case size == 0:
			o.mark(off+i, 1, class|tornMark)
		case class == pointerMark:
			o.setPointer(off+i, size, src.pointers[(from+i)/bytesPerPointer])
		default:
			o.setRange(off+i, markedKind(class), src.ranges[(from+i)/bytesPerRange])
		}
		i += max(size-1, 0)
	}
}

// holds reports whether storing l at off would change nothing.
func (o *object) holds(off, size int, l types.Lane) bool {
	mask := byteMask(size)
	if getBits(o.data[off:], size) != l.Bits&mask || getBits(o.undef[off:], size) != l.Undef&mask {
		return false
	}
	if o.marks == nil || getBits(o.marks[off:], size) == 0 {
		return l.Range == nil
	}
	return l.Range != nil && o.marks[off] != pointerMark && o.marked(off, off+size) == size &&
		*o.ranges[off/bytesPerRange] == *l.Range
}
