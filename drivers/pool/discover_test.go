package pool_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

func ids(p *pool.Pool) string {
	var ids []string
	for _, d := range p.Devices() {
		ids = append(ids, d.Info().ID)
	}
	return strings.Join(ids, " ")
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoaderVariables(t *testing.T) {
	t.Setenv("CLFUZZ_COMPILERS", "")
	t.Setenv("CONDA_PREFIX", "")
	first, second, vendors := devicetest.FakeICD(t), devicetest.FakeICD(t, "-O1"), t.TempDir()
	t.Setenv("PATH", t.TempDir())
	t.Setenv("OCL_ICD_VENDORS", vendors)
	if err := devicetest.Pool(t, pool.Options{}).ErrIfEmpty(); err == nil || !strings.Contains(err.Error(), "apt install pocl-opencl-icd") {
		t.Errorf("with nothing installed: %v", err)
	}

	write(t, vendors+"/a.icd", first+"\r\n")
	write(t, vendors+"/again.icd", first)
	write(t, vendors+"/gone.icd", "libgone.so.1\n")
	t.Setenv("OCL_ICD_FILENAMES", second)
	p := devicetest.Pool(t, pool.Options{})
	if ids(p) != "fake-1.0 fake-1.0-2" || p.Devices()[0].Info().Build == p.Devices()[1].Info().Build {
		t.Errorf("devices %s; want two of different builds", ids(p))
	}
	if u := p.Unusable(); len(u) != 1 || u[0].Name != "libgone.so.1" || !strings.Contains(u[0].Reason, "No such file") {
		t.Errorf("unusable: %v", u)
	}
	if got := ids(devicetest.Pool(t, pool.Options{Keep: []string{"FAKE"}, Skip: []string{"-2"}})); got != "fake-1.0" {
		t.Errorf("filtered: %s", got)
	}
	if err := devicetest.Pool(t, pool.Options{Keep: []string{"typo"}}).ErrIfEmpty(); err == nil || !strings.Contains(err.Error(), "leave out fake-1.0") {
		t.Errorf("with everything filtered: %v", err)
	}
}

func TestUnregisteredRuntimeIsFound(t *testing.T) {
	library := devicetest.FakeICD(t)
	if err := os.Rename(library, filepath.Join(filepath.Dir(library), "libnvidia-opencl.so.1")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("OCL_ICD_VENDORS", "")
	t.Setenv("LD_LIBRARY_PATH", filepath.Dir(library))
	t.Setenv("FAKE_ICD_GPU", "2")
	p := devicetest.Pool(t, pool.Options{Keep: []string{"fake"}, Skip: []string{"pocl", "rusticl", "clover", "oclgrind"}})
	if ids(p) != "fake-1.0-gpu fake-1.0-gpu-2" {
		t.Fatalf("devices: %s", ids(p))
	}
	a, b := p.Devices()[0].Info(), p.Devices()[1].Info()
	if !a.GPU || a.Build != b.Build || a.Instance == b.Instance {
		t.Errorf("twin cards: %+v and %+v", a, b)
	}
	run(t, p.Devices()[1], launchOf(""))
}

func TestARuntimeThatGivesItsFunctionsOnlyByName(t *testing.T) {
	d := openSource(t, pool.Source{ICD: devicetest.FakeICD(t, "-DICD2")})
	if o := run(t, d, launchOf("")); d.Info().ID != "fake-1.0" || o.Status != drivers.Ran {
		t.Errorf("%s: %+v", d.Info().ID, o)
	}
}

func TestBadSources(t *testing.T) {
	dir := t.TempDir()
	for want, source := range map[string]pool.Source{
		"no such file":           {ICD: dir + "/missing.so"},
		"holds no .icd file":     {ICD: t.TempDir()},
		"names no library":       {ICD: write(t, dir+"/empty.icd", "")},
		"file too short":         {ICD: write(t, dir+"/text.so", "text")},
		"not an OpenCL runtime":  {ICD: "libm.so.6"},
		"as it started (SIGSEGV": {ICD: devicetest.FakeICD(t), Env: []string{"FAKE_ICD=FAKE_BROKEN"}},
		"no program \"no-cc\"":   {Command: []string{"no-cc", "{}"}},
		"cannot compile":         {Command: []string{write(t, dir+"/clang", "#!/bin/sh\nexit 1\n"), "{}"}},
		"not of the form K=V":    {Command: []string{"true"}, Env: []string{"K"}},
		"either":                 {},
	} {
		t.Setenv("XDG_CACHE_HOME", dir)
		if _, err := pool.Open(t.Context(), pool.Options{Sources: []pool.Source{source}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", source, err, want)
		}
	}
}

func TestProbesAreCachedUntilTheCompilerChanges(t *testing.T) {
	devicetest.Open(t, "clang-15-nvptx64")
	dir := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", dir)
	wrapper := "#!/bin/sh\necho >>" + dir + "/runs\nexec clang-15 \"$@\"\n"
	open := func() (build string, runs int) {
		d := openSource(t, pool.Source{Command: []string{dir + "/clang", "-target", "nvptx64", "-S", "{}"}})
		log, _ := os.ReadFile(dir + "/runs")
		return d.Info().Build, len(log)
	}
	write(t, dir+"/clang", wrapper)
	build, runs := open()
	if b, n := open(); b != build || n != runs {
		t.Errorf("opened again: build %s after %d runs, want %s after %d", b, n, build, runs)
	}
	write(t, dir+"/clang", wrapper+"# rebuilt\n")
	if b, n := open(); b == build || n == runs {
		t.Errorf("after a change: still build %s, after %d runs", b, n)
	}
}
