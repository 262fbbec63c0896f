package builtins

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func TestResolve(t *testing.T) {
	for call, want := range map[string][]string{
		"max(char, char)":               {"char max(char, char)"},
		"max(int4, uint)":               {"int4 max(int4, int)"},
		"pow(float4, int)":              {"float4 pow(float4, float4)"},
		"abs(bool)":                     {"uint abs(int)"},
		"vload4(int, global *float)":    {"float4 vload4(ulong, global const float *)"},
		"as_int2(long)":                 {"int2 as_int2(long)"},
		"mad(uint4, uint4, uint4)":      {"mad is for floating point", "a*b+c", "mad24", "mad_hi"},
		"convert_uint4(uint)":           {"not a scalar", "(uint4)(x)"},
		"convert_int4_sat(float2)":      {"convert_int2_sat(x)"},
		"abs(float)":                    {"for integers only", "use fabs"},
		"min(int, uint)":                {"ambiguous", "min(int, int)"},
		"atomic_inc(private *int)":      {"points to private memory", "global or local"},
		"clamp(int, int)":               {"is called like clamp("},
		"ctz(int)":                      {"needs OpenCL C 2.0", "-cl-std=CL2.0"},
		"as_float(short)":               {"one operand of 4 bytes"},
		"convert_half(float)":           {"needs cl_khr_fp16"},
		"select(float4, float4, char4)": {"select(float4, float4, int4)"},
	} {
		name, args, _ := strings.Cut(strings.TrimSuffix(call, ")"), "(")
		o, err := Resolve(name, typesOf(args), testDialect)
		got := fmt.Sprint(err)
		if err == nil {
			got = o.String()
		}
		for _, part := range want {
			if !strings.Contains(got, part) {
				t.Errorf("%s: %q lacks %q", call, got, part)
			}
		}
	}
}

func TestAnUnlistedExtensionIsNotInvalid(t *testing.T) {
	var e *Error
	if _, err := Resolve("__builtin_amdgcn_ballot_w64", nil, testDialect); !errors.As(err, &e) || !e.Unsupported || Known("sine") {
		t.Errorf("got %+v", err)
	}
}

func TestEveryOverloadResolvesToItself(t *testing.T) {
	for _, d := range []Dialect{testDialect, {Version: 300, AddressBits: 32, Has: func(string) bool { return true }}} {
		for _, name := range Names() {
			for _, o := range Overloads(name, d) {
				if got, err := Resolve(name, o.Params, d); err != nil || got.String() != o.String() {
					t.Fatalf("%v resolves to %v, %v", o, got, err)
				}
				if o.Class.Pure() && o.Compile(Env{}) == nil {
					t.Fatalf("%v computes nothing", o)
				}
			}
		}
	}
}

// nearMiss returns a type that is t, or is somewhat like it.
func nearMiss(r *rand.Rand, t *types.Type) *types.Type {
	k := numberKinds[r.IntN(len(numberKinds)-1)]
	switch n := r.IntN(10); {
	case n < 6 || t.Kind == types.Opaque:
		return t
	case t.Kind == types.Pointer:
		return types.PointerTo(t.Elem.Unqualified().Qualified(0, types.Private+types.Space(r.IntN(4))), 8)
	case n < 9:
		return types.Of(k)
	default:
		return types.Vec(k, t.Lanes())
	}
}

func TestResolutionAgreesWithClang(t *testing.T) {
	clang, err := exec.LookPath("clang-15")
	if err != nil {
		t.Skip("clang-15 is not installed")
	}
	r, d := seeded(), Dialect{Version: 120, AddressBits: 64, Has: func(string) bool { return true }}
	var lines []string
	var valid []bool
	for _, name := range Names() {
		list := slices.DeleteFunc(Overloads(name, d), func(o *Overload) bool {
			return o.Clang || o.Class == Reinterpret || o.Class == Image || strings.Contains(o.String(), "event_t")
		})
		for range min(len(list), 2+20*int(bit(ClassOf(name) != Convert))) {
			var args []*types.Type
			var params, names []string
			for i, p := range list[r.IntN(len(list))].Params {
				args, names = append(args, nearMiss(r, p)), append(names, "p"+strconv.Itoa(i))
				params = append(params, args[i].String()+" "+names[i])
			}
			o, err := Resolve(name, args, d)
			call := name + "(" + strings.Join(names, ", ") + ")"
			if err == nil { // the result's type shows which overload it is
				call = fmt.Sprintf("_Static_assert(__builtin_types_compatible_p(__typeof__(%s), %v), \"\")", call, o.Result)
			}
			lines = append(lines, fmt.Sprintf("void f%d(%s) { %s; }", len(lines), strings.Join(params, ", "), call))
			valid = append(valid, err == nil)
		}
	}
	cmd := exec.Command(clang, "-x", "cl", "-cl-std=CL1.2", "-target", "spir64", "-fsyntax-only", "-w", "-ferror-limit=0", "-fno-caret-diagnostics", "-fshow-overloads=best", "-")
	cmd.Stdin = strings.NewReader("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#line 1\n" + strings.Join(lines, "\n"))
	log, _ := cmd.CombinedOutput()
	refused := map[int]string{}
	for _, m := range regexp.MustCompile(`<stdin>:(\d+):\d+: error: (.*)`).FindAllStringSubmatch(string(log), -1) {
		n, _ := strconv.Atoi(m[1])
		refused[n-1] = m[2]
	}
	for i, line := range lines {
		if valid[i] != (refused[i] == "") {
			t.Errorf("%s: valid for us: %v; clang: %q", line, valid[i], refused[i])
		}
	}
	t.Logf("%d calls, of which %d are refused", len(lines), len(refused))
}
