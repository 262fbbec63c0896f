package campaign

import (
	"context"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/workaround"
)

const (
	// waitingHangs bounds the time-outs that wait for their full minute. Further ones go unjudged.
	waitingHangs = 2
	// One in auditEvery of the wrong answers that a known cure mends is reduced all the same.
	auditEvery = 50
)

// A failure is a failure that has not been confirmed.
type failure struct {
	device   *device
	trial    diagnose.Trial
	features []generator.Feature
	feeds    []generator.Feed
	// cure is the known one that mends a wrong answer, if any does.
	cure string
}

// handleFailure returns the verdict that its run counts under.
func (c *Campaign) handleFailure(ctx context.Context, s failure) (corpus.Verdict, error) {
	d, t := s.device, &s.trial
	// The case may be a pack or a rewrite, which the reference has yet to see.
	t.Judgement = diagnose.Judge(ctx, t.Case, d.info.Target).Judgement
	if t.Result = c.lab.Triage.Judge(t.Run()); !t.Failed() {
		return t.Result.Verdict, ctx.Err()
	}
	if t.Result.Verdict == corpus.WrongCode {
		if c.isSurplus(s) {
			d.failures.Add(1)
			return t.Result.Verdict, nil
		}
		var err error
		if s.cure, err = c.knownCure(ctx, d, *t); err != nil {
			return "", err
		}
	}
	f := c.findingOf(*t, s.cure)
	bugID, sampled := d.family.sampled(f.Identity.Signature, d)
	switch {
	case c.filer.Suppresses(f):
		return t.Result.Verdict, nil
	case t.Result.Verdict == corpus.Hang:
		if !sampled {
			c.queueHang(s)
		}
		return corpus.Unsupported, nil
	case sampled:
		c.countHit(d, bugID)
		return t.Result.Verdict, nil
	}
	return c.confirm(ctx, s)
}

// isSurplus reports whether a wrong answer is not worth confirming and sorting, since
// enough others wait: a few if it resembles a known bug, and otherwise a great many.
func (c *Campaign) isSurplus(s failure) bool {
	var waiting int
	c.sched.locked(func() { waiting = s.device.family.waiting })
	if c.conf.Cases != 0 || waiting < c.sorters() {
		return false
	}
	return waiting >= maxBacklog || s.device.coverage.resemblesKnown(s.feeds)
}

func (c *Campaign) countHit(d *device, bugID string) {
	d.family.hit(bugID, d)
	c.record.CountHits(bugID, d.info, 1)
	d.failures.Add(1)
}

func (c *Campaign) queueHang(s failure) {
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
			c.conf.Log.Info("confirming", "device", s.device.info.ID, "took", time.Since(start), "verdict", verdict, "error", err)
			if err == nil {
				c.countRun(s.device, verdict)
			}
			c.sched.locked(func() { c.sched.pending-- })
			if err := fatal(ctx, err); err != nil {
				return err
			}
		}
	}
}

// confirm repeats a failure, and stores it if it comes back.
func (c *Campaign) confirm(ctx context.Context, s failure) (corpus.Verdict, error) {
	d, confirm := s.device, c.lab.Confirm
	if s.trial.Result.Verdict == corpus.WrongCode && s.cure == "" && !c.conf.NoReduce {
		confirm = c.lab.ConfirmWarm // it will count as no bug until it has been reduced
	}
	t, err := confirm(ctx, s.trial)
	if err != nil {
		return "", deviceError{err}
	}
	if !t.Failed() {
		return t.Result.Verdict, nil
	}
	if hardware, err := c.blamesHardware(ctx, d, t); hardware || err != nil {
		return corpus.Unsupported, err
	}
	f := c.findingOf(t, s.cure)
	if bugID, sampled := d.family.sampled(f.Identity.Signature, d); sampled {
		c.countHit(d, bugID)
		return t.Result.Verdict, nil
	}
	filed, err := c.filer.File(ctx, f, nil)
	if err != nil {
		return "", err
	}
	if !filed.Suppressed {
		d.failures.Add(1)
		d.family.remember(filed.Hit, t)
	}
	return t.Result.Verdict, c.noteFiled(ctx, s, f, filed)
}

