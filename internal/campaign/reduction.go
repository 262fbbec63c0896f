package campaign

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/finding"
)

const (
	// firstTurn is ample for most reductions. One that needs more is paused, so
	// that it holds up no other, for pauseFactor times its turn. Its next turn is twice as long.
	firstTurn   = 25 * time.Second
	pauseFactor = 8
	// choreFaults is how often one reduction may fault a GPU.
	choreFaults = 2
)

// A pause is a reduction that has used up its turn.
type pause struct {
	best        *corpus.Case
	turn, spent time.Duration
	until       time.Time
}

// isPaused is called with the scheduler's lock held.
func (s *scheduler) isPaused(id string, now time.Time) bool { return now.Before(s.paused[id].until) }

// reduce gives a confirmed failure, which repeats a stored hit, a turn at being
// diagnosed. id is that of the hit's bug or, if the hit is unsorted, its own.
// Unless the failure has been filed, later says whether it will get another turn.
func (c *Campaign) reduce(ctx context.Context, d *device, id string, t diagnose.Trial, stored finding.Finding) (filed, later bool, err error) {
	limited, lab := ctx, c.lab
	if d.info.GPU && !c.conf.ReduceGPUFaults {
		var stop context.CancelFunc
		limited, lab, stop = c.lab.WithFaultLimit(ctx, choreFaults)
		defer stop()
	}
	var p pause
	c.sched.locked(func() { p = c.sched.paused[id]; delete(c.sched.paused, id) })
	p.turn = max(2*p.turn, c.firstTurn)
	limit, last := c.turnLimit(p, t)
	var strays []diagnose.Trial
	start := time.Now()
	diagnosis, err := lab.Diagnose(limited, t, diagnose.Options{
		Filer: c.filer, Stored: &stored, Hurried: true, ReduceFor: max(limit, 1), Resume: p.best,
		Stray: func(s diagnose.Trial) { strays = append(strays, s) },
	})
	if errors.As(err, &diagnose.StoreError{}) {
		return false, false, err
	} else if err != nil {
		return false, false, deviceError{err}
	}
	if !diagnosis.Failed() && stored.Unsorted() {
		return true, false, c.record.Dismiss(context.WithoutCancel(ctx), stored.ID)
	}
	c.sched.locked(func() {
		switch {
		case !stored.Unsorted():
			c.sched.exemptTime += time.Since(start)
		case diagnosis.Filed.New:
			c.sched.exemptTime += p.spent + time.Since(start)
		}
	})
	if filed = diagnosis.Filed != (diagnose.Filed{}); filed {
		features := featuresOf(t.Case)
		c.conf.Log.Info("reduced", "device", d.info.ID, "bug", diagnosis.Filed.Bug, "new", diagnosis.Filed.New, "title", diagnosis.Filed.Title,
			"tests", diagnosis.Tests, "variant", t.Case.Variant, "features", features, "relative", t.Case.Notes["choices"] != "", "pieces", t.Case.Notes["pieces"], "kernel", diagnosis.Case.Body())
		if t.Result.Verdict == corpus.WrongCode {
			d.family.learnPattern(sharedFeeds(t.Case, diagnosis.Case, d.info.Target))
		}
		err = c.noteFiled(ctx, failure{device: d, features: features}, diagnosis.Finding, diagnosis.Filed)
	}
	if err == nil {
		err = c.noteStrays(ctx, d, strays)
	}
	if limited.Err() != nil && ctx.Err() == nil {
		d.noteFault(t.Case, featuresOf(t.Case))
	}
	if err != nil || limited.Err() != nil || diagnosis.Reduced || last {
		return filed, false, err
	}
	p.best, p.spent, p.until = diagnosis.Case, p.spent+p.turn, time.Now().Add(pauseFactor*p.turn)
	c.sched.locked(func() { c.sched.paused[id] = p })
	return false, true, nil
}

// turnLimit bounds a reduction's turn, and says whether it is the last.
func (c *Campaign) turnLimit(p pause, t diagnose.Trial) (limit time.Duration, last bool) {
	left := 365 * 24 * time.Hour
	if c.conf.ReduceFor > 0 {
		left = c.conf.ReduceFor - p.spent
	}
	// A fixed campaign waits for its reductions, and a hang has had time set aside.
	if c.conf.Cases != 0 || t.Result.Verdict == corpus.Hang || left <= p.turn {
		return left, true
	}
	return p.turn, false
}

func (c *Campaign) noteStrays(ctx context.Context, d *device, strays []diagnose.Trial) error {
	for _, stray := range strays {
		if stray.Judgement.Verdict == corpus.OK {
			if _, err := c.handleFailure(ctx, failure{device: d, trial: stray}); err != nil {
				return err
			}
		}
	}
	return nil
}

// sharedFeeds lists the pairs of a reduced case that its original had too. The others are the reducer's work.
func sharedFeeds(original, reduced *corpus.Case, t corpus.Target) []generator.Feed {
	before := pairsAmong(generator.FeedsOf(original, t))
	return slices.DeleteFunc(pairsAmong(generator.FeedsOf(reduced, t)), func(pair generator.Feed) bool { return !slices.Contains(before, pair) })
}

// featuresOf lists those of a generated case, and none for any other.
func featuresOf(c *corpus.Case) []generator.Feature {
	made, err := generator.Again(c.Notes)
	if err != nil {
		return nil
	}
	return made.Features
}
