package script

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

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

func TestNothingIsLeftBehind(t *testing.T) {
	test, dir := newTest(t, `sleep 600 & echo $! >"$here/pid"`)
	text, _ := os.ReadFile(filepath.Join(dir, "pid"))
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		t.Fatal(err)
	}
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		if err != nil || strings.Contains(string(stat), ") Z ") {
			break
		}
		if time.Since(start) > time.Minute {
			t.Fatal("the test's child is still running")
		}
	}
	if left, _ := os.ReadDir(test.Dir()); len(left) > 0 {
		t.Errorf("%d directories are left", len(left))
	}
}
