package reducer

import "slices"

// A clause records a candidate that lost the failure: one of its atoms is needed.
type clause struct {
	atoms  []atom
	manner manner
	size   int  // of the best version at the time
	single bool // the candidate made one edit
}

// A blame estimates, for one pass and one version, the chance that the failure needs
// each atom. The sum over what a candidate takes away is that candidate's risk, and a
// test teaches most when its risk is about a half.
type blame struct {
	chance  map[atom]float64
	clauses [][]atom  // what is left of each, shortest first
	sums    []float64 // sums[i] is the risk of the version's first i atoms
}

// newBlame gives every atom the prior chance, then raises those of each clause until they
// add up to one. Short clauses go first, since they explain the long ones that hold them.
func newBlame(atoms []atom, prior float64, clauses []clause) *blame {
	b := &blame{chance: make(map[atom]float64, len(atoms))}
	for _, a := range atoms {
		b.chance[a] = prior
	}
	for _, c := range clauses {
		left := slices.DeleteFunc(slices.Clone(c.atoms), func(a atom) bool { return b.chance[a] == 0 })
		if len(left) > 0 {
			b.clauses = append(b.clauses, left)
		}
	}
	slices.SortStableFunc(b.clauses, func(x, y []atom) int { return len(x) - len(y) })
	for _, c := range b.clauses {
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

func (b *blame) risk(atoms []atom) float64 {
	sum := 0.0
	for _, a := range atoms {
		sum += b.chance[a]
	}
	return sum
}

func (b *blame) riskOf(e extent) float64 { return b.sums[e.to] - b.sums[e.from] }

// dooms reports whether atoms hold all that is left of some clause.
func (b *blame) dooms(atoms []atom) bool {
	if b.risk(atoms) < 0.99 {
		return false
	}
	gone := make(map[atom]bool, len(atoms))
	for _, a := range atoms {
		gone[a] = true
	}
	return slices.ContainsFunc(b.clauses, func(c []atom) bool {
		return !slices.ContainsFunc(c, func(a atom) bool { return !gone[a] })
	})
}
