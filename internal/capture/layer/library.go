// Package layer is the C library that capture loads into a program, and the Go end of
// its conversations. The library only passes facts on; what they mean is capture's affair.
//
// The go command cannot build a shared library for a program to embed. So cgo compiles
// the layer into clfuzz as position-independent code in a section of its own, and
// Library wraps a copy of that section in the few tables that the dynamic linker needs.
package layer

// #cgo CFLAGS: -O1 -fno-lto -fno-stack-protector
// #include "layer.h"
import "C"

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"unsafe"
)

// machines has, for each architecture, the relocation that stores a symbol's address.
var machines = map[string]struct {
	id         elf.Machine
	relocation uint32
}{
	"amd64": {elf.EM_X86_64, uint32(elf.R_X86_64_64)},
	"arm64": {elf.EM_AARCH64, uint32(elf.R_AARCH64_ABS64)},
}

const (
	// page is the largest size of a page on those machines.
	page = 64 << 10
	// The tables follow the headers, within the first page.
	tablesStart = 512
)

// An image is a library that is being written.
type image struct {
	file []byte
	// shift takes an address in this process to one in the library. Code and state stay as far apart as they are here.
	shift    uint64
	segments []elf.Prog64
}

// Library returns a shared library that reports to the Unix socket at server.
func Library(server string) ([]byte, error) {
	machine, ok := machines[runtime.GOARCH]
	if !ok {
		return nil, fmt.Errorf("programs cannot be captured on %s", runtime.GOARCH)
	}
	l := C.layer_layout()
	code, state := between(l.code, l.code_end), between(l.state, l.state_end)
	if len(server) >= len(l.server.sun_path) {
		return nil, fmt.Errorf("%s is too long a name for a socket", server)
	}
	copy(state[address(l.server)-address(l.state):], append(binary.NativeEndian.AppendUint16(nil, C.AF_UNIX), server...))

	m := &image{file: make([]byte, tablesStart), shift: page - address(l.code)&^(page-1)}
	dynamic := m.tables(list(l.imports), list(l.exports), machine.relocation)
	m.segments = append(m.segments, segment(elf.PT_LOAD, elf.PF_R|elf.PF_W, 0, 0, len(m.file)))
	m.load(code, address(l.code), elf.PF_R|elf.PF_X)
	m.load(state, address(l.state), elf.PF_R|elf.PF_W)
	m.segments = append(m.segments, dynamic, segment(elf.PT_GNU_STACK, elf.PF_R|elf.PF_W, 0, 0, 0))

	header := elf.Header64{
		Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Type:  uint16(elf.ET_DYN), Machine: uint16(machine.id), Version: uint32(elf.EV_CURRENT),
		Phentsize: uint16(binary.Size(elf.Prog64{})), Phnum: uint16(len(m.segments)),
	}
	header.Ehsize, header.Phoff = uint16(binary.Size(header)), uint64(binary.Size(header))
	copy(m.file, append(encode(header), encode(m.segments)...))
	return m.file, nil
}

// tables writes the symbols and relocations, and returns the segment that lists them.
func (m *image) tables(imports, exports []C.struct_layer_symbol, relocation uint32) elf.Prog64 {
	names, symbols := []byte{0}, []elf.Sym64{{}}
	add := func(s C.struct_layer_symbol, section elf.SectionIndex, value uint64) {
		symbols = append(symbols, elf.Sym64{
			Name: uint32(len(names)), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), Shndx: uint16(section), Value: value,
		})
		names = append(append(names, C.GoString(s.name)...), 0)
	}
	var relocations []elf.Rela64
	for _, s := range imports {
		relocations = append(relocations, elf.Rela64{Off: uint64(uintptr(s.address)) + m.shift, Info: elf.R_INFO(uint32(len(symbols)), relocation)})
		add(s, elf.SHN_UNDEF, 0)
	}
	for _, s := range exports {
		add(s, 1, uint64(uintptr(s.address))+m.shift) // any section will do for a defined symbol
	}
	// The hash table has one bucket, whose chain runs from the last symbol to the first.
	hash := []uint32{1, uint32(len(symbols)), uint32(len(symbols) - 1), 0}
	for i := range len(symbols) - 1 {
		hash = append(hash, uint32(i))
	}
	var entries []elf.Dyn64
	entry := func(tag elf.DynTag, value int) {
		entries = append(entries, elf.Dyn64{Tag: int64(tag), Val: uint64(value)})
	}
	entry(elf.DT_HASH, m.add(encode(hash)))
	entry(elf.DT_SYMTAB, m.add(encode(symbols)))
	entry(elf.DT_SYMENT, elf.Sym64Size)
	entry(elf.DT_STRTAB, m.add(names))
	entry(elf.DT_STRSZ, len(names))
	entry(elf.DT_RELA, m.add(encode(relocations))) //nolint:misspell // ELF's own name
	entry(elf.DT_RELASZ, binary.Size(relocations))
	entry(elf.DT_RELAENT, binary.Size(elf.Rela64{}))
	entry(elf.DT_FLAGS_1, int(elf.DF_1_NODELETE)) // a driver may yet call back after the loader is closed
	entry(elf.DT_NULL, 0)
	at := m.add(encode(entries))
	return segment(elf.PT_DYNAMIC, elf.PF_R|elf.PF_W, at, uint64(at), binary.Size(entries))
}

// add appends a table, and returns where it starts.
func (m *image) add(table []byte) int {
	m.file = append(m.file, make([]byte, -len(m.file)&7)...)
	m.file = append(m.file, table...)
	return len(m.file) - len(table)
}

// load appends a segment, at the same place within a page as it has here.
func (m *image) load(content []byte, here uint64, flags elf.ProgFlag) {
	m.file = append(m.file, make([]byte, (here-uint64(len(m.file)))%page)...)
	m.segments = append(m.segments, segment(elf.PT_LOAD, flags, len(m.file), here+m.shift, len(content)))
	m.file = append(m.file, content...)
}

func segment(kind elf.ProgType, flags elf.ProgFlag, offset int, at uint64, size int) elf.Prog64 {
	p := elf.Prog64{Type: uint32(kind), Flags: uint32(flags), Off: uint64(offset), Vaddr: at, Filesz: uint64(size), Memsz: uint64(size)}
	if kind == elf.PT_LOAD {
		p.Align = uint64(os.Getpagesize())
	}
	return p
}

func address[T any](p *T) uint64 { return uint64(uintptr(unsafe.Pointer(p))) }

func between(start, end *C.char) []byte {
	return C.GoBytes(unsafe.Pointer(start), C.int(address(end)-address(start)))
}

func list(s *C.struct_layer_symbol) (symbols []C.struct_layer_symbol) {
	for ; s.name != nil; s = (*C.struct_layer_symbol)(unsafe.Add(unsafe.Pointer(s), unsafe.Sizeof(*s))) {
		symbols = append(symbols, *s)
	}
	return symbols
}

// encode lays out a value of fixed size.
func encode[T any](value T) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, value)
	return data
}
