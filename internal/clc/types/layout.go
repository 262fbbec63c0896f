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

// Layout places the fields and completes the record. An Align that is already
// set is the least alignment that the record will have.
func (r *Record) Layout(union bool) {
	r.Size, r.Align = 0, max(r.Align, 1)
	for i := range r.Fields {
		f := &r.Fields[i]
		align := r.fieldAlign(f)
		f.Offset = 0
		if !union {
			f.Offset = roundUp(r.Size, align)
		}
		r.Size = max(r.Size, f.Offset+f.Type.Size())
		r.Align = max(r.Align, align)
	}
	r.Size = roundUp(r.Size, r.Align)
	r.Complete = true
}

func (r *Record) fieldAlign(f *Field) int {
	switch {
	case f.Align != 0:
		return f.Align
	case r.Packed:
		return max(f.Type.Aligned, 1)
	default:
		natural := *f.Type
		natural.Aligned = 0
		return max(f.Type.Aligned, natural.Align())
	}
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// Find looks a member up, through anonymous members too. The result's Offset
// is from the start of r.
func (r *Record) Find(name string) (Field, bool) {
	for _, f := range r.Fields {
		if f.Name == name {
			return f, true
		}
		if f.Name != "" || f.Type.Record == nil {
			continue
		}
		if inner, ok := f.Type.Record.Find(name); ok {
			inner.Offset += f.Offset
			return inner, true
		}
	}
	return Field{}, false
}
