package builtins

import (
	"math/bits"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// dotProductDefinitions are those of cl_khr_integer_dot_product.
func dotProductDefinitions() (list []definition) {
	const (
		unpacked = "cl_khr_integer_dot_product __opencl_c_integer_dot_product_input_4x8bit"
		packed   = "cl_khr_integer_dot_product"
	)
	for _, form := range []struct {
		signs       string
		left, right types.Kind
		result      string
	}{{"uu", types.UChar, types.UChar, "uint"}, {"ss", types.Char, types.Char, "int"}, {"us", types.UChar, types.Char, "int"}, {"su", types.Char, types.UChar, "int"}} {
		d := definition{clang: true, eval: dotProduct(widthOf(form.left), widthOf(form.right))}
		vectors, words := form.result+"("+form.left.String()+"4,"+form.right.String()+"4", form.result+"(uint,uint"
		suffix, sum := "_4x8packed_"+form.signs+"_"+form.result, ","+form.result+")"
		list = append(list,
			d.called("dot", vectors+")", Integer).needing(unpacked),
			d.called("dot_acc_sat", vectors+sum, Integer).needing(unpacked),
			d.called("dot"+suffix, words+")", Integer).needing(packed),
			d.called("dot_acc_sat"+suffix, words+sum, Integer).needing(packed))
	}
	return list
}

func dotProduct(left, right *width) func(*Overload, Env) Eval {
	element := func(w *width, v types.Value, i int) types.Lane {
		if len(v) == 1 {
			return w.lane(v[0].Bits>>(8*i), v[0].Undef>>(8*i))
		}
		return v[i]
	}
	return func(o *Overload, _ Env) Eval {
		w := widthOf(o.Result.Kind)
		return func(dst types.Value, args []types.Value) Fault {
			var total, undef uint64
			for i := range 4 {
				x, y := element(left, args[0], i), element(right, args[1], i)
				total, undef = total+x.Bits*y.Bits, undef|x.Undef|y.Undef
			}
			if len(o.Params) == 3 {
				total, undef = w.addSat(total, args[2][0].Bits), undef|args[2][0].Undef
			}
			dst[0] = w.lane(total, -bit(undef != 0))
			return NoFault
		}
	}
}

// bitFieldDefinitions are those of cl_khr_extended_bit_ops.
func bitFieldDefinitions() []definition {
	d := definition{kinds: integerKinds, clang: true, needs: "cl_khr_extended_bit_ops", class: Integer}
	define := func(name, signature string, eval func(*Overload, Env) Eval) definition {
		d.names, d.signatures, d.eval = name, signature, eval
		return d
	}
	extract := func(signed bool) integerFunc {
		return func(w *width, a, offset, count uint64) (uint64, Fault) {
			top := a >> offset << (64 - count)
			if signed {
				return uint64(int64(top) >> (64 - count)), faultIf(offset+count > w.bits, Open)
			}
			return top >> (64 - count), faultIf(offset+count > w.bits, Open)
		}
	}
	return []definition{
		define("bit_reverse", "T(T)", total((*width).reverse).eval),
		define("bitfield_extract_signed", "I(T,uint,uint)", extract(true).eval).within(Narrow),
		define("bitfield_extract_unsigned", "U(T,uint,uint)", extract(false).eval).within(Narrow),
		define("bitfield_insert", "T(T,T,uint,uint)", insertField).within(Narrow),
	}
}

func (w *width) reverse(a, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - w.bits) }

func insertField(o *Overload, _ Env) Eval {
	w := widthOf(o.Result.LaneKind())
	return func(dst types.Value, args []types.Value) Fault {
		offset, count := args[2][0], args[3][0]
		field := (uint64(1)<<count.Bits - 1) << offset.Bits
		for i, base := range args[0] {
			x := args[1][i]
			dst[i] = w.lane(base.Bits&^field|x.Bits<<offset.Bits&field, base.Undef&^field|x.Undef<<offset.Bits&field|-bit(offset.Undef|count.Undef != 0))
		}
		return faultIf(offset.Bits+count.Bits > w.bits, Open)
	}
}
