package capture

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/capture/layer"
)

// Keys of the clGet...Info functions.
const (
	memoryType        = 0x1100
	memorySize        = 0x1102
	memoryParent      = 0x1107
	memoryOffset      = 0x1108
	imageFormat       = 0x1110
	imagePixelSize    = 0x1111
	imageWidth        = 0x1114
	imageHeight       = 0x1115
	imageDepth        = 0x1116
	imageArraySize    = 0x1117
	samplerNormalized = 0x1152
	samplerAddressing = 0x1153
	samplerFilter     = 0x1154
)

// An enumeration names consecutive constants of OpenCL, as a case's file does.
type enumeration struct {
	first uint64
	names []string
}

// name is empty for a constant that a case cannot hold.
func (e enumeration) name(constant uint64) string {
	if i := constant - e.first; i < uint64(len(e.names)) {
		return e.names[i]
	}
	return ""
}

var (
	memoryTypes   = enumeration{0x10F0, []string{"buffer", "2d", "3d"}}
	channelOrders = enumeration{0x10B0, []string{"R", "A", "RG", "RA", "RGB", "RGBA", "BGRA", "ARGB", "INTENSITY", "LUMINANCE", "RX", "RGX", "RGBX"}}
	channelTypes  = enumeration{0x10D0, []string{
		"SNORM_INT8", "SNORM_INT16", "UNORM_INT8", "UNORM_INT16", "UNORM_SHORT_565", "UNORM_SHORT_555", "UNORM_INT_101010",
		"SIGNED_INT8", "SIGNED_INT16", "SIGNED_INT32", "UNSIGNED_INT8", "UNSIGNED_INT16", "UNSIGNED_INT32", "HALF_FLOAT", "FLOAT",
	}}
	// channelScalars has the type that holds a channel, or a packed pixel.
	channelScalars = enumeration{0x10D0, []string{
		"char", "short", "uchar", "ushort", "ushort", "ushort", "uint", "char", "short", "int", "uchar", "ushort", "uint", "half", "float",
	}}
	addressingModes = enumeration{0x1130, []string{"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"}}
	filterModes     = enumeration{0x1140, []string{"NEAREST", "LINEAR"}}
)

// A source is the memory object that an argument's content comes from. It is zero for other arguments.
type source struct {
	handle uint64
	sides  [3]uint64 // of an image
	// A buffer is size bytes from offset in root, which is itself unless it is a sub-buffer.
	root         uint64
	offset, size int
	content      *awaitedContent
}

func (l *launch) memory(handle uint64) (corpus.Arg, source, error) {
	s := source{handle: handle, root: handle}
	switch kind := memoryTypes.name(l.number(layer.MemoryInfo, handle, memoryType)); kind {
	case "":
		return corpus.Arg{}, s, errors.New("is a pipe, or a kind of image that a case cannot hold")
	case "buffer":
		s.size = int(l.number(layer.MemoryInfo, handle, memorySize))
		if parent := l.number(layer.MemoryInfo, handle, memoryParent); parent != 0 {
			s.root, s.offset = parent, int(l.number(layer.MemoryInfo, handle, memoryOffset))
		}
		return corpus.Arg{Kind: corpus.Buffer, Type: bytesType}, s, nil
	default:
		return l.image(s, kind)
	}
}

func (l *launch) image(s source, kind string) (corpus.Arg, source, error) {
	format := l.number(layer.ImageInfo, s.handle, imageFormat)
	order, channel := format&0xffffffff, format>>32
	scalar, pixel := corpus.Scalar(channelScalars.name(channel)), int(l.number(layer.ImageInfo, s.handle, imagePixelSize))
	if scalar == "" || channelOrders.name(order) == "" {
		return corpus.Arg{}, s, errors.New("is an image in a format that a case cannot hold")
	}
	arg := corpus.Arg{Kind: corpus.Image, Type: corpus.Type{Scalar: scalar, Lanes: pixel / scalar.Size()}, Attrs: map[string]string{
		"image_type": kind, "image_channel_order": channelOrders.name(order), "image_channel_data_type": channelTypes.name(channel),
	}}
	s.size = pixel
	for d, key := range []string{"image_width", "image_height", "image_depth"} {
		s.sides[d] = max(l.number(layer.ImageInfo, s.handle, imageWidth+uint64(d)), 1)
		if s.size *= int(s.sides[d]); d < 2 || kind == "3d" {
			arg.Attrs[key] = strconv.FormatUint(s.sides[d], 10)
		}
	}
	return arg, s, nil
}

