package reducer

import (
	"cmp"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// An atom is the smallest thing that a failure can be blamed on: a node, a piece of
// text, or an edit. It stays the same from one version to the next.
type atom uint32

// A version is the case after some edits.
type version struct {
	c         *corpus.Case
	judgement corpus.Judgement
	steps     int64
	endless   bool // the reference gave up waiting for it
	parses    bool
	kernel    bool // it checks and defines a kernel
	cost      cost
	atoms     []atom   // in source order
	tree      *tree    // in the tree stage
	pieces    []string // in the text stages, one for each atom
}

// A cost orders the versions of one stage. Every accepted edit lowers it, so stages end.
type cost struct {
	size   int // tokens of a tree, bytes of a text
	detail int // of types, constants, names, launch and inputs
}

func (c cost) less(d cost) bool {
	return cmp.Or(cmp.Compare(c.size, d.size), cmp.Compare(c.detail, d.detail)) < 0
}

// A candidate may take a few times the steps of the best so far; beyond that it is taken to loop.
const (
	stepFactor   = 4
	minSteps     = 20_000
	unknownSteps = 1_000_000
	// groupSteps is for the candidates of a launch that was too large to run whole.
	groupSteps = 10_000_000
)

func (r *reduction) stepBudget() int64 {
	switch j := r.best.judgement; {
	case j.Verdict != corpus.OK:
		return unknownSteps
	case j.Sampled():
		return groupSteps
	}
	return stepFactor*r.best.steps + minSteps
}

// judge has the reference judge v's text.
func (r *reduction) judge(v *version, steps int64) {
	v.take(reference.Judge(r.ctx, v.c, r.Target, reference.Options{IgnoreWant: true, MaxSteps: steps}))
}

func (v *version) take(res *reference.Ruling) {
	v.judgement, v.steps = res.Judgement, res.Steps
	v.endless = res.Fault != nil && res.Fault.Kind == reference.Budget
	v.parses = res.Program != nil && res.Program.File != nil
	v.kernel = v.parses && len(res.Program.Kernels()) > 0
}

// vet is the last word before the predicate. It judges the very text that the compiler
// will get, so that no slip between a tree and its text can pass for a compiler's bug.
func (r *reduction) vet(v *version) bool {
	r.judge(v, r.stepBudget())
	return r.admits(v) && r.ctx.Err() == nil
}

// admits reports whether v is as honest a reproducer as the best so far.
func (r *reduction) admits(v *version) bool {
	was, is := r.best.judgement, v.judgement
	switch {
	case v.endless && !r.best.endless && !r.BuildOnly:
		return false
	case r.Strictness == Anything:
		return true
	case was.WellTyped && !is.WellTyped, was.Portable && !is.Portable, r.best.kernel && !v.kernel:
		return false
	case was.Verdict == corpus.OK:
		return is.Verdict == corpus.OK && len(is.Warnings) <= len(was.Warnings)
	case is.Verdict == corpus.Invalid:
		return was.Verdict == corpus.Invalid || !was.WellTyped
	default:
		return r.Strictness == Valid || was.Verdict == corpus.Undefined || is.Verdict != corpus.Undefined && (was.MayDiffer || !is.MayDiffer)
	}
}

// lost lists the atoms of v that its successor lacks.
func (v *version) lost(next *version) []atom {
	kept := make(map[atom]bool, len(next.atoms))
	for _, a := range next.atoms {
		kept[a] = true
	}
	var lost []atom
	for _, a := range v.atoms {
		if !kept[a] {
			lost = append(lost, a)
		}
	}
	return lost
}