// noteFiled learns from a finding that has been filed, and announces what is new.
func (c *Campaign) noteFiled(ctx context.Context, s failure, f finding.Finding, filed diagnose.Filed) error {
	d := s.device
	if filed.Suppressed {
		d.family.noteSuppressed(f)
		return nil
	}
	if f.Unsorted() {
		c.sched.locked(func() {
			if d.family.sortAt = (time.Time{}); !c.conf.NoReduce {
				d.family.waiting = min(d.family.waiting+1, maxBacklog)
			}
		})
		return nil
	}
	d.family.hit(filed.Bug, d)
	if filed.New {
		if f.OptIn() == "" { // an opt-in back end has bugs enough to take all the time
			d.family.reward()
			d.family.variants.reward(choicesOf(d.info, f.Case.Variant))
		}
		d.family.steering.reward(s.features)
		c.announce(Event{BugID: filed.Bug, Title: filed.Title, Device: d.info.ID, Kind: f.Kind(), New: true})
	}
	if filed.Reproducer {
		lines := strings.Count(strings.TrimSpace(f.Case.Body()), "\n") + 1
		c.announce(Event{BugID: filed.Bug, Title: filed.Title, Device: d.info.ID, Kind: f.Kind(), Lines: lines})
	}
	if !filed.New && !f.Reduced {
		return nil
	}
	return d.family.refresh(context.WithoutCancel(ctx), c.conf.Store)
}

// blamesHardware reports whether an identical card passes what this one fails.
func (c *Campaign) blamesHardware(ctx context.Context, d *device, t diagnose.Trial) (bool, error) {
	twin := d.twin()
	if twin == nil || t.Outcome.Phase != drivers.PhaseRun && t.Outcome.Status != drivers.Ran {
		return false, nil
	}
	t.Device = twin.watched
	there, err := c.lab.Confirm(ctx, t)
	if err != nil {
		return false, deviceError{err}
	}
	if there.Result.Verdict != corpus.OK {
		return false, nil
	}
	reason := "fails a case that " + twin.info.ID + ", an identical card, passes"
	d.hardwareFault.Store(&reason)
	return true, nil
}

// findingOf names a wrong answer by a known cure. With none, it is unsorted.
func (c *Campaign) findingOf(t diagnose.Trial, cure string) finding.Finding {
	f := t.Finding()
	if cure != "" && f.Kind() == corpus.WrongCode {
		f.Evidence.Cure = cure
		f.Identity = c.lab.Triage.Sign(f.Evidence)
	}
	return f
}

// knownCure returns the cure of the known bug that a wrong answer is a hit of, or "".
func (c *Campaign) knownCure(ctx context.Context, d *device, t diagnose.Trial) (string, error) {
	// A case of the sweep calls one function, so reducing it could only lead to that function's bug.
	if t.Case.Notes["sweep"] != "" {
		cure := workaround.Identity(t.Case, d.info.Target, nil).Key
		if bugID, _ := d.family.sampled(c.findingOf(t, cure).Identity.Signature, d); bugID != "" {
			return cure, nil
		}
	}
	cures := d.family.cures()
	if len(cures) == 0 || audited(t.Case) {
		return "", nil
	}
	cures = slices.Sorted(maps.Keys(workaround.ApplyEach(t.Case, d.info.Target, cures)))
	// Halve the set of cures that mends the case until one is left.
	for span := len(cures); len(cures) > 0; span = (len(cures) + 1) / 2 {
		variant, _ := workaround.Apply(t.Case, d.info.Target, cures[:span]...)
		cured, err := c.lab.Try(ctx, d.watched, variant)
		switch {
		case err != nil:
			return "", deviceError{err}
		case cured.Outcome.Fault:
			d.noteFault(t.Case, featuresOf(t.Case))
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
