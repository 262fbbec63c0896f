package main

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/dev/testfiles"
)

// runtimeIDs maps the names in cases.tsv to the versions that were seen to fail.
var runtimeIDs = map[string]string{
	"pocl3": "pocl-3.1", "pocl7": "pocl-7.1", "intel": "intel-cpu-2026",
	"rusticl": "rusticl-22.3", "clover": "clover-22.3", "oclgrind": "oclgrind-21.10",
}

// TestKnownFailures checks each kernel in testdata/cases on each installed compiler that fails it.
func TestKnownFailures(t *testing.T) {
	devicetest.Slow(t)
	for _, known := range testfiles.Failures(t) {
		file, compiler, verdict, valid := known.File, known.Compiler, corpus.Verdict(known.Verdict), known.Valid
		t.Run(file+" on "+strings.Fields(compiler)[0], func(t *testing.T) {
			args := append([]string{"check", "--json", known.Path}, selectCompiler(t, compiler)...)
			if verdict == corpus.Hang {
				args = append(args, "--timeout", "3s")
			}
			cmd := exec.Command("clfuzz", args...)
			out, _ := cmd.Output()
			var got checkJSON
			if err := json.Unmarshal(out, &got); err != nil {
				t.Fatalf("status %d: %v", cmd.ProcessState.ExitCode(), err)
			}
			if got.Verdict != verdict || cmd.ProcessState.ExitCode() != 1 || got.Devices[0].Signature == "" {
				t.Errorf("got %+v, want %s", got, verdict)
			}
			if valid == "yes" && got.Reference != corpus.OK || valid == "no" && got.Reference != corpus.Invalid {
				t.Errorf("the reference says %s of a kernel whose validity is %q", got.Reference, valid)
			}
		})
	}
}

func selectCompiler(t *testing.T, compiler string) []string {
	t.Helper()
	id, isRuntime := runtimeIDs[compiler]
	if !isRuntime {
		if _, err := exec.LookPath(strings.Fields(compiler)[0]); err != nil {
			t.Skip(err)
		}
		return []string{"--cmd", compiler}
	}
	if ok, _ := deviceCondition("device:" + id); !ok {
		t.Skipf("%s is not installed", id)
	}
	return []string{"--device", id}
}
