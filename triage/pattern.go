package triage

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// A haystack is a log made ready for searching.
type haystack struct{ exact, lower string }

func newHaystack(s string) haystack { return haystack{s, strings.ToLower(s)} }

// A pattern is a regular expression with words of which any match holds one.
// Looking for those first is far cheaper than running the expression.
type pattern struct {
	*regexp.Regexp
	needles []string
}

func compilePattern(expression string) (pattern, error) {
	re, err := regexp.Compile(expression)
	if err != nil {
		return pattern{}, err
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return pattern{}, err
	}
	return pattern{re, needlesOf(tree)}, nil
}

func mustPattern(expression string) pattern {
	p, err := compilePattern(expression)
	if err != nil {
		panic(err)
	}
	return p
}

func (p pattern) mayMatch(t haystack) bool {
	return slices.ContainsFunc(p.needles, func(needle string) bool { return strings.Contains(t.lower, needle) })
}

func (p pattern) matches(t haystack) bool { return p.mayMatch(t) && p.MatchString(t.exact) }

// needlesOf returns lower-case strings of which every match holds one. The empty string always qualifies.
func needlesOf(re *syntax.Regexp) []string {
	switch re.Op {
	case syntax.OpLiteral:
		if slices.Max(re.Rune) <= unicode.MaxASCII {
			return []string{strings.ToLower(string(re.Rune))}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return needlesOf(re.Sub[0])
	case syntax.OpAlternate:
		var all []string
		for _, sub := range re.Sub {
			all = append(all, needlesOf(sub)...)
		}
		return all
	case syntax.OpConcat:
		best := []string{""}
		for _, sub := range re.Sub {
			if needles := needlesOf(sub); shortest(needles) > shortest(best) {
				best = needles
			}
		}
		return best
	}
	return []string{""}
}

func shortest(words []string) int {
	return len(slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) }))
}
