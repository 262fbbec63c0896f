package corpus

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

const sample = `// A licence.
/*!
[config]
build_options: -cl-std=CL1.2 -D"NAME=a b"  # a comment
kernel_name: k
dimensions: 2
global_size: 4 2 0
# clfuzz: seed 7
[test]
name: first
local_size: NULL
arg_in: 0 buffer int3[2] 1 2 3 \  # a continuation
                         010 0x10 -1
arg_in: 2 long16 NULL
# clfuzz: arg_in 2 local 4096
arg_out: 1 buffer float[4] repeat 0.5 tolerance 2 ulp
!*/
kernel void k(global int3 *a, global float *b, local int *c) {}
`

func mustParse(t testing.TB, text string) *Case {
	t.Helper()
	c, err := Parse("k.cl", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func encode(t testing.TB, typeName, values string) (Type, []byte) {
	t.Helper()
	typ, _ := ParseType(typeName)
	data, err := typ.Encode(strings.Fields(values))
	if err != nil {
		t.Fatal(err)
	}
	return typ, data
}

func TestParse(t *testing.T) {
	int3, ints := encode(t, "int3", "1 2 3 8 16 -1")
	float, halves := encode(t, "float", "0.5 0.5 0.5 0.5")
	want := &Case{
		Path: "k.cl", Source: sample, Options: []string{"-cl-std=CL1.2", "-DNAME=a b"}, Notes: map[string]string{"seed": "7"},
		Tests: []Test{{
			Name: "first", Kernel: "k", Launch: Launch{Dims: 2, Global: [3]int{4, 2, 1}},
			Args: []Arg{{Kind: Buffer, Type: int3, Data: ints}, {Kind: Buffer, Type: float, Data: make([]byte, 16), Unset: true}, {Kind: Local, Type: Type{UChar, 1}, Size: 4096}},
			Want: []Output{{Arg: 1, Type: float, Data: halves, Tolerance: Tolerance{2, true}}},
		}},
	}
	if got := mustParse(t, sample); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", *got, *want)
	}
	if body := want.Body(); body != "// A licence.\nkernel void k(global int3 *a, global float *b, local int *c) {}\n" {
		t.Errorf("body %q", body)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + sample, "UTF-16": utf16, "CR": strings.ReplaceAll(sample, "\n", "\r"), "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"),
		"Latin-1": "// caf\xe9\n" + sample, "Doxygen": "/*! \\brief Adds. */\n" + sample,
	} {
		if got := mustParse(t, text); !reflect.DeepEqual(got.Tests, mustParse(t, sample).Tests) || !strings.Contains(got.Body(), "kernel void") {
			t.Errorf("%s: %+v", name, *got)
		}
	}
	if c := mustParse(t, "/*! \\file */\nkernel void k() {}"); c.Tests != nil || c.Body() != c.Source {
		t.Errorf("a Doxygen comment passed for a header: %+v", *c)
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for lines, want := range map[string]string{
		"kernel_namx: k":                  "k.cl:3: kernel_namx: unknown key",
		"some words":                      "k.cl:3: \"some words\" is neither",
		"[tests]":                         "k.cl:3: unknown section",
		"[config]":                        "k.cl:3: there must be one",
		"kernel_name: \x00":               "is not one name",
		"require_device_extensions: a /*": "is not an extension's name",
		"dimensions: 4":                   "k.cl:3: dimensions: \"4\" is not a number from 1 to 3",
		"build_options: -D'x":             "k.cl:3: build_options",
		"device_regex: (":                 "k.cl:3: device_regex",
		"arg_in: 0 int 1":                 "k.cl:3: arg_in: belongs in a [test]",
		"program_source_file: a.cl":       "only in a file on disk",
		"!*/ /*!\n[config]":               "k.cl:3: a second header",
		"*/":                              "k.cl:1: the header does not end",
		"dimensions: 2\nglobal_size: 1 0 0\n[test]":    "k.cl:5: the test has 2 dimensions",
		"[test]\narg_in: 0 buffer int[3] 1 \\\n2":      "k.cl:4: arg_in: int[3] needs 3 values, but has 2",
		"[test]\narg_in: 0 \\\nint 1\narg_in: 0 int 1": "k.cl:6: arg_in: argument 0 was already given on line 4",
		"[test]\narg_in: 0 int5 1":                     "\"int5\" is not a scalar or vector type",
		"[test]\narg_in: 0 int 1.5":                    "\"1.5\" is not an integer",
		"[test]\narg_in: 9999999 int 1":                "from 0 to 1023",
		"[test]\narg_out: 0 int 1":                     "an output must be a buffer",
		"[test]\narg_in: 0 sampler filter_mode LINEAR": "normalized_coords is missing",

		"[test]\narg_in: 0 sampler filter_mode CUBIC":                             "not one of NEAREST LINEAR",
		"[test]\narg_in: 0 buffer long16[99999999999] repeat 0":                   "limit of 256 MiB",
		"[test]\narg_in: 0 buffer int[1] 1\narg_out: 0 buffer int[2] 1 2":         "k.cl:5: arg_out: argument 0 differs",
		"[test]\narg_out: 0 buffer long16[1100000] repeat 0":                      "limit of 256 MiB",
		"[test]\narg_out: 0 buffer float[1] 1 tolerance -1":                       "tolerance \"-1\"",
		"[test]\narg_in: 0 buffer int[9223372036854775807] repeat 0 tolerance 1 ": "limit of 256 MiB",
	} {
		if _, err := Parse("k.cl", []byte("/*!\n[config]\n"+lines+"\n!*/\n")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", lines, err, want)
		}
	}
}

func TestLoadStaysWithinItsLimits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.program_test")
	if err := os.WriteFile(path, []byte("[config]\nprogram_source_file: ../secret\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "outside") {
		t.Errorf("a source outside the directory: %v", err)
	}
	if _, err := Load("/dev/zero"); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("an endless file: %v", err)
	}
}

