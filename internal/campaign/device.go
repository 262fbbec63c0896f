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

// Shares of the machine's time, per family. A compiler whose output is not run
// can show no wrong code, and a GPU has first call on the host's cores.
const (
	buildShare = 1
	runShare   = 3
	gpuShare   = 100
	// With backlog wrong answers waiting to be sorted, a family has half its share: more would only wait too.
	backlog    = 20
	maxBacklog = 100
)

// A device is one device's part of a campaign.
type device struct {
	watched        *health.Device
	info           drivers.Info
	family         *family
	runs, failures atomic.Int64
	// Builds with -cl-opt-disable have a packer of their own: on NVIDIA, their cost grows much faster than their size.
	packer, unoptimisedPacker packer
	// startUp is the CPU time that the latest new process took for its first build.
	startUp atomic.Int64
	// unoptimisedFaults counts the GPU faults of cases built with -cl-opt-disable.
	unoptimisedFaults atomic.Int64
	avoidance         *faultAvoidance
	// faultsBefore counts tonight's faults of earlier campaigns.
	faultsBefore int
	coverage     *coverage
	sweep        sweep
	// hardwareFault says why this card, and not its compiler, seems to be at fault.
	hardwareFault atomic.Pointer[string]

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

func newDevice(watched *health.Device, f *family) *device {
	d := &device{watched: watched, info: watched.Info(), family: f, avoidance: newFaultAvoidance(), coverage: newCoverage()}
	d.faultsBefore, d.sweep.length = watched.State().Faults, generator.SweepLength(!d.info.GPU)
	f.devices = append(f.devices, d)
	return d
}

// share is the device's claim on time: its family's, by its worth, split among the family's devices of
// that worth, and greater while the family gives new bugs. It needs the scheduler's lock.
func (d *device) share() float64 {
	share := float64(runShare)
	switch {
	case d.info.GPU:
		share = gpuShare
	case !d.info.Runs():
		share = buildShare
	}
	if !d.info.GPU {
		share /= 1 + float64(d.family.waiting)/backlog
	}
	peers := 0.0
	for _, other := range d.family.devices {
		if other.worth() == d.worth() {
			peers++
		}
	}
	return share * d.worth() * d.family.boost() / peers
}

// worth is how much a bug in the device's build matters, against one in a current build.
// A superseded build needs little fuzzing: it gets the newer one's reproducers.
func (d *device) worth() float64 {
	switch standing := d.info.Standing; {
	case d.info.Named:
	case standing == drivers.Outdated:
		return 0.05
	case standing == drivers.Superseded || standing == drivers.Abandoned:
		return 0.01
	}
	return 1
}

// noteFault learns from a case that has faulted the GPU, or whose variants have.
func (d *device) noteFault(c *corpus.Case, features []generator.Feature) {
	if slices.Contains(c.Options, corpus.OptDisable) {
		d.unoptimisedFaults.Add(1)
	} else {
		d.avoidance.fault(features)
	}
}

// sample is how many hits of a bug the device confirms and stores. Confirming
// costs a new process, for a hang a minute, and on a GPU perhaps a fault.
func (d *device) sample(bug store.Bug) int {
	if bug.Reduced || d.info.GPU || bug.Kind == corpus.Hang {
		return 1
	}
	return sampledHits
}

func (d *device) health() (store.Health, string) {
	if state := d.watched.State(); state.Sick {
		return store.Sick, state.Reason
	}
	if reason := d.hardwareFault.Load(); reason != nil {
		return store.DoubtfulHardware, *reason
	}
	return store.Healthy, ""
}

// twin is another card of the same kind with the same driver, or nil.
func (d *device) twin() *device {
	for _, other := range d.family.devices {
		same := other.info.Build == d.info.Build && other.info.Name == d.info.Name
		if d.info.GPU && same && other.info.Instance != d.info.Instance && !other.watched.State().Sick {
			return other
		}
	}
	return nil
}
