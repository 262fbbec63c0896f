package dashboard

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

const (
	plottedDays = 30
	shownNews   = 8
	shownBuilds = 6
	shownBugs   = 20
)

// A card sums up a vendor, a family or the whole store. Disputed bugs and
// duplicates count under no other heading.
type card struct {
	Name     string                   `json:"name"`
	Families []string                 `json:"devices"`
	Open     int64                    `json:"open"`
	New      int64                    `json:"new"`
	CameBack int64                    `json:"came_back"`
	Fixed    int64                    `json:"fixed"`
	Disputed int64                    `json:"disputed"`
	Unsorted int64                    `json:"unsorted_hits"`
	ByKind   map[corpus.Verdict]int64 `json:"open_by_kind"`
	store.Tally
}

// figures are the store's totals, from which cards are made.
type figures struct {
	totals []store.Total
	builds []store.BuildTally
}

func (s *site) figures(ctx context.Context) (f figures, err error) {
	if f.totals, err = s.store.Totals(ctx); err == nil {
		f.builds, err = s.store.Builds(ctx)
	}
	return f, err
}

// card sums up a vendor's family. An empty name stands for all.
func (f figures) card(vendor, family string) card {
	c := card{Name: cmp.Or(family, vendor), ByKind: map[corpus.Verdict]int64{}}
	families := map[string]bool{}
	within := func(v, f string) bool { return cmp.Or(vendor, v) == v && cmp.Or(family, f) == f }
	for _, t := range f.totals {
		if within(t.Vendor, t.Family) {
			families[t.Family] = true
			c.count(t)
		}
	}
	for _, b := range f.builds {
		if within(b.Vendor, b.Family) {
			families[b.Family] = true
			c.Add(b.Tally)
		}
	}
	c.Families = slices.Sorted(maps.Keys(families))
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
		if t.Status == store.New {
			c.New += t.Bugs
		}
		if t.Status == store.CameBack {
			c.CameBack += t.Bugs
		}
	}
}

func (f figures) vendors() []string {
	names := map[string]bool{}
	for _, t := range f.totals {
		names[t.Vendor] = true
	}
	for _, b := range f.builds {
		names[b.Vendor] = true
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}

type overview struct {
	Total   card        `json:"total"`
	Vendors []card      `json:"vendors"` // the one with the most open bugs first
	Days    []store.Day `json:"days"`
	// News are the bugs that were found or got another status in the day before the latest campaign's last word.
	Since    time.Time   `json:"since"`
	News     []store.Bug `json:"news"`
	MoreNews bool        `json:"more_news"`
	Latest   *store.Run  `json:"latest_campaign"`
	Path     string      `json:"-"`
}

func (s *site) overview(r *http.Request) (*overview, error) {
	ctx := r.Context()
	f, err := s.figures(ctx)
	if err != nil {
		return nil, err
	}
	o := &overview{Total: f.card("", ""), Vendors: []card{}, Since: time.Now(), Path: s.store.Path()}
	for _, vendor := range f.vendors() {
		o.Vendors = append(o.Vendors, f.card(vendor, ""))
	}
	slices.SortStableFunc(o.Vendors, func(a, b card) int { return cmp.Compare(b.Open, a.Open) })
	runs, err := s.store.Runs(ctx, 0, 1)
	if err != nil {
		return nil, err
	}
	if len(runs) > 0 {
		o.Latest, o.Since = &runs[0], runs[0].Heard
	}
	o.Since = o.Since.Add(-24 * time.Hour).UTC().Truncate(time.Second)
	if o.News, err = s.store.Bugs(ctx, store.Query{Since: o.Since, Sort: "changed", Limit: shownNews + 1}); err != nil {
		return nil, err
	}
	o.News, o.MoreNews = cut(o.News, shownNews)
	o.Days, err = s.store.Days(ctx, "", "", plottedDays)
	return o, err
}

// cut returns the first n, and whether there were more.
func cut[T any](all []T, n int) ([]T, bool) { return all[:min(len(all), n)], len(all) > n }

// A vendorPage shows a vendor, or one family.
type vendorPage struct {
	card
	Vendor   string      `json:"vendor"`
	Family   string      `json:"device,omitempty"`
	Days     []store.Day `json:"days"`
	Matrices []matrix    `json:"versions"`
}

// A matrix sets a family's newest builds side by side.
type matrix struct {
	Family string             `json:"device"`
	Builds []store.BuildTally `json:"builds"` // oldest first
	Bugs   []store.Bug        `json:"bugs"`
	More   bool               `json:"more"`
	// Results is indexed by a bug's id and then a build's.
	Results map[string]map[string]store.Result `json:"results"`
}

func (s *site) vendor(r *http.Request) (*vendorPage, error) {
	ctx, vendor, family := r.Context(), r.PathValue("vendor"), r.PathValue("family")
	f, err := s.figures(ctx)
	if err != nil {
		return nil, err
	}
	p := &vendorPage{card: f.card(vendor, family), Vendor: vendor, Family: family}
	if len(p.Families) == 0 {
		return nil, errNoPage
	}
	for _, name := range f.vendors() {
		if p.Vendor == "" && len(f.card(name, family).Families) > 0 {
			p.Vendor = name
		}
	}
	for _, name := range p.Families {
		m, err := s.matrix(ctx, f, vendor, name)
		if err != nil {
			return nil, err
		}
		p.Matrices = append(p.Matrices, m)
	}
	p.Days, err = s.store.Days(ctx, vendor, family, plottedDays)
	return p, err
}

func (s *site) matrix(ctx context.Context, f figures, vendor, family string) (m matrix, err error) {
	m.Family = family
	m.Builds = slices.DeleteFunc(slices.Clone(f.builds), func(b store.BuildTally) bool { return b.Family != family })
	m.Builds = m.Builds[max(len(m.Builds)-shownBuilds, 0):]
	if m.Bugs, err = s.store.Bugs(ctx, store.Query{Vendor: vendor, Family: family, Limit: shownBugs + 1}); err != nil {
		return m, err
	}
	m.Bugs, m.More = cut(m.Bugs, shownBugs)
	m.Results, err = s.store.Results(ctx, m.Bugs)
	return m, err
}

// Kinds are those of which any of the builds has had a failure.
func (m matrix) Kinds() []corpus.Verdict {
	return slices.DeleteFunc(store.Kinds(), func(kind corpus.Verdict) bool {
		return !slices.ContainsFunc(m.Builds, func(b store.BuildTally) bool { return b.Failures[kind] > 0 })
	})
}
