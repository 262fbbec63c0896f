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
	"github.com/clfuzz/clfuzz/internal/clc/feeds"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// Version changes whenever the case that a seed gives does.
const Version = 3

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
	// Pieces give a dense case a few of its operations.
	Pieces []Piece
	// Worth, if set, chooses among a few drafts of a dense case, by their feeds:
	// the first that is worth 1 is taken, or else the one that is worth the most.
	// A draft of sequences is taken unless its worth is negative.
	Worth func([]Feed) float64
}

// A Feed stands for two or three operations, each with its width and
// signedness, of which each takes the result of the one before.
type Feed = feeds.Feed

// FeedsOf lists, sorted, the feeds of any case that is valid for t.
func FeedsOf(c *corpus.Case, t corpus.Target) []Feed {
	p := reference.Load(c, t, reference.Options{NoIncludes: true})
	if p.Verdict != corpus.OK {
		return nil
	}
	return feeds.Of(p.File)
}

// A Result is a case with what is known about it.
type Result struct {
	// Case has its expected outputs filled in. Its Source has no header.
	Case      *corpus.Case
	Judgement corpus.Judgement
	// Features are those that the kernel contains, sorted.
	Features []Feature
	// Feeds are the kernel's, sorted.
	Feeds []Feed
	// Pieces are those that it took from Options.Pieces.
	Pieces []Piece
	Tokens int
	// Attempts is 1 unless the reference turned a draft down.
	Attempts int

	shape uint64
}

// Packable reports whether the case can be in a Pack, with others that were made with equal Options.
func (r *Result) Packable() bool { return r.shape != 0 && len(r.Case.Tests) == 1 }

const (
	maxAttempts = 8
	maxChoices  = 4096
	maxSteps    = 20_000_000
	// rivals is how many drafts Options.Worth chooses among.
	rivals = 4
)

// Generate returns the case that a seed stands for.
func Generate(seed uint64, o Options) (*Result, error) { return generate(seed, nil, o) }

// FromBytes returns the case that any byte string stands for. The bytes are
// read as choices, so strings that begin alike give kernels that begin alike.
func FromBytes(data []byte, o Options) (*Result, error) {
	return generate(0, data[:min(len(data), maxChoices)], o)
}

func generate(seed uint64, data []byte, o Options) (*Result, error) {
	o.Target = o.target()
	r, err := newRecipe(seed, data, o)
	if err != nil {
		return nil, err
	}
	if !r.isDense() {
		o.Worth = nil
	}
	return best(o, func(n int) (*recipe, int) { return &r, n })
}

func (o *Options) target() corpus.Target {
	if o.Target.AddressBits == 0 {
		return corpus.DefaultTarget()
	}
	return o.Target
}

// best writes up to rivals drafts, and finishes the first that is worth 1, or else the worthiest.
func best(o Options, rival func(n int) (r *recipe, attempt int)) (*Result, error) {
	t := o.target()
	var chosen recipe
	var written draft
	most := 0.0
	for n := 0; n < rivals && (n == 0 || most < 1); n++ {
		r, attempt := rival(n)
		d, worth := r.write(attempt, t), 1.0
		if o.Worth != nil {
			worth = o.Worth(d.Feeds)
		}
		if worth >= 0 && r.swarm.has(fSequences) {
			worth = 1 // they have few feeds, and what is new in them is their constants
		}
		if n == 0 || worth > most {
			chosen, written, most = *r, d, worth
			chosen.draft = attempt
		}
	}
	return chosen.acceptedFrom(written, t)
}

// acceptedFrom finishes d, which is the recipe's first draft, or failing that a later one.
func (r *recipe) acceptedFrom(d draft, t corpus.Target) (*Result, error) {
	err := r.finish(d)
	for attempt := 1; err != nil && attempt < maxAttempts; attempt++ {
		d = r.write(r.draft+attempt, t)
		d.Attempts += attempt
		err = r.finish(d)
	}
	if err != nil {
		return nil, fmt.Errorf("seed %d: the reference turned down %d drafts, the last because %w", r.seed, maxAttempts, err)
	}
	return d.Result, nil
}

// accepted writes drafts until the reference accepts one.
func (r *recipe) accepted(t corpus.Target) (*Result, error) {
	return r.acceptedFrom(r.write(r.draft, t), t)
}

// A draft is a case that has been written and checked, and not yet run.
type draft struct {
	*Result
	program *reference.Program
	used    featureSet
}

func (r *recipe) write(n int, t corpus.Target) draft {
	g := newGen(r, n)
	c := g.kernel()
	d := draft{
		Result:  &Result{Case: c, Features: g.used.names(), Pieces: r.pieces, Attempts: 1, shape: r.shape},
		program: reference.Load(c, t, reference.Options{IgnoreWant: true, MaxSteps: maxSteps}), used: g.used,
	}
	if d.program.Verdict == corpus.OK {
		d.Feeds = feeds.Of(d.program.File)
	}
	return d
}

// finish runs a draft and fills in its answer, or says why it will not do.
func (r *recipe) finish(d draft) error {
	j := d.program.Run(context.Background(), d.Case.Tests).Judgement
	d.Case.Notes, d.Judgement, d.Tokens = r.notes(), j, syntax.CountTokens(d.Case.Source)
	switch {
	case r.invalid && j.Verdict == corpus.Invalid && j.MustReject:
		return nil
	case r.invalid:
		return fmt.Errorf("a compiler need not refuse it (%s) %s", j.Verdict, j.Message)
	case j.Verdict != corpus.OK:
		return fmt.Errorf("it is %s: %s", j.Verdict, j.Message)
	// Jumps may make control flow irreducible, and the attributes are GNU C's and Intel's.
	// A case that the checker calls unportable is still judged, but no compiler is blamed for refusing it.
	case !j.Portable && !d.used.has(fGoto) && !d.used.has(fNoInline) && !d.used.has(fSubGroupSize):
		return errors.New("it is not portable")
	case len(j.Warnings) > 0 && !d.used.has(fAtomicC11): // these always draw a remark
		return fmt.Errorf("of a warning: %s", j.Warnings[0])
	}
	reference.FillWant(d.Case, j)
	return nil
}

func judge(c *corpus.Case, t corpus.Target, o reference.Options) *reference.Ruling {
	o.IgnoreWant, o.MaxSteps = true, cmp.Or(o.MaxSteps, maxSteps)
	return reference.Judge(context.Background(), c, t, o)
}
