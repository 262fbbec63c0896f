package builtins

import (
	"fmt"
	"math"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// groupDefinitions are the functions that concern work-items, work-groups and address spaces.
func groupDefinitions() []definition {
	const copies = "event_t(local*T,global*const T,%[1]s,event_t);event_t(global*T,local*const T,%[1]s,event_t)"
	definitions := []definition{
		{names: "get_work_dim", signatures: "uint()", class: WorkItem},
		{names: "get_global_size get_global_id get_local_size get_local_id get_num_groups get_group_id", signatures: "size_t(uint)", class: WorkItem},
		{names: "get_global_offset", signatures: "size_t(uint)", class: WorkItem, since: 110},
		{names: "get_enqueued_local_size", signatures: "size_t(uint)", class: WorkItem, since: 200},
		{names: "get_global_linear_id get_local_linear_id", signatures: "size_t()", class: WorkItem, since: 200},
		{names: "barrier", signatures: "void(uint)", class: Barrier},
		{names: "work_group_barrier", signatures: "void(uint);void(uint,int)", class: Barrier, since: 200},
		{names: "mem_fence read_mem_fence write_mem_fence", signatures: "void(uint)", class: Fence},
		{names: "atomic_work_item_fence", signatures: "void(uint,int,int)", class: Fence, since: 200},
		{names: "async_work_group_copy", signatures: fmt.Sprintf(copies, "size_t"), kinds: numberKinds, class: AsyncCopy},
		{names: "async_work_group_strided_copy", signatures: fmt.Sprintf(copies, "size_t,size_t"), kinds: numberKinds, class: AsyncCopy, since: 110},
		{names: "wait_group_events", signatures: "void(int,own*event_t)", class: Wait},
		{names: "prefetch", signatures: "void(global*const T,size_t)", kinds: numberKinds, class: Prefetch},
		{names: "printf", class: Printf, since: 120, generic: resolvePrintf},
		{names: "get_fence", class: AddressSpace, since: 200, needs: genericFeature, generic: addressCast(types.NoSpace)},
	}
	for _, space := range []types.Space{types.Global, types.Local, types.Private} {
		definitions = append(definitions, definition{names: "to_" + space.String(), class: AddressSpace, since: 200, needs: genericFeature, generic: addressCast(space)})
	}
	return append(definitions, collectiveDefinitions()...)
}

func pointerInto(space types.Space, like *types.Type, elem types.Type) *types.Type {
	elem.Space = space
	return types.PointerTo(&elem, like.Len)
}

func resolvePrintf(o *Overload, args []*types.Type) *Error {
	if len(args) == 0 || args[0].Kind != types.Pointer || args[0].Elem.Space != types.Constant {
		return &Error{Message: "printf's first argument must be a string in constant memory", Cure: "pass a string literal"}
	}
	format := pointerInto(types.Constant, args[0], types.Type{Kind: types.Char, Qual: types.Const})
	o.Params, o.Result, o.Variadic = []*types.Type{format}, types.Of(types.Int), true
	return nil
}

// addressCast resolves to_global and its like, or get_fence for NoSpace.
func addressCast(space types.Space) func(*Overload, []*types.Type) *Error {
	return func(o *Overload, args []*types.Type) *Error {
		if len(args) != 1 || args[0].Kind != types.Pointer || args[0].Elem.Space == types.Constant {
			return &Error{Message: o.Name + " takes one pointer, to other than constant memory"}
		}
		o.Params, o.Result = []*types.Type{pointerInto(types.Generic, args[0], *args[0].Elem)}, types.Of(types.UInt)
		if space != types.NoSpace {
			o.Result = pointerInto(space, args[0], *args[0].Elem)
		}
		return nil
	}
}

var collectiveKinds = []types.Kind{types.Int, types.UInt, types.Long, types.ULong, types.Float, types.Double, types.Half}

func collectiveDefinitions() []definition {
	r := func(op, suffix, signatures string) definition {
		return definition{
			names: "work_group_" + op + suffix, signatures: signatures, lanes: onlyScalars, class: WorkGroup, op: op,
			since: 200, needs: "__opencl_c_work_group_collective_functions",
		}
	}
	definitions := []definition{
		r("all", "", "int(int)"),
		r("any", "", "int(int)"),
		r("broadcast", "", "T(T,size_t);T(T,size_t,size_t);T(T,size_t,size_t,size_t)").of(collectiveKinds),
	}
	for _, op := range []string{"reduce", "scan_inclusive", "scan_exclusive"} {
		for _, how := range []string{"add", "min", "max"} {
			combining := r(op, "_"+how, "T(T)").of(collectiveKinds)
			combining.eval = func(o *Overload, env Env) Eval {
				if k := o.Result.Kind; k.IsFloat() {
					return newArith(k, env).combine(how)
				}
				return widthOf(o.Result.Kind).combine(how)
			}
			definitions = append(definitions, combining)
		}
	}
	return definitions
}

// fold combines the lanes of the one argument, in order.
func fold(start types.Lane, step BinaryFunc) Eval {
	return func(dst types.Value, args []types.Value) (fault Fault) {
		dst[0] = start
		for i := 0; i < len(args[0]) && fault == NoFault; i++ {
			dst[0], fault = step(dst[0], args[0][i])
		}
		return fault
	}
}

func (w *width) combine(how string) Eval {
	if how == "add" {
		return fold(types.Lane{}, w.add)
	}
	start, update := w.max(), updates[how]
	if how == "max" {
		start = w.min()
	}
	return fold(types.Lane{Bits: start}, func(x, y types.Lane) (types.Lane, Fault) {
		return w.lane(update(w, x.Bits, y.Bits, 0), -bit(x.Undef|y.Undef != 0)), NoFault
	})
}

func (a *arith) combine(how string) Eval {
	if how == "add" {
		return a.sumInAnyOrder
	}
	f, start := fmin, inf
	if how == "max" {
		f, start = fmax, -inf
	}
	f.defined, f.outside = func(_, y, _ float64) bool { return !math.IsNaN(y) }, Open
	return fold(Float(a.kind, start), a.binary(f))
}

func (a *arith) sumInAnyOrder(dst types.Value, args []types.Value) Fault {
	var total span
	var likely, size float64
	for _, x := range args[0] {
		if x.Undef != 0 {
			dst[0] = a.undefined()
			return NoFault
		}
		s := a.operand(x)
		if total, likely, size = total.plus(s), likely+a.value(x), size+s.size(); !s.bounded() {
			size = inf
		}
	}
	steps := float64(len(args[0]))
	if total = total.padded(2 * steps * (float64(size*a.epsilon()) + a.flushBelow)).withBothZeros(); !(size < a.largest/2) {
		total = anything
	}
	dst[0] = a.result(total, likely, toNearest)
	return NoFault
}
