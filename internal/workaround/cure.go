package workaround

import (
	"context"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/cause"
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
const keyJoint = cause.Joint

// Identity returns the key of a wrong-code bug, given its reduced case and what
// Find made of that, which may be nil. Short of a specific cure, the key is the
// most telling construct that is left in the kernel.
func Identity(c *corpus.Case, t corpus.Target, found *Workaround) Cure {
	var constructs []string
	if k := load(c, t); k.file != nil {
		constructs = rewrite.Constructs(k.file, t.AddressBits)
	}
	if found != nil && isTelling(found.Cure, constructs) {
		return found.Cure
	}
	what := append(constructs, "statement")[0]
	// A loop often only keeps the optimiser from folding the faulty operation away.
	if what == "loop" && found != nil {
		if _, touched, _ := strings.Cut(found.Cure.Key, " "); slices.Contains(constructs, touched) {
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
		return slices.Contains(constructs, what) && what != "as" && what != "convert integer to integer" ||
			what == rewrite.IntegerSaturation && rewrite.OnlyConvert(constructs)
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
		case err != nil || cured && cause.Of(origin.Key) == cause.Of(identity.Key):
			return identity, err
		case cured:
			return origin, nil
		}
	}
	return identity, nil
}
