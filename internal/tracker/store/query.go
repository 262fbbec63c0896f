package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// A Query chooses bugs. The zero value chooses all but duplicates and unsorted piles, newest first.
type Query struct {
	Text           string // words, or their starts, that must all occur in its titles, signatures, ids, names or notes
	Vendor, Family string // whole, in either case
	Kind           corpus.Verdict
	Status         Status
	Severity       finding.Severity
	// Current chooses only the current, and NotCurrent only the others.
	Current, NotCurrent bool
	Pass                string // whole, in either case
	Variant             string // choices, each of which it shows with
	Attachment          string // the name of one that it has, or AnyAttachment

	Unsorted     bool // the unsorted piles too
	OnlyUnsorted bool
	Disputed     bool // only the disputed
	Undisputed   bool

	Since time.Time // only those that got their status since
	News  News      // only those of which this is the news since Since

	// Campaign chooses those that the campaign with this id hit. With First,
	// only those that nobody had seen when it started.
	Campaign string
	First    bool

	// Build and Base each choose by what one build does with a bug, among the bugs of the builds' families.
	Build, Base OnBuild

	Sort          string // one of Sorts
	Offset, Limit int
}

// News is what a summary says of a bug.
type News string

// The sorts of news. A bug is at most one of them, AnyNews aside.
const (
	NewsNew      News = "new"
	NewsCameBack News = "came-back"
	NewsFixed    News = "fixed"
	// NewsDisputed is a bug that is new, but waits for someone to look.
	NewsDisputed News = "disputed"
	AnyNews      News = "any"
)

// AllNews lists the news that a Query can ask for.
func AllNews() []News { return []News{AnyNews, NewsNew, NewsCameBack, NewsFixed, NewsDisputed} }

// OnBuild is the condition that a build gives a bug a standing.
type OnBuild struct {
	Key      string   // as Build.Key gives it; "" for no condition
	Standing Standing // "" for Failing
}

// A Standing is what is known of a bug on one build.
type Standing string

// The standings.
const (
	Failing Standing = "fails"
	Passing Standing = "passes"
	// Unknown is a bug that was not tried on the build, or that the build could not judge.
	Unknown Standing = "untried"
)

// Standings lists the standings that a Query can ask for.
func Standings() []Standing { return []Standing{Failing, Passing, Unknown} }

// Key names a build among those of all families.
func (b Build) Key() string { return b.Family + "@" + b.ID }

var sorts = map[string]string{
	"worst":   "rank, first DESC, id DESC",
	"newest":  "first DESC, id DESC",
	"oldest":  "first, id",
	"seen":    "last DESC, id DESC",
	"changed": "changed DESC, id DESC",
	"hits":    "hits DESC, id DESC",
	"title":   "title, id",
}

// Sorts lists the orders that a Query can ask for.
func Sorts() []string {
	return []string{"worst", "newest", "oldest", "seen", "changed", "hits", "title"}
}

func (q Query) order() string { return " ORDER BY " + sorts[cmp.Or(q.Sort, "newest")] }

const maxSearchWords = 20

func (q Query) check() error {
	for _, choice := range []struct {
		name, value string
		allowed     domain
	}{
		{"kind", string(q.Kind), oneOf(Kinds()...)},
		{"status", string(q.Status), oneOf(append(Statuses(), AnyOpen)...)},
		{"severity", string(q.Severity), oneOf(finding.Severities()...)},
		{"news", string(q.News), oneOf(AllNews()...)},
		{"result", string(q.Build.Standing), oneOf(Standings()...)},
		{"result", string(q.Base.Standing), oneOf(Standings()...)},
		{"order", q.Sort, oneOf(Sorts()...)},
	} {
		if _, err := choice.allowed.bind(choice.value); err != nil && choice.value != "" {
			return fmt.Errorf("%w for the %s: %w", ErrBadValue, choice.name, err)
		}
	}
	if len(words(q.Text))+len(fragments(q.Text))+len(strings.Fields(q.Variant)) > maxSearchWords {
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
	case q.OnlyUnsorted:
		return []class{classUnsorted}
	case q.Undisputed:
		return []class{classBug}
	case q.Unsorted:
		return []class{classBug, classDisputed, classUnsorted}
	}
	return []class{classBug, classDisputed}
}

// A where is conditions on the table bugs. A plus before a column keeps SQLite from using its index.
type where struct {
	conditions []string
	parameters args
	few        bool // one of them names a few rows
}

func (w *where) and(condition string, parameters ...any) {
	w.conditions, w.parameters = append(w.conditions, condition), append(w.parameters, parameters...)
}

func (w *where) news(news News, since time.Time) {
	const settled = "status IN ('fixed', 'came-back')"
	switch news {
	case NewsFixed, NewsCameBack:
		w.and("status = ?", news)
	case NewsNew, NewsDisputed:
		w.and("NOT "+settled+" AND +first >= ? AND (+class = 'disputed') = ?", micros(since), news == NewsDisputed)
	case AnyNews:
		w.and("("+settled+" OR +first >= ?)", micros(since))
	}
}

