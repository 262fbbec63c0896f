package interp

import (
	"fmt"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An epoch tells which accesses to one address space are ordered before the present.
// Each work-item gets a fresh stamp at every barrier that fences the space.
// Stamps below first are other groups', those from first up to base are ordered,
// and base+i is what work-item i has now. First itself is the stamp of async copies.
type epoch struct{ first, base uint32 }

// A visit stands for the accesses of one kind to a byte, by the one that is ordered last.
type visit struct {
	stamp uint32
	site  uint16
	many  bool // other work-items made one too, in no order with it
}

func (v visit) races(e epoch, me uint32) bool {
	if v.stamp >= e.base {
		return v.stamp != me || v.many
	}
	return v.stamp != 0 && v.stamp < e.first
}

func (v *visit) add(e epoch, me uint32, s *site) {
	if v.races(e, me) {
		v.many = true
	} else {
		*v = visit{stamp: me, site: s.id}
	}
}

// A history is what a race detector needs to know of one byte.
type history struct {
	write, read, update visit
	// variedNow and variedEver are set if the writes since the last fence, or at all, stored different values.
	variedNow, variedEver bool
	operation             commutation // of update
}

// sharedSpaces are those that work-items share, in the order of their fence flags.
var sharedSpaces = [2]types.Space{types.Local, types.Global}

func sharedIndex(space types.Space) int {
	if space == types.Local {
		return 0
	}
	return 1
}

func (g *group) epoch(space types.Space) epoch { return g.epochs[sharedIndex(space)] }

func (it *item) stamp(space types.Space) uint32 { return it.group.epoch(space).base + uint32(it.index) }

func (it *item) checkRace(s *site, p pointer, n int, how mode, me uint32) {
	o := p.obj
	if len(it.group.transfers) > 0 {
		it.checkTransfers(s, p, n, how)
	}
	if !it.detectRaces {
		return
	}
	e := it.group.epoch(o.space)
	cells := o.history.span(it.machine, o, p.off, n)
	for i := range cells {
		h := &cells[i]
		if o.pinned != nil {
			it.checkHandover(s, o, h, how)
		}
		if h.write.races(e, me) {
			it.checkRacingWrite(s, p, h, how)
		}
		if how != reading && h.read.races(e, me) {
			it.failRace(s, p, how, h.read, "reads")
		}
		if how != updating && h.update.races(e, me) {
			it.failRace(s, p, how, h.update, "atomically updates")
		}
		h.record(e, me, s, how)
	}
}

func (h *history) record(e epoch, me uint32, s *site, how mode) {
	switch how {
	case reading:
		h.read.add(e, me, s)
	case updating:
		h.update.add(e, me, s)
	default:
		h.variedNow = h.write.stamp >= e.base && (h.variedNow || how == writing)
		h.variedEver = h.write.stamp != 0 && (h.variedEver || how == writing)
		h.write.add(e, me, s)
	}
}

// checkRacingWrite lets an access pass only if it and all the writes that it races with store one value.
func (it *item) checkRacingWrite(s *site, p pointer, h *history, how mode) {
	otherGroup := h.write.stamp < it.group.epoch(p.obj.space).first
	if how != rewriting || h.variedNow || otherGroup && h.variedEver {
		it.failRace(s, p, how, h.write, "writes")
	}
	it.warn(s.node, "several work-items store the same value here with nothing to order them; strictly, that is a data race")
}

var modeVerbs = [...]string{reading: "reads", writing: "writes", rewriting: "writes", updating: "atomically updates"}

func (it *item) failRace(s *site, p pointer, how mode, other visit, verb string) {
	if it.fences && it.usedAtomics {
		fail(NotModelled, s.node, "this access to %s is a data race unless atomics and fences order it, which is not modelled", p.obj.name)
	}
	who := "a work-item of another group " + verb + " it, and nothing can order two groups"
	if other.stamp >= it.group.epoch(p.obj.space).first {
		flag := []string{"CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE"}[sharedIndex(p.obj.space)]
		who = fmt.Sprintf("another work-item %s it, with no barrier(%s) between them", verb, flag)
	}
	f := Faultf(Race, s.node, "data race: work-item %s %s offset %d of %s while %s", it, modeVerbs[how], p.off, p.obj.name, who)
	if at := it.sites[other.site].node; at != s.node {
		f.with(at, "the other access is here")
	}
	panic(f)
}
