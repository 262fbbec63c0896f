package generator

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// mistakes are slips that people make, and that the specification says are errors.
// Each returns a declaration or statement for a vector type t.
var mistakes = []func(g *gen, t *types.Type) syntax.Stmt{
	// A vector literal with a lane too many.
	func(g *gen, t *types.Type) syntax.Stmt { return g.literalOf(t, g.expr(t, 1).e, g.expr(t.Elem, 1).e) },
	// One with too few.
	func(g *gen, t *types.Type) syntax.Stmt {
		return g.literalOf(types.Vec(t.Elem.Kind, oneOf(g.choices, 3, 4, 8)), g.expr(t.Elem, 1).e, g.expr(t.Elem, 1).e)
	},
	// An array, a pointer or a struct where a vector needs a scalar.
	func(g *gen, t *types.Type) syntax.Stmt { return g.holding(t, syntax.CastTo(t, g.notANumber(t.Elem))) },
	// Two vector types in one operator, assignment or cast.
	func(g *gen, t *types.Type) syntax.Stmt {
		return g.holding(t, binary(oneOf(g.choices, types.Add, types.Mul, types.Sub), g.expr(t, 1).e, g.otherVector(t).e))
	},
	func(g *gen, t *types.Type) syntax.Stmt { return g.holding(t, g.otherVector(t).e) },
	func(g *gen, t *types.Type) syntax.Stmt { return g.holding(t, syntax.CastTo(t, g.otherVector(t).e)) },
	// A scalar that outranks the lanes.
	func(g *gen, t *types.Type) syntax.Stmt {
		t = types.Vec(types.Int, t.Len)
		return g.holding(t, binary(types.Add, g.expr(t, 1).e, g.float(types.Float, 1.5).e))
	},
	// A lane that the vector lacks, and one that is assigned twice.
	func(g *gen, t *types.Type) syntax.Stmt {
		return g.holding(t.Elem, member(g.expr(types.Vec(t.Elem.Kind, 2), 1).e, oneOf(g.choices, "z", "w", "s4")))
	},
	func(g *gen, t *types.Type) syntax.Stmt {
		return set(member(g.declare(g.expr(t, 1), true).e, "s00"), g.expr(types.Vec(t.Elem.Kind, 2), 1).e)
	},
	// A built-in that has no such overload.
	func(g *gen, t *types.Type) syntax.Stmt {
		t = types.Vec(types.UInt, t.Len)
		return g.holding(t, call(oneOf(g.choices, "mad", "fma", "mix"), g.expr(t, 1).e, g.expr(t.Elem, 1).e, g.expr(t, 0).e))
	},
	func(g *gen, t *types.Type) syntax.Stmt {
		return g.holding(t, call("convert_"+t.String(), g.otherVector(t).e))
	},
	func(g *gen, t *types.Type) syntax.Stmt {
		return g.holding(t, call("as_"+t.String(), g.expr(t.Elem, 1).e))
	},
	func(g *gen, t *types.Type) syntax.Stmt {
		return g.holding(t, call("clamp", g.expr(t, 1).e, g.expr(t, 1).e))
	},
	// A pointer with the wrong address space.
	func(g *gen, t *types.Type) syntax.Stmt {
		space := oneOf(g.choices, types.Local, types.Constant, when(g.version < 200, types.Private, types.Local))
		return g.holding(pointerTo(t, 0, space), addressOf(g.slot(roleOut, t)))
	},
	// A write to constant memory.
	func(g *gen, t *types.Type) syntax.Stmt {
		return set(g.programVariable(t, types.Constant).e, g.expr(t, 1).e)
	},
	// A variable in a space where it cannot be.
	func(g *gen, t *types.Type) syntax.Stmt {
		return g.holding(t.Qualified(0, types.Global), g.expr(t, 1).e)
	},
	func(g *gen, t *types.Type) syntax.Stmt {
		g.decls = append(g.decls, g.holding(t.Qualified(types.Const, when(g.version < 200, types.NoSpace, types.Local)), g.constantNumber(t).e))
		return block()
	},
	// The address of a lane.
	func(g *gen, t *types.Type) syntax.Stmt {
		return g.holding(pointerTo(t.Elem, 0, types.Private), addressOf(member(g.declare(g.expr(t, 1), true).e, "x")))
	},
}

// mistake emits one, after a kernel that is otherwise valid.
func (g *gen) mistake() {
	t := types.Vec(g.anyType().LaneKind(), pick(g.choices, types.VectorLanes))
	g.emit(pick(g.choices, mistakes)(g, t))
}

// holding declares a variable and, so that a compiler which lets the mistake by must make code for it, keeps it.
func (g *gen) holding(t *types.Type, init syntax.Expr) *syntax.Decl {
	name := g.name("v")
	if t.IsNumeric() && t.Qual == 0 {
		g.push(&variable{val: unknown(syntax.Ident(name), t.Unqualified()), pinned: true, unread: true})
	}
	return syntax.Declare(t, name, init)
}

func (g *gen) literalOf(t *types.Type, elems ...syntax.Expr) syntax.Stmt {
	return g.holding(t, &syntax.VectorLit{To: syntax.TypeNameOf(t, ""), Elems: elems})
}

func (g *gen) otherVector(t *types.Type) val {
	return g.expr(types.Vec(g.integerKind(), when(t.Len == 2, 4, 2)), 1)
}

func (g *gen) notANumber(elem *types.Type) syntax.Expr {
	t := types.ArrayOf(elem, g.between(2, 4))
	if g.percent(25) {
		t = g.recordType(false)
	}
	v := g.declare(val{e: g.privateInitialiser(t), t: t}, true)
	return when(g.percent(25), addressOf(v.e), v.e)
}
