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
	for name, b := range map[string]Bug{
		"wrong-code": {
			ID: "3f2a91c0", Title: "Wrong result: expand abs signed", Kind: corpus.WrongCode, Signature: "wrong-code: expand abs signed",
			Device: drivers.Info{ID: "pocl-3.1", Kind: drivers.Runtime, Vendor: "PoCL", Platform: "Portable Computing Language", Name: "pthread-haswell", Version: "3.1"},
			Case:   wrong, Outcome: drivers.Outcome{Status: drivers.Ran, Buffers: [][][]byte{{got}}},
			Reference: corpus.OK, OptDisable: corpus.OK, Tries: 3, Failures: 3, Others: []Other{{"oclgrind-21.10", "21.10", corpus.OK}},
			Workaround: Workaround{Searched: true, Checked: true, Summary: "Write abs out.", Diff: "-  uint a = abs(x);\n+  uint a = x < 0 ? -(uint)x : x;\n"},
		},
		"crash": {
			Title: "Cannot select: i32 = fp_to_sint", Kind: corpus.Crash, Pass: "NVPTX DAG->DAG Pattern Instruction Selection",
			Device: drivers.Info{ID: "clang-15-nvptx", Kind: drivers.Offline, Command: []string{"my clang", "-S", "{options}", "{}"}, Env: []string{"A=b c"}},
			Case:   load(t, "array-in-vector-literal"), Reference: corpus.Invalid, ReferenceMessage: "k.cl:4:19: an array is no scalar\n  more",
			Outcome: drivers.Outcome{
				Status: drivers.Died, Phase: drivers.PhaseBuild, Signal: "SIGABRT", Log: "LLVM ERROR: Cannot select\n",
				Backtrace: []drivers.Frame{{Module: "libc.so.6", Offset: 0x2647f, Symbol: "abort"}, {Module: "libLLVM-15.so.1", Offset: 0xe8bb49}},
			},
			Workaround: Workaround{Searched: true},
		},
		"imported": {Title: "Cannot select: bswap", Kind: corpus.Crash, Device: drivers.Info{Family: "nvidia"}, Outcome: drivers.Outcome{Log: "a log"}, Advice: "Look for shifts."},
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
	b := Bug{
		ID: hostile, Title: hostile, Kind: corpus.Crash, Signature: hostile, Advice: hostile, Pass: hostile, Case: c,
		Device:    drivers.Info{ID: hostile, Name: hostile, Platform: hostile, Version: hostile, Env: []string{hostile}},
		Outcome:   drivers.Outcome{Log: hostile, Signal: hostile, Backtrace: []drivers.Frame{{Module: hostile, Symbol: hostile}}},
		Reference: corpus.Undefined, ReferenceMessage: hostile, Others: []Other{{hostile, hostile, hostile}},
		Mismatches: []corpus.Mismatch{{Want: hostile}}, Workaround: Workaround{Summary: hostile, Diff: hostile, Checked: true},
	}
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
