package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/finding"
)

// AnyAttachment stands in a Query for an attachment of whatever name.
const AnyAttachment = "any"

// takeAfter gives a bug what its example says of it.
func (b *Bug) takeAfter(example finding.Finding) {
	// One bug may have several titles, and the example's is the one that the report bears out.
	if example.Identity.Title != "" {
		b.Title = clip(example.Identity.Title, maxText)
	}
	if example.Evidence.Kind = b.Kind; b.Severity == "" {
		b.Severity = example.Severity()
	}
	b.Pass = clip(example.Pass(), maxText)
	if example.Case != nil {
		b.Variant = clip(example.Case.Variant, maxText)
		for _, choice := range example.Device.Chosen(b.Variant) {
			b.ShowsWith = append(b.ShowsWith, choice.Name)
		}
	}
	for _, spread := range example.Variants {
		b.ShowsWith = append(b.ShowsWith, spread.Fails...)
	}
	b.ShowsWith = distinct(b.ShowsWith)
	for _, a := range example.Attachments {
		if a.HasPlainName() && len(a.Data) > 0 {
			b.Attachments = append(b.Attachments, a.Name)
		}
	}
}

// distinct sorts names, and leaves out the repeated and the empty.
func distinct(names []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}

// Traits are the values that a Query's Pass, Variant and Attachment can find.
type Traits struct{ Passes, Variants, Attachments []string }

// Traits returns those that any bug has.
func (s *Store) Traits(ctx context.Context) (Traits, error) {
	bugs, err := list(ctx, s, func(b *Bug) args { return args{&b.Pass, (*nameList)(&b.ShowsWith), (*nameList)(&b.Attachments)} },
		"SELECT DISTINCT pass, shows_with, attachments FROM bugs")
	var all Traits
	for _, b := range bugs {
		all = Traits{append(all.Passes, b.Pass), append(all.Variants, b.ShowsWith...), append(all.Attachments, b.Attachments...)}
	}
	return Traits{distinct(all.Passes), distinct(all.Variants), distinct(all.Attachments)}, err
}

func (w *where) traits(q Query) {
	if q.Severity != "" {
		w.and("severity = ?", q.Severity)
	}
	if q.Current || q.NotCurrent {
		w.and("current = ?", q.Current)
	}
	if q.Pass != "" {
		w.and("pass = ? COLLATE NOCASE", q.Pass)
	}
	for _, choice := range strings.Fields(q.Variant) {
		w.and("EXISTS (SELECT 1 FROM json_each(shows_with) WHERE value = ? COLLATE NOCASE)", choice)
	}
	if q.Attachment != "" {
		w.and("EXISTS (SELECT 1 FROM json_each(attachments) WHERE lower(?) IN (value, ?))", q.Attachment, AnyAttachment)
	}
}

// A nameList scans a column that set wrote.
type nameList []string

func (l *nameList) Scan(column any) error {
	*l = nil // the last row's is in use
	return json.Unmarshal(fmt.Appendf(nil, "%s", column), (*[]string)(l))
}
