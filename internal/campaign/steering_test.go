package campaign

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/generator"
)

func TestSteeringBlamesOnlyTheGuiltyFeature(t *testing.T) {
	all := []generator.Feature{"guilty", "a", "b", "c", "d", "e"}
	random := rand.New(rand.NewPCG(1, 2))
	var s steering
	campaign := func(cases int, broken bool) (failures int) {
		for range cases {
			weights := s.weights()
			used := slices.DeleteFunc(slices.Clone(all), func(f generator.Feature) bool {
				weight, ok := weights[f]
				if !ok {
					weight = 1
				}
				return random.Float64() > weight/2
			})
			failed := broken && slices.Contains(used, "guilty")
			if s.learn(used, failed); failed {
				failures++
			}
		}
		return failures
	}
	campaign(500, true)
	if failures := campaign(1000, true); failures == 0 || failures > 50 {
		t.Errorf("%d of 1000 steered cases fail; want a few, against 500 unsteered", failures)
	}
	for f, weight := range s.weights() {
		if f != "guilty" && weight < 0.5 {
			t.Errorf("innocent feature %s has weight %v", f, weight)
		}
	}
	campaign(20000, false)
	if weight, lowered := s.weights()["guilty"]; lowered {
		t.Errorf("once the bug is gone, its feature still has weight %v", weight)
	}
}

func TestPackerFindsTheCheapestSize(t *testing.T) {
	devices := map[string]struct {
		cost func(size int) time.Duration
		want int
	}{
		"builds are dear":   {func(n int) time.Duration { return time.Duration(200+10*n) * time.Millisecond }, generator.MaxPack},
		"packs are ruinous": {func(n int) time.Duration { return time.Duration(50*n*n*n) * time.Millisecond }, 1},
		"in between":        {func(n int) time.Duration { return time.Duration(64+n*n) * time.Millisecond }, 8},
	}
	for name, device := range devices {
		var p packer
		cases := map[int]int{}
		total := 0
		for range 400 {
			size := p.size()
			cases[size] += size
			total += size
			p.measure(size, size, device.cost(size))
		}
		if cases[device.want] < total*2/3 || cases[1] == 0 {
			t.Errorf("%s: cases by size of pack are %v; want most in packs of %d, and some alone", name, cases, device.want)
		}
	}
}

func TestShardsShareNoCase(t *testing.T) {
	seen := map[uint64]bool{}
	for shard := range 3 {
		c := Campaign{conf: Config{Seed: 7, Shard: shard, Shards: 3}}
		for number := range uint64(1000) {
			seen[c.draw(number, seedStream)] = true
		}
	}
	whole := Campaign{conf: Config{Seed: 7, Shards: 1}}
	for number := range uint64(3000) {
		if !seen[whole.draw(number, seedStream)] {
			t.Fatalf("no shard has case %d", number)
		}
	}
	if len(seen) != 3000 {
		t.Errorf("three shards of 1000 cases have %d seeds", len(seen))
	}
}
