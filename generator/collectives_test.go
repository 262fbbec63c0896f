package generator

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

func withFixedSubGroups(shape uint64) Options {
	target := corpus.DefaultTarget()
	target.SubGroupSizes, target.MaxGroupSize = []int{8}, 256
	weights := favouring(2)
	weights["opencl-3.0"], weights["launch-wide"], weights["sub-group-size"] = 100, 10, 100
	return Options{Target: target, Shape: shape, Weights: weights, Off: []Feature{"dense", "large", "launch-2d", "launch-3d"}}
}

// The device chooses which work-items are in a sub-group, so such a kernel must not see their ids.
func TestAKernelWithFixedSubGroupsUsesNoOtherID(t *testing.T) {
	devicetest.Slow(t)
	byID := regexp.MustCompile(`get_(local|global)_(linear_)?id|work_group_(scan|broadcast)`)
	fixed := 0
	for seed := range uint64(150) {
		r := mustGenerate(t, seed, withFixedSubGroups(0))
		if r.Attempts > 1 {
			t.Errorf("seed %d took %d drafts", seed, r.Attempts)
		}
		if !slices.Contains(r.Features, "sub-group-size") {
			continue
		}
		if fixed++; byID.MatchString(r.Case.Source) || !strings.Contains(r.Case.Source, "intel_reqd_sub_group_size(8)") {
			t.Errorf("seed %d:\n%s", seed, r.Case.Source)
		}
	}
	if fixed < 50 {
		t.Errorf("only %d kernels fix the size", fixed)
	}
}

func TestAPackKeepsTheSizeOfSubGroups(t *testing.T) {
	for shape := uint64(1); ; shape++ {
		o := withFixedSubGroups(shape)
		members := []*Result{mustGenerate(t, 1, o), mustGenerate(t, 2, o), mustGenerate(t, 3, o)}
		if !slices.Contains(members[1].Features, "sub-group-size") {
			continue
		}
		p, err := NewPack(members)
		if err != nil {
			t.Fatal(err)
		}
		o.Target.SubGroupSizes = []int{4, 8, 16}
		if j := judge(p.Case, o.Target, reference.Options{}); j.Verdict != corpus.OK || strings.Count(p.Case.Source, "intel_reqd_sub_group_size(8)") != 1 {
			t.Errorf("%s: %s\n%s", j.Verdict, j.Message, p.Case.Source)
		}
		return
	}
}
