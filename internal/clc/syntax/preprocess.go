package syntax

import (
	"fmt"
	"strings"
)

// A preprocessor turns files into the tokens that the parser reads.
type preprocessor struct {
	config   *Config
	sources  *Sources
	words    map[string]*word
	wordSlab slab[word]

	lexers   []*lexer // the innermost inclusion last
	included map[string]*source
	once     map[*source]bool
	includes int
	bytes    int // in all inclusions

	contexts   []context
	unpacking  macro     // stands in the context of an unpacked bundle
	spare      [][]token // buffers to use again
	delivered  int       // how many of sources.expanded have been handed on
	use        macroUse  // the one being expanded
	lastEnd    Pos       // of the last token taken from a file
	collecting int       // how many macro uses are reading their arguments
	depth      int       // of arguments being expanded
	work       int       // tokens handled in all
	useWork    int       // what work was when use began
	counter    int

	unportable, unmodelled *Error
	// vendorExtension is the first that the program enables and that we do not know.
	vendorExtension string
}

// optionsFile is the name of the text that stands for the -D and -U options.
const optionsFile = "<build options>"

func (p *preprocessor) start(path, text string, c *Config) {
	p.config, p.sources = c, &Sources{}
	if len(text) > maxFileSize {
		p.limit(Span{}, "the file is larger than the limit of %d MiB", maxFileSize>>20)
	}
	p.words = make(map[string]*word, min(len(text)/24, 1<<12))
	main := p.sources.add(path, text)
	p.bytes = len(text)
	p.included = map[string]*source{path: main}
	p.lexers = append(p.lexers, newLexer(main))
	if len(c.Macros) > 0 {
		options := p.sources.add(optionsFile, optionText(c.Macros))
		options.options = true
		p.lexers = append(p.lexers, newLexer(options))
	}
}

func optionText(macros []string) string {
	var b strings.Builder
	for _, m := range macros {
		m = m[:lineLength(m)]
		name, value, valued := strings.Cut(m, "=")
		if !valued {
			value = "1"
		}
		if gone, ok := strings.CutPrefix(name, "-"); ok {
			fmt.Fprintf(&b, "#undef %s\n\n", gone)
		} else {
			fmt.Fprintf(&b, "#define %s %s\n\n", name, value) // the empty line absorbs a last backslash
		}
	}
	return b.String()
}

// Preprocess returns the program as one text without includes, macros or
// comments. It need not parse. The standard constants keep their names.
func Preprocess(path, text string, c *Config) (out string, err error) {
	if e := Try(func() {
		var p preprocessor
		p.start(path, text, c)
		out = p.text()
	}); e != nil {
		return "", e
	}
	return out, nil
}

func (p *preprocessor) text() string {
	var b strings.Builder
	var line []token
	for {
		t := p.next()
		if len(line) > 0 && (t.flags&lineHead != 0 || t.kind >= endToken) {
			spell(&b, line)
			b.WriteByte('\n')
			line = line[:0]
		}
		switch t.kind {
		case endToken:
			return b.String()
		case pragmaToken:
			b.WriteString("#pragma " + t.text + "\n")
		default:
			line = append(line, t)
		}
	}
}

// next returns the next token of the program.
func (p *preprocessor) next() token {
	for p.delivered == len(p.sources.expanded) {
		t := p.fileToken()
		if t.macro == nil {
			return t
		}
		p.use = macroUse{Span: t.span(), name: t.text, first: p.delivered}
		p.useWork = p.work
		if !p.expand(&t) {
			return t
		}
		p.finishUse(t)
	}
	t := p.sources.expanded[p.delivered]
	t.pos = expandedBase + 2*Pos(p.delivered)
	p.delivered++
	return t
}

// finishUse expands what an outermost macro use gave, and records the result.
func (p *preprocessor) finishUse(name token) {
	s := p.sources
	for p.pending() != nil {
		if t := p.take(); t.macro == nil || !p.expand(&t) {
			t.flags &^= lineHead
			s.expanded = append(s.expanded, t)
		}
	}
	if p.use.end = len(s.expanded); p.use.end > p.use.first {
		s.expanded[p.use.first].flags |= name.flags & lineHead
		p.use.End = p.lastEnd
		s.uses = append(s.uses, p.use)
	}
}

// fileToken returns the next token of the files, obeying the directives on the way.
func (p *preprocessor) fileToken() token {
	for {
		l := p.lexers[len(p.lexers)-1]
		if !p.skipSpace(l, false) {
			if n := len(l.conds); n > 0 {
				p.fail(l.conds[n-1].at, "this conditional has no #endif")
			}
			if len(p.lexers) == 1 || p.collecting > 0 {
				return token{word: endWord, pos: p.lastEnd}
			}
			p.lexers = p.lexers[:len(p.lexers)-1]
			continue
		}
		t := p.lex(l)
		if t.key == '#' && t.flags&lineHead != 0 {
			if t = p.directive(l, t); t.word == nil {
				continue
			}
		}
		p.lastEnd = t.span().End
		return t
	}
}

// raise ends the reading with e. A program that tests which compiler reads it
// may be valid for that compiler.
func (p *preprocessor) raise(e *Error) {
	e.Sources = p.sources
	panic(e.Doubt(p.unmodelled))
}

// fail reports a breach of the grammar or of a constraint.
func (p *preprocessor) fail(at Span, format string, args ...any) {
	p.raise(&Error{Span: at, Msg: fmt.Sprintf(format, args...), MustReject: true})
}

// refuse reports what is invalid, though a compiler may let it pass.
func (p *preprocessor) refuse(at Span, format string, args ...any) {
	p.raise(&Error{Span: at, Msg: fmt.Sprintf(format, args...)})
}

func (p *preprocessor) unsupported(at Span, what string) {
	p.limit(at, "clfuzz does not support %s", what)
}

func (p *preprocessor) limit(at Span, format string, args ...any) {
	p.raise(&Error{Span: at, Msg: fmt.Sprintf(format, args...), Unsupported: true})
}

// unexpected reports that t is not what the grammar wants.
func (p *preprocessor) unexpected(t token, want string) {
	switch {
	case t.kind == OtherToken:
		p.failStray(t)
	case mayBeKeyword(t):
		p.unsupported(t.span(), "'"+t.text+"'")
	case t.kind == endToken:
		p.fail(t.span(), "expected %s here", want)
	}
	p.fail(t.span(), "expected %s, found '%.40s'", want, printable(t.text))
}

// extension notes something that not every compiler takes.
func (p *preprocessor) extension(at Span, msg string) {
	if p.unportable == nil {
		p.unportable = &Error{Span: at, Sources: p.sources, Msg: msg}
	}
}

// unmodel notes something that changes the program and that the tree does not hold.
func (p *preprocessor) unmodel(at Span, msg string) {
	if p.unmodelled == nil {
		p.unmodelled = &Error{Span: at, Sources: p.sources, Msg: msg, Unsupported: true}
	}
}

// dependsOnCompiler notes a macro whose value is the compiler's own.
func (p *preprocessor) dependsOnCompiler(t token) {
	p.unmodel(t.span(), "the program depends on '"+t.text+"', which differs between compilers")
}
