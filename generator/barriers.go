package generator

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A sharedArray has one element for each work-item of a group. At rest, each
// uses only its own. The statements here see the others' between barriers,
// while nobody writes, and leave the array at rest again.
type sharedArray struct {
	base  syntax.Expr
	elem  *types.Type
	space types.Space
	own   *variable // not mutable while others may be reading it
}

func (s *sharedArray) at(i syntax.Expr) val { return unknown(index(s.base, i), s.elem) }

func (g *gen) share(base syntax.Expr, elem *types.Type, space types.Space) *sharedArray {
	s := &sharedArray{base: base, elem: elem, space: space}
	s.own = g.hoist(&variable{val: s.at(g.lid().e), space: space, mutable: true, pinned: true})
	g.fn.shared = append(g.fn.shared, s)
	return s
}

// sharedArray returns an array that is at rest, or nil.
func (g *gen) sharedArray() *sharedArray {
	for _, s := range g.fn.shared {
		if s.own.mutable && (!g.fn.entry || len(g.fn.shared) > 1 || g.percent(70)) {
			return s
		}
	}
	if !g.fn.entry {
		return nil
	}
	t := when(g.percent(70), g.scalarInteger(), types.Vec(g.integerKind(), min(g.laneCount(), 4)))
	if g.maybe(fGlobalShare, 60) {
		a, name := g.buffer(roleShared, t), g.name("group")
		start := binary(types.Add, plus(a.ident(), a.grow(g.grid.items)), binary(types.Sub, g.gid().e, g.lid().e))
		g.fn.prologue = append(g.fn.prologue, syntax.Declare(pointerTo(t, 0, types.Global), name, start))
		return g.share(syntax.Ident(name), t, types.Global)
	}
	return g.localShared(t)
}

func (g *gen) localShared(t *types.Type) *sharedArray {
	base, ok := g.localArray(t)
	if !ok {
		return nil
	}
	s := g.share(base, t, types.Local)
	g.fn.prologue = append(g.fn.prologue, set(s.own.e, g.to(idValue(g.lid()), t).e))
	return s
}

// fenceFlags names the address space of s, if there is one, and sometimes the other as well.
func (g *gen) fenceFlags(s *sharedArray) syntax.Expr {
	local, global := syntax.Predefined("CLK_LOCAL_MEM_FENCE"), syntax.Predefined("CLK_GLOBAL_MEM_FENCE")
	switch {
	case g.percent(12):
		return binary(types.Or, local, global)
	case s == nil:
		return when(g.percent(75), local, global)
	default:
		return when(s.space == types.Local, local, global)
	}
}

// barrier emits one that orders s, which may be nil.
func (g *gen) barrier(s *sharedArray) {
	g.used.add(fBarrier, when(g.fn.trips > 1, fBarrierLoop, always))
	g.fn.barriers++
	g.size += 5
	g.emit(do(call(when(g.version >= 200 && g.percent(40), "work_group_barrier", "barrier"), g.fenceFlags(s))))
}

func (g *gen) loneBarrier() bool {
	if g.together() {
		g.barrier(nil)
	}
	return g.together()
}

// barrierBody is a body that has a barrier somewhere.
func (g *gen) barrierBody() {
	before := g.fn.barriers
	if g.percent(60) {
		g.body()
	}
	if g.fn.barriers == before && g.together() && (!g.maybe(fExchange, 50) || !g.exchange()) {
		g.barrier(nil)
	}
	if g.percent(70) {
		g.assignment()
	}
}

func (g *gen) barrierBranch() bool {
	if !g.together() || g.fn.nesting >= maxNesting {
		return false
	}
	g.ifElse(g.decision(true), true, g.barrierBody, oneOf(g.choices, nil, nil, nil, g.body, g.barrierBody))
	return true
}

func (g *gen) barrierLoop() bool { return g.together() && g.anyLoop(true, g.barrierBody) }

// barrierChain emits many barriers, each under a condition of its own: the paths through them multiply.
func (g *gen) barrierChain() bool {
	if !g.together() || !g.fn.entry || g.fn.nesting > 0 {
		return false
	}
	flags := uniformly(g, true, func() val { return g.input(types.Of(types.UInt), nil).val })
	g.declare(g.leaf(g.scalarInteger(), 0), true)
	for i := range g.between(4, 24) {
		g.ifElse(g.apply(types.And, flags, g.integer(types.UInt, 1<<i)), true, func() {
			g.barrier(nil)
			p, _ := g.place(isScalarInteger, 0)
			g.store(p, 0)
		}, nil)
	}
	return true
}

// uniformVariable declares or changes one that may decide whether a barrier is reached.
func (g *gen) uniformVariable() bool {
	if !g.together() {
		return false
	}
	return uniformly(g, true, func() bool {
		if v := g.find(isScalarInteger, func(v *variable) bool { return v.uniform && v.mutable }); v != nil {
			g.store(*v, 1)
		} else {
			g.declare(g.expr(g.scalarInteger(), 1), true)
		}
		return true
	})
}

// communicate gives each work-item's element of a shared array a value and, after a barrier, calls use.
func (g *gen) communicate(trips int, use func(s *sharedArray)) bool {
	if !g.together() || !g.canLoop(trips) {
		return false
	}
	s := g.sharedArray()
	if s == nil {
		return false
	}
	g.store(*s.own, g.depth-1)
	g.barrier(s)
	use(s)
	return true
}

