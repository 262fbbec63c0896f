package campaign

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

const (
	// lookAgainAfter is how often the store is asked for work that others may have put there.
	lookAgainAfter = 5 * time.Minute
	// sortAgainAfter is the same for waiting wrong answers, of which some may only be paused.
	sortAgainAfter = time.Minute
	// retryAfter is when a bug that is still unreduced is taken up again.
	retryAfter = time.Hour
	// reductionRuns is about how many builds a reduction takes.
	reductionRuns = 50
	// hangReduction is about what reducing a hang takes, since every step that keeps one costs a time-out.
	hangReduction = 5 * time.Minute
	// hangShare is the most of the time that goes to that while there are cases to run.
	hangShare = 0.1
	// While both have work, sorting gets sortingFactor times the time of a family's other chores.
	sortingFactor = 3
)

// nextChore picks work other than fuzzing, for the family that has had the least
// time for it. It is called with the scheduler's lock held.
func (c *Campaign) nextChore(now time.Time, moreCases bool) *task {
	devices := slices.DeleteFunc(slices.Clone(c.devices), func(d *device) bool { return !c.isFree(d, now) })
	slices.SortStableFunc(devices, func(a, b *device) int {
		return cmp.Compare(a.choreClaim(now), b.choreClaim(now))
	})
	for _, d := range devices {
		if t := c.reducingChore(d, now); t != nil {
			return t
		}
	}
	for _, d := range devices {
		if now.After(d.recheckAt) {
			d.recheckAt = now.Add(lookAgainAfter)
			return &task{device: d, activity: "rechecking", run: func(ctx context.Context) error {
				return c.lab.TryUnseen(ctx, c.filer, d.watched)
			}}
		}
	}
	s := &c.sched
	affordable := !moreCases || (s.hangTime+hangReduction).Seconds() <= hangShare*(s.fuzzTime+s.choreTime).Seconds()
	if !affordable || !c.end.IsZero() && c.end.Sub(now) < hangReduction {
		return nil
	}
	for _, d := range devices {
		if t := c.reductionChore(d, now, reducingHang); t != nil {
			s.hangTime += hangReduction
			return t
		}
	}
	return nil
}

// reducingChore favours waiting wrong answers, which nobody knows of until they are reduced, over bugs that have a name already.
func (c *Campaign) reducingChore(d *device, now time.Time) *task {
	if f := d.family; f.sortingTime <= sortingFactor*(f.choreTime-f.sortingTime) {
		if t := c.sortingChore(d, now); t != nil {
			return t
		}
	}
	if t := c.reductionChore(d, now, reducing); t != nil {
		return t
	}
	return c.sortingChore(d, now)
}

// choreClaim is the time that the chores of a device's family will have had
// after one more, over its worth, so that quick and current devices come first.
func (d *device) choreClaim(now time.Time) time.Duration {
	claim := d.family.choreTime + d.packer.limit(reductionRuns)
	for _, d := range d.family.devices {
		for _, t := range d.running {
			if t.activity != fuzzing {
				claim += now.Sub(t.start) + time.Second
			}
		}
	}
	return time.Duration(float64(claim+time.Second) / d.worth())
}

func (c *Campaign) reductionChore(d *device, now time.Time, activity string) *task {
	if c.conf.NoReduce {
		return nil
	}
	for _, bug := range d.family.known() {
		skip := bug.Reduced || now.Before(c.sched.taken[bug.ID]) || c.sched.isPaused(bug.ID, now) || bug.Kind == corpus.CompileError ||
			(bug.Kind == corpus.Hang) != (activity == reducingHang)
		if !skip {
			c.sched.taken[bug.ID] = now.Add(retryAfter)
			return &task{device: d, activity: activity, run: func(ctx context.Context) error { return c.reduceBug(ctx, d.family, bug) }}
		}
	}
	return nil
}

// sortingChore takes up a waiting wrong answer. Most share a cause, so a family
// reduces few at once: each cure that is found sorts others for next to nothing.
func (c *Campaign) sortingChore(d *device, now time.Time) *task {
	f := d.family
	if c.conf.NoReduce || now.Before(f.sortAt) || f.sorters >= c.sorters() {
		return nil
	}
	f.sorters++
	return &task{device: d, activity: reducing, run: func(ctx context.Context) error {
		defer c.sched.locked(func() { f.sorters, f.sortingTime = f.sorters-1, f.sortingTime+time.Since(now) })
		return c.sortNext(ctx, f)
	}}
}

func (c *Campaign) sorters() int { return max(1, c.conf.Lab.Jobs/2) }

// laneFor is the device to repeat a stored hit on: its own build if that is here.
func (f *family) laneFor(hit finding.Finding) *device {
	if i := slices.IndexFunc(f.devices, func(d *device) bool { return d.info.Build == hit.Device.Build }); i >= 0 {
		return f.devices[i]
	}
	return f.devices[0]
}

