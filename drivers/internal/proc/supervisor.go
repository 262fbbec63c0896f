// Package proc runs compilers as child processes that cannot harm the parent or
// outlive it. Each has a process group and a scratch directory of its own and
// bounded output, and is watched for the time and the memory that it uses.
package proc

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/drivers"
)

// Self starts this program again, even if its file has since been replaced.
const Self = "/proc/self/exe"

// JanitorName is the os.Args[0] under which the program must call Janitor.
const JanitorName = "clfuzz-janitor"

// A Supervisor owns child processes and their scratch space.
type Supervisor struct {
	dir     string
	lock    *os.File // dir, locked for as long as it is in use
	janitor *exec.Cmd
	groups  *os.File // to the janitor
	serial  atomic.Int64
}

// NewSupervisor makes a scratch directory, and removes those that dead supervisors left.
func NewSupervisor() (*Supervisor, error) {
	base, err := scratchBase()
	if err != nil {
		return nil, err
	}
	// The host is in the name because a directory's lock does not cross a network.
	host, _ := os.Hostname()
	prefix := "clfuzz-scratch-" + host + "-"
	sweep(filepath.Join(base, prefix+"*"))
	s := &Supervisor{}
	if s.dir, err = os.MkdirTemp(base, prefix); err != nil {
		return nil, fmt.Errorf("making a scratch directory: %w", err)
	}
	if s.lock, err = os.Open(s.dir); err == nil {
		_ = unix.Flock(int(s.lock.Fd()), unix.LOCK_EX) // where there are no locks, nothing is swept either
		err = s.startJanitor()
	}
	if err != nil {
		s.lock.Close()
		return nil, errors.Join(fmt.Errorf("preparing to run compilers: %w", err), os.RemoveAll(s.dir))
	}
	return s, nil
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

func (s *Supervisor) startJanitor() error {
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer r.Close()
	s.groups = w
	s.janitor = &exec.Cmd{
		Path: Self, Args: []string{JanitorName, s.dir}, Stdin: r, Dir: "/",
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if err := s.janitor.Start(); err != nil {
		w.Close()
		return err
	}
	return nil
}

// note tells the janitor of a process group that has begun or, negated, ended.
// If the janitor is gone, children still get their parent-death signal.
func (s *Supervisor) note(group int) {
	_ = s.groups.SetWriteDeadline(time.Now().Add(time.Second))
	fmt.Fprintln(s.groups, group)
}

// Janitor is the body of a process that waits for its supervisor to end, in
// whatever way, and then kills the process groups and removes the files that are left.
func Janitor() {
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
	for range 20 {
		if os.RemoveAll(os.Args[1]) == nil {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// Scratch makes an empty directory, which the caller should remove.
func (s *Supervisor) Scratch() (string, error) {
	dir := filepath.Join(s.dir, strconv.FormatInt(s.serial.Add(1), 10))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("making a scratch directory: %w", err)
	}
	return dir, nil
}

// ExcuseFullDisk makes a failure nobody's bug if there is no scratch space left.
func (s *Supervisor) ExcuseFullDisk(o *drivers.Outcome) {
	var fs unix.Statfs_t
	if (o.Status == drivers.Died || o.Status == drivers.Refused) &&
		unix.Statfs(s.dir, &fs) == nil && fs.Blocks > 0 && fs.Bavail*uint64(fs.Bsize) < 1<<20 {
		Overrun{drivers.Limited, "no space is left in " + filepath.Dir(s.dir)}.Apply(o)
	}
}

// Close kills the processes that still run, and removes the scratch space.
func (s *Supervisor) Close() error {
	s.groups.Close()
	_ = s.janitor.Wait() // if it was killed, the files are removed here
	defer s.lock.Close()
	return os.RemoveAll(s.dir)
}
