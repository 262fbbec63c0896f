package reducer

import (
	"bytes"
	"context"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// TextOptions steer Text.
type TextOptions struct {
	// Path anchors the text's quoted includes.
	Path string
	// Jobs is how many predicates may run at once; 0 means 1.
	Jobs      int
	KeepNames bool
	// AllowInvalid lets a valid kernel shrink into any text that the predicate takes.
	AllowInvalid bool
	// Progress is called, one call at a time, after every test and every improvement.
	Progress func(TextProgress)
}

// TextProgress is the state of a running Text.
type TextProgress struct {
	Best     []byte // it must not be changed
	Improved bool   // Best is new
	Tests    int
	Pass     string
}

// A TextResult is what Text found.
type TextResult struct {
	Data     []byte // never longer than the input
	Tests    int
	Finished bool // false if the context cut it short
}

// Text shrinks any bytes, which are taken to satisfy p. A valid OpenCL C kernel stays
// one, and its header, if it has one, shrinks with it. When ctx ends, Text returns the
// best so far. An error is the predicate's, and comes with the best so far too.
func Text(ctx context.Context, data []byte, p func(context.Context, []byte) (bool, error), o TextOptions) (TextResult, error) {
	t := &textReduction{TextOptions: o, ctx: ctx, predicate: p, TextResult: TextResult{Data: data}}
	level := Anything
	if c, err := corpus.Parse(o.Path, data); err == nil && isValidKernel(c) {
		r := t.start(c, c.Body(), Valid)
		r.run()
		// If nothing came of that, the predicate may mind how the header or the encoding was rewritten.
		if settled := r.result.Case != c || c.Body() == string(data); r.err != nil || settled && !o.AllowInvalid {
			t.Finished = r.result.Finished
			return t.TextResult, r.err
		}
		if !o.AllowInvalid {
			level = Valid
		}
	}
	r := t.start(&corpus.Case{Path: o.Path, Source: string(t.Data)}, string(t.Data), level)
	r.raw, r.maxTokens = true, 0
	r.run()
	t.Finished = r.result.Finished
	return t.TextResult, r.err
}

func isValidKernel(c *corpus.Case) bool {
	return len(reference.Load(c, corpus.DefaultTarget(), reference.Options{}).Kernels()) > 0
}

type textReduction struct {
	TextOptions
	TextResult
	ctx       context.Context
	predicate func(context.Context, []byte) (bool, error)
}

// start prepares a reduction of c whose candidates go to the predicate as files.
func (t *textReduction) start(c *corpus.Case, body string, level Strictness) *reduction {
	headed := body != c.Source
	claims := slices.ContainsFunc(c.Tests, func(test corpus.Test) bool { return len(test.Want) > 0 })
	file := func(c *corpus.Case, j corpus.Judgement) []byte {
		if !headed {
			return []byte(c.Source)
		}
		c = c.Clone()
		for i := range c.Tests {
			c.Tests[i].Want = nil
		}
		if claims && j.Verdict == corpus.OK {
			reference.FillWant(c, j)
		}
		return c.Marshal()
	}
	input, before := t.Data, t.Tests
	var r *reduction
	r = newReduction(t.ctx, c, body, func(ctx context.Context, c *corpus.Case, j corpus.Judgement) (bool, error) {
		return t.predicate(ctx, file(c, j))
	}, Options{Strictness: level, Jobs: t.Jobs, KeepNames: t.KeepNames, BuildOnly: !headed, Progress: func(p Progress) {
		improved := false
		if p.Improved {
			data := file(p.Best, r.result.Judgement)
			if improved = len(data) <= len(input) && !bytes.Equal(data, t.Data); improved {
				t.Data = data
			}
		}
		t.Tests = before + p.Tests
		if t.Progress != nil {
			t.Progress(TextProgress{Best: t.Data, Improved: improved, Tests: t.Tests, Pass: p.Pass})
		}
	}})
	return r
}
