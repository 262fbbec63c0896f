package syntax

import "github.com/clfuzz/clfuzz/internal/clc/types"

// The precedences, loosest first.
const (
	precComma = iota + 1
	precAssign
	precCond
	precLogOr
	precLogAnd
	precOr
	precXor
	precAnd
	precEquality
	precRelation
	precShift
	precSum
	precProduct
	precUnary
	precPostfix
	precNever // above every expression, so that it forces parentheses
)

var binaryPrec = [types.PostDec + 1]int{
	types.Mul: precProduct, types.Div: precProduct, types.Rem: precProduct, types.Add: precSum, types.Sub: precSum,
	types.Shl: precShift, types.Shr: precShift, types.Lt: precRelation, types.Gt: precRelation,
	types.Le: precRelation, types.Ge: precRelation, types.Eq: precEquality, types.Ne: precEquality,
	types.And: precAnd, types.Xor: precXor, types.Or: precOr, types.LogAnd: precLogAnd, types.LogOr: precLogOr,
	types.Comma: precComma,
}

func precedence(x Expr) int {
	switch x := x.(type) {
	case *Binary:
		return binaryPrec[x.Op]
	case *Assign:
		return precAssign
	case *Cond, *Fallback:
		return precCond
	case *Unary:
		if x.Op >= types.PostInc {
			return precPostfix
		}
		return precUnary
	case *Cast, *VectorLit, *Query:
		return precUnary
	default:
		return precPostfix
	}
}

// item prints an expression that stands in a list.
func (p *printer) item(x Expr) { p.expr(x, precAssign) }

// expr prints x, in parentheses if it binds more loosely than least.
func (p *printer) expr(x Expr, least int) {
	if precedence(x) < least {
		p.text("(")
		p.bare(x)
		p.text(")")
	} else {
		p.bare(x)
	}
}

func (p *printer) bare(x Expr) {
	switch x := x.(type) {
	case *Name:
		p.text(x.Name)
	case *Literal:
		p.text(x.Text)
	case *Unary:
		p.unary(x)
	case *Binary:
		p.binary(x)
	case *Assign:
		p.expr(x.X, precUnary)
		p.text(" ")
		p.text(x.Op.String())
		p.text("= ")
		p.item(x.Y)
	case *Cond:
		p.cond(x)
	case *Fallback:
		p.expr(x.X, precUnary)
		p.soft(" ?:")
		p.expr(x.Else, precCond)
	case *Generic:
		p.text("_Generic(")
		p.item(x.Tag)
		p.soft(",")
		commas(p, x.Arms, (*printer).arm)
		p.text(")")
	case *Call:
		p.text(x.Name)
		p.arguments(x.Args)
	case *Index:
		p.expr(x.X, precPostfix)
		p.text("[")
		p.expr(x.Index, precComma)
		p.text("]")
	case *Member:
		p.member(x)
	case *Cast:
		p.cast(x)
	case *VectorLit:
		p.castType(x.To)
		p.arguments(x.Elems)
	case *CompoundLit:
		p.castType(x.To)
		p.bare(x.Init)
	case *InitList:
		p.text("{")
		commas(p, x.Items, (*printer).initItem)
		p.text("}")
	case *Query:
		p.text(x.Name)
		p.text("(")
		p.node(x.Of)
		p.text(")")
	case *StmtExpr:
		p.text("(")
		p.braces(x.Body.List, 3)
		p.text(")")
	}
}

func (p *printer) arm(a *Arm) {
	if a.For == nil {
		p.text("default")
	} else {
		p.typeName(a.For)
	}
	p.text(": ")
	p.item(a.X)
}

func (p *printer) arguments(list []Expr) {
	p.text("(")
	commas(p, list, (*printer).item)
	p.text(")")
}

func (p *printer) unary(x *Unary) {
	if x.Op >= types.PostInc {
		p.suffixed(x.X)
		p.text(x.Op.String())
		return
	}
	p.text(x.Op.String())
	sign := x.Op.String()[0]
	inner, ok := x.X.(*Unary)
	if ok && inner.Op.String()[0] == sign && (sign == '+' || sign == '-' || sign == '&') {
		p.expr(inner, precPostfix)
	} else {
		p.expr(x.X, precUnary)
	}
}

func (p *printer) binary(x *Binary) {
	prec := binaryPrec[x.Op]
	left, right := prec, prec+1
	not, ok := x.X.(*Unary)
	if misleads(prec, precedence(x.X)) || ok && not.Op == types.Not && prec >= precOr && prec <= precRelation {
		left = precNever
	}
	if misleads(prec, precedence(x.Y)) {
		right = precNever
	}
	p.expr(x.X, left)
	if x.Op != types.Comma {
		p.text(" ")
	}
	p.soft(x.Op.String())
	p.expr(x.Y, right)
}

// misleads reports whether Clang warns of a bare operand of the inner precedence under the outer one.
func misleads(outer, inner int) bool {
	switch outer {
	case precLogOr:
		return inner == precLogAnd
	case precOr, precXor, precAnd:
		return inner > outer && inner <= precRelation
	case precEquality, precRelation:
		return inner == precEquality || inner == precRelation
	case precShift:
		return inner == precSum
	default:
		return false
	}
}

func (p *printer) cond(x *Cond) {
	least := precLogOr
	if b, ok := x.If.(*Binary); ok && !b.Op.IsComparison() && b.Op < types.LogAnd {
		least = precUnary
	}
	p.expr(x.If, least)
	p.soft(" ?")
	p.expr(x.Then, precCond)
	p.soft(" :")
	p.expr(x.Else, precCond)
}

// suffixed prints the operand of an operator that would run on into a number.
func (p *printer) suffixed(x Expr) {
	if _, ok := x.(*Literal); ok {
		p.expr(x, precNever)
	} else {
		p.expr(x, precPostfix)
	}
}

func (p *printer) member(x *Member) {
	p.suffixed(x.X)
	if x.Arrow {
		p.text("->")
	} else {
		p.text(".")
	}
	p.text(x.Name)
}

func (p *printer) castType(t *TypeName) {
	p.text("(")
	p.typeName(t)
	p.text(")")
}

// cast puts the whole operand in parentheses wherever the type may be a vector,
// because a parenthesis after a vector type opens a vector literal.
func (p *printer) cast(x *Cast) {
	p.castType(x.To)
	known := types.Lookup(x.To.Spec.Name)
	_, named := x.X.(*Name)
	_, literal := x.X.(*Literal)
	typedef := !IsBuiltinType(x.To.Spec.Name) && x.To.Spec.Record == nil && x.To.Spec.Enum == nil
	if len(x.To.Decl.Derived) == 0 && (known != nil && known.Kind == types.Vector || typedef && !named && !literal) {
		p.text("(")
		p.item(x.X)
		p.text(")")
	} else {
		p.expr(x.X, precUnary)
	}
}
