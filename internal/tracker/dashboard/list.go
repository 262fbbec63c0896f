package dashboard

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/internal/tracker/timespec"
)

const pageSize = 50

// A pager is one page of a list whose whole state is in its address.
type pager struct {
	Page int  `json:"page"`
	More bool `json:"more"`

	path  string
	state url.Values
}

func newPager(r *http.Request, path string) (pager, error) {
	p := pager{Page: 1, path: path, state: r.URL.Query()}
	maps.DeleteFunc(p.state, func(_ string, values []string) bool { return values[0] == "" })
	if text := p.state.Get("page"); text != "" {
		n, err := strconv.ParseUint(text, 10, 24)
		if err != nil || n == 0 {
			return p, fmt.Errorf("%w: %.20q is no page number", store.ErrBadValue, text)
		}
		p.Page = int(n)
	}
	return p, nil
}

func (p pager) offset() int { return (p.Page - 1) * pageSize }

// Get returns one part of the state.
func (p pager) Get(name string) string { return p.state.Get(name) }

// Filtered reports whether the address holds any state.
func (p pager) Filtered() bool { return len(p.state) > 0 }

// With is the address of the first page with one part of the state changed.
func (p pager) With(name, value string) string {
	state := maps.Clone(p.state)
	state.Del("page")
	state.Set(name, value)
	return p.path + "?" + state.Encode()
}

// Turn is the address of the page so many further on.
func (p pager) Turn(pages int) string { return p.With("page", strconv.Itoa(p.Page+pages)) }

type bugList struct {
	pager
	Bugs []store.Bug `json:"bugs"`

	Vendors  []string `json:"-"`
	Families []string `json:"-"`
}

func (s *site) bugs(r *http.Request) (*bugList, error) {
	p, err := newPager(r, "/bugs")
	if err != nil {
		return nil, err
	}
	q := store.Query{
		Text: p.Get("q"), Vendor: p.Get("vendor"), Family: cmp.Or(p.Get("device"), p.Get("family")),
		Kind: corpus.Verdict(p.Get("kind")), Status: store.Status(p.Get("status")),
		Unsorted: p.Get("show") == "unsorted", Disputed: p.Get("show") == "disputed",
		Sort: p.Get("sort"), Offset: p.offset(), Limit: pageSize + 1,
	}
	if since := p.Get("since"); since != "" {
		if q.Since, err = timespec.ParseSince(since, time.Now()); err != nil {
			return nil, fmt.Errorf("%w: %w", store.ErrBadValue, err)
		}
	}
	f, err := s.figures(r.Context())
	if err != nil {
		return nil, err
	}
	l := &bugList{pager: p, Vendors: f.vendors(), Families: f.card("", "").Families}
	l.Bugs, err = s.store.Bugs(r.Context(), q)
	l.Bugs, l.More = cut(l.Bugs, pageSize)
	return l, err
}

type campaignList struct {
	pager
	Campaigns []store.Run `json:"campaigns"`
}

func (s *site) campaigns(r *http.Request) (*campaignList, error) {
	p, err := newPager(r, "/campaigns")
	if err != nil {
		return nil, err
	}
	l := &campaignList{pager: p}
	l.Campaigns, err = s.store.Runs(r.Context(), p.offset(), pageSize+1)
	l.Campaigns, l.More = cut(l.Campaigns, pageSize)
	return l, err
}

func (s *site) campaign(r *http.Request) (*store.RunDetail, error) {
	return s.store.RunDetail(r.Context(), r.PathValue("id"))
}

type farm struct {
	Agents   []store.Agent   `json:"agents"`
	Suspects []store.Suspect `json:"suspects"`
}

func (s *site) farm(r *http.Request) (f farm, err error) {
	if f.Agents, err = s.store.Agents(r.Context()); err == nil {
		f.Suspects, err = s.store.Suspects(r.Context(), pageSize)
	}
	return f, err
}
