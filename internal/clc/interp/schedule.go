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
	atBarrier
	atSubGroupCall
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

// takesTurns reports whether work-items must be suspended, or can each run from start to end.
func (m *machine) takesTurns() bool {
	return m.order.interleave || m.usesSubGroups || m.waits && m.groupSize > 1
}

// prepare makes the statics, and room for waves of some number of groups.
func (m *machine) prepare(width int) {
	for _, b := range m.statics {
		m.staticObjects = append(m.staticObjects, m.newObject(b))
	}
	items := 1
	if m.takesTurns() {
		items = m.groupSize
	}
	for range width {
		m.wave = append(m.wave, m.newGroup(items))
	}
	m.random = rand.New(rand.NewPCG(m.order.seed, 1))
	inOrder(m.startup)(m.wave[0].items[0])
	for _, g := range m.wave {
		for i := 0; i < len(g.items) && m.takesTurns(); i++ {
			g.items[i].startThread()
		}
	}
}

// runGroups runs one wave to its end: the groups with the given linear indexes.
func (m *machine) runGroups(indexes ...int) {
	m.account()
	m.waveSteps, m.unsettled = 0, nil
	for _, list := range [...][]*object{m.args, m.staticObjects} {
		for _, o := range list {
			if o != nil && o.shared {
				o.forgetGroup()
			}
		}
	}
	for i, index := range indexes {
		m.begin(m.wave[i], index)
	}
	if m.takesTurns() {
		m.takeTurns(m.wave[:len(indexes)])
	} else {
		m.runPlainly(m.wave[0])
	}
	m.covered.Add(int64(len(indexes)))
}

// runPlainly runs each work-item from start to end.
func (m *machine) runPlainly(g *group) {
	it := g.items[0]
	for i := range g.count {
		if it.index = i; m.order.reverse {
			it.index = g.count - 1 - i
		}
		it.execute()
	}
}

// release makes all the work-items of g ready to go on.
func (m *machine) release(g *group) {
	g.arrived = 0
	for i := range g.subGroups {
		g.subGroups[i].running = len(g.subGroups[i].items)
	}
	m.ready = append(m.ready, g.items[:g.count]...)
	if m.order.reverse {
		slices.Reverse(m.ready[len(m.ready)-g.count:])
	}
}

func (m *machine) takeTurns(wave []*group) {
	for _, g := range wave {
		m.release(g)
	}
	for next := 0; next < len(m.ready); next++ {
		if next > len(m.ready)/2 {
			m.ready, next = slices.Delete(m.ready, 0, next), 0
		}
		if m.order.seed != 0 {
			i := next + m.random.IntN(len(m.ready)-next)
			m.ready[next], m.ready[i] = m.ready[i], m.ready[next]
		}
		it := m.ready[next]
		switch why, _ := it.resume(); {
		case why == preempted:
			m.ready = append(m.ready, it)
		case why == atBarrier && it.group.arrived == it.group.count:
			m.release(it.group)
		case it.subGroup != nil:
			if it.subGroup.running--; it.subGroup.running == 0 {
				m.ready = it.subGroup.nextCall(m.ready)
			}
		}
	}
	m.ready = m.ready[:0]
}
