package native

import (
	"slices"
	"strconv"
	"strings"
)

type mapping struct {
	start, end uint64
	base       uint64 // where the file's first byte is
	path       string
}

// Maps lists the files whose code a process has loaded.
type Maps []mapping

// ParseMaps reads the text of /proc/PID/maps.
func ParseMaps(text string) Maps {
	var maps Maps
	bases := map[string]uint64{}
	for line := range strings.Lines(text) {
		slash := strings.IndexByte(line, '/')
		if slash < 0 {
			continue
		}
		fields := strings.Fields(line[:slash]) // range, permissions, offset, device, inode
		if len(fields) != 5 {
			continue
		}
		from, to, _ := strings.Cut(fields[0], "-")
		m := mapping{start: hex(from), end: hex(to), path: strings.TrimSuffix(line[slash:], "\n")}
		if hex(fields[2]) == 0 {
			bases[m.path] = m.start
		}
		if m.base = bases[m.path]; strings.Contains(fields[1], "x") {
			maps = append(maps, m)
		}
	}
	return maps
}

func hex(s string) uint64 {
	n, _ := strconv.ParseUint(s, 16, 64)
	return n
}

// Find gives the file that holds an address, and the offset from where it was
// loaded. The path is empty for code that is in no file.
func (m Maps) Find(address uint64) (path string, offset uint64) {
	for _, r := range m {
		if r.start <= address && address < r.end {
			return r.path, address - r.base
		}
	}
	return "", 0
}

// Paths lists the files, each once.
func (m Maps) Paths() []string {
	var paths []string
	for _, r := range m {
		paths = append(paths, r.path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
