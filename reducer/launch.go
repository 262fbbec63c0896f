package reducer

import (
	"slices"
	"sort"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/reference"
)

var singleItem = corpus.Launch{Dims: 1, Global: [3]int{1, 1, 1}, Local: [3]int{1, 1, 1}}

func items(l corpus.Launch) int {
	return max(l.Global[0], 1) * max(l.Global[1], 1) * max(l.Global[2], 1)
}

// testEdits keep half of the tests.
func testEdits(_ *reduction, v *version) []edit {
	t, n := v.tree, len(v.c.Tests)
	if n < 2 {
		return nil
	}
	return []edit{
		t.touch(t.file, 2*n, func(d *draft) { d.c.Tests = d.c.Tests[:n/2] }),
		t.touch(t.file, 2*n+1, func(d *draft) { d.c.Tests = d.c.Tests[n/2:] }),
	}
}

// launchEdits make the index space smaller.
func launchEdits(_ *reduction, v *version) []edit {
	t := v.tree
	var edits []edit
	for i, test := range v.c.Tests {
		for kind, l := range smallerLaunches(test.Launch) {
			if l == test.Launch {
				continue
			}
			variant := i<<8 | kind
			if kind > 1 {
				variant |= items(test.Launch) << 24 // halving is worth trying again after it has worked
			}
			edits = append(edits, t.touch(t.file, variant, func(d *draft) { d.launch(i, l) }))
		}
	}
	return edits
}

// smallerLaunches lists one item, one group, and l halved in each dimension.
func smallerLaunches(l corpus.Launch) []corpus.Launch {
	group := l
	group.Offset = [3]int{}
	if l.Local[0] > 0 {
		group.Global = l.Local
	}
	list := []corpus.Launch{singleItem, group}
	for dim := range l.Dims {
		half := l
		if size := max(l.Local[dim], 1); l.Global[dim] > size {
			half.Global[dim] = max(l.Global[dim]/size/2, 1) * size
		} else if size > 1 {
			half.Global[dim], half.Local[dim] = size/2, size/2
		}
		for half.Dims > 1 && half.Global[half.Dims-1] == 1 && half.Offset[half.Dims-1] == 0 {
			half.Dims--
		}
		list = append(list, half)
	}
	return list
}

func (d *draft) launch(test int, l corpus.Launch) {
	if d.c.Tests[test].Launch.Local != l.Local {
		for attr := range each[*syntax.Attr](d.nodes) {
			if attr.Name == "reqd_work_group_size" {
				d.remove(attr)
			}
		}
	}
	d.c.Tests[test].Launch = l
}

// oneItem is the cure for a race: no other work-item.
func (d *draft) oneItem() []edit {
	var edits []edit
	for i, test := range d.c.Tests {
		if items(test.Launch) > 1 {
			edits = append(edits, edit{apply: func(d *draft) { d.launch(i, singleItem) }})
		}
	}
	return edits
}

// maxEnlarged bounds a buffer that grows in order to make an access defined.
const maxEnlarged = 4096

// enlargement is the cure for a modest overrun of a buffer.
func (d *draft) enlargement(f *reference.Fault) []edit {
	if f.Arg < 0 || f.Reach <= 0 || f.Reach > maxEnlarged {
		return nil
	}
	arg := &d.c.Tests[f.Test].Args[f.Arg]
	size := (int(f.Reach) + arg.Type.Size() - 1) / max(arg.Type.Size(), 1) * arg.Type.Size()
	if arg.Kind != corpus.Buffer || size <= len(arg.Data) {
		return nil
	}
	return []edit{{apply: func(*draft) { arg.Data = slices.Concat(arg.Data, make([]byte, size-len(arg.Data))) }}}
}

// bufferEdits cut each buffer down to the part that is used.
func bufferEdits(r *reduction, v *version) []edit {
	if v.judgement.Verdict != corpus.OK {
		return nil
	}
	return []edit{{variant: v.cost.detail, apply: func(d *draft) {
		for i := range d.c.Tests {
			for j := range d.c.Tests[i].Args {
				r.trimBuffer(v.tree.program, d.c.Tests[i:i+1], &d.c.Tests[i].Args[j])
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

// optionGroups splits build options so that one with a separate value stays with it.
func optionGroups(options []string) [][]string {
	var groups [][]string
	for i, o := range options {
		if i > 0 && (!strings.HasPrefix(o, "-") || slices.Contains([]string{"-Xclang", "-mllvm"}, options[i-1])) {
			groups[len(groups)-1] = append(groups[len(groups)-1], o)
		} else {
			groups = append(groups, []string{o})
		}
	}
	return groups
}

// withoutOptions drops the options for which drop is true, unless they must stay.
func (r *reduction) withoutOptions(options []string, drop func(group []string) bool) []string {
	return slices.Concat(slices.DeleteFunc(optionGroups(options), func(group []string) bool {
		return drop(group) && !strings.HasPrefix(group[0], "-cl-std=") && !slices.Contains(r.KeepOptions, group[0])
	})...)
}

// isForPreprocessor reports whether an option has done its work once the text is preprocessed.
func isForPreprocessor(group []string) bool {
	return strings.HasPrefix(group[0], "-D") || strings.HasPrefix(group[0], "-U") || strings.HasPrefix(group[0], "-I")
}

// optionEdits drop build options.
func optionEdits(r *reduction, v *version) []edit {
	var edits []edit
	for _, group := range optionGroups(v.c.Options) {
		same := func(other []string) bool { return slices.Equal(group, other) }
		variant := 0
		for _, b := range []byte(strings.Join(group, " ")) {
			variant = variant*131 + int(b)
		}
		edits = append(edits, edit{variant: variant, apply: func(d *draft) { d.c.Options = r.withoutOptions(d.c.Options, same) }})
	}
	return edits
}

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
	pointer := types.PointerTo(result.Qualified(0, types.Global), d.r.Target.AddressBits/8)
	arg, _ := defaultArgument(pointer, nil)
	out := d.addParam(fn, pointer, arg)
	for ret := range each[*syntax.Return](t.within(fn)) {
		d.at(ret, func(c *syntax.Cursor) {
			if r := c.Node().(*syntax.Return); r.X != nil {
				c.InsertBefore(&syntax.ExprStmt{X: &syntax.Assign{X: &syntax.Index{X: syntax.Ident(out), Index: syntax.Int(0)}, Y: r.X}})
				r.X = nil
			}
		})
	}
}
