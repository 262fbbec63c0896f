package reference_test

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/types"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

const side = 256

// grid is a launch of 1024 groups, whose work-items each run a statement.
func grid(k types.Kind, statement string) *corpus.Case {
	source := "kernel void k(global " + k.String() + " *o) { int i = get_global_id(1) * 256 + get_global_id(0); " + statement + "; }"
	return &corpus.Case{Source: source, Tests: []corpus.Test{{
		Kernel: "k", Launch: corpus.Launch{Dims: 2, Global: [3]int{side, side, 1}, Local: [3]int{8, 8, 1}},
		Args: []corpus.Arg{buffer(k, make([]byte, 4*side*side))},
	}}}
}

func judgeSample(t *testing.T, c *corpus.Case) *reference.Ruling {
	return reference.Judge(t.Context(), c, corpus.DefaultTarget(), reference.Options{MaxSteps: 30_000, Sample: true})
}

func TestASampleHasTheGroupInWhichRunsDisagree(t *testing.T) {
	c, right := grid(types.Int, "o[i] = i"), numbers(types.Int, side*side, func(i int) float64 { return float64(i) })
	wrong := bytes.Clone(right)
	binary.LittleEndian.PutUint32(wrong[4*(157*side+93):], 5)
	r := judgeSample(t, c)
	if !r.Sampled() || r.Groups != 1024 || !r.Outputs[0][0].Matches(right) || !r.Outputs[0][0].Matches(wrong) {
		t.Fatalf("%s, %d of %d groups: %s", r.Verdict, r.GroupsRun, r.Groups, r.Message)
	}
	saved, err := corpus.Parse("", reference.Focused(c, [][][]byte{{right}}, [][][]byte{{wrong}}).Marshal())
	if err != nil {
		t.Fatal(err)
	}
	if o := judgeSample(t, saved).Outputs[0][0]; !o.Matches(right) || o.Matches(wrong) {
		t.Error("the group in focus was not judged")
	}
}

func TestASampleFindsFaultsAtTheEdgesAndBetweenGroups(t *testing.T) {
	for statement, kind := range map[string]reference.FaultKind{"o[i + 1] = i": reference.OutOfBounds, "o[i] = o[i ^ 2048]": reference.Race} {
		if r := judgeSample(t, grid(types.Int, statement)); r.Fault == nil || r.Fault.Kind != kind {
			t.Errorf("%s: %s %s", statement, r.Verdict, r.Message)
		}
	}
}

func TestALimitNamesItsFlag(t *testing.T) {
	for flag, options := range map[string]reference.Options{"--max-steps": {MaxSteps: 100_000}, "--max-memory": {MaxMemory: 1 << 16}} {
		r := reference.Judge(t.Context(), grid(types.Int, "o[i] = i"), corpus.DefaultTarget(), options)
		if r.Verdict != corpus.Unsupported || !strings.Contains(r.Message, flag) {
			t.Errorf("%s: %s", r.Verdict, r.Message)
		}
	}
}

func TestSeveralCoresGiveWhatOneDoes(t *testing.T) {
	judge := func(cores int, statement string) *reference.Ruling {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		return reference.Judge(t.Context(), grid(types.Float, statement), corpus.DefaultTarget(), reference.Options{MaxSteps: 4_000_000})
	}
	const roots = "o[i] = sqrt((float)i)"
	one, several := judge(1, roots).Outputs[0][0], judge(4, roots).Outputs[0][0]
	if r, ok := several.RangeAt(4 * 40_000); !ok || r.Lo >= 200 || r.Hi <= 200 || !bytes.Equal(one.Data, several.Data) || !bytes.Equal(one.Bounds.Hi, several.Bounds.Hi) {
		t.Errorf("the outputs differ, or the root of 40000 is %v", r)
	}
	const late = roots + "; if (i == 60000) o[50000] = 1"
	if a, b := judge(1, late), judge(4, late); a.Verdict != corpus.Undefined || a.Message != b.Message {
		t.Errorf("one core says %q, and four say %q", a.Message, b.Message)
	}
}
