package feeds

import (
	"hash/crc32"
	"math/bits"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An operation is a hash of an operator or built-in, and of the kind of its operands.
type operation uint64

// named is the operation with a name that works in the type t, which may be nil. All lengths of vector count as one.
func named(name string, t *types.Type) operation {
	op := operation(crc32.ChecksumIEEE([]byte(name)))
	if t != nil && t.IsNumeric() {
		op |= operation(t.LaneKind())<<32 | operation(min(t.Lanes(), 2))<<40
	}
	return op
}

// then combines two operations, in order.
func (a operation) then(b operation) operation {
	hi, lo := bits.Mul64(uint64(a)^0x9e3779b97f4a7c15, uint64(b)^0xbf58476d1ce4e5b9)
	return operation(hi ^ lo)
}

// isQuery reports whether a built-in only says where the work-item is, which makes it an input like any other.
func isQuery(name string) bool { return strings.HasPrefix(name, "get_") }

func isConstant(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Unary:
		return isConstant(e.X)
	case *syntax.Cast:
		return isConstant(e.X)
	}
	_, literal := e.(*syntax.Literal)
	return literal
}
