package interp

import (
	"math"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Unless FP_CONTRACT is off, a product and a sum in one expression may be rounded once or twice.

// contraction returns whether contraction is allowed after a pragma.
func contraction(p *syntax.Pragma, before bool) bool {
	if setting, ok := strings.CutPrefix(p.Text, "OPENCL FP_CONTRACT "); ok {
		return setting != "OFF"
	}
	return before || strings.Contains(strings.ToLower(p.Text), "contract")
}

// contracting returns the functions at whose start contraction is allowed.
func contracting(file *syntax.File) map[*syntax.Func]bool {
	set, allowed := map[*syntax.Func]bool{}, true
	for _, d := range file.Decls {
		switch d := d.(type) {
		case *syntax.Pragma:
			allowed = contraction(d, allowed)
		case *syntax.Func:
			set[d] = allowed
		}
	}
	return set
}

func (c *compiler) fusible(op types.Op, t *types.Type) bool {
	return (op == types.Add || op == types.Sub) && t.LaneKind().IsFloat() && (c.contract || c.AlwaysContract)
}

// A term is one operand of a sum: a value, or the two factors of a product.
type term []code

func (c *compiler) term(e syntax.Expr) term {
	t := usedType(e)
	if product, ok := e.(*syntax.Binary); ok && product.Op == types.Mul && e.Info().Type.Unqualified() == t.Unqualified() {
		c.markExcess(product.X)
		c.markExcess(product.Y)
		return term{c.value(product.X), c.value(product.Y)}
	}
	c.markNearSum(e)
	return term{c.value(e)}
}

// markNearSum finds the products that e may hand on unchanged, or negated.
func (c *compiler) markNearSum(e syntax.Expr) {
	if !e.Info().Type.LaneKind().IsFloat() {
		return
	}
	if b, ok := e.(*syntax.Binary); ok {
		c.nearSum[e] = b.Op == types.Mul
	}
	for _, x := range handedOn(e) {
		c.markNearSum(x)
	}
}

// handedOn returns the operands of e whose value may become its own with no rounding.
func handedOn(e syntax.Expr) []syntax.Expr {
	switch e := e.(type) {
	case *syntax.Binary:
		if e.Op == types.Comma {
			return []syntax.Expr{e.Y}
		}
	case *syntax.Unary:
		return []syntax.Expr{e.X}
	case *syntax.Cast:
		return []syntax.Expr{e.X}
	case *syntax.Member:
		return []syntax.Expr{e.X}
	case *syntax.Index:
		return []syntax.Expr{e.X}
	case *syntax.Cond:
		return []syntax.Expr{e.Then, e.Else}
	case *syntax.VectorLit:
		return e.Elems
	}
	return nil
}

// looseProduct multiplies into a range that also holds the unrounded product.
func (c *compiler) looseProduct(k types.Kind) builtins.BinaryFunc {
	multiply, residue := builtins.Binary(types.Mul, types.Of(k), c.Env), builtins.MulAdd(k, false, true, c.Env)
	return func(x, y types.Lane) (types.Lane, builtins.Fault) {
		p, fault := multiply(x, y)
		if fault != builtins.NoFault || p.Undef != 0 {
			return p, fault
		}
		if r, _ := residue(x, y, p); r.Range == nil && builtins.FloatValue(k, r.Bits) == 0 {
			return p, fault
		}
		lo, hi := builtins.FloatValue(k, p.Bits), builtins.FloatValue(k, p.Bits)
		if p.Range != nil {
			lo, hi = p.Range.Lo, p.Range.Hi
		}
		if lo <= hi {
			p = builtins.Hull(k, builtins.Hull(k, p, neighbour(k, lo, -1)), neighbour(k, hi, 1))
		}
		return p, fault
	}
}

// neighbour is the number of kind k next to v, in the direction of sign.
func neighbour(k types.Kind, v, sign float64) types.Lane {
	if v == 0 {
		v = math.Copysign(0, sign)
	}
	l := builtins.Float(k, v)
	switch outward := math.Signbit(v) == (sign < 0); {
	case !outward:
		l.Bits--
	case !math.IsInf(v, 0):
		l.Bits++
	}
	return l
}

// sum compiles x op y, where op is + or -.
func (c *compiler) sum(at syntax.Expr, op types.Op, t *types.Type, x, y term) code {
	c.unordered(at, append(addresses(x), addresses(y)...)...)
	const aSum = "this sum"
	k, minus := t.LaneKind(), op == types.Sub
	env := c.Env
	env.ExcessHalf = true // by way of a float, the sum is rounded twice
	left, right := builtins.MulAdd(k, false, minus, env), builtins.MulAdd(k, minus, false, env)
	switch {
	case len(x) == 1 && len(y) == 1:
		return c.map2(at, op, t, x[0], y[0])
	case len(y) == 1:
		return c.map3(at, t, x[0], x[1], y[0], left, aSum)
	case len(x) == 1:
		return c.map3(at, t, x[0], y[0], y[1], func(z, a, b types.Lane) (types.Lane, builtins.Fault) { return right(a, b, z) }, aSum)
	}
	// Either product may be the one that is fused.
	factors, steps := []code{x[0], x[1], y[0], y[1]}, make([]action, 4)
	for i, f := range factors {
		steps[i], factors[i] = c.spill(f, t)
	}
	first := c.map3(at, t, factors[0], factors[1], c.map2(at, types.Mul, t, factors[2], factors[3]), left, aSum)
	second := c.map3(at, t, factors[2], factors[3], c.map2(at, types.Mul, t, factors[0], factors[1]), right, aSum)
	return c.map3(at, t, first, second, factors[0], func(a, b, _ types.Lane) (types.Lane, builtins.Fault) {
		return builtins.Hull(k, a, b), builtins.NoFault
	}, aSum).after(inOrder(steps))
}
