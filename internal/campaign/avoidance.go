package campaign

import (
	"math"
	"slices"
	"sync"

	"github.com/clfuzz/clfuzz/generator"
)

// faultAvoidance keeps a campaign away from what faults a GPU. A card can bear too few
// faults for steering to learn from, so each one from the second on switches off
// the feature that the faulting cases are least likely to have shared by chance.
type faultAvoidance struct {
	mu    sync.Mutex
	cases int
	// seen counts the cases that had each feature, and faulted those of them that faulted.
	seen, faulted map[generator.Feature]int
	off           []generator.Feature
}

func newFaultAvoidance() *faultAvoidance {
	return &faultAvoidance{seen: map[generator.Feature]int{}, faulted: map[generator.Feature]int{}}
}

func (s *faultAvoidance) see(features []generator.Feature) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cases++
	for _, f := range features {
		s.seen[f]++
	}
}

func (s *faultAvoidance) fault(features []generator.Feature) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A case that was made before its feature was switched off tells nothing new.
	if slices.ContainsFunc(features, func(f generator.Feature) bool { return slices.Contains(s.off, f) }) {
		return
	}
	var likeliest generator.Feature
	most := 0.0
	for _, f := range features {
		s.faulted[f]++
		surprise := float64(s.faulted[f]-1) * math.Log(float64(s.cases+1)/float64(s.seen[f]+1))
		if surprise > most {
			likeliest, most = f, surprise
		}
	}
	if likeliest != "" {
		s.off = append(s.off, likeliest)
	}
}

func (s *faultAvoidance) avoided() []generator.Feature {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.off)
}
