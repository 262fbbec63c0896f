package interp

import (
	"iter"
	"math/bits"
	"unsafe"
)

// shadowPage is the bytes of an object whose cells are allocated together.
const shadowPage = 256

// A shadow keeps a T for every byte of an object that is in use. Bytes that have
// only ever been accessed together share one cell, so a buffer of long costs an eighth.
type shadow[T any] struct {
	// table has, for each page of the object, one more than its place in pages, or 0.
	table []int32
	// The first len(live) pages are in use, for the parts of the object that live names.
	pages [][]T
	live  []int32
	shift int // a cell covers 1<<shift bytes
}

// span returns the cells that cover exactly n bytes at off, as far as the end of their page.
func (s *shadow[T]) span(m *machine, o *object, off, n int) []T {
	if s.table == nil || (off|n)&(1<<s.shift-1) != 0 {
		s.refine(m, o.size, bits.TrailingZeros(uint(off|n|o.size|128)))
	}
	place := s.table[off/shadowPage]
	if place == 0 {
		place = s.open(m, o.size, off/shadowPage)
	}
	off %= shadowPage
	return s.pages[place-1][off>>s.shift : min(off+n, shadowPage)>>s.shift]
}

// only returns the one cell that covers exactly n bytes at off, if that is in use.
func (s *shadow[T]) only(off, n int) *T {
	if n != 1<<(s.shift&7) || off&(n-1) != 0 || s.table == nil || s.table[uint(off)/shadowPage] == 0 {
		return nil
	}
	return &s.pages[s.table[uint(off)/shadowPage]-1][uint(off)%shadowPage>>(s.shift&7)]
}

// cells yields the cells that cover exactly n bytes at off.
func (s *shadow[T]) cells(m *machine, o *object, off, n int) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for end := off + n; off < end; {
			cells := s.span(m, o, off, end-off)
			for i := range cells {
				if !yield(&cells[i]) {
					return
				}
			}
			off += len(cells) << s.shift
		}
	}
}

func (s *shadow[T]) open(m *machine, size, page int) int32 {
	if len(s.live) == len(s.pages) {
		s.pages = append(s.pages, s.newPage(m, nil, min(size, shadowPage)>>s.shift, 0))
	}
	s.live = append(s.live, int32(page))
	s.table[page] = int32(len(s.live))
	return s.table[page]
}

func (s *shadow[T]) newPage(m *machine, old []T, length, finer int) []T {
	var cell T
	m.allocate((length - len(old)) * int(unsafe.Sizeof(cell)))
	return refined(old, length, finer)
}

// refined returns cells with 1<<finer for each of the old ones.
func refined[T any](old []T, length, finer int) []T {
	cells := make([]T, length)
	for i := 0; old != nil && i < length; i++ {
		cells[i] = old[i>>finer]
	}
	return cells
}

func (s *shadow[T]) refine(m *machine, size, shift int) {
	if s.table == nil {
		s.table = make([]int32, size/shadowPage+1)
		m.allocate(4 * len(s.table))
	}
	for i, page := range s.pages {
		s.pages[i] = s.newPage(m, page, min(size, shadowPage)>>shift, s.shift-shift)
	}
	s.shift = shift
}

// reset clears every cell.
func (s *shadow[T]) reset() {
	for i, page := range s.live {
		s.table[page] = 0
		clear(s.pages[i])
	}
	s.live = s.live[:0]
}
