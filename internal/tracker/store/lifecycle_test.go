package store

import (
	"errors"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/finding"
)

// Each step is a hit (!), a failed (-) or passed (+) recheck on a version, or a person's choice.
func TestLifeCycle(t *testing.T) {
	tick(t)
	for _, test := range []struct{ name, steps, want string }{
		{"a newer build passes", "!19.1 +22.0", "fixed 22.0"},
		{"an older build passes", "!19.1 +13.0", "new"},
		{"versions compare as numbers", "!9.9 +10.0", "fixed 10.0"},
		{"old builds are met again", "!15.0 +22.0 !15.0 !13.0 -19.1", "fixed 22.0"},
		{"the oldest fix is named", "!15.0 +22.0 +19.1", "fixed 19.1"},
		{"a newer build fails", "!15.0 +19.1 !22.0", "came-back"},
		{"mixed versions after it came back", "!15.0 +19.1 -22.0 +19.1 +20.0 !15.0", "came-back"},
		{"fixed again", "!15.0 +19.1 !22.0 +23.0", "fixed 23.0"},
		{"a build between two that pass", "!15.0 +16.0 +22.0 !19.1", "fixed 22.0"},
		{"the fixing build has it after all", "!15.0 reported +19.1 !19.1", "reported"},
		{"a flaky build", "!15.0 +15.0", "new"},
		{"it was never fixed before", "!22.0 +19.1 !15.0", "new"},
		{"one release: the later seen is newer", "!7.2-b +7.2-a !7.2-b", "fixed 7.2-a"},
		{"called fixed, and old builds fail", "!15.0 !19.1 fixed !19.1 !16.0 -15.0", "fixed"},
		{"called fixed, and a new build fails", "!15.0 fixed !22.0", "came-back"},
		{"called fixed, and then shown to be", "!15.0 fixed +22.0", "fixed 22.0"},
		{"reopened by a person", "!15.0 +19.1 confirmed !13.0 +19.1", "confirmed"},
		{"reported after it came back", "!15.0 +19.1 !22.0 reported !23.0", "reported"},
		{"reopened, and called fixed again", "!15.0 +19.1 reported fixed", "fixed 19.1"},
		{"reopened, rightly", "!15.0 +19.1 reported !22.0 fixed", "fixed"},
		{"won't fix", "!15.0 wont-fix +19.1 !22.0", "wont-fix"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s, id := newStore(t), BugID("cc", "crash: boom")
			for step := range strings.FieldsSeq(test.steps) {
				switch d := device("cc", step[1:]); step[0] {
				case '!':
					must(s.Record(ctx, crash(d, "boom", 1)))
				case '-':
					check(s.RecordRetest(ctx, id, finding.Retest{Device: d, Result: finding.Fails}))
				case '+':
					check(s.RecordRetest(ctx, id, finding.Retest{Device: d, Result: finding.Passes}))
				default:
					must(s.Update(ctx, id, Change{Status: new(Status(step))}))
				}
			}
			bug := must(s.Bug(ctx, id))
			equal(t, test.steps, strings.TrimSpace(string(bug.Status)+" "+bug.FixedIn), test.want)
		})
	}
}

func TestAnImportedLogDoesNotBringABugBack(t *testing.T) {
	s := newStore(t)
	h := crash(pocl, "boom", 1)
	id := must(s.Record(ctx, h)).Bug
	must(s.Update(ctx, id, Change{Status: new(Fixed)}))
	h.Case, h.Device.Build, h.Device.Version = nil, "", ""
	must(s.Record(ctx, h))
	equal(t, "status", must(s.Bug(ctx, id)).Status, Fixed)
}

func TestDuplicates(t *testing.T) {
	s := newStore(t)
	a := must(s.Record(ctx, crash(pocl, "a", 1))).Bug
	b := must(s.Record(ctx, crash(device("mesa", "22"), "b", 1))).Bug
	equal(t, "original", must(s.Update(ctx, a, Change{DuplicateOf: &b})).DuplicateOf, b)
	equal(t, "a later hit is new", must(s.Record(ctx, crash(pocl, "a", 2))).New, false)
	listed := must(s.Bugs(ctx, Query{}))
	equal(t, "listed", len(listed), 1)
	equal(t, "hits", listed[0].Hits, 3)
	equal(t, "duplicates", must(s.Detail(ctx, b)).Duplicates[0].ID, a)

	before := dump(s)
	for name, change := range map[string]Change{
		"ring": {DuplicateOf: &a}, "itself": {DuplicateOf: &b}, "status": {Status: new(CameBack)}, "empty note": {Note: new(" ")},
		"link":      {Status: new(Reported), URL: new("javascript:alert(1)")},
		"long note": {Note: new(strings.Repeat("x", maxProse+1))},
	} {
		_, err := s.Update(ctx, b, change)
		equal(t, name+" is refused", errors.Is(err, ErrBadValue), true)
	}
	equal(t, "unchanged", dump(s), before)
	equal(t, "given a status", must(s.Update(ctx, a, Change{Status: new(Confirmed)})).Status, Confirmed)
	equal(t, "hits after parting", must(s.Bug(ctx, b)).Hits, 1)
}
