package generator

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A cell that work-items contend for sees one operation, whose order does not
// matter and whose result goes unused, and belongs to one group. Any other use
// of an atomic is on a cell of the work-item's own.

var (
	commuting = []string{"add", "sub", "inc", "dec", "min", "max", "and", "or", "xor"}
	ordered   = []string{"xchg", "cmpxchg"}
)

func (g *gen) atomicType() *types.Type {
	if g.maybe(fAtomic64, 50) {
		return types.Of(oneOf(g.choices, types.Long, types.ULong))
	}
	return types.Of(oneOf(g.choices, types.Int, types.UInt))
}

// atomicOperand is small enough if signed that no sum overflows.
func (g *gen) atomicOperand(t *types.Type, op string) syntax.Expr {
	if t.Kind.IsSigned() && (op == "add" || op == "sub") {
		return g.within(t, ofBits(t.Kind, 16), 1).e
	}
	return g.expr(t, g.depth-1).e
}

func (g *gen) atomic(op string, cell val) syntax.Expr {
	args := []syntax.Expr{addressOf(cell.e)}
	if op == "cmpxchg" {
		args = append(args, g.within(cell.t, upTo(1), 0).e)
	}
	if op != "inc" && op != "dec" {
		args = append(args, g.atomicOperand(cell.t, op))
	}
	g.size += 6
	return call(when(cell.t.Kind.Bits() == 64, "atom_", "atomic_")+op, args...)
}

// groupCell is one of the first few elements that belong to the work-item's group in a new part of a.
func (g *gen) groupCell(a *argument) val {
	first := plus(binary(types.Sub, g.gid().e, g.lid().e), a.grow(g.grid.items))
	return unknown(index(a.ident(), binary(types.Add, first, g.subscript(min(g.grid.groupSize, 4), 2))), a.t)
}

func (g *gen) globalAtomic() bool {
	if !g.fn.entry {
		return false
	}
	t := g.atomicType()
	if g.percent(50) {
		op, a := pick(g.choices, commuting), g.buffer(roleShared, t)
		first := len(a.data)
		cell := g.groupCell(a)
		if op == "and" || op == "min" {
			for i := first; i < first+g.grid.items*t.Size(); i++ {
				a.data[i] = 0x7f
			}
		}
		g.emit(do(g.atomic(op, cell)))
		return true
	}
	cell := unknown(g.slot(roleShared, t), t)
	for range g.between(1, 2) {
		ops := slices.Concat(commuting[when(t.Kind.IsSigned(), 4, 0):], ordered, ordered)
		g.declare(unknown(g.atomic(pick(g.choices, ops), cell), t), false)
	}
	return true
}

// localAtomic has the group gather values in local memory, as for a histogram.
func (g *gen) localAtomic() bool {
	if !g.together() || !g.fn.entry {
		return false
	}
	s := g.localShared(types.Of(types.UInt))
	if s == nil {
		return false
	}
	hidden := slices.Index(g.fn.hoisted, s.own)
	g.fn.hoisted = slices.Delete(g.fn.hoisted, hidden, hidden+1)
	g.barrier(s)
	g.emit(do(g.atomic(pick(g.choices, commuting), s.at(g.subscript(min(g.grid.groupSize, 4), 2)))))
	g.barrier(s)
	g.declare(g.hoist(s.own).val, false)
	return true
}

// c11 calls one of the atomic functions of OpenCL C 2.0.
func (g *gen) c11(name string, args ...syntax.Expr) syntax.Expr {
	g.size += 8
	if g.version == 200 && g.percent(50) {
		return call(name, args...)
	}
	order, scope := "relaxed", "device"
	if g.maybe(fAtomicOrder, 70) {
		order, scope = pick(g.choices, g.ordersFor(name)), when(g.version == 200 && g.percent(20), "all_svm_devices", scope)
	}
	return explicitAtomic(name, order, scope, args...)
}

