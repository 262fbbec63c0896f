package pool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/internal/proc"
	"github.com/clfuzz/clfuzz/drivers/internal/stage"
)

// A worker is replaced when it has served this many jobs or leaked this much.
const (
	quota   = 2000
	leakage = 512 << 20
)

// A device is one device of a runtime, reached through workers.
type device struct {
	pool    *Pool
	library *library
	index   int // among the library's devices
	info    drivers.Info
	formats []string // of other compilers' output that it takes
	pace    *proc.Pace

	launching atomic.Int32 // jobs that are past their build
}

func (d *device) Info() drivers.Info { return d.info }

func (d *device) Run(ctx context.Context, job drivers.Job) (drivers.Outcome, error) {
	return d.run(ctx, job, nil)
}

// A program is another compiler's output, with the options to load it with.
type program struct {
	output  []byte
	options []string
}

// run loads a program in place of the case's source, if it is given one.
func (d *device) run(ctx context.Context, job drivers.Job, p *program) (drivers.Outcome, error) {
	var e drivers.Experiment
	if job.Experiment != nil {
		e = *job.Experiment
	}
	flags, env := d.info.Settings(job.Case.Variant)
	w, err := d.worker(ctx, job.Fresh, env, e)
	if err != nil {
		return drivers.Outcome{}, fmt.Errorf("%s: %w", d.info.ID, err)
	}
	a := attempt{device: d, worker: w, job: job, flags: flags, experiment: e, program: p}
	err = a.run(ctx)
	if a.reusable && !spoilsWorker(e) {
		d.rest(w)
	} else {
		if ctx.Err() == nil && err == nil {
			err = w.process.Kill()
		}
		w.close()
	}
	if err != nil {
		return drivers.Outcome{}, fmt.Errorf("%s: %w", d.info.ID, err)
	}
	return a.outcome, nil
}

// spoilsWorker reports whether what an experiment does lasts as long as the process.
func spoilsWorker(e drivers.Experiment) bool { return len(e.Env) > 0 || len(e.LLVM) > 0 }

// worker takes a warm worker that has a variant's environment, or starts one.
func (d *device) worker(ctx context.Context, fresh bool, env []string, e drivers.Experiment) (w *worker, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !spoilsWorker(e) {
		if w, err = d.pool.idle.take(d, env, fresh); err != nil {
			return nil, err
		}
	}
	if w == nil {
		var r reply
		e.Env = slices.Concat(env, e.Env)
		if w, r, err = d.pool.startWorker(ctx, d.library, e); err != nil {
			return nil, err
		}
		w.device, w.env = d, env
		// PoCL puts the instruction set in a device's name.
		if d.index >= len(r.Devices) || len(env) == 0 && r.Devices[d.index].Name != d.info.Name {
			w.close()
			return nil, errors.New("the runtime no longer has this device")
		}
	}
	if !w.opened {
		if _, err := w.setUp(ctx, request{Op: opOpen, Device: d.index}); err != nil {
			w.close()
			return nil, err
		}
		w.opened = true
	}
	return w, nil
}

// rest keeps a worker for the next job, unless it is worn out.
func (d *device) rest(w *worker) {
	w.jobs++
	w.memory = w.process.Memory()
	if w.jobs == 1 {
		w.warm = w.memory
	}
	if w.jobs >= quota || w.memory > min(w.warm+leakage, d.pool.memory*3/4) {
		w.close()
		return
	}
	d.pool.idle.put(w)
}

// An attempt is one job on one worker.
type attempt struct {
	device     *device
	worker     *worker
	job        drivers.Job
	flags      []string // the variant's
	experiment drivers.Experiment
	program    *program
	watch      *proc.Watch

	outcome  drivers.Outcome
	buildLog string
	binary   []byte
	reusable bool // the worker is sound
}

func (a *attempt) run(ctx context.Context) error {
	d, w, e := a.device, a.worker, a.experiment
	staged, err := stage.New(a.job.Case, d.info, w.dir)
	if err != nil {
		return err
	}
	began, cpu := time.Now(), w.cpu
	a.watch = w.process.Watch(proc.Limits{Time: d.pace.Limit(a.job.Timeout), Memory: d.pool.memory})
	launch := !a.job.BuildOnly && len(a.job.Case.Tests) > 0
	a.outcome = drivers.Outcome{Status: drivers.Built, Phase: drivers.PhaseBuild}
	build := request{Op: opBuild, Source: staged.Source, Options: slices.Concat(staged.Options, a.flags, e.Flags), LLVM: e.LLVM, Binary: e.Binary, Reload: e.Reload, Keep: launch}
	if a.program != nil {
		build = request{Op: opBuild, Output: a.program.output, Options: a.program.options, Keep: launch}
	}
	err = a.step(ctx, build)
	if err == nil && launch && a.outcome.Status == drivers.Built {
		err = a.launch(ctx)
	}
	if err != nil {
		return err
	}

	o := &a.outcome
	printed := w.process.Output()
	if len(e.LLVM) > 0 {
		printed, o.Passes = drivers.SplitPasses(printed)
	}
	if o.Output = a.binary; e.Collect != "" {
		o.Output, _ = os.ReadFile(filepath.Join(w.dir, e.Collect))
	}
	o.Log = staged.Clean(proc.JoinLogs(a.buildLog, printed, o.Log))
	o.Elapsed, o.CPU, o.Cold = time.Since(began), w.cpu-cpu, w.jobs == 0
	d.pool.supervisor.ExcuseFullDisk(o)
	d.pace.Observe(o.Status, a.watch.Own(*o))
	// UBSan reports each place only once in a process.
	a.reusable = a.reusable && !undefinedBehaviour.MatchString(printed)
	return nil
}

func (a *attempt) launch(ctx context.Context) error {
	d := a.device
	if a.job.BeforeLaunch != nil {
		if err := a.job.BeforeLaunch(); err != nil {
			return errors.Join(err, a.step(ctx, request{Op: opLaunch}))
		}
	}
	if d.info.GPU {
		d.launching.Add(1)
		defer d.launching.Add(-1)
		a.watch.Sharers = func() int { return int(d.launching.Load()) }
	}
	a.outcome = drivers.Outcome{Status: drivers.Ran, Phase: drivers.PhaseRun}
	return a.step(ctx, request{Op: opLaunch, Tests: a.job.Case.Tests})
}

// step makes one call, and changes the outcome if that fails.
func (a *attempt) step(ctx context.Context, q request) error {
	a.reusable = false
	r, end, err := a.worker.call(ctx, a.watch, q)
	a.buildLog, a.binary = a.buildLog+r.Log, append(a.binary, r.Binary...)
	gpu := a.device.info.GPU
	switch {
	case err != nil:
		return err
	case end != nil:
		a.outcome = *end
		a.outcome.Fault = gpu && end.Phase == drivers.PhaseRun && end.Status != drivers.Limited
	case r.Refusal != nil:
		e := r.Refusal
		a.outcome = drivers.Outcome{Status: drivers.Refused, Phase: e.Phase, Code: e.Code, Fault: gpu && e.Launched}
		if e.Phase != drivers.PhaseBuild || !e.Harmless() || r.Log == "" {
			a.outcome.Log = r.Problem
		}
		if e.Limit() {
			a.outcome.Status = drivers.Limited
		}
		a.reusable = e.Harmless()
	case r.Problem != "":
		return errors.New(r.Problem)
	default:
		a.outcome.Buffers, a.reusable = r.Buffers, true
	}
	return nil
}
