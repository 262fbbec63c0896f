package syntax

import (
	"strconv"
	"strings"
)

// A context holds tokens that are to be read before the file's. One without a
// macro is an argument or a directive's line, past whose end nothing is read.
type context struct {
	tokens []token
	i      int
	macro  *macro
}

func (p *preprocessor) buffer() []token {
	n := len(p.spare)
	if n == 0 {
		return make([]token, 0, 16)
	}
	b := p.spare[n-1]
	p.spare = p.spare[:n-1]
	return b[:0]
}

// pending drops the expansions that have been read, and returns the context
// from which the next token comes, or nil for the file.
func (p *preprocessor) pending() *context {
	for n := len(p.contexts); n > 0; n-- {
		c := &p.contexts[n-1]
		if c.i < len(c.tokens) || c.macro == nil {
			return c
		}
		c.macro.busy = false
		p.spare = append(p.spare, c.tokens)
		p.contexts = p.contexts[:n-1]
	}
	return nil
}

// takeBundled returns the next token or bundle, unexpanded.
func (p *preprocessor) takeBundled() token {
	c := p.pending()
	switch {
	case c == nil:
		return p.fileToken()
	case c.i == len(c.tokens):
		return token{word: endWord, pos: p.use.Start}
	}
	t := c.tokens[c.i]
	c.i++
	if t.macro != nil && t.macro.busy {
		t.flags |= painted
	}
	return t
}

func (p *preprocessor) parenthesisFollows() bool {
	if c := p.pending(); c != nil {
		return c.i < len(c.tokens) && opens(c.tokens[c.i])
	}
	l := p.lexers[len(p.lexers)-1]
	return p.skipSpace(l, false) && l.text[l.i] == '('
}

// spend counts work against the limits on expansion.
func (p *preprocessor) spend(tokens int) {
	p.work += tokens
	if p.work-p.useWork > maxUseTokens {
		p.limit(p.use.Span, "expanding '%s' passes the limit of %d tokens for one use of a macro", p.use.name, maxUseTokens)
	}
	if most := maxMacroTokens + tokensPerByte*min(p.bytes, maxFileSize); p.work > most {
		p.limit(p.use.Span, "expanding macros passes the limit of %d tokens in all", most)
	}
}

// expand pushes the expansion of the macro that t names, if it is to have one.
func (p *preprocessor) expand(t *token) bool {
	m := t.macro
	if m.unread != "" {
		if t.text == "NULL" && p.config.LanguageVersion() < 200 {
			p.extension(t.span(), "NULL is standard only from OpenCL C 2.0")
		}
		*m = *p.definition(&lexer{text: m.unread})
	}
	var out []token
	switch {
	case m.special == standardMacro:
		t.flags |= standard
		return false
	case m.special == queryMacro || m.special == opaqueMacro || t.flags&painted != 0:
		return false
	case (m.function || m.special == pragmaMacro) && !p.parenthesisFollows():
		return false
	case m.special != 0:
		out = p.expandSpecial(*t)
	default:
		args := p.arguments(*t)
		out = p.substitute(m, &args)
		if m.function {
			p.spare = append(p.spare, args.raw, args.expanded)
		}
	}
	if len(out) > 0 {
		out[0].flags = out[0].flags&^spaced | t.flags&spaced
	}
	m.busy = true
	p.contexts = append(p.contexts, context{tokens: out, macro: m})
	return true
}

func (p *preprocessor) expandSpecial(t token) []token {
	l := p.lexers[len(p.lexers)-1]
	p.spend(1)
	switch t.macro.special {
	case lineMacro:
		t.word = p.intern(NumberToken, strconv.Itoa(l.lineNumber()))
	case fileMacro:
		p.dependsOnCompiler(t)
		t.word = p.intern(StringToken, quote(l.file.name))
	case counterMacro:
		p.extension(t.span(), "__COUNTER__ is an extension")
		t.word = p.intern(NumberToken, strconv.Itoa(p.counter))
		p.counter++
	default:
		p.collecting++
		_, operand := p.take(), p.takeExpanded()
		if operand.kind != StringToken || p.take().key != ')' {
			p.fail(t.span(), "_Pragma takes one string in parentheses")
		}
		p.collecting--
		p.spend(len(operand.text))
		text := unquoter.Replace(operand.text[1 : len(operand.text)-1])
		if t = p.pragma(p.restOfLine(&lexer{text: text}), t.span()); t.word == nil {
			return p.buffer()
		}
	}
	return append(p.buffer(), t)
}

