// Package opencl is a thin binding to OpenCL runtimes. It opens a runtime's own
// library with dlopen, so it needs no loader and no headers, and reaches runtimes
// that nobody has registered.
//
// Drivers crash, hang and print. All but ReadRecord is for a disposable process,
// and only from within Host; package pool arranges that.
package opencl

// #cgo LDFLAGS: -ldl -lpthread
// #include "host.h"
import "C"

import (
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"
	"unsafe"

	"github.com/clfuzz/clfuzz/drivers"
)

var hosted func()

// Host calls f on a thread with a large stack, and takes over the process's fatal
// signals for good. If the process then crashes or a driver calls exit, the file
// tells ReadRecord where.
func Host(record *os.File, f func()) error {
	hosted = f
	if errno := C.host_run(C.int(record.Fd())); errno != 0 {
		return fmt.Errorf("starting the driver's thread: %w", syscall.Errno(errno))
	}
	return nil
}

//export hostMain
func hostMain() { hosted() }

var phases = []drivers.Phase{drivers.PhaseBuild, drivers.PhaseKernel, drivers.PhaseRun, drivers.PhaseRelease}

func enter(phase drivers.Phase) { C.host_set_phase(C.int(slices.Index(phases, phase))) }

// A Record is what a hosting process is doing, or was when it ended.
type Record struct {
	Phase    drivers.Phase
	Thread   int            // the id of the thread that calls the driver
	Signal   syscall.Signal // that ended the process, if one did
	External bool           // another process sent it
	// Stack holds the addresses of the last thread's frames, from the recorder's own outwards.
	Stack []uint64
	Host  uint64 // an address in the hosting program
	Maps  string // /proc/PID/maps at the end
}

// ReadRecord reads the file that another process gave to Host. What was never written is zero.
func ReadRecord(file *os.File) Record {
	var raw C.struct_record
	data, _ := io.ReadAll(io.NewSectionReader(file, 0, 64<<20))
	n := copy(unsafe.Slice((*byte)(unsafe.Pointer(&raw)), unsafe.Sizeof(raw)), data)
	r := Record{
		Phase:  phases[uint(raw.phase)%uint(len(phases))], // a wild write may have reached it
		Thread: int(raw.thread), Signal: syscall.Signal(raw.signal), External: raw.external != 0,
		Host: uint64(raw.host), Maps: string(data[n:]),
	}
	for _, address := range raw.frames {
		if address == 0 {
			break
		}
		r.Stack = append(r.Stack, uint64(address))
	}
	return r
}
