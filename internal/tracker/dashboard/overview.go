package dashboard

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

const (
	plottedDays = 30
	// shownNews bounds the bugs in the overview's JSON, and cardNews those on a vendor's card.
	shownNews = 8
	cardNews  = 4
)

// A bulletin is a card together with its news, counted as `clfuzz summary` counts them.
type bulletin struct {
	card
	News  map[store.News]int64 `json:"news"`
	Worst excerpt              `json:"worst_news"`
	// Ran is set if any of its devices has been in a campaign in that time.
	Ran bool `json:"ran"`
}

// A newsCount is one of a bulletin's counts.
type newsCount struct {
	News store.News
	N    int64
	List string
}

// Counts lists the news of each sort. Disputed bugs are rare, and left out if there are none.
func (b bulletin) Counts() (counts []newsCount) {
	for _, news := range store.AllNews() {
		if news != store.AnyNews && (news != store.NewsDisputed || b.News[news] > 0) {
			counts = append(counts, newsCount{news, b.News[news], b.Worst.Filter.List("news", string(news))})
		}
	}
	return counts
}

func (s *site) bulletin(ctx context.Context, c card, window string, stints []store.Stint, shown int) (b bulletin, err error) {
	b = bulletin{card: c, News: map[store.News]int64{}}
	b.Ran = slices.ContainsFunc(stints, func(x store.Stint) bool { return c.Name == "" || alike(c.Name, x.Vendor) })
	recent := c.Scope.with("since", window)
	for _, news := range store.AllNews() {
		if news == store.AnyNews {
			b.Worst, err = s.excerpt(ctx, recent.with("news", string(news)), 0, shown)
		} else {
			b.News[news], err = s.count(ctx, recent.with("news", string(news)))
		}
		if err != nil {
			break
		}
	}
	return b, err
}

// compareBulletins puts first the vendor with the worst news, and then the one with most to look at.
func compareBulletins(a, b bulletin) int {
	unwelcome := func(b bulletin) int64 { return b.News[store.NewsNew] + b.News[store.NewsCameBack] }
	rank := func(b bulletin) int {
		if len(b.Worst.Bugs) == 0 {
			return math.MaxInt
		}
		return b.Worst.Bugs[0].Rank
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(unwelcome(b), unwelcome(a)), cmp.Compare(b.Open, a.Open))
}

type overview struct {
	Total   bulletin    `json:"total"`
	Vendors []bulletin  `json:"vendors"`
	Days    []store.Day `json:"days"`
	// Since is when the news begin, and Window how far back that is.
	Since    time.Time   `json:"since"`
	Window   option      `json:"-"`
	News     []store.Bug `json:"news"`
	MoreNews bool        `json:"more_news"`
	// Unwell are the devices that were sick or doubtful when last heard of since then.
	Unwell []store.Stint `json:"unwell_devices"`
	Latest *store.Run    `json:"latest_campaign"`
	Path   string        `json:"-"`
}

func (s *site) overview(r *http.Request) (o *overview, err error) {
	ctx := r.Context()
	o = &overview{Vendors: []bulletin{}, Window: window(r.URL.Query().Get("since")), Path: s.store.Path()}
	if o.Since, err = since(o.Window.Value); err != nil {
		return nil, err
	}
	f, err := s.figures(ctx)
	if err != nil {
		return nil, err
	}
	stints, err := s.store.Stints(ctx, o.Since)
	if err != nil {
		return nil, err
	}
	if o.Total, err = s.bulletin(ctx, f.card("", ""), o.Window.Value, stints, shownNews); err != nil {
		return nil, err
	}
	for _, vendor := range f.vendors() {
		b, err := s.bulletin(ctx, f.card(vendor, ""), o.Window.Value, stints, cardNews)
		if err != nil {
			return nil, err
		}
		o.Vendors = append(o.Vendors, b)
	}
	slices.SortStableFunc(o.Vendors, compareBulletins)
	o.Since, o.News, o.MoreNews = o.Since.UTC().Truncate(time.Second), o.Total.Worst.Bugs, o.Total.Worst.More()
	o.Unwell = slices.DeleteFunc(stints, func(x store.Stint) bool { return x.Health == store.Healthy })
	runs, err := s.store.Runs(ctx, 0, 1)
	if err != nil {
		return nil, err
	}
	if len(runs) > 0 {
		o.Latest = &runs[0]
	}
	o.Days, err = s.store.Days(ctx, "", "", plottedDays)
	return o, err
}

// window names a value of "since" in words that can follow "Nothing ran".
func window(value string) option {
	value = cmp.Or(value, windows[0].Value)
	if i := slices.IndexFunc(windows, func(o option) bool { return o.Value == value }); i >= 0 {
		return option{value, "in the last " + windows[i].Label}
	}
	return option{value, "since " + value}
}