// repeat runs a stored hit afresh, unless this campaign has just done so. The store may have been merged from
// elsewhere, so the case must read no file and be defined.
func (c *Campaign) repeat(ctx context.Context, d *device, hit finding.Finding) (t diagnose.Trial, ok bool, err error) {
	if t, ok := d.family.recall(hit.ID); ok {
		return t, true, nil
	}
	if sealed := hit.Case != nil && hit.Case.CheckSealed() == nil; !sealed {
		return t, false, nil
	}
	j := diagnose.Judge(ctx, hit.Case, d.info.Target).Judgement
	if j.Verdict != corpus.OK && (j.Verdict != corpus.Invalid || !hit.Case.ExpectBuildFail) {
		return t, false, ctx.Err()
	}
	t = diagnose.Trial{Device: d.watched, Case: hit.Case, Judgement: j, Outcome: hit.Evidence.Outcome}
	t.Result.Verdict, t.Result.Identity = hit.Evidence.Kind, hit.Identity
	if t, err = c.lab.Confirm(ctx, t); err != nil {
		return t, false, deviceError{err}
	}
	return t, t.Result.Verdict == hit.Evidence.Kind, nil
}

func (c *Campaign) reduceBug(ctx context.Context, f *family, bug store.Bug) error {
	if c.conf.Claim != nil && !c.conf.Claim(bug.ID) {
		return nil
	}
	hits, err := c.conf.Store.Hits(ctx, bug.ID, sampledHits)
	if err != nil {
		return err
	}
	for _, hit := range hits {
		if hit.Evidence.Outcome.Fault && !c.conf.ReduceGPUFaults {
			continue
		}
		d := f.laneFor(hit)
		t, ok, err := c.repeat(ctx, d, hit)
		if err != nil {
			return err
		}
		if !ok || t.Result.Verdict != corpus.Hang && !slices.Contains(bug.Signatures, t.Result.Signature) {
			continue
		}
		_, later, err := c.reduce(ctx, d, bug.ID, t, hit)
		if later {
			c.sched.locked(func() { delete(c.sched.taken, bug.ID) })
		}
		return err
	}
	return nil
}

func (c *Campaign) sortNext(ctx context.Context, f *family) error {
	hit, ok, err := c.takeUnsorted(ctx, f)
	if !ok {
		return err
	}
	sorted, err := c.sortHit(ctx, f.laneFor(hit), hit)
	f.taking.Lock()
	defer f.taking.Unlock()
	c.sched.locked(func() {
		// A hit that cannot be sorted stays taken, so that it is not tried for ever.
		if sorted || c.sched.isPaused(hit.ID, time.Now()) {
			delete(f.sorting, hit.ID)
		}
		if sorted {
			f.waiting = max(f.waiting-1, 0)
		}
	})
	return err
}

func (c *Campaign) takeUnsorted(ctx context.Context, f *family) (hit finding.Finding, ok bool, err error) {
	f.taking.Lock()
	defer f.taking.Unlock()
	var taken int
	c.sched.locked(func() { taken, f.sortAt = len(f.sorting)+len(c.sched.paused), time.Now().Add(sortAgainAfter) })
	hits, err := c.conf.Store.Hits(ctx, f.unsortedID(), taken+1)
	if err != nil && !errors.Is(err, store.ErrNoBug) {
		return hit, false, err
	}
	c.sched.locked(func() {
		if i := slices.IndexFunc(hits, func(h finding.Finding) bool { return !f.sorting[h.ID] && !c.sched.isPaused(h.ID, time.Now()) }); i >= 0 {
			hit, ok = hits[i], true
			f.sorting[hit.ID], f.sortAt = true, time.Time{}
		} else {
			f.waiting = 0
		}
	})
	return hit, ok, nil
}

// sortHit moves a waiting wrong answer to its bug, by a known cure or by reducing it.
func (c *Campaign) sortHit(ctx context.Context, d *device, waiting finding.Finding) (sorted bool, err error) {
	t, ok, err := c.repeat(ctx, d, waiting)
	switch {
	case err != nil || !ok && d.info.Build != waiting.Device.Build:
		return false, err
	case !ok:
		return true, c.record.Dismiss(context.WithoutCancel(ctx), waiting.ID)
	}
	cure, err := c.knownCure(ctx, d, t)
	if err != nil {
		return false, err
	}
	f := c.findingOf(t, cure)
	if f.Unsorted() {
		sorted, _, err = c.reduce(ctx, d, waiting.ID, t, waiting)
		return sorted, err
	}
	filed, err := c.filer.File(ctx, f, &waiting)
	if err != nil {
		return false, err
	}
	return true, c.noteFiled(ctx, failure{device: d, features: featuresOf(waiting.Case)}, f, filed)
}
