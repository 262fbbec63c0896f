package check

import (
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// scopes maps names to what they mean in the innermost scope that declares them.
type scopes[T any] struct {
	visible map[string]binding[T]
	hidden  []binding[T] // to restore as scopes end
	marks   []int        // the length of hidden as each open scope began
}

type binding[T any] struct {
	name  string
	value T
	depth int // 1 for the file, 0 for no binding
}

func (s *scopes[T]) depth() int { return len(s.marks) + 1 }

func (s *scopes[T]) lookup(name string) T { return s.visible[name].value }

// innermost returns what the innermost scope itself binds to name.
func (s *scopes[T]) innermost(name string) (none T) {
	if b := s.visible[name]; b.depth == s.depth() {
		return b.value
	}
	return none
}

func (s *scopes[T]) bind(name string, value T) {
	if s.visible == nil {
		s.visible = map[string]binding[T]{}
	}
	if len(s.marks) > 0 {
		old := s.visible[name]
		old.name = name
		s.hidden = append(s.hidden, old)
	}
	s.visible[name] = binding[T]{name, value, s.depth()}
}

func (s *scopes[T]) open() { s.marks = append(s.marks, len(s.hidden)) }

func (s *scopes[T]) close() {
	mark := s.marks[len(s.marks)-1]
	for i := len(s.hidden) - 1; i >= mark; i-- {
		s.visible[s.hidden[i].name] = s.hidden[i]
	}
	s.hidden, s.marks = s.hidden[:mark], s.marks[:len(s.marks)-1]
}

func (c *checker) openScope() {
	c.names.open()
	c.tags.open()
}

func (c *checker) closeScope() {
	c.names.close()
	c.tags.close()
}

func (c *checker) atFileScope() bool { return c.names.depth() == 1 }

// declare binds a name that may be declared only once in a scope.
func (c *checker) declare(at syntax.Node, sym *syntax.Symbol) {
	if old := c.names.innermost(sym.Name); old != nil {
		c.redeclared(at, old, "is already declared")
	}
	c.bind(at, sym)
}

func (c *checker) bind(at syntax.Node, sym *syntax.Symbol) {
	if c.config.BuiltinType(sym.Name) != nil {
		if c.atFileScope() {
			c.refuse(at, "'%s' is the name of a built-in type", sym.Name)
		}
		c.unmodelled(at, "'"+sym.Name+"' hides a built-in type")
	}
	if c.atFileScope() && builtins.Known(sym.Name) {
		c.extension(at, "'"+sym.Name+"' is also the name of a built-in function")
	}
	if sym.Name[0] == '_' && syntax.IsForeign(sym.Name) {
		c.extension(at, "the name '"+sym.Name+"' is reserved")
	}
	c.names.bind(sym.Name, sym)
}

func (c *checker) redeclared(at syntax.Node, old *syntax.Symbol, how string) {
	if p := c.File.Sources.Position(old.Decl.Where().Start); p.Line > 0 {
		c.fail(at, "'%s' %s at %s", old.Name, how, p)
	}
	c.fail(at, "'%s' %s", old.Name, how)
}

// undeclared reports a name that nothing declares.
func (c *checker) undeclared(at syntax.Node, kind, name string) {
	s, standard := syntax.StandardConstant(name)
	switch {
	case standard && s.Needs != "" && !c.config.Has(s.Needs):
		c.refuse(at, "'%s' needs %s, which this device lacks", name, s.Needs)
	case standard && c.version < s.Since:
		c.refuseWith(at, needsVersion2, "'%s' is not in this version of OpenCL C", name)
	case syntax.IsForeign(name):
		c.unsupported(at, "'%s'", name)
	case cudaNames[name] != "":
		c.failWith(at, "That is CUDA; in OpenCL C write "+cudaNames[name]+".", "undeclared %s '%s'", kind, name)
	case kind == "function" && name[len(name)-1] == 'f' && builtins.Known(name[:len(name)-1]):
		c.refuseWith(at, "Write '"+name[:len(name)-1]+"', which takes every floating-point type.", "undeclared function '%s'", name)
	}
	e := syntax.Error{Msg: "undeclared " + kind + " '" + name + "'", MustReject: kind != "function"} // a vendor may have a function of any name
	e.Excuse(name, c.File.VendorExtension)
	c.raise(at, e)
}

const needsVersion2 = "It needs -cl-std=CL2.0 or later."

var cudaNames = map[string]string{
	"threadIdx": "get_local_id(0)", "blockIdx": "get_group_id(0)",
	"blockDim": "get_local_size(0)", "gridDim": "get_num_groups(0)",
}
