package rewrite_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/clc/builtins"
	"github.com/clfuzz/clfuzz/internal/clc/rewrite"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

var (
	seeds  = flag.Uint64("seeds", 60, "how many generated kernels to rewrite")
	update = flag.Bool("update", false, "write the expected texts anew")
)

var target = corpus.DefaultTarget()

func sitesOf(c *corpus.Case, p *reference.Program, keys ...string) []*rewrite.Site {
	d := builtins.Dialect{Version: corpus.LanguageVersion(c.Options), AddressBits: target.AddressBits, Has: target.Has}
	return rewrite.Sites(p.File, d, keys...)
}

// rewritten makes the edits, and fails the test unless the result is defined
// and gives outputs that were allowed before.
func rewritten(t *testing.T, c *corpus.Case, before *reference.Ruling, sites []*rewrite.Site) string {
	t.Helper()
	texts, ok := rewrite.Apply(before.Program.File, sites)
	if !ok || len(texts) != 1 {
		t.Fatalf("%s cannot be applied to\n%s", sites[0].Key, c.Source)
	}
	changed := *c
	changed.Source = texts[before.Program.File.Sources.Files()[0]]
	after := reference.Judge(t.Context(), &changed, target, reference.Options{IgnoreWant: true})
	if after.Verdict != corpus.OK || before.Portable && !after.Portable && !strings.Contains(changed.Source, "inline))") {
		t.Fatalf("after %s: %s, portable %v: %s\n%s", sites[0].Key, after.Verdict, after.Portable, after.Message, changed.Source)
	}
	for i, outputs := range before.Outputs {
		for j, output := range outputs {
			if mismatches := output.Compare(after.Outputs[i][j].Data); len(mismatches) > 0 {
				t.Fatalf("after %s: %v\n%s", sites[0].Key, mismatches[0], changed.Source)
			}
		}
	}
	return changed.Source
}

func TestRewritesKeepGeneratedKernelsOutputs(t *testing.T) {
	for seed := range *seeds {
		g, err := generator.Generate(seed, generator.Options{})
		if err != nil {
			t.Fatal(err)
		}
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			before := reference.Judge(t.Context(), g.Case, target, reference.Options{})
			all := sitesOf(g.Case, before.Program)
			for rest := all; len(rest) > 0; {
				n := slices.IndexFunc(rest, func(s *rewrite.Site) bool { return s.Rule != rest[0].Rule })
				if n < 0 {
					n = len(rest)
				}
				rewritten(t, g.Case, before, rest[:n])
				rest = rest[n:]
			}
			rewritten(t, g.Case, before, all)
		})
	}
}

// Each file in testdata names keys on a line "// keys: a; b", and has its expected text beside it.
func TestTexts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.cl")
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			c, err := corpus.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			before := reference.Judge(t.Context(), c, target, reference.Options{})
			if before.Verdict != corpus.OK {
				t.Fatal(before.Message)
			}
			_, line, _ := strings.Cut(c.Source, "// keys: ")
			line, _, _ = strings.Cut(line, "\n")
			keys := strings.Split(line, "; ")
			sites := sitesOf(c, before.Program, keys...)
			for _, key := range keys {
				if !slices.ContainsFunc(sites, func(s *rewrite.Site) bool { return s.Key == key }) {
					t.Fatalf("no site for %q", key)
				}
			}
			_, got, _ := strings.Cut(rewritten(t, c, before, sites), line+"\n")
			golden := strings.TrimSuffix(path, ".cl") + ".want"
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, _ := os.ReadFile(golden); got != string(want) {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}
