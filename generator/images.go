package generator

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// maxImages is far below what a device with images must take.
const maxImages = 4

// A pixelFormat stores each of its channels as a number of one kind, and is read and written as colours of another.
type pixelFormat struct {
	order, name     string
	channel, colour types.Kind
}

// plainFormats are those that every device has, and that it reads and writes exactly.
var plainFormats = []pixelFormat{
	{"RGBA", "UNSIGNED_INT8", types.UChar, types.UInt}, {"RGBA", "UNSIGNED_INT16", types.UShort, types.UInt}, {"RGBA", "UNSIGNED_INT32", types.UInt, types.UInt},
	{"RGBA", "SIGNED_INT8", types.Char, types.Int}, {"RGBA", "SIGNED_INT16", types.Short, types.Int}, {"RGBA", "SIGNED_INT32", types.Int, types.Int},
	{"RGBA", "FLOAT", types.Float, types.Float},
}

// allFormats has those that OpenCL 2.0 asks of a device, and some with one channel that many devices have.
var allFormats = func() (list []pixelFormat) {
	channels := append(slices.Clone(plainFormats),
		pixelFormat{"", "UNORM_INT8", types.UChar, types.Float}, pixelFormat{"", "UNORM_INT16", types.UShort, types.Float},
		pixelFormat{"", "SNORM_INT8", types.Char, types.Float}, pixelFormat{"", "SNORM_INT16", types.Short, types.Float},
		pixelFormat{"", "HALF_FLOAT", types.UShort, types.Float})
	for _, f := range channels {
		orders := "RGBA R RG" + map[string]string{"UNORM_INT8": " BGRA A INTENSITY LUMINANCE", "FLOAT": " A INTENSITY LUMINANCE"}[f.name]
		for f.order = range strings.FieldsSeq(orders) {
			list = append(list, f)
		}
	}
	return list
}()

var colourSuffixes = map[types.Kind]string{types.UInt: "ui", types.Int: "i", types.Float: "f"}

func (f pixelFormat) stored() *types.Type {
	return types.Vec(f.channel, when(len(f.order) > 4, 1, len(f.order)))
}

func (f pixelFormat) isExact() bool { return !strings.Contains(f.name, "NORM") }

// An imageShape is a type of image, with the number of its coordinates. The last of an array's is the layer.
type imageShape struct {
	name string
	axes int
}

var (
	flatImage   = imageShape{"2d", 2}
	imageShapes = []imageShape{{"3d", 3}, flatImage, {"2d_array", 3}, {"1d", 1}, {"1d_array", 2}, {"1d_buffer", 1}}
)

func (s imageShape) isLayer(axis int) bool {
	return axis == s.axes-1 && strings.HasSuffix(s.name, "array")
}

// imageShapes leaves out those that came with OpenCL C 1.2, if the version is older.
func (g *gen) imageShapes() []imageShape {
	return imageShapes[:when(g.version >= 120, len(imageShapes), 2)]
}

func (g *gen) image() bool {
	f := pick(g.choices, when(g.on(fImageFormat), allFormats, plainFormats))
	if !g.fn.entry || g.fn.trips > 1 || g.images == maxImages || !g.on(kindFeature[f.channel]) || !g.on(kindFeature[f.colour]) {
		return false
	}
	g.images++
	g.size += 20
	write := g.percent(30)
	switch {
	case g.uses(fImageFormat) && write:
		g.writeImage(f, pick(g.choices, g.imageShapes()[1:])) // writing in three dimensions is an extension
	case g.on(fImageFormat):
		g.readImage(f, pick(g.choices, g.imageShapes()), []int{g.between(1, 5), g.between(1, 3), 2})
	case write:
		g.writeImage(f, flatImage)
	default:
		shape, sides := flatImage, []int{g.between(1, 5), g.between(1, 3), 2}
		if g.percent(30) {
			shape = imageShapes[when(g.version >= 120 && g.percent(50), 2, 0)]
		}
		g.readImage(f, shape, sides)
	}
	return true
}

