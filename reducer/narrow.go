package reducer

import (
	"bytes"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
)

// A real program's case is mostly data, and every candidate pays for it. So before
// anything else, a large case is narrowed to the work-items and iterations that matter.

// A case is large if it has more work-items or bytes of input than these.
const (
	manyItems = 1024
	manyBytes = 16 << 10
)

func inputBytes(c *corpus.Case) (sum int) {
	for _, test := range c.Tests {
		for _, arg := range test.Args {
			sum += len(arg.Data)
		}
	}
	return sum
}

func isLarge(c *corpus.Case) bool {
	return inputBytes(c) > manyBytes || slices.ContainsFunc(c.Tests, func(t corpus.Test) bool { return items(t.Launch) > manyItems })
}

// A narrower makes one test of its base smaller. The base does not change, so each step is made afresh.
type narrower struct {
	*reduction
	base *version
	test int
}

// narrow returns the version that is to be reduced in the place of a large base.
func (r *reduction) narrow(base *version) *version {
	if !base.tree.typed() || r.Wrong == nil && len(base.c.Tests) != 1 {
		return base
	}
	n := &narrower{reduction: r, base: base}
	if r.Wrong != nil {
		n.test = r.Wrong.Test
	}
	if n.narrowLaunch() {
		base = r.best
		if r.Wrong != nil {
			r.Wrong = &Element{Arg: r.Wrong.Arg, Offset: r.Wrong.Offset}
		}
	}
	if r.Wrong != nil && r.shortenLoops(base, longLoop) {
		return r.best
	}
	return base
}

// build makes a candidate of one test with one change. Nothing in it is repaired, and it keeps its parameters.
func (n *narrower) build(change func(*draft)) *version {
	if change == nil {
		return nil
	}
	d := n.newDraft(n.base)
	d.c.Tests = d.c.Tests[n.test : n.test+1]
	if !d.commit([]edit{{apply: change}}) {
		return nil
	}
	return d.finish(0, noCleanups)
}

// tryNarrower tests a candidate that may have more tokens than the input, since it has less data.
func (r *reduction) tryNarrower(v, base *version, doing string) bool {
	if v == nil {
		return false
	}
	before := r.maxTokens
	if before > 0 && isLarge(base.c) {
		r.maxTokens += max(v.cost.size-base.cost.size, 0)
	}
	if r.try(v, doing) {
		return true
	}
	r.maxTokens = before
	return false
}

// writes reports whether the wrong element is stored to after a change. The element starts with
// its own value and then with another, so that a store of the value that it has cannot go unseen.
func (n *narrower) writes(change func(*draft)) bool {
	w := n.Wrong
	return w != nil && change != nil && slices.ContainsFunc([]byte{0, 0x5a}, func(flip byte) bool {
		var before []byte
		v := n.build(func(d *draft) {
			arg := &d.c.Tests[0].Args[d.c.Tests[0].Owner(w.Arg)]
			arg.Data, arg.Unset = slices.Clone(arg.Data), false
			arg.Data[w.Offset] ^= flip
			before = arg.Data[w.Offset:min(w.Offset+max(arg.Type.Scalar.Size(), 1), len(arg.Data))]
			change(d)
		})
		return v != nil && v.judgement.Verdict == corpus.OK && slices.ContainsFunc(v.judgement.Outputs[0], func(out corpus.Output) bool {
			return out.Arg == w.Arg && !bytes.HasPrefix(out.Data[w.Offset:], before)
		})
	})
}

func confining(w window) func(*draft) { return func(d *draft) { d.confine(0, w) } }

// narrowLaunch goes straight to the work-item or group that writes the wrong element. If
// that loses the failure, or none does, it halves the launch for as long as the failure stays.
func (n *narrower) narrowLaunch() (narrowed bool) {
	try := func(w window) bool { return n.tryNarrower(n.build(confining(w)), n.base, "narrowing the launch") }
	whole := wholeWindow(n.base.c.Tests[n.test].Launch)
	w := whole
	if w.items() == 1 {
		return false
	}
	item := n.findWriter(whole)
	if try(item) {
		return true
	}
	if group := item.group(); group != whole && try(group) {
		w = group
	}
	for w.items() > 1 {
		halves := w.halves()
		i := slices.IndexFunc(halves[:], try)
		if i < 0 {
			break
		}
		w = halves[i]
	}
	return w != whole
}

// findWriter returns the work-item that writes the wrong element, or else the likeliest.
func (n *narrower) findWriter(w window) window {
	if n.Wrong == nil {
		return itemWindow(w.launch, 0)
	}
	guesses := likelyItems(n.base.c.Tests[n.test], *n.Wrong)
	for _, item := range guesses {
		if n.writes(confining(item)) {
			return item
		}
	}
	if i := slices.IndexFunc(guesses, func(item window) bool { return n.writes(confining(item.group())) }); i >= 0 {
		w = guesses[i].group()
	}
	for w.items() > 1 && !n.stopped() {
		// If the first half does not write it, the second is taken to.
		if halves := w.halves(); n.writes(confining(halves[0])) {
			w = halves[0]
		} else {
			w = halves[1]
		}
	}
	if w.items() == 1 && n.writes(confining(w.group())) {
		return w
	}
	return guesses[0]
}

// likelyItems lists those that would write an element if each wrote a run of them, if
// they took turns, and if they did so by columns.
func likelyItems(test corpus.Test, e Element) []window {
	arg, l, n := test.Args[e.Arg], test.Launch, items(test.Launch)
	element, elements := e.Offset/arg.Type.Size(), len(arg.Data)/arg.Type.Size()
	inRuns := element / max(elements/n, 1) % n
	rows := max(l.Global[1], 1)
	byColumns := (inRuns%rows*l.Global[0] + inRuns/rows) % n
	return slices.Compact([]window{itemWindow(l, inRuns), itemWindow(l, element%n), itemWindow(l, byColumns)})
}

// holdsElement reports whether e is a scalar of one of c's buffers.
func holdsElement(c *corpus.Case, e Element) bool {
	if e.Test < 0 || e.Test >= len(c.Tests) || e.Arg < 0 || e.Arg >= len(c.Tests[e.Test].Args) {
		return false
	}
	arg := c.Tests[e.Test].Args[e.Arg]
	return e.Offset >= 0 && e.Offset < len(arg.Data) && arg.Type.Size() > 0
}
