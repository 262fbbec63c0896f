// Package finding defines the one value in which a failure travels from the
// device to the store, the report and the dashboard.
//
// A finding is stored as JSON, and the API serves that. So a field may be added
// freely, but a key may not be renamed or dropped.
package finding

import (
	"slices"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/triage"
)

// A Finding is one failure, with all that has been found out about it. What no
// analysis has filled in is zero.
type Finding struct {
	Device drivers.Info `json:"device"`
	// Identity names the bug.
	Identity triage.Identity `json:"identity"`
	Evidence triage.Evidence `json:"evidence"`
	// Case has the failing options and the right outputs. It is nil for an imported log.
	Case       *corpus.Case      `json:"-"`
	Mismatches []corpus.Mismatch `json:"mismatches,omitempty"`
	// Misprint says what the kernel's printf left out, if its buffers are right.
	Misprint string `json:"misprint,omitempty"`
	// Reference is what the reference said of Case, or "" if it was not asked.
	Reference        corpus.Verdict `json:"reference,omitempty"`
	ReferenceMessage string         `json:"reference_message,omitempty"`
	Voted            bool           `json:"voted,omitempty"`
	Disputed         bool           `json:"disputed,omitempty"`
	Rate

	// Reduced is set if nothing more can be taken out of Case, and it has failed in a fresh process.
	Reduced bool `json:"-"`
	// CureAll is set if Evidence.Cure says little about the cause.
	CureAll bool `json:"cure_all,omitempty"`
	// Rule cites the specification for a wrong answer of a built-in or a conversion, in sentences.
	Rule []string `json:"rule,omitempty"`
	// SpecialCase is set if that built-in was given or gives a zero, an infinity, a NaN or the least integer.
	SpecialCase bool    `json:"special_case,omitempty"`
	Culprit     Culprit `json:"culprit,omitzero"`
	IRTest      IRTest  `json:"ir_test,omitzero"`
	// OptDisable is the verdict with -cl-opt-disable toggled.
	OptDisable corpus.Verdict `json:"opt_disable,omitempty"`
	Workaround Workaround     `json:"workaround,omitzero"`
	Variants   []Spread       `json:"variants,omitempty"`
	// Elsewhere is how Case fared on other builds. The store keeps it by bug, since it grows with each new build.
	Elsewhere   []Retest     `json:"-"`
	Attachments []Attachment `json:"attachments,omitempty"`

	// Origin is the hash of the case as it was first met. Findings of one origin on one build count as one hit.
	Origin string `json:"-"`
	// ID and At are set by the store.
	ID string    `json:"-"`
	At time.Time `json:"-"`
}

// Kind is how the compiler failed.
func (f Finding) Kind() corpus.Verdict { return f.Evidence.Kind }

// Unsorted reports whether it is a wrong answer whose cause is not yet known.
func (f Finding) Unsorted() bool { return f.Identity.Signature == triage.Unsorted }

// Verifier is the one that refused the compiler's output, if one did.
func (f Finding) Verifier() (drivers.Verifier, bool) {
	o := f.Evidence.Outcome
	i := slices.IndexFunc(f.Device.Verifiers, func(v drivers.Verifier) bool { return v.Name == o.Tool })
	if i < 0 || o.Stage != drivers.StageVerifier {
		return drivers.Verifier{}, false
	}
	return f.Device.Verifiers[i], true
}
