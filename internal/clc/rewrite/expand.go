package rewrite

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// splatArguments calls the overload for vectors alone, in the place of one
// that takes vectors and scalars.
func (f *finder) splatArguments(n syntax.Node) {
	call, ok := n.(*syntax.Call)
	if !ok {
		return
	}
	o := overloadOf(call, f.dialect.AddressBits)
	if o == nil || !o.Class.Pure() || o.Class == builtins.Reinterpret || o.Result.Kind != types.Vector {
		return
	}
	var edits []edit
	for i, arg := range call.Args {
		if p := o.Params[i]; p.IsNumeric() && p.Kind != types.Vector && arg.Info().Type.Kind != types.Bool {
			edits = append(edits, edit{node: arg, text: func(w *writer, old func() string) string {
				if w.replaces(call) { // by a helper that takes the scalar
					return old()
				}
				return fmt.Sprintf("(%v)(%s)", types.Vec(p.Kind, o.Result.Len), old())
			}})
		}
	}
	if edits != nil && !slices.ContainsFunc(call.Args, isComma) {
		f.add(call, "argument "+classOf(o.Result), "give "+o.Name+" vectors in the place of scalars", edits...)
	}
}

// An expansion gives the body of a helper that does what a built-in does.
type expansion struct {
	how  string
	body func(w *writer) string
}

// IntegerSaturation is the construct of convert_type_sat between integers.
const IntegerSaturation = "convert_sat integer to integer"

// expansionKey counts a saturating conversion as one even if it cannot saturate, since a compiler may not see that.
func expansionKey(o *builtins.Overload) string {
	if what := builtinConstruct(o); what != "convert integer to integer" || !strings.Contains(o.Name, "_sat") {
		return what
	}
	return IntegerSaturation
}

// OnlyConvert reports whether constructs are no more than plain conversions of integers, and their signs.
func OnlyConvert(constructs []string) bool {
	return !slices.ContainsFunc(constructs, func(what string) bool {
		return !slices.Contains([]string{"convert integer to integer", "conversion integer to integer", "negation integer", "variable"}, what)
	})
}

// expandCall replaces a built-in by a helper, in the first way that serves.
// All ways share a key, because they avoid the same piece of the compiler.
func (f *finder) expandCall(n syntax.Node) {
	call, ok := n.(*syntax.Call)
	if !ok {
		return
	}
	o := overloadOf(call, f.dialect.AddressBits)
	if o == nil || len(o.Params) == 0 || !f.wants(expansionKey(o)) || o.Result.LaneKind() == types.Half ||
		slices.ContainsFunc(o.Params, func(p *types.Type) bool { return p.LaneKind() == types.Half }) {
		return
	}
	for _, way := range []func(*builtins.Overload) *expansion{f.inPlainOperations, byClass, f.inDouble, laneByLane} {
		if e := way(o); e != nil {
			f.replace(call, expansionKey(o), "compute "+o.Name+" "+e.how, func(w *writer) string {
				name := "plain_" + strings.TrimPrefix(o.Name, "__builtin_")
				return w.call(w.define(helper{name: name, result: o.Result, params: o.Params, body: e.body(w)}), call.Args...)
			})
			return
		}
	}
}

func fixed(how, body string) *expansion { return &expansion{how, func(*writer) string { return body }} }

func scalarOf(t *types.Type) *types.Type { return types.Of(t.LaneKind()) }

// eachLane calls the scalar function name for each lane of o's result.
func eachLane(o *builtins.Overload, name string) string {
	return "return " + vectorOf(o.Result, func(i int) string {
		return name + "(" + joined(len(o.Params), ", ", func(j int) string { return lane(parameter(j), o.Params[j], i) }) + ")"
	}) + ";"
}

func (f *finder) inPlainOperations(o *builtins.Overload) *expansion {
	const how = "with plain operations"
	body := o.Expansion()
	if f.inDouble(o) != nil {
		body = strings.Replace(body, "return "+o.Name+"(a);", "return "+o.Name+"((double)a);", 1)
	}
	switch {
	case body == "":
		return nil
	case o.Result.Kind != types.Vector:
		return fixed(how, body)
	}
	return &expansion{how, func(w *writer) string {
		one := helper{name: "lane_" + o.Name, result: scalarOf(o.Result), body: body}
		for _, p := range o.Params {
			if p.Kind == types.Pointer {
				one.params = append(one.params, types.PointerTo(scalarOf(o.Out).Qualified(0, types.Private), p.Len))
			} else {
				one.params = append(one.params, scalarOf(p))
			}
		}
		if o.Out == nil {
			return eachLane(o, w.define(one))
		}
		return eachLaneWithOut(o, w.define(one))
	}}
}