func TestMarshalIsCompact(t *testing.T) {
	c := mustParse(t, sample)
	c.Options = nil
	c.Tests[0].Args[1] = Arg{Kind: Buffer, Type: Type{Float, 1}, Data: make([]byte, 4000)}
	_, data := encode(t, "float", strings.Repeat("1 nan ", 500))
	c.Tests[0].Want = []Output{{Arg: 1, Type: Type{Float, 1}, Data: data, Ranges: map[int]Range{0: {Scalar: Float, Lo: 1, Hi: 1 + 3.0/(1<<23)}}}}
	const want = `/*!
[config]
build_options: -cl-std=CL1.2
kernel_name: k
dimensions: 2
global_size: 4 2 0
local_size: NULL
# clfuzz: seed 7
[test]
name: first
arg_in: 0 buffer int3[2] 1 2 3 8 16 -1
arg_in: 1 buffer float[1000] repeat 0
arg_in: 2 ulong16 NULL
# clfuzz: arg_in 2 local 4096
arg_out: 1 buffer float[1000] repeat 1 nan tolerance 3 ulp
!*/
`
	if got := string(c.Marshal()); got != want+c.Body() {
		t.Errorf("got\n%s", got)
	}
}

var scalars = []Scalar{Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double}

func drawArg(t *rapid.T) Arg {
	a := Arg{Kind: rapid.SampledFrom([]ArgKind{Value, Buffer, Local, Null}).Draw(t, "kind")}
	a.Type = Type{rapid.SampledFrom(scalars).Draw(t, "scalar"), rapid.SampledFrom([]int{1, 2, 3, 16}).Draw(t, "lanes")}
	size := a.Type.Size() * rapid.IntRange(1, 5).Draw(t, "count")
	if a.Kind == Local || a.Kind == Null {
		a.Size = size
	} else {
		a.Data = rapid.SliceOfN(rapid.SampledFrom([]byte{0, 0, 1, 0x7f, 0x80, 0xc0, 0xff}), size, size).Draw(t, "data")
	}
	return a
}

func TestAnyCaseSurvivesItsFile(t *testing.T) {
	awkward := rapid.StringOf(rapid.RuneFrom([]rune("a */!#\\\"'\n?é")))
	rapid.Check(t, func(t *rapid.T) {
		c := &Case{
			Source: "// \xff\nkernel void k() {}", Options: []string{DefaultStd, "-DX=" + awkward.Draw(t, "macro")},
			Notes: map[string]string{"note": awkward.Draw(t, "note")},
		}
		for range rapid.IntRange(0, 3).Draw(t, "tests") {
			launch := Launch{Dims: rapid.IntRange(1, 3).Draw(t, "dims"), Global: [3]int{4, 4, 4}, Offset: [3]int{rapid.IntRange(0, 1).Draw(t, "offset")}}
			c.Tests = append(c.Tests, Test{Name: awkward.Draw(t, "name"), Kernel: rapid.SampledFrom([]string{"k", "j", ""}).Draw(t, "kernel"), Launch: launch, Args: rapid.SliceOfN(rapid.Custom(drawArg), 0, 4).Draw(t, "args")})
		}
		text, err := json.Marshal(c)
		var back Case
		if err == nil {
			err = json.Unmarshal(text, &back)
		}
		if err != nil || back.Hash() != c.Hash() || !reflect.DeepEqual(back.Notes, c.Notes) {
			t.Fatalf("%v\n%s\nbecame\n%s", err, c.Marshal(), back.Marshal())
		}
	})
}

