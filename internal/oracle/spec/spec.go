// Package spec says which rule of the OpenCL C specification a wrong value
// breaks, and what value that rule requires. Sections are numbered as in
// version 3.1, which also covers every earlier version of the language.
package spec

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/rewrite"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// Cite returns, as sentences, the rules for the built-in or conversion that a cure blames, and what they
// require of this kernel. It returns nil if the cure blames anything else. special is set if a built-in meets a special case, and no loop has a part in it.
func Cite(ctx context.Context, c *corpus.Case, t corpus.Target, cure string, wrong corpus.Mismatch) (rules []string, special bool) {
	r := reference.Judge(ctx, c, t, reference.Options{IgnoreWant: true, Trace: true})
	if r.Verdict != corpus.OK || wrong.Test >= len(c.Tests) {
		return nil, false
	}
	flow := rewrite.FlowTo(r.Program.File, t.AddressBits, c.Tests[wrong.Test].Kernel, wrong.Arg)
	for _, e := range flow.Blamed(cure) {
		u := use{Expr: e, trace: r.Trace, embedded: t.Embedded}
		if call, ok := e.(*syntax.Call); ok {
			u.overload = flow.Overload(call)
		}
		if rules := u.rules(); rules != nil && r.Trace.Count(e) > 0 {
			outcome := fmt.Sprintf("In this kernel %s must be %s, and is %s.", wrong.Place(), wrong.Want, wrong.Got)
			return append(rules, strings.TrimSpace(u.required()+" "+outcome)), u.isSpecialCase() && !slices.Contains(flow.Constructs(), "loop")
		}
	}
	return nil, false
}

// A use is one cast or one call of a built-in.
type use struct {
	syntax.Expr
	overload *builtins.Overload // nil for a cast
	trace    *reference.Trace
	embedded bool
}

func (u use) operands() []syntax.Expr {
	if cast, ok := u.Expr.(*syntax.Cast); ok {
		return []syntax.Expr{cast.X}
	}
	return u.Expr.(*syntax.Call).Args
}

func (u use) rules() []string {
	o := u.overload
	if cast, ok := u.Expr.(*syntax.Cast); ok {
		from, to := cast.X.Info().Type.LaneKind(), cast.Info().Type.LaneKind()
		return []string{casts.says("A cast converts its operand's value to the new type. " + conversionRule("", from, to))}
	}
	if o == nil || o.Clang {
		return nil
	}
	if o.Class == builtins.Convert {
		return conversionRules(o)
	}
	s, ok := sectionOf(o)
	if !ok {
		return nil
	}
	rules := []string{s.says(definitionOf(o))}
	if o.Class != builtins.Math && o.Class != builtins.Geometric {
		return rules
	}
	special, prescribed := specialCases[strings.TrimPrefix(o.Name, "half_")]
	switch exact := u.isExact(); {
	case exact && u.meetsEdge() && prescribed:
		return append(rules, edgeCases.says(special+" Such a value must be met exactly, the sign of a zero included."))
	case exact && u.meetsEdge():
		return append(rules, c99EdgeCases.says("At zeros, infinities and NaNs, math functions give the values of C99's Annex F.9, with no allowance for error."))
	case o.Class == builtins.Geometric || u.embedded || math.IsInf(o.ULP, 0):
		return rules
	case o.ULP > 0:
		return append(rules, accuracy.says(fmt.Sprintf("%s may be off by at most %g ulp.", o.Name, o.ULP)))
	}
	return append(rules, accuracy.says(o.Name+" has no allowance for error."))
}

func (u use) isExact() bool {
	v, ok := u.trace.First(u.Expr)
	return ok && slices.ContainsFunc(v, isExact)
}

// meetsEdge reports whether an operand or the result is a zero, an infinity or a NaN.
func (u use) meetsEdge() bool {
	return slices.ContainsFunc(append(slices.Clone(u.operands()), u.Expr), func(e syntax.Expr) bool {
		v, _ := u.trace.First(e)
		return slices.ContainsFunc(v, func(l types.Lane) bool {
			k := e.Info().Type.LaneKind()
			if !k.IsFloat() {
				return l.Bits == 0
			}
			x := floatOf(k, l.Bits)
			return x == 0 || math.IsInf(x, 0) || math.IsNaN(x)
		})
	})
}

// isSpecialCase reports whether a built-in meets a value at which implementations
// commonly take another path. A reduction makes zeros of whatever does not
// matter, so those count only where the function's accuracy has rules for them.
func (u use) isSpecialCase() bool {
	o := u.overload
	if o == nil || slices.Contains([]string{"min", "max", "clamp", "select", "bitselect"}, o.Name) {
		return false
	}
	return slices.ContainsFunc(u.operands(), func(e syntax.Expr) bool {
		v, _ := u.trace.First(e)
		return slices.ContainsFunc(v, func(l types.Lane) bool {
			k := e.Info().Type.LaneKind()
			if !k.IsFloat() {
				return o.Class == builtins.Integer && k.IsSigned() && int64(l.Bits) == int64(-1)<<(k.Bits()-1)
			}
			x := floatOf(k, l.Bits)
			return math.IsInf(x, 0) || math.IsNaN(x) || x == 0 && math.Signbit(x)
		})
	}) || o.Class == builtins.Math && u.isExact() && u.meetsEdge()
}

// required states the use's value, if it ran once or always with the same operands.
func (u use) required() string {
	var operands []string
	for _, e := range u.operands() {
		text, ok := u.valueOf(e)
		if !ok && u.overload != nil && u.overload.Out != nil && !e.Info().Type.IsNumeric() {
			text = syntax.Print(e)
		} else if !ok {
			return ""
		}
		operands = append(operands, text)
	}
	result, ok := u.valueOf(u.Expr)
	if !ok {
		return ""
	}
	if u.overload == nil {
		return fmt.Sprintf("So (%s)%s must be %s.", u.Info().Type.Unqualified(), operands[0], result)
	}
	return fmt.Sprintf("So %s(%s) must be %s.", u.overload.Name, strings.Join(operands, ", "), result)
}

func (u use) valueOf(e syntax.Expr) (string, bool) {
	v, ok := u.trace.Constant(e)
	if !ok && u.trace.Count(e) == 1 {
		v, ok = u.trace.First(e)
	}
	if !ok || slices.ContainsFunc(v, func(l types.Lane) bool { return l.Undef != 0 && l.Range == nil }) {
		return "", false
	}
	return spell(e.Info().Type, v), true
}
