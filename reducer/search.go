package reducer

import (
	"maps"
	"slices"
)

// A search runs the passes of one stage until none has anything left to try. It always
// takes the next candidate from the earliest pass that has one.
type search struct {
	*reduction
	stage

	losses []loss
	// settled holds the edits not to be offered again for now.
	settled map[key]settlement
	// reach holds what an edit turned out to take away, dead code included.
	reach  map[key][]atom
	misses map[*pass]int // failures in a row
	names  map[key]atom  // the atoms that stand for reshaping edits
	offers map[*pass][]edit

	running  []*attempt
	answered chan *attempt
	// untested is set while the best version is a merger that has not been tested.
	untested    *untestedMerger
	retractions int
}

type key struct {
	pass    *pass
	at      atom
	variant int
}

type settlement struct {
	size   int  // of the best version at the time
	tested bool // and not just refused or inferred
}

// An attempt is a batch of edits on its way through the predicate.
type attempt struct {
	pass        *pass
	edits       []edit
	base, next  *version
	removed     []atom // of which one is needed, if the failure is lost
	touched     []atom // what other attempts should keep off meanwhile
	retractions int
	answer
}

func (r *reduction) newSearch(st stage) *search {
	return &search{
		reduction: r, stage: st, answered: make(chan *attempt),
		settled: map[key]settlement{}, reach: map[key][]atom{},
		misses: map[*pass]int{}, names: map[key]atom{}, offers: map[*pass][]edit{},
	}
}

func (s *search) run() {
	for {
		for len(s.running) < s.Jobs && !s.over() {
			t := s.next()
			if t == nil {
				break
			}
			s.start(t)
		}
		if len(s.running) > 0 {
			s.receive(<-s.answered)
		} else if s.over() || !s.forget() {
			break
		}
	}
	if s.untested != nil {
		s.best = s.untested.lastTested
	}
}

func (s *search) over() bool { return s.stopped() || s.done != nil && s.done() }

// start hands an attempt to the predicate, unless its answer is known already.
func (s *search) start(t *attempt) {
	t.retractions = s.retractions
	sum := s.digest(t.next.c)
	fails, known := s.answers[sum]
	switch {
	case known && !fails, !s.vet(t.next):
		s.lose(t)
	case known:
		s.win(t)
	case slices.ContainsFunc(s.running, func(u *attempt) bool { return s.digest(u.next.c) == sum }):
		s.postpone(t)
	default:
		s.result.Tests++
		s.running = append(s.running, t)
		go func() {
			t.answer = s.ask(t.next)
			s.answered <- t
		}()
	}
}

func (s *search) receive(t *attempt) {
	s.running = slices.DeleteFunc(s.running, func(u *attempt) bool { return u == t })
	switch {
	case !s.record(t.next, t.answer):
	case t.fails:
		s.win(t)
	default:
		s.misses[t.pass]++
		s.lose(t)
		s.report(false, t.pass.doing)
	}
}

// postpone sets aside an attempt whose candidate is in flight already.
func (s *search) postpone(t *attempt) {
	if t.pass == mergePass {
		s.retract(t)
	} else {
		s.settle(t.pass, t.edits[0], false)
	}
}

func (s *search) win(t *attempt) {
	s.misses[t.pass] = 0
	switch {
	case t.pass == mergePass:
		s.confirm(t)
	case t.base == s.best:
		s.advance(t.next, t.pass)
	default:
		s.merge(t)
	}
}

// advance makes a version that has been tested the best.
func (s *search) advance(v *version, p *pass) {
	s.untested = nil
	clear(s.offers)
	s.accept(v, p.doing)
}

func (s *search) lose(t *attempt) {
	switch {
	case t.retractions != s.retractions:
		return // it was built on a merger that has been retracted
	case t.pass == mergePass:
		s.retract(t)
		return
	case s.untested != nil:
		s.untested.missesSince++
	}
	s.losses = append(s.losses, loss{t.removed, t.pass.manner, t.base.cost.size, len(t.edits) == 1})
	if len(t.edits) == 1 || len(t.removed) == 0 {
		s.settle(t.pass, t.edits[0], true)
	}
}

func (s *search) settle(p *pass, e edit, tested bool) {
	s.settled[key{p, e.at, e.variant}] = settlement{s.best.cost.size, tested}
}

// staleFactor is how much smaller the case must have become for an old test to be worth repeating.
const staleFactor = 1.3

// forget drops what was learnt of larger versions, and reports whether there was any.
func (s *search) forget() bool {
	size := s.best.cost.size
	stale := func(then int, tested bool) bool {
		if tested && !s.thorough {
			return float64(then) > staleFactor*float64(size)
		}
		return then > size
	}
	before := len(s.losses) + len(s.settled)
	s.losses = slices.DeleteFunc(s.losses, func(c loss) bool { return stale(c.size, true) })
	maps.DeleteFunc(s.settled, func(_ key, v settlement) bool { return stale(v.size, v.tested) })
	clear(s.reach)
	for p, n := range s.misses {
		s.misses[p] = min(n, p.maxMisses-1)
	}
	return len(s.losses)+len(s.settled) < before
}
