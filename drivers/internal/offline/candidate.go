package offline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/internal/proc"
)

// A tool is a compiler whose ways we know.
type tool string

const (
	unknown tool = ""
	clang   tool = "clang"
	ocloc   tool = "ocloc"
)

// A Candidate is a compiler that has been named but not yet tried.
type Candidate struct {
	// Info lacks the version, the build and the target. Open takes the rest as it finds it.
	Info drivers.Info
	// Remedy says what to install if it proves unusable.
	Remedy string

	tool tool
	word int // the index in the command of the compiler's name
	// found is set if we chose the command, and so must make sure that it works.
	found bool
}

var (
	clangName   = regexp.MustCompile(`^clang(-\d+)?$`)
	oclocName   = regexp.MustCompile(`^ocloc(-[\d.]+)?$`)
	launcher    = regexp.MustCompile(`^(env|nice|timeout|ccache|wine(64)?|(ba|da|z)?sh|python[\d.]*|perl)$`)
	clangFamily = regexp.MustCompile(`^(amdgcn|nvptx|spirv|spir)`)
)

// Command describes a command line that has {} for the file; without one, the file goes last.
func Command(words []string) Candidate {
	words = slices.Clone(words)
	if !mentions(words, "{}") {
		words = append(words, "{}")
	}
	anchor(words)
	c := Candidate{word: compilerWord(words)}
	name := filepath.Base(words[c.word])
	c.Info = drivers.Info{Kind: drivers.Offline, Command: words, ID: name, Name: name, Family: name, Vendor: name}
	switch {
	case clangName.MatchString(name):
		arch, _, _ := strings.Cut(cmp.Or(flagValue(words, "-target"), flagValue(words, "--target"), "host"), "-")
		c.tool, c.Info.Vendor = clang, "LLVM"
		c.Info.ID, c.Info.Family = name+"-"+arch, "clang-"+cmp.Or(clangFamily.FindString(arch), arch)
		c.Info.Name = strings.TrimSpace(arch + " " + flagValue(words, "-mcpu"))
		c.Info.Library = libraries(words)
	case oclocName.MatchString(name):
		c.tool, c.Info.Vendor, c.Info.Family = ocloc, "Intel", "intel-gpu"
		c.Info.Name = flagValue(words, "-device")
		c.Info.ID = strings.TrimSuffix(name+"-"+c.Info.Name, "-")
	}
	return c
}

// anchor makes the paths in a command absolute, since it will run in a scratch
// directory. Outputs stay there, so that runs do not overwrite one another's.
func anchor(words []string) {
	previous := ""
	for i, word := range words {
		flag, path := "", word
		if strings.HasPrefix(word, "-I") {
			flag, path = "-I", word[2:]
		} else if before, after, ok := strings.Cut(word, "="); ok && strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "-D") {
			flag, path = before+"=", after
		}
		isPath := strings.Contains(path, "/") || i > 0 && strings.Contains(path, ".") ||
			flag == "-I" || previous == "-I" || previous == "-isystem" || launcher.MatchString(filepath.Base(previous))
		if _, err := os.Stat(path); err == nil && isPath && !outputFlag.MatchString(cmp.Or(flag, previous)) {
			if abs, err := filepath.Abs(path); err == nil {
				words[i] = flag + abs
			}
		}
		previous = word
	}
}

var outputFlag = regexp.MustCompile(`^--?(o|out\w*)=?$`)

// compilerWord looks past a launcher such as env or python for the compiler or its script.
func compilerWord(words []string) int {
	if !launcher.MatchString(filepath.Base(words[0])) {
		return 0
	}
	for i := 1; i < len(words); i++ {
		name := filepath.Base(words[i])
		if _, err := os.Stat(words[i]); err == nil || clangName.MatchString(name) || oclocName.MatchString(name) {
			return i
		}
	}
	return 0
}

func flagValue(words []string, flag string) string {
	for i, word := range words {
		if value, ok := strings.CutPrefix(word, flag+"="); ok {
			return value
		}
		if word == flag && i+1 < len(words) {
			return words[i+1]
		}
	}
	return ""
}

func lookUp(name string) (string, error) {
	program, err := exec.LookPath(name)
	if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("there is no program %q on PATH", name)
	}
	if err != nil {
		return "", fmt.Errorf("cannot run %s: %w", name, errors.Unwrap(err))
	}
	return program, nil
}

// WritesOutput reports whether the command says where its output goes.
func (c Candidate) WritesOutput() bool { return mentions(c.Info.Command, "{out}") }

// Open finds out what the compiler supports, or why it cannot be used.
func (c Candidate) Open(ctx context.Context, host Host) (*Compiler, error) {
	program, err := lookUp(c.Info.Command[0])
	if err != nil {
		return nil, err
	}
	if c.tool == unknown && slices.Contains(c.Info.Command, "{variant}") {
		return nil, errors.New("{variant} is only for clang and ocloc")
	}
	d := &Compiler{Host: host, info: c.Info, tool: c.tool, program: program, pace: proc.QuickPace()}
	if c.tool == unknown {
		d.pace = proc.OpenPace()
	}
	if d.symbolizer, err = installSymbolizer(host.Supervisor); err != nil {
		return nil, err
	}
	facts, err := c.facts(ctx, d)
	if err != nil {
		return nil, err
	}
	if facts.Unusable != "" {
		return nil, errors.New(facts.Unusable)
	}
	d.info.Version, d.info.Build, d.info.Target, d.info.Axes = facts.Version, facts.Build, facts.Target, facts.Axes
	if c.tool == clang {
		d.info.LLVMTools = llvmTools(c.Info.Command[c.word], majorOf(facts.Version))
	}
	return d, nil
}
