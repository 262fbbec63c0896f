package campaign

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/campaign/health"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// Shares of the machine's time, per family. An offline compiler can show no
// wrong code, and a GPU has first call on the host's cores.
const (
	offlineShare = 1
	runtimeShare = 3
	gpuShare     = 100
	// With backlog wrong answers waiting to be sorted, a family has half its share: more would only wait too.
	backlog    = 20
	maxBacklog = 100
)

// A lane is one device's part of a campaign.
type lane struct {
	device         *health.Device
	info           drivers.Info
	family         *family
	runs, failures atomic.Int64
	// Builds with -cl-opt-disable have a packer of their own: on NVIDIA, their cost grows much faster than their size.
	packer, unoptimisedPacker packer
	// unoptimisedFaults counts the GPU faults of cases built with -cl-opt-disable.
	unoptimisedFaults atomic.Int64
	shunning          *shunning
	// suspect says why this card, and not its compiler, seems to be at fault.
	suspect atomic.Pointer[string]

	// The scheduler's lock guards the rest.
	cursor    uint64        // the next case of a fixed campaign
	exhausted bool          // no cases are left for it
	spent     time.Duration // fuzzing time, divided by its share
	running   []*task
	restUntil time.Time
	recheckAt time.Time
	// cases counts those that its batches have asked for.
	cases, unoptimisedCases uint64
}

func newLane(device *health.Device, f *family) *lane {
	l := &lane{device: device, info: device.Info(), family: f, shunning: newShunning()}
	f.lanes = append(f.lanes, l)
	return l
}

// share is the lane's claim on time: its family's, split among the family's
// devices, and greater while the family gives new bugs. It needs the scheduler's lock.
func (l *lane) share() float64 {
	share := float64(runtimeShare)
	switch {
	case l.info.GPU:
		share = gpuShare
	case l.info.Kind == drivers.Offline:
		share = offlineShare
	}
	if !l.info.GPU {
		share /= 1 + float64(l.family.waiting)/backlog
	}
	return share * l.family.promise() / float64(len(l.family.lanes))
}

// noteFault learns from a case that has faulted the GPU, or whose variants have.
func (l *lane) noteFault(c *corpus.Case, features []generator.Feature) {
	if slices.Contains(c.Options, corpus.OptDisable) {
		l.unoptimisedFaults.Add(1)
	} else {
		l.shunning.fault(features)
	}
}

// sample is how many hits of a bug the device confirms and stores. Confirming
// costs a new process, for a hang a minute, and on a GPU perhaps a fault.
func (l *lane) sample(bug store.Bug) int {
	if bug.Reduced || l.info.GPU || bug.Kind == corpus.Hang {
		return 1
	}
	return sampledHits
}

func (l *lane) health() (store.Health, string) {
	if state := l.device.State(); state.Sick {
		return store.Sick, state.Reason
	}
	if reason := l.suspect.Load(); reason != nil {
		return store.SuspectHardware, *reason
	}
	return store.Healthy, ""
}

// twin is another card of the same kind with the same driver, or nil.
func (l *lane) twin() *lane {
	for _, other := range l.family.lanes {
		same := other.info.Build == l.info.Build && other.info.Name == l.info.Name
		if l.info.GPU && same && other.info.Instance != l.info.Instance && !other.device.State().Sick {
			return other
		}
	}
	return nil
}
