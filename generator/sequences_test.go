package generator

import (
	"regexp"
	"testing"
)

var sequential = map[Feature]float64{"dense": 100, "dense-sequences": 100, "large": 0}

func TestAGuardsArmWorksOnWhatWasTested(t *testing.T) {
	guard := regexp.MustCompile(`if \((v\d+) == [^{]*\{\s*v\d+ = (v\d+);`)
	found := 0
	for seed := range uint64(100) {
		r := mustGenerate(t, seed, Options{Weights: sequential})
		if r.Attempts != 1 {
			t.Errorf("seed %d took %d drafts", seed, r.Attempts)
		}
		for _, m := range guard.FindAllStringSubmatch(r.Case.Source, -1) {
			found += when(m[1] == m[2], 1, 0)
		}
	}
	if found < 10 {
		t.Errorf("100 cases have %d such guards", found)
	}
}

func TestSequencesAreDraftedAgainOnlyForANegativeWorth(t *testing.T) {
	for worth, want := range map[float64]int{0: 1, -1: rivals} {
		drafts := 0
		mustGenerate(t, 1, Options{Weights: sequential, Worth: func([]Feed) float64 { drafts++; return worth }})
		if drafts != want {
			t.Errorf("a worth of %v gave %d drafts, want %d", worth, drafts, want)
		}
	}
}
