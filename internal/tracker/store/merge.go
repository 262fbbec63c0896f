package store

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// A Scope is the part of a store that is passed on.
type Scope int

// The scopes, widest first.
const (
	Everything Scope = iota
	// Knowledge is the bugs with their reproducers, results and statuses, the
	// suspects and the corpus. It holds no hit, count or campaign.
	Knowledge
)

func (s Scope) tables() []*table {
	return slices.DeleteFunc(slices.Clone(tables), func(t *table) bool { return t.scope < s })
}

const (
	// MaxDelta bounds a delta, leaving room in a NATS message of the default size.
	MaxDelta = 900 << 10
	// maxInflated bounds the blobs of a delta, once unpacked.
	maxInflated = 32 << 20
	// batchRows bounds a transaction, so that a merge lets other writers in.
	batchRows = 2000
)

// A record is a fact as it travels: its table's name and then its cells, with
// each blob in place of its id, in base 64.
type record []string

// Merge joins another store's facts into this one. The other is not changed.
func (s *Store) Merge(ctx context.Context, path string) error {
	return s.absorb(ctx, path, Everything)
}

// Inherit takes the Knowledge of another store.
func (s *Store) Inherit(ctx context.Context, path string) error {
	return s.absorb(ctx, path, Knowledge)
}

func (s *Store) absorb(ctx context.Context, path string, scope Scope) (err error) {
	if s.IsAt(path) {
		return nil
	}
	source, err := open(ctx, path, unchanged)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	if err := cmp.Or(source.verify(ctx), s.verify(ctx)); err != nil {
		return err
	}
	var failure error // of this store, which must not be put down to the source
	err = source.read(ctx, func(t *tx) error {
		return t.batches(scope, func(batch []record) error {
			facts, err := decode(batch, scope, 2*maxBlob+maxInflated)
			if err != nil {
				return damaged(err)
			}
			failure = s.join(ctx, scope, facts)
			return failure
		})
	})
	return cmp.Or(failure, err)
}

// batches passes every fact in the scope to f.
func (t *tx) batches(scope Scope, f func([]record) error) error {
	var batch []record
	inflated := 0
	for _, table := range scope.tables() {
		err := t.facts(table, "true", nil, func(_ int64, row fact) error {
			r, size, err := t.encode(row)
			batch, inflated = append(batch, r), inflated+size
			if err == nil && (len(batch) == batchRows || inflated > maxInflated) {
				err = f(batch)
				batch, inflated = nil, 0
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return f(batch)
}

// facts reads the rows of a table that meet a condition, without their blobs.
func (t *tx) facts(table *table, condition string, parameters args, f func(seq int64, row fact) error) error {
	var seq int64
	cells, into := make([]string, len(table.columns)), args{&seq}
	for i := range cells {
		into = append(into, &cells[i])
	}
	query := fmt.Sprintf("SELECT seq, %s FROM %s WHERE %s", strings.Join(table.columns, ", "), table.name, condition)
	return t.each(query, parameters, into, func() error { return f(seq, fact{table: table, cells: slices.Clone(cells)}) })
}

func (t *tx) encode(f fact) (r record, inflated int, err error) {
	r = record{f.table.name}
	for i, cell := range f.cells {
		if f.table.domains[i].blob && cell != "" {
			b, err := t.blobOf(f, cell)
			if err != nil {
				return nil, 0, err
			}
			cell, inflated = base64.StdEncoding.EncodeToString(b.data), inflated+b.size
		}
		r = append(r, cell)
	}
	return r, inflated, nil
}

// decode checks records that anyone may have written. Their blobs may unpack to room bytes in all.
func decode(records []record, scope Scope, room int) ([]fact, error) {
	allowed := scope.tables()
	facts := make([]fact, len(records))
	for n, r := range records {
		i := slices.IndexFunc(allowed, func(t *table) bool { return len(r) == 1+len(t.columns) && r[0] == t.name })
		if i < 0 {
			return nil, fmt.Errorf("row %d fits no table", n)
		}
		facts[n] = fact{table: allowed[i], cells: r[1:]}
		if err := facts[n].takeBlobs(&room); err != nil {
			return nil, fmt.Errorf("row %d: %w", n, err)
		}
		if _, err := facts[n].bind(); err != nil {
			return nil, fmt.Errorf("row %d: %w", n, err)
		}
	}
	return facts, nil
}

// takeBlobs replaces each blob among the cells by its id.
func (f *fact) takeBlobs(room *int) error {
	for i, column := range f.table.columns {
		if !f.table.domains[i].blob || column == "source" && f.cells[i] == "" {
			continue
		}
		data, err := base64.StdEncoding.DecodeString(f.cells[i])
		if err != nil {
			return err
		}
		var b blob
		if limit := min(*room, maxBlob); column == "source" {
			b, err = unpack(data, limit, new(corpus.Case))
		} else {
			b, err = unpack(data, limit, new(finding.Finding))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", column, err)
		}
		f.cells[i], f.blobs = b.id, append(f.blobs, b)
		*room -= b.size
	}
	return nil
}

func (s *Store) join(ctx context.Context, scope Scope, facts []fact) error {
	return s.write(ctx, func(t *tx) error {
		t.quiet = scope == Knowledge
		return t.put(facts...)
	})
}

func parseDelta(delta []byte) ([]record, error) {
	if len(delta) > MaxDelta {
		return nil, fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrBadDelta, len(delta), MaxDelta)
	}
	var records []record
	if err := json.Unmarshal(delta, &records); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadDelta, err)
	}
	return records, nil
}

func checkDelta(scope Scope, records []record) ([]fact, error) {
	facts, err := decode(records, scope, maxInflated)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadDelta, err)
	}
	return facts, nil
}

