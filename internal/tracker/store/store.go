// Package store keeps bugs, their evidence and the campaigns that found them
// in one SQLite file.
//
// A store is a set of facts, each keyed by its content or by a globally unique
// id. Two facts with one key are joined by a rule that ignores order and
// repetition, and everything else, a bug's status included, is worked out from
// the facts. Recording, merging a file and applying a delta from the network
// are therefore one operation, which is idempotent, commutative and associative.
//
// A Store may be used from many goroutines, and its file from many processes.
// A method that writes has made its change durable when it returns nil.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/mattn/go-sqlite3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// applicationID marks an SQLite file as a store. It spells "clfz".
const applicationID = 0x636c667a

// A Store is an open store.
type Store struct {
	path, id string
	writer   *sql.DB // one connection, whose transactions take the write lock at once
	reader   *sql.DB
	patience time.Duration // with another process's lock
	scratch  string        // the directory of the copy that is read in place of the file, if any
}

// DefaultPath is where the store lies unless the user names another.
func DefaultPath() (string, error) {
	dir := os.Getenv("XDG_DATA_HOME")
	if dir == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("finding the store: %w; name one with --db", err)
		}
		dir = filepath.Join(home, ".local", "share")
	}
	return filepath.Join(dir, "clfuzz", "clfuzz.db"), nil
}

// Open opens a store, making it and its directory if need be.
func Open(ctx context.Context, path string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, fmt.Errorf("making the store's directory: %w", err)
	}
	return open(ctx, path, creating)
}

// OpenExisting opens a store that must be there already.
func OpenExisting(ctx context.Context, path string) (*Store, error) { return open(ctx, path, existing) }

// A purpose is what opening may do to a file.
type purpose int

const (
	creating purpose = iota
	// existing upgrades an older store, or a copy of it if it cannot be written.
	existing
	// unchanged upgrades only a copy.
	unchanged
)

func open(ctx context.Context, path string, p purpose) (*Store, error) {
	create := p == creating
	if _, err := os.Stat(path); !create && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", path, ErrNoStore)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: %w: it is not a regular file", path, ErrNotStore)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s := &Store{path: path, patience: 10 * time.Second}
	// SQLite's own wait for a lock cannot be cancelled, so the writer's is short and retry repeats it.
	s.writer = connect(absolute, "_txlock=immediate&_synchronous=FULL&_busy_timeout=200", create)
	s.writer.SetMaxOpenConns(1)
	s.reader = connect(absolute, "_query_only=1&_busy_timeout=10000", create)
	s.reader.SetMaxOpenConns(8)
	s.reader.SetMaxIdleConns(8)
	if !writable(filepath.Dir(absolute)) {
		// A connection to a frozen file would never see what its owner writes later.
		s.reader.SetMaxIdleConns(0)
	}
	if err := s.retry(ctx, func() error { return s.prepare(ctx, p) }); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func connect(path, parameters string, create bool) *sql.DB {
	return sql.OpenDB(connector{path, parameters + "&_stmt_cache_size=128", create})
}

// A connector decides for each connection whether the file is frozen.
type connector struct {
	path, parameters string
	create           bool
}

func (connector) Driver() driver.Driver { return &sqlite3.SQLiteDriver{} }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	name := url.URL{Scheme: "file", Path: c.path, RawQuery: c.parameters}
	if !c.create && frozen(c.path) {
		name.RawQuery += "&immutable=1"
	}
	return c.Driver().Open(name.String())
}

// prepare brings the file up to date. It writes nothing to one that is not
// ours, or that a newer clfuzz has written.
func (s *Store) prepare(ctx context.Context, p purpose) error {
	version, err := s.schemaVersion(ctx, p == creating)
	if err != nil {
		return err
	}
	if version > latestSchema {
		return fmt.Errorf("%w (its schema is %d, and this clfuzz knows %d); upgrade clfuzz, or name another store with --db", ErrNewer, version, latestSchema)
	}
	if p == creating {
		if _, err := s.writer.ExecContext(ctx, "PRAGMA journal_mode = "+journalMode(s.path)); err != nil && !readOnly(err) {
			return err
		}
	}
	if p == unchanged && version < latestSchema {
		err = s.useCopy(ctx)
	} else if err = s.upgrade(ctx, version); p == existing && readOnly(err) {
		err = s.useCopy(ctx)
	}
	if err != nil {
		return err
	}
	return s.writer.QueryRowContext(ctx, "SELECT id FROM self").Scan(&s.id)
}

// schemaVersion is 0 for an empty file, which is a store only if one may be created.
func (s *Store) schemaVersion(ctx context.Context, create bool) (int, error) {
	var id, objects, versioned, version int
	err := s.writer.QueryRowContext(ctx, `
		SELECT (SELECT application_id FROM pragma_application_id), count(*), count(*) FILTER (WHERE name = 'goose_db_version')
		FROM sqlite_schema`).Scan(&id, &objects, &versioned)
	switch {
	case err != nil:
		return 0, err
	case id == 0 && objects == 0 && !create:
		return 0, fmt.Errorf("%w: it is empty", ErrNotStore)
	case id != applicationID && (id != 0 || objects != 0):
		return 0, fmt.Errorf("%w: it is another program's database, and was left as it is", ErrNotStore)
	case versioned == 0:
		return 0, nil
	}
	err = s.writer.QueryRowContext(ctx, "SELECT coalesce(max(version_id), 0) FROM goose_db_version").Scan(&version)
	return version, err
}

// Close closes the store.
func (s *Store) Close() error {
	return errors.Join(s.reader.Close(), s.writer.Close(), os.RemoveAll(s.scratch))
}

// Path is the store's file, as it was given.
func (s *Store) Path() string { return s.path }

// IsAt reports whether path is the store's file, under whatever name.
func (s *Store) IsAt(path string) bool {
	mine, _ := os.Stat(s.path)
	theirs, err := os.Stat(path)
	return err == nil && os.SameFile(mine, theirs)
}

// ID is a random name that the file got when it was made.
func (s *Store) ID() string { return s.id }

// verify reads the whole file, and returns ErrDamaged unless it is sound.
func (s *Store) verify(ctx context.Context) error {
	return s.read(ctx, func(t *tx) error {
		var finding string
		if err := t.scan("PRAGMA quick_check(1)", nil, &finding); err != nil || finding == "ok" {
			return err
		}
		return damaged(errors.New("SQLite's integrity check failed"))
	})
}
