package reducer

import (
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// A draft is a copy of the best tree that is being edited. Edits name nodes of the tree
// that they were found in, and register what is to happen to their twins; commit then
// does it all in one walk, children first, and mends whatever that left dangling.
type draft struct {
	*tree
	r    *reduction
	base *tree
	c    *corpus.Case // shares its arguments' data with the base

	actions map[atom]func(*syntax.Cursor)
	broken  map[atom]bool // nodes to do without; see mend
	// lifted holds the part that each hoisted expression gave way to, before it was made to fit.
	lifted map[atom]syntax.Expr
	// newParams holds the new parameters, by the text and value of what they stand for.
	newParams map[string]string
	// passed holds the type that each of the kernels' parameters had when last checked.
	passed map[atom]*types.Type
	// dropped holds the kernels' parameters that are going, for their arguments to follow.
	dropped map[atom]bool
	names   map[string]bool // see freshName
	moved   bool            // declarations changed scope, so names may clash
	lane    int             // where the lanes that narrowed vectors keep begin
}

func (r *reduction) newDraft(base *version) *draft {
	c := *base.c
	c.Options, c.Tests = slices.Clone(c.Options), slices.Clone(c.Tests)
	for i := range c.Tests {
		c.Tests[i].Args = slices.Clone(c.Tests[i].Args)
	}
	t := &tree{file: syntax.Clone(base.tree.file), tests: c.Tests, program: base.tree.program}
	t.index(r.newAtom)
	d := &draft{tree: t, r: r, base: base.tree, c: &c}
	d.reset()
	d.fitArguments()
	return d
}

func (d *draft) reset() {
	d.actions, d.broken, d.dropped = map[atom]func(*syntax.Cursor){}, map[atom]bool{}, map[atom]bool{}
	d.lifted, d.newParams, d.moved = map[atom]syntax.Expr{}, map[string]string{}, false
}

// twin returns the draft's own copy of n.
func twin[N syntax.Node](d *draft, n N) N { return d.nodes[d.places[atomOf(n)]].(N) }

// at has f called on n's twin, unless an earlier edit has a plan for it.
func (d *draft) at(n syntax.Node, f func(*syntax.Cursor)) {
	if d.actions[atomOf(n)] == nil {
		d.actions[atomOf(n)] = f
	}
}

// remove deletes n's twin, whatever else was planned for it.
func (d *draft) remove(n syntax.Node) { d.actions[atomOf(n)] = func(c *syntax.Cursor) { c.Delete() } }

// replace puts f's result in the place of n's twin; nil leaves it there.
func replace[N syntax.Node, M syntax.Node](d *draft, n N, f func(N) M) {
	d.at(n, func(c *syntax.Cursor) {
		if m := syntax.Node(f(c.Node().(N))); m != nil {
			c.Replace(m)
		}
	})
}

func (d *draft) put(n syntax.Node, x syntax.Expr) { d.at(n, func(c *syntax.Cursor) { c.Replace(x) }) }

// splice puts statements in the place of the one under the cursor.
func (d *draft) splice(c *syntax.Cursor, list []syntax.Stmt) {
	d.moved = true
	if !is[*syntax.Block](c.Parent()) {
		c.Replace(&syntax.Block{List: list})
		return
	}
	for _, s := range list {
		c.InsertBefore(s)
	}
	c.Delete()
}

// commit makes the edits, and reports whether the program checks if it did before.
func (d *draft) commit(edits []edit) bool {
	for _, e := range edits {
		e.apply(d)
	}
	d.dropArguments()
	syntax.Rewrite(d.file, nil, func(c *syntax.Cursor) bool {
		if f := d.actions[atomOf(c.Node())]; f != nil {
			f(c)
		}
		return true
	})
	d.mend()
	if d.moved {
		distinguish(d.file)
	}
	d.reset()
	d.check()
	return d.typed() || !d.base.typed()
}

// check brings the types, symbols and index up to date.
func (d *draft) check() {
	d.program = reference.LoadTree(d.file, d.c, d.r.Target, reference.Options{
		IgnoreWant: true, Trace: true, MaxSteps: d.r.stepBudget(),
	})
	if !d.typed() {
		resolve(d.file)
	}
	d.tests = d.c.Tests
	d.index(d.r.newAtom)
	d.fitArguments()
}

// maxCleanupRounds bounds the cleanups that follow from cleanups.
const maxCleanupRounds = 8

// cleanUp does the cleanups that the edits have brought about, dead code first.
func (d *draft) cleanUp(which cleanupSet) bool {
	var spared map[key]bool
	if which&oldCleanups == 0 && len(d.base.allCleanups()) > 0 {
		spared = d.base.undone
	}
	for range maxCleanupRounds {
		cleanups := d.cleanupsBut(spared)
		dead := slices.IndexFunc(cleanups, func(e edit) bool { return e.variant != deadCleanup })
		if dead >= 0 && (which&otherCleanups == 0 || dead > 0 && len(d.nodes) > largeTree) {
			cleanups = cleanups[:dead]
		}
		if len(cleanups) == 0 {
			break
		}
		if !d.commit(disjoint(cleanups, len(d.nodes))) {
			return false
		}
	}
	return true
}

// largeTree is the count of nodes above which it pays to drop dead code before anything else.
const largeTree = 20_000

// disjoint keeps the edits that touch nothing that an earlier one does.
func disjoint(edits []edit, atoms int) []edit {
	taken := make([]bool, atoms)
	return slices.DeleteFunc(edits, func(e edit) bool { return !take(taken, e) })
}

// run has the reference run the draft, and returns its fault if it has one.
func (d *draft) run(v *version) *reference.Fault {
	d.shareContent()
	res := d.program.Run(d.r.ctx, d.c.Tests)
	v.take(res)
	d.trace, d.ranAll = res.Trace, res.Trace != nil && res.Verdict == corpus.OK && len(d.c.Tests) > 0
	return res.Fault
}

// finish makes a version of the draft, after up to repairs attempts to make it defined.
func (d *draft) finish(repairs int, cleanups cleanupSet) *version {
	v := &version{c: d.c, tree: d.tree}
	for fault := d.run(v); v.judgement.Verdict == corpus.Undefined && fault != nil && repairs > 0; fault = d.run(v) {
		repairs--
		if !d.repair(fault) || cleanups != noCleanups && !d.cleanUp(cleanups&^oldCleanups) {
			return nil
		}
	}
	d.c.Source = syntax.Print(d.file)
	v.cost = cost{syntax.CountTokens(d.c.Source) + d.readingCost(), d.detail()}
	v.atoms = make([]atom, len(d.nodes))
	for i, n := range d.nodes {
		v.atoms[i] = atomOf(n)
	}
	d.base = nil
	return v
}