// Changes returns the first facts that have changed since cursor, which starts
// at 0, and the cursor to go on from. The delta is nil when there are none.
// A reproducer that would not fit in a delta by itself goes without its largest
// attachments. A case that still does not fit is left out; its bug and its count are not.
func (s *Store) Changes(ctx context.Context, scope Scope, cursor int64) (delta []byte, next int64, err error) {
	err = s.read(ctx, func(t *tx) error {
		changes, err := t.changes(scope, cursor)
		if next = cursor; err == nil && len(changes) > 0 {
			delta, next, err = t.fill(changes)
		}
		return err
	})
	return delta, next, err
}

type change struct {
	seq int64
	fact
}

// changes returns the first batchRows changes after cursor, in order.
func (t *tx) changes(scope Scope, cursor int64) ([]change, error) {
	var all []change
	for _, table := range scope.tables() {
		err := t.facts(table, "seq > ? ORDER BY seq LIMIT +?", args{max(cursor, 0), batchRows}, func(seq int64, f fact) error {
			all = append(all, change{seq, f})
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(all, func(a, b change) int { return cmp.Compare(a.seq, b.seq) })
	return all[:min(len(all), batchRows)], nil
}

// fill makes a delta of as many changes as fit.
func (t *tx) fill(changes []change) (delta []byte, last int64, err error) {
	records := []json.RawMessage{}
	size, inflated := len("[]"), 0
	for _, c := range changes {
		text, unpacked, err := t.marshal(c.fact)
		if err != nil {
			return nil, 0, err
		}
		if fits(size+len(text), inflated+unpacked) {
			records, size, inflated = append(records, text), size+len(text)+1, inflated+unpacked
		} else if len(records) > 0 {
			break
		}
		last = c.seq
	}
	delta, err = json.Marshal(records)
	return delta, last, err
}

func fits(size, inflated int) bool { return size < MaxDelta && inflated <= maxInflated }

// marshal writes a fact for a delta.
func (t *tx) marshal(f fact) (text []byte, inflated int, err error) {
	for lighter := true; lighter && err == nil; f, lighter, err = t.lighten(f) {
		var r record
		if r, inflated, err = t.encode(f); err != nil {
			break
		}
		if text, err = json.Marshal(r); err != nil || fits(len("[]")+len(text), inflated) {
			break
		}
	}
	return text, inflated, err
}

// lighten empties the largest of a reproducer's attachments, if it has any. The
// result is dated a moment earlier, so that the whole one prevails where the two meet.
func (t *tx) lighten(f fact) (_ fact, lighter bool, err error) {
	if f.table != reproducers {
		return f, false, nil
	}
	r := new(finding.Finding)
	evidence, err := t.blobOf(f, f.cell("evidence"))
	if err == nil {
		_, err = unpack(evidence.data, maxBlob, r)
	}
	var largest *finding.Attachment
	for i, a := range r.Attachments {
		if len(a.Data) > 0 && (largest == nil || len(a.Data) > len(largest.Data)) {
			largest = &r.Attachments[i]
		}
	}
	if err != nil || largest == nil {
		return f, false, err
	}
	largest.Data = nil
	evidence, err = pack(r)
	at, _ := strconv.ParseInt(f.cell("at"), 10, 64) // the column holds numbers
	return f.replacing("at", num(max(at-1, 0))).replacing("evidence", evidence.id).with(evidence), true, err
}

// Cursor returns a bookmark of this file's own, or 0 if it was never set.
func (s *Store) Cursor(ctx context.Context, name string) (n int64, err error) {
	err = s.read(ctx, func(t *tx) error { return t.scan("SELECT value FROM cursors WHERE name = ?", args{name}, &n) })
	return n, err
}

// SetCursor sets a bookmark.
func (s *Store) SetCursor(ctx context.Context, name string, n int64) error {
	return s.write(ctx, func(t *tx) error { return t.exec("REPLACE INTO cursors VALUES (?, ?)", name, n) })
}
