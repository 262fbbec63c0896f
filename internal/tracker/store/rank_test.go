package store

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
)

func TestTheWorstCurrentBugComesFirst(t *testing.T) {
	s := newStore(t)
	tick(t)
	record := func(f finding.Finding) string { return must(s.Record(ctx, f)).Bug }
	wrong := record(wrongCode(device("clang-x", "23.1"), "uses sum", 1))
	crashed := crash(device("clang-x", "23.1"), "boom", 1)
	crashed.Identity.Pass = "GVN"
	current := record(crashed)
	old := record(wrongCode(device("clang-x", "15.0"), "uses shift", 1))
	abandoned := record(crash(device("oclgrind", "21.10"), "boom", 1))
	listed := func(q Query) (ids []string) {
		bugs := must(s.Bugs(ctx, q))
		equal(t, "the order agrees with WorstFirst", q.Sort != "worst" || slices.IsSortedFunc(bugs, WorstFirst), true)
		for _, b := range bugs {
			ids = append(ids, b.ID)
		}
		return ids
	}
	expect := func(what string, q Query, want ...string) {
		t.Helper()
		equal(t, what, fmt.Sprint(listed(q)), fmt.Sprint(want))
	}
	expect("worst first", Query{Sort: "worst"}, wrong, current, old, abandoned)
	expect("current", Query{Current: true, Sort: "worst"}, wrong, current)
	expect("high", Query{Severity: finding.High, Sort: "worst"}, wrong, old)
	expect("by pass", Query{Pass: "gvn"}, current)

	must(s.Update(ctx, wrong, Change{Severity: new(finding.Low)}))
	expect("overruled", Query{Current: true, Sort: "worst"}, current, wrong)
	must(s.Update(ctx, wrong, Change{Severity: new(finding.Severity(""))}))
	expect("no longer overruled", Query{Current: true, Sort: "worst"}, wrong, current)
	_, err := s.Update(ctx, wrong, Change{Severity: new(finding.Severity("dire"))})
	equal(t, "an unknown severity", errors.Is(err, ErrBadValue), true)

	check(s.SetUpkeep(ctx, []drivers.Upkeep{{Family: "oclgrind"}, {Family: "clang", Since: "24"}}))
	expect("the configuration's word", Query{Current: true}, abandoned)
	check(s.SetUpkeep(ctx, nil))
	check(s.RecordRetest(ctx, wrong, finding.Retest{Device: device("clang-x", "24.0"), Result: finding.Fails}))
	expect("once a newer build is known", Query{Current: true}, wrong)
}
