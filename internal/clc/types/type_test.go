package types

import "testing"

func TestString(t *testing.T) {
	row := ArrayOf(Of(Int), 3)
	for want, typ := range map[string]*Type{
		"uchar16": Lookup("uchar16"), "int[2][3]": ArrayOf(row, 2), "local int (*)[3]": PointerTo(row.Qualified(0, Local), 8),
		"global const float *restrict": PointerTo(Of(Float).Qualified(Const, Global), 8).Qualified(Restrict, Private),
		"union u":                      RecordOf(true, &Record{Tag: "u"}), "size_t": SizeT(4),
	} {
		if got := typ.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestIdentity(t *testing.T) {
	array := ArrayOf(Vec(Int, 4), 2)
	qualified := array.Qualified(Const, Global)
	if Identical(array, qualified) || !Identical(array, qualified.Unqualified()) || qualified.Elem.Unqualified() != Vec(Int, 4) {
		t.Error("qualifiers do not come off as they went on")
	}
	if !Identical(SizeT(8), Of(ULong)) || Identical(Lookup("image2d_t"), Lookup("image3d_t")) {
		t.Error("only an opaque type's name counts")
	}
}

func TestLayout(t *testing.T) {
	for _, tc := range []struct {
		union, packed       bool
		offset, size, align int
	}{{false, false, 16, 48, 16}, {false, true, 1, 19, 1}, {true, false, 0, 16, 16}} {
		r := &Record{Packed: tc.packed, Fields: []Field{
			{Name: "c", Type: Of(Char)}, {Name: "v", Type: Vec(Float, 3)}, {Name: "s", Type: Of(Short)},
		}}
		r.Layout(tc.union)
		if v, _ := r.Find("v"); v.Offset != tc.offset || r.Size != tc.size || r.Align != tc.align {
			t.Errorf("%+v: got %d, %d, %d", tc, v.Offset, r.Size, r.Align)
		}
	}
}
