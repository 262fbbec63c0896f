package interp

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// flow says how a statement ended.
type flow uint8

const (
	onward flow = iota
	broke
	continued
	returned
	jumped // to the label that item.seek names
)

// A step is a compiled statement. Labels and cases are numbered in source
// order, so a statement holds a range of them. Entered with item.seek set to one
// of those, it skips straight there.
type step = func(*item) flow

// A label is the target of gotos.
type label struct {
	id int // 0 until it is compiled
	// waits and barriers are the function's before the label.
	waits, barriers int
}

func (c *compiler) labelOf(s syntax.Stmt) *label {
	if c.labels[s] == nil {
		c.labels[s] = &label{}
	}
	return c.labels[s]
}

// labelsSince returns the labels that were numbered after last.
func (c *compiler) labelsSince(last int) extent { return extent{last + 1, c.lastLabel + 1} }

func (e extent) has(i int) bool { return i >= e.start && i < e.end }

func simple(do action) step { return func(it *item) flow { do(it); return onward } }

func ending(f flow) step { return func(*item) flow { return f } }

func (c *compiler) stmt(s syntax.Stmt) step {
	c.descend(s, 1)
	defer c.ascend()
	escapes, weight := c.escapes, c.weight
	c.escapes, c.weight = false, 0
	run := c.bareStmt(s)
	if c.escapes {
		run = catchEscape(run)
	}
	if steps := c.weight / weightPerStep; steps > 0 {
		run = preceded(func(it *item) { it.spend(steps) }, run)
	}
	c.escapes, c.weight = escapes, weight
	if c.Trace {
		return preceded(c.counter(s), run)
	}
	return run
}

func (c *compiler) bareStmt(s syntax.Stmt) step {
	switch s := s.(type) {
	case *syntax.ExprStmt:
		c.markDiscarded(s.X)
		return c.own(s.X).step()
	case *syntax.Decl:
		return simple(c.declaration(s))
	case *syntax.Block:
		return c.block(s.List...)
	case *syntax.If:
		return c.scoped(1, func(int) step { return c.ifStmt(s) })
	case *syntax.For:
		return c.forStmt(s)
	case *syntax.While:
		return c.scoped(1, func(int) step { return c.loop(s, s.Cond, nil, s.Body, s.Do) })
	case *syntax.Switch:
		return c.scoped(1, func(int) step { return c.switchStmt(s) })
	case *syntax.Case:
		return c.labeled(s, s.Body)
	case *syntax.Labeled:
		return c.labeled(s, s.Body)
	case *syntax.Goto:
		return c.gotoStmt(s)
	case *syntax.Break:
		return ending(broke)
	case *syntax.Continue:
		return ending(continued)
	case *syntax.Return:
		return c.returnStmt(s)
	case *syntax.Pragma:
		c.contract = contraction(s, c.contract)
	}
	return ending(onward)
}

func (c *compiler) block(list ...syntax.Stmt) step {
	return c.scoped(len(list), func(i int) step { return c.stmt(list[i]) })
}

// substatement compiles the body of an if, a loop or a switch, which is a block even without braces.
func (c *compiler) substatement(s syntax.Stmt) step {
	if _, ok := s.(*syntax.Block); ok {
		return c.stmt(s)
	}
	return c.block(s)
}

// scoped compiles n statements as one block.
func (c *compiler) scoped(n int, compile func(i int) step) step {
	c.openScope()
	last := c.lastLabel
	steps := make([]step, n)
	var owners []int // for each label, the statement that holds it
	for i := range steps {
		steps[i] = compile(i)
		for len(owners) < c.lastLabel-last {
			owners = append(owners, i)
		}
	}
	run := straight(steps)
	if owners != nil {
		run = jumpable(steps, c.labelsSince(last), owners, c.scope.variables)
	}
	if leave := c.closeScope(); leave != nil {
		return followed(run, leave)
	}
	return run
}

func straight(steps []step) step {
	if len(steps) == 1 {
		return steps[0]
	}
	return func(it *item) flow {
		it.fuel -= len(steps)
		for _, run := range steps {
			if f := run(it); f != onward {
				return f
			}
		}
		return onward
	}
}

