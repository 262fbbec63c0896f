package reference

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/interp"
	"github.com/clfuzz/clfuzz/internal/clc/types"
)

// findKernel returns the named kernel, or with no name the only one.
func (p *Program) findKernel(name string) (Kernel, *interp.Fault) {
	if fn := p.named[name]; fn != nil {
		return p.kernel(fn), nil
	}
	var names []string
	for _, fn := range p.checked.Kernels {
		names = append(names, fn.Decl.Name)
	}
	if names == nil {
		return Kernel{}, interp.Faultf(BadLaunch, nil, "the program defines no kernel")
	}
	return Kernel{}, interp.Faultf(BadLaunch, nil, "there is no kernel named %q; the program has %s", name, strings.Join(names, ", "))
}

var kindNames = map[corpus.ArgKind]string{
	corpus.Value: "a value", corpus.Buffer: "a buffer", corpus.Local: "local memory",
	corpus.Null: "NULL", corpus.Image: "an image", corpus.Sampler: "a sampler",
}

func (k Kernel) arguments(test corpus.Test) ([]interp.Arg, *interp.Fault) {
	given := test.Args
	if len(given) != len(k.Params) {
		return nil, interp.Faultf(BadArgument, k.Func.Decl, "kernel '%s' has %d parameters, but the test gives %d arguments", k.Name, len(k.Params), len(given))
	}
	args := make([]interp.Arg, len(given))
	for i, a := range given {
		if fault := k.admit(i, a); fault != nil {
			fault.Arg = i
			return nil, fault
		}
		switch args[i].Size = len(a.Data); {
		case k.Params[i].Kind == corpus.Local:
			args[i].Size = a.Size
		case a.Kind == corpus.Sampler:
			args[i] = samplerArg(a)
		case a.Kind == corpus.Null:
			args[i].Size = 0
		case !a.Unset:
			args[i].Data = a.Data
		}
		if a.Kind == corpus.Image {
			args[i].Image = imageOf(a)
			args[i].Size = args[i].Image.Bytes()
			args[i].Data = args[i].Data[:min(len(args[i].Data), args[i].Size)]
		} else if owner := test.Owner(i); owner != i {
			args[i].Shares = owner + 1
		}
	}
	return args, nil
}

func (k Kernel) admit(i int, a corpus.Arg) *interp.Fault {
	p, at := k.Params[i], k.Func.Decl.Derived[0].Params[i]
	switch {
	case a.Missing():
		return interp.Faultf(BadArgument, at, "the test gives no argument %d", i)
	case a.Kind != p.Kind && (a.Kind != corpus.Null || p.Type.Kind != types.Pointer):
		return interp.Faultf(BadArgument, at, "argument %d is %s, but its parameter takes %s", i, kindNames[a.Kind], kindNames[p.Kind])
	case a.Kind == corpus.Value && len(a.Data) != p.Size:
		return interp.Faultf(BadArgument, at, "argument %d has %d bytes, but %s has %d", i, len(a.Data), p.Type, p.Size)
	case a.Kind == corpus.Buffer && len(a.Data) == 0, p.Kind == corpus.Local && a.Size <= 0:
		return interp.Faultf(BadArgument, at, "argument %d has a size of 0", i)
	case a.Kind == corpus.Image:
		return admitImage(i, a, p.Type.Name, at)
	}
	return nil
}

// indexSpace checks a launch. In the result, Local is still zero if the driver may choose it.
func (p *Program) indexSpace(k Kernel, given corpus.Launch) (interp.Launch, *interp.Fault) {
	l := interp.Launch{Dims: given.Dims, Global: [3]int{1, 1, 1}}
	if l.Dims < 1 || l.Dims > 3 {
		return l, interp.Faultf(BadLaunch, nil, "a launch has 1 to 3 dimensions, not %d", l.Dims)
	}
	if given.Local != [3]int{} {
		l.Local = l.Global
		copy(l.Local[:l.Dims], given.Local[:])
	}
	copy(l.Global[:l.Dims], given.Global[:])
	copy(l.Offset[:l.Dims], given.Offset[:])
	largest := math.MaxInt64 >> (64 - max(p.target.AddressBits, 32))
	for d := range l.Dims {
		if l.Global[d] < 1 || l.Offset[d] < 0 || l.Offset[d] > largest-l.Global[d] || l.Local != [3]int{} && l.Local[d] < 1 {
			return l, interp.Faultf(BadLaunch, nil, "a size or offset of dimension %d is out of range", d)
		}
	}
	if k.GroupSize != [3]int{} && l.Local != k.GroupSize {
		return l, interp.Faultf(BadLaunch, k.Func.Decl, "kernel '%s' must be launched with the local size %v that it requires", k.Name, k.GroupSize[:l.Dims])
	}
	if l.Local == [3]int{} {
		return l, nil
	}
	return l, p.checkLocalSize(l)
}

