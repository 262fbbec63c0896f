package offline

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/internal/native"
	"github.com/clfuzz/clfuzz/drivers/internal/proc"
)

// A crashing LLVM runs llvm-symbolizer, which takes many times as long as the
// build and may not be installed. This one knows nothing; LLVM then prints each
// frame's library and offset, and symbolize finds the names.
const ignorantSymbolizer = `#!/bin/sh
while read -r line; do printf '??\n??:0:0\n\n'; done
`

func installSymbolizer(s *proc.Supervisor) (string, error) {
	dir, err := s.Scratch()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "llvm-symbolizer")
	return path, os.WriteFile(path, []byte(ignorantSymbolizer), 0o700)
}

var bareFrame = regexp.MustCompile(`(?m)^( *#(\d+) 0x[0-9a-f]+) +\((/.*)\+0x([0-9a-f]+)\)$`)

// symbolize names the frames of LLVM's stack dump in a log, and returns those of the first dump.
func symbolize(log string, symbols *native.Symbols) (string, []drivers.Frame) {
	if !strings.Contains(log, "#0 0x") {
		return log, nil
	}
	var frames []drivers.Frame
	log = bareFrame.ReplaceAllStringFunc(log, func(line string) string {
		m := bareFrame.FindStringSubmatch(line)
		offset, _ := strconv.ParseUint(m[4], 16, 64)
		frame := symbols.Frame(m[3], offset, true)
		if m[2] == strconv.Itoa(len(frames)) {
			frames = append(frames, frame)
		}
		if frame.Symbol == "" {
			return line
		}
		return fmt.Sprintf("%s %s (%s+0x%x)", m[1], frame.Symbol, m[3], offset)
	})
	// After a signal, the dump starts with LLVM's handler and libc's trampoline.
	const handlerDepth = 6
	trampoline := slices.IndexFunc(frames[:min(len(frames), handlerDepth)], func(f drivers.Frame) bool {
		return strings.HasPrefix(f.Module, "libc.so")
	})
	return log, frames[trampoline+1:]
}
