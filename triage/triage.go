// Package triage says whose fault an outcome is, and names the bug.
//
// A verdict blames a compiler only for what no conforming one may do. A
// signature depends on nothing but the Evidence and the Rules, and leaves out
// whatever differs between two hits of one bug: addresses, temporaries, line
// numbers, the kernel's own names, widths and types.
package triage

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

// Version changes whenever the same Evidence may get another signature.
const Version = 4

// Unsorted is the signature of wrong code whose cure is not yet known.
const Unsorted = "wrong-code: unsorted"

// An Identity names a bug within one family of compilers.
type Identity struct {
	// Signature is short, readable, and starts with the kind of bug.
	Signature string `json:"signature"`
	// Title may keep a detail that Signature drops, so one bug can have several.
	Title  string `json:"title"`
	Advice string `json:"advice,omitempty"`
	// Pass is the LLVM pass at fault, if the log or the stack names it.
	Pass string `json:"pass,omitempty"`
	// Link is the same in every family that has this bug of LLVM's. It is empty if there is no telling.
	Link string `json:"link,omitempty"`
	// Library names the linked library that is suspected before the compiler, if one is.
	Library string `json:"library,omitempty"`
	// Suppressed is set if the user's configuration hides the bug.
	Suppressed bool `json:"suppressed,omitempty"`
}

// Evidence is all that a signature is made from.
type Evidence struct {
	Kind   corpus.Verdict `json:"kind"`
	Family string         `json:"family"`
	// Outcome's buffers play no part.
	Outcome drivers.Outcome `json:"outcome"`
	// Cure names the smallest rewrite that makes the failure go away. It
	// identifies the bugs that leave no trace in a log or on a stack.
	Cure string `json:"cure,omitempty"`
	// Blamed, if set, is written like a cure and takes Cure's place in the name: the
	// wrong value's data flow shows that the cure only works on something nearby.
	Blamed string `json:"blamed,omitempty"`
	// Setting says where the blamed construct goes wrong, as "in 16 bits", if that tells one fault in it from another.
	Setting string `json:"setting,omitempty"`
	// Wrong is the reduced kernel's first wrong value. Only the title uses it.
	Wrong *corpus.Mismatch `json:"wrong,omitempty"`
	// Library names what the compiler linked in for the built-in functions.
	Library string `json:"library,omitempty"`
	// Reason is why the reference holds an accepted program to be invalid.
	Reason string `json:"reason,omitempty"`
}

// A Rule of the user's recognises a message. It is tried before the built-in ones.
type Rule struct {
	// Match is a regular expression, searched for in the log.
	Match string
	// Title names the bug, and may use Match's groups as $1 or ${1}. It is the matched text by default.
	Title  string
	Advice string
	// Kind is Crash, the default, whatever the exit status; RejectsValid, for an
	// internal failure dressed as a refusal; CompileError, for an ordinary
	// diagnostic; or Unsupported, for a message that is nobody's bug.
	Kind corpus.Verdict
	// Family, if set, is a regular expression for the families that the rule is for.
	Family string
}

// A Suppression hides the bugs that it matches.
type Suppression struct {
	// Match is a regular expression, searched for in the signature, the title and the log.
	Match string
	// Family, if set, is a regular expression for the families that it is for.
	Family string
	// Reason is for whoever reads the configuration.
	Reason string
}

// Rules are the built-in rules together with the user's. A nil *Rules has only the former.
type Rules struct {
	rules        []rule
	suppressions []rule
}

var userClasses = map[corpus.Verdict]class{
	"": fatal, corpus.Crash: fatal, corpus.RejectsValid: internal, corpus.CompileError: diagnostic, corpus.Unsupported: nobody,
}

// NewRules adds the user's rules and suppressions to the built-in table.
func NewRules(rules []Rule, suppressions []Suppression) (*Rules, error) {
	r := &Rules{}
	for i, user := range rules {
		compiled, err := compile(user.Match, user.Family)
		if err != nil {
			return nil, fmt.Errorf("rule %d: %w", i+1, err)
		}
		var ok bool
		if compiled.class, ok = userClasses[user.Kind]; !ok {
			return nil, fmt.Errorf("rule %d: kind %q is not crash, rejects-valid, compile-error or unsupported", i+1, user.Kind)
		}
		compiled.title, compiled.advice = cmp.Or(user.Title, "$0"), user.Advice
		r.rules = append(r.rules, compiled)
	}
	r.rules = slices.Concat(r.rules, builtinRules())
	for i, user := range suppressions {
		compiled, err := compile(user.Match, user.Family)
		if err != nil {
			return nil, fmt.Errorf("suppression %d: %w", i+1, err)
		}
		r.suppressions = append(r.suppressions, compiled)
	}
	return r, nil
}

func compile(match, family string) (r rule, err error) {
	if match == "" {
		return r, errors.New("match is missing")
	}
	if r.re, err = compilePattern(match); err != nil {
		return r, fmt.Errorf("match: %w", err)
	}
	if r.only, err = regexp.Compile(family); err != nil {
		return r, fmt.Errorf("family: %w", err)
	}
	return r, nil
}

func (r *Rules) table() []rule {
	if r == nil {
		return builtinRules()
	}
	return r.rules
}

func (r *Rules) suppresses(family string, texts ...string) bool {
	return r != nil && slices.ContainsFunc(r.suppressions, func(s rule) bool {
		return s.isFor(family) && slices.ContainsFunc(texts, s.re.MatchString)
	})
}
