package generator

import (
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A collective is a function that the work-items of a group or of a sub-group call together.
//
// A kernel may ask for a size of sub-group, but the device still chooses which work-items are in each.
// So such a kernel numbers its work-items by their sub-groups, and never asks for a local or a global id.

const subGroupAttribute = "intel_reqd_sub_group_size"

// fixSubGroups comes before any id is used.
func (g *gen) fixSubGroups() {
	if !g.used.has(fDense) && !g.used.has(fLarge) && g.grid.Dims == 1 && g.grid.groupSize >= g.subGroupSize {
		g.uses(fSubGroupSize)
	}
}

func (g *gen) hasFixedSubGroups() bool { return g.used.has(fSubGroupSize) }

func (g *gen) placeBySubGroups() syntax.Expr {
	return binary(types.Add, binary(types.Mul, call("get_sub_group_id"), num(g.subGroupSize)), subGroupID())
}

// featureByNeed leads from what a built-in needs to the feature that stands for it.
var featureByNeed = sync.OnceValue(func() map[string]feature {
	by := map[string]feature{}
	for _, table := range []map[feature]string{extensionOf, optionalIn30} {
		for f, need := range table {
			by[need] = f
		}
	}
	return by
})

// featuresNeededBy lists those of a collective, without those of its types.
func featuresNeededBy(o *builtins.Overload) (list []feature) {
	if o.Class == builtins.SubGroup {
		list = []feature{fSubGroup, fSubGroupSize}
	}
	for _, need := range o.Needs() {
		if f, ok := featureByNeed()[need]; ok && f != fDouble && f != fHalfMath {
			list = append(list, f)
		}
	}
	return list
}

// collectives has, for each such function, its overloads on scalars and on two widths of vector.
var collectives = sync.OnceValue(func() (names [][]*builtins.Overload) {
	d := builtins.Dialect{Version: 300, AddressBits: 64, Has: func(need string) bool { return featureByNeed()[need] != always }}
	for _, name := range builtins.Names() {
		overloads := slices.DeleteFunc(builtins.Overloads(name, d), func(o *builtins.Overload) bool {
			oddWidth := len(o.Params) > 0 && o.Result == o.Params[0] && !slices.Contains([]int{1, 3, 8}, o.Result.Lanes())
			return o.Class != builtins.SubGroup && o.Class != builtins.WorkGroup || oddWidth
		})
		if len(overloads) > 0 {
			names = append(names, overloads)
		}
	}
	return names
})

func collectiveSweep() (list []sweepCase) {
	for _, overloads := range collectives() {
		c := sweepCase{needs: featuresNeededBy(overloads[0]), wants: []feature{fSubGroupTypes, fHalfMath}, grid: [2]int{32, 2}, alone: true}
		c.write = func(g *gen) (made bool) {
			for _, o := range overloads {
				if g.canCall(o) && g.hasFeaturesOf(o) {
					g.output(g.callCollective(o))
					made = true
				}
			}
			return made
		}
		list = append(list, c)
	}
	return list
}

func (g *gen) hasFeaturesOf(o *builtins.Overload) bool {
	banned := func(t *types.Type) bool { return !g.allowsWithHalf(t) || isHalf(t) && !g.on(fHalfMath) }
	return !slices.ContainsFunc(featuresNeededBy(o), func(f feature) bool { return !g.on(f) }) &&
		!banned(o.Result) && !slices.ContainsFunc(o.Params[:min(len(o.Params), 1)], banned)
}

// canCall reports whether the launch leaves a collective one right answer.
func (g *gen) canCall(o *builtins.Overload) bool {
	switch {
	case o.Class == builtins.SubGroup: // all that a second argument can name must be there
		return g.hasFixedSubGroups() && (len(o.Params) < 2 || g.grid.groupSize%g.subGroupSize == 0)
	case o.Op == "broadcast" || strings.HasPrefix(o.Op, "scan"): // they go by local ids
		return !g.hasFixedSubGroups() && (o.Op != "broadcast" || len(o.Params) == 1+g.grid.Dims)
	}
	return true
}

// subGroupFunction calls any one. If only some work-items need call it, it may stand under one plain if.
// Among jumps, such as those of a pack's switch, no specification says which work-items are together.
func (g *gen) subGroupFunction() bool {
	if !g.together() || !g.hasFixedSubGroups() {
		return false
	}
	var overloads []*builtins.Overload
	for tries := 0; len(overloads) == 0 && tries < 8; tries++ {
		overloads = slices.DeleteFunc(slices.Clone(pick(g.choices, collectives())), func(o *builtins.Overload) bool {
			return o.Class != builtins.SubGroup || !g.canCall(o) || !g.hasFeaturesOf(o)
		})
	}
	if len(overloads) == 0 {
		return false
	}
	o := pick(g.choices, overloads)
	v := g.callCollective(o)
	plain := g.shape == 0 && g.fn.entry && g.fn.nesting == 0 && !g.on(fGoto)
	g.fn.barriers++
	if o.Callers == builtins.All || len(o.Params) > 1 || !plain || !g.maybe(fBranch, 40) {
		g.declare(v, false)
		return true
	}
	cond, result := g.named(g.condition(1)), g.declare(g.to(g.constant(v.t), v.t), true)
	g.emit(ifThen(cond.e, set(result.e, v.e)))
	return true
}

// callCollective returns an integer, whatever o gives. Its operands in floating point are small whole numbers.
func (g *gen) callCollective(o *builtins.Overload) val {
	g.size += 12
	g.used.add(featuresNeededBy(o)...)
	var args []syntax.Expr
	for i, t := range o.Params {
		g.used.add(when(isHalf(t), fHalfMath, always))
		if i == 0 || i == 1 && len(o.Params) == 3 && o.Same == 0 {
			args = append(args, g.collectiveData(o))
		} else {
			args = append(args, g.collectiveIndex(o, i))
		}
	}
	v := unknown(call(o.Name, args...), o.Result)
	if whole := types.Vec(types.Int, v.t.Lanes()); !isInteger(v.t) { // an exclusive scan may begin with an infinity
		v = unknown(call("fmin", call("fmax", v.e, conversion(g.splat(-1000, whole), v.t)), conversion(g.splat(1000, whole), v.t)), v.t)
		return unknown(conversion(v.e, whole), whole)
	}
	if nameHas(o, "_all", "_any", "_elect", "_logical_", "_inverse_ballot", "_bit_extract") { // which promise only something other than zero
		return g.apply(types.Ne, v, g.integer(types.Int, 0))
	}
	g.noteType(v.t)
	return v
}

func (g *gen) splat(n int, t *types.Type) syntax.Expr {
	return g.to(g.integer(types.Int, uint64(n)), t).e
}

func nameHas(o *builtins.Overload, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(o.Name, part) })
}

