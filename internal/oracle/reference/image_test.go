package reference

import (
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
)

func TestOnlyKernelsWithOneAnswerAreLeftToAVote(t *testing.T) {
	const (
		image  = " image float4 repeat 0 image_type 2d image_width 4 image_height 2 image_channel_order RGBA image_channel_data_type FLOAT; "
		header = "global_size: 4 0 0; local_size: 4 0 0; arg_in: 0" + image + "arg_in: 1" + image +
			"arg_in: 2 sampler normalized_coords 0 addressing_mode CLAMP filter_mode NEAREST; arg_in: 3 buffer float4[4] repeat 0"
		start = "constant sampler_t bare = CLK_ADDRESS_NONE, smooth = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;\n" +
			"kernel void k(read_only image2d_t a, write_only image2d_t b, sampler_t s, global float4 *o) { int i = get_global_id(0);\n"
		vote, open = "vote", "open"
	)
	for body, want := range map[string][2]string{
		"o[i] = read_imagef(a, s, (int2)(i + 9, 0));":                          {vote, "does not model images"},
		"o[i] = read_imagef(a, smooth, (float2)(i));":                          {vote, "does not model images"},
		"write_imagef(b, (int2)(i, 1), read_imagef(a, bare, (int2)(i, 1)));":   {vote, "does not model images"},
		"o[i] = 1 / (get_image_dim(a).x - 3) + 1 / (get_image_height(b) - 1);": {vote, "does not model images"},
		"o[i] = 1 / (get_image_width(a) - 4);":                                 {"undefined", "zero"},
		"o[0] = i;":                                                            {"undefined", "race"},
		"o[0] += read_imagef(a, s, (int2)(i));":                                {open, "every pixel read as ones"},
		"o[i] = read_imagef(a, bare, (int2)(i));":                              {open, "outside the image"},
		"o[i] = read_imagef(a, (int2)(-1));":                                   {open, "outside the image"},
		"o[i] = read_imagef(a, smooth, (int2)(0));":                            {open, "this sampler"},
		"o[i] = read_imageui(a, s, (int2)(0)).x;":                              {open, "channel type"},
		"write_imagef(b, (int2)(i), o[i]);":                                    {open, "outside the image"},
		"write_imagef(b, (int2)(0), o[i]);":                                    {open, "several work-items"},
		"o[i] = (int)(native_exp(read_imagef(a, s, (int2)(0)).x) * 1e7f);":     {open, "inexact"},
		"#ifdef __OPTIMIZE__\n#endif":                                          {open, "differs between compilers"},
		"#ifdef __OPTIMIZE__\n#endif\no[i] = 1.0L;":                            {open, "long double"},
		"o[i] = 1.0L;": {vote, "long double"},
	} {
		r := Judge(t.Context(), parseCase(t, header, start+body+"\n}"), corpus.DefaultTarget(), Options{})
		got := string(r.Verdict)
		if r.Verdict == corpus.Unsupported {
			got = map[bool]string{false: vote, true: open}[r.MayDiffer]
		}
		if got != want[0] || !strings.Contains(r.Message, want[1]) {
			t.Errorf("%s\ngot %s: %s\nwant %s", body, got, r.Message, want)
		}
	}
}
