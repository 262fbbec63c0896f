package workaround

import (
	"cmp"
	"context"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/rewrite"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// Gone reports whether a changed case no longer fails.
type Gone func(ctx context.Context, c *corpus.Case) (bool, error)

// A Workaround is a change that makes a failure go away.
type Workaround struct {
	Case *corpus.Case
	// Diff is a unified diff of the user's files; it is empty if only the options changed.
	Diff        string
	Description string
	Cure        Cure
	// Checked is set if the reference ran both cases, and the new one gives only
	// outputs that the old one allows.
	Checked bool
	Tests   int // answers of Gone that were used
}

const (
	defaultBudget = 60
	// fewKeys is how many keys of one rule are tried one by one. More are tried together.
	fewKeys = 3
)

// Options adjust a search.
type Options struct {
	// Budget bounds the tests whose answers are used; 0 means 60.
	Budget int
	// Jobs is how many calls of Gone may run at once; 0 means 1.
	Jobs int
	// Likely is a cure to start with, such as that of the reduced case.
	Likely Cure
}

// Find searches for the smallest change to c that makes its failure go away.
// It returns nil if it finds none. If the budget or ctx ends it after one was
// found, that is returned.
func Find(ctx context.Context, c *corpus.Case, t corpus.Target, gone Gone, o Options) (*Workaround, error) {
	before := reference.Judge(ctx, c, t, referenceOptions)
	s := &search{original: loaded(c, t, before.Program), before: before.Judgement}
	s.flat = s.original.flattened()
	s.tester = &tester{
		gone: gone, admits: s.keepsMeaning, jobs: max(o.Jobs, 1),
		budget: cmp.Or(o.Budget, defaultBudget), answers: map[string]*answer{},
	}
	s.running.SetLimit(s.jobs)
	ahead, stop := context.WithCancel(ctx)
	w := s.run(ahead, splitKeys([]string{o.Likely.Key}))
	stop()
	_ = s.running.Wait()
	if w == nil {
		return nil, cmp.Or(s.err, ctx.Err())
	}
	w.Checked, w.Tests = s.checks(), s.tests
	return w, nil
}

type search struct {
	*tester
	// Candidates are made from flat, which has every site in its own text.
	original, flat *kernel
	before         corpus.Judgement
	// best is the fewest sites that have been seen to cure.
	best []*rewrite.Site
}

func (s *search) run(ctx context.Context, likely []string) *Workaround {
	all, options := s.flat.sites(), optionChanges(s.original.Options)
	if w := s.tryOptions(ctx, slices.DeleteFunc(slices.Clone(options), func(o optionChange) bool { return !slices.Contains(likely, o.key) })); w != nil {
		return w
	}
	s.reserve = min(len(options), s.budget-1)
	cured := s.try(ctx, withKeys(all, likely)) >= 0 || s.try(ctx, openings(all)...) >= 0
	if s.reserve = 0; !cured {
		return s.tryOptions(ctx, options)
	}
	s.narrow(ctx, nil, groups(s.best, keyOf))
	s.narrow(ctx, nil, slices.Collect(slices.Chunk(s.best, 1)))
	return s.rewritten(all)
}

// openings lists the sets of sites to try, in order. One change may cure the
// failure and another of the same rule bring on a new one, so keys that failed
// together get a second try, each alone.
func openings(all []*rewrite.Site) [][]*rewrite.Site {
	var first, second [][]*rewrite.Site
	for _, sites := range groups(all, ruleOf) {
		byKey := groups(sites, keyOf)
		if len(byKey) <= fewKeys {
			first = append(first, byKey...)
			continue
		}
		first = append(first, sites)
		if !sites[0].Rule.CureAll {
			second = append(second, byKey...)
		}
	}
	return append(first, second...)
}

func (s *search) tryOptions(ctx context.Context, changes []optionChange) *Workaround {
	changed := func(i int) *corpus.Case { return changes[i].applied(s.original.Case) }
	i := s.first(ctx, len(changes), changed)
	if i < 0 {
		return nil
	}
	return &Workaround{Case: changed(i), Description: "Build " + changes[i].key + ".", Cure: Cure{Key: changes[i].key, CureAll: true}}
}

// narrow returns a small part of candidates that cures along with kept, given
// that all of them do. It halves, as QuickXplain does, and prefers the earlier.
func (s *search) narrow(ctx context.Context, kept []*rewrite.Site, candidates [][]*rewrite.Site) []*rewrite.Site {
	if len(candidates) == 1 {
		return candidates[0]
	}
	early, late := candidates[:len(candidates)/2], candidates[len(candidates)/2:]
	withEarly := slices.Concat(kept, slices.Concat(early...))
	switch s.try(ctx, withEarly, slices.Concat(kept, slices.Concat(late...))) {
	case 0:
		return s.narrow(ctx, kept, early)
	case 1:
		return s.narrow(ctx, kept, late)
	}
	needed := s.narrow(ctx, withEarly, late)
	return slices.Concat(s.narrow(ctx, slices.Concat(kept, needed), early), needed)
}

// try returns the first set of sites that cures, or -1.
func (s *search) try(ctx context.Context, sets ...[]*rewrite.Site) int {
	i := s.first(ctx, len(sets), func(i int) *corpus.Case { return s.flat.with(sets[i]) })
	if i >= 0 && (s.best == nil || len(sets[i]) < len(s.best)) {
		s.best = sets[i]
	}
	return i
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
			for offset, r := range a.AllRanges() {
				if _, inexact := b.RangeAt(offset); !inexact && r.Lo < r.Hi {
					return false
				}
			}
			return b.Matches(a.Data)
		})
	})
}
