package interp

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
)

// probeSteps is the work after which the rest of a launch is planned. Most launches end before.
const probeSteps = 1 << 19

// A queue is the groups that are still to run, by their linear index.
type queue struct {
	length int
	nth    func(i int) int
}

func listed(groups []int) queue { return queue{len(groups), func(i int) int { return groups[i] }} }

// dispatch runs the groups of the launch: all, or if they are too many, a sample.
func (m *machine) dispatch() {
	if m.order != (order{}) {
		m.runInOtherOrder()
		return
	}
	m.prepare(1)
	var layout outputLayout
	first := 0
	for ; first < m.groupCount && m.spent() < min(probeSteps, m.launch.MaxSteps/16+1); first++ {
		m.runGroups(first)
		layout.note(m, first)
	}
	stepsEach := float64(m.spent()) / float64(max(first, 1))
	if m.launch.Sample && first < m.groupCount && stepsEach*float64(m.groupCount) > float64(m.launch.MaxSteps) {
		m.runSample(first, &layout, int(float64(m.launch.MaxSteps)/sampleShare/stepsEach))
		return
	}
	m.runQueue(queue{m.groupCount - first, func(i int) int { return first + i }})
}

func (m *machine) runInOtherOrder() {
	count := m.groupCount
	nth := func(i int) int { return i }
	if m.order.reverse {
		nth = func(i int) int { return count - 1 - i }
	} else if m.order.seed != 0 {
		m.allocate(8 * count)
		nth = listed(rand.New(rand.NewPCG(m.order.seed, 0)).Perm(count)).nth
	}
	width := 1
	if m.order.together {
		width = min(count, max(maxTogether/m.groupSize, 2))
	}
	m.prepare(width)
	indexes := make([]int, 0, width)
	for next := range count {
		if indexes = append(indexes, nth(next)); len(indexes) == width || next == count-1 {
			m.runGroups(indexes...)
			indexes = indexes[:0]
		}
	}
}

// runQueue runs groups, on several cores unless they may depend on one another.
func (m *machine) runQueue(q queue) {
	var taken atomic.Int64
	total := int(m.covered.Load()) + q.length
	work := func(w *machine) {
		for reported := int64(0); !w.launch.Sample || w.steps.Load() <= w.launch.MaxSteps; {
			i := int(taken.Add(1)) - 1
			if i >= q.length {
				return
			}
			w.runGroups(q.nth(i))
			if steps := w.steps.Load(); w == m && w.launch.Progress != nil && steps-reported > probeSteps {
				reported = steps
				w.launch.Progress(int(w.covered.Load()), total)
			}
		}
	}
	workers := min(m.launch.Workers, q.length)
	if workers < 2 || m.serial || m.groupsInteract || m.KeepsState() || m.launch.Trace != nil {
		work(m)
		return
	}
	m.inParallel(workers, work)
}

// inParallel has m and some helpers work at once. A fault's message would depend
// on which came first, so after a fault the launch starts again on one machine.
func (m *machine) inParallel(workers int, work func(*machine)) {
	for _, o := range m.args {
		if o != nil && o.buffer != nil {
			o.comparesStores = false // the old value may be another machine's
		}
	}
	machines, panics := []*machine{m}, make([]any, workers)
	for len(machines) < workers {
		machines = append(machines, m.helper())
	}
	m.parallel = true
	var all sync.WaitGroup
	for i, w := range machines {
		all.Go(func() {
			defer func() {
				if panics[i] = recover(); panics[i] != nil {
					w.halted.Store(true)
				}
			}()
			if w != m {
				defer w.close()
				w.prepare(1)
			}
			work(w)
		})
	}
	all.Wait()
	m.parallel = false
	m.rethrow(panics)
	for _, w := range machines[1:] {
		m.absorb(w)
	}
}

// rethrow ends the attempt if any of its machines failed.
func (m *machine) rethrow(panics []any) {
	for _, p := range panics {
		switch f, isFault := p.(*Fault); {
		case p == nil || f == startAgain:
		case !isFault || f.Kind == Canceled || f.Limit == StepLimit:
			panic(p)
		default:
			m.serial = true
		}
	}
	if m.halted.Load() {
		panic(startAgain)
	}
}

// halt ends the attempt, so that the next can make use of what learn notes.
func (x *execution) halt(learn func()) {
	if x.halted.CompareAndSwap(false, true) {
		x.learn = learn
	}
	panic(startAgain)
}
