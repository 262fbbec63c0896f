package syntax

import (
	"regexp"
	"strings"
)

var foreignName = regexp.MustCompile(`^(__|_[A-Z]|(cl|clk|CL|CLK|amd|arm|intel|img|qcom|nv|POCL|pocl)_|M_\w+_H$|` +
	`image\w+_t$|(asm|typeof|pipe|channel|complex|imaginary|quad\d*|bool\d+|u?longlong\d*|(float|double)\d+x\d+|` +
	`queue_t|ndrange_t|reserve_id_t|kernel_enqueue_flags_t|atomic_half|ap_u?int|MAX_WORK_DIM)$)`)

// IsForeign reports whether name is reserved for the language or a vendor, so
// that some compiler may know it though we do not.
func IsForeign(name string) bool { return foreignName.MatchString(name) }

// mayBeKeyword reports whether some compiler's grammar may have a place for t that ours lacks.
func mayBeKeyword(t token) bool {
	return t.key == keyForeign ||
		isIdentifier(t) && t.meaning == undeclared && IsForeign(t.text) && !strings.HasPrefix(t.text, "__builtin_")
}

// compilerMacro matches the macros that some OpenCL compilers define and others do not.
var compilerMacro = regexp.MustCompile(`^(FP_FAST_FMA|POCL_|_LP64$|__(` +
	`clang|GNUC|llvm|VERSION__|STDC_|OPTIMIZE|NO_INLINE|FINITE_MATH|SIZEOF_|LP64|BYTE_ORDER|LITTLE_ENDIAN|` +
	`NV_|NVPTX|PTX|CUDA_ARCH|AMD|amdgcn|gfx|GFX|R600|SPIR|spirv|INTEL|POCL|linux|unix|` +
	`x86_64|i386|SSE|AVX|arm__|ARM_|aarch64|CPU__|GPU__))`)
