package report

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

var terminalEscape = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// Plain returns foreign text that is safe to print at a terminal. It keeps line
// feeds and tabs, drops colours and carriage returns, and replaces any other
// character that could move the cursor or reorder the text.
func Plain(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)):
			return unicode.ReplacementChar
		}
		return r
	}, terminalEscape.ReplaceAllString(s, ""))
}

var (
	// An underscore inside a word cannot start emphasis, and names are full of them.
	markup     = regexp.MustCompile("[\\\\`*\\[\\]|~#$!]|\\b_+|_+\\b|://|^[-+=]+( |$)|^>|^\\d+[.)] |www\\.")
	markupChar = regexp.MustCompile(`[^\pL\d/ ]`)
	// The zero-width space keeps a tracker from notifying whoever has that name.
	entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", "@", "@&#8203;")
)

// Escape returns s as one line of literal Markdown text, safe in a table's cell.
func Escape(s string) string {
	s = strings.Join(strings.Fields(Plain(s)), " ")
	s = markup.ReplaceAllStringFunc(s, func(m string) string { return markupChar.ReplaceAllString(m, `\$0`) })
	return entities.Replace(s)
}

var backticks = regexp.MustCompile("`+")

// fence returns a run of backticks that is longer than any in s.
func fence(s string, shortest int) string {
	for _, run := range backticks.FindAllString(s, -1) {
		shortest = max(shortest, len(run)+1)
	}
	return strings.Repeat("`", shortest)
}

// block returns s as a Markdown code block.
func block(language, s string) string {
	s = strings.Trim(Plain(s), "\n")
	f := fence(s, 3)
	return f + language + "\n" + s + "\n" + f
}

// code returns s as a Markdown code span.
func code(s string) string {
	s = strings.Join(strings.Fields(Plain(s)), " ")
	f := fence(s, 1)
	if len(f) > 1 {
		s = " " + s + " "
	}
	return f + s + f
}

// cString returns a C literal that holds exactly the bytes of s.
func cString(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '\n':
			b.WriteString(`\n`)
		case c == '\t':
			b.WriteString(`\t`)
		case c == '"' || c == '\\' || c == '?' && i > 0 && s[i-1] == '?':
			b.WriteByte('\\')
			b.WriteByte(c)
		case c < ' ' || c > '~':
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// clip keeps the start and the end of a long text.
func clip(s string, lines, width int) string {
	all := strings.Split(strings.Trim(s, "\n"), "\n")
	if cut := len(all) - lines; cut > 1 {
		head := lines * 3 / 4
		all = append(append(all[:head:head], fmt.Sprintf("[%d lines left out]", cut)), all[head+cut:]...)
	}
	for i, line := range all {
		if runes := []rune(line); len(runes) > width {
			all[i] = string(runes[:width]) + " [...]"
		}
	}
	return strings.Join(all, "\n")
}
