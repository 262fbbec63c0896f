package reducer

import "slices"

// A loss records a candidate that lost the failure: one of its atoms is needed.
type loss struct {
	atoms  []atom
	manner manner
	size   int  // of the best version at the time
	single bool // the candidate made one edit
}

// A riskModel estimates, for one pass and one version, the chance that the failure needs
// each atom. The sum over what a candidate takes away is that candidate's risk, and a
// test teaches most when its risk is about a half.
type riskModel struct {
	chance map[atom]float64
	losses [][]atom  // what is left of each, shortest first
	sums   []float64 // sums[i] is the risk of the version's first i atoms
}

// newRiskModel gives every atom the prior chance, then raises those of each loss until they
// add up to one. Short losses go first, since they explain the long ones that hold them.
func newRiskModel(atoms []atom, prior float64, losses []loss) *riskModel {
	b := &riskModel{chance: make(map[atom]float64, len(atoms))}
	for _, a := range atoms {
		b.chance[a] = prior
	}
	for _, c := range losses {
		left := slices.DeleteFunc(slices.Clone(c.atoms), func(a atom) bool { return b.chance[a] == 0 })
		if len(left) > 0 {
			b.losses = append(b.losses, left)
		}
	}
	slices.SortStableFunc(b.losses, func(x, y []atom) int { return len(x) - len(y) })
	for _, c := range b.losses {
		if sum := b.risk(c); sum < 1 {
			for _, a := range c {
				b.chance[a] /= sum
			}
		}
	}
	b.sums = make([]float64, len(atoms)+1)
	for i, a := range atoms {
		b.sums[i+1] = b.sums[i] + b.chance[a]
	}
	return b
}

func (b *riskModel) risk(atoms []atom) float64 {
	sum := 0.0
	for _, a := range atoms {
		sum += b.chance[a]
	}
	return sum
}

func (b *riskModel) riskOf(e extent) float64 { return b.sums[e.to] - b.sums[e.from] }

// surelyLoses reports whether atoms hold all that is left of some loss.
func (b *riskModel) surelyLoses(atoms []atom) bool {
	if b.risk(atoms) < 0.99 {
		return false
	}
	gone := make(map[atom]bool, len(atoms))
	for _, a := range atoms {
		gone[a] = true
	}
	return slices.ContainsFunc(b.losses, func(c []atom) bool {
		return !slices.ContainsFunc(c, func(a atom) bool { return !gone[a] })
	})
}
