package campaign

import (
	"slices"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/generator"
)

// One in five of the cases that have two particular features faults.
func TestAvoidingEndsTheFaultsAndKeepsMostFeatures(t *testing.T) {
	s, faults, late := newFaultAvoidance(), 0, 0
	const cases = 900
	for seed := range uint64(cases) {
		made, err := generator.Generate(seed, generator.Options{Off: append(s.avoided(), denseCode, "large"), Weights: map[generator.Feature]float64{"constant-table": 2}})
		if err != nil {
			t.Fatal(err)
		}
		s.see(made.Features)
		guilty := slices.Contains(made.Features, "constant-table") && slices.Contains(made.Features, "dynamic-index")
		if guilty && seed >= cases*2/3 {
			late++
		}
		if guilty && seed%5 == 0 {
			faults++
			s.fault(made.Features)
		}
	}
	if faults < 2 || faults > 6 || late > 0 {
		t.Errorf("%d faults, and %d late cases could still fault, with %q off", faults, late, s.avoided())
	}
}

func TestBarredPacksAreNotMade(t *testing.T) {
	var p packer
	largest := func() (most int) {
		for range 100 {
			size := p.size()
			p.measure(size, size, time.Second)
			most = max(most, size)
		}
		return most
	}
	for _, step := range [][2]int{{generator.MaxPack + 1, generator.MaxPack}, {30, 16}, {8, 3}, {2, 1}} {
		if p.bar(step[0]); largest() != step[1] {
			t.Errorf("with %d barred, the largest pack is %d, want %d", step[0], largest(), step[1])
		}
	}
}
