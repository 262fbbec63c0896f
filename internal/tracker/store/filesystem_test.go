package store

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/clfuzz/clfuzz/internal/dev/disktest"
)

func TestAStoreThatCannotBeWrittenIsRead(t *testing.T) {
	disktest.Run(t, 8, func(disk *disktest.Disk) {
		path := filepath.Join(disk.Dir, "test.db")
		s := must(Open(ctx, path))
		id := must(s.Record(ctx, crash(pocl, "boom", 1))).Bug
		check(s.Close())
		try := func(want error) {
			for name, open := range map[string]func() (*Store, error){
				"Open":         func() (*Store, error) { return Open(ctx, path) },
				"OpenExisting": func() (*Store, error) { return OpenExisting(ctx, path) },
			} {
				s, err := open()
				if err == nil {
					_, err = s.Update(ctx, id, Change{Status: new(Fixed)})
					check(s.Close())
				}
				if !errors.Is(err, want) {
					t.Errorf("a change after %s: got %v, want %v", name, err, want)
				}
			}
			s := must(OpenExisting(ctx, path))
			equal(t, "bugs", len(must(s.Bugs(ctx, Query{Text: "boom"}))), 1)
			check(s.Close())
		}
		disk.Fill()
		try(ErrFull)
		disk.Free()
		check(must(Open(ctx, path)).Close())
		disk.Freeze()
		try(ErrReadOnly)
	})
}
