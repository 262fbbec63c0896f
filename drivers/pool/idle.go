package pool

import (
	"errors"
	"slices"
	"sync"
)

// idleWorkers holds the warm workers of all devices, within a bound on their memory.
type idleWorkers struct {
	// perKind bounds those of one device and environment.
	perKind int
	memory  int64

	mu      sync.Mutex
	workers []*worker // least recently used first
	closed  bool
}

func (w *worker) serves(d *device, env []string) bool {
	return w.device == d && slices.Equal(w.env, env)
}

// take returns nil if the device has no suitable worker.
func (l *idleWorkers) take(d *device, env []string, fresh bool) (*worker, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errors.New("the pool is closed")
	}
	for i := len(l.workers) - 1; i >= 0; i-- {
		w := l.workers[i]
		if !w.serves(d, env) || fresh && w.jobs > 0 {
			continue
		}
		l.workers = slices.Delete(l.workers, i, i+1)
		if !w.process.HasExited() {
			return w, nil
		}
		w.close()
	}
	return nil, nil
}

func (l *idleWorkers) put(w *worker) {
	for _, evicted := range l.add(w) {
		evicted.close()
	}
}

func (l *idleWorkers) add(w *worker) (evicted []*worker) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return []*worker{w}
	}
	kept, memory, same := []*worker{w}, w.memory, 1
	for _, old := range slices.Backward(l.workers) {
		alike := old.serves(w.device, w.env)
		if alike {
			same++
		}
		if memory+old.memory > l.memory || alike && same > l.perKind {
			evicted = append(evicted, old)
			continue
		}
		kept, memory = append(kept, old), memory+old.memory
	}
	slices.Reverse(kept)
	l.workers = kept
	return evicted
}

func (l *idleWorkers) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range l.workers {
		w.close()
	}
	l.workers, l.closed = nil, true
}
