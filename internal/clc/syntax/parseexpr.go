package syntax

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func (p *parser) expression() Expr { return p.operand(precComma) }

// operand reads an expression whose operators bind at least as tightly as least.
func (p *parser) operand(least int) Expr {
	if p.inExpr++; p.inExpr == 1 {
		p.operators = 0
	}
	p.enter()
	start := p.tok.pos
	x := p.unary()
	for {
		next := p.infix(start, x, least)
		if next == nil {
			break
		}
		x = next
		*x.Where() = p.since(start)
	}
	p.leave()
	p.inExpr--
	return x
}

// passOperator counts an operator, since a chain of them deepens the tree without nesting.
func (p *parser) passOperator() token {
	if p.operators++; p.operators > maxOperators {
		p.limit(p.tok.span(), "the expression has more operators than the limit of %d", maxOperators)
	}
	return p.advance()
}

// infix reads an operator and what follows it, or returns nil.
func (p *parser) infix(start Pos, x Expr, least int) Expr {
	op := p.tok.op
	switch k := p.tok.key; {
	case k == '=' || k == keyAssign:
		if least > precAssign {
			return nil
		}
		p.passOperator()
		a := p.assigns.next()
		a.Op, a.X, a.Y = op, x, p.operand(precAssign)
		return a
	case k == '?' && least <= precCond:
		if p.passOperator(); p.got(':') {
			return &Fallback{X: x, Else: p.operand(precCond)}
		}
		then := p.expression()
		p.expect(':')
		return &Cond{If: x, Then: then, Else: p.operand(precCond)}
	case k == ',':
		op = types.Comma
	}
	if binaryPrec[op] < least {
		return nil
	}
	if left, ok := x.(*Binary); ok && left.Start == start && binaryPrec[op] == precRelation && binaryPrec[left.Op] == precRelation {
		p.extension(p.tok.span(), "newer versions of Clang refuse a chain of comparisons")
	}
	p.passOperator()
	b := p.binaries.next()
	b.Op, b.X, b.Y = op, x, p.operand(binaryPrec[op]+1)
	return b
}

var prefixOps = [256]types.Op{
	'+': types.Plus, '-': types.Neg, '!': types.Not, '~': types.Compl, '*': types.Deref, '&': types.Addr,
	keyInc: types.PreInc, keyDec: types.PreDec,
}

// unary reads a cast expression.
func (p *parser) unary() Expr {
	start := p.tok.pos
	var x Expr
	switch op := prefixOps[p.tok.key]; {
	case op != types.NoOp:
		p.advance()
		x = &Unary{Op: op, X: p.operand(precUnary)}
	case p.tok.key == keyQuery:
		x = p.query()
	case p.tok.key == '(' && beginsType(p.peek()):
		return p.afterType(start, p.parenthesisedType())
	default:
		return p.postfix(start, p.primary())
	}
	*x.Where() = p.since(start)
	return x
}

func (p *parser) parenthesisedType() *TypeName {
	p.advance()
	t := p.typeName(nameless)
	p.expect(')')
	return t
}

// afterType reads the rest of a cast, a vector literal or a compound literal.
func (p *parser) afterType(start Pos, to *TypeName) Expr {
	var x Expr
	switch {
	case p.tok.key == '{':
		x = &CompoundLit{To: to, Init: p.initList()}
	case p.tok.key == '(' && p.isVector(to.Spec, to.Decl) && !beginsType(p.peek()) && p.peek().key != '{':
		if p.peek().key == ')' {
			p.unexpected(p.peek(), "an expression")
		}
		if elems := p.argumentList(); len(elems) == 1 {
			x = &Cast{To: to, X: elems[0]}
		} else {
			x = &VectorLit{To: to, Elems: elems}
		}
	default:
		x = &Cast{To: to, X: p.operand(precUnary)}
	}
	*x.Where() = p.since(start)
	return p.postfix(start, x)
}

func (p *parser) query() Expr {
	q := &Query{Name: p.advance().text}
	if q.Name != "sizeof" && q.Name != "vec_step" {
		q.Name = "__alignof__"
	}
	if start := p.tok.pos; p.tok.key != '(' || !beginsType(p.peek()) {
		q.Of = p.operand(precUnary)
	} else if t := p.parenthesisedType(); p.tok.key == '{' || p.tok.key == '(' && p.isVector(t.Spec, t.Decl) {
		q.Of = p.afterType(start, t)
	} else {
		q.Of = t
	}
	return q
}

func (p *parser) postfix(start Pos, x Expr) Expr {
	for {
		switch p.tok.key {
		case '[':
			p.passOperator()
			index := p.indexes.next()
			index.X, index.Index = x, p.expression()
			p.expect(']')
			x = index
		case '(':
			name, ok := x.(*Name)
			if !ok {
				p.refuse(*x.Where(), "this is not a function's name, so it cannot be called")
			}
			if name.Start != start {
				p.extension(name.Span, "Clang refuses a function's name in parentheses")
			}
			call := p.calls.next()
			call.Name, call.Args = name.Name, p.argumentList()
			x = call
		case '.', keyArrow:
			m := p.members.next()
			m.X, m.Arrow, m.Name = x, p.passOperator().key == keyArrow, p.identifier().text
			x = m
		case keyInc:
			p.passOperator()
			x = &Unary{Op: types.PostInc, X: x}
		case keyDec:
			p.passOperator()
			x = &Unary{Op: types.PostDec, X: x}
		default:
			return x
		}
		*x.Where() = p.since(start)
	}
}

