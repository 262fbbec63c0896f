package interp

import (
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// A device may compute halves as floats, and round only when one is assigned or passed.

// markExcess notes that the value of e, if it is a half, may reach its user without being rounded.
func (c *compiler) markExcess(e syntax.Expr) {
	if _, cast := e.(*syntax.Cast); cast || e.Info().Type.LaneKind() != types.Half {
		return
	}
	c.excess[e] = true
	for _, x := range handedOn(e) {
		c.markExcess(x)
	}
}

// envOf returns the rules of the operation e.
func (c *compiler) envOf(e syntax.Expr) builtins.Env {
	env := c.Env
	env.ExcessHalf = c.excess[e]
	return env
}
