package store

import (
	"context"
	"fmt"
	"time"
)

// An Edit names the decisions that one call of UpdateAll stored. It means nothing in another store.
type Edit struct{ after, last int64 }

// String is what ParseEdit reads. It is empty for an edit that changed nothing.
func (e Edit) String() string {
	if e.after == e.last {
		return ""
	}
	return fmt.Sprintf("%d-%d", e.after, e.last)
}

// ParseEdit reads what Edit.String wrote.
func ParseEdit(text string) (e Edit, err error) {
	if _, _ = fmt.Sscanf(text, "%d-%d", &e.after, &e.last); e.String() != text || e.after < 0 {
		return Edit{}, fmt.Errorf("%w: %.40q names no edit", ErrBadValue, text)
	}
	return e, nil
}

// UpdateAll makes one change to several bugs, or to none of them.
func (s *Store) UpdateAll(ctx context.Context, bugIDs []string, c Change) (e Edit, err error) {
	if len(bugIDs) == 0 {
		return e, fmt.Errorf("%w: no bug is chosen", ErrBadValue)
	}
	err = s.write(ctx, func(t *tx) error {
		e.after = t.seq
		for _, bugID := range bugIDs {
			id, err := t.resolve(bugID)
			if err != nil {
				return err
			}
			if err := t.update(id, c); err != nil {
				return err
			}
		}
		e.last = t.seq
		return nil
	})
	return e, err
}

// inEdit follows SELECT, to choose the decisions of an edit.
const inEdit = "FROM decisions WHERE seq > ? AND seq <= ? AND field NOT IN ('alias', 'undo')"

func (t *tx) edited(e Edit) ([]Bug, error) {
	return collect(t, (*Bug).fields, selectBugs+" WHERE id IN (SELECT owner FROM bugs WHERE id IN (SELECT bug "+inEdit+")) ORDER BY id", e.after, e.last)
}

// Edited returns the bugs that an edit was made to.
func (s *Store) Edited(ctx context.Context, e Edit) ([]Bug, error) {
	return view(ctx, s, func(t *tx) ([]Bug, error) { return t.edited(e) })
}

// Undo takes an edit back, as if it had never been made, and returns its bugs as they then stand.
func (s *Store) Undo(ctx context.Context, e Edit) (bugs []Bug, err error) {
	err = s.write(ctx, func(t *tx) error {
		made, err := collect(t, func(d *Event) args { return args{&d.Bug, moment{&d.At}} }, "SELECT bug, at "+inEdit, e.after, e.last)
		if err != nil {
			return err
		}
		for _, d := range made {
			if err := t.put(undoing(d.Bug, d.At)); err != nil {
				return err
			}
		}
		if err := t.settle(); err != nil {
			return err
		}
		bugs, err = t.edited(e)
		return err
	})
	return bugs, err
}

// undoing is the fact that a decision was taken back. It has that decision's bug and time.
func undoing(bug string, at time.Time) fact {
	return decisions.fact(bug, stamp(at), string(fieldUndo), "")
}

// standingDecisions is the table decisions without those that were taken back.
const standingDecisions = `(SELECT * FROM decisions AS d WHERE NOT EXISTS (
	SELECT 1 FROM decisions AS u WHERE (u.bug, u.at, u.field) = (d.bug, d.at, 'undo')))`
