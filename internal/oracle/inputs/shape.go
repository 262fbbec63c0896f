package inputs

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// groupShapes lists the work-groups to try, by the number of dimensions in which
// a kernel tells its work-items apart. Kernels that share local memory often suit only one.
var groupShapes = [4][][]int{
	{{}},
	{{8}, {64}, {256}, {16}, {32}, {128}, {512}},
	{{8, 8}, {16, 16}, {4, 4}, {32, 8}, {64, 4}, {64, 1}, {16, 8}, {8, 4}, {16, 4}},
	{{4, 4, 4}, {2, 2, 2}, {8, 8, 1}, {16, 16, 1}, {64, 1, 1}},
}

// maxGuessGroup is the largest work-group that is tried.
const maxGuessGroup = 1024

// An extent says which ids a kernel asks for.
type extent struct {
	dims   int
	within []int // the dimensions in which it tells the work-items of a group apart
	local  []int // those of them in which it asks for the place within the group
}

func (f *flow) extent() extent {
	var e extent
	f.inspect(func(n syntax.Node) {
		call, ok := n.(*syntax.Call)
		if !ok || call.Symbol != nil {
			return
		}
		if !strings.Contains(call.Name, "sub_group") && !strings.HasPrefix(call.Name, "work_group_") && !strings.HasSuffix(call.Name, "_id") {
			return
		}
		var d int64
		if strings.HasPrefix(call.Name, "get_") && len(call.Args) == 1 {
			if d, _ = integerConstant(call.Args[0]); d < 0 || d > 2 {
				return
			}
		}
		e.dims = max(e.dims, int(d)+1)
		if call.Name != "get_group_id" && !slices.Contains(e.within, int(d)) {
			e.within = append(e.within, int(d))
		}
		if call.Name == "get_local_id" && !slices.Contains(e.local, int(d)) {
			e.local = append(e.local, int(d))
		}
	})
	slices.Sort(e.within)
	slices.Sort(e.local)
	return e
}

// launch is one work-group with the given sizes in the dimensions that tell work-items apart.
func (e extent) launch(shape []int) corpus.Launch {
	l := corpus.Launch{Dims: max(e.dims, 1), Local: [3]int{1, 1, 1}}
	for i, d := range e.within {
		l.Local[d] = shape[i]
	}
	l.Global = l.Local
	return l
}

// shapes lists the launches to try, the likeliest first.
func (s *search) shapes() []corpus.Launch {
	e := s.extent()
	if size := s.kernel.GroupSize; size[0] != 0 {
		l := corpus.Launch{Dims: max(e.dims, 1), Global: size, Local: size}
		for d, n := range size {
			if n > 1 {
				l.Dims = max(l.Dims, d+1)
			}
		}
		return []corpus.Launch{l}
	}
	var launches []corpus.Launch
	if e.dims > 0 && len(e.within) == 0 {
		several := e.launch(nil)
		several.Global[0] = groupShapes[1][0][0]
		launches = append(launches, several)
	}
	if s.kernel.SubGroupSize > 0 {
		launches = append(launches, e.launch([]int{s.kernel.SubGroupSize, 1, 1}))
	}
	extents := []extent{e}
	if 0 < len(e.local) && len(e.local) < len(e.within) {
		// Work-items that it cannot tell apart by their local ids would share their part of local memory.
		extents = []extent{{dims: e.dims, within: e.local}, e}
	}
	for _, e := range extents {
		for _, shape := range slices.Concat(groupShapes[len(e.within)], s.tiles(len(e.within))) {
			if l := e.launch(shape); items(l) <= maxGuessGroup {
				launches = append(launches, l)
			}
		}
	}
	return launches
}

// smallShapes lists the launches that are tried only on a kernel that overruns its own arrays.
func (s *search) smallShapes() []corpus.Launch {
	if s.kernel.GroupSize[0] != 0 {
		return nil
	}
	e := s.extent()
	return []corpus.Launch{e.launch([]int{4, 1, 1}), e.launch([]int{2, 2, 1}), e.launch([]int{1, 1, 1})}
}

// fitted applies the user's sizes to launches.
func (s *search) fitted(shapes []corpus.Launch) ([]corpus.Launch, error) {
	var launches []corpus.Launch
	for _, shape := range shapes {
		launch, err := applySizes(shape, s.flags)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(launches, launch) {
			launches = append(launches, launch)
		}
	}
	return launches, nil
}

// tiles lists the shapes that the kernel's text suggests: those of its local
// arrays, in either order, and the constants by which it scales an id.
func (f *flow) tiles(dims int) (shapes [][]int) {
	const most = 8
	add := func(shape ...int) {
		if dims > 0 && len(shape) == dims && len(shapes) < most && !slices.ContainsFunc(shapes, func(s []int) bool { return slices.Equal(s, shape) }) {
			shapes = append(shapes, slices.Clone(shape))
		}
	}
	f.inspect(func(n syntax.Node) {
		switch n := n.(type) {
		case *syntax.Declarator:
			var shape []int
			t := n.Type
			for ; t != nil && t.Kind == types.Array; t = t.Elem {
				shape = append(shape, t.Len)
			}
			if t != nil && t.Space == types.Local && !slices.Contains(shape, 0) {
				add(shape...)
				slices.Reverse(shape)
				add(shape...)
			}
		case *syntax.Binary:
			for _, sides := range [][2]syntax.Expr{{n.X, n.Y}, {n.Y, n.X}} {
				if n.Op != types.Mul {
					break
				}
				if c, ok := integerConstant(sides[0]); ok && c > 2 && c <= maxGuessGroup && f.of(sides[1]).launch {
					add(slices.Repeat([]int{int(c)}, dims)...)
				}
			}
		}
	})
	return shapes
}
