package syntax

import (
	"regexp"
	"slices"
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

// An Answer is what a compiler says of one of its own macros. To a use of
// __has_builtin or its kin, Defined is the answer.
type Answer struct {
	Defined bool
	Value   string
	Opaque  bool // it is defined, but Value could not be learnt
}

// notCompilers matches the reserved names that a compiler is not asked about: the language's
// own, and those that change with -cl-opt-disable, under which one judgement must hold too.
var notCompilers = regexp.MustCompile(`^(__(opencl_c_|OPENCL_|IMAGE_SUPPORT__|EMBEDDED_PROFILE__|ENDIAN_LITTLE__|FAST_RELAXED_MATH__|` +
	`kernel_exec|LINE__|FILE__|COUNTER__|STDC__|OPTIMIZE|NO_INLINE)|_Pragma)`)

// mayBeCompilers reports whether a compiler may define a macro of this name by itself.
func mayBeCompilers(name string) bool {
	return name[0] == '_' && IsForeign(name) || strings.HasPrefix(name, "FP_FAST_") || strings.HasPrefix(name, "POCL_")
}

func (c *Config) answer(question string) (Answer, bool) {
	if c.Compiler == nil || !mayBeCompilers(question) || notCompilers.MatchString(question) {
		return Answer{}, false
	}
	return c.Compiler(question)
}

// maxQuestions bounds those that are kept for a compiler.
const maxQuestions = 256

// ask returns the compiler's answer, or notes the question.
func (p *preprocessor) ask(question string) (Answer, bool) {
	answer, known := p.config.answer(question)
	if s := p.sources; !known && mayBeCompilers(question) && !notCompilers.MatchString(question) &&
		len(s.questions) < maxQuestions && !slices.Contains(s.questions, question) {
		s.questions = append(s.questions, question)
	}
	return answer, known
}

// Questions lists what the program asks about its compiler, and Config.Compiler did not answer.
func (s *Sources) Questions() []string {
	if s == nil {
		return nil
	}
	return s.questions
}

// IsVendors reports whether name is a vendor's extension that the device lacks, and so one that we may not know.
func (c *Config) IsVendors(name string) bool {
	return strings.HasPrefix(name, "cl_") && !strings.HasPrefix(name, "cl_khr_") && !c.Has(name)
}

// macroStyle matches the names that builds define: capitals, and the usual names of a type or conversion that they choose.
var macroStyle = regexp.MustCompile(`^([A-Z][A-Z0-9_]*|[a-z]\w*T\d*|\w+[tT]ype\d*|real\d*|convert[A-Z]\w*)$`)

func (e *Error) needsMacro(name string) {
	e.Hint, e.Unsupported, e.MustReject = "If the build defines "+name+", give it with -D "+name+"=VALUE.", true, false
}

// Excuse makes the error of an undeclared name unsupported, if the name may
// come from the build options or from a vendor's extension, which may be "".
func (e *Error) Excuse(name, extension string) {
	switch {
	case macroStyle.MatchString(name):
		e.needsMacro(name)
	case extension != "":
		e.Hint, e.Unsupported, e.MustReject = "It may come from "+extension+", which clfuzz does not know.", true, false
	}
}
