package store

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/clfuzz/clfuzz/internal/finding"
)

// The tables of facts. Each gives its key, and for the other columns, which of
// two rows with that key supplies them.
var (
	builds = define("builds", Knowledge, key("family", "build"),
		least("first", "vendor", "name", "version", "label"))
	signatures = define("signatures", Knowledge, key("bug"),
		least("first", "family", "signature", "vendor", "kind", "title", "link", "advice"),
		greatest("version:number"), greatest("disputed"))
	titles      = define("titles", Knowledge, key("bug", "title"))
	decisions   = define("decisions", Knowledge, key("bug", "at", "field", "value"))
	reproducers = define("reproducers", Knowledge, key("bug", "id"),
		greatest("at", "size", "cure", "cure_all", "source", "evidence"))
	trials = define("trials", Knowledge, key("bug", "family", "build", "result"),
		least("first"), greatest("at", "device", "verdict", "detail", "repeats", "attempts"))
	suspects = define("suspects", Knowledge, key("id"),
		least("at", "device", "reason", "source", "evidence"))
	specimens = define("specimens", Knowledge, key("family", "form", "slot"), greatest("at", "value"))
	sorted    = define("sorted", Everything, key("bug", "id"), least("at"))
	hits      = define("hits", Everything, key("bug", "id"), least("size", "at", "source", "evidence"))
	counts    = define("counts", Everything, key("bug", "campaign"),
		greatest("hits"), greatest("moved"), greatest("last"))
	campaigns = define("campaigns", Everything, key("id"),
		least("started", "seed", "shard", "shards", "host", "generator"),
		greatest("heard", "ended", "cases", "runs", "bugs", "new_bugs"))
	progress = define("progress", Everything, key("campaign", "at"), greatest("cases", "runs", "bugs"))
	devices  = define("devices", Everything, key("campaign", "device"),
		greatest("at", "vendor", "family", "version", "instance", "health", "reason"))
	tallies = define("tallies", Everything, key("campaign", "device", "day", "what", "vendor", "family", "build"),
		greatest("n"))
	agents = define("agents", Everything, key("name"), greatest("heard", "host", "version", "devices", "stopped:number"))

	tables = []*table{
		builds, signatures, titles, decisions, reproducers, trials, suspects, specimens,
		sorted, hits, counts, campaigns, progress, devices, tallies, agents,
	}
)

// Limits on a cell. Numbers stay far enough from overflow to be summed.
const (
	maxText   = 1000
	maxProse  = 16 << 10
	maxNumber = 1 << 53
)

// A domain is what a column may hold.
type domain struct {
	limit  int      // of text, in bytes; 0 for a number
	values []string // all of them, if they are few
	blob   bool
}

// domains gives each column's domain by its name, or by what follows a colon
// in its name. Any other column holds short text.
var domains = func() map[string]domain {
	d := map[string]domain{
		"kind":   oneOf(Kinds()...),
		"field":  oneOf(FieldStatus, FieldSeverity, FieldURL, FieldNote, FieldDuplicate, FieldAlias, fieldUndo),
		"result": oneOf(finding.Met, finding.Fails, finding.Passes, finding.Differs, finding.Skipped),
		"form":   oneOf(Recipe, Piece),
		"health": oneOf(Healthy, Sick, DoubtfulHardware),
		"value":  {limit: maxProse}, "advice": {limit: maxProse}, "devices": {limit: maxProse},
		"source": {limit: maxText, blob: true}, "evidence": {limit: maxText, blob: true},
	}
	for name := range strings.FieldsSeq(`number first last at started heard ended day size disputed cure_all
		repeats attempts hits moved shard shards cases runs bugs new_bugs n slot`) {
		d[name] = domain{}
	}
	return d
}()

func oneOf[S ~string](values ...S) domain {
	d := domain{limit: maxText}
	for _, v := range values {
		d.values = append(d.values, string(v))
	}
	return d
}

// bind checks a cell and returns it as a parameter.
func (d domain) bind(cell string) (any, error) {
	switch {
	case d.limit == 0:
		n, err := strconv.ParseInt(cell, 10, 64)
		if err != nil || n < 0 || n > maxNumber {
			return nil, fmt.Errorf("%.40q is not a count or a time", cell)
		}
		return n, nil
	case len(cell) > d.limit:
		return nil, fmt.Errorf("it is longer than %d bytes", d.limit)
	case d.values != nil && !slices.Contains(d.values, cell):
		return nil, fmt.Errorf("%.40q is none of %s", cell, strings.Join(d.values, ", "))
	case !utf8.ValidString(cell) || strings.ContainsRune(cell, 0):
		return nil, errors.New("it is not text")
	}
	return cell, nil
}

// clip makes any bytes fit a text column.
func clip(text string, limit int) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// A group is columns that are compared as one tuple, and replaced together.
type group struct {
	beats   string // the operator by which a new tuple replaces the old; "" for the key
	columns []string
}

