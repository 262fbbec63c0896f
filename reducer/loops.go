package reducer

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

const (
	// longLoop is how many iterations make a loop worth shortening before anything else.
	longLoop = 64
	// maxUnrolled is the most iterations that are written out.
	maxUnrolled = 4
)

// iterations is how often a loop's body ran each time that the loop did, on average.
func (t *tree) iterations(loop syntax.Stmt) int {
	if !t.ranAll || t.trace.Count(loop) == 0 {
		return 0
	}
	return int((t.trace.Count(branch(loop, false)) + t.trace.Count(loop) - 1) / t.trace.Count(loop))
}

// eachLoop calls change for each loop, the outer ones first, and reports whether any call
// did. Such a call makes a new best version, in which the next loops are looked for.
func (r *reduction) eachLoop(base *version, change func(base *version, loop syntax.Stmt) bool) (changed bool) {
	var loops []atom
	for _, n := range base.tree.nodes {
		if isLoop(n) {
			loops = append(loops, atomOf(n))
		}
	}
	for _, a := range loops {
		if i, ok := base.tree.places[a]; ok && isLoop(base.tree.nodes[i]) && !r.stopped() && change(base, base.tree.nodes[i].(syntax.Stmt)) {
			base, changed = r.best, true
		}
	}
	return changed
}

// shortenLoops cuts each loop of at least so many iterations down to those that the failure needs.
func (r *reduction) shortenLoops(base *version, least int) bool {
	return len(base.c.Tests) == 1 && r.eachLoop(base, func(base *version, loop syntax.Stmt) bool {
		count := base.tree.iterations(loop)
		if count < least {
			return false
		}
		s := &shortener{narrower: &narrower{reduction: r, base: base}, loop: loop, count: count, states: map[int][]types.Value{}}
		s.carried = base.tree.carriedBy(loop)
		return s.shorten()
	})
}

// A shortener runs only some of one loop's iterations. The variables that the loop
// changes start with the values that the reference saw at the first of those.
type shortener struct {
	*narrower
	loop    syntax.Stmt
	count   int
	carried []*syntax.Symbol
	states  map[int][]types.Value // of the carried variables, by iteration
}

// carriedBy lists the numeric variables that pass from one iteration to the next.
func (t *tree) carriedBy(loop syntax.Stmt) (carried []*syntax.Symbol) {
	for _, n := range t.within(loop) {
		if x := target(n); x != nil {
			sym := variableOf(x)
			if sym != nil && sym.Type.IsNumeric() && !sym.Static && sym.Type.Space != types.Local &&
				!t.holds(branch(loop, false), sym.Decl) && !slices.Contains(carried, sym) {
				carried = append(carried, sym)
			}
		}
	}
	return carried
}

func (s *shortener) shorten() (shortened bool) {
	try := func(e extent) bool { return s.tryNarrower(s.build(s.keeping(e)), s.base, "shortening a loop") }
	halves := func(e extent) []extent { return []extent{{e.from, e.from + e.len()/2}, {e.from + e.len()/2, e.to}} }
	whole := extent{0, s.count}
	if s.keeping(extent{0, 1}) == nil {
		return false
	}
	// Where each iteration stores its own elements, the reference finds the one.
	likely := whole
	for likely.len() > 1 && s.Wrong != nil && !s.stopped() {
		if both := halves(likely); s.writes(s.keeping(both[0])) {
			likely = both[0]
		} else {
			likely = both[1]
		}
	}
	if likely.to = likely.from + 1; try(likely) {
		return true
	}
	kept := whole
	for kept.len() > 1 {
		both := halves(kept)
		i := slices.IndexFunc(both, try)
		if i < 0 {
			break
		}
		kept = both[i]
	}
	return kept != whole
}

// state returns the carried variables' values as an iteration begins. One that is not known is nil.
func (s *shortener) state(iteration int) []types.Value {
	if values, ok := s.states[iteration]; ok {
		return values
	}
	names := make([]syntax.Expr, len(s.carried))
	v := s.build(func(d *draft) {
		look := &syntax.Block{}
		for i, sym := range s.carried {
			names[i] = syntax.Ident(sym.Name)
			look.List = append(look.List, syntax.Declare(plain(sym.Type), d.freshName("seen"), names[i]))
		}
		counter := d.freshName("iteration")
		arrived := &syntax.Binary{Op: types.Eq, X: &syntax.Unary{Op: types.PostInc, X: syntax.Ident(counter)}, Y: syntax.Int(iteration)}
		replace(d, branch(s.loop, false), func(body syntax.Stmt) syntax.Stmt {
			return &syntax.Block{List: []syntax.Stmt{&syntax.If{Cond: arrived, Then: look}, body}}
		})
		replace(d, s.loop, func(loop syntax.Stmt) syntax.Stmt {
			return &syntax.Block{List: []syntax.Stmt{syntax.Declare(intType, counter, syntax.Int(0)), loop}}
		})
	})
	values := make([]types.Value, len(names))
	for i := 0; v != nil && v.tree.ranAll && i < len(names); i++ {
		values[i], _ = v.tree.trace.First(names[i])
	}
	s.states[iteration] = values
	return values
}

