package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/triage"
)

// Bounds on what is kept of a bug's hits. All of them are counted.
const (
	sampleSize = 8
	maxWaiting = 200 // in an unsorted pile
	maxTitles  = 16
)

// Recorded says where a hit went.
type Recorded struct {
	Bug, Hit string
	New      bool // the store did not know the bug; never set for an unsorted pile
}

// BugID is the id that a signature has in every store.
func BugID(family, signature string) string {
	return digest(10, clip(family, maxText), clip(signature, maxText))
}

func bugOf(f finding.Finding) string { return BugID(f.Device.Family, f.Identity.Signature) }

// hitID is the same for one case, or one log, on one build.
func hitID(f finding.Finding) string {
	if f.Case == nil {
		return digest(16, bugOf(f), f.Evidence.Outcome.Log)
	}
	return digest(16, bugOf(f), f.Device.Build, cmp.Or(f.Origin, f.Case.Hash()))
}

// sizeOf orders a bug's hits. A log comes after every case, since it cannot be run.
// Of two cases of one size, the one whose culprit is known comes first.
func sizeOf(f finding.Finding) int {
	if f.Case == nil {
		return maxBlob
	}
	if f.Culprit != (finding.Culprit{}) {
		return len(f.Case.Body()) - 1
	}
	return len(f.Case.Body())
}

// Record stores a hit that no campaign found. The same case on the same build counts once.
func (s *Store) Record(ctx context.Context, h finding.Finding) (r Recorded, err error) {
	h.ID = hitID(h)
	err = s.write(ctx, func(t *tx) error {
		if err := t.put(counts.fact(bugOf(h), h.ID, "1", "0", stamp(t.now))); err != nil {
			return err
		}
		r, err = t.record(h)
		return err
	})
	return r, err
}

// record stores all of a hit but its count.
func (t *tx) record(h finding.Finding) (Recorded, error) {
	r := Recorded{Hit: h.ID}
	if err := t.scan("SELECT owner FROM bugs WHERE id = ?", args{bugOf(h)}, &r.Bug); err != nil {
		return r, err
	}
	if r.Bug == "" {
		r.Bug, r.New = bugOf(h), !h.Unsorted()
	}
	if err := t.introduce(h, triage.Version); err != nil {
		return r, err
	}
	if keep, err := t.worthKeeping(h); err != nil || !keep {
		return r, err
	}
	source, evidence, err := packHit(h)
	if err != nil {
		return r, err
	}
	return r, t.put(hits.fact(bugOf(h), h.ID, num(sizeOf(h)), stamp(t.now), source.id, evidence.id).with(source, evidence))
}

// introduce stores a hit's signature and title, and that its build has the bug.
func (t *tx) introduce(h finding.Finding, version int) error {
	id, bug := h.Identity, bugOf(h)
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
func (t *tx) worthKeeping(h finding.Finding) (keep bool, err error) {
	if h.Unsorted() {
		err = t.scan("SELECT count(*) < ? FROM hits WHERE bug = ?", args{maxWaiting, bugOf(h)}, &keep)
	} else {
		err = t.scan("SELECT count(*) < ? FROM hits WHERE bug = ? AND (size, id) < (?, ?)", args{sampleSize, bugOf(h), sizeOf(h), h.ID}, &keep)
	}
	return keep, err
}

func packHit(r finding.Finding) (source, evidence blob, err error) {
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

// Attach offers a reduced finding as a bug's reproducer, stores its retests, and
// counts no hit. If it has another signature than the bug, the two become one bug.
func (s *Store) Attach(ctx context.Context, bugID string, r finding.Finding) error {
	if r.Case == nil || r.Unsorted() {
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
		if err := t.introduce(r, triage.Version); err != nil {
			return err
		}
		own := finding.Retest{Device: r.Device, Result: finding.Fails, Verdict: r.Kind(), Repeats: r.Repeats, Attempts: r.Attempts}
		facts := t.retestFacts(bugOf(r), own)
		for _, retest := range r.Elsewhere {
			facts = append(facts, t.retestFacts(bug.ID, retest)...)
		}
		has, err := t.hasReproducer(r)
		if err != nil {
			return err
		}
		if !has {
			reproducer := reproducers.fact(bugOf(r), hitID(r), stamp(t.now), num(sizeOf(r)), r.Evidence.Cure, flag(r.CureAll), source.id, evidence.id)
			facts = append(facts, reproducer.with(source, evidence))
		}
		if err := t.put(facts...); err != nil {
			return err
		}
		return t.alias(bugOf(r), bug.ID)
	})
}

// HasReproducer reports whether a finding's bug has a reproducer that is as small as the finding's case.
func (s *Store) HasReproducer(ctx context.Context, f finding.Finding) (bool, error) {
	return view(ctx, s, func(t *tx) (bool, error) { return t.hasReproducer(f) })
}

func (t *tx) hasReproducer(f finding.Finding) (has bool, err error) {
	err = t.scan(`SELECT count(*) > 0 FROM reproducers WHERE size <= ?2 AND bug IN (
		SELECT id FROM bugs WHERE owner = (SELECT owner FROM bugs WHERE id = ?1))`, args{bugOf(f), sizeOf(f)}, &has)
	return has, err
}

// Hits returns the smallest of the hits kept of a bug. Those of an unsorted
// pile are the ones that wait; there are none if the family has no such pile.
func (s *Store) Hits(ctx context.Context, bugID string, limit int) ([]finding.Finding, error) {
	return view(ctx, s, func(t *tx) ([]finding.Finding, error) { return t.examples(hits, bugID, limit) })
}

// Reproducer returns a bug's smallest reduction or, failing that, its smallest hit.
func (s *Store) Reproducer(ctx context.Context, bugID string) (r finding.Finding, reduced bool, err error) {
	err = s.read(ctx, func(t *tx) error {
		bug, err := t.bug(bugID)
		if err == nil {
			r, reduced, err = t.reproducer(bug.ID)
		}
		return err
	})
	return r, reduced, err
}

func (t *tx) reproducer(id string) (r finding.Finding, reduced bool, err error) {
	for _, table := range []*table{reproducers, hits} {
		found, err := t.examples(table, id, 1)
		if err != nil {
			return r, false, err
		}
		if len(found) > 0 {
			return found[0], table == reproducers, nil
		}
	}
	return r, false, nil
}

// ownSignatures selects the bug ?1's signature and its aliases. A duplicate's kernels stay the duplicate's.
const ownSignatures = "(SELECT id FROM bugs WHERE owner = ?1)"

// examples reads a bug's smallest hits or reproducers; all of them if limit is not positive.
func (t *tx) examples(from *table, bugID string, limit int) ([]finding.Finding, error) {
	type row struct {
		id, source, evidence string
		at                   time.Time
	}
	rows, err := collect(t, func(r *row) args { return args{&r.id, &r.source, &r.evidence, moment{&r.at}} },
		"SELECT id, source, evidence, at FROM "+from.name+" WHERE bug IN "+ownSignatures+" ORDER BY size, id LIMIT +?2", bugID, orAll(limit))
	if err != nil {
		return nil, err
	}
	all := make([]finding.Finding, len(rows))
	for i, row := range rows {
		r, err := load[finding.Finding](t, row.evidence)
		if err != nil {
			return nil, err
		}
		if r.Case, err = load[corpus.Case](t, row.source); err != nil {
			return nil, err
		}
		r.ID, r.At, r.Reduced = row.id, row.at, from == reproducers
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
