package llvmtest

import (
	"slices"
	"strings"
)

// A Clang is the command that failed on OpenCL C.
type Clang struct {
	// Line has {} for the file and {out} for the output.
	Line []string
	// Tools has the commands of opt and llc, if they are installed.
	Tools map[string]string
}

// BackEndTests lists tests that give optimised IR to the back end.
func (c Clang) BackEndTests(ir string) []Test {
	flags := append(c.targetFlags(), strings.NewReplacer("s", "2", "z", "2").Replace(c.level()))
	if slices.Contains(c.Line, "-c") {
		flags = append(flags, "-filetype=obj")
	}
	return append(c.toolTests("llc", ir, flags...), c.clangTests(ir, "-Xclang", "-disable-llvm-passes")...)
}

// PassTests lists tests that give IR to one pass of the optimiser.
func (c Clang) PassTests(ir, pass string) []Test {
	return c.toolTests("opt", ir, append(c.targetFlags(), "-passes="+pass)...)
}

// OptimiserTests lists tests that give the front end's IR to the whole optimiser.
func (c Clang) OptimiserTests(ir string) []Test {
	return append(c.toolTests("opt", ir, append(c.targetFlags(), c.level())...), c.clangTests(ir, "-emit-llvm")...)
}

func (c Clang) toolTests(tool, ir string, flags ...string) []Test {
	if c.Tools[tool] == "" {
		return nil
	}
	return Test{Command: append([]string{c.Tools[tool]}, flags...)}.With(ir)
}

// clangTests serve where no opt or llc is new enough to have the bug.
func (c Clang) clangTests(ir string, flags ...string) []Test {
	var command []string
	for i := 0; i < len(c.Line); i++ {
		switch word := c.Line[i]; {
		case word == "-Xclang" && i+1 < len(c.Line) && strings.HasPrefix(c.Line[i+1], "-mlink-"):
			i += 3 // the IR has the library in it
		case word == "-o" || word == "-x":
			i++
		case word != "{}" && !strings.HasPrefix(word, "-cl-") && !strings.HasPrefix(word, "-W"):
			command = append(command, word)
		}
	}
	return Test{Command: slices.Concat(command, flags, []string{"-w", "-x", "ir"})}.With(ir)
}

func (c Clang) level() string {
	level := "-O2"
	for _, word := range c.Line {
		if len(word) == len(level) && strings.HasPrefix(word, "-O") {
			level = word
		}
	}
	return level
}

// targetFlags says to opt and llc what the command says of the target and to LLVM.
func (c Clang) targetFlags() []string {
	var triple string
	var flags []string
	for i, word := range c.Line {
		name, value, _ := strings.Cut(word, "=")
		switch previous := c.Line[max(i-1, 0)]; {
		case previous == "-target":
			triple = word
		case previous == "-mllvm":
			flags = append(flags, word)
		case name == "--target":
			triple = value
		case name == "-mcpu" || name == "-march":
			flags = append(flags, "-mcpu="+value)
		case name == "--cuda-feature":
			flags = append(flags, "-mattr="+value)
		case word == "-mwavefrontsize64":
			flags = append(flags, "-mattr=+wavefrontsize64")
		}
	}
	if triple == "" {
		return flags
	}
	return append([]string{"-mtriple=" + triple}, flags...)
}
