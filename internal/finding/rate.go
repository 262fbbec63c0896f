package finding

import "math"

const (
	// missChance is how likely it may be that a flaky failure is there, and is taken to be gone.
	missChance = 0.01
	maxTries   = 20
)

// A Rate says that a failure showed in Repeats of Attempts runs. Both are 0 if that is unknown.
type Rate struct {
	Repeats  int `json:"repeats,omitempty"`
	Attempts int `json:"attempts,omitempty"`
}

// Flaky reports whether the failure has been seen both to show and not to.
func (r Rate) Flaky() bool { return 0 < r.Repeats && r.Repeats < r.Attempts }

// Tries is how many runs must pass before a failure with this rate counts as gone.
func (r Rate) Tries() int {
	if !r.Flaky() {
		return 1
	}
	passChance := 1 - float64(r.Repeats)/float64(r.Attempts)
	return min(int(math.Ceil(math.Log(missChance)/math.Log(passChance))), maxTries)
}

// Plus is the rate over both sets of runs.
func (r Rate) Plus(more Rate) Rate { return Rate{r.Repeats + more.Repeats, r.Attempts + more.Attempts} }
