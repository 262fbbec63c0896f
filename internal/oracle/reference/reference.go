// Package reference judges cases with clfuzz's own front end and interpreter.
// It is the one bridge from corpus.Case and corpus.Target to internal/clc.
// Nothing here panics or hangs: what cannot be judged is corpus.Unsupported.
package reference

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/interp"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// Options say how to judge. The zero value suits a user's own file.
type Options struct {
	// NoIncludes refuses #include, for a case that must not read local files.
	NoIncludes bool
	// IgnoreWant keeps a wrong arg_out from making the case invalid.
	IgnoreWant bool
	// Trace fills Ruling.Trace.
	Trace bool
	// MaxSteps bounds each test, in statements over all its work-items; 0 is the default.
	MaxSteps int64
	// MaxMemory bounds the bytes that each test allocates; 0 is the default.
	MaxMemory int
	// Sample lets a launch that needs more than MaxSteps be judged by some of its work-groups.
	Sample bool
	// Progress, if not nil, is told now and then how many work-groups of a launch are done.
	Progress func(done, total int)
}

// The limits that Options has by default.
const (
	DefaultSteps  = 100_000_000
	DefaultMemory = 1 << 30
)

// A Program is a case's source, checked for one target.
type Program struct {
	// Judgement is that of the front end alone: OK means wholly type-checked.
	corpus.Judgement
	// File is nil if the source did not parse.
	File *syntax.File
	// Missing is set if the source includes a file that was not found.
	Missing bool

	checked       *check.Program
	target        corpus.Target
	options       Options
	focus         map[int][]interp.Place // by test
	version       int
	uniformGroups bool // the options promise that the local size divides the global size
	runnable      *interp.Program
	named         map[string]*syntax.Func // the kernels; if there is only one, it is under "" too
	compiled      map[*syntax.Func]*interp.Kernel
}

// Judge checks a case and runs its tests.
func Judge(ctx context.Context, c *corpus.Case, t corpus.Target, o Options) *Ruling {
	return Load(c, t, o).Run(ctx, c.Tests)
}

// Load preprocesses, parses and checks a case's source.
func Load(c *corpus.Case, t corpus.Target, o Options) *Program {
	f, err := Parse(c, t, o)
	if err != nil {
		return &Program{Judgement: refusal(err), Missing: isMissing(err)}
	}
	return LoadTree(f, c, t, o)
}

// Parse preprocesses and parses a case's source, and does not check it.
func Parse(c *corpus.Case, t corpus.Target, o Options) (f *syntax.File, err error) {
	defer survive(&err)
	cfg, err := admittedConfig(c, t, o)
	if err != nil {
		return nil, err
	}
	f, err = syntax.Parse(c.Path, c.Source, cfg)
	return f, check.Complete(err, cfg)
}

func isMissing(err error) bool {
	e, ok := errors.AsType[*syntax.Error](err)
	return ok && e.Missing
}

// LoadTree checks a tree that was built or edited, under the build options of c.
func LoadTree(f *syntax.File, c *corpus.Case, t corpus.Target, o Options) *Program {
	p := &Program{File: f, target: t, options: o, focus: focusOf(c), compiled: map[*syntax.Func]*interp.Kernel{}}
	if err := p.check(c); err != nil {
		p.Judgement = refusal(err)
		return p
	}
	p.named = map[string]*syntax.Func{}
	for _, fn := range p.checked.Kernels {
		if p.named[fn.Decl.Name] = fn; len(p.checked.Kernels) == 1 {
			p.named[""] = fn
		}
	}
	p.Judgement = corpus.Judgement{Verdict: corpus.OK, WellTyped: true, Portable: p.checked.Portable, Unportable: p.checked.Unportable, Warnings: p.checked.Warnings}
	// Which warnings a compiler has is its own affair.
	p.Portable = p.Portable && !slices.Contains(c.Options, "-Werror")
	mode := interp.Config{Env: builtins.Env{Flush: !t.Denormals, Embedded: t.Embedded, FlushHalf: !t.HalfDenormals, HalfToZero: t.HalfToZero}.WithOptions(c.Options), Trace: o.Trace}
	p.uniformGroups = slices.Contains(c.Options, "-cl-uniform-work-group-size")
	mode.AlwaysContract = slices.ContainsFunc(c.Options, func(option string) bool { return slices.Contains(fusingOptions, option) })
	p.runnable = interp.NewProgram(p.checked, mode)
	return p
}

var fusingOptions = []string{"-cl-mad-enable", "-cl-unsafe-math-optimizations", "-cl-fast-relaxed-math", "-ffp-contract=fast"}

func (p *Program) check(c *corpus.Case) (err error) {
	defer survive(&err)
	cfg, err := admittedConfig(c, p.target, p.options)
	if err != nil {
		return err
	}
	p.version = cfg.LanguageVersion()
	p.checked, err = check.File(p.File, cfg)
	return err
}

const exactDivide = "-cl-fp32-correctly-rounded-divide-sqrt"

// Config is how the front end reads a case for a target.
func Config(c *corpus.Case, t corpus.Target, o Options) (*syntax.Config, error) {
	cfg := &syntax.Config{
		DeviceVersion: t.DeviceVersion, AddressBits: t.AddressBits,
		Extensions: t.Extensions, Images: t.Images, Embedded: t.Embedded, Compiler: compilerOf(t),
	}
	if !o.NoIncludes {
		cfg.ReadFile = syntax.ReadFile
	}
	if err := cfg.SetOptions(c.Options); err != nil {
		return nil, &syntax.Error{Msg: err.Error(), Unsupported: strings.Contains(err.Error(), "++")}
	}
	return cfg, nil
}

// admittedConfig is Config, or an error if the target does not take the case's options.
func admittedConfig(c *corpus.Case, t corpus.Target, o Options) (*syntax.Config, error) {
	cfg, err := Config(c, t, o)
	if err != nil {
		return nil, err
	}
	if v := cfg.LanguageVersion(); !slices.Contains(t.Versions, v) {
		return nil, fmt.Errorf("the device does not take OpenCL C %d.%d", v/100, v/10%10)
	}
	if slices.Contains(c.Options, exactDivide) && !t.ExactDivide {
		return nil, fmt.Errorf("the device does not take %s", exactDivide)
	}
	return cfg, nil
}

// survive turns a panic, which is a bug of ours, into an error.
func survive(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("internal error in the reference: %v", r)
	}
}

// refusal is the judgement of a program that did not get through the front end.
func refusal(err error) corpus.Judgement {
	e, ok := errors.AsType[*syntax.Error](err)
	j := corpus.Judgement{Verdict: corpus.Unsupported, Message: err.Error(), MayDiffer: !ok || e.Doubted}
	if ok && !e.Unsupported {
		j.Verdict, j.MustReject = corpus.Invalid, e.MustReject
	}
	return j
}
