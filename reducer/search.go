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

	clauses []clause
	// settled holds the edits not to be offered again for now.
	settled map[key]settlement
	// reach holds what an edit turned out to take away, dead code included.
	reach  map[key][]atom
	misses map[*pass]int // failures in a row
	names  map[key]atom  // the atoms that stand for reshaping edits
	offers map[*pass][]edit

	flying []*trial
	landed chan *trial
	// guess is set while the best version is a merger that has not been tested.
	guess *guess
	era   int // counts the guesses that turned out wrong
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

// A trial is a batch of edits on its way through the predicate.
type trial struct {
	pass       *pass
	edits      []edit
	base, next *version
	blamed     []atom // what a failure would be blamed on
	touched    []atom // what other trials should keep off meanwhile
	era        int
	answer
}

func (r *reduction) newSearch(st stage) *search {
	return &search{
		reduction: r, stage: st, landed: make(chan *trial),
		settled: map[key]settlement{}, reach: map[key][]atom{},
		misses: map[*pass]int{}, names: map[key]atom{}, offers: map[*pass][]edit{},
	}
}

func (s *search) run() {
	for {
		for len(s.flying) < s.Jobs && !s.over() {
			t := s.next()
			if t == nil {
				break
			}
			s.start(t)
		}
		if len(s.flying) > 0 {
			s.land(<-s.landed)
		} else if s.over() || !s.forget() {
			break
		}
	}
	if s.guess != nil {
		s.best = s.guess.sure
	}
}

func (s *search) over() bool { return s.stopped() || s.done != nil && s.done() }

// start hands a trial to the predicate, unless its answer is known already.
func (s *search) start(t *trial) {
	t.era = s.era
	sum := s.digest(t.next.c)
	fails, known := s.answers[sum]
	switch {
	case known && !fails, !s.vet(t.next):
		s.lose(t)
	case known:
		s.win(t)
	case slices.ContainsFunc(s.flying, func(u *trial) bool { return s.digest(u.next.c) == sum }):
		s.postpone(t)
	default:
		s.result.Tests++
		s.flying = append(s.flying, t)
		go func() {
			t.answer = s.ask(t.next)
			s.landed <- t
		}()
	}
}

func (s *search) land(t *trial) {
	s.flying = slices.DeleteFunc(s.flying, func(u *trial) bool { return u == t })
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

// postpone sets aside a trial whose candidate is in flight already.
func (s *search) postpone(t *trial) {
	if t.pass == mergePass {
		s.retract(t)
	} else {
		s.settle(t.pass, t.edits[0], false)
	}
}

func (s *search) win(t *trial) {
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
	s.guess = nil
	clear(s.offers)
	s.accept(v, p.doing)
}

func (s *search) lose(t *trial) {
	switch {
	case t.era != s.era:
		return // it was built on a wrong guess
	case t.pass == mergePass:
		s.retract(t)
		return
	case s.guess != nil:
		s.guess.doubts++
	}
	s.clauses = append(s.clauses, clause{t.blamed, t.pass.manner, t.base.cost.size, len(t.edits) == 1})
	if len(t.edits) == 1 || len(t.blamed) == 0 {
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
	before := len(s.clauses) + len(s.settled)
	s.clauses = slices.DeleteFunc(s.clauses, func(c clause) bool { return stale(c.size, true) })
	maps.DeleteFunc(s.settled, func(_ key, v settlement) bool { return stale(v.size, v.tested) })
	clear(s.reach)
	for p, n := range s.misses {
		s.misses[p] = min(n, p.patience-1)
	}
	return len(s.clauses)+len(s.settled) < before
}
