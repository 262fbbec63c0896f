package interp

import (
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A Trace says what ran, and with which values, over any number of runs.
// The zero value is empty and ready for use.
type Trace struct {
	counts map[syntax.Node]int64
	values map[syntax.Node]observation
}

type observation struct {
	first  types.Value
	varied bool
}

// Count returns how often a statement or expression ran, over all work-items, or a function was called.
func (t *Trace) Count(n syntax.Node) int64 { return t.counts[n] }

// First returns the first value of a scalar or vector expression, in its own type.
func (t *Trace) First(e syntax.Expr) (types.Value, bool) {
	v := t.values[e].first
	return v, v != nil
}

// Constant returns the value of an expression that always had the same exact and initialised one.
func (t *Trace) Constant(e syntax.Expr) (types.Value, bool) {
	o := t.values[e]
	vague := slices.ContainsFunc(o.first, func(l types.Lane) bool { return l.Undef != 0 || l.Range != nil })
	return o.first, o.first != nil && !o.varied && !vague
}

// probes are the places that a traced kernel reports on. Only statements and
// conditional operands count: any other node runs as often as its parent.
type probes struct {
	counters  int
	counterOf map[syntax.Node]int
	observed  []syntax.Expr
	constants map[syntax.Expr]types.Value
}

// counter returns what counts the runs of n. A jump into its middle is one.
func (c *compiler) counter(n syntax.Node) action {
	p := &c.kernel.probes
	i := p.counters
	p.counters++
	p.counterOf[n] = i
	return func(it *item) { it.counts[i]++ }
}

func (c *compiler) counted(n syntax.Node, x code) code {
	if c.Trace {
		return x.after(c.counter(n))
	}
	return x
}

// spreadCounters gives every node of a compiled function the counter of the nearest one that has its own.
func (c *compiler) spreadCounters(fn *syntax.Func) {
	if !c.Trace {
		return
	}
	counterOf := c.kernel.probes.counterOf
	var visit func(n syntax.Node, counter int)
	visit = func(n syntax.Node, counter int) {
		if own, ok := counterOf[n]; ok {
			counter = own
		}
		counterOf[n] = counter
		if _, unevaluated := n.(*syntax.Query); !unevaluated {
			syntax.Children(n, func(child syntax.Node) { visit(child, counter) })
		}
	}
	counterOf[fn] = counterOf[fn.Body]
	visit(fn.Body, counterOf[fn])
}

// observe records the values of x, which is e compiled.
func (c *compiler) observe(e syntax.Expr, x code) code {
	p := &c.kernel.probes
	if _, call := e.(*syntax.Call); !c.Trace || !e.Info().Type.IsNumeric() || call && c.discarded[e] {
		return x
	}
	if x.known != nil {
		p.constants[e] = x.known
		return x
	}
	i := len(p.observed)
	p.observed = append(p.observed, e)
	if f := x.vector; f != nil {
		return code{vector: func(it *item) types.Value {
			v := f(it)
			it.observations[i].add(v)
			return v
		}}
	}
	f := x.scalar
	return code{scalar: func(it *item) types.Lane {
		v := [1]types.Lane{f(it)}
		it.observations[i].add(v[:])
		return v[0]
	}}
}

func (o *observation) add(v types.Value) {
	if o.first == nil {
		o.first = append(make(types.Value, 0, len(v)), v...)
	} else if !o.varied {
		o.varied = !slices.Equal(o.first, v)
	}
}

// merge adds what one run saw.
func (t *Trace) merge(m *machine) {
	p := &m.probes
	if t.counts == nil {
		t.counts = make(map[syntax.Node]int64, len(p.counterOf))
		t.values = make(map[syntax.Node]observation, len(p.observed)+len(p.constants))
	}
	for n, i := range p.counterOf {
		if m.counts[i] > 0 {
			t.counts[n] += m.counts[i]
		}
	}
	for e, v := range p.constants {
		if t.counts[e] > 0 {
			t.values[e] = observation{first: v}
		}
	}
	for i, seen := range m.observations {
		if seen.first != nil {
			o := t.values[p.observed[i]]
			o.add(seen.first)
			o.varied = o.varied || seen.varied
			t.values[p.observed[i]] = o
		}
	}
}
