// Package devicetest gives tests the installed devices, and a fake runtime for the
// faults that no real one shows on demand. The test's TestMain must call pool.Main.
package devicetest

import (
	"context"
	_ "embed"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
)

// Open returns the first installed device whose ID contains id, or skips the test.
func Open(t testing.TB, id string) drivers.Device {
	t.Helper()
	p := Pool(t, pool.Options{Keep: []string{id}})
	if len(p.Devices()) == 0 {
		t.Skipf("no device %q is installed; `make test` installs it", id)
	}
	return p.Devices()[0]
}

// Slow skips a test that takes more than a second, if only the quick ones are asked for.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it takes more than a second")
	}
}

// Pool opens a pool for as long as the test lasts.
func Pool(t testing.TB, opts pool.Options) *pool.Pool {
	t.Helper()
	p, err := pool.Open(context.Background(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	})
	return p
}

//go:embed testdata/fake.c
var fakeSource string

// FakeICD compiles the fake runtime and returns its library. testdata/fake.c says how to make it misbehave.
func FakeICD(t testing.TB, cflags ...string) string {
	t.Helper()
	library := filepath.Join(t.TempDir(), "libfake.so")
	cmd := exec.Command("cc", append([]string{"-shared", "-fPIC", "-w", "-pthread", "-o", library, "-x", "c", "-"}, cflags...)...)
	cmd.Stdin = strings.NewReader(fakeSource)
	if out, err := cmd.CombinedOutput(); err != nil {
		if len(cflags) > 0 {
			t.Skipf("cc cannot build with %v: %s", cflags, out)
		}
		t.Fatalf("building the fake runtime: %v\n%s", err, out)
	}
	return library
}
