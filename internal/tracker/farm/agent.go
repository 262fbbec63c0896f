package farm

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

const (
	// An agent reports after firstBeat, and then at intervals that double up to Beat.
	firstBeat = time.Second
	// Beat is the interval between an agent's reports, unless leases are short.
	Beat = 15 * time.Second
	// askAgain is how long an agent that got no lease makes cases of its own.
	askAgain = 10 * time.Second
	// farewell bounds the last report, so that Ctrl-C is quick. What is left goes at the next start.
	farewell = 1500 * time.Millisecond
)

// AgentOptions describe an agent.
type AgentOptions struct {
	Settings
	Store *store.Store
	// Self is how the dashboard shows the agent.
	Self store.Agent
}

// An Agent ties a campaign and its store to a farm. The campaign calls Next,
// Done and Claim, which all work without the hub.
type Agent struct {
	o    AgentOptions
	link atomic.Pointer[Link]
	// up is set while the last report got through.
	up       atomic.Bool
	wake     chan struct{}
	problems trouble
	beat     time.Duration

	mu     sync.Mutex
	leases []*lease // the last is the one in use
}

// OpenAgent makes a first report. It fails only if the hub refuses the agent:
// one that cannot be reached is tried again by Run.
func OpenAgent(ctx context.Context, o AgentOptions) (*Agent, error) {
	a := &Agent{o: o, wake: make(chan struct{}, 1), beat: Beat}
	a.problems = trouble{log: o.Log, failing: "cannot report to the hub; working on, and keeping findings in " + o.Store.Path(), ended: "caught up with the hub"}
	if err := a.report(ctx); err != nil {
		return nil, err
	}
	return a, nil
}

// Run reports to the hub until ctx ends, or until the hub refuses the agent.
func (a *Agent) Run(ctx context.Context) error {
	for pause := firstBeat; ; pause = min(2*pause, Beat) {
		select {
		case <-ctx.Done():
			return nil
		case <-a.wake:
		case <-time.After(min(pause, a.beat)):
		}
		wasUp := a.up.Load()
		if err := a.report(ctx); err != nil {
			return err
		}
		if wasUp != a.up.Load() {
			pause = firstBeat / 2
		}
	}
}

// Close makes a last report and gives back the unfinished ranges. Call it once the campaign and Run have returned.
func (a *Agent) Close(ctx context.Context) {
	link := a.link.Load()
	if link == nil {
		return
	}
	defer link.Close()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
	defer cancel()
	a.o.Self.State = store.Stopped
	if err := a.exchange(ctx); err != nil {
		a.o.Log.Warn("some findings have not reached the hub; they go when the agent next starts", "error", err)
		return
	}
	for _, l := range a.leases {
		if l.message != nil {
			_ = l.message.Nak() // otherwise the lease runs out
		}
	}
	_ = link.conn.FlushWithContext(ctx)
}

// undated hides a context's deadline, for which JetStream would wait in place of patience.
type undated struct{ context.Context }

func (undated) Deadline() (time.Time, bool) { return time.Time{}, false }

// report returns only the errors that waiting cannot mend.
func (a *Agent) report(ctx context.Context) error {
	err := a.exchange(undated{ctx})
	a.up.Store(err == nil)
	if errors.Is(err, ErrRefused) || errors.Is(err, store.ErrDamaged) {
		return err
	}
	if ctx.Err() == nil {
		a.problems.note(err)
	}
	return nil
}

func (a *Agent) exchange(ctx context.Context) error {
	link, err := a.dial(ctx)
	if err != nil {
		return err
	}
	farm, lasts, err := link.Farm(ctx)
	if err != nil {
		return err
	}
	a.beat = min(Beat, lasts/4)
	// A range counts as finished only once its findings have left this machine.
	finished := a.renewLeases()
	if err := a.send(ctx, link, farm); err != nil {
		return err
	}
	for _, l := range finished {
		if err := a.release(ctx, l); err != nil {
			return err
		}
	}
	return a.learn(ctx, link, farm)
}

func (a *Agent) dial(ctx context.Context) (*Link, error) {
	if link := a.link.Load(); link != nil {
		if !link.conn.IsClosed() {
			return link, nil
		}
		a.link.Store(nil)
	}
	link, err := Dial(ctx, a.o.Settings, a.o.Self.Name)
	if err == nil {
		a.link.Store(link)
	}
	return link, err
}

