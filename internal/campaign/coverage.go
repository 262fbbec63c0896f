package campaign

import (
	"slices"
	"sync"

	"github.com/clfuzz/clfuzz/generator"
)

const (
	pairCounters = 1 << 19
	feedBits     = 1 << 23
	// After ageAfter cases the counts are halved and the rest is forgotten, so that there is always something to steer toward.
	ageAfter = 1 << 15
	// A draft with enoughPairs untried pairs is taken without a look at any other.
	enoughPairs = 6
	// A pair is rare if fewer than one case in rareBelow has it.
	rareBelow = 40
	// maxPatterns bounds the patterns of known bugs; the oldest give way.
	maxPatterns = 1024
)

// coverage knows which operations have fed which on one device, and which of
// them its known wrong answers are made of. It takes 2 MB, however long a campaign runs.
type coverage struct {
	mu    sync.RWMutex
	cases int
	// pairs counts the cases that had each pair, and feeds has a bit for each feed. Both are indexed by hash.
	pairs []uint16
	feeds []uint64
	// patterns hold the pairs of reduced wrong answers.
	patterns [][]generator.Feed
}

func newCoverage() *coverage {
	return &coverage{pairs: make([]uint16, pairCounters), feeds: make([]uint64, feedBits/64)}
}

// pairsAmong lists the different pairs in sorted feeds, whatever their paths.
func pairsAmong(feeds []generator.Feed) []generator.Feed {
	var pairs []generator.Feed
	for _, f := range feeds {
		if pair, ok := f.Pair(); ok {
			pairs = append(pairs, pair)
		}
	}
	return slices.Compact(pairs)
}

func (c *coverage) count(pair generator.Feed) *uint16 { return &c.pairs[pair>>8%pairCounters] }

func (c *coverage) bit(f generator.Feed) (word *uint64, mask uint64) {
	return &c.feeds[f%feedBits/64], 1 << (f % 64)
}

// add notes a case that the device has been given, and returns how many of its pairs and triples were untried.
func (c *coverage) add(feeds []generator.Feed) (pairs, triples int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, pair := range pairsAmong(feeds) {
		n := c.count(pair)
		if *n == 0 {
			pairs++
		}
		*n = min(*n, ageAfter) + 1
	}
	for _, f := range feeds {
		word, mask := c.bit(f)
		if *word&mask == 0 && f.IsTriple() {
			triples++
		}
		*word |= mask
	}
	if c.cases++; c.cases == ageAfter {
		c.cases /= 2
		clear(c.feeds)
		for i := range c.pairs {
			c.pairs[i] /= 2
		}
	}
	return pairs, triples
}

// worth rates a draft for generator.Options.Worth: by its untried pairs, then by its other
// untried feeds. One that is likely to show a known bug again is worth less than any other.
func (c *coverage) worth(feeds []generator.Feed) float64 {
	if c.resemblesKnown(feeds) {
		return -1
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	worth := 0.0
	for _, pair := range pairsAmong(feeds) {
		if *c.count(pair) == 0 {
			worth += 1.0 / enoughPairs
		}
	}
	for _, f := range feeds {
		if word, mask := c.bit(f); *word&mask == 0 {
			worth += 0.9 / float64(len(feeds))
		}
	}
	return worth
}

// learn takes the feeds of a reduced wrong answer as a pattern of its bug.
func (c *coverage) learn(reduced []generator.Feed) {
	pattern := pairsAmong(reduced)
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(pattern) > 0 && !slices.ContainsFunc(c.patterns, func(p []generator.Feed) bool { return slices.Equal(p, pattern) }) {
		c.patterns = append(c.patterns[max(len(c.patterns)+1-maxPatterns, 0):], pattern)
	}
}

// resemblesKnown reports whether a case has all the pairs of a pattern, and is unlikely to have them by chance.
func (c *coverage) resemblesKnown(feeds []generator.Feed) bool {
	pairs := pairsAmong(feeds)
	c.mu.RLock()
	defer c.mu.RUnlock()
	return slices.ContainsFunc(c.patterns, func(pattern []generator.Feed) bool {
		chance := 1.0
		for _, pair := range pattern {
			if _, found := slices.BinarySearch(pairs, pair); !found {
				return false
			}
			chance *= min(float64(*c.count(pair))/float64(c.cases+1), 1)
		}
		return chance < 1.0/rareBelow
	})
}
