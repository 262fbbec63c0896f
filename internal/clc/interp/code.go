package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

type action = func(*item)

// code is a compiled expression. Exactly one of its functions is set.
type code struct {
	// scalar also serves void.
	scalar func(*item) types.Lane
	// vector's result must not be changed, and lasts until the code is run again.
	vector func(*item) types.Value
	// pointer gives a pointer's value, or where a struct or union lies.
	pointer func(*item) pointer
	// known is the value of a numeric constant.
	known types.Value
	// slot is where a variable lies, if that is all that a scalar or a pointer is; else noSlot.
	slot int
	uses
}

func (c *compiler) newLanes(n int) int {
	c.kernel.lanes += n
	return c.kernel.lanes - n
}

func (c *compiler) newPointer() int {
	c.kernel.pointers++
	return c.kernel.pointers - 1
}

func constant(v ...types.Lane) code {
	if len(v) > 1 {
		return code{vector: func(*item) types.Value { return v }, known: v}
	}
	l := v[0]
	return code{scalar: func(*item) types.Lane { return l }, known: v}
}

func constantPointer(p pointer) code { return code{pointer: func(*item) pointer { return p }} }

// slots reads n lanes of a work-item.
func slots(slot, n int) code {
	if n > 1 {
		return code{vector: func(it *item) types.Value { return it.lanes[slot : slot+n] }}
	}
	return code{scalar: func(it *item) types.Lane { return it.lanes[slot] }}
}

func pointerSlot(slot int) code {
	return code{pointer: func(it *item) pointer { return it.ptrs[slot] }}
}

// void makes an expression with no value.
func void(do action) code {
	return code{scalar: func(it *item) types.Lane { do(it); return types.Lane{} }}
}

// placeholder stands for a value of type t that nobody looks at.
func (c *compiler) placeholder(t *types.Type) code {
	switch {
	case t.IsRecord():
		return privateObject(c.newTemporary(t))
	case t.Kind == types.Pointer:
		return constantPointer(null)
	}
	return constant(make(types.Value, t.Lanes())...)
}

// discard evaluates x for its effects.
func (x code) discard() action {
	switch {
	case x.scalar != nil:
		return dropping(x.scalar)
	case x.vector != nil:
		return dropping(x.vector)
	}
	return dropping(x.pointer)
}

// step is discard, as a statement.
func (x code) step() step {
	if f := x.scalar; f != nil {
		return func(it *item) flow { f(it); return onward }
	}
	return simple(x.discard())
}

func dropping[T any](f func(*item) T) action { return func(it *item) { f(it) } }

// into evaluates a number into the lanes from slot on.
//
//go:noinline
func (x code) into(slot int) action {
	if f, from := x.scalar, x.slot; f != nil {
		return func(it *item) { it.lanes[slot] = it.read(from, f) }
	}
	f := x.vector
	return func(it *item) { copy(it.lanes[slot:], f(it)) }
}

// after returns x, preceded by first.
func (x code) after(first action) code {
	return code{scalar: preceded(first, x.scalar), vector: preceded(first, x.vector), pointer: preceded(first, x.pointer), uses: x.uses}
}

func preceded[T any](first action, f func(*item) T) func(*item) T {
	if f == nil {
		return nil
	}
	return func(it *item) T { first(it); return f(it) }
}

// then returns x, followed by last.
func (x code) then(last action) code {
	return code{scalar: followed(x.scalar, last), vector: followed(x.vector, last), pointer: followed(x.pointer, last), uses: x.uses}
}

func followed[T any](f func(*item) T, last action) func(*item) T {
	if f == nil {
		return nil
	}
	return func(it *item) T {
		v := f(it)
		last(it)
		return v
	}
}

func nothing(*item) {}

func inOrder(steps []action) action {
	switch len(steps) {
	case 0:
		return nothing
	case 1:
		return steps[0]
	}
	return func(it *item) {
		for _, step := range steps {
			step(it)
		}
	}
}

// spill evaluates x, of type t, into a temporary, which saved reads.
func (c *compiler) spill(x code, t *types.Type) (save action, saved code) {
	switch f := x.pointer; {
	case t.IsRecord():
		slot, size := c.newTemporary(t), t.Size()
		save = func(it *item) {
			p := f(it)
			it.spend(size / bytesPerStep)
			it.objects[slot].copyFrom(0, p.obj, p.off, size)
		}
		return save, privateObject(slot)
	case f != nil:
		slot := c.newPointer()
		return func(it *item) { it.ptrs[slot] = f(it) }, pointerSlot(slot)
	}
	slot := c.newLanes(t.Lanes())
	return x.into(slot), slots(slot, t.Lanes())
}

// fold replaces x by its value if the operands are constants and computing it is no fault.
func (c *compiler) fold(x code, operands ...code) code {
	if slices.ContainsFunc(operands, func(o code) bool { return o.known == nil }) {
		return x
	}
	if v, fault := c.evaluate(x); fault == nil {
		return constant(v...)
	}
	return x
}

func (c *compiler) evaluate(x code) (v types.Value, fault *Fault) {
	defer catch(&fault)
	it := &c.folder
	it.lanes = slices.Grow(it.lanes, c.kernel.lanes-len(it.lanes))[:c.kernel.lanes]
	if x.scalar != nil {
		return types.Value{x.scalar(it)}, nil
	}
	return slices.Clone(x.vector(it)), nil
}

func addresses(codes []code) []*code {
	list := make([]*code, len(codes))
	for i := range codes {
		list[i] = &codes[i]
	}
	return list
}
