package check_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

var (
	full      = flag.Bool("full", false, "compare with clang on everything, not on a sample")
	clangName = flag.String("clang", "clang-15", "the clang to compare with")
)

var extensions = []string{
	"cl_khr_fp64", "cl_khr_fp16", "cl_khr_byte_addressable_store", "cl_khr_3d_image_writes",
	"cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
	"cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics",
	"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics",
}

func config(t testing.TB, options ...string) *syntax.Config {
	t.Helper()
	c := &syntax.Config{Extensions: extensions, Images: true, ReadFile: syntax.ReadFile}
	if err := c.SetOptions(options); err != nil {
		t.Fatal(err)
	}
	return c
}

// clang returns the command that checks files for the device that config describes.
func clang(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath(*clangName); err != nil {
		t.Skipf("%s is not installed", *clangName)
	}
	return exec.CommandContext(t.Context(), *clangName, append([]string{
		"-fsyntax-only", "-fno-crash-diagnostics", "-fno-caret-diagnostics", "-target", "spir64", "-cl-std=CL1.2",
		"-D__OPENCL_VERSION__=120", "-Xclang", "-cl-ext=-all,+" + strings.Join(extensions, ",+"),
	}, args...)...)
}

var (
	clangError  = regexp.MustCompile(`(?m)^(\d+)\.cl:\d+:\d+: error: .*`)
	clangGaveUp = regexp.MustCompile(`fatal error: |Stack dump`)
)

// clangErrors returns clang's first error for each text, or "" for one that it accepts.
// If clang gives up or crashes, the texts are tried again in halves.
func clangErrors(t testing.TB, texts []string, options ...string) []string {
	t.Helper()
	cmd := clang(t, append(options, "-w", "-ferror-limit=0")...)
	cmd.Dir = t.TempDir()
	for i, text := range texts {
		name := fmt.Sprintf("%d.cl", i)
		if err := os.WriteFile(filepath.Join(cmd.Dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if i > 0 {
			cmd.Args = append(cmd.Args, "-Xclang") // so that one process reads them all
		}
		cmd.Args = append(cmd.Args, name)
	}
	log, err := cmd.CombinedOutput()
	matches := clangError.FindAllStringSubmatch(string(log), -1)
	if err != nil && (len(matches) == 0 || cmd.ProcessState.ExitCode() != 1 || clangGaveUp.Match(log)) {
		if half := len(texts) / 2; half > 0 {
			return append(clangErrors(t, texts[:half], options...), clangErrors(t, texts[half:], options...)...)
		}
		if !clangGaveUp.Match(log) {
			t.Fatalf("%v: %.2000s", err, log)
		}
		return []string{fmt.Sprintf("%.300s", log)}
	}
	errs := make([]string, len(texts))
	for _, m := range slices.Backward(matches) {
		var i int
		if _, err := fmt.Sscan(m[1], &i); err != nil {
			t.Fatal(err)
		}
		errs[i] = m[0]
	}
	return errs
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// roundTrip prints a program, and makes sure that the text gives the same tree.
func roundTrip(t testing.TB, p *check.Program, c *syntax.Config) string {
	t.Helper()
	text := syntax.Print(p.File)
	bare := *c
	bare.Macros = nil
	again, err := check.Source("printed.cl", text, &bare)
	if err != nil {
		t.Fatalf("what was printed does not check: %v", err)
	}
	if !syntax.Equal(p.File, again.File) {
		t.Fatalf("what was printed gives another tree:\n%.3000s", text)
	}
	return text
}
