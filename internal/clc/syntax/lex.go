package syntax

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A lexer reads one inclusion of one file.
type lexer struct {
	file *source // nil for a predefined macro, whose tokens are nowhere
	text string  // with line splices and trigraphs resolved
	i    int
	// gaps lists, from the next one on, where bytes were taken out to make text.
	gaps    []gap
	removed int   // how many were, before those
	flags   uint8 // for the next token
	conds   []condition
	// line is the value of __LINE__ at the offset counted of the file.
	line, counted int
}

type gap struct{ at, size int }

func newLexer(f *source) *lexer {
	l := &lexer{file: f, flags: lineHead, line: 1}
	l.text, l.gaps = splice(f.text)
	l.i = len(l.text) - len(strings.TrimPrefix(l.text, "\uFEFF"))
	return l
}

// splice resolves trigraphs and joins the lines that end in a backslash.
func splice(text string) (string, []gap) {
	if !strings.Contains(text, `\`) && !strings.Contains(text, "??") {
		return text, nil
	}
	var gaps []gap
	var b strings.Builder
	b.Grow(len(text))
	for {
		i := strings.IndexAny(text, `\?`)
		if i < 0 {
			b.WriteString(text)
			return b.String(), gaps
		}
		b.WriteString(text[:i])
		text = text[i:]
		c, size := text[0], 1
		if len(text) > 2 && text[:2] == "??" {
			if k := strings.IndexByte(`=/'()!<>-`, text[2]); k >= 0 {
				c, size = `#\^[]|{}~`[k], 3
			}
		}
		removed := size - 1
		if n := lineEndLength(text[size:]); c == '\\' && n > 0 {
			size += n
			removed = size
		} else {
			b.WriteByte(c)
		}
		if text = text[size:]; removed > 0 {
			gaps = append(gaps, gap{b.Len(), removed})
		}
	}
}

// lineEndLength measures the blanks and line ending at the start of s, if that is what is there.
func lineEndLength(s string) int {
	i := 0
	for i < len(s) && classes[s[i]]&blank != 0 {
		i++
	}
	switch {
	case strings.HasPrefix(s[i:], "\r\n"):
		return i + 2
	case i < len(s) && classes[s[i]]&newline != 0:
		return i + 1
	default:
		return 0
	}
}

// pos gives the position of an offset in text. Offsets must not go backward.
func (l *lexer) pos(i int) Pos {
	if l.file == nil {
		return 0
	}
	for len(l.gaps) > 0 && l.gaps[0].at <= i {
		l.removed += l.gaps[0].size
		l.gaps = l.gaps[1:]
	}
	return l.file.base + Pos(i+l.removed)
}

func (l *lexer) lineNumber() int {
	offset := int(l.pos(l.i) - l.file.base)
	l.line += countLines(l.file.text[l.counted:offset])
	l.counted = offset
	return l.line
}

// skipSpace passes white space and comments, but no line ending if inLine is
// set. It reports whether a token comes next.
func (p *preprocessor) skipSpace(l *lexer, inLine bool) bool {
	for l.i < len(l.text) {
		rest := l.text[l.i:]
		switch class := classes[rest[0]]; {
		case class&blank != 0:
			l.i++
		case class&newline != 0 && inLine:
			return false
		case class&newline != 0:
			l.i++
			l.flags |= lineHead
		case rest[0] == '/' && len(rest) > 1 && (rest[1] == '/' || rest[1] == '*'):
			_, size := scan(rest)
			if rest[1] == '*' && (size < 4 || !strings.HasSuffix(rest[:size], "*/")) {
				p.fail(Span{l.pos(l.i), l.pos(l.i) + 2}, "this comment never ends")
			}
			l.i += size
		default:
			return true
		}
		l.flags |= spaced
	}
	return false
}

// lex reads the token that skipSpace found.
func (p *preprocessor) lex(l *lexer) token {
	kind, size := scan(l.text[l.i:])
	text := l.text[l.i : l.i+size]
	t := token{pos: l.pos(l.i), flags: l.flags}
	if kind == PunctToken && size == 1 {
		t.word = singles[text[0]]
	} else {
		t.word = p.intern(kind, text)
	}
	l.i += size
	l.flags = 0
	if len(l.gaps) > 0 && l.gaps[0].at < l.i {
		t.removed = uint16(min(int(l.pos(l.i-1)-t.pos)+1-size, math.MaxUint16))
	}
	return t
}

