package interp

import (
	"math/bits"
	"unsafe"
)

// A shadow keeps a T for every byte of an object. Bytes that have only ever been
// accessed together share one cell, so a buffer of long costs an eighth.
type shadow[T any] struct {
	cells []T
	shift int // a cell covers 1<<shift bytes
}

// span returns the cells that cover exactly n bytes at off.
func (s *shadow[T]) span(m *machine, o *object, off, n int) []T {
	if s.cells == nil || (off|n)&(1<<s.shift-1) != 0 {
		s.refine(m, o.size, bits.TrailingZeros(uint(off|n|o.size|128)))
	}
	return s.cells[off>>s.shift : (off+n)>>s.shift]
}

func (s *shadow[T]) refine(m *machine, size, shift int) {
	var cell T
	m.allocate((size>>shift - len(s.cells)) * int(unsafe.Sizeof(cell)))
	cells := make([]T, size>>shift)
	if s.cells != nil {
		for i := range cells {
			cells[i] = s.cells[i>>(s.shift-shift)]
		}
	}
	s.cells, s.shift = cells, shift
}
