package syntax

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func beginsType(t token) bool {
	return t.key >= keyStorage || t.meaning >= typeName && t.flags&standard == 0
}

func (p *parser) atDeclaration() bool {
	return beginsType(p.tok) || p.tok.key == keyAssert || p.atUnknownType()
}

// atUnknownType reports whether an undeclared name stands where only a type's can.
func (p *parser) atUnknownType() bool {
	return isIdentifier(p.tok) && p.tok.meaning == undeclared && p.peek().kind == WordToken &&
		(p.peek().key == 0 || p.peek().key >= keyStorage && p.peek().key != keyAttribute)
}

// declaration reads one, or at file scope a function's definition.
func (p *parser) declaration(start Pos, attrs []*Attr, fileScope bool) Stmt {
	if p.tok.key == keyAssert {
		return p.assertion()
	}
	d := &Decl{Spec: p.spec(attrs)}
	for more := p.tok.key != ';'; more; more = p.got(',') {
		decl := p.declarator(named)
		p.declare(decl.Name, p.meaningOf(d.Spec, decl))
		if isFunction(decl) && p.tok.key == '{' && fileScope && d.Decls == nil {
			return p.function(start, d.Spec, decl)
		}
		if p.got('=') {
			decl.Init = p.initializer()
			decl.End = p.prevEnd
		}
		d.Decls = append(d.Decls, decl)
	}
	p.expect(';')
	d.Span = p.since(start)
	return d
}

func (p *parser) assertion() *Decl {
	start := p.advance().pos
	p.expect('(')
	a := &Assert{Cond: p.operand(precCond)}
	if p.got(',') {
		if p.tok.kind != StringToken {
			p.unexpected(p.tok, "a string")
		}
		a.Message = p.stringLiteral().Text
	}
	p.expect(')')
	a.Span = p.since(start)
	p.expect(';')
	return &Decl{stmt: stmt{p.since(start)}, Spec: &Spec{Span: a.Span, Assert: a}}
}

func isFunction(d *Declarator) bool { return len(d.Derived) > 0 && d.Derived[0].Kind == types.Func }

func (p *parser) meaningOf(s *Spec, d *Declarator) meaning {
	switch {
	case s.Storage&Typedef == 0:
		return objectName
	case p.isVector(s, d):
		return vectorTypeName
	default:
		return typeName
	}
}

// isVector reports whether a parenthesis after the type opens a vector literal.
func (p *parser) isVector(s *Spec, d *Declarator) bool {
	if len(d.Derived) > 0 {
		return false
	}
	if t, ok := s.TypeOf.(*TypeName); ok {
		return p.isVector(t.Spec, t.Decl)
	}
	makesVector := func(a *Attr) bool { return a.Name == "ext_vector_type" }
	w := p.words[s.Name]
	return w != nil && w.meaning == vectorTypeName || s.TypeOf != nil ||
		slices.ContainsFunc(s.Attrs, makesVector) || slices.ContainsFunc(d.Attrs, makesVector)
}

func (p *parser) function(start Pos, s *Spec, d *Declarator) *Func {
	s.Attrs, d.Attrs = append(s.Attrs, d.Attrs...), nil
	scope := p.openScope()
	for _, param := range d.Derived[0].Params {
		p.declare(param.Decl.Name, objectName)
	}
	f := &Func{Spec: s, Decl: d, Body: p.block()}
	p.closeScope(scope)
	f.Span = p.since(start)
	return f
}

// naming says whether a declarator has a name.
type naming uint8

const (
	named naming = iota
	nameless
	maybeNamed
)

func (p *parser) typeName(n naming) *TypeName {
	start := p.tok.pos
	t := &TypeName{Spec: p.spec(nil), Decl: p.declarator(n)}
	t.Span = p.since(start)
	return t
}

func (p *parser) declarator(n naming) *Declarator {
	d := &Declarator{}
	start := p.tok.pos
	p.derive(d, n)
	d.Attrs = p.attributes(d.Attrs)
	if d.Span = p.since(start); p.tok.pos == start {
		d.Start = d.End
	}
	return d
}

