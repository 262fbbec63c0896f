// Package script runs an interestingness test by C-Reduce's convention: with no
// arguments, in a fresh directory that holds a copy of each file under its base name.
// Exit status 0 means that the files are interesting.
package script

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/clfuzz/clfuzz/internal/janitor"
)

// A File is one input of the test.
type File struct {
	Name string // a base name
	Mode fs.FileMode
	Data []byte
}

// A Test is a program that says whether files are interesting.
type Test struct {
	path    string
	dir     string // holds the runs' directories
	keep    bool
	janitor *janitor.Janitor

	timeout time.Duration
	tries   int // of a candidate, before it is taken not to be interesting
	runs    atomic.Int64
}

// New prepares the test at path. A zero timeout follows the time of the first run.
// With keep set, the runs' directories are left under Dir.
func New(path string, timeout time.Duration, keep bool) (*Test, error) {
	if _, err := os.Stat(path); err == nil {
		path, _ = filepath.Abs(path) // a file in the current directory comes before PATH
	}
	found, err := exec.LookPath(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("the test %s is not executable; try chmod +x", path)
	case err != nil:
		return nil, fmt.Errorf("the test cannot be run: %w", err)
	}
	t := &Test{path: found, keep: keep, timeout: timeout, tries: 1}
	if t.janitor, err = janitor.Start(); err != nil {
		return nil, err
	}
	if t.dir = t.janitor.Dir; keep {
		if t.dir, err = os.MkdirTemp("", "reduce-"); err != nil {
			return nil, errors.Join(err, t.Close())
		}
	}
	return t, nil
}

// Dir holds a directory for each run that is going on or was kept.
func (t *Test) Dir() string { return t.dir }

// Runs counts the runs for candidates.
func (t *Test) Runs() int { return int(t.runs.Load()) }

// Close removes the runs' directories, unless they are to be kept.
func (t *Test) Close() error { return t.janitor.Close() }

const (
	// A quick test that fails on the input is given flakyTries chances, in case it is flaky.
	flakyTries = 5
	quickRun   = 5 * time.Second
	// A run may take slowFactor times as long as the first, and at least minTimeout.
	slowFactor = 5
	minTimeout = 10 * time.Second
)

// An Uninteresting is the error for an input that the test does not accept.
type Uninteresting struct {
	Ending string // how the test ended, as in "exit status 1"
	Output string // the end of what it printed
}

func (e *Uninteresting) Error() string { return "the test does not accept the input: " + e.Ending }

// Calibrate checks that the input is interesting, and learns how long the test takes and how steady it is.
func (t *Test) Calibrate(ctx context.Context, files []File) error {
	err := t.calibrate(ctx, files)
	if err == nil || ctx.Err() != nil {
		return err
	}
	return cmp.Or(t.checkFirstLine(), err)
}

// checkFirstLine finds the faults of a script that the system reports as something else.
func (t *Test) checkFirstLine() error {
	text, err := os.Open(t.path)
	if err != nil {
		return nil // a program may be executed and not read
	}
	defer text.Close()
	line, _ := bufio.NewReader(io.LimitReader(text, 4096)).ReadString('\n')
	command, hasInterpreter := strings.CutPrefix(line, "#!")
	switch words := strings.Fields(command); {
	case strings.HasPrefix(line, "\x7fELF"):
	case strings.HasPrefix(line, "\xef\xbb\xbf"), strings.HasPrefix(line, "\xff\xfe"), strings.HasPrefix(line, "\xfe\xff"):
		return fmt.Errorf("the test %s starts with a byte order mark, which a script cannot have; save it as plain UTF-8", t.path)
	case strings.HasSuffix(line, "\r\n"):
		return fmt.Errorf("the test %s has Windows line ends (CRLF), which a script cannot have; convert it with dos2unix", t.path)
	case hasInterpreter && len(words) > 0:
		if _, err := os.Stat(words[0]); err != nil {
			return fmt.Errorf("the test %s asks for the interpreter %s, which is not there", t.path, words[0])
		}
	}
	return nil
}

func (t *Test) calibrate(ctx context.Context, files []File) error {
	for try := 1; ; try++ {
		start := time.Now()
		var output tail
		ending, err := t.run(ctx, files, &output)
		took := time.Since(start)
		switch {
		case err != nil:
			return err
		case ending == "":
			t.tries = 2*try - 1
			if t.timeout == 0 {
				t.timeout = max(minTimeout, slowFactor*took)
			}
			return nil
		case try == flakyTries || took > quickRun || ending == timedOut:
			return &Uninteresting{ending, string(output)}
		}
	}
}

// Interesting runs the test on a candidate. After Calibrate it may be called from several goroutines.
func (t *Test) Interesting(ctx context.Context, files []File) (bool, error) {
	for range t.tries {
		t.runs.Add(1)
		if ending, err := t.run(ctx, files, nil); err != nil || ending == "" {
			return err == nil, err
		}
	}
	return false, nil
}

const timedOut = "it ran out of time"

// run says how the test ended, or "" if it exited 0.
func (t *Test) run(ctx context.Context, files []File, output io.Writer) (string, error) {
	dir, err := os.MkdirTemp(t.dir, "")
	if err != nil {
		return "", err
	}
	if !t.keep {
		defer os.RemoveAll(dir)
	}
	if err := writeFiles(dir, files); err != nil {
		return "", err
	}
	limited, cancel := ctx, func() {}
	if t.timeout > 0 {
		limited, cancel = context.WithTimeout(ctx, t.timeout)
	}
	defer cancel()
	err = t.execute(limited, dir, output, t.path)
	if errors.Is(err, syscall.ENOEXEC) {
		err = t.execute(limited, dir, output, "/bin/sh", t.path) // as a shell does for a script without #!
	}
	var exit *exec.ExitError
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return "", nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return timedOut, nil
	case errors.As(err, &exit):
		return exit.Error(), nil
	}
	return "", fmt.Errorf("running the test: %w", err)
}

// writeFiles keeps other goroutines from forking meanwhile: a child that held one of
// the files open for writing would stop the test from executing it.
func writeFiles(dir string, files []File) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for _, f := range files {
		if err := os.WriteFile(filepath.Join(dir, f.Name), f.Data, f.Mode|0o600); err != nil {
			return err
		}
	}
	return nil
}

// execute runs a program in a process group of its own, and leaves none of that group behind.
func (t *Test) execute(ctx context.Context, dir string, output io.Writer, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 100 * time.Millisecond
	if err := cmd.Start(); err != nil {
		return err
	}
	t.janitor.Watch(cmd.Process.Pid)
	defer t.janitor.Forget(cmd.Process.Pid)
	err := cmd.Wait()
	_ = cmd.Cancel() // it fails if the group is empty already
	return err
}

// A tail keeps the end of what is written to it.
type tail []byte

const tailBytes = 2000

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-tailBytes, 0):]
	return len(p), nil
}
