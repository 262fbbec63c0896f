package builtins

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

const (
	anySubGroups  = "cl_khr_subgroups|cl_intel_subgroups|__opencl_c_subgroups"
	extendedTypes = "cl_khr_subgroup_extended_types"
)

var (
	kinds8      = []types.Kind{types.Char, types.UChar}
	kinds16     = []types.Kind{types.Short, types.UShort}
	narrowKinds = slices.Concat(kinds8, kinds16)
	onlyVectors = allLaneCounts[1:]
)

// subGroupDefinitions are the functions of Khronos's and Intel's extensions for sub-groups.
func subGroupDefinitions() []definition {
	var list []definition
	for _, d := range slices.Concat(basicSubGroupDefinitions(), voteDefinitions(), ballotDefinitions(), exchangeDefinitions(), arithmeticDefinitions()) {
		// Khronos defines them from OpenCL C 2.0 on, and most compilers have them before.
		early := d
		early.until, early.clang = 120, true
		list = append(list, d.from(200), early)
	}
	for _, d := range intelDefinitions() {
		d.clang = true
		list = append(list, d)
	}
	return list
}

func subGroupFunction(name, signatures string, collective func(*Overload, Env) Collective) definition {
	return definition{names: name, signatures: signatures, lanes: onlyScalars, class: SubGroup, collective: collective}
}

func (d definition) inLanes(lanes ...int) definition { d.lanes = lanes; return d }
func (d definition) calledBy(who Callers) definition { d.callers = who; return d }
func (d definition) sameFrom(arg int) definition     { d.same = ^uint8(0) << arg; return d }

// uniformCombiners are the reductions and scans that every work-item must call.
func uniformCombiners(prefix string, kinds []types.Kind, needs string) (list []definition) {
	for _, op := range []string{"reduce", "scan_inclusive", "scan_exclusive"} {
		for _, how := range []string{"add", "min", "max"} {
			d := subGroupFunction(prefix+op+"_"+how, "T(T)", reaches[op].combining(how)).of(kinds).needing(needs)
			d.op = op
			list = append(list, d)
		}
	}
	return list
}

func basicSubGroupDefinitions() []definition {
	spread := subGroupFunction("sub_group_broadcast", "T(T,uint)", source(broadcast).collective).sameFrom(1)
	return slices.Concat([]definition{
		{
			names:      "get_sub_group_size get_max_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups get_sub_group_id get_sub_group_local_id",
			signatures: "uint()", class: WorkItem, needs: anySubGroups,
		},
		{names: "sub_group_barrier", signatures: "void(uint);void(uint,int)", class: SubGroupBarrier, needs: anySubGroups},
		subGroupFunction("sub_group_all", "int(int)", plainly(allSet)).needing(anySubGroups),
		subGroupFunction("sub_group_any", "int(int)", plainly(anySet)).needing(anySubGroups),
		spread.of(collectiveKinds).needing(anySubGroups),
		spread.of(narrowKinds).needing(extendedTypes),
		spread.of(numberKinds).inLanes(onlyVectors...).needing(extendedTypes),
	}, uniformCombiners("sub_group_", collectiveKinds, anySubGroups), uniformCombiners("sub_group_", narrowKinds, extendedTypes))
}

// nonUniform returns what makes the functions of one extension that not every work-item need call.
func nonUniform(extension string) func(name, signatures string, collective func(*Overload, Env) Collective) definition {
	return func(name, signatures string, collective func(*Overload, Env) Collective) definition {
		return subGroupFunction(name, signatures, collective).calledBy(Active).needing(extension)
	}
}

func voteDefinitions() []definition {
	define := nonUniform("cl_khr_subgroup_non_uniform_vote")
	return []definition{
		define("sub_group_elect", "int()", plainly(elect)),
		define("sub_group_non_uniform_all", "int(int)", plainly(allSet)),
		define("sub_group_non_uniform_any", "int(int)", plainly(anySet)),
		define("sub_group_non_uniform_all_equal", "int(T)", allEqual).of(numberKinds),
	}
}

