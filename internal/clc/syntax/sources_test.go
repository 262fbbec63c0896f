package syntax

import (
	"slices"
	"strings"
	"testing"
)

const macroText = `#define SQ(x) ((x) * (x))
#define ONE 1
#define SUM a + b
int f(int a, int b) {
	int c = (a - ONE) * SQ(b ^ 2);
	c = SUM * lo\
ng_name;
}`

func find(t *testing.T, f *File, printed string) (found Node) {
	t.Helper()
	Inspect(f, func(n Node) bool {
		if found == nil && Print(n) == printed {
			found = n
		}
		return true
	})
	if found == nil {
		t.Fatalf("there is no %s", printed)
	}
	return found
}

func TestRanges(t *testing.T) {
	f := parse(t, macroText)
	for _, tc := range []struct {
		node, covers, replaced string
		inMacro                bool
	}{
		{"a - 1", "a - ONE", "@", false},
		{"1", "ONE", "@", false},
		{"(a - 1) * ((b ^ 2) * (b ^ 2))", "(a - ONE) * SQ(b ^ 2)", "@", false},
		{"b ^ 2", "SQ(b ^ 2)", "((@) * (b ^ 2))", true},
		{"b * long_name", "SUM * lo\\\nng_name", "a + @", true},
	} {
		n := find(t, f, tc.node)
		r, _ := f.Sources.Range(n)
		edit, _ := f.Sources.Replace(*n.Where(), "@")
		if got := macroText[r.Start:r.End]; got != tc.covers || r.InMacro != tc.inMacro || edit != (Edit{"k.cl", r.Start, r.End, tc.replaced}) {
			t.Errorf("%s covers %q (in a macro: %v) and is replaced by %+v", tc.node, got, r.InMacro, edit)
		}
	}
	if _, ok := f.Sources.Range(Ident("a")); ok {
		t.Error("a built node has a range")
	}
}

func TestApply(t *testing.T) {
	f := parse(t, macroText)
	square := find(t, f, "(b ^ 2) * (b ^ 2)").(*Binary)
	start := f.Decls[0].Where().Start
	changes := []Change{{*square.Y.Where(), "q"}, {*square.X.Where(), "p"}, {Span{start, start}, "static "}}
	want := strings.NewReplacer("SQ(b ^ 2)", "((p) * (q))", "int f", "static int f").Replace(macroText)
	if got, ok := f.Sources.Apply("k.cl", changes); !ok || got != want {
		t.Errorf("got %v and\n%s", ok, got)
	}
	if _, ok := f.Sources.Apply("k.cl", append(changes, Change{At: square.Span})); ok {
		t.Error("overlapping changes were made")
	}
}

// TestEveryNodeCanBeReplacedByItself goes through the user's text, macros and all.
func TestEveryNodeCanBeReplacedByItself(t *testing.T) {
	f := parse(t, macroText)
	Inspect(f.Decls[0], func(n Node) bool {
		text := Print(n)
		if _, ok := n.(Expr); ok {
			text = "(" + text + ")"
		} else if _, ok := n.(Stmt); !ok {
			return true
		}
		if edited, ok := f.Sources.Apply("k.cl", []Change{{*n.Where(), text}}); !ok || !Equal(parse(t, edited), f) {
			t.Errorf("replacing %s gives\n%s", text, edited)
		}
		return true
	})
}

func TestDescribe(t *testing.T) {
	f := parse(t, macroText)
	for node, want := range map[string]string{
		"b ^ 2": "k.cl:5:25: here\n  int c = (a - ONE) * SQ(b ^ 2);\n                         ^~~~~",
		"1": "k.cl:5:15: here\n  int c = (a - ONE) * SQ(b ^ 2);\n               ^~~\n" +
			"k.cl:2:13: note: from the macro 'ONE'\n  #define ONE 1\n              ^",
	} {
		if got := f.Sources.Describe(*find(t, f, node).Where(), "here"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
	if got := (*Sources)(nil).Describe(Span{}, "here"); got != "here" {
		t.Errorf("with no sources: %q", got)
	}
}

func TestPositionsInIncludedFiles(t *testing.T) {
	f, err := Parse("k.cl", "#include \"a b.h\"\nT b;", &Config{Macros: []string{"T=int"}, ReadFile: files(map[string]string{"a b.h": "\n T a;"})})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, d := range f.Decls {
		got = append(got, f.Sources.Position(d.Where().Start).String())
	}
	if got = append(got, f.Sources.Files()...); !slices.Equal(got, []string{"a b.h:2:2", "k.cl:2:1", "k.cl", "a b.h"}) {
		t.Errorf("got %q", got)
	}
}
