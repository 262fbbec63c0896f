// Package campaign is the fuzzing loop. It decides what to generate next, for
// which device, how to pack it, which failures to reduce, and what to keep.
package campaign

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/campaign/health"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

const (
	observeEvery = 250 * time.Millisecond
	syncEvery    = 3 * time.Second
)

// Config describes a campaign. Lab and Store are required.
type Config struct {
	Lab   *diagnose.Lab
	Store *store.Store
	// Seed and a case's number make the case. A shard takes every Shards-th
	// number, starting at Shard.
	Seed          uint64
	Shard, Shards int
	// Cases, if not zero, fixes the work: every device runs that many cases, with
	// and without the optimiser, and what they are depends only on the seed and
	// the device. Otherwise each device gets cases of its own, steered by what it has shown.
	Cases uint64
	// Next, if set, hands out case numbers until it returns false, and Done is
	// told of each once its findings are stored.
	Next func(ctx context.Context) (number uint64, ok bool)
	Done func(number uint64)

	NoReduce bool
	// ReduceFor bounds one reduction; zero leaves it unbounded.
	ReduceFor time.Duration
	// ReduceGPUFaults allows reducing kernels that fault or hang a GPU, which they then do many times.
	ReduceGPUFaults bool
	// Claim, if set, is asked before a bug is reduced, and may refuse if somebody else is at it.
	Claim func(bugID string) bool

	// Samples are varied for half of the cases.
	Samples []Sample
	// Invalid adds kernels that a compiler must refuse.
	Invalid   bool
	Health    health.Options
	Retention store.Retention

	// Observe and Announce are called one at a time. An event is stored before it is announced.
	Observe  func(Status)
	Announce func(Event)
	// Log, if set, gets a line for each build and each chore.
	Log *slog.Logger
}

// A Campaign is run once.
type Campaign struct {
	conf    Config
	lab     *diagnose.Lab
	monitor *health.Monitor
	record  *store.Campaign
	filer   *diagnose.Filer
	devices []*device
	numbers numbers
	sched   scheduler
	tally   tally
	// end is when the campaign's time is up, if it has a limit.
	end       time.Time
	firstTurn time.Duration
	// hangs holds time-outs that wait to be given their full minute.
	hangs chan failure
	// talk orders the calls of Observe and Announce.
	talk sync.Mutex
}

// New checks a configuration.
func New(conf Config) (*Campaign, error) {
	conf.Shards = max(conf.Shards, 1)
	if conf.Shard < 0 || conf.Shard >= conf.Shards {
		return nil, fmt.Errorf("there is no shard %d of %d: shards count from 0", conf.Shard, conf.Shards)
	}
	if len(conf.Lab.Devices) == 0 {
		return nil, errors.New("a campaign needs a device")
	}
	if conf.Log == nil {
		conf.Log = slog.New(slog.DiscardHandler)
	}
	c := &Campaign{conf: conf, firstTurn: firstTurn, hangs: make(chan failure, waitingHangs)}
	c.numbers.conf = &c.conf
	c.sched.taken, c.sched.paused = map[string]time.Time{}, map[string]pause{}
	return c, nil
}

// Run fuzzes until ctx ends or the cases run out. Everything is stored when it returns.
func (c *Campaign) Run(ctx context.Context) (Summary, error) {
	c.tally.start = time.Now()
	c.end, _ = ctx.Deadline()
	var err error
	if c.monitor, err = health.Open(c.conf.Health); err != nil {
		return Summary{}, err
	}
	defer c.monitor.Close()
	c.openDevices()
	plan := store.Plan{Seed: c.conf.Seed, Shard: c.conf.Shard, Shards: c.conf.Shards, Generator: strconv.Itoa(generator.Version)}
	keep := context.WithoutCancel(ctx)
	if c.record, err = c.conf.Store.Begin(keep, plan); err != nil {
		return Summary{}, err
	}
	c.filer = &diagnose.Filer{Store: c.conf.Store, Rules: c.lab.Triage, Campaign: c.record}
	if err = c.storePieces(keep); err == nil {
		err = c.sync(keep, false)
	}
	if err == nil {
		err = c.runWorkers(ctx)
		c.observe() // one that ends because its devices are sick may not have said so yet
	}
	if err == nil {
		err = c.sync(keep, true)
	}
	if endErr := c.record.End(keep); err == nil {
		err = endErr
	}
	if err == nil {
		_, err = c.conf.Store.Prune(keep, c.conf.Retention)
	}
	return c.tally.summary(), err
}

// openDevices puts each device under watch, in a lab of the campaign's own that
// runs one compiler per task and gives every hang its full minute.
func (c *Campaign) openDevices() {
	c.lab = &diagnose.Lab{Jobs: 1, Timeout: c.conf.Lab.Timeout, Triage: c.conf.Lab.Triage}
	families := map[string]*family{}
	for _, d := range c.conf.Lab.Devices {
		watched := c.monitor.Watch(d)
		name := d.Info().Family
		if families[name] == nil {
			families[name] = newFamily(name)
		}
		c.devices = append(c.devices, newDevice(watched, families[name]))
		c.lab.Devices = append(c.lab.Devices, watched)
	}
}

func (c *Campaign) runWorkers(ctx context.Context) error {
	ctx, finish := context.WithCancel(ctx)
	defer finish()
	group, ctx := errgroup.WithContext(ctx)
	var working sync.WaitGroup
	for range max(c.conf.Lab.Jobs, 1) {
		working.Add(1)
		group.Go(func() error {
			defer working.Done()
			return c.work(ctx)
		})
	}
	group.Go(func() error { return c.confirmHangs(ctx) })
	group.Go(func() error { return c.keepBooks(ctx) })
	working.Wait()
	finish()
	return group.Wait()
}

// keepBooks reports progress, and keeps the store and the campaign in step.
func (c *Campaign) keepBooks(ctx context.Context) error {
	observing, syncing := time.Tick(observeEvery), time.Tick(syncEvery)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-observing:
			c.observe()
		case <-syncing:
			// Counts stay in memory while another process holds the store.
			if err := c.sync(ctx, false); err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrLocked) {
				return err
			}
		}
	}
}

// sync writes counts and health, and reads what others have put in the store.
func (c *Campaign) sync(ctx context.Context, last bool) error {
	st := c.conf.Store
	for _, d := range c.devices {
		state, reason := d.health()
		c.record.SetHealth(d.info, state, reason)
		if d == d.family.devices[0] {
			if err := d.family.refresh(ctx, st); err != nil {
				return err
			}
			if err := d.family.syncCorpus(ctx, st, last); err != nil {
				return err
			}
		}
		if err := d.syncSweep(ctx, st); err != nil {
			return err
		}
	}
	for _, s := range c.monitor.Suspects() {
		if err := st.AddSuspect(ctx, store.Suspect(s)); err != nil {
			return err
		}
	}
	keys, err := st.SuspectKeys(ctx)
	if err != nil {
		return err
	}
	c.monitor.Ban(keys...)
	return c.record.Flush(ctx)
}

// countRun notes one case under one set of options on one device.
func (c *Campaign) countRun(d *device, verdict corpus.Verdict) {
	c.record.CountRuns(d.info, verdict, 1)
	c.tally.run()
	d.runs.Add(1)
}
