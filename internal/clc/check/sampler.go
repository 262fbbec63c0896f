package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// The specification gives a sampler's flags no numbers, and compilers differ: CLK_ADDRESS_CLAMP is 4
// in Clang and 1 in NVIDIA's. So a flag means something only in a sampler, and a number means nothing there.

var samplerFlag = regexp.MustCompile(`^CLK_(ADDRESS|FILTER|NORMALIZED)_`)

// samplerFrom checks an integer that is made into a sampler.
func (c *checker) samplerFrom(x syntax.Expr, t *types.Type) {
	flags, named := flagsIn(x)
	c.looseFlags = slices.DeleteFunc(c.looseFlags, func(l *syntax.Literal) bool { return slices.Contains(flags, l) })
	switch _, constant := c.folder.value(x); {
	case !constant || t.Size() != 4:
		c.unmodelled(x, "a sampler is made from something other than a constant of 32 bits")
	case !named:
		c.unmodelled(x, "a sampler is made from a number, whose meaning differs between compilers")
	case !slices.ContainsFunc(flags, func(l *syntax.Literal) bool { return strings.HasPrefix(l.Text, "CLK_FILTER_") }):
		c.unmodelled(x, "a sampler has no filter mode, and compilers differ on what that means")
	}
}

// flagsIn lists the flags that x joins or chooses among, and reports whether it has nothing else but zeros.
func flagsIn(x syntax.Expr) (flags []*syntax.Literal, named bool) {
	both := func(a, b syntax.Expr) ([]*syntax.Literal, bool) {
		first, firstNamed := flagsIn(a)
		second, secondNamed := flagsIn(b)
		return append(first, second...), firstNamed && secondNamed
	}
	switch x := x.(type) {
	case *syntax.Literal:
		if samplerFlag.MatchString(x.Text) {
			return []*syntax.Literal{x}, true
		}
		return nil, x.Text == "0"
	case *syntax.Binary:
		if x.Op == types.Or || x.Op == types.Add {
			return both(x.X, x.Y)
		}
	case *syntax.Cond:
		return both(x.Then, x.Else)
	case *syntax.Cast:
		return flagsIn(x.X)
	}
	return nil, false
}

// reportLooseFlags comes after all samplers have been made.
func (c *checker) reportLooseFlags() {
	if len(c.looseFlags) > 0 {
		c.unmodelled(c.looseFlags[0], "the value of "+c.looseFlags[0].Text+" differs between compilers")
	}
}
