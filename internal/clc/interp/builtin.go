package interp

import (
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// maxOperands is the most arguments that a built-in's evaluator is given.
const maxOperands = 8

// operands are the arguments of a built-in, once they have been evaluated.
type operands []operand

// An operand is a constant, or some lanes, or a pointer if it has no lanes.
type operand struct {
	known       types.Value
	slot, lanes int
}

func (a operands) value(it *item, i int) types.Value {
	x := &a[i]
	if x.known != nil {
		return x.known
	}
	return it.lanes[x.slot : x.slot+x.lanes]
}

func (a operands) number(it *item, i int) uint64 { return a.value(it, i)[0].Bits }

func (a operands) pointer(it *item, i int) pointer { return it.ptrs[a[i].slot] }

// values lists the numeric operands, in room that the next built-in uses again.
func (a operands) values(it *item) []types.Value {
	list := it.operands[:len(a)]
	for i := range a {
		if a[i].lanes > 0 {
			list[i] = a.value(it, i)
		}
	}
	return list
}

func (c *compiler) builtin(e *syntax.Call, o *builtins.Overload) code {
	codes := c.arguments(e)
	if f := o.OnScalars(c.Env); f != nil {
		return c.scalarBuiltin(e, o, f, codes)
	}
	args := make(operands, len(codes))
	var steps []action
	for i, x := range codes {
		if o.Class != builtins.Reinterpret {
			x = passed(e.Args[i], x, computesWith(o, i))
		}
		switch f, n := x.pointer, usedType(e.Args[i]).Lanes(); {
		case x.known != nil:
			args[i] = operand{known: x.known, lanes: n}
		case f != nil:
			slot := c.newPointer()
			args[i], steps = operand{slot: slot}, append(steps, func(it *item) { it.ptrs[slot] = f(it) })
		default:
			args[i] = operand{slot: c.newLanes(n), lanes: n}
			steps = append(steps, x.into(args[i].slot))
		}
	}
	x := c.builtinBody(e, o, args)
	if steps != nil {
		x = x.after(inOrder(steps))
	}
	return x
}

// scalarBuiltin compiles a function of up to three scalars, which needs no room for its operands.
func (c *compiler) scalarBuiltin(e *syntax.Call, o *builtins.Overload, f builtins.TernaryFunc, codes []code) code {
	if o.ULP > 0 {
		c.weight += inexactWeight
	}
	in := [3]code{constant(types.Lane{}), constant(types.Lane{}), constant(types.Lane{})}
	for i, x := range codes {
		in[i] = passed(e.Args[i], x, true)
	}
	return c.map3(e, o.Result, in[0], in[1], in[2], f, e.Name)
}

// computesWith reports whether undefined bits in argument i of a built-in only make those of its result so.
func computesWith(o *builtins.Overload, i int) bool {
	switch o.Class {
	case builtins.Store, builtins.WorkGroup:
		return i == 0
	case builtins.SubGroup:
		return i == 0 || i == 1 && len(o.Params) == 3 && o.Same == 0
	case builtins.SubGroupBlock, builtins.Image:
		return o.Result.Kind == types.Void && i == len(o.Params)-1
	}
	return o.Class.Pure()
}

func (c *compiler) builtinBody(e *syntax.Call, o *builtins.Overload, args operands) code {
	switch o.Class {
	case builtins.Load:
		return c.vload(e, o, args)
	case builtins.Store:
		return c.vstore(e, o, args)
	case builtins.Atomic:
		return c.atomic(e, o, args)
	case builtins.WorkItem:
		return c.workItem(e, args)
	case builtins.Barrier:
		return c.barrier(e, args)
	case builtins.Fence:
		return c.memoryFence(e, args)
	case builtins.AsyncCopy:
		return c.asyncCopy(e, args)
	case builtins.Wait:
		return c.wait(e, args)
	case builtins.Prefetch:
		return void(nothing)
	case builtins.Printf:
		return c.printf(e, args)
	case builtins.Image:
		return c.imageCall(e, o, args)
	case builtins.WorkGroup:
		return c.workGroup(e, o, args)
	case builtins.SubGroup:
		return c.subGroupFunction(e, o, args)
	case builtins.SubGroupBarrier:
		return c.subGroupBarrier(e, args)
	case builtins.SubGroupBlock:
		return c.subGroupBlock(e, o, args)
	case builtins.AddressSpace:
		return c.addressSpace(e, args)
	}
	if eval := o.Compile(c.Env); o.Class.Pure() && eval != nil {
		return c.pure(e, o, eval, args)
	}
	return c.unmodelled(e)
}

func (c *compiler) unmodelled(e *syntax.Call) code {
	return c.placeholder(e.Info().Type).after(func(*item) { fail(NotModelled, e, "the reference does not model %s", e.Name) })
}

func (c *compiler) pure(e *syntax.Call, o *builtins.Overload, eval builtins.Eval, args operands) code {
	n, extra := o.Result.Lanes(), 0
	if o.Out != nil {
		extra = o.Out.Lanes()
	}
	slot := c.newLanes(n + extra)
	if o.ULP > 0 {
		c.weight += n * inexactWeight
	}
	compute := func(it *item) {
		if fault := eval(it.lanes[slot:slot+n+extra], args.values(it)); fault != builtins.NoFault {
			it.settleAll(fault, e, o.Result, it.lanes[slot:slot+n])
			it.settleAll(fault, e, o.Out, it.lanes[slot+n:slot+n+extra])
		}
	}
	if o.Out == nil && n == 1 {
		return code{scalar: func(it *item) types.Lane { compute(it); return it.lanes[slot] }}
	}
	if o.Out == nil {
		return slots(slot, n).after(compute)
	}
	c.noteCall(false, true)
	last := len(args) - 1
	p := through(e, pointerSlot(args[last].slot), usedType(e.Args[last]).Elem)
	p.node, p.t = e, o.Out
	return slots(slot, n).after(inOrder([]action{compute, c.store(p, slots(slot+n, extra)).discard()}))
}

// vectorAccess returns the site of a vload or vstore, and what checks reach elements at the place that its offset and pointer name.
func (c *compiler) vectorAccess(e *syntax.Call, access builtins.Access, reach int, args operands) (*site, func(*item) pointer) {
	elem := types.Of(access.Kind)
	s, to := c.newSite(e, elem), pointeeOf(e, types.ArrayOf(elem, reach))
	s.indirect, to.align = true, access.Align
	if access.Kind == types.Half {
		s.class, to.class = charClass, charClass
	}
	last, step := len(args)-1, access.Stride*elem.Size()
	return s, func(it *item) pointer {
		p := args.pointer(it, last)
		p.off += it.count(e, args.value(it, last-1)[0], false) * step
		it.follow(to, p)
		return p
	}
}

func (c *compiler) vload(e *syntax.Call, o *builtins.Overload, args operands) code {
	c.noteCall(true, false)
	s, address := c.vectorAccess(e, o.Access, o.Access.Lanes, args)
	eval, n := o.Compile(c.Env), o.Access.Lanes
	raw, result := c.newLanes(n), c.newLanes(n)
	return slots(result, n).after(func(it *item) {
		values := append(it.operands[:0], it.lanes[raw:raw+n])
		it.loadVector(s, address(it), values[0])
		if fault := eval(it.lanes[result:result+n], values); fault != builtins.NoFault {
			failOperation(fault, e, e.Name)
		}
	})
}

func (c *compiler) vstore(e *syntax.Call, o *builtins.Overload, args operands) code {
	c.noteCall(false, true)
	s, address := c.vectorAccess(e, o.Access, o.Access.Stride, args)
	eval, n := o.Compile(c.Env), o.Access.Lanes
	raw, padding := c.newLanes(n), (o.Access.Stride-n)*s.size
	return void(func(it *item) {
		v := it.lanes[raw : raw+n]
		if fault := eval(v, args[:1].values(it)); fault != builtins.NoFault {
			failOperation(fault, e, e.Name)
		}
		p := address(it)
		it.storeVector(s, p, v)
		p.off += n * s.size
		it.clobber(s, p, padding) // vstorea_half3 stores a whole half3
	})
}

var spaceFunctions = map[string]types.Space{"to_global": types.Global, "to_local": types.Local, "to_private": types.Private}

func (c *compiler) addressSpace(e *syntax.Call, args operands) code {
	space, ok := spaceFunctions[e.Name]
	if !ok {
		return c.unmodelled(e)
	}
	return code{pointer: func(it *item) pointer {
		p := args.pointer(it, 0)
		if it.mustBeValid(e, p); p.obj.space != space {
			return null
		}
		return p
	}}
}
