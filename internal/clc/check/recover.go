package check

import (
	"errors"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// recovery lets the checker go on after an error, to find those that do not follow from it.
type recovery struct {
	errors []*syntax.Error
	// spoilt holds the names whose declarations were not checked. Whatever names one is passed over.
	spoilt map[string]bool
	// enclosed is above 0 within an expression, whose statements fail or pass as one.
	enclosed int
}

// damaged reports whether part of the program was left unchecked.
func (r *recovery) damaged() bool { return r.spoilt != nil }

// Complete adds to an error of the parser those that the checker finds in the rest of the program.
func Complete(err error, config *syntax.Config) error {
	e, ok := errors.AsType[*syntax.Error](err)
	if !ok || e.Partial == nil {
		return err
	}
	c := newChecker(e.Partial, config)
	_ = syntax.Try(c.file) // what we do not know, in a program that is invalid anyway
	return syntax.Join(append(c.errors, e))
}

// recovering checks a declaration, a statement or a condition, and notes its error.
func (c *checker) recovering(n syntax.Node, check func()) {
	if c.enclosed > 0 && !c.damaged() {
		check()
		return
	}
	if _, broken := n.(*syntax.Broken); broken || c.damaged() && c.namesSpoilt(n) {
		c.spoil(n)
		return
	}
	depth, fn := c.names.depth(), c.fn
	var before function
	if fn != nil {
		before = *fn
	}
	e := syntax.Try(check)
	if e == nil {
		return
	}
	if e.Unsupported || c.enclosed > 0 || len(c.errors) == syntax.MaxErrors {
		panic(e)
	}
	c.errors = append(c.errors, e)
	c.spoil(n)
	for c.names.depth() > depth {
		c.closeScope()
	}
	if c.fn = fn; fn != nil {
		*fn = before
	}
}

// own visits what is checked together with n: all but the statements under it.
func own(n syntax.Node, visit func(syntax.Node)) {
	switch s := n.(type) {
	case *syntax.Func:
		own(s.Spec, visit)
		own(s.Decl, visit)
	case *syntax.Switch:
		own(s.Tag, visit)
	case *syntax.Block, *syntax.If, *syntax.While, *syntax.For, *syntax.Labeled:
	default:
		syntax.Inspect(n, func(part syntax.Node) bool {
			visit(part)
			s, isCase := n.(*syntax.Case)
			return !isCase || part != s.Body
		})
	}
}

func (c *checker) namesSpoilt(n syntax.Node) (found bool) {
	own(n, func(part syntax.Node) {
		switch part := part.(type) {
		case *syntax.Name:
			found = found || c.spoilt[part.Name]
		case *syntax.Call:
			found = found || c.spoilt[part.Name]
		case *syntax.Spec:
			found = found || c.spoilt[part.Name]
		case *syntax.RecordSpec:
			found = found || c.spoilt[part.Tag]
		case *syntax.EnumSpec:
			found = found || c.spoilt[part.Tag]
		case *syntax.Broken:
			found = true
		}
	})
	return found
}

// spoil notes the names that n would have declared.
func (c *checker) spoil(n syntax.Node) {
	if c.spoilt == nil {
		c.spoilt = map[string]bool{}
	}
	var parameters []*syntax.Declarator
	own(n, func(part syntax.Node) {
		switch part := part.(type) {
		case *syntax.Broken:
			for _, name := range part.Declares {
				c.spoilt[name] = !builtins.Known(name)
			}
		case *syntax.TypeName:
			parameters = append(parameters, part.Decl)
		case *syntax.Declarator:
			if !slices.Contains(parameters, part) {
				c.spoilt[part.Name] = true
			}
		case *syntax.Enumerator:
			c.spoilt[part.Name] = true
		case *syntax.RecordSpec:
			c.spoilt[part.Tag] = c.spoilt[part.Tag] || part.Defines
		case *syntax.EnumSpec:
			c.spoilt[part.Tag] = c.spoilt[part.Tag] || part.Defines
		}
	})
	delete(c.spoilt, "")
}

// forget drops the spoilt names that were a function's own, so that they hide no error in the next.
func (c *checker) forget(before map[string]bool) {
	for name := range c.spoilt {
		c.spoilt[name] = before[name]
	}
}
