package builtins

import (
	"math"
	"math/bits"
	"slices"

	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A Member is one work-item's part in a function of its work-group or sub-group.
type Member struct {
	ID     int // within the work-group or sub-group
	Args   []types.Value
	Result types.Value
}

// A Team is the work-items that make one such call together, in the order of their ids.
type Team struct {
	Members []Member
	// Size is the work-group's size, or in its first dimension the largest sub-group's.
	Size [3]int
}

// A Collective computes every member's result. Bits that the specification leaves open are undefined.
type Collective func(t Team) Fault

// Collective returns the computation of a WorkGroup or SubGroup function.
func (o *Overload) Collective(env Env) Collective { return o.definition.collective(o, env) }

func (m Member) number(arg int) int { return int(int64(m.Args[arg][0].Bits)) }

// truth is the result of a function that promises only something other than zero.
func truth(holds bool) types.Lane {
	if holds {
		return types.Lane{Bits: 1, Undef: ^uint64(1)}
	}
	return types.Lane{}
}

// decide gives all members the truth of a test of their first arguments.
func (t Team) decide(holds bool) Fault {
	for _, m := range t.Members {
		if m.Result[0] = truth(holds); t.doubtful() {
			m.Result[0] = types.Lane{Undef: allBits}
		}
	}
	return NoFault
}

// doubtful reports whether some member's first argument may be zero or not.
func (t Team) doubtful() bool {
	return slices.ContainsFunc(t.Members, func(m Member) bool {
		set, _ := isNonZero(m.Args[0][0])
		return set.Undef != 0
	})
}

func plainly(c Collective) func(*Overload, Env) Collective {
	return func(*Overload, Env) Collective { return c }
}

func isSet(m Member) bool { return m.Args[0][0].Bits != 0 }

func anySet(t Team) Fault { return t.decide(slices.ContainsFunc(t.Members, isSet)) }

func allSet(t Team) Fault {
	return t.decide(!slices.ContainsFunc(t.Members, func(m Member) bool { return !isSet(m) }))
}

func allEqual(o *Overload, env Env) Collective {
	equals := Binary(types.Eq, o.Params[0], env)
	return func(t Team) Fault {
		all, undefined := true, false
		for _, m := range t.Members {
			same, fault := equals(t.Members[0].Args[0][0], m.Args[0][0])
			all, undefined = all && same.Bits != 0, undefined || same.Undef != 0 || fault != NoFault
		}
		for _, m := range t.Members {
			if m.Result[0] = truth(all); undefined {
				m.Result[0] = types.Lane{Undef: allBits}
			}
		}
		return NoFault
	}
}

func elect(t Team) Fault {
	for i, m := range t.Members {
		m.Result[0] = truth(i == 0)
	}
	return NoFault
}

// A source says from which member, and which of its arguments, m takes its result.
type source func(t Team, m Member) (id, arg int, fault Fault)

func (from source) collective(o *Overload, _ Env) Collective {
	undefined := widthOf(o.Result.LaneKind()).undefined()
	return func(t Team) Fault {
		for _, m := range t.Members {
			id, arg, fault := from(t, m)
			if fault != NoFault {
				return fault
			}
			if i, active := slices.BinarySearchFunc(t.Members, id, func(m Member, id int) int { return m.ID - id }); active {
				copy(m.Result, t.Members[i].Args[arg])
				continue
			}
			for i := range m.Result {
				m.Result[i] = undefined
			}
		}
		return NoFault
	}
}

// broadcast takes a local id of up to three dimensions, which must be some member's.
func broadcast(t Team, m Member) (id, _ int, _ Fault) {
	for d := len(m.Args) - 2; d >= 0; d-- {
		if uint(m.number(1+d)) >= uint(t.Size[d]) {
			return 0, 0, Domain
		}
		id = id*t.Size[d] + m.number(1+d)
	}
	return id, 0, faultIf(id >= len(t.Members), Domain)
}

// isCluster reports whether a sub-group can be cut into clusters of n.
func (t Team) isCluster(n int) bool { return bits.OnesCount(uint(n)) == 1 && n <= t.Size[0] }

func rotated(t Team, m Member) (id, _ int, _ Fault) {
	n := t.Size[0]
	if len(m.Args) == 3 {
		if n = m.number(2); !t.isCluster(n) {
			return 0, 0, Domain
		}
	}
	// Devices disagree on the remainder of a negative sum.
	sum := m.ID%n + m.number(1)
	if sum < 0 && !t.isCluster(n) {
		return -1, 0, NoFault
	}
	return m.ID - m.ID%n + (sum%n+n)%n, 0, NoFault
}

// acrossTwo reads element i of the first arguments of all members, followed by their second.
func (t Team) acrossTwo(i int) (id, arg int, _ Fault) {
	if i < 0 || i >= 2*t.Size[0] {
		return -1, 0, NoFault
	}
	return i % t.Size[0], i / t.Size[0], NoFault
}

// A reach says whose values go into the result of member m: those with ids from first up to end.
type reach func(m Member) (first, end int)

var reaches = map[string]reach{
	"reduce":         func(Member) (int, int) { return 0, math.MaxInt },
	"scan_inclusive": func(m Member) (int, int) { return 0, m.ID + 1 },
	"scan_exclusive": func(m Member) (int, int) { return 0, m.ID },
	"clustered_reduce": func(m Member) (int, int) {
		first := m.ID - m.ID%m.number(1)
		return first, first + m.number(1)
	},
}

// combining makes a reduction or a scan with the operator that how names.
func (r reach) combining(how string) func(*Overload, Env) Collective {
	return func(o *Overload, env Env) Collective {
		combine := combinerOf(how, o.Result.Kind, env)
		return func(t Team) (fault Fault) {
			if m := t.Members[0]; len(m.Args) == 2 && !t.isCluster(m.number(1)) {
				return Domain
			}
			values := make(types.Value, len(t.Members))
			for i, m := range t.Members {
				values[i] = m.Args[0][0]
			}
			var result types.Lane
			from, to := 0, -1
			for _, m := range t.Members {
				first, end := r(m)
				if i, j := t.position(first), t.position(end); i != from || j != to {
					from, to = i, j
					if result, fault = combine(values[i:j]); fault != NoFault {
						return fault
					}
				}
				m.Result[0] = result
			}
			return NoFault
		}
	}
}

// position counts the members whose ids are below id.
func (t Team) position(id int) int {
	i, _ := slices.BinarySearchFunc(t.Members, id, func(m Member, id int) int { return m.ID - id })
	return i
}

// A ballot has a bit for each of up to 128 work-items.
type ballot [4]uint32

// ballotOf has the bits from first up to end.
func ballotOf(first, end int) (b ballot) {
	for i := first; i < min(end, 32*len(b)); i++ {
		b[i/32] |= 1 << (i % 32)
	}
	return b
}

func (b ballot) store(dst types.Value) {
	for i, word := range b {
		dst[i] = types.Lane{Bits: uint64(word)}
	}
}

func castBallot(t Team) Fault {
	var b ballot
	for _, m := range t.Members {
		if isSet(m) {
			b[m.ID/32%len(b)] |= 1 << (m.ID % 32)
		}
	}
	for _, m := range t.Members {
		b.store(m.Result)
	}
	return faultIf(t.doubtful(), Inexact)
}

// idsIn lists the bits below end that are set in the ballot that m was given.
func (m Member) idsIn(end int) (ids []int) {
	for i := range min(end, 32*len(ballot{})) {
		if m.Args[0][i/32].Bits>>(i%32)&1 != 0 {
			ids = append(ids, i)
		}
	}
	return ids
}

// readingBallot makes a function of a ballot, the member's id and the largest sub-group's size.
func readingBallot(f func(m Member, size int) types.Lane) func(*Overload, Env) Collective {
	return plainly(func(t Team) Fault {
		for _, m := range t.Members {
			if slices.ContainsFunc(m.Args[0], func(l types.Lane) bool { return l.Undef != 0 }) {
				return Inexact
			}
			m.Result[0] = f(m, t.Size[0])
		}
		return NoFault
	})
}
