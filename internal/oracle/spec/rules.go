package spec

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A section is one of the specification's, by its number and its heading there.
type section struct{ number, heading string }

func (s section) says(text string) string {
	return fmt.Sprintf("OpenCL C 3.1, section %s (%s): %s", s.number, s.heading, text)
}

var (
	casts        = section{"6.4.2", "Explicit Casts"}
	conversions  = section{"6.4.3.1", "Data Types"}
	rounding     = section{"6.4.3.2", "Rounding Modes"}
	saturation   = section{"6.4.3.3", "Out-of-Range Behavior and Saturated Conversions"}
	oldAtomics   = section{"6.15.12.8", "OpenCL C 1.x Legacy Atomics"}
	subGroups    = section{"6.15.20", "Sub-Group Functions"}
	accuracy     = section{"7.4", "Relative Error as ULPs"}
	c99EdgeCases = section{"7.5", "Edge Case Behavior"}
	edgeCases    = section{"7.5.1", "Additional Requirements Beyond C99 TC2"}
)

var sectionByClass = map[builtins.Class]section{
	builtins.Reinterpret:  {"6.4.4.2", "Reinterpreting Types Using as_type() and as_typen()"},
	builtins.Math:         {"6.15.2", "Math Functions"},
	builtins.Integer:      {"6.15.3", "Integer Functions"},
	builtins.Common:       {"6.15.4", "Common Functions"},
	builtins.Geometric:    {"6.15.5", "Geometric Functions"},
	builtins.Relational:   {"6.15.6", "Relational Functions"},
	builtins.Load:         {"6.15.7", "Vector Data Load and Store Functions"},
	builtins.Store:        {"6.15.7", "Vector Data Load and Store Functions"},
	builtins.AddressSpace: {"6.15.10", "Address Space Qualifier Functions"},
	builtins.AsyncCopy:    {"6.15.11", "Async Copies From Global to Local Memory, Local to Global Memory, and Prefetch"},
	builtins.Atomic:       {"6.15.12.7", "Operations on Atomic Types"},
	builtins.Shuffle:      {"6.15.13", "Miscellaneous Vector Functions"},
	builtins.Image:        {"6.15.15", "Image Read and Write Functions"},
	builtins.WorkGroup:    {"6.15.16", "Work-group Collective Functions"},
}

func sectionOf(o *builtins.Overload) (section, bool) {
	switch {
	case strings.HasPrefix(o.Name, "sub_group_"):
		return subGroups, true
	case o.Class == builtins.Atomic && !strings.HasPrefix(o.Params[0].Elem.Name, "atomic_"):
		return oldAtomics, true
	}
	s, ok := sectionByClass[o.Class]
	return s, ok
}

var directions = map[string]string{
	"_rte": "to the nearest value, with ties going to even", "_rtz": "toward zero", "_rtp": "upward", "_rtn": "downward",
}

// direction says how a function with a rounding suffix rounds, or is "".
func direction(name string) string { return directions[name[max(len(name)-4, 0):]] }

func conversionRule(name string, from, to types.Kind) string {
	switch {
	case to.IsFloat():
		return "A value that " + to.String() + " cannot hold is rounded " + cmp.Or(direction(name), directions["_rte"]) + "."
	case from.IsFloat():
		return "The value is rounded to a whole number, " + cmp.Or(direction(name), directions["_rtz"]) + "."
	}
	return "An integer that fits the new type keeps its value, as in C99."
}

func conversionRules(o *builtins.Overload) []string {
	from, to := o.Params[0].LaneKind(), o.Result.LaneKind()
	where := conversions
	if from.IsFloat() || to.IsFloat() {
		where = rounding
	}
	rules := []string{where.says(conversionRule(o.Name, from, to))}
	if strings.Contains(o.Name, "_sat") {
		rules = append(rules, saturation.says("With _sat, a value beyond the new type's range becomes the nearer end of that range, and a NaN becomes 0."))
	}
	return rules
}

func definitionOf(o *builtins.Overload) string {
	if text, ok := definitions[o.Name]; ok {
		return text
	}
	half := strings.Contains(o.Name, "_half")
	switch {
	case o.Class == builtins.Reinterpret && o.Params[0].Lanes() != o.Result.Lanes() && (o.Params[0].Lanes() != 4 || o.Result.Lanes() != 3):
		return "Between types with different numbers of lanes, the result is implementation-defined. The expected value keeps the bytes in the order that they have in memory."
	case o.Class == builtins.Reinterpret:
		return o.Name + " changes the type and none of the bits."
	case o.Class == builtins.Store && half:
		return o.Name + " rounds each value to half, " + cmp.Or(direction(o.Name), directions["_rte"]) + ", and stores it."
	case o.Class == builtins.Load && half:
		return o.Name + " reads half values and widens them to float, which loses nothing."
	case o.Class == builtins.Load || o.Class == builtins.Store:
		return o.Name + " moves consecutive elements, at the pointer plus the offset times the number of lanes. The pointer need only be aligned for one element."
	case o.Class == builtins.Relational && strings.HasPrefix(o.Name, "is"):
		return "Where the test holds, " + o.Name + " gives 1 for a scalar and -1 in a vector's lane. Elsewhere it gives 0."
	}
	return o.Name + " is defined here."
}

