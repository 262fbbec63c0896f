package opencl

// #include <stdio.h>
// #include <stdlib.h>
// #include "icd.h"
import "C"

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unsafe"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

// A Session is a context on one device, with at most one program. It lasts as long as the process.
type Session struct {
	device, context, queue, program C.handle

	owned []object // the program and what its launches made, oldest first
}

type object struct {
	release C.int
	handle  C.handle
}

// Open makes a context and a queue.
func (d Device) Open() (*Session, error) {
	s := &Session{device: d.id}
	var code C.int32_t
	if s.context = C.create_context(d.platform, d.id, &code); code != 0 {
		return nil, check("clCreateContext", "", code)
	}
	if s.queue = C.create_queue(s.context, d.id, 0, &code); code != 0 {
		return nil, check("clCreateCommandQueue", "", code)
	}
	return s, nil
}

// own notes a new object for release, if the call that made it succeeded.
func (s *Session) own(call string, phase drivers.Phase, code C.int32_t, o object) error {
	if code == 0 {
		s.owned = append(s.owned, o)
	}
	return check(call, phase, code)
}

// Release frees the program, and all that its launches left.
func (s *Session) Release() { s.releaseFrom(0) }

func (s *Session) releaseFrom(first int) {
	enter(drivers.PhaseRelease)
	for _, o := range slices.Backward(s.owned[first:]) {
		C.release(o.release, o.handle)
	}
	s.owned = s.owned[:first]
}

// Build makes the session's program, and returns the build log. The caller must Release it.
func (s *Session) Build(source string, options []string) (log string, err error) {
	enter(drivers.PhaseBuild)
	if !strings.HasSuffix(source, "\n") {
		source += "\n" // some runtimes refuse an empty string
	}
	text, size := C.CString(source), C.size_t(len(source))
	defer C.free(unsafe.Pointer(text))
	var code C.int32_t
	program := C.create_program(s.context, 1, &text, &size, &code)
	return s.build("clCreateProgramWithSource", program, code, options)
}

// IsSPIRV reports whether a compiler's output is SPIR-V, by its magic number.
func IsSPIRV(output []byte) bool { return bytes.HasPrefix(output, []byte{0x03, 0x02, 0x23, 0x07}) }

// Load is Build for what another compiler made: SPIR-V, or else a binary of the runtime's own, such as PTX.
// Only a device that lists SPIR-V among its formats has the call that takes it.
func (s *Session) Load(output []byte, options []string) (log string, err error) {
	enter(drivers.PhaseBuild)
	data, size, device := C.CBytes(append(slices.Clip(output), 0)), C.size_t(len(output)), s.device // PTX is read as a string
	defer C.free(data)
	var code C.int32_t
	if IsSPIRV(output) {
		program := C.create_program_with_il(s.context, data, size, &code)
		return s.build("clCreateProgramWithIL", program, code, options)
	}
	program := C.create_program_with_binary(s.context, 1, &device, &size, &data, nil, &code)
	return s.build("clCreateProgramWithBinary", program, code, options)
}

// build builds the program that a call has just made, if it has.
func (s *Session) build(call string, program C.handle, code C.int32_t, options []string) (log string, err error) {
	const buildLog = 0x1183
	device := s.device
	if err := s.own(call, drivers.PhaseBuild, code, object{C.RELEASE_PROGRAM, program}); err != nil {
		return "", err
	}
	s.program = program
	code = C.build_program(program, 1, &device, cString(strings.Join(options, " ")), nil, nil)
	log = query(func(room C.size_t, value unsafe.Pointer, size *C.size_t) C.int32_t {
		return C.get_build_info(program, device, buildLog, room, value, size)
	}).text()
	return log, check("clBuildProgram", drivers.PhaseBuild, code)
}

// Binary is what the runtime has made of the program, such as PTX; nil if it does not tell.
func (s *Session) Binary() []byte {
	const binarySizes, binaries = 0x1165, 0x1166
	size := info(C.PROGRAM_INFO, s.program, binarySizes).number()
	if size == 0 {
		return nil
	}
	data := C.malloc(C.size_t(size))
	defer C.free(data)
	if C.get_info(C.PROGRAM_INFO, s.program, binaries, C.size_t(unsafe.Sizeof(data)), unsafe.Pointer(&data), nil) != 0 {
		return nil
	}
	return C.GoBytes(data, C.int(size))
}

// Run launches one kernel of the program, and returns what its buffers and images then hold.
// An error that is no *Error means that the test itself is malformed.
func (s *Session) Run(t corpus.Test) ([][]byte, error) {
	enter(drivers.PhaseKernel)
	first := len(s.owned)
	var code C.int32_t
	kernel := C.create_kernel(s.program, cString(t.Kernel), &code)
	if err := s.own("clCreateKernel", drivers.PhaseKernel, code, object{C.RELEASE_KERNEL, kernel}); err != nil {
		return nil, err
	}
	readers := make([]reader, len(t.Args))
	objects := make([]C.handle, len(t.Args))
	for i, arg := range t.Args {
		var err error
		if owner := t.Owner(i); owner != i {
			readers[i], err = readers[owner], passObject(kernel, i, objects[owner])
		} else {
			objects[i], readers[i], err = s.setArg(kernel, i, arg)
		}
		if err != nil {
			return nil, err
		}
	}
	enter(drivers.PhaseRun)
	event, err := s.enqueue(kernel, t.Launch)
	if err != nil {
		return nil, err
	}
	buffers, err := s.collect(event, readers)
	if e, ok := errors.AsType[*Error](err); ok {
		e.Launched = true
		return nil, e
	}
	s.releaseFrom(first)
	return buffers, nil
}

func (s *Session) enqueue(kernel C.handle, l corpus.Launch) (event C.handle, err error) {
	dims := min(max(l.Dims, 1), 3)
	// sizes is nil if all are zero, which OpenCL takes for the default.
	sizes := func(v [3]int) *C.size_t {
		if slices.Max(v[:dims]) == 0 {
			return nil
		}
		return &(&[3]C.size_t{C.size_t(v[0]), C.size_t(v[1]), C.size_t(v[2])})[0]
	}
	if slices.Min(l.Global[:dims]) < 1 {
		return nil, errors.New("the launch has no work-items")
	}
	code := C.enqueue_kernel(s.queue, kernel, C.uint32_t(dims), sizes(l.Offset), sizes(l.Global), sizes(l.Local), 0, nil, &event)
	return event, s.own("clEnqueueNDRangeKernel", drivers.PhaseRun, code, object{C.RELEASE_EVENT, event})
}

// collect waits for a launch and reads its results.
func (s *Session) collect(event C.handle, readers []reader) ([][]byte, error) {
	const executionStatus = 0x11D3
	if err := check("clFinish", drivers.PhaseRun, C.finish(s.queue)); err != nil {
		return nil, err
	}
	C.fflush(nil) // what the kernel printed
	if status := int32(info(C.EVENT_INFO, event, executionStatus).number()); status < 0 {
		return nil, check("the kernel's event", drivers.PhaseRun, status)
	}
	buffers := make([][]byte, len(readers))
	for i, read := range readers {
		if read == nil {
			continue
		}
		var err error
		if buffers[i], err = read(); err != nil {
			return nil, err
		}
	}
	return buffers, nil
}
