package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A restriction is the promise that a restrict pointer makes while it is in
// scope: a byte that changes is reached only through it, or never through it.
type restriction struct {
	variable *variable
	obj      *object
	life, id uint32
	// own holds the accesses through the pointer, and others the rest.
	own, others trail
}

type trail struct{ reads, writes []extent }

func addExtent(list []extent, e extent) []extent {
	for i := len(list) - 1; i >= max(len(list)-4, 0); i-- {
		if near := &list[i]; e.start <= near.end && near.start <= e.end {
			near.start, near.end = min(near.start, e.start), max(near.end, e.end)
			return list
		}
	}
	return append(list, e)
}

func isRestrict(t *types.Type) bool { return t.Kind == types.Pointer && t.Qual&types.Restrict != 0 }

// restrict starts the promise of v, and returns its value p, now based on it.
func (it *item) restrict(v *variable, p pointer) pointer {
	if p.obj.size == 0 || it.basedOnOwn(v, p) {
		return p
	}
	it.bases = append(it.bases, p.basis)
	p.basis = uint32(len(it.bases))
	it.restrictions = append(it.restrictions, restriction{variable: v, obj: p.obj, life: p.life, id: p.basis})
	it.watching++
	return p
}

func (it *item) basedOnOwn(v *variable, p pointer) bool {
	it.spend(len(it.restrictions))
	for i := range it.restrictions {
		if r := &it.restrictions[i]; r.variable == v && it.basedOn(p, r.id) {
			return true
		}
	}
	return false
}

// lift ends the promises of a variable.
func (it *item) lift(v *variable) {
	n := len(it.restrictions)
	it.restrictions = slices.DeleteFunc(it.restrictions, func(r restriction) bool { return r.variable == v })
	it.watching -= n - len(it.restrictions)
}

func (it *item) basedOn(p pointer, id uint32) bool {
	basis := p.basis
	for basis > id && int(basis) <= len(it.bases) && it.bases[basis-1] < basis {
		basis = it.bases[basis-1]
	}
	return basis == id
}

func (it *item) checkRestrictions(s *site, p pointer, n int, how mode) {
	e := extent{p.off, p.off + n}
	for i := range it.restrictions {
		r := &it.restrictions[i]
		if r.obj != p.obj || r.life != p.life {
			continue
		}
		same, opposite := &r.others, &r.own
		if it.basedOn(p, r.id) {
			same, opposite = opposite, same
			if how != reading && r.variable.t.Elem.Qual&types.Const != 0 {
				fail(Restrict, s.node, "this changes %s through '%s', a restrict pointer to const", p.obj.name, r.variable.name)
			}
		}
		it.spend((len(opposite.reads) + len(opposite.writes)) / 16)
		if slices.ContainsFunc(opposite.writes, e.overlaps) || how != reading && slices.ContainsFunc(opposite.reads, e.overlaps) {
			f := Faultf(Restrict, s.node, "restrict violation: offset %d of %s is changed, and is accessed both through '%s' and in another way",
				p.off, p.obj.name, r.variable.name)
			panic(f.with(r.variable.node, "the restrict pointer is declared here"))
		}
		if how == reading {
			same.reads = addExtent(same.reads, e)
		} else {
			same.writes = addExtent(same.writes, e)
		}
	}
}

// pin notes the objects that restrict pointers point to while a barrier is passed.
func (it *item) pin(barrier syntax.Node) {
	for i := range it.restrictions {
		it.restrictions[i].obj.pinAt(barrier)
	}
	for _, i := range it.restrictParams {
		it.argument(i).obj.pinAt(barrier)
	}
}

func (o *object) pinAt(barrier syntax.Node) {
	if o.shared && o.pinned == nil {
		o.pinned = barrier
	}
}

// checkHandover refuses data that passes between work-items in pinned memory:
// LLVM takes restrict to mean that a barrier leaves it alone, and the specification does not say otherwise.
func checkHandover(me *visitor, s *site, o *object, h *history, how mode) {
	other := func(v visit) bool { return v.time != 0 && !me.races(v) && (v.spread != alone || v.item != me.item) }
	if other(h.write) || other(h.update) || how != reading && other(h.read) {
		f := Faultf(NotModelled, s.node, "work-items exchange data in %s while a restrict pointer points to it; compilers may move such accesses across a barrier", o.name)
		panic(f.with(o.pinned, "the barrier is here"))
	}
}
