package reference

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// Questions lists what a case asks about its compiler and t does not say: names of
// macros, and uses such as "__has_builtin(x)". Their answers may bring up more.
func Questions(c *corpus.Case, t corpus.Target) []string {
	f, err := Parse(c, t, Options{})
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		return e.Sources.Questions()
	} else if err != nil {
		return nil
	}
	return f.Sources.Questions()
}

// compilerOf answers for a target's compiler.
func compilerOf(t corpus.Target) func(question string) (syntax.Answer, bool) {
	return func(question string) (syntax.Answer, bool) {
		if m, ok := t.Macros[question]; ok || !t.Clang {
			return syntax.Answer(m), ok
		}
		return clangsAnswer(question, t), true
	}
}

// clangMacros are those of Clang 22 that name no target.
var clangMacros = map[string]string{
	"__clang__": "1", "__clang_major__": "22", "__clang_minor__": "1", "__clang_patchlevel__": "0", "__llvm__": "1",
	"__GNUC__": "4", "__GNUC_MINOR__": "2", "__GNUC_PATCHLEVEL__": "1", "__GNUC_STDC_INLINE__": "1",
	"__STDC_VERSION__": "199901L", "__STDC_HOSTED__": "1", "__STRICT_ANSI__": "1", "__FINITE_MATH_ONLY__": "0",
	"__LITTLE_ENDIAN__": "1", "__BYTE_ORDER__": "1234", "__ORDER_LITTLE_ENDIAN__": "1234", "__ORDER_BIG_ENDIAN__": "4321",
	"__CHAR_BIT__": "8", "__SIZEOF_SHORT__": "2", "__SIZEOF_INT__": "4", "__SIZEOF_LONG__": "8", "__SIZEOF_FLOAT__": "4", "__SIZEOF_DOUBLE__": "8",
}

// clangHas lists, for each of Clang's queries, the names that it says yes to and that the reference knows.
var clangHas = map[string][]string{
	"__has_attribute": strings.Fields(`aligned packed always_inline noinline const pure unused used overloadable ext_vector_type
		fallthrough reqd_work_group_size work_group_size_hint vec_type_hint opencl_unroll_hint intel_reqd_sub_group_size`),
	"__has_extension": {"c_static_assert", "c_generic_selections", "attribute_overloadable", "attribute_ext_vector_type"},
	"__has_feature":   {"attribute_overloadable", "attribute_ext_vector_type"},
	"__has_builtin":   nil, "__has_include": nil, "__has_warning": nil,
}

func clangsAnswer(question string, t corpus.Target) syntax.Answer {
	query, operand, used := strings.Cut(strings.TrimSuffix(question, ")"), "(")
	names, isQuery := clangHas[query]
	switch {
	case used && query == "__has_builtin":
		return syntax.Answer{Defined: strings.HasPrefix(operand, "__builtin_") && builtins.Known(operand)}
	case isQuery:
		return syntax.Answer{Defined: !used || slices.Contains(names, strings.Trim(operand, "_"))}
	case question == "__SIZEOF_POINTER__" || question == "__SIZEOF_SIZE_T__":
		return syntax.Answer{Defined: true, Value: strconv.Itoa(t.AddressBits / 8)}
	}
	value, defined := clangMacros[question]
	return syntax.Answer{Defined: defined, Value: value}
}
