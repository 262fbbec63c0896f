package triage

import (
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// A haystack is a log made ready for searching. Only ASCII is lowered, so that places in the two texts agree.
type haystack struct{ exact, lower string }

func newHaystack(s string) haystack {
	lower := []byte(s)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return haystack{s, string(lower)}
}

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

func (p pattern) matches(t haystack) bool { return p.find(t) != nil }

// find returns the places of the first match and of its groups, or nil.
func (p pattern) find(t haystack) []int {
	for at := range p.all(t) {
		return at
	}
	return nil
}

func (p pattern) findAll(t haystack) [][]int { return slices.Collect(p.all(t)) }

// block is how much of a long text is searched at a time. No match may be longer than a quarter of it.
const block = 128 << 10

// all yields the matches in order. In a long text it runs the expression only on the blocks that hold a needle.
func (p pattern) all(t haystack) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for start, done := 0, 0; start == 0 || start < len(t.exact); {
			next := t.lineEnd(start + block)
			end := t.lineEnd(next + block/4)
			if part := (haystack{t.exact[start:end], t.lower[start:end]}); p.mayMatch(part) {
				for _, at := range p.FindAllStringSubmatchIndex(part.exact, -1) {
					for i := range at {
						if at[i] >= 0 {
							at[i] += start
						}
					}
					if at[0] < done || at[0] >= next && next < len(t.exact) {
						continue
					}
					if done = at[1]; !yield(at) {
						return
					}
				}
			}
			start = max(next, 1)
		}
	}
}

// lineEnd returns where the next line starts, unless that is far off.
func (t haystack) lineEnd(at int) int {
	at = min(at, len(t.exact))
	return at + strings.IndexByte(t.exact[at:min(at+block/4, len(t.exact))], '\n') + 1
}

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
