package capture

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/capture/layer"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// Keys of the clGet...Info functions.
const (
	platformName       = 0x0902
	deviceName         = 0x102B
	driverVersion      = 0x102D
	deviceExtensions   = 0x1030
	devicePlatform     = 0x1031
	programDevices     = 0x1163
	programSource      = 0x1164
	programBinarySizes = 0x1165
)

// A program is what a cl_program was built of.
type program struct {
	// units are the sources that were compiled, each standing by itself. A link has several.
	units []*corpus.Case
	// whole is the program as one case without tests. It is nil for a library, and if the units could not be joined.
	whole  *corpus.Case
	target corpus.Target

	kernels  func() []reference.Kernel
	launches map[string]*tally // by kernel
}

func newProgram(units []*corpus.Case, whole *corpus.Case, target corpus.Target) *program {
	return &program{
		units: units, whole: whole, target: target, launches: map[string]*tally{},
		kernels: sync.OnceValue(func() []reference.Kernel { return reference.Load(whole, target, reference.Options{}).Kernels() }),
	}
}

// describe returns the notes that name a device.
func (c call) describe(device uint64) map[string]string {
	return map[string]string{
		platformNote: c.text(layer.PlatformInfo, c.number(layer.DeviceInfo, device, devicePlatform), platformName),
		deviceNote:   c.text(layer.DeviceInfo, device, deviceName),
		driverNote:   c.text(layer.DeviceInfo, device, driverVersion),
	}
}

// target is close enough to a device's own to find a program's includes and parameters.
func (c call) target(device uint64) corpus.Target {
	t := corpus.DefaultTarget()
	features := slices.DeleteFunc(slices.Clone(t.Extensions), func(name string) bool { return strings.HasPrefix(name, "cl_") })
	t.Extensions = slices.Concat(features, strings.Fields(c.text(layer.DeviceInfo, device, deviceExtensions)))
	return t
}

// read returns the program of a Build or Compile; nil if it has no source.
func (r *recorder) read(c call, headers map[string]string) *program {
	handle := c.Words[0]
	source := c.text(layer.ProgramInfo, handle, programSource)
	if source == "" {
		return nil
	}
	device := cmp.Or(c.Words[1], c.number(layer.ProgramInfo, handle, programDevices))
	unit := &corpus.Case{Source: strings.TrimPrefix(source, "\ufeff"), Options: splitOptions(c.String(c.Words[2])), Notes: c.describe(device)}
	unit.Notes[callNote] = buildCall
	target := c.target(device)
	dir, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", c.process)) // without it, names are relative to our own
	if err := inlineIncludes(unit, target, dir, headers); err != nil {
		r.omit("A program's cases depend on its included files, which were not copied: %v.", err)
	}
	r.makeOptionsSafe(unit)
	return newProgram([]*corpus.Case{unit}, unit, target)
}

// splitOptions takes a stray quote for part of a word, as drivers do.
func splitOptions(text string) []string {
	if options, err := corpus.SplitOptions(text); err == nil {
		return options
	}
	return strings.Fields(text)
}

// makeOptionsSafe leaves only the options that a file may hold. If a macro is not one of those, all macros go into the source.
func (r *recorder) makeOptionsSafe(c *corpus.Case) {
	var macros, others []string
	for i := 0; i < len(c.Options); i++ {
		option := c.Options[i]
		if slices.Contains([]string{"-D", "-U", "-I"}, option) && i+1 < len(c.Options) {
			i++
			option += c.Options[i]
		}
		switch {
		case strings.HasPrefix(option, "-D"), strings.HasPrefix(option, "-U"):
			macros = append(macros, option)
		case corpus.CheckOptions([]string{option}) == nil:
			others = append(others, option)
		default:
			r.omit("The build option %q is not allowed in a case's file. Give it with --options.", option)
		}
	}
	if c.Options = others; corpus.CheckOptions(macros) == nil {
		c.Options = append(c.Options, macros...)
		return
	}
	var lines strings.Builder
	for _, option := range macros {
		name, value, valued := strings.Cut(option[2:], "=")
		switch {
		case option[1] == 'U':
			fmt.Fprintln(&lines, "#undef", name)
		case valued:
			fmt.Fprintln(&lines, "#define", name, value)
		default:
			fmt.Fprintln(&lines, "#define", name, 1)
		}
	}
	c.Source = lines.String() + c.Source
}

// saveBuild puts a program on disk, lets the driver see it, and returns the driver's answer.
func (r *recorder) saveBuild(c call, p *program) (s *savedCase, code int64, made uint64) {
	if p != nil && p.whole != nil && !c.Broken() {
		if room := p.room(); r.reserve(room, r.Budget) {
			s = r.save(p.whole, r.next(), buildCall)
			r.refund(room)
		} else {
			r.omit("Some builds did not fit in the budget; --disk raises it.")
		}
	}
	if code, made = c.Proceed(); c.Broken() {
		r.noteDeath(s)
	}
	return s, code, made
}

// room bounds what a case of the program takes on disk, beside its arguments.
func (p *program) room() int {
	return headerBytes + len(p.whole.Source) + 4*len(corpus.JoinOptions(p.whole.Options))
}

func (r *recorder) build(c call) {
	p, at := r.read(c, nil), c.object(c.Words[0])
	r.saveBuild(c, p)
	r.mu.Lock()
	p = cmp.Or(p, r.loaded[at])
	delete(r.loaded, at)
	r.mu.Unlock()
	if p == nil && !c.Broken() {
		r.omit("A program came as a binary or as SPIR-V, with no source. If the application keeps a cache of kernels, clear it.")
	}
	r.define(at, p)
}

// define says what an object now stands for; p may be nil.
func (r *recorder) define(at object, p *program) {
	if p == nil || p.whole == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.programs[at] = p
		return
	}
	hash := p.whole.Hash()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.bySource[hash] = cmp.Or(r.bySource[hash], p)
	r.programs[at] = r.bySource[hash]
}

func (r *recorder) program(at object) *program {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.programs[at]
}

// compile keeps a unit's case only if it fails, since a unit need not be a whole program.
func (r *recorder) compile(c call) {
	count := c.Words[3]
	programs, names := layer.Words(c.Peek(c.Words[4], 8*count)), layer.Words(c.Peek(c.Words[5], 8*count))
	headers := map[string]string{}
	for i, name := range slices.Backward(names) { // of two with one name, the first counts
		headers[c.String(name)] = c.text(layer.ProgramInfo, programs[i], programSource)
	}
	p := r.read(c, headers)
	if s, code, _ := r.saveBuild(c, p); s != nil && code == 0 && !c.Broken() {
		r.withdraw(s)
	}
	r.define(c.object(c.Words[0]), p)
}

type digest [sha256.Size]byte

func (r *recorder) noteBinaries(c call) {
	p := r.program(c.object(c.Words[0]))
	if p == nil {
		return
	}
	sizes := layer.Words(c.Query(layer.ProgramInfo, c.Words[0], programBinarySizes))
	for i, address := range layer.Words(c.Peek(c.Words[1], 8*uint64(len(sizes)))) {
		if binary := c.Peek(address, sizes[i]); len(binary) > 0 {
			r.mu.Lock()
			r.binaries[sha256.Sum256(binary)] = p
			r.mu.Unlock()
		}
	}
}

func (r *recorder) recogniseBinary(c call) {
	sum, at := sha256.Sum256(c.Peek(c.Words[1], c.Words[2])), c.object(c.Words[0])
	r.mu.Lock()
	defer r.mu.Unlock()
	r.loaded[at], r.programs[at] = r.binaries[sum], r.binaries[sum]
}
