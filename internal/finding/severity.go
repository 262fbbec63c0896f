package finding

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
)

// Severity says how much harm a bug does to programs that people really write.
type Severity string

// The severities.
const (
	High   Severity = "high"
	Medium Severity = "medium"
	Low    Severity = "low"
)

// Severities lists them, worst first.
func Severities() []Severity { return []Severity{High, Medium, Low} }

// AtLeast reports whether s is as bad as threshold, or worse.
func (s Severity) AtLeast(threshold Severity) bool {
	return slices.Index(Severities(), s) <= slices.Index(Severities(), threshold)
}

// nearMiss is the relative error below which a wrong float is only inaccurate.
const nearMiss = 1e-4

// Severity follows from what is known so far, so an analysis may change it. docs/tracking.md has the rules.
func (f Finding) Severity() Severity {
	severity := f.harm()
	if f.OptIn() != "" && severity != Low {
		return Severities()[slices.Index(Severities(), severity)+1]
	}
	return severity
}

func (f Finding) harm() Severity {
	switch kind := f.Kind(); {
	case kind == corpus.AcceptsInvalid || kind == corpus.CompileError || f.Reference.BlamesKernel():
		return Low
	case kind == corpus.WrongCode:
		return f.harmOfWrongValues()
	case f.Evidence.Outcome.Fault || strings.Contains(f.Identity.Signature, ": in the kernel's code"):
		return High // it is wrong code that happens to stop the program
	}
	return Medium
}

func (f Finding) harmOfWrongValues() Severity {
	every := func(holds func(want, got float64) bool) bool {
		return len(f.Mismatches) > 0 && !slices.ContainsFunc(f.Mismatches, func(m corpus.Mismatch) bool {
			want, wantErr := strconv.ParseFloat(firstWord(m.Want), 64)
			got, gotErr := strconv.ParseFloat(firstWord(m.Got), 64)
			return !m.Type.Scalar.IsFloat() || wantErr != nil || gotErr != nil || !holds(want, got)
		})
	}
	switch {
	case f.SpecialCase || every(func(want, got float64) bool { return want == 0 && got == 0 }):
		return Low
	case every(func(want, got float64) bool { return math.Abs(want-got) < nearMiss*math.Abs(want) }):
		return Medium
	}
	return High
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}
