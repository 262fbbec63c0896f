// Package reducer shrinks a failing case while a predicate says that it still fails.
// It knows no device and no database.
//
// The predicate is taken to be the whole cost, so the package spends its own time to
// save calls: it asks only about candidates that the reference accepts, never asks
// twice, and infers from each failure which other candidates would fail too.
//
// A reduction always ends, and with one job it is deterministic. Its result satisfies
// the predicate, and has no more tokens than the input with its includes, but for
// the few that it may take to do without most of a large input.
package reducer

import (
	"context"

	"github.com/clfuzz/clfuzz/corpus"
)

// Strictness says what the reference must make of every candidate. An input that is
// below the level asked for is held to the best level that it meets.
type Strictness uint8

// The levels of strictness.
const (
	// Defined keeps the reference's verdict OK at every step: for wrong code and hangs.
	Defined Strictness = iota
	// Valid keeps the program well typed and as portable as it was, and makes it
	// defined wherever the predicate allows: for crashes and refusals.
	Valid
	// Anything leaves it all to the predicate.
	Anything
)

// A Predicate says whether a candidate still fails; j is the reference's judgement of it.
// It is called from up to Options.Jobs goroutines, never twice for one candidate, and
// must not change c. An error ends the reduction.
type Predicate func(ctx context.Context, c *corpus.Case, j corpus.Judgement) (bool, error)

// An Element is one scalar of one output.
type Element struct {
	Test, Arg int
	Offset    int // in bytes, from the start of the buffer
}

// Options steer a reduction.
type Options struct {
	// Target is what the reference assumes; the zero value is corpus.DefaultTarget.
	Target     corpus.Target
	Strictness Strictness
	// Jobs is how many predicates may run at once; 0 means 1.
	Jobs int
	// MaxTests bounds the calls of the predicate; 0 sets no bound.
	MaxTests  int
	KeepNames bool
	// KeepOptions are build options that must stay as they are.
	KeepOptions []string
	// BuildOnly says that the predicate looks only at the source and the options,
	// so that launch and inputs can shrink without asking it.
	BuildOnly bool
	// Wrong is, for wrong code, one scalar that came out wrong. It saves many tests.
	Wrong *Element
	// WrongIn, if set, does the same for the latest candidate that the predicate found to fail. It may return nil.
	WrongIn func(*corpus.Case) *Element
	// Progress is called, one call at a time, after every test and every improvement.
	Progress func(Progress)
}

// Progress is the state of a running reduction.
type Progress struct {
	Best     *corpus.Case // as Result.Case; it must not be changed
	Improved bool         // Best is new
	Tests    int
	Pass     string // what is being tried, in plain words
}

// A Result is what a reduction found.
type Result struct {
	// Case is the input itself if nothing smaller failed. Otherwise it has no header in
	// its Source, and its Want holds the reference's values if the verdict is OK.
	Case      *corpus.Case
	Judgement corpus.Judgement
	Tests     int  // calls of the predicate
	Finished  bool // false if the context or MaxTests cut it short
}

// Reduce shrinks c, which is taken to satisfy p. When ctx ends it returns the best
// so far. An error is the predicate's, and comes with the best so far too.
func Reduce(ctx context.Context, c *corpus.Case, p Predicate, o Options) (Result, error) {
	r := newReduction(ctx, c, c.Body(), p, o)
	r.run()
	return r.result, r.err
}
