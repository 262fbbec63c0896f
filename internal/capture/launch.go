package capture

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/capture/layer"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// Keys of the clGet...Info functions.
const (
	queueContext  = 0x1090
	queueDevice   = 0x1091
	kernelName    = 0x1190
	kernelArgs    = 0x1191
	kernelProgram = 0x1194
)

// A tally counts the launches of one kernel of one program.
type tally struct {
	count int
	due   int // the count at which the next launch is taken
}

// never is how many launches to skip of a kernel that cannot be taken.
const never = math.MaxInt

// count notes a launch, and says which it is, whether to take it, and how many more to skip.
func (r *recorder) count(p *program, kernel string, skipped int) (number int, take bool, skip int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := p.launches[kernel]
	if t == nil {
		t = &tally{}
		p.launches[kernel] = t
	}
	t.count += skipped + 1
	// Repeats cost time even if they are equal to earlier ones, and so take no room.
	if take = t.count >= t.due && (t.count == 1 || r.reread < 2*r.Budget); t.count >= t.due {
		if t.due = 2 * t.count; t.count < r.Launches && r.reread < r.Budget {
			t.due = t.count + 1
		}
	}
	return t.count, take, t.due - t.count - 1
}

// A launch is one that is being taken.
type launch struct {
	call
	test    corpus.Test
	context uint64
	sources []source // by argument
}

func (r *recorder) launch(c call) {
	queue, kernel := c.Words[0], c.Words[1]
	name := c.text(layer.KernelInfo, kernel, kernelName)
	p := r.program(c.object(c.number(layer.KernelInfo, kernel, kernelProgram)))
	if p == nil || p.whole == nil {
		if !c.Broken() {
			r.omit("The kernel %s was left out, since its program has no source.", name)
		}
		c.Proceed()
		c.End(never)
		return
	}
	number, take, skip := r.count(p, name, int(c.Words[7]))
	if !take || c.Words[7] > 0 || skip > 0 && number > r.Launches {
		r.omit("Of a kernel that is launched often, only some launches were taken; --launches takes more.")
	}
	if !take {
		c.Proceed()
		c.End(skip)
		return
	}
	l := &launch{call: c, context: c.number(layer.QueueInfo, queue, queueContext)}
	l.test = corpus.Test{Name: fmt.Sprintf("launch %d of %s", number, name), Kernel: name}
	notes := c.describe(c.number(layer.QueueInfo, queue, queueDevice))
	order := r.next()
	room, err := r.prepare(l, p, number == 1)
	defer r.refund(room)
	// A launch that the driver refuses is the host's mistake, or a tuner's trial.
	code, _ := c.Proceed()
	if err == nil && code != 0 && !slices.Contains(compilerErrors, code) {
		err = fmt.Errorf("the driver refused it with error %d", code)
	}
	died := c.Broken()
	c.End(skip) // the program need not wait for the disk
	if err == nil {
		err = r.collect(l)
	}
	if err == nil {
		err = l.fitTypes(p.kernels())
	}
	if err != nil {
		r.omit("A launch of %s was left out: %v.", name, err)
		return
	}
	notes[callNote] = "launch"
	saved := r.save(&corpus.Case{Source: p.whole.Source, Options: p.whole.Options, Tests: []corpus.Test{l.test}, Notes: notes}, order, name)
	if died {
		r.noteDeath(saved)
	}
}

// compilerErrors are those with which a driver that compiles at the launch may refuse good code:
// CL_OUT_OF_RESOURCES, CL_BUILD_PROGRAM_FAILURE and CL_INVALID_PROGRAM_EXECUTABLE.
var compilerErrors = []int64{-5, -11, -45}

// prepare reads the launch, reserves room for it, and asks for the content of its memory objects.
func (r *recorder) prepare(l *launch, p *program, first bool) (room int, err error) {
	if err := errors.Join(l.readSizes(), l.readArguments()); err != nil {
		return 0, err
	}
	if l.overlaps() {
		r.omit("The kernel %s was given sub-buffers that overlap, and its cases keep them apart. OpenCL leaves it undefined to write to those.", l.test.Kernel)
	}
	content, limit := 0, r.Budget
	room = p.room()
	for i, s := range l.sources {
		// A byte that is spelt out takes at most six, on each of two lines.
		room += 256 + 12*min(len(l.test.Args[i].Data)+s.size, 1<<10)
		if content += s.size; l.test.Owner(i) == i {
			room += s.size
		}
	}
	if !first {
		limit /= 2
	}
	switch {
	case content > corpus.MaxFileData:
		return 0, fmt.Errorf("its buffers hold more than the %d GiB that a case can", corpus.MaxFileData>>30)
	case !r.reserve(room, limit):
		return 0, errors.New("it does not fit in the budget, which --disk raises")
	case !first:
		r.mu.Lock()
		r.reread += room
		r.mu.Unlock()
	}
	return room, r.request(l)
}

