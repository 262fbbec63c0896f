package dashboard

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// A comparison sorts the bugs that either of two builds has by what the other does with them.
type comparison struct {
	Base  store.Build `json:"base"`
	Build store.Build `json:"build"`

	New            excerpt `json:"new"`
	Gone           excerpt `json:"gone"`
	Still          excerpt `json:"still_there"`
	UntriedOnBuild excerpt `json:"not_tried_on_build"`
	UntriedOnBase  excerpt `json:"not_tried_on_base"`

	Controls []control `json:"-"` // nil if the store has no two builds
}

// A group is one of a comparison's lists.
type group struct {
	*excerpt
	Name, Class, Meaning string
	base, build          store.Standing
	// Command fills the gap, if the group is of bugs that were not tried.
	Command string
}

// Groups lists the comparison's lists.
func (c *comparison) Groups() []group {
	return []group{
		{&c.New, "new", "fails", "The first build passes these, and the second fails.", store.Passing, store.Failing, ""},
		{&c.Gone, "gone", "passes", "The first build fails these, and the second passes.", store.Failing, store.Passing, ""},
		{&c.Still, "still there", "", "Both builds fail these.", store.Failing, store.Failing, ""},
		{&c.UntriedOnBuild, "not tried on the second", "", "The first build fails these. The second has not run them, or could not judge them.", store.Failing, store.Unknown, recheck(c.Build)},
		{&c.UntriedOnBase, "not tried on the first", "", "The second build fails these. The first has not run them, or could not judge them.", store.Unknown, store.Failing, recheck(c.Base)},
	}
}

func (s *site) compare(r *http.Request) (*comparison, error) {
	f, err := s.figures(r.Context())
	if err != nil || len(f.builds) < 2 {
		return &comparison{}, err
	}
	c := &comparison{}
	if c.Base, c.Build, err = f.pair(r.URL.Query().Get("base"), r.URL.Query().Get("build")); err != nil {
		return nil, err
	}
	c.Controls = []control{{"base", "First build", c.Base.Key(), f.buildOptions()}, {"build", "Second build", c.Build.Key(), f.buildOptions()}}
	for _, g := range c.Groups() {
		chosen := filter{}.with("base", c.Base.Key(), "base_result", string(g.base), "build", c.Build.Key(), "result", string(g.build))
		if *g.excerpt, err = s.excerpt(r.Context(), chosen, 0, pageSize); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// pair finds two builds by their keys. Without a key, the second is the latest to have
// followed another of its family, and the first is its neighbour in the order of families and versions.
func (f figures) pair(baseKey, buildKey string) (base, build store.Build, err error) {
	find := func(key string) int {
		i := slices.IndexFunc(f.builds, func(b store.BuildTally) bool { return b.Key() == key })
		if i < 0 {
			err = fmt.Errorf("%w: the store knows no build %.80q", errNoPage, key)
		}
		return max(i, 0)
	}
	var successor store.Build
	for i, b := range f.builds[1:] {
		if b.Family == f.builds[i].Family && !b.First.Before(successor.First) {
			successor = b.Build
		}
	}
	second := find(cmp.Or(buildKey, cmp.Or(successor, f.builds[1].Build).Key()))
	first := second - 1
	if next := second + 1; first < 0 || next < len(f.builds) && f.builds[first].Family != f.builds[second].Family {
		first = next
	}
	if baseKey != "" {
		first = find(baseKey)
	}
	return f.builds[first].Build, f.builds[second].Build, err
}
