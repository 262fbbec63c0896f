package campaign

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/campaign/health"
	"github.com/clfuzz/clfuzz/internal/diagnose"
)

func TestChoresGiveWayAsACampaignGoesOn(t *testing.T) {
	for _, test := range []struct {
		elapsed, news time.Duration
		due           bool
	}{{time.Minute, 0, true}, {30 * time.Minute, 0, true}, {2 * time.Hour, 0, false}, {2 * time.Hour, 5 * time.Minute, true}} {
		c, now := &Campaign{conf: Config{Lab: &diagnose.Lab{Jobs: 4}}}, time.Now()
		c.tally.start = now.Add(-test.elapsed)
		c.sched.choreTime, c.sched.fuzzTime, c.sched.exemptTime = test.elapsed/10, test.elapsed/10*9, test.news
		if c.choresDue(now) != test.due {
			t.Errorf("after %v with a tenth for chores, more are due: %v", test.elapsed, !test.due)
		}
	}
}

func TestManyFailuresDoNotStopTheReductions(t *testing.T) {
	c := openCampaign(t, crowdShy{})
	made, err := generator.Generate(1, generator.Options{})
	if err != nil {
		t.Fatal(err)
	}
	b := &batch{campaign: c, device: c.devices[0]}
	if _, err := b.handleFailure(t.Context(), failure{trial: diagnose.Trial{Device: b.device.watched, Case: made.Case}}); err != nil {
		t.Fatal(err)
	}
	// Let a fifth of a night go the same way.
	now, s := time.Now(), &c.sched
	exempt := s.exemptTime.Seconds() / s.choreTime.Seconds()
	s.fuzzTime, s.choreTime = 384*time.Minute, 96*time.Minute
	s.exemptTime = time.Duration(exempt * float64(s.choreTime))
	if c.tally.start, c.end = now.Add(-8*time.Hour), (time.Time{}); !c.choresDue(now) {
		t.Error("nothing has been reduced, and no chore is due")
	}
}

// A brittle card faults on every case but the health kernel.
type brittle struct{}

func (brittle) Info() drivers.Info { return drivers.Info{ID: "gpu", Instance: "host/0", GPU: true} }

func (brittle) Run(_ context.Context, job drivers.Job) (drivers.Outcome, error) {
	if strings.Contains(job.Case.Source, "clfuzz_health") {
		return drivers.Outcome{Status: drivers.Ran, Buffers: [][][]byte{{{42, 0, 0, 0, 0, 1, 0, 0}}}}, nil
	}
	return drivers.Outcome{Status: drivers.Refused, Fault: true}, nil
}

func TestACardsFaultsLastTheNight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		monitor, err := health.Open(health.Options{Dir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		defer monitor.Close()
		d := newDevice(monitor.Watch(brittle{}), newFamily("gpu"))
		c := &Campaign{end: time.Now().Add(8 * time.Hour)}
		c.tally.start = time.Now()
		if c.newBatch(d).careful {
			t.Error("a card that has not faulted is spared")
		}
		var last time.Time
		for ; time.Now().Before(c.end); time.Sleep(time.Minute) {
			if c.isFree(d, time.Now()) {
				if _, err := d.watched.Run(t.Context(), drivers.Job{Case: &corpus.Case{}}); err != nil {
					t.Fatal(err)
				}
				last = time.Now()
			}
		}
		if faults := d.watched.State().Faults; c.end.Sub(last) > 30*time.Minute || faults > 50 || !c.newBatch(d).careful {
			t.Errorf("the last of %d faults came %v before the end", faults, c.end.Sub(last))
		}
	})
}
