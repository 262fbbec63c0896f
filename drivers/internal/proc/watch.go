package proc

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/drivers"
)

const (
	sampleEvery = 100 * time.Millisecond
	// starvation is how many times its limit a job may last by the wall clock.
	starvation = 50
)

// Limits bound one job.
type Limits struct {
	Time   time.Duration // of the process's own
	Memory int64         // resident bytes, descendants included
}

// An Overrun says that a job had to be stopped.
type Overrun struct {
	Status drivers.Status // TimedOut or Limited
	Reason string
}

// Apply gives an outcome the overrun's status and, for a limit, ends its log with the reason.
func (v Overrun) Apply(o *drivers.Outcome) {
	o.Status, o.Signal, o.Code = v.Status, "", 0
	if v.Status == drivers.Limited {
		o.Log = JoinLogs(o.Log, "clfuzz: "+v.Reason)
	}
}

// A Watch holds one job of a process to its limits.
//
// A process's own time is what passes while it computes or sleeps. So a spin and
// a deadlock both run out of it, and waiting for a core or a disk does not.
type Watch struct {
	// Sharers, if set, says among how many jobs the time that now passes is divided.
	Sharers func() int

	process         *Process
	limits          Limits
	own, held, wall time.Duration
	last            sample
	busy            map[thread]time.Duration // recent CPU time, with the older fading
}

// Watch starts to count the time of a job.
func (p *Process) Watch(limits Limits) *Watch {
	return &Watch{process: p, limits: limits}
}

// Own is the own time of the job, which has ended. Its CPU time stands in for what the samples missed.
func (w *Watch) Own(o drivers.Outcome) time.Duration { return max(w.own, min(o.CPU, o.Elapsed)) }

// Wait returns when done is closed, ctx ends or a limit is passed. It leaves the process running.
func (w *Watch) Wait(ctx context.Context, done <-chan struct{}) (*Overrun, error) {
	ticker := time.NewTicker(sampleEvery)
	defer ticker.Stop()
	for before := time.Now(); ; {
		select {
		case <-done:
			return nil, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ticker.C:
		}
		now := time.Now()
		// Of a long gap, as when we were suspended, one sample tells nothing.
		w.count(takeSample(w.process.pid), min(now.Sub(before), 3*sampleEvery))
		before = now
		if overrun := w.overrun(); overrun != nil {
			select {
			case <-done:
				return nil, nil
			default:
				return overrun, nil
			}
		}
	}
}

func (w *Watch) count(s sample, passed time.Duration) {
	last := w.last
	w.last = s
	if last.threads == nil {
		return
	}
	busy := make(map[thread]time.Duration, len(s.threads))
	for t, cpu := range s.threads {
		busy[t] = w.busy[t]*7/8 + cpu - last.threads[t]
	}
	w.busy = busy

	own := passed
	if s.runnable || s.held {
		own = min(max(s.cpu-last.cpu, 0), passed)
	}
	if s.held && own == 0 {
		w.held += passed
	} else {
		w.held = 0
	}
	if w.Sharers != nil {
		own /= time.Duration(max(w.Sharers(), 1))
	}
	w.own += own
	w.wall += passed
}

func (w *Watch) overrun() *Overrun {
	switch {
	case w.last.memory > w.limits.Memory:
		return &Overrun{drivers.Limited, fmt.Sprintf("stopped at the memory limit of %d MiB", w.limits.Memory>>20)}
	case w.own >= w.limits.Time:
		return &Overrun{drivers.TimedOut, fmt.Sprintf("no result in %v", w.limits.Time.Round(100*time.Millisecond))}
	case w.held >= max(w.limits.Time, 2*time.Second):
		return &Overrun{drivers.Limited, "the process was stopped from outside, or is held up in the kernel"}
	case w.wall/starvation >= w.limits.Time:
		return &Overrun{drivers.Limited, "the machine is too busy to finish the job"}
	}
	return nil
}

// Abort asks a hung process for its backtrace, and gives it a moment to end.
// SIGABRT goes to the thread that has lately been busiest or, if all are
// idle, to thread idle of the process itself; 0 stands for its first.
func (w *Watch) Abort(ctx context.Context, idle int) {
	p := w.process
	target, most := thread{p.pid, idle}, 2*tick
	if idle == 0 {
		target.tid = p.pid
	}
	for t, cpu := range w.busy {
		if cpu > most {
			target, most = t, cpu
		}
	}
	if !p.HasExited() && unix.Tgkill(target.pid, target.tid, unix.SIGABRT) == nil {
		_, _ = p.Watch(Limits{time.Second, 2 * w.limits.Memory}).Wait(ctx, p.exited) // the caller kills it in any case
	}
}
