package campaign

import (
	"maps"
	"slices"
	"testing"

	"github.com/clfuzz/clfuzz/generator"
)

func TestEveryEmphasisNamesFeaturesThatExist(t *testing.T) {
	for _, e := range slices.AppendSeq([]emphasis{onGPU, onCPU, alone, afterSweep}, maps.Values(withChoice)) {
		for f := range e {
			if !slices.Contains(generator.Features(), f) {
				t.Errorf("the generator has no feature %q", f)
			}
		}
	}
}
