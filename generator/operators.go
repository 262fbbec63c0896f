package generator

import (
	"math/bits"
	"strconv"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A val is an expression without side effects, with its type and bounds.
//
// The operators in this file are total: they take any operands, and where the
// bounds do not show the plain operation to be defined, they give a close one that is.
type val struct {
	e syntax.Expr
	t *types.Type
	bounds
}

func (v val) kind() types.Kind { return v.t.LaneKind() }

// unknown is a value of which only the type is known.
func unknown(e syntax.Expr, t *types.Type) val { return val{e, t, whole(t.LaneKind())} }

// as converts v to kind k, keeping its lanes.
func (g *gen) as(v val, k types.Kind) val { return g.to(v, types.Vec(k, v.t.Lanes())) }

// to converts v to the numeric type t.
func (g *gen) to(v val, t *types.Type) val {
	if v.t == t {
		return v
	}
	g.noteType(t)
	if v.t.Kind == types.Vector && v.t.Len != t.Lanes() {
		v = g.swizzle(v, t.Lanes())
	}
	if k := t.LaneKind(); v.kind() != k {
		v = g.convertLanes(v, k)
	}
	if v.t != t {
		v = val{syntax.CastTo(t, v.e), t, v.bounds}
	}
	return v
}

func (g *gen) convertLanes(v val, k types.Kind) val {
	t := types.Vec(k, v.t.Lanes())
	g.size += 2
	switch {
	case k == types.Bool:
		return val{syntax.CastTo(t, g.compare(types.Ne, v, g.integer(types.Int, 0)).e), t, upTo(1)}
	case k.IsFloat():
		return g.toFloat(v, t)
	case v.kind().IsFloat():
		return g.fromFloat(v, t)
	case isLiteral(v.e) && v.lo == v.hi && k.Bits() >= 32:
		return g.integer(k, uint64(int64(v.lo)))
	case v.kind().Bits() != k.Bits() || v.kind() == types.Bool:
		return val{conversion(v.e, t), t, v.wrapped(k)}
	}
	if original, ok := g.twins[v.e]; ok && original.t == t {
		return original
	}
	flipped := val{conversion(v.e, t), t, v.wrapped(k)}
	if t.Kind == types.Vector {
		flipped.e = call("as_"+t.String(), v.e)
	}
	g.twins[flipped.e] = v
	return flipped
}

func conversion(x syntax.Expr, t *types.Type) syntax.Expr {
	if t.Kind == types.Vector {
		return call("convert_"+t.String(), x)
	}
	return syntax.CastTo(t, x)
}

// stored is v as it may be assigned to, passed as or returned as a t.
func (g *gen) stored(v val, t *types.Type) val {
	if t.Kind.IsInteger() && v.t.Kind.IsInteger() {
		return val{v.e, t, v.wrapped(t.Kind)}
	}
	v = g.to(v, t)
	if t.LaneKind() == types.Float {
		v = g.coarse(v, storedGrain)
	}
	return v
}

// swizzle picks n lanes of the vector v.
func (g *gen) swizzle(v val, n int) val {
	t := types.Vec(v.kind(), n)
	if v.t.Len == 2*n && g.percent(60) {
		return val{member(v.e, oneOf(g.choices, "lo", "hi", "even", "odd")), t, v.bounds}
	}
	lanes := make([]int, n)
	for i := range lanes {
		lanes[i] = g.below(v.t.Len)
	}
	return val{member(v.e, g.laneNames(lanes, v.t.Len)), t, v.bounds}
}

func (g *gen) laneNames(lanes []int, of int) string {
	letters := of <= 4 && len(lanes) <= 4 && g.percent(70)
	name := []byte(when(letters, "", "s"))
	for _, lane := range lanes {
		if letters {
			name = append(name, "xyzw"[lane])
		} else {
			name = strconv.AppendInt(name, int64(lane), 16)
		}
	}
	return string(name)
}

// balance makes x and y fit to meet in one operator, and returns the type that it works in.
func (g *gen) balance(x, y val) (val, val, *types.Type) {
	switch {
	case x.t.Kind == types.Vector:
		return x, g.to(y, when(y.t.Kind == types.Vector, x.t, x.t.Elem)), x.t
	case y.t.Kind == types.Vector:
		return g.to(x, y.t.Elem), y, y.t
	case x.kind().IsFloat():
		return x, g.to(y, x.t), x.t
	case y.kind().IsFloat():
		return g.to(x, y.t), y, y.t
	}
	k := types.Common(x.kind(), y.kind())
	if x.kind().Promoted() != k {
		x.bounds = x.wrapped(k)
	}
	if y.kind().Promoted() != k {
		y.bounds = y.wrapped(k)
	}
	return x, y, types.Of(k)
}

// apply is x op y, for any binary operator on integers.
func (g *gen) apply(op types.Op, x, y val) val {
	g.size += 3
	switch {
	case op.IsComparison() || op == types.LogAnd || op == types.LogOr:
		return g.compare(op, x, y)
	case op == types.Shl || op == types.Shr:
		return g.shift(op, x, y)
	}
	x, y, t := g.balance(x, y)
	k := t.LaneKind()
	if (op == types.Div || op == types.Rem) && y.lo <= 0 && y.hi >= -1 {
		y = g.fit(g.as(y, k), bounds{lo: 1, hi: ofBits(k, min(k.Bits()-1, 62)).hi})
		x, y, _ = g.balance(x, y) // fit may have promoted a scalar
	}
	b := exactly(op, x.bounds, y.bounds)
	if k.IsSigned() && !b.fits(k) && (op == types.Add || op == types.Sub || op == types.Mul) {
		if y.t.Kind == types.Vector {
			y = g.as(y, k.Unsigned())
		}
		return g.apply(op, g.as(x, k.Unsigned()), y)
	}
	return val{binary(op, x.e, y.e), t, b.wrapped(k)}
}

func (g *gen) shift(op types.Op, x, count val) val {
	t := promoted(x.t)
	if count.t.Kind == types.Vector {
		count = g.to(count, when(t.Kind == types.Vector, t, count.t.Elem))
	} else if count.kind() == types.Bool {
		count = g.as(count, types.Int)
	}
	k := t.LaneKind()
	return val{binary(op, x.e, count.e), t, shifted(op, x.bounds, count.bounds, k.Bits()).wrapped(k)}
}

func promoted(t *types.Type) *types.Type {
	if t.Kind.IsInteger() {
		return types.Of(t.Kind.Promoted())
	}
	return t
}

func (g *gen) compare(op types.Op, x, y val) val {
	x, y, t := g.balance(x, y)
	if !op.IsComparison() && t.Kind == types.Vector {
		x, y = g.to(x, t), g.to(y, t)
	}
	return truth(binary(op, x.e, y.e), t)
}

// truth is the result of testing operands of type t.
func truth(e syntax.Expr, t *types.Type) val {
	if t.Kind == types.Vector {
		return val{e, types.Vec(t.Elem.Kind.Signed(), t.Len), span(-1, 0)}
	}
	return val{e, types.Of(types.Int), upTo(1)}
}

// prefix is op x, for the unary operators on integers.
func (g *gen) prefix(op types.Op, x val) val {
	g.size += 2
	t := promoted(x.t)
	k := t.LaneKind()
	b := x.bounds
	switch op {
	case types.Not:
		return truth(unary(op, x.e), t)
	case types.Compl:
		b = span(-x.hi-1, -x.lo-1)
	case types.Neg:
		if b = span(-x.hi, -x.lo); k.IsSigned() && !b.fits(k) {
			return g.prefix(op, g.as(x, k.Unsigned()))
		}
	}
	return val{unary(op, x.e), t, b.wrapped(k)}
}

// choose is c ? x : y.
func (g *gen) choose(c, x, y val) val {
	g.size += 4
	if c.t.Kind == types.Vector {
		x = g.to(x, types.Vec(when(x.kind() == types.Bool, types.Int, x.kind()), c.t.Len))
		c = g.as(c, x.kind().Signed())
	}
	x, y, t := g.balance(x, y)
	if t.Kind == types.Vector {
		x, y = g.to(x, t), g.to(y, t)
	}
	return val{&syntax.Cond{If: c.e, Then: x.e, Else: y.e}, t, x.hull(y.bounds)}
}

// fit returns an integer inside b that depends on v. Its kind, once promoted,
// is v's, which must be able to hold b.
func (g *gen) fit(v val, b bounds) val {
	if v.inside(b) {
		return v
	}
	k := v.kind()
	if g.percent(25) {
		for n := 1; n < k.Bits(); n++ {
			if shifted(types.Shr, v.bounds, span(float64(n), float64(n)), k.Bits()).inside(b) {
				return g.apply(types.Shr, v, g.integer(types.Int, uint64(n)))
			}
		}
	}
	if b.hi > 0 && b.lo < 0 {
		b.lo = 0
	}
	room := uint64(int64(b.hi) - int64(b.lo))
	mask := uint64(1)<<(bits.Len64(room+1)-1) - 1
	switch {
	case v.lo >= 0 && b.lo == 0 && mask != room && room < 1<<16 && g.maybe(fDivide, 60):
		return g.apply(types.Rem, v, g.integer(k, room+1))
	case b.lo == 1 && mask > 1:
		return g.apply(types.Or, g.fit(v, bounds{hi: ofBits(k, bits.Len64(mask)).hi}), g.integer(k, 1))
	}
	v = g.apply(types.And, v, g.integer(k, mask))
	if b.lo != 0 {
		v = g.apply(types.Add, v, g.integer(k, uint64(int64(b.lo))))
	}
	return v
}
