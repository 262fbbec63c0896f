package proc

import (
	"sync"
	"time"

	"github.com/clfuzz/clfuzz/drivers"
)

// A Pace derives a compiler's time limit from how long its jobs have taken.
type Pace struct {
	first, most time.Duration
	forgets     bool // a slow job, little by little

	mu       sync.Mutex
	measured bool
	peak     time.Duration
}

// QuickPace suits a compiler that takes seconds at most.
func QuickPace() *Pace { return &Pace{first: 20 * time.Second, most: time.Minute, forgets: true} }

// OpenPace suits a command of which nothing is known: its first run sets the scale.
func OpenPace() *Pace { return &Pace{first: 12 * time.Hour, most: 48 * time.Hour} }

// Limit is the time for the next job: asked, unless that is zero.
func (p *Pace) Limit(asked time.Duration) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case asked > 0:
		return asked
	case !p.measured:
		return p.first
	}
	return min(max(10*p.peak, 10*time.Second), p.most)
}

// Observe notes the own time of a job, if it ended by itself.
func (p *Pace) Observe(status drivers.Status, own time.Duration) {
	if status == drivers.TimedOut || status == drivers.Limited {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.forgets {
		p.peak -= p.peak / 64
	}
	p.measured, p.peak = true, max(own, p.peak)
}
