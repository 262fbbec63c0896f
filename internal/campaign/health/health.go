// Package health stands between a campaign and its devices, so that a device that
// has stopped working yields no bugs, and one kernel cannot take down card after card.
//
// A device must pass a trivial kernel before its first job, and before a failure
// is believed. Each launch on a GPU is noted on disk first; one that never ended,
// or that left the card sick, becomes a suspect, and no GPU runs it again.
package health

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

// The errors of a job that was not run, or whose outcome means nothing.
var (
	ErrSick    = errors.New("the device is sick")
	ErrSuspect = errors.New("the case is suspected of having taken down a GPU")
)

// Options configure a Monitor. Each zero value stands for a default.
type Options struct {
	Dir       string        // for the journal; clfuzz/health under XDG_STATE_HOME
	Workers   int           // jobs at once on one GPU; one for each GiB of its memory
	MaxFaults int           // on one card in a night; 50
	Retry     time.Duration // the first wait before a sick device is tried again; a minute
}

// A Suspect is a case that was running on a GPU when the card or its machine went down.
type Suspect struct {
	Key    string
	Case   *corpus.Case
	Device drivers.Info
	Reason string
	Time   time.Time
}

// Key identifies a case by its source, whatever its options and inputs.
func Key(c *corpus.Case) string { return digest(c.Source) }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:16])
}

// A Monitor watches the devices of one process. Several may share a directory.
type Monitor struct {
	opts    Options
	journal *journal

	mu       sync.Mutex
	suspects []Suspect
	banned   map[string]bool
	cards    map[string]*card // by instance
}

// Open makes suspects of the launches that an earlier process never finished.
// It writes nothing unless there is a GPU.
func Open(opts Options) (*Monitor, error) {
	if opts.Dir == "" {
		home, _ := os.UserHomeDir()
		state := cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(cmp.Or(home, "/var/tmp"), ".local", "state"))
		opts.Dir = filepath.Join(state, "clfuzz", "health")
	}
	opts.MaxFaults, opts.Retry = cmp.Or(opts.MaxFaults, 50), cmp.Or(opts.Retry, time.Minute)
	m := &Monitor{opts: opts, journal: newJournal(opts.Dir), banned: map[string]bool{}, cards: map[string]*card{}}
	var err error
	if m.suspects, err = m.journal.recover(); err != nil {
		return nil, fmt.Errorf("reading the journal of GPU launches: %w", err)
	}
	for _, s := range m.suspects {
		m.banned[s.Key] = true
	}
	return m, nil
}

// Watch returns the device to use in place of d.
func (m *Monitor) Watch(d drivers.Device) *Device {
	w := &Device{Device: d, monitor: m, examining: make(chan struct{}, 1)}
	if info := d.Info(); info.GPU {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.cards[info.Instance] == nil {
			m.cards[info.Instance] = newCard(info, m.opts)
		}
		w.card = m.cards[info.Instance]
	}
	return w
}

// Suspects lists all that arose on this machine, in this run or an earlier one.
func (m *Monitor) Suspects() []Suspect {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.suspects)
}

// Ban keeps other machines' suspects from being launched.
func (m *Monitor) Ban(keys ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, key := range keys {
		m.banned[key] = true
	}
}

func (m *Monitor) isBanned(key string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.banned[key]
}

func (m *Monitor) suspect(s Suspect) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.banned[s.Key] {
		return nil
	}
	m.banned[s.Key], m.suspects = true, append(m.suspects, s)
	return m.journal.keep(s)
}

// Close must follow the end of every job.
func (m *Monitor) Close() error { return m.journal.close() }
