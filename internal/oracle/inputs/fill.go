package inputs

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

const (
	guessElements = 16
	imageSide     = 16
)

// A filling is one way to pick inputs. Values are small, because they often
// serve as sizes and indices, and fractions are exact in every float type.
type filling struct {
	// scalar is the value of an integer passed by value; "" for the launch's width.
	scalar           string
	integers, floats []string
}

var fillings = []filling{
	{integers: []string{"3", "1", "4", "0", "5", "7", "2", "6"}, floats: []string{"1.5", "0.25", "2", "0.75"}},
	{scalar: "1", integers: []string{"1"}, floats: []string{"1"}},
	{scalar: "0", integers: []string{"0"}, floats: []string{"0"}},
}

func (f filling) arg(param reference.Param, launch corpus.Launch) corpus.Arg {
	arg := corpus.Arg{Kind: param.Kind, Type: param.Elem}
	switch param.Kind {
	case corpus.Value:
		arg.Data = cycle(f.pattern(param, launch), param.Size)
	case corpus.Local:
		arg.Size = param.Size * launch.Local[0] * launch.Local[1] * launch.Local[2]
	case corpus.Sampler:
		arg.Attrs = map[string]string{"normalized_coords": "0", "addressing_mode": "CLAMP_TO_EDGE", "filter_mode": "NEAREST"}
	case corpus.Image:
		arg.Type = corpus.Type{Scalar: corpus.Float, Lanes: 4}
		arg.Data = cycle(encode(arg.Type, f.floats), imageSide*imageSide*arg.Type.Size())
		side := strconv.Itoa(imageSide)
		arg.Attrs = map[string]string{
			"image_type": "2d", "image_width": side, "image_height": side,
			"image_channel_order": "RGBA", "image_channel_data_type": "FLOAT",
		}
	default:
		elements := max(1, min(guessElements, maxGuessBuffer/param.Size))
		arg.Data = cycle(f.pattern(param, launch), elements*param.Size)
	}
	return arg
}

func (f filling) pattern(param reference.Param, launch corpus.Launch) []byte {
	switch {
	case param.Size != param.Elem.Size():
		// A struct is a run of bytes. Small 32-bit words are harmless in most fields.
		return encode(corpus.Type{Scalar: corpus.UInt, Lanes: 1}, f.integers)
	case param.Elem.Scalar.IsFloat():
		return encode(param.Elem, f.floats)
	case param.Kind != corpus.Value:
		return encode(param.Elem, f.integers)
	case f.scalar != "":
		return encode(param.Elem, []string{f.scalar})
	case param.Elem.Scalar.Size() < 4:
		return encode(param.Elem, []string{strconv.Itoa(min(launch.Global[0], 127))})
	}
	return encode(param.Elem, []string{strconv.Itoa(launch.Global[0])})
}

// encode repeats words to whole elements of t.
func encode(t corpus.Type, words []string) []byte {
	all := words
	for len(all)%t.Lanes != 0 {
		all = append(all[:len(all):len(all)], words...)
	}
	data, err := t.Encode(all)
	if err != nil {
		panic(fmt.Sprintf("launch: %v do not fit %s: %v", words, t, err))
	}
	return data
}

func describeArg(index int, arg corpus.Arg) string {
	switch arg.Kind {
	case corpus.Local:
		return fmt.Sprintf("--arg %d=local:%d", index, arg.Size)
	case corpus.Image:
		return fmt.Sprintf("(%d: a %dx%d float image)", index, imageSide, imageSide)
	case corpus.Sampler:
		return fmt.Sprintf("(%d: a nearest-pixel sampler)", index)
	}
	size := arg.Type.Size()
	period := size
	for !bytes.HasPrefix(arg.Data, arg.Data[period:]) {
		period += size
	}
	text := fmt.Sprintf("--arg %d=%s", index, strings.Join(arg.Type.Format(arg.Data[:period]), ","))
	if period < len(arg.Data) {
		text += fmt.Sprintf("*%d", len(arg.Data)/size)
	}
	return text
}
