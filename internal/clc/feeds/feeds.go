// Package feeds says which operations of a kernel feed which. An optimiser's
// rules match an operation together with those that made its operands, so the
// pairs and triples that a compiler has been shown measure how far it has been tested.
//
// Values are followed through variables, branches and loops, but not through
// memory or into calls.
package feeds

import (
	"maps"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A Feed is a hash of two or three operations, each with its width and signedness,
// of which each feeds the next. It is the same on every machine.
type Feed uint64

// A Path is the way that a value takes to the last operation of a Feed.
type Path uint8

// The paths. A value that takes several counts under the last of these.
const (
	Straight Path = iota
	ThroughBranch
	RoundLoop
)

const (
	pathBits  = 3
	tripleBit = 4
	flagBits  = 3
)

// IsTriple reports whether f has three operations.
func (f Feed) IsTriple() bool { return f&tripleBit != 0 }

// Pair returns f without its path, if it has two operations.
func (f Feed) Pair() (pair Feed, ok bool) { return f &^ pathBits, !f.IsTriple() }

// Path is the way to f's last operation.
func (f Feed) Path() Path { return Path(f & pathBits) }

// An origin is an operation that may have made a value, and one that fed that, or 0.
type origin struct {
	op, before operation
	path       Path
}

// maxOrigins bounds those that are followed for one value.
const maxOrigins = 4

type variables map[*syntax.Symbol][]origin

type walker struct {
	feeds     []Feed
	variables variables
	loops     int
}

// Of lists, sorted, the feeds of a checked file.
func Of(file *syntax.File) []Feed {
	var w walker
	for _, decl := range file.Decls {
		if f, ok := decl.(*syntax.Func); ok {
			w.variables = variables{}
			w.statement(f.Body)
		}
	}
	slices.Sort(w.feeds)
	return slices.Compact(w.feeds)
}

func (w *walker) statement(s syntax.Node) {
	switch s := s.(type) {
	case nil:
	case *syntax.Declarator:
		if s.Init != nil {
			w.variables[s.Symbol] = w.value(s.Init)
		}
	case *syntax.If:
		w.apply(named("if", nil), w.value(s.Cond))
		w.either(ThroughBranch, func() { w.statement(s.Then) }, func() { w.statement(s.Else) })
	case *syntax.Switch:
		w.apply(named("switch", nil), w.value(s.Tag))
		w.statement(s.Body)
	case *syntax.Case:
		w.either(ThroughBranch, func() { w.statement(s.Body) }, func() {})
	case *syntax.Labeled:
		w.either(ThroughBranch, func() { w.statement(s.Body) }, func() {})
	case *syntax.For:
		w.statement(s.Init)
		w.loop(s.Cond, s.Body, s.Post)
	case *syntax.While:
		w.loop(s.Cond, s.Body, nil)
	case syntax.Expr:
		w.value(s)
	default:
		syntax.Children(s, w.statement)
	}
}

// loop goes round twice, so that the end of the body feeds its start. Deep in a nest, the outer loops see to that.
func (w *walker) loop(cond syntax.Expr, body syntax.Stmt, post syntax.Expr) {
	const deepest = 3
	w.loops++
	for turn := 0; turn < 2 && (turn == 0 || w.loops <= deepest); turn++ {
		w.either(RoundLoop, func() {
			w.apply(named("loop", nil), w.value(cond))
			w.statement(body)
			w.value(post)
		}, func() {})
	}
	w.loops--
}

// either walks two alternatives. What they leave different has come by the given path.
func (w *walker) either(path Path, one, other func()) {
	before := maps.Clone(w.variables)
	one()
	first := w.variables
	w.variables = before
	other()
	for symbol, origins := range first {
		if others := w.variables[symbol]; !slices.Equal(origins, others) {
			w.variables[symbol] = joined(path, origins, others)
		}
	}
	for symbol, others := range w.variables {
		if _, ok := first[symbol]; !ok {
			w.variables[symbol] = joined(path, nil, others)
		}
	}
}

func joined(path Path, a, b []origin) []origin {
	var all []origin
	for _, o := range slices.Concat(a, b) {
		if o.path = max(o.path, path); len(all) < maxOrigins && !slices.Contains(all, o) {
			all = append(all, o)
		}
	}
	return all
}

// apply notes what feeds op, and returns the origins of its result.
func (w *walker) apply(op operation, operands ...[]origin) []origin {
	var result []origin
	for _, origins := range operands {
		for _, o := range origins {
			pair := o.op.then(op)
			w.feeds = append(w.feeds, Feed(pair)<<flagBits|Feed(o.path))
			if o.before != 0 {
				w.feeds = append(w.feeds, Feed(o.before.then(pair))<<flagBits|tripleBit|Feed(o.path))
			}
			if next := (origin{op: op, before: o.op}); len(result) < maxOrigins && !slices.Contains(result, next) {
				result = append(result, next)
			}
		}
	}
	if result == nil {
		return []origin{{op: op}}
	}
	return result
}

// value walks e, and returns its origins as its context uses it.
func (w *walker) value(e syntax.Expr) []origin {
	if e == nil {
		return nil
	}
	return w.converted(e, e.Info().Used)
}

// converted walks e, and returns the origins of its value as a to.
func (w *walker) converted(e syntax.Expr, to *types.Type) []origin {
	origins, from := w.own(e), e.Info().Type
	if isConstant(e) {
		return nil
	}
	if from == nil || to == nil || !from.IsNumeric() || !to.IsNumeric() {
		return origins
	}
	switch a, b := from.LaneKind(), to.LaneKind(); {
	case a.IsFloat() || b.IsFloat():
		if a == b {
			return origins
		}
	case a.Bits() == b.Bits() || a.Bits() < b.Bits() && b.Bits() <= 32: // such as C's promotions, which are part of the next operation
		return origins
	case a.Bits() > b.Bits():
		from = nil
	}
	return w.apply(named("from", from).then(named("to", to)), origins)
}

func (w *walker) own(e syntax.Expr) []origin {
	switch e := e.(type) {
	case *syntax.Name:
		return w.variables[e.Symbol]
	case *syntax.Literal, *syntax.Query:
		return nil
	case *syntax.Cast:
		return w.converted(e.X, e.Info().Type)
	case *syntax.Unary:
		return w.unary(e)
	case *syntax.Binary:
		return w.apply(named(e.Op.String(), e.X.Info().Used), w.value(e.X), w.value(e.Y))
	case *syntax.Cond:
		return w.apply(named("?", e.Info().Type), w.value(e.If), w.value(e.Then), w.value(e.Else))
	case *syntax.Assign:
		origins := w.value(e.Y)
		if e.Op != types.NoOp {
			origins = w.apply(named(e.Op.String(), e.OpType), w.own(e.X), origins)
		}
		return w.assign(e.X, origins)
	case *syntax.Call:
		return w.call(e)
	case *syntax.Member:
		if origins := w.value(e.X); e.Lanes != nil {
			return w.apply(named("swizzle", e.Info().Type), origins)
		}
	case *syntax.VectorLit:
		return w.apply(named("vector", e.Info().Type), w.values(e.Elems)...)
	default:
		syntax.Children(e, w.statement)
	}
	return nil
}

func (w *walker) values(list []syntax.Expr) [][]origin {
	origins := make([][]origin, len(list))
	for i, e := range list {
		origins[i] = w.value(e)
	}
	return origins
}

func (w *walker) unary(e *syntax.Unary) []origin {
	switch origins := w.value(e.X); {
	case isConstant(e) || e.Op == types.Deref || e.Op == types.Addr:
		return nil
	case e.Op >= types.PreInc:
		return w.assign(e.X, w.apply(named(e.Op.String(), e.Info().Type), origins))
	default:
		return w.apply(named("unary"+e.Op.String(), e.Info().Type), origins)
	}
}

func (w *walker) assign(to syntax.Expr, origins []origin) []origin {
	if name, ok := to.(*syntax.Name); ok {
		w.variables[name.Symbol] = origins
	} else {
		w.own(to)
	}
	return origins
}

func (w *walker) call(e *syntax.Call) []origin {
	if e.Symbol == nil && e.Name == "convert_"+e.Info().Type.String() {
		return w.converted(e.Args[0], e.Info().Type)
	}
	operands := w.values(e.Args)
	if e.Symbol != nil || len(e.Args) == 0 || isQuery(e.Name) {
		return nil
	}
	return w.apply(named(e.Name, e.Args[0].Info().Used), operands...)
}