func explicitAtomic(name, order, scope string, args ...syntax.Expr) syntax.Expr {
	args = append(args, syntax.Predefined("memory_order_"+order))
	if strings.HasPrefix(name, "atomic_compare") { // the order of a failure, which stores nothing
		args = append(args, syntax.Predefined("memory_order_"+when(order == "relaxed" || order == "release", "relaxed", "acquire")))
	}
	return call(name+"_explicit", append(args, syntax.Predefined("memory_scope_"+scope))...)
}

// ordersFor lists the orders that an atomic function takes. In 3.0, seq_cst is a feature of its own.
func (g *gen) ordersFor(name string) []string {
	orders := []string{"relaxed", "acquire", "release", "acq_rel"}
	switch name {
	case "atomic_load":
		orders = []string{"relaxed", "acquire"}
	case "atomic_store", "atomic_flag_clear":
		orders = []string{"relaxed", "release"}
	}
	if g.version == 200 {
		orders = append(orders, "seq_cst")
	}
	return orders
}

func (g *gen) atomicC11() bool {
	if !g.fn.entry {
		return false
	}
	t := types.Of(oneOf(g.choices, types.Int, types.UInt))
	op := oneOf(g.choices, "add", "sub", "min", "max", "and", "or", "xor")
	if g.percent(25) {
		g.emit(do(g.c11("atomic_fetch_"+op, addressOf(g.groupCell(g.buffer(roleAtomic, t)).e), g.atomicOperand(t, op))))
		return true
	}
	if g.maybe(fAtomicOrder, 25) && g.localC11(t, op) {
		return true
	}
	cell := addressOf(g.slot(roleAtomic, t))
	switch g.below(6) {
	case 0:
		g.emit(do(call("atomic_init", cell, g.expr(t, 1).e)))
		g.declare(unknown(g.c11("atomic_exchange", cell, g.expr(t, 1).e), t), false)
	case 1:
		g.emit(do(g.c11("atomic_store", cell, g.expr(t, 1).e)))
		g.declare(unknown(g.c11("atomic_load", cell), t), false)
	case 2:
		g.compareExchange(cell, t)
	case 3:
		flag := syntax.CastTo(pointerTo(t, 0, types.Global), cell)
		flag.To.Spec.Name = "atomic_flag"
		g.declare(truth(g.c11("atomic_flag_test_and_set", flag), t), false)
		g.emit(do(g.c11("atomic_flag_clear", flag)), do(g.c11("atomic_store", cell, g.expr(t, 0).e)))
	default:
		g.declare(unknown(g.c11("atomic_fetch_"+op, cell, g.atomicOperand(t, op)), t), false)
	}
	return true
}

// localC11 works on the work-item's own cell in local memory, whose scope is the group.
func (g *gen) localC11(t *types.Type, op string) bool {
	cells, ok := g.localVariable(types.ArrayOf(t, g.grid.groupSize))
	if !ok {
		return false
	}
	g.fn.prologue[len(g.fn.prologue)-1].(*syntax.Decl).Spec.Name = "atomic_" + t.String()
	cell := addressOf(index(cells, g.lid().e))
	inGroup := func(name string, args ...syntax.Expr) val {
		return unknown(explicitAtomic(name, pick(g.choices, g.ordersFor(name)), "work_group", args...), t)
	}
	g.size += 30
	g.emit(do(inGroup("atomic_store", cell, g.atomicOperand(t, op)).e))
	g.declare(inGroup("atomic_fetch_"+op, cell, g.atomicOperand(t, op)), false)
	g.declare(inGroup("atomic_load", cell), false)
	return true
}

// compareExchange repeats the weak form, which may fail for no reason, until it succeeds.
func (g *gen) compareExchange(cell syntax.Expr, t *types.Type) {
	desired := g.declare(g.expr(t, 1), false)
	expected := unknown(syntax.Ident(g.name("v")), t)
	g.emit(declareAs(expected, g.within(t, upTo(1), 0).e))
	if g.percent(50) {
		g.declare(truth(g.c11("atomic_compare_exchange_strong", cell, addressOf(expected.e), desired.e), t), false)
	} else {
		g.emit(&syntax.While{Cond: unary(types.Not, g.c11("atomic_compare_exchange_weak", cell, addressOf(expected.e), desired.e)), Body: block()})
	}
	g.declare(expected, false)
}
