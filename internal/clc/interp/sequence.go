package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// Operands may be evaluated in any order, so none may write what another touches.
// For variables in slots that is decided while compiling. For memory, the
// compiler only learns whether it could happen, and if so has the run watch.

// A use is a read or write of some lanes of a variable, or of memory if that is nil.
type use struct {
	variable *variable
	lanes    uint16
	// settled is set for a write that a sequence point has completed.
	settled bool
}

const allLanes = 0xffff

// control is what a jump out of a statement expression is taken to write.
var control = &variable{}

func (u use) overlaps(v use) bool { return u.variable == v.variable && u.lanes&v.lanes != 0 }

// uses is the part of a function's reads and writes that one expression makes.
type uses struct{ reads, writes extent }

// noteCall notes the effects on memory of a function, which are complete when it returns.
func (c *compiler) noteCall(loads, stores bool) {
	if loads {
		c.reads = append(c.reads, use{lanes: allLanes})
	}
	if stores {
		c.writes = append(c.writes, use{lanes: allLanes, settled: true})
	}
}

// here is the empty set of uses at which the next expression's starts.
func (c *compiler) here() uses {
	return uses{extent{len(c.reads), len(c.reads)}, extent{len(c.writes), len(c.writes)}}
}

func (c *compiler) since(f uses) uses {
	f.reads.end, f.writes.end = len(c.reads), len(c.writes)
	return f
}

func (c *compiler) readsOf(f uses) []use { return c.reads[f.reads.start:f.reads.end] }

func (c *compiler) writesOf(f uses) []use { return c.writes[f.writes.start:f.writes.end] }

// settle puts a sequence point after all that was compiled since f.
func (c *compiler) settle(f uses) {
	for i := f.writes.start; i < len(c.writes); i++ {
		c.writes[i].settled = true
	}
}

// clashes finds a variable that one operand writes and another uses, and tells whether memory may be so used.
func (c *compiler) clashes(operands []*code) (v *variable, memory bool) {
	for _, x := range operands {
		for _, w := range c.writesOf(x.uses) {
			if w.variable == nil && memory {
				continue
			}
			clash := slices.ContainsFunc(operands, func(y *code) bool {
				if w.variable == control {
					return y != x && len(c.writesOf(y.uses)) > 0
				}
				return y != x && (slices.ContainsFunc(c.readsOf(y.uses), w.overlaps) ||
					slices.ContainsFunc(c.writesOf(y.uses), w.overlaps))
			})
			if clash && w.variable != nil {
				return w.variable, memory
			}
			memory = memory || clash
		}
	}
	return nil, memory
}

// unordered guards operands that the caller will evaluate in the order given.
func (c *compiler) unordered(at syntax.Node, operands ...*code) {
	v, memory := c.clashes(operands)
	if v != nil {
		*operands[0] = operands[0].after(failUnsequenced(at, v))
	}
	if !memory {
		return
	}
	*operands[0] = operands[0].after(func(it *item) { it.openRegion(at, false) })
	for _, x := range operands[1:] {
		*x = x.after((*item).nextOperand)
	}
	last := operands[len(operands)-1]
	*last = last.then((*item).closeRegion)
}

func failUnsequenced(at syntax.Node, v *variable) action {
	return func(*item) {
		if v == control {
			fail(Unsequenced, at, "unsequenced side effect: one operand may jump away before or after another has its effect")
		}
		fail(Unsequenced, at, "unsequenced side effect: '%s' is changed, and also used or changed, with no order between the two", v.name)
	}
}

// pending reports whether f may leave unfinished a write that overlaps w.
func (c *compiler) pending(w use, f uses) bool {
	return slices.ContainsFunc(c.writesOf(f), func(u use) bool { return !u.settled && u.overlaps(w) })
}

// A region is an expression whose operands are being watched. Accesses are
// stamped with a clock that ticks between operands: those from start up to
// current were made by the operands that are done.
type region struct {
	node           syntax.Node
	start, current uint64
	// storing is set for the store of an assignment, which only earlier writes can clash with.
	storing bool
}

type stamps struct{ read, write uint64 }

func (it *item) openRegion(at syntax.Node, storing bool) {
	it.clock++
	it.watching++
	it.regions = append(it.regions, region{at, it.clock, it.clock, storing})
}

func (it *item) nextOperand() {
	it.clock++
	it.regions[len(it.regions)-1].current = it.clock
}

func (it *item) closeRegion() {
	it.watching--
	it.regions = it.regions[:len(it.regions)-1]
}

// sequenced adds an access to those that was stands for. It returns the region in which it clashes with one, or nil.
func (it *item) sequenced(was *stamps, how mode) syntax.Node {
	readBefore := false
	for _, r := range it.regions {
		read := !r.storing && was.read >= r.start && was.read < r.current
		if was.write >= r.start && was.write < r.current || read && how != reading {
			return r.node
		}
		readBefore = readBefore || read
	}
	if how != reading {
		was.write = it.clock
	} else if !readBefore {
		was.read = it.clock
	}
	return nil
}

func (it *item) checkSequence(s *site, p pointer, n int, how mode) {
	o := p.obj
	for cell := range o.sequence.cells(it.machine, o, p.off, n) {
		if at := it.sequenced(cell, how); at != nil {
			f := Faultf(Unsequenced, at, "unsequenced side effect: one operand changes %s and another uses or changes it, and either may come first", o.name)
			panic(f.with(s.node, "one of the accesses is here"))
		}
	}
	if o.shared && it.waits {
		it.checkSide(o.fencedAs(), reading)
	}
}

// checkSide refuses an access that may fall on either side of a barrier in
// another operand. The barrier counts as a write of its whole address space.
func (it *item) checkSide(f fenced, how mode) {
	if at := it.sequenced(&it.sides[f], how); at != nil {
		fail(NotModelled, at, "one operand has a barrier and another accesses %s memory, and either may come first", fencedNames[f])
	}
}
