package campaign

import (
	"context"
	"maps"
	"math/big"
	"slices"
	"sync"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// A Summary is what a campaign has done.
type Summary struct {
	// Cases counts distinct cases judged on at least one device.
	Cases int
	// Runs counts case x device x options.
	Runs         int
	MedianTokens int
	// Pairs and Triples count the feeds that were new to the device that got them.
	Pairs, Triples int
	Elapsed        time.Duration
	// NewBugs holds the ids of the rows that the campaign began.
	NewBugs []string
}

// Status is a Summary so far, with each device's state.
type Status struct {
	Summary
	Devices []DeviceStatus
}

// DeviceStatus is what one device is doing and has done.
type DeviceStatus struct {
	Info drivers.Info
	// Activity is empty while the device waits its turn, and Trouble while it is healthy.
	Activity, Trouble string
	Runs, Failures    int
}

// An Event is a bug found or reduced.
type Event struct {
	BugID, Title, Device string
	Kind                 corpus.Verdict
	New                  bool
	// Lines is the length of the reproducer, if one has just been attached.
	Lines int
}

type tally struct {
	mu             sync.Mutex
	start          time.Time
	cases, runs    int
	pairs, triples int
	tokens         map[int]int // cases by size
	// counted has a bit for each case of a fixed campaign, where all devices run the same ones.
	counted big.Int
	newBugs []string
}

func (t *tally) run() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.runs++
}

func (t *tally) tried(pairs, triples int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pairs, t.triples = t.pairs+pairs, t.triples+triples
}

// judged counts a case, unless it is fixed and another device has counted it.
func (t *tally) judged(number uint64, tokens int, fixed bool) (first bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if fixed {
		if t.counted.Bit(int(number)) != 0 {
			return false
		}
		t.counted.SetBit(&t.counted, int(number), 1)
	}
	if t.tokens == nil {
		t.tokens = map[int]int{}
	}
	t.cases++
	t.tokens[tokens]++
	return true
}

func (t *tally) summary() Summary {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := Summary{Cases: t.cases, Runs: t.runs, Pairs: t.pairs, Triples: t.triples, Elapsed: time.Since(t.start), NewBugs: slices.Clone(t.newBugs)}
	below := 0
	for _, size := range slices.Sorted(maps.Keys(t.tokens)) {
		if below += t.tokens[size]; 2*below >= t.cases {
			s.MedianTokens = size
			break
		}
	}
	return s
}

func (c *Campaign) observe() {
	if c.conf.Observe == nil {
		return
	}
	status := Status{Summary: c.tally.summary()}
	for _, d := range c.devices {
		line := DeviceStatus{Info: d.info, Activity: c.sched.activity(d), Runs: int(d.runs.Load()), Failures: int(d.failures.Load())}
		if health, reason := d.health(); health != store.Healthy {
			line.Trouble = string(health) + ": " + reason
		}
		status.Devices = append(status.Devices, line)
	}
	c.talk.Lock()
	defer c.talk.Unlock()
	c.conf.Observe(status)
}

func (c *Campaign) announce(e Event) {
	if e.New {
		c.tally.mu.Lock()
		c.tally.newBugs = append(c.tally.newBugs, e.BugID)
		c.tally.mu.Unlock()
	}
	if c.conf.Announce != nil {
		c.talk.Lock()
		defer c.talk.Unlock()
		c.conf.Announce(e)
	}
}

// NewBugs reads the bugs that a campaign began, as they stand: a reduction may
// have shown a row to be an older bug, and a disputed one is not yet a bug.
func NewBugs(ctx context.Context, st *store.Store, s Summary) (bugs []store.Bug, disputed int, err error) {
	for _, id := range s.NewBugs {
		bug, err := st.Bug(ctx, id)
		if err != nil {
			return nil, 0, err
		}
		switch {
		case bug.ID != id || bug.DuplicateOf != "":
		case bug.Disputed:
			disputed++
		default:
			bugs = append(bugs, bug)
		}
	}
	return bugs, disputed, nil
}
