package store

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/corpus"
)

func TestOddFileNames(t *testing.T) {
	for _, name := range []string{"a?mode=memory", "a#b", "a b%20.db", ":memory:", "file:x", "new dir/ü'\".db"} {
		t.Chdir(t.TempDir())
		s := openAt(t, name)
		must(s.Record(ctx, crash(pocl, "boom", 1)))
		check(s.Close())
		must(os.Stat(name))
		equal(t, name, len(must(openAt(t, name).Bugs(ctx, Query{}))), 1)
	}
}

func TestManyOpenANewStoreAtOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	var openers sync.WaitGroup
	for i := range 6 {
		openers.Go(func() { must(openAt(t, path).Record(ctx, crash(pocl, "boom", i))) })
	}
	openers.Wait()
	equal(t, "hits", must(openAt(t, path).Bugs(ctx, Query{}))[0].Hits, 6)
}

// closedStore is the path of a store with one bug, after these statements.
func closedStore(t *testing.T, statements string) string {
	s := newStore(t)
	must(s.Record(ctx, crash(pocl, "boom", 1)))
	must(s.writer.Exec(statements))
	check(s.Close())
	return s.path
}

func TestFilesThatCannotBeUsedAreLeftAlone(t *testing.T) {
	sound := must(os.ReadFile(closedStore(t, "SELECT 1")))
	foreign := filepath.Join(t.TempDir(), "foreign.db")
	db := must(sql.Open("sqlite3", foreign))
	must(db.Exec("CREATE TABLE bugs (id)"))
	check(db.Close())
	overwritten := bytes.Clone(sound)
	copy(overwritten[len(sound)/4:], bytes.Repeat([]byte{0xa5}, len(sound)/4))

	for name, test := range map[string]struct {
		content []byte
		want    error
	}{
		"text":        {[]byte(strings.Repeat("my notes\n", 99)), ErrNotStore},
		"foreign":     {must(os.ReadFile(foreign)), ErrNotStore},
		"newer":       {must(os.ReadFile(closedStore(t, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)"))), ErrNewer},
		"truncated":   {sound[:len(sound)/2], ErrDamaged},
		"overwritten": {overwritten, ErrDamaged},
	} {
		path := filepath.Join(t.TempDir(), name)
		check(os.WriteFile(path, test.content, 0o600))
		s, err := Open(ctx, path)
		if err == nil {
			_, err = s.Begin(ctx, Plan{})
			check(s.Close())
		}
		into := newStore(t)
		for _, err := range []error{err, into.Merge(ctx, path)} {
			if !errors.Is(err, test.want) || !strings.Contains(err.Error(), path) {
				t.Errorf("%s: got %v, want %v with the file's name", name, err, test.want)
			}
		}
		equal(t, name+" is unchanged", bytes.Equal(must(os.ReadFile(path)), test.content), true)
		equal(t, "merged of "+name, dump(into), "")
	}
	_, err := OpenExisting(ctx, filepath.Join(t.TempDir(), "missing"))
	equal(t, "missing", errors.Is(err, ErrNoStore), true)
}

func TestADamagedBlobIsNoticed(t *testing.T) {
	s := openAt(t, closedStore(t, "UPDATE blobs SET data = (SELECT min(data) FROM blobs)"))
	_, err := s.Detail(ctx, BugID("pocl", "crash: boom"))
	equal(t, "damaged", errors.Is(err, ErrDamaged), true)
}

func TestALockedStoreLosesNothing(t *testing.T) {
	s := newStore(t)
	c := must(s.Begin(ctx, Plan{}))
	id := must(c.Record(ctx, crash(pocl, "boom", 1))).Bug
	holder := must(openAt(t, s.path).writer.Begin())

	brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	c.CountHits(id, pocl, 2)
	equal(t, "interrupted", errors.Is(c.Flush(brief), context.DeadlineExceeded), true)
	s.patience = 0
	equal(t, "locked", errors.Is(c.Flush(ctx), ErrLocked), true)
	equal(t, "read meanwhile", must(openAt(t, s.path).Bug(ctx, id)).Hits, 1)

	check(holder.Rollback())
	check(c.Flush(ctx))
	equal(t, "hits", must(s.Bug(ctx, id)).Hits, 3)
}

func TestAFullDiskLosesNothing(t *testing.T) {
	s := newStore(t)
	must(s.Record(ctx, crash(pocl, "boom", 1)))
	before := dump(s)
	large := crash(pocl, "large", 1)
	for range 5000 {
		large.Evidence.Outcome.Log += rand.Text()
	}

	must(s.writer.Exec("PRAGMA max_page_count = 1")) // which SQLite raises to the present size
	_, err := s.Record(ctx, large)
	equal(t, "full", errors.Is(err, ErrFull), true)
	equal(t, "unchanged", dump(s), before)
	must(s.writer.Exec("PRAGMA max_page_count = 1000000"))
	equal(t, "new once there is room", must(s.Record(ctx, large)).New, true)
}

func TestJournalMode(t *testing.T) {
	t.Cleanup(func() { statfs = unix.Statfs })
	path := filepath.Join(t.TempDir(), "test.db")
	for _, test := range []struct {
		fileSystem unix.Statfs_t
		want       string
	}{{unix.Statfs_t{Type: unix.EXT4_SUPER_MAGIC}, "wal"}, {unix.Statfs_t{Type: unix.NFS_SUPER_MAGIC}, "delete"}} {
		statfs = func(_ string, info *unix.Statfs_t) error {
			*info = test.fileSystem
			return nil
		}
		s := openAt(t, path)
		must(s.Record(ctx, crash(pocl, test.want, 1)))
		var mode string
		check(s.reader.QueryRow("PRAGMA journal_mode").Scan(&mode))
		equal(t, "mode", mode, test.want)
		check(s.Close())
	}
}

func TestWhatWasAnnouncedSurvivesAKill(t *testing.T) {
	if path := os.Getenv("STORE_TEST_VICTIM"); path != "" {
		c := must(must(Open(ctx, path)).Begin(ctx, Plan{}))
		for i := range 10000 {
			c.CountRuns(pocl, corpus.Crash, 1)
			fmt.Println(must(c.Record(ctx, crash(pocl, fmt.Sprint(i), 1))).Bug)
			check(c.Flush(ctx))
		}
		return
	}
	path := filepath.Join(t.TempDir(), "test.db")
	victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), "STORE_TEST_VICTIM="+path)
	output := bufio.NewScanner(must(victim.StdoutPipe()))
	check(victim.Start())
	var announced []string
	for output.Scan() {
		if announced = append(announced, output.Text()); len(announced) == 20 {
			check(victim.Process.Kill())
		}
	}
	equal(t, "killed", victim.Wait() != nil && len(announced) >= 20, true)
	s := openAt(t, path)
	check(s.verify(ctx))
	for _, id := range announced {
		equal(t, "hits", must(s.Bug(ctx, id)).Hits, 1)
	}
}

func TestAReaderWhoCannotWriteSeesLaterChanges(t *testing.T) {
	path, original := closedStore(t, "SELECT 1"), writable
	writable = func(string) bool { return false }
	t.Cleanup(func() { writable = original })
	reader := must(OpenExisting(ctx, path))
	defer reader.Close()
	equal(t, "bugs at first", len(must(reader.Bugs(ctx, Query{}))), 1)
	owner := openAt(t, path)
	must(owner.Record(ctx, crash(pocl, "later", 1)))
	equal(t, "while the owner writes", len(must(reader.Bugs(ctx, Query{}))), 2)
	check(owner.Close())
	equal(t, "afterwards", len(must(reader.Bugs(ctx, Query{}))), 2)
}
