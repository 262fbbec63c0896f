package syntax

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// A condition is an #if that has not yet met its #endif.
type condition struct {
	at          Span
	taken, last bool  // a branch has been read; #else has been seen
	unset       *word // the first name that it tests and that is no macro
}

// directive obeys the line that hash begins. It returns a token only for a
// #pragma that outlives preprocessing.
func (p *preprocessor) directive(l *lexer, hash token) token {
	name := p.lineToken(l)
	at := Span{hash.pos, name.span().End}
	if p.collecting == 0 {
		p.use, p.useWork = macroUse{Span: at, name: "#" + name.text}, p.work
	} else {
		p.extension(at, "a directive stands among a macro's arguments")
	}
	switch name.text {
	case "":
	case "define":
		p.define(l)
	case "undef":
		p.macroName(l).macro = nil
	case "if", "ifdef", "ifndef", "elif", "else", "endif":
		p.conditional(l, name.text, at)
	case "include":
		p.include(l, at)
	case "pragma":
		tokens := p.restOfLine(l)
		return p.pragma(tokens, Span{hash.pos, l.pos(l.i)})
	case "error":
		p.errorDirective(l, at)
	case "warning", "ident":
		p.extension(at, "#"+name.text+" is an extension")
		p.skipLine(l)
	case "line":
		p.setLine(l, p.expandAll(nil, p.restOfLine(l)), at)
	case "include_next", "import", "embed", "assert", "unassert", "elifdef", "elifndef":
		p.unsupported(at, "#"+name.text)
	default:
		if name.kind != NumberToken {
			p.unexpected(name, "a preprocessing directive")
		}
		p.extension(at, "line markers are an extension")
		p.setLine(l, append([]token{name}, p.restOfLine(l)...), at)
	}
	p.endDirective(l)
	return token{}
}

// errorDirective fails, and blames the program only if its options and its device have no say in that.
func (p *preprocessor) errorDirective(l *lexer, at Span) {
	e := &Error{Span: at, Msg: fmt.Sprintf("#error %.200s", printable(spelling(p.restOfLine(l)))), MustReject: true}
	for _, c := range l.conds {
		switch {
		case c.unset == nil || c.unset.macro != nil: // or it is an include guard
		case strings.HasPrefix(c.unset.text, "cl_") || IsForeign(c.unset.text):
			e.Hint, e.Unsupported, e.MustReject = "The device does not define "+c.unset.text+".", true, false
		default:
			e.needsMacro(c.unset.text)
		}
	}
	p.raise(e)
}

func (p *preprocessor) endDirective(l *lexer) {
	if t := p.lineToken(l); t.kind != endToken {
		p.extension(t.span(), "extra tokens follow a directive")
		p.skipLine(l)
	}
}

func spelling(tokens []token) string {
	var b strings.Builder
	spell(&b, tokens)
	return b.String()
}

// setLine changes __LINE__ only: messages keep to the lines that the user sees.
func (p *preprocessor) setLine(l *lexer, tokens []token, at Span) {
	n, err := strconv.ParseUint(spelling(tokens[:min(len(tokens), 1)]), 10, 31)
	if err != nil || len(tokens) > 1 && tokens[1].kind != StringToken {
		p.refuse(at, "#line takes a number, and then perhaps a file's name")
	}
	l.lineNumber()
	l.line = int(n) - 1
}

// conditional obeys one of #if and its kin, and skips the lines that it rules out.
func (p *preprocessor) conditional(l *lexer, name string, at Span) {
	for !p.branch(l, name, at) {
		name, at = p.skipBranch(l)
	}
}

// branch reports whether the lines after a conditional directive are to be read.
func (p *preprocessor) branch(l *lexer, name string, at Span) bool {
	if strings.HasPrefix(name, "if") {
		l.conds = append(l.conds, condition{at: at})
	} else if len(l.conds) == 0 {
		p.fail(at, "#%s without #if", name)
	}
	c := &l.conds[len(l.conds)-1]
	switch {
	case name == "endif":
		l.conds = l.conds[:len(l.conds)-1]
		return true
	case c.last:
		p.fail(at, "#%s after #else", name)
	case c.taken:
		c.last = name == "else"
		return false
	case name == "else":
		c.taken, c.last = true, true
	case name == "if" || name == "elif":
		c.taken = p.evaluate(p.restOfLine(l), at)
	default:
		c.taken = p.isDefined(p.macroName(l)) == (name == "ifdef")
	}
	return c.taken
}

func (p *preprocessor) isDefined(name token) bool {
	if query := name.macro != nil && name.macro.special == queryMacro; query || name.macro == nil && mayBeCompilers(name.text) {
		if _, known := p.ask(name.text); !known && (query || compilerMacro.MatchString(name.text)) {
			p.dependsOnCompiler(name)
		}
	}
	if conds := p.lexers[len(p.lexers)-1].conds; name.macro == nil && len(conds) > 0 && conds[len(conds)-1].unset == nil {
		conds[len(conds)-1].unset = name.word
	}
	return name.macro != nil
}

