// Package pool finds the OpenCL runtimes and offline compilers of a machine, and
// runs each in child processes. No driver is ever loaded into the caller, and no
// child outlives it. A program that opens a Pool must first call Main.
package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/internal/native"
	"github.com/clfuzz/clfuzz/drivers/internal/proc"
)

// A Source is a runtime or an offline compiler that the user names.
type Source struct {
	// ICD is a runtime's library, an .icd file, or a directory of those.
	ICD string
	// Command is, if there is no ICD, a compiler's command line, with {} for
	// the file, {options} for the build options and {out} for its output.
	Command []string
	// Verify holds command lines that check that output, and RunOn the runtimes that run it, each named as ICD is.
	Verify        [][]string
	RunOn         []string
	Env           []string // K=V
	Label, Vendor string
	Name          string // the device's ID, in place of the one made up
}

// Options say which devices to open. The zero value opens all that are installed.
type Options struct {
	Sources []Source // if there are any, only these are used
	// A device is used if its ID contains some text of Keep, or Keep is empty, and none of Skip.
	Keep, Skip []string
	Jobs       int   // how many jobs the caller runs at once; 0 for one on each core
	Memory     int64 // resident bytes for one compiler; 0 for a share of the machine's
	// Upkeep overrules the built-in table of what counts as current.
	Upkeep []drivers.Upkeep
}

// Unusable is a runtime or compiler that is installed, but cannot be tested.
type Unusable struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
	Remedy string `json:"remedy,omitempty"`
}

func (u Unusable) String() string {
	if u.Remedy == "" {
		return u.Name + ": " + u.Reason
	}
	return u.Name + ": " + u.Reason + " (" + u.Remedy + ")"
}

// A Pool owns devices and their processes. It does not bound how many jobs run at once.
type Pool struct {
	opts       Options
	supervisor *proc.Supervisor
	symbols    native.Symbols
	idle       idleWorkers
	// The limits on one process: a command that the user names may have its job's whole share.
	memory, commandMemory int64

	devices  []drivers.Device
	unusable []Unusable
	lacks    []Unusable
	filtered []string // the names of what Keep and Skip left out
}

// Open finds the devices. It fails if a Source cannot be used, but not if it finds nothing.
func Open(ctx context.Context, opts Options) (*Pool, error) {
	if !hooked {
		return nil, errors.New("pool.Main must be called at the start of main or TestMain")
	}
	supervisor, err := proc.NewSupervisor()
	if err != nil {
		return nil, err
	}
	jobs, total := cmp.Or(max(opts.Jobs, 0), runtime.GOMAXPROCS(0)), proc.MachineMemory()
	share := max(total/2/int64(jobs), 1<<30)
	p := &Pool{
		opts: opts, supervisor: supervisor,
		idle:   idleWorkers{perKind: jobs + 1, memory: total / 3},
		memory: cmp.Or(opts.Memory, min(share, 4<<30)), commandMemory: cmp.Or(opts.Memory, share),
	}
	// On a full disk every compiler would seem to be broken.
	err = p.discover(ctx)
	if err = cmp.Or(supervisor.ErrIfFull(), err); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// Devices lists the usable devices, runtimes first, in an order that is the same each time.
func (p *Pool) Devices() []drivers.Device { return slices.Clone(p.devices) }

// Unusable lists what was found but does not work.
func (p *Pool) Unusable() []Unusable { return slices.Clone(p.unusable) }

// Lacks lists what the current and outdated compilers need in order to be tested in full.
func (p *Pool) Lacks() []Unusable { return slices.Clone(p.lacks) }

// ErrIfEmpty returns nil if there is a device. Otherwise it says why not, and what to do.
func (p *Pool) ErrIfEmpty() error {
	if len(p.devices) > 0 {
		return nil
	}
	lines := []string{"no usable OpenCL runtime or offline compiler"}
	for _, u := range p.unusable {
		lines = append(lines, "  "+u.String())
	}
	if len(p.filtered) > 0 {
		lines = append(lines, fmt.Sprintf("--device and --skip-device leave out %s; `clfuzz devices` lists the ids", strings.Join(p.filtered, ", ")))
	} else {
		lines = append(lines,
			"Install one (Debian, Ubuntu: sudo apt install pocl-opencl-icd mesa-opencl-icd oclgrind clang),",
			"or name your own with --icd LIBRARY or --cmd \"COMPILER {}\"")
	}
	return errors.New(strings.Join(lines, "\n"))
}

// Close ends every process, those of running jobs too, and removes the scratch files.
func (p *Pool) Close() error {
	p.idle.close()
	return p.supervisor.Close()
}
