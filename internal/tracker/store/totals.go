package store

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// A Total counts the bugs that are alike in all its other fields.
type Total struct {
	Vendor   string           `json:"vendor"`
	Family   string           `json:"device"`
	Kind     corpus.Verdict   `json:"kind"`
	Status   Status           `json:"status"`
	Severity finding.Severity `json:"severity"`
	Current  bool             `json:"current"`
	Disputed bool             `json:"disputed"`
	Unsorted bool             `json:"unsorted"`
	Bugs     int64            `json:"bugs"`
	Hits     int64            `json:"hits"`
}

// Totals counts the bugs and the unsorted piles, by vendor and family.
func (s *Store) Totals(ctx context.Context) ([]Total, error) {
	return list(ctx, s, func(x *Total) args {
		return args{&x.Vendor, &x.Family, &x.Kind, &x.Status, &x.Severity, &x.Current, &x.Disputed, &x.Unsorted, &x.Bugs, &x.Hits}
	}, `SELECT vendor, family, kind, status, severity, current, class = 'disputed', class = 'unsorted', bugs, hits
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
			WHERE day BETWEEN ? AND ? AND ? COLLATE NOCASE IN ('', vendor) AND ? COLLATE NOCASE IN ('', family) GROUP BY day, what`,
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
