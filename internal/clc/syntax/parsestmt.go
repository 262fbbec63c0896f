package syntax

import (
	"slices"
	"strings"
)

func (p *parser) atLoop() bool {
	return p.tok.key == keyFor || p.tok.key == keyWhile || p.tok.key == keyDo
}

// placePragmas appends the waiting pragmas to a list, but leaves a coming loop its own.
func (p *parser) placePragmas(list []Stmt) []Stmt {
	kept := p.pragmas[:0]
	for _, pragma := range p.pragmas {
		switch first, _, _ := strings.Cut(pragma.Text, " "); {
		case !isStandardPragma(pragma) && (p.atLoop() || p.tok.key == keyAttribute && first == "unroll"):
			kept = append(kept, pragma)
		case first == "unroll" || first == "nounroll" || strings.HasPrefix(pragma.Text, "clang loop"):
			p.refuse(pragma.Span, "a loop must follow this #pragma")
		default:
			list = append(list, pragma)
		}
	}
	p.pragmas = kept
	return list
}

func isStandardPragma(pragma *Pragma) bool {
	return strings.HasPrefix(pragma.Text, "OPENCL") || strings.HasPrefix(pragma.Text, "STDC")
}

// loopHints takes the waiting pragmas that belong to the loop at hand.
func (p *parser) loopHints(attrs []*Attr) []Node {
	var hints []Node
	p.pragmas = slices.DeleteFunc(p.pragmas, func(pragma *Pragma) bool {
		if !isStandardPragma(pragma) {
			hints = append(hints, pragma)
		}
		return !isStandardPragma(pragma)
	})
	for _, a := range attrs {
		hints = append(hints, a)
	}
	return hints
}

func (p *parser) block() *Block {
	b := &Block{}
	open := p.tok
	p.expect('{')
	scope := p.openScope()
	for {
		b.List = p.placePragmas(b.List)
		if p.tok.key == '}' {
			break
		}
		if p.tok.kind == endToken {
			p.fail(open.span(), "this '{' has no closing '}'")
		}
		if !p.got(';') {
			b.List = append(b.List, p.recovering(false))
		}
	}
	p.closeScope(scope)
	p.advance()
	b.Span = p.since(open.pos)
	return b
}

// statement reads one, or a declaration if it stands in a list.
func (p *parser) statement(inList bool) Stmt {
	p.enter()
	start := p.tok.pos
	if len(p.pragmas) > 0 && p.pragmas[0].Start != 0 && p.atLoop() && !isStandardPragma(p.pragmas[0]) {
		start = p.pragmas[0].Start
	}
	attrs := p.attributes(nil)
	var s Stmt
	switch {
	case p.atLoop():
		s = p.loop(p.loopHints(attrs))
	case isIdentifier(p.tok) && p.peek().key == ':':
		label := p.identifier().text
		p.advance()
		p.attributes(nil)
		s = &Labeled{Label: label, Body: p.labeled()}
	case p.atDeclaration():
		if !inList {
			p.fail(p.tok.span(), "a declaration cannot stand here without braces around it")
		}
		s = p.declaration(start, attrs, false)
	default:
		if attrs != nil {
			p.strayAttribute(attrs[0])
		}
		s = p.plainStatement()
	}
	*s.Where() = p.since(start)
	p.leave()
	return s
}

func (p *parser) strayAttribute(a *Attr) {
	switch a.Name {
	case "fallthrough":
		p.extension(a.Span, "the attribute 'fallthrough' is an extension")
	case "opencl_unroll_hint":
		p.refuse(a.Span, "a loop must follow this attribute")
	default:
		p.unsupported(a.Span, "this attribute on a statement")
	}
}

// labeled reads the statement after a label.
func (p *parser) labeled() Stmt {
	if p.tok.key == '}' || p.atDeclaration() && p.tok.key != keyAttribute && p.peek().key != ':' {
		p.raise(&Error{Span: p.tok.span(), Msg: "a statement must follow a label", Hint: "Put ';' after the label."})
	}
	return p.statement(false)
}

func (p *parser) plainStatement() Stmt {
	switch p.tok.key {
	case '{':
		return p.block()
	case keyIf:
		s := &If{Cond: p.head(), Then: p.statement(false)}
		if p.got(keyElse) {
			s.Else = p.statement(false)
		}
		return s
	case keySwitch:
		return &Switch{Tag: p.head(), Body: p.statement(false)}
	case keyCase, keyDefault:
		return p.caseStatement()
	}
	s := p.simpleStatement()
	p.expect(';')
	return s
}

// simpleStatement reads one that ends in a semicolon, up to that.
func (p *parser) simpleStatement() Stmt {
	switch {
	case p.tok.key == ';':
		return &Block{}
	case p.got(keyBreak):
		return &Break{}
	case p.got(keyContinue):
		return &Continue{}
	case p.got(keyGoto):
		return &Goto{Label: p.identifier().text}
	case p.got(keyReturn):
		return &Return{X: p.optionalExpr(';')}
	default:
		return &ExprStmt{X: p.expression()}
	}
}

func (p *parser) optionalExpr(end key) Expr {
	if p.tok.key == end {
		return nil
	}
	return p.expression()
}

// head passes a keyword and reads the expression in parentheses after it.
func (p *parser) head() Expr {
	p.advance()
	p.expect('(')
	x := p.expression()
	p.expect(')')
	return x
}

func (p *parser) caseStatement() Stmt {
	s := &Case{}
	if p.advance().key == keyCase {
		s.Value = p.operand(precCond)
		if p.got(keyEllipsis) {
			s.Last = p.operand(precCond)
		}
	}
	p.expect(':')
	s.Body = p.labeled()
	return s
}

func (p *parser) loop(hints []Node) Stmt {
	switch p.tok.key {
	case keyWhile:
		return &While{Hints: hints, Cond: p.head(), Body: p.statement(false)}
	case keyFor:
		return p.forLoop(hints)
	}
	p.advance()
	s := &While{Hints: hints, Do: true, Body: p.statement(false)}
	if p.tok.key != keyWhile {
		p.unexpected(p.tok, "'while'")
	}
	s.Cond = p.head()
	p.expect(';')
	return s
}

func (p *parser) forLoop(hints []Node) Stmt {
	s := &For{Hints: hints}
	p.advance()
	p.expect('(')
	scope := p.openScope()
	if start := p.tok.pos; p.atDeclaration() {
		s.Init = p.declaration(start, nil, false)
	} else if !p.got(';') {
		s.Init = &ExprStmt{X: p.expression()}
		p.expect(';')
		*s.Init.Where() = p.since(start)
	}
	s.Cond = p.optionalExpr(';')
	p.expect(';')
	s.Post = p.optionalExpr(')')
	p.expect(')')
	s.Body = p.statement(false)
	p.closeScope(scope)
	return s
}
