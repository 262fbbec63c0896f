package generator

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// The device chooses the size of a sub-group, and which work-items are in it.
// So these statements combine the functions in ways whose result depends on neither.
// A kernel that fixes the size needs no such care: see collectives.go.

func (g *gen) subGroup() bool {
	if !g.together() || !g.fn.entry {
		return false
	}
	g.fn.barriers++
	g.size += 20
	t := types.Of(types.UInt)
	x := g.named(g.expr(t, g.depth-1))
	switch n := g.below(6); {
	case n < 2 && g.uses(fSubGroupShuffle):
		g.shuffleBack(x)
	case n < 3:
		g.declare(g.apply(types.Sub, unknown(call("sub_group_scan_inclusive_add", x.e), t), unknown(call("sub_group_scan_exclusive_add", x.e), t)), false)
	case n == 3:
		g.uniformBroadcast(t)
	default:
		g.subGroupReduction(x)
	}
	if g.percent(30) {
		g.emit(do(call("sub_group_barrier", g.fenceFlags(nil))))
	}
	return true
}

// unsettled declares a variable whose value depends on the sub-groups, so that no other statement may see it.
func (g *gen) unsettled(e syntax.Expr, t *types.Type) val {
	v := unknown(syntax.Ident(g.name("s")), t)
	g.emit(declareAs(v, e))
	return v
}

func subGroupID() syntax.Expr { return call("get_sub_group_local_id") }

// subGroupReduction has one work-item of each sub-group add its result to that of the group.
func (g *gen) subGroupReduction(x val) {
	op, a := oneOf(g.choices, "add", "max"), g.buffer(roleShared, x.t)
	part := g.unsettled(call("sub_group_reduce_"+op, x.e), x.t)
	cell := index(a.ident(), plus(binary(types.Sub, g.gid().e, g.lid().e), a.grow(g.grid.items)))
	g.emit(ifThen(binary(types.Eq, subGroupID(), num(0)), do(call("atomic_"+op, addressOf(cell), part.e))))
}

// uniformBroadcast spreads and votes on a value that all work-items have anyway.
func (g *gen) uniformBroadcast(t *types.Type) {
	same := uniformly(g, true, func() val { return g.expr(t, 1) })
	last := binary(types.Sub, call("get_sub_group_size"), num(1))
	v := g.named(unknown(call("sub_group_broadcast", same.e, oneOf(g.choices, num(0), last)), t))
	vote := unknown(call(oneOf(g.choices, "sub_group_all", "sub_group_any"), g.apply(g.relation(), v, g.constant(t)).e), types.Of(types.Int))
	g.declare(g.apply(types.Add, v, g.apply(types.Ne, vote, g.integer(types.Int, 0))), false)
}

// shuffleBack reverses the sub-group's values, changes each alike, and reverses them again.
func (g *gen) shuffleBack(x val) {
	mirror := binary(types.Sub, binary(types.Sub, call("get_sub_group_size"), num(1)), subGroupID())
	there := g.unsettled(call("sub_group_shuffle", x.e, mirror), x.t)
	changed := g.to(g.apply(oneOf(g.choices, types.Add, types.Xor, types.Mul), there, g.constant(x.t)), x.t)
	g.declare(unknown(call("sub_group_shuffle", changed.e, mirror), x.t), false)
}
