package health

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

const (
	// trusted is how long a passed health kernel vouches for failures that are yet to be confirmed.
	trusted = 10 * time.Second
	// maxDoublings bounds the wait before a sick device is tried again.
	maxDoublings = 6
)

// A Device is a watched drivers.Device.
type Device struct {
	drivers.Device
	monitor   *Monitor
	card      *card         // nil unless it is a GPU
	examining chan struct{} // holds a token while the health kernel runs

	mu       sync.Mutex
	passed   time.Time // when the last health kernel began, if it passed
	reason   string
	retry    time.Time
	relapses int
}

// State is what a scheduler and a display need to know of a device.
type State struct {
	// Sick is set until Retry; the first Run after that tries the health kernel.
	Sick   bool
	Reason string
	Retry  time.Time
	Faults int // on its card, tonight
	// MaxFaults is the card's allowance, or 0 if the device is no GPU.
	MaxFaults int
}

// State is cheap enough to poll.
func (d *Device) State() State {
	d.mu.Lock()
	s := State{Reason: d.reason, Retry: d.retry}
	d.mu.Unlock()
	if d.card != nil {
		var rested time.Time
		s.MaxFaults = d.card.maxFaults
		if s.Faults, rested = d.card.tally(); rested.After(s.Retry) {
			s.Reason, s.Retry = fmt.Sprintf("the card has faulted %d times tonight", s.Faults), rested
		}
	}
	s.Sick = time.Now().Before(s.Retry)
	return s
}

// Workers is how many Runs at once are of use, or 0 for any number.
func (d *Device) Workers() int {
	if d.card == nil {
		return 0
	}
	return int(d.card.workers)
}

// Run returns ErrSick in place of an outcome that a sick device gave, and ErrSuspect for a suspect.
func (d *Device) Run(ctx context.Context, job drivers.Job) (drivers.Outcome, error) {
	if err := d.setAside(); err != nil {
		return drivers.Outcome{}, err
	}
	if err := d.examine(ctx, time.Time{}); err != nil {
		return drivers.Outcome{}, err
	}
	// Launches that upset the card stay in the journal until it has been examined.
	var upsets []*slot
	defer func() { d.monitor.journal.end(upsets...) }()
	o, err := d.attempt(ctx, job, &upsets)
	var sickness error
	switch failed := err != nil || o.Status != drivers.Ran && o.Status != drivers.Built; {
	case ctx.Err() != nil || errors.Is(err, ErrSuspect) || errors.Is(err, ErrSick):
	case errors.Is(err, drivers.ErrStuck):
		sickness = d.fallSick(err.Error())
	case job.Fresh || o.Fault || err != nil:
		// A fresh job confirms a failure, which may be a wrong answer.
		sickness = d.examine(ctx, time.Now())
	case failed:
		sickness = d.examine(ctx, time.Now().Add(-trusted))
	}
	if sickness == nil {
		return o, err
	}
	if len(upsets) > 0 && errors.Is(sickness, ErrSick) {
		sickness = errors.Join(sickness, d.monitor.suspect(d.asSuspect(job.Case, "the card stopped working when it ran")))
	}
	return drivers.Outcome{}, sickness
}

// setAside returns ErrSick if the device is not to be used now.
func (d *Device) setAside() error {
	if s := d.State(); s.Sick {
		return d.sick(s.Reason)
	}
	return nil
}

func (d *Device) asSuspect(c *corpus.Case, reason string) Suspect {
	return Suspect{Key: Key(c), Case: c, Device: d.Info(), Reason: reason, Time: time.Now()}
}

// attempt runs a job, and runs it again alone on its card if another job may have spoilt it.
func (d *Device) attempt(ctx context.Context, job drivers.Job, upsets *[]*slot) (drivers.Outcome, error) {
	if d.card == nil {
		return d.Device.Run(ctx, job)
	}
	if !job.BuildOnly && d.monitor.isBanned(Key(job.Case)) {
		return drivers.Outcome{}, ErrSuspect
	}
	o, doubtful, err := d.visit(ctx, job, false, upsets)
	if doubtful && err == nil {
		o, _, err = d.visit(ctx, job, true, upsets)
	}
	if o.Fault {
		d.card.countFault()
	}
	return o, err
}

