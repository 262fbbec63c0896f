package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/triage"
)

var pocl = device("pocl", "3.1")

func TestHitsAreAllCountedAndTheSmallestKept(t *testing.T) {
	s := newStore(t)
	c := must(s.Begin(ctx, Plan{}))
	var id string
	for size := 30; size > 0; size-- {
		r := must(c.Record(ctx, crash(pocl, "boom", size)))
		equal(t, "new", r.New, size == 30)
		id = r.Bug
	}
	c.CountHits(id, pocl, 70)
	check(c.Flush(ctx))
	equal(t, "hits", must(s.Bug(ctx, id[:4])).Hits, 100)
	kept := must(s.Hits(ctx, id, 0))
	equal(t, "kept", len(kept), sampleSize)
	equal(t, "smallest", kept[0].Case.Body(), kernel(1).Source)
	equal(t, "log", kept[0].Evidence.Outcome.Log, "LLVM ERROR: boom")
	var blobs int
	check(s.reader.QueryRow("SELECT count(*) FROM blobs").Scan(&blobs))
	equal(t, "blobs, the evidence being shared", blobs, sampleSize+1)
}

func TestImportingTwiceCountsOnce(t *testing.T) {
	s := newStore(t)
	h := crash(pocl, "boom", 1)
	equal(t, "first is new", must(s.Record(ctx, h)).New, true)
	r := must(s.Record(ctx, h))
	equal(t, "second is new", r.New, false)
	equal(t, "hits", must(s.Bug(ctx, r.Bug)).Hits, 1)
}

func TestIDs(t *testing.T) {
	s := newStore(t)
	for i := range 17 {
		must(s.Record(ctx, crash(pocl, fmt.Sprint(i), 1)))
	}
	equal(t, "id", BugID("pocl", "crash: 0"), digest(10, "pocl", "crash: 0"))
	ambiguous := 0
	for _, prefix := range "0123456789abcdef" {
		if _, err := s.Bug(ctx, string(prefix)); err != nil && strings.Contains(err.Error(), "ambiguous") {
			ambiguous++
		}
	}
	equal(t, "some digit starts two of 17 ids", ambiguous > 0, true)
	for _, id := range []string{"", "%", "' OR 1 --", "zzzz"} {
		_, err := s.Bug(ctx, id)
		equal(t, "no bug "+id, errors.Is(err, ErrNoBug), true)
	}
}

func TestSorting(t *testing.T) {
	s, other := newStore(t), newStore(t)
	c := must(s.Begin(ctx, Plan{}))
	var waiting []Recorded
	for size := range 3 {
		waiting = append(waiting, must(c.Record(ctx, wrongCode(pocl, "", size))))
	}
	row := BugID("pocl", triage.Unsorted)
	equal(t, "recorded", waiting[0], Recorded{Bug: row, Hit: waiting[0].Hit})
	equal(t, "bugs", len(must(s.Bugs(ctx, Query{}))), 0)
	equal(t, "rows", len(must(s.Bugs(ctx, Query{Unsorted: true}))), 1)
	check(other.Merge(ctx, s.path))

	r := must(c.Sort(ctx, waiting[0].Hit, wrongCode(pocl, "expand abs", 0)))
	must(c.Sort(ctx, waiting[0].Hit, wrongCode(pocl, "expand abs", 0)))
	check(c.Dismiss(ctx, waiting[1].Hit))
	check(s.Merge(ctx, other.path))
	equal(t, "new", r.New, true)
	equal(t, "hits of the bug", must(s.Bug(ctx, r.Bug)).Hits, 1)
	equal(t, "hits that wait", must(s.Bug(ctx, row)).Hits, 1)
	equal(t, "cases that wait", len(must(s.Hits(ctx, row, 0))), 1)
}

func TestAReductionJoinsTwoBugs(t *testing.T) {
	tick(t)
	s := newStore(t)
	old := must(s.Record(ctx, crash(pocl, "old", 9))).Bug
	young := must(s.Record(ctx, crash(pocl, "young", 8))).Bug
	check(s.Attach(ctx, young, crash(pocl, "old", 2)))
	third := crash(pocl, "third", 1)
	third.OptDisable = corpus.OK
	check(s.Attach(ctx, young, third))

	known := must(s.Known(ctx, "pocl"))
	equal(t, "rows", len(known), 1)
	equal(t, "id", known[0].ID, old)
	equal(t, "hits", known[0].Hits, 2)
	equal(t, "signatures", strings.Join(known[0].Signatures, ","), "crash: old,crash: young,crash: third")
	d := must(s.Detail(ctx, young))
	equal(t, "titles", strings.Join(d.Titles, ","), "old,third,young")
	equal(t, "the bug's title and its example's", d.Title+","+d.Example.Identity.Title, "third,third")
	equal(t, "reproducer", d.Example.Case.Body(), kernel(1).Source)
	equal(t, "example", d.Example.OptDisable, corpus.OK)
	equal(t, "a later hit", must(s.Record(ctx, crash(pocl, "young", 7))).Bug, old)
	equal(t, "found by an alias's title", len(must(s.Bugs(ctx, Query{Text: "YOUNG"}))), 1)

	must(s.Update(ctx, young, Change{DuplicateOf: new("")}))
	check(s.Alias(ctx, young, old))
	equal(t, "rows once a person has parted them", len(must(s.Bugs(ctx, Query{}))), 2)
}

