// Package census counts what a set of cases contains and what of that runs,
// against all that the reference knows for a target.
package census

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// Group is a kind of thing that is counted.
type Group string

// The groups.
const (
	Builtins   Group = "built-ins"
	Types      Group = "types"
	Statements Group = "statements"
	Operators  Group = "operators"
)

// Groups lists them in the order in which they are shown.
var Groups = []Group{Builtins, Types, Statements, Operators}

// A Count says how many nodes there were, and how many of them ran at least once.
type Count struct {
	Generated int `json:"generated"`
	Executed  int `json:"executed"`
}

// A Census has a Count for each thing that is known or was seen.
type Census map[Group]map[string]Count

// New returns a census in which all that t supports, and the reference can run, counts zero.
func New(t corpus.Target) Census {
	c := Census{}
	for group, names := range map[Group][]string{Builtins: knownBuiltins(t), Types: knownTypes(t), Statements: statementKinds, Operators: operators()} {
		c[group] = map[string]Count{}
		for _, name := range names {
			c[group][name] = Count{}
		}
	}
	return c
}

// Take counts one case, which must be defined for t.
func Take(ctx context.Context, c *corpus.Case, t corpus.Target) (Census, error) {
	run := reference.Judge(ctx, c, t, reference.Options{IgnoreWant: true, Trace: true})
	if run.Verdict != corpus.OK {
		return nil, fmt.Errorf("the case is %s: %s", run.Verdict, run.Message)
	}
	census := Census{Builtins: {}, Types: {}, Statements: {}, Operators: {}}
	for _, decl := range run.Program.File.Decls {
		if f, ok := decl.(*syntax.Func); ok {
			syntax.Inspect(f.Body, func(n syntax.Node) bool {
				census.count(n, run.Trace)
				_, isType := n.(*syntax.Derived) // an array's length is never run
				return !isType
			})
		}
	}
	return census, nil
}

func (c Census) count(n syntax.Node, trace *reference.Trace) {
	note := func(group Group, name string) {
		if name == "" {
			return
		}
		count := c[group][name]
		count.Generated++
		if trace.Count(n) > 0 {
			count.Executed++
		}
		c[group][name] = count
	}
	if s, ok := n.(syntax.Stmt); ok {
		note(Statements, statementKind(s))
	}
	if e, ok := n.(syntax.Expr); ok && e.Info().Type != nil {
		note(Types, typeKind(e.Info().Type))
		note(Operators, operatorOf(e))
	}
	if call, ok := n.(*syntax.Call); ok && call.Symbol == nil {
		note(Builtins, call.Name)
	}
}

// Add adds other's counts to c's.
func (c Census) Add(other Census) {
	for group, counts := range other {
		for name, n := range counts {
			sum := c[group][name]
			c[group][name] = Count{sum.Generated + n.Generated, sum.Executed + n.Executed}
		}
	}
}

// Total sums a group's counts.
func (c Census) Total(g Group) (total Count) {
	for _, n := range c[g] {
		total = Count{total.Generated + n.Generated, total.Executed + n.Executed}
	}
	return total
}

// Unexecuted lists, sorted, the names in a group that never ran.
func (c Census) Unexecuted(g Group) []string {
	var names []string
	for name, n := range c[g] {
		if n.Executed == 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// knownBuiltins leaves out those that the reference only type-checks, and those that are one compiler's own.
func knownBuiltins(t corpus.Target) []string {
	d := builtins.Dialect{Version: slices.Max(t.Versions), AddressBits: t.AddressBits, Has: t.Has}
	if slices.Contains(t.Versions, 200) {
		d.Version = 200 // which has all that 3.0 may have
	}
	return slices.DeleteFunc(builtins.Names(), func(name string) bool {
		switch builtins.ClassOf(name) {
		case builtins.Image, builtins.Other:
			return true
		case builtins.Printf: // it and the next have no list of overloads
			return d.Version < 120
		case builtins.AddressSpace:
			return d.Version < 200 || name == "get_fence" // whose result is up to the device
		}
		return !slices.ContainsFunc(builtins.Overloads(name, d), func(o *builtins.Overload) bool { return !o.Clang })
	})
}

func knownTypes(t corpus.Target) []string {
	names := []string{"void", "bool", "size_t", "event_t", "array", "struct", "union", "half pointer"}
	for k := types.Char; k <= types.Double; k++ {
		if k == types.Half || k == types.Double && !t.Has("cl_khr_fp64") {
			continue
		}
		for _, lanes := range append([]int{1}, types.VectorLanes...) {
			names = append(names, types.Vec(k, lanes).String())
		}
	}
	for space := types.Private; space <= types.Generic; space++ {
		if space != types.Generic || slices.Contains(t.Versions, 200) {
			names = append(names, space.String()+" pointer")
		}
	}
	return names
}

func typeKind(t *types.Type) string {
	switch {
	case t.Kind == types.Pointer && t.Elem.Kind == types.Half:
		return "half pointer"
	case t.Kind == types.Pointer:
		return t.Elem.Space.String() + " pointer"
	case t.Name == "size_t" || t.Kind == types.Opaque:
		return t.Name
	case t.IsNumeric() || t.Kind == types.Void:
		return types.Vec(t.LaneKind(), t.Lanes()).String()
	}
	return map[types.Kind]string{types.Array: "array", types.Struct: "struct", types.Union: "union"}[t.Kind]
}

var statementKinds = strings.Fields("block declaration expression if for while do switch case default label goto break continue return")

func statementKind(s syntax.Stmt) string {
	switch s := s.(type) {
	case *syntax.Decl:
		return "declaration"
	case *syntax.ExprStmt:
		return "expression"
	case *syntax.Labeled:
		return "label"
	case *syntax.Pragma:
		return ""
	case *syntax.While:
		if s.Do {
			return "do"
		}
	case *syntax.Case:
		if s.Value == nil {
			return "default"
		}
	}
	return strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%T", s), "*syntax."))
}

func operators() []string {
	names := []string{"x ? y : z", "x = y"}
	for op := types.Mul; op <= types.PostDec; op++ {
		if op > types.Comma {
			names = append(names, operatorOf(&syntax.Unary{Op: op}))
			continue
		}
		names = append(names, operatorOf(&syntax.Binary{Op: op}))
		if op <= types.Or && !op.IsComparison() {
			names = append(names, operatorOf(&syntax.Assign{Op: op}))
		}
	}
	return names
}

func operatorOf(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Unary:
		if e.Op >= types.PostInc {
			return "x" + e.Op.String()
		}
		return e.Op.String() + "x"
	case *syntax.Binary:
		return "x " + e.Op.String() + " y"
	case *syntax.Assign:
		return "x " + e.Op.String() + "= y"
	case *syntax.Cond:
		return "x ? y : z"
	}
	return ""
}
