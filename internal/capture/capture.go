// Package capture runs an unchanged program, and saves its OpenCL builds and launches as cases.
// It starts no device of its own, and judges nothing.
package capture

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/capture/layer"
	"github.com/clfuzz/clfuzz/internal/janitor"
)

// Options say what to keep.
type Options struct {
	// Dir receives the cases. It is made if there are any.
	Dir string
	// Budget bounds the bytes in Dir. Half of it is kept for builds and for the first launch of each kernel.
	Budget int
	// Launches is how many launches of each kernel are all taken. After those, one is taken each time that their count has doubled.
	Launches int
}

// A Recording says what was captured.
type Recording struct {
	State *os.ProcessState
	// Cases are the files, in the order of the program's calls.
	Cases            []string
	Builds, Launches int
	Bytes            int
	// Omissions say, in a sentence each, what the cases lack.
	Omissions []string
	// Fatal is the case of a call that never returned, if there was one.
	Fatal string
}

// The notes in a captured case's header.
const (
	callNote     = "captured"
	platformNote = "platform"
	deviceNote   = "device"
	driverNote   = "driver"
)

const buildCall = "build"

// IsBuild reports whether c is a captured build, for which no launch should be guessed.
func IsBuild(c *corpus.Case) bool { return c.Notes[callNote] == buildCall && len(c.Tests) == 0 }

// A Device is what a program built or launched on, by the names that OpenCL gives.
type Device struct{ Platform, Name, Driver string }

// DeviceOf returns the device on which c was captured.
func DeviceOf(c *corpus.Case) Device {
	return Device{c.Notes[platformNote], c.Notes[deviceNote], c.Notes[driverNote]}
}

// omissionsFile keeps a Recording's Omissions beside its cases.
const omissionsFile = "omitted.txt"

// Omissions returns what the capture in dir left out; nothing if dir is no capture.
func Omissions(dir string) []string {
	text, _ := corpus.ReadText(filepath.Join(dir, omissionsFile))
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

// Holds reports whether dir holds an earlier capture.
func Holds(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return caseName.MatchString(e.Name()) || e.Name() == omissionsFile })
}

// Run runs a program to its end, and passes on to it each signal that comes on signals.
// The program must have called janitor.Main. With a Recording, an error means that some case could not be written.
func Run(program *exec.Cmd, signals <-chan os.Signal, o Options) (*Recording, error) {
	scratch, err := janitor.Start()
	if err != nil {
		return nil, err
	}
	defer scratch.Close()
	// A socket's name must be short, whatever TMPDIR is.
	dir, err := os.Open(scratch.Dir)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	socket := procPath(dir) + "/socket"
	library, err := openLibrary(socket)
	if err != nil {
		return nil, err
	}
	defer library.Close()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	if err != nil {
		return nil, err
	}
	defer listener.Close()

	program.Env = append(program.Environ(), environment(program.Environ(), procPath(library))...)
	program.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := program.Start(); err != nil {
		return nil, err
	}
	r := newRecorder(o)
	r.calls.Go(func() { r.accept(listener) })
	wait(program, signals)
	listener.Close()
	recording, err := r.finish()
	recording.State = program.ProcessState
	if len(recording.Omissions) > 0 {
		text := strings.Join(recording.Omissions, "\n") + "\n"
		err = errors.Join(err, os.MkdirAll(o.Dir, 0o777), os.WriteFile(filepath.Join(o.Dir, omissionsFile), []byte(text), 0o666))
	}
	return recording, err
}

// procPath is a short name by which other processes reach an open file.
func procPath(f *os.File) string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), f.Fd()) }

// openLibrary keeps the layer in memory, since TMPDIR may be mounted noexec.
func openLibrary(socket string) (*os.File, error) {
	image, err := layer.Library(socket)
	if err != nil {
		return nil, err
	}
	const name = "libclfuzz-layer.so"
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("making the layer's library: %w", err)
	}
	library := os.NewFile(uintptr(fd), name)
	if _, err := library.Write(image); err != nil {
		return nil, errors.Join(err, library.Close())
	}
	return library, nil
}

func wait(program *exec.Cmd, signals <-chan os.Signal) {
	ended := make(chan struct{})
	go func() {
		_ = program.Wait() // its ProcessState says how it ended
		close(ended)
	}()
	for {
		select {
		case signal := <-signals:
			_ = program.Process.Signal(signal) // it may have just ended
		case <-ended:
			return
		}
	}
}

// environment lists the variables that put the library into a program that has env.
func environment(env []string, library string) []string {
	extended := func(key, item string) string {
		for _, pair := range slices.Backward(env) {
			if strings.HasPrefix(pair, key+"=") && pair != key+"=" {
				return pair + ":" + item
			}
		}
		return key + "=" + item
	}
	return []string{
		extended("OPENCL_LAYERS", library),
		extended("LD_PRELOAD", library), // for loaders that know no layers
		extended("ASAN_OPTIONS", "verify_asan_link_order=0"),
		"PYOPENCL_NO_CACHE=1", // or pyopencl would load the binaries of an earlier run
	}
}