func TestEveryHalfAndEdgeValueIsSpeltExactly(t *testing.T) {
	check := func(s Scalar, bits uint64) {
		if back, err := s.parse(s.format(bits)); err != nil || back != bits {
			t.Errorf("%s %#x is spelt %s, which gives %#x, %v", s, bits, s.format(bits), back, err)
		}
	}
	for bits := range uint64(1 << 16) {
		check(Half, bits)
	}
	// The last is a float whose shortest spelling rounds the other way through a double.
	for _, bits := range []uint64{0, 1, 1 << 31, 0x7f7fffff, 0xff800000, 0x7f800001, 0x15ae43fd} {
		check(Float, bits)
	}
	check(Double, math.Float64bits(0.1))
	for word, want := range map[string]uint64{"65519": 0x7bff, "65520": 0x7c00, "2049": 0x6800, "2051": 0x6802, "1e-9": 0, "0x1.8": 0x3e00, "1.0f": 0x3c00} {
		if got, _ := Half.parse(word); got != want {
			t.Errorf("half %s is %#x, want %#x", word, got, want)
		}
	}
	if _, err := (Type{UChar, 1}).Encode([]string{"256"}); err == nil {
		t.Error("256 fitted in a uchar")
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte("/*![config]\n# clfuzz: \"\n# clfuzz: \xff a\n!*/"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Parse("", data)
		if err != nil {
			return
		}
		if back, err := Parse("", c.Marshal()); err != nil || back.Hash() != c.Hash() || !reflect.DeepEqual(back.Notes, c.Notes) {
			t.Fatalf("%v\n%s", err, c.Marshal())
		}
	})
}

func TestHeadersAsPeopleWriteThem(t *testing.T) {
	const body = "kernel void k(global int *o) {}\n"
	for _, header := range []string{
		"/*!\n[Config]\nKernel_Name: k\n[TEST]\narg_out: 0 buffer int[1] 2\n!*/\n",
		"/*!\n * [config]\n * kernel_name: k\n *\n * [test]\n * arg_out: 0 buffer \\\n * int[1] 2\n !*/\n",
		"/**\n * [config]\n * kernel_name: k\n * [test]\n * arg_out: 0 buffer int[1] 2\n */\n",
		"/*\n[config]\nkernel_name: k\n[test]\narg_out: 0 buffer int[1] 2\n*/\n",
	} {
		const banner = "//****\n/**/ /* [test] */\n"
		c, err := Parse("k.cl", []byte(banner+header+body))
		if err != nil || len(c.Tests) != 1 || c.Tests[0].Kernel != "k" || c.Tests[0].Want[0].Data[0] != 2 || c.Body() != banner+body {
			t.Errorf("%q gives %+v, %v", header, c, err)
		}
	}
	if _, err := Parse("k.cl", []byte("\n// [config]\n// kernel_name: k\n"+body)); err == nil || !strings.Contains(err.Error(), "k.cl:2: a header must") {
		t.Errorf("a header in // comments gives %v", err)
	}
}

func TestRequiredFeatures(t *testing.T) {
	const line = "require_device_features: __opencl_c_fp64 __opencl_c_pipes\n"
	c, err := Parse("k.cl", []byte("/*!\n[config]\n"+line+"!*/"))
	if err != nil {
		t.Fatal(err)
	}
	if err := c.Requires.Admits(DefaultTarget(), "", ""); err == nil || !strings.Contains(err.Error(), "__opencl_c_pipes") {
		t.Errorf("a device without pipes gives %v", err)
	}
	if saved := string(c.Marshal()); !strings.Contains(saved, line) {
		t.Errorf("saved as %s", saved)
	}
}
