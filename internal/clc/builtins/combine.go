package builtins

import (
	"math"
	"math/bits"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A combiner joins the values of several work-items, in an order that is up to the device.
type combiner func(values types.Value) (types.Lane, Fault)

func combinerOf(how string, k types.Kind, env Env) combiner {
	if op, logical := strings.CutPrefix(how, "logical_"); logical {
		return logicalCombiner(widthOf(k).combiner(op))
	}
	if k.IsFloat() {
		return newArith(k, env).combiner(how)
	}
	return widthOf(k).combiner(how)
}

func fold(start types.Lane, step BinaryFunc) combiner {
	return func(values types.Value) (result types.Lane, fault Fault) {
		result = start
		for i := 0; i < len(values) && fault == NoFault; i++ {
			result, fault = step(result, values[i])
		}
		return result, fault
	}
}

func logicalCombiner(bitwise combiner) combiner {
	return func(values types.Value) (types.Lane, Fault) {
		truths := make(types.Value, len(values))
		for i, x := range values {
			truths[i], _ = isNonZero(x)
		}
		result, _ := bitwise(truths)
		if result.Undef != 0 {
			return types.Lane{Undef: allBits}, NoFault
		}
		return truth(result.Bits != 0), NoFault
	}
}

func (w *width) combiner(how string) combiner {
	switch how {
	case "add":
		return fold(types.Lane{}, w.openOverflow(w.add))
	case "mul":
		return fold(types.Lane{Bits: 1}, w.openOverflow(w.mul))
	}
	start, update := map[string]uint64{"min": w.max(), "max": w.min(), "and": w.wrap(allBits)}[how], updates[how]
	return fold(types.Lane{Bits: start}, func(x, y types.Lane) (types.Lane, Fault) {
		return w.lane(update(w, x.Bits, y.Bits, 0), -bit(x.Undef|y.Undef != 0)), NoFault
	})
}

// openOverflow takes from the kernel the blame for an overflow in a type that C would have promoted.
func (w *width) openOverflow(step BinaryFunc) BinaryFunc {
	return func(x, y types.Lane) (types.Lane, Fault) {
		result, fault := step(x, y)
		if fault != NoFault && w.bits < 32 {
			fault = Open
		}
		return result, fault
	}
}

func (a *arith) combiner(how string) combiner {
	switch how {
	case "add":
		return a.sumInAnyOrder
	case "mul":
		return a.productInAnyOrder
	}
	f, start := fmin, inf
	if how == "max" {
		f, start = fmax, -inf
	}
	f.defined, f.outside = func(_, y, _ float64) bool { return !math.IsNaN(y) }, Open
	return fold(Float(a.kind, start), a.binary(f))
}

// grain is the largest power of two of which v is a multiple.
func grain(v float64) float64 {
	if v == 0 {
		return inf
	}
	fraction, exponent := math.Frexp(math.Abs(v))
	return math.Ldexp(1, exponent-53+bits.TrailingZeros64(uint64(fraction*0x1p53)))
}

func (a *arith) sumInAnyOrder(values types.Value) (types.Lane, Fault) {
	var total span
	var likely, size float64
	unit := inf // of which every term is a multiple
	for _, x := range values {
		if x.Undef != 0 {
			return a.undefined(), NoFault
		}
		s := a.operand(x)
		if total, likely, size = total.plus(s), likely+a.value(x), size+s.size(); !s.bounded() {
			size = inf
		}
		if unit = min(unit, grain(s.lo)); s.lo != s.hi {
			unit = 0
		}
	}
	if exact := size*a.epsilon() <= unit && unit >= a.minNormal; !exact {
		total = total.padded(2 * float64(len(values)) * (float64(size*a.epsilon()) + a.flushBelow))
	}
	if !(size < a.largest/2) {
		total = anything
	}
	return a.result(total.withBothZeros(), likely, toNearest), NoFault
}

func (a *arith) productInAnyOrder(values types.Value) (types.Lane, Fault) {
	total := span{lo: 1, hi: 1}
	// Every partial product but zero lies between least and most in size.
	likely, least, most, digits := 1.0, 1.0, 1.0, 1.0
	for _, x := range values {
		if x.Undef != 0 {
			return a.undefined(), NoFault
		}
		s := a.operand(x)
		if total, likely, most = total.times(s), likely*a.value(x), most*max(s.size(), 1); !s.bounded() {
			most = inf
		}
		if s.size() > 0 {
			least *= min(max(s.lo, -s.hi, 0), 1)
			digits *= s.size() / grain(s.size())
		}
		if s.lo != s.hi {
			digits = inf
		}
	}
	if exact := digits*a.epsilon() <= 1; !exact {
		total = total.padded(2 * float64(len(values)) * float64(total.size()*a.epsilon()))
	}
	if !(most < a.largest/2) || least < 2*a.minNormal {
		total = anything
	}
	return a.result(total.withBothZeros(), likely, toNearest), NoFault
}
