package store

import (
	"context"
	"fmt"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/tracker/report"
	"github.com/clfuzz/clfuzz/triage"
)

// Bounds on what is kept of a bug's hits. All of them are counted.
const (
	sampleSize = 8
	maxWaiting = 200 // in an unsorted row
	maxTitles  = 16
)

// A Hit is one failure.
type Hit struct {
	Device drivers.Info `json:"device"`
	// Identity names the bug. With the signature triage.Unsorted, the hit waits
	// in its family's unsorted row.
	Identity triage.Identity `json:"identity"`
	Evidence triage.Evidence `json:"evidence"`
	// Case has the failing options. It is nil for an imported log.
	Case       *corpus.Case      `json:"-"`
	Mismatches []corpus.Mismatch `json:"mismatches,omitempty"`
	// Reference is what the reference said of Case, or "" if it was not asked.
	Reference        corpus.Verdict `json:"reference,omitempty"`
	ReferenceMessage string         `json:"reference_message,omitempty"`
	Voted            bool           `json:"voted,omitempty"`
	Disputed         bool           `json:"disputed,omitempty"`
	// It failed alike in Repeats of Attempts runs; both are 0 if that is unknown.
	Repeats  int `json:"repeats,omitempty"`
	Attempts int `json:"attempts,omitempty"`

	// ID and At are set by the store.
	ID string    `json:"-"`
	At time.Time `json:"-"`
}

// A Reduction is the hit of a reduced case, confirmed afresh.
type Reduction struct {
	Hit
	// CureAll is set if Evidence.Cure says little about the cause.
	CureAll bool `json:"cure_all,omitempty"`
	// OptDisable is the verdict with -cl-opt-disable toggled, or "" if that was not tried.
	OptDisable corpus.Verdict    `json:"opt_disable,omitempty"`
	Workaround report.Workaround `json:"workaround,omitzero"`
}

// Recorded says where a hit went.
type Recorded struct {
	Bug, Hit string
	New      bool // the store did not know the bug; never set for an unsorted row
}

// A Recorder is a Store or a Campaign.
type Recorder interface {
	Record(context.Context, Hit) (Recorded, error)
}

// BugID is the id that a signature has in every store.
func BugID(family, signature string) string {
	return digest(10, clip(family, maxText), clip(signature, maxText))
}

func (h *Hit) bug() string    { return BugID(h.Device.Family, h.Identity.Signature) }
func (h *Hit) unsorted() bool { return h.Identity.Signature == triage.Unsorted }

// name is the same for one case, or one log, on one build.
func (h *Hit) name() string {
	if h.Case == nil {
		return digest(16, h.bug(), h.Evidence.Outcome.Log)
	}
	return digest(16, h.bug(), h.Device.Build, h.Case.Hash())
}

// size orders a bug's hits. A log comes after every case, since it cannot be run.
func (h *Hit) size() int {
	if h.Case == nil {
		return maxBlob
	}
	return len(h.Case.Body())
}

// Record stores a hit that no campaign found. The same case on the same build counts once.
func (s *Store) Record(ctx context.Context, h Hit) (r Recorded, err error) {
	h.ID = h.name()
	err = s.write(ctx, func(t *tx) error {
		if err := t.put(counts.fact(h.bug(), h.ID, "1", "0", stamp(t.now))); err != nil {
			return err
		}
		r, err = t.record(h)
		return err
	})
	return r, err
}

// record stores all of a hit but its count.
func (t *tx) record(h Hit) (Recorded, error) {
	r := Recorded{Hit: h.ID}
	if err := t.scan("SELECT owner FROM bugs WHERE id = ?", args{h.bug()}, &r.Bug); err != nil {
		return r, err
	}
	if r.Bug == "" {
		r.Bug, r.New = h.bug(), !h.unsorted()
	}
	if err := t.introduce(h, triage.Version); err != nil {
		return r, err
	}
	if keep, err := t.worthKeeping(h); err != nil || !keep {
		return r, err
	}
	source, evidence, err := packHit(Reduction{Hit: h})
	if err != nil {
		return r, err
	}
	return r, t.put(hits.fact(h.bug(), h.ID, num(h.size()), stamp(t.now), source.id, evidence.id).with(source, evidence))
}

// introduce stores a hit's signature and title, and that its build has the bug.
func (t *tx) introduce(h Hit, version int) error {
	id, bug := h.Identity, h.bug()
	if id.Signature == "" {
		return fmt.Errorf("%w: a hit needs a signature", ErrBadValue)
	}
	var known int
	if err := t.scan("SELECT count(*) FROM titles WHERE bug = ?", args{bug}, &known); err != nil {
		return err
	}
	facts := []fact{signatures.fact(bug, stamp(t.now), h.Device.Family, id.Signature, h.Device.Vendor,
		string(h.Evidence.Kind), id.Title, id.Link, id.Advice, num(version), flag(h.Disputed))}
	if id.Title != "" && known < maxTitles {
		facts = append(facts, titles.fact(bug, id.Title))
	}
	return t.put(append(facts, t.sighting(bug, h.Device)...)...)
}

