package workaround

import (
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/rewrite"
)

// structural are the rules that reshape code at large. Their cures point to a construct, but may be curing what it is part of.
var structural = []string{"split", "compute", "nounroll", "select", "branch", "inline"}

// Blame follows a wrong value back through its reduced kernel, and returns a cure that names the construct at
// fault better than the given one does, or "". It runs nothing, so a store can ask it of the bugs that it has.
func Blame(c *corpus.Case, cure string, wrong corpus.Mismatch) string {
	first, _, _ := strings.Cut(cure, keyJoint)
	rule, what, _ := strings.Cut(first, " ")
	if rule != "uses" && !slices.Contains(structural, rule) || wrong.Test >= len(c.Tests) {
		return ""
	}
	t := corpus.DefaultTarget() // a store does not keep the device's
	k := load(c, t)
	if k.file == nil {
		return ""
	}
	flow := rewrite.FlowTo(k.file, t.AddressBits, c.Tests[wrong.Test].Kernel, wrong.Arg)
	if blamed := flow.Blame(what, rule != "uses"); blamed != what {
		return "uses " + blamed
	}
	return ""
}
