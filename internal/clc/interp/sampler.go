package interp

import (
	"math"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A Sampler has the fields that the predefined CLK_ macros set. A read without one has the zero value.
type Sampler uint64

// The fields of a sampler, and its addressing modes.
const (
	Normalised Sampler = 0x01
	Linear     Sampler = 0x20
	addressing Sampler = 0x0e

	AddressNone        Sampler = 0
	AddressClampToEdge Sampler = 2
	AddressClamp       Sampler = 4
	AddressRepeat      Sampler = 6
	AddressMirrored    Sampler = 8
)

// The specification promises no precision for normalised coordinates or a linear filter.
// Either may be off by this much of a pixel, and by this much of the coordinate.
const (
	pixelSlack      = 1.0 / 64
	coordinateSlack = 0x1p-20
)

// maxCandidates bounds the pixels in each dimension that an inexact coordinate may pick from.
const maxCandidates = 8

// address returns the pixel that stands for number i of size. Outside the image it is the border.
func (s Sampler) address(i, size int) int {
	switch s & addressing {
	case AddressClampToEdge:
		return min(max(i, 0), size-1)
	case AddressRepeat:
		return (i%size + size) % size
	case AddressMirrored:
		i = (i%(2*size) + 2*size) % (2 * size)
		return min(i, 2*size-1-i)
	}
	return i
}

// An axis is the pixels that one coordinate may draw on, before addressing.
type axis struct {
	first, last int
	// likely is the pixel that exact arithmetic picks. The next one has the given weight.
	likely int
	weight float64
}

// axisOf places a floating-point coordinate. It fails on one that is not finite, or too inexact.
func (s Sampler) axisOf(l types.Lane, size int, layer bool) (x axis, ok bool) {
	v := builtins.FloatValue(types.Float, l.Bits)
	lo, hi := v, v
	if l.Range != nil {
		lo, hi = l.Range.Lo, l.Range.Hi
	}
	if !(max(-lo, hi) <= math.MaxFloat32) || lo > hi || l.Range != nil && l.Range.NaN {
		return x, false
	}
	whole := func(v float64) int { return int(min(max(math.Floor(v), -0x1p40), 0x1p40)) }
	if layer {
		pick := func(v float64) int { return AddressClampToEdge.address(whole(math.RoundToEven(v)), size) }
		return axis{first: pick(lo), last: pick(hi), likely: pick(v)}, pick(hi)-pick(lo) < maxCandidates
	}
	if s&Normalised != 0 {
		v, lo, hi = v*float64(size), lo*float64(size), hi*float64(size)
	}
	if s&(Normalised|Linear) != 0 {
		slack := pixelSlack + coordinateSlack*min(max(-lo, hi), 0x1p40)
		lo, hi = lo-slack, hi+slack
	}
	if s&Linear != 0 {
		v, lo, hi = v-0.5, lo-0.5, hi+0.5
		x.weight = v - math.Floor(v)
	}
	x.first, x.last, x.likely = whole(lo), whole(hi), whole(v)
	if s&addressing < AddressRepeat { // all beyond the edge are alike
		x.first, x.last = min(max(x.first, -1), size), min(max(x.last, -1), size)
	}
	return x, x.last-x.first < maxCandidates
}

// sample carries out a read whose coordinates are of the given kind.
func (a *imageAccess) sample(it *item, o *object, kind types.Kind) colour {
	var s Sampler
	if len(a.args) == 3 {
		s = Sampler(a.args.number(it, 1))
	}
	repeats := s&addressing >= AddressRepeat
	if kind.IsInteger() && s&(Normalised|Linear) != 0 || s&Linear != 0 && a.kind.IsInteger() || repeats && s&Normalised == 0 {
		fail(ImageMisuse, a.call, "what %s gives with this sampler and such coordinates is undefined", a.call.Name)
	}
	var axes [3]axis
	for d, l := range a.args.value(it, len(a.args)-1) {
		layer, size := d == a.dims && a.layered, o.image.Size[min(d, 2)]
		switch i := int(int64(l.Bits)); {
		case d >= a.dims && !layer:
		case kind.IsInteger():
			if layer && len(a.args) == 3 {
				i = AddressClampToEdge.address(i, size)
			}
			axes[d] = axis{first: i, last: i, likely: i}
		default:
			var ok bool
			if axes[d], ok = s.axisOf(l, size, layer); ok {
				continue
			}
			if v := builtins.FloatValue(kind, l.Bits); l.Range == nil && !(math.Abs(v) <= math.MaxFloat32) {
				fail(ImageMisuse, a.call, "a coordinate of this read is %v", v)
			}
			return a.anyColour(it)
		}
	}
	return a.gather(it, o, s, axes)
}

// anyColour is the result of a read that may be of any pixel.
func (a *imageAccess) anyColour(it *item) colour {
	l := undefinedLane(a.kind)
	it.noteUnsettled(a.call, l)
	return colour{l, l, l, l}
}

// gather joins all the pixels that the axes allow.
func (a *imageAccess) gather(it *item, o *object, s Sampler, axes [3]axis) colour {
	// fetch gives false for a pixel that does not exist, and that nothing stands for.
	fetch := func(at [3]int) (colour, bool) {
		for d := range a.dims {
			at[d] = s.address(at[d], o.image.Size[d])
		}
		_, inside := o.image.find(at)
		return a.read(it, o, at), inside || s&addressing == AddressClamp
	}
	likely := [3]int{axes[0].likely, axes[1].likely, axes[2].likely}
	result, ok := fetch(likely)
	if !ok && s&(Normalised|Linear) == 0 && axes[0].first == axes[0].last && axes[1].first == axes[1].last && axes[2].first == axes[2].last {
		a.failOutside(o, likely, reading)
	}
	var mixed [4]float64
	for z := axes[2].first; z <= axes[2].last; z++ {
		for y := axes[1].first; y <= axes[1].last; y++ {
			for x := axes[0].first; x <= axes[0].last; x++ {
				at := [3]int{x, y, z}
				if at == likely && s&Linear == 0 {
					continue
				}
				other, exists := fetch(at)
				if ok = ok && exists; !ok {
					return a.anyColour(it)
				}
				weight := axes[0].share(x) * axes[1].share(y) * axes[2].share(z)
				for i, l := range other {
					result[i] = builtins.Join(a.kind, result[i], l)
					it.noteUnsettled(a.call, result[i])
					if s&Linear != 0 && weight > 0 {
						mixed[i] += weight * builtins.FloatValue(a.kind, l.Bits)
					}
				}
			}
		}
	}
	for i := 0; s&Linear != 0 && i < len(result); i++ {
		result[i] = builtins.Blend(a.kind, result[i], mixed[i])
	}
	return result
}

// share is the weight that an exact linear filter gives pixel i. The outermost stand for all beyond them.
func (x axis) share(i int) (weight float64) {
	if i == min(max(x.likely, x.first), x.last) {
		weight = 1 - x.weight
	}
	if i == min(max(x.likely+1, x.first), x.last) {
		weight += x.weight
	}
	return weight
}
