package campaign

import (
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func TestASweptFunctionThatHasABugIsOnlyCounted(t *testing.T) {
	devicetest.Slow(t)
	c, _ := newBuilderCampaign(t, drivers.Runtime)
	d := c.devices[0]
	d.family.bugs = []store.Bug{{ID: "1", Signatures: []string{"wrong-code: cospi (float)"}}}
	var cures []string
	for n := range generator.SweepLength(false) {
		r, err := generator.Sweep(n, generator.Options{})
		if err != nil || !strings.Contains(r.Case.Source, "pi(") {
			continue
		}
		trial := diagnose.Trial{Device: d.watched, Case: r.Case}
		trial.Result.Verdict = corpus.WrongCode
		cure, err := c.knownCure(t.Context(), d, trial)
		if err != nil || (cure != "") != strings.Contains(r.Case.Source, " cospi(") {
			t.Errorf("the cure is %q, %v, for\n%s", cure, err, r.Case.Source)
		}
		cures = append(cures, cure)
	}
	if !slices.Contains(cures, "uses cospi float") || !slices.Contains(cures, "") {
		t.Errorf("the cures are %q", cures)
	}
}

func TestASweptImageIsKnownByItsRead(t *testing.T) {
	devicetest.Slow(t)
	c, _ := newBuilderCampaign(t, drivers.Runtime)
	d := c.devices[0]
	d.family.bugs = []store.Bug{{ID: "1", Signatures: []string{"wrong-code: read_imagei or read_imageui"}}}
	images := 0
	for n := range generator.SweepLength(false) {
		r, err := generator.Sweep(n, generator.Options{})
		if err != nil || !r.Case.Requires.Images {
			continue
		}
		images++
		trial := diagnose.Trial{Device: d.watched, Case: r.Case}
		trial.Result.Verdict = corpus.WrongCode
		if cure, err := c.knownCure(t.Context(), d, trial); err != nil || (cure == "") != strings.Contains(r.Case.Source, "read_imagef") {
			t.Errorf("the cure is %q, %v, for\n%s", cure, err, r.Case.Source)
		}
	}
	if images == 0 {
		t.Error("the sweep has no images")
	}
}

func TestWaitingWrongAnswersComeBeforeNamedBugs(t *testing.T) {
	c, _ := newBuilderCampaign(t, drivers.Runtime)
	c.conf.NoReduce = false
	d := c.devices[0]
	d.family.bugs = []store.Bug{{ID: "1", Kind: corpus.Crash}}
	if c.reducingChore(d, c.tally.start); d.family.sorters != 1 || len(c.sched.taken) != 0 {
		t.Errorf("at first there are %d sorters, and %v are taken", d.family.sorters, c.sched.taken)
	}
	d.family.sorters, d.family.sortingTime, d.family.choreTime = 0, sortingFactor+1, sortingFactor+2
	if c.reducingChore(d, c.tally.start); d.family.sorters != 0 || len(c.sched.taken) != 1 {
		t.Errorf("once sorting has had its share there are %d sorters, and %v are taken", d.family.sorters, c.sched.taken)
	}
}
