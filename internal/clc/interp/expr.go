package interp

import (
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// usedType is the type of the value that e gives its context.
func usedType(e syntax.Expr) *types.Type {
	if info := e.Info(); info.Used != nil {
		return info.Used
	}
	return e.Info().Type
}

// value compiles e as its context uses it.
func (c *compiler) value(e syntax.Expr) code {
	start := c.here()
	if usedType(e).LaneKind() != types.Half {
		c.markExcess(e)
	}
	x := c.convert(e, c.own(e), e.Info().Type, usedType(e))
	x.uses = c.since(start)
	return x
}

// own compiles e in its own type, with an array decayed.
func (c *compiler) own(e syntax.Expr) code {
	c.descend(e, 1)
	defer c.ascend()
	c.weight += e.Info().Type.Lanes()
	if e.Info().Type.Kind == types.Array {
		return c.address(e)
	}
	return c.observe(e, c.expr(e))
}

// effect compiles e for its effects alone.
func (c *compiler) effect(e syntax.Expr) action {
	c.markDiscarded(e)
	return c.own(e).discard()
}

func (c *compiler) markDiscarded(e syntax.Expr) {
	switch e := e.(type) {
	case *syntax.Binary:
		if e.Op == types.Comma {
			c.markDiscarded(e.Y)
		}
	case *syntax.Cond:
		if e.If.Info().Type.Kind != types.Vector {
			c.markDiscarded(e.Then)
			c.markDiscarded(e.Else)
		}
	case *syntax.Cast:
		if e.Info().Type.Kind == types.Void {
			c.markDiscarded(e.X)
		}
	case *syntax.Call, *syntax.Unary:
		c.discarded[e] = true
	}
}

func (c *compiler) expr(e syntax.Expr) code {
	switch e := e.(type) {
	case *syntax.Name:
		return c.name(e)
	case *syntax.Literal:
		return literal(e)
	case *syntax.Query:
		return c.sizeOf(e)
	case *syntax.Unary:
		return c.unary(e)
	case *syntax.Binary:
		return c.binary(e)
	case *syntax.Assign:
		return c.assign(e)
	case *syntax.Cond:
		return c.conditional(e)
	case *syntax.Fallback:
		return c.fallback(e)
	case *syntax.Generic:
		return c.own(e.Value())
	case *syntax.Call:
		return c.call(e)
	case *syntax.Cast:
		return c.cast(e)
	case *syntax.VectorLit:
		return c.vectorLiteral(e)
	case *syntax.StmtExpr:
		return c.statementExpr(e)
	}
	return c.load(c.place(e))
}

func (c *compiler) name(e *syntax.Name) code {
	if e.Symbol.Kind == syntax.EnumSymbol {
		return constant(builtins.Int(e.Info().Type.Kind, uint64(e.Symbol.Value)))
	}
	if c.static {
		// Clang lets a static's initialiser name a const variable, which has no value yet.
		if v, ok := check.Const(e); ok {
			return constant(v...)
		}
	}
	return c.load(c.place(e))
}

// sizeOf warns where the target's pointer size may not hold: AMD's private and local pointers are narrower than its global ones.
func (c *compiler) sizeOf(e *syntax.Query) code {
	x := constant(types.Lane{Bits: e.Value})
	var t *types.Type
	switch of := e.Of.(type) {
	case syntax.Expr:
		t = of.Info().Type
	case *syntax.TypeName:
		t = of.Decl.Type
	}
	if !c.traitsOf(t).hasNarrowPointer {
		return x
	}
	return x.after(func(it *item) { it.warn(e, "the size of a private or local pointer differs between devices") })
}

func literal(e *syntax.Literal) code {
	t := e.Info().Type
	if t.Kind == types.Pointer {
		return constantPointer(null)
	}
	l := types.Lane{Bits: e.Bits}
	if t.Kind.IsFloat() {
		if v := builtins.FloatValue(t.Kind, e.Bits); v != v {
			l.Range = anyNaN
		}
	}
	return constant(l)
}

func (c *compiler) unary(e *syntax.Unary) code {
	switch e.Op {
	case types.Deref:
		return c.load(c.place(e))
	case types.Addr:
		return c.addressOf(e)
	case types.PreInc, types.PreDec, types.PostInc, types.PostDec:
		return c.increment(e)
	}
	t := usedType(e.X)
	if e.Op == types.Not && t.Kind == types.Pointer {
		test := c.test(e.X)
		return truth(func(it *item) bool { return test(it) == no })
	}
	return c.map1(e, c.value(e.X), e.Info().Type, builtins.Unary(e.Op, t, c.Env), "'"+e.Op.String()+"'")
}

func truth(test func(*item) bool) code {
	return code{scalar: func(it *item) types.Lane {
		if test(it) {
			return types.Lane{Bits: 1}
		}
		return types.Lane{}
	}}
}

// test compiles a scalar that decides what runs next.
func (c *compiler) test(e syntax.Expr) condition { return c.isTrue(e, c.value(e)) }

// isTrue is test for an expression that has been compiled to x.
func (c *compiler) isTrue(e syntax.Expr, x code) condition {
	if f := x.pointer; f != nil {
		x = truth(func(it *item) bool { return !it.equal(e, f(it), null) })
	} else if k := usedType(e).Kind; k.IsFloat() {
		x = c.map1(e, x, types.Of(types.Bool), builtins.Cast(k, types.Bool, c.Env), "a condition")
	}
	f := x.scalar
	return func(it *item) answer {
		switch l := f(it); {
		case l.Bits&^l.Undef != 0:
			return yes
		case l.Undef != 0:
			return it.unknownAnswer(e)
		}
		return no
	}
}

// testFirst is test for an operand that a sequence point follows.
func (c *compiler) testFirst(e syntax.Expr) condition {
	defer c.settle(c.here())
	return c.test(e)
}

// branch is test for an expression that does not run exactly as often as its parent.
func (c *compiler) branch(e syntax.Expr) condition {
	test := c.test(e)
	if c.Trace {
		return preceded(c.counter(e), test)
	}
	return test
}

func (c *compiler) binary(e *syntax.Binary) code {
	if e.Op != types.Comma {
		c.markExcess(e.X)
		c.markExcess(e.Y)
	}
	switch t := usedType(e.X); {
	case e.Op == types.Comma:
		start := c.here()
		first := c.effect(e.X)
		c.settle(start)
		return c.value(e.Y).after(first)
	case (e.Op == types.LogAnd || e.Op == types.LogOr) && t.Kind != types.Vector:
		return c.logical(e)
	case t.Kind == types.Pointer || usedType(e.Y).Kind == types.Pointer:
		return c.pointerBinary(e)
	case c.fusible(e.Op, t):
		return c.sum(e, e.Op, t, c.term(e.X), c.term(e.Y))
	default:
		x, y := c.value(e.X), c.value(e.Y)
		c.unordered(e, &x, &y)
		return c.map2(e, e.Op, t, x, y)
	}
}

func (c *compiler) logical(e *syntax.Binary) code {
	x := c.testFirst(e.X)
	y := c.branch(e.Y)
	decisive := no
	if e.Op == types.LogOr {
		decisive = yes
	}
	return code{scalar: func(it *item) types.Lane {
		a := x(it)
		if a == maybe {
			if b, _ := bothValues(it, y, func(*item) answer { return decisive }); b == decisive {
				a = b
			}
		} else if a != decisive {
			a = y(it)
		}
		return answerLanes[a]
	}}
}

func (c *compiler) conditional(e *syntax.Cond) code {
	if t := usedType(e.If); t.Kind == types.Vector {
		mask, x, y := c.value(e.If), c.value(e.Then), c.value(e.Else)
		c.unordered(e, &mask, &x, &y)
		k := t.Elem.Kind
		return c.map3(e, e.Info().Type, mask, x, y, func(m, x, y types.Lane) (types.Lane, builtins.Fault) {
			return builtins.Pick(k, m, x, y), builtins.NoFault
		}, "'?:'")
	}
	arm := func(x syntax.Expr) code {
		if e.Info().Type.Kind == types.Void {
			return c.counted(x, void(c.effect(x)))
		}
		return c.counted(x, c.value(x))
	}
	test := c.testFirst(e.If)
	return choose(e, e.Info().Type, test, arm(e.Then), arm(e.Else))
}

func (c *compiler) fallback(e *syntax.Fallback) code {
	start := c.here()
	save, saved := c.spill(c.value(e.X), usedType(e.X))
	c.settle(start)
	return choose(e, e.Info().Type, preceded(save, c.isTrue(e.X, saved)), saved, c.counted(e.Else, c.value(e.Else)))
}

func (c *compiler) vectorLiteral(e *syntax.VectorLit) code {
	elems := make([]code, len(e.Elems))
	for i, x := range e.Elems {
		elems[i] = c.value(x)
	}
	c.unordered(e, addresses(elems)...)
	n := e.Info().Type.Lanes()
	slot := c.newLanes(n)
	steps, next := make([]action, len(elems)), slot
	for i, x := range elems {
		steps[i] = x.into(next)
		next += usedType(e.Elems[i]).Lanes()
	}
	return c.fold(slots(slot, n).after(inOrder(steps)), elems...)
}