// collectiveOperand is computed ahead of the call, which may stand under an if.
func (g *gen) collectiveOperand(t *types.Type, b bounds) val {
	return g.named(g.within(t, b, g.depth-1))
}

func (g *gen) collectiveData(o *builtins.Overload) syntax.Expr {
	t := o.Params[0]
	k, b := t.LaneKind(), whole(t.LaneKind())
	g.noteType(t)
	switch {
	case o.Same&1 != 0:
		return g.literal(t, g.edgeValue(t, b)).e
	case nameHas(o, "_find_"): // some bit must be set
		return binary(types.Or, g.collectiveOperand(t, b).e, g.integer(k, 1<<g.below(g.subGroupSize)).e)
	case nameHas(o, "_all", "_any", "_logical_") || o.Name == "sub_group_ballot":
		b = span(0, float64(oneOf(g.choices, 1, 2, 6)))
	case nameHas(o, "_mul") && (k.IsSigned() || k.IsFloat() || k.Bits() < 32):
		b = span(when(k.IsSigned() || k.IsFloat(), -1.0, 0), 1)
	case k.IsFloat():
		b = span(-15, 15)
	case nameHas(o, "_add") && (k.IsSigned() || k.Bits() < 32):
		b = ofBits(k, k.Bits()-bits.Len(widestGroup))
	}
	if k.IsFloat() {
		return conversion(g.collectiveOperand(types.Vec(types.Int, t.Lanes()), b).e, t)
	}
	return g.collectiveOperand(t, b).e
}

// collectiveIndex returns the i-th argument, which names a work-item or the size of a cluster.
func (g *gen) collectiveIndex(o *builtins.Overload, i int) syntax.Expr {
	n := g.subGroupSize
	switch {
	case o.Class == builtins.WorkGroup:
		return num(g.below(g.grid.Local[i-1]))
	case nameHas(o, "_clustered_") && i == len(o.Params)-1:
		return g.integer(types.UInt, 1<<g.below(bits.Len(uint(n)))).e
	case o.Same>>i&1 != 0:
		return g.integer(o.Params[i].Kind, uint64(g.below(n))).e
	}
	distance := g.collectiveOperand(o.Params[i], upTo(n-1)).e
	switch o.Name {
	case "sub_group_shuffle_up":
		return binary(types.Rem, distance, plus(subGroupID(), 1))
	case "sub_group_shuffle_down":
		return binary(types.Rem, distance, binary(types.Sub, num(n), subGroupID()))
	}
	return distance
}
