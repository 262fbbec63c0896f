package syntax

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func spellings(text string) []string {
	var list []string
	for _, t := range Tokenize(text) {
		list = append(list, text[t.Start:t.End])
	}
	return list
}

func files(content map[string]string) func(string) ([]byte, error) {
	return func(path string) ([]byte, error) {
		if text, ok := content[path]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
}

func TestExpansion(t *testing.T) {
	for _, tc := range []struct{ text, want string }{
		{"#define a a + b\n#define b a\na b", "a + a a + b"},
		{"#define f(x) x f\nf(1)(2) f", "1 f(2) f"},
		{"#define f(x) g\n#define g(y) [y]\nf(1)\n(2)", "[2]"},
		{"#define id(x) x\n#define me id(me)\nid(me)", "me"},
		{"#define f(x) <x>\nf(f(1)) f((a, b)) f()", "< <1> > <(a, b)> < >"},
		{"#define o (x)\n#define f() 1\no f() f( )", "(x) 1 1"},
		{"#define n 4\n#define s(x) #x\n#define xs(x) s(x)\ns(n) xs(n) s( a  +b ) s(\"\\n\") s()", `"n" "4" "a +b" "\"\\n\"" ""`},
		{"#define c(a, b, d) a##b##d\nc(1,2,3) c(,x,) c(,,) c(x y,,z w) c(<,<,=)", "123 x x yz w <<="},
		{"#define c(a, b) [a##b]\n#define xy 1\n#define x 2\nc(x, y) c(, x)", "[1] [2]"},
		{"#define v(f, ...) f(0, ## __VA_ARGS__)\nv(a) v(b, 1, 2)", "a(0) b(0, 1, 2)"},
		{"#define v(rest...) #rest\nv(1, 2)", `"1, 2"`},
		{"#define neg -\n-neg 1 neg-1", "- - 1 - -1"},
		{"#define a 1\n#undef a\na", "a"},
		{"#def\\\nine a\\\r\nb 1 /* x\n */ + 2 // y \\\n z\nab", "1 + 2"},
		{"??=define a ??( ??/\n??)\na", "[ ]"},
		{"#define l __LINE__\n\r\nl\n#line 70\nl", "3 70"},
		{"#if 0\n#if (\n#else\ndon't\n#endif\n#elif 1\na\n#elif 1/0\nb\n#else\nc\n#endif", "a"},
		{"#if 0\n/*\n#else\n*/\n#else\nb\n#endif", "b"},
		{"#define p(x) _Pragma(#x) y\n#define n 2\np(unroll n)", "#pragma unroll 2 y"},
		{"INT_MAX __OPENCL_C_VERSION__ CL_VERSION_2_0\n#undef M_PI_F\n#define M_PI_F 3\nM_PI_F", "INT_MAX 120 200 3"},
		{"#\n # /**/ define a 1\na # b", "1 # b"},
	} {
		got, err := Preprocess("k.cl", tc.text, &Config{})
		if err != nil || !slices.Equal(spellings(got), spellings(tc.want)) {
			t.Errorf("%q gives %q, %v; want %q", tc.text, got, err, tc.want)
		}
	}
}

func TestConditions(t *testing.T) {
	c := &Config{Version: 200, Extensions: []string{"cl_khr_fp64"}, Images: true}
	if err := c.SetOptions([]string{"-DA", "-D", "B=2", "-DF(x)=x*x", "-DGONE", "-UGONE", "-w"}); err != nil {
		t.Fatal(err)
	}
	for _, condition := range []string{
		"A == 1 && B == 2 && F(3) == 9 && !defined GONE", "defined(A) + defined B == 2", "unknown == 0", "true && !false",
		"-1 < 0 && -1 > 0u", "(1 ? -1 : 0u) > 0", "-7 / 2 == -3 && -7 % 2 == -1", "-8 >> 1 == -4", "1 << 40 > UINT_MAX",
		"1 + 2 * 3 == 7 && (1 | 2 ^ 3 & 4) == 3", "1 || 1 / 0", "!(0 && 1 / 0)", "0 ? 1 / 0 : 1 ? 2 : 0", "'a' == 97 && '\\377' < 0",
		"010 + 0x10 == 24L", "~0 == -1", "cl_khr_fp64 && !defined cl_khr_fp16", "__IMAGE_SUPPORT__", "defined DBL_MAX",
		"!defined HALF_MAX", "__opencl_c_generic_address_space", "LONG_MIN < INT_MIN",
	} {
		got, err := Preprocess("k.cl", "#if "+condition+"\nyes\n#endif", c)
		if err != nil || got != "yes\n" {
			t.Errorf("#if %s gives %q, %v", condition, got, err)
		}
	}
}

func TestInclude(t *testing.T) {
	c := &Config{IncludeDirs: []string{"lib"}, ReadFile: files(map[string]string{
		"src/a.h": "#pragma once\na\n#include <b.h>", "lib/b.h": "\ufeffb\n#include \"c.h\"", "lib/c.h": "c", "src/c.h": "wrong",
	})}
	got, err := Preprocess("src/k.cl", "#define H \"a.h\"\n#include H\n#include \"a.h\"\nk", c)
	if want := "a\nb\nc\nk\n"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestIncludeCanBeSwitchedOff(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.h")
	if err := os.WriteFile(path, []byte("\xff\xfea\x00"), 0o600); err != nil {
		t.Fatal(err)
	}
	text := `#include "` + path + `"`
	if got, err := Preprocess("k.cl", text, &Config{ReadFile: ReadFile}); err != nil || got != "a\n" {
		t.Errorf("with a reader: %q, %v", got, err)
	}
	for _, text := range []string{text, `#if __has_include("` + path + "\")\n#endif"} {
		if e := refusal(t, text, &Config{}); !e.Unsupported || !strings.Contains(e.Msg, "switched off") {
			t.Errorf("without one: %v", e)
		}
	}
	if _, err := ReadFile(filepath.Dir(path)); err == nil {
		t.Error("a directory was read")
	}
}

func refusal(t *testing.T, text string, c *Config) *Error {
	t.Helper()
	_, err := Parse("k.cl", text, c)
	var e *Error
	if !errors.As(err, &e) {
		t.Fatalf("%.80q gives %v", text, err)
	}
	return e
}

func TestRefusals(t *testing.T) {
	for _, tc := range []struct{ text, want string }{
		{"\n#if 1\n", "k.cl:2:1: this conditional has no #endif"},
		{"#else", "#else without #if"},
		{"#if 0\n#else\n#elif 1\n#endif", "#elif after #else"},
		{"#if 1 +\n#endif", "expected an integer expression"},
		{"#if 1 / 0\n#endif", "division by zero"},
		{"#error no  way", "#error no way"},
		{"#frob", "expected a preprocessing directive"},
		{"#define f(a, a) a", "two parameters"},
		{"#define f(a) #b", "'#' must be followed"},
		{"#define f(a) a ##", "either end"},
		{"#define f(a) a\nf(1, 2)", "takes 1, not 2"},
		{"#define f(a) a\nf(1", "no closing ')'"},
		{"#define c(a, b) a##b\nc(+, /)", "does not give one token"},
		{"int a; /* b", "k.cl:1:8: this comment never ends"},
		{"void f(void) {\n", "k.cl:1:14: this '{' has no closing '}'"},
		{"int a = \"b;", `missing closing "`},
		{"int\u00a0a;", "k.cl:1:4: non-breaking space (U+00A0)"},
		{"int\xa0a;", "non-breaking space (byte 0xA0)"},
		{"#define\u00a0a 1", "non-breaking space"},
		{"#define a\u00a01\nint b = a;", "non-breaking space"},
		{"#if 1\u00a0\n#endif", "non-breaking space"},
		{"#include \u201ca.h\u201d", "curly quote (U+201C)"},
		{"int a = \u2018b\u2019;", "curly quote (U+2018)"},
		{"char a[] = \"b\u201d;", "curly quote"},
		{"int a = 2 \u2013 1;", "typographic dash"},
		{"int a\x1b;", "stray U+001B in the program\n  int a\ufffd;"},
	} {
		if e := refusal(t, tc.text, &Config{ReadFile: files(nil)}); e.Unsupported || !strings.Contains(e.Error(), tc.want) {
			t.Errorf("%q gives %q (unsupported: %v), want %q", tc.text, e, e.Unsupported, tc.want)
		}
	}
}

func TestTestsOfTheCompilerAreNoted(t *testing.T) {
	for text, want := range map[string]bool{
		"#ifdef __clang__\n#endif": true, "#if __GNUC__ > 3\n#endif": true, "#if __has_builtin(x)\n#endif": true,
		"#ifndef __GUARD_H__\n#endif": false, "#ifdef __cplusplus\n#endif": false, "#if 0\n#ifdef __clang__\n#endif\n#endif": false,
	} {
		if got := parse(t, text).Unmodelled != nil; got != want {
			t.Errorf("%q: noted is %v", text, got)
		}
	}
	if e := refusal(t, "#ifndef __NV_CL_C_VERSION\n#error\n#endif", &Config{}); !e.Unsupported || e.MustReject {
		t.Errorf("a vendor's kernel is called invalid: %v", e)
	}
}

// Long arguments are bundled, which must change nothing.
func TestLongArgumentsExpandAsShortOnesDo(t *testing.T) {
	const macros = "#define S(x) #x\n#define X(x) S(x)\n#define C(x, y) x ## y\n#define I(x) x\n#define A(f, x) f x\n#define R(x) R x\n#define N 1\n"
	long := strings.Repeat("+ a ", 2*leastBundle) + "+ a"
	for _, use := range []string{"S((N @))", "X(I((N @)))", "C((@) b, c (@))", "A(I, (I(N) @))", "A(I, I((@)))", "I(R((R(N) @)))", "X( I(@) I(@))", "A(C, (b @, c))"} {
		var got [2]string
		for i, filler := range []string{"+ a", long} {
			text, err := Preprocess("k.cl", macros+strings.ReplaceAll(use, "@", filler), &Config{})
			if err != nil {
				t.Fatalf("%s: %v", use, err)
			}
			got[i] = strings.ReplaceAll(text, long, "+ a")
		}
		if got[0] != got[1] {
			t.Errorf("%s gives %q, but with a long argument %q", use, got[0], got[1])
		}
	}
}

func TestWhatTheBuildLacksIsNotTheProgramsFault(t *testing.T) {
	for text, hint := range map[string]string{
		"#if defined(SINGLE)\n#elif DOUBLE\n#else\n#error no precision\n#endif": "-D SINGLE",
		"#ifndef cl_khr_fp64\n#error no double\n#endif":                         "device does not define cl_khr_fp64",
		"#ifndef GUARD\n#define GUARD\n#error always\n#endif":                   "",
		"kernel void k(global srcT1 *p) {}":                                     "-D srcT1",
		"kernel void k(global flaot *p) {}":                                     "",
		"// a part\nR\"(\nkernel void k() {}\n)\"":                              "capture",
	} {
		if e := refusal(t, text, &Config{}); e.Unsupported != (hint != "") || !strings.Contains(e.Hint, hint) {
			t.Errorf("%q: unsupported is %v: %v", text, e.Unsupported, e)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "#define A(x) \\\n  x + 1 // note\n/* more */\nint f(void) {\n  return A(2);\n}\n#pragma STDC FP_CONTRACT OFF\n"
	want := parse(t, clean)
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"), "BOM": "\ufeff" + clean,
		"Latin-1": strings.NewReplacer("note", "caf\xe9", "more", "\xa0\ufffd").Replace(clean), "no last newline": clean[:len(clean)-1],
	} {
		got := parse(t, text)
		at := got.Sources.Position(got.Decls[0].(*Func).Body.List[0].Where().Start)
		if !Equal(got, want) || at.String() != "k.cl:5:3" {
			t.Errorf("%s: the return is at %v in\n%s", name, at, Print(got))
		}
	}
}

func TestTokenize(t *testing.T) {
	const text = "a+++=1e+5.x /* c */ 'b' \"d\\\"\" @ \xff // e\n'f"
	want := []string{"a", "++", "+=", "1e+5.x", "/* c */", "'b'", `"d\""`, "@", "\xff", "// e", "'f"}
	if got := spellings(text); !slices.Equal(got, want) || CountTokens(text) != len(want)-2 {
		t.Errorf("got %q, and a count of %d", got, CountTokens(text))
	}
}