// neighbour is the place of some other work-item in the group.
func (g *gen) neighbour() syntax.Expr {
	n, lid := g.grid.groupSize, g.lid().e
	g.size += 6
	switch choice := g.below(5); {
	case choice == 0:
		return binary(types.Sub, num(n-1), lid)
	case choice == 1 && n&(n-1) == 0:
		return binary(types.Xor, lid, num(g.below(n)))
	case choice == 2:
		return g.subscript(n, 2)
	default:
		return binary(types.Rem, plus(lid, g.between(1, n)), g.groupSize())
	}
}

// exchange lets work-items read one another's elements, in a region that ends with a barrier.
func (g *gen) exchange() bool {
	return g.communicate(1, func(s *sharedArray) {
		s.own.mutable = false
		g.declare(s.at(g.neighbour()), false)
		if g.fn.nesting < maxNesting && g.percent(30) {
			g.emit(g.region(true, &exit{kind: leaveNever}, func() {
				g.push(&variable{val: val{e: s.base, t: types.ArrayOf(s.elem, g.grid.groupSize)}, space: s.space, pinned: true})
				g.body()
			}))
		}
		if g.fn.entry && g.fn.nesting == 0 && g.percent(40) {
			return // it stays read-only for good
		}
		g.barrier(s)
		s.own.mutable = true
	})
}

// broadcast has one work-item give all a number or a struct, through a local variable.
func (g *gen) broadcast() bool {
	if !g.together() {
		return false
	}
	t := g.anyType()
	if g.on(fStruct) && g.fn.entry && g.percent(50) {
		t = g.recordType(false)
	}
	cell, ok := g.localVariable(t)
	if !ok {
		return false
	}
	speaker := truth(binary(types.Eq, g.lid().e, num(g.below(g.grid.groupSize))), types.Of(types.Int))
	g.ifElse(speaker, false, func() {
		if t.IsRecord() {
			g.emit(set(cell, g.recordValue(t)))
		} else {
			g.emit(set(cell, g.stored(g.loose(t, g.depth), t).e))
		}
	}, nil)
	local := &sharedArray{space: types.Local}
	g.barrier(local)
	g.declare(unknownPart(cell, t), true)
	g.barrier(local)
	return true
}

func (g *gen) combine(into, from val) syntax.Stmt {
	if g.maybe(fInteger, 25) {
		return set(into.e, call(oneOf(g.choices, "min", "max"), into.e, from.e))
	}
	return do(g.update(into, oneOf(g.choices, types.Add, types.Add, types.Add, types.Xor, types.Sub), from))
}

// strideLoop emits a loop over the powers of two below the group's size, in either direction.
func (g *gen) strideLoop(up bool, fill func(stride, size syntax.Expr)) {
	size := g.groupSize()
	stride := val{syntax.Ident(g.name("i")), types.Of(oneOf(g.choices, types.UInt, types.Int)), upTo(g.grid.groupSize)}
	s := &syntax.For{
		Init: declareAs(stride, num(1)), Cond: binary(types.Lt, stride.e, size),
		Post: oneOf(g.choices, assign(stride.e, types.Mul, num(2)), assign(stride.e, types.Shl, num(1))), Hints: g.unrollHint(),
	}
	if !up {
		s.Init, s.Cond = declareAs(stride, binary(types.Div, size, num(2))), binary(types.Gt, stride.e, num(0))
		s.Post = assign(stride.e, types.Shr, num(1))
	}
	g.size += 25
	s.Body = g.loopBody(stride, strideTrips, true, &exit{kind: leaveNever}, func() { fill(stride.e, size) })
	g.emit(s)
}

const strideTrips = 6 // of the widest group

// reduction combines a group's values in a tree.
func (g *gen) reduction() bool {
	return g.communicate(strideTrips, func(s *sharedArray) {
		lid, up := g.lid().e, g.percent(50)
		g.strideLoop(up, func(stride, size syntax.Expr) {
			other := binary(types.Add, lid, stride)
			takesPart := binary(types.Lt, lid, stride)
			if up {
				place := binary(types.Rem, lid, binary(types.Mul, num(2), stride))
				takesPart = binary(types.LogAnd, binary(types.Eq, place, num(0)), binary(types.Lt, other, size))
			}
			g.emit(ifThen(takesPart, g.combine(s.own.val, s.at(other))))
			g.barrier(s)
		})
		if g.percent(50) {
			g.ifElse(truth(binary(types.Eq, lid, num(0)), types.Of(types.Int)), false, func() { g.keep(s.at(num(0))) }, nil)
			return
		}
		g.declare(s.at(num(0)), false)
		g.barrier(s)
	})
}

// scan gives each work-item the combination of the values up to its own.
func (g *gen) scan() bool {
	return g.communicate(strideTrips, func(s *sharedArray) {
		lid := g.lid().e
		g.strideLoop(true, func(stride, _ syntax.Expr) {
			has := truth(binary(types.Ge, lid, stride), types.Of(types.Int))
			before := g.choose(has, s.at(binary(types.Sub, lid, stride)), g.integer(types.Int, 0))
			before = g.named(g.stored(before, s.elem))
			g.barrier(s)
			step := g.combine(s.own.val, before)
			g.emit(when[syntax.Stmt](g.percent(50), step, ifThen(has.e, step)))
			g.barrier(s)
		})
		g.declare(s.own.val, false)
	})
}
