package inputs

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// The least and the most pixels of a guessed image.
const (
	guessPixels    = 256
	maxGuessPixels = 1 << 16
)

// A format is a kind of pixel that every device with images has.
type format struct {
	channels string
	scalar   corpus.Scalar
}

// formats gives the one that suits each suffix of read_image and write_image.
var formats = map[string]format{
	"f": {"FLOAT", corpus.Float}, "h": {"HALF_FLOAT", corpus.Half},
	"i": {"SIGNED_INT32", corpus.Int}, "ui": {"UNSIGNED_INT32", corpus.UInt},
}

// image makes an image of type t, of about so many pixels, for the functions with the given suffix.
func (f filling) image(t *types.Type, suffix string, pixels int) corpus.Arg {
	kind := strings.TrimSuffix(strings.TrimPrefix(t.Name, "image"), "_t")
	pixel := cmp.Or(formats[suffix], formats["f"])
	arg := corpus.Arg{Kind: corpus.Image, Type: corpus.Type{Scalar: pixel.scalar, Lanes: 4}, Attrs: map[string]string{
		"image_type": kind, "image_channel_order": "RGBA", "image_channel_data_type": pixel.channels,
	}}
	if plain, isDepth := strings.CutSuffix(kind, "_depth"); isDepth {
		arg.Attrs["image_type"], arg.Attrs["image_channel_order"], arg.Type.Lanes = plain, "DEPTH", 1
	}
	dims := int(kind[0]-'0') + strings.Count(kind, "_array") // layers are one more
	sides := []string{"image_width", "image_height", "image_depth"}[:dims]
	arg.Attrs["image_height"] = "1"
	side := int(math.Ceil(math.Pow(float64(pixels), 1/float64(len(sides)))))
	pixels = 1
	for _, key := range sides {
		arg.Attrs[key], pixels = strconv.Itoa(side), pixels*side
	}
	words := f.integers
	if pixel.scalar.IsFloat() {
		words = f.floats
	}
	arg.Data = cycle(encode(arg.Type, words), pixels*arg.Type.Size())
	return arg
}
