package report

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/russross/blackfriday/v2"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/triage"
)

var update = flag.Bool("update", false, "rewrite the expected reports")

func load(t *testing.T, name string) *corpus.Case {
	t.Helper()
	c, err := corpus.Load("../../../testdata/cases/" + name + ".cl")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestMarkdown(t *testing.T) {
	wrong := load(t, "abs-min-compare")
	got := append([]byte{2}, wrong.Tests[0].Want[0].Data[1:]...)
	for name, b := range map[string]Report{
		"wrong-code": {BugID: "3f2a91c0", Finding: finding.Finding{
			Identity: triage.Identity{Title: "Wrong result: expand abs signed", Signature: "wrong-code: expand abs signed"},
			Device:   drivers.Info{ID: "pocl-3.1", Kind: drivers.Runtime, Vendor: "PoCL", Platform: "Portable Computing Language", Name: "pthread-haswell", Version: "3.1"},
			Case:     wrong, Reduced: true, Reference: corpus.OK, OptDisable: corpus.OK, Rate: finding.Rate{Repeats: 3, Attempts: 3},
			Evidence:   triage.Evidence{Kind: corpus.WrongCode, Outcome: drivers.Outcome{Status: drivers.Ran, Buffers: [][][]byte{{got}}}},
			Elsewhere:  []finding.Retest{{Device: drivers.Info{ID: "oclgrind-21.10", Version: "21.10"}, Result: finding.Passes}},
			Workaround: finding.Workaround{Searched: true, Checked: true, Summary: "Write abs out.", Diff: "-  uint a = abs(x);\n+  uint a = x < 0 ? -(uint)x : x;\n"},
		}},
		"crash": {Finding: finding.Finding{
			Identity: triage.Identity{Title: "Cannot select: i32 = fp_to_sint", Pass: "NVPTX DAG->DAG Pattern Instruction Selection"},
			Device:   drivers.Info{ID: "clang-15-nvptx", Kind: drivers.Offline, Command: []string{"my clang", "-S", "{options}", "{}"}, Env: []string{"A=b c"}},
			Case:     load(t, "array-in-vector-literal"), Reduced: true, Reference: corpus.Invalid, ReferenceMessage: "k.cl:4:19: an array is no scalar\n  more",
			Evidence: triage.Evidence{Kind: corpus.Crash, Outcome: drivers.Outcome{
				Status: drivers.Died, Phase: drivers.PhaseBuild, Signal: "SIGABRT", Log: "LLVM ERROR: Cannot select\n",
				Backtrace: []drivers.Frame{{Module: "libc.so.6", Offset: 0x2647f, Symbol: "abort"}, {Module: "libLLVM-15.so.1", Offset: 0xe8bb49}},
			}},
			Workaround: finding.Workaround{Searched: true},
		}},
		"imported": {Finding: finding.Finding{
			Identity: triage.Identity{Title: "Cannot select: bswap", Advice: "Look for shifts."}, Device: drivers.Info{Family: "nvidia"},
			Evidence: triage.Evidence{Kind: corpus.Crash, Outcome: drivers.Outcome{Log: "a log"}},
		}},
	} {
		path, text := "testdata/"+name+".md", b.Markdown()
		if *update {
			if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(path)
		if diff := udiff.Unified(path, "got", string(want), text); diff != "" {
			t.Error(diff)
		}
	}
}

const hostile = "<script>x</script> **b** _i_ [l](http://x) ![i](y) | `c` \x1b]0;t\a\u202e\n```\n# h\n~~~\n<img src=x>"

func TestForeignTextStaysText(t *testing.T) {
	c := &corpus.Case{Source: hostile, Options: []string{hostile}, Tests: []corpus.Test{{Kernel: hostile}}}
	device := drivers.Info{ID: hostile, Name: hostile, Platform: hostile, Version: hostile, Env: []string{hostile}}
	outcome := drivers.Outcome{Log: hostile, Signal: hostile, Backtrace: []drivers.Frame{{Module: hostile, Symbol: hostile}}}
	b := Report{BugID: hostile, Finding: finding.Finding{
		Identity: triage.Identity{Title: hostile, Signature: hostile, Advice: hostile, Pass: hostile}, Case: c,
		Device: device, Evidence: triage.Evidence{Kind: corpus.Crash, Outcome: outcome},
		Reference: corpus.Undefined, ReferenceMessage: hostile, Elsewhere: []finding.Retest{{Device: device, Verdict: hostile}},
		Mismatches: []corpus.Mismatch{{Want: hostile}}, Workaround: finding.Workaround{Summary: hostile, Diff: hostile, Checked: true},
	}}
	text := b.Markdown()
	if strings.ContainsAny(text, "\x1b\a\u202e") {
		t.Errorf("control characters in\n%q", text)
	}
	html := string(blackfriday.Run([]byte(text)))
	for _, tag := range []string{"<script", "<img", "<strong", "<em>", "<a ", "<h1>h"} {
		if strings.Contains(html, tag) {
			t.Errorf("%s in\n%s", tag, html)
		}
	}
}

func TestAMisprintShowsWhatWasExpectedAndPrinted(t *testing.T) {
	b := Report{Finding: finding.Finding{
		Misprint: `printf should have printed "-1"`, Evidence: triage.Evidence{Kind: corpus.WrongCode, Outcome: drivers.Outcome{Log: "255\n"}},
	}}
	if text := b.Markdown(); !strings.Contains(text, `should have printed "-1"`) || !strings.Contains(text, "```text\n255") {
		t.Error(text)
	}
}

func TestARuntimesVariantIsInTheSteps(t *testing.T) {
	var b Report
	b.Case = &corpus.Case{Source: "kernel void k(global int *o) { o[0] = 1; }\n", Variant: "old symbols"}
	b.Device = drivers.Info{ID: "rt", Kind: drivers.Runtime, Axes: []drivers.Axis{
		{Choices: []drivers.Choice{{Name: "new"}, {Name: "old", Env: []string{"ISA=old"}}}},
		{Choices: []drivers.Choice{{Name: "plain"}, {Name: "symbols", Flags: []string{"-g"}}}},
	}}
	for _, want := range []string{"ISA=old ./repro", `"-cl-std=CL1.2 -g"`} {
		if text := b.Markdown(); !strings.Contains(text, want) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
}
