package reference_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/interp"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// An imageShape is a type of image, with the size of the one that is tried.
type imageShape struct {
	kind, suffix string // of the argument, and of its type
	size         []int
}

var imageShapes = []imageShape{
	{"1d", "", []int{24}}, {"1d_buffer", "", []int{24}}, {"1d_array", "", []int{8, 3}}, {"2d", "", []int{6, 4}},
	{"2d_array", "", []int{4, 3, 2}}, {"3d", "", []int{4, 3, 2}}, {"2d", "_depth", []int{6, 4}}, {"2d_array", "_depth", []int{4, 3, 2}},
}

const pixels = 24

// imageColours has the functions' suffixes, with their lanes and the channel types that they serve.
var imageColours = []struct {
	suffix   string
	kind     types.Kind
	channels string
}{
	{"f", types.Float, "FLOAT UNORM_INT8 HALF_FLOAT UNORM_INT16 SNORM_INT8 SNORM_INT16"},
	{"h", types.Half, "HALF_FLOAT UNORM_INT8 UNORM_INT16 SNORM_INT8 SNORM_INT16"},
	{"i", types.Int, "SIGNED_INT8 SIGNED_INT16 SIGNED_INT32"},
	{"ui", types.UInt, "UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32"},
}

// source is a kernel that calls every function of one shape and colour.
func (s imageShape) source(suffix string, k types.Kind) string {
	colour, lanes := types.Vec(k, 4).String(), []string{"", "2", "4"}[len(s.size)-1]
	if s.suffix != "" {
		colour = "float"
	}
	own, stride := []string{"0", "0", "0", "0"}, 1
	for d, n := range s.size {
		own[d], stride = fmt.Sprintf("i / %d %% %d", stride, n), stride*n
	}
	own = own[:[]int{1, 2, 4}[len(s.size)-1]]
	body := "int i = get_global_id(0); $I own = ($I)(" + strings.Join(own, ", ") + "); $F at = *(global $F *)&where[i];\n" +
		"out[3 * i] = read_image$S(a, own); write_image$S(b, own, in[i]);\n" +
		"facts[i] = (int8)(get_image_width(a), get_image_channel_order(a), get_image_channel_data_type(b), 0, 0, 0, 0, 0);\n"
	if s.kind != "1d_buffer" {
		body += "out[3 * i + 1] = read_image$S(a, s, at); if (whole) out[3 * i + 2] = read_image$S(a, s, convert_$I(at));\n"
	}
	for _, query := range [][2]string{{"2d", "s3 = get_image_height(a)"}, {"2d", "s45 = get_image_dim(b)"}, {"3d", "hi = get_image_dim(b)"}, {"3d", "s3 = get_image_depth(a)"}, {"array", "s6 = get_image_array_size(a)"}} {
		if strings.Contains(s.kind, query[0]) {
			body += "facts[i]." + query[1] + ";\n"
		}
	}
	head := "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" +
		"kernel void k(read_only $T a, write_only $T b, sampler_t s, int whole, global float4 *where, global $C *in, global $C *out, global int8 *facts) {\n"
	return strings.NewReplacer("$T", "image"+s.kind+s.suffix+"_t", "$C", colour, "$I", "int"+lanes, "$F", "float"+lanes, "$S", suffix).Replace(head + body + "}\n")
}

// numbers makes the bytes of n scalars.
func numbers(k types.Kind, n int, draw func(i int) float64) (data []byte) {
	for i := range n {
		l := builtins.Int(k, uint64(int64(draw(i))))
		if k.IsFloat() {
			l = builtins.Float(k, draw(i))
		}
		data = append(data, binary.LittleEndian.AppendUint64(nil, l.Bits)[:k.Bits()/8]...)
	}
	return data
}

func buffer(k types.Kind, data []byte) corpus.Arg {
	return corpus.Arg{Kind: corpus.Buffer, Type: corpus.Type{Scalar: corpus.Scalar(k.String()), Lanes: 1}, Data: data}
}

// anyOf draws the lanes of a colour or a pixel.
func anyOf(k types.Kind, r *rand.Rand) func(int) float64 {
	return func(int) float64 {
		if k.IsFloat() {
			return 2.5*r.Float64() - 1.25
		}
		return float64(int32(r.Uint32()) >> r.IntN(32))
	}
}

func (s imageShape) image(order, channel string, r *rand.Rand) corpus.Arg {
	format := interp.Image{Size: [3]int{pixels, 1, 1}, Order: interp.ChannelOrders[order], Type: interp.ChannelTypes[channel]}
	k := format.Type.Kind
	a := buffer(k, numbers(k, format.Bytes()*8/k.Bits(), anyOf(k, r)))
	a.Kind, a.Attrs = corpus.Image, map[string]string{"image_type": s.kind, "image_channel_order": order, "image_channel_data_type": channel}
	for d, n := range s.size {
		a.Attrs[[]string{"image_width", "image_height", "image_depth"}[d]] = strconv.Itoa(n)
	}
	return a
}

// samplers lists those that are defined for lanes of kind k.
func samplers(k types.Kind) (list []map[string]string) {
	for _, addressing := range []string{"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"} {
		for _, normalised := range []string{"0", "1"} {
			for _, filter := range []string{"NEAREST", "LINEAR"} {
				if (normalised == "1" || !strings.Contains(addressing, "REPEAT")) && (k.IsFloat() || filter == "NEAREST") {
					list = append(list, map[string]string{"addressing_mode": addressing, "normalized_coords": normalised, "filter_mode": filter})
				}
			}
		}
	}
	return list
}

