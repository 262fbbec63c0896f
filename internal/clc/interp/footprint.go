package interp

import (
	"math/bits"
	"sync"
)

// A footprint says what the groups of a launch have done to some bytes of global
// memory. Nothing orders two groups, so that is enough to find their races.
type footprint uint16

const (
	wasRead footprint = 1 << iota
	wasWritten
	wasUpdated
	byMany   // more than one group did so, and so none did anything else
	unalike  // the writes stored different values
	siteUnit // the rest is the site of the first write, or else of the first access
)

var footprintOf = [...]footprint{reading: wasRead, writing: wasWritten, rewriting: wasWritten, updating: wasUpdated}

// footprintPage is the bytes of an object that one lock guards.
const footprintPage = 4096

// footprints has those of one object, page by page.
type footprints []struct {
	mutex sync.Mutex
	cells []footprint
	shift int // a cell covers 1<<shift bytes
}

func newFootprints(size int) footprints {
	return make(footprints, (size+footprintPage-1)/footprintPage)
}

// claim adds an access of the present group, which has made those in own, to the bytes of one cell of history.
func (it *item) claim(s *site, p pointer, off, n int, how mode, own footprint) {
	o := p.obj
	page := &o.footprints[off/footprintPage]
	if it.parallel {
		page.mutex.Lock()
		defer page.mutex.Unlock()
	}
	if shift := bits.TrailingZeros(uint(n)); page.cells == nil || shift < page.shift {
		length := (min(o.size, footprintPage)-1)>>shift + 1
		it.allocate(2 * (length - len(page.cells)))
		page.cells, page.shift = refined(page.cells, length, page.shift-shift), shift
	}
	if how != reading && (o.leastWritten == 0 || off < o.leastWritten) {
		o.leastWritten = off + 1
	}
	off %= footprintPage
	for i := off >> page.shift; i < (off+n)>>page.shift; i++ {
		page.cells[i] = it.claimCell(s, p, how, page.cells[i], own)
	}
}

func (it *item) claimCell(s *site, p pointer, how mode, was, own footprint) footprint {
	kind, others := footprintOf[how], was&(wasRead|wasWritten|wasUpdated)
	if was&byMany == 0 {
		others &^= own
	}
	switch {
	case others == 0:
	case others != kind || kind == wasWritten && (how == writing || was&unalike != 0):
		it.failRace(s, p, how, uint16(was/siteUnit), "a work-item of another group "+others.verb()+" it, and nothing can order two groups")
	case kind == wasWritten:
		it.warn(s.node, sameValueWarning)
		it.groupsInteract = true
		fallthrough
	default:
		was |= byMany
	}
	if how == writing && was&wasWritten != 0 {
		was |= unalike
	}
	if was == 0 || kind == wasWritten && was&wasWritten == 0 {
		if was %= siteUnit; int(s.id) <= int(^footprint(0)/siteUnit) {
			was |= footprint(s.id) * siteUnit
		}
	}
	return was | kind
}

func (f footprint) verb() string {
	switch {
	case f&wasWritten != 0:
		return modeVerbs[writing]
	case f&wasUpdated != 0:
		return modeVerbs[updating]
	}
	return modeVerbs[reading]
}

// forgetUnwritten makes free the bytes of o that groups which did not run may write.
func (o *object) forgetUnwritten() {
	for i := range o.footprints {
		page, start := &o.footprints[i], i*footprintPage
		end := min(start+footprintPage, o.size)
		if page.cells == nil {
			o.blur(start, end-start)
		}
		for j, f := range page.cells {
			if off := start + j<<page.shift; off < end && f&(wasWritten|wasUpdated) != wasWritten {
				o.blur(off, min(1<<page.shift, end-off))
			}
		}
	}
}
