package diagnose

import (
	"context"
	"fmt"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/triage"
)

// A scripted compiler has one outcome for each letter of its script, and repeats the last.
type scripted struct{ script string }

var scriptedOutcomes = map[byte]drivers.Outcome{
	'.': {Status: drivers.Built, Phase: drivers.PhaseBuild},
	'B': {Status: drivers.Died, Phase: drivers.PhaseBuild, Signal: "SIGABRT", Log: "LLVM ERROR: the stored bug"},
	'X': {Status: drivers.Died, Phase: drivers.PhaseBuild, Signal: "SIGABRT", Log: "LLVM ERROR: something else"},
	'L': {Status: drivers.Limited, Phase: drivers.PhaseBuild},
}

func (*scripted) Info() drivers.Info {
	return drivers.Info{ID: "cc", Kind: drivers.Offline, Family: "cc", Target: corpus.DefaultTarget()}
}

func (s *scripted) Run(context.Context, drivers.Job) (drivers.Outcome, error) {
	outcome := scriptedOutcomes[s.script[0]]
	if len(s.script) > 1 {
		s.script = s.script[1:]
	}
	return outcome, nil
}

func TestRecheck(t *testing.T) {
	for _, test := range []struct {
		name, script, option string
		attempts             int // in which the stored reproducer failed once
		want                 string
	}{
		{"still there", "B", "-w", 1, "fails 2/2"},
		{"gone", ".", "-w", 1, "passes 0/1"},
		{"hidden by another", "X", "-w", 1, "differs 0/2"},
		{"out of memory", "L", "-w", 1, "skipped 0/1"},
		{"flaky and gone", ".", "-w", 2, "passes 0/7"},
		{"flaky and still there", "....B.", "-w", 2, "fails 1/10"},
		{"an option that loads a library", "B", "-fplugin=x.so", 1, "skipped 0/0"},
	} {
		stored := finding.Finding{
			Case:     &corpus.Case{Source: "kernel void k(void) {}", Options: []string{test.option}},
			Evidence: triage.Evidence{Kind: corpus.Crash, Family: "cc", Outcome: scriptedOutcomes['B']},
			Rate:     finding.Rate{Repeats: 1, Attempts: test.attempts},
		}
		trial, err := new(Lab).Recheck(t.Context(), &scripted{test.script}, store.Bug{Kind: corpus.Crash}, stored)
		if got := fmt.Sprintf("%s %d/%d", trial.Result, trial.Repeats, trial.Attempts); got != test.want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", test.name, got, err, test.want)
		}
	}
}
