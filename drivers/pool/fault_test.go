package pool_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/pool"
	"github.com/clfuzz/clfuzz/internal/dev/devicetest"
)

func TestMain(m *testing.M) {
	pool.Main()
	if library := os.Getenv("POOL_TEST_VICTIM"); library != "" {
		victim(library)
	}
	os.Exit(m.Run())
}

func openSource(t *testing.T, source pool.Source) drivers.Device {
	t.Helper()
	return devicetest.Pool(t, pool.Options{Sources: []pool.Source{source}, Memory: 256 << 20}).Devices()[0]
}

func launchOf(source string, args ...corpus.Arg) drivers.Job {
	test := corpus.Test{Kernel: "k", Launch: corpus.Launch{Dims: 1, Global: [3]int{1, 1, 1}, Local: [3]int{1, 1, 1}}, Args: args}
	return drivers.Job{Case: &corpus.Case{Source: source, Tests: []corpus.Test{test}}}
}

func run(t testing.TB, d drivers.Device, job drivers.Job) drivers.Outcome {
	t.Helper()
	o, err := d.Run(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func summary(o drivers.Outcome) string {
	s := fmt.Sprint(o.Status, " ", o.Phase, " ", o.Signal)
	if o.Code != 0 {
		s += fmt.Sprint(o.Code)
	}
	if o.Fault {
		s += " fault"
	}
	return strings.Join(strings.Fields(s), " ")
}

// innermost names the first frame outside libc.
func innermost(o drivers.Outcome) string {
	for _, f := range o.Backtrace {
		if !strings.HasPrefix(f.Module, "libc.so") {
			return f.Symbol
		}
	}
	return ""
}

func TestFaults(t *testing.T) {
	t.Parallel()
	d := openSource(t, pool.Source{ICD: devicetest.FakeICD(t), Env: []string{"FAKE_ICD_GPU=1"}})
	for _, tt := range []struct{ words, want, frame, log string }{
		{"FAKE_SEGV", "died build SIGSEGV", "fake_segv", ""},
		{"FAKE_SEGV FAKE_HANDLERS FAKE_THREAD", "died build SIGSEGV", "fake_segv", ""},
		{"FAKE_NULL_CALL", "died build SIGSEGV", "fake_compile", ""},
		{"FAKE_ABORT FAKE_HANDLERS", "died build SIGABRT", "fake_compile", "Assertion"},
		{"FAKE_EXIT", "died build 8", "fake_compile", "giving up"},
		{"FAKE_OVERFLOW", "died build SIGSEGV", "fake_recurse", ""},
		{"FAKE_OVERFLOW FAKE_THREAD", "died build SIGSEGV", "fake_recurse", ""},
		{"FAKE_SPIN FAKE_THREAD", "timed-out build", "fake_spin", ""},
		{"FAKE_DEADLOCK", "timed-out build", "fake_deadlock", ""},
		{"FAKE_STALL", "timed-out run fault", "fake_deadlock", ""},
		{"FAKE_FLOOD", "ran run", "", "line 199999 of"},
		{"FAKE_FLOOD FAKE_ABORT FAKE_CHILD", "died build SIGABRT", "fake_compile", "Assertion"},
		{"FAKE_HOG", "limited build", "", "memory limit of 256 MiB"},
		{"FAKE_KILL", "limited build", "", "SIGKILL from outside"},
		{"FAKE_STOP", "limited build", "", "stopped from outside"},
		{"FAKE_REFUSE", "refused build -11", "", "the fake compiler refuses"},
		{"FAKE_REGISTERS", "limited run -5", "", "CL_OUT_OF_RESOURCES"},
		{"FAKE_FAULT", "refused run -9999 fault", "", "clFinish"},
	} {
		t.Run(tt.words, func(t *testing.T) {
			t.Parallel()
			job := launchOf(tt.words)
			if strings.HasPrefix(tt.want, "timed-out") || tt.words == "FAKE_STOP" {
				job.Timeout = 500 * time.Millisecond
			}
			o := run(t, d, job)
			if summary(o) != tt.want || innermost(o) != tt.frame || !strings.Contains(o.Log, tt.log) || len(o.Log) > 70<<10 {
				t.Errorf("got %q in %q, and a log of %d bytes: %.300q\nwant %q in %q, and %q", summary(o), innermost(o), len(o.Log), o.Log, tt.want, tt.frame, tt.log)
			}
			if o := run(t, d, launchOf("")); o.Status != drivers.Ran || o.Log != "" {
				t.Errorf("the next job: %s, %.300q", summary(o), o.Log)
			}
		})
	}
}

func TestNothingIsLaunchedUnasked(t *testing.T) {
	d := openSource(t, pool.Source{ICD: devicetest.FakeICD(t)})
	job := launchOf("FAKE_FAULT")
	job.BuildOnly = true
	if o := run(t, d, job); o.Status != drivers.Built {
		t.Errorf("build only: %s", summary(o))
	}
	veto := errors.New("veto")
	job.BuildOnly, job.BeforeLaunch = false, func() error { return veto }
	if _, err := d.Run(t.Context(), job); !errors.Is(err, veto) {
		t.Errorf("got %v, want the veto", err)
	}
}

func TestSanitizedDrivers(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	t.Parallel()
	for _, tt := range []struct{ flag, word, want, log string }{
		{"-fsanitize=address", "FAKE_HEAP", "died build SIGABRT", "AddressSanitizer: heap-buffer-overflow"},
		{"-fsanitize=undefined", "FAKE_SIGNED", "ran run", "runtime error: signed integer overflow"},
	} {
		t.Run(tt.flag, func(t *testing.T) {
			d := openSource(t, pool.Source{ICD: devicetest.FakeICD(t, tt.flag)})
			if o := run(t, d, launchOf("")); o.Status != drivers.Ran || o.Log != "" {
				t.Errorf("a harmless case: %s, %s", summary(o), o.Log)
			}
			for range 2 {
				if o := run(t, d, launchOf(tt.word)); summary(o) != tt.want || !strings.Contains(o.Log, tt.log) {
					t.Errorf("got %s, %s", summary(o), o.Log)
				}
			}
		})
	}
}

// marked lists the command names of the living processes that have a setting in their environment.
func marked(t *testing.T, setting string) map[int]string {
	t.Helper()
	all, err := procfs.AllProcs()
	if err != nil {
		t.Fatal(err)
	}
	found := map[int]string{}
	for _, p := range all {
		if env, _ := p.Environ(); slices.Contains(env, setting) {
			found[p.PID], _ = p.Comm()
		}
	}
	return found
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func TestWorkersAreReusedUnlessFreshOrKilled(t *testing.T) {
	mark := "POOL_TEST_MARK=" + t.TempDir()
	d := openSource(t, pool.Source{ICD: devicetest.FakeICD(t), Env: []string{mark}})
	job := launchOf("")
	run(t, d, job)
	run(t, d, job)
	if workers := marked(t, mark); len(workers) != 1 {
		t.Fatalf("after two jobs: %v", workers)
	}
	job.Fresh = true
	run(t, d, job)
	if workers := marked(t, mark); len(workers) != 2 {
		t.Fatalf("after a fresh job: %v", workers)
	}
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGSEGV} {
		job := launchOf("FAKE_STALL")
		job.BeforeLaunch = func() error {
			for pid := range marked(t, mark) {
				_ = syscall.Kill(pid, signal)
			}
			return nil
		}
		job.Fresh = true
		if o := run(t, d, job); o.Status != drivers.Limited {
			t.Errorf("%v from outside: %s", signal, summary(o))
		}
	}
}

func TestCancellingEndsTheWorkerAndItsChildren(t *testing.T) {
	mark := "POOL_TEST_MARK=" + t.TempDir()
	d := openSource(t, pool.Source{ICD: devicetest.FakeICD(t), Env: []string{mark}})
	ctx, cancel := context.WithCancel(t.Context())
	job := launchOf("FAKE_CHILD FAKE_STALL")
	job.BeforeLaunch = func() error { cancel(); return nil }
	if _, err := d.Run(ctx, job); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	eventually(t, "the processes to end", func() bool { return len(marked(t, mark)) == 0 })
}

// victim hangs a worker and a command, each with a child, and waits to be killed.
func victim(library string) {
	ctx := context.Background()
	command := []string{"sh", "-c", "grep -q FAKE_CHILD $0 && sleep 600; exit 1", "{}"}
	p, err := pool.Open(ctx, pool.Options{Sources: []pool.Source{{ICD: library}, {Command: command}}})
	if err != nil {
		panic(err)
	}
	job := launchOf("FAKE_CHILD FAKE_DEADLOCK")
	job.Timeout = time.Minute
	for _, d := range p.Devices() {
		go d.Run(ctx, job) //nolint:errcheck // it never returns
	}
	bufio.NewScanner(os.Stdin).Scan()
	os.Exit(1)
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	scratch := t.TempDir()
	mark := "POOL_TEST_VICTIM=" + devicetest.FakeICD(t)
	parent := exec.Command(os.Args[0])
	parent.Env, parent.Stderr = append(os.Environ(), mark, "TMPDIR="+scratch), os.Stderr
	stdin, _ := parent.StdinPipe()
	defer stdin.Close()
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "both grandchildren", func() bool { return strings.Count(fmt.Sprint(marked(t, mark)), "sleep") == 2 })
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = parent.Wait()
	eventually(t, "every process to end", func() bool { return len(marked(t, mark)) == 0 })
	if left, _ := os.ReadDir(scratch); len(left) != 0 {
		t.Errorf("scratch files are left: %v", left)
	}
}

func TestStaleScratchIsSwept(t *testing.T) {
	library, base := devicetest.FakeICD(t), t.TempDir()
	t.Setenv("TMPDIR", base)
	openSource(t, pool.Source{ICD: library})
	live, _ := filepath.Glob(base + "/*")
	stale, old := live[0]+"0", time.Now().Add(-time.Hour)
	if err := errors.Join(os.Mkdir(stale, 0o700), os.Chtimes(stale, old, old), os.Chtimes(live[0], old, old)); err != nil {
		t.Fatal(err)
	}
	openSource(t, pool.Source{ICD: library})
	if left, _ := filepath.Glob(base + "/*"); slices.Contains(left, stale) || !slices.Contains(left, live[0]) {
		t.Errorf("left %v; want %s kept and %s removed", left, live[0], stale)
	}
}
