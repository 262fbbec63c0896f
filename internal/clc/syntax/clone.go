package syntax

import "reflect"

// Clone returns a deep copy of a tree. Checked fields are copied as they stand, so
// symbols lead into the old tree until the copy is checked.
func Clone[N Node](root N) N {
	var w walker
	w.copy = func(n Node) Node {
		old := reflect.ValueOf(n).Elem()
		fresh := reflect.New(old.Type())
		fresh.Elem().Set(old)
		c := fresh.Interface().(Node)
		w.children(c)
		return c
	}
	return w.copy(root).(N)
}

// Equal reports whether two trees have the same shape and spelling, whatever
// their positions and checked fields.
func Equal(a, b Node) bool { return equal(reflect.ValueOf(a), reflect.ValueOf(b)) }

// notShape holds the types of the fields that Equal passes over.
var notShape = func() map[reflect.Type]bool {
	m := map[reflect.Type]bool{}
	for _, field := range []any{
		Span{}, expr{}, stmt{}, (*Sources)(nil), (*Error)(nil), (*Symbol)(nil), (*Labeled)(nil), []*Case(nil),
		ExprInfo{}.Type, Literal{}.Bits, Literal{}.Bytes, Member{}.Offset, Member{}.Lanes,
	} {
		m[reflect.TypeOf(field)] = true
	}
	return m
}()

func equal(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return !a.IsValid() && !b.IsValid()
	}
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		return equal(a.Elem(), b.Elem())
	case reflect.Slice:
		same := a.Len() == b.Len()
		for i := 0; same && i < a.Len(); i++ {
			same = equal(a.Index(i), b.Index(i))
		}
		return same
	case reflect.Struct:
		same := true
		for i := 0; same && i < a.NumField(); i++ {
			same = notShape[a.Field(i).Type()] || equal(a.Field(i), b.Field(i))
		}
		return same
	default:
		return a.Equal(b)
	}
}
