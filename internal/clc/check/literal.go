package check

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func (c *checker) literal(x *syntax.Literal) *types.Type {
	x.Bits, x.Bytes = 0, nil
	switch {
	case x.Kind == syntax.BoolLit:
		if x.Text == "true" {
			x.Bits = 1
		}
		return types.Of(types.Bool)
	case x.Kind == syntax.StringLit:
		return c.stringLiteral(x)
	case x.Kind == syntax.CharLit:
		return c.charLiteral(x)
	case x.Text[0] > '9':
		return c.standardConstant(x)
	case x.Kind == syntax.FloatLit:
		return c.floatLiteral(x)
	default:
		return c.intLiteral(x)
	}
}

func (c *checker) standardConstant(x *syntax.Literal) *types.Type {
	s, ok := syntax.StandardConstant(x.Text)
	if !ok || c.version < s.Since || s.Needs != "" && !c.config.Has(s.Needs) {
		c.undeclared(x, "identifier", x.Text)
	}
	if strings.HasPrefix(x.Text, "FP_ILOGB") {
		c.unmodelled(x, "the value of "+x.Text+" differs between compilers")
	}
	if samplerFlag.MatchString(x.Text) {
		c.looseFlags = append(c.looseFlags, x)
	}
	x.Bits = s.Bits
	return types.Of(s.Kind)
}

func (c *checker) stringLiteral(x *syntax.Literal) *types.Type {
	content, err := syntax.ParseString(x.Text)
	if err != nil {
		c.fail(x, "%v", err)
	}
	content = append(content, 0)
	x.Bytes, x.Info().LValue = content, true
	return types.ArrayOf(c.qualified(types.Of(types.Char), 0, types.Constant), len(x.Bytes))
}

func (c *checker) charLiteral(x *syntax.Literal) *types.Type {
	v, size, err := syntax.ParseChar(x.Text)
	if err != nil {
		c.refuse(x, "%v", err)
	}
	if size > 1 {
		c.extension(x, "the value of a constant of several characters is up to the compiler")
	}
	x.Bits = uint64(v)
	return intType
}

func (c *checker) intLiteral(x *syntax.Literal) *types.Type {
	n, err := syntax.ParseInteger(x.Text)
	if errors.Is(err, strconv.ErrRange) {
		c.refuse(x, "the constant is too large for any integer type")
	} else if err != nil {
		c.badNumber(x, err.Error())
	}
	if n.Base == 2 {
		c.extension(x, "binary constants are an extension")
	}
	x.Bits = n.Value
	k := types.Int
	if n.Longs > 0 || n.Value > math.MaxUint32 || n.Value > math.MaxInt32 && n.Base == 10 && !n.Unsigned {
		k = types.Long
	}
	overflows := n.Value>>(k.Bits()-1) != 0
	if n.Longs == 2 || overflows && n.Base == 10 && !n.Unsigned {
		c.extension(x, "the constant has the reserved type 'long long'")
		c.wide[x] = true
	}
	if n.Unsigned || overflows {
		k = k.Unsigned()
	}
	return types.Of(k)
}

// badNumber reports a malformed constant, unless it has a suffix that Clang knows.
func (c *checker) badNumber(x *syntax.Literal, msg string) {
	for _, suffix := range []string{"i", "j", "if", "f16", "q", "wb"} {
		if rest, ok := strings.CutSuffix(strings.ToLower(x.Text), suffix); ok && strings.Trim(rest, "0123456789.uf") == "" {
			c.unsupported(x, "the suffix of the constant '%.40s'", x.Text)
		}
	}
	c.fail(x, "%s", msg)
}

func (c *checker) floatLiteral(x *syntax.Literal) *types.Type {
	text, k := x.Text, types.Double
	switch last := len(text) - 1; text[last] | 0x20 {
	case 'f':
		text, k = text[:last], types.Float
	case 'h':
		text, k = text[:last], types.Half
	case 'l':
		c.unsupported(x, "the reserved type 'long double'")
	}
	f, err := strconv.ParseFloat(text, max(k.Bits(), 32))
	if err != nil && !errors.Is(err, strconv.ErrRange) || strings.Contains(text, "_") {
		c.badNumber(x, "'"+x.Text[:min(len(x.Text), 40)]+"' is not a valid floating-point constant")
	}
	if err != nil {
		c.warn(x, "the constant is too large for its type")
	}
	if k == types.Double && (!c.double || c.config.SinglePrecisionConstants) {
		if k = types.Float; !c.double {
			c.extension(x, "the constant is a double, which the device lacks")
		}
	}
	c.needHalf(x, types.Of(k))
	x.Bits = builtins.Float(k, f).Bits
	return types.Of(k)
}
