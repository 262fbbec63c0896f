package check

import (
	"maps"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A function is the state of checking one body.
type function struct {
	*entity
	depth int // of the outermost block's scope
	jumps
	loops, breakable int
	choice           *choice
}

// A choice is a switch whose body is being checked.
type choice struct {
	*syntax.Switch
	values     map[uint64]bool // of the cases that have one
	ranges     []*syntax.Case
	hasDefault bool
	loops      int // the function's count at the switch
}

func (c *checker) function(f *syntax.Func) {
	d := f.Decl
	if len(d.Derived) == 0 || d.Derived[0].Kind != types.Func || f.Spec.Storage&syntax.Typedef != 0 {
		c.fail(d, "only a function can have a body")
	}
	c.storageClass(f.Spec, true)
	e := c.declareFunc(f.Spec, d, c.derive(c.specType(f.Spec), d.Derived))
	if e.defined {
		c.redeclared(d, e.sym, "is already defined")
	}
	if result := d.Type.Elem; result.Kind != types.Void && !complete(result) {
		c.fail(d, "the result has the incomplete type '%s'", result)
	}
	e.defined, e.sym.Decl = true, f
	if c.Funcs = append(c.Funcs, f); e.kernel {
		c.Kernels = append(c.Kernels, f)
	}
	c.openScope()
	c.fn = &function{entity: e, depth: c.names.depth()}
	for _, p := range d.Derived[0].Params {
		if !complete(p.Decl.Type) {
			c.fail(p, "the parameter has the incomplete type '%s'", p.Decl.Type)
		}
		if p.Decl.Name == "" {
			c.warn(p, "the parameter has no name")
		} else {
			c.names.bind(p.Decl.Name, p.Decl.Symbol)
		}
	}
	spoilt := maps.Clone(c.spoilt)
	if c.statements(f.Body.List); c.damaged() {
		c.forget(spoilt)
	} else {
		c.resolveJumps()
	}
	c.closeScope()
	c.fn = nil
}

func (c *checker) statements(list []syntax.Stmt) {
	first := true
	for _, s := range list {
		switch s := s.(type) {
		case *syntax.Pragma:
			c.recovering(s, func() { c.pragma(s, first) })
			continue
		case *syntax.Decl:
			c.recovering(s, func() { c.declaration(s) })
		default:
			c.stmt(s)
		}
		first = false
	}
}

func (c *checker) stmt(s syntax.Stmt) { c.recovering(s, func() { c.bareStmt(s) }) }

func (c *checker) bareStmt(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.Block:
		c.openScope()
		c.statements(s.List)
		c.closeScope()
	case *syntax.ExprStmt:
		c.discard(s.X)
	case *syntax.If:
		c.recovering(s.Cond, func() { c.condition(s.Cond) })
		c.branch(s.Then)
		if s.Else != nil {
			c.branch(s.Else)
		}
	case *syntax.For:
		c.forStmt(s)
	case *syntax.While:
		c.loopHints(s.Hints)
		c.loop(s.Cond, s.Body)
	case *syntax.Switch:
		c.switchStmt(s)
	case *syntax.Case:
		c.caseStmt(s)
	case *syntax.Labeled:
		c.label(s)
	case *syntax.Goto:
		c.jump(s)
	case *syntax.Break:
		if c.fn.breakable == 0 {
			c.fail(s, "'break' stands outside any loop or switch")
		}
	case *syntax.Continue:
		if c.fn.loops == 0 {
			c.fail(s, "'continue' stands outside any loop")
		}
	case *syntax.Return:
		c.returnStmt(s)
	default:
		c.fail(s, "a declaration cannot stand here without braces around it")
	}
}

func (c *checker) forStmt(s *syntax.For) {
	c.loopHints(s.Hints)
	c.openScope()
	if s.Init != nil {
		c.recovering(s.Init, func() { c.forInit(s.Init) })
	}
	if s.Post != nil {
		c.recovering(s.Post, func() { c.discard(s.Post) })
	}
	c.loop(s.Cond, s.Body)
	c.closeScope()
}

