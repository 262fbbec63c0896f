package reducer

import (
	"cmp"
	"math"
	"slices"
)

// Risks that steer the choice of a batch.
const (
	aimedRisk = 0.5
	riskSlack = 1.4 // how far a batch may overshoot
)

// A batcher chooses the next batch of one pass.
type batcher struct {
	*search
	pass  *pass
	risks *riskModel
	// builds is how many more candidates may be built in order to fill the batch.
	builds int
}

// A choice is an edit with its risk.
type choice struct {
	edit
	risk float64
	rank int // lower for more gain at a given risk
}

// propose returns the next attempt, or nil if there is none for now.
func (s *search) propose() *attempt {
	for i, p := range s.passes {
		// A pass that keeps dead code waits until those before it have failed.
		early := p.keepsDeadCode && slices.ContainsFunc(s.running, func(t *attempt) bool { return slices.Contains(s.passes[:i], t.pass) })
		if early || p.maxMisses > 0 && s.misses[p] >= p.maxMisses {
			continue
		}
		if t := s.proposeFrom(p); t != nil {
			return t
		}
	}
	return nil
}

// offered lists a pass's edits of the best version.
func (s *search) offered(p *pass) []edit {
	if _, ok := s.offers[p]; !ok {
		s.offers[p] = p.edits(s.reduction, s.best)
	}
	return s.offers[p]
}

func (s *search) proposeFrom(p *pass) *attempt {
	if !slices.ContainsFunc(s.offered(p), func(e edit) bool { return s.isOpen(p, e) }) {
		return nil
	}
	b := &batcher{search: s, pass: p, risks: s.risksFor(p)}
	for !s.stopped() {
		batch := b.pick(b.choices())
		if len(batch) == 0 {
			break
		}
		b.builds = max(minBuilds, buildAtoms/(len(s.best.atoms)+1))
		if t := b.grow(nil, batch); t != nil {
			return t
		}
	}
	return nil
}

// The builds spent on filling one batch: at least minBuilds, and more while they are cheap.
const (
	minBuilds  = 6
	buildAtoms = 20_000
)

func (s *search) isOpen(p *pass, e edit) bool {
	_, settled := s.settled[key{p, e.at, e.variant}]
	return !settled
}

func (s *search) risksFor(p *pass) *riskModel {
	var losses []loss
	needed := 1.0 // how many places the failure is thought to need
	for _, c := range s.losses {
		if c.manner&(p.manner|p.learnsFrom) != 0 {
			losses = append(losses, c)
			if c.single {
				needed += 0.25
			}
		}
	}
	if p.risk == 0 {
		return newRiskModel(s.best.atoms, needed/float64(len(s.best.atoms)+1), losses)
	}
	edits := s.offers[p]
	return newRiskModel(s.namesOf(p, edits), min(p.risk, 4*p.risk/float64(len(edits))), losses)
}

// namesOf returns the atoms that stand for reshaping edits.
func (s *search) namesOf(p *pass, edits []edit) []atom {
	atoms := make([]atom, len(edits))
	for i, e := range edits {
		k := key{p, e.at, e.variant}
		if s.names[k] == 0 {
			s.names[k] = s.newAtom()
		}
		atoms[i] = s.names[k]
	}
	return atoms
}

// choices lists the edits that are open and clear of the attempts in flight, the best first.
func (b *batcher) choices() []choice {
	busy := b.busy()
	var choices []choice
	for i, e := range b.offers[b.pass] {
		if !b.isOpen(b.pass, e) || busy(e) {
			continue
		}
		c, gain := choice{edit: e}, e.size()
		if b.pass.risk > 0 {
			c.risk, gain = b.risks.riskOf(extent{i, i + 1}), 1
		} else if reach, ok := b.reach[key{b.pass, e.at, e.variant}]; ok {
			c.risk, gain = b.risks.risk(reach), len(reach)
		} else {
			c.risk = b.risks.riskOf(e.gone) - b.risks.riskOf(e.kept)
		}
		c.rank = int(math.Round(math.Log2(max(c.risk/float64(max(gain, 1))*float64(len(b.risks.chance)), 1e-9))))
		choices = append(choices, c)
	}
	slices.SortStableFunc(choices, func(x, y choice) int { return x.rank - y.rank })
	return choices
}

