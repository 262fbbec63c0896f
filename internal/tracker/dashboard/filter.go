package dashboard

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/report"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/internal/tracker/timespec"
)

// A filter says which bugs a list holds, and in which order. It is the query of
// the list's address, and goes along to each bug so that the way back is known.
type filter url.Values

// worstFirst is a list's order, unless its filter names another.
const worstFirst = "worst"

// A parameter is one part of a filter.
type parameter struct {
	name, label string
	// always is set if its control stands in the first row. The others fold away unless they are in use.
	always bool
	// of names the parameter that this one qualifies, and so stands beside.
	of string
	// unset names the empty value; "" for "any".
	unset string
	// options is nil for one that only links set. It then has a control only while it is in use.
	options func(figures) []option
	apply   func(q *store.Query, value string) error
}

type option struct{ Value, Label string }

var parameters = []parameter{
	{name: "vendor", label: "Vendor", always: true, options: func(f figures) []option { return named(f.vendors()) },
		apply: field(func(q *store.Query) *string { return &q.Vendor })},
	{name: "device", label: "Device", always: true, options: func(f figures) []option { return named(f.card("", "").Families) },
		apply: field(func(q *store.Query) *string { return &q.Family })},
	{name: "kind", label: "Kind", always: true, options: fixed(named(store.Kinds())),
		apply: field(func(q *store.Query) *corpus.Verdict { return &q.Kind })},
	{name: "status", label: "Status", always: true, options: fixed(labelled(append([]store.Status{store.AnyOpen}, store.Statuses()...), statusName)),
		apply: field(func(q *store.Query) *store.Status { return &q.Status })},
	{name: "severity", label: "Severity", always: true, options: fixed(named(finding.Severities())),
		apply: field(func(q *store.Query) *finding.Severity { return &q.Severity })},
	{name: "current", label: "Current", always: true, options: fixed(named([]string{"yes", "no"})), apply: current},
	{name: "sort", label: "Order", always: true, unset: worstFirst, options: fixed(named(slices.DeleteFunc(store.Sorts(), func(s string) bool { return s == worstFirst }))),
		apply: field(func(q *store.Query) *string { return &q.Sort })},
	{name: "pass", label: "Guilty pass", options: func(f figures) []option { return named(f.traits.Passes) },
		apply: field(func(q *store.Query) *string { return &q.Pass })},
	{name: "variant", label: "Shows with the variant", options: func(f figures) []option { return named(f.traits.Variants) },
		apply: field(func(q *store.Query) *string { return &q.Variant })},
	{name: "attachment", label: "Has the attachment", unset: "any or none", options: figures.attachmentOptions,
		apply: field(func(q *store.Query) *string { return &q.Attachment })},
	{name: "since", label: "Changed in the last", unset: "any time", options: fixed(windows), apply: func(q *store.Query, value string) (err error) {
		q.Since, err = since(value)
		return err
	}},
	{name: "news", label: "News in that time", unset: "news or not", options: fixed(labelled(store.AllNews(), newsName)),
		apply: field(func(q *store.Query) *store.News { return &q.News })},
	{name: "show", label: "Disputed and unsorted", unset: "with disputed", options: fixed(showOptions), apply: show},
	{name: "build", label: "Build", options: figures.buildOptions, apply: field(func(q *store.Query) *string { return &q.Build.Key })},
	{name: "result", of: "build", label: "On that build it", unset: "fails", options: fixed(standingOptions),
		apply: field(func(q *store.Query) *store.Standing { return &q.Build.Standing })},
	{name: "base", label: "Second build", options: figures.buildOptions, apply: field(func(q *store.Query) *string { return &q.Base.Key })},
	{name: "base_result", of: "base", label: "On the second it", unset: "fails", options: fixed(standingOptions),
		apply: field(func(q *store.Query) *store.Standing { return &q.Base.Standing })},
	{name: "campaign", label: "Hit by campaign", apply: field(func(q *store.Query) *string { return &q.Campaign })},
	{name: "found_by", label: "First found by campaign", apply: func(q *store.Query, id string) error {
		q.Campaign, q.First = id, true
		return nil
	}},
}

var (
	windows         = []option{{"24h", "24 hours"}, {"3d", "3 days"}, {"7d", "7 days"}, {"30d", "30 days"}}
	standingOptions = []option{{string(store.Passing), "passes"}, {string(store.Unknown), "is not tried"}}
	showOptions     = []option{{"undisputed", "without disputed"}, {"disputed", "only disputed"}, {"unsorted", "with unsorted"}, {"only-unsorted", "only unsorted"}}
)

