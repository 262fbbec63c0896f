package types

// Size is the type's size in bytes; 0 if it is incomplete.
func (t *Type) Size() int {
	switch t.Kind {
	case Vector:
		if t.Len == 3 {
			return 4 * t.Elem.Size()
		}
		return t.Len * t.Elem.Size()
	case Pointer:
		return t.Len
	case Array:
		return max(t.Len, 0) * t.Elem.Size()
	case Struct, Union:
		return t.Record.Size
	case Opaque:
		return 8
	default:
		return t.Kind.Bits() / 8
	}
}

// Align is the type's alignment in bytes.
func (t *Type) Align() int {
	switch {
	case t.Aligned != 0:
		return t.Aligned
	case t.Kind == Array:
		return t.Elem.Align()
	case t.Record != nil:
		return max(t.Record.Align, 1)
	default:
		return max(t.Size(), 1)
	}
}
