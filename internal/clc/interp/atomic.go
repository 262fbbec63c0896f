package interp

import (
	"cmp"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A commutation is a set of atomic operations that give the same end in any order; 0 is none.
type commutation uint8

var commutations = map[string]commutation{"add": 1, "sub": 1, "inc": 1, "dec": 1, "and": 2, "or": 3, "xor": 4, "min": 5, "max": 6}

// The values of memory_scope that cover a work-group or more.
const (
	groupScope  = 1
	deviceScope = 2
	systemScope = 3
)

// An atomicCall is one call of an atomic function.
type atomicCall struct {
	*site
	to       *pointee
	commutes commutation
}

// updates is what must be known of the atomic operations on one byte, to tell whether their order matters.
type updates struct {
	// operation is theirs since they were last all in order, or 0 if they do not commute.
	operation commutation
	// group is one more than the number of groups that were done at the first, or 0.
	group int64
}

// reach checks the pointer to the cell, and notes whether the order of work-items could show.
func (a *atomicCall) reach(it *item, p pointer) {
	it.follow(a.to, p)
	it.mustHaveNoFork(a.node)
	it.usedAtomics = true
	o := p.obj
	if o.space == types.Private {
		fail(Aliasing, a.node, "an atomic operation on private memory is undefined")
	}
	if o.shared && !it.oneGroupSees(o) {
		if it.groupsInteract = true; it.parallel {
			it.halt(func() { it.serial = true })
		}
	}
	if it.synchronises {
		it.contention = cmp.Or(it.contention, a.node)
	} else if o.shared && it.detectRaces {
		a.noteContention(it, p)
	}
}

func (a *atomicCall) noteContention(it *item, p pointer) {
	o := p.obj
	me, unordered, mine := it.visitor(a.site, o), false, false
	for h := range o.history.cells(it.machine, o, p.off, a.size) {
		unordered = unordered || me.races(h.update)
		mine = mine || h.update.item == me.item && h.update.time >= max(me.fenced, me.subFenced)
	}
	group := it.covered.Load() + 1
	for u := range o.updates.cells(it.machine, o, p.off, a.size) {
		switch {
		case u.group == 0 || it.oneGroupSees(o) && !unordered && !mine:
			*u = updates{a.commutes, group}
		case u.operation != a.commutes:
			u.operation = 0
		}
		if u.operation == 0 && it.contention == nil && (unordered || u.group != group && !it.oneGroupSees(o)) {
			it.contention = a.node
		}
	}
}

func (m *machine) oneGroupSees(o *object) bool {
	return o.space == types.Local || m.groupCount == 1
}

func (a *atomicCall) old(it *item, p pointer) types.Lane {
	l := it.lane(a.site, p.obj, p.off)
	if l.Undef != 0 {
		it.failUndefined(a.node, "is used by an atomic operation")
	}
	return l
}

func (c *compiler) atomic(e *syntax.Call, o *builtins.Overload, args operands) code {
	c.noteCall(true, true)
	elem := o.Params[0].Elem
	a := &atomicCall{site: c.newSite(e, elem), to: pointeeOf(e, elem)}
	a.volatile = true
	if a.commutes = commutations[o.Op]; !c.discarded[e] || elem.Kind.IsFloat() {
		a.commutes = 0
	} else if a.commutes != 0 {
		// Widths never mix, and nor do signed and unsigned bounds.
		a.commutes += commutation(a.size) << 4
		if (o.Op == "min" || o.Op == "max") && elem.Kind.IsSigned() {
			a.commutes += 8
		}
	}
	if o.Op == "init" {
		return void(func(it *item) {
			p := args.pointer(it, 0)
			it.follow(a.to, p)
			it.storeScalar(a.site, p, args.value(it, 1)[0])
		})
	}
	operation, scope := c.atomicOperation(e, o, a, args), atomicScope(e, o, args)
	order, loads := atomicOrder(o, args), o.Op != "store" && o.Op != "clear"
	return code{scalar: func(it *item) types.Lane {
		p := args.pointer(it, 0)
		scope(it, p)
		a.reach(it, p)
		before := getBits(p.obj.data[p.off:], a.size)
		if loads { // what it acquires may order the access itself
			it.synchronise(p, order(it, o.Op == "compare_exchange" && !a.expects(it, args, before)), true, false)
		}
		it.touch(a.site, p, a.size, updating)
		result := operation(it, p)
		if o.Op != "load" && (o.Op != "compare_exchange" || result.Bits != 0) {
			it.synchronise(p, order(it, false), loads, true)
		}
		it.notePoll(a.site, p, getBits(p.obj.data[p.off:], a.size) != before)
		if it.order.interleave {
			it.giveWay(preempted)
		}
		return result
	}}
}

// expects reports whether a compare-exchange is about to find the bits that it expects.
func (a *atomicCall) expects(it *item, args operands, bits uint64) bool {
	q := args.pointer(it, 1)
	return it.reaches(a.to, q) && getBits(q.obj.data[q.off:], a.size) == bits
}

// atomicOrder returns what gives an operation's memory_order, or that of a compare-exchange which fails.
func atomicOrder(o *builtins.Overload, args operands) func(it *item, failed bool) uint64 {
	explicit, c11, first := strings.HasSuffix(o.Name, "_explicit"), isC11(o), 1+atomicOperands(o.Op)
	return func(it *item, failed bool) uint64 {
		switch {
		case explicit && failed:
			return args.number(it, first+1)
		case explicit:
			return args.number(it, first)
		case c11:
			return seqCstOrder
		}
		return relaxedOrder
	}
}

// atomicScope returns what refuses an operation whose scope leaves out work-items that can reach its cell.
func atomicScope(e *syntax.Call, o *builtins.Overload, args operands) func(*item, pointer) {
	last := len(args) - 1
	orders := 1
	if o.Op == "compare_exchange" {
		orders = 2
	}
	if !strings.HasSuffix(o.Name, "_explicit") || len(args) != 1+atomicOperands(o.Op)+orders+1 {
		return func(*item, pointer) {}
	}
	return func(it *item, p pointer) {
		scope := args.number(it, last)
		if scope != deviceScope && scope != systemScope && (scope != groupScope || !it.oneGroupSees(p.obj)) {
			fail(NotModelled, e, "an atomic operation whose scope is narrower than the memory that it uses is not modelled")
		}
	}
}

// isC11 tells the atomics that can order memory from those of OpenCL 1, which are named by their operation alone.
func isC11(o *builtins.Overload) bool {
	return o.Op == "load" || o.Op == "store" || o.Name != "atomic_"+o.Op && o.Name != "atom_"+o.Op
}

// atomicOperands counts the arguments of a C11 operation between its pointer and its order.
func atomicOperands(op string) int {
	switch op {
	case "load", "test_and_set", "clear":
		return 0
	case "compare_exchange":
		return 2
	}
	return 1
}

func (c *compiler) atomicOperation(e *syntax.Call, o *builtins.Overload, a *atomicCall, args operands) func(*item, pointer) types.Lane {
	set := func(it *item, p pointer, l types.Lane) types.Lane {
		it.setLane(a.site, p.obj, p.off, l)
		return types.Lane{}
	}
	switch o.Op {
	case "load":
		return a.old
	case "store":
		return func(it *item, p pointer) types.Lane { return set(it, p, args.value(it, 1)[0]) }
	case "clear":
		return func(it *item, p pointer) types.Lane { return set(it, p, types.Lane{}) }
	case "test_and_set":
		return func(it *item, p pointer) types.Lane {
			old := a.old(it, p)
			set(it, p, types.Lane{Bits: 1})
			return types.Lane{Bits: min(old.Bits, 1)}
		}
	case "compare_exchange":
		return c.compareExchange(e, o, a, args)
	}
	eval, slot := o.Compile(c.Env), c.newLanes(2)
	readsOld := o.Op != "xchg" || !c.discarded[e]
	return func(it *item, p pointer) types.Lane {
		var old types.Lane
		if readsOld {
			old = a.old(it, p)
		}
		it.lanes[slot] = old
		values := args.values(it)
		values[0] = it.lanes[slot : slot+1]
		if fault := eval(it.lanes[slot+1:slot+2], values); fault != builtins.NoFault {
			failOperation(fault, e, e.Name)
		}
		set(it, p, it.lanes[slot+1])
		return old
	}
}

func (c *compiler) compareExchange(e *syntax.Call, o *builtins.Overload, a *atomicCall, args operands) func(*item, pointer) types.Lane {
	elem := o.Params[1].Elem
	to, s := pointeeOf(e, elem), c.newSite(e, elem)
	weak := strings.Contains(o.Name, "weak")
	return func(it *item, p pointer) types.Lane {
		q := args.pointer(it, 1)
		it.follow(to, q)
		old, expected := a.old(it, p), it.loadScalar(s, q)
		switch {
		case expected.Undef != 0:
			it.failUndefined(e, "is used by an atomic operation")
		case old.Range != nil || expected.Range != nil:
			fail(Inexact, e, "this compares the bits of an inexact floating-point value")
		case weak && it.contention == nil:
			it.contention = e
		}
		// A weak exchange may fail for no reason; the other orders make every second one do so.
		it.spurious = weak && it.order.interleave && !it.spurious
		if old.Bits != expected.Bits || it.spurious {
			it.storeScalar(s, q, old)
			return types.Lane{}
		}
		it.setLane(a.site, p.obj, p.off, args.value(it, 2)[0])
		return types.Lane{Bits: 1}
	}
}
