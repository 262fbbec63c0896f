package campaign

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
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

// reduce shrinks and describes a confirmed failure, which is of the bug or the
// waiting hit id. The dossier is nil if that was given up, or is to go on later,
// and lacks what only a report needs if the bug has been reduced before.
func (c *Campaign) reduce(ctx context.Context, l *lane, id string, t diagnose.Trial) (d *diagnose.Dossier, later bool, err error) {
	spared, lab := ctx, c.lab
	if l.info.GPU && !c.conf.ReduceGPUFaults {
		var stop context.CancelFunc
		spared, lab, stop = c.lab.Sparing(ctx, choreFaults)
		defer stop()
	}
	var p pause
	c.sched.locked(func() { p = c.sched.paused[id]; delete(c.sched.paused, id) })
	p.turn = max(2*p.turn, firstTurn)
	limit, last := c.turnLimit(p, t)
	bounded, cancel := context.WithTimeout(spared, limit)
	defer cancel()
	var strays []diagnose.Trial
	r, err := lab.Reduce(bounded, t, diagnose.ReduceOptions{From: p.best, Stray: func(s diagnose.Trial) { strays = append(strays, s) }})
	if err == nil && r.Finished {
		d, err = lab.Identify(spared, t, r)
	}
	if d != nil && !l.family.hasReduced(d.Identity.Signature) {
		lab.Complete(spared, d)
	}
	if err != nil {
		return nil, false, deviceError{err}
	}
	if err := c.noteStrays(ctx, l, strays); err != nil {
		return nil, false, err
	}
	switch {
	case spared.Err() != nil:
		if ctx.Err() == nil {
			l.noteFault(t.Case, featuresOf(t.Case))
		}
		return nil, false, nil
	case d != nil || last:
		return d, false, nil
	}
	p.best, p.spent, p.until = r.Case, p.spent+p.turn, time.Now().Add(pauseFactor*p.turn)
	c.sched.locked(func() { c.sched.paused[id] = p })
	return nil, true, nil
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

func (c *Campaign) noteStrays(ctx context.Context, l *lane, strays []diagnose.Trial) error {
	for _, stray := range strays {
		if stray.Judgement.Verdict == corpus.OK {
			if _, err := c.suspect(ctx, suspicion{lane: l, trial: stray}); err != nil {
				return err
			}
		}
	}
	return nil
}

// featuresOf lists those of a generated case, and none for any other.
func featuresOf(c *corpus.Case) []generator.Feature {
	made, err := generator.Again(c.Notes)
	if err != nil {
		return nil
	}
	return made.Features
}

func (c *Campaign) attach(ctx context.Context, l *lane, d *diagnose.Dossier, bugID string) error {
	keep := context.WithoutCancel(ctx)
	if err := l.family.refresh(keep, c.conf.Store); err != nil {
		return err
	}
	if slices.ContainsFunc(l.family.known(), func(b store.Bug) bool { return b.ID == bugID && b.Reduced }) {
		return nil
	}
	if err := d.Attach(keep, c.conf.Store, bugID); err != nil {
		return err
	}
	lines := strings.Count(strings.TrimSpace(d.Case.Body()), "\n") + 1
	c.announce(Event{BugID: bugID, Title: d.Identity.Title, Device: l.info.ID, Kind: d.Result.Verdict, Lines: lines})
	return l.family.refresh(keep, c.conf.Store)
}
