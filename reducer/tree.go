package reducer

import (
	"iter"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// A tree is a program with an index of its nodes. The reducer has no use for positions,
// so a node's span holds its atom, which thus follows it into every clone.
type tree struct {
	file    *syntax.File
	tests   []corpus.Test
	program *reference.Program
	trace   *reference.Trace // nil unless it ran
	ranAll  bool             // the run ended well, so what the trace lacks never ran

	nodes  []syntax.Node // in source order, parents first
	ends   []int         // the position after each node's last descendant
	ups    []int         // the position of each node's parent
	places map[atom]int
	uses   map[*syntax.Symbol][]syntax.Expr // the names and calls of each symbol
	fields map[field][]*syntax.Member
	lists  map[*types.Record][]*syntax.InitList

	cleanups []edit       // see allCleanups
	undone   map[key]bool // the same as a set; nil until they are asked for
}

// A field is a member of one struct or union.
type field struct {
	record *types.Record
	name   string
}

func atomOf(n syntax.Node) atom { return atom(n.Where().Start) }

// forgetPlaces makes n's nodes new ones, which will get atoms of their own.
func forgetPlaces[N syntax.Node](n N) N {
	syntax.Inspect(n, func(n syntax.Node) bool {
		*n.Where() = syntax.Span{}
		return true
	})
	return n
}

// index lists the nodes, and gives atoms to those that are new or are second copies.
func (t *tree) index(newAtom func() atom) {
	t.places = make(map[atom]int, len(t.nodes))
	t.nodes, t.ends, t.ups = t.nodes[:0], t.ends[:0], t.ups[:0]
	t.uses, t.fields, t.lists = map[*syntax.Symbol][]syntax.Expr{}, map[field][]*syntax.Member{}, map[*types.Record][]*syntax.InitList{}
	t.cleanups, t.undone = nil, nil
	up := -1
	var visit func(syntax.Node)
	visit = func(n syntax.Node) {
		if _, taken := t.places[atomOf(n)]; taken || atomOf(n) == 0 {
			a := syntax.Pos(newAtom())
			*n.Where() = syntax.Span{Start: a, End: a}
		}
		i, parent := len(t.nodes), up
		t.places[atomOf(n)] = i
		t.nodes, t.ends, t.ups = append(t.nodes, n), append(t.ends, 0), append(t.ups, parent)
		t.noteUse(n)
		up = i
		syntax.Children(n, visit)
		up, t.ends[i] = parent, len(t.nodes)
	}
	visit(t.file)
}

func (t *tree) noteUse(n syntax.Node) {
	if sym := symbolUsed(n); sym != nil {
		t.uses[sym] = append(t.uses[sym], n.(syntax.Expr))
	}
	switch n := n.(type) {
	case *syntax.Member:
		if f := fieldOf(n); f.record != nil {
			t.fields[f] = append(t.fields[f], n)
		}
	case *syntax.InitList:
		if r := typeOf(n).Record; r != nil {
			t.lists[r] = append(t.lists[r], n)
		}
	}
}

func (t *tree) typed() bool { return t.program.WellTyped }

func (t *tree) extent(n syntax.Node) extent {
	i := t.places[atomOf(n)]
	return extent{i, t.ends[i]}
}

// head is the extent of n without its descendants.
func (t *tree) head(n syntax.Node) extent {
	i := t.places[atomOf(n)]
	return extent{i, i + 1}
}

func (t *tree) size(n syntax.Node) int { return t.extent(n).len() }

// within lists n and its descendants.
func (t *tree) within(n syntax.Node) []syntax.Node {
	e := t.extent(n)
	return t.nodes[e.from:e.to]
}

func (t *tree) holds(outer, inner syntax.Node) bool {
	return t.extent(outer).holds(t.places[atomOf(inner)])
}

func (t *tree) parent(n syntax.Node) syntax.Node {
	if up := t.ups[t.places[atomOf(n)]]; up >= 0 {
		return t.nodes[up]
	}
	return nil
}

// enclosing returns n's nearest ancestor of type N, or nil.
func enclosing[N syntax.Node](t *tree, n syntax.Node) (found N) {
	for i := t.ups[t.places[atomOf(n)]]; i >= 0; i = t.ups[i] {
		if a, ok := t.nodes[i].(N); ok {
			return a
		}
	}
	return found
}

// each yields the nodes of type N.
func each[N syntax.Node](nodes []syntax.Node) iter.Seq[N] {
	return func(yield func(N) bool) {
		for _, n := range nodes {
			if n, ok := n.(N); ok && !yield(n) {
				return
			}
		}
	}
}

func is[N syntax.Node](n syntax.Node) bool {
	_, ok := n.(N)
	return ok
}

// edit returns an edit that touches n and its descendants.
func (t *tree) edit(n syntax.Node, variant int, apply func(*draft)) edit {
	return edit{at: atomOf(n), variant: variant, gone: t.extent(n), apply: apply}
}

// touch returns an edit that touches n alone.
func (t *tree) touch(n syntax.Node, variant int, apply func(*draft)) edit {
	return edit{at: atomOf(n), variant: variant, gone: t.head(n), apply: apply}
}

// removal returns the edit that deletes n.
func (t *tree) removal(n syntax.Node, variant int) edit {
	return t.edit(n, variant, func(d *draft) { d.remove(n) })
}

// launched reports whether a test starts at fn. With no tests, every kernel counts.
func (t *tree) launched(fn *syntax.Func) bool {
	for _, test := range t.tests {
		if test.Kernel == fn.Decl.Name {
			return true
		}
	}
	return len(t.tests) == 0 && isKernel(fn)
}

// isEntry reports whether fn is a kernel that only the host calls.
func (t *tree) isEntry(fn *syntax.Func) bool {
	return fn != nil && isKernel(fn) && len(t.uses[fn.Decl.Symbol]) == 0
}

// prototypes lists the declarations of fn other than its definition.
func (t *tree) prototypes(fn *syntax.Func) []*syntax.Declarator {
	var found []*syntax.Declarator
	for _, s := range t.file.Decls {
		if decl, ok := s.(*syntax.Decl); ok {
			for _, x := range decl.Decls {
				if x.Name == fn.Decl.Name && isPrototype(x) {
					found = append(found, x)
				}
			}
		}
	}
	return found
}
