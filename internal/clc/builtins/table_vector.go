package builtins

import (
	"fmt"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// roundingSuffixes end the names of conversions. The last asks for the default mode.
var roundingSuffixes = [...]string{toNearest: "_rte", toZero: "_rtz", upward: "_rtp", downward: "_rtn", ""}

func conversionWith(suffix int, saturate bool) conversion {
	if roundingSuffixes[suffix] == "" {
		return conversion{saturate: saturate}
	}
	return conversion{saturate: saturate, explicit: true, mode: rounding(suffix)}
}

func conversionDefinitions() []definition {
	var definitions []definition
	for _, k := range numberKinds {
		for _, lanes := range allLaneCounts {
			to := types.Vec(k, lanes)
			definitions = append(definitions, reinterpretDefinitions(to)...)
			for i, suffix := range roundingSuffixes {
				definitions = append(definitions, conversionWith(i, false).definitions(to, suffix)...)
				if k.IsInteger() {
					definitions = append(definitions, conversionWith(i, true).definitions(to, "_sat"+suffix)...)
				}
			}
		}
	}
	return definitions
}

func (c conversion) definitions(to *types.Type, suffix string) []definition {
	name := to.String()
	r := definition{
		names: "convert_" + name + suffix, signatures: name + "(T)", lanes: []int{to.Lanes()}, class: Convert, plain: c.plain,
		eval: func(o *Overload, env Env) Eval {
			return o.lanewise(c.function(o.Params[0].LaneKind(), to.LaneKind(), env).ternary())
		},
	}
	fromFloats := r.of(floatKinds)
	if to.LaneKind().IsInteger() && !c.saturate {
		fromFloats.domain = InRange
	}
	return []definition{r.of(integerKinds), fromFloats}
}

// reinterpretDefinitions starts with the definition that resolves calls, which allows no
// conversion of the operand. The rest list the types of the same size.
func reinterpretDefinitions(to *types.Type) []definition {
	name := to.String()
	r := definition{names: "as_" + name, class: Reinterpret, eval: reinterpret, needs: kindNeeds[to.LaneKind()]}
	definitions := []definition{r}
	definitions[0].generic = func(o *Overload, args []*types.Type) *Error {
		if len(args) != 1 || args[0].Size() != to.Size() {
			return &Error{
				Message: fmt.Sprintf("%s takes one operand of %d bytes, and is called as %s", o.Name, to.Size(), spellCall(o.Name, args)),
				Hint:    "to change a value's type and keep the value, use a cast or convert_" + name,
			}
		}
		k := args[0].LaneKind()
		if !isScalar(k) || k == types.Bool {
			return &Error{Message: spellCall(o.Name, args) + " is not modelled", Unsupported: true}
		}
		o.Params, o.Result = []*types.Type{types.Vec(k, args[0].Lanes())}, to
		return nil
	}
	r.signatures = name + "(T)"
	for _, k := range numberKinds {
		r.kinds, r.lanes = []types.Kind{k}, nil
		for _, lanes := range allLaneCounts {
			if types.Vec(k, lanes).Size() == to.Size() {
				r.lanes = append(r.lanes, lanes)
			}
		}
		if r.lanes != nil {
			definitions = append(definitions, r)
		}
	}
	return definitions
}

func vectorDefinitions() []definition {
	definitions := []definition{
		shuffleDefinition("shuffle", "T2(T,U2);T4(T,U4);T8(T,U8);T16(T,U16)"),
		shuffleDefinition("shuffle2", "T2(T,T,U2);T4(T,T,U4);T8(T,T,U8);T16(T,T,U16)"),
	}
	for _, lanes := range allLaneCounts {
		definitions = append(definitions, halfDefinitions("", lanes)...)
		definitions = append(definitions, halfDefinitions("a", lanes)...)
		if lanes == 1 {
			continue
		}
		access := func(o *Overload) Access {
			k := o.Params[len(o.Params)-1].Elem.Kind
			return Access{Kind: k, Lanes: lanes, Stride: lanes, Align: k.Bits() / 8}
		}
		r := definition{kinds: numberKinds, lanes: []int{lanes}, access: access, eval: func(*Overload, Env) Eval {
			return lanewise(lanes, 1, UnaryFunc(identity).ternary())
		}}
		definitions = append(definitions,
			r.called("vload"+laneSuffix(lanes), "T(size_t,in*const S)", Load),
			r.called("vstore"+laneSuffix(lanes), "void(T,size_t,out*S)", Store))
	}
	return definitions
}

func (r definition) called(names, signatures string, class Class) definition {
	r.names, r.signatures, r.class = names, signatures, class
	return r
}

// halfDefinitions makes vload_half and vstore_half, or with aligned "a" the forms
// that treat the halves as one vector.
func halfDefinitions(aligned string, lanes int) []definition {
	access := Access{Kind: types.Half, Lanes: lanes, Stride: lanes, Align: 2}
	if aligned != "" {
		access.Align = types.Vec(types.Half, lanes).Size()
		access.Stride = access.Align / 2
	}
	r := definition{kinds: onlyFloat, lanes: []int{lanes}, access: func(*Overload) Access { return access }}
	r.clang = aligned != "" && lanes == 1 // only some compilers have vloada_half
	r.eval = func(_ *Overload, env Env) Eval {
		return lanewise(lanes, 1, Cast(types.Half, types.Float, Env{Embedded: env.Embedded}).ternary())
	}
	name := aligned + "_half" + laneSuffix(lanes)
	definitions := []definition{r.called("vload"+name, "T(size_t,in*const half)", Load)}
	r.kinds = []types.Kind{types.Float, types.Double}
	for i, suffix := range roundingSuffixes {
		r.eval = func(o *Overload, env Env) Eval {
			c := conversionWith(i, false)
			env.FlushHalf, env.HalfToZero = false, env.Embedded // storing does not follow half arithmetic
			return lanewise(lanes, 1, c.function(o.Params[0].LaneKind(), types.Half, env).ternary())
		}
		definitions = append(definitions, r.called("vstore"+name+suffix, "void(T,size_t,out*half)", Store))
	}
	return definitions
}

func shuffleDefinition(name, signatures string) definition {
	return definition{names: name, signatures: signatures, kinds: numberKinds, lanes: []int{2, 4, 8, 16}, class: Shuffle, since: 110, eval: shuffle}
}

func shuffle(o *Overload, _ Env) Eval {
	sources, lanes := len(o.Params)-1, uint64(o.Params[0].Len)
	used, undefined := uint64(sources)*lanes-1, widthOf(o.Result.LaneKind()).undefined()
	return func(dst types.Value, args []types.Value) Fault {
		for i, m := range args[sources] {
			if dst[i] = args[m.Bits&used/lanes][m.Bits%lanes]; m.Undef&used != 0 {
				dst[i] = undefined
			}
		}
		return NoFault
	}
}
