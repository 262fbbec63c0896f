package syntax

// brackets counts those that are open.
type brackets struct{ braces, parens int }

func (b *brackets) pass(t token) {
	switch t.key {
	case '{':
		b.braces++
	case '}':
		b.braces--
	case '(':
		b.parens++
	case ')':
		b.parens--
	}
}

// recovering reads one item of a file or a block. After an error it notes
// that, passes the rest of the item, and returns a Broken in its place.
func (p *parser) recovering(fileScope bool) (s Stmt) {
	first, open, scope := p.tok, p.brackets, p.openScope()
	nesting, inExpr, exprs := p.nesting, p.inExpr, len(p.exprs)
	declares := fileScope || p.atDeclaration()
	e := Try(func() {
		if fileScope {
			s = p.declaration(first.pos, nil, true)
		} else {
			s = p.statement(true)
		}
	})
	if e == nil {
		return s
	}
	if p.reading || e.Unsupported || p.tok.kind == endToken || len(p.errors) == MaxErrors || p.tok.pos == first.pos && first.key == '}' {
		panic(e)
	}
	p.errors = append(p.errors, e)
	p.nesting, p.inExpr, p.exprs = nesting, inExpr, p.exprs[:exprs]
	p.closeScope(scope)
	lacksOnlyItsEnd := e.Start == e.End && p.tok.flags&lineHead != 0 && p.tok.pos != first.pos && p.brackets == open
	if !lacksOnlyItsEnd {
		p.passItem(open, fileScope)
	}
	p.brackets.parens, p.pragmas = open.parens, nil
	broken := &Broken{stmt: stmt{p.since(first.pos)}}
	if text, ok := p.sources.Between(broken.Start, broken.End); ok && declares {
		broken.Declares = p.declaredIn(text, first.text == "typedef")
	}
	return broken
}

// passItem moves past the ';' or '}' that ends the item which began with so many brackets open.
func (p *parser) passItem(open brackets, fileScope bool) {
	for p.tok.kind != endToken && (p.tok.key != '}' || p.brackets.braces > open.braces) {
		t := p.advance()
		if p.brackets.braces > open.braces || p.tok.key == keyElse {
			continue
		}
		newLine := p.tok.flags&lineHead != 0
		if t.key == ';' && (p.brackets.parens <= open.parens || newLine) || t.key == '}' && p.tok.key != ';' && (newLine || !fileScope) {
			return
		}
	}
}

// declaredIn lists the names in the text of a broken declaration that have no meaning yet.
// The last one of a typedef is taken for a type, so that its uses parse.
func (p *parser) declaredIn(text string, typedef bool) (names []string) {
	for t := range rawTokens(text) {
		if w := p.words[text[t.Start:t.End]]; w != nil && w.kind == WordToken && w.key == 0 && w.meaning == undeclared {
			names = append(names, w.text)
		}
	}
	if typedef && len(names) > 0 {
		p.declare(names[len(names)-1], typeName)
	}
	return names
}
