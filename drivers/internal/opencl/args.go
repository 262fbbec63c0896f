package opencl

// #include "icd.h"
import "C"

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unsafe"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
)

// A reader fetches the content of a buffer or image.
type reader func() ([]byte, error)

const readWriteCopy = 1<<0 | 1<<5 // CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR

// setArg passes one argument, and returns the object that it made, if any. The reader is nil unless it can be read back.
func (s *Session) setArg(kernel C.handle, index int, arg corpus.Arg) (made C.handle, read reader, err error) {
	switch arg.Kind {
	case corpus.Value:
		return nil, nil, pass(kernel, index, uintptr(len(arg.Data)), pointer(arg.Data))
	case corpus.Local:
		return nil, nil, pass(kernel, index, uintptr(arg.Size), nil)
	case corpus.Null:
		return nil, nil, pass(kernel, index, unsafe.Sizeof(made), nil)
	case corpus.Buffer:
		made, read, err = s.buffer(arg.Data)
	case corpus.Image:
		made, read, err = s.image(arg)
	case corpus.Sampler:
		made, err = s.sampler(arg)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("argument %d: %w", index, err)
	}
	return made, read, passObject(kernel, index, made)
}

func passObject(kernel C.handle, index int, object C.handle) error {
	return pass(kernel, index, unsafe.Sizeof(object), unsafe.Pointer(&object))
}

func pass(kernel C.handle, index int, size uintptr, value unsafe.Pointer) error {
	code := C.set_arg(kernel, C.uint32_t(index), C.size_t(size), value)
	return check(fmt.Sprintf("clSetKernelArg %d", index), drivers.PhaseKernel, code)
}

func (s *Session) buffer(data []byte) (C.handle, reader, error) {
	var code C.int32_t
	size := C.size_t(len(data))
	memory := C.create_buffer(s.context, readWriteCopy, size, pointer(data), &code)
	read := func() ([]byte, error) {
		out := make([]byte, size)
		code := C.read_buffer(s.queue, memory, 1, 0, size, pointer(out), 0, nil, nil)
		return out, check("clEnqueueReadBuffer", drivers.PhaseRun, code)
	}
	return memory, read, s.own("clCreateBuffer", drivers.PhaseKernel, code, object{C.RELEASE_MEMORY, memory})
}

const image2D, image3D, imageBuffer = 0x10F1, 0x10F2, 0x10F6

// An enum is an OpenCL constant, with the size that it implies.
type enum struct {
	code C.uint32_t
	size int
}

var (
	// The size is the number of channels.
	channelOrders = map[string]enum{
		"R": {0x10B0, 1}, "A": {0x10B1, 1}, "RG": {0x10B2, 2}, "RA": {0x10B3, 2}, "RGB": {0x10B4, 3},
		"RGBA": {0x10B5, 4}, "BGRA": {0x10B6, 4}, "ARGB": {0x10B7, 4}, "INTENSITY": {0x10B8, 1},
		"LUMINANCE": {0x10B9, 1}, "RX": {0x10BA, 2}, "RGX": {0x10BB, 3}, "RGBX": {0x10BC, 4}, "DEPTH": {0x10BD, 1},
	}
	// The size is that of a channel or, negated, of a packed pixel.
	channelTypes = map[string]enum{
		"SNORM_INT8": {0x10D0, 1}, "SNORM_INT16": {0x10D1, 2}, "UNORM_INT8": {0x10D2, 1}, "UNORM_INT16": {0x10D3, 2},
		"UNORM_SHORT_565": {0x10D4, -2}, "UNORM_SHORT_555": {0x10D5, -2}, "UNORM_INT_101010": {0x10D6, -4},
		"SIGNED_INT8": {0x10D7, 1}, "SIGNED_INT16": {0x10D8, 2}, "SIGNED_INT32": {0x10D9, 4},
		"UNSIGNED_INT8": {0x10DA, 1}, "UNSIGNED_INT16": {0x10DB, 2}, "UNSIGNED_INT32": {0x10DC, 4},
		"HALF_FLOAT": {0x10DD, 2}, "FLOAT": {0x10DE, 4},
	}
	// The size is the number of extents, an array's layers included.
	imageTypes = map[string]enum{
		"2D": {image2D, 2}, "3D": {image3D, 3}, "2D_ARRAY": {0x10F3, 3}, "1D": {0x10F4, 1}, "1D_ARRAY": {0x10F5, 2}, "1D_BUFFER": {imageBuffer, 1},
	}
	booleans        = map[string]enum{"0": {code: 0}, "FALSE": {code: 0}, "1": {code: 1}, "TRUE": {code: 1}}
	filterModes     = map[string]enum{"NEAREST": {code: 0x1140}, "LINEAR": {code: 0x1141}}
	addressingModes = map[string]enum{
		"NONE": {code: 0x1130}, "CLAMP_TO_EDGE": {code: 0x1131}, "CLAMP": {code: 0x1132},
		"REPEAT": {code: 0x1133}, "MIRRORED_REPEAT": {code: 0x1134},
	}
)

