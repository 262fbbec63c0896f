package builtins

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// Class is the kind of thing that a built-in does.
type Class uint8

// The classes. For those up to Hint, Compile does everything. The rest touch
// memory or work-items, and the interpreter carries them out.
const (
	Integer Class = iota
	Relational
	Common
	Math
	Geometric
	Shuffle
	Convert
	Reinterpret
	Hint
	// Load is f(offset, p). Its Eval turns the lanes that Access reads into the result.
	Load
	// Store is f(data, offset, p). Its Eval turns data into the lanes that Access writes.
	Store
	// Atomic is f(p, operands...). Its Eval turns the old value and the operands
	// into the new value; "load" and "compare_exchange" have none.
	Atomic
	WorkItem
	Barrier
	Fence
	AsyncCopy
	Wait
	Prefetch
	Printf
	// WorkGroup and SubGroup functions have a Collective.
	WorkGroup
	AddressSpace
	SubGroup
	SubGroupBarrier
	SubGroupBlock // Intel's block reads and writes
	Image
	Other // not modelled
)

// Pure reports whether the class computes a value from values alone.
func (c Class) Pure() bool { return c <= Hint }

// Callers says which work-items make a call of a WorkGroup or SubGroup function together.
type Callers uint8

// The sets of callers.
const (
	All    Callers = iota // every one must reach it
	Active                // those that reach it
	Each                  // it needs no other work-item
)

// A Limit names what a function's arguments must meet.
type Limit uint8

// The limits.
const (
	Total   Limit = iota
	Ordered       // clamp's bounds and smoothstep's edges are in order
	Bits24        // both factors fit 24 bits
	InRange       // the value fits the integer type
	Finite        // nothing is infinite or NaN
	Narrow        // something else: see Force
)

// An Access is the memory that a Load or Store touches: Lanes elements of
// Kind, at p + offset*Stride elements, aligned to Align bytes. A Store may
// overwrite the rest of the Stride, which is padding.
type Access struct {
	Kind                 types.Kind
	Lanes, Stride, Align int
}

// An Overload is one signature of a built-in. It is shared, and never changed.
type Overload struct {
	Name     string
	Class    Class
	Params   []*types.Type
	Result   *types.Type
	Variadic bool
	Clang    bool // it is a compiler's or a vendor's, not the specification's
	Domain   Limit
	// ULP is 0 for an exact result, and +Inf for one that should not be compared.
	ULP float64
	// Out, if not nil, is the type of a second result, stored through the last parameter.
	Out    *types.Type
	Access Access
	Op     string // of an Atomic or WorkGroup function
	// Callers and Same are for WorkGroup and SubGroup functions. Same has a bit
	// set for each argument that must be the same for all callers.
	Callers Callers
	Same    uint8

	definition *definition
	since      int
	needs      []string
}

// Needs lists the extensions and features without which o does not exist. Of "a|b", either will do.
func (o *Overload) Needs() []string { return o.needs }

// An Eval computes a built-in. dst takes the result's lanes and then those of
// Out, and must not overlap args.
type Eval func(dst types.Value, args []types.Value) Fault

// Compile returns o's computation, or nil if it has none.
func (o *Overload) Compile(env Env) Eval {
	switch d := o.definition; {
	case d.lane != nil:
		return o.lanewise(d.lane(o, env))
	case d.eval != nil:
		return d.eval(o, env)
	}
	return nil
}

// OnScalars returns o's computation as a function of lanes, if it takes and gives scalars and has such a form.
func (o *Overload) OnScalars(env Env) TernaryFunc {
	isVector := func(t *types.Type) bool { return t.Kind == types.Vector }
	if o.definition.lane == nil || isVector(o.Result) || slices.ContainsFunc(o.Params, isVector) {
		return nil
	}
	return o.definition.lane(o, env)
}

// A definition describes functions that differ only in name.
type definition struct {
	names string // separated by spaces
	// signatures are separated by semicolons; signature.go has the notation.
	signatures string
	kinds      []types.Kind // those of T
	lanes      []int        // those of T; nil for all
	class      Class
	since      int    // the first version of OpenCL C that has it
	until      int    // the last that has it, or 0
	needs      string // extensions and features, separated by spaces; a|b is either
	clang      bool
	domain     Limit
	ulps       func(k types.Kind) float64 // nil if exact
	op         string
	access     func(o *Overload) Access
	eval       func(o *Overload, env Env) Eval
	lane       func(o *Overload, env Env) TernaryFunc // in place of eval, where each lane stands alone
	collective func(o *Overload, env Env) Collective
	callers    Callers
	same       uint8
	// plain gives the template of Expansion, or "".
	plain func(o *Overload) string
	// generic makes the overload for a call, where no list of signatures can.
	generic func(o *Overload, args []*types.Type) *Error
}

var (
	signedKinds   = []types.Kind{types.Char, types.Short, types.Int, types.Long}
	integerKinds  = []types.Kind{types.Char, types.UChar, types.Short, types.UShort, types.Int, types.UInt, types.Long, types.ULong}
	floatKinds    = []types.Kind{types.Float, types.Double, types.Half}
	numberKinds   = slices.Concat(integerKinds, floatKinds)
	kinds32       = []types.Kind{types.Int, types.UInt}
	kinds64       = []types.Kind{types.Long, types.ULong}
	onlyFloat     = []types.Kind{types.Float}
	onlyScalars   = []int{1}
	allLaneCounts = []int{1, 2, 3, 4, 8, 16}
)

