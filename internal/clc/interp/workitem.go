package interp

import (
	"strings"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A query is a work-item function.
type query struct {
	answer func(it *item, dimension int) int
	beyond int  // the answer for a dimension that does not exist
	groups bool // it shows the work-group size
}

var queries = map[string]query{
	"get_global_id":           {answer: (*item).globalID},
	"get_global_size":         {answer: func(it *item, d int) int { return it.launch.Global[d] }, beyond: 1},
	"get_global_offset":       {answer: func(it *item, d int) int { return it.launch.Offset[d] }},
	"get_work_dim":            {answer: func(it *item, _ int) int { return it.launch.Dims }},
	"get_global_linear_id":    {answer: func(it *item, _ int) int { return it.linearID() }},
	"get_local_id":            {answer: func(it *item, d int) int { return it.localID[d] }, groups: true},
	"get_local_size":          {answer: func(it *item, d int) int { return it.group.size[d] }, beyond: 1, groups: true},
	"get_enqueued_local_size": {answer: func(it *item, d int) int { return it.launch.Local[d] }, beyond: 1, groups: true},
	"get_local_linear_id":     {answer: func(it *item, _ int) int { return it.index }, groups: true},
	"get_group_id":            {answer: func(it *item, d int) int { return it.group.id[d] }, groups: true},
	"get_num_groups":          {answer: func(it *item, d int) int { return it.groups[d] }, beyond: 1, groups: true},

	"get_sub_group_size":          {answer: func(it *item, _ int) int { return len(it.subGroup.items) }},
	"get_max_sub_group_size":      {answer: func(it *item, _ int) int { return it.launch.SubGroups.Size }},
	"get_num_sub_groups":          {answer: func(it *item, _ int) int { return len(it.group.subGroups) }},
	"get_enqueued_num_sub_groups": {answer: func(it *item, _ int) int { return it.launch.SubGroups.countIn(it.launch.Local) }},
	"get_sub_group_id":            {answer: func(it *item, _ int) int { return it.subGroup.id }},
	"get_sub_group_local_id":      {answer: func(it *item, _ int) int { return it.subGroupID() }},
}

func (it *item) linearID() int {
	index := 0
	for d := 2; d >= 0; d-- {
		index = index*it.launch.Global[d] + it.globalID(d) - it.launch.Offset[d]
	}
	return index
}

func (c *compiler) workItem(e *syntax.Call, args operands) code {
	q, ok := queries[e.Name]
	if !ok {
		return c.unmodelled(e)
	}
	c.kernel.usesGroups = c.kernel.usesGroups || q.groups
	c.kernel.usesSubGroups = c.kernel.usesSubGroups || strings.Contains(e.Name, "sub_group")
	if len(args) > 0 && args[0].known != nil && args.number(nil, 0) < 3 {
		d := int(args.number(nil, 0))
		return code{scalar: func(it *item) types.Lane { return types.Lane{Bits: uint64(q.answer(it, d))} }}
	}
	return code{scalar: func(it *item) types.Lane {
		var d uint64
		if len(args) > 0 {
			d = args.number(it, 0)
		}
		if d > 2 {
			return types.Lane{Bits: uint64(q.beyond)}
		}
		return types.Lane{Bits: uint64(q.answer(it, int(d)))}
	}}
}