func show(q *store.Query, value string) error {
	flag, known := map[string]*bool{"undisputed": &q.Undisputed, "disputed": &q.Disputed, "unsorted": &q.Unsorted, "only-unsorted": &q.OnlyUnsorted}[value]
	if !known {
		return fmt.Errorf("%w for show: %.40q is none of undisputed, disputed, unsorted, only-unsorted", store.ErrBadValue, value)
	}
	*flag = true
	return nil
}

func current(q *store.Query, value string) error {
	q.Current = slices.Contains([]string{"yes", "true", "1"}, fold(value))
	q.NotCurrent = slices.Contains([]string{"no", "false", "0"}, fold(value))
	if q.Current == q.NotCurrent {
		return fmt.Errorf("%w for current: %.40q is neither yes nor no", store.ErrBadValue, value)
	}
	return nil
}

func since(text string) (time.Time, error) {
	t, err := timespec.ParseSince(text, time.Now())
	if err != nil {
		return t, fmt.Errorf("%w: %w", store.ErrBadValue, err)
	}
	return t, nil
}

func field[S ~string](of func(*store.Query) *S) func(*store.Query, string) error {
	return func(q *store.Query, value string) error {
		*of(q) = S(value)
		return nil
	}
}

func fixed(options []option) func(figures) []option { return func(figures) []option { return options } }

func named[S ~string](values []S) []option {
	return labelled(values, func(value S) string { return string(value) })
}

func labelled[S ~string](values []S, label func(S) string) (options []option) {
	for _, value := range values {
		options = append(options, option{string(value), label(value)})
	}
	return options
}

func (f figures) buildOptions() (options []option) {
	for _, b := range slices.Backward(f.builds) {
		options = append(options, option{b.Key(), fmt.Sprintf("%s %s, %s", b.Family, b.Build, date(b.First))})
	}
	return options
}

func (f figures) attachmentOptions() []option {
	if len(f.traits.Attachments) == 0 {
		return nil
	}
	return named(append([]string{store.AnyAttachment}, f.traits.Attachments...))
}

// newFilter takes a filter from the query of an address.
func newFilter(query url.Values) filter {
	f := filter{}.with("q", query.Get("q"))
	for _, p := range parameters {
		f = f.with(p.name, query.Get(p.name))
	}
	return f.with("device", cmp.Or(f.Get("device"), query.Get("family")))
}

// Get returns one part of the filter.
func (f filter) Get(name string) string { return url.Values(f).Get(name) }

// with returns the filter with some names given other values. An empty value removes the name.
func (f filter) with(pairs ...string) filter {
	changed := filter{}
	maps.Copy(changed, f)
	for pair := range slices.Chunk(pairs, 2) {
		if changed[pair[0]] = pair[1:]; pair[1] == "" {
			delete(changed, pair[0])
		}
	}
	return changed
}

// At is a path with the filter, and some more names and values, as its query.
func (f filter) At(path string, pairs ...string) string {
	return strings.TrimSuffix(path+"?"+url.Values(f.with(pairs...)).Encode(), "?")
}

// List is the address of the filter's list, with some of its parts changed.
func (f filter) List(pairs ...string) string { return f.At("/bugs", pairs...) }

func (f filter) query() (store.Query, error) {
	q := store.Query{Text: f.Get("q"), Sort: worstFirst}
	for _, p := range parameters {
		if value := f.Get(p.name); value != "" {
			if err := p.apply(&q, value); err != nil {
				return q, err
			}
		}
	}
	return q, nil
}

// A control shows one parameter of a filter.
type control struct {
	Name, Label, Value string
	Options            []option
}

// controls returns the filter's controls.
func (f filter) controls(figures figures) (shown, folded []control) {
	for _, p := range parameters {
		c := control{p.name, p.label, f.Get(p.name), []option{{"", cmp.Or(p.unset, "any")}}}
		if p.options != nil {
			c.Options = append(c.Options, p.options(figures)...)
		}
		if i := slices.IndexFunc(c.Options, func(o option) bool { return alike(o.Value, c.Value) }); i >= 0 {
			c.Value = c.Options[i].Value
		} else if c.Value == p.unset {
			c.Value = ""
		} else {
			c.Options = append(c.Options, option{c.Value, c.Value})
		}
		if p.always || c.Value != "" || f.Get(p.of) != "" {
			shown = append(shown, c)
		} else if len(c.Options) > 1 {
			folded = append(folded, c)
		}
	}
	return shown, folded
}

// alike reports whether two names are the same but for their case, as a store.Query compares them.
func alike(a, b string) bool { return fold(a) == fold(b) }

func fold(name string) string { return strings.ToLower(report.Plain(name)) }
