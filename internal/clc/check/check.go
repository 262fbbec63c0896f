// Package check type-checks OpenCL C. It fills in the checked fields of a tree
// and never changes its shape, so it may be run again after an edit.
//
// Where the specification leaves room, the rules are Clang's. What Clang only
// warns of is accepted, but makes the program unportable; what we do not know
// is unsupported, never invalid.
package check

import (
	"fmt"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A Program is a tree that passed the checker.
type Program struct {
	File    *syntax.File
	Kernels []*syntax.Func // those defined, in order
	Funcs   []*syntax.Func // kernels included
	// Globals holds every object that lives as long as the program, in order.
	Globals []*syntax.Symbol
	// Attributes holds those of all a function's declarations.
	Attributes map[*syntax.Symbol][]*syntax.Attr
	Builtins   map[*syntax.Call]*builtins.Overload
	// Portable is set if every conforming compiler must accept the program.
	// If not, Unportable gives the first reason.
	Portable   bool
	Unportable string
	// Unmodelled, unless empty, says why a right compiler may give the program
	// another meaning than its tree has. Such a program cannot be judged by running it.
	Unmodelled string
	Warnings   []string
}

const (
	maxWarnings   = 10
	maxObjectSize = 1 << 40 // bytes
	maxTypeDepth  = 64      // pointers and array dimensions, through typedefs too
)

type checker struct {
	*Program
	config  *syntax.Config
	version int
	dialect builtins.Dialect
	// pointee is the address space that an unqualified pointer points to.
	pointee types.Space
	double  bool            // the device has it
	enabled map[string]bool // extensions, by #pragma

	names scopes[*syntax.Symbol]
	tags  scopes[*tag]
	// linked holds functions and objects, whatever the scope that declared them.
	// Only overloadable functions share a name.
	linked   map[string][]*entity
	entities map[*syntax.Symbol]*entity
	fn       *function // the one whose body is being checked

	records    map[*types.Record]*record
	variants   map[variant]*types.Type
	folder     folder
	constants  map[*syntax.Symbol]bool // the const variables whose initialisers are constant
	wide       map[syntax.Expr]bool    // see longlong.go
	looseFlags []*syntax.Literal       // see sampler.go
	argTypes   []*types.Type
	recovery
}

// Source parses and checks a program. An error is a *syntax.Error.
func Source(path, text string, c *syntax.Config) (*Program, error) {
	f, err := syntax.Parse(path, text, c)
	if err != nil {
		return nil, Complete(err, c)
	}
	return File(f, c)
}

// File checks a tree, parsed or built. An error is a *syntax.Error.
func File(f *syntax.File, config *syntax.Config) (*Program, error) {
	c := newChecker(f, config)
	fatal := syntax.Try(c.file)
	switch {
	case len(c.errors) > 0:
		return nil, syntax.Join(c.errors)
	case fatal != nil:
		return nil, fatal
	}
	return c.Program, nil
}

func (c *checker) file() {
	f := c.File
	if e := f.Unmodelled; e != nil {
		c.unmodelled(e, e.Msg)
	}
	if e := f.Unportable; e != nil {
		c.extension(e, e.Msg)
	}
	for _, d := range f.Decls {
		c.recovering(d, func() { c.topLevel(d) })
	}
	if !c.damaged() {
		c.link()
		c.reportWide()
		c.reportLooseFlags()
	}
}

func (c *checker) topLevel(d syntax.Stmt) {
	switch d := d.(type) {
	case *syntax.Func:
		c.function(d)
	case *syntax.Decl:
		c.declaration(d)
	case *syntax.Pragma:
		c.pragma(d, true)
	default:
		c.fail(d, "a statement cannot stand outside a function")
	}
}

func newChecker(f *syntax.File, config *syntax.Config) *checker {
	c := &checker{
		Program: &Program{File: f, Portable: true, Builtins: map[*syntax.Call]*builtins.Overload{}, Attributes: map[*syntax.Symbol][]*syntax.Attr{}},
		config:  config, version: config.LanguageVersion(), pointee: types.Private, double: config.Has("cl_khr_fp64"),
		enabled: map[string]bool{}, linked: map[string][]*entity{}, entities: map[*syntax.Symbol]*entity{},
		records:   map[*types.Record]*record{},
		variants:  map[variant]*types.Type{},
		constants: map[*syntax.Symbol]bool{}, wide: map[syntax.Expr]bool{},
		folder: folder{lenient: true, known: map[syntax.Expr]types.Value{}},
	}
	if config.Has("__opencl_c_generic_address_space") {
		c.pointee = types.Generic
	}
	c.dialect = builtins.Dialect{Version: c.version, AddressBits: 8 * config.PointerBytes(), Has: c.has}
	return c
}

// has reports whether the program may use an extension at this point.
func (c *checker) has(name string) bool {
	if name == "cl_khr_fp16" {
		return c.enabled[name]
	}
	return c.config.Has(name)
}

func (c *checker) raise(at syntax.Node, e syntax.Error) {
	e.Span, e.Sources = *at.Where(), c.File.Sources
	panic(e.Doubt(c.File.Unmodelled))
}

// fail reports what the specification demands a diagnostic for.
func (c *checker) fail(at syntax.Node, format string, args ...any) {
	c.failWith(at, "", format, args...)
}

func (c *checker) failWith(at syntax.Node, hint, format string, args ...any) {
	c.raise(at, syntax.Error{Msg: fmt.Sprintf(format, args...), Hint: hint, MustReject: true})
}

// refuse reports what is invalid, though a compiler may let it pass.
func (c *checker) refuse(at syntax.Node, format string, args ...any) {
	c.refuseWith(at, "", format, args...)
}

func (c *checker) refuseWith(at syntax.Node, hint, format string, args ...any) {
	c.raise(at, syntax.Error{Msg: fmt.Sprintf(format, args...), Hint: hint})
}

func (c *checker) unsupported(at syntax.Node, format string, args ...any) {
	c.raise(at, syntax.Error{Msg: "clfuzz does not support " + fmt.Sprintf(format, args...), Unsupported: true})
}

// extension notes something that not every compiler takes.
func (c *checker) extension(at syntax.Node, msg string) {
	if c.Portable {
		c.Portable, c.Unportable = false, c.File.Sources.Describe(*at.Where(), msg)
	}
}

// warn notes a breach of the rules that Clang lets pass with a warning.
func (c *checker) warn(at syntax.Node, format string, args ...any) {
	if len(c.Warnings) < maxWarnings {
		msg := fmt.Sprintf(format, args...)
		c.extension(at, msg)
		c.Warnings = append(c.Warnings, c.File.Sources.Describe(*at.Where(), msg))
	}
}

// unmodelled notes something whose meaning compilers differ on, or the tree does not hold.
func (c *checker) unmodelled(at syntax.Node, msg string) {
	if c.Unmodelled == "" {
		c.extension(at, msg)
		c.Unmodelled = c.File.Sources.Describe(*at.Where(), msg)
	}
}

// A variant is a type made from another. The checker keeps them, since
// expressions ask for the same few again and again.
type variant struct {
	of    *types.Type
	how   uint8
	qual  types.Qual
	space types.Space
}

const (
	qualifiedVariant = iota
	bareVariant
	pointerVariant
)

func (c *checker) variant(v variant) *types.Type {
	t := c.variants[v]
	if t != nil {
		return t
	}
	switch v.how {
	case qualifiedVariant:
		t = v.of.Qualified(v.qual, v.space)
	case bareVariant:
		t = v.of.Unqualified()
	default:
		t = types.PointerTo(v.of, c.config.PointerBytes())
	}
	c.variants[v] = t
	return t
}

func (c *checker) qualified(t *types.Type, q types.Qual, s types.Space) *types.Type {
	if q == 0 && s == types.NoSpace {
		return t
	}
	return c.variant(variant{t, qualifiedVariant, q, s})
}

func (c *checker) bare(t *types.Type) *types.Type {
	if t.Kind <= types.Vector || t.Qual == 0 && t.Space == types.NoSpace {
		return t.Unqualified()
	}
	return c.variant(variant{of: t, how: bareVariant})
}

func (c *checker) pointerTo(t *types.Type) *types.Type {
	if t.Space == types.NoSpace {
		t = c.qualified(t, 0, c.pointee)
	}
	return c.variant(variant{of: t, how: pointerVariant})
}
