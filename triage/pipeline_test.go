package triage

import (
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

func TestWhichStageIsAtFault(t *testing.T) {
	gave := func(tool string, values ...byte) drivers.Outcome {
		return drivers.Outcome{Status: drivers.Ran, Phase: drivers.PhaseRun, Stage: drivers.StageRunner, Tool: tool, Buffers: [][][]byte{{values}}}
	}
	died := drivers.Outcome{Status: drivers.Died, Phase: drivers.PhaseBuild, Stage: drivers.StageRunner, Tool: "b", Signal: "SIGSEGV"}
	wrong := gave("a", 0, 2)
	after := func(again drivers.Outcome, sources ...drivers.Outcome) drivers.Outcome {
		o := wrong
		o.Controls = []drivers.Control{{Outcome: again}}
		for _, source := range sources {
			o.Controls = append(o.Controls, drivers.Control{FromSource: true, Outcome: source})
		}
		return o
	}
	checked := func(status drivers.Status, code int, log string) drivers.Outcome {
		return drivers.Outcome{Status: status, Code: code, Log: log, Phase: drivers.PhaseBuild, Stage: drivers.StageVerifier, Tool: "v"}
	}
	for _, tt := range []struct {
		outcome drivers.Outcome
		verdict corpus.Verdict
		message string
	}{
		{gave("a", 1, 2), corpus.OK, ""},
		{after(gave("b", 0, 2), gave("a", 1, 2)), corpus.WrongCode, "expected 1, got 0"},
		{after(gave("b", 0, 2), wrong, gave("b", 1, 2)), corpus.WrongCode, "expected 1, got 0"},
		{after(gave("b", 0, 2), wrong, gave("b", 0, 2)), corpus.Unsupported, "a gets it wrong from source too"},
		{after(gave("b", 1, 2)), corpus.Unsupported, "a gets the output wrong, and b gets it right"},
		{after(gave("b", 1, 0), gave("a", 1, 2)), corpus.Unsupported, "get different values wrong"},
		{after(died), corpus.Unsupported, "b cannot run it"},
		{wrong, corpus.Unsupported, "no control run"},
		{died, corpus.Unsupported, "the runner b crashed (SIGSEGV)"},
		{checked(drivers.Refused, 1, "error: line 3: Bad operand"), corpus.InvalidOutput, "v: Bad operand"},
		{checked(drivers.Refused, 255, "ptxas fatal : Unsupported .version 9.9"), corpus.Unsupported, "cannot judge the output"},
		{checked(drivers.Refused, 127, ""), corpus.Unsupported, "the verifier v failed"},
		{checked(drivers.TimedOut, 0, ""), corpus.Unsupported, "the verifier v ran out of time"},
	} {
		run := ran("clang-spirv", expecting(1, 2), 0, 0)
		run.Device.Kind, run.Outcome = drivers.Offline, tt.outcome
		if got := (*Rules)(nil).Judge(run); got.Verdict != tt.verdict || !strings.Contains(got.Message, tt.message) {
			t.Errorf("got %s: %s, want %s: %s", got.Verdict, got.Message, tt.verdict, tt.message)
		}
	}
}

func TestALinkedLibraryIsSuspectedOfItsOwnFunctions(t *testing.T) {
	for cure, want := range map[string]string{"uses sin float": "libclc", "expand mad_sat integer": "libclc", "uses vstore half": "libclc", "nounroll loop": ""} {
		e := Evidence{Kind: corpus.WrongCode, Cure: cure, Library: "libclc", Outcome: drivers.Outcome{Stage: drivers.StageRunner}}
		if id := (*Rules)(nil).Sign(e); id.Library != want || strings.HasSuffix(id.Title, "in libclc") != (want != "") {
			t.Errorf("%s: got %+v", cure, id)
		}
	}
}
