package campaign

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

const (
	// sweepPack is how many cases of the sweep share a build.
	sweepPack = 16
	// sweepShare is the most of a device's time that the sweep takes while it lasts.
	sweepShare = 1.0 / 3
)

// A sweep is one build's way through the special cases of its library. The store
// remembers how far it has come, so that each build is swept once.
type sweep struct {
	// length leaves out the vectors for a GPU, which takes a vector apart into scalars.
	length int

	mu sync.Mutex
	// done counts the cases that have been run, and saved is what the store knows of that.
	done, saved int
	running     bool
	// took is the time that it has had, and total is that of all the device's batches.
	took, total time.Duration
}

func (d *device) sweepCursor() string {
	return fmt.Sprintf("sweep %d of %s %s %s", generator.Version, d.info.Family, d.info.Build, d.info.Name)
}

// syncSweep brings the campaign and the store to the further of their two places.
func (d *device) syncSweep(ctx context.Context, st *store.Store) error {
	s := &d.sweep
	s.mu.Lock()
	done := s.done
	s.mu.Unlock()
	if done > s.saved {
		err := st.SetCursor(ctx, d.sweepCursor(), int64(done))
		if err == nil {
			s.saved = done
		}
		return err
	}
	stored, err := st.Cursor(ctx, d.sweepCursor())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done, s.saved = max(s.done, int(stored)), int(stored)
	return err
}

// begin returns the first case of the next pack, if one is due.
func (s *sweep) begin() (first int, due bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if due = !s.running && s.done < s.length && s.took.Seconds() < sweepShare*s.total.Seconds(); due {
		s.running = true
	}
	return s.done, due
}

func (s *sweep) pastScalars() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.done >= generator.SweepLength(false)
}

func (s *sweep) spend(took time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.total += took
}

// runSweep runs one pack of the sweep.
func (b *batch) runSweep(ctx context.Context, first int) error {
	s, start := &b.device.sweep, time.Now()
	end := min(first+sweepPack, s.length)
	var members []member
	for n := first; n < end; n++ {
		if r, err := generator.Sweep(n, generator.Options{Target: b.device.info.Target}); err == nil {
			members = append(members, member{Result: r})
		}
	}
	err := b.pass(ctx, members)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running, s.took = false, s.took+time.Since(start); err == nil {
		s.done = max(s.done, end)
	}
	return err
}