func (l *launch) readSizes() error {
	dims := l.Words[2]
	if dims < 1 || dims > 3 {
		return fmt.Errorf("it has %d dimensions", dims)
	}
	read := func(address uint64, unused int) (sizes [3]int) {
		if address != 0 {
			sizes = [3]int{unused, unused, unused}
		}
		for d, size := range layer.Words(l.Peek(address, 8*dims)) {
			sizes[d] = int(size)
		}
		return sizes
	}
	l.test.Launch = corpus.Launch{Dims: int(dims), Offset: read(l.Words[3], 0), Global: read(l.Words[4], 1), Local: read(l.Words[5], 1)}
	if slices.Contains(l.test.Launch.Local[:], 0) {
		l.test.Launch.Local = [3]int{}
	}
	if slices.Min(l.test.Launch.Global[:]) < 1 {
		return errors.New("it has no work-items")
	}
	return nil
}

var bytesType = corpus.Type{Scalar: corpus.UChar, Lanes: 1}

func (l *launch) readArguments() error {
	given := l.Arguments(l.Words[6])
	for _, a := range given {
		if a.Kind == layer.SVM {
			return errors.New("it uses shared virtual memory (SVM)")
		}
	}
	for i := range int(l.number(layer.KernelInfo, l.Words[1], kernelArgs)) {
		a, set := given[i]
		arg, from := corpus.Arg{Kind: corpus.Value, Type: bytesType, Data: a.Value}, source{}
		var err error
		switch {
		case !set:
			err = errors.New("was not set, or was set through an extension")
		case a.Kind == layer.NoValue:
			arg = corpus.Arg{Kind: corpus.Local, Type: bytesType, Size: a.Size}
		case a.Kind == layer.Sampler:
			arg, err = l.sampler(layer.Number(a.Value))
		case a.Kind == layer.Memory:
			arg, from, err = l.memory(layer.Number(a.Value))
		}
		if err != nil {
			return fmt.Errorf("argument %d %w", i, err)
		}
		l.test.Args, l.sources = append(l.test.Args, arg), append(l.sources, from)
	}
	l.findAliases()
	return nil
}

// fitTypes gives the arguments their parameters' types, if the front end can read the program.
func (l *launch) fitTypes(kernels []reference.Kernel) error {
	var params []reference.Param
	if i := slices.IndexFunc(kernels, func(k reference.Kernel) bool { return k.Name == l.test.Kernel }); i >= 0 {
		params = kernels[i].Params
	}
	for i := range l.test.Args {
		arg := &l.test.Args[i]
		if len(params) != len(l.test.Args) {
			// Piglit's NULL serves for a null pointer, and for as many bytes of local memory.
			if arg.Kind == corpus.Local && arg.Size == 8 {
				arg.Kind = corpus.Null
			}
			continue
		}
		switch p := params[i]; {
		case p.Kind == corpus.Buffer && (arg.Kind == corpus.Local || arg.Kind == corpus.Value && layer.Number(arg.Data) == 0):
			*arg = corpus.Arg{Kind: corpus.Null, Type: p.Elem, Size: p.Elem.Size()}
		case p.Kind != arg.Kind:
			return fmt.Errorf("argument %d is of a kind that a case cannot hold, such as an object of OpenGL's", i)
		case p.Kind == corpus.Value && len(arg.Data) != p.Size:
			return fmt.Errorf("argument %d has %d bytes, where clfuzz expects %d", i, len(arg.Data), p.Size)
		case (p.Kind == corpus.Value || p.Kind == corpus.Buffer) && len(arg.Data)%p.Elem.Size() == 0:
			arg.Type = p.Elem
		}
	}
	return nil
}
