package interp

import (
	"cmp"
	"fmt"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A pointer knows where it came from. It has four fields so that Go keeps it in registers.
type pointer struct {
	obj *object
	off int
	bounds
	source
}

// bounds delimit the array or member within which a pointer may move.
type bounds struct{ lo, hi int32 }

type source struct {
	life uint32 // of obj, when its address was taken
	// basis names the restrict pointer that this one is based on, or is 0.
	basis uint32
}

// The objects of pointers that lead nowhere. They are never written.
var (
	nullObject   = newObject(&blueprint{name: "null", arg: -1, align: 1 << 30})
	unsetObject  = newObject(&blueprint{arg: -1, align: 1 << 30})
	forgedObject = newObject(&blueprint{arg: -1, align: 1 << 30})

	null   = pointer{obj: nullObject}
	unset  = pointer{obj: unsetObject}
	forged = pointer{obj: forgedObject} // made from a number
)

// within narrows p to the size bytes that it points at; a negative size leaves the end open.
func (p pointer) within(size int) pointer {
	p.bounds = bounds{int32(p.off), int32(p.off + size)}
	if size < 0 {
		p.hi = int32(p.obj.size)
	}
	return p
}

func (p pointer) alignedTo(align int) bool { return (p.off|p.obj.align)&(align-1) == 0 }

// A pointee is a type as seen by one expression that follows a pointer to it.
type pointee struct {
	node        syntax.Node
	t           *types.Type
	size, align int
	class       class
}

func pointeeOf(at syntax.Node, t *types.Type) *pointee {
	return &pointee{node: at, t: t, size: t.Size(), align: t.Align(), class: classOf(t)}
}

// follow checks that p points at a whole, live, aligned object of the right type.
func (it *item) follow(to *pointee, p pointer) {
	if !it.reaches(to, p) {
		it.failFollow(to, p)
	}
	if it.punning && to.class != charClass && to.t != p.obj.element {
		it.checkType(to, p)
	}
}

// reaches is follow's test, but for the type.
func (it *item) reaches(to *pointee, p pointer) bool {
	return p.life == p.obj.life && p.off >= int(p.lo) && p.off+to.size <= int(p.hi) &&
		(p.off|p.obj.align)&(to.align-1) == 0 && (p.obj.owner == nil || p.obj.owner == it)
}

func (it *item) failFollow(to *pointee, p pointer) {
	it.mustPoint(to.node, p)
	if p.off < int(p.lo) || p.off+to.size > int(p.hi) {
		failBounds(to.node, p, to.size, fmt.Sprintf("out-of-bounds access: %d bytes", to.size))
	}
	failAlignment(to, p)
}

func failAlignment(to *pointee, p pointer) {
	hint := ""
	if p.obj.declared != nil && p.off%to.align == 0 {
		hint = fmt.Sprintf("; declare it with __attribute__((aligned(%d)))", to.align)
	}
	fail(Misaligned, to.node, "misaligned pointer: %s needs alignment %d, but this is offset %d of %s, which is aligned to %d%s",
		to.t.Unqualified(), to.align, p.off, p.obj.name, p.obj.align, hint)
}

// mustBeValid checks that p has a value that may be looked at.
func (it *item) mustBeValid(at syntax.Node, p pointer) {
	switch o := p.obj; {
	case o == unsetObject:
		it.failUndefined(at, "is used as a pointer")
	case o == forgedObject:
		fail(NotModelled, at, "this pointer was made from a number, and addresses differ between devices")
	case p.life != o.life:
		fail(Dangling, at, "dangling pointer: the lifetime of %s has ended", o.name)
	case o.owner != nil && o.owner != it:
		fail(Dangling, at, "this points to %s, in the private memory of another work-item", o.name)
	}
}

// mustPoint checks that p points into an object.
func (it *item) mustPoint(at syntax.Node, p pointer) {
	if it.mustBeValid(at, p); p.obj == nullObject {
		fail(NullAccess, at, "a null pointer is used as if it pointed to an object")
	}
}

func failBounds(at syntax.Node, p pointer, size int, what string) {
	panic(boundsFault(at, p, size, what))
}

func boundsFault(at syntax.Node, p pointer, size int, what string) *Fault {
	o := p.obj
	switch {
	case p.bounds == lost:
		return Faultf(OutOfBounds, at, "%s at offset %d of %s, through a pointer whose arithmetic had left its array", what, p.off, o.name)
	case int(p.hi-p.lo) < o.size:
		return Faultf(OutOfBounds, at, "%s at offset %d of a %d-byte part of %s", what, p.off-int(p.lo), p.hi-p.lo, o.name)
	}
	f := Faultf(OutOfBounds, at, "%s at offset %d of %s, which has %d bytes", what, p.off, o.name, o.size)
	f.Arg, f.Reach = o.arg, int64(p.off+size)
	if p.off < 0 {
		f.Reach = int64(p.off)
	}
	return f
}

// advance moves p by a number of bytes.
func (it *item) advance(at syntax.Node, p pointer, bytes, elemSize int) pointer {
	p.off += bytes
	if p.off < int(p.lo) || p.off > int(p.hi) || p.hi == 0 || p.life != p.obj.life {
		return it.strayed(at, p, elemSize)
	}
	return p
}

// lost are the bounds of a pointer through which nothing may be accessed any more.
var lost = bounds{1, 0}

// strayed lets a pointer leave its array, as the last turn of many a loop does. It may come back into
// an argument's memory, whose ends no compiler knows, but not into an array whose size is declared.
func (it *item) strayed(at syntax.Node, p pointer, elemSize int) pointer {
	const (
		what     = "pointer arithmetic leaves its array: the result is"
		farthest = 3 << 31 // count has cut off what lies beyond
	)
	if it.mustPoint(at, p); max(p.off, -p.off) > farthest {
		failBounds(at, p, elemSize, what)
	}
	it.warn(at, "this pointer leaves its array; nothing is accessed out of bounds, but strictly, that is undefined")
	if p.obj.arg < 0 || int(p.hi-p.lo) < p.obj.size {
		p.bounds = lost
	} else if it.stray == nil {
		it.stray = boundsFault(at, p, elemSize, what)
	}
	return p
}

// count turns an integer into a number of elements, small enough to multiply by a size.
func (it *item) count(at syntax.Node, l types.Lane, signed bool) int {
	const far = 1 << 33
	if l.Undef != 0 {
		it.failUndefined(at, "is used in an address")
	}
	if signed {
		return int(min(max(int64(l.Bits), -far), far))
	}
	return int(min(l.Bits, far))
}

func (it *item) equal(at syntax.Node, p, q pointer) bool {
	it.mustBeValid(at, p)
	it.mustBeValid(at, q)
	a, b := p.obj, q.obj
	switch {
	case a == b:
		return p.off == q.off
	case a == nullObject || b == nullObject:
	case p.off == a.size && q.off == 0, q.off == b.size && p.off == 0:
		fail(Ambiguous, at, "this comparison depends on whether %s and %s are neighbours in memory", a.name, b.name)
	case a.literal && b.readOnly, b.literal && a.readOnly:
		fail(Ambiguous, at, "this comparison depends on whether %s and %s share their storage", a.name, b.name)
	}
	return false
}

// distance is p-q in bytes.
func (it *item) distance(at syntax.Node, p, q pointer) int {
	it.mustPoint(at, p)
	it.mustPoint(at, q)
	if p.obj != q.obj {
		fail(Ambiguous, at, "pointers into different objects, %s and %s, have no order or distance", p.obj.name, q.obj.name)
	}
	return p.off - q.off
}

// expose turns p into a number, of which only the bits below its object's alignment are known.
func (it *item) expose(at syntax.Node, p pointer, space types.Space) types.Lane {
	it.mustBeValid(at, p)
	known := uint64(cmp.Or(p.obj.promisedAlign, p.obj.align) - 1)
	if p.obj == nullObject {
		if space == types.Global || space == types.Constant {
			return types.Lane{}
		}
		known = 0 // AMD's private and local null pointers are all ones
	}
	if it.exposure == nil {
		it.exposure = at
	}
	return types.Lane{Bits: uint64(p.off) & known, Undef: ^known}
}

// recast checks the conversion of p to a pointer to another type.
func (it *item) recast(to *pointee, p pointer) pointer {
	o := p.obj
	if o.size == 0 {
		return p
	}
	it.mustBeValid(to.node, p)
	if space := to.t.Space; space != o.space && space != types.Generic {
		fail(Aliasing, to.node, "a pointer to %s, in %s memory, is converted to a pointer to %s memory", o.name, o.space, space)
	}
	if !p.alignedTo(to.align) {
		failAlignment(to, p)
	}
	if o.arg >= 0 && o.space == types.Local && to.align > o.promisedAlign {
		it.warn(to.node, "this counts on more alignment than the type of a local argument promises; declare the argument with the wider type")
	}
	if to.t.IsRecord() && p.bounds != lost && p.off+to.size > int(p.hi) && p.off+to.size <= o.size {
		return p.within(to.size) // from a first member back to its struct
	}
	return p
}
