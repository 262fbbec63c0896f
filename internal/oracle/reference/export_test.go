package reference

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// FixtureCases returns each kernel of testdata as a case of its own, with only the functions that it calls.
func FixtureCases(t testing.TB) []*corpus.Case {
	t.Helper()
	var cases []*corpus.Case
	paths, _ := filepath.Glob("testdata/*.cl")
	for _, path := range paths {
		p, c := loadFixtures(t, path, Options{})
		for _, k := range p.Kernels() {
			needed := map[syntax.Node]bool{}
			addCallees(k.Func, needed)
			decls := slices.DeleteFunc(slices.Clone(p.File.Decls), func(s syntax.Stmt) bool {
				_, isFunc := s.(*syntax.Func)
				return isFunc && !needed[s]
			})
			cases = append(cases, &corpus.Case{
				Source:  syntax.Print(&syntax.File{Decls: decls}),
				Options: c.Options[:len(c.Options)-1],
				Tests:   []corpus.Test{defaultTest(k)},
			})
		}
	}
	return cases
}

func addCallees(fn syntax.Node, set map[syntax.Node]bool) {
	set[fn] = true
	syntax.Inspect(fn, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.Call); ok && call.Symbol != nil && !set[call.Symbol.Decl] {
			addCallees(call.Symbol.Decl, set)
		}
		return true
	})
}
