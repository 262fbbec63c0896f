package dashboard

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// A card sums up a vendor, a family or the whole store. Disputed bugs and
// duplicates count under no other heading.
type card struct {
	Name      string                   `json:"name"`
	Families  []string                 `json:"devices"`
	Open      int64                    `json:"open"`
	Untriaged int64                    `json:"new"` // those with the status new, however old
	CameBack  int64                    `json:"came_back"`
	Fixed     int64                    `json:"fixed"`
	Disputed  int64                    `json:"disputed"`
	Unsorted  int64                    `json:"unsorted_hits"`
	ByKind    map[corpus.Verdict]int64 `json:"open_by_kind"`
	// BySeverity counts the open bugs that are current.
	BySeverity map[finding.Severity]int64 `json:"current_by_severity"`
	store.Tally

	// Scope chooses all the card's bugs.
	Scope filter `json:"-"`
}

// List is the address of those of the card's undisputed bugs that some more names and values choose.
func (c card) List(pairs ...string) string { return c.Scope.with("show", "undisputed").List(pairs...) }

// OpenOf counts the open bugs of one kind.
func (c card) OpenOf(kind string) int64 { return c.ByKind[corpus.Verdict(kind)] }

// CurrentOf counts the current open bugs of one severity.
func (c card) CurrentOf(severity finding.Severity) cell {
	return cell{string(severity) + " and current", c.BySeverity[severity], c.List("status", "open", "current", "yes", "severity", string(severity))}
}

// figures are the store's totals, from which cards are made.
type figures struct {
	totals []store.Total
	builds []store.BuildTally
	traits store.Traits // read only for a filter's controls
}

func (s *site) figures(ctx context.Context) (f figures, err error) {
	if f.totals, err = s.store.Totals(ctx); err == nil {
		f.builds, err = s.store.Builds(ctx)
	}
	return f, err
}

// spellings holds one spelling of each name.
type spellings map[string]string

func (s spellings) add(name string) {
	if old, known := s[fold(name)]; name != "" && (!known || name < old) {
		s[fold(name)] = name
	}
}

func (s spellings) sorted() []string { return slices.Sorted(maps.Values(s)) }

// card sums up a vendor's family. An empty name stands for all.
func (f figures) card(vendor, family string) card {
	c := card{Name: cmp.Or(family, vendor), Scope: filter{}.with("vendor", vendor, "device", family)}
	c.ByKind, c.BySeverity = map[corpus.Verdict]int64{}, map[finding.Severity]int64{}
	families := spellings{}
	within := func(v, f string) bool {
		return (vendor == "" || alike(vendor, v)) && (family == "" || alike(family, f))
	}
	for _, t := range f.totals {
		if within(t.Vendor, t.Family) {
			families.add(t.Family)
			c.count(t)
		}
	}
	for _, b := range f.builds {
		if within(b.Vendor, b.Family) {
			families.add(b.Family)
			c.Add(b.Tally)
		}
	}
	c.Families = families.sorted()
	return c
}

func (c *card) count(t store.Total) {
	switch {
	case t.Unsorted:
		c.Unsorted += t.Hits
	case t.Disputed:
		c.Disputed += t.Bugs
	case t.Status == store.Fixed:
		c.Fixed += t.Bugs
	case t.Status.IsOpen():
		c.Open += t.Bugs
		c.ByKind[t.Kind] += t.Bugs
		if t.Current {
			c.BySeverity[t.Severity] += t.Bugs
		}
		if t.Status == store.New {
			c.Untriaged += t.Bugs
		}
		if t.Status == store.CameBack {
			c.CameBack += t.Bugs
		}
	}
}

func (f figures) vendors() []string {
	names := spellings{}
	for _, t := range f.totals {
		names.add(t.Vendor)
	}
	for _, b := range f.builds {
		names.add(b.Vendor)
	}
	return names.sorted()
}