func (p *Program) checkLocalSize(l interp.Launch) *interp.Fault {
	for d := range l.Dims {
		if l.Global[d]%l.Local[d] == 0 {
			continue
		}
		if p.version < 200 || p.uniformGroups {
			return interp.Faultf(BadLaunch, nil, "the global size %d is not a multiple of the local size %d", l.Global[d], l.Local[d])
		}
		if p.target.UniformGroups {
			return interp.Faultf(DeviceLimit, nil, "the device has no work-groups of unequal size")
		}
	}
	if !groupFits(l.Local, p.target) {
		return interp.Faultf(DeviceLimit, nil, "the device has no work-groups as large as %v", l.Local[:l.Dims])
	}
	return nil
}

func groupFits(local [3]int, t corpus.Target) bool {
	items := 1.0
	for d, n := range local {
		if items *= float64(max(n, 1)); t.MaxItemSizes[d] > 0 && n > t.MaxItemSizes[d] {
			return false
		}
	}
	return t.MaxGroupSize == 0 || items <= float64(t.MaxGroupSize)
}

const (
	// usualGroupSize bounds what a driver picks, where its limit is not known.
	usualGroupSize = 4096
	maxLocalSizes  = 16
)

// localSizes lists sizes that a driver may pick, largest first, and says whether those are all.
func localSizes(global [3]int, t corpus.Target) (sizes [][3]int, all bool) {
	t.MaxGroupSize = cmp.Or(t.MaxGroupSize, usualGroupSize)
	sizes = [][3]int{{1, 1, 1}}
	for d := range global {
		for _, size := range sizes {
			for size[d] = 2; size[d] <= global[d] && groupFits(size, t); size[d]++ {
				if global[d]%size[d] == 0 {
					sizes = append(sizes, size)
				}
			}
		}
	}
	slices.SortStableFunc(sizes, func(a, b [3]int) int { return b[0]*b[1]*b[2] - a[0]*a[1]*a[2] })
	if len(sizes) <= maxLocalSizes {
		return sizes, true
	}
	sample := make([][3]int, maxLocalSizes)
	for i := range sample {
		sample[i] = sizes[i*(len(sizes)-1)/(maxLocalSizes-1)]
	}
	return sample, false
}

// maxGroupPrivate is the private memory that a group can count on: CPU devices keep it on one thread's stack.
const maxGroupPrivate = 1 << 20

// checkMemory compares what a launch needs with what the device has.
func (p *Program) checkMemory(k Kernel, code *interp.Kernel, l interp.Launch) *interp.Fault {
	need := map[types.Space]int{types.Local: code.Footprint(types.Local), types.Constant: code.Footprint(types.Constant)}
	for i, param := range k.Params {
		if param.Type.Kind == types.Pointer {
			need[param.Type.Elem.Space] += l.Args[i].Size
		}
	}
	need[types.Private] = code.Footprint(types.Private) * max(l.Local[0]*l.Local[1]*l.Local[2], 1)
	limits := map[types.Space]int{types.Local: p.target.LocalMemory, types.Constant: p.target.ConstantMemory}
	if p.hasDevice() {
		limits[types.Private] = maxGroupPrivate
	}
	for _, space := range []types.Space{types.Local, types.Constant, types.Private} {
		if limit := limits[space]; limit > 0 && need[space] > limit {
			return interp.Faultf(DeviceLimit, nil, "a work-group needs %s of %s memory, and the device is good for %s", spellBytes(need[space]), space, spellBytes(limit))
		}
	}
	return nil
}

func spellBytes(n int) string {
	switch {
	case n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	case n%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", n>>10)
	}
	return fmt.Sprintf("%d bytes", n)
}