func TestUntried(t *testing.T) {
	s := newStore(t)
	id := must(s.Record(ctx, crash(pocl, "boom", 9))).Bug
	mesa, newer := device("mesa", "22"), device("pocl", "7.1")
	equal(t, "with no reproducer", len(must(s.Untried(ctx, mesa))), 0)
	check(s.Attach(ctx, id, crash(pocl, "boom", 1)))
	equal(t, "on its own build", len(must(s.Untried(ctx, pocl))), 0)
	equal(t, "on a new build", len(must(s.Untried(ctx, newer))), 1)
	equal(t, "on another family", len(must(s.Untried(ctx, mesa))), 1)
	check(s.RecordRetest(ctx, id, finding.Retest{Device: mesa, Result: finding.Passes}))
	equal(t, "once tried", len(must(s.Untried(ctx, mesa))), 0)
	equal(t, "status after another family's pass", must(s.Bug(ctx, id)).Status, New)
}

func TestDisputedUntilSomeoneHasLooked(t *testing.T) {
	s := newStore(t)
	h := wrongCode(pocl, "expand mad_sat", 1)
	h.Disputed = true
	id := must(s.Record(ctx, h)).Bug
	equal(t, "disputed", must(s.Totals(ctx))[0].Disputed, true)
	must(s.Update(ctx, id, Change{Status: new(Confirmed)}))
	must(s.Record(ctx, h))
	equal(t, "totals", must(s.Totals(ctx))[0], Total{Vendor: "POCL", Family: "pocl", Kind: corpus.WrongCode, Status: Confirmed, Severity: finding.High, Current: true, Bugs: 1, Hits: 1})
}

func TestQueries(t *testing.T) {
	clock := tick(t)
	s := newStore(t)
	must(s.Record(ctx, crash(pocl, "b 100% wrong", 1)))
	must(s.Record(ctx, crash(pocl, "b 100% wrong", 2)))
	fixed := must(s.Record(ctx, crash(device("mesa", "22"), "c", 1))).Bug
	since := clock.Add(time.Second)
	must(s.Record(ctx, crash(pocl, "a\x00\xff", 1)))
	must(s.Update(ctx, fixed, Change{Status: new(Fixed), Note: new("Über")}))
	for want, q := range map[string]Query{
		"acb": {}, "bca": {Sort: "oldest"}, "abc": {Sort: "title"}, "b": {Sort: "hits", Limit: 1}, "cb": {Offset: 1},
		"ab": {Status: AnyOpen}, "c": {Text: "über mesa " + fixed[:4]}, "ca": {Since: since, Sort: "changed"},
		"a": {Vendor: "POCL", Family: "pocl", Kind: corpus.Crash, Since: since}, "": {Text: `"wrong" OR c* NEAR/2 (`},
	} {
		got := ""
		for _, b := range must(s.Bugs(ctx, q)) {
			got += b.Title[:1]
		}
		equal(t, fmt.Sprintf("%+v", q), got, want)
	}
	for _, q := range []Query{{Sort: "id; DROP TABLE bugs"}, {Kind: "x"}, {Status: "x"}} {
		_, err := s.Bugs(ctx, q)
		equal(t, "refused", errors.Is(err, ErrBadValue), true)
	}
}

func TestASearchWithManyMatches(t *testing.T) {
	s := newStore(t)
	check(s.write(ctx, func(t *tx) error {
		for i := range fewMatches + 10 {
			check(t.introduce(crash(pocl, fmt.Sprintf("llvm.%s.i%03d", []string{"fshl", "abs"}[i/(fewMatches+5)], i), 1), 1))
		}
		return nil
	}))
	found := must(s.Bugs(ctx, Query{Text: "FSH", Family: "pocl", Sort: "title", Offset: fewMatches + 4}))
	equal(t, "found", fmt.Sprintln(len(found), found[0].Title), "1 llvm.fshl.i204\n")
}

