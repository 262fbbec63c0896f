package builtins

import (
	"math/bits"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An integerFunc computes one lane. Its result is wrapped to the result's kind.
type integerFunc func(w *width, a, b, c uint64) (uint64, Fault)

func (f integerFunc) eval(o *Overload, env Env) Eval { return o.lanewise(f.lane(o, env)) }

func (f integerFunc) lane(o *Overload, _ Env) TernaryFunc {
	w, result := widthOf(o.Params[0].LaneKind()), widthOf(o.Result.LaneKind())
	return func(x, y, z types.Lane) (types.Lane, Fault) {
		if x.Undef|y.Undef|z.Undef != 0 {
			return result.undefined(), NoFault
		}
		v, fault := f(w, x.Bits, y.Bits, z.Bits)
		return result.lane(v, 0), fault
	}
}

func total(f func(w *width, a, b uint64) uint64) integerFunc {
	return func(w *width, a, b, _ uint64) (uint64, Fault) { return f(w, a, b), NoFault }
}

func integerDefinitions() []definition {
	r := func(name, signatures string, f integerFunc, plain func(*Overload) string) definition {
		return definition{names: name, signatures: signatures, kinds: integerKinds, class: Integer, lane: f.lane, plain: plain}
	}
	return []definition{
		r("abs", "U(T)", total((*width).absDiff), always("return a < 0 ? 0 - ($U)a : ($U)a;")),
		r("abs_diff", "U(T,T)", total((*width).absDiff), always("return a < b ? ($U)b - ($U)a : ($U)a - ($U)b;")),
		r("add_sat", "T(T,T)", total((*width).addSat), bySign(
			"return b > 0 && a > $MAX - b ? $MAX : b < 0 && a < $MIN - b ? $MIN : a + b;",
			"return a > $MAX - b ? $MAX : a + b;")),
		r("sub_sat", "T(T,T)", total((*width).subSat), bySign(
			"return b < 0 && a > $MAX + b ? $MAX : b > 0 && a < $MIN + b ? $MIN : a - b;",
			"return a - (a < b ? a : b);")),
		r("hadd", "T(T,T)", total((*width).hadd), always("return (a >> 1) + (b >> 1) + (a & b & 1);")),
		r("rhadd", "T(T,T)", total((*width).rhadd), always("return (a >> 1) + (b >> 1) + ((a | b) & 1);")),
		r("clamp", "T(T,T,T);T(T,S,S)", (*width).clamp, always("return a < b ? b : a > c ? c : a;")).from(110).within(Ordered),
		r("max", "T(T,T);T(T,S)", total((*width).larger), always("return a < b ? b : a;")),
		r("min", "T(T,T);T(T,S)", total((*width).smaller), always("return b < a ? b : a;")),
		r("clz", "T(T)", total((*width).clz), always("int n = $BITS;\nfor ($U v = a; v != 0; v >>= 1) n--;\nreturn n;")),
		r("ctz", "T(T)", total((*width).ctz), always("int n = $BITS;\nfor ($U v = a; v != 0; v <<= 1) n--;\nreturn n;")).from(200),
		r("popcount", "T(T)", total((*width).popcount), always("int n = 0;\nfor ($U v = a; v != 0; v >>= 1) n += v & 1;\nreturn n;")).from(120),
		r("mul_hi", "T(T,T)", total((*width).mulHi), plainHigh("return hi;")),
		r("mad_hi", "T(T,T,T)", (*width).madHi, plainHigh("return hi + ($U)c;")).within(Narrow),
		r("mad_sat", "T(T,T,T)", (*width).madSat, plainMadSat),
		r("rotate", "T(T,T)", total((*width).rotate), always(
			"uint n = b & ($BITS - 1);\nreturn ($P)($U)a * (($P)1 << n) + (($P)($U)a >> 1 >> ($BITS - 1 - n));")),
		r("upsample", "W(T,U)", total((*width).upsample), always("return (ulong)($U)a << $BITS | b;")).of(integerKinds[:6]),
		r("mul24", "T(T,T)", (*width).mad24, always("return (uint)a * (uint)b;")).of(kinds32).within(Bits24),
		r("mad24", "T(T,T,T)", (*width).mad24, always("return (uint)a * (uint)b + (uint)c;")).of(kinds32).within(Bits24),
	}
}

func (r definition) from(version int) definition      { r.since = version; return r }
func (r definition) within(domain Limit) definition   { r.domain = domain; return r }
func (r definition) of(kinds []types.Kind) definition { r.kinds = kinds; return r }
func (r definition) needing(needs string) definition  { r.needs = needs; return r }
func (r definition) expanded(plain string) definition { r.plain = always(plain); return r }

func (w *width) larger(a, b uint64) uint64 {
	if w.less(a, b) {
		return b
	}
	return a
}

func (w *width) smaller(a, b uint64) uint64 { return a ^ b ^ w.larger(a, b) }
func (w *width) absDiff(a, b uint64) uint64 { return w.larger(a, b) - w.smaller(a, b) }

func (w *width) hadd(a, b uint64) uint64 { return a&b + w.shiftRight(a^b, 1) }

func (w *width) rhadd(a, b uint64) uint64 { return (a | b) - w.shiftRight(a^b, 1) }

func (w *width) clz(a, _ uint64) uint64 { return w.bits - uint64(bits.Len64(a&w.mask)) }

func (w *width) ctz(a, _ uint64) uint64 { return min(uint64(bits.TrailingZeros64(a)), w.bits) }

func (w *width) popcount(a, _ uint64) uint64 { return uint64(bits.OnesCount64(a & w.mask)) }

func (w *width) upsample(a, b uint64) uint64 { return a<<w.bits | b }

func (w *width) rotate(a, b uint64) uint64 {
	n := b & (w.bits - 1)
	return a<<n | a&w.mask>>(w.bits-n)
}

func (w *width) addSat(a, b uint64) uint64 {
	v, _ := w.madSat(a, 1, b)
	return v
}

func (w *width) subSat(a, b uint64) uint64 {
	if !w.signed() {
		return a - min(a, b)
	}
	v, _ := w.madSat(b, allBits, a)
	return v
}

// wideMad returns all 128 bits of a*b+c.
func (w *width) wideMad(a, b, c uint64) (hi, lo uint64) {
	hi, lo = w.product(a, b)
	lo, carry := bits.Add64(lo, c, 0)
	return hi + w.extension(c) + carry, lo
}

func (w *width) madSat(a, b, c uint64) (uint64, Fault) {
	return w.saturate(w.wideMad(a, b, c)), NoFault
}

func (w *width) mulHi(a, b uint64) uint64 {
	hi, lo := w.product(a, b)
	return w.wrap(hi<<(64-w.bits) | lo>>w.bits)
}

// madHi, like mad24, is defined by signed arithmetic that may overflow. Devices
// wrap, but a library that is written as the specification is need not.
func (w *width) madHi(a, b, c uint64) (uint64, Fault) {
	hi, lo := w.wideMad(w.mulHi(a, b), 1, c)
	return lo, faultIf(w.signed() && w.bits >= 32 && !w.fits(hi, lo), Open)
}

func (w *width) mad24(a, b, c uint64) (uint64, Fault) {
	if w.wrap24(a) != a || w.wrap24(b) != b {
		return 0, Domain
	}
	return a*b + c, faultIf(w.signed() && (w.wrap(a*b) != a*b || w.wrap(a*b+c) != a*b+c), Open)
}

func (w *width) wrap24(v uint64) uint64 { return w.shiftRight(v<<40, 40) }

func (w *width) clamp(a, lo, hi uint64) (uint64, Fault) {
	return w.smaller(w.larger(a, lo), hi), faultIf(w.less(hi, lo), Domain)
}
