package campaign

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/clfuzz/clfuzz/internal/campaign/health"
)

const (
	idleWait = 100 * time.Millisecond
	// restAfterError keeps a device that could not be used from being asked again at once.
	restAfterError = 2 * time.Second
	// In the last closingShare of a campaign's time, but for no longer than longestClosing, chores come first.
	closingShare   = 0.25
	longestClosing = time.Minute
)

// A task is a stretch of one worker's time on one device.
type task struct {
	device *device
	// activity is "fuzzing", or the kind of chore.
	activity string
	start    time.Time
	run      func(ctx context.Context) error
}

const (
	fuzzing      = "fuzzing"
	reducing     = "reducing"
	reducingHang = "reducing a hang"
)

// The scheduler shares the workers' time: between fuzzing and chores, and among
// devices by their shares. A task is charged while it runs, so a slow device
// loses its turn at once and cannot gather all the workers.
type scheduler struct {
	mu                  sync.Mutex
	fuzzTime, choreTime time.Duration
	// exemptTime is the part of choreTime that the allowance does not cover. It went into new bugs,
	// or into the first look at a failure, of which there may be enough to use up any allowance.
	exemptTime time.Duration
	// hangTime is what has been set aside for reducing hangs.
	hangTime time.Duration
	// pending counts the tasks under way and the hangs that wait: any may bring more work.
	pending int
	// taken holds the bugs whose reduction has been begun, and when it may be begun again.
	taken map[string]time.Time
	// paused is by the id of a bug, or of a waiting hit.
	paused map[string]pause
}

// A deviceError means that a device could not be used. It blames nobody, and does not end the campaign.
type deviceError struct{ error }

func (e deviceError) Unwrap() error { return e.error }

func (c *Campaign) work(ctx context.Context) error {
	for ctx.Err() == nil {
		t, finished := c.nextTask()
		switch {
		case finished:
			return nil
		case t == nil:
			select {
			case <-ctx.Done():
			case <-time.After(idleWait):
			}
			continue
		}
		err := t.run(ctx)
		c.sched.finish(t, err)
		c.conf.Log.Info(t.activity, "device", t.device.info.ID, "took", time.Since(t.start), "error", err)
		if err := fatal(ctx, err); err != nil {
			return err
		}
	}
	return nil
}

// fatal returns err if it must end the campaign.
func fatal(ctx context.Context, err error) error {
	if errors.As(err, &deviceError{}) || ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

func (c *Campaign) nextTask() (t *task, finished bool) {
	s := &c.sched
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	d, more := c.nextDevice(now)
	if d == nil || c.choresDue(now) {
		t = c.nextChore(now, more)
	}
	if t == nil && d != nil {
		t = c.nextBatch(d)
	}
	if t == nil {
		return nil, !more && s.pending == 0
	}
	t.start = now
	t.device.running = append(t.device.running, t)
	s.pending++
	return t, false
}

// nextDevice picks the free device that is owed the most time, and says whether any has cases left.
func (c *Campaign) nextDevice(now time.Time) (best *device, more bool) {
	var least time.Duration
	for _, d := range c.devices {
		// A fixed campaign does not wait for a sick device, and no campaign for one that returns too late.
		if state := d.watched.State(); d.exhausted || state.Sick && (c.conf.Cases != 0 || !c.end.IsZero() && state.Retry.After(c.end)) {
			continue
		}
		more = true
		spent := d.spent
		for _, t := range d.running {
			spent += time.Duration(float64(now.Sub(t.start)+idleWait) / d.share())
		}
		if c.isFree(d, now) && (best == nil || spent < least) {
			best, least = d, spent
		}
	}
	// A device that was set aside does not come back with all that time to claim.
	for _, d := range c.devices {
		if best != nil && d.watched.State().Sick {
			d.spent = max(d.spent, best.spent)
		}
	}
	return best, more
}

func (c *Campaign) isFree(d *device, now time.Time) bool {
	limit := d.watched.Workers()
	return c.faultsInHand(d, now) > 0 && !d.watched.State().Sick && !now.Before(d.restUntil) && (limit == 0 || len(d.running) < limit)
}

func (c *Campaign) choresDue(now time.Time) bool {
	fuzzTime, choreTime := c.sched.fuzzTime, c.sched.choreTime
	busy := 0
	for _, d := range c.devices {
		for _, t := range d.running {
			switch t.activity {
			case fuzzing:
				fuzzTime += now.Sub(t.start)
			case reducingHang: // it must not hold up the other chores
			default:
				choreTime += now.Sub(t.start)
				busy++
			}
		}
	}
	if !c.end.IsZero() && c.end.Sub(now).Seconds() < min(closingShare*c.end.Sub(c.tally.start).Seconds(), longestClosing.Seconds()) {
		return true
	}
	oneLeftToFuzz := busy < max(c.conf.Lab.Jobs-1, 1)
	total, known := (fuzzTime + choreTime).Seconds(), choreTime-c.sched.exemptTime
	return oneLeftToFuzz && choreTime.Seconds() <= firstChoreShare*total && known.Seconds() <= choreShare(now.Sub(c.tally.start))*total
}

func (s *scheduler) finish(t *task, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d, took := t.device, time.Since(t.start)
	d.running = slices.DeleteFunc(d.running, func(other *task) bool { return other == t })
	s.pending--
	if t.activity == fuzzing {
		s.fuzzTime += took
		d.sweep.spend(took)
		d.spent += time.Duration(float64(took) / d.share())
	} else {
		s.choreTime += took
		d.family.choreTime += took
	}
	if errors.As(err, &deviceError{}) && !errors.Is(err, health.ErrSuspect) {
		d.restUntil = time.Now().Add(restAfterError)
	}
}

func (s *scheduler) activity(d *device) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(d.running) == 0 {
		return ""
	}
	return d.running[0].activity
}

// locked runs a change to what the scheduler's lock guards.
func (s *scheduler) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}
