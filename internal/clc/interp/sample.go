package interp

import (
	"math/rand/v2"
	"slices"
)

// sampleShare is the part of the budget that a sample of groups takes, as a divisor.
const sampleShare = 5

// An outputLayout has, for the first group and its neighbour in each dimension, the least offset that it wrote in each argument.
type outputLayout [4][]int

// neighbour returns the index of the group that follows the first in dimension d.
func (x *execution) neighbour(d int) int { return x.flatten(nextGroup([3]int{}, d, x.groups)) }

// nextGroup returns id moved on by one in dimension d, as far as the launch goes.
func nextGroup(id [3]int, d int, groups [3]int) [3]int {
	id[d] = min(id[d]+1, groups[d]-1)
	return id
}

func (x *execution) flatten(id [3]int) int { return (id[2]*x.groups[1]+id[1])*x.groups[0] + id[0] }

// note records where the group that m has just run wrote, if it is one of the four.
func (l *outputLayout) note(m *machine, group int) {
	for i, index := range []int{0, m.neighbour(0), m.neighbour(1), m.neighbour(2)} {
		if index != group || !m.launch.Sample {
			continue
		}
		for _, o := range m.args {
			offset := -1
			if o != nil {
				offset = o.leastWritten - 1
			}
			l[i] = append(l[i], offset)
		}
	}
}

// writer guesses which group writes a byte, taking the offsets to grow evenly with each id.
func (l *outputLayout) writer(x *execution, p Place) (group int, ok bool) {
	if p.Arg >= len(l[0]) || l[0][p.Arg] < 0 {
		return 0, false
	}
	base := l[0][p.Arg]
	var id [3]int
	for d := range id {
		if stride := l[1+d][p.Arg] - base; stride > 0 {
			id[d] = max(p.Offset-base, 0) / stride % x.groups[d]
		}
	}
	return x.flatten(id), true
}

// runSample runs about quota groups beyond the first ones, which are done: the
// neighbours of the very first, the corners, those in focus, and others at random.
func (m *machine) runSample(first int, layout *outputLayout, quota int) {
	chosen := map[int]bool{}
	var groups []int
	choose := func(group int) bool {
		fresh := group >= first && !chosen[group]
		if fresh {
			chosen[group], groups = true, append(groups, group)
		}
		return fresh
	}
	for d := range m.groups {
		if group := m.neighbour(d); choose(group) {
			m.runGroups(group)
			layout.note(m, group)
		}
	}
	groups = nil
	for _, p := range m.launch.Focus {
		if group, ok := layout.writer(m.execution, p); ok {
			choose(group)
		}
	}
	for _, corner := range slices.Backward([]int{0, 1, 2, 3, 4, 5, 6, 7}) {
		choose(m.flatten([3]int{(m.groups[0] - 1) * (corner & 1), (m.groups[1] - 1) * (corner >> 1 & 1), (m.groups[2] - 1) * (corner >> 2)}))
	}
	// Races between groups are mostly between neighbours, so the others come in pairs.
	random := rand.New(rand.NewPCG(1, 0))
	for i := 0; len(groups) < min(quota, maxSampled) && first+len(chosen) < m.groupCount; i++ {
		group := random.IntN(m.groupCount)
		choose(group)
		choose(m.flatten(nextGroup(unflatten(group, m.groups), i%3, m.groups)))
	}
	m.runQueue(listed(groups))
}