// attrs reads piglit's properties of an image or sampler, and keeps the first error.
type attrs struct {
	values map[string]string
	err    error
}

func (a *attrs) require(ok bool, key string) {
	if !ok && a.err == nil {
		a.err = fmt.Errorf("%s cannot be %q", key, a.values[key])
	}
}

func (a *attrs) enum(key, fallback string, names map[string]enum) enum {
	e, ok := names[strings.ToUpper(cmp.Or(a.values[key], fallback))]
	a.require(ok, key)
	return e
}

func (a *attrs) extent(key string) C.size_t {
	n, err := strconv.ParseInt(cmp.Or(a.values[key], "1"), 0, 28)
	a.require(err == nil && n > 0, key)
	return C.size_t(n)
}

func (s *Session) image(arg corpus.Arg) (C.handle, reader, error) {
	a := attrs{values: arg.Attrs}
	kind := a.enum("image_type", "2D", imageTypes)
	order, channel := a.enum("image_channel_order", "RGBA", channelOrders), a.enum("image_channel_data_type", "FLOAT", channelTypes)
	region := [3]C.size_t{1, 1, 1}
	for i, key := range []string{"image_width", "image_height", "image_depth"}[:kind.size] {
		region[i] = a.extent(key)
	}
	w, h, d := region[0], region[1], region[2]
	if a.err != nil {
		return nil, nil, a.err
	}
	if need := int(w*h*d) * max(order.size*channel.size, -channel.size); len(arg.Data) < need {
		return nil, nil, fmt.Errorf("the image takes %d bytes, but has %d", need, len(arg.Data))
	}
	format := []C.uint32_t{order.code, channel.code}
	var code C.int32_t
	var memory C.handle
	description := C.image_description{kind: kind.code, width: w, height: h, layers: region[kind.size-1]}
	switch kind.code {
	case image2D: // OpenCL 1.1 has only these two
		memory = C.create_image_2d(s.context, readWriteCopy, &format[0], w, h, 0, pointer(arg.Data), &code)
	case image3D:
		memory = C.create_image_3d(s.context, readWriteCopy, &format[0], w, h, d, 0, 0, pointer(arg.Data), &code)
	case imageBuffer:
		var err error
		if description.buffer, _, err = s.buffer(arg.Data); err != nil {
			return nil, nil, err
		}
		memory = C.create_image(s.context, 0, &format[0], &description, nil, &code)
	default:
		memory = C.create_image(s.context, readWriteCopy, &format[0], &description, pointer(arg.Data), &code)
	}
	read := func() ([]byte, error) {
		out := make([]byte, len(arg.Data))
		var origin [3]C.size_t
		code := C.read_image(s.queue, memory, 1, &origin[0], &region[0], 0, 0, pointer(out), 0, nil, nil)
		return out, check("clEnqueueReadImage", drivers.PhaseRun, code)
	}
	return memory, read, s.own("clCreateImage", drivers.PhaseKernel, code, object{C.RELEASE_MEMORY, memory})
}

func (s *Session) sampler(arg corpus.Arg) (C.handle, error) {
	a := attrs{values: arg.Attrs}
	normalized := a.enum("normalized_coords", "0", booleans)
	addressing := a.enum("addressing_mode", "CLAMP_TO_EDGE", addressingModes)
	filter := a.enum("filter_mode", "NEAREST", filterModes)
	if a.err != nil {
		return nil, a.err
	}
	var code C.int32_t
	sampler := C.create_sampler(s.context, normalized.code, addressing.code, filter.code, &code)
	return sampler, s.own("clCreateSampler", drivers.PhaseKernel, code, object{C.RELEASE_SAMPLER, sampler})
}
