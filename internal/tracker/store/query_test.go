package store

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/finding"
)

// titlesOf returns the sorted titles of a query's bugs, and checks that Count agrees.
func titlesOf(t *testing.T, s *Store, q Query) string {
	t.Helper()
	var titles []string
	for _, b := range must(s.Bugs(ctx, q)) {
		titles = append(titles, b.Title)
	}
	equal(t, "count", must(s.Count(ctx, q)), int64(len(titles)))
	return strings.Join(slices.Sorted(slices.Values(titles)), ", ")
}

func TestSearchFindsWhatMatchesInAnyScript(t *testing.T) {
	s, ids := newStore(t), map[string]string{}
	for _, title := range []string{"sum a + b", "编译器在vload4处崩溃", "plain", "copy"} {
		ids[title] = must(s.Record(ctx, crash(pocl, title, 1))).Bug
	}
	must(s.Update(ctx, ids["copy"], Change{DuplicateOf: new(ids["plain"]), Note: new("seen on tuesday, コンパイラーの問題")}))
	for text, want := range map[string]string{
		"+": "sum a + b", "plain +": "", "%": "", `"`: "", "崩溃": "编译器在vload4处崩溃", "崩 vload": "编译器在vload4处崩溃", "溃崩": "",
		"tuesday": "plain", "plain 問題": "plain", "コンパイラー": "plain",
	} {
		equal(t, text, titlesOf(t, s, Query{Text: text}), want)
	}
}

func TestBugsByWhatTwoBuildsDoWithThem(t *testing.T) {
	s, older, newer := newStore(t), device("cc", "1.0"), device("cc", "2.0")
	must(s.Record(ctx, crash(pocl, "another family's", 1)))
	for title, results := range map[string][2]finding.RetestResult{
		"new": {finding.Passes, finding.Fails}, "gone": {finding.Met, finding.Passes}, "still": {finding.Met, finding.Fails}, "untried": {finding.Met, ""}, "hidden": {finding.Met, finding.Differs},
	} {
		id := must(s.Record(ctx, crash(device("cc", "0.1"), title, 1))).Bug
		for i, d := range []finding.Retest{{Device: older}, {Device: newer}} {
			if d.Result = results[i]; d.Result != "" {
				check(s.RecordRetest(ctx, id, d))
			}
		}
	}
	for want, standings := range map[string][2]Standing{
		"new": {Passing, Failing}, "gone": {Failing, Passing}, "still": {Failing, Failing}, "hidden, untried": {Failing, Unknown},
	} {
		equal(t, want, titlesOf(t, s, Query{Base: OnBuild{"cc@b1.0", standings[0]}, Build: OnBuild{"cc@b2.0", standings[1]}}), want)
	}
	equal(t, "one build", titlesOf(t, s, Query{Build: OnBuild{Key: "cc@b2.0"}}), "new, still")
	_, err := s.Bugs(ctx, Query{Build: OnBuild{Key: "cc@b3.0"}})
	equal(t, "an unknown build is refused", errors.Is(err, ErrBadValue), true)
}

func TestACampaignsBugs(t *testing.T) {
	tick(t)
	s := newStore(t)
	must(s.Record(ctx, crash(pocl, "not hit", 1)))
	must(s.Record(ctx, crash(pocl, "known", 1)))
	c := must(s.Begin(ctx, Plan{}))
	must(c.Record(ctx, crash(pocl, "known", 2)))
	must(c.Record(ctx, crash(pocl, "fresh", 1)))
	equal(t, "hit", titlesOf(t, s, Query{Campaign: c.ID()}), "fresh, known")
	equal(t, "first", titlesOf(t, s, Query{Campaign: c.ID(), First: true}), "fresh")
}

func TestABugKeepsItsPlaceWhenItLeavesTheList(t *testing.T) {
	s, q := newStore(t), Query{Status: New, Sort: "title"}
	var ids []string
	for _, title := range []string{"a", "b", "c"} {
		ids = append(ids, must(s.Record(ctx, crash(pocl, title, 1))).Bug)
	}
	equal(t, "listed", must(s.Place(ctx, q, ids[1])), Place{true, 1, 3, ids[0], ids[2]})
	must(s.Update(ctx, ids[1], Change{Status: new(Confirmed)}))
	equal(t, "gone", must(s.Place(ctx, q, ids[1])), Place{false, 1, 2, ids[0], ids[2]})
	equal(t, "last", must(s.Place(ctx, q, ids[2])), Place{true, 1, 2, ids[0], ""})
}
