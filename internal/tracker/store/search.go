package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/clfuzz/clfuzz/corpus"
)

// words splits text as both the index and a search do. What it returns means
// nothing special to MATCH.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// tags are words that stand for the whole values of a bug's fields, and start no id.
func tags(vendor, family string, kind corpus.Verdict, status Status) (all []string) {
	for i, value := range []string{vendor, family, string(kind), string(status)} {
		if value != "" {
			all = append(all, "x"+digest(16, num(i), strings.ToLower(value)))
		}
	}
	return all
}

// index makes a row searchable. ids are its members.
func (t *tx) index(g *cluster, b Bug, ids []string) error {
	texts, err := t.titles(ids)
	if err != nil {
		return err
	}
	texts = append(texts, b.Vendor, b.Family, b.URL)
	for _, id := range ids {
		texts = append(texts, g.nodes[id].Signature)
	}
	for _, d := range g.decisions(b.ID) {
		if d.Field == FieldNote {
			texts = append(texts, d.Value)
		}
	}
	marks := slices.Concat(ids, tags(b.Vendor, b.Family, b.Kind, b.Status))
	if b.Status.IsOpen() {
		marks = append(marks, tags("", "", "", AnyOpen)...)
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(words(strings.Join(texts, " ")))))
	return t.exec("INSERT INTO search (docid, words, tags) VALUES ((SELECT docid FROM bugs WHERE id = ?), ?, ?)",
		b.ID, strings.Join(distinct, " "), strings.Join(marks, " "))
}

// A Query chooses bugs. The zero value chooses all but duplicates and unsorted rows, newest first.
type Query struct {
	Text           string // words, or their starts, that must all occur in its titles, signatures, ids, names or notes
	Vendor, Family string // whole, in either case
	Kind           corpus.Verdict
	Status         Status
	Unsorted       bool      // the unsorted rows too
	Disputed       bool      // only the disputed
	Since          time.Time // only those that got their status since
	Sort           string    // one of Sorts
	Offset, Limit  int
}

var sorts = map[string]string{
	"newest":  "first DESC, id DESC",
	"oldest":  "first, id",
	"seen":    "last DESC, id DESC",
	"changed": "changed DESC, id DESC",
	"hits":    "hits DESC, id DESC",
	"title":   "title, id",
}

// Sorts lists the orders that a Query can ask for.
func Sorts() []string { return []string{"newest", "oldest", "seen", "changed", "hits", "title"} }

const maxSearchWords = 20

func (q Query) check() error {
	for _, choice := range []struct {
		name, value string
		allowed     domain
	}{
		{"kind", string(q.Kind), oneOf(Kinds()...)},
		{"status", string(q.Status), oneOf(append(Statuses(), AnyOpen)...)},
		{"order", q.Sort, oneOf(Sorts()...)},
	} {
		if _, err := choice.allowed.bind(choice.value); err != nil && choice.value != "" {
			return fmt.Errorf("%w for the %s: %w", ErrBadValue, choice.name, err)
		}
	}
	if len(words(q.Text)) > maxSearchWords {
		return fmt.Errorf("%w: a search may have %d words at most", ErrBadValue, maxSearchWords)
	}
	return nil
}

func (q Query) classes() []class {
	switch {
	case q.Status == Duplicate:
		return []class{classDuplicate}
	case q.Disputed:
		return []class{classDisputed}
	case q.Unsorted:
		return []class{classBug, classDisputed, classUnsorted}
	}
	return []class{classBug, classDisputed}
}

// match is the query's words and filters, as MATCH takes them.
func (q Query) match() string {
	terms := tags(q.Vendor, q.Family, q.Kind, q.Status)
	for _, word := range words(q.Text) {
		// A short word, such as a width, would be the start of some id by chance.
		if len(word) < 4 || strings.Trim(word, "0123456789abcdef") != "" {
			word = "words:" + word
		}
		terms = append(terms, word+"*")
	}
	return strings.Join(terms, " ")
}

// fewMatches is how many rows are quicker to fetch and sort than to meet along the index of an order.
const fewMatches = 200

// condition chooses a query's rows of one class, which is to be appended. ?2 is for its parameter.
func (t *tx) condition(q Query) (condition, parameter string, err error) {
	if q.match() == "" {
		return "class = ", "", nil
	}
	var few bool
	err = t.scan("SELECT count(*) < ?2, json_group_array(docid) FROM (SELECT docid FROM search WHERE search MATCH ?1 LIMIT +?2)",
		args{q.match(), fewMatches}, &few, &parameter)
	// A plus keeps SQLite from using a column's index.
	if few {
		return "docid IN (SELECT value FROM json_each(?2)) AND +class = ", parameter, err
	}
	return "+docid IN (SELECT docid FROM search WHERE search MATCH ?2) AND class = ", q.match(), err
}

// Bugs returns the bugs that a query chooses.
func (s *Store) Bugs(ctx context.Context, q Query) ([]Bug, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	return view(ctx, s, func(t *tx) ([]Bug, error) {
		condition, parameter, err := t.condition(q)
		if err != nil {
			return nil, err
		}
		if !q.Since.IsZero() {
			condition = "changed >= ?1 AND " + condition
		}
		// One select for each class lets SQLite merge them from an index, and stop at the limit.
		var selects []string
		for _, c := range q.classes() {
			selects = append(selects, fmt.Sprintf("%s WHERE %s'%s' AND (+class != 'unsorted' OR +hits > 0)", selectBugs, condition, c))
		}
		query := strings.Join(selects, " UNION ALL ") + " ORDER BY " + sorts[cmp.Or(q.Sort, "newest")] + " LIMIT +?3 OFFSET ?4"
		return collect(t, (*Bug).fields, query, micros(q.Since), parameter, orAll(q.Limit), q.Offset)
	})
}
