package store

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/clfuzz/clfuzz/internal/finding"
)

// Field is what an event is about.
type Field string

// The fields. Notes add up; of the others, the latest holds.
const (
	FieldStatus    Field = "status"
	FieldURL       Field = "url" // of the report in the vendor's tracker
	FieldNote      Field = "note"
	FieldSeverity  Field = "severity"  // overrules the finding's, unless it is ""
	FieldDuplicate Field = "duplicate" // the id of the original, or "" for a bug that stands alone
	// FieldAlias is a duplicate that clfuzz found by itself. It gives way to FieldDuplicate.
	FieldAlias Field = "alias"
	// fieldUndo takes back what was decided of the same bug at the same time. No history shows either.
	fieldUndo Field = "undo"
)

// An Event is one step in a bug's history.
type Event struct {
	At    time.Time `json:"at"`
	Bug   string    `json:"bug,omitempty"` // the signature that it was said of
	Field Field     `json:"field"`
	Value string    `json:"value"`
	// Build is the build whose result changed the status. It is empty if a person did.
	Build string `json:"build,omitempty"`
}

// A Change is what a person says of a bug. A nil field is left as it is.
type Change struct {
	Status *Status `json:"status"`
	URL    *string `json:"url"`
	Note   *string `json:"note"`
	// Severity overrules the one that clfuzz gave. An empty one gives the say back to clfuzz.
	Severity *finding.Severity `json:"severity"`
	// DuplicateOf is the original's id. An empty one parts the bug, or an alias, from its original.
	DuplicateOf *string `json:"duplicate_of"`
}

// A FieldError is an ErrBadValue that one field of a Change is to blame for.
type FieldError struct {
	Field  Field
	Reason string
}

func (e *FieldError) Error() string { return fmt.Sprintf("%v: %s", ErrBadValue, e.Reason) }
func (e *FieldError) Unwrap() error { return ErrBadValue }

func checkDecision(field Field, value string) error {
	var reason string
	switch {
	case len(value) > maxProse:
		reason = fmt.Sprintf("a %s may have %d bytes at most", field, maxProse)
	case field == FieldStatus && !slices.Contains(Choices(), Status(value)):
		reason = fmt.Sprintf("the status %.40q is none of %s", value, strings.Join(oneOf(Choices()...).values, ", "))
	case field == FieldSeverity && value != "" && !slices.Contains(finding.Severities(), finding.Severity(value)):
		reason = fmt.Sprintf("the severity %.40q is none of high, medium and low", value)
	case field == FieldNote && strings.TrimSpace(value) == "":
		reason = "the note is empty"
	case field == FieldURL && value != "" && !isWebAddress(value):
		reason = fmt.Sprintf("the link %.80q is not an http or https address", value)
	default:
		return nil
	}
	return &FieldError{field, reason}
}

func isWebAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http")
}

// Update makes all of a change, or none of it, and returns the bug as it then
// stands. Giving a duplicate a status parts it from its original.
func (s *Store) Update(ctx context.Context, bugID string, c Change) (Bug, error) {
	if _, err := s.UpdateAll(ctx, []string{bugID}, c); err != nil {
		return Bug{}, err
	}
	return s.Bug(ctx, bugID)
}

func (t *tx) update(id string, c Change) error {
	bug, err := t.bug(id)
	switch {
	case err != nil:
		return err
	case bug.Unsorted:
		return fmt.Errorf("%w: %s holds hits that wait to be sorted, and is no bug", ErrBadValue, id)
	case c.DuplicateOf != nil && *c.DuplicateOf != "":
		err = t.duplicate(bug.ID, *c.DuplicateOf)
	case c.DuplicateOf != nil:
		err = t.decide(id, FieldDuplicate, "")
	case c.Status != nil && bug.Status == Duplicate:
		err = t.decide(bug.ID, FieldDuplicate, "")
	}
	for _, d := range []struct {
		field Field
		value *string
	}{{FieldStatus, (*string)(c.Status)}, {FieldSeverity, (*string)(c.Severity)}, {FieldURL, c.URL}, {FieldNote, c.Note}} {
		if err == nil && d.value != nil {
			err = t.decide(bug.ID, d.field, *d.value)
		}
	}
	return err
}

func (t *tx) duplicate(id, ofID string) error {
	of, err := t.original(id, ofID)
	if err != nil {
		return err
	}
	return t.decide(id, FieldDuplicate, of.ID)
}

// Original returns the bug that ofID names, if the bug with the whole id can become its duplicate.
func (s *Store) Original(ctx context.Context, id, ofID string) (*Bug, error) {
	of, err := view(ctx, s, func(t *tx) (*Bug, error) { return t.original(id, ofID) })
	if errors.Is(err, ErrNoBug) {
		return nil, &FieldError{FieldDuplicate, err.Error()}
	}
	return of, err
}

func (t *tx) original(id, ofID string) (*Bug, error) {
	of, err := t.bug(ofID)
	if err != nil {
		return nil, err
	}
	g, err := t.cluster(id)
	if err != nil {
		return nil, err
	}
	if of.Unsorted || slices.Contains(g.chain(of.ID), id) {
		return nil, &FieldError{FieldDuplicate, fmt.Sprintf("%s cannot be a duplicate of %s, which is itself, a duplicate of it, or unsorted", id, of.ID)}
	}
	return &of, nil
}

// decide stores a decision, after every earlier one even if another machine's clock runs ahead.
func (t *tx) decide(id string, field Field, value string) error {
	if err := checkDecision(field, value); err != nil {
		return err
	}
	var latest time.Time
	err := t.scan("SELECT max(at) FROM decisions WHERE bug = ?1 OR bug IN "+members, args{id}, moment{&latest})
	if err != nil {
		return err
	}
	return t.put(decisions.fact(id, stamp(after(latest)), string(field), value))
}

// Alias joins two bugs that turned out to have one cause. The older keeps its
// id, and what a person has decided about duplicates stands.
func (s *Store) Alias(ctx context.Context, bugID, ofID string) error {
	return s.write(ctx, func(t *tx) error { return t.alias(bugID, ofID) })
}

func (t *tx) alias(oneID, otherID string) error {
	if err := t.settle(); err != nil {
		return err
	}
	younger, err := t.bug(oneID)
	if err != nil {
		return err
	}
	older, err := t.bug(otherID)
	switch {
	case err != nil || younger.ID == older.ID:
		return err
	case younger.Unsorted || older.Unsorted || younger.Family != older.Family:
		return fmt.Errorf("%w: %s and %s are not two bugs of one family", ErrBadValue, younger.ID, older.ID)
	case younger.First.Before(older.First):
		younger, older = older, younger
	}
	g, err := t.cluster(younger.ID)
	if err != nil || g.chosen[younger.ID] || slices.Contains(g.chain(older.ID), younger.ID) {
		return err
	}
	return t.decide(younger.ID, FieldAlias, older.ID)
}

// members selects the signatures that make up the bug ?1: its aliases, and
// the duplicates of it in its own family.
const members = `(SELECT id FROM bugs WHERE owner = ?1 UNION
	SELECT id FROM bugs WHERE root = ?1 AND +family = (SELECT family FROM bugs WHERE id = ?1))`
