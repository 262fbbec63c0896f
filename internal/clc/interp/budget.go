package interp

import (
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// A step is one short statement. Long expressions and copies cost more, so that steps bound time.
const (
	bytesPerStep = 32
	// An expression weighs one for each lane of each of its nodes.
	weightPerStep = 16
	inexactWeight = 16 * weightPerStep // more, for each lane of an inexact built-in
	stepsPerLook  = 1 << 14
	// maxItems bounds a launch of which only some groups run, and maxSampled those.
	maxItems, maxSampled = 1 << 48, 1 << 18
)

// Sizes, in bytes.
const (
	maxObject      = 1 << 30 // so that offsets fit 32 bits
	maxRecord      = 1 << 24
	maxImages      = 1 << 26
	itemOverhead   = 16 << 10 // mostly the stack of a coroutine
	objectOverhead = 320
	bytesPerLeak   = 64
)

// maxDepth bounds the nesting of statements, expressions and calls together, and so Go's stack.
const maxDepth = 100_000

// maxNodes bounds the statements and expressions of one kernel with all that it calls, and so the memory of their code.
const maxNodes = 1_000_000

// descend enters a node that has the given number of levels.
func (c *compiler) descend(n syntax.Node, levels int) {
	if c.nodes++; c.nodes > maxNodes {
		fail(Budget, n, "the kernel has more statements and expressions than the limit of %d", maxNodes)
	}
	c.deepest = max(c.deepest, c.depth+levels)
	if c.depth++; c.nesting+c.deepest > maxDepth {
		fail(Budget, n, "calls and expressions nest more than %d deep", maxDepth)
	}
}

func (c *compiler) ascend() { c.depth-- }

func (x *execution) allocate(bytes int) {
	if x.memory.Add(int64(bytes)) > int64(x.launch.MaxMemory) {
		panic(overLimit(MemoryLimit, nil, "the run needs more than the reference's %d MiB of memory", x.launch.MaxMemory>>20))
	}
}

func (m *machine) spend(steps int) { m.spendAt(nil, steps) }

func (m *machine) spendAt(at syntax.Node, steps int) {
	if m.fuel -= steps; m.fuel < 0 {
		m.refuel(at)
	}
}

// account adds the steps that m has taken to the execution's.
func (m *machine) account() {
	used := int64(m.issued - m.fuel)
	m.issued, m.waveSteps = m.fuel, m.waveSteps+used
	m.steps.Add(used)
}

// spent is the steps of the whole execution so far.
func (m *machine) spent() int64 {
	m.account()
	return m.steps.Load()
}

// refuel enforces the budget. Where a sample will do, a group that has started may take all of it.
func (m *machine) refuel(at syntax.Node) {
	if err := m.ctx.Err(); err != nil {
		fail(Canceled, nil, "the reference was stopped: %v", err)
	}
	if m.halted.Load() {
		panic(startAgain)
	}
	used, limit := m.spent(), m.launch.MaxSteps
	if m.launch.Sample {
		used = m.waveSteps
	}
	if used > limit {
		f := overLimit(StepLimit, at, "the kernel was still running after %d steps; it may never end", limit)
		if done := m.covered.Load(); m.waveSteps < limit/2 {
			f = overLimit(StepLimit, nil, "the launch needs more than %d steps, in which %d of its %d work-groups ran", limit, done, m.groupCount)
		}
		panic(f)
	}
	m.fuel = int(min(stepsPerLook, limit-used))
	m.issued = m.fuel
}
