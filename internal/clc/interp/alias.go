package interp

import (
	"sort"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A class is a set of scalar types that may alias one another. A vector is an
// aggregate of its lanes, and so has their class.
type class = types.Kind

const (
	charClass   class = types.UChar
	recordClass class = types.Struct
	mixedClass  class = types.Union // read as several, and never written
)

func classOf(t *types.Type) class {
	t = innermost(t)
	switch k := t.LaneKind(); {
	case k == types.Void:
		return charClass
	case t.IsRecord():
		return recordClass
	case k.IsSigned():
		return k.Unsigned()
	default:
		return k
	}
}

// A match says whether an object has a part of some type at some offset.
type match uint8

const (
	absent match = iota
	inUnion
	present
)

// find looks in t for a part at off that may be accessed as want.
func find(t *types.Type, off int, want *types.Type) match {
	switch {
	case t.Kind == types.Array:
		if size := t.Elem.Size(); size > 0 {
			return find(t.Elem, off%size, want)
		}
	case t.IsRecord() && t.Record == want.Record && off == 0:
		return present
	case t.Kind == types.Union:
		for _, f := range t.Record.Fields {
			if off < f.Type.Size() && find(f.Type, off, want) != absent {
				return inUnion
			}
		}
	case t.Kind == types.Struct:
		if f, ok := fieldAt(t, off); ok {
			return find(f.Type, off-f.Offset, want)
		}
	case compatible(t, want):
		return present
	}
	return absent
}

func compatible(a, b *types.Type) bool {
	if a.Kind != types.Pointer || b.Kind != types.Pointer {
		return classOf(a) == classOf(b)
	}
	for a.Kind == b.Kind && a.Elem != nil {
		a, b = a.Elem, b.Elem
		if a.Space != b.Space || a.Len != b.Len {
			return false
		}
	}
	return a.Kind == b.Kind && a.Record == b.Record
}

func fieldAt(t *types.Type, off int) (types.Field, bool) {
	fields := t.Record.Fields
	i := sort.Search(len(fields), func(i int) bool { return fields[i].Offset > off }) - 1
	if i < 0 || off >= fields[i].Offset+fields[i].Type.Size() {
		return types.Field{}, false
	}
	return fields[i], true
}

// checkType compares the type through which p is followed with the one that its object was declared with.
func (it *item) checkType(to *pointee, p pointer) {
	o, want := p.obj, innermost(to.t)
	found := inUnion
	if o.declared != nil {
		found = present
		step := to.size
		if o.element.IsRecord() && want.Size() > 0 {
			step = laneSize(want)
		}
		for off := 0; off < valueSize(to.t); off += step {
			found = min(found, find(o.declared, p.off+off, want))
		}
	}
	switch {
	case found == absent:
		fail(Aliasing, to.node, "aliasing violation: %s is declared as %s, and accessed as %s; use a union or as_TYPE",
			o.name, o.declared.Unqualified(), to.t.Unqualified())
	case found == inUnion && want.IsRecord() && !o.view.admit(want, p.off):
		fail(NotModelled, to.node, "%s is accessed both as %s and as %s, which compilers may take to be distinct",
			o.name, o.view.t.Unqualified(), want.Unqualified())
	}
}

func laneSize(t *types.Type) int {
	if t.Kind == types.Vector {
		return t.Elem.Size()
	}
	return t.Size()
}

// A view is the struct as which untyped memory has been seen: as an array of them, one of which starts at off.
type view struct {
	t   *types.Type
	off int
}

func (v view) holds(t *types.Type, off int) bool {
	size := v.t.Size()
	return size == 0 || find(v.t, ((off-v.off)%size+size)%size, t) != absent
}

// admit reports whether a t at off agrees with what was seen before.
func (v *view) admit(t *types.Type, off int) bool {
	if v.t != nil && v.holds(t, off) {
		return true
	}
	wider := view{t, off}
	if v.t != nil && !wider.holds(v.t, v.off) {
		return false
	}
	*v = wider
	return true
}

// usage is the effective type of a byte in a union or a buffer.
type usage struct {
	class   class // Void if it has none yet
	written bool
}

func (it *item) checkUsage(s *site, p pointer, n int, how mode) {
	o := p.obj
	if o.hasQualified && s.indirect {
		it.checkQualifiers(s, p, n, how)
	}
	if o.declared != nil && !o.hasUnion {
		return
	}
	if s.layout == nil {
		it.use(s, o, run{extent{p.off, p.off + n}, s.class}, how)
		return
	}
	if how != reading && s.layout.hasUnion {
		for cell := range o.usage.cells(it.machine, o, p.off, n) {
			*cell = usage{}
		}
	}
	for _, r := range s.layout.runs {
		it.use(s, o, run{extent{p.off + r.start, p.off + r.end}, r.class}, how)
	}
}

func (it *item) use(s *site, o *object, r run, how mode) {
	if r.class == charClass || s.union && how == reading {
		return
	}
	for cell := range o.usage.cells(it.machine, o, r.start, r.end-r.start) {
		switch was := *cell; {
		case s.union, was.class == types.Void, was.class == r.class:
			*cell = usage{r.class, was.written || how != reading}
		case how == reading && !was.written:
			cell.class = mixedClass
		case how == reading:
			fail(Aliasing, s.node, "aliasing violation: these bytes of %s were stored as %s, and are read as %s; use as_TYPE, or name the members of a union",
				o.name, className(was.class), className(r.class))
		default:
			fail(NotModelled, s.node, "these bytes of %s were used as %s, and are stored through a pointer to %s; compilers may reorder the two",
				o.name, className(was.class), className(r.class))
		}
	}
}

func className(c class) string {
	switch {
	case c == mixedClass:
		return "several types"
	case c == types.Pointer:
		return "a pointer"
	case c.IsInteger() && c != types.Bool:
		return c.Signed().String()
	}
	return c.String()
}

// checkQualifiers catches a cast that took const or volatile away.
func (it *item) checkQualifiers(s *site, p pointer, n int, how mode) {
	if s.layout != nil {
		n = 1
	}
	qual := qualifiersAt(p.obj.declared, p.off) | qualifiersAt(p.obj.declared, p.off+n-1)
	if qual&types.Const != 0 && how != reading {
		fail(ConstWrite, s.node, "this writes to a const part of %s", p.obj.name)
	}
	if qual&types.Volatile != 0 && !s.volatile && s.layout == nil {
		it.warn(s.node, "this accesses a volatile object through a pointer that is not volatile; strictly, that is undefined")
	}
}

func qualifiersAt(t *types.Type, off int) types.Qual {
	if t.Kind == types.Array && t.Elem.Size() > 0 {
		return t.Qual | qualifiersAt(t.Elem, off%t.Elem.Size())
	}
	if t.Kind == types.Struct {
		if f, ok := fieldAt(t, off); ok {
			return t.Qual | qualifiersAt(f.Type, off-f.Offset)
		}
	}
	return t.Qual
}
