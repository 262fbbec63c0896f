package interp

import (
	"iter"
	"math/rand/v2"
	"slices"
)

// An order is one way to schedule work-items. In the zero order each runs until
// it must wait, from the first to the last, and groups follow one another.
type order struct {
	reverse bool
	// interleave switches work-items after every atomic operation.
	interleave bool
	// together runs several groups at once, which the race detector cannot follow.
	together bool
	// seed, if not 0, shuffles the groups and picks work-items at random.
	seed uint64
}

var otherOrders = []order{
	{reverse: true},
	{interleave: true},
	{interleave: true, seed: 1},
	{interleave: true, together: true},
	{interleave: true, together: true, reverse: true},
	{interleave: true, together: true, seed: 2},
	{interleave: true, together: true, seed: 3},
}

// maxTogether bounds the work-items of different groups that are under way at once.
const maxTogether = 512

// A thread lets a work-item be suspended. Kernels that never wait do without.
type thread struct {
	resume func() (pause, bool)
	stop   func()
	yield  func(pause) bool
}

// pause says why a work-item gave way.
type pause uint8

const (
	preempted pause = iota
	waiting
	done
)

// stopped unwinds a work-item whose run has ended.
type stopped struct{}

func (it *item) startThread() {
	it.resume, it.stop = iter.Pull(func(yield func(pause) bool) {
		defer func() {
			if r := recover(); r != nil && r != (stopped{}) {
				panic(r)
			}
		}()
		it.yield = yield
		for {
			it.execute()
			it.giveWay(done)
		}
	})
}

func (it *item) giveWay(why pause) {
	if it.yield != nil && !it.yield(why) {
		panic(stopped{})
	}
}

func (m *machine) schedule(o order) {
	count := m.groups[0] * m.groups[1] * m.groups[2]
	random := rand.New(rand.NewPCG(o.seed, 0))
	nth := func(i int) int { return i }
	if o.reverse {
		nth = func(i int) int { return count - 1 - i }
	} else if o.seed != 0 {
		m.allocate(8 * count)
		shuffled := random.Perm(count)
		nth = func(i int) int { return shuffled[i] }
	}
	if !o.interleave && (!m.meets || m.groupSize == 1) {
		m.runPlainly(count, nth, o.reverse)
		return
	}
	wave := []*group{m.newGroup(m.groupSize)}
	for o.together && len(wave) < count && (len(wave) < 2 || (len(wave)+1)*m.groupSize <= maxTogether) {
		wave = append(wave, m.newGroup(m.groupSize))
	}
	m.startUp(wave[0])
	for _, g := range wave {
		for _, it := range g.items {
			it.startThread()
			defer it.stop()
		}
	}
	for next := 0; next < count; next += len(wave) {
		wave = wave[:min(len(wave), count-next)]
		for i, g := range wave {
			m.begin(g, nth(next+i))
		}
		m.runWave(wave, o, random)
	}
}

// startUp initialises the statics, with a work-item of g for their temporaries.
func (m *machine) startUp(g *group) {
	detect := m.detectRaces
	m.detectRaces = false
	inOrder(m.startup)(g.items[0])
	m.detectRaces = detect
}

// runPlainly runs each work-item from start to end.
func (m *machine) runPlainly(count int, nth func(int) int, reverse bool) {
	g := m.newGroup(1)
	m.startUp(g)
	it := g.items[0]
	for i := range count {
		m.begin(g, nth(i))
		for j := range m.groupSize {
			if it.index = j; reverse {
				it.index = m.groupSize - 1 - j
			}
			it.execute()
		}
	}
}

// runWave runs some groups to their end.
func (m *machine) runWave(wave []*group, o order, random *rand.Rand) {
	var ready []*item
	release := func(g *group) {
		g.arrived = 0
		ready = append(ready, g.items...)
		if o.reverse {
			slices.Reverse(ready[len(ready)-len(g.items):])
		}
	}
	for _, g := range wave {
		release(g)
	}
	for len(ready) > 0 {
		if o.seed != 0 {
			i := random.IntN(len(ready))
			ready[0], ready[i] = ready[i], ready[0]
		}
		it := ready[0]
		ready = ready[1:]
		switch why, _ := it.resume(); {
		case why == preempted:
			ready = append(ready, it)
		case why == waiting && it.group.arrived == m.groupSize:
			release(it.group)
		}
	}
}
