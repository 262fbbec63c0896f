package finding

import (
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

// A RetestResult is what a build did with a bug.
type RetestResult string

// The results.
const (
	Met     RetestResult = "met" // some case hit the bug there
	Fails   RetestResult = "fails"
	Passes  RetestResult = "passes"
	Differs RetestResult = "differs" // the reproducer fails in another way
	Skipped RetestResult = "skipped" // the reproducer cannot be judged there
)

// HasBug reports whether a result shows the bug.
func (r RetestResult) HasBug() bool { return r == Met || r == Fails }

// A Retest is a run of a bug's reproducer on one build.
type Retest struct {
	Device  drivers.Info   `json:"device"`
	Result  RetestResult   `json:"result"`
	Verdict corpus.Verdict `json:"verdict,omitempty"`
	Detail  string         `json:"detail,omitempty"`
	// The bug showed in Repeats of Attempts runs.
	Repeats  int `json:"repeats"`
	Attempts int `json:"attempts"`
	// First and At are when the build first and last gave this result. The store sets them.
	First time.Time `json:"first,omitzero"`
	At    time.Time `json:"at,omitzero"`
}