// lineToken reads the next token of a directive.
func (p *preprocessor) lineToken(l *lexer) token {
	if !p.skipSpace(l, true) {
		return token{word: endWord, pos: l.pos(l.i)}
	}
	return p.lex(l)
}

func (p *preprocessor) restOfLine(l *lexer) []token {
	var tokens []token
	for p.skipSpace(l, true) {
		tokens = append(tokens, p.lex(l))
	}
	return tokens
}

func (p *preprocessor) skipLine(l *lexer) {
	for p.skipSpace(l, true) {
		_, size := scan(l.text[l.i:])
		l.i += size
	}
}

func (p *preprocessor) intern(kind TokenKind, text string) *word {
	if kind == PunctToken {
		return punctuators[text]
	}
	w := p.words[text]
	if w != nil {
		return w
	}
	w = p.wordSlab.next()
	w.text, w.kind = text, kind
	p.words[text] = w
	if kind == WordToken {
		w.key, w.macro, w.meaning = keywords[text], p.predefinedMacro(text), p.builtinMeaning(text)
	}
	return w
}

// A slab hands out zero values that it allocates many at a time.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) next() *T {
	if len(s.free) == 0 {
		s.size = min(2*s.size+4, 128)
		s.free = make([]T, s.size)
	}
	v := &s.free[0]
	s.free = s.free[1:]
	return v
}

// lookalikes are the characters that word processors and web pages put in the
// place of ASCII. Those up to U+00FF are also found as single bytes.
var lookalikes = []struct{ chars, name, ascii string }{
	{"\u00a0\u202f\u2007", "non-breaking space", "an ordinary space"},
	{"\u2002\u2003\u2009\u3000", "typographic space", "an ordinary space"},
	{"\u200b\u200c\u200d\u2060\ufeff", "zero-width character", "nothing"},
	{"\u201c\u201d\u201e\u0093\u0094", "curly quote", `a straight quote (")`},
	{"\u2018\u2019\u0091\u0092", "curly quote", "a straight quote (')"},
	{"\u2010\u2011\u2013\u2014\u2212\u0096\u0097", "typographic dash", "a minus sign (-)"},
	{"\u00d7", "multiplication sign", "an asterisk (*)"},
	{"\u037e\uff1b", "look-alike of a semicolon", "a semicolon (;)"},
}

// failStray reports a token of the kind OtherToken.
func (p *preprocessor) failStray(t token) {
	r, size := utf8.DecodeRuneInString(t.text)
	code := fmt.Sprintf("U+%04X", r)
	if r == utf8.RuneError && size == 1 {
		r, code = rune(t.text[0]), fmt.Sprintf("byte 0x%02X", t.text[0])
	}
	if r == '"' || r == '\'' {
		hint := ""
		if strings.ContainsAny(t.text, "\u201c\u201d\u2018\u2019") {
			hint = "Replace the curly quote on this line with a straight one."
		}
		p.raise(&Error{Span: t.span(), Msg: fmt.Sprintf("missing closing %c", r), Hint: hint})
	}
	for _, l := range lookalikes {
		if strings.ContainsRune(l.chars, r) {
			p.raise(&Error{
				Span: t.span(), Msg: fmt.Sprintf("%s (%s) in the program", l.name, code),
				Hint: "It may have come with text copied from a web page. Replace it with " + l.ascii + ".",
			})
		}
	}
	if r < utf8.RuneSelf && unicode.IsPrint(r) {
		code = "'" + t.text + "'"
	}
	// A backslash may begin a universal character name, and a mark or digit may go on an identifier.
	foreign := unicode.IsMark(r) || unicode.IsNumber(r) || r == '\\' && p.beginsUniversalName(t)
	p.raise(&Error{Span: t.span(), Msg: "stray " + code + " in the program", Unsupported: foreign})
}

func (p *preprocessor) beginsUniversalName(t token) bool {
	f, offset := p.sources.locate(t.pos)
	return f != nil && (strings.HasPrefix(f.text[offset:], `\u`) || strings.HasPrefix(f.text[offset:], `\U`))
}
