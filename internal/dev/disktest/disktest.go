// Package disktest gives a test a small file system that it can fill or make read-only.
package disktest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// A Disk is a file system that only the test and its children see.
type Disk struct {
	Dir string
	t   *testing.T
}

const insideVariable = "DISKTEST_INSIDE"

// Run calls test with an empty disk. Mounting takes a namespace, and only a new
// process can have one, so Run must be all that a top-level test does: it runs
// that test again in a child. It skips the test where namespaces are forbidden.
func Run(t *testing.T, megabytes int, test func(*Disk)) {
	if os.Getenv(insideVariable) == t.Name() {
		d := &Disk{t.TempDir(), t}
		if err := unix.Mount("disktest", d.Dir, "tmpfs", 0, fmt.Sprintf("size=%dm", megabytes)); err != nil {
			t.Skipf("cannot mount a file system: %v", err)
		}
		t.Cleanup(func() { d.check(unix.Unmount(d.Dir, unix.MNT_DETACH)) })
		test(d)
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), insideVariable+"="+t.Name())
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	output, err := child.CombinedOutput()
	switch {
	case child.ProcessState == nil:
		t.Skipf("cannot make a user namespace: %v", err)
	case err != nil:
		t.Fatalf("%v\n%s", err, output)
	case strings.Contains(string(output), "--- SKIP: "+t.Name()):
		t.Skipf("%s", output)
	}
}

func (d *Disk) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *Disk) ballast() string { return filepath.Join(d.Dir, "ballast") }

// Fill takes all the space that is left.
func (d *Disk) Fill() {
	file, err := os.OpenFile(d.ballast(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	d.check(err)
	defer file.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
	if !errors.Is(err, unix.ENOSPC) {
		d.t.Fatal(err)
	}
}

// Free gives back what Fill took.
func (d *Disk) Free() { d.check(os.Remove(d.ballast())) }

// Freeze mounts the disk read-only. No file on it may be open for writing.
func (d *Disk) Freeze() { d.check(unix.Mount("", d.Dir, "", unix.MS_REMOUNT|unix.MS_RDONLY, "")) }
