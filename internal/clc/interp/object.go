package interp

import (
	"bytes"
	"encoding/binary"
	"unsafe"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A blueprint is what is known of an object before it exists.
type blueprint struct {
	name        string // for messages
	size, align int
	// promisedAlign is all that a driver must give a local argument, though most give as much as a buffer.
	promisedAlign int
	space         types.Space
	// declared is nil for the memory that an argument points to.
	declared *types.Type
	// element is the type of which the object is one, or an array.
	element *types.Type
	arg     int // -1 unless an argument points to it
	image   *Image
	traits
	aliased   bool // other arguments are the same buffer, and yet have objects of their own
	readOnly  bool
	literal   bool // it may share its storage with an equal one
	temporary bool // the program cannot name it
}

// An object is one variable, buffer or image.
type object struct {
	*blueprint
	data []byte
	planes
	// life counts the lifetimes that have ended: a pointer from another one dangles.
	life  uint32
	owner *item // of a private object
	// watched says, by mode, whether an access may be a fault even within bounds.
	watched [updating + 1]bool

	buffer *buffer // nil unless it is an argument's
	// borrowed is set while data is the caller's own, and wasRead once that has been read.
	borrowed, wasRead bool
	// leaks says which store put undefined bits in a byte of a buffer.
	leaks map[int]leak

	shared bool
	// comparesStores is set if a store must be told from one that changes nothing.
	comparesStores bool
	footprints     footprints
	leastWritten   int // one more than the least offset that the present group has written, or 0
	history        shadow[history]
	updates        shadow[updates]
	accesses       shadow[accesses]
	released       map[int]*knowledge // by the offset of an atomic cell
	sequence       shadow[stamps]
	usage          shadow[usage]
	view           view
	// pinned is the barrier that was passed while a restrict pointer pointed here.
	pinned syntax.Node
}

// planes say what more there is to an object's bytes. Each is nil until it is needed.
type planes struct {
	undef []byte // a set bit is undefined
	// marks tell the bytes of pointers and of inexact numbers. The pointers
	// are kept by the offset of their first byte, and the ends of a range in lo and hi.
	marks, lo, hi []byte
	pointers      []pointer
}

// A mark has its class in the high half, and in the low half the byte's position in its value.
const (
	pointerMark = 0x10
	halfMark    = 0x20
	floatMark   = 0x30
	doubleMark  = 0x40
	tornMark    = 0x0f // a position that no whole value has
	nanMark     = 0x80 // is added to the class of a number that may be any NaN
)

func rangeMark(k types.Kind) byte { return halfMark + byte(k-types.Half)<<4 }

func markedKind(mark byte) types.Kind { return types.Half + types.Kind((mark&^nanMark-halfMark)>>4) }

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
	o := &object{blueprint: b, data: room[:b.size:b.size], planes: planes{undef: room[b.size:]}}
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
	if n == 0 {
		return
	}
	fill(o.undefined()[off:off+n], 0xff)
	o.unmark(off, n)
	if len(o.leaks) > 0 {
		for i := range n {
			delete(o.leaks, off+i)
		}
	}
}

// undefined returns the plane of undefined bits, for a store into it.
func (o *object) undefined() []byte {
	if o.undef == nil {
		provide(o, func(p *planes) *[]byte { return &p.undef }, o.size, o.size)
	}
	return o.undef
}

// undefinedAt returns the undefined bits of one scalar.
func (o *object) undefinedAt(off, size int) uint64 {
	if o.undef == nil {
		return 0
	}
	return getBits(o.undef[off:], size)
}

func (o *object) setUndefined(off, size int, bits uint64) {
	if o.undef != nil || bits != 0 {
		putBits(o.undefined()[off:], size, bits)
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
		provide(o, func(p *planes) *[]byte { return &p.marks }, o.size, o.size)
	}
	putBits(o.marks[off:], size, markRun(class, size))
}

// end closes a lifetime.
func (o *object) end() {
	o.life++
	o.sequence.reset()
	o.usage.reset()
	o.view = view{}
}

// forgetGroup drops what only the last group had to know of global memory.
func (o *object) forgetGroup() {
	o.history.reset()
	o.sequence.reset()
	o.usage.reset()
	o.leastWritten = 0
}

