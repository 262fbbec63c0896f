package generator

import (
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A stmtRule emits one statement or a few.
type stmtRule func(g *gen) bool

func statementRules() []rule[stmtRule] {
	return []rule[stmtRule]{
		{10, always, (*gen).declaration},
		{16, always, (*gen).assignment},
		{5, always, (*gen).result},
		{3, fBool, (*gen).boolean},
		{3, fSideEffect, (*gen).sideEffect},
		{14, fChain, (*gen).chain},
		{6, fSwizzle, (*gen).swizzleStore},

		{10, fBranch, (*gen).branch},
		{8, fLoop, (*gen).loop},
		{4, fSwitch, (*gen).switchStmt},
		{3, fGoto, (*gen).forwardGoto},
		{8, fBreak, jumpTo(leaveLoop)},
		{4, fGoto, jumpTo(leaveLabel)},
		{3, fReturn, (*gen).earlyReturn},
		{4, fHelper, (*gen).callStatement},
		{5, fPtrParam, (*gen).callStatement},
		{6, fKernelCall, (*gen).kernelCall},
		{5, fCountLoop, (*gen).countLoop},
		{8, fArrayLoop, (*gen).arrayLoop},

		{5, fArray, (*gen).declareArray},
		{5, fStruct, declareRecord(false)},
		{5, fUnion, declareRecord(true)},
		{4, fStruct, (*gen).copyRecord},
		{4, fStructInput, (*gen).recordInput},
		{5, fTable, (*gen).constantTable},
		{4, fPtrTable, (*gen).pointerTable},
		{4, fGlobalVar, (*gen).globalVariable},

		{6, fPointer, (*gen).declarePointer},
		{4, fPtrSelect, (*gen).selectPointer},
		{4, fPtrWalk, (*gen).walkPointer},
		{4, fPtrPtr, (*gen).pointerToPointer},
		{4, fPtrStored, (*gen).storedPointer},
		{3, fString, (*gen).stringPointer},
		{4, fPtrBytes, (*gen).bytePointer},
		{4, fGlobalRow, (*gen).globalRow},
		{4, fLocalRow, (*gen).localRow},
		{4, fGeneric, (*gen).addressSpaceQuery},
		{4, fVload, (*gen).vloadStatement},
		{6, fVstore, (*gen).vstore},
		{10, fHalf, (*gen).halfStorage},

		{2, fInteger, probeOf(builtins.Integer, fInteger)},
		{2, fSaturating, probeOf(builtins.Integer, fSaturating)},
		{1, fMulHi, probeOf(builtins.Integer, fMulHi)},
		{1, fBitCount, probeOf(builtins.Integer, fBitCount)},
		{2, fRelational, probeOf(builtins.Relational, fRelational)},
		{1, fShuffle, probeOf(builtins.Shuffle, fShuffle)},
		{6, fConvert, probeOf(builtins.Convert, fConvert)},
		{6, fConvertSat, probeOf(builtins.Convert, fConvertSat)},
		{3, fAs, probeOf(builtins.Reinterpret, fAs)},
		{14, fMath, several(6, probeOf(builtins.Math, fMath))},
		{8, fCommon, several(3, probeOf(builtins.Common, fCommon))},
		{6, fGeometric, several(2, probeOf(builtins.Geometric, fGeometric))},
		{4, fFloatDiv, (*gen).inexactQuotient},
		{6, fContract, (*gen).contractable},

		{7, fBarrier, (*gen).loneBarrier},
		{6, fBarrierBranch, (*gen).barrierBranch},
		{6, fBarrierLoop, (*gen).barrierLoop},
		{5, fBarrierHelper, (*gen).barrierCall},
		{4, fBarrierExit, (*gen).uniformReturn},
		{6, fBarrierChain, (*gen).barrierChain},
		{3, fBarrier, (*gen).uniformVariable},
		{7, fExchange, (*gen).exchange},
		{5, fBroadcast, (*gen).broadcast},
		{7, fReduction, (*gen).reduction},
		{5, fScan, (*gen).scan},
		{5, fAsyncCopy, (*gen).asyncCopy},
		{8, fCollective, (*gen).collective},
		{5, fLocalAtomic, (*gen).localAtomic},
		{7, fAtomic, (*gen).globalAtomic},
		{16, fAtomicC11, (*gen).atomicC11},
		{4, fFence, (*gen).fence},
		{3, fPrintf, (*gen).printf},

		{10, fHalfMath, several(3, (*gen).halfProbe)},
		{8, fHalfMath, (*gen).halfArithmetic},
		{12, fSubGroup, (*gen).subGroup},
		{12, fImage, (*gen).image},
		{6, fStructArg, (*gen).recordArgument},
		{8, fMacro, (*gen).macroCall},
		{30, fSubGroupSize, (*gen).subGroupFunction},
		{6, fPrintfFormat, (*gen).formattedPrintf},
	}
}

func (g *gen) statement() {
	g.size++
	if !g.menus.statements.try(g, func(r stmtRule) bool { return r(g) }) {
		g.declaration()
	}
}

// statements emits up to n, and at least one.
func (g *gen) statements(n int) {
	g.statement()
	for range g.below(n) {
		if g.size < g.room {
			g.statement()
		}
	}
}

// body emits the statements of a branch or a loop. One changes a variable from outside, which then meets its old value.
func (g *gen) body() {
	if g.fn.dense != nil {
		g.denseBody()
		return
	}
	early := g.percent(50)
	if early {
		g.assignment()
	}
	if g.size < g.room && g.percent(65) {
		g.statements(3)
	}
	if !early {
		g.assignment()
	}
}

func (g *gen) declaration() bool {
	t := g.anyType()
	g.declare(g.stored(g.loose(t, g.depth), t), g.percent(55))
	return true
}

func (g *gen) boolean() bool {
	t := types.Of(types.Bool)
	g.declare(val{g.condition(g.depth).e, t, upTo(1)}, g.percent(50))
	return true
}

func (g *gen) result() bool {
	if !g.fn.entry {
		return false
	}
	g.output(g.expr(g.anyType(), g.depth))
	return true
}

func (g *gen) assignment() bool {
	if d := g.fn.dense; d != nil {
		d.step(g)
		return true
	}
	p, ok := g.place((*types.Type).IsNumeric, g.depth)
	if !ok {
		return g.declaration()
	}
	g.store(p, g.depth)
	return true
}

// store gives p a new value, which often depends on its old one.
func (g *gen) store(p variable, depth int) {
	defer p.touch()
	// Overwriting a value that nothing has read would make the code behind it dead.
	precious := p.unread && !g.fn.branched && p.root != nil && p.root.t.IsNumeric()
	if !isInteger(p.t) || p.kind() == types.Bool || !precious && g.percent(50) {
		v := g.loose(p.t, depth)
		if precious && p.kind().IsFloat() {
			v = val{binary(types.Add, p.e, v.e), p.t, anyFloat(min(p.grain, v.grain))}
		}
		g.emit(set(p.e, g.stored(v, p.t).e))
		return
	}
	g.recent = p.root
	op := oneOf(g.choices, types.Add, types.Add, types.Sub, types.Xor, types.Xor, types.Xor, types.Mul,
		oneOf(g.choices, types.Or, types.And, types.Shl, types.Shr, when(g.on(fDivide), types.Div, types.Or), when(g.on(fDivide), types.Rem, types.And)))
	g.used.add(when(op == types.Div || op == types.Rem, fDivide, always))
	g.emit(do(g.update(p.val, op, g.operand(p.t, depth))))
}

// update is p op= y, or the nearest thing to it that is defined.
func (g *gen) update(p val, op types.Op, y val) syntax.Expr {
	r := g.apply(op, p, y)
	if b, ok := r.e.(*syntax.Binary); ok && b.X == p.e && r.t.Lanes() == p.t.Lanes() {
		return assign(p.e, op, b.Y)
	}
	return assign(p.e, types.NoOp, g.stored(r, p.t).e)
}

// chain emits short assignments that feed a few variables back into one
// another, some of them under a condition. GPU back ends fold such code
// with peephole rules and predication of their own.
func (g *gen) chain() bool {
	t := types.Of(when(g.percent(60), types.UInt, g.integerKind()))
	own := func(v *variable) bool { return v.t == t && g.writable(v) }
	for range 2 {
		if g.find(is(t), own) == nil || g.fn.nesting == 0 && g.percent(30) {
			g.declare(g.leaf(t, 0), true)
		}
	}
	step := func() { g.store(*g.find(is(t), own), g.between(1, 2)) }
	for range g.between(2, 6) {
		if g.fn.nesting < maxNesting && g.maybe(fBranch, 30) {
			g.ifElse(g.condition(1), false, step, when(g.percent(40), step, nil))
		} else {
			step()
		}
	}
	return true
}

// sideEffect nests a write in an expression, where a sequence point or the lack of another use allows it.
func (g *gen) sideEffect() bool {
	v := g.find(isInteger, func(v *variable) bool { return g.writable(v) && isInteger(v.t) && v.kind() != types.Bool })
	if v == nil {
		return false
	}
	effect := val{g.update(v.val, oneOf(g.choices, types.Add, types.Xor), g.operand(v.t, 1)), v.t, v.bounds}
	if !v.kind().IsSigned() && g.percent(50) {
		effect.e = unary(oneOf(g.choices, types.PreInc, types.PreDec, types.PostInc, types.PostDec), v.e)
	}
	switch n := g.below(4); {
	case n == 0:
		after := g.expr(v.t, 1)
		effect = val{binary(types.Comma, effect.e, after.e), v.t, after.bounds}
	case n == 1 && v.t.Kind != types.Vector:
		effect = g.apply(oneOf(g.choices, types.LogAnd, types.LogOr), g.condition(1), effect)
	case n == 2:
		effect = g.choose(g.condition(1), effect, g.expr(v.t, 1))
	}
	g.declare(effect, false)
	v.touch()
	return true
}

func (g *gen) swizzleStore() bool {
	p, ok := g.place(func(t *types.Type) bool { return t.Kind == types.Vector }, 1)
	if !ok {
		return false
	}
	n := pick(g.choices, append([]int{1}, g.palette.lanes...))
	if n > p.t.Len {
		n = 1
	}
	name := g.laneNames(g.shuffled(p.t.Len)[:n], p.t.Len)
	if 2*n == p.t.Len && g.percent(50) {
		name = oneOf(g.choices, "lo", "hi", "even", "odd")
	}
	p.val = unknown(member(p.e, name), types.Vec(p.kind(), n))
	g.store(p, g.depth-1)
	return true
}
