package main

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// marked lists the processes whose environment names dir.
func marked(dir string) []string {
	var found []string
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		env, _ := os.ReadFile(filepath.Join(process, "environ"))
		if bytes.Contains(env, []byte(dir)) {
			found = append(found, process)
		}
	}
	return found
}

func TestStoppingLosesNoAnnouncedBug(t *testing.T) {
	if ok, _ := deviceCondition("device:oclgrind-21"); !ok {
		t.Skip("needs Oclgrind 21")
	}
	for signal, wantStatus := range map[syscall.Signal]int{syscall.SIGINT: 0, syscall.SIGTERM: 0, syscall.SIGKILL: -1} {
		dir := t.TempDir()
		db := filepath.Join(dir, "s.db")
		cmd := exec.Command("clfuzz", "fuzz", "--device", "oclgrind", "--seed", "1", "--for", "3m", "--db", db)
		cmd.Env = append(os.Environ(), "XDG_STATE_HOME="+dir)
		stdout, err := cmd.StdoutPipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		var announced []string
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			if rest, ok := strings.CutPrefix(lines.Text(), "new bug "); ok {
				if announced = append(announced, strings.Fields(rest)[0]); len(announced) == 1 {
					_ = cmd.Process.Signal(signal)
				}
			}
		}
		_ = cmd.Wait()
		if got := cmd.ProcessState.ExitCode(); got != wantStatus || len(announced) == 0 {
			t.Errorf("%v: status %d after announcing %v", signal, got, announced)
		}
		for tries := 0; len(marked(dir)) > 0; tries++ {
			if tries == 300 {
				t.Fatalf("%v: left behind %v", signal, marked(dir))
			}
			time.Sleep(100 * time.Millisecond)
		}
		st, err := store.OpenExisting(t.Context(), db)
		if err != nil {
			t.Fatal(err)
		}
		for _, id := range announced {
			if _, err := st.Bug(t.Context(), id); err != nil {
				t.Errorf("%v: %v", signal, err)
			}
		}
		_ = st.Close()
	}
}