// keeping returns the change that leaves only some iterations, or nil if the loop counts in no plain way.
func (s *shortener) keeping(e extent) func(*draft) {
	first := s.state(e.from)
	var cond syntax.Expr
	if e.to < s.count {
		if cond = s.until(first, s.state(e.to)); cond == nil {
			return nil
		}
	}
	return func(d *draft) {
		d.at(s.loop, func(c *syntax.Cursor) {
			loop := c.Node().(syntax.Stmt)
			if cond != nil {
				setCondition(loop, syntax.Clone(cond))
			}
			if e.from > 0 {
				c.Replace(s.startAt(d, loop, first))
			}
		})
	}
}

// until returns a condition that holds from one state up to another.
func (s *shortener) until(first, last []types.Value) syntax.Expr {
	t, old := s.base.tree, condition(s.loop)
	for i, sym := range s.carried {
		decides := old != nil && slices.ContainsFunc(t.uses[sym], func(use syntax.Expr) bool { return t.holds(old, use) })
		if !decides || !sym.Type.Kind.IsInteger() || first[i] == nil || last[i] == nil || first[i][0].Bits == last[i][0].Bits {
			continue
		}
		cond := &syntax.Binary{Op: types.Lt, X: syntax.Ident(sym.Name), Y: constant(sym.Type, last[i], &syntax.ExprStmt{})}
		if int64(last[i][0].Bits) < int64(first[i][0].Bits) {
			cond.Op = types.Gt
		}
		return cond
	}
	return nil
}

func setCondition(loop syntax.Stmt, cond syntax.Expr) {
	switch loop := loop.(type) {
	case *syntax.For:
		loop.Cond = cond
	case *syntax.While:
		loop.Cond = cond
	}
}

// startAt returns the draft's loop, with its variables set to a state.
func (s *shortener) startAt(d *draft, loop syntax.Stmt, state []types.Value) syntax.Stmt {
	var before []syntax.Stmt
	for i, sym := range s.carried {
		if state[i] == nil {
			continue
		}
		value := constant(sym.Type, state[i], &syntax.ExprStmt{})
		if x, ok := sym.Decl.(*syntax.Declarator); ok && s.base.tree.holds(s.loop, x) {
			twin(d, x).Init = value
		} else {
			before = append(before, &syntax.ExprStmt{X: &syntax.Assign{X: syntax.Ident(sym.Name), Y: value}})
		}
	}
	if before == nil {
		return loop
	}
	if f, ok := loop.(*syntax.For); ok && is[*syntax.ExprStmt](f.Init) {
		before, f.Init = slices.Insert(before, 0, f.Init), nil
	}
	return &syntax.Block{List: append(before, loop)}
}

// unrollLoops writes out each loop of a few iterations.
func (r *reduction) unrollLoops(base *version) bool {
	return r.eachLoop(base, func(base *version, loop syntax.Stmt) bool {
		t := base.tree
		count := t.iterations(loop)
		jumps := t.hasLabel(loop) || slices.ContainsFunc(t.within(loop), func(n syntax.Node) bool {
			return (is[*syntax.Break](n) || is[*syntax.Continue](n)) && t.exited(n, is[*syntax.Break](n)) == loop
		})
		unroll := func(d *draft) {
			replace(d, loop, func(loop syntax.Stmt) syntax.Stmt { return unrolled(loop, count) })
		}
		return count > 1 && count <= maxUnrolled && !jumps && r.try(r.buildTree(base, []edit{{apply: unroll}}, newCleanups), "unrolling a loop")
	})
}

func unrolled(loop syntax.Stmt, count int) syntax.Stmt {
	f, _ := loop.(*syntax.For)
	block := &syntax.Block{}
	if f != nil && f.Init != nil {
		block.List = append(block.List, f.Init)
	}
	for range count {
		block.List = append(block.List, forgetPlaces(syntax.Clone(branch(loop, false))))
		if f != nil && f.Post != nil {
			block.List = append(block.List, &syntax.ExprStmt{X: forgetPlaces(syntax.Clone(f.Post))})
		}
	}
	return block
}
