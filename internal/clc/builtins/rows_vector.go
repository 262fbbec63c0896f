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

func conversionRows() []row {
	var rows []row
	for _, k := range numberKinds {
		for _, lanes := range allLaneCounts {
			to := types.Vec(k, lanes)
			rows = append(rows, reinterpretRows(to)...)
			for i, suffix := range roundingSuffixes {
				rows = append(rows, conversionWith(i, false).rows(to, suffix)...)
				if k.IsInteger() {
					rows = append(rows, conversionWith(i, true).rows(to, "_sat"+suffix)...)
				}
			}
		}
	}
	return rows
}

func (c conversion) rows(to *types.Type, suffix string) []row {
	name := to.String()
	r := row{
		names: "convert_" + name + suffix, signatures: name + "(T)", lanes: []int{to.Lanes()}, class: Convert, plain: c.plain,
		eval: func(o *Overload, env Env) Eval {
			return o.lanewise(c.function(o.Params[0].LaneKind(), to.LaneKind(), env).ternary())
		},
	}
	fromFloats := r.of(floatKinds)
	if to.LaneKind().IsInteger() && !c.saturate {
		fromFloats.domain = InRange
	}
	return []row{r.of(integerKinds), fromFloats}
}

// reinterpretRows starts with the row that resolves calls, which allows no
// conversion of the operand. The rest list the types of the same size.
func reinterpretRows(to *types.Type) []row {
	name := to.String()
	r := row{names: "as_" + name, class: Reinterpret, eval: reinterpret, needs: kindNeeds[to.LaneKind()]}
	rows := []row{r}
	rows[0].generic = func(o *Overload, args []*types.Type) *Error {
		if len(args) != 1 || args[0].Size() != to.Size() {
			return &Error{
				Message: fmt.Sprintf("%s takes one operand of %d bytes, and is called as %s", o.Name, to.Size(), spellCall(o.Name, args)),
				Cure:    "to change a value's type and keep the value, use a cast or convert_" + name,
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
			rows = append(rows, r)
		}
	}
	return rows
}

func vectorRows() []row {
	rows := []row{
		shuffleRow("shuffle", "T2(T,U2);T4(T,U4);T8(T,U8);T16(T,U16)"),
		shuffleRow("shuffle2", "T2(T,T,U2);T4(T,T,U4);T8(T,T,U8);T16(T,T,U16)"),
	}
	for _, lanes := range allLaneCounts {
		rows = append(rows, halfRows("", lanes)...)
		rows = append(rows, halfRows("a", lanes)...)
		if lanes == 1 {
			continue
		}
		access := func(o *Overload) Access {
			k := o.Params[len(o.Params)-1].Elem.Kind
			return Access{Kind: k, Lanes: lanes, Stride: lanes, Align: k.Bits() / 8}
		}
		r := row{kinds: numberKinds, lanes: []int{lanes}, access: access, eval: func(*Overload, Env) Eval {
			return lanewise(lanes, 1, UnaryFunc(identity).ternary())
		}}
		rows = append(rows,
			r.called("vload"+laneSuffix(lanes), "T(size_t,in*const S)", Load),
			r.called("vstore"+laneSuffix(lanes), "void(T,size_t,out*S)", Store))
	}
	return rows
}

func (r row) called(names, signatures string, class Class) row {
	r.names, r.signatures, r.class = names, signatures, class
	return r
}

// halfRows makes vload_half and vstore_half, or with aligned "a" the forms
// that treat the halves as one vector.
func halfRows(aligned string, lanes int) []row {
	access := Access{Kind: types.Half, Lanes: lanes, Stride: lanes, Align: 2}
	if aligned != "" {
		access.Align = types.Vec(types.Half, lanes).Size()
		access.Stride = access.Align / 2
	}
	r := row{kinds: onlyFloat, lanes: []int{lanes}, access: func(*Overload) Access { return access }}
	r.clang = aligned != "" && lanes == 1 // only some compilers have vloada_half
	r.eval = func(*Overload, Env) Eval { return lanewise(lanes, 1, Cast(types.Half, types.Float, Env{}).ternary()) }
	name := aligned + "_half" + laneSuffix(lanes)
	rows := []row{r.called("vload"+name, "T(size_t,in*const half)", Load)}
	r.kinds = []types.Kind{types.Float, types.Double}
	for i, suffix := range roundingSuffixes {
		r.eval = func(o *Overload, env Env) Eval {
			c := conversionWith(i, false)
			c.explicit = c.explicit || !env.Embedded
			return lanewise(lanes, 1, c.function(o.Params[0].LaneKind(), types.Half, env).ternary())
		}
		rows = append(rows, r.called("vstore"+name+suffix, "void(T,size_t,out*half)", Store))
	}
	return rows
}

func shuffleRow(name, signatures string) row {
	return row{names: name, signatures: signatures, kinds: numberKinds, lanes: []int{2, 4, 8, 16}, class: Shuffle, since: 110, eval: shuffle}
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
