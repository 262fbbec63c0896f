package inputs

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// groupShapes lists, by dimensions, the work-groups to try.
// Kernels that share local memory often suit only one.
var groupShapes = [4][][]int{
	{{1}},
	{{8}, {64}, {256}, {16}, {32}, {128}},
	{{8, 8}, {16, 16}, {4, 4}, {32, 8}},
	{{4, 4, 4}, {2, 2, 2}},
}

// launchesFor lists the launches to try: one work-group each.
func launchesFor(kernel reference.Kernel, flags Flags) ([]corpus.Launch, error) {
	dims := dimensionsUsed(kernel.Func, map[*syntax.Func]bool{})
	var launches []corpus.Launch
	for _, shape := range slices.Concat(groupShapes[dims], tiles(kernel.Func, dims)) {
		launch := corpus.Launch{Dims: len(shape), Global: padSizes(shape)}
		if kernel.GroupSize[0] != 0 {
			launch.Global = kernel.GroupSize
			for d, n := range kernel.GroupSize {
				if n > 1 {
					launch.Dims = max(launch.Dims, d+1)
				}
			}
		}
		launch.Local = launch.Global
		launch, err := applySizes(launch, flags)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(launches, launch) {
			launches = append(launches, launch)
		}
	}
	return launches, nil
}

// tiles lists the shapes of a kernel's first few local arrays of so many dimensions, in either order.
func tiles(kernel *syntax.Func, dims int) (shapes [][]int) {
	const most = 6
	syntax.Inspect(kernel.Body, func(n syntax.Node) bool {
		d, ok := n.(*syntax.Declarator)
		if !ok || d.Type == nil {
			return true
		}
		var shape []int
		t := d.Type
		for ; t.Kind == types.Array; t = t.Elem {
			shape = append(shape, t.Len)
		}
		if t.Space == types.Local && dims > 0 && len(shape) == dims && len(shapes) < most {
			shapes = append(shapes, slices.Clone(shape), shape)
			slices.Reverse(shape)
		}
		return true
	})
	return shapes
}

// dimensionsUsed is how many dimensions fn and its callees tell work-items apart in.
func dimensionsUsed(fn *syntax.Func, seen map[*syntax.Func]bool) int {
	seen[fn] = true
	dims := 0
	syntax.Inspect(fn.Body, func(n syntax.Node) bool {
		call, ok := n.(*syntax.Call)
		switch {
		case !ok:
		case call.Symbol != nil:
			if callee, ok := call.Symbol.Decl.(*syntax.Func); ok && !seen[callee] {
				dims = max(dims, dimensionsUsed(callee, seen))
			}
		case strings.HasPrefix(call.Name, "get_") && strings.HasSuffix(call.Name, "_id"):
			dims = max(dims, 1)
			if len(call.Args) == 1 {
				if v, ok := check.Const(call.Args[0]); ok && v[0].Bits < 3 {
					dims = max(dims, int(v[0].Bits)+1)
				}
			}
		}
		return true
	})
	return dims
}
