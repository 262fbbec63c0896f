// Package testfiles finds the files that the tests of several packages read: the
// known failures in testdata/cases, and the packages that scripts/setup unpacks.
package testfiles

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const piglitPattern = "usr/lib/*/piglit"

func unpacked(name, pattern string) ([]string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	paths, _ := filepath.Glob(filepath.Join(cache, "clfuzz-test", name, pattern))
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s is not unpacked; scripts/setup test does that", name)
	}
	return paths, nil
}

// Unpacked lists the files of an unpacked package that match a pattern, or skips the test.
func Unpacked(t testing.TB, name, pattern string) []string {
	t.Helper()
	paths, err := unpacked(name, pattern)
	if err != nil {
		t.Skip(err)
	}
	return paths
}

// FindPiglit returns the directory that holds piglit's bin, lib and tests.
func FindPiglit() (string, error) {
	paths, err := unpacked("piglit", piglitPattern)
	if err != nil {
		return "", err
	}
	return paths[0], nil
}

// Piglit is FindPiglit for a test, which it skips if piglit is missing.
func Piglit(t testing.TB) string {
	t.Helper()
	return Unpacked(t, "piglit", piglitPattern)[0]
}

// PiglitTests lists piglit's program tests, or skips the test.
func PiglitTests(t testing.TB) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(Piglit(t), func(path string, d fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); err == nil && (ext == ".cl" || ext == ".program_test") && !strings.HasPrefix(d.Name(), "template_") {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// A Failure is one row of cases.tsv: a kernel, and a compiler that fails it.
type Failure struct {
	File, Path string
	Compiler   string // a runtime's short name, or a command
	Verdict    string
	Valid      string // yes, no or arguable
	Seen       string
}

// ReadFailures reads the cases.tsv in dir.
func ReadFailures(dir string) (failures []Failure, err error) {
	path := filepath.Join(dir, "cases.tsv")
	table, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		row := strings.Split(line, "\t")
		if len(row) != 5 {
			return nil, fmt.Errorf("%s:%d: %d columns, not 5", path, i+2, len(row))
		}
		failures = append(failures, Failure{row[0], filepath.Join(dir, row[0]), row[1], row[2], row[3], row[4]})
	}
	return failures, nil
}

// Failures lists the known failures in the project's testdata/cases.
func Failures(t testing.TB) []Failure {
	t.Helper()
	const deepest = 6
	dir := "."
	failures, err := ReadFailures(filepath.Join(dir, "testdata", "cases"))
	for i := 0; i < deepest && errors.Is(err, fs.ErrNotExist); i++ {
		dir = filepath.Join(dir, "..")
		failures, err = ReadFailures(filepath.Join(dir, "testdata", "cases"))
	}
	if err != nil {
		t.Fatal(err)
	}
	return failures
}
