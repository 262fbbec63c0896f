package reducer

import (
	"strconv"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// A scoper walks a program by C's rules of scope. It serves where the checker cannot:
// in a program that does not check, and in one whose declarations have just been moved.
type scoper struct {
	visible map[string][]*syntax.Symbol // innermost last
	opened  []string                    // the names declared in the open scopes, in order
	// declare is given each declaration and the symbol that its name had; it returns the name and symbol to enter.
	declare func(decl syntax.Node, name string, outer *syntax.Symbol, global bool) (string, *syntax.Symbol)
	use     func(x syntax.Expr)
	depth   int
}

func (s *scoper) lookup(name string) *syntax.Symbol {
	if list := s.visible[name]; len(list) > 0 {
		return list[len(list)-1]
	}
	return nil
}

func (s *scoper) enter(decl syntax.Node, name string) {
	if name != "" {
		name, sym := s.declare(decl, name, s.lookup(name), s.depth == 0)
		s.visible[name] = append(s.visible[name], sym)
		s.opened = append(s.opened, name)
	}
}

func (s *scoper) scoped(f func()) {
	mark := len(s.opened)
	s.depth++
	f()
	s.depth--
	for _, name := range s.opened[mark:] {
		s.visible[name] = s.visible[name][:len(s.visible[name])-1]
	}
	s.opened = s.opened[:mark]
}

func (s *scoper) walk(n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Func:
		s.walk(n.Spec)
		s.enter(n, n.Decl.Name)
		s.scoped(func() {
			for _, p := range paramsOf(n) {
				s.walk(p)
				s.enter(p.Decl, p.Decl.Name)
			}
			syntax.Children(n.Body, s.walk)
		})
	case *syntax.Block, *syntax.For:
		s.scoped(func() { syntax.Children(n, s.walk) })
	case *syntax.RecordSpec:
		for _, f := range n.Fields {
			syntax.Children(f, s.walk)
		}
	case *syntax.Decl:
		s.walk(n.Spec)
		for _, x := range n.Decls {
			s.enter(x, x.Name)
			s.walk(x)
		}
	case *syntax.Enumerator:
		syntax.Children(n, s.walk)
		s.enter(n, n.Name)
	case *syntax.Name, *syntax.Call:
		s.use(n.(syntax.Expr))
		syntax.Children(n, s.walk)
	default:
		syntax.Children(n, s.walk)
	}
}

// binding returns where a declaration or a use keeps its name and its symbol.
func binding(n syntax.Node) (*string, **syntax.Symbol) {
	switch n := n.(type) {
	case *syntax.Func:
		return binding(n.Decl)
	case *syntax.Declarator:
		return &n.Name, &n.Symbol
	case *syntax.Enumerator:
		return &n.Name, &n.Symbol
	case *syntax.Name:
		return &n.Name, &n.Symbol
	case *syntax.Call:
		return &n.Name, &n.Symbol
	}
	return nil, nil
}

// resolve gives symbols to a program that does not check.
func resolve(f *syntax.File) {
	s := &scoper{visible: map[string][]*syntax.Symbol{}}
	s.declare = func(decl syntax.Node, name string, outer *syntax.Symbol, global bool) (string, *syntax.Symbol) {
		sym := outer
		if outer == nil || !global {
			sym = &syntax.Symbol{Name: name, Type: intType, Decl: decl, Static: global}
		}
		if is[*syntax.Func](decl) {
			sym.Kind, sym.Decl = syntax.FuncSymbol, decl
		}
		_, slot := binding(decl)
		*slot = sym
		return name, sym
	}
	s.use = func(x syntax.Expr) {
		name, slot := binding(x)
		*slot = s.lookup(*name)
	}
	s.walk(f)
}

// distinguish renames each local variable that clashes with a name in scope.
func distinguish(f *syntax.File) {
	used := namesIn(f)
	renamed := map[*syntax.Symbol]string{}
	next := map[string]int{}
	s := &scoper{visible: map[string][]*syntax.Symbol{}}
	s.declare = func(decl syntax.Node, name string, outer *syntax.Symbol, global bool) (string, *syntax.Symbol) {
		spelt, slot := binding(decl)
		sym := *slot
		if sym == nil {
			return name, &syntax.Symbol{}
		}
		if outer != nil && outer != sym && !global && sym.Kind != syntax.TypeSymbol {
			for used[*spelt] {
				next[name]++
				*spelt = name + "_" + strconv.Itoa(next[name]+1)
			}
			used[*spelt], renamed[sym] = true, *spelt
		}
		return *spelt, sym
	}
	s.use = func(x syntax.Expr) {
		if name, slot := binding(x); renamed[*slot] != "" {
			*name = renamed[*slot]
		}
	}
	s.walk(f)
}

// namesIn is the set of names that are declared or used under n.
func namesIn(n syntax.Node) map[string]bool {
	names := map[string]bool{}
	syntax.Inspect(n, func(n syntax.Node) bool {
		if name, _ := binding(n); name != nil {
			names[*name] = true
		}
		return true
	})
	return names
}