// visit runs a job on a GPU, with its launch in the journal.
func (d *Device) visit(ctx context.Context, job drivers.Job, alone bool, upsets *[]*slot) (o drivers.Outcome, doubtful bool, err error) {
	v, err := d.card.enter(ctx)
	if err != nil {
		return o, false, err
	}
	journal := d.monitor.journal
	var entry *slot
	job.BeforeLaunch = func() error {
		err := v.launch(ctx, alone)
		if err == nil {
			err = d.setAside()
		}
		if err != nil {
			return err
		}
		if entry, err = journal.begin(d.asSuspect(job.Case, "it was running when its machine, or clfuzz, went down")); err != nil {
			return fmt.Errorf("noting a GPU launch in %s: %w", d.monitor.opts.Dir, err)
		}
		return nil
	}
	o, err = d.Device.Run(ctx, job)
	switch {
	case entry == nil:
	case o.Fault || errors.Is(err, drivers.ErrStuck):
		*upsets = append(*upsets, entry)
	default:
		journal.end(entry)
	}
	return o, v.leave(o, job.Fresh), err
}

// examine makes sure that the device has passed a health kernel that began after since.
func (d *Device) examine(ctx context.Context, since time.Time) error {
	if known, err := d.known(since); known {
		return err
	}
	select {
	case d.examining <- struct{}{}:
		defer func() { <-d.examining }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if known, err := d.known(since); known {
		return err
	}
	began := time.Now()
	symptom := d.symptom(ctx, false)
	if symptom != "" {
		symptom = d.symptom(ctx, true) // an earlier case may have spoilt that worker
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if symptom != "" {
		return d.fallSick("it fails a trivial kernel: " + symptom)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.passed, d.reason, d.relapses = began, "", 0
	return nil
}

// known reports whether the device's health since then is known, and what it is.
func (d *Device) known(since time.Time) (bool, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Now().Before(d.retry) {
		return true, d.sick(d.reason)
	}
	return d.passed.After(since), nil
}

func (d *Device) fallSick(reason string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.passed, d.reason = time.Time{}, reason
	d.retry = time.Now().Add(d.monitor.opts.Retry << min(d.relapses, maxDoublings))
	d.relapses++
	return d.sick(reason)
}

func (d *Device) sick(reason string) error {
	return fmt.Errorf("%s: %w: %s", d.Info().ID, ErrSick, reason)
}

// The health kernel calls no built-in function, since an offline compiler may have none.
var (
	healthKernel = &corpus.Case{
		Source: "kernel void clfuzz_health(global uint *io) { io[0] += 1; io[1] += 1; }\n",
		Tests: []corpus.Test{{
			Kernel: "clfuzz_health",
			Launch: corpus.Launch{Dims: 1, Global: [3]int{1, 1, 1}, Local: [3]int{1, 1, 1}},
			Args:   []corpus.Arg{{Kind: corpus.Buffer, Type: corpus.Type{Scalar: corpus.UInt, Lanes: 1}, Data: []byte{41, 0, 0, 0, 255, 0, 0, 0}}},
		}},
	}
	healthyAnswer = []byte{42, 0, 0, 0, 0, 1, 0, 0}
)

// symptom runs the health kernel, and says what is wrong, if anything.
func (d *Device) symptom(ctx context.Context, fresh bool) string {
	o, err := d.Device.Run(ctx, drivers.Job{Case: healthKernel, Fresh: fresh})
	switch {
	case err != nil:
		return err.Error()
	case o.Status == drivers.Built, o.Status == drivers.Ran && bytes.Equal(o.Buffers[0][0], healthyAnswer):
		return ""
	case o.Status == drivers.Ran:
		return "wrong answer"
	}
	log := strings.TrimSpace(o.Log)
	how := string(o.Status)
	if o.Stage != drivers.StageCompiler {
		how = fmt.Sprintf("its %s %s %s", o.Stage, o.Tool, o.Status)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %.200s", how, cmp.Or(o.Signal, log[strings.LastIndexByte(log, '\n')+1:])), ": ")
}
