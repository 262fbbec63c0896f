package campaign

import (
	"slices"
	"sync"
	"time"

	"github.com/clfuzz/clfuzz/generator"
)

// packSizes are the numbers of cases that may share a build.
var packSizes = [...]int{1, 3, 8, 16, generator.MaxPack}

const (
	// probeEvery is how often a neighbour of the best size is tried.
	probeEvery = 5
	// costMemory is the weight that a size's past keeps at each new measurement.
	costMemory = 0.9
	// singleShare is the part of the time that goes to lone cases however well
	// packing pays, since a pack hides the bugs that need a kernel of their own.
	singleShare = 0.1
	// A build is given up after leastLimit and limitFactor times a lone case's cost.
	leastLimit  = 2 * time.Second
	limitFactor = 4
)

// A packer measures what a case costs a device in packs of each size, the
// unpacking of failures included, and picks the cheapest.
type packer struct {
	mu      sync.Mutex
	seconds [len(packSizes)]float64
	cases   [len(packSizes)]float64
	turn    int
	// barred is how many of the largest sizes are not to be used.
	barred int
	// single and total are all the time spent on lone cases, and on any.
	single, total time.Duration
}

// size is the number of cases for the next build.
func (p *packer) size() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cases[0] == 0 || p.single.Seconds() < singleShare*p.total.Seconds() {
		return 1
	}
	p.turn++
	best, sizes := 0, len(packSizes)-p.barred
	for i := range sizes {
		if p.cases[i] > 0 && p.cost(i) < p.cost(best) {
			best = i
		}
	}
	larger, smaller := min(best+1, sizes-1), max(best-1, 0)
	switch turn := p.turn; {
	case p.cases[larger] == 0:
		return packSizes[larger]
	case turn%probeEvery != 0:
	case turn/probeEvery%2 == 0:
		return packSizes[smaller]
	// A size that has proved ruinous is probed as much less often as it costs more.
	case turn/probeEvery/2%max(1, int(p.cost(larger)/p.cost(best))) == 0:
		return packSizes[larger]
	}
	return packSizes[best]
}

// bar rules out packs of so many cases, and larger ones.
func (p *packer) bar(cases int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i, _ := slices.BinarySearch(packSizes[:], max(cases, 2))
	p.barred = max(p.barred, len(packSizes)-i)
}

func (p *packer) cost(i int) float64 { return p.seconds[i] / p.cases[i] }

// measure notes what a batch that was meant to be of the given size cost.
func (p *packer) measure(size, cases int, cost time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.total += cost; size == 1 {
		p.single += cost
	}
	for i, s := range packSizes {
		if s == size && (cases > 0 || size > 1) {
			p.seconds[i] = p.seconds[i]*costMemory + max(cost, time.Microsecond).Seconds()
			p.cases[i] = p.cases[i]*costMemory + max(float64(cases), 0.1) // not 0, which stands for untried
		}
	}
}

// limit is the time after which a build is given up, or 0 for the device's own.
// By then a pack's cases could have been run one by one, and a lone case is
// likely to be a hang, which is confirmed elsewhere.
func (p *packer) limit(cases int) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cases[0] == 0 {
		return 0
	}
	return leastLimit + time.Duration(p.cost(0)*float64(max(cases, limitFactor))*float64(time.Second))
}