func (l *launch) sampler(handle uint64) (corpus.Arg, error) {
	addressing := addressingModes.name(l.number(layer.SamplerInfo, handle, samplerAddressing))
	filter := filterModes.name(l.number(layer.SamplerInfo, handle, samplerFilter))
	if addressing == "" || filter == "" {
		return corpus.Arg{}, errors.New("is a sampler that a case cannot hold")
	}
	normalized := min(l.number(layer.SamplerInfo, handle, samplerNormalized), 1)
	return corpus.Arg{Kind: corpus.Sampler, Attrs: map[string]string{
		"normalized_coords": strconv.FormatUint(normalized, 10), "addressing_mode": addressing, "filter_mode": filter,
	}}, nil
}

func (s source) sameAs(t source) bool {
	return s.root == t.root && s.offset == t.offset && s.size == t.size
}

func (l *launch) findAliases() {
	for i, s := range l.sources {
		if owner := slices.IndexFunc(l.sources, s.sameAs); owner < i && l.test.Args[i].Kind == corpus.Buffer {
			l.test.Args[owner].Shared, l.test.Args[i].Shared = owner+1, owner+1
		}
	}
}

// overlaps reports whether two arguments have some of their memory in common, but not all.
func (l *launch) overlaps() bool {
	return slices.ContainsFunc(l.sources, func(s source) bool {
		return slices.ContainsFunc(l.sources, func(t source) bool {
			return s.root == t.root && !s.sameAs(t) && s.offset < t.offset+t.size && t.offset < s.offset+s.size
		})
	})
}

// An awaitedContent is the answer to a snapshot. Its fields are set once arrived is closed.
type awaitedContent struct {
	arrived chan struct{}
	data    []byte
}

// request asks for the content of a launch's memory objects.
func (r *recorder) request(l *launch) error {
	for i := range l.sources {
		s := &l.sources[i]
		if owner := l.test.Owner(i); owner != i || s.handle == 0 {
			s.content = l.sources[owner].content
			continue
		}
		s.content = &awaitedContent{arrived: make(chan struct{})}
		r.mu.Lock()
		r.tickets++
		ticket := r.tickets
		r.awaited[ticket] = s.content
		r.mu.Unlock()
		if err := l.Snapshot(ticket, l.context, s.handle, uint64(s.size), s.sides); err != nil {
			return fmt.Errorf("argument %d could not be read (%w)", i, err)
		}
	}
	return nil
}

func (r *recorder) receive(c call) {
	r.mu.Lock()
	content := r.awaited[c.Words[0]]
	delete(r.awaited, c.Words[0])
	r.mu.Unlock()
	if content == nil {
		return
	}
	if code := c.Words[1]; code == 0 {
		content.data = c.Peek(c.Words[2], c.Words[3])
	}
	close(content.arrived)
}

func (a *awaitedContent) hasArrived() bool {
	select {
	case <-a.arrived:
		return true
	default:
		return false
	}
}

// collect waits for the content that request asked for, and puts it in the arguments.
func (r *recorder) collect(l *launch) error {
	for i, s := range l.sources {
		if s.content == nil {
			continue
		}
		select {
		case <-s.content.arrived:
		case <-r.running.Done():
		}
		if !s.content.hasArrived() || s.content.data == nil {
			return errors.New("it never began, or the program ended as it did")
		}
		l.test.Args[i].Data = s.content.data
	}
	return nil
}