func imageSweep() (list []sweepCase) {
	for _, f := range allFormats {
		write := func(g *gen) bool {
			shapes := g.imageShapes()
			for _, i := range g.shuffled(len(shapes))[:len(shapes)/2] {
				g.readImage(f, shapes[i], []int{g.between(2, 5), g.between(2, 3), 2})
			}
			g.writeImage(f, pick(g.choices, shapes[1:]))
			g.used.add(fImageFormat)
			return true
		}
		list = append(list, sweepCase{write: write, needs: []feature{fImageFormat, kindFeature[f.channel], kindFeature[f.colour]}, wants: []feature{fFloat}, grid: [2]int{16, 1}, alone: true})
	}
	return list
}

// writeImage has each work-item write a pixel of its own.
func (g *gen) writeImage(f pixelFormat, shape imageShape) {
	sides := []int{g.grid.items, when(g.on(fImageFormat), 2, 1), 2}[:shape.axes]
	a := g.imageArgument(shape, types.WriteOnly, f, sides)
	var value val
	if colour := types.Vec(f.colour, 4); f.colour == types.Float && f.channel != types.Float {
		// Sixteenths are exact in a half, and these reach beyond both ends of a normalised channel.
		sixteenths := g.within(types.Vec(types.Int, 4), span(-20, 20), 1)
		value = val{e: binary(types.Mul, conversion(sixteenths.e, colour), g.float(types.Float, 0x1p-4).e)}
	} else if g.sweep > 0 {
		value = g.within(colour, when(f.channel == types.Float, tameFloats, whole(f.colour)), 0)
	} else if value = g.expr(colour, g.depth-1); f.channel == types.Float {
		value = g.tamed(value)
	}
	at := []syntax.Expr{idValue(g.gid()).e}
	for _, side := range sides[1:] {
		place := 0
		if side > 1 { // a draw among one would change the cases of earlier generators
			place = g.below(side)
		}
		at = append(at, num(place))
	}
	g.emit(do(call("write_image"+colourSuffixes[f.colour], a.ident(), coordinates(types.Int, at), value.e)))
}

func (g *gen) readImage(f pixelFormat, shape imageShape, sides []int) {
	sides = sides[:shape.axes]
	a := g.imageArgument(shape, types.ReadOnly, f, sides)
	args, margin, s := []syntax.Expr{a.ident()}, 0, sampling{coordinate: types.Int}
	if shape.name != "1d_buffer" && (g.version < 120 || g.percent(70)) {
		s = g.sampling()
		args, margin = append(args, g.sampler(s)), when(s.mode == "NONE", 0, 2)
	}
	var at []syntax.Expr
	for axis, side := range sides {
		inside := g.within(types.Of(types.Int), upTo(side-1+2*margin), 1)
		pixel := g.apply(types.Sub, inside, g.integer(types.Int, uint64(margin))).e
		if s.coordinate == types.Float && !shape.isLayer(axis) {
			pixel = g.centreOf(pixel, when(s.normalised, side, 1))
		}
		at = append(at, pixel)
	}
	colour := unknown(call("read_image"+colourSuffixes[f.colour], append(args, coordinates(s.coordinate, at))...), types.Vec(f.colour, 4))
	if f.isExact() {
		g.declare(colour, false)
	} else {
		g.emit(set(g.slot(roleInexact, colour.t), colour.e))
	}
	if g.sweep == 0 && g.percent(30) {
		g.declare(g.imageQuery(a, f, shape), false)
	}
}

// centreOf is the middle of a pixel, divided by scale. No rounding can carry it into the next.
func (g *gen) centreOf(pixel syntax.Expr, scale int) syntax.Expr {
	centre := binary(types.Add, syntax.CastTo(types.Of(types.Float), pixel), g.float(types.Float, 0.5).e)
	if scale == 1 {
		return centre
	}
	return binary(types.Mul, centre, g.float(types.Float, 1/float64(scale)).e)
}

