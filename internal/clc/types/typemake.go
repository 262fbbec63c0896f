package types

import "strconv"

// Access is the set of qualifiers that say how an image may be used.
const Access = ReadOnly | WriteOnly | ReadWrite

// Unqualified is t without qualifiers or address space at the top; an image
// keeps its access. For scalars and vectors it is the shared result of Vec.
func (t *Type) Unqualified() *Type {
	if t.Kind <= Vector {
		return Vec(t.LaneKind(), t.Lanes())
	}
	if t.Qual&^Access == 0 && t.Space == NoSpace {
		return t
	}
	u := *t
	u.Qual, u.Space = t.Qual&Access, NoSpace
	if t.Kind == Array {
		u.Elem = t.Elem.Unqualified()
	}
	return &u
}

// Qualified is t with q added and, unless s is NoSpace, moved to s.
// An array and its elements are qualified alike.
func (t *Type) Qualified(q Qual, s Space) *Type {
	if s == NoSpace {
		s = t.Space
	}
	if t.Qual|q == t.Qual && s == t.Space {
		return t
	}
	u := *t
	u.Qual, u.Space = t.Qual|q, s
	if t.Kind == Array {
		u.Elem = t.Elem.Qualified(q, s)
	}
	return &u
}

// PointerTo returns a pointer of the given size in bytes.
func PointerTo(elem *Type, bytes int) *Type { return &Type{Kind: Pointer, Elem: elem, Len: bytes} }

// ArrayOf returns an array of n elements, or of unknown length if n is -1.
func ArrayOf(elem *Type, n int) *Type {
	return &Type{Kind: Array, Elem: elem, Len: n, Qual: elem.Qual, Space: elem.Space}
}

// RecordOf returns the struct or union type whose body is r.
func RecordOf(union bool, r *Record) *Type {
	if union {
		return &Type{Kind: Union, Record: r}
	}
	return &Type{Kind: Struct, Record: r}
}

var size32, size64 = &Type{Kind: UInt, Name: "size_t"}, &Type{Kind: ULong, Name: "size_t"}

// SizeT returns size_t for pointers of the given size in bytes.
func SizeT(bytes int) *Type {
	if bytes == 4 {
		return size32
	}
	return size64
}

// Lookup returns the built-in type with the given one-word name, or nil.
// It leaves out size_t and its kin, which depend on the target.
func Lookup(name string) *Type { return byName[name] }

var byName = func() map[string]*Type {
	m := map[string]*Type{}
	for k := Void; k <= Double; k++ {
		m[k.String()] = Of(k)
		for _, n := range VectorLanes {
			if k > Bool {
				m[k.String()+strconv.Itoa(n)] = Vec(k, n)
			}
		}
	}
	for _, name := range []string{
		"image1d_t", "image1d_array_t", "image1d_buffer_t", "image2d_t", "image2d_array_t", "image3d_t",
		"image2d_depth_t", "image2d_array_depth_t", "sampler_t", "event_t",
	} {
		m[name] = &Type{Kind: Opaque, Name: name}
	}
	for name, k := range map[string]Kind{
		"atomic_int": Int, "atomic_uint": UInt, "atomic_long": Long, "atomic_ulong": ULong,
		"atomic_float": Float, "atomic_double": Double, "atomic_flag": Int,
		"memory_order": UInt, "memory_scope": UInt, "cl_mem_fence_flags": UInt,
	} {
		m[name] = &Type{Kind: k, Name: name}
	}
	return m
}()
