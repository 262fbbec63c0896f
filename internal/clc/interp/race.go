package interp

import (
	"fmt"
	"math"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Races within a group are found here, and those between groups in footprint.go.
// A group's clock ticks at each barrier. An access is ordered before the present
// if it is older than the last barrier, for its kind of memory, that both work-items passed.

// A fenced is a kind of memory that a barrier can order, numbered as the bits of its flags.
type fenced int

const (
	localMemory fenced = iota
	globalMemory
	imageMemory
	fencedKinds
)

var (
	fenceFlags  = [fencedKinds]string{"CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE", "CLK_IMAGE_MEM_FENCE"}
	fencedNames = [fencedKinds]string{"local", "global", "image"}
)

func (b *blueprint) fencedAs() fenced {
	switch {
	case b.space == types.Local:
		return localMemory
	case b.image != nil:
		return imageMemory
	}
	return globalMemory
}

// An async copy is made by no work-item, and before all that they do after waiting for it.
const (
	copier    = math.MaxUint16
	copyTime  = 1
	startTime = 2
)

// A spread says how far apart the work-items are that made some accesses in no order.
type spread uint8

const (
	alone spread = iota
	withinSubGroup
	acrossSubGroups
)

// A visit stands for the accesses of one kind to a byte, by the one that is ordered last.
type visit struct {
	time       uint32 // 0 if there were none
	item, site uint16
	spread     spread
}

// A visitor is who makes an access, with the times of the last barriers of its group and its sub-group.
type visitor struct {
	visit
	fenced, subFenced uint32
	group             *group
}

func (it *item) visitor(s *site, o *object) visitor {
	g, f := it.group, o.fencedAs()
	return visitor{visit{time: g.clock, item: uint16(it.index), site: s.id}, g.fenced[f], it.subFenced[f], g}
}

func (me *visitor) races(v visit) bool {
	if v.time < me.fenced || v.item == me.item && v.spread == alone {
		return false
	}
	return v.time >= me.subFenced || me.spreadWith(v) == acrossSubGroups
}

func (me *visitor) spreadWith(v visit) spread {
	if g := me.group; g.subGroups == nil || me.item == copier || g.items[v.item].subGroup != g.items[me.item].subGroup {
		return acrossSubGroups
	}
	return max(v.spread, withinSubGroup)
}

func (me *visitor) join(v *visit) {
	if me.races(*v) {
		v.spread = me.spreadWith(*v)
	} else {
		*v = me.visit
	}
}

// A history is what the present group has done to one byte.
type history struct {
	write, read, update visit
	// variedNow and variedEver are set if the writes since the last fence, or at all, stored different values.
	variedNow, variedEver bool
}

func (h *history) footprint() (f footprint) {
	if h.read.time != 0 {
		f |= wasRead
	}
	if h.write.time != 0 {
		f |= wasWritten
	}
	if h.update.time != 0 {
		f |= wasUpdated
	}
	return f
}

func (it *item) checkRace(s *site, p pointer, n int, how mode) {
	it.checkRaceOf(it.visitor(s, p.obj), s, p, n, how)
}

func (it *item) checkRaceOf(me visitor, s *site, p pointer, n int, how mode) {
	o := p.obj
	if o.borrowed {
		if it.touchBorrowed(s, o, how); how == reading {
			return
		}
	}
	if len(it.group.transfers) > 0 {
		it.checkTransfers(s, p, n, how)
	}
	if !it.detectRaces {
		return
	}
	if it.synchronises {
		it.checkOrder(me, s, p, n, how)
		return
	}
	for off, end := p.off, p.off+n; off < end; {
		cells := o.history.span(it.machine, o, off, end-off)
		size := 1 << o.history.shift
		for i := range cells {
			h := &cells[i]
			if o.footprints != nil {
				if own := h.footprint(); own&footprintOf[how] == 0 || how == writing && !h.variedEver {
					it.claim(s, p, off, size, how, own)
				}
			}
			it.checkHistory(&me, s, p, h, how)
			off += size
		}
	}
}

func (it *item) checkHistory(me *visitor, s *site, p pointer, h *history, how mode) {
	if p.obj.pinned != nil {
		checkHandover(me, s, p.obj, h, how)
	}
	if me.races(h.write) {
		// An access passes only if it and all the writes that it races with store one value.
		if how != rewriting || h.variedNow {
			it.failRaceInGroup(s, p, how, h.write, writing)
		}
		it.warn(s.node, sameValueWarning)
	}
	if how != reading && me.races(h.read) {
		it.failRaceInGroup(s, p, how, h.read, reading)
	}
	if how != updating && me.races(h.update) {
		it.failRaceInGroup(s, p, how, h.update, updating)
	}
	switch how {
	case reading:
		me.join(&h.read)
	case updating:
		me.join(&h.update)
	default:
		h.variedNow = h.write.time >= me.fenced && (h.variedNow || how == writing)
		h.variedEver = h.write.time != 0 && (h.variedEver || how == writing)
		me.join(&h.write)
	}
}

const sameValueWarning = "several work-items store the same value here with nothing to order them; strictly, that is a data race"

var modeVerbs = [...]string{reading: "reads", writing: "writes", rewriting: "writes", updating: "atomically updates"}

func (it *item) failRaceInGroup(s *site, p pointer, how mode, other visit, did mode) {
	it.failRace(s, p, how, other.site, fmt.Sprintf("another work-item %s it, with no barrier(%s) between them", modeVerbs[did], fenceFlags[p.obj.fencedAs()]))
}

func (it *item) failRace(s *site, p pointer, how mode, otherSite uint16, who string) {
	if it.releasedMemory && it.usedAtomics {
		it.halt(func() { it.synchronises, it.serial = true, true })
	}
	f := Faultf(Race, s.node, "data race: work-item %s %s offset %d of %s while %s", it, modeVerbs[how], p.off, p.obj.name, who)
	if at := it.sites[otherSite].node; at != s.node {
		f.with(at, "the other access is here")
	}
	panic(f)
}