func (g *gen) imageQuery(a *argument, f pixelFormat, shape imageShape) val {
	queries := []string{"width", "height"}
	if g.on(fImageFormat) {
		queries = append(queries[:when(strings.HasPrefix(shape.name, "1d"), 1, 2)], "channel_order", "channel_data_type")
		if shape.isLayer(shape.axes - 1) {
			queries = append(queries, "array_size")
		} else if shape.axes == 3 {
			queries = append(queries, "depth")
		}
	}
	query, t := pick(g.choices, queries), types.Of(types.Int)
	var answer syntax.Expr = call("get_image_"+query, a.ident())
	switch query {
	case "channel_order", "channel_data_type":
		answer = binary(types.Eq, answer, syntax.Predefined("CLK_"+when(query == "channel_order", f.order, f.name)))
	case "array_size":
		answer = syntax.CastTo(t, answer)
	}
	return val{answer, t, upTo(5)}
}

func coordinates(k types.Kind, lanes []syntax.Expr) syntax.Expr {
	if len(lanes) == 3 {
		lanes = append(lanes, num(0))
	}
	for i, e := range lanes {
		lanes[i] = syntax.CastTo(types.Of(k), e)
	}
	if len(lanes) == 1 {
		return lanes[0]
	}
	return &syntax.VectorLit{To: syntax.TypeNameOf(types.Vec(k, len(lanes)), ""), Elems: lanes}
}

func (g *gen) imageArgument(shape imageShape, access types.Qual, f pixelFormat, sides []int) *argument {
	a := g.addArgument(g.name("image"), roleOther, f.stored())
	a.kind, a.param = corpus.Image, types.Lookup("image"+shape.name+"_t").Qualified(access, types.NoSpace)
	a.attrs = map[string]string{"image_type": shape.name, "image_channel_order": f.order, "image_channel_data_type": f.name}
	pixels := 1
	for i, side := range sides {
		a.attrs[[]string{"image_width", "image_height", "image_depth"}[i]] = strconv.Itoa(side)
		pixels *= side
	}
	for range pixels {
		a.put(g.pixel(f))
	}
	return a
}

func (g *gen) pixel(f pixelFormat) types.Value {
	if f.name == "HALF_FLOAT" {
		return g.halfValue(types.Vec(types.Half, f.stored().Lanes()))
	}
	return g.edgeValue(f.stored(), when(f.channel == types.Float, tameFloats, whole(f.channel)))
}

// A sampling takes the nearest pixel. But for the mode NONE, it gives any place outside the image a defined colour.
type sampling struct {
	mode       string
	coordinate types.Kind
	normalised bool
}

func (g *gen) sampling() sampling {
	s := sampling{mode: oneOf(g.choices, "CLAMP", "CLAMP_TO_EDGE"), coordinate: types.Int}
	if !g.on(fImageFormat) {
		return s
	}
	if g.maybe(fFloat, 60) {
		s.coordinate, s.normalised = types.Float, g.percent(60)
	}
	if s.normalised && g.percent(60) {
		s.mode = oneOf(g.choices, "REPEAT", "MIRRORED_REPEAT")
	} else if g.percent(15) {
		s.mode = "NONE"
	}
	return s
}

func (g *gen) sampler(s sampling) syntax.Expr {
	name, t := g.name("sampler"), types.Lookup("sampler_t")
	if g.percent(50) {
		a := g.addArgument(name, roleOther, t)
		a.kind, a.param = corpus.Sampler, t
		a.attrs = map[string]string{"normalized_coords": when(s.normalised, "1", "0"), "addressing_mode": s.mode, "filter_mode": "NEAREST"}
		return a.ident()
	}
	flags := binary(types.Or, syntax.Predefined("CLK_ADDRESS_"+s.mode), syntax.Predefined("CLK_FILTER_NEAREST"))
	flags = binary(types.Or, syntax.Predefined("CLK_NORMALIZED_COORDS_"+when(s.normalised, "TRUE", "FALSE")), flags)
	g.fn.prologue = append(g.fn.prologue, syntax.Declare(t.Qualified(types.Const, types.NoSpace), name, flags))
	return syntax.Ident(name)
}
