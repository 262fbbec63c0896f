package interp

import (
	"math"

	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// A step is one short statement. Long expressions and copies cost more, so that steps bound time.
const (
	bytesPerStep = 32
	// An expression weighs one for each lane of each of its nodes.
	weightPerStep = 16
	inexactWeight = 16 * weightPerStep // more, for each lane of an inexact built-in
	stepsPerLook  = 1 << 14
	// maxSteps keeps the stamps of the race detector within 32 bits.
	maxSteps = math.MaxInt32
)

// Sizes, in bytes.
const (
	maxObject      = 1 << 28 // so that offsets fit 32 bits
	maxRecord      = 1 << 24
	maxImages      = 1 << 26
	itemOverhead   = 16 << 10 // mostly the stack of a coroutine
	objectOverhead = 320
	bytesPerLeak   = 64
)

// maxDepth bounds the nesting of statements, expressions and calls together, and so Go's stack.
const maxDepth = 100_000

// descend enters a node that has the given number of levels.
func (c *compiler) descend(n syntax.Node, levels int) {
	c.deepest = max(c.deepest, c.depth+levels)
	if c.depth++; c.nesting+c.deepest > maxDepth {
		fail(Budget, n, "calls and expressions nest more than %d deep", maxDepth)
	}
}

func (c *compiler) ascend() { c.depth-- }

func (m *machine) allocate(bytes int) {
	if m.memory += bytes; m.memory > m.launch.MaxMemory {
		fail(Budget, nil, "the run needs more than the reference's %d MiB of memory", m.launch.MaxMemory>>20)
	}
}

func (m *machine) budget() int64 { return min(m.launch.MaxSteps, maxSteps) }

func (m *machine) spend(steps int) { m.spendAt(nil, steps) }

func (m *machine) spendAt(at syntax.Node, steps int) {
	if m.fuel -= steps; m.fuel < 0 {
		m.refuel(at)
	}
}

func (m *machine) refuel(at syntax.Node) {
	if err := m.ctx.Err(); err != nil {
		fail(Canceled, nil, "the reference was stopped: %v", err)
	}
	used := m.issued - int64(m.fuel)
	if used > m.budget() {
		fail(Budget, at, "the kernel was still running after %d steps; it may never end", m.budget())
	}
	m.fuel = int(min(stepsPerLook, m.budget()-used))
	m.issued = used + int64(m.fuel)
}
