package corpus

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
)

// MaxFileData is the most bytes that a case may take from data files.
const MaxFileData = 2 << 30

// The most bytes of an input, and of a source, that Save puts in the case's own file.
const (
	maxSpelt  = 1 << 10
	maxInline = 32 << 10
)

// Save writes the case to path, and returns how many bytes that added to the disk. Large
// inputs and a large source go in the directory "data" beside it. They are named by their
// content, so the cases of one directory share them. A small case is just what Marshal returns.
func (c *Case) Save(path string) (added int, err error) {
	w := &headerWriter{files: map[string][]byte{}}
	if body := c.Body(); len(body) > maxInline {
		w.header(c, w.file([]byte(body), ".source"))
	} else {
		w.header(c, "")
		w.WriteString(body)
	}
	for name, data := range w.files {
		name = filepath.Join(filepath.Dir(path), name)
		if _, err := os.Stat(name); !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := writeWhole(name, data); err != nil {
			return added, err
		}
		added += len(data)
	}
	if err := writeWhole(path, w.Bytes()); err != nil {
		return added, err
	}
	return added + w.Len(), nil
}

// writeWhole leaves either all of a file or none of it.
func writeWhole(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

// file returns the name under which data will be stored.
func (w *headerWriter) file(data []byte, extension string) string {
	sum := sha256.Sum256(data)
	name := fmt.Sprintf("data/%x%s", sum[:12], extension)
	w.files[name] = data
	return name
}

// readData takes count elements from a file.
func (p *headerParser) readData(a *argument, count int, name string) error {
	switch {
	case p.dir == "":
		return errors.New("values can come from a file only if the case is on disk")
	case !filepath.IsLocal(name):
		return fmt.Errorf("%.80q lies outside the case's directory", name)
	}
	if err := p.spendOnData(count, a.Type.Size()); err != nil {
		return err
	}
	path, size := filepath.Join(p.dir, name), count*a.Type.Size()
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() != int64(size) {
		return fmt.Errorf("%s is not a file of %d bytes, which %s[%d] takes", path, size, a.Type, count)
	}
	a.Data, err = os.ReadFile(path)
	return err
}

func (p *headerParser) addAlias(index int, words []string, e entry) error {
	var owner int
	if parseNumber(&owner, strings.Join(words, " "), 0, index-1) != nil {
		return errors.New("alias must be followed by the index of an earlier argument")
	}
	return record(p.aliases, index, given[int]{owner, e})
}

// joinAliases makes each alias the same buffer as the argument that it names.
func (p *headerParser) joinAliases() *lineError {
	for _, index := range slices.Sorted(maps.Keys(p.aliases)) {
		alias := p.aliases[index]
		owner := p.inputs[alias.value]
		if owner.value.Kind != Buffer {
			return &lineError{alias.from.line, fmt.Errorf("arg_in: argument %d has no arg_in that is a buffer", alias.value)}
		}
		// An alias is charged as the copy that it becomes when the case is cloned.
		if err := p.spendOnData(len(owner.value.Data), 1); err != nil {
			return &lineError{alias.from.line, fmt.Errorf("arg_in: %w", err)}
		}
		if owner.value.Shared == 0 {
			owner.value.Shared = alias.value + 1
		}
		p.inputs[alias.value], p.inputs[index] = owner, given[Arg]{owner.value, alias.from}
	}
	return nil
}

func (p *headerParser) spendOnData(count, size int) error {
	if count > (MaxFileData-p.fromFiles)/size {
		return fmt.Errorf("the data files and aliases take more than the limit of %d GiB", MaxFileData>>30)
	}
	p.fromFiles += count * size
	return nil
}