func (a *Agent) send(ctx context.Context, link *Link, farm string) error {
	st, self, bookmark := a.o.Store, a.o.Self, "sent to "+farm
	self.Heard = time.Now()
	if err := st.HearAgent(ctx, self); err != nil {
		return err
	}
	cursor, err := st.Cursor(ctx, bookmark)
	if err != nil {
		return err
	}
	_, err = drain(ctx, st, store.Everything, cursor, func(delta []byte, next int64) error {
		if err := link.Send(ctx, farm, delta); err != nil {
			return err
		}
		return st.SetCursor(ctx, bookmark, next)
	})
	return err
}

func (a *Agent) learn(ctx context.Context, link *Link, farm string) error {
	st, bookmark := a.o.Store, "learnt from "+farm
	after, err := st.Cursor(ctx, bookmark)
	if err != nil {
		return err
	}
	return link.Learn(ctx, after, func(delta []byte, place int64) error {
		if err := st.Apply(ctx, store.Knowledge, delta); errors.Is(err, store.ErrBadDelta) {
			a.o.Log.Warn("refused a malformed message from the hub", "error", err)
		} else if err != nil {
			return err
		}
		return st.SetCursor(ctx, bookmark, place)
	})
}

// renewLeases tells the hub that the leases are still in hand, and returns those whose cases are all done.
func (a *Agent) renewLeases() (finished []*lease) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, l := range a.leases {
		if l.message == nil {
			continue
		}
		_ = l.message.InProgress() // at worst another agent does the range too
		if l.done >= l.Count {
			finished = append(finished, l)
		}
	}
	return finished
}

func (a *Agent) release(ctx context.Context, l *lease) error {
	a.o.Log.Debug("finished a range", "first", l.First, "count", l.Count)
	a.mu.Lock()
	a.leases = slices.DeleteFunc(a.leases, func(held *lease) bool { return held == l })
	message := l.message
	a.mu.Unlock()
	// If this is lost, the lease runs out and the range is done again.
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return message.DoubleAck(ctx)
}

// Next returns the number of a case to make: from a leased range, or without the hub, from a random one.
func (a *Agent) Next(ctx context.Context) (number uint64, ok bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if ctx.Err() != nil {
		return 0, false
	}
	if n := len(a.leases); n == 0 || a.leases[n-1].spent() {
		a.leases = slices.DeleteFunc(a.leases, func(l *lease) bool { return l.message == nil })
		a.leases = append(a.leases, a.nextLease())
	}
	l := a.leases[len(a.leases)-1]
	l.taken++
	return l.First + l.taken - 1, true
}

func (a *Agent) nextLease() *lease {
	for range len(a.leases) + 1 {
		link := a.link.Load()
		if link == nil || !a.up.Load() {
			break
		}
		l, err := link.lease()
		if err != nil {
			a.o.Log.Debug("no range to lease", "error", err)
			break
		}
		if !a.renewedBy(l) {
			return l
		}
	}
	return &lease{Range: Range{privateNumbers + rand.Uint64N(privateNumbers-maxRange), maxRange}, since: time.Now()}
}

// renewedBy reports whether a range that ran out during a break has come back to the agent that still has it.
func (a *Agent) renewedBy(again *lease) bool {
	i := slices.IndexFunc(a.leases, func(l *lease) bool { return l.First == again.First })
	if i >= 0 {
		a.leases[i].message = again.message
	}
	return i >= 0
}

// Done notes that a case's findings are in the store.
func (a *Agent) Done(number uint64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if i := slices.IndexFunc(a.leases, func(l *lease) bool { return number-l.First < l.Count }); i >= 0 {
		a.leases[i].done++
	}
}

// Claim reports whether this agent should reduce a bug. It must have a case that
// shows the bug, and be the first to ask. Without the hub it goes ahead.
func (a *Agent) Claim(ctx context.Context, bugID string) bool {
	if hits, err := a.o.Store.Hits(ctx, bugID, 1); err != nil || len(hits) == 0 {
		return false
	}
	select {
	case a.wake <- struct{}{}:
	default:
	}
	link := a.link.Load()
	if link == nil || !a.up.Load() {
		return true
	}
	mine, err := link.claim(undated{ctx}, bugID, a.o.Store.ID())
	return mine || err != nil
}
