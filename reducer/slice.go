package reducer

import (
	"bytes"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A slicer cuts a case down to what computes one wrong element. It asks only the
// reference: whatever leaves the element's right value as it is may go.
type slicer struct {
	*reduction
	base   *version
	wrong  Element
	size   int    // of the element
	want   []byte // its right value
	probes int    // left
}

// The most probes of the reference for finding the work-item, and for finding the stores.
const (
	maxItemProbes  = 64
	maxStoreProbes = 96
)

// slices returns what to try for a wrong element, the boldest first.
func (r *reduction) slices(base *version) []*version {
	w := r.Wrong
	if w == nil || base.judgement.Verdict != corpus.OK {
		return nil
	}
	args := base.c.Tests[w.Test].Args
	s := &slicer{reduction: r, base: base, wrong: *w, size: args[w.Arg].Type.Scalar.Size()}
	r.lane = w.Offset % args[w.Arg].Type.Size() / s.size
	if s.want = s.probe(nil); s.want == nil {
		return nil
	}
	var found []*version
	if alone := s.findItem(); alone != nil {
		found = append(found, s.cutDown(alone))
	}
	return append(found, s.cutDown(nil))
}

func (s *slicer) cutDown(edits []edit) *version {
	s.probes = maxStoreProbes
	edits = s.dropStores(edits, s.base.tree.outputStores())
	v := s.buildTree(s.base, append(edits, edit{apply: s.keepTest}), allCleanups)
	if v != nil && len(edits) > 0 && v.cost.less(s.base.cost) {
		return v
	}
	return nil
}

func (s *slicer) keepTest(d *draft) { d.c.Tests = d.c.Tests[s.wrong.Test : s.wrong.Test+1] }

// probe returns the element's value after some edits, or nil. The element starts
// as something else than it does in the case, so that a lost store cannot go unseen.
func (s *slicer) probe(edits []edit) []byte {
	s.probes--
	mark := edit{apply: func(d *draft) {
		s.keepTest(d)
		arg := &d.c.Tests[0].Args[d.c.Tests[0].Owner(s.wrong.Arg)]
		arg.Data, arg.Unset = slices.Clone(arg.Data), false
		arg.Data[s.wrong.Offset] ^= 0x5a
	}}
	d := s.newDraft(s.base)
	v := &version{}
	if !d.commit(append(slices.Clone(edits), mark)) || d.run(v) != nil || v.judgement.Verdict != corpus.OK {
		return nil
	}
	for _, out := range v.judgement.Outputs[0] {
		if out.Arg == s.wrong.Arg {
			return out.Data[s.wrong.Offset:min(s.wrong.Offset+s.size, len(out.Data))]
		}
	}
	return nil
}

func (s *slicer) keeps(edits []edit) bool {
	return s.probes > 0 && !s.stopped() && bytes.Equal(s.probe(edits), s.want)
}

// dropStores adds to edits those of the stores that the element can do without.
func (s *slicer) dropStores(edits, stores []edit) []edit {
	all := slices.Concat(edits, stores)
	if len(stores) == 0 || s.keeps(all) {
		return all
	}
	if len(stores) == 1 || s.probes <= 0 {
		return edits
	}
	half := len(stores) / 2
	return s.dropStores(s.dropStores(edits, stores[:half]), stores[half:])
}

// outputStores lists the removals of the statements that store to memory other than a work-item's own.
func (t *tree) outputStores() []edit {
	var edits []edit
	for s := range each[*syntax.ExprStmt](t.nodes) {
		stores := false
		if x := target(s.X); x != nil {
			stores = typeOf(x).Space != types.Private
		} else if call, ok := s.X.(*syntax.Call); ok {
			stores = call.Symbol != nil || builtins.ClassOf(call.Name) != builtins.Barrier
		}
		if stores {
			edits = append(edits, t.removal(s, 0))
		}
	}
	return edits
}

// findItem returns the edit that leaves only the work-item that computes the element, or nil.
func (s *slicer) findItem() []edit {
	test := s.base.c.Tests[s.wrong.Test]
	n := items(test.Launch)
	if n == 1 {
		return nil
	}
	candidates := likelyItems(test, s.wrong)
	for item := range min(n, maxItemProbes) {
		candidates = append(candidates, itemWindow(test.Launch, item))
	}
	s.probes = maxItemProbes
	for _, item := range candidates {
		if alone := []edit{{apply: func(d *draft) { d.confine(s.wrong.Test, item) }}}; s.keeps(alone) {
			return alone
		}
	}
	return nil
}