// worthKeeping spares packing a hit that would not stay in the sample.
func (t *tx) worthKeeping(h Hit) (keep bool, err error) {
	if h.unsorted() {
		err = t.scan("SELECT count(*) < ? FROM hits WHERE bug = ?", args{maxWaiting, h.bug()}, &keep)
	} else {
		err = t.scan("SELECT count(*) < ? FROM hits WHERE bug = ? AND (size, id) < (?, ?)", args{sampleSize, h.bug(), h.size(), h.ID}, &keep)
	}
	return keep, err
}

func packHit(r Reduction) (source, evidence blob, err error) {
	if r.Evidence.Kind != corpus.WrongCode {
		r.Evidence.Outcome.Buffers = nil
	}
	// A case that could not be read back would make every merge of this store fail.
	if source, err = pack(r.Case); err == nil && r.Case != nil {
		_, err = unpack(source.data, maxBlob, new(corpus.Case))
	}
	if err == nil {
		evidence, err = pack(&r)
	}
	return source, evidence, err
}

// Attach stores a reduction of a bug, and counts no hit. If the reduction has
// another signature than the bug, the two become one row.
func (s *Store) Attach(ctx context.Context, bugID string, r Reduction) error {
	if r.Case == nil || r.unsorted() {
		return fmt.Errorf("%w: a reproducer needs a case, and a signature that has been sorted", ErrBadValue)
	}
	source, evidence, err := packHit(r)
	if err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		bug, err := t.bug(bugID)
		if err != nil {
			return err
		}
		if err := t.introduce(r.Hit, triage.Version); err != nil {
			return err
		}
		trial := Trial{Device: r.Device, Result: Fails, Verdict: r.Evidence.Kind, Repeats: r.Repeats, Attempts: r.Attempts}
		reproducer := reproducers.fact(r.bug(), r.name(), stamp(t.now), num(r.size()), r.Evidence.Cure, flag(r.CureAll), source.id, evidence.id)
		if err := t.put(append(t.trial(r.bug(), trial), reproducer.with(source, evidence))...); err != nil {
			return err
		}
		return t.alias(r.bug(), bug.ID)
	})
}

// Hits returns the smallest of the hits kept of a bug. Those of an unsorted
// row are the ones that wait; there are none if the family has no such row.
func (s *Store) Hits(ctx context.Context, bugID string, limit int) ([]Hit, error) {
	return view(ctx, s, func(t *tx) ([]Hit, error) {
		stored, err := t.examples("hits", bugID, limit)
		all := make([]Hit, len(stored))
		for i, r := range stored {
			all[i] = r.Hit
		}
		return all, err
	})
}

// Reproducer returns a bug's smallest reduction or, failing that, its smallest hit.
func (s *Store) Reproducer(ctx context.Context, bugID string) (r Reduction, reduced bool, err error) {
	err = s.read(ctx, func(t *tx) error {
		bug, err := t.bug(bugID)
		if err == nil {
			r, reduced, err = t.reproducer(bug.ID)
		}
		return err
	})
	return r, reduced, err
}

func (t *tx) reproducer(id string) (r Reduction, reduced bool, err error) {
	for _, table := range []*table{reproducers, hits} {
		found, err := t.examples(table.name, id, 1)
		if err != nil {
			return r, false, err
		}
		if len(found) > 0 {
			return found[0], table == reproducers, nil
		}
	}
	return r, false, nil
}

// members selects the signatures that make up the row ?1: its aliases, and
// the duplicates of it in its own family.
const members = `(SELECT id FROM bugs WHERE owner = ?1 UNION
	SELECT id FROM bugs WHERE root = ?1 AND +family = (SELECT family FROM bugs WHERE id = ?1))`

// examples reads a bug's smallest hits or reproducers; all of them if limit is not positive.
func (t *tx) examples(table, bugID string, limit int) ([]Reduction, error) {
	type row struct {
		id, source, evidence string
		at                   time.Time
	}
	rows, err := collect(t, func(r *row) args { return args{&r.id, &r.source, &r.evidence, moment{&r.at}} },
		"SELECT id, source, evidence, at FROM "+table+" WHERE bug IN "+members+" ORDER BY size, id LIMIT +?2", bugID, orAll(limit))
	if err != nil {
		return nil, err
	}
	all := make([]Reduction, len(rows))
	for i, row := range rows {
		r, err := load[Reduction](t, row.evidence)
		if err != nil {
			return nil, err
		}
		if r.Case, err = load[corpus.Case](t, row.source); err != nil {
			return nil, err
		}
		r.ID, r.At = row.id, row.at
		all[i] = *r
	}
	return all, nil
}

// orAll turns a limit of 0 into SQLite's word for none. Queries say LIMIT +?,
// because SQLite compiles a statement with a bare parameter there anew each time.
func orAll(limit int) int {
	if limit <= 0 {
		return -1
	}
	return limit
}
