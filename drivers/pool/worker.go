package pool

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/internal/native"
	"github.com/clfuzz/clfuzz/drivers/internal/opencl"
	"github.com/clfuzz/clfuzz/drivers/internal/proc"
)

// setUpTime bounds the own time of loading a runtime, and of making a context.
const setUpTime = 30 * time.Second

// A worker is the parent's end of a process that has loaded one runtime. One goroutine uses it at a time.
type worker struct {
	pool     *Pool
	dir      string
	process  *proc.Process
	files    []*os.File // our ends of its channel, and its record
	record   *os.File
	requests *gob.Encoder
	replies  *gob.Decoder

	device *device  // whose worker it is
	env    []string // that a variant has added
	opened bool     // it has a context on that device
	jobs   int
	cpu    time.Duration // at its last reply
	memory int64         // resident, after its last job
	warm   int64         // resident, after its first
}

// startWorker starts a process and has it load the library.
func (p *Pool) startWorker(ctx context.Context, lib *library, e drivers.Experiment) (*worker, reply, error) {
	w := &worker{pool: p}
	if err := w.spawn(lib, e); err != nil {
		w.close()
		return nil, reply{}, fmt.Errorf("starting a worker: %w", err)
	}
	r, err := w.setUp(ctx, request{Op: opLoad})
	if err != nil {
		w.close()
		return nil, r, err
	}
	return w, r, nil
}

func (w *worker) spawn(lib *library, e drivers.Experiment) (err error) {
	if w.dir, err = w.pool.supervisor.Scratch(); err != nil {
		return err
	}
	// The record is in memory, so that a full disk cannot fault the worker that writes it.
	fd, err := unix.MemfdCreate("clfuzz-record", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	w.record = os.NewFile(uintptr(fd), "record")
	w.files = append(w.files, w.record)
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirRequests.Close()
	w.files = append(w.files, requests)
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirReplies.Close()
	w.files = append(w.files, replies)
	w.requests, w.replies = gob.NewEncoder(requests), gob.NewDecoder(replies)
	w.process, err = w.pool.supervisor.Start(proc.Spec{
		Path: proc.Self, Args: []string{workerName, lib.path}, Env: slices.Concat(lib.environment(w.dir), e.Env, llvmEnvironment(e.LLVM)),
		Dir: w.dir, Files: []*os.File{theirRequests, theirReplies, w.record}, Verbose: len(e.LLVM) > 0,
	})
	return err
}

// llvmEnvironment carries options to the LLVM that Intel's CPU runtime has linked in.
func llvmEnvironment(options []string) []string {
	if len(options) == 0 {
		return nil
	}
	return []string{"CL_CONFIG_LLVM_OPTIONS=" + strings.Join(options, " ")}
}

func (w *worker) close() {
	if w.process != nil {
		w.process.Close()
	}
	for _, f := range w.files {
		f.Close()
	}
	os.RemoveAll(w.dir)
}

// setUp makes a call whose failure says nothing about any case.
func (w *worker) setUp(ctx context.Context, q request) (reply, error) {
	r, end, err := w.call(ctx, w.process.Watch(proc.Limits{Time: setUpTime, Memory: w.pool.memory}), q)
	if err != nil {
		return r, err
	}
	problem := r.Problem
	switch {
	case end == nil:
	case end.Status == drivers.TimedOut:
		problem = fmt.Sprintf("the runtime did not start in %v", setUpTime)
	default:
		problem = "the runtime died as it started (" + cmp.Or(end.Signal, fmt.Sprint("exit status ", end.Code)) + ")"
		r.Log = end.Log
	}
	printed := strings.TrimSpace(w.process.Output() + r.Log)
	if problem == "" {
		return r, nil
	}
	if printed != "" {
		problem += ": " + printed[:min(len(printed), 500)]
	}
	return r, errors.New(problem)
}

// call makes one request. If the worker dies or must be stopped, the outcome says how.
func (w *worker) call(ctx context.Context, watch *proc.Watch, q request) (reply, *drivers.Outcome, error) {
	var r reply
	var broken error
	done := make(chan struct{})
	go func() {
		defer close(done)
		if broken = w.requests.Encode(q); broken == nil {
			broken = w.replies.Decode(&r)
		}
	}()
	overrun, err := watch.Wait(ctx, done)
	if err == nil && overrun == nil {
		if broken == nil {
			w.cpu = r.CPU
			return r, nil, nil
		}
		overrun, err = watch.Wait(ctx, w.process.Exited())
	}
	if err != nil {
		return reply{}, nil, err
	}
	if overrun != nil && overrun.Status == drivers.TimedOut {
		watch.Abort(ctx, opencl.ReadRecord(w.record).Thread)
	}
	if err := w.process.Kill(); err != nil {
		return reply{}, nil, err
	}
	return reply{}, w.postMortem(overrun), nil
}

func (w *worker) postMortem(overrun *proc.Overrun) *drivers.Outcome {
	record, exit := opencl.ReadRecord(w.record), w.process.Exit()
	w.cpu = max(w.cpu, exit.CPU)
	o := &drivers.Outcome{Status: drivers.Died, Phase: record.Phase, Code: exit.Code, Backtrace: w.backtrace(record)}
	signal := cmp.Or(record.Signal, exit.Signal)
	if signal != 0 {
		o.Signal, o.Code = unix.SignalName(signal), 0
	}
	switch {
	case overrun != nil:
		overrun.Apply(o)
	case record.External || proc.External(signal):
		proc.Overrun{Status: drivers.Limited, Reason: "the worker was sent " + o.Signal + " from outside"}.Apply(o)
	}
	return o
}

// backtrace keeps the frames between the recorder's and those of our call into the driver.
func (w *worker) backtrace(record opencl.Record) []drivers.Frame {
	maps := native.ParseMaps(record.Maps)
	host, _ := maps.Find(record.Host)
	ours := func(address uint64) bool {
		path, _ := maps.Find(address)
		return path == host
	}
	stack := record.Stack[max(0, slices.IndexFunc(record.Stack, ours)):] // a sanitizer's frame may come first
	for len(stack) > 0 && ours(stack[0]) {
		stack = stack[1:]
	}
	interrupted := record.Signal != 0 && len(stack) > 0
	if interrupted {
		stack = stack[1:] // the kernel's trampoline
	}
	var frames []drivers.Frame
	for i, address := range stack {
		path, offset := maps.Find(address)
		switch {
		case path == host:
			return frames
		case path == "" || filepath.Dir(path) == "/" || strings.HasPrefix(path, w.dir+"/"):
			frames = append(frames, drivers.Frame{}) // the kernel's own code
		default:
			frames = append(frames, w.pool.symbols.Frame(path, offset, i > 0 || !interrupted))
		}
	}
	return frames
}
