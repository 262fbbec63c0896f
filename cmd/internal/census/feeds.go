package census

import "github.com/clfuzz/clfuzz/internal/clc/feeds"

// Feeds counts the different pairs and triples of operations that feed one another.
type Feeds struct {
	Pairs   Paths `json:"pairs"`
	Triples Paths `json:"triples"`

	seen map[feeds.Feed]bool
}

// Paths splits a count by the way that the value takes to the last operation.
type Paths struct {
	Straight int `json:"straight"`
	Branch   int `json:"through_branch"`
	Loop     int `json:"round_loop"`
}

// Add counts those of one case's feeds that no earlier case had.
func (c *Feeds) Add(list []feeds.Feed) {
	if c.seen == nil {
		c.seen = map[feeds.Feed]bool{}
	}
	for _, f := range list {
		if c.seen[f] {
			continue
		}
		c.seen[f] = true
		paths := &c.Pairs
		if f.IsTriple() {
			paths = &c.Triples
		}
		switch f.Path() {
		case feeds.Straight:
			paths.Straight++
		case feeds.ThroughBranch:
			paths.Branch++
		case feeds.RoundLoop:
			paths.Loop++
		}
	}
}
