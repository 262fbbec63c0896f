package cause

import (
	"cmp"
	"strings"
)

// Stored bugs have ids that were made from these keys, so a row may be added
// but never reworded; title.go is the place for that. A construct with no row,
// such as a built-in's name, is its own key.
var (
	keyByCure = map[string]string{
		"unkernel call": "a kernel that calls a kernel", "drop restrict": "restrict",
		"hoist barrier": "around a barrier on a branch", "repeat barrier": "around a barrier in a loop",
		"nounroll loop": "an unrolled loop", "inline call": "a call that is not inlined",
		"noinline call":         "an inlined call",
		"compute table pointer": "a table of pointers in constant memory",
	}
	keyByConstruct = map[string]string{
		"goto": "a goto", "switch": "a switch", "union": "a union", "struct": "a struct", "loop": "a loop", "call": "a call",
		"branch": "an if", "conditional": "the ?: operator", "rotation": "a rotation", "swizzle": "a swizzle", "copy": "a struct copy",
		"initialiser": "an initialiser", "variable": "a variable", "statement": "plain loads and stores",
		"sum": "addition", "shift": "shifting", "bitwise": "bitwise operators", "logical": "logical operators",
		"argument": "a built-in that takes vectors and scalars", "as": "as_type",
		"space": "to_global, to_local or to_private", "async": "an asynchronous copy",
		"overflow": "__builtin_*_overflow", "convert": "conversion", "divergence": "a loop that work-items leave at different times", "fence": "a memory fence", "table": "a table in constant memory",
		"convert_sat": "convert_type_sat", "convert_rounded": "convert_type with a rounding mode",
		"byvalue": "a struct passed by value", "packed": "a packed struct", "signs": "signed and unsigned comparisons of one value",
		"pointer": "a pointer chosen at run time", "indexing": "a private array indexed at run time",
		"accumulation": "a floating-point sum in a loop", "extreme": "the lesser or greater of two integers",
		"constants": "floating-point arithmetic on constants", "roundtrip": "a float that is converted to an integer and back",
		"tested": "a value that a branch has found equal to a constant", "testedlanes": "the lanes of a value that a branch has found equal to a constant",
		"floatbits": "an integer that has the bits of 1.0f",
		"magnitude": "an absolute value that is written with operators", "vector3": "a 3-lane vector in a struct or array",
	}
)

func keyOf(cure string) string {
	if key, ok := keyByCure[cure]; ok {
		return key
	}
	rule, what, _ := strings.Cut(cure, " ")
	construct, class, _ := strings.Cut(what, " ")
	key := cmp.Or(keyByConstruct[construct], construct)
	switch {
	case rule == "with" || rule == "without":
		return "unless built " + cure
	case construct == "barrier":
		return "around a " + what
	case rule == "scalarise" && class != "":
		class += " vectors"
	}
	if class == "" {
		return key
	}
	return key + " (" + class + ")"
}
