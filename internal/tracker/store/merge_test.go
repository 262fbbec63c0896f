package store

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/triage"
)

// scramble does everything that can be done to a store, at random, to a few bugs.
func scramble(s *Store, r *mathrand.Rand) {
	c := must(s.Begin(ctx, Plan{}))
	for range 50 {
		d := device([]string{"pocl", "mesa"}[r.IntN(2)], fmt.Sprint(r.IntN(3), ".0"))
		h := crash(d, fmt.Sprint(r.IntN(3)), r.IntN(40))
		id, other := must(c.Record(ctx, h)).Bug, BugID(d.Family, fmt.Sprint("crash: ", r.IntN(3)))
		var err error
		switch r.IntN(9) {
		case 0:
			err = s.Attach(ctx, id, crash(d, fmt.Sprint(r.IntN(5)), r.IntN(4)))
		case 1:
			err = s.RecordRetest(ctx, id, finding.Retest{Device: device(d.Family, fmt.Sprint(r.IntN(5), ".0")), Result: telling[r.IntN(len(telling))]})
		case 2:
			_, err = s.Update(ctx, id, Change{Status: &Choices()[r.IntN(len(Choices()))], Note: new(fmt.Sprint(r.Int()))})
		case 3:
			_, err = s.Update(ctx, id, Change{DuplicateOf: &other})
		case 4:
			_, err = s.Update(ctx, id, Change{DuplicateOf: new(""), URL: new(fmt.Sprint("https://tracker.example/", r.Int()))})
		case 5:
			_, err = c.Record(ctx, wrongCode(d, "", r.IntN(9)))
		case 6:
			for _, waiting := range must(s.Hits(ctx, BugID(d.Family, triage.Unsorted), 1)) {
				_, err = c.Sort(ctx, waiting.ID, wrongCode(d, "expand abs", 1))
			}
		case 7:
			c.CountHits(id, d, 5)
			c.CountRuns(d, corpus.Crash, 5)
			err = c.Flush(ctx)
		case 8:
			err = errors.Join(s.HearAgent(ctx, Agent{Name: d.Family, Version: d.Version, Heard: now()}),
				s.AddSuspect(ctx, Suspect{Key: d.Family, Case: h.Case, Device: d, Time: now()}))
		}
		if !errors.Is(err, ErrBadValue) && !errors.Is(err, ErrNoBug) {
			check(err)
		}
	}
	check(c.End(ctx))
}

func merged(t *testing.T, sources ...*Store) *Store {
	s := newStore(t)
	for _, source := range sources {
		check(s.Merge(ctx, source.path))
	}
	return s
}

func TestMergeIgnoresOrderGroupingAndRepetition(t *testing.T) {
	if testing.Short() {
		t.Skip("it merges many stores")
	}
	for seed := range uint64(2) {
		clock, r := tick(t), mathrand.New(mathrand.NewPCG(seed, 0))
		start := *clock
		a, b, c := newStore(t), newStore(t), newStore(t)
		scramble(a, r)
		check(b.Merge(ctx, a.path))
		var deltas [][]byte
		for _, s := range []*Store{a, b, c} {
			*clock = start.Add(time.Duration(r.IntN(60)) * time.Second) // their clocks overlap, and tie
			early, cursor := send(s, nil, Everything, 0)
			scramble(s, r)
			late, _ := send(s, nil, Everything, cursor)
			deltas = slices.Concat(deltas, early, late)
		}

		// The rows are shuffled, so that rows come before those that they name.
		var rows []record
		for _, delta := range deltas {
			var records []record
			check(json.Unmarshal(delta, &records))
			rows = append(rows, records...)
		}
		r.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		streamed := newStore(t)
		for batch := range slices.Chunk(rows, 7) {
			check(streamed.Apply(ctx, Everything, must(json.Marshal(batch))))
		}

		want := dump(merged(t, a, b, c))
		for name, s := range map[string]*Store{
			"backwards": merged(t, c, b, a), "twice": merged(t, a, b, a, c, c), "grouped": merged(t, merged(t, b, c), a), "streamed": streamed,
		} {
			got := strings.Split(dump(s), "\n")
			for i, line := range strings.Split(want, "\n") {
				if i >= len(got) || got[i] != line {
					t.Fatalf("seed %d, %s: lacks %s\nhas %s", seed, name, line, got[min(i, len(got)-1)])
				}
			}
			equal(t, name, len(got), strings.Count(want, "\n")+1)
		}
	}
}

func TestOpposedDuplicatesLeaveOneBug(t *testing.T) {
	one, two := newStore(t), newStore(t)
	a := must(one.Record(ctx, crash(pocl, "a", 1))).Bug
	b := must(one.Record(ctx, crash(pocl, "b", 1))).Bug
	check(two.Merge(ctx, one.path))
	must(one.Update(ctx, a, Change{DuplicateOf: &b}))
	must(two.Update(ctx, b, Change{DuplicateOf: &a}))
	bugs := must(merged(t, one, two).Bugs(ctx, Query{}))
	equal(t, "rows", len(bugs), 1)
	equal(t, "hits", bugs[0].Hits, 2)
}

