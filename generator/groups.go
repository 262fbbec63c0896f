package generator

import (
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// asyncCopy has the group copy inputs into a local array, or such an array to an output.
func (g *gen) asyncCopy() bool {
	if !g.together() || !g.fn.entry || g.fn.trips > 1 {
		return false
	}
	s := g.localShared(types.Vec(g.integerKind(), oneOf(g.choices, 1, min(g.laneCount(), 4))))
	if s == nil {
		return false
	}
	n, stride, inward := g.grid.groupSize, oneOf(g.choices, 1, 1, 2), g.percent(50)
	var args []syntax.Expr
	if inward {
		a := g.buffer(roleIn, s.elem)
		args = []syntax.Expr{s.base, plus(a.ident(), a.len())}
		for range n * stride {
			a.put(g.edgeValue(s.elem, whole(s.elem.LaneKind())))
		}
		if g.percent(50) {
			g.emit(do(call("prefetch", args[1], num(n))))
		}
	} else {
		g.store(*s.own, g.depth-1)
		a := g.buffer(roleShared, s.elem)
		group := binary(types.Mul, binary(types.Sub, g.gid().e, g.lid().e), num(stride))
		args = []syntax.Expr{binary(types.Add, plus(a.ident(), a.grow(g.grid.items*stride)), group), s.base}
	}
	copying := call("async_work_group_copy", append(args, num(n), num(0))...)
	if stride > 1 {
		copying = call("async_work_group_strided_copy", append(args, num(n), num(stride), num(0))...)
	}
	event := g.name("e")
	g.size += 25
	g.barrier(s)
	g.emit(syntax.Declare(types.Lookup("event_t"), event, copying), do(call("wait_group_events", num(1), addressOf(syntax.Ident(event)))))
	g.barrier(s)
	if inward {
		g.declare(s.own.val, false)
	}
	return true
}

// collective calls a work-group function on integers whose sum cannot overflow.
func (g *gen) collective() bool {
	if !g.together() {
		return false
	}
	o := g.overload(builtins.WorkGroup, fCollective, func(o *builtins.Overload) bool {
		return isInteger(o.Params[0]) && g.canCall(o)
	})
	if o == nil {
		return false
	}
	t := o.Params[0]
	args := []syntax.Expr{g.within(t, ofBits(t.Kind, t.Kind.Bits()-8), g.depth-1).e}
	for d := range o.Params[1:] {
		args = append(args, num(g.below(g.grid.Local[d])))
	}
	v := unknown(call(o.Name, args...), o.Result)
	if o.Op == "all" || o.Op == "any" { // which promise only something other than zero
		v = g.apply(types.Ne, v, g.integer(types.Int, 0))
	}
	g.fn.barriers++
	g.declare(v, false)
	return true
}

func (g *gen) fence() bool {
	if g.version >= 200 && g.percent(60) && g.version != 300 { // in 3.0 the orders are optional
		order := syntax.Predefined(oneOf(g.choices, "memory_order_acquire", "memory_order_release", "memory_order_acq_rel"))
		g.emit(do(call("atomic_work_item_fence", g.fenceFlags(nil), order, syntax.Predefined("memory_scope_work_group"))))
		return true
	}
	g.emit(do(call(oneOf(g.choices, "mem_fence", "read_mem_fence", "write_mem_fence"), g.fenceFlags(nil))))
	return true
}