func (p *parser) argumentList() []Expr {
	p.advance()
	base := len(p.exprs)
	for more := p.tok.key != ')'; more; more = p.got(',') {
		x := p.operand(precAssign)
		p.exprs = append(p.exprs, x)
	}
	p.expect(')')
	list := slices.Clone(p.exprs[base:])
	p.exprs = p.exprs[:base]
	return list
}

func (p *parser) primary() Expr {
	t := p.tok
	switch {
	case t.flags&standard != 0 && standards[t.text].Kind.IsFloat():
		return p.literal(FloatLit)
	case t.flags&standard != 0:
		return p.literal(IntLit)
	case isIdentifier(t) && t.meaning < typeName:
		return p.name()
	case t.kind == NumberToken:
		return p.literal(numberKind(t.text))
	case t.kind == CharToken:
		return p.literal(CharLit)
	case t.kind == StringToken:
		return p.stringLiteral()
	case t.key == keyGeneric:
		return p.generic()
	case t.key == keyBool:
		return p.literal(BoolLit)
	case t.key == '^' && p.config.LanguageVersion() >= 200:
		p.unsupported(t.span(), "blocks")
	case t.key != '(':
		p.unexpected(t, "an expression")
	}
	p.advance()
	if p.tok.key == '{' {
		x := &StmtExpr{Body: p.block()}
		p.expect(')')
		x.Span = p.since(t.pos)
		return x
	}
	x := p.expression()
	p.expect(')')
	return x
}

func (p *parser) generic() Expr {
	start := p.advance().pos
	p.expect('(')
	g := &Generic{Tag: p.operand(precAssign)}
	p.expect(',')
	for more := true; more; more = p.got(',') {
		arm := &Arm{}
		arm.Start = p.tok.pos
		if !p.got(keyDefault) {
			if !beginsType(p.tok) {
				p.unexpected(p.tok, "a type or 'default'")
			}
			arm.For = p.typeName(nameless)
		}
		p.expect(':')
		arm.X = p.operand(precAssign)
		arm.End = p.prevEnd
		g.Arms = append(g.Arms, arm)
	}
	p.expect(')')
	g.Span = p.since(start)
	return g
}

func (p *parser) name() Expr {
	t := p.advance()
	if t.meaning == undeclared {
		wide := (p.tok.kind == StringToken || p.tok.kind == CharToken) && slices.Contains([]string{"L", "u", "U", "u8"}, t.text)
		if wide || p.tok.key != '(' && mayBeKeyword(t) || t.text == "asm" || t.text == "typeof" {
			p.ask(t.text)
			p.unsupported(t.span(), "'"+t.text+"'")
		}
	}
	n := p.names.next()
	n.Span, n.Name = t.span(), t.text
	return n
}

func (p *parser) literal(kind LitKind) *Literal {
	t := p.advance()
	l := p.literals.next()
	l.Span, l.Kind, l.Text = t.span(), kind, t.text
	return l
}

func (p *parser) stringLiteral() *Literal {
	l := p.literal(StringLit)
	parts := []string{l.Text}
	for p.tok.kind == StringToken {
		parts = append(parts, p.passOperator().text)
	}
	l.Text, l.End = strings.Join(parts, " "), p.prevEnd
	return l
}

func (p *parser) initializer() Expr {
	if p.tok.key == '{' {
		return p.initList()
	}
	return p.operand(precAssign)
}

func (p *parser) initList() *InitList {
	p.enter()
	list := &InitList{}
	start := p.advance().pos
	var items slab[InitItem]
	for p.tok.key != '}' {
		item := items.next()
		item.Start = p.tok.pos
		item.Path = p.designators()
		item.Value = p.initializer()
		item.End = p.prevEnd
		list.Items = append(list.Items, item)
		if !p.got(',') {
			break
		}
	}
	p.expect('}')
	list.Span = p.since(start)
	p.leave()
	return list
}

func (p *parser) designators() []*Designator {
	if isIdentifier(p.tok) && p.peek().key == ':' {
		p.unsupported(p.tok.span(), "designators of the form 'name:'")
	}
	var path []*Designator
	for p.tok.key == '.' || p.tok.key == '[' {
		d := &Designator{}
		first := p.advance()
		if first.key == '.' {
			d.Field = p.identifier().text
		} else {
			if d.Index = p.operand(precCond); p.tok.key == keyEllipsis {
				p.unsupported(p.tok.span(), "ranges in designators")
			}
			p.expect(']')
		}
		d.Span = p.since(first.pos)
		path = append(path, d)
	}
	if len(path) == 1 && path[0].Index != nil && p.tok.key != '=' {
		p.extension(path[0].Span, "a designator without '=' is an extension")
	} else if path != nil {
		p.expect('=')
	}
	return path
}
