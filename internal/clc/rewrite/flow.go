package rewrite

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A Flow is the part of a file that computes what a kernel stores through one
// argument: the values, and the branches and loops that they are computed in.
// What only counts a loop's turns or makes an address is left out.
type Flow struct {
	file        *syntax.File
	addressBits int
	nodes       map[syntax.Node]bool
	writes      []write
	arguments   []*syntax.Symbol // the kernel's
	// aliases leads from a variable to the one that stands for all that may be reached through it.
	aliases map[*syntax.Symbol]*syntax.Symbol
	wanted  map[*syntax.Symbol]bool
}

// A write gives a value to a variable, to what a pointer reaches, or to a function's result.
type write struct {
	to    *syntax.Symbol
	value syntax.Expr
	path  []syntax.Node // its ancestors
}

// FlowTo follows the data back from a kernel's argument. It takes no notice of the order of statements.
func FlowTo(file *syntax.File, addressBits int, kernel string, arg int) *Flow {
	fl := &Flow{
		file: file, addressBits: addressBits,
		nodes: map[syntax.Node]bool{}, aliases: map[*syntax.Symbol]*syntax.Symbol{}, wanted: map[*syntax.Symbol]bool{},
	}
	var jumps [][]syntax.Node
	var output *syntax.Symbol
	walkAll(file, func(f *finder, n syntax.Node) {
		fl.noteWrites(n, f.path)
		if isJump(n) && !isLabel(n) {
			jumps = append(jumps, append(slices.Clone(f.path), n))
		}
		if fn, ok := n.(*syntax.Func); ok && fn.Decl.Name == kernel {
			output = paramSymbol(fn, arg)
			for _, param := range fn.Decl.Derived[0].Params {
				fl.arguments = append(fl.arguments, param.Decl.Symbol)
			}
		}
	})
	fl.want(output)
	for _, path := range jumps {
		fl.addControl(path)
	}
	return fl
}

// walkAll visits the code that runs.
func walkAll(file *syntax.File, visit func(*finder, syntax.Node)) {
	f := &finder{file: file, rule: &Rule{find: visit}}
	for _, decl := range file.Decls {
		f.walk(decl)
	}
}

func paramSymbol(fn *syntax.Func, i int) *syntax.Symbol {
	if params := fn.Decl.Derived[0].Params; i < len(params) {
		return params[i].Decl.Symbol
	}
	return nil
}

func (fl *Flow) noteWrites(n syntax.Node, path []syntax.Node) {
	note := func(to *syntax.Symbol, value syntax.Expr) {
		if to == nil || value == nil {
			return
		}
		fl.writes = append(fl.writes, write{to, value, slices.Clone(path)})
		for _, from := range pointedAt(value) {
			if a, b := fl.standIn(from), fl.standIn(to); a != b {
				fl.aliases[a] = b
			}
		}
	}
	switch n := n.(type) {
	case *syntax.Declarator:
		note(n.Symbol, n.Init)
	case *syntax.Assign:
		note(baseOf(n.X), n)
	case *syntax.Unary:
		if n.Op >= types.PreInc {
			note(baseOf(n.X), n)
		}
	case *syntax.Return:
		if fn, ok := path[0].(*syntax.Func); ok {
			note(fn.Decl.Symbol, n.X)
		}
	case *syntax.Call:
		for i, arg := range n.Args {
			if n.Symbol == nil && isAddress(arg) && builtins.ClassOf(n.Name) != builtins.Load {
				note(baseOf(arg), n)
			} else if fn := definitionOf(n); fn != nil {
				note(paramSymbol(fn, i), arg)
			}
		}
	}
}

func definitionOf(call *syntax.Call) *syntax.Func {
	if call.Symbol == nil {
		return nil
	}
	fn, _ := call.Symbol.Decl.(*syntax.Func)
	return fn
}

func isAddress(e syntax.Expr) bool {
	t := e.Info().Type
	return t != nil && (t.Kind == types.Pointer || t.Kind == types.Array)
}

// baseOf returns the variable that a place is part of or is reached through, or nil.
func baseOf(e syntax.Expr) *syntax.Symbol {
	switch e := e.(type) {
	case *syntax.Name:
		return e.Symbol
	case *syntax.Call:
		if e.Symbol != nil {
			return e.Symbol
		}
	}
	var base *syntax.Symbol
	_, isMember := e.(*syntax.Member)
	_, isUnary := e.(*syntax.Unary)
	syntax.Children(e, func(child syntax.Node) {
		if x, ok := child.(syntax.Expr); ok && base == nil && (isAddress(x) || isMember || isUnary || x.Info().LValue && is[*syntax.Index](e)) {
			base = baseOf(x)
		}
	})
	return base
}

