package generator

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An exprRule makes a value that converts well to t, from operands of the given depth.
type exprRule func(g *gen, t *types.Type, depth int) (val, bool)

func integerRules() []rule[exprRule] {
	rules := []rule[exprRule]{
		{14, always, (*gen).arithmetic},
		{12, always, (*gen).bitLogic},
		{8, always, (*gen).shifting},
		{5, always, (*gen).negation},
		{4, always, (*gen).comparison},
		{5, always, (*gen).otherInteger},
		{5, fDivide, (*gen).division},
		{6, fTernary, (*gen).ternary},
		{3, fLogical, (*gen).logical},
		{8, fInteger, callOf(fInteger)},
		{6, fSaturating, callOf(fSaturating)},
		{6, fMulHi, callOf(fMulHi)},
		{6, fBitCount, callOf(fBitCount)},
		{5, fRelational, callOf(fRelational)},
		{8, fShuffle, callOf(fShuffle)},
		{3, fWorkItem, (*gen).workItem},
		{3, fConvert, (*gen).convertCall},
		{4, fConvertSat, (*gen).saturatingConversion},
		{3, fAs, (*gen).reinterpret},
		{6, fAsLanes, (*gen).reinterpretLanes},
		{8, fVector, (*gen).vectorLiteral},
		{4, fVector, (*gen).otherLanes},
		{5, fFloat, (*gen).otherFloat},
		{5, fVload, (*gen).vload},
		{4, fHelper, (*gen).pureCall},
	}
	for _, family := range idiomFamilies {
		rules = append(rules, rule[exprRule]{7, family.feature, family.instantiate})
	}
	return rules
}

// loose makes a value of type t, or of one close to it such as C promotes it to.
func (g *gen) loose(t *types.Type, depth int) val {
	if t.Kind == types.Bool {
		return g.condition(depth)
	}
	var v val
	m := when(t.LaneKind().IsFloat(), g.menus.floats, g.menus.integers)
	if depth <= 0 || g.size > 2*g.room || !m.try(g, func(r exprRule) (ok bool) { v, ok = r(g, t, depth-1); return ok }) {
		return g.leaf(t, depth)
	}
	if t.Kind.IsInteger() && v.t.Kind.IsInteger() {
		return v
	}
	return g.to(v, t)
}

// expr makes a value of exactly type t.
func (g *gen) expr(t *types.Type, depth int) val { return g.to(g.loose(t, depth), t) }

// operand makes a t for an operator. A narrow scalar is only sometimes cut back to its type.
func (g *gen) operand(t *types.Type, depth int) val {
	v := g.loose(t, depth-g.below(2))
	if v.t == promoted(t) && g.percent(50) {
		return v
	}
	return g.to(v, t)
}

// partner makes the second operand: another t, one lane of it, or a constant.
func (g *gen) partner(t *types.Type, depth int) val {
	switch n := g.below(10); {
	case n < 3:
		return g.constant(t)
	case n == 3:
		return g.operand(types.Of(t.LaneKind()), depth)
	default:
		return g.operand(t, depth)
	}
}

// leaf reads a variable, and converts it if there is none of type t.
func (g *gen) leaf(t *types.Type, depth int) val {
	if d := g.dense(); d != nil {
		return d.operand(g, t)
	}
	if g.maybe(fConstArgs, 6) {
		return g.to(g.constant(t), t)
	}
	if g.fn.entry && !g.uniform && g.percent(3) {
		return g.to(idValue(g.gid()), t)
	}
	if g.percent(6) {
		g.recent = nil
	}
	if g.percent(85) {
		if v, ok := g.read(is(t), depth+1); ok {
			return v.val
		}
		if g.canInput() && g.percent(60) {
			return g.input(t, when(t.LaneKind().IsFloat() && g.percent(60), &tameFloats, nil)).val
		}
	}
	if v, ok := g.read(when(isInteger(t), isInteger, (*types.Type).IsNumeric), depth+1); ok {
		return g.to(v.val, t)
	}
	if g.fn.entry {
		return g.input(t, nil).val
	}
	if g.recent != nil {
		g.recent = nil
		return g.leaf(t, depth)
	}
	return g.to(g.constant(t), t)
}

// within makes an integer inside b. Where it can, it takes a value that is
// there already, so that the compiler sees no guard and cannot know the bounds.
func (g *gen) within(t *types.Type, b bounds, depth int) val {
	if g.sweep > 0 { // whose cases call nothing but what they are there to try
		return g.input(t, &b).val
	}
	fitting := func(v *variable) bool {
		return v.t.IsNumeric() && v.t.Lanes() == t.Lanes() && v.inside(b) && g.readable(v)
	}
	if v := g.find(isInteger, fitting); v != nil && g.percent(60) {
		v.unread = false
		return g.to(v.val, t)
	}
	if g.canInput() && g.percent(35) {
		return g.input(t, &b).val
	}
	return g.to(g.fit(g.expr(t, depth), b), t)
}

