package script

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/internal/janitor"
)

// TestMain also lets the test binary stand in for a reduction that is to be killed.
func TestMain(m *testing.M) {
	janitor.Main()
	if path := os.Getenv("RUN_TEST"); path != "" {
		test, err := New(path, 0, false)
		if err == nil {
			err = test.Calibrate(context.Background(), input)
		}
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

var input = []File{{Name: "k.cl", Data: []byte("text")}}

func newTest(t *testing.T, body string) (*Test, string) {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "test.sh")
	if err := os.WriteFile(path, []byte("#!/bin/sh\nhere=$(dirname \"$0\")\n"+body), 0o755); err != nil {
		t.Fatal(err)
	}
	test, err := New(path, 0, false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = test.Close() })
	if err := test.Calibrate(t.Context(), input); err != nil {
		t.Fatal(err)
	}
	return test, dir
}

func TestFlakyTestIsRepeated(t *testing.T) {
	test, _ := newTest(t, `echo >>"$here/runs"; [ $(($(wc -l <"$here/runs") % 3)) = 0 ] && grep -q text k.cl`)
	for _, text := range []string{"text", "other", "more text"} {
		got, err := test.Interesting(t.Context(), []File{{Name: "k.cl", Data: []byte(text)}})
		if want := strings.Contains(text, "text"); got != want || err != nil {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("still waiting for", what)
		}
	}
}

// awaitEnd waits for the end of the process whose id a test wrote to a file.
func awaitEnd(t *testing.T, pidFile string) {
	t.Helper()
	pid, err := os.ReadFile(pidFile)
	if err != nil {
		t.Fatal(err)
	}
	await(t, "the test's child to end", func() bool {
		stat, err := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

func TestNothingIsLeftBehind(t *testing.T) {
	test, dir := newTest(t, `sleep 600 & echo $! >"$here/pid"`)
	awaitEnd(t, filepath.Join(dir, "pid"))
	if left, _ := os.ReadDir(test.Dir()); len(left) > 0 {
		t.Errorf("%d directories are left", len(left))
	}
}

func writeScript(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.sh")
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNothingOutlivesAKill(t *testing.T) {
	path := writeScript(t, "#!/bin/sh\nsleep 600 & echo $! >\"$0.pid\"\nsleep 0.2\npwd >\"$0.dir\"\nwait\n")
	reduction := exec.Command("/proc/self/exe")
	reduction.Env = append(os.Environ(), "RUN_TEST="+path)
	if err := reduction.Start(); err != nil {
		t.Fatal(err)
	}
	var dir []byte
	await(t, "the test to start", func() bool {
		dir, _ = os.ReadFile(path + ".dir")
		return len(dir) > 0
	})
	_ = reduction.Process.Kill()
	_ = reduction.Wait()
	awaitEnd(t, path+".pid")
	await(t, "the scratch directory to go", func() bool {
		_, err := os.Stat(filepath.Dir(string(dir)))
		return err != nil
	})
}

func TestABrokenScriptIsExplained(t *testing.T) {
	for text, want := range map[string]string{
		"#!/bin/sh\r\ntrue\r\n":               "CRLF",
		"#!/usr/bin/env sh\r\ntrue\r\n":       "CRLF",
		"grep text k.cl\r\n":                  "CRLF",
		"\ufeff#!/bin/bash\n[[ a ]]\nfalse\n": "byte order mark",
		"#!/no/such/shell\ntrue\n":            "interpreter /no/such/shell",
		"#!/bin/sh\nexit 7\n":                 "exit status 7",
	} {
		test, err := New(writeScript(t, text), 0, false)
		if err != nil {
			t.Fatal(err)
		}
		if err := test.Calibrate(t.Context(), input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
		_ = test.Close()
	}
}
