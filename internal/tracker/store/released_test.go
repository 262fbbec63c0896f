package store

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/dev/disktest"
)

// For each released schema N, testdata has vN.db.gz, a store that clfuzz filled by a
// short campaign and an import, and vN.cl, the reproducer that it exported from
// it. They stand for what users have on their disks, so they are never made again.
func TestReleasedStoresAndCasesStillOpen(t *testing.T) {
	for _, packed := range must(filepath.Glob("testdata/v*.db.gz")) {
		name, path := strings.TrimSuffix(packed, ".db.gz"), unpackStore(packed, t.TempDir())
		old := openAt(t, path)
		equal(t, "merged", dump(merged(t, old)), dump(old))
		equal(t, "cases", must(old.Runs(ctx, 0, 0))[0].Cases, 3)
		bug := must(old.Bugs(ctx, Query{Status: Reported, Text: "should give"}))[0]
		d := must(old.Detail(ctx, bug.ID))
		equal(t, "bug", fmt.Sprintln(d.Family, d.Kind, d.URL, d.Reduced, d.Retests[0].Result, d.Example.Workaround.Checked),
			"oclgrind wrong-code https://tracker.example/1 true fails true\n")

		c := must(corpus.Load(name + ".cl"))
		equal(t, "reproducer", d.Example.Case.Hash(), c.Hash())
		want := c.Tests[0].Want[0]
		equal(t, "the stored answer is right", want.Matches(d.Example.Evidence.Outcome.Buffers[0][want.Arg]), false)

		must(must(old.Begin(ctx, Plan{})).Record(ctx, d.Example))
		equal(t, "hits", must(old.Bug(ctx, bug.ID)).Hits, bug.Hits+1)
	}
}

func unpackStore(packed, dir string) (path string) {
	path = filepath.Join(dir, "old.db")
	check(os.WriteFile(path, must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(packed))))))), 0o600))
	return path
}

func TestAnOlderStoreIsMergedAndSalvagedWithoutChangingIt(t *testing.T) {
	path, merged, saved := unpackStore("testdata/v1.db.gz", t.TempDir()), newStore(t), newStore(t)
	before := must(os.ReadFile(path))
	check(merged.Merge(ctx, path))
	equal(t, "tables with lost rows", len(must(saved.Salvage(ctx, path))), 0)
	equal(t, "unchanged", bytes.Equal(must(os.ReadFile(path)), before), true)
	equal(t, "merged", dump(merged), dump(openAt(t, path)))
	equal(t, "salvaged", dump(saved), dump(merged))
}

func TestAnOlderStoreIsReadWhereItCannotBeUpgraded(t *testing.T) {
	disktest.Run(t, 8, func(disk *disktest.Disk) {
		path := unpackStore("testdata/v1.db.gz", disk.Dir)
		for _, harm := range []func(){disk.Fill, disk.Freeze} {
			harm()
			s := must(OpenExisting(ctx, path))
			bugs := must(s.Bugs(ctx, Query{Status: Reported}))
			_, err := s.Update(ctx, bugs[0].ID, Change{Status: new(Fixed)})
			equal(t, "a change is refused", err != nil, true)
			check(s.Close())
		}
	})
}
