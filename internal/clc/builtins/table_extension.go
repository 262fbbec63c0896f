package builtins

import (
	"math/big"
	"math/bits"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// unlisted are built-ins of optional parts of the language that have no definition.
var unlisted = strings.Fields(`
	read_pipe write_pipe reserve_read_pipe reserve_write_pipe commit_read_pipe commit_write_pipe is_valid_reserve_id
	work_group_reserve_read_pipe work_group_reserve_write_pipe work_group_commit_read_pipe work_group_commit_write_pipe
	get_pipe_num_packets get_pipe_max_packets enqueue_kernel enqueue_marker get_default_queue ndrange_1D ndrange_2D
	ndrange_3D get_kernel_work_group_size get_kernel_preferred_work_group_size_multiple retain_event release_event
	create_user_event is_valid_event set_user_event_status capture_event_profiling_info get_image_num_samples
	get_image_num_mip_levels async_work_group_copy_2D2D async_work_group_copy_3D3D
	as_size_t as_ptrdiff_t as_intptr_t as_uintptr_t`)

// extensionDefinitions are the functions that Clang and extensions add.
func extensionDefinitions() []definition {
	media := func(names, signatures string) definition {
		return definition{names: names, signatures: signatures, kinds: []types.Kind{types.UInt}, class: Other, clang: true}
	}
	return slices.Concat(bitDefinitions(), hintDefinitions(), overflowDefinitions(), []definition{
		media("amd_bitalign amd_bytealign amd_lerp amd_sad amd_sadhi", "T(T,T,T)").needing("cl_amd_media_ops"),
		media("amd_bfm", "T(T,T)").needing("cl_amd_media_ops2"),
		media("amd_bfe", "T(T,uintN,uintN)").of(kinds32).needing("cl_amd_media_ops2"),
		clangDefinition("unreachable trap", "void()", Other, nil),
	})
}

func clangDefinition(names, signatures string, class Class, eval func(*Overload, Env) Eval) definition {
	return definition{names: "__builtin_" + strings.ReplaceAll(names, " ", " __builtin_"), signatures: signatures, class: class, clang: true, eval: eval}
}

func bitDefinitions() []definition {
	nonZero := func(f func(w *width, a, b uint64) uint64) integerFunc {
		return func(w *width, a, b, _ uint64) (uint64, Fault) { return f(w, a, b), faultIf(a == 0, Domain) }
	}
	var definitions []definition
	add := func(name, signature string, k types.Kind, f integerFunc, domain Limit) {
		r := clangDefinition(name, signature, Integer, f.eval).of([]types.Kind{k}).within(domain)
		r.lanes = onlyScalars
		definitions = append(definitions, r)
	}
	for suffix, k := range map[string]types.Kind{"": types.UInt, "l": types.ULong} {
		add("clz"+suffix, "int(T)", k, nonZero((*width).clz), Narrow)
		add("ctz"+suffix, "int(T)", k, nonZero((*width).ctz), Narrow)
		add("popcount"+suffix, "int(T)", k, total((*width).popcount), Total)
		add("parity"+suffix, "int(T)", k, total(func(w *width, a, _ uint64) uint64 { return w.popcount(a, 0) & 1 }), Total)
	}
	for suffix, k := range map[string]types.Kind{"8": types.UChar, "16": types.UShort, "32": types.UInt, "64": types.ULong} {
		add("bitreverse"+suffix, "T(T)", k, total((*width).reverse), Total)
		add("rotateleft"+suffix, "T(T,T)", k, total((*width).rotate), Total)
		add("rotateright"+suffix, "T(T,T)", k, total(func(w *width, a, n uint64) uint64 { return w.rotate(a, -n) }), Total)
		if k != types.UChar {
			add("bswap"+suffix, "T(T)", k, total(func(w *width, a, _ uint64) uint64 { return bits.ReverseBytes64(a) >> (64 - w.bits) }), Total)
		}
	}
	return definitions
}

func hintDefinitions() []definition {
	first := func(o *Overload, _ Env) Eval { return lanewise(1, 1, UnaryFunc(identity).ternary()) }
	constant := func(v float64) func(*Overload, Env) Eval {
		return func(o *Overload, _ Env) Eval {
			x := formats[o.Result.Kind].laneOf(nothing.with(v), v)
			return lanewise(1, 0, func(_, _, _ types.Lane) (types.Lane, Fault) { return x, NoFault })
		}
	}
	return []definition{
		clangDefinition("expect", "long(long,long)", Hint, first).expanded("return a;"),
		clangDefinition("assume", "void(bool)", Hint, assumption).within(Narrow),
		clangDefinition("inff huge_valf", "float()", Hint, constant(inf)),
		clangDefinition("inf huge_val", "double()", Hint, constant(inf)),
	}
}

func assumption(*Overload, Env) Eval {
	return func(_ types.Value, args []types.Value) Fault {
		return faultIf(args[0][0] == types.Lane{}, FalseAssumption)
	}
}

func overflowDefinitions() []definition {
	var definitions []definition
	for name, op := range map[string]func(z, x, y *big.Int) *big.Int{"add": (*big.Int).Add, "sub": (*big.Int).Sub, "mul": (*big.Int).Mul} {
		r := clangDefinition(name+"_overflow", "", Integer, overflowEval(op))
		r.generic, r.op, r.plain = resolveOverflow, name, plainOverflow
		definitions = append(definitions, r)
		for pattern, k := range map[string]string{"s%": "int", "u%": "uint", "s%l": "long", "u%l": "ulong"} {
			typed := clangDefinition(strings.Replace(pattern, "%", name, 1)+"_overflow", "bool("+k+","+k+",own*"+k+")", Integer, r.eval)
			typed.op, typed.plain = name, plainOverflow
			definitions = append(definitions, typed)
		}
	}
	return definitions
}

func resolveOverflow(o *Overload, args []*types.Type) *Error {
	if len(args) != 3 || !args[0].Kind.IsInteger() || !args[1].Kind.IsInteger() || args[2].Kind != types.Pointer ||
		!slices.Contains(integerKinds, args[2].Elem.Kind) || args[2].Elem.Qual&types.Const != 0 {
		return &Error{Message: o.Name + " takes two integers and a pointer to an integer, and is called as " + spellCall(o.Name, args)}
	}
	o.Params = []*types.Type{types.Of(args[0].Kind), types.Of(args[1].Kind), pointerInto(args[2].Elem.Space, args[2], *args[2].Elem)}
	o.Result, o.Out = types.Of(types.Bool), types.Of(args[2].Elem.Kind)
	return nil
}

func (w *width) big(v uint64) *big.Int {
	if w.signed() {
		return big.NewInt(int64(v))
	}
	return new(big.Int).SetUint64(v)
}

func overflowEval(op func(z, x, y *big.Int) *big.Int) func(*Overload, Env) Eval {
	return func(o *Overload, _ Env) Eval {
		left, right, out := widthOf(o.Params[0].Kind), widthOf(o.Params[1].Kind), widthOf(o.Out.Kind)
		mask := new(big.Int).SetUint64(allBits)
		return func(dst types.Value, args []types.Value) Fault {
			x, y := args[0][0], args[1][0]
			undef := bit(x.Undef|y.Undef != 0)
			exact := op(new(big.Int), left.big(x.Bits), right.big(y.Bits))
			dst[1] = out.lane(new(big.Int).And(exact, mask).Uint64(), -undef)
			dst[0] = types.Lane{Bits: bit(exact.Cmp(out.big(dst[1].Bits)) != 0), Undef: undef}
			return NoFault
		}
	}
}

// plainOverflow computes in 64 bits, which is enough if every operand has 32.
// The volatile keeps optimisers from seeing the same check again.
func plainOverflow(o *Overload) string {
	if max(o.Params[0].Kind, o.Params[1].Kind, o.Out.Kind) > types.UInt || o.Params[0].Kind == types.Bool {
		return ""
	}
	operator := map[string]string{"add": "+", "sub": "-", "mul": "*"}[o.Op]
	return "volatile long v = (ulong)a " + operator + " (ulong)b;\n*c = v;\nreturn *c != v;"
}
