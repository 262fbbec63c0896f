package check_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

const prelude = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
struct __attribute__((packed)) tight { char c; int i; int a[2]; };
struct loose { char c; float3 v; short s __attribute__((aligned(32))); union { long l; char b[9]; }; };
enum e { minus = -1, zero, ten = 10, eleven };
void f(char c, ushort us, int i, uint u, long l, float x, uchar4 uc4, int4 i4, float4 x4, global struct tight *p) {
const int seven = 7;
`

// last checks a statement after the prelude, and returns it.
func last(t *testing.T, text string) syntax.Stmt {
	t.Helper()
	p, err := check.Source("k.cl", prelude+text+";}", config(t))
	if err != nil {
		t.Fatal(err)
	}
	list := p.Funcs[0].Body.List
	return list[len(list)-1]
}

func expression(t *testing.T, text string) syntax.Expr {
	t.Helper()
	return last(t, text).(*syntax.ExprStmt).X
}

func TestConversions(t *testing.T) {
	// Each expression maps to its type, and then what its operands are converted to.
	for text, want := range map[string]string{
		"c + us": "int: int int", "i * u": "uint: uint uint", "u - l": "long: long long", "l / x": "float: float float",
		"c << l": "int: int long", "uc4 << i": "uchar4: uchar4 uchar4", "x4 + l": "float4: float4 float4",
		"u < c": "int: uint uint", "x4 < x": "int4: float4 float4", "!uc4": "char4: uchar4", "x && p": "int: float global struct tight *",
		"-c": "int: int", "c++": "char: -", "c += x": "char: - float", "c = x": "char: - char", "i4 ? x : i": "float4: int4 float4 float4",
		"c ? us : c": "int: int int int", "p + c": "global struct tight *: global struct tight * int", "p->a": "global int[2]: global struct tight *",
		"i4.xyz": "int3: -", "(short)x": "short: float", "(float4)(i, x4.xyz)": "float4: float float3", "sizeof c": "size_t: -",
		"abs(c)": "uchar: char", "c, x": "float: char float", "&c": "private char *: -",
		"2147483647": "int:", "2147483648": "long:", "0x80000000": "uint:", "4294967296u": "ulong:", "0x8000000000000000": "ulong:",
		"'a'": "int:", "1.": "double:", "1e3f": "float:", `"ab"`: "constant char[3]:", "true": "bool:", "eleven": "int:",
	} {
		x := expression(t, text)
		got := x.Info().Type.String() + ":"
		syntax.Children(x, func(n syntax.Node) {
			if operand, ok := n.(syntax.Expr); ok && operand.Info().Used != nil {
				got += " " + operand.Info().Used.String()
			} else if ok {
				got += " -"
			}
		})
		if got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

// constants is checked against clang too, as the sizes of arrays.
var constants = map[string]int64{
	"sizeof(struct tight)": 13, "sizeof(struct loose)": 64, "__alignof__(struct loose)": 32, "sizeof(char3[2])": 8,
	"vec_step(float3)": 4, "sizeof(long) + sizeof(void *)": 16, `sizeof("a\x41\101\n" "b")`: 6, "eleven + zero": 11,
	"(uchar)1 << 9": 512, "1 << 33": 2, "-1 < 0u": 0, "(char)200": -56, "'\\377'": -1, "seven * 6": 42, "0 && 1 / 0": 0,
	"(int)2.9f": 2, "(bool)0.5f": 1, "1 ? -1 : 0u": math.MaxUint32, "-7 % 2": -1, "INT_MIN": math.MinInt32, "(enum e)-1 < 0": 1,
}

func TestConst(t *testing.T) {
	text := prelude
	for source, want := range constants {
		if v, ok := check.Const(expression(t, source)); !ok || int64(v[0].Bits) != want {
			t.Errorf("%s is %v, want %d", source, v, want)
		}
		text += fmt.Sprintf("{ char same[(%s) == %d ? 1 : -1]; }\n", source, want)
	}
	for _, source := range []string{"i + 1", "1 / 0", "INT_MAX + 1", "1.0f / 3", "(int)1e20f", "abs(1)"} {
		if v, ok := check.Const(expression(t, source)); ok {
			t.Errorf("%s is %v", source, v)
		}
	}
	if msg := clangErrors(t, []string{text + "}"})[0]; msg != "" {
		t.Errorf("clang disagrees: %s", lineOf(text, msg))
	}
}

func TestInitialiserOffsets(t *testing.T) {
	for text, want := range map[string]string{
		"int v[][2] = {1, 2, {3}, 4}":                     "int[3][2] [0 4 8 16]",
		"int v[] = {[3] = 1, 2, [0] = 3}":                 "int[5] [12 16 0]",
		"struct tight v[2] = {1, 2, 3, 4, *p}":            "struct tight[2] [0 1 5 9 13]",
		"struct tight v[] = {[1].a[1] = 1, 2}":            "struct tight[3] [22 26]",
		"struct loose v = {.b[8] = 1, .v = 2, 3, 4}":      "struct loose [48 16 32 40]",
		`char v[][3] = {"ab", 'c', 'd', 'e', {"f"}}`:      "char[3][3] [0 3 4 5 6]",
		"float4 v = {x4.lo, 1, x}":                        "float4 [0 8 12]",
		"union { char c; int i; } v[] = {1, 2, {.i = 3}}": "union {...}[3] [0 4 8]",
	} {
		d := last(t, text).(*syntax.Decl).Decls[0]
		var offsets []int
		for _, item := range d.Init.(*syntax.InitList).Items {
			offsets = append(offsets, item.Offset)
		}
		if got := fmt.Sprint(d.Type, offsets); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestPackedMembersAreUnderAligned(t *testing.T) {
	if got := expression(t, "p->a[1]").Info().Type.Align(); got != 1 {
		t.Errorf("the alignment is %d", got)
	}
}

func TestBuiltConstantsAreExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for k := types.Char; k <= types.Double; k++ {
		top := uint64(1) << (k.Bits() - 1)
		edges := []uint64{0, 1, top, top - 1, top + 1, math.MaxUint64, 0x7c00, 0xff800000, 0x7ff0 << 48}
		for i := range 60 {
			typ := types.Vec(k, []int{1, 1, 2, 3}[i%4])
			v := make(types.Value, typ.Lanes())
			for j := range v {
				bits := append(edges, r.Uint64(), r.Uint64())[r.IntN(len(edges)+2)]
				if v[j] = builtins.Int(k.Unsigned(), bits); k.IsInteger() {
					v[j] = builtins.Int(k, bits)
				}
			}
			text := syntax.Print(syntax.Constant(typ, v))
			x := expression(t, text)
			got, ok := check.Const(x)
			nan := strings.Contains(text, "as_") || strings.Contains(text, "NAN")
			if x.Info().Type != typ || ok && !slices.Equal(got, v) || !ok && !nan {
				t.Errorf("%s %v is built as %s, which is %s %v", typ, v, text, x.Info().Type, got)
			}
		}
	}
}

func TestBuiltDeclarationsHaveTheirTypes(t *testing.T) {
	r := &types.Record{Tag: "built", Packed: true, Align: 8, Fields: []types.Field{
		{Name: "c", Type: types.Of(types.Char)},
		{Name: "p", Type: types.ArrayOf(types.PointerTo(types.Vec(types.Int, 3).Qualified(types.Const, types.Global), 8), 2)},
		{Name: "q", Type: types.PointerTo(types.ArrayOf(types.Of(types.Long), 2).Qualified(0, types.Local), 8).Qualified(types.Volatile, 0)},
	}}
	r.Layout(false)
	got := last(t, syntax.Print(syntax.DefineRecord(types.RecordOf(false, r)))).(*syntax.Decl).Spec.Record.Type.Record
	same := func(a, b types.Field) bool { return a.Offset == b.Offset && types.Identical(a.Type, b.Type) }
	if got.Size != 32 || r.Size != 32 || !slices.EqualFunc(got.Fields, r.Fields, same) {
		t.Errorf("got %v, want %v", got, r)
	}
}

func TestProgram(t *testing.T) {
	c := config(t)
	p, err := check.Source("k.cl", read(t, "testdata/valid.cl"), c)
	if err != nil {
		t.Fatal(err)
	}
	copied := syntax.Clone(p.File)
	if p, err = check.File(copied, c); err != nil {
		t.Fatal(err)
	}
	if len(p.Kernels) != 2 || p.Kernels[1].Decl.Name != "blur" || len(p.Funcs) != 7 || len(p.Globals) != 6 {
		t.Errorf("%d kernels, %d functions, %d globals", len(p.Kernels), len(p.Funcs), len(p.Globals))
	}
	own := map[syntax.Node]bool{}
	syntax.Inspect(copied, func(n syntax.Node) bool { own[n] = true; return true })
	for n := range own {
		switch n := n.(type) {
		case *syntax.Name:
			if !own[n.Symbol.Decl] {
				t.Errorf("%s leads out of its tree", n.Name)
			}
		case *syntax.Goto:
			if !own[n.Target] {
				t.Errorf("%s leads out of its tree", n.Label)
			}
		case *syntax.Call:
			if (n.Symbol == nil) == (p.Builtins[n] == nil) {
				t.Errorf("%s is not resolved once", n.Name)
			}
		}
	}
}

func TestTheTargetDecides(t *testing.T) {
	for _, tc := range []struct {
		config     syntax.Config
		text, want string
	}{
		{syntax.Config{}, "double f(void);", "INVALID"},
		{syntax.Config{}, "float4 f(float4 x) { return x * 2.0; }", "UNPORTABLE"},
		{syntax.Config{AddressBits: 32}, "typedef char t[sizeof(size_t) + sizeof(int *) == 8 ? 1 : -1];", ""},
		{syntax.Config{Version: 110}, "static void f(void) {}", "INVALID"},
		{syntax.Config{Version: 300}, "int n;", "ERROR"},
		{syntax.Config{Version: 300, Extensions: []string{"__opencl_c_program_scope_global_variables"}}, "int n;", ""},
		{syntax.Config{Version: 300}, "int *f(global int *p) { return p; }", "ERROR"},
	} {
		if got, msg := classify(check.Source("k.cl", tc.text, &tc.config)); got != tc.want {
			t.Errorf("%s is %q, want %q: %s", tc.text, got, tc.want, msg)
		}
	}
}
