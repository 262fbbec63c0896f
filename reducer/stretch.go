package reducer

import (
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// In a long kernel nearly every statement has a part in every output, so deleting any changes
// the values that a wrong answer needs. But a stretch of statements can run by itself: it loads
// its variables as they were when it began, and stores those that it changed. So the kernel can be halved.

const (
	// longKernel is the count of tokens above which a wrong answer is looked for by halves.
	longKernel = 2500
	// shortStretch is the count of tokens at which the passes take over.
	shortStretch = 500
	// A stretch is worth a test if it has at most this share of the tokens so far.
	stretchShare = 0.85
	// A variable with an initialiser of at most so many nodes may be computed again, and not loaded.
	cheapInit = 10
)

// A bisector finds a short stretch of a kernel's outermost statements that still goes wrong.
type bisector struct {
	*reduction
	base   *version
	kernel *syntax.Func
	// variables are the numeric ones that those statements declare.
	variables []*syntax.Symbol
	states    map[int]*state // by the statement that is about to run
}

// A state is what the reference has in memory at one point of a kernel.
type state struct {
	variables map[*syntax.Symbol][]byte // the value in each work-item
	buffers   map[int][]byte            // by argument
}

// bisect reports whether it made a new best version of a long base.
func (r *reduction) bisect(base *version) bool {
	if r.Strictness != Defined || base.judgement.Verdict != corpus.OK || len(base.c.Tests) != 1 || base.cost.size <= longKernel {
		return false
	}
	b := &bisector{reduction: r, base: base, states: map[int]*state{0: {}}}
	for fn := range base.tree.kernels() {
		if base.tree.launched(fn) && base.tree.isEntry(fn) {
			b.kernel = fn
		}
	}
	if b.kernel == nil {
		return false
	}
	for _, s := range b.kernel.Body.List {
		if decl, ok := s.(*syntax.Decl); ok {
			for _, x := range decl.Decls {
				if sym := x.Symbol; sym != nil && sym.Kind == syntax.VarSymbol && canPass(sym.Type) && !sym.Static && sym.Type.Space != types.Local {
					b.variables = append(b.variables, sym)
				}
			}
		}
	}
	return b.run()
}

func (b *bisector) run() (shortened bool) {
	kept, size := extent{0, len(b.kernel.Body.List)}, b.base.cost.size
	try := func(e extent) bool {
		v := b.alone(e)
		return v != nil && float64(v.cost.size) <= stretchShare*float64(size) && b.try(v, "halving the kernel")
	}
	for size > shortStretch && kept.len() > 1 && !b.stopped() {
		middle := b.middle(kept)
		first, second := extent{kept.from, middle}, extent{middle, kept.to}
		parts := []extent{first, second, {b.middle(first), b.middle(second)}} // the last is for a fault that needs both sides
		i := slices.IndexFunc(parts, func(e extent) bool { return e.len() > 0 && e != kept && try(e) })
		if i < 0 {
			break
		}
		kept, size, shortened = parts[i], b.best.cost.size, true
	}
	return shortened
}

// middle is the statement that parts e most evenly. Declarations, and the stores that pass them on, weigh little.
func (b *bisector) middle(e extent) int {
	before := []int{0}
	for _, s := range b.kernel.Body.List[e.from:e.to] {
		before = append(before, before[len(before)-1]+max(b.base.tree.size(s)-cheapInit, 1))
	}
	half := before[e.len()] / 2
	i, _ := slices.BinarySearch(before, half)
	if i > 1 && half-before[i-1] < before[i]-half {
		i--
	}
	return e.from + max(min(i, e.len()-1), 1)
}

// nodesOf gives the positions of some statements' nodes.
func (b *bisector) nodesOf(e extent) extent {
	if e.len() == 0 {
		return extent{}
	}
	t, list := b.base.tree, b.kernel.Body.List
	return extent{t.extent(list[e.from]).from, t.extent(list[e.to-1]).to}
}

func (b *bisector) usesIn(sym *syntax.Symbol, e extent) []syntax.Expr {
	t, nodes := b.base.tree, b.nodesOf(e)
	return slices.DeleteFunc(slices.Clone(t.uses[sym]), func(use syntax.Expr) bool { return !nodes.holds(t.extent(use).from) })
}

// passing lists the variables that get a value in one stretch, and are used in a later one.
func (b *bisector) passing(from, to extent) []*syntax.Symbol {
	t := b.base.tree
	return slices.DeleteFunc(slices.Clone(b.variables), func(sym *syntax.Symbol) bool {
		x := sym.Decl.(*syntax.Declarator)
		computed := x.Init != nil && b.nodesOf(from).holds(t.extent(x).from) && !t.isCheap(x.Init)
		changed := slices.ContainsFunc(b.usesIn(sym, from), func(use syntax.Expr) bool { return !t.isRead(use) })
		return !computed && !changed || len(b.usesIn(sym, to)) == 0
	})
}

// isCheap reports whether x is short, and has the same value wherever it stands.
func (t *tree) isCheap(x syntax.Expr) bool {
	return t.size(x) <= cheapInit && !slices.ContainsFunc(t.within(x), func(n syntax.Node) bool {
		sym := symbolUsed(n)
		return sym != nil && (is[*syntax.Call](n) || !t.isOnlyRead(sym))
	})
}

// A cell is where a variable's values lie in the buffer for its type.
type cell struct {
	buffer string
	arg    int
	index  int // of the first work-item's value
}

// addCells gives the kernel a buffer for each type of the variables, with what content returns for each.
func (b *bisector) addCells(d *draft, variables []*syntax.Symbol, content func(*syntax.Symbol) []byte) map[*syntax.Symbol]cell {
	cells, next := map[*syntax.Symbol]cell{}, map[*types.Type]cell{}
	test := &d.c.Tests[0]
	for _, sym := range variables {
		t := plain(sym.Type)
		c, ok := next[t]
		if !ok {
			c = cell{arg: len(test.Args)}
			c.buffer = d.addOutput(b.kernel, t)
			test.Args[c.arg].Data = nil
		}
		test.Args[c.arg].Data = append(test.Args[c.arg].Data, content(sym)...)
		cells[sym], next[t] = c, cell{c.buffer, c.arg, c.index + items(test.Launch)}
	}
	return cells
}

// element is the work-item's own part of a cell.
func (c cell) element(l corpus.Launch) syntax.Expr {
	var index syntax.Expr
	first, stride := c.index, 1
	for dim := range l.Dims {
		if l.Global[dim] == 1 {
			continue
		}
		var term syntax.Expr = &syntax.Call{Name: "get_global_id", Args: []syntax.Expr{syntax.Int(dim)}}
		if index != nil {
			term = &syntax.Binary{Op: types.Add, X: index, Y: &syntax.Binary{Op: types.Mul, X: term, Y: syntax.Int(stride)}}
		}
		index, first, stride = term, first-l.Offset[dim]*stride, stride*l.Global[dim]
	}
	if index == nil {
		index = syntax.Int(first)
	} else {
		index = &syntax.Binary{Op: types.Add, X: index, Y: syntax.Int(first)}
	}
	return &syntax.Index{X: syntax.Ident(c.buffer), Index: index}
}

// endAt stops the kernel after a stretch, and stores the variables that the rest would have had from it.
func (b *bisector) endAt(d *draft, e extent, names map[*syntax.Symbol]string) map[*syntax.Symbol]cell {
	list, launch := b.kernel.Body.List, d.c.Tests[0].Launch
	for _, s := range list[e.to:] {
		d.remove(s)
	}
	variables := b.passing(e, extent{e.to, len(list)})
	cells := b.addCells(d, variables, func(sym *syntax.Symbol) []byte { return make([]byte, items(launch)*sym.Type.Size()) })
	body := twin(d, b.kernel.Body)
	for _, sym := range variables {
		name := sym.Name
		if names[sym] != "" {
			name = names[sym]
		}
		body.List = append(body.List, &syntax.ExprStmt{X: &syntax.Assign{X: cells[sym].element(launch), Y: syntax.Ident(name)}})
	}
	return cells
}

// stateAt runs the statements before one. It returns nil if the reference cannot.
func (b *bisector) stateAt(statement int) *state {
	if s, known := b.states[statement]; known {
		return s
	}
	b.states[statement] = nil
	var cells map[*syntax.Symbol]cell
	v := b.buildTree(b.base, []edit{{apply: func(d *draft) { cells = b.endAt(d, extent{0, statement}, nil) }}}, noCleanups)
	if v == nil {
		return nil
	}
	s := &state{map[*syntax.Symbol][]byte{}, map[int][]byte{}}
	for _, out := range v.judgement.Outputs[0] {
		s.buffers[out.Arg] = out.Data
	}
	for sym, c := range cells {
		size := sym.Type.Size()
		s.variables[sym] = s.buffers[c.arg][c.index*size:][:items(b.base.c.Tests[0].Launch)*size]
	}
	b.states[statement] = s
	return s
}

// startAt drops what comes before a stretch, and loads a state in its place. It returns the new names of the variables that it loads.
func (b *bisector) startAt(d *draft, e extent, s *state) map[*syntax.Symbol]string {
	list, test := b.kernel.Body.List, &d.c.Tests[0]
	for _, earlier := range list[:e.from] {
		if !b.prepares(earlier, e) {
			d.remove(earlier)
		}
	}
	for i := range test.Args {
		if content, ok := s.buffers[i]; ok {
			test.Args[i].Data, test.Args[i].Unset = content, false
		}
	}
	variables := b.passing(extent{0, e.from}, e)
	cells, names := b.addCells(d, variables, func(sym *syntax.Symbol) []byte { return s.variables[sym] }), map[*syntax.Symbol]string{}
	var loads []syntax.Stmt
	for _, sym := range variables {
		names[sym] = d.freshName(sym.Name + "_")
		loads = append(loads, syntax.Declare(plain(sym.Type), names[sym], cells[sym].element(test.Launch)))
		for _, use := range b.usesIn(sym, e) {
			d.put(use, syntax.Ident(names[sym]))
		}
	}
	body := twin(d, b.kernel.Body)
	body.List = slices.Insert(body.List, e.from, loads...)
	return names
}

// prepares reports whether a later stretch may need s for more than a state holds, as for filling an array.
func (b *bisector) prepares(s syntax.Stmt, later extent) bool {
	switch s := s.(type) {
	case *syntax.Decl, *syntax.Pragma:
		return true
	case *syntax.ExprStmt:
		if call, ok := s.X.(*syntax.Call); ok && call.Symbol == nil && builtins.ClassOf(call.Name) == builtins.Barrier {
			return true
		}
	}
	return slices.ContainsFunc(b.base.tree.within(s), func(n syntax.Node) bool {
		x := target(n)
		if x == nil {
			return false
		}
		sym := variableOf(x)
		return sym != nil && !slices.Contains(b.variables, sym) && len(b.usesIn(sym, later)) > 0
	})
}

// alone returns the case that runs only a stretch, or nil.
func (b *bisector) alone(e extent) *version {
	s := b.stateAt(e.from)
	if s == nil {
		return nil
	}
	return b.buildTree(b.base, []edit{{apply: func(d *draft) { b.endAt(d, e, b.startAt(d, e, s)) }}}, deadCleanups|oldCleanups)
}