func TestInheritedHitsAreNotCountedAgain(t *testing.T) {
	night := newStore(t)
	id := must(must(night.Begin(ctx, Plan{})).Record(ctx, crash(pocl, "boom", 9))).Bug
	check(night.Attach(ctx, id, crash(pocl, "boom", 1)))
	check(night.AddSuspect(ctx, Suspect{Key: "k", Case: kernel(2), Device: pocl, Time: now()}))
	for range 2 {
		shard := newStore(t)
		check(shard.Inherit(ctx, night.path))
		bug := must(shard.Bug(ctx, id))
		equal(t, "inherited", fmt.Sprint(bug.Hits, bug.Reduced, must(shard.SuspectKeys(ctx)), len(must(shard.Runs(ctx, 0, 0)))), "0 true [k] 0")
		echo, _ := send(shard, nil, Everything, 0)
		equal(t, "deltas sent on", len(echo), 0)
		equal(t, "new", must(must(shard.Begin(ctx, Plan{})).Record(ctx, crash(pocl, "boom", 5))).New, false)
		check(night.Merge(ctx, shard.path))
	}
	equal(t, "hits", must(night.Bug(ctx, id)).Hits, 3)
	equal(t, "suspect", must(night.Suspects(ctx, 0))[0].Case.Body(), kernel(2).Source)
}

func TestMergeLeavesItsSourceAlone(t *testing.T) {
	source := newStore(t)
	must(source.Record(ctx, crash(pocl, "boom", 1)))
	check(source.Merge(ctx, source.path))
	check(source.Close())
	before := must(os.ReadFile(source.path))
	equal(t, "bugs", len(must(merged(t, source).Bugs(ctx, Query{}))), 1)
	equal(t, "unchanged", bytes.Equal(must(os.ReadFile(source.path)), before), true)
}

func TestDeltasAreBounded(t *testing.T) {
	agent, hub := newStore(t), newStore(t)
	for i, size := range []int{300 << 10, 300 << 10, 2 << 20, 300 << 10} {
		noise := make([]byte, size)
		must(rand.Read(noise))
		h := crash(pocl, fmt.Sprint(i), 1)
		h.Evidence.Outcome.Log = base64.StdEncoding.EncodeToString(noise)
		must(agent.Record(ctx, h))
	}
	deltas, cursor := send(agent, hub, Everything, 0)
	equal(t, "several deltas", len(deltas) > 1, true)
	kept := 0
	for _, bug := range must(hub.Bugs(ctx, Query{})) {
		equal(t, "hits", bug.Hits, 1)
		kept += len(must(hub.Hits(ctx, bug.ID, 0)))
	}
	equal(t, "cases that fit", kept, 3)
	check(agent.SetCursor(ctx, "hub", cursor))
	deltas, _ = send(agent, hub, Everything, must(agent.Cursor(ctx, "hub")))
	equal(t, "deltas with nothing new", len(deltas), 0)
}

func TestAHubKeepsTheSmallestHitsAndCountsAll(t *testing.T) {
	hub, whole := newStore(t), newStore(t)
	for round := range 3 {
		var deltas [][]byte
		for i := range sampleSize {
			agent := newStore(t)
			must(agent.Record(ctx, crash(pocl, "one bug", 1+(7*i+5*round)%23+23*(round%2))))
			delta, _, err := agent.Changes(ctx, Everything, 0)
			check(err)
			deltas = append(deltas, delta)
			check(whole.Merge(ctx, agent.Path()))
		}
		equal(t, "refused", len(must(hub.ApplyAll(ctx, Everything, deltas))), 0)
	}
	equal(t, "the hub and a merge", dump(hub), dump(whole))
}

func TestBadDeltasChangeNothing(t *testing.T) {
	s := newStore(t)
	before := dump(s)
	packed := func(value string) string { return base64.StdEncoding.EncodeToString(must(pack(&value)).data) }
	evidence := base64.StdEncoding.EncodeToString(must(pack(&finding.Finding{})).data)
	for name, row := range map[string]record{
		"no table":       {"sqlite_schema", "x"},
		"empty":          {},
		"short":          {"titles", "a"},
		"negative count": {"counts", "a", "c", "-1", "0", "0"},
		"huge count":     {"counts", "a", "c", "9223372036854775807", "0", "0"},
		"long text":      {"titles", "a", strings.Repeat("x", maxText+1)},
		"forged id":      {"signatures", "0123456789", "1", "f", "s", "v", "crash", "t", "", "", "1", "0"},
		"no such kind":   {"signatures", BugID("f", "s"), "1", "f", "s", "v", "fire", "t", "", "", "1", "0"},
		"script link":    {"decisions", "a", "1", "url", "javascript:alert(1)"},
		"no evidence":    {"hits", "a", "h", "1", "1", "", ""},
		"not deflated":   {"hits", "a", "h", "1", "1", "", "AAAA"},
		"not evidence":   {"hits", "a", "h", "1", "1", "", packed("text")},
		"bomb":           {"hits", "a", "h", "1", "1", packed(strings.Repeat("A", maxInflated)), evidence},
		"no case":        {"reproducers", "a", "h", "1", "1", "", "0", "", evidence},
	} {
		err := s.Apply(ctx, Everything, must(json.Marshal([]record{{"titles", "a", "good"}, row})))
		equal(t, name+" is refused", errors.Is(err, ErrBadDelta), true)
	}
	for _, delta := range []string{"", "{}", "[[1]]", "[]" + strings.Repeat(" ", MaxDelta), `[["counts","a","c","1","0","0"]]`} {
		equal(t, "refused as knowledge", errors.Is(s.Apply(ctx, Knowledge, []byte(delta)), ErrBadDelta), true)
	}
	equal(t, "unchanged", dump(s), before)
}

func TestARefusedDeltaTakesNoPlaceInASample(t *testing.T) {
	hub, agent := newStore(t), newStore(t)
	id := must(agent.Record(ctx, crash(pocl, "boom", 9))).Bug
	deltas, _ := send(agent, nil, Everything, 0)
	var bad []record
	for i := range maxWaiting {
		bad = append(bad, record{"hits", id, num(i), "1", "1", "", "AAAA"})
	}
	equal(t, "refused", len(must(hub.ApplyAll(ctx, Everything, append(deltas, must(json.Marshal(bad)))))), 1)
	equal(t, "the hub and a merge", dump(hub), dump(agent))
}
