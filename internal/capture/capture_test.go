package capture

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

func TestMain(m *testing.M) {
	pool.Main()
	os.Exit(m.Run())
}

// An app is testdata/app.c on PoCL.
type app struct {
	path   string
	device drivers.Device
	cache  string
}

func newApp(t *testing.T) app {
	a := app{filepath.Join(t.TempDir(), "app"), devicetest.Open(t, "pocl"), t.TempDir()}
	if out, err := exec.Command("cc", "-pthread", "-o", a.path, "testdata/app.c", "-lOpenCL").CombinedOutput(); err != nil {
		t.Skipf("cannot build a program for OpenCL; `make test` installs what that needs: %s", out)
	}
	return a
}

var roomy = Options{Budget: 1 << 30, Launches: 8}

// capture runs a scene in a directory, by way of a shell that first runs prologue.
func (a app) capture(t *testing.T, dir, prologue, scene string, o Options) (*Recording, string) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("sh", "-c", prologue+`
		exec "$0" "$1"`, a.path, scene)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = slices.Concat(os.Environ(), a.device.Info().Env, []string{"POCL_CACHE_DIR=" + a.cache})
	o.Dir = t.TempDir()
	recording, err := Run(cmd, nil, o)
	if err != nil || recording.State.Success() == (scene == "die") {
		t.Fatalf("%v, %+v\n%s", err, recording, &stderr)
	}
	return recording, stdout.String()
}

func load(t *testing.T, path string) *corpus.Case {
	t.Helper()
	c, err := corpus.Load(path)
	if err == nil {
		err = corpus.CheckOptions(c.Options)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// replay runs the captured launches, all of one program, and returns what the app would print of them.
func (a app) replay(t *testing.T, recording *Recording) (lines []string) {
	t.Helper()
	c := load(t, recording.Cases[0])
	for _, path := range recording.Cases[1:] {
		launch := load(t, path)
		c.Source, c.Options, c.Tests = launch.Source, launch.Options, append(c.Tests, launch.Tests...)
	}
	outcome, err := a.device.Run(t.Context(), drivers.Job{Case: c})
	if err != nil || outcome.Status != drivers.Ran {
		t.Fatalf("%v, %s: %s\n%s", err, outcome.Status, outcome.Log, c.Marshal())
	}
	for _, buffers := range outcome.Buffers {
		lines = append(lines, strings.Join(corpus.Type{Scalar: corpus.Int, Lanes: 1}.Format(buffers[0][:16]), " ")+"\n")
	}
	return lines
}

func wantOmission(t *testing.T, recording *Recording, text string) {
	t.Helper()
	if !strings.Contains(strings.Join(recording.Omissions, "\n"), text) {
		t.Errorf("the omissions do not say %q: %q", text, recording.Omissions)
	}
}

func TestCapture(t *testing.T) {
	a := newApp(t)
	wantReplay := func(t *testing.T, prologue, scene string) {
		recording, printed := a.capture(t, t.TempDir(), prologue, scene, roomy)
		if recording.Builds != 1 || len(recording.Omissions) > 0 || recording.Fatal != "" || !IsBuild(load(t, recording.Cases[0])) {
			t.Fatalf("got %+v", recording)
		}
		got, want := slices.Sorted(slices.Values(a.replay(t, recording))), slices.Sorted(strings.Lines(printed))
		if !slices.Equal(got, want) {
			t.Errorf("the cases give %q, and the program printed %q", got, want)
		}
	}
	for _, scene := range []string{"arguments", "alias", "image", "includes", "separate", "cache", "threads", "gate"} {
		if !testing.Short() || scene == "threads" || scene == "gate" {
			t.Run(scene, func(t *testing.T) { wantReplay(t, "", scene) })
		}
	}
	if testing.Short() {
		return
	}
	t.Run("with the layer alone", func(t *testing.T) { wantReplay(t, "unset LD_PRELOAD", "alias") })
	t.Run("with a loader that knows no layers", func(t *testing.T) { wantReplay(t, "unset OPENCL_LAYERS", "alias") })

	t.Run("a binary of an earlier run is named", func(t *testing.T) {
		dir := t.TempDir()
		a.capture(t, dir, "", "cache", roomy)
		recording, _ := a.capture(t, dir, "", "cache", roomy)
		wantOmission(t, recording, "came as a binary")
		wantOmission(t, recording, "kernel k was left out")
	})
	t.Run("SVM is named", func(t *testing.T) {
		recording, _ := a.capture(t, t.TempDir(), "", "svm", roomy)
		wantOmission(t, recording, "(SVM)")
		if kept := Omissions(filepath.Dir(recording.Cases[0])); !slices.Equal(kept, recording.Omissions) {
			t.Errorf("the directory keeps %q", kept)
		}
	})
	t.Run("the host's mistakes keep their errors", func(t *testing.T) {
		recording, printed := a.capture(t, t.TempDir(), "unset OPENCL_LAYERS", "mistakes", roomy)
		if printed != "-54\n-48\n-11\n" || recording.Builds != 2 || recording.Launches != 0 {
			t.Errorf("printed %q, and captured %+v", printed, recording)
		}
	})
	t.Run("a death in the build", func(t *testing.T) {
		recording, _ := a.capture(t, t.TempDir(), "ulimit -c 0", "die", roomy)
		if recording.Fatal == "" || !strings.Contains(load(t, recording.Fatal).Source, "__debug crash") {
			t.Errorf("got %+v", recording)
		}
	})
	t.Run("repeats are sampled", func(t *testing.T) {
		recording, _ := a.capture(t, t.TempDir(), "", "repeat", Options{Budget: 1 << 30, Launches: 4})
		var numbers []string
		for _, path := range recording.Cases {
			for _, test := range load(t, path).Tests {
				numbers = append(numbers, strings.Fields(test.Name)[1])
			}
		}
		if got := strings.Join(numbers, " "); got != "1 2 3 4 8 16 32 64 128 256 512 1024 2048 1" {
			t.Errorf("took the launches %s", got)
		}
		wantOmission(t, recording, "--launches")
	})
	t.Run("repeats keep to the budget, and leave room for other kernels", func(t *testing.T) {
		const budget = 1 << 20
		recording, _ := a.capture(t, t.TempDir(), "", "repeat", Options{Budget: budget, Launches: 5000})
		last := recording.Cases[len(recording.Cases)-1]
		if used := diskUse(t, filepath.Dir(last)); used > budget || used < budget/4 || !strings.Contains(load(t, last).Source, "*= 2") {
			t.Errorf("used %d bytes, and ended with %s", used, last)
		}
		wantOmission(t, recording, "--disk")
	})
}

func diskUse(t *testing.T, dir string) (bytes int64) {
	err := filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += info.Size()
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return bytes
}
