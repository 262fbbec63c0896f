package reducer

import (
	"context"
	"crypto/sha256"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// A reduction is the state of one call of Reduce. Only the goroutine that made it
// touches it; the others just run the predicate.
type reduction struct {
	Options
	ctx       context.Context
	predicate Predicate
	// raw is set for text that need not be a kernel, which shrinks beyond what parses.
	raw bool

	best      *version
	result    Result
	maxTokens int // no result may have more tokens; 0 if includes hide the input's size
	// unpublished is set during an attempt that may be given up.
	unpublished bool
	answers     map[digest]bool
	atoms       atom // the last one given out
	lane        int  // of the vector in which the wrong scalar lies
	err         error
}

type digest [sha256.Size]byte

func newReduction(ctx context.Context, c *corpus.Case, body string, p Predicate, o Options) *reduction {
	if o.Target.AddressBits == 0 {
		o.Target = corpus.DefaultTarget()
	}
	o.Jobs = max(o.Jobs, 1)
	if o.Wrong != nil && !holdsElement(c, *o.Wrong) {
		o.Wrong = nil
	}
	r := &reduction{Options: o, ctx: ctx, predicate: p, answers: map[digest]bool{}}
	start := c.Clone()
	start.Source = body
	for i := range start.Tests {
		start.Tests[i].Want = nil
	}
	r.best = &version{c: start}
	r.best.take(reference.Judge(ctx, start, o.Target, reference.Options{IgnoreWant: true, Sample: true}))
	start.Notes = nil // they told the reference which work-groups to sample
	r.answers[r.digest(start)] = true
	r.result = Result{Case: c, Judgement: r.best.judgement}
	if !includeLine.MatchString(body) {
		r.maxTokens = syntax.CountTokens(body)
	}
	return r
}

// run works on the tree when there is one, and on the text until there is.
func (r *reduction) run() {
	onTree := r.reduceTree()
	if !onTree {
		r.gatherText()
	}
	if !onTree && !r.best.parses {
		r.exciseSyntax()
		r.reduceText(func() bool { return r.best.parses })
		onTree = r.reduceTree()
	}
	if !onTree || r.raw {
		r.reduceText(func() bool { return false })
	}
	r.result.Finished = !r.stopped()
}

func (r *reduction) stopped() bool {
	return r.err != nil || r.ctx.Err() != nil || r.MaxTests > 0 && r.result.Tests >= r.MaxTests
}

func (r *reduction) newAtom() atom {
	r.atoms++
	return r.atoms
}

// digest identifies a candidate as far as the predicate can tell.
func (r *reduction) digest(c *corpus.Case) digest {
	seen := c.Source + "\x00" + strings.Join(c.Options, "\x00")
	if !r.BuildOnly {
		seen += c.Hash()
	}
	return sha256.Sum256([]byte(seen))
}

// An answer is the predicate's.
type answer struct {
	fails bool
	err   error
}

func (r *reduction) ask(v *version) answer {
	fails, err := r.predicate(r.ctx, v.c, v.judgement)
	return answer{fails, err}
}

// record notes an answer, and reports whether it can be relied on.
func (r *reduction) record(v *version, a answer) bool {
	if r.ctx.Err() != nil && (a.err != nil || !a.fails) {
		return false
	}
	if a.err != nil {
		if r.err == nil {
			r.err = a.err
		}
		return false
	}
	r.answers[r.digest(v.c)] = a.fails
	return true
}

// try tests one candidate, which may be nil, and makes it the best if it still fails.
func (r *reduction) try(v *version, doing string) bool {
	if v == nil || r.stopped() || !r.vet(v) {
		return false
	}
	fails, known := r.answers[r.digest(v.c)]
	if !known {
		r.result.Tests++
		a := r.ask(v)
		fails = r.record(v, a) && a.fails
	}
	if fails {
		r.accept(v, doing)
	} else if !known {
		r.report(false, doing)
	}
	return fails
}

func (r *reduction) accept(v *version, doing string) {
	r.best = v
	r.publish(v, doing)
}

// publish makes a version that has been tested the result.
func (r *reduction) publish(v *version, doing string) {
	if r.unpublished || !r.withinMaxTokens(v) {
		r.report(false, doing)
		return
	}
	c := v.c.Clone()
	if v.judgement.Verdict == corpus.OK {
		reference.FillWant(c, v.judgement)
	}
	r.result.Case, r.result.Judgement = c, v.judgement
	r.report(true, doing)
}

// withinMaxTokens is false for a version whose macros were expanded, and that has yet to make up for that.
func (r *reduction) withinMaxTokens(v *version) bool {
	return r.maxTokens == 0 || syntax.CountTokens(v.c.Source) <= r.maxTokens
}

func (r *reduction) report(improved bool, doing string) {
	if r.Progress != nil {
		r.Progress(Progress{Best: r.result.Case, Improved: improved, Tests: r.result.Tests, Pass: doing})
	}
}
