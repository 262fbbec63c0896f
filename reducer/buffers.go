package reducer

import (
	"cmp"
	"slices"
	"sort"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// bufferEdits cut each buffer down to the part that is used.
func bufferEdits(r *reduction, v *version) []edit {
	if v.judgement.Verdict != corpus.OK {
		return nil
	}
	return []edit{{variant: v.cost.detail, apply: func(d *draft) {
		for i := range d.c.Tests {
			for j := range d.c.Tests[i].Args {
				if d.c.Tests[i].Owner(j) == j {
					r.trimBuffer(v.tree.program, d.c.Tests[i:i+1], &d.c.Tests[i].Args[j])
				}
			}
		}
	}}}
}

// trimBuffer finds the fewest elements of arg with which the tests stay defined.
func (r *reduction) trimBuffer(p *reference.Program, tests []corpus.Test, arg *corpus.Arg) {
	whole, size := arg.Data, arg.Type.Size()
	if arg.Kind != corpus.Buffer || size == 0 || len(whole) <= size {
		return
	}
	enough := func(n int) bool {
		arg.Data = whole[:n*size]
		return p.Run(r.ctx, tests).Verdict == corpus.OK
	}
	n := 1
	if !enough(n) {
		n = 2 + sort.Search(len(whole)/size-2, func(i int) bool { return enough(i + 2) })
	}
	arg.Data = whole[:n*size]
}

// inputEdits clear the inputs.
func inputEdits(_ *reduction, v *version) []edit {
	var edits []edit
	for fn := range v.tree.kernels() {
		for i, test := range v.c.Tests {
			if test.Kernel != fn.Decl.Name || len(test.Args) != len(paramsOf(fn)) {
				continue
			}
			for j, arg := range test.Args {
				if arg.Kind != corpus.Image && slices.ContainsFunc(arg.Data, func(b byte) bool { return b != 0 }) {
					edits = append(edits, edit{at: atomOf(paramsOf(fn)[j]), variant: i, apply: func(d *draft) {
						d.c.Tests[i].Args[j].Data = make([]byte, len(arg.Data))
					}})
				}
			}
		}
	}
	return edits
}

// aliasEdits give each argument a buffer of its own.
func aliasEdits(_ *reduction, v *version) []edit {
	var edits []edit
	for i, test := range v.c.Tests {
		if slices.ContainsFunc(test.Args, func(a corpus.Arg) bool { return a.Shared != 0 }) {
			edits = append(edits, edit{variant: i, apply: func(d *draft) {
				for j := range test.Args {
					d.c.Tests[i].Args[j].Shared = 0
				}
			}})
		}
	}
	return edits
}

// shareContent gives each alias what its owner holds after the edits.
func (d *draft) shareContent() {
	for _, test := range d.c.Tests {
		for i := range test.Args {
			owner := test.Args[test.Owner(i)]
			test.Args[i].Data, test.Args[i].Unset = owner.Data, owner.Unset
		}
	}
}

// fewBytes is the input that is not worth a change to the kernel.
const fewBytes = 256

// cutBuffers drops both ends of each buffer, up to the elements that are used.
func (r *reduction) cutBuffers() {
	base := r.best
	if base.judgement.Verdict != corpus.OK || len(base.c.Tests) != 1 || inputBytes(base.c) <= fewBytes {
		return
	}
	trimmed := r.buildTree(base, bufferEdits(r, base), noCleanups)
	if trimmed == nil {
		return
	}
	cut := trimmed
	for fn := range trimmed.tree.kernels() {
		if trimmed.tree.launched(fn) && trimmed.tree.isEntry(fn) {
			for i, p := range paramsOf(fn) {
				cut = r.withoutStart(cut, i, atomOf(p))
			}
		}
	}
	for _, v := range slices.Compact([]*version{cut, trimmed}) {
		if inputBytes(v.c) < inputBytes(base.c) && r.tryNarrower(v, base, "cutting buffers") {
			return
		}
	}
}

// withoutStart returns base without the unused elements at the start of one
// buffer. It can do that only for a parameter that is always indexed or added to.
func (r *reduction) withoutStart(base *version, index int, param atom) *version {
	t, arg := base.tree, base.c.Tests[0].Args[index]
	sym := t.nodes[t.places[param]].(*syntax.TypeName).Decl.Symbol
	if arg.Kind != corpus.Buffer || arg.Shared != 0 || len(arg.Data) <= fewBytes || sym == nil || sym.Type.Elem.Size() <= 0 {
		return base
	}
	var offsets []syntax.Expr
	for _, use := range t.uses[sym] {
		sum, isBinary := t.parent(use).(*syntax.Binary)
		if up := t.parent(use); !is[*syntax.Index](up) && (!isBinary || sum.Op != types.Add) || operands(up)[0] != use {
			return base
		}
		offsets = append(offsets, operands(t.parent(use))[1])
	}
	n, size, live := &narrower{reduction: r, base: base}, sym.Type.Elem.Size(), t.newLiveness()
	from := func(first int) *version {
		v := n.build(func(d *draft) {
			d.c.Tests[0].Args[index].Data = arg.Data[first*size:]
			for _, x := range offsets {
				if value, ok := t.trace.Constant(x); ok && live.isPure(x) {
					d.put(x, syntax.Int(int(value[0].Bits)-first))
				} else {
					replace(d, x, func(x syntax.Expr) syntax.Expr { return &syntax.Binary{Op: types.Sub, X: x, Y: syntax.Int(first)} })
				}
			}
		})
		if v == nil || v.judgement.Verdict != corpus.OK {
			return nil
		}
		return v
	}
	last := len(arg.Data)/size - 1
	if v := from(last); v != nil {
		return v
	}
	if first := sort.Search(last, func(i int) bool { return from(i+1) == nil }); first > 0 {
		return cmp.Or(from(first), base)
	}
	return base
}
