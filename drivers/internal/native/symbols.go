// Package native reads what ELF files and memory maps say about a compiler:
// the names of the functions in a backtrace, and the identity of its libraries.
package native

import (
	"cmp"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"sync"

	"github.com/ianlancetaylor/demangle"

	"github.com/clfuzz/clfuzz/drivers"
)

type function struct {
	start, end uint64
	name       string
}

// Symbols names addresses, reading each library's tables once. The zero value is ready.
type Symbols struct {
	mu     sync.Mutex
	tables map[string]func() []function
}

// Frame describes an address in a library. A return address belongs to the call before it.
func (s *Symbols) Frame(library string, offset uint64, isReturn bool) drivers.Frame {
	frame := drivers.Frame{Module: filepath.Base(library), Offset: offset}
	if isReturn {
		offset--
	}
	table := s.table(library)
	i := sort.Search(len(table), func(i int) bool { return table[i].start > offset }) - 1
	if i >= 0 && offset < table[i].end {
		frame.Symbol = demangle.Filter(table[i].name, demangle.NoParams, demangle.NoClones)
	}
	return frame
}

func (s *Symbols) table(library string) []function {
	s.mu.Lock()
	read := s.tables[library]
	if read == nil {
		if s.tables == nil {
			s.tables = map[string]func() []function{}
		}
		read = sync.OnceValue(func() []function { return readFunctions(library) })
		s.tables[library] = read
	}
	s.mu.Unlock()
	return read()
}

func readFunctions(library string) []function {
	// The name may come from a log, and opening a pipe would block.
	if info, err := os.Stat(library); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := elf.Open(library)
	if err != nil {
		return nil
	}
	defer f.Close()
	symbols, err := f.Symbols()
	if err != nil {
		symbols, _ = f.DynamicSymbols()
	}
	var table []function
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Size > 0 && s.Section != elf.SHN_UNDEF {
			table = append(table, function{s.Value, s.Value + s.Size, s.Name})
		}
	}
	// Of several names for one function, the shortest is the familiar one: raise, not gsignal.
	slices.SortFunc(table, func(a, b function) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Or(cmp.Compare(len(a.name), len(b.name)), cmp.Compare(a.name, b.name))
	})
	return slices.CompactFunc(table, func(a, b function) bool { return a.start == b.start })
}
