package builtins

import (
	"fmt"
	"strings"
)

// An imageShape is one image type, with its coordinates and the queries that it answers.
type imageShape struct {
	name    string
	lanes   int // of a coordinate
	queries string
	needs   string
}

var imageShapes = []imageShape{
	{"image1d_t", 1, "width", ""},
	{"image1d_buffer_t", 1, "width", ""},
	{"image1d_array_t", 2, "width array_size", ""},
	{"image2d_t", 2, "width height dim", ""},
	{"image2d_array_t", 4, "width height dim array_size", ""},
	{"image3d_t", 4, "width height depth dim", ""},
	{"image2d_depth_t", 2, "width height dim", "cl_khr_depth_images"},
	{"image2d_array_depth_t", 4, "width height dim array_size", "cl_khr_depth_images"},
}

func imageDefinitions() []definition {
	var definitions []definition
	for _, shape := range imageShapes {
		definitions = append(definitions, shape.queryDefinitions()...)
		if shape.needs != "" {
			definitions = append(definitions, shape.accessDefinitions("f", "float")...)
			continue
		}
		for _, pixel := range [][2]string{{"f", "float4"}, {"i", "int4"}, {"ui", "uint4"}, {"h", "half4"}} {
			definitions = append(definitions, shape.accessDefinitions(pixel[0], pixel[1])...)
		}
	}
	return definitions
}

func (s imageShape) define(name, signatures string) definition {
	return definition{names: name, signatures: signatures, class: Image, needs: imageFeature + " " + s.needs}
}

func (s imageShape) queryDefinitions() []definition {
	var definitions []definition
	for query := range strings.FieldsSeq(s.queries + " channel_data_type channel_order") {
		result := "int"
		switch {
		case query == "array_size":
			result = "size_t"
		case query == "dim" && s.name == "image3d_t":
			result = "int4"
		case query == "dim":
			result = "int2"
		}
		definitions = append(definitions, s.define("get_image_"+query, result+"(rwb:"+s.name+")"))
	}
	return definitions
}

func (s imageShape) accessDefinitions(suffix, pixel string) []definition {
	spell := func(signatures string) string { return fmt.Sprintf(signatures, pixel, s.name, laneSuffix(s.lanes)) }
	write := s.define("write_image"+suffix, spell("void(wb:%[2]s,int%[3]s,%[1]s)"))
	if s.name == "image3d_t" {
		write.needs += " cl_khr_3d_image_writes"
	}
	if suffix == "h" {
		write.needs += " cl_khr_fp16"
	}
	definitions := []definition{write, s.define("read_image"+suffix, spell("%[1]s(rb:%[2]s,int%[3]s)")).from(120)}
	if s.name != "image1d_buffer_t" {
		definitions = append(definitions, s.define("read_image"+suffix, spell("%[1]s(r:%[2]s,sampler_t,int%[3]s);%[1]s(r:%[2]s,sampler_t,float%[3]s)")))
	}
	return definitions
}
