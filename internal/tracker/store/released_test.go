package store

import (
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
)

// For each schema N, testdata has vN.db.gz, a store that clfuzz filled by a
// short campaign and an import, and vN.cl, the reproducer that it exported from
// it. They stand for what users have on their disks, so they are never made again.
func TestReleasedStoresAndCasesStillOpen(t *testing.T) {
	for i := range must(fs.ReadDir(migrations, "migrations")) {
		name := fmt.Sprint("testdata/v", i+1)
		packed := must(os.Open(name + ".db.gz"))
		path := filepath.Join(t.TempDir(), "old.db")
		check(os.WriteFile(path, must(io.ReadAll(must(gzip.NewReader(packed)))), 0o600))
		check(packed.Close())

		old := openAt(t, path)
		equal(t, "merged", dump(merged(t, old)), dump(old))
		equal(t, "cases", must(old.Runs(ctx, 0, 0))[0].Cases, 3)
		bug := must(old.Bugs(ctx, Query{Status: Reported, Text: "should give"}))[0]
		d := must(old.Detail(ctx, bug.ID))
		equal(t, "bug", fmt.Sprintln(d.Family, d.Kind, d.URL, d.Reduced, d.Trials[0].Result, d.Example.Workaround.Checked),
			"oclgrind wrong-code https://tracker.example/1 true fails true\n")

		c := must(corpus.Load(name + ".cl"))
		equal(t, "reproducer", d.Example.Case.Hash(), c.Hash())
		want := c.Tests[0].Want[0]
		equal(t, "the stored answer is right", want.Matches(d.Example.Evidence.Outcome.Buffers[0][want.Arg]), false)

		must(must(old.Begin(ctx, Plan{})).Record(ctx, d.Example))
		equal(t, "hits", must(old.Bug(ctx, bug.ID)).Hits, bug.Hits+1)
	}
}
