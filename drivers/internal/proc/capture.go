package proc

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// These are how many bytes of a log are kept at each end.
const (
	keep        = 32 << 10
	keepVerbose = 4 << 20
)

// A clip holds the beginning and the end of what is written to it.
type clip struct {
	keep       int
	head, tail []byte
	total      int
}

func (c *clip) write(b []byte) {
	c.total += len(b)
	n := min(c.keep-len(c.head), len(b))
	c.head = append(c.head, b[:n]...)
	c.tail = append(c.tail, b[n:]...)
	if len(c.tail) > 2*c.keep {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-c.keep:]...)
	}
}

func (c *clip) String() string {
	if c.total <= 2*c.keep {
		return string(c.head) + string(c.tail)
	}
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", c.head, c.total-2*c.keep, c.tail[len(c.tail)-c.keep:])
}

// Clip cuts the middle out of a long log.
func Clip(log string) string {
	c := clip{keep: keep}
	c.write([]byte(log))
	return c.String()
}

// JoinLogs starts each log that is not empty on a line of its own.
func JoinLogs(logs ...string) string {
	var b strings.Builder
	for _, log := range logs {
		b.WriteString(log)
		if log != "" && !strings.HasSuffix(log, "\n") {
			b.WriteByte('\n')
		}
	}
	return b.String()
}

// A capture keeps a pipe empty, so that its writer never waits.
type capture struct {
	pipe *os.File
	conn syscall.RawConn

	mu   sync.Mutex // held while reading, which keeps the text in order
	text clip
}

func newCapture(verbose bool) (c *capture, w *os.File, err error) {
	c = &capture{text: clip{keep: keep}}
	if verbose {
		c.text.keep = keepVerbose
	}
	if c.pipe, w, err = os.Pipe(); err != nil {
		return nil, nil, err
	}
	c.conn, _ = c.pipe.SyscallConn() // fails only for a nil file
	go func() {
		for open := true; open; {
			err := c.conn.Read(func(fd uintptr) bool {
				var empty bool
				empty, open = c.drain(fd)
				return !empty
			})
			open = open && err == nil
		}
	}()
	return c, w, nil
}

// drain reads at least what the pipe held, but does not keep up with a flood.
func (c *capture) drain(fd uintptr) (empty, open bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var buf [16 << 10]byte
	for range 64 {
		n, err := unix.Read(int(fd), buf[:])
		if n <= 0 {
			return err == unix.EAGAIN, err == unix.EAGAIN || err == unix.EINTR
		}
		c.text.write(buf[:n])
	}
	return false, true
}

// take returns all that was written before the call, and forgets it.
func (c *capture) take() string {
	_ = c.conn.Control(func(fd uintptr) { c.drain(fd) }) // fails only after close
	c.mu.Lock()
	defer c.mu.Unlock()
	text := c.text.String()
	c.text = clip{keep: c.text.keep}
	return text
}

func (c *capture) close() { c.pipe.Close() }
