package layer

// #include "layer.h"
import "C"

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"net"
)

// A Function is an OpenCL function, by its place in a driver's table.
type Function uint64

// The functions that the layer reports, with the words of their Call.
const (
	Build      Function = C.BUILD              // program, device or 0, options
	Compile    Function = C.COMPILE            // the same, then the count, programs and names of its headers
	Link       Function = C.LINK               // options, count, programs
	SaveBinary Function = C.PROGRAM_INFO       // program, its list of binaries
	LoadBinary Function = C.CREATE_FROM_BINARY // program, binary, size
	Launch     Function = C.LAUNCH             // queue, kernel, dimensions, offset, global size, local size, arguments, launches left out
	Delivery   Function = C.DELIVERY           // the ticket of a Snapshot, error code, content, size
)

// The functions that Query can call.
const (
	PlatformInfo Function = C.PLATFORM_INFO
	DeviceInfo   Function = C.DEVICE_INFO
	QueueInfo    Function = C.QUEUE_INFO
	MemoryInfo   Function = C.MEMORY_INFO
	ImageInfo    Function = C.IMAGE_INFO
	SamplerInfo  Function = C.SAMPLER_INFO
	ProgramInfo  Function = C.PROGRAM_INFO
	KernelInfo   Function = C.KERNEL_INFO
)

// A Call is a thread of the program that waits in the layer. Once the conversation
// breaks, as it does when the program dies, every method returns a zero value.
type Call struct {
	Function Function
	Words    [8]uint64

	conn   net.Conn
	reader *bufio.Reader
	err    error
}

// Receive reads the call that opens a conversation.
func Receive(conn net.Conn) *Call {
	c := &Call{conn: conn, reader: bufio.NewReader(conn)}
	c.Function, c.Words = c.message()
	return c
}

// Broken reports whether the conversation has broken.
func (c *Call) Broken() bool { return c.err != nil }

func (c *Call) read(size uint64) []byte {
	if c.err != nil {
		return nil
	}
	data := make([]byte, size)
	if _, c.err = io.ReadFull(c.reader, data); c.err != nil {
		return nil
	}
	return data
}

func (c *Call) message() (f Function, words [8]uint64) {
	all := Words(c.read(C.sizeof_struct_message))
	if len(all) > 0 {
		f = Function(all[0])
		copy(words[:], all[1:])
	}
	return f, words
}

func (c *Call) send(operation uint64, words ...uint64) {
	request := make([]byte, C.sizeof_struct_request)
	copy(request, encode(append([]uint64{operation}, words...)))
	if c.err == nil {
		_, c.err = c.conn.Write(request)
	}
}

// maxReply is more than a case can hold.
const maxReply = 4 << 30

func (c *Call) ask(operation uint64, words ...uint64) (data []byte, code int64) {
	c.send(operation, words...)
	reply := Words(c.read(C.sizeof_struct_reply))
	if len(reply) == 0 {
		return nil, 0
	}
	if reply[1] > maxReply {
		c.err = fmt.Errorf("a reply of %d bytes", reply[1])
	}
	return c.read(reply[1]), int64(reply[0])
}

// Words reads a list of pointers or sizes.
func Words(data []byte) []uint64 {
	words := make([]uint64, len(data)/8)
	_, _ = binary.Decode(data, binary.LittleEndian, words) // the length fits
	return words
}

// Number reads an unsigned integer of any size.
func Number(data []byte) uint64 {
	var word [8]byte
	copy(word[:], data)
	return binary.LittleEndian.Uint64(word[:])
}

// Text reads a string that may end in a NUL.
func Text(data []byte) string { return string(bytes.TrimRight(data, "\x00")) }

// Peek reads the program's memory. A null pointer gives nil.
func (c *Call) Peek(address, size uint64) []byte {
	if address == 0 {
		return nil
	}
	data, _ := c.ask(C.PEEK, address, size)
	return data
}

// String reads a C string from the program's memory.
func (c *Call) String(address uint64) string { return string(c.Peek(address, C.TO_NUL)) }

// Query calls one of the clGet...Info functions, and returns nil if that fails.
func (c *Call) Query(f Function, object, key uint64) []byte {
	if object == 0 {
		return nil
	}
	data, _ := c.ask(C.QUERY, uint64(f), object, key)
	return data
}

// Snapshot asks, during a Launch, for what a memory object will hold when the kernel starts.
// The content comes in a Delivery with the same ticket. For a buffer, the sides are zero.
func (c *Call) Snapshot(ticket, context, memory, size uint64, sides [3]uint64) error {
	if _, code := c.ask(C.SNAPSHOT, ticket, context, memory, size, sides[0], sides[1], sides[2]); code != 0 {
		return fmt.Errorf("error %d", code)
	}
	return c.err
}

// Proceed lets the layer make the real call, and returns its error code and the program
// that it made or built. The conversation breaks if the program dies in that call.
func (c *Call) Proceed() (code int64, program uint64) {
	c.send(C.RESUME)
	_, words := c.message()
	return int64(words[0]), words[1]
}

// End lets the thread go on. After a Launch, the layer leaves out the next skip launches of that kernel object.
func (c *Call) End(skip int) {
	c.send(C.RESUME, uint64(skip))
	c.err = cmp.Or(c.conn.Close(), net.ErrClosed)
}

// An ArgumentKind says what was passed to clSetKernelArg.
type ArgumentKind uint64

// The kinds of argument.
const (
	Bytes   ArgumentKind = C.BYTES
	NoValue ArgumentKind = C.NO_VALUE // local memory, or a null buffer
	Memory  ArgumentKind = C.MEMORY
	Sampler ArgumentKind = C.SAMPLER
	SVM     ArgumentKind = C.SVM
)

// An Argument is what one parameter of a kernel was last set to.
type Argument struct {
	Kind  ArgumentKind
	Size  int
	Value []byte
}

// Arguments reads the list of a Launch's arguments, by index.
func (c *Call) Arguments(list uint64) map[int]Argument {
	arguments := map[int]Argument{}
	for list != 0 {
		w := Words(c.Peek(list, C.sizeof_struct_argument))
		if len(w) == 0 {
			break
		}
		a := Argument{Kind: ArgumentKind(w[2]), Size: int(w[3])}
		if a.Kind != NoValue {
			a.Value = c.Peek(list+C.sizeof_struct_argument, w[3])
		}
		arguments[int(w[1])], list = a, w[0]
	}
	return arguments
}
