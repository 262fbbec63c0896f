package pool

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers/internal/opencl"
	"github.com/clfuzz/clfuzz/drivers/internal/proc"
	"github.com/clfuzz/clfuzz/internal/janitor"
)

// workerName is a worker's os.Args[0]. Its argument is the runtime's library.
const workerName = "clfuzz-worker"

// The descriptors that a worker inherits.
const (
	requestFD = 3 + iota
	replyFD
	recordFD
)

var hooked bool

// Main must be the first call of main, or of TestMain, in a program that opens a
// Pool. A Pool's helper processes are that same program, and in them Main never returns.
func Main() {
	hooked = true
	janitor.Main()
	if len(os.Args) != 2 || os.Args[0] != workerName {
		return
	}
	_ = os.WriteFile("/proc/self/comm", []byte(os.Args[0]), 0) // for top, which would show "exe"
	if err := serve(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	syscall.Exit(0)
}

type operation uint8

const (
	opLoad   operation = iota // load the library, and describe its devices
	opOpen                    // make a context on Device
	opBuild                   // build Source, or load Output; release it unless it is built and Keep is set
	opLaunch                  // run Tests, and release the program
)

type request struct {
	Op      operation
	Device  int
	Source  string
	Output  []byte
	Options []string
	LLVM    []string // options
	Binary  bool     // reply with the program's
	Reload  []string // options with which to load that binary in the program's place
	Keep    bool
	Tests   []corpus.Test
}

type reply struct {
	Devices []opencl.Description
	Maps    string
	Log     string
	Binary  []byte
	Buffers [][][]byte
	Refusal *opencl.Error
	Problem string        // the text of any error, a refusal too
	CPU     time.Duration // since the worker began, its children's included
}

// A server is the worker's end of the conversation.
type server struct {
	library string
	devices []opencl.Device
	session *opencl.Session
}

func serve(library string) error {
	for fd := requestFD; fd <= recordFD; fd++ {
		syscall.CloseOnExec(fd)
	}
	requests := gob.NewDecoder(os.NewFile(requestFD, "requests"))
	replies := gob.NewEncoder(os.NewFile(replyFD, "replies"))
	record := os.NewFile(recordFD, "record")
	defer record.Close()
	s := &server{library: library}
	return opencl.Host(record, func() {
		for {
			var q request
			if requests.Decode(&q) != nil || replies.Encode(s.answer(q)) != nil {
				return
			}
		}
	})
}

func (s *server) answer(q request) (r reply) {
	if err := s.do(q, &r); err != nil {
		r.Problem = err.Error()
		r.Refusal, _ = errors.AsType[*opencl.Error](err)
	}
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if syscall.Getrusage(who, &usage) == nil {
			r.CPU += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
	}
	return r
}

func (s *server) do(q request, r *reply) (err error) {
	// A fault of ours must not pass for the driver's crash.
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error in the worker: %v", p)
		}
	}()
	switch q.Op {
	case opLoad:
		s.devices, err = opencl.Load(s.library)
		for _, d := range s.devices {
			r.Devices = append(r.Devices, d.Describe())
		}
		maps, _ := os.ReadFile("/proc/self/maps")
		r.Maps = string(maps)
	case opOpen:
		s.session, err = s.devices[q.Device].Open()
	case opBuild:
		if len(q.LLVM) > 0 {
			opencl.SetLLVMOptions(q.LLVM)
		}
		if len(q.Output) > 0 {
			r.Log, err = s.session.Load(q.Output, q.Options)
		} else {
			r.Log, err = s.session.Build(q.Source, q.Options)
		}
		if err == nil && len(q.Reload) > 0 {
			r.Log, err = s.session.Load(s.session.Binary(), q.Reload)
		}
		r.Log = proc.Clip(r.Log)
		if err == nil && q.Binary {
			r.Binary = s.session.Binary()
		}
		if err != nil || !q.Keep {
			s.release(err)
		}
	case opLaunch:
		for _, test := range q.Tests {
			var buffers [][]byte
			if buffers, err = s.session.Run(test); err != nil {
				break
			}
			r.Buffers = append(r.Buffers, buffers)
		}
		s.release(err)
	}
	return err
}

// release leaves alone a context that is broken, where it might hang: the worker is about to be killed.
func (s *server) release(err error) {
	if refusal, ok := errors.AsType[*opencl.Error](err); !ok || refusal.Harmless() {
		s.session.Release()
	}
}
