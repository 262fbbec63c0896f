package campaign

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/triage"
)

const (
	// sampledHits is how many hits of an unreduced bug each device stores; the rest are counted.
	sampledHits = 3
	// boostHalfLife is how fast the extra time that a new bug earns its family fades.
	boostHalfLife = 3 * time.Minute
	maxBoost      = 3
	maxRemembered = 64
	reducedHits   = 4
	// A bug is shown often once it has oftenHits, and one for every oftenEvery runs.
	oftenHits  = 2
	oftenEvery = 1000
)

// A family holds what the campaign knows of one compiler's bugs.
type family struct {
	name    string
	devices []*device
	// variants steers among the choices of its devices' axes.
	variants steering
	// steering is shared by the versions of a compiler, which mostly share their bugs.
	steering steering
	corpus   collection

	// reading orders reads of the store, so that an older one never replaces a newer.
	reading sync.Mutex

	// taking keeps a hit from being released between another sorter's read of the store and its choice.
	taking sync.Mutex

	mu   sync.Mutex
	bugs []store.Bug
	// hits counts this campaign's hits.
	hits map[hitKey]int
	// confirmed is by the id of a stored hit.
	confirmed       map[string]diagnose.Trial
	suppressedCures []string
	credit          float64
	creditAt        time.Time

	// The scheduler's lock guards the rest.
	// sortingTime is part of choreTime.
	choreTime, sortingTime time.Duration
	// sorting holds the unsorted hits being worked on, and sorters counts the tasks that do so.
	sorting map[string]bool
	sorters int
	// waiting is about how many wrong answers this campaign has left unsorted.
	waiting int
	// sortAt is when the unsorted row is next worth a look.
	sortAt time.Time
}

type hitKey struct{ bug, device string }

func newFamily(name string) *family {
	f := &family{name: name, hits: map[hitKey]int{}, confirmed: map[string]diagnose.Trial{}, sorting: map[string]bool{}}
	f.corpus.studied, f.corpus.retired = map[string]bool{}, map[generator.Piece]bool{}
	return f
}

func (f *family) unsortedID() string { return store.BugID(f.name, triage.Unsorted) }

func (f *family) refresh(ctx context.Context, st *store.Store) error {
	f.reading.Lock()
	defer f.reading.Unlock()
	bugs, err := st.Known(ctx, f.name)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.bugs = bugs
	return nil
}

func (f *family) known() []store.Bug {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.bugs
}

// sampled returns the bug with a signature, if the device has stored enough hits of it.
func (f *family) sampled(signature string, d *device) (bugID string, ok bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, bug := range f.bugs {
		if slices.Contains(bug.Signatures, signature) {
			return bug.ID, f.hits[hitKey{bug.ID, d.info.ID}] >= d.sample(bug)
		}
	}
	return "", false
}

// remember keeps the trial that confirmed a stored hit, so that reducing it need not begin by confirming it again.
func (f *family) remember(hitID string, t diagnose.Trial) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.confirmed) >= maxRemembered {
		clear(f.confirmed)
	}
	f.confirmed[hitID] = t
}

func (f *family) recall(hitID string) (diagnose.Trial, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	t, ok := f.confirmed[hitID]
	delete(f.confirmed, hitID)
	return t, ok
}

// noteSuppressed keeps the cure of a bug that the store will not, so that its further hits need no reduction.
func (f *family) noteSuppressed(suppressed finding.Finding) {
	f.mu.Lock()
	defer f.mu.Unlock()
	cure := suppressed.Evidence.Cure
	if suppressed.Kind() == corpus.WrongCode && cure != "" && !suppressed.CureAll && !slices.Contains(f.suppressedCures, cure) {
		f.suppressedCures = append(f.suppressedCures, cure)
	}
}

func (f *family) hit(bugID string, d *device) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hits[hitKey{bugID, d.info.ID}]++
}

// sortsHits reports whether a case that a bug's cure mends can be taken for a hit of it. An optimiser often
// has several bugs in one construct, which one cure would hide, so the first hits of a severe bug are all reduced.
func sortsHits(b store.Bug) bool {
	return b.Cure != "" && !b.CureAll && (b.Kind != corpus.WrongCode || b.Severity != finding.High || b.Hits >= reducedHits)
}

// cures lists those of the wrong-code bugs that have one of their own.
func (f *family) cures() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	cures := slices.Clone(f.suppressedCures)
	for _, b := range f.bugs {
		if b.Kind == corpus.WrongCode && sortsHits(b) {
			cures = append(cures, b.Cure)
		}
	}
	return cures
}

// shownCures lists the cures of the bugs that the device shows often. A rare
// bug hides little, while its cure would hide every other bug in the same construct.
func (f *family) shownCures(d *device) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	cures := slices.Clone(f.suppressedCures)
	often := func(hits int) bool { return hits >= oftenHits && int64(hits)*oftenEvery >= d.runs.Load() }
	for _, b := range f.bugs {
		if cure := b.Cure; sortsHits(b) && often(f.hits[hitKey{b.ID, d.info.ID}]) && !slices.Contains(cures, cure) {
			cures = append(cures, cure)
		}
	}
	return cures
}

func (f *family) reward() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.credit, f.creditAt = min(f.fadedCredit()+0.5, maxBoost-1), time.Now()
}

// boost is 1 for a family that has given no new bug lately, and at most maxBoost.
func (f *family) boost() float64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return 1 + f.fadedCredit()
}

func (f *family) fadedCredit() float64 {
	return f.credit * math.Exp2(-time.Since(f.creditAt).Seconds()/boostHalfLife.Seconds())
}
