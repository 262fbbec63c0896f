// Package offline makes devices of compilers that are run as commands: clang with
// a GPU target, Intel's ocloc, and any other command line. They build cases, and
// have verifiers check the output. Package pool finds and opens them, and runs that output.
package offline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/internal/native"
	"github.com/clfuzz/clfuzz/drivers/internal/proc"
	"github.com/clfuzz/clfuzz/drivers/internal/stage"
)

// A Host is what the compilers of one pool share.
type Host struct {
	Supervisor *proc.Supervisor
	Symbols    *native.Symbols
	Memory     int64 // resident bytes for one run
}

// ErrNoOutput is the error of a command whose output is needed and is not there.
var ErrNoOutput = errors.New("the compiler succeeded, but wrote nothing to {out}")

// A Compiler is an offline compiler with its verifiers.
type Compiler struct {
	Host
	info       drivers.Info
	tool       tool
	program    string // absolute
	symbolizer string
	pace       *proc.Pace
	verifiers  []verifier
}

// Info describes the compiler and its verifiers.
func (c *Compiler) Info() drivers.Info { return c.info }

// Run compiles a case and verifies the output.
func (c *Compiler) Run(ctx context.Context, job drivers.Job) (drivers.Outcome, error) {
	outcome, own, err := c.compile(ctx, job, c.pace.Limit(job.Timeout))
	if err != nil {
		return drivers.Outcome{}, fmt.Errorf("%s: %w", c.info.ID, err)
	}
	if job.Experiment == nil {
		c.pace.Observe(outcome.Status, own)
	}
	return outcome, nil
}

// compile also returns the compiler's own time.
func (c *Compiler) compile(ctx context.Context, job drivers.Job, limit time.Duration, env ...string) (drivers.Outcome, time.Duration, error) {
	dir, err := c.Supervisor.Scratch()
	if err != nil {
		return drivers.Outcome{}, 0, err
	}
	defer os.RemoveAll(dir)
	staged, err := stage.New(job.Case, c.info, dir)
	if err != nil {
		return drivers.Outcome{}, 0, err
	}
	if err := c.checkSplice(staged.Options); err != nil {
		return drivers.Outcome{}, 0, err
	}
	file := filepath.Join(dir, "case.cl")
	if err := os.WriteFile(file, []byte(staged.Source), 0o600); err != nil {
		return drivers.Outcome{}, 0, err
	}
	if len(staged.Includes) > 0 && !c.info.TakesOptions() {
		env = append(env, "CPATH="+strings.Join(staged.Includes, ":"))
	}
	out := filepath.Join(dir, "out")
	spec := proc.Spec{Path: c.program, Args: c.info.CompileLine(file, out, staged.Options, job.Case.Variant), Env: env, Dir: dir}
	if job.Experiment != nil {
		if err := c.prepare(*job.Experiment, &spec); err != nil {
			return drivers.Outcome{}, 0, err
		}
	}
	outcome, own, err := c.supervise(ctx, spec, limit)
	var passes []string
	if job.Experiment != nil {
		outcome.Log, passes = drivers.SplitPasses(outcome.Log)
	}
	if err == nil && outcome.Status == drivers.Built {
		outcome.Output, _ = os.ReadFile(out) // a command need not write one
		switch {
		case job.CompileOnly || len(c.verifiers) == 0:
		case len(outcome.Output) == 0:
			err = ErrNoOutput
		default:
			outcome, err = c.verify(ctx, outcome, out, limit)
		}
	}
	if outcome.Passes = passes; job.Experiment != nil && job.Experiment.Collect != "" {
		outcome.Output, _ = os.ReadFile(filepath.Join(dir, job.Experiment.Collect))
	}
	outcome.Log, outcome.Backtrace = symbolize(staged.Clean(outcome.Log), c.Symbols)
	return outcome, own, err
}

// checkSplice keeps a case's options from meaning anything to a shell, should
// the command hand one a longer word that has {options} in it.
func (c *Compiler) checkSplice(options []string) error {
	for _, word := range c.info.Command {
		if word == "{options}" || !strings.Contains(word, "{options}") {
			continue
		}
		for _, option := range options {
			if !stage.Plain(option) {
				return fmt.Errorf("the option %q cannot be part of the word %q: make {options} a word of its own", option, word)
			}
		}
	}
	return nil
}

func (c *Compiler) execute(ctx context.Context, program string, line []string, dir string, limit time.Duration, env []string) (drivers.Outcome, time.Duration, error) {
	return c.supervise(ctx, proc.Spec{Path: program, Args: line, Env: env, Dir: dir}, limit)
}

func (c *Compiler) supervise(ctx context.Context, spec proc.Spec, limit time.Duration) (drivers.Outcome, time.Duration, error) {
	began := time.Now()
	spec.Env = append(append(spec.Env, "LLVM_SYMBOLIZER_PATH="+c.symbolizer), c.info.Env...)
	p, err := c.Supervisor.Start(spec)
	if err != nil {
		return drivers.Outcome{}, 0, err
	}
	defer p.Close()
	watch := p.Watch(proc.Limits{Time: limit, Memory: c.Memory})
	overrun, err := watch.Wait(ctx, p.Exited())
	if err != nil {
		return drivers.Outcome{}, 0, err
	}
	if overrun != nil && overrun.Status == drivers.TimedOut && c.tool == clang {
		watch.Abort(ctx, 0) // clang then prints the pass that it is in
	}
	if err := p.Kill(); err != nil {
		return drivers.Outcome{}, 0, err
	}
	exit := p.Exit()
	o := drivers.Outcome{Phase: drivers.PhaseBuild, Log: p.Output(), Elapsed: time.Since(began), CPU: exit.CPU}
	switch {
	case overrun != nil:
		overrun.Apply(&o)
	case exit.Signal != 0:
		o.Status, o.Signal = drivers.Died, unix.SignalName(exit.Signal)
		if proc.External(exit.Signal) {
			o.Status = drivers.Limited
		}
	case exit.Code != 0:
		o.Status, o.Code = drivers.Refused, exit.Code
	default:
		o.Status = drivers.Built
	}
	c.Supervisor.ExcuseFullDisk(&o)
	return o, watch.Own(o), nil
}
