package store

import (
	"slices"
	"time"

	"github.com/clfuzz/clfuzz/internal/finding"
)

// Status is where a bug stands.
type Status string

// The statuses.
const (
	New       Status = "new"
	Confirmed Status = "confirmed"
	Reported  Status = "reported"
	CameBack  Status = "came-back"
	Fixed     Status = "fixed"
	WontFix   Status = "wont-fix"
	Duplicate Status = "duplicate"
	// AnyOpen stands in a Query for every status of which IsOpen holds.
	AnyOpen Status = "open"
)

// Statuses lists every status that a bug can have.
func Statuses() []Status {
	return []Status{New, Confirmed, Reported, CameBack, Fixed, WontFix, Duplicate}
}

// Choices lists the statuses that a person can give.
func Choices() []Status { return []Status{New, Confirmed, Reported, Fixed, WontFix} }

// IsOpen reports whether a bug still needs someone's work.
func (s Status) IsOpen() bool { return s == New || s == Confirmed || s == Reported || s == CameBack }

// A life works out a bug's status by replaying, in the order of their times,
// what people decided and what its family's builds did. Only the first time
// that a build gave a result counts, so meeting a build again changes nothing.
type life struct {
	builds []Build // oldest first; a build's rank is its index

	status  Status
	before  Status // what it was before it was fixed
	changed time.Time
	// fixedIn is the rank of the build that fixed it. For a bug that a person
	// called fixed, it is that of the newest build known at the time.
	fixedIn int
	proven  bool // fixedIn passed

	newestFailing int
	// passing holds the newer builds that pass, and overruled those that a person has seen and not gone by.
	passing, overruled []int
	events             []Event // the changes of status that builds caused
}

func replay(born time.Time, builds []Build, retests []finding.Retest, decided []Event) *life {
	l := &life{builds: builds, status: New, changed: born, newestFailing: -1}
	for _, x := range retests {
		for ; len(decided) > 0 && decided[0].At.Before(x.First); decided = decided[1:] {
			l.decide(decided[0])
		}
		rank := slices.IndexFunc(builds, func(b Build) bool { return b.Family == x.Device.Family && b.ID == x.Device.Build })
		if rank >= 0 {
			l.observe(rank, x)
		}
	}
	for _, d := range decided {
		l.decide(d)
	}
	return l
}

func (l *life) decide(d Event) {
	if d.Field != FieldStatus {
		return
	}
	status := Status(d.Value)
	if status == l.status {
		return
	}
	l.before, l.status, l.changed, l.proven = l.status, status, d.At, false
	l.passing, l.overruled = nil, slices.DeleteFunc(append(l.overruled, l.passing...), l.superseded)
	if status == Fixed && len(l.overruled) > 0 {
		l.passing, l.overruled = l.overruled, nil
		l.fixedIn, l.proven = slices.Min(l.passing), true
		return
	}
	l.fixedIn = l.newestFailing
	for rank, b := range l.builds {
		if !b.First.After(d.At) {
			l.fixedIn = max(l.fixedIn, rank)
		}
	}
}

// superseded reports whether a build's pass no longer shows a fix.
func (l *life) superseded(rank int) bool { return rank <= l.newestFailing }

func (l *life) observe(rank int, x finding.Retest) {
	switch {
	case x.Result.HasBug():
		l.newestFailing = max(l.newestFailing, rank)
	case x.Result == finding.Passes:
		l.passing = append(l.passing, rank)
	}
	l.passing = slices.DeleteFunc(l.passing, l.superseded)
	switch {
	case l.status == WontFix || l.newestFailing < 0:
	case len(l.passing) > 0:
		l.fixedIn, l.proven = slices.Min(l.passing), true
		l.move(Fixed, l.fixedIn, x.First)
	case l.status != Fixed:
	case l.newestFailing > l.fixedIn:
		l.move(CameBack, rank, x.First)
	case l.proven: // the very build that seemed to fix it has it
		l.move(l.before, rank, x.First)
	}
}

func (l *life) move(to Status, rank int, at time.Time) {
	if to != l.status {
		l.before, l.status, l.changed = l.status, to, at
		l.events = append(l.events, Event{At: at, Field: FieldStatus, Value: string(to), Build: l.builds[rank].String()})
	}
}

// fixedBy names the oldest build that is known to have the fix.
func (l *life) fixedBy() string {
	if l.status != Fixed || !l.proven {
		return ""
	}
	return l.builds[l.fixedIn].String()
}
