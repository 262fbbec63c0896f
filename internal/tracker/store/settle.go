package store

import (
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/finding"
)

// A class says in which lists a row of the table bugs is shown.
type class string

const (
	classBug       class = "bug"
	classDisputed  class = "disputed"
	classDuplicate class = "duplicate"
	classUnsorted  class = "unsorted"
	classAlias     class = "alias" // in none
)

// settle brings the summaries of the bugs whose facts have changed up to date.
func (t *tx) settle() error {
	builds := map[string][]Build{} // by family
	for id := range t.dirty {
		g, err := t.cluster(id)
		if err != nil {
			return err
		}
		for _, n := range g.nodes {
			if builds[n.Family] == nil {
				if builds[n.Family], err = t.builds(n.Family); err != nil {
					return err
				}
			}
			if err := t.trim(n); err != nil {
				return err
			}
			if err := t.summarise(g, n.ID, builds[n.Family]); err != nil {
				return err
			}
			delete(t.dirty, n.ID)
			t.counted[n.ID] = true
		}
		delete(t.dirty, id)
	}
	for id := range t.counted {
		if err := t.exec(addUpHits, id); err != nil {
			return err
		}
	}
	clear(t.counted)
	return nil
}

// addUpHits gives the bugs that a signature counts under their members' hits.
// The sum may be negative if two machines have sorted the same hit.
const addUpHits = `UPDATE bugs SET (hits, last) = (
		SELECT max(coalesce(sum(h.hits), 0), 0), max(coalesce(max(h.last), 0), bugs.first)
		FROM bugs AS m CROSS JOIN hit_totals AS h ON h.bug = m.id WHERE m.owner = bugs.id OR m.root = bugs.id)
	WHERE id = (SELECT owner FROM bugs WHERE id = ?1) OR id = (SELECT root FROM bugs WHERE id = ?1)`

// trim bounds a signature's sample. Taking the smallest gives the same sample
// in whatever order the hits arrive.
func (t *tx) trim(n node) error {
	if n.Unsorted {
		return t.exec("DELETE FROM hits WHERE bug = ? AND EXISTS (SELECT 1 FROM sorted AS s WHERE (s.bug, s.id) = (hits.bug, hits.id))", n.ID)
	}
	return t.exec("DELETE FROM hits WHERE bug = ?1 AND id NOT IN (SELECT id FROM hits WHERE bug = ?1 ORDER BY size, id LIMIT +?2)", n.ID, sampleSize)
}

// summarise writes all of a bug but its hits.
func (t *tx) summarise(g *cluster, id string, builds []Build) error {
	ids := g.members(id)
	own := slices.DeleteFunc(slices.Clone(ids), func(member string) bool { return g.owner(member) != id })
	b := g.bug(id, own)
	example, err := t.example(own)
	if err != nil {
		return err
	}
	b.takeAfter(example)
	results, err := t.retests(ids)
	if err != nil {
		return err
	}
	l := replay(b.First, builds, results, g.decisions(id))
	b.Status, b.Changed, b.FixedIn = l.status, l.changed, l.fixedBy()
	c := g.class(b)
	if c == classDuplicate {
		b.Status = Duplicate
	}
	if b.Current, err = t.showsInCurrent(builds, results); err != nil {
		return err
	}
	b.Current = b.Current && l.status != Fixed
	if err := t.exec("DELETE FROM bugs WHERE id = ?", id); err != nil {
		return err
	}
	err = t.exec("INSERT INTO bugs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		id, g.owner(id), g.root(id), c, b.Vendor, b.Family, b.Kind, b.Status,
		0, micros(b.First), 0, micros(b.Changed), b.Reduced,
		b.Title, b.Signature, b.Link, b.Advice, b.URL, b.FixedIn, b.Cure, b.CureAll,
		b.Severity, b.Current, b.Pass, rankOf(b), b.Variant, set(b.ShowsWith), set(b.Attachments))
	if err != nil {
		return err
	}
	return t.index(g, b, ids)
}

// example is the finding that a bug's report shows, or the zero one. Its case,
// which may be large, is read only if it can have a variant.
func (t *tx) example(signatures []string) (f finding.Finding, err error) {
	var source, evidence string
	err = t.scan(`SELECT source, evidence FROM (
		SELECT 0 AS unreduced, size, id, source, evidence FROM reproducers WHERE bug IN `+among+` UNION ALL
		SELECT 1, size, id, source, evidence FROM hits WHERE bug IN `+among+`) ORDER BY unreduced, size, id LIMIT 1`,
		args{set(signatures), set(signatures)}, &source, &evidence)
	if err != nil || evidence == "" {
		return f, err
	}
	found, err := load[finding.Finding](t, evidence)
	if err == nil && len(found.Device.Axes) > 0 {
		found.Case, err = load[corpus.Case](t, source)
	}
	if err != nil {
		return f, err
	}
	return *found, nil
}

// bug is a signature with the best reproducer among its own and its aliases', and with what people have said of it.
func (g *cluster) bug(id string, ids []string) Bug {
	own := g.nodes[id]
	b, size := own.Bug, own.size
	for _, member := range ids {
		n := g.nodes[member]
		if n.Family == b.Family && n.Reduced && (!b.Reduced || n.size < size) {
			b.Reduced, b.Cure, b.CureAll, size = true, n.Cure, n.CureAll, n.size
		}
	}
	for _, d := range g.decisions(id) {
		if d.Field == FieldURL {
			b.URL = d.Value
		}
		if d.Field == FieldSeverity {
			b.Severity = finding.Severity(d.Value)
		}
		if d.Field == FieldStatus {
			b.Disputed = false // someone has looked
		}
	}
	return b
}

func (g *cluster) class(b Bug) class {
	switch {
	case b.Unsorted:
		return classUnsorted
	case g.owner(b.ID) != b.ID:
		return classAlias
	case g.root(b.ID) != b.ID:
		return classDuplicate
	case b.Disputed:
		return classDisputed
	}
	return classBug
}

func (t *tx) titles(ids []string) ([]string, error) {
	return collect(t, single[string], "SELECT DISTINCT title FROM titles WHERE bug IN "+among+" ORDER BY title", set(ids))
}