func (s imageShape) test(k types.Kind, order, channel string, sampler map[string]string, r *rand.Rand) corpus.Test {
	where := numbers(types.Float, 4*pixels, func(i int) float64 {
		d := min(i%4, len(s.size)-1)
		v := 3*r.Float64() - 1
		if sampler["addressing_mode"] == "NONE" {
			v = 0.3 + 0.4*r.Float64()
		}
		if layer := strings.HasSuffix(s.kind, "array") && d == len(s.size)-1; layer || sampler["normalized_coords"] == "0" {
			v *= float64(s.size[d])
		}
		return v
	})
	whole := buffer(types.Int, make([]byte, 4))
	if whole.Kind = corpus.Value; sampler["normalized_coords"] == "0" && sampler["filter_mode"] == "NEAREST" {
		whole.Data[0] = 1
	}
	return corpus.Test{
		Name: fmt.Sprint(order, " ", channel, " ", slices.Sorted(maps.Values(sampler))), Kernel: "k",
		Launch: corpus.Launch{Dims: 1, Global: [3]int{pixels, 1, 1}, Local: [3]int{pixels, 1, 1}},
		Args: []corpus.Arg{
			s.image(order, channel, r), s.image(order, channel, r), {Kind: corpus.Sampler, Attrs: sampler}, whole, buffer(types.Float, where),
			buffer(k, numbers(k, 4*pixels, anyOf(k, r))), buffer(k, make([]byte, 12*pixels*k.Bits()/8)), buffer(types.Int, make([]byte, 32*pixels)),
		},
	}
}

// intelHas reports whether Intel's CPU runtime takes a format.
func intelHas(order, channel string) bool {
	switch order {
	case "DEPTH":
		return channel == "FLOAT" || channel == "UNORM_INT16"
	case "BGRA":
		return channel == "UNORM_INT8"
	case "A", "INTENSITY", "LUMINANCE":
		return strings.HasPrefix(channel, "UNORM") || strings.HasSuffix(channel, "FLOAT")
	}
	return true
}

func TestImageFunctionsAgreeWithIntel(t *testing.T) {
	device, r, compared := openIntel(t), rand.New(rand.NewPCG(1, 2)), 0
	for i, shape := range imageShapes {
		orders := strings.Fields("RGBA R RG BGRA A INTENSITY LUMINANCE")
		if shape.suffix != "" {
			orders = []string{"DEPTH"}
		}
		for j, colour := range imageColours {
			if shape.suffix != "" && j > 0 || !*thorough && j > 0 && j != 1+i%3 {
				continue
			}
			c := &corpus.Case{Source: shape.source(colour.suffix, colour.kind), Options: []string{"-cl-std=CL3.0"}}
			for _, order := range orders {
				for channel := range strings.FieldsSeq(colour.channels) {
					for _, sampler := range samplers(colour.kind) {
						if intelHas(order, channel) && (*thorough || r.IntN(8) == 0) {
							c.Tests = append(c.Tests, shape.test(colour.kind, order, channel, sampler, r))
						}
					}
				}
			}
			for n, wrong := range disagreements(t, device, c) {
				name := colour.suffix + " " + shape.kind + shape.suffix + " " + c.Tests[n].Name
				if compared++; wrong != nil {
					t.Errorf("%s: %v, and %d more", name, wrong[0], len(wrong)-1)
				}
			}
		}
	}
	t.Logf("%d launches were compared", compared)
}

// The blocks lie within the images. Beyond the edge, Intel's runtime goes on into the next row, against its own extension's text.
func TestImageBlocksAgreeWithIntel(t *testing.T) {
	device, r := openIntel(t), rand.New(rand.NewPCG(1, 2))
	shape, dialect := imageShape{kind: "2d", size: []int{24, 17}}, builtins.Dialect{Version: 300, Has: device.Info().Target.Has}
	c := &corpus.Case{Options: []string{"-cl-std=CL3.0"}}
	for _, name := range builtins.Names() {
		for _, o := range builtins.Overloads(name, dialect) {
			if o.Class != builtins.SubGroupBlock || !o.Params[0].IsImage() || o.Result.Kind == types.Void {
				continue
			}
			kernel := "k" + strconv.Itoa(len(c.Tests))
			c.Source += fmt.Sprintf("__attribute__((intel_reqd_sub_group_size(8))) kernel void %s(read_only image2d_t a, write_only image2d_t b, global %v *out) {\n"+
				"%s(b, (int2)(4, 0), out[get_local_id(0)] = %s(a, (int2)(8, 1)));\n}\n", kernel, o.Result, strings.Replace(name, "read", "write", 1), name)
			images := []corpus.Arg{shape.image("R", "UNSIGNED_INT32", r), shape.image("R", "UNSIGNED_INT32", r)}
			for i := range images {
				images[i].Data = numbers(types.UInt, 24*17, anyOf(types.UInt, r))
			}
			c.Tests = append(c.Tests, corpus.Test{
				Name: name, Kernel: kernel, Launch: corpus.Launch{Dims: 1, Global: [3]int{8, 1, 1}, Local: [3]int{8, 1, 1}},
				Args: append(images, buffer(types.UChar, make([]byte, 8*o.Result.Size()))),
			})
		}
	}
	for n, wrong := range disagreements(t, device, c) {
		if wrong != nil {
			t.Errorf("%s: %v, and %d more", c.Tests[n].Name, wrong[0], len(wrong)-1)
		}
	}
}