// standingOn is a bug's Standing on a family's build. One that has ever shown the bug has it.
const standingOn = `(SELECT CASE WHEN max(result IN ('met', 'fails')) THEN 'fails' WHEN max(result = 'passes') THEN 'passes' ELSE 'untried' END
	FROM bugs AS member CROSS JOIN trials ON bug = member.id WHERE member.root = bugs.id AND trials.family = ? AND build = ?)`

func (t *tx) onBuilds(w *where, conditions ...OnBuild) error {
	var families []string
	for _, on := range conditions {
		if on.Key == "" {
			continue
		}
		var family, build string
		if err := t.scan("SELECT family, build FROM builds WHERE family || '@' || build = ?", args{on.Key}, &family, &build); err != nil {
			return err
		}
		if build == "" {
			return fmt.Errorf("%w: the store knows no build %.80q", ErrBadValue, on.Key)
		}
		families = append(families, family)
		w.and(standingOn+" = ?", family, build, cmp.Or(on.Standing, Failing))
	}
	if families != nil {
		w.and("+family IN "+among, set(families))
	}
	return nil
}

// chosen returns a statement that selects the bugs of a query, in no order. It starts
// with selection, which ends in the table bugs.
func (t *tx) chosen(q Query, selection string) (statement string, parameters args, err error) {
	var w where
	if err := q.check(); err != nil {
		return "", nil, err
	}
	if err := cmp.Or(t.search(q, &w), t.onBuilds(&w, q.Build, q.Base)); err != nil {
		return "", nil, err
	}
	if !q.Since.IsZero() {
		w.and("changed >= ?", micros(q.Since))
	}
	w.traits(q)
	w.news(q.News, q.Since)
	if q.Campaign != "" {
		w.and("+id IN (SELECT root FROM counts CROSS JOIN bugs AS member ON member.id = bug WHERE campaign = ?)", q.Campaign)
	}
	if q.First {
		w.and("first >= (SELECT started FROM campaigns WHERE campaigns.id = ?)", q.Campaign)
	}
	w.and("(+class != 'unsorted' OR +hits > 0)")
	if w.few {
		w.and("+class = ")
	} else {
		w.and("class = ")
	}
	// One select for each class lets SQLite merge them from an index, and stop at the limit.
	var selects []string
	for _, c := range q.classes() {
		selects = append(selects, fmt.Sprintf("%s WHERE %s'%s'", selection, strings.Join(w.conditions, " AND "), c))
		parameters = append(parameters, w.parameters...)
	}
	return strings.Join(selects, " UNION ALL "), parameters, nil
}

// Bugs returns the bugs that a query chooses.
func (s *Store) Bugs(ctx context.Context, q Query) ([]Bug, error) {
	return view(ctx, s, func(t *tx) ([]Bug, error) {
		statement, parameters, err := t.chosen(q, selectBugs)
		if err != nil {
			return nil, err
		}
		return collect(t, (*Bug).fields, statement+q.order()+" LIMIT +? OFFSET ?", append(parameters, orAll(q.Limit), q.Offset)...)
	})
}

// Count returns how many bugs a query chooses, whatever its Offset and Limit.
func (s *Store) Count(ctx context.Context, q Query) (n int64, err error) {
	err = s.read(ctx, func(t *tx) error {
		statement, parameters, err := t.chosen(q, "SELECT 1 FROM bugs")
		if err != nil {
			return err
		}
		return t.scan("SELECT count(*) FROM ("+statement+")", parameters, &n)
	})
	return n, err
}

// A Place is where a bug stands in a list, or would stand if the list still held it.
type Place struct {
	Listed         bool
	Before, Total  int    // how many of the list's bugs come before it, and how many there are
	Previous, Next string // the ids of its neighbours; "" at an end
}

// Place finds a bug, given by its whole id, among those that a query chooses.
func (s *Store) Place(ctx context.Context, q Query, id string) (Place, error) {
	return view(ctx, s, func(t *tx) (p Place, err error) {
		statement, parameters, err := t.chosen(q, "SELECT id FROM bugs")
		if err != nil {
			return p, err
		}
		ids, err := collect(t, single[string], "SELECT id FROM bugs WHERE id IN ("+statement+" UNION ALL SELECT ?)"+q.order(), append(parameters, id)...)
		if p.Before, p.Total = slices.Index(ids, id), len(ids); err != nil || p.Before < 0 {
			return Place{}, cmp.Or(err, ErrNoBug)
		}
		if p.Before > 0 {
			p.Previous = ids[p.Before-1]
		}
		if p.Before+1 < len(ids) {
			p.Next = ids[p.Before+1]
		}
		if err = t.scan("SELECT ? IN ("+statement+")", append(args{id}, parameters...), &p.Listed); !p.Listed {
			p.Total--
		}
		return p, err
	})
}
