package check_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// Each program must have an error on just the lines that end in "//".
func TestEveryIndependentErrorIsReportedAndNoOther(t *testing.T) {
	for name, text := range map[string]string{
		"statements": `kernel void k(global int *o) {
			o[0] = missing; //
			if (o.x) { //
				o[1] = (int2)(1, 2); //
			}
			for (int i = 0; i < none; i++) //
				break;
			continue; //
		}`,
		"a bad declaration spoils its uses": `int f(void) {
			int a = missing, b; //
			b = a + 1;
			int c = b;
			return c;
		}
		int g(void) { return c; } //`,
		"types and functions": `typedef struct s { void v; int n; } S; //
			int f(S *p) { return p->n; }
			int g(struct s *p) { return f(p); }
			int h(void) { return 1.0f % 2; } //`,
		"syntax and types": `int f(int a) {
			int b = a +; //
			a = b * 2;
			a = a.x; //
			a++ //
			return a;
		}
		int g(int a) { for (int i = 0; i < 3 i++) { a += i; } //
			return *a; } //`,
		"a broken typedef": `typedef struct { int a b; } T; //
			int f(T *t) { T u = *t; return u.a; }
			int g(void) { goto out; out: return h(); } //`,
		"a missing brace": `int f(void) { if (1) { return 1; }
			int g(void) { return 2; } //
			int h(void) { return 3; }`,
		"a stray brace": `int f(int a) { if (a) return 1; } }  //
			int g(void) { return 2; }`,
		"within an expression": `int f(int a) {
			a = ({ missing; a; }); //
			return ({ a.x; }); //
		}`,
	} {
		var want, got []int
		for i, line := range strings.Split(text, "\n") {
			if strings.HasSuffix(line, "//") {
				want = append(want, i+1)
			}
		}
		_, err := check.Source("k.cl", text, config(t))
		if e, ok := errors.AsType[*syntax.Error](err); ok {
			for _, e := range append([]*syntax.Error{e}, e.Others...) {
				got = append(got, e.Sources.Position(e.Start).Line)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: errors on lines %v, want %v:\n%v", name, got, want, err)
		}
	}
}