func (g *gen) arithmetic(t *types.Type, depth int) (val, bool) {
	op := oneOf(g.choices, types.Add, types.Add, types.Sub, types.Sub, types.Mul)
	k := promoted(t).LaneKind()
	if k == t.LaneKind() && k.IsSigned() && g.percent(60) {
		// Only signed arithmetic lets the optimiser assume that nothing wraps.
		b := ofBits(k, when(op == types.Mul, k.Bits()/2-1, k.Bits()-2))
		if g.percent(35) {
			return g.apply(op, g.within(t, b, depth), g.integer(k, g.edgeInside(b))), true
		}
		return g.apply(op, g.within(t, b, depth), g.within(t, b, depth-1)), true
	}
	x, y := g.operand(t, depth), g.partner(t, depth)
	if g.percent(20) {
		x, y = y, x
	}
	return g.apply(op, x, y), true
}

func (g *gen) bitLogic(t *types.Type, depth int) (val, bool) {
	return g.apply(oneOf(g.choices, types.And, types.Or, types.Xor, types.Xor), g.operand(t, depth), g.partner(t, depth)), true
}

func (g *gen) shifting(t *types.Type, depth int) (val, bool) {
	op, x := oneOf(g.choices, types.Shl, types.Shr), g.operand(t, depth)
	if g.percent(35) {
		return g.apply(op, x, g.partner(t, depth-1)), true
	}
	return g.apply(op, x, g.shiftCount(t.LaneKind().Bits())), true
}

func (g *gen) shiftCount(width int) val {
	n := oneOf(g.choices, 1, width-1, width/2, max(8*g.below(width/8), 2), g.between(1, width-1), g.between(1, width-1))
	return g.integer(types.Int, uint64(n))
}

func (g *gen) negation(t *types.Type, depth int) (val, bool) {
	op := oneOf(g.choices, types.Neg, types.Neg, types.Neg, types.Compl, types.Compl, types.Compl, types.Not, types.Not, types.Plus)
	return g.prefix(op, g.operand(t, depth)), true
}

func (g *gen) division(t *types.Type, depth int) (val, bool) {
	op, k, x := oneOf(g.choices, types.Div, types.Rem), t.LaneKind(), g.operand(t, depth)
	b := bounds{lo: 1, hi: ofBits(k, oneOf(g.choices, 4, 7, min(k.Bits()-1, 62))).hi}
	if k.IsSigned() && g.percent(30) {
		b = bounds{lo: -b.hi, hi: -2}
	}
	if g.percent(50) {
		return g.apply(op, x, g.integer(k, g.edgeInside(b))), true
	}
	return g.apply(op, x, g.within(t, b, depth)), true
}

func (g *gen) relation() types.Op {
	return oneOf(g.choices, types.Lt, types.Lt, types.Gt, types.Gt, types.Le, types.Ge, types.Eq, types.Ne)
}

// comparison compares operands with t's lanes. A constant is taken from
// inside the other side's bounds, or the compiler would know the answer.
func (g *gen) comparison(t *types.Type, depth int) (val, bool) {
	of := types.Vec(when(g.percent(50), t.LaneKind(), pick(g.choices, g.palette.main).LaneKind()), t.Lanes())
	if of.Kind == types.Bool {
		of = g.scalarInteger()
	}
	x := g.operand(of, depth)
	if isInteger(of) && x.magnitude() < 1<<30 && g.percent(60) {
		return g.apply(g.relation(), x, g.integer(x.kind(), g.edgeInside(x.bounds))), true
	}
	y := g.partner(of, depth)
	if y.e == x.e && isInteger(of) {
		y = g.constant(of)
	}
	return g.apply(g.relation(), x, y), true
}

func (g *gen) logical(t *types.Type, depth int) (val, bool) {
	return g.apply(oneOf(g.choices, types.LogAnd, types.LogOr), g.test(t.Lanes(), depth), g.test(t.Lanes(), depth-1)), true
}

func (g *gen) ternary(t *types.Type, depth int) (val, bool) {
	return g.choose(g.test(when(g.percent(60), t.Lanes(), 1), depth), g.operand(t, depth), g.partner(t, depth)), true
}

// test makes a truth value with the given lanes.
func (g *gen) test(lanes, depth int) val {
	if lanes == 1 {
		return g.condition(depth)
	}
	v, _ := g.comparison(types.Vec(g.integerKind(), lanes), depth)
	return g.to(v, types.Vec(v.kind(), lanes))
}

