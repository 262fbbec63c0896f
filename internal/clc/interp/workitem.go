package interp

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A query is a work-item function.
type query struct {
	answer func(*item) [3]int // by dimension, or in the first for a function without an argument
	beyond int                // the answer for a dimension that does not exist
	groups bool               // it shows the work-group size
}

var queries = map[string]query{
	"get_global_id":           {answer: (*item).globalID},
	"get_global_size":         {answer: func(it *item) [3]int { return it.launch.Global }, beyond: 1},
	"get_global_offset":       {answer: func(it *item) [3]int { return it.launch.Offset }},
	"get_work_dim":            {answer: func(it *item) [3]int { return [3]int{it.launch.Dims} }},
	"get_global_linear_id":    {answer: func(it *item) [3]int { return [3]int{it.linearID()} }},
	"get_local_id":            {answer: (*item).localID, groups: true},
	"get_local_size":          {answer: func(it *item) [3]int { return it.launch.Local }, beyond: 1, groups: true},
	"get_enqueued_local_size": {answer: func(it *item) [3]int { return it.launch.Local }, beyond: 1, groups: true},
	"get_local_linear_id":     {answer: func(it *item) [3]int { return [3]int{it.index} }, groups: true},
	"get_group_id":            {answer: func(it *item) [3]int { return it.group.id }, groups: true},
	"get_num_groups":          {answer: func(it *item) [3]int { return it.groups }, beyond: 1, groups: true},
}

func (it *item) linearID() int {
	id, index := it.globalID(), 0
	for d := 2; d >= 0; d-- {
		index = index*it.launch.Global[d] + id[d] - it.launch.Offset[d]
	}
	return index
}

func (c *compiler) workItem(e *syntax.Call, args operands) code {
	q, ok := queries[e.Name]
	if !ok {
		return c.unmodelled(e)
	}
	c.kernel.usesGroups = c.kernel.usesGroups || q.groups
	return code{scalar: func(it *item) types.Lane {
		var d uint64
		if len(args) > 0 {
			d = args.number(it, 0)
		}
		if d > 2 {
			return types.Lane{Bits: uint64(q.beyond)}
		}
		return types.Lane{Bits: uint64(q.answer(it)[d])}
	}}
}
