package health

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/clfuzz/clfuzz/drivers"
)

// night is how long a fault counts against a card.
const night = 12 * time.Hour

// A card is one GPU, which several devices may reach through different drivers.
type card struct {
	workers   int64
	room      *semaphore.Weighted
	maxFaults int
	file      string // keeps the faults across restarts

	mu       sync.Mutex
	faults   []time.Time
	upsets   int // faults of any job, one that was only a bystander too
	launched int // launches that have begun
	landed   int // and ended
}

func newCard(info drivers.Info, opts Options) *card {
	// A context takes some hundreds of megabytes of the card's memory.
	workers := cmp.Or(int64(opts.Workers), min(max(info.Memory>>30, 2), 64))
	c := &card{
		workers: workers, room: semaphore.NewWeighted(workers), maxFaults: opts.MaxFaults,
		file: filepath.Join(opts.Dir, "faults", digest(info.Instance)+".json"),
	}
	if data, err := os.ReadFile(c.file); err == nil {
		_ = json.Unmarshal(data, &c.faults) // a torn file counts as none
	}
	return c
}

// tally returns tonight's faults and, if they have reached the cap, when the card may work again.
func (c *card) tally() (faults int, rested time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = slices.DeleteFunc(c.faults, func(t time.Time) bool { return time.Since(t) > night })
	if faults = len(c.faults); faults >= c.maxFaults {
		rested = c.faults[faults-c.maxFaults].Add(night)
	}
	return faults, rested
}

func (c *card) countFault() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = append(c.faults, time.Now())
	// If the file cannot be written, the cap still holds for this process.
	if data, err := json.Marshal(c.faults); err == nil && os.MkdirAll(filepath.Dir(c.file), 0o755) == nil {
		_ = os.WriteFile(c.file, data, 0o644)
	}
}

// A visit is one job's stay on a card.
type visit struct {
	card     *card
	upsets   int // the card's, as the job began
	launched bool
	landed   int // the card's, as the job launched
}

func (c *card) enter() *visit {
	c.mu.Lock()
	defer c.mu.Unlock()
	return &visit{card: c, upsets: c.upsets}
}

func (v *visit) launch() {
	v.card.mu.Lock()
	defer v.card.mu.Unlock()
	v.card.launched++
	v.launched, v.landed = true, v.card.landed
}

// leave reports whether the outcome may be another job's doing: the card faulted
// meanwhile, or this job faulted with others in flight.
func (v *visit) leave(o drivers.Outcome) (doubtful bool) {
	c := v.card
	c.mu.Lock()
	defer c.mu.Unlock()
	doubtful = c.upsets != v.upsets && o.Status != drivers.Built
	if o.Fault {
		c.upsets++
		doubtful = doubtful || c.launched-v.landed > 1
	}
	if v.launched {
		c.landed++
	}
	return doubtful
}
