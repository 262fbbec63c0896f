package generator

import (
	"math"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// callOf returns the rule that calls one of a feature's built-ins inside an expression.
func callOf(f feature) exprRule {
	return func(g *gen, t *types.Type, depth int) (val, bool) {
		result := t
		if isInteger(t) && g.percent(20) {
			result = types.Vec(twin(t.LaneKind()), t.Lanes())
		}
		inSwarm := func(t *types.Type) bool { return g.allows(t) && (isInteger(t) || g.on(kindFeature[t.LaneKind()])) }
		o := g.pickOverload(catalogues[g.version]().byResult[resultKey{f, result}], inSwarm, func(*builtins.Overload) bool { return true })
		if o == nil {
			return val{}, false
		}
		return g.builtinResult(o.Name, o.Result, g.argumentsInDomain(o, depth)), true
	}
}

func (g *gen) argumentsInDomain(o *builtins.Overload, depth int) []val {
	args := make([]val, len(o.Params))
	k := o.Params[0].LaneKind()
	pivot := g.edgeInside(ofBits(k, 6))
	for i, t := range o.Params {
		switch {
		case o.Domain == builtins.Ordered && i > 0:
			b := ofBits(k, min(k.Bits()-1, 40))
			*when(i == 1, &b.hi, &b.lo) = float64(int64(pivot))
			args[i] = g.to(g.integer(k, g.edgeInside(b)), t)
			if g.percent(40) {
				args[i] = g.within(t, b, depth-1)
			}
		case o.Domain == builtins.Bits24 && i < 2:
			args[i] = g.within(t, ofBits(k, when(k.IsSigned(), 15, 24)), depth)
		case o.Domain != builtins.Total && o.Domain != builtins.Ordered && k.IsSigned() && i == 2: // an addend
			args[i] = g.within(t, ofBits(k, k.Bits()-2), depth)
		case i > 0 && g.percent(when(o.Class == builtins.Shuffle, 50, 25)):
			args[i] = g.to(g.constant(t), t)
		default:
			args[i] = g.expr(t, depth-g.below(2))
		}
		if o.Name == "signbit" { // a NaN has no sign to promise
			args[i] = g.tamed(args[i])
		}
	}
	return args
}

// builtinResult is the call of an exact built-in.
func (g *gen) builtinResult(name string, t *types.Type, args []val) val {
	g.size += 2 + len(args)
	g.noteType(t)
	v := unknown(call(name, exprsOf(args)...), t)
	switch name {
	case "clz", "ctz", "popcount":
		v.bounds = upTo(v.kind().Bits())
	case "min", "max", "select", "shuffle2":
		v.bounds = args[0].hull(args[1].bounds)
	case "shuffle":
		v.bounds = args[0].bounds
	case "clamp":
		v.bounds = args[1].hull(args[2].bounds)
	}
	return v
}

// probeOf returns the rule that sends a built-in's result straight to a
// buffer. Its arguments are edge values of their own, and the table's own
// evaluation shows each set to lie in its domain: so any pure function can be probed.
func probeOf(class builtins.Class, f feature) stmtRule {
	return func(g *gen) bool {
		if !g.fn.entry || g.fn.trips > 1 {
			return false
		}
		widest := oneOf(g.choices, 1, 1, 4, 16)
		o := g.overload(class, f, func(o *builtins.Overload) bool {
			if class == builtins.Math || class == builtins.Common {
				return o.Result.Lanes() <= widest
			}
			return class != builtins.Reinterpret || o.Params[0].Lanes() != 3 || o.Result.Lanes() == 3
		})
		return o != nil && g.probe(o)
	}
}

// several repeats a rule. Each function of a library can have a fault of its own, and there are a hundred.
func several(most int, rule stmtRule) stmtRule {
	return func(g *gen) (made bool) {
		for range g.between(2, most) {
			made = rule(g) || made
		}
		return made
	}
}

func (g *gen) probe(o *builtins.Overload) bool {
	params := o.Params[:len(o.Params)-when(o.Out != nil, 1, 0)]
	rows := min(g.rows(max(o.Result.Lanes(), params[0].Lanes())), g.grid.items, 16)
	if g.sweep > 0 {
		rows = g.sweepRows(o, len(params))
	}
	constant := !slices.ContainsFunc(params, isHalf) && g.maybe(fConstArgs, 35)
	columns, results := g.probeValues(o, params, when(constant, 1, rows))
	if columns == nil {
		return false
	}
	exact := !slices.ContainsFunc(results, inexact)
	gid := g.gid().e
	at := func(a *argument, first int) syntax.Expr { g.size += 6; return index(a.ident(), plus(gid, first)) }
	var args []syntax.Expr
	for i, t := range params {
		if constant {
			args = append(args, g.literal(t, columns[i][0]).e)
		} else {
			a := g.buffer(roleIn, t)
			args = append(args, at(a, a.put(columns[i]...)))
		}
	}
	store := func(t *types.Type, e syntax.Expr) syntax.Stmt {
		a := g.buffer(when(exact || isInteger(t), roleOut, when(math.IsInf(o.ULP, 1), roleLoose, roleInexact)), t)
		return set(at(a, a.grow(rows)), e)
	}
	var list []syntax.Stmt
	switch {
	case o.Class == builtins.Convert && exact && g.sweep == 0:
		v := g.convertOnward(unknown(call(o.Name, args...), o.Result), results)
		list = []syntax.Stmt{store(v.t, v.e)}
	case o.Out == nil:
		list = []syntax.Stmt{store(o.Result, call(o.Name, args...))}
	default:
		second := unknown(syntax.Ident(g.name("v")), o.Out)
		list = []syntax.Stmt{declareAs(second, nil), store(o.Result, call(o.Name, append(args, addressOf(second.e))...)), store(o.Out, second.e)}
	}
	if rows < g.grid.items {
		list = []syntax.Stmt{ifThen(binary(types.Lt, gid, num(rows)), block(list...))}
	}
	g.emit(list...)
	return true
}

// inexact reports whether v may be more than one number. Any NaN counts as the same.
func inexact(v types.Value) bool {
	return slices.ContainsFunc(v, func(l types.Lane) bool { return l.Range != nil && l.Range.Lo <= l.Range.Hi })
}

// evaluator returns a function that gives o's result, or nil where it has none.
func (g *gen) evaluator(o *builtins.Overload) func(args ...types.Value) types.Value {
	eval := o.Compile(builtins.Env{Flush: !g.on(fDenormal)})
	return func(args ...types.Value) types.Value {
		result := make(types.Value, o.Result.Lanes()*when(o.Out != nil, 2, 1))
		if eval(result, args) != builtins.NoFault || slices.ContainsFunc(result, func(l types.Lane) bool { return l.Undef != 0 }) {
			return nil
		}
		return result
	}
}

// convertOnward wraps v, whose values are known, in a few more conversions: optimisers merge such chains.
// Only one name in six has v's lanes.
func (g *gen) convertOnward(v val, values []types.Value) val {
	for range g.below(30) {
		g.noteType(v.t)
		f := oneOf(g.choices, fConvert, fConvertSat)
		o := g.overload(builtins.Convert, f, func(o *builtins.Overload) bool { return o.Params[0] == v.t && !g.banned.has(f) })
		if o == nil {
			continue
		}
		eval, next := g.evaluator(o), make([]types.Value, len(values))
		for i, value := range values {
			next[i] = eval(value)
		}
		if !slices.ContainsFunc(next, func(v types.Value) bool { return v == nil || inexact(v) }) {
			g.used.add(f)
			v, values = g.builtinResult(o.Name, o.Result, []val{v}), next
		}
	}
	return v
}

// probeValues draws rows of arguments for which o is defined. It returns them by parameter, and the results by row.
func (g *gen) probeValues(o *builtins.Overload, params []*types.Type, rows int) (columns [][]types.Value, results []types.Value) {
	eval := g.evaluator(o)
	columns = make([][]types.Value, len(params))
	for failures := 0; len(columns[0]) < rows; {
		args := make([]types.Value, len(params))
		for i, t := range params {
			args[i] = g.probeValue(t, failures > rows)
		}
		if n := len(results) + failures; g.sweep > 0 && n < rows {
			args = g.sweepArguments(params, lanesOf(o), n)
		}
		o.Force(args)
		result := eval(args...)
		if result == nil {
			if failures++; failures > 3*rows+4 {
				return nil, nil
			}
			continue
		}
		results = append(results, result)
		for i, arg := range args {
			columns[i] = append(columns[i], arg)
		}
	}
	return columns, results
}

func (g *gen) probeValue(t *types.Type, tame bool) types.Value {
	k := t.LaneKind()
	if k == types.Half {
		return g.halfValue(t)
	}
	v := g.edgeValue(t, when(tame && k.IsFloat(), tameFloats, whole(k)))
	for i := range v {
		switch n := g.values.below(10); {
		case !k.IsFloat():
		case n < 3: // most functions are defined, and interesting, near zero
			v[i] = builtins.Float(k, math.Ldexp(float64(int64(g.values.word())>>11), -52+g.values.below(3)))
		case n == 3 && !tame && g.uses(fDenormal):
			v[i] = types.Lane{Bits: g.values.word() >> (64 - 23 + g.values.below(23))}
		}
	}
	return v
}
