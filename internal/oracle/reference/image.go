package reference

import (
	"cmp"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/interp"
)

func handle(bits uint64) interp.Arg {
	data := binary.LittleEndian.AppendUint64(nil, bits)
	return interp.Arg{Size: len(data), Data: data}
}

// attr is a key of an image or sampler, in upper case.
func attr(a corpus.Arg, key, otherwise string) string {
	return strings.ToUpper(cmp.Or(a.Attrs[key], otherwise))
}

// imageType is the type of parameter that an image argument fits.
func imageType(a corpus.Arg) string {
	return "image" + strings.ToLower(attr(a, "image_type", "2d")) + "_t"
}

func imageArg(index int, a corpus.Arg) interp.Arg {
	image := &interp.Image{Suffix: "f"}
	for d, key := range []string{"image_width", "image_height", "image_depth"} {
		side, _ := strconv.ParseInt(a.Attrs[key], 0, 32)
		image.Size[d] = max(int(side), 1)
	}
	if channel := attr(a, "image_channel_data_type", "FLOAT"); strings.HasPrefix(channel, "SIGNED") {
		image.Suffix = "i"
	} else if strings.HasPrefix(channel, "UNSIGNED") {
		image.Suffix = "ui"
	}
	arg := handle(uint64(index))
	arg.Image = image
	return arg
}

// addressingModes has the values of the CLK_ADDRESS_ macros.
var addressingModes = map[string]uint64{"NONE": 0, "CLAMP_TO_EDGE": 2, "CLAMP": 4, "REPEAT": 6, "MIRRORED_REPEAT": 8}

func samplerArg(a corpus.Arg) interp.Arg {
	bits := addressingModes[attr(a, "addressing_mode", "CLAMP_TO_EDGE")]
	if attr(a, "normalized_coords", "0") == "1" {
		bits |= interp.SamplerNormalised
	}
	if attr(a, "filter_mode", "NEAREST") == "LINEAR" {
		bits |= interp.SamplerLinear
	}
	return handle(bits)
}
