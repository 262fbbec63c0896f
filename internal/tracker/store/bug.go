package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// A Bug is one cause, as it is stored and listed.
type Bug struct {
	ID        string         `json:"id"`
	Vendor    string         `json:"vendor"`
	Family    string         `json:"device"`
	Kind      corpus.Verdict `json:"kind"`
	Title     string         `json:"title"`
	Signature string         `json:"signature"`
	// Signatures are its own and its aliases'. Only Known and Bug fill it.
	Signatures []string `json:"signatures,omitempty"`
	// Link is the same for one LLVM bug under several vendors.
	Link   string `json:"-"`
	Advice string `json:"advice,omitempty"`

	Severity finding.Severity `json:"severity"`
	// Current is set if it shows in the newest known build of a compiler that is still maintained.
	Current bool   `json:"current"`
	Pass    string `json:"pass"`
	// Variant is that of its example, and ShowsWith every choice of a variant with which that is known to fail.
	Variant   string   `json:"variant"`
	ShowsWith []string `json:"shows_with"`
	// Attachments are the names of its example's.
	Attachments []string `json:"attachments"`
	// Rank is lower for a worse bug.
	Rank int `json:"-"`

	Status      Status `json:"status"`
	URL         string `json:"url,omitempty"`
	DuplicateOf string `json:"duplicate_of,omitempty"`
	FixedIn     string `json:"fixed_in,omitempty"`

	Hits    int64     `json:"hits"` // its duplicates' included
	First   time.Time `json:"first_seen"`
	Last    time.Time `json:"last_seen"`
	Changed time.Time `json:"changed"` // when it got its status

	Reduced  bool `json:"reduced"`
	Disputed bool `json:"disputed"`
	// Unsorted marks a family's pile of wrong answers that wait to be reduced. It is listed like a bug, but counts as none.
	Unsorted bool   `json:"unsorted"`
	Cure     string `json:"cure,omitempty"`
	CureAll  bool   `json:"cure_all,omitempty"`
}

// Kinds lists the kinds of bug.
func Kinds() []corpus.Verdict {
	return append(corpus.CompilerFaults(), corpus.CompileError)
}

const selectBugs = `SELECT id, vendor, family, kind, title, signature, link, advice, status, url, iif(root = id, '', root), fixed_in,
	hits, first, last, changed, reduced, class = 'disputed', class = 'unsorted', cure, cure_all,
	severity, current, pass, rank, variant, shows_with, attachments FROM bugs`

func (b *Bug) fields() args {
	return args{
		&b.ID, &b.Vendor, &b.Family, &b.Kind, &b.Title, &b.Signature, &b.Link, &b.Advice, &b.Status, &b.URL, &b.DuplicateOf, &b.FixedIn,
		&b.Hits, moment{&b.First}, moment{&b.Last}, moment{&b.Changed}, &b.Reduced, &b.Disputed, &b.Unsorted, &b.Cure, &b.CureAll,
		&b.Severity, &b.Current, &b.Pass, &b.Rank, &b.Variant, (*nameList)(&b.ShowsWith), (*nameList)(&b.Attachments),
	}
}

// resolve returns the one signature whose id starts with prefix.
func (t *tx) resolve(prefix string) (string, error) {
	ids, err := collect(t, single[string], "SELECT id FROM bugs WHERE id >= ?1 AND id < ?1 || 'g' AND ?1 != '' ORDER BY id LIMIT 4", strings.ToLower(prefix))
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0:
		return "", fmt.Errorf("%w: %.40q; `clfuzz bugs` lists them", ErrNoBug, prefix)
	case len(ids) > 1:
		return "", fmt.Errorf("%w: %q is ambiguous, as it starts %s; give more of the id", ErrNoBug, prefix, strings.Join(ids, ", "))
	}
	return ids[0], nil
}

// bug returns the bug that a signature belongs to.
func (t *tx) bug(prefix string) (b Bug, err error) {
	id, err := t.resolve(prefix)
	if err != nil {
		return b, err
	}
	if err := t.scan(selectBugs+" WHERE id = (SELECT owner FROM bugs WHERE id = ?)", args{id}, b.fields()...); err != nil {
		return b, err
	}
	b.Signatures, err = collect(t, single[string], "SELECT signature FROM bugs WHERE owner = ?1 ORDER BY id != ?1, first, id", b.ID)
	return b, err
}

// Bug returns a bug by its id, an alias's id, or the start of either.
func (s *Store) Bug(ctx context.Context, id string) (Bug, error) {
	return view(ctx, s, func(t *tx) (Bug, error) { return t.bug(id) })
}

// Known returns a family's bugs, oldest first. Duplicates are among them, since they keep their cures.
func (s *Store) Known(ctx context.Context, family string) ([]Bug, error) {
	return view(ctx, s, func(t *tx) ([]Bug, error) {
		bugs, err := collect(t, (*Bug).fields, selectBugs+" WHERE family = ? AND class NOT IN ('alias', 'unsorted') ORDER BY first, id", family)
		if err != nil {
			return nil, err
		}
		var owner, signature string
		aliases := map[string][]string{}
		err = t.each("SELECT owner, signature FROM bugs WHERE family = ? AND class = 'alias' ORDER BY first, id", args{family}, args{&owner, &signature}, func() error {
			aliases[owner] = append(aliases[owner], signature)
			return nil
		})
		for i, b := range bugs {
			bugs[i].Signatures = append([]string{b.Signature}, aliases[b.ID]...)
		}
		return bugs, err
	})
}
