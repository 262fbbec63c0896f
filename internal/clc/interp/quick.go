package interp

import (
	"encoding/binary"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Most of the time goes on calls of closures. Those here do the commonest work in fewer:
// they read variables in place, and hand anything unusual on to the general code.

// Go inlines nothing into a closure whose maker was itself inlined, so makers of hot ones are marked go:noinline.

// noSlot is a lane that is always undefined, and a pointer that is always unset.
const noSlot = 0

// read evaluates f, unless the variable in slot has its value.
func (it *item) read(slot int, f func(*item) types.Lane) types.Lane {
	if l := it.lanes[slot]; l.Undef == 0 {
		return l
	}
	return f(it)
}

func (it *item) readPointer(slot int, f func(*item) pointer) pointer {
	if p := it.ptrs[slot]; p.obj != unsetObject {
		return p
	}
	return f(it)
}

// onIntegers returns x op y on scalars, or nil if op has no short cut.
func (o *operator) onIntegers(x, y code) func(*item) types.Lane {
	k := o.t.Kind
	if !k.IsInteger() {
		return nil
	}
	f, i, g, j := x.scalar, x.slot, y.scalar, y.slot
	bits := uint64(k.Bits())
	mask, sign := byteMask(int(bits/8)), uint64(0)
	if k.IsSigned() {
		sign = 1 << (bits - 1)
	}
	switch o.op {
	case types.Add:
		return func(it *item) types.Lane {
			a, b := it.read(i, f), it.read(j, g)
			if v := a.Bits + b.Bits; a.Undef|b.Undef|(a.Bits^v)&(b.Bits^v)&sign == 0 {
				return types.Lane{Bits: (v&mask ^ sign) - sign}
			}
			return o.compute(it, a, b)
		}
	case types.Sub:
		return func(it *item) types.Lane {
			a, b := it.read(i, f), it.read(j, g)
			if v := a.Bits - b.Bits; a.Undef|b.Undef|(a.Bits^b.Bits)&(a.Bits^v)&sign == 0 {
				return types.Lane{Bits: (v&mask ^ sign) - sign}
			}
			return o.compute(it, a, b)
		}
	case types.Mul:
		return func(it *item) types.Lane {
			a, b := it.read(i, f), it.read(j, g)
			if v := a.Bits * b.Bits; a.Undef|b.Undef == 0 && (sign == 0 || (a.Bits|b.Bits)>>31 == 0 && v < sign) {
				return types.Lane{Bits: v & mask}
			}
			return o.compute(it, a, b)
		}
	case types.Xor, types.And, types.Or:
		differing, common := everyBitIf(o.op != types.And), everyBitIf(o.op != types.Xor)
		return func(it *item) types.Lane {
			a, b := it.read(i, f), it.read(j, g)
			if a.Undef|b.Undef == 0 {
				return types.Lane{Bits: (a.Bits^b.Bits)&differing | a.Bits&b.Bits&common}
			}
			return o.compute(it, a, b)
		}
	case types.Shl:
		return func(it *item) types.Lane {
			a, b := it.read(i, f), it.read(j, g)
			if a.Undef|b.Undef == 0 {
				return types.Lane{Bits: (a.Bits<<(b.Bits&(bits-1)&63)&mask ^ sign) - sign}
			}
			return o.compute(it, a, b)
		}
	case types.Shr:
		return func(it *item) types.Lane {
			a, b := it.read(i, f), it.read(j, g)
			if a.Undef|b.Undef|a.Bits&sign == 0 {
				return types.Lane{Bits: a.Bits >> (b.Bits & (bits - 1) & 63)}
			}
			return o.compute(it, a, b)
		}
	}
	if !o.op.IsComparison() {
		return nil
	}
	minusOne := types.Lane{Bits: ^uint64(0)}
	ifEqual, _ := o.apply(types.Lane{}, types.Lane{})
	ifLess, _ := o.apply(types.Lane{}, minusOne)
	ifGreater, _ := o.apply(minusOne, types.Lane{})
	if sign != 0 {
		ifLess, ifGreater = ifGreater, ifLess
	}
	answers := [...]uint64{ifLess.Bits, ifEqual.Bits, ifGreater.Bits}
	return func(it *item) types.Lane {
		switch a, b := it.read(i, f), it.read(j, g); {
		case a.Undef|b.Undef != 0:
			return o.compute(it, a, b)
		case a.Bits+sign < b.Bits+sign:
			return types.Lane{Bits: answers[0]}
		case a.Bits == b.Bits:
			return types.Lane{Bits: answers[1]}
		}
		return types.Lane{Bits: answers[2]}
	}
}

func everyBitIf(set bool) uint64 {
	if set {
		return ^uint64(0)
	}
	return 0
}

// betweenIntegers converts a scalar to the integer kind k, which is not bool.
//
//go:noinline
func betweenIntegers(x code, k types.Kind, general builtins.UnaryFunc) code {
	f, i := x.scalar, x.slot
	mask, sign := byteMask(k.Bits()/8), uint64(0)
	if k.IsSigned() {
		sign = 1 << (k.Bits() - 1)
	}
	return code{scalar: func(it *item) types.Lane {
		l := it.read(i, f)
		if l.Undef != 0 {
			l, _ = general(l)
			return l
		}
		return types.Lane{Bits: (l.Bits&mask ^ sign) - sign}
	}}
}

// loadScalar checks and makes a read.
func (it *item) loadScalar(s *site, p pointer) types.Lane {
	o := p.obj
	if it.watching > 0 || o.watched[reading] && !it.readsQuietly(s, p) {
		it.watch(s, p, s.size, reading)
	}
	if s.size != 4 || o.undef != nil && word(o.undef, p.off) != 0 || o.marks != nil && word(o.marks, p.off) != 0 {
		return it.lane(s, o, p.off)
	}
	if s.kind == types.Int {
		return types.Lane{Bits: uint64(int32(word(o.data, p.off)))}
	}
	return types.Lane{Bits: uint64(word(o.data, p.off))}
}

func word(b []byte, off int) uint32 { return binary.LittleEndian.Uint32(b[off : off+4]) }

// readsQuietly records a read of local memory that nothing has changed since the last barrier. It declines any other.
func (it *item) readsQuietly(s *site, p pointer) bool {
	o, g := p.obj, it.group
	if o.space != types.Local || it.punning || g.subGroups != nil || len(g.transfers) > 0 || o.pinned != nil {
		return false
	}
	h, fenced := o.history.only(p.off, s.size), g.fenced[localMemory]
	switch {
	case h == nil || h.write.time >= fenced || h.update.time >= fenced:
		return false
	case h.read.time < fenced || h.read.item == uint16(it.index) && h.read.spread == alone:
		h.read = visit{time: g.clock, item: uint16(it.index), site: s.id}
	default:
		h.read.spread = acrossSubGroups
	}
	return true
}
