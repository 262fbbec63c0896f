package generator

import (
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

func mustPack(t *testing.T, shape uint64, size int) (*Pack, []*Result) {
	t.Helper()
	var members []*Result
	for i := range uint64(size) {
		members = append(members, mustGenerate(t, shape*MaxPack+i, Options{Shape: shape}))
	}
	p, err := NewPack(members)
	if err != nil {
		t.Fatal(err)
	}
	return p, members
}

func TestAPackGivesItsMembersAnswers(t *testing.T) {
	devicetest.Slow(t)
	for shape := uint64(1); shape <= 60; shape++ {
		p, members := mustPack(t, shape, []int{1, 5, 12, MaxPack}[shape%4])
		run := verdictOn(p.Case)
		if run.Verdict != corpus.OK || p.Judgement.Portable && !run.Portable {
			t.Fatalf("shape %d is %s, portable %t: %s", shape, run.Verdict, run.Portable, run.Message)
		}
		buffers := make([][]byte, len(p.Case.Tests[0].Args))
		for _, output := range run.Outputs[0] {
			buffers[output.Arg] = output.Data
		}
		split, err := p.Split([][][]byte{buffers})
		if err != nil {
			t.Fatal(err)
		}
		for i, m := range members {
			for _, want := range m.Judgement.Outputs[0] {
				if wrong := want.Compare(split[i][0][want.Arg]); len(wrong) > 0 {
					t.Fatalf("shape %d, member %d: %s", shape, i, wrong[0])
				}
			}
		}
	}
}

func TestWhatCannotBePacked(t *testing.T) {
	shaped := mustGenerate(t, 1, Options{Shape: 1})
	for name, members := range map[string][]*Result{
		"nothing":       nil,
		"no shape":      {mustGenerate(t, 1, Options{})},
		"another shape": {shaped, mustGenerate(t, 1, Options{Shape: 1, Weights: map[Feature]float64{"launch-offset": 100}})},
		"invalid":       {shaped, mustGenerate(t, 1, Options{Shape: 1, Invalid: true})},
	} {
		if _, err := NewPack(members); err == nil {
			t.Errorf("%s was packed", name)
		}
	}
	p, _ := mustPack(t, 1, 2)
	if _, err := p.Split([][][]byte{{{1, 2, 3}}}); err == nil {
		t.Error("a short buffer was split")
	}
}

func TestAPackHasAConstantParameterOnlyForAMemberThatDoes(t *testing.T) {
	seen := map[bool]bool{}
	for shape := uint64(1); shape <= 40; shape++ {
		p, members := mustPack(t, shape, 4)
		want := slices.ContainsFunc(members, func(m *Result) bool { return slices.Contains(m.Features, "constant-argument") })
		got := strings.Contains(p.Case.Source, "constant uint16 *tables")
		if seen[got] = true; got && !want {
			t.Errorf("shape %d has the parameter, and no member does", shape)
		}
	}
	if len(seen) != 2 {
		t.Errorf("only these kinds of pack were made: %v", seen)
	}
}
