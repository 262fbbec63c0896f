package interp

import (
	"math"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An Image is the shape of an image argument. Its pixels are not modelled: every
// read gives ones, so that the rest of the kernel can be searched for faults.
type Image struct {
	Size [3]int // the depth of a 2D image is 1
	// Suffix ends the names of the functions that may read and write it: f, i or ui.
	Suffix string
}

// The fields of a sampler, as the predefined CLK_ macros set them.
const (
	SamplerNormalised = 0x01
	SamplerLinear     = 0x20
	samplerAddressing = 0x0e
	addressRepeat     = 0x06 // and greater for mirrored
)

type pixel struct {
	arg uint64
	at  [3]int
}

// imageCall is any built-in whose first argument is an image, which holds its own index among the kernel's arguments.
func (c *compiler) imageCall(e *syntax.Call, args operands) code {
	result := e.Info().Type
	if strings.HasPrefix(e.Name, "write_") {
		return void(func(it *item) { it.writePixel(e, args) })
	}
	slot, n := c.newLanes(result.Lanes()), result.Lanes()
	first := map[string]int{"get_image_height": 1, "get_image_depth": 2}[e.Name]
	one := types.Lane{Bits: 1}
	switch {
	case strings.Contains(e.Name, "channel") || result.LaneKind() == types.Half:
		return c.unmodelled(e)
	case strings.HasPrefix(e.Name, "get_"):
		return slots(slot, n).after(func(it *item) {
			size := it.launch.Args[args.number(it, 0)].Image.Size
			for i, side := range []int{size[0], size[1], size[2], 0}[first:][:n] {
				it.lanes[slot+i] = types.Lane{Bits: uint64(side)}
			}
		})
	case result.LaneKind() == types.Float:
		one.Bits = uint64(math.Float32bits(1))
	}
	return slots(slot, n).after(func(it *item) {
		it.readPixel(e, args)
		for i := range n {
			it.lanes[slot+i] = one
		}
	})
}

func (it *item) readPixel(e *syntax.Call, args operands) {
	var sampler uint64 // a read without one is unnormalised, nearest and unclamped
	if len(args) == 3 {
		sampler = args.number(it, 1)
	}
	last := len(args) - 1
	whole, addressing := usedType(e.Args[last]).LaneKind().IsInteger(), sampler&samplerAddressing
	normalised, linear := sampler&SamplerNormalised != 0, sampler&SamplerLinear != 0
	_, inside := it.locate(e, args, last, normalised)
	switch {
	case whole && (normalised || linear), linear && !strings.HasSuffix(e.Name, "f"), addressing >= addressRepeat && !normalised:
		fail(NotModelled, e, "what %s gives with this sampler and these coordinates is undefined", e.Name)
	case addressing == 0 && (!inside || linear):
		fail(NotModelled, e, "this may read outside the image, and nothing clamps the coordinates")
	}
	if it.madeUp == nil {
		it.madeUp = e
	}
}

func (it *item) writePixel(e *syntax.Call, args operands) {
	p, inside := it.locate(e, args, 1, false)
	if !inside {
		fail(NotModelled, e, "this writes outside the image")
	}
	if writer, written := it.painters[p]; !written {
		it.allocate(objectOverhead)
	} else if writer != it.globalID() {
		fail(NotModelled, e, "several work-items write this pixel")
	}
	it.painters[p] = it.globalID()
}

// locate finds the pixel at the coordinates in one of the operands.
func (it *item) locate(e *syntax.Call, args operands, operand int, normalised bool) (p pixel, inside bool) {
	p.arg, inside = args.number(it, 0), true
	image, coordinates := it.launch.Args[p.arg].Image, args.value(it, operand)
	if !strings.HasSuffix(e.Name, "_image"+image.Suffix) {
		fail(NotModelled, e, "what %s does with an image of this channel type is undefined", e.Name)
	}
	for d, lane := range coordinates[:min(len(coordinates), len(p.at))] {
		x := float64(int64(lane.Bits))
		if usedType(e.Args[operand]).LaneKind().IsFloat() {
			x = float64(math.Float32frombits(uint32(lane.Bits)))
		}
		if normalised {
			x *= float64(image.Size[d])
		}
		if inside = inside && x >= 0 && x < float64(image.Size[d]); inside {
			p.at[d] = int(x)
		}
	}
	return p, inside
}
