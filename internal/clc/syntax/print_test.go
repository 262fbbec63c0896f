package syntax

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

func parse(t testing.TB, text string) *File {
	t.Helper()
	f, err := Parse("k.cl", text, &Config{})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func parseExpr(t testing.TB, text string) Expr {
	t.Helper()
	return parse(t, "typedef int4 V; void f(void) { return "+text+"; }").Decls[1].(*Func).Body.List[0].(*Return).X
}

func TestPrintKeepsItsOwnLayout(t *testing.T) {
	const text = `#pragma OPENCL FP_CONTRACT OFF
typedef struct __attribute__((packed, aligned(4))) s {
  int a, *b[2];
  union { char c; };
} s;
enum e { one, two = 3 };
constant int (*constant table[2])[3] = {[1] = 0, {.a.b = 1}};
static inline int add(int a, global const int *restrict b, float[]) { return a + *b; }
__attribute__((vec_type_hint(int4))) kernel void k(void) {
  if (a) b = 1;
  else if (c) { d(); e(); }
  else {
    while (a) {}
  }
#pragma unroll 4
  for (int i = 0, j = 1; i < j; i++)
    for (;;) break;
  do {
    if ((a = b)) continue;
  } while (0);
  switch (a) {
  case 1:
  case 2: { return; }
  default:
    goto end;
  }
  total = first_long_name * 1000000 + second_long_name * 1000000 + third_long_name * 1000000 +
      fourth_long_name;
end: {}
}
`
	if got := Print(parse(t, text)); got != text {
		t.Errorf("got\n%s", got)
	}
}

func TestPrintExpressions(t *testing.T) {
	for text, want := range map[string]string{
		"((a) + (b * c))": "a + b * c", "(a + b) * c": "(a + b) * c", "a - (b - c)": "a - (b - c)",
		"a && b || c": "(a && b) || c", "a & b | c ^ d": "(a & b) | (c ^ d)", "a << b + c": "a << (b + c)",
		"a < b < c": "(a < b) < c", "a & b == c": "a & (b == c)", "!a == b": "(!a) == b", "a << 5 | a >> 27": "a << 5 | a >> 27",
		"- -a + - --b": "-(-a) + -(--b)", "(*p)++ + *p++": "(*p)++ + *p++", "f((a, b), c = d)": "f((a, b), c = d)",
		"a ? b, c : (d = e)": "a ? (b, c) : (d = e)", "sizeof a + sizeof(int *)": "sizeof(a) + sizeof(int *)",
		"(int4)(a).x": "((int4)(a)).x", "(int4)a.x": "(int4)(a.x)", "(V)(a, b).x": "((V)(a, b)).x", "(V)((a, b))": "(V)((a, b))",
		"(int)(a, b)": "(int)(a, b)", "(unsigned long int)(signed)a": "(ulong)(int)a", `"a" "b"[0]`: `"a" "b"[0]`,
		"(int[]){1, 2,}[0]": "(int[]){1, 2}[0]", "({ a; b; })": "({ a; b; })", "(int *const)a": "(int *const)a",
	} {
		if got := Print(parseExpr(t, text)); got != want {
			t.Errorf("%s prints as %s, want %s", text, got, want)
		}
	}
}

func TestPrintGuardsAnElse(t *testing.T) {
	inner := &While{Cond: Ident("b"), Body: &If{Cond: Ident("c"), Then: &Break{}}}
	text := Print(&If{Cond: Ident("a"), Then: inner, Else: &Return{}})
	if outer := parse(t, "void f(void) {"+text+"}").Decls[0].(*Func).Body.List[0].(*If); outer.Else == nil {
		t.Errorf("the else has moved in\n%s", text)
	}
}

func randomExpr(r *rand.Rand, depth int) Expr {
	if depth == 0 {
		return []Expr{Ident("a"), Int(14), &Literal{Kind: IntLit, Text: "0xe"}, Predefined("NAN")}[r.IntN(4)]
	}
	x := func() Expr { return randomExpr(r, r.IntN(depth)) }
	to := func() *TypeName {
		return &TypeName{Spec: &Spec{Name: []string{"int4", "V", "int"}[r.IntN(3)]}, Decl: &Declarator{}}
	}
	switch r.IntN(12) {
	case 0, 1:
		return &Unary{Op: types.Plus + types.Op(r.IntN(10)), X: x()}
	case 2:
		return &Assign{Op: types.Op(r.IntN(int(types.Lt))), X: x(), Y: x()}
	case 3:
		return &Cond{If: x(), Then: x(), Else: x()}
	case 4:
		return &Index{X: x(), Index: x()}
	case 5:
		return &Member{X: x(), Name: "e", Arrow: r.IntN(2) == 0}
	case 6:
		return &Cast{To: to(), X: x()}
	case 7:
		return &VectorLit{To: TypeNameOf(types.Vec(types.Int, 2), ""), Elems: []Expr{x(), x()}}
	case 8:
		return &Query{Name: "sizeof", Of: []Node{x(), to()}[r.IntN(2)]}
	case 9:
		return &CompoundLit{To: to(), Init: &InitList{Items: []*InitItem{{Value: x()}}}}
	default:
		return &Binary{Op: types.Mul + types.Op(r.IntN(int(types.Comma))), X: x(), Y: x()}
	}
}

func TestRandomTreesSurvivePrinting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		x := randomExpr(r, 8)
		text := strings.TrimSuffix(Print(&ExprStmt{X: x}), ";\n")
		if got := parseExpr(t, text); !Equal(got, x) {
			t.Fatalf("%s is read as %s", text, Print(got))
		}
	}
}