// jumpable runs a block with labels, where a jump may bypass declarations.
func jumpable(steps []step, labels extent, owners []int, variables []*variable) step {
	resets := make([]action, len(variables))
	for i, v := range variables {
		resets[i] = forget(v)
	}
	reset := inOrder(resets)
	return func(it *item) flow {
		reset(it)
		for i := 0; i < len(steps); i++ {
			if it.seek != 0 {
				i = owners[it.seek-labels.start]
			}
			it.fuel--
			if f := steps[i](it); f == jumped && labels.has(it.seek) {
				i = -1
			} else if f != onward {
				return f
			}
		}
		return onward
	}
}

func (c *compiler) ifStmt(s *syntax.If) step {
	test := c.test(s.Cond)
	last := c.lastLabel
	then := c.arm(s.Then)
	inThen := c.labelsSince(last)
	otherwise := ending(onward)
	if s.Else != nil {
		otherwise = c.arm(s.Else)
	}
	both := func(it *item) flow { return it.bothWays(then, otherwise) }
	if c.lastLabel == last {
		return either(test, then, otherwise, both)
	}
	return either(func(it *item) answer {
		switch {
		case it.seek == 0:
			return test(it)
		case inThen.has(it.seek):
			return yes
		}
		return no
	}, then, otherwise, both)
}

// arm compiles one side of an if.
func (c *compiler) arm(s syntax.Stmt) step {
	waits := c.waits
	run := c.substatement(s)
	if c.loops > 0 && c.waits > waits && jumpsIn(s) {
		return c.sideExit(waits, run)
	}
	return run
}

func (c *compiler) forStmt(s *syntax.For) step {
	return c.scoped(2, func(i int) step {
		switch {
		case i == 1:
			return c.loop(s, s.Cond, s.Post, s.Body, false)
		case s.Init != nil:
			return c.stmt(s.Init)
		}
		return ending(onward)
	})
}

func (c *compiler) loop(s syntax.Stmt, cond, post syntax.Expr, body syntax.Stmt, bodyFirst bool) step {
	waits, mark := c.waits, c.newMark()
	test, advance := func(*item) answer { return yes }, nothing
	if cond != nil {
		test = c.branch(cond)
	}
	if post != nil {
		advance = c.effect(post)
		if c.Trace {
			advance = inOrder([]action{c.counter(post), advance})
		}
	}
	if c.escapes {
		fail(NotModelled, s, "compilers disagree on where a jump out of a loop's own condition leads")
	}
	steps := 1 + c.weight/weightPerStep
	c.loops++
	run := c.substatement(body)
	c.loops--
	counted := c.waits > waits
	return func(it *item) flow {
		depth, enter := len(it.path), bodyFirst || it.seek != 0
		f, forks := onward, len(it.forks)
		for round := 0; ; round++ {
			if counted {
				it.path = append(it.path[:depth], mark, round)
			}
			it.iterate(s, steps)
			if !enter {
				if a := test(it); a == no {
					break
				} else if a == maybe {
					it.keepFork(broke)
				}
			}
			if enter, f = false, run(it); len(it.forks) > forks {
				f = it.rejoin(forks, continued, f)
			}
			if f != onward && f != continued {
				break
			}
			advance(it)
		}
		if counted {
			it.path = it.path[:depth]
		}
		if f == broke || f == continued {
			f = onward
		}
		if len(it.forks) > forks {
			return it.rejoin(forks, broke, f)
		}
		return f
	}
}

func (c *compiler) switchStmt(s *syntax.Switch) step {
	tag := c.value(s.Tag).scalar
	waits := c.waits
	body := c.sideExit(waits, c.substatement(s.Body))
	cases, otherwise := map[uint64]int{}, 0
	type caseRange struct {
		first, count uint64
		label        int
	}
	var ranges []caseRange
	for _, x := range s.Cases {
		switch {
		case x.Value == nil:
			otherwise = c.labelOf(x).id
		case x.Last != nil:
			ranges = append(ranges, caseRange{x.Const, x.Count, c.labelOf(x).id})
		default:
			cases[x.Const] = c.labelOf(x).id
		}
	}
	return func(it *item) flow {
		if it.seek == 0 {
			l := tag(it)
			if l.Undef != 0 {
				it.failUndefined(s.Tag, "decides a branch")
			}
			if it.seek = cases[l.Bits]; it.seek == 0 {
				it.seek = otherwise
			}
			for _, r := range ranges {
				if l.Bits-r.first < r.count {
					it.seek = r.label
				}
			}
			if it.seek == 0 {
				return onward
			}
		}
		forks := len(it.forks)
		f := body(it)
		if len(it.forks) > forks {
			f = it.rejoin(forks, broke, f)
		}
		if f == broke {
			return onward
		}
		return f
	}
}

