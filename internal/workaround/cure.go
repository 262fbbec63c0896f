package workaround

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/rewrite"
)

// A Cure names a kind of change.
type Cure struct {
	// Key is stable, as "expand mad_sat integer".
	Key string
	// CureAll marks a key that says little about the cause. It must not be used
	// to tell whether an unreduced case shows a known bug.
	CureAll bool
}

// keyJoint joins the keys of a cure that takes several kinds of change.
const keyJoint = " + "

// Identity returns the key of a wrong-code bug, given its reduced case and what
// Find made of that, which may be nil. Short of a specific cure, the key is the
// most telling construct that is left in the kernel.
func Identity(c *corpus.Case, t corpus.Target, fix *Fix) Cure {
	var constructs []string
	if k := load(c, t); k.file != nil {
		constructs = rewrite.Constructs(k.file, t.AddressBits)
	}
	if fix != nil && isTelling(fix.Cure, constructs) {
		return fix.Cure
	}
	what := append(constructs, "statement")[0]
	// A loop often only keeps the optimiser from folding the faulty operation away.
	if what == "loop" && fix != nil {
		if _, touched, _ := strings.Cut(fix.Cure.Key, " "); slices.Contains(constructs, touched) {
			what = touched
		}
	}
	return Cure{Key: "uses " + what, CureAll: true}
}

// isTelling reports whether a cure says what the cause is. Expanding a built-in
// does not if that is a plain conversion, which joins operations of every kind, or is on constants alone.
func isTelling(cure Cure, constructs []string) bool {
	first, _, _ := strings.Cut(cure.Key, keyJoint)
	if what, expands := strings.CutPrefix(first, "expand "); expands {
		return slices.Contains(constructs, what) && what != "as" && what != "convert integer to integer"
	}
	return !cure.CureAll
}

// originTests bounds the calls that Origin makes.
const originTests = 6

// Origin corrects the identity of a reduced wrong answer. An optimiser that
// goes wrong about one operation's result misleads whatever takes it, and
// rewriting any of those cures it. So if hiding an inner result is enough, the
// operation that made it is the cause.
func Origin(ctx context.Context, c *corpus.Case, t corpus.Target, identity Cure, gone Gone) (Cure, error) {
	k := load(c, t).flattened()
	// Hiding any value may change how control flow around a barrier is compiled.
	if k.file == nil || slices.ContainsFunc(rewrite.Constructs(k.file, t.AddressBits), func(what string) bool {
		return strings.HasPrefix(what, "barrier")
	}) {
		return identity, nil
	}
	sites := rewrite.Results(k.file, k.dialect())
	for _, site := range sites[:min(len(sites), originTests)] {
		hidden := k.with([]*rewrite.Site{site})
		if hidden == nil {
			continue
		}
		cured, err := gone(ctx, hidden)
		origin := Cure{Key: "uses " + site.Key, CureAll: true}
		switch {
		case err != nil || cured && Cause(origin.Key) == Cause(identity.Key):
			return identity, err
		case cured:
			return origin, nil
		}
	}
	return identity, nil
}

// Phrases for the words of keys. Any other construct is a built-in's name.
var (
	causeByKey = map[string]string{
		"unkernel call": "from a kernel that calls a kernel", "drop restrict": "from restrict",
		"hoist barrier": "around a barrier on a branch", "repeat barrier": "around a barrier in a loop",
		"nounroll loop": "from an unrolled loop", "inline call": "from a call that is not inlined",
		"noinline call":         "from an inlined call",
		"compute table pointer": "from a table of pointers in constant memory",
	}
	nounByConstruct = map[string]string{
		"goto": "a goto", "switch": "a switch", "union": "a union", "struct": "a struct", "loop": "a loop", "call": "a call",
		"branch": "an if", "conditional": "the ?: operator", "rotation": "a rotation", "swizzle": "a swizzle", "copy": "a struct copy",
		"initialiser": "an initialiser", "variable": "a variable", "statement": "plain loads and stores",
		"sum": "addition", "shift": "shifting", "bitwise": "bitwise operators", "logical": "logical operators",
		"argument": "a built-in that takes vectors and scalars", "as": "as_type",
		"space": "to_global, to_local or to_private", "async": "an asynchronous copy",
		"overflow": "__builtin_*_overflow", "convert": "conversion", "divergence": "a loop that work-items leave at different times", "fence": "a memory fence", "table": "a table in constant memory",
		"convert_sat": "convert_type_sat", "convert_rounded": "convert_type with a rounding mode",
	}
)

// Cause says what a key blames, in words that follow "Wrong result", as "from
// abs (integer)". Keys that blame the same thing give the same words.
func Cause(key string) string {
	key, _, _ = strings.Cut(key, keyJoint)
	if cause, ok := causeByKey[key]; ok {
		return cause
	}
	rule, what, _ := strings.Cut(key, " ")
	construct, class, _ := strings.Cut(what, " ")
	noun := cmp.Or(nounByConstruct[construct], construct)
	switch {
	case rule == "with" || rule == "without":
		return "unless built " + key
	case construct == "barrier":
		return "around a " + what
	case rule == "scalarise" && class != "":
		class += " vectors"
	}
	if class == "" {
		return "from " + noun
	}
	return "from " + noun + " (" + class + ")"
}
