package builtins

import (
	"fmt"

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
		return &Error{Message: "printf's first argument must be a string in constant memory", Hint: "pass a string literal"}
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
	define := func(op, signatures string, collective func(*Overload, Env) Collective) definition {
		return definition{names: "work_group_" + op, signatures: signatures, lanes: onlyScalars, op: op, collective: collective}
	}
	list := append(uniformCombiners("work_group_", collectiveKinds, ""),
		define("all", "int(int)", plainly(allSet)),
		define("any", "int(int)", plainly(anySet)),
		define("broadcast", "T(T,size_t);T(T,size_t,size_t);T(T,size_t,size_t,size_t)", source(broadcast).collective).of(collectiveKinds).sameFrom(1))
	for i := range list {
		list[i].class, list[i].since, list[i].needs = WorkGroup, 200, "__opencl_c_work_group_collective_functions"
	}
	return list
}