func (o *object) setLane(off, size int, l types.Lane, k types.Kind) {
	putBits(o.data[off:], size, l.Bits)
	o.setUndefined(off, size, l.Undef)
	switch {
	case l.Range != nil:
		o.setRange(off, k, l.Range)
	case o.marks != nil:
		putBits(o.marks[off:], size, 0)
	}
}

// bytesPerPointer is the size of the smallest, so no two start within that many bytes.
const bytesPerPointer = 4

func (o *object) setRange(off int, k types.Kind, r *types.Range) {
	class := rangeMark(k)
	if r.NaN {
		class |= nanMark
	}
	o.setBounds(off, k.Bits()/8, class, builtins.Float(k, r.Lo).Bits, builtins.Float(k, r.Hi).Bits)
}

func (o *object) setBounds(off, size int, class byte, lo, hi uint64) {
	if o.hi == nil {
		provide(o, func(p *planes) *[]byte { return &p.lo }, o.size, o.size)
		provide(o, func(p *planes) *[]byte { return &p.hi }, o.size, o.size)
	}
	o.mark(off, size, class)
	putBits(o.lo[off:], size, lo)
	putBits(o.hi[off:], size, hi)
}

// rangeAt returns the range of the whole inexact number at off.
func (o *object) rangeAt(off, size int) types.Range {
	mark := o.marks[off]
	k := markedKind(mark)
	return types.Range{Lo: builtins.FloatValue(k, getBits(o.lo[off:], size)), Hi: builtins.FloatValue(k, getBits(o.hi[off:], size)), NaN: mark&nanMark != 0}
}

func (o *object) setPointer(off, size int, p pointer) {
	if p.obj == unsetObject {
		o.blur(off, size)
		return
	}
	if o.pointers == nil {
		n := o.size / bytesPerPointer
		provide(o, func(p *planes) *[]pointer { return &p.pointers }, n, n*int(unsafe.Sizeof(p)))
	}
	o.setUndefined(off, size, 0)
	o.mark(off, size, pointerMark)
	o.pointers[off/bytesPerPointer] = p
}

func (o *object) getPointer(off, size int) pointer {
	switch {
	case o.marks != nil && getBits(o.marks[off:], size) == markRun(pointerMark, size):
		return o.pointers[off/bytesPerPointer]
	case o.undefinedAt(off, size) != 0:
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
	if src.undef != nil && (o.undef != nil || !allZero(src.undef[from:from+n])) {
		copy(o.undefined()[off:off+n], src.undef[from:])
	} else if o.undef != nil {
		clear(o.undef[off : off+n])
	}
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
			o.setBounds(off+i, size, class, getBits(src.lo[from+i:], size), getBits(src.hi[from+i:], size))
		}
		i += max(size-1, 0)
	}
}

// holds reports whether storing l at off would change nothing.
func (o *object) holds(off, size int, l types.Lane) bool {
	mask := byteMask(size)
	if getBits(o.data[off:], size) != l.Bits&mask || o.undefinedAt(off, size) != l.Undef&mask {
		return false
	}
	if o.marks == nil || getBits(o.marks[off:], size) == 0 {
		return l.Range == nil
	}
	return l.Range != nil && o.marks[off] != pointerMark && o.marked(off, off+size) == size &&
		o.rangeAt(off, size) == *l.Range
}

// holdsAll reports whether storing some scalars at off is known to change nothing.
func (o *object) holdsAll(off, size int, v types.Value) bool {
	same := o.comparesStores
	for i := 0; same && i < len(v); i++ {
		same = o.holds(off+i*size, size, v[i])
	}
	return same
}

func allZero(b []byte) bool { return bytes.Count(b, []byte{0}) == len(b) }

// sameUndefined reports whether n bytes of two objects have the same undefined bits.
func sameUndefined(p, q pointer, n int) bool {
	if p.obj.undef == nil {
		p, q = q, p
	}
	if q.obj.undef == nil {
		return p.obj.undef == nil || allZero(p.obj.undef[p.off:p.off+n])
	}
	return bytes.Equal(p.obj.undef[p.off:p.off+n], q.obj.undef[q.off:q.off+n])
}