// derive reads a declarator into d, whose parts come out innermost first.
func (p *parser) derive(d *Declarator, n naming) {
	p.enter()
	defer p.leave()
	d.Attrs = p.attributes(d.Attrs)
	switch {
	case p.tok.key == '*':
		pointer := &Derived{Kind: types.Pointer}
		start := p.advance().pos
		for p.qualifier(&pointer.Qual, &pointer.Space) || p.tok.key == keyAttribute {
			d.Attrs = p.attributes(d.Attrs)
		}
		pointer.Span = p.since(start)
		p.derive(d, n)
		p.addDerived(d, pointer)
		return
	case p.tok.key == '^' && p.config.LanguageVersion() >= 200:
		p.unsupported(p.tok.span(), "blocks")
	case p.tok.key == '(' && (n == named || p.peek().key != ')' && !beginsType(p.peek())):
		p.advance()
		p.derive(d, n)
		p.expect(')')
	case n == named || n == maybeNamed && isIdentifier(p.tok):
		d.Name = p.identifier().text
	}
	for p.tok.key == '[' || p.tok.key == '(' {
		start := p.tok.pos
		part := p.suffix()
		part.Span = p.since(start)
		p.addDerived(d, part)
	}
}

func (p *parser) addDerived(d *Declarator, part *Derived) {
	if d.Derived = append(d.Derived, part); len(d.Derived) > maxDerived {
		p.limit(part.Span, "the declarator has more parts than the limit of %d", maxDerived)
	}
}

func (p *parser) suffix() *Derived {
	if p.advance().key == '(' {
		return p.parameterList()
	}
	d := &Derived{Kind: types.Array}
	for p.tok.key == keyQual || p.tok.text == "static" {
		if p.tok.key != keyQual {
			p.unmodel(p.tok.span(), "what 'static' promises of an array parameter is not modelled")
		}
		d.Qual |= qualWords[p.advance().text]
	}
	if p.tok.key != ']' {
		d.Len = p.operand(precAssign)
	}
	p.expect(']')
	return d
}

func (p *parser) parameterList() *Derived {
	d := &Derived{Kind: types.Func}
	if p.tok.text == "void" && p.peek().key == ')' {
		p.advance()
	}
	scope := p.openScope()
	for more := p.tok.key != ')'; more; more = p.got(',') {
		if d.Params != nil && p.got(keyEllipsis) {
			d.Variadic = true
			break
		}
		if d.Params == nil && isIdentifier(p.tok) && !beginsType(p.tok) {
			p.untypedParameter()
		} else if !beginsType(p.tok) && !isIdentifier(p.tok) && p.tok.key != '*' {
			p.unexpected(p.tok, "a parameter")
		}
		param := p.typeName(maybeNamed)
		p.declare(param.Decl.Name, objectName)
		d.Params = append(d.Params, param)
	}
	p.closeScope(scope)
	p.expect(')')
	return d
}

// untypedParameter reports a name that stands where the first parameter's type should.
func (p *parser) untypedParameter() {
	name := p.tok
	for isIdentifier(p.tok) && p.tok.meaning < typeName && (p.peek().key == ',' || p.peek().key == ')') {
		if p.advance(); p.advance().key == ')' && (p.tok.key == '{' || beginsType(p.tok)) {
			p.unsupported(name.span(), "old-style parameters, without types")
		}
	}
	p.unknownType(name)
}

// attributes appends the items of any __attribute__ lists that come next.
func (p *parser) attributes(list []*Attr) []*Attr {
	for p.got(keyAttribute) {
		p.expect('(')
		p.expect('(')
		for more := true; more; more = p.got(',') {
			if p.tok.kind == WordToken {
				list = append(list, p.attribute())
			}
		}
		p.expect(')')
		p.expect(')')
	}
	return list
}

func (p *parser) attribute() *Attr {
	name := p.advance()
	a := &Attr{Name: name.text}
	if len(a.Name) > len("____") && strings.HasPrefix(a.Name, "__") && strings.HasSuffix(a.Name, "__") {
		a.Name = a.Name[2 : len(a.Name)-2]
	}
	if p.got('(') {
		for more := p.tok.key != ')'; more; more = p.got(',') {
			if beginsType(p.tok) {
				a.Args = append(a.Args, p.typeName(nameless))
			} else {
				a.Args = append(a.Args, p.operand(precAssign))
			}
		}
		p.expect(')')
	}
	a.Span = p.since(name.pos)
	return a
}
