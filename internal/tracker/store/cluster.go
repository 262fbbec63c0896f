package store

import (
	"cmp"
	"slices"

	"github.com/clfuzz/clfuzz/triage"
)

// A cluster is the signatures that decisions, past or present, have tied
// together. Their present ties make it a forest.
type cluster struct {
	nodes   map[string]node
	parent  map[string]string
	chosen  map[string]bool // a person has said whose duplicate it is, or that it is none
	decided []Event         // oldest first
}

// A node is what is known of one signature by itself.
type node struct {
	Bug
	size int // of its smallest reproducer
}

func (t *tx) cluster(id string) (*cluster, error) {
	nodes, err := collect(t, func(n *node) args {
		return args{
			&n.ID, &n.Vendor, &n.Family, &n.Kind, &n.Title, &n.Signature, &n.Link, &n.Advice, moment{&n.First}, &n.Disputed,
			&n.Reduced, &n.size, &n.Cure, &n.CureAll,
		}
	}, `WITH RECURSIVE tied (id) AS (
			SELECT ? UNION
			SELECT value FROM tied CROSS JOIN decisions ON bug = id WHERE field IN ('alias', 'duplicate') AND value != '' UNION
			SELECT bug FROM tied CROSS JOIN decisions ON value = id WHERE field IN ('alias', 'duplicate'))
		SELECT s.bug, vendor, family, kind, title, signature, link, advice, first, disputed,
			r.id IS NOT NULL, coalesce(size, 0), coalesce(cure, ''), coalesce(cure_all, 0)
		FROM tied CROSS JOIN signatures AS s ON s.bug = tied.id
		LEFT JOIN reproducers AS r ON r.bug = s.bug AND r.id = (SELECT id FROM reproducers WHERE bug = s.bug ORDER BY size, id)`, id)
	if err != nil {
		return nil, err
	}
	g := &cluster{nodes: map[string]node{}, parent: map[string]string{}, chosen: map[string]bool{}}
	var ids []string
	for _, n := range nodes {
		n.Unsorted = n.Signature == triage.Unsorted
		g.nodes[n.ID], ids = n, append(ids, n.ID)
	}
	g.decided, err = collect(t, func(e *Event) args { return args{moment{&e.At}, &e.Bug, &e.Field, &e.Value} },
		"SELECT at, bug, field, value FROM "+standingDecisions+" WHERE bug IN "+among+" ORDER BY at, bug, field, value", set(ids))
	g.tie()
	return g, err
}

func (g *cluster) tie() {
	for _, d := range g.decided {
		if d.Field == FieldDuplicate || d.Field == FieldAlias && !g.chosen[d.Bug] {
			g.parent[d.Bug], g.chosen[d.Bug] = d.Value, d.Field == FieldDuplicate
		}
	}
	for id, parent := range g.parent {
		if n, known := g.nodes[parent]; !known || n.Unsorted || g.nodes[id].Unsorted {
			delete(g.parent, id)
		}
	}
	// Two stores may each have made one bug a duplicate of the other. The oldest in a ring heads it.
	for id := range g.nodes {
		chain := g.chain(id)
		if start := slices.Index(chain, g.parent[chain[len(chain)-1]]); start >= 0 {
			delete(g.parent, slices.MinFunc(chain[start:], g.compareAge))
		}
	}
}

func (g *cluster) compareAge(a, b string) int {
	return cmp.Or(g.nodes[a].First.Compare(g.nodes[b].First), cmp.Compare(a, b))
}

// chain is a signature, its parent, and so on up to the root.
func (g *cluster) chain(id string) []string {
	var chain []string
	for ; id != "" && !slices.Contains(chain, id); id = g.parent[id] {
		chain = append(chain, id)
	}
	return chain
}

func (g *cluster) root(id string) string {
	chain := g.chain(id)
	return chain[len(chain)-1]
}

// owner is the bug that a signature belongs to: its own, unless it is an alias.
func (g *cluster) owner(id string) string {
	for g.parent[id] != "" && !g.chosen[id] {
		id = g.parent[id]
	}
	return id
}

// members are a bug's own signature, its aliases' and its duplicates', oldest first.
func (g *cluster) members(bug string) []string {
	var ids []string
	for id := range g.nodes {
		if g.owner(id) == bug || g.root(id) == bug {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, g.compareAge)
	return ids
}

// decisions are those made about a bug or one of its aliases.
func (g *cluster) decisions(bug string) []Event {
	return slices.DeleteFunc(slices.Clone(g.decided), func(d Event) bool { return g.owner(d.Bug) != bug })
}
