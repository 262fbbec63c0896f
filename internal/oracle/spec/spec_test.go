package spec

import (
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
)

func cite(t *testing.T, cure, body string) (text string, special bool) {
	t.Helper()
	c, err := corpus.Parse("k.cl", []byte("/*!\n[config]\nkernel_name: k\n[test]\narg_in: 0 buffer float[4] 0 0 0 0\narg_in: 1 short -32768\n!*/\n"+
		"kernel void k(global float *o, short a) { "+body+" }\n"))
	if err != nil {
		t.Fatal(err)
	}
	rules, special := Cite(t.Context(), c, corpus.DefaultTarget(), cure, corpus.Mismatch{Want: "1", Got: "2"})
	return strings.Join(rules, "\n"), special
}

func TestCite(t *testing.T) {
	for _, tc := range []struct{ cure, body, sections, required string }{
		{"expand abs integer", "o[0] = (int)abs(a);", "6.15.3", "So abs(-32768) must be 32768."},
		{"uses tanpi float", "o[0] = tanpi(1.0f);", "6.15.2 7.5.1", "So tanpi(1) must be -0."},
		{"uses sin float", "o[0] = sin(-0.0f);", "6.15.2 7.5", "So sin(-0) must be -0."},
		{"uses sin float", "o[0] = sin(1.0f);", "6.15.2 7.4", "So sin(1) must be between 0.84147"},
		{"uses pown float", "o[0] = pown(1.0f, 0);", "6.15.2 7.5.1", "So pown(1, 0) must be 1."},
		{"uses fract float", "float x; o[0] = fract(-0.0f, &x);", "6.15.2 7.5.1", "So fract(-0, &x) must be -0."},
		{"uses sign float", "o[0] = sign(-0.0f);", "6.15.4", "So sign(-0) must be -0."},
		{"uses max float", "o[0] = max(1.0f, 2.0f);", "6.15.4", "So max(1, 2) must be 2."},
		{"expand convert_sat float to integer", "o[0] = convert_int_sat_rtn(NAN);", "6.4.3.2 6.4.3.3", "So convert_int_sat_rtn(NaN) must be 0."},
		{"uses convert integer to integer", "o[0] = convert_int2((short2)(a, 1)).x;", "6.4.3.1", "must be (int2)(-32768, 1)."},
		{"uses conversion integer to float", "o[0] = (float)(a + 16809985);", "6.4.2", "So (float)16777217 must be 1.6777216e+07."},
		{"uses extreme", "o[0] = 1 == min(a, (short)1);", "6.15.3", "So min(-32768, 1) must be -32768."},
		{"splat argument integer", "o[0] = max((int2)(0), 3).y;", "6.15.3", "must be (int2)(3, 3)."},
		{"uses atomic add", "atomic_add((global int *)o, a);", "6.15.12.8", "\nIn this kernel arg 0[0] must be 1, and is 2."},
		{"expand clz integer", "for (int i = 0; i < 2; i++) o[i] = clz(i);", "6.15.3", "\nIn this kernel"},
		{"uses shift integer", "o[0] = a << 1;", "", ""},
		{"uses abs integer", "o[4] = abs(a);", "", ""},
	} {
		got, _ := cite(t, tc.cure, tc.body)
		var sections []string
		for _, rest := range strings.Split(got, ", section ")[1:] {
			sections = append(sections, strings.Fields(rest)[0])
		}
		if strings.Join(sections, " ") != tc.sections || !strings.Contains(got, tc.required) {
			t.Errorf("%s\n%s\nwant sections %q and %q", tc.body, got, tc.sections, tc.required)
		}
	}
}

func TestSpecialCases(t *testing.T) {
	for _, tc := range []struct {
		cure, body string
		special    bool
	}{
		{"expand abs integer", "o[0] = (int)abs(a);", true},
		{"expand abs integer", "o[0] = (int)abs(a + 1);", false},
		{"expand abs integer", "for (int i = 0; i < 2; i++) o[0] ^= (int)abs(a);", false},
		{"uses sign float", "o[0] = sign(-0.0f);", true},
		{"uses tanpi float", "o[0] = tanpi(1.0f);", true},
		{"uses sin float", "o[0] = sin(1.0f);", false},
		{"uses extreme", "o[0] = 1 == min(a, (short)1);", false},
	} {
		if _, special := cite(t, tc.cure, tc.body); special != tc.special {
			t.Errorf("%s: special is %v", tc.body, special)
		}
	}
}

func TestEveryRuleIsForABuiltIn(t *testing.T) {
	for _, table := range []map[string]string{definitions, specialCases} {
		for name := range table {
			if _, ok := sectionByClass[builtins.ClassOf(name)]; !ok {
				t.Errorf("%s is in no section", name)
			}
		}
	}
}