func TestCampaign(t *testing.T) {
	s := newStore(t)
	c := must(s.Begin(ctx, Plan{Seed: 1<<64 - 1, Shard: 1, Shards: 3}))
	var workers sync.WaitGroup
	for i := range 4 {
		workers.Go(func() {
			for range 5 {
				c.CountCases(1)
				c.CountDeviceCases(pocl, 1)
				c.CountRuns(pocl, corpus.OK, 3)
				c.CountRuns(pocl, corpus.Crash, 1)
				must(c.Record(ctx, crash(pocl, fmt.Sprint(i%2), i)))
				check(c.Flush(ctx))
			}
		})
	}
	workers.Wait()
	c.SetHealth(pocl, Sick, "it failed the health kernel")
	check(c.End(ctx))

	d := must(s.RunDetail(ctx, c.ID()))
	equal(t, "campaign", fmt.Sprint(d.Seed, d.Cases, d.Runs, d.Bugs, d.NewBugs, d.Ended, d.Unwell), "18446744073709551615 20 80 2 2 true 1")
	equal(t, "device", fmt.Sprintln(d.Devices[0].Tally, d.Devices[0].Health), "{20 80 map[crash:20]} sick\n")
	equal(t, "curve", d.Curve[len(d.Curve)-1].Bugs, 2)
	equal(t, "top", d.Top[0].Hits, 10)
	equal(t, "build", fmt.Sprint(must(s.Builds(ctx))[0].Tally), "{20 80 map[crash:20]}")
	var sum Tally
	for _, day := range must(s.Days(ctx, "POCL", "", 7)) {
		sum.Add(day.Tally)
	}
	equal(t, "days", fmt.Sprint(sum), "{20 80 map[crash:20]}")
}

func TestPrune(t *testing.T) {
	clock := tick(t)
	s := newStore(t)
	var id string
	for size := 5; size < 9; size++ {
		id = must(s.Record(ctx, crash(pocl, "boom", size))).Bug
	}
	check(s.Attach(ctx, id, crash(pocl, "boom", 1)))
	*clock = clock.AddDate(1, 0, 0)
	must(s.Record(ctx, crash(pocl, "boom", 20)))

	equal(t, "removed", must(s.Prune(ctx, Retention{})), 3)
	var sizes []int
	for _, h := range must(s.Hits(ctx, id, 0)) {
		sizes = append(sizes, strings.Count(h.Case.Body(), "++"))
	}
	equal(t, "the smallest and the recent one are left", slices.Equal(sizes, []int{5, 20}), true)
	d := must(s.Detail(ctx, id))
	equal(t, "hits", d.Hits, 5)
	equal(t, "reproducer", d.Example.Case.Body(), kernel(1).Source)
}

func TestResign(t *testing.T) {
	tick(t)
	s := newStore(t)
	first := must(s.Record(ctx, crash(pocl, "cannot select i32", 1))).Bug
	must(s.Record(ctx, crash(pocl, "cannot select i64", 1)))
	must(s.Update(ctx, first, Change{Status: new(Reported)}))
	sign := func(f finding.Finding) finding.Finding {
		f.Identity = triage.Identity{Signature: "crash: " + strings.TrimRight(f.Evidence.Outcome.Log, "i23456 "), Title: "cannot select"}
		return f
	}
	equal(t, "at the same version", must(s.Resign(ctx, nil)), 0)
	equal(t, "changed", must(s.resign(ctx, triage.Version+1, sign)), 2)
	equal(t, "changed the second time", must(s.resign(ctx, triage.Version+1, sign)), 0)

	h := sign(crash(pocl, "cannot select i64", 3))
	equal(t, "a hit with the new signature", must(s.Record(ctx, h)).Bug, first)
	bugs := must(s.Bugs(ctx, Query{}))
	equal(t, "bugs", fmt.Sprintln(len(bugs), bugs[0].Status, bugs[0].Hits), "1 reported 3\n")
}

func TestAnOriginalKeepsItsOwnKernel(t *testing.T) {
	tick(t)
	s := newStore(t)
	original, smaller := crash(pocl, "cospi", 5), crash(pocl, "tanpi", 1)
	id, duplicate := must(s.Record(ctx, original)).Bug, must(s.Record(ctx, smaller)).Bug
	check(s.Attach(ctx, duplicate, smaller))
	must(s.Update(ctx, duplicate, Change{DuplicateOf: &id}))

	d := must(s.Detail(ctx, id))
	equal(t, "the original", fmt.Sprintln(d.Title, d.Reduced, d.Hits, d.Example.Case.Body()), fmt.Sprintln("cospi", false, 2, original.Case.Body()))
	equal(t, "the duplicate's kernel", must(s.Detail(ctx, duplicate)).Example.Case.Body(), smaller.Case.Body())
}

func TestABugHasTheTitleOfItsKernel(t *testing.T) {
	tick(t)
	s := newStore(t)
	titled := func(title string, size int) finding.Finding {
		f := crash(pocl, "missing function", size)
		f.Identity.Title = title
		return f
	}
	id := must(s.Record(ctx, titled("no sin", 5))).Bug
	must(s.Record(ctx, titled("no cos", 3)))
	equal(t, "of the smallest hit", must(s.Bug(ctx, id)).Title, "no cos")
	check(s.Attach(ctx, id, titled("no tan", 4)))
	equal(t, "of the reproducer", must(s.Bug(ctx, id)).Title, "no tan")

	must(s.resign(ctx, triage.Version+1, func(finding.Finding) finding.Finding { return titled("tan is missing", 4) }))
	equal(t, "once it is reworded", must(s.Bug(ctx, id)).Title, "tan is missing")
}
