package builtins

import (
	"math/bits"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A width is an integer kind, as the constants that its arithmetic needs.
type width struct {
	bits uint64
	mask uint64
	sign uint64 // the sign bit; 0 if unsigned
}

var widths = func() (table [types.Double + 1]width) {
	for k := types.Bool; k <= types.Double; k++ {
		n := uint64(k.Bits())
		table[k] = width{bits: n, mask: allBits >> (64 - n), sign: bit(k.IsSigned()) << (n - 1)}
	}
	return table
}()

// widthOf treats a floating-point kind as the unsigned integer of its size.
func widthOf(k types.Kind) *width { return &widths[k] }

// Int returns v wrapped to kind k.
func Int(k types.Kind, v uint64) types.Lane { return types.Lane{Bits: widthOf(k).wrap(v)} }

func (w *width) wrap(v uint64) uint64 { return (v&w.mask ^ w.sign) - w.sign }
func (w *width) signed() bool         { return w.sign != 0 }
func (w *width) min() uint64          { return -w.sign }
func (w *width) max() uint64          { return w.mask &^ w.sign }

func (w *width) negative(v uint64) bool { return v&w.sign != 0 }

func (w *width) less(a, b uint64) bool { return a+w.sign < b+w.sign }

func (w *width) lane(v, undef uint64) types.Lane {
	return types.Lane{Bits: w.wrap(v), Undef: w.wrap(undef)}
}

func (w *width) undefined() types.Lane { return w.lane(0, allBits) }

// shiftRight is arithmetic for a signed width.
func (w *width) shiftRight(v, n uint64) uint64 {
	if w.signed() {
		return uint64(int64(v) >> n)
	}
	return v >> n
}

// product returns all 128 bits of a*b.
func (w *width) product(a, b uint64) (hi, lo uint64) {
	hi, lo = bits.Mul64(a, b)
	if w.signed() {
		hi -= uint64(int64(a)>>63)&b + uint64(int64(b)>>63)&a
	}
	return hi, lo
}

// extension returns the upper 64 bits of v as a 128-bit number.
func (w *width) extension(v uint64) uint64 { return w.shiftRight(v, 64) }

func (w *width) fits(hi, lo uint64) bool { return hi == w.extension(lo) && lo == w.wrap(lo) }

func (w *width) saturate(hi, lo uint64) uint64 {
	switch {
	case w.fits(hi, lo):
		return lo
	case w.signed() && int64(hi) < 0:
		return w.min()
	default:
		return w.max()
	}
}

func (w *width) operator(op types.Op) BinaryFunc {
	switch op {
	case types.Add:
		return w.add
	case types.Sub:
		return w.sub
	case types.Mul:
		return w.mul
	case types.Div:
		return w.div
	case types.Rem:
		return w.rem
	case types.Shl:
		return w.shl
	case types.Shr:
		return w.shr
	case types.And:
		return w.and
	case types.Or:
		return w.or
	case types.Xor:
		return w.xor
	default:
		return nil
	}
}

// carried finishes an operation in which undefined bits spread only upward.
func (w *width) carried(v, undef uint64, overflow bool) (types.Lane, Fault) {
	if undef != 0 {
		return w.lane(v, undef|-undef), NoFault
	}
	return types.Lane{Bits: w.wrap(v)}, faultIf(overflow, SignedOverflow)
}

func (w *width) add(x, y types.Lane) (types.Lane, Fault) {
	v := x.Bits + y.Bits
	return w.carried(v, x.Undef|y.Undef, w.negative((x.Bits^v)&(y.Bits^v)))
}

func (w *width) sub(x, y types.Lane) (types.Lane, Fault) {
	v := x.Bits - y.Bits
	return w.carried(v, x.Undef|y.Undef, w.negative((x.Bits^y.Bits)&(x.Bits^v)))
}

func (w *width) mul(x, y types.Lane) (types.Lane, Fault) {
	return w.carried(x.Bits*y.Bits, x.Undef|y.Undef, w.signed() && !w.fits(w.product(x.Bits, y.Bits)))
}

func (w *width) div(x, y types.Lane) (types.Lane, Fault) {
	switch {
	case y.Bits|y.Undef == 0:
		return types.Lane{}, DivideByZero
	case x.Undef|y.Undef != 0:
		return w.undefined(), NoFault
	case !w.signed():
		return types.Lane{Bits: x.Bits / y.Bits}, NoFault
	case x.Bits == w.min() && y.Bits == allBits:
		return x, DivideOverflow
	default:
		return types.Lane{Bits: uint64(int64(x.Bits) / int64(y.Bits))}, NoFault
	}
}

func (w *width) rem(x, y types.Lane) (types.Lane, Fault) {
	q, fault := w.div(x, y)
	return w.lane(x.Bits-q.Bits*y.Bits, q.Undef), fault
}

func (w *width) shl(x, y types.Lane) (types.Lane, Fault) {
	if y.Undef&(w.bits-1) != 0 {
		return w.undefined(), NoFault
	}
	n := y.Bits & (w.bits - 1)
	return w.lane(x.Bits<<n, x.Undef<<n), NoFault
}

func (w *width) shr(x, y types.Lane) (types.Lane, Fault) {
	if y.Undef&(w.bits-1) != 0 {
		return w.undefined(), NoFault
	}
	n := y.Bits & (w.bits - 1)
	return types.Lane{Bits: w.shiftRight(x.Bits, n), Undef: w.shiftRight(w.wrap(x.Undef), n)}, NoFault
}

func (w *width) and(x, y types.Lane) (types.Lane, Fault) {
	return w.lane(x.Bits&y.Bits, x.Undef&(y.Bits|y.Undef)|y.Undef&x.Bits), NoFault
}

func (w *width) or(x, y types.Lane) (types.Lane, Fault) {
	return w.lane(x.Bits|y.Bits, x.Undef&(^y.Bits|y.Undef)|y.Undef&^x.Bits), NoFault
}

func (w *width) xor(x, y types.Lane) (types.Lane, Fault) {
	return w.lane(x.Bits^y.Bits, x.Undef|y.Undef), NoFault
}

func (w *width) comparison(want outcomes, yes uint64) BinaryFunc {
	ifLess, ifEqual, ifGreater := bit(want&less != 0)*yes, bit(want&equal != 0)*yes, bit(want&greater != 0)*yes
	return func(x, y types.Lane) (types.Lane, Fault) {
		switch {
		case x.Undef|y.Undef != 0:
			// One defined bit that differs settles == and !=.
			if ifLess == ifGreater && (x.Bits^y.Bits)&^(x.Undef|y.Undef) != 0 {
				return types.Lane{Bits: ifLess}, NoFault
			}
			return types.Lane{Undef: yes}, NoFault
		case x.Bits == y.Bits:
			return types.Lane{Bits: ifEqual}, NoFault
		case w.less(x.Bits, y.Bits):
			return types.Lane{Bits: ifLess}, NoFault
		default:
			return types.Lane{Bits: ifGreater}, NoFault
		}
	}
}