// An entry is all that goes by one name.
type entry struct {
	name        string
	definitions []*definition
	// expanded holds the overloads for 32-bit and for 64-bit addresses.
	expanded [2]struct {
		once sync.Once
		list []*Overload
	}
}

var table = sync.OnceValue(func() map[string]*entry {
	entries := map[string]*entry{}
	definitions := slices.Concat(integerDefinitions(), relationalDefinitions(), commonDefinitions(), exactMathDefinitions(), inexactMathDefinitions(),
		geometricDefinitions(), conversionDefinitions(), vectorDefinitions(), atomicDefinitions(), groupDefinitions(), imageDefinitions(), extensionDefinitions(),
		subGroupDefinitions(), dotProductDefinitions(), bitFieldDefinitions())
	for i := range definitions {
		for name := range strings.FieldsSeq(definitions[i].names) {
			if entries[name] == nil {
				entries[name] = &entry{name: name}
			}
			entries[name].definitions = append(entries[name].definitions, &definitions[i])
		}
	}
	return entries
})

func (e *entry) overloads(addressBits int) []*Overload {
	slot := &e.expanded[bit(addressBits != 32)]
	slot.once.Do(func() {
		for _, r := range e.definitions {
			slot.list = append(slot.list, r.expand(e.name, addressBits)...)
		}
	})
	return slot.list
}

// A Dialect is the language that one device speaks under one set of options.
type Dialect struct {
	Version     int // 120 for OpenCL C 1.2
	AddressBits int
	// Has reports an extension or a feature. Images are "__opencl_c_images" in every version.
	Has func(extension string) bool
}

const imageFeature = "__opencl_c_images"

// lacks returns what o needs and d has not, or "".
func (d Dialect) lacks(o *Overload) string {
	if d.Version < o.since {
		return versionName(o.since)
	}
	if until := o.definition.until; until != 0 && d.Version > until {
		return versionName(until)
	}
	for _, need := range o.needs {
		// Before 3.0, a version has all of its features.
		given := d.Version < 300 && need != imageFeature && strings.HasPrefix(need, "__opencl_c_")
		if !given && !d.hasOneOf(need) {
			first, _, _ := strings.Cut(need, "|")
			return first
		}
	}
	return ""
}

func (d Dialect) hasOneOf(choices string) bool {
	for need := range strings.SplitSeq(choices, "|") {
		if d.Has != nil && d.Has(need) {
			return true
		}
	}
	return false
}

// foreignPrefixes start the names of functions that compilers and extensions
// add, of which the table has only some.
var foreignPrefixes = []string{
	"__builtin_", "__sync_", "__atomic_", "__c11_atomic_", "__opencl_atomic_", "__nvvm_",
	"amd_", "arm_", "intel_", "sub_group_", "qcom_",
}

func foreign(name string) bool {
	return slices.ContainsFunc(foreignPrefixes, func(p string) bool { return strings.HasPrefix(name, p) }) ||
		slices.Contains(unlisted, name)
}

// Known reports whether name is, or may well be, a built-in of some dialect.
func Known(name string) bool { return table()[name] != nil || foreign(name) }

// Names lists the table's functions, sorted.
func Names() []string { return slices.Sorted(maps.Keys(table())) }

// ClassOf returns a function's class; for clamp, min and max that of the integer overloads.
func ClassOf(name string) Class {
	if e := table()[name]; e != nil {
		return e.definitions[0].class
	}
	return Other
}

// Overloads lists the signatures that name has in d, always in the same order.
func Overloads(name string, d Dialect) []*Overload {
	e := table()[name]
	if e == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.overloads(d.AddressBits)), func(o *Overload) bool { return d.lacks(o) != "" })
}

// lanewise applies f to each lane of the first count arguments. A scalar
// argument serves for every lane.
//
//go:noinline
func lanewise(lanes, count int, f TernaryFunc) Eval {
	return func(dst types.Value, args []types.Value) Fault {
		worst := NoFault
		for i := range lanes {
			var in [3]types.Lane
			for j, arg := range args[:count] {
				in[j] = arg[min(i, len(arg)-1)]
			}
			var fault Fault
			if dst[i], fault = f(in[0], in[1], in[2]); fault.Undefined() {
				return fault
			}
			worst = max(worst, fault)
		}
		return worst
	}
}

// inputs is the number of parameters that carry values in.
func (o *Overload) inputs() int { return len(o.Params) - int(bit(o.Out != nil)) }

func (o *Overload) lanewise(f TernaryFunc) Eval { return lanewise(o.Result.Lanes(), o.inputs(), f) }

// withOut joins the functions for o's two results.
func (o *Overload) withOut(first, second TernaryFunc) Eval {
	lanes := o.Result.Lanes()
	result, out := o.lanewise(first), o.lanewise(second)
	return func(dst types.Value, args []types.Value) Fault {
		fault := result(dst, args)
		if fault.Undefined() {
			return fault
		}
		return cmp.Or(out(dst[lanes:], args), fault)
	}
}

func (f UnaryFunc) ternary() TernaryFunc {
	return func(x, _, _ types.Lane) (types.Lane, Fault) { return f(x) }
}

func (f BinaryFunc) ternary() TernaryFunc {
	return func(x, y, _ types.Lane) (types.Lane, Fault) { return f(x, y) }
}
