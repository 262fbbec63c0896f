package workaround

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/cause"
	"github.com/clfuzz/clfuzz/internal/clc/rewrite"
)

// structural are the rules that reshape code at large. Their cures point to a construct, but may be curing what it is part of.
var structural = []string{"split", "compute", "nounroll", "select", "branch", "inline"}

// Blame follows a wrong value back through its reduced kernel. It returns a cure that names the construct at fault
// better than the given one does, or "", and the setting that tells one fault in that construct from another, or "".
// It runs nothing, so a store can ask it of the bugs that it has.
func Blame(c *corpus.Case, cure string, wrong corpus.Mismatch) (blamed, setting string) {
	t := corpus.DefaultTarget() // a store does not keep the device's
	k := load(c, t)
	if k.file == nil || wrong.Test >= len(c.Tests) {
		return "", ""
	}
	flow := rewrite.FlowTo(k.file, t.AddressBits, c.Tests[wrong.Test].Kernel, wrong.Arg)
	first, _, _ := strings.Cut(cure, keyJoint)
	rule, what, _ := strings.Cut(first, " ")
	if folded := flow.Folding(); folded != "" {
		return "uses " + folded, ""
	}
	if rule == "uses" || slices.Contains(structural, rule) {
		if better := flow.Blame(what, rule != "uses"); better != what {
			rule, what, blamed = "uses", better, "uses "+better
		}
	}
	// A cure that rewrites an operation has shown that operation to be wrong, whatever its lanes.
	if setting = flow.Setting(what); setting != rewrite.ControlFlow && (rule != "uses" || cause.Of(cmp.Or(blamed, cure)).IsJoined()) {
		setting = ""
	}
	return blamed, setting
}