// condition makes a scalar that is likely to be zero in some work-items only.
func (g *gen) condition(depth int) val {
	if d := g.dense(); d != nil {
		return d.condition(g, depth)
	}
	t := g.scalarInteger()
	switch n := g.below(12); {
	case n < 2:
		bit := g.integer(t.Kind, oneOf[uint64](g.choices, 1, 1, 3)<<g.below(t.Kind.Bits()))
		return g.apply(oneOf(g.choices, types.Ne, types.Eq), g.apply(types.And, g.operand(t, depth-1), bit), g.integer(types.Int, 0))
	case n < 4 && depth > 0 && g.uses(fLogical):
		v, _ := g.logical(t, depth-1)
		return v
	case n == 4 && depth > 0:
		return g.prefix(types.Not, g.loose(t, depth-1))
	case n == 5 && len(g.palette.lanes) > 0 && g.uses(fRelational):
		lanes := g.test(pick(g.choices, g.palette.lanes), depth-1)
		return truth(call(oneOf(g.choices, "any", "all"), lanes.e), t)
	case n < 8:
		if v, ok := g.read(is(types.Of(types.Bool)), 0); ok {
			return v.val
		}
	}
	v, _ := g.comparison(t, depth-1)
	return v
}

func (g *gen) otherInteger(t *types.Type, depth int) (val, bool) {
	k := when(g.percent(40), twin(t.LaneKind()), g.integerKind())
	if k.IsFloat() {
		k = g.integerKind()
	}
	return g.to(g.expr(types.Vec(k, t.Lanes()), depth), t), true
}

// twin is the integer kind of the same width and the other signedness.
func twin(k types.Kind) types.Kind { return when(k.IsSigned(), k.Unsigned(), k.Signed()) }

func (g *gen) otherLanes(t *types.Type, depth int) (val, bool) {
	return g.swizzle(g.expr(types.Vec(t.LaneKind(), pick(g.choices, g.palette.lanes)), depth), t.Lanes()), true
}

func (g *gen) vectorLiteral(t *types.Type, depth int) (val, bool) {
	if t.Kind != types.Vector {
		return val{}, false
	}
	var parts []val
	for left := t.Len; left > 0; {
		n := when(t.Len > 4 && left >= 4, oneOf(g.choices, 4, when(left > 8, 8, 2), 3), oneOf(g.choices, 1, 1, 2, 3))
		if n > left || n == t.Len || !g.on(lanesFeature[n]) {
			n = when(left > 4, 4, 1)
		}
		part := types.Vec(t.Elem.Kind, n)
		if g.percent(25) {
			parts = append(parts, g.to(g.constant(part), part))
		} else {
			parts = append(parts, g.expr(part, depth-1))
		}
		left -= n
	}
	b := parts[0].bounds
	for _, p := range parts {
		b = b.hull(p.bounds)
	}
	g.noteType(t)
	g.size += 5 + len(parts)
	return val{&syntax.VectorLit{To: syntax.TypeNameOf(t, ""), Elems: exprsOf(parts)}, t, b}, true
}

func (g *gen) convertCall(t *types.Type, depth int) (val, bool) {
	x := g.expr(types.Vec(g.integerKind(), t.Lanes()), depth)
	return val{call("convert_"+t.String()+g.rounding(), x.e), t, x.wrapped(t.LaneKind())}, true
}

func (g *gen) rounding() string { return oneOf(g.choices, "", "", "", "_rte", "_rtz", "_rtp", "_rtn") }

func (g *gen) saturatingConversion(t *types.Type, depth int) (val, bool) {
	from := when(g.percent(50), pick(g.choices, g.palette.main).LaneKind(), pick(g.choices, g.palette.integers))
	x := g.expr(types.Vec(from, t.Lanes()), depth)
	return unknown(call("convert_"+t.String()+"_sat"+g.rounding(), x.e), t), true
}

// reinterpret takes the bits of a value with the same lanes. A NaN has no bits to promise.
func (g *gen) reinterpret(t *types.Type, depth int) (val, bool) {
	from := twin(t.LaneKind())
	for _, k := range g.palette.floats {
		if k.Bits() == from.Bits() {
			from = k
		}
	}
	x := g.expr(types.Vec(from, t.Lanes()), depth)
	if from.IsFloat() {
		x = g.tamed(x)
	}
	return unknown(call("as_"+t.String(), x.e), t), true
}

func (g *gen) reinterpretLanes(t *types.Type, depth int) (val, bool) {
	k := pick(g.choices, g.palette.integers)
	lanes := t.Size() * 8 / k.Bits()
	if lanes == 0 || lanes > 16 || lanes == t.Lanes() || t.Lanes() == 3 && lanes != 4 || !g.on(lanesFeature[lanes]) {
		return val{}, false
	}
	return unknown(call("as_"+t.String(), g.expr(types.Vec(k, lanes), depth).e), t), true
}
