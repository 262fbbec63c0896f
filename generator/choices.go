package generator

import (
	"math/bits"
	"math/rand/v2"
)

// choices is the only source of randomness. It hands out the given bytes
// first and pseudo-random numbers once they run out, so that every byte string
// makes a whole kernel.
type choices struct {
	data []byte
	rest rand.PCG
	// made records what below has returned, as the bytes that would make it do so again.
	made []byte
}

// The independent streams that one seed yields.
const (
	swarmStream = iota
	shapeStream
	launchStream
	valueStream
	mutationStream
	draftStream // and onwards, one for each attempt
)

func newChoices(seed, stream uint64, data []byte) *choices {
	c := &choices{data: data}
	// PCG's first outputs are alike for seeds that are alike.
	c.rest.Seed(scramble(seed), scramble(seed^scramble(stream+1)))
	return c
}

// scramble is the finaliser of SplitMix64.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// below returns a number in [0, n).
func (c *choices) below(n int) int {
	v := c.next(n)
	for shift := (bits.Len(uint(n-1)) + 7) &^ 7; shift > 0; shift -= 8 {
		c.made = append(c.made, byte(v>>(shift-8)))
	}
	return v
}

func (c *choices) next(n int) int {
	if len(c.data) == 0 {
		return int(c.rest.Uint64() % uint64(n))
	}
	v := 0
	for reach := 1; reach < n && len(c.data) > 0; reach <<= 8 {
		v, c.data = v<<8|int(c.data[0]), c.data[1:]
	}
	return v % n
}

// between returns a number in [lo, hi].
func (c *choices) between(lo, hi int) int { return lo + c.below(hi-lo+1) }

func (c *choices) percent(p int) bool { return c.below(100) < p }

// word returns 64 bits. They are never taken from the given bytes, which are
// better spent on the kernel's structure.
func (c *choices) word() uint64 { return c.rest.Uint64() }

func pick[T any](c *choices, from []T) T { return from[c.below(len(from))] }

func oneOf[T any](c *choices, from ...T) T { return pick(c, from) }

// shuffled returns the numbers below n in some order.
func (c *choices) shuffled(n int) []int {
	order := make([]int, n)
	for i := range order {
		j := c.below(i + 1)
		order[i], order[j] = order[j], i
	}
	return order
}

// A rule is one way to make an expression or a statement. It may decline, but
// only before it has added to the program.
type rule[F any] struct {
	weight  int
	feature feature
	apply   F
}

// A menu holds the rules of one case's swarm, with that case's own weights.
type menu[F any] struct {
	rules []rule[F]
	total int
}

func newMenu[F any](g *gen, rules []rule[F]) menu[F] {
	var m menu[F]
	for _, r := range rules {
		if g.on(r.feature) {
			r.weight *= oneOf(g.choices, 1, 2, 2, 2, 4)
			m.rules = append(m.rules, r)
			m.total += r.weight
		}
	}
	return m
}

// try offers rules to attempt until one applies, and reports whether one did.
func (m menu[F]) try(g *gen, attempt func(F) bool) bool {
	for range 8 {
		if r := m.draw(g.choices); attempt(r.apply) {
			g.used.add(r.feature)
			return true
		}
	}
	return false
}

func (m menu[F]) draw(c *choices) rule[F] {
	i := 0
	for n := c.below(m.total); n >= m.rules[i].weight; i++ {
		n -= m.rules[i].weight
	}
	return m.rules[i]
}

// weighted draws one of rules by the weights that they have.
func weighted[F any](c *choices, rules []rule[F]) rule[F] {
	m := menu[F]{rules: rules}
	for _, r := range rules {
		m.total += r.weight
	}
	return m.draw(c)
}
