package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A constant such as 1ULL has 128 bits in Clang, and 64 here and in some other
// compilers. That makes no difference while only the low bits of a result are
// kept. checker.wide holds the expressions for which that is not yet known.

func keepsLowBits(op types.Op) bool {
	return op == types.Add || op == types.Sub || op == types.Mul || op >= types.And && op <= types.Or
}

// narrow notes that only the low 64 bits of x are used.
func (c *checker) narrow(x syntax.Expr) { delete(c.wide, x) }

// carryWide notes that the low bits of result depend only on those of operand.
func (c *checker) carryWide(result, operand syntax.Expr) {
	if c.wide[operand] {
		delete(c.wide, operand)
		c.wide[result] = true
	}
}

func (c *checker) binaryWide(b *syntax.Binary) {
	if len(c.wide) == 0 || !b.X.Info().Used.Kind.IsInteger() {
		return
	}
	if keepsLowBits(b.Op) {
		c.carryWide(b, b.X)
		c.carryWide(b, b.Y)
	} else if count, ok := b.Y.(*syntax.Literal); ok && b.Op == types.Shl && count.Bits < 64 {
		c.carryWide(b, b.X)
	}
}

func (c *checker) reportWide() {
	if len(c.wide) > 0 {
		first := slices.MinFunc(slices.Collect(maps.Keys(c.wide)), func(a, b syntax.Expr) int {
			return cmp.Compare(a.Where().Start, b.Where().Start)
		})
		c.unmodelled(first, "this has the reserved type 'long long', of 128 bits in some compilers and 64 in others; write UL for ULL")
	}
}
