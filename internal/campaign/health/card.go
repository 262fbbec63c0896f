package health

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/clfuzz/clfuzz/drivers"
)

// Night is how long a fault counts against a card.
const Night = 12 * time.Hour

// A card is one GPU, which several devices may reach through different drivers.
type card struct {
	workers   int64
	room      *semaphore.Weighted // a unit for each job
	runway    *semaphore.Weighted // a unit for each launch, or all for one that must be alone
	maxFaults int
	file      string // keeps the faults across restarts

	mu       sync.Mutex
	faults   []time.Time
	upsets   int // faults of any job, one that was only a bystander too
	launched int // launches that have begun
	landed   int // and ended
	lastRan  int // the latest of them that ran to its end
}

func newCard(info drivers.Info, opts Options) *card {
	// A context takes some hundreds of megabytes of the card's memory.
	workers := cmp.Or(int64(opts.Workers), min(max(info.Memory>>30, 2), 64))
	c := &card{
		workers: workers, room: semaphore.NewWeighted(workers), runway: semaphore.NewWeighted(workers),
		maxFaults: opts.MaxFaults, file: filepath.Join(opts.Dir, "faults", digest(info.Instance)+".json"),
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
	c.faults = slices.DeleteFunc(c.faults, func(t time.Time) bool { return time.Since(t) > Night })
	if faults = len(c.faults); faults >= c.maxFaults {
		rested = c.faults[faults-c.maxFaults].Add(Night)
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
	card   *card
	upsets int   // the card's, as the job began
	runway int64 // how much of it the job holds; 0 until it launches
	// The card's counts as the job launched.
	upsetsAtLaunch, landedAtLaunch, launchedAtLaunch int
}

func (c *card) enter(ctx context.Context) (*visit, error) {
	if err := c.room.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return &visit{card: c, upsets: c.upsets}, nil
}

// launch waits for the job's turn. To be alone is to exclude other launches; builds go on.
func (v *visit) launch(ctx context.Context, alone bool) error {
	c, runway := v.card, int64(1)
	if alone {
		runway = c.workers
	}
	if err := c.runway.Acquire(ctx, runway); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.launched++
	v.runway, v.upsetsAtLaunch, v.landedAtLaunch, v.launchedAtLaunch = runway, c.upsets, c.landed, c.launched
	return nil
}

// leave reports whether the outcome may be another job's doing: the card faulted
// meanwhile, or this job faulted with others in flight. Results are doubted only
// if the job is a fresh one, since any wrong answer is confirmed by such a job.
func (v *visit) leave(o drivers.Outcome, fresh bool) (doubtful bool) {
	c := v.card
	defer c.room.Release(1)
	defer c.runway.Release(v.runway)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch o.Status {
	case drivers.Built:
	case drivers.Ran:
		doubtful, c.lastRan = fresh && c.upsets != v.upsetsAtLaunch, max(c.lastRan, v.launchedAtLaunch)
	default:
		// Nothing held up a kernel if all that the card had in flight, and then some more, could come and go meanwhile.
		overtaken := o.Status == drivers.TimedOut && c.lastRan > v.launchedAtLaunch+int(c.workers)
		doubtful = c.upsets != v.upsets || o.Fault && c.launched-v.landedAtLaunch > 1 && !overtaken
	}
	if o.Fault {
		c.upsets++
	}
	if v.runway > 0 {
		c.landed++
	}
	return doubtful
}
