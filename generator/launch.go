package generator

import (
	"fmt"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A grid is a launch with its totals.
type grid struct {
	corpus.Launch
	items, groupSize int
}

// Group sizes and numbers of groups. A work-item costs little and tries inputs
// of its own, but each adds to the header. Wide grids fill more than a GPU's warp.
var (
	narrowGrids = [][2]int{
		{1, 8}, {2, 4}, {3, 3}, {4, 2}, {4, 4}, {5, 2}, {6, 2}, {7, 2},
		{8, 1}, {8, 1}, {8, 2}, {8, 2}, {12, 1}, {16, 1}, {16, 1},
	}
	wideGrids = [][2]int{{32, 1}, {32, 2}, {40, 1}, {48, 1}, {64, 1}}
)

// shapeLaunch draws the launch and the build options: all that the members of a pack share.
func (g *gen) shapeLaunch() {
	c := newChoices(when(g.shape != 0, g.shape, g.seed), launchStream, nil)
	size := pick(c, when(g.uses(fLaunchWide), wideGrids, narrowGrids))
	if g.sweep > 0 {
		size = sweepList()[g.sweep-1].grid
	}
	group, groups := min(size[0], g.maxGroup), size[1]
	l := corpus.Launch{Dims: 1, Local: [3]int{group, 1, 1}, Global: [3]int{groups, 1, 1}}
	if g.uses(fLaunch3D) {
		l.Dims = 3
	} else if g.uses(fLaunch2D) {
		l.Dims = 2
	}
	for d := 1; d < l.Dims; d++ {
		for _, sizes := range []*[3]int{&l.Local, &l.Global} {
			if sizes[0]%2 == 0 && c.percent(70) {
				sizes[0], sizes[d] = sizes[0]/2, 2
			}
		}
	}
	for d := range l.Dims {
		l.Global[d] *= l.Local[d]
		if g.uses(fOffset) {
			l.Offset[d] = c.between(1, 9)
		}
	}
	g.grid = grid{l, group * groups, group}
	g.shapeOptions(c)
}

func (g *gen) shapeOptions(c *choices) {
	g.options = []string{fmt.Sprintf("-cl-std=CL%d.%d", g.version/100, g.version/10%10)}
	if g.version >= 200 {
		g.used.add(when(g.version == 200, fCL20, fCL30))
	}
	if g.uses(fOptions) {
		g.options = append(g.options, oneOf(c, "-w", "-cl-kernel-arg-info", when(g.version == 200, "-cl-uniform-work-group-size", "-w")))
	}
	if g.uses(fMathOptions) { // which must leave a kernel without floating point alone
		g.options = append(g.options, oneOf(c, "-cl-fast-relaxed-math", "-cl-mad-enable", "-cl-finite-math-only",
			"-cl-unsafe-math-optimizations", "-cl-no-signed-zeros", "-cl-denorms-are-zero", "-cl-single-precision-constant"))
	}
	if g.uses(fExactDivide) {
		g.options = append(g.options, "-cl-fp32-correctly-rounded-divide-sqrt")
	}
}

// lid is the work-item's place in its group, counted through all dimensions.
func (g *gen) lid() val {
	if g.fn.lid.e != nil {
		return g.fn.lid
	}
	id := g.linear("get_local_id", g.grid.Local)
	if g.hasFixedSubGroups() {
		id = g.placeBySubGroups()
	}
	g.fn.lid = g.declareID("lid", id, g.grid.groupSize)
	return g.fn.lid
}

// gid is the work-item's place in the launch. A group's are consecutive, in the order of lid.
func (g *gen) gid() val {
	if g.fn.gid.e != nil {
		return g.fn.gid
	}
	var id syntax.Expr = call("get_global_id", num(0))
	switch l := g.grid.Launch; {
	case l.Dims > 1 || g.hasFixedSubGroups():
		groups := [3]int{l.Global[0] / l.Local[0], l.Global[1] / l.Local[1], l.Global[2] / l.Local[2]}
		id = binary(types.Add, binary(types.Mul, g.linear("get_group_id", groups), num(g.grid.groupSize)), g.lid().e)
	case l.Offset[0] != 0:
		id = binary(types.Sub, id, call("get_global_offset", num(0)))
	}
	g.fn.gid = g.declareID("gid", id, g.grid.items)
	return g.fn.gid
}

func (g *gen) linear(query string, sizes [3]int) syntax.Expr {
	var id syntax.Expr = call(query, num(g.grid.Dims-1))
	for d := g.grid.Dims - 2; d >= 0; d-- {
		id = binary(types.Add, binary(types.Mul, id, num(sizes[d])), call(query, num(d)))
	}
	return id
}

func (g *gen) declareID(name string, id syntax.Expr, count int) val {
	t := types.Of(oneOf(g.choices, types.UInt, types.UInt, types.Int))
	decl := syntax.Declare(t, name, id)
	if g.percent(when(g.on(fDense), 80, 30)) { // with size_t, each subscript is the same address plus a constant
		// Arithmetic on an id never wraps, so its width does not matter until
		// it is used as a value, and workItem casts it then.
		decl.Spec.Name = "size_t"
	}
	g.fn.prologue = append(g.fn.prologue, decl)
	return val{syntax.Ident(name), t, span(0, float64(count-1))}
}

// idValue turns gid or lid into an operand like any other.
func idValue(id val) val { return val{syntax.CastTo(id.t, id.e), id.t, id.bounds} }

// groupSize spells the size of a group, as a constant or as a query.
func (g *gen) groupSize() syntax.Expr {
	if g.grid.Dims == 1 && g.percent(50) {
		return call("get_local_size", num(0))
	}
	return num(g.grid.groupSize)
}

var workItemQueries = []struct {
	name    string
	since   int
	uniform bool
	perDim  bool // otherwise it depends on all dimensions, which a pack changes
}{
	{"get_global_id", 110, false, true},
	{"get_local_id", 110, false, true},
	{"get_group_id", 110, true, true},
	{"get_global_size", 110, true, true},
	{"get_local_size", 110, true, true},
	{"get_num_groups", 110, true, true},
	{"get_global_offset", 110, true, true},
	{"get_work_dim", 110, true, false},
	{"get_enqueued_local_size", 200, true, true},
	{"get_global_linear_id", 200, false, false},
	{"get_local_linear_id", 200, false, false},
}

func (g *gen) workItem(*types.Type, int) (val, bool) {
	q := pick(g.choices, workItemQueries)
	if q.since > g.version || (g.uniform || g.hasFixedSubGroups()) && !q.uniform || g.shape != 0 && !q.perDim {
		return val{}, false
	}
	query := call(q.name)
	if q.perDim {
		query.Args = []syntax.Expr{num(g.below(when(g.shape != 0, 2, 3)))}
	}
	t := types.Of(oneOf(g.choices, types.UInt, types.Int))
	return val{syntax.CastTo(t, query), t, span(0, float64(g.grid.items+9))}, true
}