func byIndex(_ Team, m Member) (int, int, Fault) { return m.number(1), 0, NoFault }
func byXor(_ Team, m Member) (int, int, Fault)   { return m.ID ^ m.number(1), 0, NoFault }

func ballotDefinitions() []definition {
	define := nonUniform("cl_khr_subgroup_ballot")
	unspecified := widthOf(types.UInt).undefined()
	count := func(ids []int) types.Lane { return types.Lane{Bits: uint64(len(ids))} }
	find := func(pick func([]int) int) func(Member, int) types.Lane {
		return func(m Member, size int) types.Lane {
			if ids := m.idsIn(size); ids != nil {
				return types.Lane{Bits: uint64(pick(ids))}
			}
			return unspecified
		}
	}
	reader := func(name, signature string, f func(Member, int) types.Lane) definition {
		return define("sub_group_ballot_"+name, signature, readingBallot(f)).calledBy(Each)
	}
	mask := func(name string, bounds func(id, size int) (first, end int)) definition {
		return define("get_sub_group_"+name+"_mask", "uint4()", plainly(func(t Team) Fault {
			ballotOf(bounds(t.Members[0].ID, t.Size[0])).store(t.Members[0].Result)
			return NoFault
		})).calledBy(Each)
	}
	return []definition{
		define("sub_group_non_uniform_broadcast", "T(T,uint)", source(byIndex).collective).of(numberKinds).inLanes(allLaneCounts...).sameFrom(1),
		define("sub_group_broadcast_first", "T(T)", source(func(t Team, _ Member) (int, int, Fault) { return t.Members[0].ID, 0, NoFault }).collective).of(numberKinds),
		define("sub_group_ballot", "uint4(int)", plainly(castBallot)),
		define("sub_group_inverse_ballot", "int(uint4)", readingBallot(func(m Member, size int) types.Lane { return truth(slices.Contains(m.idsIn(size), m.ID)) })).sameFrom(0),
		reader("bit_extract", "int(uint4,uint)", func(m Member, size int) types.Lane {
			if m.number(1) >= size {
				return types.Lane{Undef: allBits}
			}
			return truth(slices.Contains(m.idsIn(size), m.number(1)))
		}),
		reader("bit_count", "uint(uint4)", func(m Member, size int) types.Lane { return count(m.idsIn(size)) }),
		reader("inclusive_scan", "uint(uint4)", func(m Member, _ int) types.Lane { return count(m.idsIn(m.ID + 1)) }),
		reader("exclusive_scan", "uint(uint4)", func(m Member, _ int) types.Lane { return count(m.idsIn(m.ID)) }),
		reader("find_lsb", "uint(uint4)", find(slices.Min[[]int])),
		reader("find_msb", "uint(uint4)", find(slices.Max[[]int])),
		mask("eq", func(id, _ int) (int, int) { return id, id + 1 }),
		mask("ge", func(id, size int) (int, int) { return id, size }),
		mask("gt", func(id, size int) (int, int) { return id + 1, size }),
		mask("le", func(id, _ int) (int, int) { return 0, id + 1 }),
		mask("lt", func(id, _ int) (int, int) { return 0, id }),
	}
}

func exchangeDefinitions() []definition {
	define := func(extension, name, signature string, from source) definition {
		return nonUniform("cl_khr_subgroup_"+extension)("sub_group_"+name, signature, from.collective).of(numberKinds)
	}
	return []definition{
		define("shuffle", "shuffle", "T(T,uint)", byIndex),
		define("shuffle", "shuffle_xor", "T(T,uint)", byXor),
		define("shuffle_relative", "shuffle_up", "T(T,uint)", func(_ Team, m Member) (int, int, Fault) { return m.ID - m.number(1), 0, NoFault }),
		define("shuffle_relative", "shuffle_down", "T(T,uint)", func(_ Team, m Member) (int, int, Fault) { return m.ID + m.number(1), 0, NoFault }),
		define("rotate", "rotate", "T(T,int)", rotated).sameFrom(1),
		define("rotate", "clustered_rotate", "T(T,int,uint)", rotated).sameFrom(1),
	}
}

