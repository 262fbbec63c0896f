package syntax

import (
	"cmp"
	"slices"
	"strings"
)

// A Range is a run of bytes in a file.
type Range struct {
	File       string
	Start, End int
	// InMacro is set if the range was widened to cover a macro use of which the node is only part.
	InMacro bool
}

// An Edit replaces a run of bytes in a file.
type Edit struct {
	File       string
	Start, End int
	Text       string
}

// A Change asks for Text in the place of a span, which is empty for an insertion.
type Change struct {
	At   Span
	Text string
}

// A cut is a place between two tokens. If it lies within a macro use, it comes
// before the expanded token at index, and the use covers the bytes from lo to
// hi. Otherwise use is nil and lo equals hi.
type cut struct {
	file   *source
	lo, hi int
	use    *macroUse
	index  int
}

func (s *Sources) cutAt(p Pos) cut {
	use, i := s.expansion(p)
	if use != nil {
		switch i += int(p & 1); i {
		case use.first:
			p = use.Start
		case use.end:
			p = use.End
		default:
			f, lo := s.locate(use.Start)
			return cut{f, lo, lo + int(use.End-use.Start), use, i}
		}
	}
	f, offset := s.locate(p)
	return cut{file: f, lo: offset, hi: offset}
}

func compareCuts(a, b cut) int {
	return cmp.Or(cmp.Compare(a.lo, b.lo), cmp.Compare(a.index, b.index))
}

func (s *Sources) cuts(at Span) (from, to cut, ok bool) {
	from, to = s.cutAt(at.Start), s.cutAt(at.End)
	return from, to, from.file != nil && from.file == to.file && compareCuts(from, to) <= 0
}

// Range returns the bytes that n was parsed from, without parentheses around it.
// It reports false for a node that was built, or that spans files.
func (s *Sources) Range(n Node) (Range, bool) {
	from, to, ok := s.cuts(*n.Where())
	if !ok {
		return Range{}, false
	}
	return Range{from.file.name, from.lo, to.hi, from.use != nil || to.use != nil}, true
}

// Replace returns the edit that puts text in the place of a span, and spells
// out the rest of any macro use that the span cuts.
func (s *Sources) Replace(at Span, text string) (Edit, bool) {
	from, to, ok := s.cuts(at)
	if !ok {
		return Edit{}, false
	}
	var b strings.Builder
	s.copyText(&b, cut{file: from.file, lo: from.lo, hi: from.lo}, from)
	b.WriteString(text)
	s.copyText(&b, to, cut{file: to.file, lo: to.hi, hi: to.hi})
	return Edit{from.file.name, from.lo, to.hi, b.String()}, true
}

// Apply returns a file's text with all the changes made, as by Replace.
// It reports false if two overlap or one lies elsewhere.
func (s *Sources) Apply(path string, changes []Change) (string, bool) {
	f := s.file(path)
	if f == nil {
		return "", false
	}
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(compareCuts(s.cutAt(a.At.Start), s.cutAt(b.At.Start)), compareCuts(s.cutAt(a.At.End), s.cutAt(b.At.End)))
	})
	var b strings.Builder
	done := cut{file: f}
	for _, c := range changes {
		from, to, ok := s.cuts(c.At)
		if !ok || from.file != f || compareCuts(from, done) < 0 {
			return "", false
		}
		s.copyText(&b, done, from)
		b.WriteString(c.Text)
		done = to
	}
	s.copyText(&b, done, cut{file: f, lo: len(f.text), hi: len(f.text)})
	return b.String(), true
}

// copyText writes what lies between two cuts.
func (s *Sources) copyText(b *strings.Builder, from, to cut) {
	if from.use != nil && from.use == to.use {
		s.copyTokens(b, from.use, from.index, to.index)
		return
	}
	if from.use != nil {
		s.copyTokens(b, from.use, from.index, from.use.end)
	}
	b.WriteString(from.file.text[from.hi:max(from.hi, to.lo)])
	if to.use != nil {
		s.copyTokens(b, to.use, to.use.first, to.index)
	}
}

// copyTokens spells part of a use, kept apart from the new text beside it.
func (s *Sources) copyTokens(b *strings.Builder, use *macroUse, first, end int) {
	if first == end {
		return
	}
	if k := s.expanded[first].key; first > use.first && k != ')' && k != ']' && k != ',' && k != ';' {
		b.WriteByte(' ')
	}
	spell(b, s.expanded[first:end])
	if k := s.expanded[end-1].key; end < use.end && k != '(' && k != '[' {
		b.WriteByte(' ')
	}
}
