package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Salvage is Merge for a damaged store. It takes every fact that can still be
// read and passes its checks, and names the tables of which it may have missed some.
func (s *Store) Salvage(ctx context.Context, path string) (incomplete []string, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", path, ErrNoStore)
	}
	if err := s.verify(ctx); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "clfuzz-salvage-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	patched, err := filepath.Abs(filepath.Join(dir, "copy.db"))
	if err == nil {
		err = copyUnsized(patched, path)
	}
	if err != nil {
		return nil, fmt.Errorf("copying %s to work on: %w", path, err)
	}
	db := connect(patched, "_query_only=1", false)
	defer db.Close()
	source := &Store{path: path, writer: db, reader: db}
	if _, err := source.schemaVersion(ctx, false); err != nil && !errors.Is(source.explain(err), ErrDamaged) {
		return nil, source.explain(err)
	}
	// The copy gets today's tables, if it is sound enough for that.
	if migrated, err := open(ctx, patched, existing); err == nil {
		_ = migrated.Close()
	}
	saved := 0
	for _, table := range tables {
		rows, whole, err := s.salvage(ctx, source, table)
		if saved += rows; err != nil {
			return nil, err
		}
		if !whole {
			incomplete = append(incomplete, table.name)
		}
	}
	if saved == 0 && incomplete != nil {
		return nil, fmt.Errorf("%s: %w, and nothing could be saved; restore a backup", path, ErrDamaged)
	}
	return incomplete, nil
}

// sizeInHeader is the offset of a database's page count. SQLite refuses a file
// that is shorter than that count, but takes the file's own size if it is zero.
const sizeInHeader = 28

// copyUnsized copies a database with its logs, and clears the copy's page count.
func copyUnsized(to, from string) error {
	for _, suffix := range []string{"", "-wal", "-journal"} {
		source, err := os.Open(from + suffix)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		copied, err := os.Create(to + suffix)
		if err != nil {
			return errors.Join(err, source.Close())
		}
		if _, err = io.Copy(copied, source); err == nil && suffix == "" {
			_, err = copied.WriteAt(make([]byte, 4), sizeInHeader)
		}
		if err := errors.Join(err, copied.Close(), source.Close()); err != nil {
			return err
		}
	}
	return nil
}

// salvage reads a table up to its first bad page, and then backwards to its last.
func (s *Store) salvage(ctx context.Context, source *Store, table *table) (rows int, whole bool, failure error) {
	var batch []fact
	whole = true
	for _, order := range []string{"ASC", "DESC"} {
		err := source.read(ctx, func(t *tx) error {
			return t.facts(table, "true ORDER BY "+table.columns[0]+" "+order, nil, func(_ int64, row fact) error {
				sound := t.sound(row)
				rows += len(sound)
				if batch, whole = append(batch, sound...), whole && sound != nil; len(batch) == batchRows {
					batch, failure = nil, s.join(ctx, Everything, batch)
				}
				return failure
			})
		})
		if failure != nil {
			return 0, false, failure
		}
		if err == nil {
			break
		}
		whole = false
	}
	return rows, whole, s.join(ctx, Everything, batch)
}

// sound returns a row with its blobs, or nil if it or they are damaged.
func (t *tx) sound(row fact) []fact {
	r, _, err := t.encode(row)
	if err != nil {
		return nil
	}
	// Decoding names each blob by its content, so the cells agree only if the checksums do.
	facts, err := decode([]record{r}, Everything, 2*maxBlob)
	if err != nil || !slices.Equal(facts[0].cells, row.cells) {
		return nil
	}
	return facts
}
