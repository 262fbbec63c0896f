package proc

import (
	"strings"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/drivers"
)

func TestOwnTime(t *testing.T) {
	for _, tt := range []struct {
		name           string
		cpu            time.Duration // in each sample
		runnable, held bool
		sharers        int
		status         drivers.Status
		after          time.Duration
	}{
		{"spinning", sampleEvery, true, false, 1, drivers.TimedOut, 10 * time.Second},
		{"spinning on eight cores", 8 * sampleEvery, true, false, 1, drivers.TimedOut, 10 * time.Second},
		{"spinning on a tenth of a core", sampleEvery / 10, true, false, 1, drivers.TimedOut, 100 * time.Second},
		{"never given a core", 0, true, false, 1, drivers.Limited, 500 * time.Second},
		{"deadlocked", 0, false, false, 1, drivers.TimedOut, 10 * time.Second},
		{"one of four on a GPU", 0, false, false, 4, drivers.TimedOut, 40 * time.Second},
		{"stopped", 0, false, true, 1, drivers.Limited, 10 * time.Second},
	} {
		w := Watch{limits: Limits{Time: 10 * time.Second}, Sharers: func() int { return tt.sharers }}
		for cpu := time.Duration(0); w.overrun() == nil; cpu += tt.cpu {
			w.count(sample{cpu: cpu, runnable: tt.runnable, held: tt.held, threads: map[thread]time.Duration{}}, sampleEvery)
		}
		if got := w.overrun().Status; got != tt.status || w.wall != tt.after {
			t.Errorf("%s: %s after %v, want %s after %v", tt.name, got, w.wall, tt.status, tt.after)
		}
	}
}

func TestPace(t *testing.T) {
	for _, tt := range []struct {
		pace             *Pace
		seen, now, later time.Duration
	}{
		{QuickPace(), 3 * time.Second, 30 * time.Second, 10 * time.Second},
		{QuickPace(), 50 * time.Second, time.Minute, 10 * time.Second},
		{OpenPace(), 20 * time.Minute, 200 * time.Minute, 200 * time.Minute},
	} {
		tt.pace.Observe(drivers.Built, tt.seen)
		tt.pace.Observe(drivers.TimedOut, time.Hour)
		now := tt.pace.Limit(0)
		for range 1000 {
			tt.pace.Observe(drivers.Refused, time.Millisecond)
		}
		if later := tt.pace.Limit(0); now != tt.now || later != tt.later {
			t.Errorf("after a job of %v: limit %v and later %v, want %v and %v", tt.seen, now, later, tt.now, tt.later)
		}
	}
}

func TestClip(t *testing.T) {
	if whole := strings.Repeat("x", 2*keep); Clip(whole) != whole {
		t.Error("a log that fits was changed")
	}
	head, tail := strings.Repeat("h", keep), strings.Repeat("t", keep)
	if got := Clip(head + "12345" + tail); got != head+"\n[5 bytes left out]\n"+tail {
		t.Errorf("the middle is %q", strings.Trim(got, "ht"))
	}
}
