package pool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/internal/offline"
	"github.com/clfuzz/clfuzz/drivers/internal/opencl"
)

const setUpRemedy = "`make compilers` in clfuzz's source sets up the newest"

// formatOf is how the names of the formats start that a family's output comes in.
var formatOf = map[string]string{offline.SPIRV: "SPIR-V", offline.PTX: "sm_"}

func (d *device) takes(format string) bool {
	return format != "" && slices.ContainsFunc(d.formats, func(f string) bool { return strings.HasPrefix(f, format) })
}

// assembleInstalled gives a compiler the installed verifier and runners of its output, and notes what is lacking.
func (p *Pool) assembleInstalled(ctx context.Context, f *find, runtimes []*device) {
	family := f.command.Info.Family
	runners := chooseRunners(runtimes, formatOf[family])
	lack := func(reason, remedy string) { f.lacks = append(f.lacks, Unusable{f.command.Info.ID, reason, remedy}) }
	switch {
	case family == offline.SPIRV && runners == nil:
		lack("its SPIR-V is not run: no runtime takes SPIR-V", "install Intel's CPU runtime or PoCL 7; "+setUpRemedy)
	case family == offline.PTX && runners == nil:
		lack("its PTX is not run: there is no NVIDIA card", "")
	case family == offline.PTX && !p.linkLibrary(ctx, f):
		runners = nil
		lack("its PTX is not run: it lacks a libclc that it can read, or libdevice", "install libclc and the CUDA toolkit; "+setUpRemedy)
	}
	if err := f.compiler.VerifyAsInstalled(ctx); err != nil {
		lack("its output is not verified: "+err.Error(), "install a recent one; "+setUpRemedy)
	}
	f.pipeline = &pipeline{compiler: f.compiler, info: f.compiler.Info()}
	for _, r := range runners {
		f.pipeline.addRunner(r)
	}
}

// linkLibrary replaces a PTX compiler by one that links in the built-in functions, if it can.
func (p *Pool) linkLibrary(ctx context.Context, f *find) bool {
	for _, linked := range f.command.Linked() {
		if compiler, err := linked.Open(ctx, p.host()); err == nil {
			f.compiler = compiler
			return true
		}
	}
	return false
}

// chooseRunners picks at most two of different families. Current runtimes have fewer
// faults of their own than old ones, and a wrong kernel harms a CPU less than a GPU.
func chooseRunners(runtimes []*device, format string) []*device {
	able := slices.DeleteFunc(slices.Clone(runtimes), func(d *device) bool { return !d.takes(format) })
	for _, worse := range []func(*device) bool{
		func(d *device) bool { return d.info.Standing != drivers.Current },
		func(d *device) bool { return d.info.GPU },
	} {
		if better := slices.DeleteFunc(slices.Clone(able), worse); len(better) > 0 {
			able = better
		}
	}
	// The first runs every case, and Intel's is the quickest to load one.
	if i := slices.IndexFunc(able, func(d *device) bool { return d.info.Family == "intel-cpu" }); i > 0 {
		able[0], able[i] = able[i], able[0]
	}
	var chosen []*device
	for _, d := range able {
		if len(chosen) == 0 || len(chosen) == 1 && d.info.Family != chosen[0].info.Family {
			chosen = append(chosen, d)
		}
	}
	return chosen
}

// trial is a kernel that calls no built-in function, and trialAnswer what it leaves.
var (
	trial = &corpus.Case{
		Source: "kernel void k(global uint *io) { io[0] += 1; }\n",
		Tests: []corpus.Test{{
			Kernel: "k", Launch: corpus.Launch{Dims: 1, Global: [3]int{1, 1, 1}, Local: [3]int{1, 1, 1}},
			Args: []corpus.Arg{{Kind: corpus.Buffer, Type: corpus.Type{Scalar: corpus.UInt, Lanes: 1}, Data: []byte{41, 0, 0, 0}}},
		}},
	}
	trialAnswer = []byte{42, 0, 0, 0}
)

// assembleNamed gives a compiler the verifiers and runners that the user names, and makes sure that they suit it.
func assembleNamed(ctx context.Context, f *find) error {
	for _, words := range f.source.Verify {
		if err := f.compiler.Verify(ctx, words); err != nil {
			return err
		}
	}
	f.pipeline = &pipeline{compiler: f.compiler, info: f.compiler.Info()}
	if len(f.source.Verify)+len(f.runOn) == 0 {
		return nil
	}
	built, err := f.compiler.Run(ctx, drivers.Job{Case: trial})
	switch {
	case err != nil:
		return err
	case built.Stage == drivers.StageVerifier:
		return fmt.Errorf("the verifier %s fails on the output for a trivial kernel, so it is broken, too old, or not for this output: %s", built.Tool, offline.Complaint(built))
	case built.Status != drivers.Built:
		return fmt.Errorf("it cannot build a trivial kernel: %s", offline.Complaint(built))
	case len(built.Output) == 0:
		return offline.ErrNoOutput
	}
	for _, library := range f.runOn {
		if len(library.runtimes) == 0 {
			return fmt.Errorf("the runner %s", library.unusable[0])
		}
		var problems error
		if !slices.ContainsFunc(library.runtimes, func(d *device) bool {
			err := d.runsTrial(ctx, built.Output)
			if problems = errors.Join(problems, err); err == nil {
				f.pipeline.addRunner(d)
			}
			return err == nil
		}) {
			return problems
		}
	}
	return nil
}

func (d *device) runsTrial(ctx context.Context, output []byte) error {
	if opencl.IsSPIRV(output) && !d.takes(formatOf[offline.SPIRV]) {
		return fmt.Errorf("the runner %s does not take SPIR-V; Intel's CPU runtime and PoCL 7 do", d.info.ID)
	}
	o, err := d.run(ctx, drivers.Job{Case: trial}, &program{output: output})
	switch {
	case err != nil:
		return fmt.Errorf("the runner %w", err)
	case o.Status != drivers.Ran:
		return fmt.Errorf("the runner %s cannot run the output for a trivial kernel, so it is broken, too old, or not for this output: %s", d.info.ID, offline.Complaint(o))
	case !bytes.Equal(o.Buffers[0][0], trialAnswer):
		return fmt.Errorf("the runner %s gives a wrong answer from the output for a trivial kernel, so it or the compiler is broken", d.info.ID)
	}
	return nil
}
