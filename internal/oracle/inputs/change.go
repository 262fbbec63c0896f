package inputs

import (
	"cmp"
	"maps"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// changes lists the choices that may do better than g, the likeliest first.
func (s *search) changes(g *guess) []choice {
	fault := g.result.Fault
	switch {
	case g.quality == defined:
		return s.openings(g)
	case fault == nil || fault.Kind == reference.Internal || fault.Kind == reference.Canceled:
		return nil
	case fault.Kind == reference.Budget && (s.flags.Global != nil || g.result.Steps == 0):
		return nil
	case g.quality == tooLarge:
		var launches []choice
		if s.launchSteps { // in too small a group, a step may be 0
			launches = s.relaunched(g)
		}
		return interleaved(launches[min(1, len(launches)):], slices.Concat(s.together(g, ^argSet(0), 2), s.refilled(g, ^argSet(0)), s.singly(g, s.increments)))
	case fault.Kind == reference.NotModelled && fault.Arg < 0:
		return s.refilled(g, s.causes(fault).args)
	}
	causes := s.causes(fault)
	var deciding argSet
	for _, cond := range s.conditions(fault.Node) {
		deciding |= s.of(cond).args
	}
	var launches []choice
	if causes.launch && g.quality == faulty {
		launches = s.relaunched(g)
	}
	if s.guessedCauses(g) == 0 {
		return slices.Concat(launches, s.singly(g, deciding), s.refilled(g, deciding))
	}
	list := s.refilled(g, causes.args)
	if fault.Kind == reference.Race {
		list = slices.Concat(s.spaced(g, causes.direct), list)
	}
	for _, size := range []int64{64, 256, 1} {
		list = append(list, s.together(g, causes.args, size)...)
	}
	return interleaved(list, launches, slices.Concat(s.singly(g, causes.args), s.singly(g, deciding&^causes.args)))
}

// interleaved takes one choice from each list in turn.
func interleaved(lists ...[]choice) (all []choice) {
	for i := 0; slices.ContainsFunc(lists, func(list []choice) bool { return i < len(list) }); i++ {
		for _, list := range lists {
			all = append(all, list[min(i, len(list)):min(i+1, len(list))]...)
		}
	}
	return all
}

// guessedIn lists the arguments of a set that the user did not give: the integers, or all the others.
func (s *search) guessedIn(set argSet, integers bool) (args []int) {
	for i, p := range s.kernel.Params {
		if _, given := s.given[i]; !given && set.has(i) && isInteger(p) == integers {
			args = append(args, i)
		}
	}
	return args
}

func (c choice) with(arg int, setting int64) choice {
	settings := map[int]int64{}
	maps.Copy(settings, c.settings)
	settings[arg] = setting
	return choice{c.launch, settings}
}

// singly changes one integer at a time.
func (s *search) singly(g *guess, set argSet) []choice {
	var lists [][]choice
	for _, i := range s.guessedIn(set, true) {
		var list []choice
		for _, v := range s.otherValues(i, s.kernel.Params[i], s.integer(g.choice, i), width(g.launch)) {
			list = append(list, g.with(i, v))
		}
		lists = append(lists, list)
	}
	return interleaved(lists...)
}

// together gives all the sizes in a set one value.
func (s *search) together(g *guess, set argSet, size int64) []choice {
	c := g.choice
	for _, i := range s.guessedIn(set, true) {
		if p := s.kernel.Params[i]; s.isSize(i, p) {
			c = c.with(i, s.firstValue(i, p, size))
		}
	}
	return []choice{c}
}

// spaced sets strides far enough apart that no two work-items reach one element.
func (s *search) spaced(g *guess, set argSet) []choice {
	strides := s.guessedIn(set&s.factors&^s.bounds, true)
	var list []choice
	for range 2 {
		c, stride := g.choice, int64(0)
		for _, i := range strides {
			stride = min(max(s.integer(c, i), 2*width(g.launch)*stride), maxGuessValue)
			c = c.with(i, stride)
		}
		list = append(list, c)
		slices.Reverse(strides)
	}
	c := g.choice
	for _, i := range strides {
		c = c.with(i, min(32*s.integer(c, i), maxGuessValue))
	}
	return append(list, c)
}

// refilled gives the buffers and floating-point values of a set other contents: all alike, then one by one.
func (s *search) refilled(g *guess, set argSet) []choice {
	args := slices.DeleteFunc(s.guessedIn(set, false), func(i int) bool { return s.kernel.Params[i].Kind == corpus.Local })
	var alike, apart []choice
	for fill := range int64(len(fillings)) {
		c := g.choice
		for _, i := range args {
			if g.settings[i] != fill {
				c = c.with(i, fill)
				apart = append(apart, g.with(i, fill))
			}
		}
		alike = append(alike, c)
	}
	return append(alike, apart...)
}

func (s *search) relaunched(g *guess) (list []choice) {
	launches := s.launches
	if g.result.Fault.Kind == reference.OutOfBounds {
		small, _ := s.fitted(s.smallShapes())
		launches = slices.Concat(launches, small)
	}
	for _, l := range launches {
		list = append(list, choice{l, g.settings})
	}
	return list
}

// openings lists the changes that may let a defined guess into the largest parts of the kernel that it passes by.
func (s *search) openings(g *guess) []choice {
	const callWeight, loopWeight, most = 4, 3, 3
	missed := map[*guard]int{}
	var closed []*guard
	for _, statement := range s.statements {
		at := s.guards[statement]
		for at.cond != nil && !g.ran(at.cond) {
			at = at.outer
		}
		if g.ran(statement) || at.cond == nil || s.of(at.cond).args == 0 || is[*syntax.Return](statement) {
			continue
		}
		if missed[at] == 0 {
			closed = append(closed, at)
		}
		missed[at]++
		if at.loop {
			missed[at] += loopWeight
		}
		syntax.Inspect(statement, func(n syntax.Node) bool {
			if call, ok := n.(*syntax.Call); ok && call.Symbol != nil {
				missed[at] += callWeight
			}
			return true
		})
	}
	closed = slices.DeleteFunc(closed, func(at *guard) bool { return 6*missed[at] < len(s.statements) && !at.loop })
	slices.SortStableFunc(closed, func(a, b *guard) int { return cmp.Compare(missed[b], missed[a]) })
	var lists [][]choice
	for _, at := range closed[:min(len(closed), most)] {
		set := s.of(at.cond).args
		var list []choice
		for _, size := range []int64{64, 256, 1024} {
			list = append(list, s.together(g, set&^(s.divisors&^s.bounds), size)...)
		}
		lists = append(lists, interleaved(list, s.refilled(g, set)), s.singly(g, set))
	}
	return interleaved(lists...)
}