// pointedAt lists the variables whose addresses a value may hold.
func pointedAt(value syntax.Expr) (symbols []*syntax.Symbol) {
	syntax.Inspect(value, func(n syntax.Node) bool {
		e, ok := n.(syntax.Expr)
		if ok && isAddress(e) && !is[*syntax.InitList](e) {
			if base := baseOf(e); base != nil {
				symbols = append(symbols, base)
			}
		}
		return !ok || e.Info().Type == nil || !e.Info().Type.IsNumeric()
	})
	return symbols
}

func (fl *Flow) standIn(s *syntax.Symbol) *syntax.Symbol {
	for fl.aliases[s] != nil {
		s = fl.aliases[s]
	}
	return s
}

func (fl *Flow) want(s *syntax.Symbol) {
	if s = fl.standIn(s); s == nil || fl.wanted[s] {
		return
	}
	fl.wanted[s] = true
	for _, w := range fl.writes {
		if fl.standIn(w.to) == s {
			fl.addValue(w.value)
			fl.addControl(w.path)
		}
	}
}

func (fl *Flow) addValue(n syntax.Node) {
	if fl.nodes[n] {
		return
	}
	fl.nodes[n] = true
	switch n := n.(type) {
	case *syntax.Name:
		fl.want(n.Symbol)
	case *syntax.Call:
		fl.want(n.Symbol)
	}
	syntax.Children(n, func(child syntax.Node) {
		if !isOffset(child, n) {
			fl.addValue(child)
		}
	})
}

// isOffset reports whether a node only says where in memory its parent works.
func isOffset(n, parent syntax.Node) bool {
	switch p := parent.(type) {
	case *syntax.Index:
		return n == p.Index
	case *syntax.Binary:
		return isAddress(p) && !isAddress(n.(syntax.Expr))
	case *syntax.Call:
		class := builtins.ClassOf(p.Name)
		return p.Symbol == nil && (class == builtins.Load || class == builtins.Store) && n == p.Args[len(p.Args)-2]
	}
	return false
}

// addControl adds the statements around a write or a jump, with the conditions of those that are branches.
func (fl *Flow) addControl(path []syntax.Node) {
	for _, n := range path {
		switch n := n.(type) {
		case *syntax.If:
			fl.addValue(n.Cond)
		case *syntax.Switch:
			fl.addValue(n.Tag)
		case *syntax.Cond:
			fl.addValue(n.If)
		}
		if _, ok := n.(syntax.Stmt); ok {
			fl.nodes[n] = true
		}
	}
}

// Constructs is as the function of that name, for the flow alone. The sign of a negative number is no operation.
func (fl *Flow) Constructs() []string {
	return constructsAmong(fl.file, fl.addressBits, func(n syntax.Node) bool {
		u, ok := n.(*syntax.Unary)
		return fl.nodes[n] && (!ok || u.Op != types.Neg || !is[*syntax.Literal](u.X))
	})
}

// Blamed lists the expressions that are the construct which a cure names, those in the flow first.
func (fl *Flow) Blamed(cure string) []syntax.Expr {
	cure, _, _ = strings.Cut(cure, " + ")
	_, what, _ := strings.Cut(cure, " ")
	var inside, outside []syntax.Expr
	walkAll(fl.file, func(f *finder, n syntax.Node) {
		e, ok := n.(syntax.Expr)
		named := constructOf(n, fl.addressBits) == what || firstWord(what) == "argument" && mixesScalars(n) ||
			slices.ContainsFunc(shapes, func(s shape) bool { return s.construct == what && s.has(fl, n, f.path) })
		switch {
		case !ok || !named:
		case fl.nodes[n]:
			inside = append(inside, e)
		default:
			outside = append(outside, e)
		}
	})
	return append(inside, outside...)
}

// mixesScalars reports whether n calls a built-in with both vectors and scalars.
func mixesScalars(n syntax.Node) bool {
	call, ok := n.(*syntax.Call)
	isVector := func(e syntax.Expr) bool { return e.Info().Type.Kind == types.Vector }
	return ok && call.Symbol == nil && slices.ContainsFunc(call.Args, isVector) &&
		slices.ContainsFunc(call.Args, func(e syntax.Expr) bool { return !isVector(e) })
}

// Overload returns the built-in that a call names, or nil.
func (fl *Flow) Overload(call *syntax.Call) *builtins.Overload {
	return overloadOf(call, fl.addressBits)
}
