// Package llvmtest restates a clang's command and its IR as tests in LLVM's own form, for opt and llc.
// It only makes text: whether a test fails is for the caller to try.
package llvmtest

import (
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// Output is the file that a test's command writes.
const Output = "out"

// A Test is a module of IR, and a command that may fail on it.
type Test struct {
	IR string
	// Command lacks its input and its output.
	Command []string
	// Verifier, if set, is the command that refuses Output.
	Verifier []string
}

// CommandOn is the command for the test's IR in a file.
func (t Test) CommandOn(file string) []string {
	return slices.Concat(t.Command, []string{file, "-o", Output})
}

// Shell is the command and any verifier's, as one line.
func (t Test) Shell(file string) string { return t.shell(file, Output) }

func (t Test) shell(file, output string) string {
	line := shellquote.Join(t.Command...) + " " + file + " -o "
	if t.Verifier == nil {
		return line + "/dev/null"
	}
	words := make([]string, len(t.Verifier))
	for i, word := range t.Verifier {
		if words[i] = shellquote.Join(word); word == Output {
			words[i] = output
		}
	}
	return line + output + " && " + strings.Join(words, " ")
}

// File is the IR under a RUN line, as lit reads it.
func (t Test) File() string { return "; RUN: " + t.shell("%s", "%t") + "\n\n" + t.IR }

// With returns the test with other IR, from the barest form of that to the whole.
func (t Test) With(ir string) []Test {
	var tests []Test
	for _, t.IR = range forms(ir) {
		tests = append(tests, t)
	}
	return tests
}
