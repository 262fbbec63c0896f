package offline

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clfuzz/clfuzz/drivers"
)

// A verifier checks a compiler's output.
type verifier struct {
	drivers.Verifier
	program string // absolute
}

// verifierTime is what a verifier gets to say its version.
const verifierTime = 10 * time.Second

var verifierVersion = map[string]*regexp.Regexp{
	"spirv-val": regexp.MustCompile(`SPIRV-Tools v?(\d+\.\d+)`),
	"ptxas":     regexp.MustCompile(`release (\d+\.\d+)`),
}

// ask returns what a verifier prints for one flag.
func (c *Compiler) ask(ctx context.Context, v verifier, flag string) string {
	dir, err := c.Supervisor.Scratch()
	if err != nil {
		return ""
	}
	defer os.RemoveAll(dir)
	o, _, _ := c.execute(ctx, v.program, []string{v.Command[0], flag}, dir, verifierTime, nil)
	return o.Log
}

// openVerifier takes a command with {out} for the file; without one, the file goes last.
func (c *Compiler) openVerifier(ctx context.Context, words []string) (v verifier, err error) {
	v.Command = slices.Clone(words)
	if !mentions(words, "{out}") {
		v.Command = append(v.Command, "{out}")
	}
	anchor(v.Command)
	v.Name = filepath.Base(v.Command[compilerWord(v.Command)])
	if v.program, err = lookUp(v.Command[0]); err != nil {
		return v, fmt.Errorf("the verifier: %w", err)
	}
	if pattern := verifierVersion[filepath.Base(v.program)]; pattern != nil {
		if m := pattern.FindStringSubmatch(c.ask(ctx, v, "--version")); m != nil {
			v.Version = m[1]
		}
	}
	// LLVM makes two releases a year, and 22 is the first of 2026.
	if since := strconv.Itoa(2015 + majorOf(c.info.Version)/2 - 1); v.Name == "spirv-val" && c.tool == clang && drivers.Older(v.Version, since) {
		return v, fmt.Errorf("spirv-val %s is too old to judge the output of clang %s, which takes one of %s or later", v.Version, c.info.Version, since)
	}
	return v, nil
}

func (c *Compiler) add(v verifier) {
	c.verifiers, c.info.Verifiers = append(c.verifiers, v), append(c.info.Verifiers, v.Verifier)
}

// Verify adds a verifier that the user names.
func (c *Compiler) Verify(ctx context.Context, words []string) error {
	v, err := c.openVerifier(ctx, words)
	if err == nil {
		c.add(v)
	}
	return err
}

var (
	verifierOf   = map[string]string{SPIRV: "spirv-val", PTX: "ptxas"}
	virtualArchs = regexp.MustCompile(`'compute_(\d+)'`)
)

// VerifyAsInstalled adds the newest installed verifier of the compiler's output.
// If there should be one and none will do, the error says why.
func (c *Compiler) VerifyAsInstalled(ctx context.Context) error {
	name := verifierOf[c.info.Family]
	if name == "" {
		return nil
	}
	var newest *verifier
	problem := fmt.Errorf("there is no %s", name)
	for _, program := range programs(name) {
		switch v, err := c.openVerifier(ctx, []string{program}); {
		case err != nil:
			problem = err
		case v.Version == "":
			problem = fmt.Errorf("%s does not run, or does not tell its version", program)
		case newest == nil || drivers.Older(newest.Version, v.Version):
			newest = &v
		}
	}
	if newest == nil {
		return problem
	}
	if c.info.Family == PTX {
		// For a virtual processor ptxas checks the text and generates no code. The newest takes PTX for any.
		highest := 0
		for _, m := range virtualArchs.FindAllStringSubmatch(c.ask(ctx, *newest, "--help"), -1) {
			highest = max(highest, majorOf(m[1]))
		}
		newest.Command = slices.Insert(newest.Command, 1, fmt.Sprint("-arch=compute_", highest))
	}
	c.add(*newest)
	return nil
}

// verify runs the verifiers on a file until one fails, whose outcome then replaces o.
func (c *Compiler) verify(ctx context.Context, o drivers.Outcome, file string, limit time.Duration) (drivers.Outcome, error) {
	for _, v := range c.verifiers {
		checked, _, err := c.execute(ctx, v.program, v.CommandLine(file), filepath.Dir(file), limit, nil)
		if err != nil {
			return o, fmt.Errorf("the verifier %s: %w", v.Name, err)
		}
		o.Elapsed, o.CPU = o.Elapsed+checked.Elapsed, o.CPU+checked.CPU
		if checked.Status != drivers.Built {
			checked.Stage, checked.Tool, checked.Output = drivers.StageVerifier, v.Name, o.Output
			checked.Elapsed, checked.CPU = o.Elapsed, o.CPU
			return checked, nil
		}
	}
	return o, nil
}

func mentions(words []string, placeholder string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, placeholder) })
}
