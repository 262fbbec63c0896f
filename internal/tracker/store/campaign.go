package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"os"
	"sync"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// A Plan is what makes a campaign again.
type Plan struct {
	Seed      uint64 `json:"seed,string"`
	Shard     int    `json:"shard"`
	Shards    int    `json:"shards"`
	Host      string `json:"host"` // Begin fills it in if it is empty
	Generator string `json:"generator"`
}

// Health is the state of a device in a campaign.
type Health string

// The states of health.
const (
	Healthy Health = "healthy"
	Sick    Health = "sick"
	// DoubtfulHardware marks a card that fails where identical ones do not.
	DoubtfulHardware Health = "suspect-hardware"
)

// tallyCases is the tally of a device's cases; the others are named by a verdict.
const tallyCases = "cases"

const microsPerDay = 24 * 60 * 60 * 1e6

// A Campaign records one run of the fuzzer. It alone writes its counts, so
// they only grow, and a merge keeps the greater. The Count and Set methods work
// in memory, and never wait for the disk.
type Campaign struct {
	store   *Store
	id      string
	plan    Plan
	started time.Time
	beacon  *os.File

	flushing sync.Mutex
	sampled  time.Time // when the last point of the curve was stored

	mu          sync.Mutex
	cases, runs int
	devices     map[string]deviceState // by ID
	pending     pending
}

type deviceState struct {
	info   drivers.Info
	since  time.Time
	health Health
	reason string
}

// pending holds counts that are not yet in the store.
type pending struct {
	tallies map[deviceKey]int // by verdict, or tallyCases
	hits    map[deviceKey]int // by bug
}

type deviceKey struct{ device, what string }

func newPending() pending { return pending{map[deviceKey]int{}, map[deviceKey]int{}} }

