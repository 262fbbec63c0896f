package interp

import (
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func (c *compiler) siteOf(p place) *site {
	s := c.newSite(p.node, p.t)
	s.union, s.indirect, s.volatile = p.union, p.indirect, p.volatile
	return s
}

// use describes an access to the place, for the search for unsequenced effects.
func (p place) use() use {
	u := use{variable: p.variable, lanes: allLanes}
	if p.variable != nil && p.whole != nil {
		u.lanes = 0
		for _, lane := range p.lanes {
			u.lanes |= 1 << lane
		}
	}
	return u
}

// picked returns the lanes of a place in a vector, once its address has been computed.
func (p place) picked() func(*item) []int {
	lanes, chosen := p.lanes, p.chosen
	if chosen == nil {
		return func(*item) []int { return lanes }
	}
	return func(it *item) []int { return lanes[chosen(it):][:1] }
}

// inSlots returns where the place lies among a work-item's lanes, if that is one fixed stretch.
func (p place) inSlots() (slot int, ok bool) {
	if p.variable == nil || p.chosen != nil {
		return 0, false
	}
	if p.whole == nil {
		return p.variable.slot, true
	}
	for i, lane := range p.lanes {
		if lane != p.lanes[0]+i || lane >= p.whole.Len {
			return 0, false
		}
	}
	return p.variable.slot + p.lanes[0], true
}

// load compiles a read of the place.
func (c *compiler) load(p place) code {
	c.reads = append(c.reads, p.use())
	if p.t.Kind == types.Void {
		return void(p.address.discard())
	}
	if slot, ok := p.inSlots(); ok {
		x := loadSlots(p, slot)
		if p.address.pointer != nil {
			return x.after(p.address.discard())
		}
		return x
	}
	if p.whole != nil {
		return c.loadLanes(p)
	}
	s, address := c.siteOf(p), p.address.pointer
	switch n := p.t.Lanes(); {
	case p.t.Kind == types.Pointer:
		return code{pointer: func(it *item) pointer { return it.loadPointer(s, address(it)) }}
	case p.t.IsRecord():
		return code{pointer: func(it *item) pointer {
			p := address(it)
			it.touch(s, p, s.size, reading)
			return p
		}}
	case n > 1:
		slot := c.newLanes(n)
		return code{vector: func(it *item) types.Value {
			v := it.lanes[slot : slot+n]
			it.loadVector(s, address(it), v)
			return v
		}}
	}
	return code{scalar: func(it *item) types.Lane { return it.loadScalar(s, address(it)) }}
}

func loadSlots(p place, slot int) code {
	at := p.node
	switch n := p.t.Lanes(); {
	case p.t.Kind == types.Pointer:
		return code{slot: slot, pointer: func(it *item) pointer {
			p := it.ptrs[slot]
			if p.obj == unsetObject {
				it.sawUndefined(at)
			}
			return p
		}}
	case n > 1:
		return code{vector: func(it *item) types.Value {
			v := it.lanes[slot : slot+n]
			if hasUndefined(v) {
				it.sawUndefined(at)
			}
			return v
		}}
	}
	return code{slot: slot, scalar: func(it *item) types.Lane {
		l := it.lanes[slot]
		if l.Undef != 0 {
			it.sawUndefined(at)
		}
		return l
	}}
}

func hasUndefined(v types.Value) bool {
	var undef uint64
	for i := range v {
		undef |= v[i].Undef
	}
	return undef != 0
}

// locator returns the place's address as a function, even if it has none.
func (p place) locator() func(*item) pointer {
	if p.address.pointer == nil {
		return constantPointer(null).pointer
	}
	return p.address.pointer
}

func (c *compiler) loadLanes(p place) code {
	s, address, picked, n := c.siteOf(p), p.locator(), p.picked(), p.t.Lanes()
	slot, variable, width := c.newLanes(n), p.variable, p.whole.Len
	return slots(slot, n).after(func(it *item) {
		vector := address(it)
		v := it.lanes[slot : slot+n]
		for i, lane := range picked(it) {
			switch {
			case lane >= width:
				v[i] = undefinedLane(s.kind)
			case variable != nil:
				v[i] = it.lanes[variable.slot+lane]
			default:
				q := vector
				q.off += lane * s.size
				v[i] = it.loadScalar(s, q)
			}
		}
		if hasUndefined(v) {
			it.sawUndefined(s.node)
		}
	})
}
