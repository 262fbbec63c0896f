package gofuzz

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// TestTargets runs each target on the first corpus of "make gofuzz", whole and spliced at random.
func TestTargets(t *testing.T) {
	var seeds [][]byte
	for _, pattern := range []string{"../../../testdata/cases/*.cl", "../../clc/*/testdata/*.cl"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			seeds = append(seeds, data)
		}
	}
	for name, target := range map[string]func([]byte) int{
		"preprocessor": FuzzPreprocessor, "parser": FuzzParser, "checker": FuzzChecker, "header": FuzzHeader,
	} {
		r := rand.New(rand.NewPCG(1, 2))
		accepted := 0
		for _, seed := range seeds {
			accepted += target(seed)
			for range 20 {
				at, from := r.IntN(len(seed)), r.IntN(len(seed))
				target(slices.Concat(seed[:at], seed[from:min(from+r.IntN(20), len(seed))], seed[at:]))
			}
		}
		if accepted < 10 {
			t.Errorf("the %s accepted only %d of %d seeds", name, accepted, len(seeds))
		}
	}
}
