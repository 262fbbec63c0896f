package syntax

import (
	"strings"
	"unicode/utf8"
)

// portableNesting is a little under the depth of brackets at which Clang gives up.
const portableNesting = 250

type parser struct {
	preprocessor
	tok     token
	ahead   token // the one after tok, if it has been looked at
	prevEnd Pos
	tokens  int
	pragmas []*Pragma // passed, and not yet put in the tree

	errors   []*Error // those that the parser went on after
	reading  bool     // the preprocessor is at work, and there is no going on after its errors
	brackets brackets

	shadowed  []shadow // the meanings to restore as scopes end
	nesting   int
	operators int // in the outermost expression
	inExpr    int
	exprs     []Expr // lists in the making, the innermost last

	names    slab[Name]
	literals slab[Literal]
	binaries slab[Binary]
	indexes  slab[Index]
	members  slab[Member]
	assigns  slab[Assign]
	calls    slab[Call]
}

type shadow struct {
	word    *word
	meaning meaning
}

// Parse preprocesses and parses a program. The path names it in messages and
// anchors its includes. An error is an *Error.
func Parse(path, text string, c *Config) (*File, error) {
	p := &parser{}
	var f *File
	fatal := Try(func() {
		p.start(path, text, c)
		f = p.file()
	})
	switch {
	case len(p.errors) == 0 && fatal == nil:
		return f, nil
	case len(p.errors) == 0:
		return nil, fatal
	case fatal != nil:
		return nil, p.errors[0] // the parser lost its way, so the rest may follow from the first
	}
	e := Join(p.errors)
	e.Partial = f
	return nil, e
}

func (p *parser) file() *File {
	p.tok = p.read()
	f := &File{Sources: p.sources}
	f.Start = p.tok.pos
	if p.tok.text == "R" && strings.HasPrefix(p.lexers[0].text[p.lexers[0].i:], `"`) {
		p.raise(&Error{Span: p.tok.span(), Msg: "this is a C++ raw string, and so a part of a host program", Unsupported: true,
			Hint: "Check the text that the program builds: clfuzz capture saves it."})
	}
	for {
		f.Decls = p.placePragmas(f.Decls)
		if p.tok.kind == endToken {
			break
		}
		if p.got(';') {
			p.extension(Span{p.prevEnd - 1, p.prevEnd}, "an extra ';' stands outside a function")
		} else {
			f.Decls = append(f.Decls, p.recovering(true))
		}
	}
	f.End, f.Unportable, f.Unmodelled = p.prevEnd, p.unportable, p.unmodelled
	f.VendorExtension = p.vendorExtension
	return f
}

// read returns the next token that the grammar knows of, setting pragmas aside.
func (p *parser) read() token {
	p.reading = true
	for {
		switch t := p.next(); {
		case t.kind == pragmaToken:
			p.pragmas = append(p.pragmas, &Pragma{stmt{t.span()}, t.text})
		case t.kind == OtherToken:
			p.failStray(t)
		case t.key == keyExtension:
			p.extension(t.span(), "__extension__ is an extension")
		default:
			if p.tokens++; p.tokens > maxTokens {
				p.limit(t.span(), "the program has more tokens than the limit of %d", maxTokens)
			}
			p.reading = false
			return t
		}
	}
}

// advance returns the current token and moves to the next.
func (p *parser) advance() token {
	t := p.tok
	p.prevEnd = t.span().End
	p.brackets.pass(t)
	if len(p.pragmas) > 0 && p.ahead.word == nil {
		p.extension(p.pragmas[0].Span, "the #pragma stands within a declaration or a statement")
	}
	if p.ahead.word != nil {
		p.tok, p.ahead = p.ahead, token{}
	} else {
		p.tok = p.read()
	}
	return t
}

func (p *parser) peek() token {
	if p.ahead.word == nil {
		p.ahead = p.read()
	}
	return p.ahead
}

func (p *parser) got(k key) bool {
	if p.tok.key != k {
		return false
	}
	p.advance()
	return true
}

// expect passes a punctuator of one byte.
func (p *parser) expect(k key) {
	if p.got(k) {
		return
	}
	want := "'" + string(rune(k)) + "'"
	if k == ';' && p.tok.flags&lineHead != 0 && !mayBeKeyword(p.tok) {
		end := p.sources.visible(p.prevEnd).End
		p.fail(Span{end, end}, "expected %s here", want)
	}
	p.unexpected(p.tok, want)
}

func isIdentifier(t token) bool { return t.kind == WordToken && t.key == 0 && t.flags&standard == 0 }

func (p *parser) identifier() token {
	if !isIdentifier(p.tok) {
		p.unexpected(p.tok, "a name")
	}
	if strings.ContainsFunc(p.tok.text, func(r rune) bool { return r == '$' || r >= utf8.RuneSelf }) {
		p.extension(p.tok.span(), "'"+p.tok.text+"' has a character that not every compiler takes in a name")
	}
	return p.advance()
}

// since is the span from start to the last token passed.
func (p *parser) since(start Pos) Span { return Span{start, p.prevEnd} }

func (p *parser) enter() {
	if p.nesting++; p.nesting > maxNesting {
		p.limit(p.tok.span(), "the program nests deeper than the limit of %d", maxNesting)
	} else if p.nesting > portableNesting {
		p.extension(p.tok.span(), "the program nests deeper than some compilers allow")
	}
}

func (p *parser) leave() { p.nesting-- }

// declare gives a name its meaning until the scope ends.
func (p *parser) declare(name string, m meaning) {
	if w := p.words[name]; w != nil && w.meaning != m {
		p.shadowed = append(p.shadowed, shadow{w, w.meaning})
		w.meaning = m
	}
}

// openScope returns what closeScope takes.
func (p *parser) openScope() int { return len(p.shadowed) }

func (p *parser) closeScope(mark int) {
	for i := len(p.shadowed) - 1; i >= mark; i-- {
		p.shadowed[i].word.meaning = p.shadowed[i].meaning
	}
	p.shadowed = p.shadowed[:mark]
}
