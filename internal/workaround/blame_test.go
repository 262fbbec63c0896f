package workaround_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/cause"
	"github.com/clfuzz/clfuzz/internal/workaround"
)

func TestTheWrongValuesFlowNamesTheCause(t *testing.T) {
	const k = "kernel void k(global int *o, global float *f, int a, int b) "
	for _, tc := range []struct {
		cure, source string
		arg          int
		want         string
	}{
		{"uses comparison integer", k + "{ float s = 0; for (int i = 0; i < a; i++) s += f[i]; f[0] = s; }", 1, "a floating-point sum in a loop"},
		{"nounroll loop", k + "{ float s = 0; for (int i = 0; i < a; i++) s = f[i] + s; f[0] = s; }", 1, "a floating-point sum in a loop"},
		{"uses comparison integer", k + "{ float s = 0; for (int i = 0; i < a; i++) { s += f[i]; o[0] = i; } f[0] = s; }", 0, "a loop"},
		{"nounroll loop", k + "{ for (int i = 0; i < a; i++) o[0] += i; }", 0, "an unrolled loop"},
		{"split initialiser", "struct S { int m; }; int g(struct S s) { return s.m; } " + k + "{ struct S s = {a}; o[0] = g(s); }", 0, "a struct passed by value"},
		{"split initialiser", "struct S { int m; }; " + k + "{ struct S s = {a}; o[0] = s.m; }", 0, "an initialiser"},
		{"uses shift integer", "struct S { int m; }; int g(struct S s) { return s.m >> 3; } " + k + "{ struct S s = {a}; o[0] = g(s); }", 0, "shifting (integer)"},
		{"uses struct", "struct __attribute__((packed)) S { char m; int n; }; " + k + "{ struct S s = *(global struct S *)f; o[0] = s.n; }", 0, "a packed struct"},
		{"uses vstore", k + "{ int x = 0; if (!(b > 11u)) x = a % 5u; if (!(b > 11)) x = a % 15u; for (int i = x; i; i--) a = 0; vstore4(a, 0, o); }", 0,
			"signed and unsigned comparisons of one value"},
		{"uses vstore", k + "{ vstore4(a / b, 0, o); }", 0, "division (integer)"},
		{"uses vstore", k + "{ vstore4(a, b * 2, o); }", 0, "vstore"},
		{"expand vstore", k + "{ vstore4(a / b, 0, o); }", 0, "vstore"},
		{"uses division integer", k + "{ o[b % 3] = a << 9; }", 0, "shifting (integer)"},
		{"uses division integer", k + "{ o[b % 3] = a; }", 0, "division (integer)"},
		{"uses division integer", "void g(global int *p, int v) { *p = v / 3; } " + k + "{ g(o + 1, a << 1); }", 0, "division (integer)"},
		{"uses negation integer", k + "{ o[0] = (char)-a >> 7; }", 0, "negation (integer) under a shift"},
		{"uses select", k + "{ o[0] = select((short)0, (short)512, min((short)a, (short)0)); }", 0, "min, max or clamp (integer)"},
		{"uses comparison integer", k + "{ o[0] = (short)a < (short)b ? (short)a : (short)b; }", 0, "min, max or clamp (integer)"},
		{"expand max integer", k + "{ o[0] = max(a, b); }", 0, "min, max or clamp (integer)"},
		{"uses comparison integer", k + "{ int x = a < 0 ? 0 : a > 0 ? 1 : a; if (x == 1) x = 0; o[0] = x; }", 0, "comparison (integer)"},
		{"uses branch", k + "{ int x = 1, z, *y[2], *p = &z; y[1] = &x; if (b) p = y[a]; *p = 0; o[0] = x; }", 0, "a pointer chosen at run time"},
		{"uses logical integer", k + "{ int x[4]; x[a] = 1; x[!get_global_id(0)] = 0; o[0] = x[0]; }", 0, "a private array indexed at run time"},
		{"uses convert integer to integer", k + "{ o[0] = convert_int_sat_rtn(a); }", 0, "convert_type_sat (integer to integer)"},
		{"uses convert integer to integer", k + "{ o[0] = convert_uint_sat_rte((ushort)64933); }", 0, "convert_type_sat (integer to integer)"},
		{"uses negation integer", k + "{ o[0] = convert_int_sat_rtp(-1); }", 0, "convert_type_sat (integer to integer)"},
		{"uses convert integer to integer", k + "{ o[0] = convert_long_sat(a) << 1; }", 0, "conversion (integer to integer)"},
		{"uses negation integer", k + "{ o[0] = -1 / 2; }", 0, "division (integer)"},
		{"expand all integer", k + "{ o[0] = all((int2)(a)); }", 0, "any or all (integer)"},
		{"uses shift integer", k + "{ f[0] = (float)(((uint)a ^ a >> 31) - (a >> 31)); }", 1, "abs (integer)"},
		{"uses comparison integer", k + "{ o[0] = a < 0 ? -a : a; }", 0, "abs (integer)"},
		{"uses shift integer", k + "{ o[0] = (b ^ a >> 31) - (a >> 31); }", 0, "shifting (integer)"},
		{"uses sum integer", k + "{ for (int i = 0; i < 7; i++) a = b << (i + 1) < a ? b << (i + 1) : a; o[0] = a; }", 0, "min, max or clamp (integer)"},
		{"split initialiser", "struct S { int3 m; int n; }; " + k + "{ struct S x = {(int3)(1), 1}; o[0] = x.n + x.m.z; }", 0, "a 3-lane vector in a struct or array"},
		{"compute table integer", "constant int3 x[2] = {(int3)(1), (int3)(1)}; " + k + "{ o[0] = x[a].z; }", 0, "a 3-lane vector in a struct or array"},
		{"compute table pointer", "constant int x = 1, *constant y[2] = {&x, &x}; " + k + "{ o[0] = *y[a]; }", 0, "a table of pointers in constant memory"},
		{"split initialiser", k + "{ int x[4] = {1}; o[0] = x[((ushort)a < (ushort)1 ? (ushort)a : (ushort)1) == 1]; }", 0, "min, max or clamp (integer)"},
		{"uses negation integer", k + "{ o[0] = (as_short2(-as_ushort2(a)) >> 1).x; }", 0, "negation (integer) in 16 bits"},
		{"uses as", k + "{ o[0] = (as_char4(a) / (char)4).x; }", 0, "as_type in 8-bit vectors"},
		{"scalarise sum integer", k + "{ o[0] = (as_char4(a) + as_char4(b)).x; }", 0, "addition (integer vectors)"},
		{"uses min integer", k + "{ o[0] = min(as_short2(a), (short)1).x; }", 0, "min, max or clamp (integer)"},
		{"uses shift integer", k + "{ for (int i = 1; i; i--) if (b < a) if (a) a = b; else a >>= b; o[0] = a; }", 0, "shifting (integer) among branches and loops"},
		{"expand abs integer", k + "{ for (int i = 5; i; i--) { if (a) { if (b) break; a = abs(a); } a = -a; } o[0] = a; }", 0, "abs (integer) among branches and loops"},
		{"expand mad_sat integer", k + "{ while (b--) if (a) if (b) a = mad_sat(a, a, b); o[0] = a; }", 0, "mad_sat (integer)"},
		{"uses sum integer", k + "{ o[0] = (int)(short)(convert_ushort(0) - a); }", 0, "negation (integer) in 16 bits"},
		{"uses comparison integer", k + "{ short y = a; y = -y; if (y < 0) o[0] = 2; }", 0, "negation (integer) in 16 bits"},
		{"uses comparison integer", k + "{ if (-a < b) o[0] = 2; }", 0, "comparison (integer)"},
		{"expand fmin float", k + "{ o[0] = fmin(5e11f, 8e6f) + 14.25f; }", 0, "floating-point arithmetic on constants"},
		{"uses multiplication float", k + "{ int x = 0; o[0] = (x + 1e7f) * 7.25f; }", 0, "floating-point arithmetic on constants"},
		{"expand fmin float", k + "{ o[0] = fmin(f[0], 8e6f) + 14.25f; }", 0, "fmin (float)"},
		{"uses sum float", k + "{ f[0] += 1.0f; }", 1, "addition (float)"},
		{"expand fmin float", k + "{ o[0] = fmin(1.0f, 2.0f); }", 0, "fmin (float)"},
		{"expand convert_rounded float to integer", k + "{ o[0] = (float)convert_uint_rtp(f[0]); }", 0, "a float that is converted to an integer and back"},
		{"expand convert_sat float to integer", k + "{ f[0] = (float)convert_uint_sat(f[1]); }", 1, "convert_type_sat (float to integer)"},
		{"uses comparison integer", k + "{ if (a == convert_int(23u)) o[0] = a ^ -1; }", 0, "a value that a branch has found equal to a constant"},
		{"uses clz integer", k + "{ if ((int)get_local_id(0) == 1) o[0] = as_int(clz(as_short2((int)get_local_id(0)))); }", 0,
			"the lanes of a value that a branch has found equal to a constant"},
		{"uses comparison integer", k + "{ if (!!(a == 23)) o[0] = ~a; }", 0, "a value that a branch has found equal to a constant"},
		{"uses shift integer", k + "{ if (a == 1) o[a] = b << 9; }", 0, "shifting (integer)"},
		{"uses shift integer", k + "{ if (a == 1) a = b << 9; o[0] = a; }", 0, "shifting (integer)"},
		{"uses barrier on a branch", k + "{ if (a == 1) { barrier(0); o[0] = ~a; } }", 0, "around a barrier on a branch"},
		{"uses loop", k + "{ int x = 0x3f800000; for (int i = 0; i < a; i++) x = -1; o[0] = x; }", 0, "an integer that has the bits of 1.0f"},
		{"uses conditional integer", k + "{ o[0] = a ? -1 : 1065353216u; }", 0, "an integer that has the bits of 1.0f"},
		{"uses negation integer", k + "{ o[0] = max(max(-a, b), o[1]); }", 0, "negation (integer) under min or max"},
		{"uses negation integer", k + "{ o[0] = convert_uint_sat(-a); }", 0, "negation (integer) under saturation"},
		{"uses negation integer", k + "{ int x = 0x7fffffff; while (a--) x = -x; o[0] = x; }", 0, "negation (integer) in a loop"},
		{"uses negation integer", k + "{ o[0] = -a; }", 0, "negation (integer)"},
		{"uses multiplication integer", k + "{ o[0] = (short)((ushort)a * 65535); }", 0, "negation (integer) in 16 bits"},
		{"uses multiplication integer", k + "{ o[0] = (short)((ushort)a * 9); }", 0, "multiplication (integer) in 16 bits"},
		{"uses negation integer", k + "{ o[0] = (as_char4(-as_ushort2(a)) >> 1).x; }", 0, "negation (integer) in 16 bits"},
		{"uses swizzle", k + "{ o[0] = as_short2((int)(-as_ushort2(a)).x).x; }", 0, "negation (integer) in 16 bits"},
		{"uses barrier in a loop", k + "{ while (a--) barrier(0); o[0] = b * 3; }", 0, "around a barrier in a loop"},
	} {
		c := &corpus.Case{Source: tc.source, Tests: []corpus.Test{{Kernel: "k"}}}
		blamed, setting := workaround.Blame(c, tc.cure, corpus.Mismatch{Arg: tc.arg})
		if got := strings.TrimSpace(cause.Of(cmp.Or(blamed, tc.cure)).Joined().Key() + " " + setting); got != tc.want {
			t.Errorf("%s, cured by %q: the cause is %q, want %q", tc.source, tc.cure, got, tc.want)
		}
	}
}
