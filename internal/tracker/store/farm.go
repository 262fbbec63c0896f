package store

import (
	"context"
	"strings"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// A Suspect is a case that was in flight when a machine died or a card wedged.
// No machine runs it again.
type Suspect struct {
	Key    string       `json:"key"`
	Case   *corpus.Case `json:"-"`
	Device drivers.Info `json:"device"`
	Reason string       `json:"reason"`
	Time   time.Time    `json:"time"`
}

// AddSuspect stores a suspect, unless an earlier one has its key.
func (s *Store) AddSuspect(ctx context.Context, x Suspect) error {
	source, evidence, err := packHit(finding.Finding{Device: x.Device, Case: x.Case})
	if err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		return t.put(suspects.fact(x.Key, stamp(x.Time), x.Device.ID, x.Reason, source.id, evidence.id).with(source, evidence))
	})
}

// SuspectKeys returns the key of every suspect.
func (s *Store) SuspectKeys(ctx context.Context) ([]string, error) {
	return list(ctx, s, single[string], "SELECT id FROM suspects ORDER BY id")
}

// Suspects returns the latest suspects, or all if limit is 0.
func (s *Store) Suspects(ctx context.Context, limit int) ([]Suspect, error) {
	return view(ctx, s, func(t *tx) ([]Suspect, error) {
		var x Suspect
		var source, evidence string
		all := []Suspect{}
		err := t.each("SELECT id, at, reason, source, evidence FROM suspects ORDER BY at DESC, id LIMIT +?", args{orAll(limit)},
			args{&x.Key, moment{&x.Time}, &x.Reason, &source, &evidence}, func() error {
				r, err := load[finding.Finding](t, evidence)
				if err != nil {
					return err
				}
				x.Device = r.Device
				x.Case, err = load[corpus.Case](t, source)
				all = append(all, x)
				return err
			})
		return all, err
	})
}

// An Agent is a machine that reports to a hub.
type Agent struct {
	Name    string    `json:"name"`
	Host    string    `json:"host"`
	Version string    `json:"version"`
	Devices []string  `json:"devices"`
	Heard   time.Time `json:"heard"`
	// State is Stopped in an agent's last word. Otherwise the store works it out.
	State State `json:"state"`
}

// HearAgent notes an agent's latest word.
func (s *Store) HearAgent(ctx context.Context, a Agent) error {
	return s.write(ctx, func(t *tx) error {
		return t.put(agents.fact(a.Name, stamp(a.Heard), a.Host, a.Version, strings.Join(a.Devices, "\n"), flag(a.State == Stopped)))
	})
}

// Agents returns the agents by name.
func (s *Store) Agents(ctx context.Context) ([]Agent, error) {
	return view(ctx, s, func(t *tx) ([]Agent, error) {
		var a Agent
		var lines string
		var stopped bool
		all := []Agent{}
		err := t.each("SELECT name, heard, host, version, devices, stopped FROM agents ORDER BY name", nil,
			args{&a.Name, moment{&a.Heard}, &a.Host, &a.Version, &lines, &stopped}, func() error {
				if a.State = stateWhenHeard(a.Heard); stopped {
					a.State = Stopped
				}
				a.Devices = strings.FieldsFunc(lines, func(r rune) bool { return r == '\n' })
				all = append(all, a)
				return nil
			})
		return all, err
	})
}
