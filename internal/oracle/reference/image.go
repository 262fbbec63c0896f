package reference

import (
	"cmp"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/interp"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// attr is a key of an image or sampler, in upper case.
func attr(a corpus.Arg, key, otherwise string) string {
	return strings.ToUpper(cmp.Or(a.Attrs[key], otherwise))
}

// imageType is the type of parameter that an image argument fits.
func imageType(a corpus.Arg) string {
	name := "image" + strings.ToLower(attr(a, "image_type", "2d"))
	if attr(a, "image_channel_order", "") == "DEPTH" {
		name += "_depth"
	}
	return name + "_t"
}

func imageOf(a corpus.Arg) *interp.Image {
	image := &interp.Image{
		Order: interp.ChannelOrders[attr(a, "image_channel_order", "RGBA")],
		Type:  interp.ChannelTypes[attr(a, "image_channel_data_type", "FLOAT")],
	}
	for d, key := range []string{"image_width", "image_height", "image_depth"} {
		side, _ := strconv.ParseInt(a.Attrs[key], 0, 22)
		image.Size[d] = max(int(side), 1)
	}
	return image
}

// admitImage checks an image against its parameter, whose type has the given name.
func admitImage(i int, a corpus.Arg, typeName string, at syntax.Node) *interp.Fault {
	switch image := imageOf(a); {
	case typeName != imageType(a):
		return interp.Faultf(BadArgument, at, "argument %d is an %s, but its parameter is an %s", i, imageType(a), typeName)
	case !image.Valid():
		return interp.Faultf(BadArgument, at, "the channel order and the channel type of argument %d do not go together", i)
	case image.Bytes() > len(a.Data):
		return interp.Faultf(BadArgument, at, "the pixels of argument %d take %d bytes, but it has %d", i, image.Bytes(), len(a.Data))
	}
	return nil
}

var addressingModes = map[string]interp.Sampler{
	"NONE": interp.AddressNone, "CLAMP_TO_EDGE": interp.AddressClampToEdge, "CLAMP": interp.AddressClamp,
	"REPEAT": interp.AddressRepeat, "MIRRORED_REPEAT": interp.AddressMirrored,
}

func samplerArg(a corpus.Arg) interp.Arg {
	sampler := addressingModes[attr(a, "addressing_mode", "CLAMP_TO_EDGE")]
	if attr(a, "normalized_coords", "0") == "1" {
		sampler |= interp.Normalised
	}
	if attr(a, "filter_mode", "NEAREST") == "LINEAR" {
		sampler |= interp.Linear
	}
	data := binary.LittleEndian.AppendUint64(nil, uint64(sampler))
	return interp.Arg{Size: len(data), Data: data}
}
