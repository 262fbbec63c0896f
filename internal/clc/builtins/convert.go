package builtins

import (
	"math"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Cast returns C's conversion between two scalar kinds. The conversion to Bool
// is the test of a condition.
func Cast(from, to types.Kind, env Env) UnaryFunc {
	return conversion{}.function(from, to, env)
}

// A conversion is the modifiers in the name of a convert_ or vstore_half function.
type conversion struct {
	saturate bool
	explicit bool // mode was asked for
	mode     rounding
}

func (c conversion) function(from, to types.Kind, env Env) UnaryFunc {
	switch {
	case from == to:
		return identity
	case to == types.Bool && from.IsFloat():
		differs := newArith(from, env).comparison(outcomesOf[types.Ne], 1)
		return func(x types.Lane) (types.Lane, Fault) { return differs(x, types.Lane{}) }
	case to == types.Bool:
		return isNonZero
	case from.IsFloat() && to.IsFloat():
		return c.betweenFloats(newArith(from, env), newArith(to, env))
	case from.IsFloat():
		return c.toInteger(newArith(from, env), widthOf(to))
	case to.IsFloat():
		return c.toFloat(widthOf(from), newArith(to, env))
	default:
		return c.betweenIntegers(widthOf(from), widthOf(to))
	}
}

func isNonZero(x types.Lane) (types.Lane, Fault) {
	if x.Bits&^x.Undef != 0 {
		return types.Lane{Bits: 1}, NoFault
	}
	return types.Lane{Undef: bit(x.Undef != 0)}, NoFault
}

func (c conversion) betweenIntegers(from, to *width) UnaryFunc {
	if !c.saturate {
		return func(x types.Lane) (types.Lane, Fault) { return to.lane(x.Bits, from.wrap(x.Undef)), NoFault }
	}
	return func(x types.Lane) (types.Lane, Fault) {
		switch {
		case x.Undef != 0:
			return to.undefined(), NoFault
		case from.negative(x.Bits):
			return types.Lane{Bits: uint64(max(int64(x.Bits), int64(to.min())))}, NoFault
		default:
			return types.Lane{Bits: min(x.Bits, to.max())}, NoFault
		}
	}
}

// mayTruncate reports whether the default rounding to a may be to zero.
func (c conversion) mayTruncate(a *arith) bool { return !c.explicit && a.truncates }

func (c conversion) toFloat(from *width, to *arith) UnaryFunc {
	mayTruncate := c.mayTruncate(to)
	return func(x types.Lane) (types.Lane, Fault) {
		if x.Undef != 0 {
			return to.undefined(), NoFault
		}
		negative, size := from.negative(x.Bits), x.Bits
		if negative {
			size = -size
		}
		v := to.fromInteger(negative, size, c.mode)
		s := span{lo: v, hi: v}
		if mayTruncate {
			s = s.with(to.fromInteger(negative, size, toZero))
		}
		if to.env.unsafe && math.Abs(v)*to.epsilon() >= 2 { // the rounding may be optimised away
			s = to.widened(s, 1)
			s.lo, s.hi = to.round(s.lo, toNearest), to.round(s.hi, toNearest)
		}
		return to.laneOf(s, v), NoFault
	}
}

func (c conversion) betweenFloats(from, to *arith) UnaryFunc {
	mayTruncate := c.mayTruncate(to)
	return func(x types.Lane) (types.Lane, Fault) {
		if x.Undef != 0 {
			return to.undefined(), NoFault
		}
		s, likely := from.operand(x), from.value(x)
		result := to.result(s, likely, c.mode)
		if mayTruncate {
			result = Hull(to.kind, result, to.result(s, likely, toZero))
		}
		return result, NoFault
	}
}

func (c conversion) toInteger(from *arith, to *width) UnaryFunc {
	round := math.Trunc
	if c.explicit {
		round = roundToInteger[c.mode]
	}
	least, beyond := float64(int64(to.min())), 2*float64(to.max()/2+1)
	single := func(v float64) (uint64, Fault) {
		switch v = round(v); {
		case math.IsNaN(v):
			return 0, faultIf(!c.saturate, OutOfRange)
		case v < least:
			return to.min(), faultIf(!c.saturate, OutOfRange)
		case v >= beyond:
			return to.max(), faultIf(!c.saturate, OutOfRange)
		case v < 0:
			return uint64(int64(v)), NoFault
		default:
			return uint64(v), NoFault
		}
	}
	return func(x types.Lane) (types.Lane, Fault) {
		if x.Undef != 0 {
			return to.undefined(), NoFault
		}
		v, fault := single(from.value(x))
		s := from.operand(x)
		for i, end := range [...]float64{s.lo, s.hi, nan} {
			if i < 2 && s.empty() || i == 2 && !s.nan {
				continue
			}
			if other, otherFault := single(end); other != v || otherFault != fault {
				return types.Lane{Bits: v}, Inexact
			}
		}
		return types.Lane{Bits: v}, fault
	}
}

// reinterpret is as_T. Lanes are laid out little-endian, and the padding of a
// 3-vector is undefined.
func reinterpret(o *Overload, _ Env) Eval {
	fromKind, toKind := o.Params[0].LaneKind(), o.Result.LaneKind()
	from, to, lanes := widthOf(fromKind), widthOf(toKind), o.Result.Lanes()
	step := min(from.bits, to.bits)
	mask := allBits >> (64 - step)
	return func(dst types.Value, args []types.Value) Fault {
		fault := NoFault
		for i := range lanes {
			var v, undef uint64
			var kept *types.Range
			for at := uint64(0); at < to.bits; at += step {
				position := uint64(i)*to.bits + at
				x := types.Lane{Undef: allBits}
				if j := int(position / from.bits); j < len(args[0]) {
					x = args[0][j]
				}
				if kept = x.Range; kept != nil && fromKind != toKind {
					kept, fault = nil, Inexact
				}
				v |= x.Bits >> (position % from.bits) & mask << at
				undef |= x.Undef >> (position % from.bits) & mask << at
			}
			dst[i] = types.Lane{Bits: to.wrap(v), Undef: to.wrap(undef), Range: kept}
		}
		return fault
	}
}