func arithmeticDefinitions() (list []definition) {
	for _, set := range []struct {
		operators string
		kinds     []types.Kind
	}{{"add mul min max", numberKinds}, {"and or xor", integerKinds}, {"logical_and logical_or logical_xor", kinds32[:1]}} {
		for how := range strings.FieldsSeq(set.operators) {
			for _, op := range []string{"reduce", "scan_inclusive", "scan_exclusive"} {
				define := nonUniform("cl_khr_subgroup_non_uniform_arithmetic")
				list = append(list, define("sub_group_non_uniform_"+op+"_"+how, "T(T)", reaches[op].combining(how)).of(set.kinds))
			}
			define := nonUniform("cl_khr_subgroup_clustered_reduce")
			list = append(list, define("sub_group_clustered_reduce_"+how, "T(T,uint)", reaches["clustered_reduce"].combining(how)).of(set.kinds).sameFrom(1))
		}
	}
	return list
}

func intelDefinitions() []definition {
	const base = "cl_intel_subgroups"
	list := slices.Concat(
		intelShuffles(base, []types.Kind{types.Int, types.UInt, types.Float}, allLaneCounts),
		intelShuffles(base, []types.Kind{types.Long, types.ULong, types.Double, types.Half}, onlyScalars),
		blockDefinitions("", "uint", base), blockDefinitions("_ui", "uint", base+"_short|"+base+"_char|"+base+"_long"),
		blockDefinitions("_us", "ushort", base+"_short"), blockDefinitions("_uc", "uchar", base+"_char"), blockDefinitions("_ul", "ulong", base+"_long"))
	for _, set := range []struct {
		needs string
		kinds []types.Kind
	}{{base + "_char", kinds8}, {base + "_short", kinds16}} {
		spread := subGroupFunction("intel_sub_group_broadcast", "T(T,uint)", source(broadcast).collective).sameFrom(1)
		list = append(list, spread.of(set.kinds).inLanes(1, 2, 3, 4, 8).needing(set.needs))
		list = slices.Concat(list, intelShuffles(set.needs, set.kinds, allLaneCounts), uniformCombiners("intel_sub_group_", set.kinds, set.needs))
	}
	return list
}

func intelShuffles(needs string, kinds []types.Kind, lanes []int) []definition {
	define := func(name, signature string, from source) definition {
		return nonUniform(needs)("intel_sub_group_"+name, signature, from.collective).of(kinds).inLanes(lanes...)
	}
	return []definition{
		define("shuffle", "T(T,uint)", byIndex),
		define("shuffle_xor", "T(T,uint)", byXor),
		define("shuffle_down", "T(T,T,uint)", func(t Team, m Member) (int, int, Fault) { return t.acrossTwo(m.ID + m.number(2)) }),
		define("shuffle_up", "T(T,T,uint)", func(t Team, m Member) (int, int, Fault) { return t.acrossTwo(t.Size[0] + m.ID - m.number(2)) }),
	}
}

// blockDefinitions are Intel's reads and writes of one element type, in buffers, local memory and images.
func blockDefinitions(suffix, element, needs string) (list []definition) {
	for _, lanes := range []int{1, 2, 4, 8, 16} {
		if lanes == 16 && element != "uchar" {
			continue
		}
		for _, form := range []struct{ read, write, needs string }{
			{"global*const " + element, "global*" + element, ""},
			{"local*const " + element, "local*" + element, " cl_intel_subgroup_local_block_io"},
			{"rb:image2d_t,int2", "wb:image2d_t,int2", " " + imageFeature},
		} {
			name, data := suffix+laneSuffix(lanes), element+laneSuffix(lanes)
			d := definition{needs: needs + form.needs}
			list = append(list,
				d.called("intel_sub_group_block_read"+name, fmt.Sprintf("%s(%s)", data, form.read), SubGroupBlock),
				d.called("intel_sub_group_block_write"+name, fmt.Sprintf("void(%s,%s)", form.write, data), SubGroupBlock))
		}
	}
	return list
}
