package campaign

import (
	"math"
	"time"

	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/campaign/health"
)

const (
	// Chores may take firstChoreShare of the time at first, when most
	// failures are news. That falls toward lastChoreShare, by a factor of e in each choreFading.
	firstChoreShare = 0.6
	lastChoreShare  = 0.04
	choreFading     = 10 * time.Minute

	// earlyFaults is the part of a card's allowance that may be used at once. The rest comes evenly through the campaign.
	earlyFaults = 0.5
	// With fewer than fewFaults in hand, a card gets only the safest cases.
	fewFaults = 5
)

// choreShare is the part of a campaign's time so far that chores may have taken, beside
// what is exempt: 57% of the first minute, 22% of half an hour, 9% of two hours, and 5% of a night.
func choreShare(elapsed time.Duration) float64 {
	x := max(elapsed.Seconds()/choreFading.Seconds(), 1e-9)
	return lastChoreShare + (firstChoreShare-lastChoreShare)*-math.Expm1(-x)/x
}

// faultProne are the features with which a wrong value may become a wrong address.
var faultProne = []generator.Feature{
	"pointer", "pointer-parameter", "global-pointer", "local-pointer", "dynamic-index", "constant-table", constantArgument,
	"vload", "vstore", "struct-buffer", "async-copy", "dense-memory", "loop-nest", "large",
}

// faultsInHand is how many more faults a card may have by now, if its allowance is to last as long as the campaign.
func (c *Campaign) faultsInHand(d *device, now time.Time) float64 {
	state := d.watched.State()
	if state.MaxFaults == 0 || c.conf.Cases != 0 {
		return math.Inf(1)
	}
	length := health.Night
	if !c.end.IsZero() {
		length = min(length, c.end.Sub(c.tally.start))
	}
	passed := min(now.Sub(c.tally.start).Seconds()/length.Seconds(), 1)
	allowance := float64(state.MaxFaults - d.faultsBefore)
	return allowance*(earlyFaults+(1-earlyFaults)*passed) - float64(state.Faults-d.faultsBefore)
}
