package generator

import (
	"slices"
	"strings"
	"sync"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A catalogue indexes the table of built-ins for one version of the language.
// Each list has one entry for each name, holding that name's overloads.
type catalogue struct {
	byClass  map[classKey][][]*builtins.Overload
	byResult map[resultKey][][]*builtins.Overload
}

type classKey struct {
	class   builtins.Class
	feature feature
}

type resultKey struct {
	feature feature
	result  *types.Type
}

var catalogues = map[int]func() *catalogue{110: lazyCatalogue(110), 120: lazyCatalogue(120), 200: lazyCatalogue(200), 300: lazyCatalogue(300)}

// standardOverloads lists those that the specification has, without half arithmetic.
func standardOverloads(name string, version int) []*builtins.Overload {
	d := builtins.Dialect{Version: version, AddressBits: 64, Has: func(extension string) bool {
		return extension == extensionOf[fDouble] || strings.HasPrefix(extension, "__opencl_c_") || strings.HasPrefix(extension, "cl_khr_int64_")
	}}
	return slices.DeleteFunc(builtins.Overloads(name, d), func(o *builtins.Overload) bool { return o.Clang })
}

func lazyCatalogue(version int) func() *catalogue {
	return sync.OnceValue(func() *catalogue {
		c := &catalogue{map[classKey][][]*builtins.Overload{}, map[resultKey][][]*builtins.Overload{}}
		for _, name := range builtins.Names() {
			if class := builtins.ClassOf(name); class > builtins.Store && class != builtins.WorkGroup {
				continue
			}
			for _, o := range standardOverloads(name, version) {
				f := featureOf(o)
				file(c.byClass, classKey{o.Class, f}, o)
				if chainable(o) {
					file(c.byResult, resultKey{f, o.Result}, o)
				}
			}
		}
		return c
	})
}

// file adds o to the last entry under key, or starts one if that is another name's.
func file[K comparable](index map[K][][]*builtins.Overload, key K, o *builtins.Overload) {
	list := index[key]
	if len(list) == 0 || list[len(list)-1][0].Name != o.Name {
		list = append(list, nil)
	}
	list[len(list)-1] = append(list[len(list)-1], o)
	index[key] = list
}

// chainable reports whether o may be called inside an expression, on operands known only by their bounds.
func chainable(o *builtins.Overload) bool {
	if o.Name == "bitselect" && !isInteger(o.Result) {
		return false
	}
	return o.Class == builtins.Integer || o.Class == builtins.Relational || o.Class == builtins.Shuffle
}

var classFeature = map[builtins.Class]feature{
	builtins.Relational: fRelational, builtins.Common: fCommon, builtins.Math: fMath, builtins.Geometric: fGeometric,
	builtins.Shuffle: fShuffle, builtins.Convert: fConvert, builtins.Reinterpret: fAs, builtins.WorkGroup: fCollective,
	builtins.Load: fVload, builtins.Store: fVstore,
}

func featureOf(o *builtins.Overload) feature {
	switch {
	case o.Class == builtins.Integer:
		return integerFeature(o.Name)
	case o.Class == builtins.Convert && strings.Contains(o.Name, "_sat"):
		return fConvertSat
	case o.Access.Kind == types.Half:
		return fHalf
	default:
		return classFeature[o.Class]
	}
}

func integerFeature(name string) feature {
	switch name {
	case "add_sat", "sub_sat", "mad_sat":
		return fSaturating
	case "mul_hi", "mad_hi", "mul24", "mad24":
		return fMulHi
	case "clz", "ctz", "popcount", "rotate":
		return fBitCount
	default:
		return fInteger
	}
}

// overload picks a function of one class and feature, all names alike, and one of its overloads that passes ok.
func (g *gen) overload(class builtins.Class, f feature, ok func(*builtins.Overload) bool) *builtins.Overload {
	return g.pickOverload(catalogues[g.version]().byClass[classKey{class, f}], g.allows, ok)
}

func (g *gen) pickOverload(names [][]*builtins.Overload, allows func(*types.Type) bool, ok func(*builtins.Overload) bool) *builtins.Overload {
	if len(names) == 0 {
		return nil
	}
	banned := func(t *types.Type) bool { return t.IsNumeric() && t.Name == "" && !allows(t) }
	overloads := slices.DeleteFunc(slices.Clone(pick(g.choices, names)), func(o *builtins.Overload) bool {
		return banned(o.Result) || slices.ContainsFunc(o.Params, banned) || !ok(o)
	})
	if len(overloads) == 0 {
		return nil
	}
	return pick(g.choices, overloads)
}
