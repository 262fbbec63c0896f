package reducer

import (
	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A window is a box of a launch's work-items: whole work-groups, or a part of one.
type window struct {
	launch      corpus.Launch
	from, count [3]int
}

func wholeWindow(l corpus.Launch) window {
	w := window{launch: l}
	for d := range w.count {
		w.count[d] = max(l.Global[d], 1)
	}
	return w
}

// itemWindow holds the work-item with a linear id.
func itemWindow(l corpus.Launch, item int) window {
	w := wholeWindow(l)
	for d, size := range w.count {
		w.from[d], w.count[d], item = item%size, 1, item/size
	}
	return w
}

func (w window) items() int { return w.count[0] * w.count[1] * w.count[2] }

// groupSide takes a size that is left to the driver to be 1.
func (w window) groupSide(d int) int { return max(w.launch.Local[d], 1) }

// usualRow is as many work-items as a driver that chooses the groups is likely to run side by side.
const usualRow = 64

// group is the work-group of the window's first work-item.
func (w window) group() window {
	whole := wholeWindow(w.launch)
	for d := range w.from {
		side := w.groupSide(d)
		if d == 0 && w.launch.Local[0] == 0 {
			side = usualRow
		}
		w.from[d] -= w.from[d] % side
		w.count[d] = min(side, whole.count[d]-w.from[d])
	}
	return w
}

// halves cuts a window of several work-items in two, between groups if it can.
func (w window) halves() [2]window {
	along, unit := -1, 1
	for d, count := range w.count {
		if count > w.groupSide(d) {
			along, unit = d, w.groupSide(d)
		}
	}
	for d := 2; along < 0; d-- {
		if w.count[d] > 1 {
			along = d
		}
	}
	first, second := w, w
	first.count[along] = max(w.count[along]/unit/2, 1) * unit
	second.from[along] += first.count[along]
	second.count[along] -= first.count[along]
	return [2]window{first, second}
}

// confine launches only a window, and lets its work-items learn of their place what they did before.
func (d *draft) confine(test int, w window) {
	for call := range each[*syntax.Call](d.nodes) {
		if len(call.Args) != 1 || call.Symbol != nil {
			continue
		}
		dim, ok := literalBits(call.Args[0])
		if !ok || dim > 2 {
			continue
		}
		first, varies, ok := w.answer(call.Name, int(dim))
		switch {
		case ok && !varies:
			d.put(call, constant(typeOf(call), types.Value{{Bits: uint64(first)}}, d.parent(call)))
		case ok && first != 0:
			d.put(call, &syntax.Binary{Op: types.Add, X: call, Y: syntax.Int(first)})
		}
	}
	d.launch(test, w.ownLaunch())
}

// answer says what a work-item function gave the window's first item, and whether it gave the
// others something else. It is not ok for a function that the window's own launch leaves as it was.
func (w window) answer(function string, d int) (first int, varies, ok bool) {
	global, side, offset := max(w.launch.Global[d], 1), w.groupSide(d), w.launch.Offset[d]
	switch function {
	case "get_global_id":
		return offset + w.from[d], false, w.items() == 1
	case "get_local_id":
		return w.from[d] % side, min(w.count[d], side) > 1, true
	case "get_group_id":
		return w.from[d] / side, w.count[d] > side, true
	case "get_global_size":
		return global, false, true
	case "get_global_offset":
		return offset, false, true
	case "get_local_size":
		return side, false, w.count[d] < side || w.items() == 1
	case "get_num_groups":
		return (global + side - 1) / side, false, true
	}
	return 0, false, false
}

func (w window) ownLaunch() corpus.Launch {
	if w.items() == 1 {
		return singleItem
	}
	l := w.launch
	for d := range l.Dims {
		l.Global[d], l.Local[d], l.Offset[d] = w.count[d], min(l.Local[d], w.count[d]), l.Offset[d]+w.from[d]
	}
	return l
}
