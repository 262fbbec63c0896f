package dashboard

import (
	"context"
	"net/http"
	"time"

	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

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
	l.Campaigns, l.More = l.Campaigns[:min(len(l.Campaigns), pageSize)], len(l.Campaigns) > pageSize
	for i := 0; i < len(l.Campaigns) && err == nil; i++ {
		err = s.recount(r.Context(), &l.Campaigns[i])
	}
	return l, err
}

// recount brings a campaign's counts of bugs up to date, since some may have been merged after it ended.
func (s *site) recount(ctx context.Context, r *store.Run) (err error) {
	if r.Bugs, err = s.store.Count(ctx, store.Query{Campaign: r.ID}); err == nil {
		r.NewBugs, err = s.store.Count(ctx, store.Query{Campaign: r.ID, First: true})
	}
	return err
}

type campaignPage struct {
	*store.RunDetail
	// Discoveries are when it met each of its new bugs, in order.
	Discoveries []time.Time `json:"discoveries"`
}

func (s *site) campaign(r *http.Request) (*campaignPage, error) {
	d, err := s.store.RunDetail(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	found, err := s.store.Bugs(r.Context(), store.Query{Campaign: d.ID, First: true, Sort: "oldest"})
	if err != nil {
		return nil, err
	}
	p := &campaignPage{d, []time.Time{}}
	for _, b := range found {
		p.Discoveries = append(p.Discoveries, b.First)
	}
	return p, s.recount(r.Context(), &d.Run)
}

// Lull is how long the campaign went on after its latest new bug.
func (p *campaignPage) Lull() time.Duration {
	if len(p.Discoveries) == 0 {
		return p.Heard.Sub(p.Started)
	}
	return max(p.Heard.Sub(p.Discoveries[len(p.Discoveries)-1]), 0)
}

// StillFinding reports whether a new bug came in the last quarter of the campaign's time.
func (p *campaignPage) StillFinding() bool { return p.Lull() < p.Heard.Sub(p.Started)/4 }

// TopTable shows the bugs that it hit most.
func (p *campaignPage) TopTable() table {
	return table{Filter: filter{}.with("campaign", p.ID, "sort", "hits"), Bugs: p.Top}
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
