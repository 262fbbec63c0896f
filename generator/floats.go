package generator

import (
	"math"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Floating-point expressions hold only operations that are exact on every
// device, so their values may go anywhere. Inexact ones are statements, which
// send their result straight to a buffer.

func floatRules() []rule[exprRule] {
	return []rule[exprRule]{
		{20, always, (*gen).floatArithmetic},
		{3, always, (*gen).floatNegation},
		{6, always, (*gen).otherInteger},
		{3, fDouble, (*gen).otherFloat},
		{5, fTernary, (*gen).ternary},
		{10, fMath, (*gen).exactMath},
		{3, fConvert, (*gen).roundedConversion},
		{3, fRelational, callOf(fRelational)},
		{5, fShuffle, callOf(fShuffle)},
		{6, fVector, (*gen).vectorLiteral},
		{3, fVector, (*gen).otherLanes},
		{4, fVload, (*gen).vload},
		{3, fHelper, (*gen).pureCall},
	}
}

func (g *gen) float(k types.Kind, v float64) val {
	return g.literal(types.Of(k), types.Value{builtins.Float(k, v)})
}

func (g *gen) floatArithmetic(t *types.Type, depth int) (val, bool) {
	// With contraction on, a product that meets a sum would be inexact.
	op := oneOf(g.choices, types.Add, types.Sub, when(g.on(fContract), types.Add, types.Mul))
	x, y, t := g.balance(g.expr(t, depth), g.partner(t, depth))
	g.size += 3
	if t.LaneKind() == types.Double && g.maybe(fFloatDiv, 25) {
		return val{binary(types.Div, x.e, y.e), t, anyFloat(anyGrain)}, true
	}
	grain := min(x.grain, y.grain)
	if op == types.Mul {
		x, y = g.coarse(x, finestGrain/2), g.coarse(y, finestGrain/2)
		grain = x.grain + y.grain
	}
	b := anyFloat(grain)
	if x.tame() && y.tame() {
		b = exactly(op, x.bounds, y.bounds).rounded(grain)
	}
	return val{binary(op, x.e, y.e), t, b}, true
}

func (g *gen) floatNegation(t *types.Type, depth int) (val, bool) {
	x := g.expr(t, depth)
	x.e, x.lo, x.hi = unary(types.Neg, x.e), -x.hi, -x.lo
	return x, true
}

func (g *gen) otherFloat(t *types.Type, depth int) (val, bool) {
	return g.to(g.expr(types.Vec(pick(g.choices, g.palette.floats), t.Lanes()), depth), t), true
}

// integral rounds x to a whole number.
func (g *gen) integral(x val) val {
	g.size += 3
	x.e = call(oneOf(g.choices, "rint", "trunc", "floor", "ceil", "round"), x.e)
	x.lo, x.hi, x.grain = math.Floor(x.lo), math.Ceil(x.hi), 0
	return x
}

// coarse returns x, rounded if it is a float that may be finer than the grain.
func (g *gen) coarse(x val, grain int) val {
	if x.kind() == types.Float && x.grain < grain {
		return g.integral(x)
	}
	return x
}

// tamed returns x, limited if it may be huge or no number.
func (g *gen) tamed(x val) val {
	if x.tame() {
		return x
	}
	limit := oneOf(g.choices, 100, 1e4, 1e9)
	return g.limited(x, -limit, limit)
}

// limited clamps x to limits that are not zero: fmin and fmax may give either of two zeros.
func (g *gen) limited(x val, lo, hi float64) val {
	g.size += 8
	least, most := g.float(x.kind(), lo), g.float(x.kind(), hi)
	b := least.hull(most.bounds)
	b.grain = min(b.grain, x.grain)
	return val{call("fmin", call("fmax", x.e, least.e), most.e), x.t, b}
}

func (g *gen) toFloat(v val, t *types.Type) val {
	if t.LaneKind() == types.Float && v.grain < finestGrain {
		v = g.integral(v)
	}
	b := anyFloat(v.grain)
	if isInteger(v.t) || v.tame() {
		b = v.rounded(v.grain)
	}
	return val{conversion(v.e, t), t, b}
}

// fromFloat converts v to the integer type t, which is defined only for values that t can hold.
func (g *gen) fromFloat(v val, t *types.Type) val {
	k := t.LaneKind()
	fits := func() bool { return !v.nan && span(math.Floor(v.lo), math.Ceil(v.hi)).fits(k) }
	if !fits() {
		if g.maybe(fConvertSat, 70) {
			return unknown(call("convert_"+t.String()+"_sat"+g.rounding(), v.e), t)
		}
		limit := ofBits(k, min(k.Bits()-1, 23)).hi
		v = g.limited(v, when(k.IsSigned(), -limit, 0.5), limit)
	}
	b := span(math.Floor(v.lo), math.Ceil(v.hi))
	if g.maybe(fConvert, 50) {
		return val{call("convert_"+t.String()+g.rounding(), v.e), t, b}
	}
	return val{conversion(v.e, t), t, b}
}

func (g *gen) roundedConversion(t *types.Type, depth int) (val, bool) {
	x := g.expr(types.Vec(g.integerKind(), t.Lanes()), depth)
	return val{call("convert_"+t.String()+g.rounding(), x.e), t, x.rounded(0)}, true
}

// exactMath calls one of the functions whose result is exact and keeps its operands' grain.
func (g *gen) exactMath(t *types.Type, depth int) (val, bool) {
	x := g.expr(t, depth)
	g.size += 4
	switch name := oneOf(g.choices, "integral", "limit", "fabs", "copysign", "fdim", "fmod", "fma"); name {
	case "integral":
		return g.integral(x), true
	case "limit":
		return g.limited(x, oneOf(g.choices, -1, 0.25, -255), oneOf(g.choices, 1, 2.5, 255)), true
	case "fabs":
		x.e, x.lo, x.hi = call(name, x.e), 0, x.magnitude()
		return x, true
	case "copysign":
		x.e, x.lo, x.hi = call(name, x.e, g.tamed(g.expr(t, depth-1)).e), -x.magnitude(), x.magnitude()
		return x, true
	case "fma":
		x = g.coarse(x, finestGrain/2)
		y, z := g.coarse(g.expr(t, depth-1), finestGrain/2), g.expr(t, depth-1)
		return val{call(name, x.e, y.e, z.e), t, anyFloat(min(x.grain+y.grain, z.grain))}, true
	default:
		y := g.expr(t, depth-1)
		return val{call(name, x.e, y.e), t, anyFloat(min(x.grain, y.grain))}, true
	}
}

// inexactQuotient sends x / y to a buffer with a tolerance. Half of the time
// the divisor is a constant, which compilers turn into a product.
func (g *gen) inexactQuotient() bool {
	if !g.fn.entry {
		return false
	}
	t := types.Vec(types.Float, g.laneCount())
	y := g.float(types.Float, oneOf[float64](g.choices, 3, 10, 255, 256, 1<<24, 0.1))
	if g.percent(50) {
		y = g.limited(g.expr(t, 1), 0.125, 1000)
	}
	g.emit(set(g.slot(roleInexact, t), binary(types.Div, g.coarse(g.tamed(g.expr(t, g.depth)), storedGrain).e, y.e)))
	return true
}

// contractable sends a * b + c, which may or may not be fused, to a buffer with a tolerance.
func (g *gen) contractable() bool {
	if !g.fn.entry {
		return false
	}
	t := types.Vec(pick(g.choices, g.palette.floats), g.laneCount())
	// Terms of one sign cannot cancel, which keeps the two answers close.
	term := func() val { return g.limited(g.expr(t, 1), 0.125, 1000) }
	g.emit(set(g.slot(roleInexact, t), binary(types.Add, binary(types.Mul, term().e, term().e), term().e)))
	return true
}
