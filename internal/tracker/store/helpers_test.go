package store

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/triage"
)

var ctx = context.Background()

// must and check end the test binary, which keeps set-up to a line a step.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func openAt(t testing.TB, path string) *Store {
	s := must(Open(ctx, path))
	must(s.writer.Exec("PRAGMA synchronous = OFF"))
	t.Cleanup(func() { s.Close() })
	return s
}

func newStore(t testing.TB) *Store { return openAt(t, filepath.Join(t.TempDir(), "test.db")) }

// tick makes each reading of the clock one second later than the last, and returns the clock.
func tick(t testing.TB) *time.Time {
	clock := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	now = func() time.Time {
		clock = clock.Add(time.Second)
		return clock
	}
	t.Cleanup(func() { now = time.Now })
	return &clock
}

func device(family, version string) drivers.Info {
	return drivers.Info{ID: family + "-" + version, Vendor: strings.ToUpper(family), Family: family, Version: version, Build: "b" + version}
}

func kernel(statements int) *corpus.Case {
	return &corpus.Case{Source: "kernel void k(global int *o) {" + strings.Repeat(" o[0]++;", statements) + " }\n", Options: []string{corpus.DefaultStd}}
}

func crash(d drivers.Info, message string, statements int) finding.Finding {
	return finding.Finding{
		Device: d, Case: kernel(statements), Identity: triage.Identity{Signature: "crash: " + message, Title: message},
		Evidence: triage.Evidence{Kind: corpus.Crash, Family: d.Family, Outcome: drivers.Outcome{Log: "LLVM ERROR: " + message}},
	}
}

func wrongCode(d drivers.Info, cure string, statements int) finding.Finding {
	e := triage.Evidence{Kind: corpus.WrongCode, Family: d.Family, Cure: cure}
	return finding.Finding{Device: d, Case: kernel(statements), Evidence: e, Identity: (*triage.Rules)(nil).Sign(e)}
}

// dump is every fact, blob and summary, but nothing that belongs to one file alone.
func dump(s *Store) string {
	queries := []string{
		"SELECT id FROM blobs WHERE id IN blob_uses",
		"SELECT id, owner, root, class, words, tags FROM bugs JOIN search USING (docid)", selectBugs,
		"SELECT * FROM hit_totals",
		"SELECT * FROM bug_totals WHERE bugs != 0 OR hits != 0", "SELECT * FROM run_totals", "SELECT * FROM day_totals WHERE n != 0",
	}
	for _, table := range tables {
		queries = append(queries, "SELECT "+strings.Join(table.columns, ", ")+" FROM "+table.name)
	}
	var lines []string
	for _, query := range queries {
		rows := must(s.reader.Query(query))
		cells := make([]string, len(must(rows.Columns())))
		var into args
		for i := range cells {
			into = append(into, &cells[i])
		}
		for rows.Next() {
			check(rows.Scan(into...))
			lines = append(lines, fmt.Sprintf("%s %q", strings.SplitN(query, "FROM", 2)[1], cells))
		}
		check(rows.Err())
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// send passes all changes since cursor from one store to another.
func send(from, to *Store, scope Scope, cursor int64) (deltas [][]byte, next int64) {
	for {
		delta, next, err := from.Changes(ctx, scope, cursor)
		if check(err); delta == nil {
			return deltas, next
		}
		if deltas, cursor = append(deltas, delta), next; to != nil {
			check(to.Apply(ctx, scope, delta))
		}
	}
}
