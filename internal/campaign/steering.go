package campaign

import (
	"math"
	"sync"

	"github.com/clfuzz/clfuzz/generator"
)

const (
	// forgetting is applied to a feature's record each time that it is used.
	forgetting = 0.995
	// A feature starts as if it had been used priorUses times, with priorRisk.
	priorUses = 2
	priorRisk = 0.005
	// aversion sets how far risk lowers a weight: a risk of 1/aversion halves it.
	aversion = 30
	// A feature of a case that gave a new bug has its weight raised by bonus,
	// which fades by bonusFading with each case.
	bonus       = 0.5
	maxBonus    = 1.5
	bonusFading = 0.999
)

// steering learns which features make a compiler fail, so that cases move away
// from the bugs that have been found and toward the features that gave them.
//
// Each feature is taken to cause a failure independently, with its own risk. The
// blame for a failure is split among the case's features in proportion to their
// risks, so a feature that only keeps bad company is soon cleared. No weight
// reaches zero: a bug that is avoided is still met now and then.
type steering struct {
	mu       sync.Mutex
	features map[generator.Feature]*featureRecord
}

type featureRecord struct{ uses, blame, bonus float64 }

func (r *featureRecord) risk() float64 {
	return (r.blame + priorUses*priorRisk) / (r.uses + priorUses)
}

func (s *steering) record(f generator.Feature) *featureRecord {
	if s.features == nil {
		s.features = map[generator.Feature]*featureRecord{}
	}
	if s.features[f] == nil {
		s.features[f] = &featureRecord{}
	}
	return s.features[f]
}

func (s *steering) learn(features []generator.Feature, failed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	survival := 1.0
	for _, f := range features {
		survival *= 1 - s.record(f).risk()
	}
	for _, f := range features {
		r, blame := s.record(f), 0.0
		if failed {
			blame = r.risk() / (1 - survival)
		}
		r.uses, r.blame = r.uses*forgetting+1, r.blame*forgetting+blame
	}
	for _, r := range s.features {
		r.bonus *= bonusFading
	}
}

func (s *steering) reward(features []generator.Feature) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range features {
		r := s.record(f)
		r.bonus = min(r.bonus+bonus, maxBonus)
	}
}

// weights is what the generator is given. They are rounded, because every case records them.
func (s *steering) weights() map[generator.Feature]float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	weights := map[generator.Feature]float64{}
	for f, r := range s.features {
		exact := (1 + r.bonus) / (1 + aversion*r.risk())
		if rounded := math.Exp2(math.Round(math.Log2(exact))); rounded != 1 {
			weights[f] = rounded
		}
	}
	return weights
}
