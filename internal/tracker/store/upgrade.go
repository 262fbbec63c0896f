package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
)

// latestSchema is the number of the last migration.
var latestSchema = func() int {
	files, _ := fs.ReadDir(migrations, "migrations") // they are embedded
	return len(files)
}()

// upgrade brings a store from one schema to the latest. A migration that changes
// how bugs are summed up sets the cursor "unsettled", and all are then summed up again.
func (s *Store) upgrade(ctx context.Context, version int) error {
	for version < latestSchema {
		failure := s.migrate(ctx)
		// A migration also fails if another process was quicker with it.
		reached, err := s.schemaVersion(ctx, true)
		if err != nil || reached == version {
			return cmp.Or(failure, err)
		}
		version = reached
	}
	if unsettled, err := s.Cursor(ctx, "unsettled"); err != nil || unsettled == 0 {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		return cmp.Or(t.unsettleAll(), t.exec("DELETE FROM cursors WHERE name = 'unsettled'"))
	})
}

// unsettleAll has every bug summed up again.
func (t *tx) unsettleAll() error {
	ids, err := collect(t, single[string], "SELECT bug FROM signatures")
	for _, id := range ids {
		t.dirty[id] = true
	}
	return err
}

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.writer, files)
	if err != nil {
		return err
	}
	if _, err := s.writer.ExecContext(ctx, fmt.Sprint("PRAGMA application_id = ", applicationID)); err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// useCopy upgrades a copy of the store, and reads that from now on. The store's own file is left as it is.
func (s *Store) useCopy(ctx context.Context) (err error) {
	if s.scratch, err = os.MkdirTemp("", "clfuzz-store-"); err != nil {
		return fmt.Errorf("copying the store, which an older clfuzz wrote: %w", err)
	}
	path, err := filepath.Abs(filepath.Join(s.scratch, "copy.db"))
	if err != nil {
		return err
	}
	if _, err := s.writer.ExecContext(ctx, "VACUUM INTO ?", path); err != nil {
		return err
	}
	upgraded, err := open(ctx, path, creating)
	if err != nil {
		return err
	}
	err = errors.Join(upgraded.Close(), s.reader.Close(), s.writer.Close())
	s.reader = connect(path, "_query_only=1", false)
	s.writer = s.reader
	return err
}
