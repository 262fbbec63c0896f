package main

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/triage"
)

// A record is CLsmith's side. It keeps evidence and not signatures, so that
// both tools are counted by today's rules.
type record struct {
	Setup             setup
	Generated, Judged int
	Seconds           float64
	Failures          []triage.Evidence
	// Outvoted lists the families that gave another answer than most.
	Outvoted []string
}

var builtInRules *triage.Rules

// judge fills the record in, off CLsmith's clock. A kernel counts as judged if
// any device built and ran it, crashed on it, or refused what another took.
func (r *record) judge(ctx context.Context, kernels [][]trial) error {
	var (
		mu    sync.Mutex
		group errgroup.Group
	)
	group.SetLimit(r.Setup.Cores)
	for _, trials := range kernels {
		group.Go(func() error {
			failures, err := failuresOf(ctx, trials)
			mu.Lock()
			defer mu.Unlock()
			if len(failures) > 0 || slices.ContainsFunc(trials, trial.succeeded) {
				r.Judged++
			}
			r.Failures = append(r.Failures, failures...)
			r.Outvoted = slices.Compact(slices.Sorted(slices.Values(append(r.Outvoted, outvoted(trials)...))))
			return err
		})
	}
	return group.Wait()
}

func (t trial) succeeded() bool {
	return t.outcome.Status == drivers.Ran || t.outcome.Status == drivers.Built
}

// failuresOf repeats the launcher's failures in one of our workers, which
// gives the backtrace that tells one segmentation fault from another.
// A time-out is no failure: CLsmith does not promise that its kernels end.
func failuresOf(ctx context.Context, trials []trial) ([]triage.Evidence, error) {
	valid := slices.ContainsFunc(trials, trial.succeeded)
	var failures []triage.Evidence
	for _, t := range trials {
		run := triage.Run{
			Case: t.c, Device: t.device.Info(), Outcome: t.outcome,
			Judgement: corpus.Judgement{Verdict: corpus.Unsupported, WellTyped: valid, Portable: valid},
		}
		if run.Device.Kind == drivers.Runtime && !t.succeeded() && t.outcome.Status != drivers.TimedOut {
			run.Case = t.c.Clone()
			run.Case.Tests = []corpus.Test{launcherTest(t.c.Source)}
			again, err := t.device.Run(ctx, drivers.Job{Case: run.Case, Timeout: runLimit})
			if err != nil {
				return nil, err
			}
			if again.Status == drivers.Died || t.outcome.Status != drivers.Died {
				run.Outcome = again
			}
		}
		if v := builtInRules.Judge(run).Verdict; v == corpus.Crash || v == corpus.RejectsValid {
			failures = append(failures, run.Evidence(v))
		}
	}
	return failures, nil
}

// outvoted returns the families whose answer was not the commonest. In a tie, the first device's stands.
func outvoted(trials []trial) []string {
	ran := slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return t.outcome.Status != drivers.Ran })
	votes := map[[sha256.Size]byte]int{}
	for _, t := range ran {
		votes[t.answer]++
	}
	var families []string
	for _, t := range ran {
		if t.answer != slices.MaxFunc(ran, func(a, b trial) int { return votes[a.answer] - votes[b.answer] }).answer {
			families = append(families, t.device.Info().Family)
		}
	}
	return families
}

// score counts a crash or refusal for each signature, and all of a family's mismatches as one bug.
func (r *record) score() score {
	s := score{Judged: r.Judged, Seconds: r.Seconds, Bugs: map[string][]string{}}
	for _, e := range r.Failures {
		if signature := builtInRules.Sign(e).Signature; !slices.Contains(s.Bugs[e.Family], signature) {
			s.Bugs[e.Family] = append(s.Bugs[e.Family], signature)
		}
	}
	for _, family := range r.Outvoted {
		s.Bugs[family] = append(s.Bugs[family], "wrong-code: outvoted")
	}
	return s
}
