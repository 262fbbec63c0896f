package pool

import (
	"errors"
	"slices"
	"sync"
)

// idleWorkers holds the warm workers of all devices, within a bound on their memory.
type idleWorkers struct {
	perDevice int
	memory    int64

	mu      sync.Mutex
	workers []*worker // least recently used first
	closed  bool
}

// take returns nil if the device has no suitable worker.
func (l *idleWorkers) take(d *device, fresh bool) (*worker, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errors.New("the pool is closed")
	}
	for i := len(l.workers) - 1; i >= 0; i-- {
		w := l.workers[i]
		if w.device != d || fresh && w.jobs > 0 {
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
		if old.device == w.device {
			same++
		}
		if memory+old.memory > l.memory || old.device == w.device && same > l.perDevice {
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