var unquoter = strings.NewReplacer(`\\`, `\`, `\"`, `"`)

// takeExpanded returns the next token that expansion leaves.
func (p *preprocessor) takeExpanded() token {
	t := p.takeExpandedOrInert()
	for p.unpack(t) {
		t = p.takeExpandedOrInert()
	}
	return t
}

// takeExpandedOrInert is takeExpanded, but leaves inert bundles whole.
func (p *preprocessor) takeExpandedOrInert() token {
	if p.depth++; p.depth > maxMacroDepth {
		p.limit(p.use.Span, "macros nest deeper than the limit of %d", maxMacroDepth)
	}
	t := p.takeBundled()
	for t.macro != nil && p.expand(&t) || t.bundle != nil && !t.bundle.inert && p.unpack(t) {
		t = p.takeBundled()
	}
	p.depth--
	return t
}

// expandAll appends the full expansion of tokens to out.
func (p *preprocessor) expandAll(out, tokens []token) []token {
	return append(out, p.unbundled(p.expandBundled(nil, tokens))...)
}

// expandBundled is expandAll, but leaves inert bundles whole.
func (p *preprocessor) expandBundled(out, tokens []token) []token {
	p.contexts = append(p.contexts, context{tokens: tokens})
	for t := p.takeExpandedOrInert(); t.kind != endToken; t = p.takeExpandedOrInert() {
		out = append(out, t)
	}
	p.contexts = p.contexts[:len(p.contexts)-1]
	return out
}

// arguments holds those of one use, as written and, once needed, expanded.
type arguments struct {
	raw, expanded []token
	bounds        []argumentBounds
}

type argumentBounds struct {
	start, end       int32
	expStart, expEnd int32
	done             bool
}

func (p *preprocessor) arguments(name token) arguments {
	m := name.macro
	if !m.function {
		return arguments{}
	}
	a := arguments{raw: p.buffer(), expanded: p.buffer(), bounds: make([]argumentBounds, 0, max(m.params, 1))}
	p.collecting++
	p.take()
	opened := make([]int, 0, 8) // where each open parenthesis is in raw
	for start, closed := 0, false; !closed; {
		t, depth := p.takeBundled(), len(opened)
		closed = depth == 0 && t.key == ')'
		switch {
		case t.kind == endToken:
			p.fail(name.span(), "the arguments of the macro '%s' have no closing ')'", name.text)
		case closed, depth == 0 && t.key == ',' && (!m.variadic || len(a.bounds) < m.params-1):
			a.bounds = append(a.bounds, argumentBounds{start: int32(start), end: int32(len(a.raw))})
			start = len(a.raw)
		case t.key == ')':
			a.raw, opened = bundled(append(a.raw, t), opened[depth-1], false), opened[:depth-1]
		case t.key == '(':
			a.raw, opened = append(a.raw, t), append(opened, len(a.raw))
		default:
			a.raw = append(a.raw, t)
		}
	}
	p.collecting--
	p.spend(len(a.raw) + len(a.bounds))
	if m.variadic && len(a.bounds) == m.params-1 {
		a.bounds = append(a.bounds, argumentBounds{})
	}
	if len(a.bounds) != max(m.params, 1) || m.params == 0 && len(a.raw) > 0 {
		p.fail(name.span(), "wrong number of arguments: the macro '%s' takes %d, not %d", name.text, m.params, len(a.bounds))
	}
	return a
}

func (p *preprocessor) argument(a *arguments, index int32, raw bool) []token {
	b := &a.bounds[index]
	if raw {
		return p.unbundled(a.raw[b.start:b.end])
	}
	if !b.done {
		b.done, b.expStart = true, int32(len(a.expanded))
		a.expanded = bundled(p.expandBundled(a.expanded, a.raw[b.start:b.end]), int(b.expStart), true)
		b.expEnd = int32(len(a.expanded))
	}
	return a.expanded[b.expStart:b.expEnd]
}

// substitute returns m's body with the arguments put in and # and ## done.
func (p *preprocessor) substitute(m *macro, args *arguments) []token {
	out := p.buffer()
	operand := 0 // where the left operand of a coming ## starts in out
	p.spend(1)
	for i := range m.body {
		b := &m.body[i]
		piece := []token{b.token}
		if b.stringify {
			piece[0].word = p.stringify(p.argument(args, b.param-1, true))
		} else if b.param != 0 {
			piece = p.argument(args, b.param-1, b.paste || i+1 < len(m.body) && m.body[i+1].paste)
		}
		p.spend(weight(piece))
		last := len(out) - 1
		if !b.paste {
			operand = len(out)
		}
		switch joins := last >= operand; {
		case joins && m.variadic && int(b.param) == m.params && out[last].key == ',':
			if out = append(out, piece...); len(piece) == 0 {
				out = out[:last]
			}
		case len(piece) == 0:
		case joins:
			out[last] = p.paste(out[last], piece[0], b.pos)
			out = append(out, piece[1:]...)
		default:
			out = append(out, piece...)
			out[last+1].flags = out[last+1].flags&^spaced | b.flags&spaced
		}
	}
	return out
}

// weight is what tokens count against the limits: a long one counts as several.
func weight(tokens []token) int {
	n := max(len(tokens), 1)
	for _, t := range tokens {
		n += len(t.text) / 32
	}
	return n
}

func (p *preprocessor) stringify(tokens []token) *word {
	var b strings.Builder
	b.WriteByte('"')
	for i, t := range tokens {
		if i > 0 && t.flags&spaced != 0 {
			b.WriteByte(' ')
		}
		if t.kind == StringToken || t.kind == CharToken {
			b.WriteString(quoter.Replace(t.text))
		} else {
			b.WriteString(t.text)
		}
	}
	b.WriteByte('"')
	p.spend(weight(tokens))
	if kind, size := scan(b.String()); kind != StringToken || size != b.Len() {
		p.refuse(p.use.Span, "'#' does not give a valid string here")
	}
	return p.intern(StringToken, b.String())
}

func (p *preprocessor) paste(a, b token, at Pos) token {
	text := a.text + b.text
	p.spend(len(text) / 8)
	kind, size := scan(text)
	if size != len(text) || kind == CommentToken || a.kind == pragmaToken || b.kind == pragmaToken {
		p.refuse(p.use.Span, "pasting '%.40s' and '%.40s' does not give one token", printable(a.text), printable(b.text))
	}
	return token{word: p.intern(kind, text), pos: at, flags: a.flags & spaced}
}
