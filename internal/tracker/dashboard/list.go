package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

const pageSize = 50

// A pager is one page of a list whose whole state is in its address.
type pager struct {
	Page int  `json:"page"`
	More bool `json:"more"`

	Filter filter `json:"-"`
	path   string
}

func newPager(r *http.Request, path string) (pager, error) {
	p := pager{Page: 1, Filter: newFilter(r.URL.Query()), path: path}
	if text := r.URL.Query().Get("page"); text != "" {
		n, err := strconv.ParseUint(text, 10, 24)
		if err != nil || n == 0 {
			return p, fmt.Errorf("%w: %.20q is no page number", store.ErrBadValue, text)
		}
		p.Page = int(n)
	}
	return p, nil
}

func (p pager) offset() int { return (p.Page - 1) * pageSize }

// Turn is the address of the page so many further on.
func (p pager) Turn(pages int) string { return p.Filter.At(p.path, "page", pageNumber(p.Page+pages)) }

// pageNumber is empty for the first page, so that it has one address.
func pageNumber(page int) string {
	if page == 1 {
		return ""
	}
	return strconv.Itoa(page)
}

// An excerpt is how many bugs a filter chooses, and the first of them.
type excerpt struct {
	Filter filter      `json:"-"`
	Total  int64       `json:"total"`
	Bugs   []store.Bug `json:"bugs"`
}

// More reports whether there are bugs beyond those shown.
func (e excerpt) More() bool { return e.Total > int64(len(e.Bugs)) }

// count is the length of a filter's list.
func (s *site) count(ctx context.Context, f filter) (int64, error) {
	q, err := f.query()
	if err != nil {
		return 0, err
	}
	return s.store.Count(ctx, q)
}

// excerpt reads a part of a filter's list. A limit of 0 is none.
func (s *site) excerpt(ctx context.Context, f filter, offset, limit int) (excerpt, error) {
	e := excerpt{Filter: f}
	q, err := f.query()
	if err != nil {
		return e, err
	}
	q.Offset, q.Limit = offset, limit
	if e.Bugs, err = s.store.Bugs(ctx, q); err != nil {
		return e, err
	}
	if e.Total = int64(len(e.Bugs)); offset > 0 || limit > 0 && len(e.Bugs) == limit {
		e.Total, err = s.store.Count(ctx, q)
	}
	return e, err
}

type bugList struct {
	pager
	Total int64       `json:"total"`
	Bugs  []store.Bug `json:"bugs"`

	Empty            bool      `json:"-"` // the store holds nothing at all
	Controls, Folded []control `json:"-"`
	Receipt          receipt   `json:"-"`
	Draft            draft     `json:"-"`
}

func (s *site) bugs(r *http.Request) (*bugList, error) {
	ctx := r.Context()
	p, err := newPager(r, "/bugs")
	if err != nil {
		return nil, err
	}
	f, err := s.figures(ctx)
	if err == nil {
		f.traits, err = s.store.Traits(ctx)
	}
	if err != nil {
		return nil, err
	}
	e, err := s.excerpt(ctx, p.Filter, p.offset(), pageSize)
	if err != nil {
		return nil, err
	}
	p.More = e.Total > int64(p.offset()+pageSize)
	l := &bugList{pager: p, Total: e.Total, Bugs: e.Bugs, Empty: len(f.totals)+len(f.builds) == 0}
	l.Controls, l.Folded = p.Filter.controls(f)
	l.Receipt, err = s.receipt(r)
	return l, err
}

// A table is rows of bugs.
type table struct {
	Filter filter
	Bugs   []store.Bug
	// Sortable is set if its headings sort it, and Draft if its rows can be ticked.
	Sortable bool
	Draft    *draft
}

// Table shows the excerpt.
func (e excerpt) Table() table { return table{Filter: e.Filter, Bugs: e.Bugs} }

// Table shows the page, with boxes to tick if editable is set.
func (l *bugList) Table(sortable, editable bool) table {
	t := table{Filter: l.Filter, Bugs: l.Bugs, Sortable: sortable}
	if editable {
		t.Draft = &l.Draft
	}
	return t
}

// A heading stands over a column that the list can be sorted by.
type heading struct {
	Label, Sort string
	Address     string // "" if the table cannot be sorted
	Direction   string // "" unless it is sorted by this column
}

func newHeading(t table, label, sort string) heading {
	h := heading{Label: label, Sort: sort}
	if t.Sortable {
		h.Address = t.Filter.List("sort", sort)
	}
	if cmp.Or(t.Filter.Get("sort"), worstFirst) == sort {
		if h.Direction = "descending"; sort == "title" {
			h.Direction = "ascending"
		}
	}
	return h
}