var definitions = map[string]string{
	"abs":       "abs gives the magnitude of its operand, in the unsigned type of the same width.",
	"abs_diff":  "abs_diff gives the distance between its operands, which never wraps, in the unsigned type of the same width.",
	"add_sat":   "add_sat gives the true sum, limited to the type's range.",
	"sub_sat":   "sub_sat gives the true difference, limited to the type's range.",
	"mad_sat":   "mad_sat gives the true value of a * b + c, limited to the type's range.",
	"hadd":      "hadd halves the true sum, rounding down.",
	"rhadd":     "rhadd halves the true sum, rounding up.",
	"mul_hi":    "mul_hi gives the upper half of the product at twice the width.",
	"mad_hi":    "mad_hi adds its third operand to the upper half of the product of the first two.",
	"mul24":     "mul24 multiplies two values that fit in 24 bits.",
	"mad24":     "mad24 multiplies two values that fit in 24 bits, and adds the third.",
	"clz":       "clz counts the zero bits above the highest one, and gives the type's width for 0.",
	"ctz":       "ctz counts the zero bits below the lowest one, and gives the type's width for 0.",
	"popcount":  "popcount counts the bits that are set.",
	"rotate":    "rotate turns the bits to the left, by a count that is taken modulo the type's width.",
	"upsample":  "upsample makes a value of twice the width, with its first operand as the upper half and its second as the lower.",
	"min":       "min gives the lesser of its operands.",
	"max":       "max gives the greater of its operands.",
	"clamp":     "clamp gives the value if it lies between the bounds, and otherwise the nearer bound.",
	"sign":      "sign gives 1 for a positive value and -1 for a negative one. A zero keeps its sign, and a NaN gives 0.",
	"step":      "step gives 0 below the edge, and 1 otherwise.",
	"select":    "select takes its second operand where the third is true, and its first elsewhere. A scalar is true if it is not 0; a vector's lane, if its top bit is set.",
	"bitselect": "bitselect takes each bit from its second operand where the third has a 1, and from its first elsewhere.",
	"any":       "any gives 1 if some lane has its top bit set, and otherwise 0.",
	"all":       "all gives 1 if every lane has its top bit set, and otherwise 0.",
	"shuffle":   "Each lane of the mask picks a lane of the input. Only as many low bits count as it takes to number the input's lanes.",
	"shuffle2":  "Each lane of the mask picks a lane of the two inputs, taken as one row. Only as many low bits count as it takes to number that row.",
	"fract":     "fract gives the part of x above floor(x), which stays below 1, and stores floor(x).",
	"modf":      "modf splits x into a whole part, which it stores, and a fraction. Both have the sign of x.",
	"frexp":     "frexp splits x into a fraction, whose size is 0 or from 1/2 up to 1, and a power of two, which it stores.",
	"lgamma_r":  "lgamma_r gives the logarithm of the size of the gamma function, and stores that function's sign.",
	"remquo":    "remquo gives the same value as remainder, and stores the quotient's sign and at least its lowest seven bits.",
	"fmin":      "fmin gives the lesser of its operands, or the other one if one is a NaN.",
	"fmax":      "fmax gives the greater of its operands, or the other one if one is a NaN.",
	"fma":       "fma rounds a * b + c only once.",
	"round":     "round gives the nearest whole number, with ties going away from zero.",
	"rint":      "rint gives the nearest whole number, with ties going to even.",
	"to_global": "to_global gives the pointer if it points into global memory, and otherwise null.",
	"to_local":  "to_local gives the pointer if it points into local memory, and otherwise null.",
}

const negativeZero = " gives -0 where it rounds a negative value to zero."

// specialCases has what section 7.5.1 adds to C99.
var specialCases = map[string]string{
	"acospi":    "acospi is +0 at 1, and a NaN outside -1 to 1.",
	"asinpi":    "asinpi keeps a zero with its sign, and is a NaN outside -1 to 1.",
	"atanpi":    "atanpi keeps a zero with its sign, and is 0.5 at an infinity, with that sign.",
	"atan2pi":   "Where an operand is a zero or an infinity, atan2pi is a multiple of 0.25, with the sign of its first operand.",
	"ceil":      "ceil" + negativeZero,
	"rint":      "rint" + negativeZero,
	"round":     "round" + negativeZero,
	"trunc":     "trunc" + negativeZero,
	"cospi":     "cospi is 1 at a zero, +0 halfway between whole numbers, and a NaN at an infinity.",
	"sinpi":     "At a whole number, sinpi is a zero with that number's sign. At an infinity it is a NaN.",
	"tanpi":     "At an even number, tanpi is a zero with that number's sign, and at an odd one a zero with the other sign. Half past an even number it is +infinity, and half past an odd one -infinity.",
	"exp10":     "exp10 is +0 at -infinity, and +infinity at +infinity.",
	"fdim":      "fdim is a NaN if either operand is.",
	"frexp":     "frexp gives back an infinity or a NaN unchanged, and stores 0.",
	"fract":     "For a zero or an infinity, fract gives a zero of the same sign and stores the operand. For a NaN, both are NaNs.",
	"lgamma_r":  "For a zero or a negative whole number, lgamma_r stores 0 as the sign.",
	"nextafter": "One step from a zero is the smallest denormal in that direction.",
	"normalize": "normalize gives back a vector of zeros unchanged, and all NaNs if a lane is one. Infinite lanes count as 1 with their signs, and the others then as 0.",
	"pown":      "pown is 1 whenever the power is 0. A zero to a positive power is a zero, and to a negative one an infinity; an odd power keeps its sign.",
	"powr":      "powr is a NaN for a negative base, for 0 or infinity to the power 0, and for 1 to an infinite power. Otherwise the power 0 or the base 1 gives 1, and a zero base gives +0 or +infinity.",
	"remquo":    "If x is infinite, y is 0 or either is a NaN, remquo gives a NaN and stores 0.",
	"rootn":     "rootn is a NaN for the root 0, and for an even root of a negative value. Of a zero, a positive root is a zero and a negative one an infinity; an odd root keeps its sign.",
}
