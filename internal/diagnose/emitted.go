package diagnose

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/clfuzz/clfuzz/drivers"
)

// emitted is what the compiler makes of the reproducer in an experiment; nil if it makes nothing.
func (d *Diagnosis) emitted(ctx context.Context, e drivers.Experiment) []byte {
	t := d.trial
	outcome, err := t.Device.Run(ctx, drivers.Job{Case: t.Case, Timeout: quickLimit(t), Experiment: &e, CompileOnly: true, BuildOnly: e.Collect == "" || d.Device.GPU})
	if err != nil {
		return nil
	}
	return outcome.Output
}

// irAfter is the IR once so many optional passes have run. LLVM gives it only if the next one is in the optimiser.
func (d *Diagnosis) irAfter(ctx context.Context, passes int) []byte {
	const file = "passes.ll"
	return d.emitted(ctx, drivers.Experiment{LLVM: []string{passLimit(passes), "-opt-bisect-print-ir-path=" + file}, Collect: file})
}

// attachEmitted attaches what the compiler made of the reproducer, and what the guilty pass changed.
func (d *Diagnosis) attachEmitted(ctx context.Context) error {
	if !d.worthOpening() {
		return nil
	}
	output := d.trial.Outcome.Output
	if d.Device.Family == nvidia {
		output = bytes.TrimRight(d.emitted(ctx, drivers.Experiment{Binary: true}), "\x00")
	}
	d.attachCode("output", output)
	isClang := d.Device.LLVMTools != nil
	if isClang && extensionOf(output) == ".spv" {
		d.Attach("output.spvasm", d.emitted(ctx, drivers.Experiment{Flags: []string{"-S"}}))
	}
	if d.failsInClang() {
		return ctx.Err() // its IR is a test that fails
	}
	if isClang {
		d.Attach("optimised.ll", d.emitted(ctx, drivers.Experiment{Flags: emitIR}))
	}
	if n := d.Culprit.Limit; n > 0 {
		d.Culprit.Stage = cmp.Or(d.attachChange(ctx, n), d.Culprit.Stage)
	}
	return ctx.Err()
}

// attachChange attaches the code before and after the nth pass: the IR or, for a pass of clang's back end, the assembly.
// It returns the stage that this shows the pass to be in, or "".
func (d *Diagnosis) attachChange(ctx context.Context, n int) (stage string) {
	if d.Device.LLVMTools == nil {
		if before, after := d.irAfter(ctx, n-1), d.irAfter(ctx, n); len(before) > 0 && len(after) > 0 {
			d.Attach("before.ll", before)
			d.Attach("after.ll", after)
		}
		return ""
	}
	for _, flags := range [][]string{emitIR, {"-S"}} {
		before := d.emitted(ctx, drivers.Experiment{Flags: flags, LLVM: []string{passLimit(n - 1)}})
		after := d.emitted(ctx, drivers.Experiment{Flags: flags, LLVM: []string{passLimit(n)}})
		if !bytes.Equal(before, after) {
			d.attachCode("before", before)
			d.attachCode("after", after)
			return map[bool]string{true: optimiser, false: backEnd}[slices.Equal(flags, emitIR)]
		}
	}
	return ""
}

func (d *Diagnosis) attachCode(name string, code []byte) { d.Attach(name+extensionOf(code), code) }

func extensionOf(code []byte) string {
	switch {
	case bytes.HasPrefix(code, []byte{0x03, 0x02, 0x23, 0x07}):
		return ".spv"
	case bytes.IndexByte(code, 0) >= 0:
		return ".bin"
	case bytes.Contains(code, []byte("\ntarget triple = ")):
		return ".ll"
	case bytes.Contains(code, []byte("\n.target sm_")):
		return ".ptx"
	case bytes.Contains(code, []byte("OpCapability ")):
		return ".spvasm"
	}
	return ".s"
}
