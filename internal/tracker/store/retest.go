package store

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// RecordRetest stores a result on any device. A pass on a build of the bug's own
// family that is newer than all that have the bug makes it fixed.
func (s *Store) RecordRetest(ctx context.Context, bugID string, retest finding.Retest) error {
	return s.write(ctx, func(t *tx) error {
		bug, err := t.bug(bugID)
		if err != nil {
			return err
		}
		return t.put(t.retestFacts(bug.ID, retest)...)
	})
}

// build is the fact that a build exists. An imported log names none.
func (t *tx) build(d drivers.Info) []fact {
	if d.Build == "" {
		return nil
	}
	return []fact{builds.fact(d.Family, d.Build, stamp(t.now), d.Vendor, d.ID, d.Version, d.Label)}
}

func (t *tx) retestFacts(bug string, x finding.Retest) []fact {
	d, at := x.Device, t.now
	if d.Build == "" {
		return nil
	}
	if x.Result == finding.Met {
		at = time.Time{} // or every hit would change the row
	}
	return append(t.build(d), trials.fact(bug, d.Family, d.Build, string(x.Result), stamp(t.now),
		stamp(at), d.ID, string(x.Verdict), x.Detail, num(x.Repeats), num(x.Attempts)))
}

func (t *tx) sighting(bug string, d drivers.Info) []fact {
	return t.retestFacts(bug, finding.Retest{Device: d, Result: finding.Met})
}

// A Build is one build of a family's compiler.
type Build struct {
	Vendor  string    `json:"vendor"`
	Family  string    `json:"family"`
	ID      string    `json:"build"`
	Device  string    `json:"device"`
	Version string    `json:"version"`
	Label   string    `json:"label,omitempty"`
	First   time.Time `json:"first_seen"`
}

const selectBuilds = "SELECT vendor, family, build, name, version, label, first FROM builds"

func (b *Build) fields() args {
	return args{&b.Vendor, &b.Family, &b.ID, &b.Device, &b.Version, &b.Label, moment{&b.First}}
}

// String names the build among those of its family.
func (b Build) String() string {
	if b.Label != "" {
		return b.Version + " (" + b.Label + ")"
	}
	return b.Version
}

var (
	dottedNumber = regexp.MustCompile(`\d+(\.\d+)+`)
	plainNumber  = regexp.MustCompile(`^\d+\b`)
)

// release is the first dotted number of the version, or else the number that it starts with.
func (b Build) release() []int {
	var parts []int
	for part := range strings.SplitSeq(cmp.Or(dottedNumber.FindString(b.Version), plainNumber.FindString(b.Version)), ".") {
		n, _ := strconv.Atoi(part) // no number at all sorts first
		parts = append(parts, n)
	}
	return parts
}

// compareBuilds orders by family, and then oldest first. Among builds of one
// release, the one that was seen first is taken for the older.
func compareBuilds(a, b Build) int {
	if a.Family != b.Family {
		return cmp.Compare(a.Family, b.Family)
	}
	return cmp.Or(slices.Compare(a.release(), b.release()), a.First.Compare(b.First), cmp.Compare(a.ID, b.ID))
}

// builds returns a family's builds, oldest first.
func (t *tx) builds(family string) ([]Build, error) {
	all, err := collect(t, (*Build).fields, selectBuilds+" WHERE family = ?", family)
	slices.SortFunc(all, compareBuilds)
	return all, err
}

// retests returns every result of a bug's members, oldest first.
func (t *tx) retests(ids []string) ([]finding.Retest, error) {
	return collect(t, func(x *finding.Retest) args {
		d := &x.Device
		return args{
			&d.ID, &d.Vendor, &d.Family, &d.Build, &d.Version, &d.Label,
			&x.Result, &x.Verdict, &x.Detail, &x.Repeats, &x.Attempts, moment{&x.First}, moment{&x.At},
		}
	}, `SELECT device, vendor, family, build, version, label, result, verdict, detail, repeats, attempts, trials.first, at
		FROM trials CROSS JOIN builds USING (family, build) WHERE bug IN `+among+`
		ORDER BY trials.first, family, build, result, bug`, set(ids))
}

// telling orders the results of one build: one that has ever shown the bug has it.
var telling = []finding.RetestResult{finding.Skipped, finding.Differs, finding.Passes, finding.Met, finding.Fails}

// byBuild keeps the most telling retest of each build, in the order of the builds.
func (t *tx) byBuild(all []finding.Retest) ([]finding.Retest, error) {
	best := map[[2]string]finding.Retest{}
	var families []string
	for _, x := range all {
		build := [2]string{x.Device.Family, x.Device.Build}
		old, known := best[build]
		if !known || cmp.Or(slices.Index(telling, x.Result)-slices.Index(telling, old.Result), x.At.Compare(old.At)) > 0 {
			best[build] = x
		}
		families = append(families, x.Device.Family)
	}
	known, err := collect(t, (*Build).fields, selectBuilds+" WHERE family IN "+among, set(families))
	slices.SortFunc(known, compareBuilds)
	ordered := []finding.Retest{}
	for _, b := range known {
		if x, tried := best[[2]string{b.Family, b.ID}]; tried {
			ordered = append(ordered, x)
		}
	}
	return ordered, err
}

// Untried returns the bugs, of any family, whose reproducer has not been run
// on a device's build. Those of its own family come first.
func (s *Store) Untried(ctx context.Context, d drivers.Info) ([]Bug, error) {
	return list(ctx, s, (*Bug).fields, selectBugs+` AS b WHERE class IN ('bug', 'disputed') AND reduced AND NOT EXISTS (
			SELECT 1 FROM bugs AS m CROSS JOIN trials ON bug = m.id
			WHERE m.root = b.id AND trials.family = ?1 AND build = ?2 AND result != 'met')
		ORDER BY family != ?1, first DESC, id`, d.Family, d.Build)
}
