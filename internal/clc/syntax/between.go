package syntax

import "strings"

// Between returns the text from one position to another, in which any macro use
// that either cuts is spelt out. It reports false if they are not in order in one file.
func (s *Sources) Between(start, end Pos) (string, bool) {
	from, to, ok := s.cuts(Span{start, end})
	if !ok {
		return "", false
	}
	var b strings.Builder
	s.copyText(&b, from, to)
	return b.String(), true
}
