package capture

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/capture/layer"
)

// A recorder serves the layer in every thread and process of one program.
type recorder struct {
	Options
	calls sync.WaitGroup
	// running ends with the program.
	running context.Context
	stop    func()

	mu              sync.Mutex
	programs        map[object]*program
	bySource        map[string]*program // so that a program that is built again keeps its counts
	binaries        map[digest]*program // those that the program has fetched
	loaded          map[object]*program // made of such a binary, and yet to be built
	awaited         map[uint64]*awaitedContent
	serial, tickets uint64 // the last given out to a case, and to a snapshot
	spent           int    // bytes on disk, and those promised
	reread          int    // bytes read for other launches than a kernel's first
	omissions       []string
	fatal           *savedCase

	// disk is apart from mu, so that no call waits while a case is written.
	disk  sync.Mutex
	saved map[string]*savedCase // by the case's hash
	err   error
}

// An object is an OpenCL object of one process.
type object struct {
	process int
	handle  uint64
}

// A call is one that the layer has reported.
type call struct {
	*layer.Call
	process int
}

func (c call) object(handle uint64) object { return object{c.process, handle} }

func (c call) number(f layer.Function, object, key uint64) uint64 {
	return layer.Number(c.Query(f, object, key))
}

func (c call) text(f layer.Function, object, key uint64) string {
	return layer.Text(c.Query(f, object, key))
}

func newRecorder(o Options) *recorder {
	r := &recorder{
		Options: o, programs: map[object]*program{}, bySource: map[string]*program{}, binaries: map[digest]*program{},
		loaded: map[object]*program{}, awaited: map[uint64]*awaitedContent{}, saved: map[string]*savedCase{},
	}
	r.running, r.stop = context.WithCancel(context.Background())
	return r
}

func (r *recorder) accept(listener *net.UnixListener) {
	for {
		conn, err := listener.AcceptUnix()
		if err != nil {
			listener.Close() // so that no thread waits for us
			return
		}
		r.calls.Go(func() { r.serve(conn) })
	}
}

func (r *recorder) serve(conn *net.UnixConn) {
	// A process that outlives the program is not waited for.
	defer context.AfterFunc(r.running, func() { _ = conn.CloseRead() })()
	c := call{process: peer(conn), Call: layer.Receive(conn)}
	defer c.End(0)
	switch c.Function {
	case layer.Build:
		r.build(c)
	case layer.Compile:
		r.compile(c)
	case layer.Link:
		r.link(c)
	case layer.SaveBinary:
		r.noteBinaries(c)
	case layer.LoadBinary:
		r.recogniseBinary(c)
	case layer.Launch:
		r.launch(c)
	case layer.Delivery:
		r.receive(c)
	}
}

// peer is the process at the other end, or 0.
func peer(conn *net.UnixConn) (process int) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if credentials, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
				process = int(credentials.Pid)
			}
		})
	}
	return process
}

// maxOmissions keeps the list readable.
const maxOmissions = 200

func (r *recorder) omit(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch text := fmt.Sprintf(format, args...); {
	case slices.Contains(r.omissions, text):
	case len(r.omissions) < maxOmissions:
		r.omissions = append(r.omissions, text)
	case len(r.omissions) == maxOmissions:
		r.omissions = append(r.omissions, "More was left out than is listed here.")
	}
}

// next returns a number that is larger than any before it.
func (r *recorder) next() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.serial++
	return r.serial
}

// A savedCase is a file in Dir.
type savedCase struct {
	path    string
	order   uint64
	isBuild bool
	users   int // the calls that it stands for
}

var caseName = regexp.MustCompile(`^\d{5,}-.*\.cl$`)

// A header takes at most headerBytes, beside its values and options.
const headerBytes = 4 << 10

// reserve promises bytes of the disk, unless more than limit would then be spent.
func (r *recorder) reserve(bytes, limit int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.spent+bytes > limit {
		return false
	}
	r.spent += bytes
	return true
}

func (r *recorder) charge(bytes int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.spent += bytes
}

func (r *recorder) refund(bytes int) { r.charge(-bytes) }

// save writes a case, unless an equal one is there. It returns nil if that fails.
func (r *recorder) save(c *corpus.Case, order uint64, name string) *savedCase {
	hash := c.Hash() + fmt.Sprint(DeviceOf(c))
	r.disk.Lock()
	defer r.disk.Unlock()
	if s := r.saved[hash]; s != nil && s.users > 0 {
		s.users++
		return s
	}
	s := &savedCase{filepath.Join(r.Dir, fmt.Sprintf("%05d-%.100s.cl", order, name)), order, len(c.Tests) == 0, 1}
	added, err := c.Save(s.path)
	if r.charge(added); err != nil {
		r.err = cmp.Or(r.err, fmt.Errorf("saving a case: %w", err))
		return nil
	}
	r.saved[hash] = s
	return s
}

// withdraw takes back one call of save.
func (r *recorder) withdraw(s *savedCase) {
	r.disk.Lock()
	defer r.disk.Unlock()
	if s.users--; s.users == 0 {
		r.err = cmp.Or(r.err, os.Remove(s.path))
	}
}

// noteDeath remembers the case of a call during which the program ended.
func (r *recorder) noteDeath(s *savedCase) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fatal = cmp.Or(r.fatal, s)
}

func (r *recorder) finish() (*Recording, error) {
	r.stop()
	r.calls.Wait()
	recording := &Recording{Bytes: r.spent, Omissions: r.omissions}
	for _, s := range slices.SortedFunc(maps.Values(r.saved), func(a, b *savedCase) int { return cmp.Compare(a.order, b.order) }) {
		if s.users == 0 {
			continue
		}
		if recording.Cases = append(recording.Cases, s.path); s.isBuild {
			recording.Builds++
		} else {
			recording.Launches++
		}
	}
	if r.fatal != nil {
		recording.Fatal = r.fatal.path
	}
	return recording, r.err
}
