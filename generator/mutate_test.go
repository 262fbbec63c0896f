package generator

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

func parseCase(t *testing.T, body string) *corpus.Case {
	t.Helper()
	c, err := corpus.Parse("k.cl", []byte(`/*!
[config]
kernel_name: k
[test]
arg_in: 0 buffer int[2] 3 4
!*/
`+body))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestMutantsAreNewAndDefined(t *testing.T) {
	devicetest.Slow(t)
	var cases []*corpus.Case
	paths, _ := filepath.Glob("../testdata/cases/*.cl")
	for _, path := range paths {
		if c, err := corpus.Load(path); err == nil && verdictOn(c).Verdict == corpus.OK {
			cases = append(cases, c)
		}
	}
	if len(cases) < 10 {
		t.Fatalf("only %d cases to vary", len(cases))
	}
	for seed := range uint64(40) {
		cases = append(cases, mustGenerate(t, seed, Options{}).Case)
	}
	failures := 0
	for i, c := range cases {
		before := string(c.Marshal())
		for seed := range uint64(4) {
			m, err := Mutate(c, seed, Options{})
			if err != nil {
				failures++
				continue
			}
			reread, err := corpus.Parse("", m.Case.Marshal())
			if err != nil || m.Case.Hash() == c.Hash() || verdictOn(reread).Verdict != corpus.OK {
				t.Fatalf("case %d, seed %d: %v\n%s", i, seed, err, m.Case.Marshal())
			}
		}
		if string(c.Marshal()) != before {
			t.Fatalf("case %d was itself changed", i)
		}
	}
	if failures > len(cases)/2 {
		t.Errorf("%d of %d mutations failed", failures, 4*len(cases))
	}
}

func TestOnlyDeadCodeIsChanged(t *testing.T) {
	c := parseCase(t, `kernel void k(global int *o) {
  int a = o[0], b = o[1];
  if (a > 100) { b = a + b; a = b - 7; }
  o[0] = a * 2 + b;
}`)
	variants := map[string]bool{}
	for seed := range uint64(40) {
		r, err := graftRecipe(c, seed, Options{Target: corpus.DefaultTarget()})
		if err != nil {
			t.Fatal(err)
		}
		variant := c.Clone()
		mutator{newGen(r, 0), corpus.DefaultTarget()}.changeDeadCode(variant)
		run := verdictOn(variant)
		if run.Verdict != corpus.OK || run.Outputs[0][0].Data[0] != 10 {
			t.Fatalf("seed %d: %s %s\n%s", seed, run.Verdict, run.Message, variant.Source)
		}
		variants[variant.Source] = true
	}
	if len(variants) < 20 {
		t.Errorf("only %d variants", len(variants))
	}
}

func TestAnUndefinedCaseHasNoMutants(t *testing.T) {
	_, err := Mutate(parseCase(t, "kernel void k(global int *o) { o[2] = 1; }"), 1, Options{})
	if !errors.Is(err, ErrNoMutation) || !strings.Contains(err.Error(), "undefined") {
		t.Errorf("got %v", err)
	}
}