func key(columns ...string) group      { return group{"", columns} }
func least(columns ...string) group    { return group{"<", columns} }
func greatest(columns ...string) group { return group{">", columns} }

type table struct {
	name    string
	scope   Scope // the narrowest that holds it
	columns []string
	domains []domain
	upsert  string // takes the columns and then seq; changes no row if it brings nothing new
}

func define(name string, scope Scope, groups ...group) *table {
	t := &table{name: name, scope: scope}
	var assignments, conditions []string
	for _, g := range groups {
		start := len(t.columns)
		for _, column := range g.columns {
			t.addColumn(column)
		}
		if g.beats == "" {
			continue
		}
		columns := t.columns[start:]
		wins := fmt.Sprintf("(excluded.%s) %s (%s)", strings.Join(columns, ", excluded."), g.beats, strings.Join(columns, ", "))
		conditions = append(conditions, wins)
		for _, column := range columns {
			assignments = append(assignments, fmt.Sprintf("%[1]s = iif(%[2]s, excluded.%[1]s, %[1]s)", column, wins))
		}
	}
	action := "NOTHING"
	if conditions != nil {
		action = fmt.Sprintf("UPDATE SET %s, seq = max(seq, excluded.seq) WHERE %s", strings.Join(assignments, ", "), strings.Join(conditions, " OR "))
	}
	t.upsert = fmt.Sprintf("INSERT INTO %s (%s, seq) VALUES (%s?) ON CONFLICT DO %s",
		name, strings.Join(t.columns, ", "), strings.Repeat("?, ", len(t.columns)), action)
	return t
}

func (t *table) addColumn(spec string) {
	column, kind, named := strings.Cut(spec, ":")
	if !named {
		kind = column
	}
	d, known := domains[kind]
	if !known {
		d = domain{limit: maxText}
	}
	t.columns, t.domains = append(t.columns, column), append(t.domains, d)
}

// A fact is one row of a table. A cell that names a blob has the blob in blobs.
type fact struct {
	table *table
	cells []string
	blobs []blob
}

// fact makes a row of this store's own, cutting text that is too long.
func (t *table) fact(cells ...string) fact {
	for i, d := range t.domains {
		if d.limit > 0 {
			cells[i] = clip(cells[i], d.limit)
		}
	}
	return fact{table: t, cells: cells}
}

func (f fact) with(blobs ...blob) fact {
	f.blobs = blobs
	return f
}

func (f fact) cell(column string) string { return f.cells[slices.Index(f.table.columns, column)] }

func (f fact) replacing(column, cell string) fact {
	f.cells = slices.Clone(f.cells)
	f.cells[slices.Index(f.table.columns, column)] = cell
	return f
}

// bind checks a fact and returns its cells as parameters.
func (f fact) bind() (args, error) {
	parameters := make(args, len(f.cells), len(f.cells)+1)
	for i, cell := range f.cells {
		var err error
		if parameters[i], err = f.table.domains[i].bind(cell); err != nil {
			return nil, fmt.Errorf("%w for %s in %s: %w", ErrBadValue, f.table.columns[i], f.table.name, err)
		}
	}
	switch f.table {
	case signatures:
		if f.cell("bug") != BugID(f.cell("family"), f.cell("signature")) {
			return nil, fmt.Errorf("%w: a bug's id is not that of its signature", ErrBadValue)
		}
	case reproducers:
		if f.cell("source") == "" {
			return nil, fmt.Errorf("%w: a reproducer has no case", ErrBadValue)
		}
	case specimens:
		if slot, _ := strconv.Atoi(f.cell("slot")); slot >= CorpusSlots {
			return nil, fmt.Errorf("%w: the corpus has no slot %d", ErrBadValue, slot)
		}
	case decisions:
		return parameters, checkDecision(Field(f.cell("field")), f.cell("value"))
	}
	return parameters, nil
}

// put joins facts into the store. Every change to a table of facts goes through it.
func (t *tx) put(facts ...fact) error {
	for _, f := range facts {
		parameters, err := f.bind()
		if err != nil {
			return err
		}
		seq := t.seq + 1
		if t.quiet {
			seq = 0
		}
		changed, err := t.change(f.table.upsert, append(parameters, seq)...)
		if err == nil && changed > 0 {
			t.seq = max(t.seq, seq)
			err = t.follow(f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// follow does what a fact that was new calls for.
func (t *tx) follow(f fact) error {
	for _, b := range f.blobs {
		if err := t.putBlob(b); err != nil {
			return err
		}
	}
	if f.table == counts {
		t.counted[f.cells[0]] = true
	} else if f.table.columns[0] == "bug" {
		t.dirty[f.cells[0]] = true
	}
	if f.table != builds {
		return nil
	}
	// The order of a family's builds decides the status of its bugs.
	var id string
	return t.each("SELECT id FROM bugs WHERE family = ?", args{f.cell("family")}, args{&id}, func() error {
		t.dirty[id] = true
		return nil
	})
}
