package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// The stages of a compiler that is built on Clang and LLVM.
const (
	frontEnd  = "Clang's front end"
	optimiser = "LLVM's optimiser"
	backEnd   = "LLVM's back end"
	lowering  = "lowering"
)

var (
	emitIR            = []string{"-emit-llvm", "-S"}
	emitUnoptimisedIR = slices.Concat(emitIR, []string{"-Xclang", "-disable-llvm-passes"})
)

// A stageSwitch is a runtime's own way to do without one of its stages.
type stageSwitch struct {
	family, stage string
	// meaning completes the sentence "It passes with this switch, which ...".
	meaning string
	drivers.Experiment
}

// stageSwitches are tried in order.
var stageSwitches = []stageSwitch{
	// Given with the source, this option would turn off most of NVVM's optimiser too.
	{nvidia, "ptxas", "turns off the optimiser of ptxas alone when it is given with the program's PTX", drivers.Experiment{Reload: []string{"-cl-nv-opt-level=0"}}},
	{nvidia, "NVVM", "turns off NVVM's optimiser; turning off that of ptxas is not enough. Either the PTX is wrong, or ptxas misreads it at every level",
		drivers.Experiment{Flags: []string{corpus.OptDisable}}},
	{"intel-cpu", "the work-item vectoriser", "turns that off", drivers.Experiment{Env: []string{"CL_CONFIG_USE_VECTORIZER=false"}}},
	{"pocl-cpu", "the making of work-item loops", "makes them in another way", drivers.Experiment{Env: []string{"POCL_WORK_GROUP_METHOD=cbs"}}},
}

const nvidia = "nvidia"

// experiment runs the reproducer on a changed compiler. A job that could not be tried is skipped.
func (d *Diagnosis) experiment(ctx context.Context, job drivers.Job, e drivers.Experiment) (Trial, finding.RetestResult) {
	t := d.trial
	job.Case, job.Experiment, job.Timeout = t.Case, &e, cmp.Or(job.Timeout, quickLimit(t))
	again, err := repeat(t.Tries(),
		func() (Trial, error) { return d.lab.rerun(ctx, t, t.Judgement, job) },
		func(again Trial) bool { return sameFailure(t, again) })
	switch {
	case err != nil:
		return again, finding.Skipped
	case passes(again, t):
		return again, finding.Passes
	case sameFailure(t, again):
		return again, finding.Fails
	}
	return again, finding.Differs
}

// worthOpening reports whether the compiler may be run a dozen times more, to look inside it.
func (d *Diagnosis) worthOpening() bool {
	o, info := d.trial.Outcome, d.Device
	return o.Elapsed < slowRun && !o.Fault && (!d.options.Hurried || !d.SpecialCase && (info.Named || info.Standing == drivers.Current))
}

// failsInClang reports whether the failure needs no more than a clang and its verifiers.
func (d *Diagnosis) failsInClang() bool {
	return d.Device.LLVMTools != nil && d.trial.Outcome.Stage != drivers.StageRunner
}

// findCulprit finds the stage of the compiler that is at fault and, unless the failure itself names it, the pass.
func (d *Diagnosis) findCulprit(ctx context.Context) error {
	if !d.worthOpening() {
		return nil
	}
	if d.failsInClang() {
		d.Culprit = d.stageOfClang(ctx)
	}
	if d.Identity.Pass == "" && (!d.failsInClang() || d.Culprit.Stage == optimiser) {
		d.bisectPasses(ctx)
	}
	if d.Pass() == "" {
		d.trySwitches(ctx)
	}
	return ctx.Err()
}

// stageOfClang stops the compiler earlier and earlier.
func (d *Diagnosis) stageOfClang(ctx context.Context) finding.Culprit {
	emit := func(flags []string) finding.RetestResult {
		_, result := d.experiment(ctx, drivers.Job{CompileOnly: true}, drivers.Experiment{Flags: flags})
		return result
	}
	switch optimised := emit(emitIR); {
	case optimised == finding.Passes:
		return finding.Culprit{Stage: backEnd, Proof: "With -emit-llvm, which leaves out the back end, it does not fail."}
	case optimised != finding.Fails:
		return finding.Culprit{}
	}
	switch emit(emitUnoptimisedIR) {
	case finding.Passes:
		return finding.Culprit{Stage: optimiser, Proof: "It fails with -emit-llvm, but not if -Xclang -disable-llvm-passes is added."}
	case finding.Fails:
		return finding.Culprit{Stage: frontEnd, Proof: "It fails with -emit-llvm -Xclang -disable-llvm-passes, which leave out all of LLVM's passes."}
	}
	return finding.Culprit{}
}

func passLimit(n int) string { return fmt.Sprint("-opt-bisect-limit=", n) }

// bisectPasses finds the first of LLVM's optional passes with which the reproducer fails.
func (d *Diagnosis) bisectPasses(ctx context.Context) {
	if d.Device.GPU && d.Device.Kind == drivers.Runtime {
		return // half-compiled code may fault the card
	}
	results := map[int]finding.RetestResult{}
	try := func(limit int) []string {
		var t Trial
		t, results[limit] = d.experiment(ctx, drivers.Job{}, drivers.Experiment{LLVM: []string{passLimit(limit)}})
		return t.Outcome.Passes
	}
	if len(try(0)) == 0 {
		return // the option does not reach it
	}
	if results[0] == finding.Fails {
		d.Culprit = finding.Culprit{Stage: lowering, Proof: "It fails with " + passLimit(0) + " too, which leaves out every optional pass of LLVM. " +
			"So the fault is in a front end, a library of built-in functions or a pass that is required."}
		return
	}
	all := try(-1)
	if results[-1] != finding.Fails {
		return
	}
	results[len(all)] = finding.Fails
	first := 1 + sort.Search(len(all)-1, func(n int) bool {
		try(n + 1)
		return results[n+1] == finding.Fails
	})
	if results[first-1] != finding.Passes || results[first] != finding.Fails {
		return
	}
	d.Culprit.Pass, d.Culprit.Limit = all[first-1], first
	d.Culprit.Proof = fmt.Sprintf("It passes with LLVM's option %s, and fails with %d, which adds that pass. "+
		"That does not prove the pass wrong: it may make valid code that a later stage gets wrong.", passLimit(first-1), first)
}

func (d *Diagnosis) trySwitches(ctx context.Context) {
	for _, s := range stageSwitches {
		if s.family != d.Device.Family {
			continue
		}
		if _, result := d.experiment(ctx, drivers.Job{}, s.Experiment); result == finding.Passes {
			d.Culprit = finding.Culprit{Stage: s.stage, Proof: fmt.Sprintf("It passes with %s, which %s.", slices.Concat(s.Flags, s.Env, s.Reload)[0], s.meaning)}
			return
		}
	}
}
