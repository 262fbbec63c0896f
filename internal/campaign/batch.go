package campaign

import (
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/campaign/health"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/workaround"
)

const (
	// One case in unoptimisedEvery of a steered campaign is built with -cl-opt-disable.
	unoptimisedEvery = 8
	// On a GPU such a build costs several times as much, and the optimisers have most of the bugs.
	unoptimisedEveryOnGPU = 30
	// One batch in bareEvery does not step around known bugs, to see that they are still there.
	bareEvery = 16
	// In a fixed campaign, one block of cases in looseEvery cannot be packed.
	looseEvery = 4
	// constantArgument is left to lone cases on a GPU. It changes how the whole
	// program's constants are reached, so in a pack it can make another member fault.
	constantArgument generator.Feature = "constant-argument"
	launchOffset     generator.Feature = "launch-offset"
	denseCode        generator.Feature = "dense"
)

// A batch is the cases that one task runs on one device.
type batch struct {
	campaign *Campaign
	device   *device
	numbers  []uint64
	packer   *packer
	// size is what packer asked for.
	size    int
	variant string
	// cures step around the device's known bugs.
	cures []string
	// unoptimised is set during the pass with -cl-opt-disable.
	unoptimised bool
	// careful is set while a GPU has few faults in hand.
	careful bool
	cost    time.Duration
	// lost counts the members of packs that were given up.
	lost int
}

// nextBatch is called with the scheduler's lock held.
func (c *Campaign) nextBatch(d *device) *task {
	if c.conf.Cases == 0 && d.info.Runs() {
		if first, due := d.sweep.begin(); due {
			// Its own packer sets no limit on time, and learns nothing from cases that are unlike any others.
			b := &batch{campaign: c, device: d, packer: &packer{}}
			return &task{device: d, activity: fuzzing, run: func(ctx context.Context) error { return b.runSweep(ctx, first) }}
		}
	}
	return &task{device: d, activity: fuzzing, run: c.newBatch(d).run}
}

func (c *Campaign) newBatch(d *device) *batch {
	b := &batch{campaign: c, device: d, packer: &d.packer, careful: c.faultsInHand(d, time.Now()) < fewFaults}
	// A card can bear few faults in a night, so each one that the option brings halves its use.
	every := uint64(unoptimisedEvery)
	if d.info.GPU {
		every = unoptimisedEveryOnGPU << min(d.unoptimisedFaults.Load(), 16)
	}
	if c.conf.Cases == 0 && !b.careful && d.info.TakesOptions() && d.unoptimisedCases*every < d.cases {
		b.unoptimised, b.packer = true, &d.unoptimisedPacker
	}
	b.size = b.packer.size()
	if d.cases += uint64(b.size); b.unoptimised {
		d.unoptimisedCases += uint64(b.size)
	}
	if total := c.conf.Cases; total != 0 {
		// Cases share a shape by blocks, so that they are the same however they are packed.
		end := min(d.cursor+uint64(b.size), (d.cursor/generator.MaxPack+1)*generator.MaxPack, total)
		for ; d.cursor < end; d.cursor++ {
			b.numbers = append(b.numbers, d.cursor)
		}
		d.exhausted = d.cursor == total
	}
	return b
}

func (b *batch) run(ctx context.Context) error {
	c, d := b.campaign, b.device
	fixed := c.conf.Cases != 0
	if !fixed {
		if b.numbers = c.numbers.take(ctx, b.size); len(b.numbers) == 0 {
			c.sched.locked(func() { d.exhausted = true })
			return nil
		}
	}
	if c.draw(b.numbers[0], kindStream)>>32%bareEvery != 0 {
		b.cures = d.family.shownCures(d)
	}
	b.variant = c.variantFor(b.device, b.numbers[0])
	members := b.generate(fixed)
	err := b.pass(ctx, members)
	if err == nil && b.cost > 0 {
		b.packer.measure(b.size, len(members)-b.lost, b.cost)
	}
	if err == nil && fixed && d.info.TakesOptions() {
		b.unoptimised = true
		err = b.pass(ctx, members)
	}
	switch {
	case fixed:
	case err != nil:
		c.numbers.giveBack(b.numbers)
	case c.conf.Done != nil:
		for _, number := range b.numbers {
			c.conf.Done(number)
		}
	}
	return err
}

// generate makes the batch's cases, less any that the generator gives up on.
func (b *batch) generate(fixed bool) []member {
	c, first := b.campaign, b.numbers[0]
	options := generator.Options{Target: b.device.info.Target}
	block := first / generator.MaxPack
	var kept *collection
	switch {
	case !fixed:
		kept = &b.device.family.corpus
		b.steer(&options)
		if b.size > 1 {
			options.Shape = c.draw(first, shapeStream) | 1
			if b.device.info.GPU {
				options.Off = append(options.Off, constantArgument)
			}
		}
	case block%looseEvery != 0:
		options.Shape = c.draw(block*generator.MaxPack, shapeStream) | 1
	}
	if b.device.info.IgnoresOffset {
		options.Off = append(options.Off, launchOffset)
	}
	var members []member
	for _, number := range b.numbers {
		if m, err := c.generate(number, options, kept); err == nil {
			members = append(members, m)
		}
	}
	return members
}

