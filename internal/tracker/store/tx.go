package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strconv"
	"time"
)

// A tx is one transaction.
type tx struct {
	ctx context.Context
	sql *sql.Tx

	// The rest is for writing.
	now     time.Time
	seq     int64           // of the latest change
	quiet   bool            // changes get no seq, so Changes does not send them on
	dirty   map[string]bool // the bugs whose facts have changed, counts aside
	counted map[string]bool // the bugs whose counts have changed
}

// read runs f on one snapshot of the store.
func (s *Store) read(ctx context.Context, f func(*tx) error) error {
	return s.explain(transact(ctx, s.reader, f))
}

// view is read for a function that has a result.
func view[T any](ctx context.Context, s *Store, f func(*tx) (T, error)) (result T, err error) {
	err = s.read(ctx, func(t *tx) (err error) {
		result, err = f(t)
		return err
	})
	return result, err
}

// write runs f, perhaps more than once, and commits all that it did or nothing.
func (s *Store) write(ctx context.Context, f func(*tx) error) error {
	return s.retry(ctx, func() error {
		return transact(ctx, s.writer, func(t *tx) error {
			t.now, t.dirty, t.counted = now(), map[string]bool{}, map[string]bool{}
			if err := t.scan("SELECT seq FROM self", nil, &t.seq); err != nil {
				return err
			}
			if err := f(t); err != nil {
				return err
			}
			if err := t.settle(); err != nil {
				return err
			}
			return t.exec("UPDATE self SET seq = ?1 WHERE seq != ?1", t.seq)
		})
	})
}

// now is replaced by tests that need a past.
var now = time.Now

func transact(ctx context.Context, db *sql.DB, f func(*tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	inner, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer inner.Rollback() //nolint:errcheck // it has nothing to do after Commit
	// The end of ctx ends the whole transaction. Giving it to each statement as
	// well would cost a goroutine for every row.
	if err = f(&tx{ctx: context.WithoutCancel(ctx), sql: inner}); err == nil {
		err = inner.Commit()
	}
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

// retry repeats f while another process holds the lock.
func (s *Store) retry(ctx context.Context, f func() error) error {
	for deadline := time.Now().Add(s.patience); ; {
		err := f()
		if !busy(err) || time.Now().After(deadline) {
			return s.explain(err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// args are the parameters of a statement, or the places that a row is scanned into.
type args = []any

func (t *tx) exec(query string, parameters ...any) error {
	_, err := t.change(query, parameters...)
	return err
}

// change runs a statement and returns how many rows it changed.
func (t *tx) change(query string, parameters ...any) (int64, error) {
	result, err := t.sql.ExecContext(t.ctx, query, parameters...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// scan reads a query's first row. If there is none, it leaves into as it is.
func (t *tx) scan(query string, parameters args, into ...any) error {
	err := t.sql.QueryRowContext(t.ctx, query, parameters...).Scan(into...)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

// each scans the rows of a query, one by one, and calls f after each.
func (t *tx) each(query string, parameters, into args, f func() error) error {
	rows, err := t.sql.QueryContext(t.ctx, query, parameters...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := f(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// collect returns a query's rows, never nil. fields says where each column goes.
func collect[T any](t *tx, fields func(*T) args, query string, parameters ...any) ([]T, error) {
	var row T
	all := []T{}
	err := t.each(query, parameters, fields(&row), func() error {
		all = append(all, row)
		return nil
	})
	return all, err
}

// list is collect in a transaction of its own.
func list[T any](ctx context.Context, s *Store, fields func(*T) args, query string, parameters ...any) ([]T, error) {
	return view(ctx, s, func(t *tx) ([]T, error) { return collect(t, fields, query, parameters...) })
}

// single is collect's fields for a query of one column.
func single[T any](value *T) args { return args{value} }

// among is the right-hand side of IN for a parameter made by set.
const among = "(SELECT value FROM json_each(?))"

func set(members []string) string {
	text, _ := json.Marshal(append([]string{}, members...)) // strings cannot fail
	return string(text)
}

// moment scans a time. 0 is the zero time.
type moment struct{ *time.Time }

func (m moment) Scan(column any) error {
	*m.Time = time.Time{}
	if n, _ := column.(int64); n != 0 {
		*m.Time = time.UnixMicro(n).UTC()
	}
	return nil
}

func micros(t time.Time) int64 { return max(t.UnixMicro(), 0) }

// The cells of a row are text, as they are in a delta.

func stamp(t time.Time) string { return num(micros(t)) }

func num[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func flag(b bool) string {
	if b {
		return "1"
	}
	return "0"
}
