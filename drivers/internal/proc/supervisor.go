// Package proc runs compilers as child processes that cannot harm the parent or
// outlive it. Each has a process group and a scratch directory of its own and
// bounded output, and is watched for the time and the memory that it uses.
package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/janitor"
)

// Self starts this program again, even if its file has since been replaced.
const Self = "/proc/self/exe"

// A Supervisor owns child processes and their scratch space.
type Supervisor struct {
	janitor *janitor.Janitor
	serial  atomic.Int64
}

// NewSupervisor makes a scratch directory.
func NewSupervisor() (*Supervisor, error) {
	j, err := janitor.Start()
	if err != nil {
		return nil, err
	}
	return &Supervisor{janitor: j}, nil
}

// Scratch makes an empty directory, which the caller should remove.
func (s *Supervisor) Scratch() (string, error) {
	dir := filepath.Join(s.janitor.Dir, strconv.FormatInt(s.serial.Add(1), 10))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("making a scratch directory: %w", err)
	}
	return dir, nil
}

// ErrIfFull returns an error if there is no scratch space left.
func (s *Supervisor) ErrIfFull() error {
	var fs unix.Statfs_t
	if unix.Statfs(s.janitor.Dir, &fs) == nil && fs.Blocks > 0 && fs.Bavail*uint64(fs.Bsize) < 1<<20 {
		return fmt.Errorf("the disk of %s, which holds the scratch files, is full (%w); free some space, or set TMPDIR", filepath.Dir(s.janitor.Dir), unix.ENOSPC)
	}
	return nil
}

// ExcuseFullDisk makes a failure nobody's bug if there is no scratch space left.
func (s *Supervisor) ExcuseFullDisk(o *drivers.Outcome) {
	if o.Status != drivers.Died && o.Status != drivers.Refused {
		return
	}
	if err := s.ErrIfFull(); err != nil {
		Overrun{drivers.Limited, err.Error()}.Apply(o)
	}
}

// Close kills the processes that still run, and removes the scratch space.
func (s *Supervisor) Close() error { return s.janitor.Close() }
