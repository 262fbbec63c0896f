package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"
)

// ErrNoCampaign is the error for an id that names no campaign.
var ErrNoCampaign = errors.New("no such campaign")

// A Run is a campaign as the store last heard of it.
type Run struct {
	ID string `json:"id"`
	Plan
	Started time.Time `json:"started"`
	Heard   time.Time `json:"heard"`
	Ended   bool      `json:"ended"`
	State   State     `json:"state"`
	Cases   int64     `json:"cases"`
	Runs    int64     `json:"runs"`
	Bugs    int64     `json:"bugs"` // distinct ones that it hit
	NewBugs int64     `json:"new_bugs"`
	// Unwell counts its devices that are sick or doubtful.
	Unwell int `json:"unwell_devices"`

	ending ending
}

const selectRuns = `SELECT id, seed, shard, shards, host, generator, started, heard, ended, ended = 1, cases, runs, bugs, new_bugs,
	(SELECT count(*) FROM devices WHERE campaign = id AND health != 'healthy') FROM campaigns`

func (r *Run) fields() args {
	return args{
		&r.ID, &r.Seed, &r.Shard, &r.Shards, &r.Host, &r.Generator, moment{&r.Started}, moment{&r.Heard}, &r.ending, &r.Ended,
		&r.Cases, &r.Runs, &r.Bugs, &r.NewBugs, &r.Unwell,
	}
}

func (r *Run) fact() fact {
	return campaigns.fact(r.ID, stamp(r.Started), strconv.FormatUint(r.Seed, 10), num(r.Shard), num(r.Shards), r.Host, r.Generator,
		stamp(r.Heard), num(int(r.ending)), num(r.Cases), num(r.Runs), num(r.Bugs), num(r.NewBugs))
}

// Runs returns campaigns, the one last heard of first. A limit of 0 is none.
func (s *Store) Runs(ctx context.Context, offset, limit int) ([]Run, error) {
	runs, err := list(ctx, s, (*Run).fields, selectRuns+" ORDER BY heard DESC, id DESC LIMIT +? OFFSET ?", orAll(limit), offset)
	for i := range runs {
		runs[i].State = s.runState(&runs[i])
	}
	return runs, err
}

// A Stint is one device's latest part in a campaign.
type Stint struct {
	Campaign string `json:"campaign"`
	Host     string `json:"host"`
	Device   string `json:"device"`
	Vendor   string `json:"vendor"`
	Family   string `json:"family"`
	Health   Health `json:"health"`
	Reason   string `json:"reason,omitempty"`
}

// Stints returns one for each device of each host that has been in a campaign since a time.
func (s *Store) Stints(ctx context.Context, since time.Time) ([]Stint, error) {
	// Beside max, SQLite takes the other columns from the row that has it.
	return list(ctx, s, func(x *Stint) args {
		return args{new(int64), &x.Campaign, &x.Host, &x.Device, &x.Vendor, &x.Family, &x.Health, &x.Reason}
	}, `SELECT max(heard), id, host, device, vendor, family, health, reason FROM campaigns CROSS JOIN devices ON campaign = id
		WHERE heard >= ? GROUP BY host, device ORDER BY host, device`, micros(since))
}

// A RunDetail is all that the store knows of one campaign.
type RunDetail struct {
	Run
	Devices []DeviceTally `json:"devices"`
	Curve   []Point       `json:"curve"`
	// Top holds the bugs that it hit most. Their Hits are this campaign's alone.
	Top []Bug `json:"top_bugs"`
}

// A DeviceTally is one device's part in a campaign.
type DeviceTally struct {
	ID       string `json:"id"`
	Vendor   string `json:"vendor"`
	Family   string `json:"family"`
	Version  string `json:"version"`
	Instance string `json:"instance"`
	Health   Health `json:"health"`
	Reason   string `json:"reason,omitempty"`
	Tally
}

// A Point is how far a campaign had come at one time.
type Point struct {
	At    time.Time `json:"at"`
	Cases int64     `json:"cases"`
	Runs  int64     `json:"runs"`
	Bugs  int64     `json:"bugs"`
}

const maxTop = 15

// RunDetail returns all that the store knows of a campaign.
func (s *Store) RunDetail(ctx context.Context, id string) (*RunDetail, error) {
	return view(ctx, s, func(t *tx) (d *RunDetail, err error) {
		d = new(RunDetail)
		if err := t.scan(selectRuns+" WHERE id = ?", args{id}, d.fields()...); err != nil {
			return nil, err
		}
		if d.ID == "" {
			return nil, fmt.Errorf("%w: %.40q", ErrNoCampaign, id)
		}
		d.State = s.runState(&d.Run)
		d.Curve, err = collect(t, func(p *Point) args { return args{moment{&p.At}, &p.Cases, &p.Runs, &p.Bugs} },
			"SELECT at, cases, runs, bugs FROM progress WHERE campaign = ? ORDER BY at", id)
		if err != nil {
			return nil, err
		}
		if d.Devices, err = t.deviceTallies(id); err != nil {
			return nil, err
		}
		d.Top, err = collect(t, func(b *Bug) args { return append(b.fields(), &b.Hits) }, `
			SELECT b.*, sum(n) FROM (SELECT bug, hits - moved AS n FROM counts WHERE campaign = ? ORDER BY hits DESC LIMIT +?)
			CROSS JOIN bugs AS member ON member.id = bug CROSS JOIN (`+selectBugs+`) AS b ON b.id = member.root
			GROUP BY b.id HAVING sum(n) > 0 ORDER BY sum(n) DESC, b.id`, id, maxTop)
		return d, err
	})
}

func (t *tx) deviceTallies(campaign string) ([]DeviceTally, error) {
	all, err := collect(t, func(d *DeviceTally) args {
		return args{&d.ID, &d.Vendor, &d.Family, &d.Version, &d.Instance, &d.Health, &d.Reason}
	}, "SELECT device, vendor, family, version, instance, health, reason FROM devices WHERE campaign = ? ORDER BY device", campaign)
	if err != nil {
		return nil, err
	}
	work, err := t.tallies("SELECT device, what, n FROM tallies WHERE campaign = ?", campaign)
	for i := range all {
		all[i].Tally = work[all[i].ID]
	}
	return all, err
}
