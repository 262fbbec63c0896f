package corpus

import "strconv"

// Scalar names an OpenCL C scalar type.
type Scalar string

// The scalar types that an argument may have.
const (
	Char   Scalar = "char"
	UChar  Scalar = "uchar"
	Short  Scalar = "short"
	UShort Scalar = "ushort"
	Int    Scalar = "int"
	UInt   Scalar = "uint"
	Long   Scalar = "long"
	ULong  Scalar = "ulong"
	Half   Scalar = "half"
	Float  Scalar = "float"
	Double Scalar = "double"
)

// Size is the scalar's size in bytes, or 0 for a name that is none.
func (s Scalar) Size() int {
	switch s {
	case Char, UChar:
		return 1
	case Short, UShort, Half:
		return 2
	case Int, UInt, Float:
		return 4
	case Long, ULong, Double:
		return 8
	}
	return 0
}

// A Type is a scalar or vector type.
type Type struct {
	Scalar Scalar
	Lanes  int // 1 for a scalar
}

// Size is the room that one element takes, padding included.
func (t Type) Size() int {
	if t.Lanes == 3 {
		return 4 * t.Scalar.Size()
	}
	return t.Lanes * t.Scalar.Size()
}

// String spells the type as OpenCL C does.
func (t Type) String() string {
	if t.Lanes <= 1 {
		return string(t.Scalar)
	}
	return string(t.Scalar) + strconv.Itoa(t.Lanes)
}
