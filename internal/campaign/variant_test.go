package campaign

import (
	"context"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/campaign/health"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// A builder is a pipeline whose runner takes the output of no variant that is drawn. It crashes in the variant "bad".
type builder struct {
	builds map[string]int
	kind   drivers.Kind
}

func (b builder) Info() drivers.Info {
	return drivers.Info{
		ID: "cc", Family: "cc", Build: "1", Kind: b.kind, Command: strings.Fields("cc {options} {variant} {}"),
		Target: corpus.DefaultTarget(), Runners: []drivers.Runner{{ID: "runner"}},
		Axes: []drivers.Axis{{Choices: []drivers.Choice{
			{Name: "plain"}, {Name: "good", Weight: 1, Format: "new"}, {Name: "bad", Weight: 1, Format: "new"},
		}}},
	}
}

func (b builder) Run(_ context.Context, job drivers.Job) (drivers.Outcome, error) {
	if b.builds[job.Case.Variant]++; job.Case.Variant == "bad" {
		return drivers.Outcome{Status: drivers.Died, Phase: drivers.PhaseBuild, Signal: "SIGSEGV"}, nil
	}
	return drivers.Outcome{Status: drivers.Built, Phase: drivers.PhaseBuild}, nil
}

func newBuilderCampaign(t *testing.T, kind drivers.Kind) (*Campaign, builder) {
	t.Helper()
	device := builder{map[string]int{}, kind}
	return openCampaign(t, device), device
}

// openCampaign returns one that is ready for a batch.
func openCampaign(t *testing.T, device drivers.Device) *Campaign {
	t.Helper()
	c, err := New(configure(t, device))
	if err != nil {
		t.Fatal(err)
	}
	if c.monitor, err = health.Open(c.conf.Health); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.monitor.Close() })
	c.openDevices()
	if c.record, err = c.conf.Store.Begin(t.Context(), store.Plan{}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.record.End(context.Background()) })
	c.filer = &diagnose.Filer{Store: c.conf.Store, Campaign: c.record}
	return c
}

func threeMembers(t *testing.T) (members []member) {
	t.Helper()
	for seed := range uint64(3) {
		made, err := generator.Generate(seed, generator.Options{Shape: 1})
		if err != nil {
			t.Fatal(err)
		}
		members = append(members, member{Result: made, number: seed})
	}
	return members
}

func TestAPackThatKillsARuntimeInAKnownWayIsGivenUp(t *testing.T) {
	for kind, want := range map[drivers.Kind]int{drivers.Runtime: 1, drivers.Offline: 5} {
		c, device := newBuilderCampaign(t, kind)
		b := &batch{campaign: c, device: c.devices[0], packer: &packer{}, variant: "bad", numbers: []uint64{0, 1, 2}}
		for range 2 { // the first makes the crash known
			clear(device.builds)
			if failed, err := b.runPack(t.Context(), threeMembers(t)); !failed || err != nil {
				t.Fatalf("%s: failed: %t, %v", kind, failed, err)
			}
		}
		if device.builds["bad"] != want {
			t.Errorf("%s: %d builds, want %d", kind, device.builds["bad"], want)
		}
	}
}

func TestAPackThatIsOnlyBuiltIsNotTakenApart(t *testing.T) {
	c, device := newBuilderCampaign(t, drivers.Offline)
	b := &batch{campaign: c, device: c.devices[0], packer: &packer{}, variant: "good"}
	if failed, err := b.runPack(t.Context(), threeMembers(t)); failed || err != nil || device.builds["good"] != 1 {
		t.Errorf("failed: %t, %v, in %d builds", failed, err, device.builds["good"])
	}
}

func TestAVariantThatKeepsFailingIsDrawnSeldom(t *testing.T) {
	c, _ := newBuilderCampaign(t, drivers.Offline)
	d, drawn := c.devices[0], map[string]int{}
	for number := range uint64(1000) {
		variant := c.variantFor(d, number)
		drawn[variant]++
		d.family.variants.learn(choicesOf(d.info, variant), variant == "bad")
	}
	if drawn["bad"] < 10 || drawn["bad"] > 100 {
		t.Errorf("drawn: %v", drawn)
	}
}
