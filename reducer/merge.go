package reducer

import (
	"maps"
	"slices"
)

// When two trials that flew together both keep the failure, their edits are taken to keep
// it together too. The search goes on from the merger without testing it, and the next
// success bears it out for free.

// A guess is what it takes to go back on a merger.
type guess struct {
	sure    *version // the last best that was tested
	merged  []*trial
	clauses int
	settled map[key]settlement
	doubts  int  // failures since
	sent    bool // the merger itself is being tested
}

// maxDoubts is how many failures in a row get a merger tested.
const maxDoubts = 4

var mergePass = &pass{doing: "merging"}

// next returns the next trial: of the merger if it is in doubt, or is all that is left.
func (s *search) next() *trial {
	g := s.guess
	if g == nil || g.sent {
		return s.propose()
	}
	if g.doubts < maxDoubts {
		if t := s.propose(); t != nil {
			return t
		}
	}
	g.sent = true
	return &trial{pass: mergePass, base: g.sure, next: s.best}
}

// merge takes in a success that was built on an earlier version than the best.
func (s *search) merge(t *trial) {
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
		if s.guess == nil {
			s.guess = &guess{sure: s.best, clauses: len(s.clauses), settled: maps.Clone(s.settled)}
		}
		s.guess.merged, s.guess.sent = append(s.guess.merged, t), false
		s.best = merger
		clear(s.offers)
	}
	s.report(false, t.pass.doing)
}

// confirm takes in a merger that kept the failure. The search may have moved on from it.
func (s *search) confirm(t *trial) {
	switch g := s.guess; {
	case t.next == s.best:
		s.advance(t.next, t.pass)
	case g != nil && t.next.cost.less(g.sure.cost):
		g.sure = t.next
		s.publish(t.next, t.pass.doing)
	}
}

// retract goes back on a merger that lost the failure, and on what was inferred from it.
func (s *search) retract(t *trial) {
	g := s.guess
	if g == nil || t.base != g.sure && t.next != s.best {
		return
	}
	s.best, s.clauses, s.settled, s.guess = g.sure, s.clauses[:g.clauses], g.settled, nil
	s.era++
	clear(s.offers)
	for _, merged := range g.merged {
		s.clauses = append(s.clauses, clause{merged.blamed, merged.pass.manner, s.best.cost.size, false})
	}
}
