package generator

import (
	"strconv"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// maxImages is far below what a device with images must take.
const maxImages = 4

// A pixelFormat has four channels. These are the formats that every device has, and that it reads and writes exactly.
type pixelFormat struct {
	name, suffix    string
	channel, colour types.Kind
}

var pixelFormats = []pixelFormat{
	{"UNSIGNED_INT8", "ui", types.UChar, types.UInt}, {"UNSIGNED_INT16", "ui", types.UShort, types.UInt}, {"UNSIGNED_INT32", "ui", types.UInt, types.UInt},
	{"SIGNED_INT8", "i", types.Char, types.Int}, {"SIGNED_INT16", "i", types.Short, types.Int}, {"SIGNED_INT32", "i", types.Int, types.Int},
	{"FLOAT", "f", types.Float, types.Float},
}

func (g *gen) image() bool {
	f := pick(g.choices, pixelFormats)
	if !g.fn.entry || g.fn.trips > 1 || g.images == maxImages || !g.on(kindFeature[f.channel]) {
		return false
	}
	g.images++
	g.size += 20
	if colour := types.Vec(f.colour, 4); g.percent(30) {
		a := g.imageArgument("2d", types.WriteOnly, f, g.grid.items, 1)
		value := g.expr(colour, g.depth-1)
		if f.channel == types.Float {
			value = g.tamed(value)
		}
		g.emit(do(call("write_image"+f.suffix, a.ident(), coordinates(idValue(g.gid()).e, num(0)), value.e)))
	} else {
		g.readImage(f, colour)
	}
	return true
}

func (g *gen) readImage(f pixelFormat, colour *types.Type) {
	shape, sides := "2d", []int{g.between(1, 5), g.between(1, 3)}
	if g.percent(30) {
		shape, sides = when(g.version >= 120 && g.percent(50), "2d_array", "3d"), append(sides, 2)
	}
	a := g.imageArgument(shape, types.ReadOnly, f, sides...)
	args, margin := []syntax.Expr{a.ident()}, 0
	if g.version < 120 || g.percent(70) {
		args, margin = append(args, g.sampler()), 2
	}
	var at []syntax.Expr
	for _, side := range sides {
		inside := g.within(types.Of(types.Int), upTo(side-1+2*margin), 1)
		at = append(at, g.apply(types.Sub, inside, g.integer(types.Int, uint64(margin))).e)
	}
	if len(at) == 3 {
		at = append(at, num(0))
	}
	pixel := unknown(call("read_image"+f.suffix, append(args, coordinates(at...))...), colour)
	g.declare(pixel, false)
	if g.percent(30) {
		g.declare(val{call("get_image_"+oneOf(g.choices, "width", "height"), a.ident()), types.Of(types.Int), upTo(5)}, false)
	}
}

func coordinates(lanes ...syntax.Expr) syntax.Expr {
	for i, e := range lanes {
		lanes[i] = syntax.CastTo(types.Of(types.Int), e)
	}
	return &syntax.VectorLit{To: syntax.TypeNameOf(types.Vec(types.Int, len(lanes)), ""), Elems: lanes}
}

func (g *gen) imageArgument(shape string, access types.Qual, f pixelFormat, sides ...int) *argument {
	a := g.addArgument(g.name("image"), roleOther, types.Vec(f.channel, 4))
	a.kind, a.param = corpus.Image, types.Lookup("image"+shape+"_t").Qualified(access, types.NoSpace)
	a.attrs = map[string]string{"image_type": shape, "image_channel_order": "RGBA", "image_channel_data_type": f.name}
	pixels := 1
	for i, side := range sides {
		a.attrs[[]string{"image_width", "image_height", "image_depth"}[i]] = strconv.Itoa(side)
		pixels *= side
	}
	for range pixels {
		a.put(g.edgeValue(a.t, when(f.channel == types.Float, tameFloats, whole(f.channel))))
	}
	return a
}

// sampler takes the nearest pixel, and gives any place outside the image a defined colour.
func (g *gen) sampler() syntax.Expr {
	mode, name, t := oneOf(g.choices, "CLAMP", "CLAMP_TO_EDGE"), g.name("sampler"), types.Lookup("sampler_t")
	if g.percent(50) {
		a := g.addArgument(name, roleOther, t)
		a.kind, a.param = corpus.Sampler, t
		a.attrs = map[string]string{"normalized_coords": "0", "addressing_mode": mode, "filter_mode": "NEAREST"}
		return a.ident()
	}
	flags := binary(types.Or, syntax.Predefined("CLK_ADDRESS_"+mode), syntax.Predefined("CLK_FILTER_NEAREST"))
	flags = binary(types.Or, syntax.Predefined("CLK_NORMALIZED_COORDS_FALSE"), flags)
	g.fn.prologue = append(g.fn.prologue, syntax.Declare(t.Qualified(types.Const, types.NoSpace), name, flags))
	return syntax.Ident(name)
}
