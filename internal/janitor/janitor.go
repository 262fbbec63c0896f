// Package janitor cleans up after this process, even if it is killed. A small
// second process waits for its end, kills the process groups that it started,
// and removes its scratch directory.
package janitor

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// processName is the os.Args[0] of the second process. Its argument is the directory.
const processName = "clfuzz-janitor"

// A Janitor has one scratch directory and any number of process groups in its care.
type Janitor struct {
	// Dir is private, has a plain name, and allows its files to be executed.
	Dir string

	lock    *os.File // Dir, locked for as long as it is in use
	process *exec.Cmd
	groups  *os.File // to the process
}

// Start makes a scratch directory, and removes those whose janitors died too.
// The program must have called Main.
func Start() (*Janitor, error) {
	base, err := scratchBase()
	if err != nil {
		return nil, err
	}
	// The host is in the name because a directory's lock does not cross a network.
	host, _ := os.Hostname()
	prefix := "clfuzz-scratch-" + host + "-"
	sweep(filepath.Join(base, prefix+"*"))
	j := &Janitor{}
	if j.Dir, err = os.MkdirTemp(base, prefix); err != nil {
		return nil, fmt.Errorf("making a scratch directory: %w", err)
	}
	if j.lock, err = os.Open(j.Dir); err == nil {
		_ = unix.Flock(int(j.lock.Fd()), unix.LOCK_EX) // where there are no locks, nothing is swept either
		err = j.startProcess()
	}
	if err != nil {
		j.lock.Close()
		return nil, errors.Join(fmt.Errorf("preparing a scratch directory: %w", err), os.RemoveAll(j.Dir))
	}
	return j, nil
}

var plainPath = regexp.MustCompile(`^/[\w/.+-]*$`)

// scratchBase picks a place that PoCL can load its kernels from, and whose name
// survives a driver's splitting of its options.
func scratchBase() (string, error) {
	cache, _ := os.UserCacheDir()
	for _, dir := range []string{os.TempDir(), "/tmp", "/var/tmp", cache} {
		dir, err := filepath.EvalSymlinks(dir)
		var fs unix.Statfs_t
		if err == nil && plainPath.MatchString(dir) && unix.Access(dir, unix.W_OK) == nil &&
			unix.Statfs(dir, &fs) == nil && fs.Flags&unix.ST_NOEXEC == 0 {
			return dir, nil
		}
	}
	return "", errors.New("no place for scratch files: set TMPDIR to a writable directory that is not mounted noexec and has no space in its name")
}

// sweep removes the directories that nobody has locked, but for those so new
// that their owner may be about to.
func sweep(pattern string) {
	dirs, _ := filepath.Glob(pattern)
	for _, dir := range dirs {
		f, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
		if err != nil {
			continue
		}
		info, err := f.Stat()
		if err == nil && time.Since(info.ModTime()) > time.Minute && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() &&
			unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
			os.RemoveAll(dir)
		}
		f.Close()
	}
}

func (j *Janitor) startProcess() error {
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer r.Close()
	j.groups = w
	j.process = &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{processName, j.Dir}, Stdin: r, Dir: "/",
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if err := j.process.Start(); err != nil {
		w.Close()
		return err
	}
	return nil
}

// Watch adds a process group that has begun.
func (j *Janitor) Watch(group int) { j.send(group) }

// Forget drops a process group that has ended.
func (j *Janitor) Forget(group int) { j.send(-group) }

// send ignores a janitor that is gone: children still get their parent-death signal.
func (j *Janitor) send(group int) {
	_ = j.groups.SetWriteDeadline(time.Now().Add(time.Second))
	fmt.Fprintln(j.groups, group)
}

// Close kills the groups that still run, and removes the directory.
func (j *Janitor) Close() error {
	j.groups.Close()
	_ = j.process.Wait() // if it was killed, the files are removed here
	defer j.lock.Close()
	return os.RemoveAll(j.Dir)
}

// Main must be called first in main. In a janitor's process it never returns.
func Main() {
	if len(os.Args) != 2 || os.Args[0] != processName {
		return
	}
	_ = os.WriteFile("/proc/self/comm", []byte(processName), 0) // for top, which would show "exe"
	groups := map[int]bool{}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if n, _ := strconv.Atoi(lines.Text()); n > 1 {
			groups[n] = true
		} else {
			delete(groups, -n)
		}
	}
	for group := range groups {
		_ = unix.Kill(-group, unix.SIGKILL)
	}
	// A process that is still dying may yet make a file.
	for try := 0; try < 20 && os.RemoveAll(os.Args[1]) != nil; try++ {
		time.Sleep(50 * time.Millisecond)
	}
	syscall.Exit(0)
}
