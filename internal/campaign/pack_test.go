package campaign

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/diagnose"
)

// A crowdShy runtime computes as the reference does, but stores nothing in a pack that has the member of seed 11.
type crowdShy struct{}

func (crowdShy) Info() drivers.Info {
	return drivers.Info{ID: "shy", Family: "shy", Build: "1", Kind: drivers.Runtime, Target: corpus.DefaultTarget()}
}

func (d crowdShy) Run(ctx context.Context, job drivers.Job) (drivers.Outcome, error) {
	var buffers [][]byte
	for _, arg := range job.Case.Tests[0].Args {
		buffers = append(buffers, arg.Data)
	}
	if !slices.Contains(memberSeeds(job.Case), "11") {
		for _, out := range diagnose.Judge(ctx, job.Case, d.Info().Target).Outputs[0] {
			buffers[out.Arg] = out.Data
		}
	}
	return drivers.Outcome{Status: drivers.Ran, Phase: drivers.PhaseRun, Buffers: [][][]byte{buffers}}, nil
}

func memberSeeds(c *corpus.Case) (seeds []string) {
	for key, value := range c.Notes {
		if strings.HasSuffix(key, "_seed") {
			seeds = append(seeds, value)
		}
	}
	slices.Sort(seeds)
	return seeds
}

func TestAWrongAnswerThatNeedsAPackIsStoredWithFewMembers(t *testing.T) {
	c := openCampaign(t, crowdShy{})
	d := c.devices[0]
	var members []member
	for seed := range uint64(16) {
		made, err := generator.Generate(seed, generator.Options{Shape: 1, Off: []generator.Feature{"printf"}})
		if err != nil {
			t.Fatal(err)
		}
		members = append(members, member{Result: made, number: seed})
	}
	if failed, err := (&batch{campaign: c, device: d, packer: &packer{}}).runPack(t.Context(), members); !failed || err != nil {
		t.Fatalf("it failed: %v, with %v", failed, err)
	}
	hits, err := c.conf.Store.Hits(t.Context(), d.family.unsortedID(), 2)
	if err != nil || len(hits) != 1 {
		t.Fatalf("%d hits, and %v", len(hits), err)
	}
	if seeds := memberSeeds(hits[0].Case); !slices.Equal(seeds, []string{"0", "11"}) {
		t.Errorf("the stored pack has the members %q", seeds)
	}
}
