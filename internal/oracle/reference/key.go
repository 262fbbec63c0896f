package reference

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/clfuzz/clfuzz/corpus"
)

// A concern is a part of a Target that a program can depend on.
type concern uint8

const (
	onFloats concern = 1 << iota
	onLoops
	onLocal
	onConstant
	onAtomics
	onEverything
)

// fragments gives the concerns of any text that contains one of them, even within a word or a comment.
var fragments = map[concern][]string{
	onFloats:   {"float", "double", "half", "FLT_", "DBL_", "HALF_", "M_", "NAN", "INFINITY", "HUGE_VAL", "MAXFLOAT", "nan"},
	onLoops:    {"for", "while", "goto"},
	onLocal:    {"local"},
	onConstant: {"constant", "static", `"`},
	onAtomics:  {"atom_"},
	onEverything: {
		"include", "##", "%:", `\`, "??/", // these make words that the text does not show
		"cl_", "image", "sampler", "sub_group", "amd_", "arm_", "intel_", "pipe", "bitfield_", "bit_reverse", "dot_",
		"__OPENCL", "__opencl", "__IMAGE", "__EMBEDDED", "__has_", "__builtin", "CL_VERSION", "EXTENSION",
	},
}

func concernsOf(text string) concern {
	var all concern
	for c, list := range fragments {
		if slices.ContainsFunc(list, func(fragment string) bool { return strings.Contains(text, fragment) }) {
			all |= c
		}
	}
	if all&onFloats == 0 && hasFloatLiteral(text) {
		all |= onFloats
	}
	return all
}

func hasFloatLiteral(text string) bool {
	apart := func(r rune) bool { return r != '.' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(text, apart) {
		marks := ".eE"
		if strings.HasPrefix(word, "0x") || strings.HasPrefix(word, "0X") {
			marks = ".pP"
		}
		if digits := strings.TrimLeft(word, "."); digits != "" && unicode.IsDigit(rune(digits[0])) && strings.ContainsAny(word, marks) {
			return true
		}
	}
	return false
}

// Key describes the parts of a Target that can change the judgement of c:
// targets with one key share a judgement. It only scans the text.
func Key(c *corpus.Case, t corpus.Target) string {
	version := corpus.LanguageVersion(c.Options)
	on := concernsOf(c.Body())
	for i, option := range c.Options {
		if strings.HasPrefix(option, "-D") || i > 0 && c.Options[i-1] == "-D" {
			on |= concernsOf(option)
		}
	}
	if on&onEverything != 0 || t.Embedded || slices.Contains(c.Options, exactDivide) {
		return fmt.Sprint(t)
	}
	key := corpus.Target{AddressBits: t.AddressBits, Macros: t.Macros, Clang: t.Clang, MaxGroupSize: min(t.MaxGroupSize, 1)}
	if slices.Contains(t.Versions, version) {
		key.Versions = []int{version}
	}
	key.Extensions = slices.DeleteFunc(slices.Sorted(slices.Values(t.Extensions)), func(name string) bool { return !on.covers(name, version) })
	key.Denormals = t.Denormals && on&onFloats != 0
	if on&onFloats != 0 {
		key.HalfDenormals, key.HalfToZero = t.HalfDenormals, t.HalfToZero
	}
	key.UniformGroups = t.UniformGroups && version >= 200
	if on&onLoops != 0 {
		key.MaxIterations = t.MaxIterations
	}
	if on&onLocal != 0 {
		key.LocalMemory = t.LocalMemory
	}
	if on&onConstant != 0 {
		key.ConstantMemory = t.ConstantMemory
	}
	if slices.ContainsFunc(c.Tests, func(test corpus.Test) bool { return test.Launch.Local == [3]int{} || !groupFits(test.Launch.Local, t) }) {
		key.MaxGroupSize, key.MaxItemSizes = t.MaxGroupSize, t.MaxItemSizes
	}
	return fmt.Sprint(key)
}

// covers reports whether an extension can matter to a program that does not name it.
func (on concern) covers(extension string, version int) bool {
	switch {
	case strings.HasPrefix(extension, "__opencl_c_"):
		return version >= 200
	case strings.HasSuffix(extension, "_atomics"):
		return on&onAtomics != 0 || version >= 200
	case strings.HasSuffix(extension, "_fp64") || strings.HasSuffix(extension, "_fp16"):
		return on&onFloats != 0
	}
	return extension == "cl_khr_byte_addressable_store" && version < 110
}
