package campaign

import (
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/generator"
)

func TestSteeringByFeedsTriesMorePairs(t *testing.T) {
	var pairs [2]int
	for steered := range pairs {
		c := newCoverage()
		o := generator.Options{Weights: map[generator.Feature]float64{denseCode: 100, "large": 0, "launch-wide": 0, "loop-nest": 0}}
		if steered == 1 {
			o.Worth = func(feeds []generator.Feed) float64 { return c.worth(feeds) / 10 } // as late in a campaign, when no draft is worth 1
		}
		for seed := range uint64(40) {
			r, err := generator.Generate(seed, o)
			if err != nil {
				t.Fatal(err)
			}
			untried, _ := c.add(r.Feeds)
			pairs[steered] += untried
		}
	}
	if 10*pairs[1] < 12*pairs[0] {
		t.Errorf("%d pairs with steering, and %d without", pairs[1], pairs[0])
	}
}

func TestOnlyRarePairsMakeACaseResembleAKnownBug(t *testing.T) {
	feedsOf := func(body string) []generator.Feed {
		return generator.FeedsOf(&corpus.Case{Source: "kernel void k(global int *o, int a, int b) {" + body + "}"}, corpus.DefaultTarget())
	}
	c, common := newCoverage(), feedsOf("*o = (a + b) ^ 3;")
	for range 100 {
		c.add(common)
	}
	c.learn(common)
	c.learn(feedsOf("*o = min(a, 1) == 1;"))
	for body, want := range map[string]bool{
		"int x = min(b, 7); *o = (x == a) + 2;": true,
		"*o = max(a, 1) == 1;":                  false,
		"*o = (a + 5) ^ b;":                     false,
	} {
		if feeds := feedsOf(body); c.resemblesKnown(feeds) != want || c.worth(feeds) < 0 != want {
			t.Errorf("%s: resembles a known bug: %v, and is worth %v", body, !want, c.worth(feeds))
		}
	}
}
