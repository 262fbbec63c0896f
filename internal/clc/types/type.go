// Package types describes the types and values of OpenCL C.
// A Type is never changed once made, so types may be shared freely.
package types

import (
	"slices"
	"strings"
)

// Kind is the shape of a type.
type Kind uint8

// The kinds. Integer kinds come in pairs, signed first, in order of rank.
const (
	Void Kind = iota
	Bool
	Char
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Half
	Float
	Double
	Vector
	Pointer
	Array
	Struct
	Union
	Func
	Opaque // images, samplers, events and the like, told apart by Name
)

// Space is an address space.
type Space uint8

// The address spaces. After checking, every object and pointee has one.
const (
	NoSpace Space = iota
	Private
	Global
	Constant
	Local
	Generic
)

// Qual is a set of qualifiers.
type Qual uint8

// The qualifiers. The last three are an image's access.
const (
	Const Qual = 1 << iota
	Volatile
	Restrict
	ReadOnly
	WriteOnly
	ReadWrite
)

// A Type is a C type with its qualifiers. An enum is its integer type, and
// size_t is the target's unsigned integer with a Name.
type Type struct {
	Kind  Kind
	Qual  Qual
	Space Space
	// Elem is a vector's or array's element, a pointee, or a function's result.
	Elem *Type
	// Len is a vector's lanes, an array's elements (-1 if not known), or a pointer's bytes.
	Len    int
	Record *Record
	Params []*Type
	// Name is the typedef through which the type was reached, or an opaque type's name.
	Name string
	// Aligned is the alignment that an attribute gave, or 0.
	Aligned int
}

// A Record is the body of a struct or union. Its address is its identity.
type Record struct {
	Tag         string
	Fields      []Field
	Size, Align int
	Packed      bool
	Complete    bool
}

// A Field is a member of a Record. An anonymous struct or union has no Name.
type Field struct {
	Name   string
	Type   *Type
	Offset int
	// Align, unless 0, is the member's alignment whatever its type and record say.
	Align int
}

var numeric = func() (table [Double + 1][17]*Type) {
	for k := Void; k <= Double; k++ {
		table[k][1] = &Type{Kind: k}
		for _, n := range VectorLanes {
			table[k][n] = &Type{Kind: Vector, Elem: table[k][1], Len: n}
		}
	}
	return table
}()

// VectorLanes lists the lane counts that a vector may have.
var VectorLanes = []int{2, 3, 4, 8, 16}

// Of returns the unqualified scalar type of kind k, or void.
func Of(k Kind) *Type { return numeric[k][1] }

// Vec returns the unqualified type with the given lanes of kind k; one lane is the scalar.
func Vec(k Kind, lanes int) *Type { return numeric[k][lanes] }

// IsInteger reports whether k is bool or an integer kind.
func (k Kind) IsInteger() bool { return k >= Bool && k <= ULong }

// IsFloat reports whether k is half, float or double.
func (k Kind) IsFloat() bool { return k >= Half && k <= Double }

// IsSigned reports whether k is a signed integer kind.
func (k Kind) IsSigned() bool { return k == Char || k == Short || k == Int || k == Long }

var kindBits = [Opaque + 1]int{
	Bool: 8, Char: 8, UChar: 8, Short: 16, UShort: 16, Int: 32, UInt: 32, Long: 64, ULong: 64,
	Half: 16, Float: 32, Double: 64,
}

// Bits is the width of a scalar kind.
func (k Kind) Bits() int { return kindBits[k] }

// Lanes is a vector's lane count, and 1 for any other type.
func (t *Type) Lanes() int {
	if t.Kind == Vector {
		return t.Len
	}
	return 1
}

// LaneKind is the kind of a vector's elements, and t's own kind for any other type.
func (t *Type) LaneKind() Kind {
	if t.Kind == Vector {
		return t.Elem.Kind
	}
	return t.Kind
}

// Signed is the signed integer kind as wide as k.
func (k Kind) Signed() Kind { return signedKind[k] }

var signedKind = [Opaque + 1]Kind{
	Bool: Char, Char: Char, UChar: Char, Short: Short, UShort: Short, Int: Int, UInt: Int,
	Long: Long, ULong: Long, Half: Short, Float: Int, Double: Long,
}

// Unsigned is the unsigned integer kind as wide as k.
func (k Kind) Unsigned() Kind { return k.Signed() + 1 }

// Promoted is k after the integer promotions.
func (k Kind) Promoted() Kind {
	if k >= Bool && k < Int {
		return Int
	}
	return k
}

// Common is the kind that the usual arithmetic conversions give two scalars.
func Common(a, b Kind) Kind { return max(a.Promoted(), b.Promoted()) }

// IsNumeric reports whether t is an arithmetic scalar or a vector.
func (t *Type) IsNumeric() bool { return t.Kind >= Bool && t.Kind <= Vector }

// IsScalar reports whether t is an arithmetic scalar or a pointer.
func (t *Type) IsScalar() bool { return t.Kind >= Bool && t.Kind <= Double || t.Kind == Pointer }

// IsRecord reports whether t is a struct or a union.
func (t *Type) IsRecord() bool { return t.Kind == Struct || t.Kind == Union }

// IsImage reports whether t is one of the image types.
func (t *Type) IsImage() bool { return t.Kind == Opaque && strings.HasPrefix(t.Name, "image") }

// Identical reports whether a and b are one type, with the same qualifiers and
// address space. Typedef names and alignment do not count.
func Identical(a, b *Type) bool {
	for a != b {
		if a.Kind != b.Kind || a.Qual != b.Qual || a.Space != b.Space || a.Len != b.Len || a.Record != b.Record ||
			a.Kind == Opaque && a.Name != b.Name || !slices.EqualFunc(a.Params, b.Params, Identical) {
			return false
		}
		a, b = a.Elem, b.Elem
	}
	return true
}
