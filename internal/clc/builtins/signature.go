package builtins

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A signature is written "result(param,param)", and stands for one overload
// for each type T of its definition. A type is its name, or one of these:
//
//	T  the definition's type          S  its scalar
//	I  signed, of T's width    U  unsigned, of T's width
//	W  twice as wide as T      R  a test's result: int, or I for a vector
//
// A suffix gives other lanes than T's, as in U4, and "intN" has T's lanes.
// A pointer is "space*qualifiers type", where the space may be one of
// spaceSets. An image is "access:name", with the letters r, w and b (both).

var spaceSets = map[string][]types.Space{
	"global": {types.Global},
	"local":  {types.Local},
	"shared": {types.Global, types.Local},
	"atomic": {types.Global, types.Local, types.Generic},
	"own":    {types.Private, types.Generic},
	"out":    {types.Private, types.Global, types.Local, types.Generic},
	"in":     {types.Private, types.Global, types.Local, types.Constant, types.Generic},
}

const genericFeature = "__opencl_c_generic_address_space"

var kindNeeds = map[types.Kind]string{types.Half: "cl_khr_fp16", types.Double: "cl_khr_fp64"}

func laneSuffix(lanes int) string {
	if lanes == 1 {
		return ""
	}
	return strconv.Itoa(lanes)
}

// An instance is one choice of T.
type instance struct {
	kind        types.Kind
	lanes       int
	addressBits int
}

func (r *definition) newOverload(name string) *Overload {
	return &Overload{
		Name: name, Class: r.class, Clang: r.clang, Domain: r.domain, Op: r.op, Callers: r.callers, Same: r.same,
		definition: r, since: r.since, needs: strings.Fields(r.needs),
	}
}

func (r *definition) expand(name string, addressBits int) []*Overload {
	if r.signatures == "" {
		return nil
	}
	kinds, laneCounts := r.kinds, r.lanes
	switch {
	case kinds == nil:
		kinds, laneCounts = []types.Kind{types.Int}, onlyScalars
	case laneCounts == nil:
		laneCounts = allLaneCounts
	}
	var list []*Overload
	for _, k := range kinds {
		for _, lanes := range laneCounts {
			start := len(list)
			for signature := range strings.SplitSeq(r.signatures, ";") {
				for _, o := range r.instantiate(name, signature, instance{k, lanes, addressBits}) {
					// For a scalar, T(T,S) repeats T(T,T).
					if !slices.ContainsFunc(list[start:], func(p *Overload) bool { return slices.Equal(p.Params, o.Params) }) {
						list = append(list, o)
					}
				}
			}
		}
	}
	return list
}

// instantiate returns an overload for each choice of address spaces.
func (r *definition) instantiate(name, signature string, in instance) []*Overload {
	result, params, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(signature), ")"), "(")
	lists := [][]*types.Type{nil}
	for param := range strings.FieldsFuncSeq(params, func(c rune) bool { return c == ',' }) {
		var longer [][]*types.Type
		for _, list := range lists {
			for _, t := range in.choices(param) {
				longer = append(longer, append(slices.Clip(list), t))
			}
		}
		lists = longer
	}
	overloads := make([]*Overload, len(lists))
	for i, list := range lists {
		o := r.newOverload(name)
		o.Params, o.Result = list, in.named(result)
		o.complete(in.kind)
		overloads[i] = o
	}
	return overloads
}

// complete fills in what follows from o's types and from k, the kind of its T.
func (o *Overload) complete(k types.Kind) {
	for _, kind := range [...]types.Kind{k, o.Result.LaneKind()} {
		if need := kindNeeds[kind]; need != "" {
			o.needs = append(o.needs, need)
		}
	}
	for _, p := range o.Params {
		if p.Kind == types.Pointer && p.Elem.Space == types.Generic {
			o.since, o.needs = max(o.since, 200), append(o.needs, genericFeature)
		}
	}
	if n := len(o.Params); o.Class.Pure() && n > 1 && o.Params[n-1].Kind == types.Pointer {
		o.Out = o.Params[n-1].Elem.Unqualified()
	}
	if o.definition.ulps != nil {
		o.ULP = o.definition.ulps(k)
	}
	if o.definition.access != nil {
		o.Access = o.definition.access(o)
	}
}

func (in instance) choices(param string) []*types.Type {
	spaces, pointee, isPointer := strings.Cut(param, "*")
	if !isPointer {
		return []*types.Type{in.named(param)}
	}
	words := strings.Fields(pointee)
	var list []*types.Type
	for _, space := range spaceSets[spaces] {
		elem := *in.named(words[len(words)-1])
		elem.Space = space
		elem.Qual = types.Const*types.Qual(bit(words[0] == "const")) | types.Volatile*types.Qual(bit(words[0] == "volatile"))
		list = append(list, types.PointerTo(&elem, in.addressBits/8))
	}
	return list
}

var accessLetters = map[rune]types.Qual{'r': types.ReadOnly, 'w': types.WriteOnly, 'b': types.ReadWrite}

func (in instance) named(name string) *types.Type {
	if access, image, ok := strings.Cut(name, ":"); ok {
		t := &types.Type{Kind: types.Opaque, Name: image}
		for _, letter := range access {
			t.Qual |= accessLetters[letter]
		}
		return t
	}
	switch {
	case name == "size_t":
		return types.SizeT(in.addressBits / 8)
	case strings.HasSuffix(name, "_t"):
		return types.Lookup(name)
	}
	base := strings.TrimRight(name, "0123456789N")
	kind, lanes := in.variable(base)
	if suffix := name[len(base):]; suffix == "N" {
		lanes = in.lanes
	} else if n, err := strconv.Atoi(suffix); err == nil {
		lanes = n
	}
	return types.Vec(kind, lanes)
}

func (in instance) variable(name string) (types.Kind, int) {
	switch name {
	case "T":
		return in.kind, in.lanes
	case "S":
		return in.kind, 1
	case "U":
		return in.kind.Unsigned(), in.lanes
	case "W":
		return in.kind + 2, in.lanes
	case "I", "R":
		if name == "R" && in.lanes == 1 {
			return types.Int, 1
		}
		return in.kind.Signed(), in.lanes
	}
	return types.Lookup(name).Kind, 1
}
