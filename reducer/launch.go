package reducer

import (
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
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

// oneItem is the repair for a race: no other work-item.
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

// enlargement is the repair for a modest overrun of a buffer.
func (d *draft) enlargement(f *reference.Fault) []edit {
	if f.Arg < 0 || f.Reach <= 0 || f.Reach > maxEnlarged {
		return nil
	}
	arg := &d.c.Tests[f.Test].Args[d.c.Tests[f.Test].Owner(f.Arg)]
	size := (int(f.Reach) + arg.Type.Size() - 1) / max(arg.Type.Size(), 1) * arg.Type.Size()
	if arg.Kind != corpus.Buffer || size <= len(arg.Data) {
		return nil
	}
	return []edit{{apply: func(*draft) { arg.Data = slices.Concat(arg.Data, make([]byte, size-len(arg.Data))) }}}
}
