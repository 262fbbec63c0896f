package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A filling is an initialiser list, flattened: an image with its zeros and
// constants, and the items that must be computed.
type filling struct {
	image    *object
	computed []fillItem
	reach    int // where the last of the computed items ends
	// typed has the scalars that give a union its effective type.
	typed []run
}

type fillItem struct {
	extent
	node syntax.Expr
	t    *types.Type
	code
}

// initialise fills the object at address from init, or with zeros if that is nil.
func (c *compiler) initialise(address func(*item) pointer, t *types.Type, init syntax.Expr) action {
	if c.imageBytes += t.Size(); c.imageBytes > maxImages {
		fail(Budget, init, "the initialised variables take more than the reference's %d MiB", maxImages>>20)
	}
	f := &filling{image: newObject(c.newBlueprint("an initialiser", t, types.Private))}
	if init == nil {
		f.zero(t, 0, nil, 0)
	} else {
		c.fill(f, t, 0, init)
	}
	operands := make([]*code, len(f.computed))
	for i := range f.computed {
		operands[i] = &f.computed[i].code
	}
	c.unordered(init, operands...)
	puts := make([]func(*item, pointer), len(f.computed))
	for i, x := range f.computed {
		puts[i] = c.put(x.node, x.t, x.code)
	}
	return func(it *item) {
		p := address(it)
		it.spend(f.image.size / bytesPerStep)
		p.obj.copyFrom(0, f.image, 0, f.image.size)
		for i, put := range puts {
			p.off = f.computed[i].start
			put(it, p)
		}
		p.obj.usage.reset()
		for _, r := range f.typed {
			it.use(&site{union: true}, p.obj, r, writing)
		}
	}
}

func (c *compiler) fill(f *filling, t *types.Type, off int, init syntax.Expr) {
	where := extent{off, off + valueSize(t)}
	if off < f.reach && slices.ContainsFunc(f.computed, func(x fillItem) bool { return x.overlaps(where) }) {
		fail(NotModelled, init, "this overrides an earlier initialiser, which may or may not be evaluated")
	}
	if list, ok := init.(*syntax.InitList); ok {
		f.image.blur(off, t.Size())
		f.zero(t, off, list.Items, off)
		for _, x := range list.Items {
			c.fill(f, usedType(x.Value), off+x.Offset, x.Value)
		}
		return
	}
	if text, ok := init.(*syntax.Literal); ok && t.Kind == types.Array {
		f.image.zero(off, t.Size())
		copy(f.image.data[off:where.end], text.Bytes)
		return
	}
	x := c.value(init)
	if f.image.hasUnion && t.IsNumeric() {
		f.typed = append(f.typed, run{where, classOf(t)})
	}
	if x.known == nil {
		f.computed = append(f.computed, fillItem{where, init, t, x})
		f.reach = max(f.reach, where.end)
		return
	}
	size := laneSize(t)
	for i, l := range x.known {
		f.image.setLane(off+i*size, size, l, t.LaneKind())
	}
}

// zero clears the part of type t at off, except its padding. Of a union it clears
// one member: the one that the items, of a list whose object starts at base, go into.
func (f *filling) zero(t *types.Type, off int, items []*syntax.InitItem, base int) {
	switch t.Kind {
	case types.Array:
		if elem := innermost(t); elem.IsNumeric() && elem.Lanes() != 3 {
			f.image.zero(off, t.Size())
			return
		}
		for i := range t.Len {
			f.zero(t.Elem, off+i*t.Elem.Size(), items, base)
		}
	case types.Struct:
		for _, field := range t.Record.Fields {
			f.zero(field.Type, off+field.Offset, items, base)
		}
	case types.Union:
		if len(t.Record.Fields) > 0 {
			f.zero(chosenMember(t, off-base, items).Type, off, items, base)
		}
	case types.Pointer:
		f.image.setPointer(off, t.Size(), null)
	default:
		f.image.zero(off, valueSize(t))
	}
}

// chosenMember returns the member of the union at off that the items designate, or else its first.
func chosenMember(union *types.Type, off int, items []*syntax.InitItem) types.Field {
	fields, chosen := union.Record.Fields, -1
	for _, x := range items {
		if x.Offset < off || x.Offset >= off+union.Size() {
			continue
		}
		named := slices.IndexFunc(fields, func(f types.Field) bool { return designates(x, f) })
		switch {
		case named >= 0 && chosen >= 0 && named != chosen:
			fail(NotModelled, x, "this list initialises several members of one union")
		case named >= 0 || chosen < 0:
			chosen = max(named, 0)
		}
	}
	return fields[max(chosen, 0)]
}

func designates(x *syntax.InitItem, f types.Field) bool {
	return slices.ContainsFunc(x.Path, func(d *syntax.Designator) bool {
		return d.Field != "" && holds(f, d.Field)
	})
}

// put returns what evaluates x into memory that nothing else can see yet.
func (c *compiler) put(at syntax.Node, t *types.Type, x code) func(*item, pointer) {
	size, kind := laneSize(t), storedKind(t)
	switch {
	case x.scalar != nil:
		return func(it *item, p pointer) { p.obj.setLane(p.off, size, x.scalar(it), kind) }
	case x.vector != nil:
		return func(it *item, p pointer) {
			for i, l := range x.vector(it) {
				p.obj.setLane(p.off+i*size, size, l, kind)
			}
		}
	case t.Kind == types.Pointer:
		return func(it *item, p pointer) { p.obj.setPointer(p.off, size, x.pointer(it)) }
	}
	var holes []extent
	if t.IsRecord() {
		holes = c.layoutOf(t).holes
	}
	return func(it *item, p pointer) {
		from := x.pointer(it)
		it.spend(size / bytesPerStep)
		if from.obj == p.obj && !p.obj.temporary {
			fail(Uninitialised, at, "%s is initialised from itself", p.obj.name)
		}
		p.obj.copyFrom(p.off, from.obj, from.off, size)
		for _, h := range holes {
			p.obj.blur(p.off+h.start, h.end-h.start)
		}
	}
}

// compoundLiteral returns the address of the literal's object, newly filled.
func (c *compiler) compoundLiteral(e *syntax.CompoundLit) code {
	t := e.Info().Type
	b := c.newBlueprint("a compound literal", t, types.Private)
	b.literal = b.readOnly
	if c.static {
		b.space = innermost(t).Space
		address := c.newStatic(b)
		c.initialiseStatic(address, t, e.Init)
		return code{pointer: address}
	}
	// The items may read what the literal held when it was last evaluated.
	temporary := privateObject(c.newTemporary(t)).pointer
	fill, slot := c.initialise(temporary, t, e.Init), c.newAutomatic(b)
	return code{pointer: func(it *item) pointer {
		fill(it)
		o := it.objects[slot]
		o.copyFrom(0, temporary(it).obj, 0, o.size)
		o.usage.reset()
		return o.start()
	}}
}

func (c *compiler) stringLiteral(e *syntax.Literal) code {
	b := c.newBlueprint("a string literal", e.Info().Type, types.Constant)
	b.literal = true
	address := c.newStatic(b)
	c.initialiseStatic(address, e.Info().Type, e)
	return code{pointer: address}
}