func (c *compiler) labeled(s, body syntax.Stmt) step {
	c.lastLabel++
	id := c.lastLabel
	*c.labelOf(s) = label{id, c.waits, c.barriers}
	run := c.stmt(body)
	return func(it *item) flow {
		if it.seek == id {
			it.seek = 0
		}
		return run(it)
	}
}

func (c *compiler) gotoStmt(s *syntax.Goto) step {
	target := c.labelOf(s.Target)
	backward := target.id != 0
	aroundBarrier := backward && c.barriers > target.barriers
	c.kernel.jumpsAroundWait = c.kernel.jumpsAroundWait || backward && c.waits > target.waits
	return func(it *item) flow {
		if it.mustHaveNoFork(s); backward {
			it.iterate(s, 1)
		}
		if aroundBarrier {
			it.laps++
		}
		it.seek = target.id
		return jumped
	}
}

func (c *compiler) returnStmt(s *syntax.Return) step {
	do := nothing
	switch {
	case s.X != nil && c.result != nil:
		do = c.define(c.result, c.value(s.X))
	case s.X != nil:
		do = c.effect(s.X)
	case c.result != nil:
		do = func(*item) { fail(MissingReturn, s, "this returns no value from a function that has one") }
	}
	return preceded(do, ending(returned))
}

// An escape is a jump out of a statement expression, on its way to the enclosing statement.
type escape flow

func catchEscape(run step) step {
	return func(it *item) (f flow) {
		regions, depth := len(it.regions), len(it.path)
		defer func() {
			switch r := recover().(type) {
			case nil:
			case escape:
				for len(it.regions) > regions {
					it.closeRegion()
				}
				f, it.path = flow(r), it.path[:depth]
			default:
				panic(r)
			}
		}()
		return run(it)
	}
}

func (c *compiler) statementExpr(e *syntax.StmtExpr) code {
	start, list := c.here(), e.Body.List
	t, result := e.Info().Type, void(nothing)
	run := c.scoped(len(list), func(i int) step {
		last, ok := list[i].(*syntax.ExprStmt)
		if i < len(list)-1 || t.Kind == types.Void {
			return c.stmt(list[i])
		}
		if !ok {
			fail(NotModelled, list[i], "a statement expression that ends like this is not modelled")
		}
		var save action
		save, result = c.spill(c.counted(last, c.convert(e, c.value(last.X), usedType(last.X), t)), t)
		return simple(save)
	})
	c.settle(start)
	if jumpsIn(e.Body) {
		c.escapes = true
		c.writes = append(c.writes, use{variable: control, settled: true})
	}
	return result.after(func(it *item) {
		forks := len(it.forks)
		f := run(it)
		if f != onward || len(it.forks) > forks {
			it.mustHaveNoFork(e)
			panic(escape(f))
		}
	})
}

// jumpsIn reports whether control may leave a statement other than by its end.
func jumpsIn(s syntax.Stmt) bool {
	found := false
	var visit func(n syntax.Node, inLoop, inSwitch bool)
	visit = func(n syntax.Node, inLoop, inSwitch bool) {
		switch n.(type) {
		case *syntax.For, *syntax.While:
			inLoop = true
		case *syntax.Switch:
			inSwitch = true
		case *syntax.Return, *syntax.Goto:
			found = true
		case *syntax.Break:
			found = found || !inLoop && !inSwitch
		case *syntax.Continue:
			found = found || !inLoop
		}
		syntax.Children(n, func(child syntax.Node) { visit(child, inLoop, inSwitch) })
	}
	visit(s, false, false)
	return found
}
