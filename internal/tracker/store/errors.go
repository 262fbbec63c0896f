package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/mattn/go-sqlite3"
)

// The errors that a caller may want to tell apart. They come wrapped, with
// what the user can do about them.
var (
	ErrNoStore  = errors.New("no such store")
	ErrNotStore = errors.New("not a clfuzz store")
	ErrNewer    = errors.New("the store was written by a newer version of clfuzz")
	ErrDamaged  = errors.New("the store is damaged")
	ErrLocked   = errors.New("the store is locked by another process")
	ErrFull     = errors.New("the disk is full")
	ErrReadOnly = errors.New("the file system is mounted read-only")
	ErrNoBug    = errors.New("no such bug")
	ErrBadDelta = errors.New("malformed delta")
	ErrBadValue = errors.New("invalid value")
)

// explain says what an error of SQLite's means for the user, and names the file.
func (s *Store) explain(err error) error {
	var e sqlite3.Error
	switch {
	case err == nil:
		return nil
	case !errors.As(err, &e):
		if !errors.Is(err, ErrNotStore) && !errors.Is(err, ErrNewer) && !errors.Is(err, ErrDamaged) {
			return err
		}
	case busy(err):
		err = fmt.Errorf("%w; nothing was changed: try again when it has finished, or name another store with --db", ErrLocked)
	case unwritable(e) && mountedReadOnly(filepath.Dir(s.path)):
		err = fmt.Errorf("%w; to change the store, mount it for writing or work on a copy", ErrReadOnly)
	case e.Code == sqlite3.ErrFull || slices.Contains([]syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}, e.SystemErrno) ||
		unwritable(e) && full(filepath.Dir(s.path)):
		err = fmt.Errorf("%w; what was stored before is safe: free some space and try again", ErrFull)
	case e.Code == sqlite3.ErrCorrupt:
		err = damaged(e)
	case e.Code == sqlite3.ErrNotADB:
		err = fmt.Errorf("%w, or one whose header is damaged; it was left as it is", ErrNotStore)
	case unwritable(e):
		// SQLite tries again without creating the file, so its errno is that of the second try.
		err = fmt.Errorf("%w; check the permissions of the store and of its directory", e.Code)
	}
	return fmt.Errorf("%s: %w", s.path, err)
}

func damaged(cause error) error {
	return fmt.Errorf("%w (%s) and was left as it is; restore a backup, or salvage it with `clfuzz merge --salvage --db NEW FILE`", ErrDamaged, cause.Error())
}

func busy(err error) bool {
	var e sqlite3.Error
	return errors.As(err, &e) && (e.Code == sqlite3.ErrBusy || e.Code == sqlite3.ErrLocked)
}

func unwritable(e sqlite3.Error) bool {
	return e.Code == sqlite3.ErrReadonly || e.Code == sqlite3.ErrCantOpen
}

func readOnly(err error) bool {
	var e sqlite3.Error
	return errors.As(err, &e) && e.Code == sqlite3.ErrReadonly
}