// eachLaneWithOut is eachLane for a function of one operand that has a second result.
func eachLaneWithOut(o *builtins.Overload, name string) string {
	first := vectorOf(o.Result, func(i int) string { return fmt.Sprintf("%s(%s, t + %d)", name, lane("a", o.Result, i), i) })
	second := vectorOf(o.Out, func(i int) string { return fmt.Sprintf("t[%d]", i) })
	return fmt.Sprintf("%v t[%d];\n%v r = %s;\n*b = %s;\nreturn r;", scalarOf(o.Out), o.Out.Len, o.Result, first, second)
}

// exactInDouble are exact functions whose double result rounds to their float one.
var exactInDouble = []string{"fmod", "remainder", "ldexp", "logb", "ilogb"}

// inDouble uses the double function, which is at least as accurate as the float one must be.
func (f *finder) inDouble(o *builtins.Overload) *expansion {
	bounded := o.ULP > 0 && !math.IsInf(o.ULP, 1) || slices.Contains(exactInDouble, o.Name)
	if !bounded || o.Out != nil || o.Params[0].LaneKind() != types.Float || f.dialect.Version < 120 || !f.dialect.Has("cl_khr_fp64") {
		return nil
	}
	args := joined(len(o.Params), ", ", func(i int) string {
		if p := o.Params[i]; p.LaneKind() == types.Float {
			return "convert_" + types.Vec(types.Double, p.Lanes()).String() + "(" + parameter(i) + ")"
		}
		return parameter(i)
	})
	name := strings.TrimPrefix(o.Name, "half_")
	if !builtins.Known(name) {
		return nil
	}
	return fixed("in double", fmt.Sprintf("return convert_%v(%s(%s));", o.Result, name, args))
}

func laneByLane(o *builtins.Overload) *expansion {
	if o.Result.Kind != types.Vector || o.Out != nil || o.Class != builtins.Math && o.Class != builtins.Common {
		return nil
	}
	return fixed("lane by lane", eachLane(o, o.Name))
}

// byClass expands the built-ins that move lanes about.
func byClass(o *builtins.Overload) *expansion {
	const how = "element by element"
	from := o.Params[0]
	switch {
	case o.Class == builtins.Load && o.Access.Lanes > 1:
		return fixed(how, fmt.Sprintf("b += a * %d;\nreturn %s;", o.Access.Stride, vectorOf(o.Result, func(i int) string {
			if o.Access.Kind == types.Half {
				return fmt.Sprintf("vload_half(%d, b)", i)
			}
			return fmt.Sprintf("b[%d]", i)
		})))
	case o.Class == builtins.Store && o.Access.Lanes > 1:
		_, mode, rounds := strings.Cut(o.Name, "_rt")
		if rounds {
			mode = "_rt" + mode
		}
		return fixed(how, fmt.Sprintf("c += b * %d;\n", o.Access.Stride)+joined(from.Len, "\n", func(i int) string {
			if o.Access.Kind == types.Half {
				return fmt.Sprintf("vstore_half%s(%s, %d, c);", mode, lane("a", from, i), i)
			}
			return fmt.Sprintf("c[%d] = %s;", i, lane("a", from, i))
		}))
	case o.Class == builtins.Shuffle:
		sources := len(o.Params) - 1
		all := joined(sources*from.Len, ", ", func(i int) string { return lane(parameter(i/from.Len), from, i%from.Len) })
		return fixed(how, fmt.Sprintf("%v v[] = {%s};\nreturn %s;", from.Elem, all, vectorOf(o.Result, func(i int) string {
			return "v[" + lane(parameter(sources), o.Result, i) + " & " + strconv.Itoa(sources*from.Len-1) + "]"
		})))
	case o.Class == builtins.Reinterpret:
		return fixed("through a union", fmt.Sprintf("union { %v from; %v to; } u;\nu.from = a;\nreturn u.to;", from, o.Result))
	case o.Name == "any" || o.Name == "all":
		separator := map[string]string{"any": " || ", "all": " && "}[o.Name]
		return fixed(how, "return "+joined(from.Lanes(), separator, func(i int) string { return lane("a", from, i) + " < 0" })+";")
	}
	return nil
}
