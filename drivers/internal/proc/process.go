package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/drivers"
)

// A Spec says what to start.
type Spec struct {
	Path  string
	Args  []string   // with the program's name
	Env   []string   // added to ours; of two values, the later holds
	Dir   string     // from Scratch; also its TMPDIR
	Files []*os.File // descriptors 3 and up
	// Verbose keeps megabytes of its output.
	Verbose bool
}

// A Process is a child and everything in its process group.
type Process struct {
	pid    int
	output *capture
	exited chan struct{}
	state  *os.ProcessState // set once exited is closed
}

// Start starts a process. The caller must Close it.
func (s *Supervisor) Start(spec Spec) (*Process, error) {
	output, w, err := newCapture(spec.Verbose)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	cmd := &exec.Cmd{
		Path: spec.Path, Args: spec.Args, Dir: spec.Dir,
		Env:    append(append(os.Environ(), "TMPDIR="+spec.Dir, "PWD="+spec.Dir), spec.Env...),
		Stdout: w, Stderr: w, ExtraFiles: spec.Files,
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL},
	}
	if err := cmd.Start(); err != nil {
		output.close()
		return nil, err
	}
	p := &Process{pid: cmd.Process.Pid, output: output, exited: make(chan struct{})}
	s.janitor.Watch(p.pid)
	// A limit of 1, unlike 0, also keeps the core from a collector such as apport.
	_ = unix.Prlimit(p.pid, unix.RLIMIT_CORE, &unix.Rlimit{Cur: 1, Max: 1}, nil)
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", p.pid), []byte("1000"), 0)
	go func() {
		// Until the leader is reaped, its id cannot pass to a stranger.
		var info unix.Siginfo
		for errors.Is(unix.Waitid(unix.P_PID, p.pid, &info, unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
			continue
		}
		_ = unix.Kill(-p.pid, unix.SIGKILL)
		s.janitor.Forget(p.pid)
		_ = cmd.Wait() // the status is in ProcessState
		p.state = cmd.ProcessState
		close(p.exited)
	}()
	return p, nil
}

// Exited is closed when the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// HasExited reports whether the process has ended.
func (p *Process) HasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Output returns what the process has printed since the last call.
func (p *Process) Output() string { return p.output.take() }

// An Exit is how a process ended.
type Exit struct {
	Signal syscall.Signal // 0 if it exited
	Code   int
	CPU    time.Duration
}

// Exit may be called once the process has ended.
func (p *Process) Exit() Exit {
	if p.state == nil {
		return Exit{Signal: unix.SIGKILL}
	}
	e := Exit{CPU: p.state.UserTime() + p.state.SystemTime()}
	if status := p.state.Sys().(syscall.WaitStatus); status.Signaled() {
		e.Signal = status.Signal()
	} else {
		e.Code = status.ExitStatus()
	}
	return e
}

// External reports whether a signal is one that a user, a scheduler or a resource
// limit sends, and that no fault of the process causes.
func External(signal syscall.Signal) bool {
	switch signal {
	case 0, unix.SIGSEGV, unix.SIGBUS, unix.SIGILL, unix.SIGFPE, unix.SIGABRT, unix.SIGTRAP, unix.SIGSYS:
		return false
	}
	return true
}

// killPatience is how long a killed process may take to go. A GPU's driver
// can need several seconds to take down a context.
const killPatience = 30 * time.Second

// Kill ends the process and waits for that. Its error is drivers.ErrStuck.
func (p *Process) Kill() error {
	if p.HasExited() {
		return nil
	}
	p.signalKill()
	select {
	case <-p.exited:
		return nil
	case <-time.After(killPatience):
		return fmt.Errorf("process %d: %w", p.pid, drivers.ErrStuck)
	}
}

func (p *Process) signalKill() {
	if !p.HasExited() {
		_ = unix.Kill(-p.pid, unix.SIGKILL)
		_ = unix.Kill(p.pid, unix.SIGKILL) // it may have left its group
	}
}

// Close kills the process without waiting for it, and stops reading its output.
func (p *Process) Close() {
	p.signalKill()
	p.output.close()
}
