package native

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// systemLibrary matches what every program loads, and what says nothing about a compiler.
var systemLibrary = regexp.MustCompile(`^(ld-|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|resolv|nss_\w+)[.-])`)

// Digest identifies a build by some words, such as its version, and by the
// contents of its files, wherever they are installed.
func Digest(words, files []string) string {
	var ids []string
	for _, file := range files {
		if !systemLibrary.MatchString(filepath.Base(file)) {
			ids = append(ids, buildID(file))
		}
	}
	slices.Sort(ids)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", words, slices.Compact(ids)))
	return fmt.Sprintf("%x", sum[:6])
}

// buildID is the linker's note or, for a file that has none, a checksum.
func buildID(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	if e, err := elf.NewFile(f); err == nil {
		if section := e.Section(".note.gnu.build-id"); section != nil {
			if note, err := section.Data(); err == nil {
				return string(note)
			}
		}
	}
	sum := crc32.NewIEEE()
	size, _ := io.Copy(sum, f)
	return fmt.Sprint(size, sum.Sum32())
}
