package syntax

import (
	"math"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A Standard is a constant that OpenCL C predefines. Where the specification
// leaves its value open, it has Clang's.
type Standard struct {
	Kind  types.Kind
	Bits  uint64 // as Lane.Bits
	Since int    // the first version that has it
	Needs string // an extension, or ""
}

const nanBits = 0x7fffffff

// StandardConstant returns the constant that a literal's text names, if it names one.
func StandardConstant(name string) (Standard, bool) {
	s, ok := standards[name]
	return s, ok
}

// Predefined returns the literal for a standard constant, or nil if there is none.
func Predefined(name string) *Literal {
	s, ok := standards[name]
	switch {
	case !ok:
		return nil
	case s.Kind.IsFloat():
		return &Literal{Kind: FloatLit, Text: name}
	default:
		return &Literal{Kind: IntLit, Text: name}
	}
}

var standardInts = []struct {
	since int
	kind  types.Kind
	needs string
	list  string
}{
	{0, types.Int, "", `CHAR_BIT=8 CHAR_MAX=127 CHAR_MIN=-128 SCHAR_MAX=127 SCHAR_MIN=-128 UCHAR_MAX=255
		SHRT_MAX=32767 SHRT_MIN=-32768 USHRT_MAX=65535 INT_MAX=2147483647 INT_MIN=-2147483648
		FLT_DIG=6 FLT_MANT_DIG=24 FLT_MAX_10_EXP=38 FLT_MAX_EXP=128 FLT_MIN_10_EXP=-37 FLT_MIN_EXP=-125 FLT_RADIX=2
		FP_ILOGB0=-2147483648 FP_ILOGBNAN=2147483647 CLK_LOCAL_MEM_FENCE=1 CLK_GLOBAL_MEM_FENCE=2
		CLK_ADDRESS_NONE=0 CLK_ADDRESS_CLAMP_TO_EDGE=2 CLK_ADDRESS_CLAMP=4 CLK_ADDRESS_REPEAT=6
		CLK_ADDRESS_MIRRORED_REPEAT=8 CLK_NORMALIZED_COORDS_FALSE=0 CLK_NORMALIZED_COORDS_TRUE=1
		CLK_FILTER_NEAREST=0x10 CLK_FILTER_LINEAR=0x20
		CLK_SNORM_INT8=0x10d0 CLK_SNORM_INT16=0x10d1 CLK_UNORM_INT8=0x10d2 CLK_UNORM_INT16=0x10d3
		CLK_UNORM_SHORT_565=0x10d4 CLK_UNORM_SHORT_555=0x10d5 CLK_UNORM_INT_101010=0x10d6 CLK_SIGNED_INT8=0x10d7
		CLK_SIGNED_INT16=0x10d8 CLK_SIGNED_INT32=0x10d9 CLK_UNSIGNED_INT8=0x10da CLK_UNSIGNED_INT16=0x10db
		CLK_UNSIGNED_INT32=0x10dc CLK_HALF_FLOAT=0x10dd CLK_FLOAT=0x10de CLK_UNORM_INT24=0x10df
		CLK_R=0x10b0 CLK_A=0x10b1 CLK_RG=0x10b2 CLK_RA=0x10b3 CLK_RGB=0x10b4 CLK_RGBA=0x10b5 CLK_BGRA=0x10b6
		CLK_ARGB=0x10b7 CLK_INTENSITY=0x10b8 CLK_LUMINANCE=0x10b9 CLK_Rx=0x10ba CLK_RGx=0x10bb CLK_RGBx=0x10bc
		CLK_DEPTH=0x10bd CLK_DEPTH_STENCIL=0x10be`},
	{0, types.UInt, "", `UINT_MAX=0xffffffff`},
	{0, types.Long, "", `LONG_MAX=0x7fffffffffffffff LONG_MIN=-0x8000000000000000`},
	{0, types.ULong, "", `ULONG_MAX=-1`},
	{0, types.Int, "cl_khr_fp64", `DBL_DIG=15 DBL_MANT_DIG=53 DBL_MAX_10_EXP=308 DBL_MAX_EXP=1024
		DBL_MIN_10_EXP=-307 DBL_MIN_EXP=-1021 DBL_RADIX=2`},
	{0, types.Int, "cl_khr_fp16", `HALF_DIG=3 HALF_MANT_DIG=11 HALF_MAX_10_EXP=4 HALF_MAX_EXP=16
		HALF_MIN_10_EXP=-4 HALF_MIN_EXP=-13 HALF_RADIX=2`},
	{200, types.Int, "", `CLK_IMAGE_MEM_FENCE=4 ATOMIC_FLAG_INIT=0
		memory_order_relaxed=0 memory_order_acquire=2 memory_order_release=3 memory_order_acq_rel=4
		memory_order_seq_cst=5 memory_scope_work_item=0 memory_scope_work_group=1 memory_scope_device=2
		memory_scope_all_svm_devices=3 memory_scope_all_devices=3 memory_scope_sub_group=4`},
}

var standards = func() map[string]Standard {
	m := map[string]Standard{"NAN": {Kind: types.Float, Bits: nanBits}}
	for _, group := range standardInts {
		for item := range strings.FieldsSeq(group.list) {
			name, text, _ := strings.Cut(item, "=")
			v, _ := strconv.ParseInt(text, 0, 64)
			m[name] = Standard{group.kind, uint64(v), group.since, group.needs}
		}
	}
	single := func(name string, v float64) {
		m[name] = Standard{Kind: types.Float, Bits: uint64(math.Float32bits(float32(v)))}
	}
	double := func(name string, v float64) {
		m[name] = Standard{Kind: types.Double, Bits: math.Float64bits(v), Needs: "cl_khr_fp64"}
	}
	for name, v := range map[string]float64{
		"M_E": math.E, "M_LOG2E": math.Log2E, "M_LOG10E": math.Log10E, "M_LN2": math.Ln2, "M_LN10": math.Ln10,
		"M_PI": math.Pi, "M_PI_2": math.Pi / 2, "M_PI_4": math.Pi / 4, "M_1_PI": 1 / math.Pi, "M_2_PI": 2 / math.Pi,
		"M_2_SQRTPI": 2 / math.SqrtPi, "M_SQRT2": math.Sqrt2, "M_SQRT1_2": 1 / math.Sqrt2,
	} {
		double(name, v)
		single(name+"_F", v)
	}
	for name, v := range map[string]float64{
		"FLT_MAX": math.MaxFloat32, "MAXFLOAT": math.MaxFloat32, "FLT_MIN": 0x1p-126, "FLT_EPSILON": 0x1p-23,
		"INFINITY": math.Inf(1), "HUGE_VALF": math.Inf(1),
	} {
		single(name, v)
	}
	for name, v := range map[string]float64{
		"DBL_MAX": math.MaxFloat64, "DBL_MIN": 0x1p-1022, "DBL_EPSILON": 0x1p-52, "HUGE_VAL": math.Inf(1),
	} {
		double(name, v)
	}
	for name, bits := range map[string]uint64{"HALF_MAX": 0x7bff, "HALF_MIN": 0x0400, "HALF_EPSILON": 0x1400} {
		m[name] = Standard{Kind: types.Half, Bits: bits, Needs: "cl_khr_fp16"}
	}
	return m
}()

// addressTypes holds the integer types as wide as a pointer, and whether each is signed.
var addressTypes = map[string]bool{
	"size_t": false, "uintptr_t": false, "ptrdiff_t": true, "intptr_t": true,
	"atomic_size_t": false, "atomic_uintptr_t": false, "atomic_ptrdiff_t": true, "atomic_intptr_t": true,
}

// IsBuiltinType reports whether some version of OpenCL C has a type of this name.
func IsBuiltinType(name string) bool {
	_, ok := addressTypes[name]
	return ok || types.Lookup(name) != nil
}

// BuiltinType returns the type that name has before any declaration, or nil.
func (c *Config) BuiltinType(name string) *types.Type {
	if c.LanguageVersion() < 200 && (strings.HasPrefix(name, "atomic_") || strings.HasPrefix(name, "memory_")) {
		return nil
	}
	if t := types.Lookup(name); t != nil {
		return t
	}
	signed, ok := addressTypes[name]
	if !ok {
		return nil
	}
	k := types.SizeT(c.PointerBytes()).Kind
	if signed {
		k = k.Signed()
	}
	return &types.Type{Kind: k, Name: name}
}
