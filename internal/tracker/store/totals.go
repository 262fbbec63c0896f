package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
)

// A Total counts the rows that are alike in all its other fields.
type Total struct {
	Vendor   string         `json:"vendor"`
	Family   string         `json:"device"`
	Kind     corpus.Verdict `json:"kind"`
	Status   Status         `json:"status"`
	Disputed bool           `json:"disputed"`
	Unsorted bool           `json:"unsorted"`
	Bugs     int64          `json:"bugs"`
	Hits     int64          `json:"hits"`
}

// Totals counts the bugs and the unsorted rows, by vendor and family.
func (s *Store) Totals(ctx context.Context) ([]Total, error) {
	return list(ctx, s, func(x *Total) args {
		return args{&x.Vendor, &x.Family, &x.Kind, &x.Status, &x.Disputed, &x.Unsorted, &x.Bugs, &x.Hits}
	}, `SELECT vendor, family, kind, status, class = 'disputed', class = 'unsorted', bugs, hits
		FROM bug_totals WHERE bugs > 0 AND class != 'alias'`)
}

// A Tally counts work done.
type Tally struct {
	Cases    int64    `json:"cases"`
	Runs     int64    `json:"runs"`
	Failures Failures `json:"failures"`
}

// Failures counts runs by kind.
type Failures map[corpus.Verdict]int64

// MarshalJSON writes an object even if there are none.
func (f Failures) MarshalJSON() ([]byte, error) {
	if f == nil {
		return []byte("{}"), nil
	}
	return json.Marshal(map[corpus.Verdict]int64(f))
}

func (x *Tally) count(what string, n int64) {
	if what == tallyCases {
		x.Cases += n
		return
	}
	x.Runs += n
	if kind := corpus.Verdict(what); kind.BlamesCompiler() {
		x.Add(Tally{Failures: map[corpus.Verdict]int64{kind: n}})
	}
}

// Add adds another tally to x.
func (x *Tally) Add(y Tally) {
	x.Cases, x.Runs = x.Cases+y.Cases, x.Runs+y.Runs
	for kind, n := range y.Failures {
		if x.Failures == nil {
			x.Failures = map[corpus.Verdict]int64{}
		}
		x.Failures[kind] += n
	}
}

// tallies adds up a query's rows of a name, what was counted and how many, by name.
func (t *tx) tallies(query string, parameters ...any) (map[string]Tally, error) {
	var name, what string
	var n int64
	all := map[string]Tally{}
	return all, t.each(query, parameters, args{&name, &what, &n}, func() error {
		x := all[name]
		x.count(what, n)
		all[name] = x
		return nil
	})
}

// A BuildTally is the work done on one build, in all campaigns.
type BuildTally struct {
	Build
	Tally
}

// Builds returns every build, by family and then oldest first.
func (s *Store) Builds(ctx context.Context) ([]BuildTally, error) {
	return view(ctx, s, func(t *tx) ([]BuildTally, error) {
		builds, err := collect(t, (*Build).fields, selectBuilds)
		if err != nil {
			return nil, err
		}
		slices.SortFunc(builds, compareBuilds)
		work, err := t.tallies("SELECT family || ' ' || build, what, n FROM run_totals")
		all := make([]BuildTally, len(builds))
		for i, b := range builds {
			all[i] = BuildTally{b, work[b.Family+" "+b.ID]}
		}
		return all, err
	})
}

// A Day is what happened on one day, in UTC.
type Day struct {
	Date    time.Time `json:"date"`
	NewBugs int64     `json:"new_bugs"`
	Tally
}

// Days returns the n days that end with the latest on which anything happened.
// An empty vendor or family stands for all.
func (s *Store) Days(ctx context.Context, vendor, family string, n int) ([]Day, error) {
	return view(ctx, s, func(t *tx) ([]Day, error) {
		var day, count int64
		var what string
		last := micros(now()) / microsPerDay
		if err := t.scan("SELECT day FROM day_totals WHERE day <= ? ORDER BY day DESC", args{last}, &last); err != nil {
			return nil, err
		}
		first, days := last-int64(n)+1, make([]Day, n)
		for i := range days {
			days[i].Date = time.UnixMicro((first + int64(i)) * microsPerDay).UTC()
		}
		return days, t.each(`SELECT day, what, sum(n) FROM day_totals
			WHERE day BETWEEN ? AND ? AND ? IN ('', vendor) AND ? IN ('', family) GROUP BY day, what`,
			args{first, last, vendor, family}, args{&day, &what, &count}, func() error {
				if what == "bugs" {
					days[day-first].NewBugs = count
				} else {
					days[day-first].count(what, count)
				}
				return nil
			})
	})
}

// ErrNoCampaign is the error for an id that names no campaign.
var ErrNoCampaign = errors.New("no such campaign")

// A Run is a campaign as the store last heard of it.
type Run struct {
	ID string `json:"id"`
	Plan
	Started time.Time `json:"started"`
	Heard   time.Time `json:"heard"`
	Ended   bool      `json:"ended"`
	Cases   int64     `json:"cases"`
	Runs    int64     `json:"runs"`
	Bugs    int64     `json:"bugs"` // distinct ones that it hit
	NewBugs int64     `json:"new_bugs"`
	// Unwell counts its devices that are sick or suspect.
	Unwell int `json:"unwell_devices"`
}

const selectRuns = `SELECT id, seed, shard, shards, host, generator, started, heard, ended, cases, runs, bugs, new_bugs,
	(SELECT count(*) FROM devices WHERE campaign = id AND health != 'healthy') FROM campaigns`

func (r *Run) fields() args {
	return args{
		&r.ID, &r.Seed, &r.Shard, &r.Shards, &r.Host, &r.Generator, moment{&r.Started}, moment{&r.Heard}, &r.Ended,
		&r.Cases, &r.Runs, &r.Bugs, &r.NewBugs, &r.Unwell,
	}
}

// Runs returns campaigns, the one last heard of first. A limit of 0 is none.
func (s *Store) Runs(ctx context.Context, offset, limit int) ([]Run, error) {
	return list(ctx, s, (*Run).fields, selectRuns+" ORDER BY heard DESC, id DESC LIMIT +? OFFSET ?", orAll(limit), offset)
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
