package workaround

import (
	"cmp"
	"context"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/rewrite"
	"github.com/clfuzz/clfuzz/internal/reference"
)

// Gone reports whether a changed case no longer fails.
type Gone func(ctx context.Context, c *corpus.Case) (bool, error)

// A Fix is a change that makes a failure go away.
type Fix struct {
	Case *corpus.Case
	// Diff is a unified diff of the user's files; it is empty if only the options changed.
	Diff        string
	Description string
	Cure        Cure
	// Checked is set if the reference ran both cases, and the new one gives only
	// outputs that the old one allows.
	Checked bool
	Tests   int // calls of Gone
}

const (
	defaultBudget = 60
	// fewKeys is how many keys of one rule are tried one by one. More are tried together.
	fewKeys = 3
)

// Find searches for the smallest change to c that makes its failure go away,
// with at most budget calls of gone, or 60 if that is 0. It returns nil if it
// finds none. If the budget or ctx ends it after one was found, that is returned.
func Find(ctx context.Context, c *corpus.Case, t corpus.Target, gone Gone, budget int) (*Fix, error) {
	return FindLike(ctx, c, t, gone, budget, Cure{})
}

// FindLike is Find, but starts with a likely cure, such as that of the reduced case.
func FindLike(ctx context.Context, c *corpus.Case, t corpus.Target, gone Gone, budget int, likely Cure) (*Fix, error) {
	before := reference.Judge(ctx, c, t, referenceOptions)
	s := &search{
		original: loaded(c, t, before.Program), before: before.Judgement,
		gone: gone, budget: cmp.Or(budget, defaultBudget), answers: map[string]bool{},
	}
	s.flat = s.original.flattened()
	fix := s.run(ctx, splitKeys([]string{likely.Key}))
	if fix == nil {
		return nil, cmp.Or(s.err, ctx.Err())
	}
	fix.Checked, fix.Tests = s.checks(), s.tests
	return fix, nil
}

type search struct {
	// Candidates are made from flat, which has every site in its own text.
	original, flat *kernel
	before         corpus.Judgement
	gone           Gone
	budget, tests  int
	// reserve is the calls of gone that are kept for later stages.
	reserve int
	answers map[string]bool // by the case's hash
	err     error
	// best is the fewest sites that have been seen to cure.
	best []*rewrite.Site
}

func (s *search) run(ctx context.Context, likely []string) *Fix {
	all, options := s.flat.sites(), optionChanges(s.original.Options)
	if fix := s.tryOptions(ctx, slices.DeleteFunc(slices.Clone(options), func(o optionChange) bool { return !slices.Contains(likely, o.key) })); fix != nil {
		return fix
	}
	s.reserve = min(len(options), s.budget-1)
	s.tryRule(ctx, groups(withKeys(all, likely), keyOf), true)
	// One change may cure the failure and another of the same rule bring on a
	// new one, so keys that failed together get a second try, each alone.
	for _, together := range []bool{true, false} {
		for _, sites := range groups(all, ruleOf) {
			if byKey := groups(sites, keyOf); s.best == nil && (together || !sites[0].Rule.CureAll) {
				s.tryRule(ctx, byKey, together && len(byKey) > fewKeys)
			}
		}
	}
	if s.best != nil {
		return s.rewritten(all)
	}
	s.reserve = 0
	return s.tryOptions(ctx, options)
}

func (s *search) tryOptions(ctx context.Context, changes []optionChange) *Fix {
	for _, change := range changes {
		if c := change.applied(s.original.Case); s.cures(ctx, c) {
			return &Fix{Case: c, Description: "Build " + change.key + ".", Cure: Cure{Key: change.key, CureAll: true}}
		}
	}
	return nil
}

func (s *search) tryRule(ctx context.Context, byKey [][]*rewrite.Site, together bool) {
	if together {
		if !s.try(ctx, slices.Concat(byKey...)) {
			return
		}
		s.reserve = 0
		s.narrow(ctx, nil, byKey)
	} else if !slices.ContainsFunc(byKey, func(sites []*rewrite.Site) bool { return s.try(ctx, sites) }) {
		return
	}
	s.reserve = 0
	s.narrow(ctx, nil, slices.Collect(slices.Chunk(s.best, 1)))
}

// narrow returns a small part of candidates that cures along with kept, given
// that all of them do. It halves, as QuickXplain does, and prefers the earlier.
func (s *search) narrow(ctx context.Context, kept []*rewrite.Site, candidates [][]*rewrite.Site) []*rewrite.Site {
	if len(candidates) == 1 {
		return candidates[0]
	}
	early, late := candidates[:len(candidates)/2], candidates[len(candidates)/2:]
	withEarly := slices.Concat(kept, slices.Concat(early...))
	if s.try(ctx, withEarly) {
		return s.narrow(ctx, kept, early)
	}
	if s.try(ctx, slices.Concat(kept, slices.Concat(late...))) {
		return s.narrow(ctx, kept, late)
	}
	needed := s.narrow(ctx, withEarly, late)
	return slices.Concat(s.narrow(ctx, slices.Concat(kept, needed), early), needed)
}

func (s *search) spent(ctx context.Context) bool {
	return s.err != nil || ctx.Err() != nil || s.tests >= s.budget-s.reserve
}

func (s *search) try(ctx context.Context, sites []*rewrite.Site) bool {
	if s.spent(ctx) {
		return false
	}
	c := s.flat.with(sites)
	if c == nil || !s.cures(ctx, c) {
		return false
	}
	if s.best == nil || len(sites) < len(s.best) {
		s.best = sites
	}
	return true
}

func (s *search) cures(ctx context.Context, c *corpus.Case) bool {
	hash := c.Hash()
	answer, known := s.answers[hash]
	if known || s.spent(ctx) {
		return answer
	}
	if s.keepsMeaning(ctx, c) {
		s.tests++
		answer, s.err = s.gone(ctx, c)
	}
	s.answers[hash] = answer && s.err == nil
	return s.answers[hash]
}

func (s *search) checks() bool { return s.before.Verdict == corpus.OK && len(s.original.Tests) > 0 }

func (s *search) keepsMeaning(ctx context.Context, c *corpus.Case) bool {
	if !s.checks() {
		return !s.before.WellTyped || reference.Load(c, s.original.target, referenceOptions).WellTyped
	}
	after := reference.Judge(ctx, c, s.original.target, referenceOptions)
	return after.Verdict == corpus.OK && allows(s.before.Outputs, after.Outputs)
}

// allows reports whether the likeliest outputs after a change are among those
// allowed before it, and nothing that was exact has become inexact.
func allows(before, after [][]corpus.Output) bool {
	return slices.EqualFunc(before, after, func(b, a []corpus.Output) bool {
		return slices.EqualFunc(b, a, func(b, a corpus.Output) bool {
			for offset, r := range a.Ranges {
				if _, inexact := b.Ranges[offset]; !inexact && r.Lo < r.Hi {
					return false
				}
			}
			return b.Matches(a.Data)
		})
	})
}
