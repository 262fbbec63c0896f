package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSalvage(t *testing.T) {
	if testing.Short() {
		t.Skip("it salvages many stores")
	}
	const bugs, page = 60, 4096
	s := newStore(t)
	for i := range bugs {
		must(s.Record(ctx, crash(pocl, fmt.Sprint(i, strings.Repeat(" boom", 30)), i)))
	}
	whole := dump(s)
	check(s.Close())
	sound := must(os.ReadFile(s.path))
	overwritten := func(text string) []byte {
		content := bytes.Clone(sound)
		for at := page; at < len(content); at += page {
			if bytes.Contains(content[at:at+page], []byte(text)) {
				clear(content[at : at+page])
			}
		}
		return content
	}
	for name, content := range map[string][]byte{
		"sound":       sound,
		"truncated":   sound[:len(sound)-20*page],
		"a bug's row": overwritten("crash: 30 boom"),
		"a blob":      overwritten(must(pack(kernel(30))).id),
	} {
		path, into := filepath.Join(t.TempDir(), name), newStore(t)
		check(os.WriteFile(path, content, 0o600))
		incomplete := must(into.Salvage(ctx, path))
		equal(t, name+" is said to be whole", incomplete == nil, dump(into) == whole)
		equal(t, name+" is whole", incomplete == nil, name == "sound")
		equal(t, name+" is unchanged", bytes.Equal(must(os.ReadFile(path)), content), true)
		saved := must(merged(t, into).Bugs(ctx, Query{}))
		if len(saved) < bugs/3 {
			t.Errorf("%s: only %d bugs were saved", name, len(saved))
		}
		for _, b := range saved {
			must(into.Detail(ctx, b.ID))
		}
	}
}

func TestSalvagingNothingIsAnError(t *testing.T) {
	sound := must(os.ReadFile(closedStore(t, "SELECT 1")))
	// The tables that held nothing can still be read.
	for at := 4096; at < len(sound); at += 4096 {
		if page := sound[at : at+4096]; bytes.Contains(page, []byte("pocl")) || bytes.Contains(page, []byte(BugID("pocl", "crash: boom"))) {
			clear(page)
		}
	}
	path := filepath.Join(t.TempDir(), "damaged.db")
	check(os.WriteFile(path, sound, 0o600))
	if _, err := newStore(t).Salvage(ctx, path); err == nil || !strings.Contains(err.Error(), "nothing could be saved") {
		t.Errorf("got %v", err)
	}
}