// skipBranch passes lines up to the #elif, #else or #endif of the open conditional.
func (p *preprocessor) skipBranch(l *lexer) (string, Span) {
	for depth := 0; ; {
		p.skipLine(l)
		if !p.skipSpace(l, false) {
			p.fail(l.conds[len(l.conds)-1].at, "this conditional has no #endif")
		}
		if c := l.text[l.i]; c != '#' && c != '%' {
			continue
		}
		hash := p.lex(l)
		if hash.key != '#' {
			continue
		}
		switch name := p.lineToken(l); name.text {
		case "if", "ifdef", "ifndef":
			depth++
		case "elifdef", "elifndef":
			p.unsupported(name.span(), "#"+name.text)
		case "elif", "else", "endif":
			if depth == 0 {
				return name.text, Span{hash.pos, name.span().End}
			}
			if name.text == "endif" {
				depth--
			}
		}
	}
}

// pragma returns the token for a #pragma line, or none if it was the preprocessor's own.
func (p *preprocessor) pragma(tokens []token, at Span) token {
	if len(tokens) == 0 {
		return token{}
	}
	switch tokens[0].text {
	case "once":
		if p.once == nil {
			p.once = map[*source]bool{}
		}
		p.once[p.lexers[len(p.lexers)-1].file] = true
		return token{}
	case "push_macro", "pop_macro":
		p.unsupported(at, "#pragma "+tokens[0].text)
	case "OPENCL":
		if len(tokens) > 2 && tokens[len(tokens)-1].text == "enable" && p.vendorExtension == "" && p.config.IsVendors(tokens[2].text) {
			p.vendorExtension = tokens[2].text
		}
	case "STDC", "GCC":
	default:
		tokens = p.expandAll(tokens[:1:1], tokens[1:])
	}
	var words []string
	for _, t := range tokens {
		if t.kind == OtherToken && t.text[0] >= ' ' && t.text[0] <= '~' || t.kind == pragmaToken {
			return token{} // no compiler acts on it, and it could not be printed
		}
		if t.kind == OtherToken {
			p.failStray(t)
		}
		words = append(words, t.text)
	}
	w := &word{kind: pragmaToken, text: strings.Join(words, " ")}
	return token{word: w, pos: at.Start, flags: spaced, removed: uint16(min(at.End-at.Start, math.MaxUint16))}
}

func (p *preprocessor) include(l *lexer, at Span) {
	name, quoted := p.headerName(p.restOfLine(l), at)
	at.End = l.pos(l.i)
	f := p.findInclude(name, quoted, at)
	if f == nil {
		compilers := strings.HasPrefix(name, "opencl-c") || strings.HasPrefix(name, "std") || name == "ihc_apint.h"
		p.raise(&Error{
			Span: at, Msg: "cannot find the file '" + printable(name) + "'", Hint: "Name its directory with -I.",
			Unsupported: true, Missing: !compilers,
		})
	}
	p.includes++
	switch {
	case p.once[f]:
		return
	case p.collecting > 0:
		p.refuse(at, "#include cannot stand among a macro's arguments")
	case len(p.lexers) > maxIncludeDepth:
		p.limit(at, "#include nests deeper than the limit of %d", maxIncludeDepth)
	case p.includes > maxIncludes:
		p.limit(at, "#include is used more often than the limit of %d", maxIncludes)
	}
	p.lexers = append(p.lexers, newLexer(f))
}

func (p *preprocessor) countBytes(n int, at Span) {
	if p.bytes += n; p.bytes > maxTotalSize {
		p.limit(at, "the files pass the limit of %d MiB in all", maxTotalSize>>20)
	}
}

// headerName returns the file that tokens name, and whether it is in quotes.
func (p *preprocessor) headerName(tokens []token, at Span) (string, bool) {
	if len(tokens) > 0 && tokens[0].kind == WordToken {
		tokens = p.expandAll(nil, tokens)
	}
	if len(tokens) == 0 {
		p.fail(at, `expected "FILE" or <FILE>`)
	}
	if first := tokens[0]; first.kind == StringToken && len(first.text) > 2 {
		if len(tokens) > 1 {
			p.extension(tokens[1].span(), "extra tokens follow a directive")
		}
		return first.text[1 : len(first.text)-1], true
	}
	var name strings.Builder
	for i := 1; i < len(tokens) && tokens[0].key == '<'; i++ {
		if tokens[i].key == '>' && i > 1 {
			return name.String(), false
		}
		if tokens[i].flags&spaced != 0 {
			name.WriteByte(' ')
		}
		name.WriteString(tokens[i].text)
	}
	p.unexpected(tokens[0], `"FILE" or <FILE>`)
	return "", false
}

// findInclude returns the file that an #include names, or nil.
func (p *preprocessor) findInclude(name string, quoted bool, at Span) *source {
	if p.config.ReadFile == nil {
		p.limit(at, "#include is switched off for this kernel")
	}
	dirs := p.config.IncludeDirs
	if quoted {
		dirs = append([]string{filepath.Dir(p.lexers[len(p.lexers)-1].file.name)}, dirs...)
	}
	if filepath.IsAbs(name) {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		if f := p.included[path]; f != nil {
			if !p.once[f] {
				p.countBytes(len(f.text), at)
			}
			return f
		}
		data, err := p.config.ReadFile(path)
		switch {
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
			continue
		case err != nil:
			p.limit(at, "cannot include the file: %v", err)
		case len(data) > maxFileSize:
			p.limit(at, "the file is larger than the limit of %d MiB", maxFileSize>>20)
		}
		p.countBytes(len(data), at)
		p.included[path] = p.sources.add(path, string(data))
		return p.included[path]
	}
	return nil
}
