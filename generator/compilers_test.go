package generator

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
	"github.com/clfuzz/clfuzz/internal/dev/testfiles"
)

func TestMain(m *testing.M) {
	pool.Main()
	os.Exit(m.Run())
}

func writeCase(t *testing.T, dir string, seed uint64, o Options) (path string, c *corpus.Case) {
	t.Helper()
	path, c = filepath.Join(dir, fmt.Sprintf("%d.cl", seed)), mustGenerate(t, seed, o).Case
	if err := os.WriteFile(path, c.Marshal(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path, c
}

// pointerToVector is a mistake that clang is known to let by.
var pointerToVector = regexp.MustCompile(`= \([a-z]+\d+\)\(&?v\d+\);`)

func TestClangAgreesOnWhatIsValid(t *testing.T) {
	devicetest.Slow(t)
	clang, err := exec.LookPath("clang-15")
	if err != nil {
		t.Skip("clang-15 is not installed; run make test")
	}
	dir := t.TempDir()
	for seed := range uint64(45) {
		path, c := writeCase(t, dir, seed, Options{Invalid: seed%3 == 0, Weights: favouring(2)})
		out, err := exec.Command(clang, c.Options[0], "-target", "spir64", "-w", "-fsyntax-only", path).CombinedOutput()
		excused := c.ExpectBuildFail && pointerToVector.MatchString(c.Source)
		if (err != nil) != c.ExpectBuildFail && !excused {
			t.Errorf("seed %d: %v\n%s\n%s", seed, err, out, c.Source)
		}
	}
}

func TestPiglitRunsGeneratedFiles(t *testing.T) {
	devicetest.Slow(t)
	piglit := testfiles.Piglit(t)
	info, dir := devicetest.Open(t, "pocl").Info(), t.TempDir()
	for seed := range uint64(3) {
		path, _ := writeCase(t, dir, seed, Options{Target: info.Target, Off: []Feature{"barrier", "opencl-2.0", "opencl-3.0"}})
		cmd := exec.Command(filepath.Join(piglit, "bin/cl-program-tester"), path)
		cmd.Env = append(append(os.Environ(), info.Env...), "LD_LIBRARY_PATH="+filepath.Join(piglit, "lib"), "POCL_CACHE_DIR="+dir)
		if out, _ := cmd.CombinedOutput(); !strings.Contains(string(out), `PIGLIT: {"result": "pass" }`) {
			t.Errorf("seed %d:\n%s", seed, out)
		}
	}
}

func TestAPackRunsOnADevice(t *testing.T) {
	p, members := mustPack(t, 2, 6)
	outcome, err := devicetest.Open(t, "pocl").Run(context.Background(), drivers.Job{Case: p.Case})
	if err != nil {
		t.Fatal(err)
	}
	split, err := p.Split(outcome.Buffers)
	if err != nil {
		t.Fatalf("%v: %s %s", err, outcome.Status, outcome.Log)
	}
	for i, m := range members {
		for _, want := range m.Judgement.Outputs[0] {
			if wrong := want.Compare(split[i][0][want.Arg]); len(wrong) > 0 {
				t.Errorf("member %d: %s", i, wrong[0])
			}
		}
	}
}

// Each runtime is given the features that it claims. A failure here may be the compiler's, so the seeds are fixed.
func TestTheRarerFeaturesRunOnRealRuntimes(t *testing.T) {
	devicetest.Slow(t)
	for id, features := range map[string][]Feature{
		"oclgrind":  {"image", "struct-argument", "local-argument", "macro"},
		"pocl-7":    {"sub-group", "atomic-order", "sub-group-size"},
		"intel-cpu": {"half", "sub-group-shuffle", "image-format"},
	} {
		t.Run(id, func(t *testing.T) {
			device := devicetest.Open(t, id)
			for _, f := range features {
				r := firstWith(t, f, device.Info().Target)
				if id == "oclgrind" { // which lacks many of the operations that its optimiser makes
					r.Case.Options = corpus.WithOption(r.Case.Options, corpus.OptDisable)
				}
				outcome, err := device.Run(t.Context(), drivers.Job{Case: r.Case})
				if err != nil || outcome.Status != drivers.Ran {
					t.Fatalf("%s: %v: %s %s\n%s", f, err, outcome.Status, outcome.Log, r.Case.Source)
				}
				for _, want := range r.Judgement.Outputs[0] {
					if wrong := want.Compare(outcome.Buffers[0][want.Arg]); len(wrong) > 0 {
						t.Errorf("%s: %s\n%s", f, wrong[0], r.Case.Source)
					}
				}
			}
		})
	}
}

func firstWith(t *testing.T, f Feature, target corpus.Target) *Result {
	t.Helper()
	o := Options{
		Target: target, Weights: map[Feature]float64{f: 100, "opencl-3.0": 5},
		Off: []Feature{"dense", "large", "builtin-math", "builtin-saturating", "convert-saturating", "idiom-rotate"},
	}
	if !strings.HasPrefix(string(f), "image") {
		o.Off = append(o.Off, "image")
	}
	for seed := range uint64(300) {
		if r := mustGenerate(t, seed, o); slices.Contains(r.Features, f) {
			return r
		}
	}
	t.Fatalf("no case has %s", f)
	return nil
}
