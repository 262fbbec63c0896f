package syntax

import (
	"fmt"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// expandedBase is the first Pos that stands for a token out of a macro. Token i
// of Sources.expanded starts at expandedBase+2i and ends at the Pos after that.
// Lower positions are bytes of files.
const expandedBase Pos = 1 << 31

// Sources holds the files and macro expansions of one translation unit.
// A nil *Sources knows no position.
type Sources struct {
	files    []*source
	expanded []token // with the positions at which they were spelt
	uses     []macroUse
	// questions are those about the compiler that had no answer.
	questions []string
}

type source struct {
	name, text string
	base       Pos
	options    bool // it holds the -D options
}

// A macroUse is an outermost use of a macro, and the tokens that came of it.
type macroUse struct {
	Span
	name       string
	first, end int // in Sources.expanded
}

func (s *Sources) add(name, text string) *source {
	f := &source{name: name, text: text, base: 1}
	if n := len(s.files); n > 0 {
		f.base = s.files[n-1].base + Pos(len(s.files[n-1].text)) + 1
	}
	s.files = append(s.files, f)
	return f
}

// locate returns the file and offset of a Pos below expandedBase, or nil.
func (s *Sources) locate(p Pos) (*source, int) {
	if s == nil || p == 0 || p >= expandedBase {
		return nil, 0
	}
	f := s.files[sort.Search(len(s.files), func(i int) bool { return s.files[i].base > p })-1]
	return f, min(int(p-f.base), len(f.text))
}

// expansion returns the macro use that p came of, or nil, and the index of p's token.
func (s *Sources) expansion(p Pos) (*macroUse, int) {
	i := int(p-expandedBase) / 2
	if s == nil || p < expandedBase || i >= len(s.expanded) {
		return nil, 0
	}
	return &s.uses[sort.Search(len(s.uses), func(u int) bool { return s.uses[u].end > i })], i
}

// visible returns the text that the user wrote for p's token: a macro's
// argument, or else the whole use. For a Pos in a file it is empty.
func (s *Sources) visible(p Pos) Span {
	use, i := s.expansion(p)
	if use == nil {
		return Span{p, p}
	}
	if t := s.expanded[i]; t.pos > use.Start && t.pos < use.End {
		return t.span()
	}
	return use.Span
}

// Files names the main file and then those that it included.
func (s *Sources) Files() []string {
	if s == nil {
		return nil
	}
	var names []string
	for _, f := range s.files {
		if !f.options {
			names = append(names, f.name)
		}
	}
	return names
}

func (s *Sources) file(path string) *source {
	for i := 0; s != nil && i < len(s.files); i++ {
		if s.files[i].name == path {
			return s.files[i]
		}
	}
	return nil
}

// Text returns the content of one of the files.
func (s *Sources) Text(path string) string {
	if f := s.file(path); f != nil {
		return f.text
	}
	return ""
}

// A Position is a place in a file. Line and Column count from 1, and are 0 for nowhere.
type Position struct {
	File         string
	Line, Column int // Column counts characters
}

// String gives file:line:column.
func (p Position) String() string {
	if p.File == "" {
		p.File = "<kernel>"
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Position resolves p to the user's own text: inside a macro, to the argument or else the use.
func (s *Sources) Position(p Pos) Position {
	f, offset := s.locate(s.visible(p).Start)
	if f == nil {
		return Position{}
	}
	before := f.text[:offset]
	return Position{f.name, 1 + countLines(before), 1 + utf8.RuneCountInString(lastLine(before))}
}

func countLines(s string) int {
	return strings.Count(s, "\n") + strings.Count(s, "\r") - strings.Count(s, "\r\n")
}

func lastLine(s string) string { return s[strings.LastIndexAny(s, "\r\n")+1:] }

// Describe puts the place before msg, and after it the line with the span
// marked. If a macro's body supplied the text, that is shown too.
func (s *Sources) Describe(at Span, msg string) string {
	shown := Span{s.visible(at.Start).Start, s.visible(at.End).End}
	text := s.excerpt(shown, msg)
	if use, i := s.expansion(at.Start); use != nil && shown.Start == use.Start && s.expanded[i].pos != 0 {
		text += "\n" + s.excerpt(s.expanded[i].span(), "note: from the macro '"+use.name+"'")
	}
	return text
}

// excerptReach is how many bytes of a long line are shown on each side of the caret.
const excerptReach = 100

func (s *Sources) excerpt(at Span, msg string) string {
	f, offset := s.locate(at.Start)
	if f == nil {
		return msg
	}
	before, after := lastLine(f.text[:offset]), f.text[offset:]
	after = after[:lineLength(after)]
	if len(before) > excerptReach {
		before = "..." + before[len(before)-excerptReach:]
	}
	if len(after) > excerptReach {
		after = after[:excerptReach] + "..."
	}
	marked := after[:min(int(max(at.End, at.Start)-at.Start), len(after))]
	before = printable(strings.TrimLeft(before, " \t"))
	return fmt.Sprintf("%s: %s\n  %s%s\n  %s^%s", s.Position(at.Start), msg, before, printable(after),
		strings.Repeat(" ", utf8.RuneCountInString(before)), strings.Repeat("~", max(utf8.RuneCountInString(marked)-1, 0)))
}

// printable replaces, one for one, the characters that would disturb a terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsPrint(r):
			return utf8.RuneError
		default:
			return r
		}
	}, s)
}
