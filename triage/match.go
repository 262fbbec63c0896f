package triage

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
)

// A class is what a message says about whose fault a failure is.
type class uint8

const (
	nobody     class = iota // a limit, a missing library, a feature that was never claimed
	corruption              // a crash, unless a bad kernel had run in that process
	fatal                   // a crash, whatever the exit status
	death                   // a crash, but only the stack can tell which
	internal                // a refusal by a stage that should never see bad input
	diagnostic              // an ordinary compile error
	summary                 // a compiler's word that it failed, which names a pasted log that gives no reason
)

// A rule recognises one form of message.
type rule struct {
	class   class
	pattern string
	// title and key are templates over the pattern's groups. The signature is
	// made of key, or if that is empty of title.
	title, key string
	// verbatim keeps a key's numbers and types: the key is constant text of the compiler's.
	verbatim bool
	// llvm marks a message of LLVM's own, which every compiler built on it can give.
	llvm bool
	// located marks a message that says too little without the function that gave it.
	located bool
	// anyProgram marks a fatal message that the program which called the compiler may also give.
	anyProgram bool
	// loose marks a form of error that the program which called the compiler may also use.
	loose  bool
	advice string
	// family gives such messages; a pasted log is put down to it.
	family string

	re   pattern
	only *regexp.Regexp
}

func (r *rule) isFor(family string) bool { return r.only == nil || r.only.MatchString(family) }

// A match is one place where a rule matches a log.
type match struct {
	*rule
	log string
	at  []int
}

func (m *match) expand(template string) string {
	return string(m.re.ExpandString(nil, template, m.log, m.at))
}

func (m *match) heading() string { return tidy(m.expand(m.title)) }

func (m *match) cause() string {
	key := m.expand(cmp.Or(m.key, m.title))
	if m.verbatim {
		return oneLine(key)
	}
	return scrub(key)
}

// candidates yields the rules of the given classes that may match a log, in the table's order.
func (r *Rules) candidates(log haystack, family string, classes []class) iter.Seq[*rule] {
	return func(yield func(*rule) bool) {
		table := r.table()
		for i := range table {
			if rule := &table[i]; slices.Contains(classes, rule.class) && rule.re.mayMatch(log) && rule.isFor(family) && !yield(rule) {
				return
			}
		}
	}
}

// find returns the first match of the first rule of one of the classes, or nil.
func (r *Rules) find(log haystack, family string, classes ...class) *match {
	for rule := range r.candidates(log, family, classes) {
		if at := rule.re.find(log); at != nil {
			return &match{rule, log.exact, at}
		}
	}
	return nil
}

var (
	colour      = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)
	caretLine   = regexp.MustCompile(`^[\s|~]*\^[\s~^]*$`)
	sourceLine  = regexp.MustCompile(`^\s*\d+ \|( |$)`)
	asideLine   = mustPattern(`^(.*?[:)] )?(warning|note|remark): `)
	userMessage = regexp.MustCompile(`#\s*error\b`)
)

// ownWords returns a log without colours, and without the lines that can quote
// the kernel: a comment or a string there must not pass for the compiler's message.
func ownWords(log string) string {
	if log == "" {
		return ""
	}
	lines := strings.Split(strings.ReplaceAll(colour.ReplaceAllString(log, ""), "\r", ""), "\n")
	for i, line := range lines {
		quoted := sourceLine.MatchString(line) || i+1 < len(lines) && caretLine.MatchString(lines[i+1]) && !errorLine.MatchString(line)
		if quoted && i > 0 && userMessage.MatchString(line) {
			lines[i-1] = "error: #error directive"
		}
		if quoted || len(line) < 1024 && asideLine.matches(haystack{line, line}) {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

// errorLine tells a diagnostic from quoted source, in a log whose lines were run together.
var errorLine = regexp.MustCompile(`\d[:)]:? (fatal )?error: `)
