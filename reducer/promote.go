package reducer

import (
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// promoteEdits make some other function the kernel that is launched, and drop the one that was.
func promoteEdits(_ *reduction, v *version) []edit {
	t := v.tree
	var edits []edit
	for fn := range each[*syntax.Func](t.nodes) {
		if !t.typed() || t.launched(fn) || !t.hasKernel() {
			continue
		}
		result := fn.Decl.Symbol.Type.Elem
		if args, ok := t.argumentsFor(fn); ok && (result.Kind == types.Void || canPass(result)) {
			e := t.edit(t.file, int(atomOf(fn)), func(d *draft) { t.promote(d, fn, args) })
			e.kept = t.extent(fn)
			edits = append(edits, e)
		}
	}
	return edits
}

// argumentsFor makes up a kernel's arguments for fn, with the values of its first call.
func (t *tree) argumentsFor(fn *syntax.Func) ([]corpus.Arg, bool) {
	var args []corpus.Arg
	for _, p := range paramsOf(fn) {
		var value types.Value
		if uses := t.uses[p.Decl.Symbol]; len(uses) > 0 {
			value = t.valueOf(uses[0])
		}
		arg, ok := defaultArgument(p.Decl.Type, value)
		if !ok {
			return nil, false
		}
		args = append(args, arg)
	}
	return args, true
}

func (t *tree) promote(d *draft, fn *syntax.Func, args []corpus.Arg) {
	for old := range t.kernels() {
		if t.launched(old) {
			d.remove(old)
		}
	}
	for _, x := range t.prototypes(fn) {
		d.remove(x)
	}
	for _, call := range t.uses[fn.Decl.Symbol] {
		d.broken[atomOf(call)] = true
	}
	own := twin(d, fn)
	*own.Spec = syntax.Spec{Span: own.Spec.Span, Storage: syntax.Kernel, Name: "void"}
	for _, p := range paramsOf(own) {
		if len(p.Decl.Derived) > 0 && p.Spec.Space == types.NoSpace {
			p.Spec.Space = types.Global
		}
	}
	if len(d.c.Tests) > 0 {
		d.c.Tests = []corpus.Test{{Kernel: fn.Decl.Name, Launch: d.c.Tests[0].Launch, Args: slices.Clone(args)}}
	}
	if result := fn.Decl.Symbol.Type.Elem; result.Kind != types.Void {
		t.storeResult(d, fn, plain(result))
	}
}

// storeResult gives fn a buffer for what it used to return.
func (t *tree) storeResult(d *draft, fn *syntax.Func, result *types.Type) {
	out := d.addOutput(fn, result)
	for ret := range each[*syntax.Return](t.within(fn)) {
		d.at(ret, func(c *syntax.Cursor) {
			if r := c.Node().(*syntax.Return); r.X != nil {
				c.InsertBefore(storeTo(out, r.X))
				r.X = nil
			}
		})
	}
}
