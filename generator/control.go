package generator

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

const maxNesting = 3

// An exit is an open statement that a jump may leave. Jumps only ever leave
// statements, so all control flow is reducible.
type exit struct {
	kind  exitKind
	label string
	// together is set if the statement may hold barriers, so that a group must leave it as one.
	together bool
}

type exitKind uint8

const (
	leaveLoop exitKind = iota
	leaveSwitch
	leaveLabel
	leaveNever // the statement must run to its end, as one between two barriers
)

func (g *gen) together() bool { return g.fn.converged && !g.fn.parted }

// region makes a nested block that a group goes through together, or not.
func (g *gen) region(together bool, leave *exit, fill func()) *syntax.Block {
	f := g.fn
	converged, branched, exits := f.converged, f.branched, f.exits
	f.converged, f.branched = converged && together, true
	if leave != nil {
		leave.together = together
		f.exits = append(slices.Clip(exits), leave)
	}
	g.size += 4
	b := g.scope(fill)
	f.converged, f.branched, f.exits = converged, branched, exits
	return b
}

// uniformly calls build so that, if on is set, its expressions are the same across a work-group.
func uniformly[T any](g *gen, on bool, build func() T) T {
	outer := g.uniform
	g.uniform = outer || on
	defer func() { g.uniform = outer }()
	return build()
}

// decision makes the condition of a branch. No work-item tries the other side
// of a uniform one, so that mostly holds, by the bounds of an input.
func (g *gen) decision(uniform bool) val {
	if uniform && g.percent(60) {
		return g.foregone(true)
	}
	return uniformly(g, uniform, func() val { return g.condition(g.depth - 1) })
}

// foregone makes a uniform condition whose outcome the generator knows, and in a kernel the compiler does not.
func (g *gen) foregone(holds bool) val {
	x := uniformly(g, true, func() val {
		if g.fn.entry && (g.fn.digit == nil || g.canInput() && g.percent(30)) {
			g.fn.digit = g.input(types.Of(types.Int), new(span(1, 9)))
		}
		if g.fn.digit != nil {
			return g.fn.digit.val
		}
		return g.within(types.Of(types.Int), span(1, 9), 0)
	})
	if g.percent(50) {
		return g.apply(when(holds, oneOf(g.choices, types.Ne, types.Gt), types.Eq), x, g.integer(types.Int, 0))
	}
	return g.apply(when(holds, types.Lt, types.Ge), x, g.integer(types.Int, uint64(g.between(10, 99))))
}

func (g *gen) branch() bool {
	if g.fn.nesting >= maxNesting {
		return false
	}
	g.ifElse(g.decision(g.percent(10)), false, g.body, when(g.percent(45), g.body, nil))
	return true
}

func (g *gen) ifElse(cond val, together bool, then, otherwise func()) {
	s := ifThen(cond.e, g.region(together, nil, then))
	if otherwise != nil {
		s.Else = g.region(together, nil, otherwise)
	}
	g.emit(s)
}

func (g *gen) switchStmt() bool {
	if g.fn.nesting >= maxNesting {
		return false
	}
	together := g.together() && g.maybe(fBarrierBranch, 30)
	first, n := oneOf(g.choices, 0, 0, 0, 1, -2), g.between(2, 7)
	t := types.Of(g.integerKind().Signed())
	tag := uniformly(g, together, func() val { return g.within(t, span(float64(first), float64(first+n)), g.depth-1) })
	labels := g.shuffled(n)[:min(n, g.between(2, 5))]
	fallback := g.below(len(labels) + 1)
	table, tabular := g.place(isScalarInteger, 0)
	tabular = tabular && !together && g.percent(30) // cases that only set a constant become a look-up table
	body := block()
	for i, label := range labels {
		arm := g.region(together, &exit{kind: leaveSwitch}, func() {
			switch {
			case tabular:
				g.emit(set(table.e, g.constant(table.t).e))
			case together && g.percent(60):
				g.barrier(nil)
				g.assignment()
			case g.percent(30):
				g.body()
			default:
				g.assignment()
			}
		})
		body.List = append(body.List, &syntax.Case{Value: when(i == fallback, nil, num(first+label)), Body: arm})
		if tabular || g.percent(70) {
			body.List = append(body.List, &syntax.Break{})
		}
	}
	g.emit(&syntax.Switch{Tag: tag.e, Body: body})
	return true
}

