package interp

import (
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An Image is the shape and format of an image argument, whose pixels follow one another with no gaps.
type Image struct {
	// Size is 1 in the dimensions that it lacks. The layers of an array come after the last that it has.
	Size  [3]int
	Order ChannelOrder
	Type  ChannelType
}

// A ChannelOrder says what the channels of a pixel stand for.
type ChannelOrder struct {
	code uint64 // of its CLK_ macro
	// channels has a letter for each: r, g, b or a; l for the first three at once, i for all; x for none.
	channels string
}

// A ChannelType says how they are stored.
type ChannelType struct {
	code uint64
	builtins.Channel
	// fields has the widths of red, green and blue, from the top down, if they are packed into one number.
	fields [3]int
}

// ChannelOrders and ChannelTypes go by the names of their macros, in capitals and without CLK_.
var (
	ChannelOrders = map[string]ChannelOrder{
		"R": {0x10b0, "r"}, "A": {0x10b1, "a"}, "RG": {0x10b2, "rg"}, "RA": {0x10b3, "ra"}, "RGB": {0x10b4, "rgb"},
		"RGBA": {0x10b5, "rgba"}, "BGRA": {0x10b6, "bgra"}, "ARGB": {0x10b7, "argb"}, "INTENSITY": {0x10b8, "i"},
		"LUMINANCE": {0x10b9, "l"}, "RX": {0x10ba, "rx"}, "RGX": {0x10bb, "rgx"}, "RGBX": {0x10bc, "rgbx"}, "DEPTH": {0x10bd, "r"},
	}
	ChannelTypes = map[string]ChannelType{
		"SNORM_INT8": whole(0x10d0, types.Char, 127), "SNORM_INT16": whole(0x10d1, types.Short, 32767),
		"UNORM_INT8": whole(0x10d2, types.UChar, 255), "UNORM_INT16": whole(0x10d3, types.UShort, 65535),
		"UNORM_SHORT_565":  {0x10d4, builtins.Channel{Kind: types.UShort, Scale: 31}, [3]int{5, 6, 5}},
		"UNORM_SHORT_555":  {0x10d5, builtins.Channel{Kind: types.UShort, Scale: 31}, [3]int{5, 5, 5}},
		"UNORM_INT_101010": {0x10d6, builtins.Channel{Kind: types.UInt, Scale: 1023}, [3]int{10, 10, 10}},
		"SIGNED_INT8":      whole(0x10d7, types.Char, 0), "SIGNED_INT16": whole(0x10d8, types.Short, 0), "SIGNED_INT32": whole(0x10d9, types.Int, 0),
		"UNSIGNED_INT8": whole(0x10da, types.UChar, 0), "UNSIGNED_INT16": whole(0x10db, types.UShort, 0), "UNSIGNED_INT32": whole(0x10dc, types.UInt, 0),
		"HALF_FLOAT": whole(0x10dd, types.Half, 0), "FLOAT": whole(0x10de, types.Float, 0),
	}
)

func whole(code uint64, k types.Kind, scale float64) ChannelType {
	return ChannelType{code: code, Channel: builtins.Channel{Kind: k, Scale: scale}}
}

func (m *Image) packed() bool { return m.Type.fields[0] != 0 }

// Valid reports whether the order and the type go together.
func (m *Image) Valid() bool {
	return m.Order.code != 0 && m.Type.code != 0 && m.packed() == (strings.TrimSuffix(m.Order.channels, "x") == "rgb")
}

// numbers is how many a pixel is stored as.
func (m *Image) numbers() int {
	if m.packed() {
		return 1
	}
	return len(m.Order.channels)
}

func (m *Image) pixelSize() int { return m.numbers() * m.Type.Kind.Bits() / 8 }

// Bytes is the size of all the pixels.
func (m *Image) Bytes() int { return m.Size[0] * m.Size[1] * m.Size[2] * m.pixelSize() }

// field returns the channel of a packed pixel that holds one colour, with its place and its mask.
func (m *Image) field(colour int) (c builtins.Channel, shift int, mask uint64) {
	for _, width := range m.Type.fields[colour+1:] {
		shift += width
	}
	mask = 1<<m.Type.fields[colour] - 1
	return builtins.Channel{Kind: m.Type.Kind, Scale: float64(mask)}, shift, mask
}

// A colour is the red, green, blue and alpha of one pixel.
type colour [4]types.Lane

// An imageAccess is one call that reads or writes a pixel. Its first argument holds the image's index among the kernel's.
type imageAccess struct {
	call *syntax.Call
	args operands
	kind types.Kind // of the colour
	env  builtins.Env
	// sites has one for each kind of number that a pixel may be stored as.
	sites [types.Double]*site
	// dims counts the image's dimensions. With layered, one more coordinate picks a layer.
	dims             int
	layered, mutable bool
}

func (c *compiler) imageCall(e *syntax.Call, o *builtins.Overload, args operands) code {
	name := o.Params[0].Name
	a := &imageAccess{call: e, args: args, kind: o.Result.LaneKind(), env: c.Env, dims: int(name[len("image")] - '0'), layered: strings.Contains(name, "array")}
	if strings.HasPrefix(e.Name, "get_") {
		return c.imageQuery(a, o.Result.Lanes())
	}
	a.mutable = usedType(e.Args[0]).Qual&types.ReadWrite != 0
	shared := c.newSite(e, types.Of(types.UChar))
	for k := types.Char; k < types.Double; k++ {
		a.sites[k] = &site{node: e, id: shared.id, kind: k, size: k.Bits() / 8, class: charClass}
	}
	if a.kind == types.Void {
		c.noteCall(false, true)
		a.kind = o.Params[2].LaneKind()
		return void(func(it *item) { a.write(it, a.open(it)) })
	}
	c.noteCall(a.mutable, false)
	slot, n := c.newLanes(o.Result.Lanes()), o.Result.Lanes()
	coordinates := o.Params[len(args)-1].LaneKind()
	return slots(slot, n).after(func(it *item) {
		result := a.sample(it, a.open(it), coordinates)
		copy(it.lanes[slot:slot+n], result[:])
	})
}

func (c *compiler) imageQuery(a *imageAccess, n int) code {
	slot := c.newLanes(n)
	what := strings.TrimPrefix(a.call.Name, "get_image_")
	first := map[string]int{"height": 1, "depth": 2, "array_size": a.dims, "channel_order": 4, "channel_data_type": 5}[what]
	return slots(slot, n).after(func(it *item) {
		m := it.args[a.args.number(it, 0)].image
		facts := [...]uint64{uint64(m.Size[0]), uint64(m.Size[1]), uint64(m.Size[2]), 0, m.Order.code, m.Type.code}
		for i := range n {
			it.lanes[slot+i] = types.Lane{Bits: facts[first+i]}
		}
	})
}

// open returns the image, if the function is defined on its format.
func (a *imageAccess) open(it *item) *object {
	it.spend(2)
	o := it.args[a.args.number(it, 0)]
	if !o.image.Type.Serves(a.kind) {
		f := Faultf(ImageMisuse, a.call, "%s is undefined for the channel type of %s", a.call.Name, o.name)
		f.Arg = o.arg
		panic(f)
	}
	return o
}

// failOutside reports a pixel that the image does not have.
func (a *imageAccess) failOutside(o *object, at [3]int, how mode) {
	size, n := o.image.Size, a.dims
	if a.layered {
		n++
	}
	f := Faultf(OutOfBounds, a.call, "out-of-bounds access: this %s pixel %v of %s, whose size is %v", modeVerbs[how], at[:n], o.name, size[:n])
	for d := 2; d >= 0; d-- {
		if f.Arg = o.arg; at[d] >= size[d] {
			f.Dimension, f.Reach = d, int64(at[d]+1)
		} else if at[d] < 0 {
			f.Dimension, f.Reach = d, int64(at[d])
		}
	}
	panic(f)
}

// find returns the place of a pixel, and whether the image has it.
func (m *Image) find(at [3]int) (off int, inside bool) {
	for d := 2; d >= 0; d-- {
		if uint(at[d]) >= uint(m.Size[d]) {
			return 0, false
		}
		off = off*m.Size[d] + at[d]
	}
	return off * m.pixelSize(), true
}

// blank is a colour that is 0 but for an alpha of 1.
func (a *imageAccess) blank() colour {
	if a.kind.IsFloat() {
		return colour{3: builtins.Float(a.kind, 1)}
	}
	return colour{3: {Bits: 1}}
}

// read returns one pixel, or beyond the image its border.
func (a *imageAccess) read(it *item, o *object, at [3]int) colour {
	m, result := o.image, a.blank()
	p := o.start()
	off, inside := m.find(at)
	if p.off = off; !inside {
		if strings.ContainsAny(m.Order.channels, "aix") {
			return colour{}
		}
		return result
	}
	if a.mutable && it.unfencedPixels[Place{o.arg, p.off}] {
		fail(Race, a.call, "this reads a pixel that the work-item has written, with no fence of CLK_IMAGE_MEM_FENCE between the two")
	}
	var stored colour
	it.loadVector(a.sites[m.Type.Kind], p, stored[:m.numbers()])
	for i, letter := range m.Order.channels {
		channel, number := m.Type.Channel, stored[i]
		if m.packed() && i < 3 {
			field, shift, mask := m.field(i)
			channel, number = field, types.Lane{Bits: stored[0].Bits >> shift & mask, Undef: stored[0].Undef >> shift & mask}
		}
		for _, component := range components[letter] {
			result[component] = channel.Read(number, a.kind, a.env)
		}
	}
	return result
}

// components says which parts of a colour each letter of a channel order fills. A write takes the first.
var components = [...][]int{'r': {0}, 'g': {1}, 'b': {2}, 'a': {3}, 'l': {0, 1, 2}, 'i': {0, 1, 2, 3}, 'x': nil}

func (a *imageAccess) write(it *item, o *object) {
	var at [3]int
	for d, l := range a.args.value(it, 1) {
		if d < a.dims || d == a.dims && a.layered {
			at[d] = int(int64(l.Bits))
		}
	}
	m, p := o.image, o.start()
	off, inside := m.find(at)
	if p.off = off; !inside {
		a.failOutside(o, at, writing)
	}
	stored, s := a.encode(m, a.args.value(it, 2)), a.sites[m.Type.Kind]
	// Bits that the rounding leaves open are free, and no reason to doubt what the work-item does next.
	it.touch(s, p, m.pixelSize(), storing(o.holdsAll(p.off, s.size, stored[:m.numbers()])))
	for i, l := range stored[:m.numbers()] {
		o.setLane(p.off+i*s.size, s.size, l, s.kind)
	}
	if a.mutable {
		it.noteUnsettled(a.call, stored[:]...)
		if it.unfencedPixels == nil {
			it.unfencedPixels = map[Place]bool{}
		}
		it.unfencedPixels[Place{o.arg, p.off}] = true
	}
}

// encode returns the numbers that a colour is stored as.
func (a *imageAccess) encode(m *Image, value types.Value) (stored colour) {
	if m.packed() {
		stored[0].Undef = ^uint64(0)
		for i := range 3 {
			field, shift, mask := m.field(i)
			l := field.Write(value[i], a.kind, a.env)
			stored[0].Bits |= l.Bits & mask << shift
			stored[0].Undef &^= ^l.Undef & mask << shift
		}
		return stored
	}
	for i, letter := range m.Order.channels {
		if stored[i] = undefinedLane(m.Type.Kind); letter != 'x' {
			stored[i] = m.Type.Write(value[min(components[letter][0], len(value)-1)], a.kind, a.env)
		}
	}
	return stored
}

// fenceImages lets the work-item read what it has written, if flags say so.
func (it *item) fenceImages(flags uint64) {
	if flags>>imageMemory&1 != 0 {
		it.unfencedPixels = nil
	}
}