// pass runs all the members under one set of options.
func (b *batch) pass(ctx context.Context, members []member) error {
	var packable []member
	for _, m := range members {
		if m.Packable() {
			packable = append(packable, m)
		} else if _, err := b.runOne(ctx, m); err != nil {
			return err
		}
	}
	_, err := b.runPack(ctx, packable)
	return err
}

// try runs a case under the pass's options, stepping around known bugs. Packs
// and rewrites keep a case defined, but a GPU runs only what the reference
// itself has seen.
func (b *batch) try(ctx context.Context, original *corpus.Case, j corpus.Judgement, limit time.Duration) (diagnose.Trial, error) {
	info := b.device.info
	c := *original
	c.Variant = b.variant
	if b.unoptimised {
		c.Options = corpus.WithOption(c.Options, corpus.OptDisable)
	}
	if len(b.cures) > 0 && j.Verdict == corpus.OK {
		if cured, changed := workaround.Apply(&c, info.Target, b.cures...); changed {
			c = *cured
			c.Notes = map[string]string{"rewritten": strings.Join(b.cures, "; ")}
			maps.Copy(c.Notes, original.Notes)
		}
	}
	if info.GPU && (c.Source != original.Source || j.Outputs == nil) {
		j = diagnose.Judge(ctx, &c, info.Target).Judgement
	}
	t, err := b.campaign.lab.Run(ctx, b.device.watched, j, drivers.Job{Case: &c, Timeout: limit})
	switch {
	case errors.Is(err, health.ErrSuspect):
		t.Result.Verdict = corpus.NotRun
	case err != nil:
		return t, deviceError{err}
	}
	b.charge(t.Outcome)
	b.campaign.conf.Log.Info("build", "device", info.ID, "batch", len(b.numbers), "bytes", len(c.Source),
		"options", corpus.JoinOptions(c.Options), "variant", c.Variant, "status", t.Outcome.Status, "verdict", t.Result.Verdict, "cpu", t.Outcome.CPU, "signature", t.Result.Signature,
		"message", t.Result.Message)
	return t, nil
}

// charge adds a build to the batch's cost. Starting a process is charged to the build that killed the last one.
func (b *batch) charge(o drivers.Outcome) {
	if o.Cold {
		b.device.startUp.Store(int64(o.CPU))
	} else {
		b.cost += o.CPU
	}
	if o.Status == drivers.Died {
		b.cost += time.Duration(b.device.startUp.Load())
	}
}

func (b *batch) runOne(ctx context.Context, m member) (failed bool, err error) {
	limit := b.packer.limit(1)
	if b.device.info.GPU || b.campaign.conf.Cases != 0 {
		limit = 0
	}
	t, err := b.try(ctx, m.Case, m.Judgement, limit)
	if err != nil {
		return false, err
	}
	if t.Outcome.Fault {
		b.device.noteFault(t.Case, m.Features)
	}
	if t.Outcome.Status == drivers.TimedOut && !t.Outcome.Cold {
		b.cost -= t.Outcome.CPU // it would have cost the same in a pack of any size
	}
	verdict := t.Result.Verdict
	if t.Failed() {
		b.device.family.corpus.strike(m.Pieces)
		if verdict, err = b.handleFailure(ctx, failure{trial: t, features: m.Features, feeds: m.Feeds}); err != nil {
			return true, err
		}
	}
	if verdict == corpus.Invalid && m.Case.ExpectBuildFail {
		verdict = corpus.OK
	}
	b.count(m, verdict, t.Failed())
	return t.Failed(), nil
}

// handleFailure charges the time that a failure takes to chores, since it finds nothing new.
func (b *batch) handleFailure(ctx context.Context, s failure) (corpus.Verdict, error) {
	c, start := b.campaign, time.Now()
	defer c.sched.locked(func() {
		took := time.Since(start)
		c.sched.fuzzTime, c.sched.choreTime = c.sched.fuzzTime-took, c.sched.choreTime+took
		c.sched.exemptTime += took
	})
	s.device = b.device
	return c.handleFailure(ctx, s)
}

func (b *batch) count(m member, verdict corpus.Verdict, failed bool) {
	c, d := b.campaign, b.device
	failed = failed || verdict == corpus.Unsupported // a case that a runner cannot load is as much a waste
	d.family.variants.learn(choicesOf(d.info, b.variant), failed)
	c.countRun(d, verdict)
	d.family.steering.learn(m.Features, failed)
	d.avoidance.see(m.Features)
	if !b.unoptimised {
		pairs, triples := d.coverage.add(m.Feeds)
		if c.tally.tried(pairs, triples); verdict == corpus.OK {
			d.family.corpus.offer(m, pairs)
		}
	}
	repeated := b.unoptimised && c.conf.Cases != 0
	if repeated || verdict != corpus.OK && !verdict.BlamesCompiler() {
		return
	}
	c.record.CountDeviceCases(d.info, 1)
	if c.tally.judged(m.number, m.Tokens, c.conf.Cases != 0) {
		c.record.CountCases(1)
	}
}