// Begin starts a campaign. It checks the whole store first, so that a night's
// findings are not written into a damaged file.
func (s *Store) Begin(ctx context.Context, p Plan) (*Campaign, error) {
	if err := s.verify(ctx); err != nil {
		return nil, err
	}
	if p.Host == "" {
		p.Host, _ = os.Hostname() // a campaign can do without
	}
	c := &Campaign{
		store: s, id: digest(16, rand.Text()), plan: p, started: now(),
		devices: map[string]deviceState{}, pending: newPending(),
	}
	var stale []string
	err := s.write(ctx, func(t *tx) (err error) {
		stale, err = s.recordAbandoned(t)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, beacon := range stale {
		_ = os.Remove(beacon) // it is empty, and no longer read
	}
	c.beacon = s.light(c.id)
	if err := c.Flush(ctx); err != nil {
		extinguish(c.beacon)
		return nil, err
	}
	return c, nil
}

// ID names the campaign in every store.
func (c *Campaign) ID() string { return c.id }

// CountCases counts distinct cases of the whole campaign.
func (c *Campaign) CountCases(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cases += n
}

// CountDeviceCases counts the cases that one device has judged.
func (c *Campaign) CountDeviceCases(d drivers.Info, n int) {
	c.on(d, func() { c.pending.tallies[deviceKey{d.ID, tallyCases}] += n })
}

// CountRuns counts runs, whatever their verdict.
func (c *Campaign) CountRuns(d drivers.Info, v corpus.Verdict, n int) {
	c.on(d, func() {
		c.runs += n
		c.pending.tallies[deviceKey{d.ID, string(v)}] += n
	})
}

// CountHits counts hits of a stored bug, given by its whole id, and keeps nothing else of them.
func (c *Campaign) CountHits(bugID string, d drivers.Info, n int) {
	c.on(d, func() { c.pending.hits[deviceKey{d.ID, bugID}] += n })
}

// SetHealth notes the state of a device.
func (c *Campaign) SetHealth(d drivers.Info, h Health, reason string) {
	c.on(d, func() {
		if old := c.devices[d.ID]; old.health != h || old.reason != reason {
			c.devices[d.ID] = deviceState{d, after(old.since), h, reason}
		}
	})
}

// on runs f under the lock, with the device known.
func (c *Campaign) on(d drivers.Info, f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, known := c.devices[d.ID]; !known {
		c.devices[d.ID] = deviceState{info: d, since: now(), health: Healthy}
	}
	f()
}

// after is the present, or the least time that can be told to follow t.
func after(t time.Time) time.Time { return time.UnixMicro(max(micros(now()), micros(t)+1)) }

// Flush writes the counts, and shows that the campaign is alive. If it fails,
// the next call writes them.
func (c *Campaign) Flush(ctx context.Context) error { return c.flush(ctx, notEnded) }

// End flushes, and marks the campaign as ended.
func (c *Campaign) End(ctx context.Context) error {
	err := c.flush(ctx, endedItself)
	if err == nil {
		extinguish(c.beacon)
	}
	return err
}

func (c *Campaign) flush(ctx context.Context, end ending) error {
	c.flushing.Lock()
	defer c.flushing.Unlock()
	c.mu.Lock()
	cases, runs, states, taken := c.cases, c.runs, maps.Clone(c.devices), c.pending
	c.pending = newPending()
	c.mu.Unlock()

	err := c.store.write(ctx, func(t *tx) error {
		if err := c.writeCounts(t, states, taken); err != nil {
			return err
		}
		return c.writeProgress(t, cases, runs, end)
	})
	if err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		for k, n := range taken.tallies {
			c.pending.tallies[k] += n
		}
		for k, n := range taken.hits {
			c.pending.hits[k] += n
		}
	}
	return err
}

func (c *Campaign) writeCounts(t *tx, states map[string]deviceState, p pending) error {
	for _, s := range states {
		d := s.info
		state := devices.fact(c.id, d.ID, stamp(s.since), d.Vendor, d.Family, d.Version, d.Instance, string(s.health), s.reason)
		if err := t.put(append(t.build(d), state)...); err != nil {
			return err
		}
	}
	for k, n := range p.tallies {
		if err := c.addTally(t, states[k.device].info, k.what, n); err != nil {
			return err
		}
	}
	for k, n := range p.hits {
		if err := cmp.Or(c.addHits(t, k.what, n, 0), t.put(t.sighting(k.what, states[k.device].info)...)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Campaign) addTally(t *tx, d drivers.Info, what string, n int) error {
	var old int
	today := micros(t.now) / microsPerDay
	err := t.scan("SELECT n FROM tallies WHERE (campaign, device, day, what) = (?, ?, ?, ?)", args{c.id, clip(d.ID, maxText), today, what}, &old)
	if err != nil {
		return err
	}
	return t.put(tallies.fact(c.id, d.ID, num(today), what, d.Vendor, d.Family, d.Build, num(old+n)))
}

// addHits counts hits that came to a bug, and hits that moved away from it.
func (c *Campaign) addHits(t *tx, bug string, came, moved int) error {
	var oldHits, oldMoved int
	if err := t.scan("SELECT hits, moved FROM counts WHERE (bug, campaign) = (?, ?)", args{bug, c.id}, &oldHits, &oldMoved); err != nil {
		return err
	}
	return t.put(counts.fact(bug, c.id, num(oldHits+came), num(oldMoved+moved), stamp(t.now)))
}

func (c *Campaign) writeProgress(t *tx, cases, runs int, end ending) error {
	r := Run{ID: c.id, Plan: c.plan, Started: c.started, Cases: int64(cases), Runs: int64(runs), ending: end}
	err := t.scan(`SELECT count(*), count(*) FILTER (WHERE first >= ?2), (SELECT heard FROM campaigns WHERE id = ?1) FROM bugs
		WHERE +class != 'unsorted' AND id IN (SELECT root FROM counts JOIN bugs ON id = bug WHERE campaign = ?1)`,
		args{c.id, micros(c.started)}, &r.Bugs, &r.NewBugs, moment{&r.Heard})
	if err != nil {
		return err
	}
	r.Heard = after(r.Heard)
	facts := []fact{r.fact()}
	// Points grow sparser with age: a night has about 140, and a year 280.
	if end != notEnded || r.Heard.Sub(c.sampled) >= max(r.Heard.Sub(c.started)/20, 2*time.Second) {
		c.sampled = r.Heard
		facts = append(facts, progress.fact(c.id, stamp(r.Heard), num(cases), num(runs), num(r.Bugs)))
	}
	return t.put(facts...)
}

// Record stores a hit, and counts it.
func (c *Campaign) Record(ctx context.Context, h finding.Finding) (r Recorded, err error) {
	err = c.store.write(ctx, func(t *tx) error {
		r, err = c.record(t, h, 1)
		return err
	})
	return r, err
}

func (c *Campaign) record(t *tx, h finding.Finding, count int) (Recorded, error) {
	if h.ID = hitID(h); h.Unsorted() {
		h.ID = digest(16, c.id, h.ID) // a case that was sorted last night must wait again
	}
	if err := c.addHits(t, bugOf(h), count, 0); err != nil {
		return Recorded{}, err
	}
	return t.record(h)
}

// Sort moves a hit that waits in an unsorted pile to the bug that h names.
// If it waits no longer, it is not counted again.
func (c *Campaign) Sort(ctx context.Context, waiting string, h finding.Finding) (r Recorded, err error) {
	err = c.store.write(ctx, func(t *tx) error {
		moved, err := c.release(t, waiting)
		if err == nil {
			r, err = c.record(t, h, moved)
		}
		return err
	})
	return r, err
}

// Dismiss takes a hit that turned out to be nothing from its unsorted pile.
func (c *Campaign) Dismiss(ctx context.Context, waiting string) error {
	return c.store.write(ctx, func(t *tx) error {
		_, err := c.release(t, waiting)
		return err
	})
}

// release takes a hit from its unsorted pile, and returns 1 if it was there.
func (c *Campaign) release(t *tx, waiting string) (int, error) {
	var pile string
	err := t.scan("SELECT bug FROM hits JOIN bugs ON bugs.id = bug WHERE hits.id = ? AND +class = 'unsorted'", args{waiting}, &pile)
	if err != nil || pile == "" {
		return 0, err
	}
	if err := t.put(sorted.fact(pile, waiting, stamp(t.now))); err != nil {
		return 0, err
	}
	return 1, c.addHits(t, pile, 0, 1)
}
