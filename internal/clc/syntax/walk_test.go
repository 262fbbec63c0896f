package syntax

import (
	"os"
	"reflect"
	"testing"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// reachable counts the nodes under v by reflection, so as to miss no field that the walker does.
func reachable(v reflect.Value) (n int) {
	switch v.Kind() {
	case reflect.Interface:
		return reachable(v.Elem())
	case reflect.Pointer:
		if !v.IsNil() && v.Type().Implements(reflect.TypeFor[Node]()) {
			return 1 + reachable(v.Elem())
		}
	case reflect.Slice:
		for i := range v.Len() {
			n += reachable(v.Index(i))
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			n += reachable(field)
		}
	}
	return n
}

func TestWalkAndCloneReachEveryNode(t *testing.T) {
	text, err := os.ReadFile("../check/testdata/valid.cl")
	if err != nil {
		t.Fatal(err)
	}
	f := parse(t, string(text)+"void g(__typeof__(1) a) { a = ({ (int){1}; }); }")
	copied := Clone(f)
	visited := map[Node]bool{}
	for _, root := range []Node{f, copied} {
		Inspect(root, func(n Node) bool { visited[n] = true; return true })
	}
	if want := 2 * reachable(reflect.ValueOf(f)); len(visited) != want || !Equal(f, copied) {
		t.Errorf("a tree and its copy have %d distinct nodes, want %d", len(visited), want)
	}
	before := Print(f)
	Rewrite(copied, nil, func(c *Cursor) bool { c.Delete(); return true })
	if Print(f) != before || len(copied.Decls) != 0 || Equal(f, copied) {
		t.Error("emptying the copy changed the original, or failed")
	}
}

func TestRewrite(t *testing.T) {
	f := parse(t, "void f(void) { drop; a; drop; drop; if (a) drop; else drop; while (drop) mark; mark; }")
	Rewrite(f, func(c *Cursor) bool {
		switch Print(c.Node()) {
		case "drop;\n":
			c.Delete()
		case "drop":
			if c.Delete() {
				t.Error("a loop's condition was deleted")
			}
		case "mark;\n":
			c.InsertBefore(&ExprStmt{X: Ident("mark")})
			c.Replace(&Return{X: Ident("a")})
		}
		return true
	}, func(c *Cursor) bool {
		if Print(c.Node()) == "a" {
			c.Replace(&Unary{Op: types.Neg, X: Ident("a")})
		}
		return true
	})
	if want := parse(t, "void f(void) { -a; if (-a) {} while (drop) { mark; return -a; } mark; return -a; }"); !Equal(f, want) {
		t.Errorf("got\n%s", Print(f))
	}
}
