package pool

import (
	"context"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/internal/offline"
)

// A pipeline is an offline compiler, with its verifiers, and any runtimes that run its output.
type pipeline struct {
	compiler *offline.Compiler
	runners  []*device
	info     drivers.Info
}

func (p *pipeline) Info() drivers.Info { return p.info }

func (p *pipeline) Run(ctx context.Context, job drivers.Job) (drivers.Outcome, error) {
	built, err := p.compiler.Run(ctx, job)
	if err != nil || built.Status != drivers.Built || job.BuildOnly || job.CompileOnly || !p.info.RunsCase(job.Case) {
		return built, err
	}
	if len(built.Output) == 0 {
		return built, offline.ErrNoOutput
	}
	runners := p.runnersOf(job.Case)
	job.Experiment = nil // it is on the compiler
	o, err := runners[0].runFor(ctx, job, &program{output: built.Output})
	if err == nil && len(runners) > 1 && o.Phase != drivers.PhaseRun && (o.Status == drivers.Refused || o.Status == drivers.Died) {
		runners = runners[1:] // the next may be able to load it
		o, err = runners[0].runFor(ctx, job, &program{output: built.Output})
	}
	if err == nil && job.WentWrong != nil && job.WentWrong(o) {
		o.Controls, err = controls(ctx, job, runners, built.Output)
	}
	o.Output, o.Passes, o.Elapsed, o.CPU = built.Output, built.Passes, o.Elapsed+built.Elapsed, o.CPU+built.CPU
	return o, err
}

// runnersOf leaves out a control that lacks an extension which the case needs.
func (p *pipeline) runnersOf(c *corpus.Case) []*device {
	var able []*device
	for _, r := range p.info.RunnersOf(c) {
		d := p.runners[slices.IndexFunc(p.runners, func(d *device) bool { return d.info.ID == r.ID })]
		if able == nil || !slices.ContainsFunc(c.Requires.Extensions, func(e string) bool { return !d.info.Target.Has(e) }) {
			able = append(able, d)
		}
	}
	return able
}

// runFor runs a job as a pipeline's runner.
func (d *device) runFor(ctx context.Context, job drivers.Job, p *program) (drivers.Outcome, error) {
	o, err := d.run(ctx, job, p)
	o.Stage, o.Tool = drivers.StageRunner, d.info.ID
	return o, err
}

// controls runs the output once more, on a second runner or else without the first one's
// optimiser. If that goes wrong too, the runners build the source until one gets it right.
func controls(ctx context.Context, job drivers.Job, runners []*device, output []byte) ([]drivers.Control, error) {
	again := drivers.Job{Case: job.Case}
	var control drivers.Control
	if len(runners) == 1 {
		control.Options = runners[0].unoptimised()
	}
	var err error
	control.Outcome, err = runners[min(1, len(runners)-1)].runFor(ctx, again, &program{output, control.Options})
	all := []drivers.Control{control}
	if err != nil || !job.WentWrong(control.Outcome) {
		return all, err
	}
	for _, r := range runners[:min(2, len(runners))] {
		o, err := r.runFor(ctx, again, nil)
		all = append(all, drivers.Control{FromSource: true, Outcome: o})
		if err != nil || o.Status == drivers.Ran && !job.WentWrong(o) {
			return all, err
		}
	}
	return all, nil
}

// unoptimised lists the options with which a runtime loads a program and does not optimise it.
func (d *device) unoptimised() []string {
	if d.info.Target.Has("cl_nv_compiler_options") {
		return []string{corpus.OptDisable, "-cl-nv-opt-level=0"} // the second is for ptxas
	}
	return []string{corpus.OptDisable}
}

// addRunner lets a runtime run the compiler's output. The first one bounds what cases the pipeline takes.
func (p *pipeline) addRunner(d *device) {
	if len(p.runners) == 0 {
		p.info.Target = commonTarget(p.info.Target, d.info.Target)
		p.info.Target.Images = p.info.Target.Images && p.info.Library == "" // libclc's image functions do not fit any runtime's images
	}
	if limit := d.info.Target.MaxIterations; limit > 0 {
		p.info.Target.MaxIterations = limit
	}
	if d.info.GPU && !p.info.GPU {
		p.info.GPU, p.info.Instance, p.info.Memory = true, d.info.Instance, d.info.Memory
		p.info.Axes = favouring(p.info.Axes, d.formats)
	}
	p.runners = append(p.runners, d)
	p.info.Runners = append(p.info.Runners, drivers.Runner{
		ID: d.info.ID, Version: d.info.Version, Platform: d.info.Platform, Name: d.info.Name, Env: d.info.Env, Formats: d.formats,
	})
}

// favouring gives far more weight to the choices whose output a card takes, so that it is seldom idle.
func favouring(axes []drivers.Axis, formats []string) []drivers.Axis {
	axes = slices.Clone(axes)
	for n := range axes {
		axes[n].Choices = slices.Clone(axes[n].Choices)
		for i, c := range axes[n].Choices {
			if slices.Contains(formats, c.Format) {
				axes[n].Choices[i].Weight *= 20
			}
		}
	}
	return axes
}

// commonTarget has the runner's limits, and the language that both know. It promises
// nothing of denormals or exact division, which no option carries from the one to the other.
func commonTarget(compiler, runner corpus.Target) corpus.Target {
	t := runner
	t.AddressBits, t.DeviceVersion = compiler.AddressBits, min(compiler.DeviceVersion, runner.DeviceVersion)
	t.Versions = slices.DeleteFunc(slices.Clone(compiler.Versions), func(v int) bool { return !slices.Contains(runner.Versions, v) })
	t.Extensions = slices.DeleteFunc(slices.Clone(compiler.Extensions), func(e string) bool { return !runner.Has(e) })
	t.Images, t.Embedded = compiler.Images && runner.Images, compiler.Embedded || runner.Embedded
	t.Denormals, t.ExactDivide = false, false
	return t
}
