package diagnose

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/diagnose/llvmtest"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// llvmReduceTime is ample for the IR of a reduced kernel. What llvm-reduce has by then is kept.
const llvmReduceTime = 20 * time.Second

// attachIRTest restates a failure inside LLVM as a test of LLVM's own: a small file of IR with the command that fails on it.
func (d *Diagnosis) attachIRTest(ctx context.Context) error {
	if !d.failsInClang() || d.Culprit.Stage != optimiser && d.Culprit.Stage != backEnd {
		return nil
	}
	tools := d.Device.LLVMTools
	tests := d.irTests(ctx)
	for _, test := range tests {
		log, fails := d.runIRTest(ctx, test)
		if !fails {
			continue
		}
		if tools["llvm-reduce"] != "" {
			test = d.reduceIR(ctx, test, log)
		}
		// An llc of another version may lead the reduction to a bug that this clang no longer has.
		if byClang := tests[len(tests)-1]; test.Command[0] == tools["llc"] {
			byClang.IR = test.IR
			if _, fails := d.runIRTest(ctx, byClang); !fails {
				continue
			}
		}
		d.Attach(finding.IRTestFile, []byte(test.File()))
		d.IRTest = finding.IRTest{Command: test.Shell(finding.IRTestFile)}
		if test.Command[0] != tools["opt"] && test.Command[0] != tools["llc"] || tools["llvm-reduce"] == "" {
			major, _, _ := strings.Cut(d.Device.Version, ".")
			d.IRTest.Install = fmt.Sprintf("LLVM %s's opt, llc and llvm-reduce (Debian: llvm-%[1]s; conda-forge: llvm-tools)", major)
		}
		break
	}
	return ctx.Err()
}

// irTests lists the tests that may show the failure, the plainest first. The last is for the clang itself.
func (d *Diagnosis) irTests(ctx context.Context) []llvmtest.Test {
	t := d.trial
	var options []string
	if slices.Contains(t.Case.Options, corpus.OptDisable) {
		options = []string{corpus.OptDisable}
	}
	clang := llvmtest.Clang{Line: d.Device.CompileLine("{}", "{out}", options, t.Case.Variant), Tools: d.Device.LLVMTools}
	if d.Culprit.Stage == backEnd {
		tests := clang.BackEndTests(string(d.emitted(ctx, drivers.Experiment{Flags: emitIR})))
		if v, ok := d.Verifier(); ok {
			for i := range tests {
				tests[i].Verifier = v.CommandLine(llvmtest.Output)
			}
		}
		return tests
	}
	var tests []llvmtest.Test
	listed, _ := d.experiment(ctx, drivers.Job{CompileOnly: true}, drivers.Experiment{LLVM: []string{passLimit(-1)}})
	if passes := listed.Outcome.Passes; len(passes) > 0 {
		tests = clang.PassTests(string(d.irAfter(ctx, len(passes)-1)), passes[len(passes)-1])
	}
	return append(tests, clang.OptimiserTests(string(d.emitted(ctx, drivers.Experiment{Flags: emitUnoptimisedIR})))...)
}

// runIRTest reports whether a test fails as the reproducer does.
func (d *Diagnosis) runIRTest(ctx context.Context, test llvmtest.Test) (log string, fails bool) {
	const file = "test.ll"
	t, result := d.experiment(ctx, drivers.Job{BuildOnly: true, CompileOnly: test.Verifier == nil},
		drivers.Experiment{Command: test.CommandOn(file), Files: map[string]string{file: test.IR}})
	return t.Outcome.Log, result == finding.Fails
}

// reduceIR returns the test as it is, unless llvm-reduce makes a smaller one that fails alike.
func (d *Diagnosis) reduceIR(ctx context.Context, test llvmtest.Test, log string) llvmtest.Test {
	r := test.Reduction(d.Device.LLVMTools["llvm-reduce"], log, d.trial.Result.Title)
	outcome, err := d.trial.Device.Run(ctx, drivers.Job{
		Case: d.trial.Case, Timeout: llvmReduceTime, CompileOnly: true,
		Experiment: &drivers.Experiment{Command: r.Command, Files: r.Files, Collect: r.Output},
	})
	if err != nil || len(outcome.Output) == 0 {
		return test
	}
	for _, smaller := range test.With(string(outcome.Output)) {
		if _, fails := d.runIRTest(ctx, smaller); fails {
			return smaller
		}
	}
	return test
}
