package reference

import (
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
)

func TestImages(t *testing.T) {
	const (
		floats = "float4 repeat 0 0 0 0 10 11 12 13 20 21 22 23 image_type 2d image_width 3 image_height 2 image_channel_order RGBA image_channel_data_type FLOAT"
		bytes  = "uchar4 repeat 255 51 0 255 image_type 2d image_width 3 image_height 2 image_channel_order BGRA image_channel_data_type UNORM_INT8"
		reds   = "short 1 2 3 4 5 -6 image_type 2d image_width 3 image_height 2 image_channel_order R image_channel_data_type SIGNED_INT16"
		packed = "ushort repeat 0xf800 image_type 2d image_width 3 image_height 2 image_channel_order RGB image_channel_data_type UNORM_SHORT_565"
		start  = "constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST, smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR,\n" +
			"tiled = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST, mirror = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;\n" +
			"kernel void k(global float4 *o, read_write image2d_t w, read_only image2d_t a, sampler_t border) { int i = get_global_id(0);\n"
		fence = "atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);"
	)
	for _, test := range []struct {
		image, body string
		kind        FaultKind
		want        string // the first values of o, or a part of the message
	}{
		{floats, "o[i] = read_imagef(a, (int2)(1 + i, 1));", "", "10 11 12 13 20"},
		{floats, "o[i] = read_imagef(a, border, (int2)(2 + i, 0));", "", "20 21 22 23 0 0 0 0"},
		{floats, "o[i] = read_imagef(a, edge, (float2)(1.99f + i * 9, -5));", "", "10 11 12 13 20"},
		{floats, "o[i] = read_imagef(a, tiled, (float2)(-0.2f, 7.25f));", "", "20 21"},
		{floats, "o[i] = read_imagef(a, mirror, (float2)(-0.2f, 7.25f));", "", "0 0"},
		{floats, "o[i] = read_imagef(a, tiled, (float2)(0, 0.25f));", "", "~0"},
		{floats, "o[i] = read_imagef(a, smooth, (float2)(1.75f, 1));", "", "~12.5 ~13.5"},
		{bytes, "o[i] = read_imagef(a, (int2)(0));", "", "0 ~0.2 1 1"},
		{packed, "o[i] = read_imagef(a, (int2)(0));", "", "1 0 0 1"},
		{reds, "o[i] = convert_float4(read_imagei(a, border, (int2)(2 + i, 1)));", "", "-6 0 0 1 0 0 0 1"},
		{reds, "o[i] = (float4)(get_image_dim(a).x, get_image_height(a), get_image_channel_order(a) == CLK_R, get_image_channel_data_type(a) == CLK_SIGNED_INT16);", "", "3 2 1 1"},
		{reds, "write_imagei(w, (int2)(i), (int4)(70000));" + fence + "o[i] = read_imagei(w, (int2)(i)).x;", "", "32767"},
		{bytes, "write_imagef(w, (int2)(i), (float4)(2, -1, 0.2f, NAN));" + fence + "o[i] = read_imagef(w, (int2)(i));", "", "1 0 ~0.2 0"},
		{bytes, "write_imagef(w, (int2)(i), (float4)(0.5f, 0, 0, 0));" + fence + "o[i] = read_imagef(w, (int2)(i)).yxzw;", "", "0 _ 0 0"},
		{floats, "write_imagef(w, (int2)(i), (float4)(i)); work_group_barrier(CLK_IMAGE_MEM_FENCE); o[i] = read_imagef(w, (int2)(1 - i));", "", "1 1 1 1 0"},
		{floats, "write_imagef(w, (int2)(i), (float4)(i)); barrier(CLK_GLOBAL_MEM_FENCE); o[i] = read_imagef(w, (int2)(1 - i));", Race, "CLK_IMAGE_MEM_FENCE"},
		{floats, "write_imagef(w, (int2)(i), (float4)(i)); o[i] = read_imagef(w, (int2)(i));", Race, "has written"},
		{floats, "write_imagef(w, (int2)(0), (float4)(i));", Race, "writes it"},
		{floats, "write_imagef(w, (int2)(0, 2), (float4)(i));", OutOfBounds, "writes pixel [0 2]"},
		{floats, "o[i] = read_imagef(a, (int2)(-1, 0));", OutOfBounds, "reads pixel [-1 0]"},
		{floats, "o[i] = read_imagef(a, smooth, (int2)(0));", ImageMisuse, "this sampler"},
		{floats, "o[i] = read_imagef(a, edge, (float2)(INFINITY));", ImageMisuse, "Inf"},
		{floats, "o[i] = read_imageui(a, (int2)(0)).x;", ImageMisuse, "channel type"},
		{strings.Replace(floats, "2d", "2d_array", 1), "", BadArgument, "is an image2d_array_t"},
		{strings.Replace(reds, "order R", "order RG", 1), "", BadArgument, "take 24 bytes"},
	} {
		header := "global_size: 2 0 0; local_size: 2 0 0; arg_in: 0 buffer float4[2] repeat 0; arg_in: 1 image " + test.image + "; arg_in: 2 image " + test.image +
			"; arg_in: 3 sampler normalized_coords 0 addressing_mode CLAMP filter_mode NEAREST"
		c := parseCase(t, header, start+test.body+"\n}")
		c.Options = []string{"-cl-std=CL2.0"}
		r := Judge(t.Context(), c, corpus.DefaultTarget(), Options{})
		if test.kind == "" && firstValues(r, test.want) != test.want || test.kind != "" && (r.Fault == nil || r.Fault.Kind != test.kind || !strings.Contains(r.Message, test.want)) {
			t.Errorf("%s\ngot %s %s%s\nwant %s %s", test.body, r.Verdict, r.Message, firstValues(r, test.want), test.kind, test.want)
		}
	}
}

func TestOnlyKernelsWithOneAnswerAreLeftToAVote(t *testing.T) {
	for body, mayDiffer := range map[string]bool{
		"o[(int)native_exp(1.0f)] = 1;":           true,
		"#ifdef __OPTIMIZE__\n#endif":             true,
		"#ifdef __OPTIMIZE__\n#endif\n*o = 1.0L;": true,
		"*o = 1.0L;": false,
	} {
		r := Judge(t.Context(), parseCase(t, "arg_in: 0 buffer float[4] repeat 0", "kernel void k(global float *o) {\n"+body+"\n}"), corpus.DefaultTarget(), Options{})
		if r.Verdict != corpus.Unsupported || r.MayDiffer != mayDiffer {
			t.Errorf("%s\ngot %s, may differ %v: %s", body, r.Verdict, r.MayDiffer, r.Message)
		}
	}
}
