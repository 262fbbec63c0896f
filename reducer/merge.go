package reducer

import (
	"maps"
	"slices"
)

// When two candidates that were tested at once both keep the failure, their edits are assumed
// to keep it together too. The search goes on from the merger without testing it. The next
// success includes it, and so confirms it.

// An untestedMerger holds what is needed to go back on it.
type untestedMerger struct {
	lastTested  *version
	merged      []*attempt
	losses      int
	settled     map[key]settlement
	missesSince int
	beingTested bool
}

// maxMissesSince is how many misses in a row get a merger tested.
const maxMissesSince = 4

var mergePass = &pass{doing: "merging"}

// next returns the next attempt: of the merger if too many have missed since, or it is all that is left.
func (s *search) next() *attempt {
	g := s.untested
	if g == nil || g.beingTested {
		return s.propose()
	}
	if g.missesSince < maxMissesSince {
		if t := s.propose(); t != nil {
			return t
		}
	}
	g.beingTested = true
	return &attempt{pass: mergePass, base: g.lastTested, next: s.best}
}

// merge takes in a success that was built on an earlier version than the best.
func (s *search) merge(t *attempt) {
	made := map[key]bool{}
	for _, e := range t.edits {
		made[key{t.pass, e.at, e.variant}] = true
	}
	edits := slices.DeleteFunc(slices.Clone(s.offered(t.pass)), func(e edit) bool { return !made[key{t.pass, e.at, e.variant}] })
	merger := s.best
	if len(edits) > 0 && !s.stopped() {
		if v := s.build(t.pass, disjoint(edits, len(s.best.atoms))); v != nil && v.cost.less(merger.cost) && s.vet(v) {
			merger = v
		}
	}
	if !merger.cost.less(t.next.cost) && t.next.cost.less(s.best.cost) && s.admits(t.next) {
		s.advance(t.next, t.pass)
		return
	}
	if merger != s.best {
		if s.untested == nil {
			s.untested = &untestedMerger{lastTested: s.best, losses: len(s.losses), settled: maps.Clone(s.settled)}
		}
		s.untested.merged, s.untested.beingTested = append(s.untested.merged, t), false
		s.best = merger
		clear(s.offers)
	}
	s.report(false, t.pass.doing)
}

// confirm takes in a merger that kept the failure. The search may have moved on from it.
func (s *search) confirm(t *attempt) {
	switch g := s.untested; {
	case t.next == s.best:
		s.advance(t.next, t.pass)
	case g != nil && t.next.cost.less(g.lastTested.cost):
		g.lastTested = t.next
		s.publish(t.next, t.pass.doing)
	}
}

// retract goes back on a merger that lost the failure, and on what was inferred from it.
func (s *search) retract(t *attempt) {
	g := s.untested
	if g == nil || t.base != g.lastTested && t.next != s.best {
		return
	}
	s.best, s.losses, s.settled, s.untested = g.lastTested, s.losses[:g.losses], g.settled, nil
	s.retractions++
	clear(s.offers)
	for _, merged := range g.merged {
		s.losses = append(s.losses, loss{merged.removed, merged.pass.manner, s.best.cost.size, false})
	}
}
