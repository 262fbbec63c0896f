// Package generator turns a stream of choices into an OpenCL C kernel that is
// well typed, ends, and has one right answer, together with its inputs and
// that answer.
//
// Operations are kept defined by knowing bounds on every value, and barriers
// by knowing which values are the same across a work-group. The reference then
// judges the printed text, and has the last word. The same seed and options
// give the same case on every machine. All functions are safe for concurrent use.
package generator

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// Version changes whenever the case that a seed gives does.
const Version = 1

// Options steer the generator. The zero value gives valid cases for corpus.DefaultTarget.
type Options struct {
	Target corpus.Target
	// Off lists features never to use. Those that need one of them go with it.
	Off []Feature
	// Weights multiply a feature's chance of being in a case's swarm. An absent one is 1.
	Weights map[Feature]float64
	// Shape, unless 0, decides the launch and the build options, so that cases
	// made with equal Options can share a Pack.
	Shape uint64
	// Invalid asks for a kernel with one mistake that a compiler must diagnose.
	Invalid bool
}

// A Result is a case with what is known about it.
type Result struct {
	// Case has its expected outputs filled in. Its Source has no header.
	Case      *corpus.Case
	Judgement corpus.Judgement
	// Features are those that the kernel contains, sorted.
	Features []Feature
	Tokens   int
	// Attempts is 1 unless the reference turned a draft down.
	Attempts int

	shape uint64
}

const (
	maxAttempts = 8
	maxChoices  = 4096
	maxSteps    = 2_000_000
)

// Generate returns the case that a seed stands for.
func Generate(seed uint64, o Options) (*Result, error) { return generate(seed, nil, o) }

// FromBytes returns the case that any byte string stands for. The bytes are
// read as choices, so strings that begin alike give kernels that begin alike.
func FromBytes(data []byte, o Options) (*Result, error) {
	return generate(0, data[:min(len(data), maxChoices)], o)
}

// Again makes a case once more from the Notes that Generate or FromBytes gave it.
func Again(notes map[string]string) (*Result, error) {
	r, err := parseRecipe(notes)
	if err != nil {
		return nil, err
	}
	return r.cook(r.target())
}

func generate(seed uint64, data []byte, o Options) (*Result, error) {
	o.Target = o.target()
	r, err := newRecipe(seed, data, o)
	if err != nil {
		return nil, err
	}
	return r.cook(o.Target)
}

func (o *Options) target() corpus.Target {
	if o.Target.AddressBits == 0 {
		return corpus.DefaultTarget()
	}
	return o.Target
}

// cook drafts cases until the reference accepts one.
func (r *recipe) cook(t corpus.Target) (*Result, error) {
	var err error
	for attempt := range maxAttempts {
		var result *Result
		if result, err = r.attempt(attempt, t); err == nil {
			return result, nil
		}
	}
	return nil, fmt.Errorf("seed %d: the reference turned down %d drafts, the last because %w", r.seed, maxAttempts, err)
}

// attempt makes one draft. It returns the draft even if the reference turns it down.
func (r *recipe) attempt(n int, t corpus.Target) (*Result, error) {
	g := newGen(r, n)
	c := g.draft()
	c.Notes = r.notes()
	j := judge(c, t, reference.Options{}).Judgement
	result := &Result{
		Case: c, Judgement: j, Features: g.used.names(),
		Tokens: syntax.CountTokens(c.Source), Attempts: n + 1, shape: r.shape,
	}
	switch {
	case r.invalid && j.Verdict == corpus.Invalid && j.MustReject:
		return result, nil
	case r.invalid:
		return result, fmt.Errorf("a compiler need not refuse it (%s) %s", j.Verdict, j.Message)
	case j.Verdict != corpus.OK:
		return result, fmt.Errorf("it is %s: %s", j.Verdict, j.Message)
	// The checker cannot show all reducible jumps to be so, and the attributes are GNU C's.
	// A case that it calls unportable is still judged, but no compiler is blamed for refusing it.
	case !j.Portable && !g.used.has(fGoto) && !g.used.has(fNoInline):
		return result, errors.New("it is not portable")
	case len(j.Warnings) > 0 && !g.used.has(fPrintf) && !g.used.has(fAtomicC11): // these two always draw a remark
		return result, fmt.Errorf("of a warning: %s", j.Warnings[0])
	}
	reference.FillWant(c, j)
	return result, nil
}

func judge(c *corpus.Case, t corpus.Target, o reference.Options) *reference.Result {
	o.IgnoreWant, o.MaxSteps = true, cmp.Or(o.MaxSteps, maxSteps)
	return reference.Judge(context.Background(), c, t, o)
}