// An edit may overlap the attempts in flight by one part in overlapShare. Otherwise a
// stream of small attempts would keep the large edits around them from ever being tried.
const overlapShare = 4

// busy returns a test for edits that overlap an attempt in flight.
func (b *batcher) busy() func(edit) bool {
	if len(b.running) == 0 {
		return func(edit) bool { return false }
	}
	touched, sent := map[atom]bool{}, map[key]bool{}
	for _, t := range b.running {
		for _, a := range t.touched {
			touched[a] = true
		}
		for _, e := range t.edits {
			sent[key{t.pass, e.at, e.variant}] = true
		}
	}
	before := make([]int, len(b.best.atoms)+1)
	for i, a := range b.best.atoms {
		before[i+1] = before[i]
		if touched[a] {
			before[i+1]++
		}
	}
	return func(e edit) bool {
		overlap := before[e.gone.to] - before[e.gone.from] - (before[e.kept.to] - before[e.kept.from])
		return overlap*overlapShare > e.size() || sent[key{b.pass, e.at, e.variant}]
	}
}

// pick takes the best edits that fit together until their risk is about the aim.
// Edits that are too risky by themselves wait until their parts have been tried.
func (b *batcher) pick(choices []choice) []edit {
	var batch []edit
	taken := make([]bool, len(b.best.atoms))
	sum := 0.0
	for _, c := range choices {
		if sum+c.risk > aimedRisk*riskSlack || !take(taken, c.edit) {
			continue
		}
		batch = append(batch, c.edit)
		if sum += c.risk; sum >= 0.9*aimedRisk {
			break
		}
	}
	if len(batch) == 0 && len(choices) > 0 {
		return []edit{slices.MinFunc(choices, func(x, y choice) int { return cmp.Compare(x.risk, y.risk) }).edit}
	}
	return batch
}

// take marks the atoms that e touches, unless one of them is taken.
func take(taken []bool, e edit) bool {
	parts := e.parts()
	for _, p := range parts {
		if slices.Contains(taken[p.from:p.to], true) {
			return false
		}
	}
	for _, p := range parts {
		for i := p.from; i < p.to; i++ {
			taken[i] = true
		}
	}
	return true
}

// grow adds to t, which may be nil, as many of the edits as it can. Only building a
// candidate shows whether the reference takes it and how much dead code goes with it.
// If it returns nil, the first edit has been settled or its risk put right.
func (b *batcher) grow(t *attempt, edits []edit) *attempt {
	if t != nil && (b.builds <= 0 || b.risks.risk(t.removed) >= 0.8*aimedRisk) || b.stopped() {
		return t
	}
	all := edits
	if t != nil {
		all = slices.Concat(t.edits, edits)
	}
	if len(all) == 1 {
		return b.single(all[0])
	}
	if u := b.attempt(all); u != nil && b.risks.risk(u.removed) <= aimedRisk*riskSlack {
		return u
	}
	if len(edits) == 1 {
		b.single(edits[0]) // so as to know better next time
		return t
	}
	half := len(edits) / 2
	if t = b.grow(t, edits[:half]); t == nil && b.builds <= 0 {
		return nil
	}
	return b.grow(t, edits[half:])
}

// single returns the attempt at one edit, unless it is hopeless or riskier than was thought.
func (b *batcher) single(e edit) *attempt {
	k := key{b.pass, e.at, e.variant}
	t := b.attempt([]edit{e})
	if t == nil || !b.thorough && b.risks.surelyLoses(t.removed) {
		b.settle(b.pass, e, false)
		return nil
	}
	_, known := b.reach[k]
	b.reach[k] = t.removed
	if !known && b.risks.risk(t.removed) > aimedRisk*riskSlack {
		return nil
	}
	return t
}

// attempt builds a candidate. It returns nil for one that is refused or no smaller.
func (b *batcher) attempt(edits []edit) *attempt {
	b.builds--
	next := b.build(b.pass, edits)
	if next == nil || !next.cost.less(b.best.cost) {
		return nil
	}
	t := &attempt{pass: b.pass, edits: edits, base: b.best, next: next, touched: b.best.lost(next)}
	t.removed = t.touched
	if b.pass.risk > 0 {
		t.removed = b.namesOf(b.pass, edits)
	}
	return t
}
