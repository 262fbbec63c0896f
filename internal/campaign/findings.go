package campaign

import (
	"context"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/internal/workaround"
	"github.com/clfuzz/clfuzz/triage"
)

const (
	// waitingHangs bounds the time-outs that wait for their full minute. Further ones go unjudged.
	waitingHangs = 2
	// One in auditEvery of the wrong answers that a known cure mends is reduced all the same.
	auditEvery = 50
)

// A suspicion is a failure that has not been confirmed.
type suspicion struct {
	lane     *lane
	trial    diagnose.Trial
	features []generator.Feature
	// cure is the known one that mends a wrong answer, if any does.
	cure string
}

// suspect deals with a failure, and returns the verdict that its run counts under.
func (c *Campaign) suspect(ctx context.Context, s suspicion) (corpus.Verdict, error) {
	l, t := s.lane, &s.trial
	// The case may be a pack or a rewrite, which the reference has yet to see.
	t.Judgement = diagnose.Judge(ctx, t.Case, l.info.Target).Judgement
	if t.Result = c.lab.Triage.Judge(t.Run()); !t.Failed() {
		return t.Result.Verdict, ctx.Err()
	}
	if t.Result.Suppressed {
		return t.Result.Verdict, nil
	}
	if t.Result.Verdict == corpus.WrongCode {
		var err error
		if s.cure, err = c.knownCure(ctx, l, *t); err != nil {
			return "", err
		}
	}
	bugID, sampled := l.family.sampled(c.hitOf(*t, s.cure).Identity.Signature, l)
	switch {
	case t.Result.Verdict == corpus.Hang:
		if !sampled {
			c.queueHang(s)
		}
		return corpus.Unsupported, nil
	case sampled:
		c.countHit(l, bugID)
		return t.Result.Verdict, nil
	}
	return c.confirm(ctx, s)
}

func (c *Campaign) countHit(l *lane, bugID string) {
	c.record.CountHits(bugID, l.info, 1)
	l.failures.Add(1)
}

func (c *Campaign) queueHang(s suspicion) {
	c.sched.locked(func() {
		select {
		case c.hangs <- s:
			c.sched.pending++
		default:
		}
	})
}

// confirmHangs runs beside the workers, so that a minute's wait stalls none of them.
func (c *Campaign) confirmHangs(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case s := <-c.hangs:
			start := time.Now()
			verdict, err := c.confirm(ctx, s)
			c.conf.Log.Info("confirming", "device", s.lane.info.ID, "took", time.Since(start), "verdict", verdict, "error", err)
			if err == nil {
				c.countRun(s.lane, verdict)
			}
			c.sched.locked(func() { c.sched.pending-- })
			if err := fatal(ctx, err); err != nil {
				return err
			}
		}
	}
}

// confirm repeats a failure afresh, and stores it if it comes back.
func (c *Campaign) confirm(ctx context.Context, s suspicion) (corpus.Verdict, error) {
	l := s.lane
	t, err := c.lab.Confirm(ctx, s.trial)
	if err != nil {
		return "", deviceError{err}
	}
	if !t.Failed() || t.Result.Suppressed {
		return t.Result.Verdict, nil
	}
	if hardware, err := c.blamesHardware(ctx, l, t); hardware || err != nil {
		return corpus.Unsupported, err
	}
	if t.Judgement.Verdict == corpus.OK {
		t.Case = t.Case.Clone()
		reference.FillWant(t.Case, t.Judgement)
	}
	hit := c.hitOf(t, s.cure)
	if bugID, sampled := l.family.sampled(hit.Identity.Signature, l); sampled {
		c.countHit(l, bugID)
		return t.Result.Verdict, nil
	}
	recorded, err := c.record.Record(context.WithoutCancel(ctx), hit)
	if err != nil {
		return "", err
	}
	l.failures.Add(1)
	return t.Result.Verdict, c.noteHit(ctx, s, hit, recorded)
}

// noteHit learns from a hit that has been stored, and announces it if it is new.
func (c *Campaign) noteHit(ctx context.Context, s suspicion, hit store.Hit, recorded store.Recorded) error {
	l := s.lane
	if hit.Identity.Signature == triage.Unsorted {
		c.sched.locked(func() {
			if l.family.sortAt = (time.Time{}); !c.conf.NoReduce {
				l.family.waiting = min(l.family.waiting+1, maxBacklog)
			}
		})
		return nil
	}
	l.family.hit(recorded.Bug, l)
	if !recorded.New {
		return nil
	}
	l.family.reward()
	l.family.steering.reward(s.features)
	c.announce(Event{BugID: recorded.Bug, Title: hit.Identity.Title, Device: l.info.ID, Kind: hit.Evidence.Kind, New: true})
	return l.family.refresh(context.WithoutCancel(ctx), c.conf.Store)
}

// blamesHardware reports whether an identical card passes what this one fails.
func (c *Campaign) blamesHardware(ctx context.Context, l *lane, t diagnose.Trial) (bool, error) {
	twin := l.twin()
	if twin == nil || t.Outcome.Phase != drivers.PhaseRun && t.Outcome.Status != drivers.Ran {
		return false, nil
	}
	t.Device = twin.device
	there, err := c.lab.Confirm(ctx, t)
	if err != nil {
		return false, deviceError{err}
	}
	if there.Result.Verdict != corpus.OK {
		return false, nil
	}
	reason := "fails a case that " + twin.info.ID + ", an identical card, passes"
	l.suspect.Store(&reason)
	return true, nil
}

// hitOf is a failure as a hit. A wrong answer with no cure is unsorted.
func (c *Campaign) hitOf(t diagnose.Trial, cure string) store.Hit {
	hit := t.Hit()
	if cure != "" && t.Result.Verdict == corpus.WrongCode {
		hit.Evidence.Cure = cure
		hit.Identity = c.lab.Triage.Sign(hit.Evidence)
	}
	return hit
}

// knownCure returns the cure of the known bug that a wrong answer is a hit of, or "".
func (c *Campaign) knownCure(ctx context.Context, l *lane, t diagnose.Trial) (string, error) {
	cures := l.family.cures()
	if len(cures) == 0 || audited(t.Case) {
		return "", nil
	}
	cures = slices.Sorted(maps.Keys(workaround.ApplyEach(t.Case, l.info.Target, cures)))
	// Halve the set of cures that mends the case until one is left.
	for span := len(cures); len(cures) > 0; span = (len(cures) + 1) / 2 {
		variant, _ := workaround.Apply(t.Case, l.info.Target, cures[:span]...)
		cured, err := c.lab.Try(ctx, l.device, variant)
		switch {
		case err != nil:
			return "", deviceError{err}
		case cured.Outcome.Fault:
			l.noteFault(t.Case, featuresOf(t.Case))
			return "", nil
		case cured.Result.Verdict != corpus.OK:
			cures = cures[span:]
		case span > 1:
			cures = cures[:span]
		default:
			return cures[0], nil
		}
	}
	return "", nil
}

// audited reports whether a wrong answer is to be reduced even if a known cure mends it.
func audited(c *corpus.Case) bool { return crc32.ChecksumIEEE([]byte(c.Hash()))%auditEvery == 0 }
