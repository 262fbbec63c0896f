package store

import (
	"context"
	"slices"

	"github.com/clfuzz/clfuzz/internal/finding"
)

// maxLinked bounds the other vendors' bugs in a Detail.
const maxLinked = 20

// A Detail is all that the store knows of one bug.
type Detail struct {
	Bug
	Titles []string `json:"titles"`
	// Example is its smallest reduction or, unless Reduced, its smallest hit.
	// It is zero if the bug was inherited without either.
	Example finding.Finding  `json:"example,omitzero"`
	Retests []finding.Retest `json:"builds"`  // one for each build, by family and then oldest first
	History []Event          `json:"history"` // oldest first
	// Duplicates are those that a person named; Linked are the same LLVM bug in other families.
	Duplicates []Bug `json:"duplicates"`
	Linked     []Bug `json:"linked"`
}

// Detail returns all that the store knows of a bug.
func (s *Store) Detail(ctx context.Context, id string) (*Detail, error) {
	return view(ctx, s, func(t *tx) (d *Detail, err error) {
		d = new(Detail)
		if d.Bug, err = t.bug(id); err != nil {
			return nil, err
		}
		if d.Example, _, err = t.reproducer(d.ID); err != nil {
			return nil, err
		}
		if d.Duplicates, err = collect(t, (*Bug).fields, selectBugs+" WHERE root = ? AND +class = 'duplicate' ORDER BY first, id", d.ID); err != nil {
			return nil, err
		}
		d.Linked, err = collect(t, (*Bug).fields, selectBugs+" WHERE link = ?1 AND ?1 != '' AND class = 'bug' AND +family != ? ORDER BY first, id LIMIT +?", d.Link, d.Family, maxLinked)
		if err != nil {
			return nil, err
		}
		return d, t.recount(d)
	})
}

// recount fills in what follows from a bug's members: titles, trials and history.
func (t *tx) recount(d *Detail) error {
	g, err := t.cluster(d.ID)
	if err != nil {
		return err
	}
	ids := g.members(d.ID)
	if d.Titles, err = t.titles(ids); err != nil {
		return err
	}
	results, err := t.retests(ids)
	if err != nil {
		return err
	}
	builds, err := t.builds(d.Family)
	if err != nil {
		return err
	}
	decided := g.decisions(d.ID)
	d.History = append(append([]Event{}, decided...), replay(d.First, builds, results, decided).events...)
	slices.SortStableFunc(d.History, func(a, b Event) int { return a.At.Compare(b.At) })
	d.Retests, err = t.byBuild(results)
	return err
}

// Results returns what each build did with each of some bugs, by the bug's id and then the build's.
func (s *Store) Results(ctx context.Context, bugs []Bug) (map[string]map[string]finding.RetestResult, error) {
	var ids []string
	results := map[string]map[string]finding.RetestResult{}
	for _, b := range bugs {
		ids, results[b.ID] = append(ids, b.ID), map[string]finding.RetestResult{}
	}
	var bug, build string
	var r finding.RetestResult
	return results, s.read(ctx, func(t *tx) error {
		return t.each("SELECT root, build, result FROM bugs CROSS JOIN trials ON bug = id WHERE root IN "+among+" AND +trials.family = bugs.family",
			args{set(ids)}, args{&bug, &build, &r}, func() error {
				if slices.Index(telling, r) > slices.Index(telling, results[bug][build]) {
					results[bug][build] = r
				}
				return nil
			})
	})
}