func (c *checker) forInit(init syntax.Stmt) {
	switch init := init.(type) {
	case *syntax.Decl:
		c.declaration(init)
		for _, d := range init.Decls {
			if d.Symbol.Kind != syntax.VarSymbol || d.Symbol.Static {
				c.refuse(d, "a for loop can declare only ordinary variables")
			}
		}
	case *syntax.ExprStmt:
		c.discard(init.X)
	default:
		if b, ok := init.(*syntax.Block); !ok || len(b.List) > 0 {
			c.fail(init, "a for loop must begin with a declaration or an expression")
		}
	}
}

func (c *checker) loop(cond syntax.Expr, body syntax.Stmt) {
	if cond != nil {
		c.recovering(cond, func() { c.condition(cond) })
	}
	f := c.fn
	outer := f.loopStart
	f.loops, f.breakable, f.loopStart = f.loops+1, f.breakable+1, len(f.gotos)
	c.branch(body)
	f.loops, f.breakable, f.loopStart = f.loops-1, f.breakable-1, outer
}

func (c *checker) switchStmt(s *syntax.Switch) {
	t := c.promote(s.Tag)
	if !t.Kind.IsInteger() {
		c.fail(s.Tag, "a switch needs an integer, not '%s'", t)
	}
	s.Cases = nil
	outer := c.fn.choice
	c.fn.choice = &choice{Switch: s, values: map[uint64]bool{}, loops: c.fn.loops}
	c.fn.breakable++
	c.branch(s.Body)
	c.fn.breakable--
	c.fn.choice = outer
}

func (c *checker) caseStmt(s *syntax.Case) {
	sw := c.fn.choice
	switch {
	case sw == nil:
		c.fail(s, "the label stands outside any switch")
	case s.Value == nil && sw.hasDefault:
		c.fail(s, "the switch already has a default")
	case s.Value == nil:
		sw.hasDefault, s.Count = true, 0
	default:
		c.caseValues(s, sw)
	}
	if c.fn.loops > sw.loops {
		c.extension(s, irreducible)
	}
	c.fn.lastLabel = nil
	sw.Cases = append(sw.Cases, s)
	c.stmt(s.Body)
}

// maxCaseRanges keeps the search for overlaps in proportion to the switch.
const maxCaseRanges = 1000

func (c *checker) caseValues(s *syntax.Case, sw *choice) {
	tag := sw.Tag.Info().Used
	value := func(x syntax.Expr) uint64 {
		bits := builtins.Int(tag.Kind, uint64(c.requireInteger(x, "a case's value"))).Bits
		x.Info().Used = tag
		return bits
	}
	s.Const, s.Count = value(s.Value), 1
	if s.Last != nil {
		c.extension(s, "a range of cases is an extension")
		last := value(s.Last)
		if s.Count = last - s.Const + 1; s.Count == 0 && isAbove(tag, last, s.Const) || len(sw.ranges) == maxCaseRanges {
			c.unsupported(s, "a range of every value, or more ranges than the limit of %d", maxCaseRanges)
		}
		if isAbove(tag, s.Const, last) {
			c.warn(s.Value, "the range of cases is empty")
			s.Count = 0
		}
	}
	overlaps := func(other *syntax.Case) bool {
		return other.Count > 0 && s.Count > 0 && (other.Const-s.Const < s.Count || s.Const-other.Const < other.Count)
	}
	if s.Last == nil && (sw.values[s.Const] || slices.ContainsFunc(sw.ranges, overlaps)) || s.Last != nil && slices.ContainsFunc(sw.Cases, overlaps) {
		c.fail(s.Value, "the switch already has a case for this value")
	}
	if s.Last == nil {
		sw.values[s.Const] = true
	} else {
		sw.ranges = append(sw.ranges, s)
	}
}

func isAbove(t *types.Type, a, b uint64) bool {
	if t.Kind.IsSigned() {
		return int64(a) > int64(b)
	}
	return a > b
}

func (c *checker) returnStmt(s *syntax.Return) {
	name, result := c.fn.sym.Name, c.fn.sym.Type.Elem
	switch {
	case s.X == nil && result.Kind != types.Void:
		c.refuse(s, "'%s' must return a value", name)
	case s.X == nil:
	case result.Kind != types.Void:
		c.assignable(s.X, c.value(s.X), result)
	case c.value(s.X).Kind == types.Void:
		c.extension(s, "returning a void expression is an extension")
	default:
		c.refuse(s, "'%s' returns void, so it cannot return a value", name)
	}
}
