package campaign

import (
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/campaign/health"
)

func TestUnoptimisedBuildsFindTheirOwnPackSize(t *testing.T) {
	c, l := &Campaign{}, &device{info: drivers.Info{Kind: drivers.Runtime}, watched: new(health.Device)}
	sizes, cases := map[bool]map[int]int{false: {}, true: {}}, map[bool]int{}
	for range 2000 {
		b := c.newBatch(l)
		cost := time.Duration(100+10*b.size) * time.Millisecond
		if b.unoptimised {
			cost += time.Duration(10*b.size*b.size) * time.Millisecond
		}
		b.packer.measure(b.size, b.size, cost)
		sizes[b.unoptimised][b.size] += b.size
		cases[b.unoptimised] += b.size
	}
	if sizes[false][generator.MaxPack] < cases[false]/2 || sizes[true][3] < cases[true]/2 {
		t.Errorf("cases by size: %v with optimisation, %v without", sizes[false], sizes[true])
	}
	if percent := 100 * cases[true] / (cases[true] + cases[false]); percent != 100/unoptimisedEvery {
		t.Errorf("%d%% of the cases are unoptimised", percent)
	}
}

func TestANewProcessIsChargedToTheBuildThatKilledTheLast(t *testing.T) {
	d := &device{}
	first, killer := &batch{device: d}, &batch{device: d}
	first.charge(drivers.Outcome{Status: drivers.Ran, Cold: true, CPU: time.Second})
	killer.charge(drivers.Outcome{Status: drivers.Died, CPU: time.Millisecond})
	if first.cost != 0 || killer.cost != time.Second+time.Millisecond {
		t.Errorf("the first build cost %v, and the one that crashed %v", first.cost, killer.cost)
	}
}
