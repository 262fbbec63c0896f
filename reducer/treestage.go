package reducer

import (
	"math/bits"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

var (
	testPass     = &pass{doing: "dropping tests", edits: testEdits, manner: rewriting, risk: 0.5}
	launchPass   = &pass{doing: "shrinking the launch", edits: launchEdits, manner: rewriting, risk: 0.5}
	cleanupPass  = &pass{doing: "dropping dead code", edits: cleanupEdits, manner: cutting}
	cutPass      = &pass{doing: "dropping statements", edits: cutEdits, manner: cutting, learnsFrom: hoisting | makingArguments}
	cutOnlyPass  = &pass{doing: "dropping uses", edits: cutEdits, manner: cuttingOnly, keepsDeadCode: true, maxMisses: 3}
	hoistPass    = &pass{doing: "hoisting operands", edits: hoistEdits, manner: hoisting, learnsFrom: cutting | makingArguments}
	exposePass   = &pass{doing: "exposing values", edits: exposeEdits, manner: exposing, learnsFrom: makingArguments, maxMisses: 6}
	argumentPass = &pass{doing: "passing values in", edits: argumentEdits, manner: makingArguments}
	constantPass = &pass{doing: "making constants", edits: constantEdits, manner: makingConstants, learnsFrom: makingArguments}
	declPass     = &pass{doing: "dropping variables", edits: declarationEdits, manner: makingConstants, learnsFrom: makingArguments | cutting | hoisting}
	inlinePass   = &pass{doing: "inlining calls", edits: inlineEdits, manner: rewriting, risk: 0.1}
	promotePass  = &pass{doing: "launching a helper", edits: promoteEdits, manner: hoisting, learnsFrom: cuttingOnly, maxMisses: 2}
	forwardPass  = &pass{doing: "inlining variables", edits: forwardEdits, manner: rewriting, risk: 0.12}
	flattenPass  = &pass{doing: "flattening aggregates", edits: flattenEdits, manner: rewriting, risk: 0.2}
	trimPass     = &pass{doing: "dropping qualifiers", edits: trimEdits, manner: rewriting, risk: 0.1}
	lanePass     = &pass{doing: "narrowing vectors", edits: laneEdits, manner: rewriting, risk: 0.5}
	kindPass     = &pass{doing: "simplifying types", edits: kindEdits, manner: rewriting, risk: 0.5}
	retypePass   = &pass{doing: "simplifying types", edits: retypeEdits, manner: rewriting, risk: 0.25}
	literalPass  = &pass{doing: "simplifying constants", edits: literalEdits, manner: rewriting, risk: 0.25, maxMisses: 8}
	optionPass   = &pass{doing: "dropping build options", edits: optionEdits, manner: rewriting, risk: 0.1}
	aliasPass    = &pass{doing: "parting buffers", edits: aliasEdits, manner: rewriting, risk: 0.25}
	inputPass    = &pass{doing: "clearing inputs", edits: inputEdits, manner: rewriting, risk: 0.25, maxMisses: 3}
	bufferPass   = &pass{doing: "trimming buffers", edits: bufferEdits, manner: rewriting, risk: 0.1, maxMisses: 1}
)

// treePasses orders the passes. A wrong answer often needs particular values, so there
// the passes that keep values go first; a crash is as likely to be in code that is not used.
func (r *reduction) treePasses() []*pass {
	first := []*pass{testPass, launchPass, aliasPass, cleanupPass, cutPass, cutOnlyPass, hoistPass, inlinePass, promotePass, argumentPass}
	if r.Strictness == Defined {
		first = []*pass{testPass, launchPass, aliasPass, cleanupPass, argumentPass, cutPass, inlinePass, hoistPass, exposePass}
	}
	return append(first, forwardPass, constantPass, declPass, flattenPass, lanePass, trimPass,
		kindPass, retypePass, optionPass, literalPass, inputPass, bufferPass)
}

// reduceTree shrinks the best version as a tree, and reports whether the failure survived printing.
func (r *reduction) reduceTree() bool {
	base := r.parse()
	if base == nil {
		return false
	}
	large := isLarge(base.c)
	if large {
		base = r.narrow(base)
	}
	halved := r.bisect(base)
	if halved {
		base, r.Wrong = r.best, r.wrongInBest()
	}
	if !r.firstCuts(base) && !halved {
		return false
	}
	if large {
		r.cutBuffers()
	}
	for again := true; again; again = r.makeDefined() {
		r.newSearch(r.treeStage(r.treePasses())).run()
	}
	r.cutBuffers()
	r.takeDetours()
	if !r.KeepNames {
		r.try(r.buildTree(r.best, []edit{{apply: rename}}, noCleanups), "renaming")
	}
	r.try(r.buildTree(r.best, []edit{{apply: trimHeader}}, noCleanups), "trimming the header")
	return true
}

// takeDetours tries the changes that first make the case longer. Each is kept only if the passes then make it shorter than it was.
func (r *reduction) takeDetours() {
	if r.Strictness != Defined || r.best.judgement.Verdict != corpus.OK {
		return
	}
	for _, detour := range []func() bool{
		func() bool { return len(r.best.c.Tests) == 1 && (&narrower{reduction: r, base: r.best}).narrowLaunch() },
		func() bool { return r.shortenLoops(r.best, 2) },
		func() bool { return r.unrollLoops(r.best) },
	} {
		before := r.best
		r.Wrong = r.wrongInBest()
		if r.unpublished = true; detour() {
			r.cutBuffers()
			r.newSearch(r.treeStage(r.treePasses())).run()
		}
		if r.unpublished = false; len(r.best.c.Marshal()) < len(before.c.Marshal()) && r.withinMaxTokens(r.best) {
			r.publish(r.best, "simplifying the launch and loops")
		} else {
			r.best = before
		}
	}
}

// wrongInBest is nil if that is not known.
func (r *reduction) wrongInBest() *Element {
	if r.WrongIn == nil {
		return nil
	}
	if e := r.WrongIn(r.best.c); e != nil && holdsElement(r.best.c, *e) {
		return e
	}
	return nil
}

func (r *reduction) treeStage(passes []*pass) stage {
	return stage{passes: passes, build: func(p *pass, edits []edit) *version {
		if p.keepsDeadCode {
			return r.buildTree(r.best, edits, noCleanups)
		}
		return r.buildTree(r.best, edits, newCleanups)
	}}
}

// parse returns the best version as a tree, preprocessed but otherwise unchanged; nil if it has none.
func (r *reduction) parse() *version {
	if !r.best.parses || r.stopped() {
		return nil
	}
	file, err := reference.Parse(r.best.c, r.Target, reference.Options{})
	if err != nil {
		return nil
	}
	file.Sources = nil
	c := *r.best.c
	c.Options = r.withoutOptions(c.Options, isForPreprocessor)
	d := &draft{tree: &tree{file: forgetPlaces(file)}, r: r, c: &c}
	d.check()
	return d.finish(0, noCleanups)
}

// firstCuts tries a few candidates, each of which is likely to drop a great deal at once.
func (r *reduction) firstCuts(base *version) bool {
	if typed := r.withoutTypeErrors(base); r.try(typed, "dropping errors") {
		base = typed
	}
	for _, v := range r.slices(base) {
		if v != nil && (r.try(r.withoutUnrun(v), "slicing") || r.try(v, "slicing")) {
			return true
		}
	}
	return r.try(r.withoutUnrun(base), "dropping what never ran") ||
		r.try(r.buildTree(base, nil, allCleanups), "dropping dead code") ||
		r.try(base, "preprocessing")
}

func (r *reduction) withoutUnrun(v *version) *version {
	edits := v.tree.unrunEdits()
	if len(edits) == 0 {
		return nil
	}
	return r.buildTree(v, edits, allCleanups)
}

// makeDefined tries to mend the undefined behaviour of the best version, and reports whether it did.
func (r *reduction) makeDefined() bool {
	if r.Strictness != Valid || r.best.judgement.Verdict != corpus.Undefined || r.stopped() {
		return false
	}
	d := r.newDraft(r.best)
	d.check()
	v := d.finish(maxOwnRepairs, noCleanups)
	return v != nil && v.judgement.Verdict == corpus.OK && r.try(v, "making it defined")
}

// The most faults mended in one candidate: of those that its edits caused, and of the input's own.
const (
	maxRepairs    = 8
	maxOwnRepairs = 32
)

// A cleanupSet is the set of cleanups that a candidate gets.
type cleanupSet uint8

const (
	deadCleanups cleanupSet = 1 << iota
	otherCleanups
	oldCleanups // those that the base has left undone too, which are in doubt

	noCleanups  cleanupSet = 0
	newCleanups            = deadCleanups | otherCleanups
	allCleanups            = newCleanups | oldCleanups
)

// buildTree returns base after some edits, or nil if the reference refuses that.
func (r *reduction) buildTree(base *version, edits []edit, cleanups cleanupSet) *version {
	d := r.newDraft(base)
	if !d.commit(edits) || base.tree.hasKernel() && !d.hasKernel() {
		return nil
	}
	if cleanups != noCleanups && !d.cleanUp(cleanups) {
		if cleanups&otherCleanups != 0 {
			return r.buildTree(base, edits, cleanups&^otherCleanups)
		}
		return r.buildTree(base, edits, noCleanups)
	}
	repairs := 0
	if r.Strictness != Anything && r.best.judgement.Verdict == corpus.OK {
		repairs = maxRepairs
	}
	if v := d.finish(repairs, cleanups); v != nil && r.admits(v) {
		return v
	}
	return nil
}

// How many tokens it is worth to be rid of what would puzzle a reader.
const (
	uncalledCost = 10 // a function that nothing calls, in the place of a kernel
	splatCost    = 6  // a scalar for a vector in braces, which reads as if braces were left out
)

func (t *tree) readingCost() (tokens int) {
	for _, n := range t.nodes {
		switch n := n.(type) {
		case *syntax.Func:
			if !t.launched(n) && len(t.uses[n.Decl.Symbol]) == 0 {
				tokens += uncalledCost
			}
		case *syntax.InitItem:
			clears := isZero(n.Value) && len(t.parent(n).(*syntax.InitList).Items) == 1
			if used := n.Value.Info().Used; used != nil && used.Lanes() > typeOf(n.Value).Lanes() && !clears {
				tokens += splatCost
			}
		}
	}
	return tokens
}

// isConverted reports whether x is stored in a place of another type.
func (t *tree) isConverted(x syntax.Expr) bool {
	store, ok := t.parent(x).(*syntax.Assign)
	return ok && store.Y == x && !is[*syntax.Literal](x) && typeOf(x).LaneKind() != typeOf(store).LaneKind()
}

// detail measures what the count of tokens misses.
func (d *draft) detail() int {
	sum := 16*len(d.c.Options) + max(corpus.LanguageVersion(d.c.Options), defaultVersion)
	for _, n := range d.nodes {
		if t := typeIn(n); t != nil {
			sum += typeCost(t)
		}
		if x, ok := n.(syntax.Expr); ok && d.isConverted(x) {
			sum += 16
		}
		switch n := n.(type) {
		case *syntax.Literal:
			sum += literalCost(n.Text)
		case *syntax.Name, *syntax.Call:
			sum += 64 // a constant of any length is simpler
		case *syntax.Assign:
			if n.Op != types.NoOp {
				sum++
			}
		}
	}
	for _, test := range d.c.Tests {
		sum += 64 + test.Launch.Dims + 8*bits.Len(uint(items(test.Launch)))
		if test.Launch.Offset != [3]int{} {
			sum++
		}
		for _, arg := range test.Args {
			if arg.Shared != 0 {
				sum += 16
			}
			if arg.Kind == corpus.Buffer {
				sum += 64 + len(arg.Data)/max(arg.Type.Size(), 1)
			}
			if slices.ContainsFunc(arg.Data, func(b byte) bool { return b != 0 }) {
				sum++
			}
		}
	}
	return sum
}
