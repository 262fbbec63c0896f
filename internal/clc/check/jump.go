package check

import "github.com/clfuzz/clfuzz/internal/clc/syntax"

const irreducible = "the jump may make control flow irreducible, which a compiler need not accept"

// jumps resolves a function's gotos, and errs on the side of calling them
// irreducible. It trusts a forward goto that enters no loop, and a backward one
// to the latest label if that is sure to have been passed.
type jumps struct {
	labels    map[string]*syntax.Labeled
	gotos     []*syntax.Goto
	firstGoto map[string]int // the index in gotos of each label's first
	loopStart int            // how many gotos came before the innermost loop
	lastLabel *syntax.Labeled
}

// branch checks a statement that may be passed over.
func (c *checker) branch(s syntax.Stmt) {
	before := c.fn.lastLabel
	if c.stmt(s); c.fn.lastLabel != before {
		c.fn.lastLabel = nil
	}
}

func (c *checker) label(s *syntax.Labeled) {
	j := &c.fn.jumps
	if j.labels[s.Label] != nil {
		c.fail(s, "the label '%s' is already defined", s.Label)
	}
	if j.labels == nil {
		j.labels = map[string]*syntax.Labeled{}
	}
	if first, ok := j.firstGoto[s.Label]; ok && first < j.loopStart {
		c.extension(j.gotos[first], irreducible)
	}
	j.labels[s.Label], j.lastLabel = s, s
	c.stmt(s.Body)
}

func (c *checker) jump(s *syntax.Goto) {
	j := &c.fn.jumps
	if target := j.labels[s.Label]; target != nil && target != j.lastLabel {
		c.extension(s, irreducible)
	}
	if j.firstGoto == nil {
		j.firstGoto = map[string]int{}
	}
	if _, ok := j.firstGoto[s.Label]; !ok {
		j.firstGoto[s.Label] = len(j.gotos)
	}
	j.gotos = append(j.gotos, s)
}

func (c *checker) resolveJumps() {
	for _, s := range c.fn.gotos {
		if s.Target = c.fn.labels[s.Label]; s.Target == nil {
			c.fail(s, "there is no label '%s'", s.Label)
		}
	}
}
