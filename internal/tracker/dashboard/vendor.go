package dashboard

import (
	"context"
	"net/http"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

const shownBuilds = 6

// A vendorPage shows a vendor, or one family.
type vendorPage struct {
	card
	Vendor   string      `json:"vendor"`
	Family   string      `json:"device,omitempty"`
	Days     []store.Day `json:"days"`
	Matrices []matrix    `json:"versions"`
}

// A matrix sets a family's open bugs against its newest builds.
type matrix struct {
	Family string             `json:"device"`
	Builds []store.BuildTally `json:"builds"` // oldest first
	Bugs   []store.Bug        `json:"bugs"`
	// More is set if the family has other bugs, which are no longer open.
	More bool `json:"more"`
	// Results is indexed by a bug's id and then a build's.
	Results map[string]map[string]finding.RetestResult `json:"results"`

	Filter    filter `json:"-"`
	All       int64  `json:"-"` // its bugs, open or not
	AllBuilds int    `json:"-"`
}

func (s *site) vendor(r *http.Request) (*vendorPage, error) {
	ctx := r.Context()
	f, err := s.figures(ctx)
	if err != nil {
		return nil, err
	}
	vendor, family := spelling(r.PathValue("vendor"), f.vendors()), spelling(r.PathValue("family"), f.card("", "").Families)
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
		m, err := s.matrix(ctx, f, p.Scope.with("device", name))
		if err != nil {
			return nil, err
		}
		p.Matrices = append(p.Matrices, m)
	}
	p.Days, err = s.store.Days(ctx, vendor, family, plottedDays)
	return p, err
}

// spelling returns a name as the store spells it.
func spelling(name string, known []string) string {
	if i := slices.IndexFunc(known, func(k string) bool { return alike(k, name) }); i >= 0 {
		return known[i]
	}
	return name
}

func (s *site) matrix(ctx context.Context, f figures, scope filter) (m matrix, err error) {
	m.Family, m.Filter = scope.Get("device"), scope.with("status", string(store.AnyOpen), "show", "undisputed")
	m.Builds = slices.DeleteFunc(slices.Clone(f.builds), func(b store.BuildTally) bool { return !alike(b.Family, m.Family) })
	m.AllBuilds, m.Builds = len(m.Builds), m.Builds[max(len(m.Builds)-shownBuilds, 0):]
	open, err := s.excerpt(ctx, m.Filter, 0, 0)
	if err != nil {
		return m, err
	}
	if m.All, err = s.count(ctx, scope); err != nil {
		return m, err
	}
	m.Bugs, m.More = open.Bugs, m.All > open.Total
	m.Results, err = s.store.Results(ctx, m.Bugs)
	return m, err
}

// A column is one build of a matrix, with how many of its bugs fail there and how many are not tried.
type column struct {
	store.BuildTally
	Failing, Untried int64
}

// Columns are the builds, newest first, so that a narrow window shows the newest.
func (m matrix) Columns() (columns []column) {
	for _, b := range slices.Backward(m.Builds) {
		c := column{BuildTally: b}
		for _, bug := range m.Bugs {
			if result := m.Results[bug.ID][b.ID]; result.HasBug() {
				c.Failing++
			} else if result != finding.Passes {
				c.Untried++
			}
		}
		columns = append(columns, c)
	}
	return columns
}

// Comparison is the address that compares the newest build with the one before, or "" if there is but one.
func (m matrix) Comparison() string {
	n := len(m.Builds)
	if n < 2 {
		return ""
	}
	return filter{}.At("/compare", "base", m.Builds[n-2].Key(), "build", m.Builds[n-1].Key())
}

// Kinds are those of which any of the builds has had a failure.
func (m matrix) Kinds() []corpus.Verdict {
	return slices.DeleteFunc(store.Kinds(), func(kind corpus.Verdict) bool {
		return !slices.ContainsFunc(m.Builds, func(b store.BuildTally) bool { return b.Failures[kind] > 0 })
	})
}

// recheck is the command that tries the stored bugs on a build, on a machine that has it.
func recheck(b store.Build) string { return shellquote.Join("clfuzz", "recheck", "--device", b.Device) }
