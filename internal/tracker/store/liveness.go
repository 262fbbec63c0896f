package store

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// A State says whether a campaign or an agent is at work.
type State string

// The states.
const (
	Running State = "running"
	// Silent may be at work still, out of the store's reach.
	Silent State = "silent"
	// Ended is a campaign, and Stopped an agent, that said that it was done.
	Ended   State = "ended"
	Stopped State = "stopped"
	// Interrupted is a campaign whose process is gone, or that has been silent for a day.
	Interrupted State = "interrupted"
)

const (
	// Silence is how long a campaign or an agent may say nothing and still count as running.
	Silence      = 2 * time.Minute
	givenUpAfter = 24 * time.Hour
)

// An ending is what the column campaigns.ended holds.
type ending int

const (
	notEnded ending = iota
	endedItself
	foundDead
)

func stateWhenHeard(heard time.Time) State {
	if now().Sub(heard) < Silence {
		return Running
	}
	return Silent
}

func (s *Store) runState(r *Run) State {
	switch {
	case r.ending == endedItself:
		return Ended
	case r.ending == foundDead || now().Sub(r.Heard) > givenUpAfter || s.abandoned(r.ID):
		return Interrupted
	}
	return stateWhenHeard(r.Heard)
}

// beacon is the file that a campaign keeps locked while it runs. The system
// lifts the lock however the process ends, and only a campaign that ends by itself removes the file.
func (s *Store) beacon(campaign string) string {
	path, err := filepath.EvalSymlinks(s.path)
	if err != nil {
		path = s.path
	}
	// A campaign's id may have come from another machine.
	return path + "-running-" + digest(16, campaign)
}

// light makes a campaign's beacon. It returns nil where files cannot be locked.
func (s *Store) light(campaign string) *os.File {
	file, err := os.Create(s.beacon(campaign))
	if err != nil {
		return nil
	}
	if unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		extinguish(file)
		return nil
	}
	return file
}

func extinguish(beacon *os.File) {
	if beacon != nil {
		_ = errors.Join(os.Remove(beacon.Name()), beacon.Close()) // a beacon that stays says nothing of a campaign that has ended
	}
}

// abandoned reports whether a campaign was begun on this file by a process that is gone.
func (s *Store) abandoned(campaign string) bool {
	file, err := os.Open(s.beacon(campaign))
	if err != nil {
		return false
	}
	defer file.Close()
	return unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB) == nil
}

// recordAbandoned makes it a fact that the abandoned campaigns were interrupted, so
// that a hub learns it too. It returns their beacons, which have then served.
func (s *Store) recordAbandoned(t *tx) (beacons []string, err error) {
	unfinished, err := collect(t, (*Run).fields, selectRuns+" WHERE ended = ?", notEnded)
	for _, r := range unfinished {
		if !s.abandoned(r.ID) {
			continue
		}
		r.ending = foundDead
		if err := t.put(r.fact()); err != nil {
			return nil, err
		}
		beacons = append(beacons, s.beacon(r.ID))
	}
	return beacons, err
}
