package syntax

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits. Past one, a program is refused as unsupported.
const (
	maxFileSize     = 64 << 20  // bytes in one file
	maxTotalSize    = 256 << 20 // bytes in all files, each counted as often as it is included
	maxIncludes     = 1 << 16   // #include lines obeyed
	maxIncludeDepth = 200
	maxMacroDepth   = 1000    // macro uses within arguments of macro uses
	maxUseTokens    = 1 << 22 // tokens handled to expand one use of a macro
	maxMacroTokens  = 1 << 23 // and to expand them all, besides tokensPerByte
	tokensPerByte   = 4       // more, for each byte of the files
	maxTokens       = 1 << 22 // in the program, once it is preprocessed
	maxNesting      = 10000   // of statements, expressions and declarators together
	maxOperators    = 1 << 16 // in one expression
	maxDerived      = 64      // pointers and array dimensions in one declarator
)

// A Config says which dialect to read, and with what build options.
// The zero value is OpenCL C 1.2 for a 64-bit device without extensions.
type Config struct {
	Version       int // as 120 for 1.2; 0 means 120
	DeviceVersion int // the value of __OPENCL_VERSION__; 0 means Version
	AddressBits   int // 0 means 64
	// Extensions holds extensions and OpenCL C 3.0 features; each is a macro.
	Extensions       []string
	Images, Embedded bool
	// Macros are applied in order: "NAME" and "NAME=VALUE" define, "-NAME" undefines.
	Macros      []string
	IncludeDirs []string
	// Compiler answers a question about the compiler's own macros: a name, or a use such as
	// "__has_builtin(x)". A program that depends on one with no answer is unmodelled. It may be nil.
	Compiler func(question string) (Answer, bool)
	// ReadFile reads an included file. If it is nil, every #include is refused.
	ReadFile                                  func(path string) ([]byte, error)
	SinglePrecisionConstants, FastRelaxedMath bool
}

// LanguageVersion is Version with its default applied.
func (c *Config) LanguageVersion() int { return cmp.Or(c.Version, 120) }

// PointerBytes is the size of a pointer.
func (c *Config) PointerBytes() int { return cmp.Or(c.AddressBits, 64) / 8 }

// Has reports whether programs may use an extension or feature. Features that
// became optional in 3.0 are there in 2.0 and not before, whatever Extensions says.
func (c *Config) Has(name string) bool {
	switch name {
	case "__opencl_c_images":
		return c.Images
	case "__opencl_c_generic_address_space", "__opencl_c_program_scope_global_variables",
		"__opencl_c_read_write_images", "__opencl_c_work_group_collective_functions",
		"__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst", "__opencl_c_atomic_scope_device":
		if v := c.LanguageVersion(); v < 300 {
			return v == 200
		}
	}
	return slices.Contains(c.Extensions, name)
}

var languageVersions = map[string]int{"CL1.0": 100, "CL1.1": 110, "CL1.2": 120, "CL2.0": 200, "CL3.0": 300, "CL3.1": 310}

// SetOptions applies those build options that change how a program is read,
// and passes over the others.
func (c *Config) SetOptions(options []string) error {
	for i := 0; i < len(options); i++ {
		option := options[i]
		if option == "-D" || option == "-U" || option == "-I" {
			if i++; i == len(options) {
				return fmt.Errorf("the build option %s needs a value", option)
			}
			option += options[i]
		}
		switch {
		case strings.HasPrefix(option, "-D"):
			c.Macros = append(slices.Clip(c.Macros), option[2:])
		case strings.HasPrefix(option, "-U"):
			c.Macros = append(slices.Clip(c.Macros), "-"+option[2:])
		case strings.HasPrefix(option, "-I"):
			c.IncludeDirs = append(slices.Clip(c.IncludeDirs), option[2:])
		case strings.HasPrefix(option, "-cl-std="):
			v, ok := languageVersions[strings.ToUpper(strings.TrimPrefix(option, "-cl-std="))]
			if !ok {
				return fmt.Errorf("%s is not one of CL1.0, CL1.1, CL1.2, CL2.0, CL3.0 and CL3.1", option)
			}
			c.Version = v
		case option == "-cl-fast-relaxed-math":
			c.FastRelaxedMath = true
		case option == "-cl-single-precision-constant":
			c.SinglePrecisionConstants = true
		}
	}
	return nil
}

// ReadFile reads a regular file as text, for Config.ReadFile.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxFileSize>>20)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(transform.NewReader(io.LimitReader(f, info.Size()), unicode.BOMOverride(transform.Nop)))
}