func (g *gen) forwardGoto() bool {
	if g.fn.nesting >= maxNesting {
		return false
	}
	leave := &exit{kind: leaveLabel, label: g.name("skip")}
	together := g.together() && g.maybe(fBarrierExit, 50)
	g.emit(g.region(together, leave, func() {
		if g.percent(50) {
			g.assignment()
		}
		g.jump(leave)
		if together {
			g.barrier(nil)
		}
		g.body()
	}))
	g.emit(&syntax.Labeled{Label: leave.label, Body: block()})
	return true
}

// jumpTo returns the rule that leaves the innermost loop, or any labelled block, under a condition.
func jumpTo(kind exitKind) stmtRule {
	return func(g *gen) bool {
		for _, e := range slices.Backward(g.fn.exits) {
			if e.kind == leaveNever {
				break
			}
			if e.kind != kind {
				continue
			}
			if e.together && (!g.together() || !g.uses(fBarrierExit)) {
				break
			}
			g.jump(e)
			return true
		}
		return false
	}
}

func (g *gen) jump(e *exit) {
	var s syntax.Stmt = &syntax.Goto{Label: e.label}
	if e.kind == leaveLoop {
		inner := g.fn.exits[slices.Index(g.fn.exits, e):]
		s = &syntax.Continue{}
		if !slices.ContainsFunc(inner, func(e *exit) bool { return e.kind == leaveSwitch }) && g.percent(60) {
			s = &syntax.Break{}
		}
	}
	g.size += 5
	g.emit(ifThen(g.escape(e.together).e, s))
}

// escape makes the condition of a jump, which should leave some work-items behind to run what follows.
func (g *gen) escape(uniform bool) val {
	if uniform && g.percent(60) {
		return g.foregone(false)
	}
	return uniformly(g, uniform, func() val {
		t := g.scalarInteger()
		if g.percent(35) {
			return g.apply(types.Lt, g.leaf(t, 0), g.operand(t, 1))
		}
		mask := oneOf[uint64](g.choices, 1, 3, 3, 5, 6)
		return g.apply(types.Eq, g.apply(types.And, g.operand(t, 1), g.integer(types.Int, mask)), g.integer(types.Int, mask&-mask))
	})
}

// earlyReturn lets some work-items leave, after which the function has no more barriers.
func (g *gen) earlyReturn() bool {
	f := g.fn
	if slices.ContainsFunc(f.exits, func(e *exit) bool { return e.together }) || f.entry && g.size < g.room/2 {
		return false
	}
	g.returnIf(g.escape(false))
	f.parted = true
	return true
}

// uniformReturn lets a whole group leave ahead of a barrier.
func (g *gen) uniformReturn() bool {
	if !g.together() || slices.ContainsFunc(g.fn.exits, func(e *exit) bool { return e.kind == leaveNever }) {
		return false
	}
	if g.grid.items > g.grid.groupSize && g.percent(40) {
		g.returnIf(truth(binary(types.Eq, call("get_group_id", num(0)), num(1)), types.Of(types.Int)))
	} else {
		g.returnIf(g.foregone(false))
	}
	g.barrier(nil)
	return true
}

func (g *gen) returnIf(cond val) {
	g.emit(ifThen(cond.e, g.region(false, nil, func() {
		if g.fn.entry && g.percent(50) {
			g.output(g.leaf(g.anyType(), 0))
		}
		mark := len(g.fn.vars)
		g.emit(g.returning(1))
		g.fn.vars = g.fn.vars[:mark]
	})))
}
