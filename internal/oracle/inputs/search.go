package inputs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// The limits of the search for one kernel's inputs.
const (
	guessSteps  = 5_000_000 // for one run
	searchSteps = 40_000_000
	maxGuesses  = 120
	// maxExplored bounds the guesses that are tried, once one is good, to run more of the kernel.
	maxExplored    = 14
	maxGuessBuffer = 16 << 20
	// maxFixedBuffer bounds one whose size no guessed number is to blame for.
	maxFixedBuffer = 128 << 20
	maxGuessLocal  = 32 << 10
	maxGuessValue  = 1 << 20
)

// A choice is one launch and one setting for each argument.
type choice struct {
	launch corpus.Launch
	// settings holds an integer's value, and any other argument's index in fillings. What it lacks is as at first.
	settings map[int]int64
}

// A guess is a choice, with what the reference made of it.
type guess struct {
	choice
	test    corpus.Test
	sizes   []int // of the buffers in bytes, and of the images in pixels
	result  *reference.Ruling
	quality quality
	covered int      // statements that ran
	untried []choice // the changes that may improve it
}

// quality orders guesses, best first.
type quality int

const (
	defined quality = iota
	unjudged
	faulty
	tooLarge // for the device or the reference
)

// A search looks for a launch and arguments that suit one kernel. It starts from how
// the kernel uses each argument, and changes those on which a fault depends.
type search struct {
	*flow
	*roles
	program  *reference.Program
	kernel   reference.Kernel
	flags    Flags
	given    map[int]corpus.Arg
	launches []corpus.Launch

	guesses []*guess
	tried   map[string]bool
	met     map[site]bool
	steps   int64
}

// A site tells one ending of a run from another.
type site struct {
	kind    reference.FaultKind
	node    syntax.Node
	covered int
}

func newSearch(program *reference.Program, kernel reference.Kernel, flags Flags) (*search, error) {
	s := &search{flow: flowOf(kernel), program: program, kernel: kernel, flags: flags, tried: map[string]bool{}, met: map[site]bool{}}
	s.roles = rolesOf(kernel, s.flow)
	var err error
	if s.given, err = parseArgs(flags.Args, kernel); err != nil {
		return nil, err
	}
	s.launches, err = s.fitted(s.shapes())
	return s, err
}

func (s *search) run(ctx context.Context) {
	s.try(ctx, choice{launch: s.launches[0]}, make([]int, len(s.kernel.Params)))
	for explored := 0; len(s.guesses) < maxGuesses && s.steps < searchSteps && explored < maxExplored && ctx.Err() == nil; {
		from := s.mostPromising()
		if from == nil {
			return
		}
		next := from.untried[0]
		from.untried = from.untried[1:]
		if s.try(ctx, next, from.sizes) && s.runsMost(s.bestOf(defined)) {
			explored++
		}
	}
}

// mostPromising returns the guess that has run most and can still be changed, unless a defined one has run as much.
func (s *search) mostPromising() (best *guess) {
	good := s.bestOf(defined)
	for _, g := range s.guesses {
		outdone := good != nil && g != good && g.covered <= good.covered && (g.quality != faulty || s.clears(good, g) || s.guessedCauses(g) != 0)
		if len(g.untried) > 0 && !outdone && (best == nil || g.covered >= best.covered) {
			best = g
		}
	}
	return best
}

// bestOf returns the first guess of a quality that has run most, or nil.
func (s *search) bestOf(q quality) (best *guess) {
	for _, g := range s.guesses {
		if g.quality == q && (best == nil || g.covered > best.covered) {
			best = g
		}
	}
	return best
}

func (s *search) runsMost(g *guess) bool { return g != nil && 2*g.covered >= len(s.statements) }

// try runs a choice, and reports whether it was a new one.
func (s *search) try(ctx context.Context, c choice, sizes []int) bool {
	key := fmt.Sprint(c)
	if s.tried[key] {
		return false
	}
	s.tried[key] = true
	g := &guess{choice: c, sizes: slices.Clone(sizes)}
	for s.evaluate(ctx, g); s.grow(g); {
		s.evaluate(ctx, g)
	}
	s.guesses = append(s.guesses, g)
	end := site{covered: g.covered}
	if fault := g.result.Fault; fault != nil {
		end = site{kind: fault.Kind, node: fault.Node}
	}
	if !s.met[end] && s.program.WellTyped {
		s.met[end], g.untried = true, s.changes(g)
	}
	return true
}

func (s *search) evaluate(ctx context.Context, g *guess) {
	g.test = corpus.Test{Name: s.kernel.Name, Kernel: s.kernel.Name, Launch: g.launch}
	for i := range s.kernel.Params {
		arg, ok := s.given[i]
		if !ok {
			arg = s.argument(g, i)
		}
		g.test.Args = append(g.test.Args, arg)
	}
	g.result = s.program.Run(ctx, []corpus.Test{g.test})
	s.steps += g.result.Steps
	for i, size := range g.sizes {
		if _, given := s.given[i]; !given {
			s.steps += int64(size / 16)
		}
	}
	g.covered = 0
	for _, statement := range s.statements {
		if g.ran(statement) {
			g.covered++
		}
	}
	switch fault := g.result.Fault; {
	case g.result.Verdict == corpus.OK:
		g.quality = defined
	case fault != nil && (fault.Kind == reference.DeviceLimit || fault.Kind == reference.Budget):
		g.quality = tooLarge
	case fault == nil || !fault.IsKernels():
		g.quality = unjudged
	default:
		g.quality = faulty
	}
}

func (g *guess) ran(n syntax.Node) bool { return g.result.Trace.Count(n) > 0 }

// grow makes room in the buffer that a guess overran, and reports whether it could.
func (s *search) grow(g *guess) bool {
	fault := cmp.Or(g.result.Fault, g.result.Stray)
	if fault == nil || fault.Kind != reference.OutOfBounds || fault.Arg < 0 {
		return false
	}
	p, size := s.kernel.Params[fault.Arg], &g.sizes[fault.Arg]
	limit := max(maxGuessBuffer, 4*items(g.launch)*p.Size)
	switch p.Kind {
	case corpus.Buffer:
		if fault.Reach > int64(limit) && s.accessed(fault.Node).args == 0 {
			limit = max(limit, maxFixedBuffer)
		}
	case corpus.Local:
		limit = maxGuessLocal
	case corpus.Image:
		limit = maxGuessPixels
	}
	if _, given := s.given[fault.Arg]; given || *size == 0 || *size >= limit || fault.Reach < 0 || fault.Reach > int64(limit) {
		return false
	}
	for *size *= 4; int64(*size) < fault.Reach; {
		*size *= 4
	}
	*size = min(*size, (limit+p.Size-1)/p.Size*p.Size)
	return true
}

func items(l corpus.Launch) int { return l.Global[0] * l.Global[1] * l.Global[2] }

// guessedCauses gives the guessed arguments on which a guess's fault depends.
func (s *search) guessedCauses(g *guess) (set argSet) {
	causes := s.causes(g.result.Fault).args
	for i := range s.kernel.Params {
		if _, given := s.given[i]; !given && causes.has(i) {
			set |= only(i)
		}
	}
	return set
}

// clears reports whether g runs the code at which another guess has its fault, and meets no fault.
// A group too small for work-items to meet clears only an overrun.
func (s *search) clears(g, other *guess) bool {
	fault := other.result.Fault
	return g.quality <= unjudged && (g.ran(fault.Node) || !other.ran(fault.Node)) &&
		(fault.Kind == reference.OutOfBounds || slices.Contains(s.launches, g.launch))
}

// isKernelsFault reports whether g's fault is none of the guesses' doing: it
// depends on no guessed argument, and no launch that was tried is rid of it.
func (s *search) isKernelsFault(g *guess) bool {
	if g.quality != faulty || s.guessedCauses(g) != 0 || slices.ContainsFunc(s.guesses, func(h *guess) bool { return s.clears(h, g) }) {
		return false
	}
	fault := g.result.Fault
	if s.flags.Global != nil && s.flags.Local != nil || !s.causes(fault).launch {
		return true
	}
	if fault.Kind == reference.OutOfBounds && s.causes(fault).subGroups {
		return false // the build is often told the size of the device's sub-groups
	}
	// Which local memory is written, and which ids give one index, is a matter of the one right launch, which may not have been tried.
	collides := fault.Kind == reference.Race && g.launch.Dims > 1 &&
		!slices.ContainsFunc(fault.Related, func(n syntax.Node) bool { return placeOf(n) != placeOf(fault.Node) }) && s.accessed(fault.Node).launch
	if s.kernel.GroupSize[0] == 0 && (collides || fault.Kind == reference.Uninitialised) || fault.Arg >= 0 {
		return false
	}
	return !slices.ContainsFunc(s.guesses, func(h *guess) bool {
		return h.quality == faulty && h.ran(fault.Node) && slices.Contains(s.launches, h.launch) && h.getsPast(g)
	})
}

// getsPast reports whether g's fault is another one than other's, and not merely an overrun that comes sooner.
func (g *guess) getsPast(other *guess) bool {
	own, theirs := g.result.Fault, other.result.Fault
	elsewhere := own.Node != theirs.Node && !slices.Contains(own.Related, theirs.Node) && !slices.Contains(theirs.Related, own.Node)
	return own.Kind != theirs.Kind && own.Kind != reference.OutOfBounds || elsewhere && g.covered > other.covered
}

// verdict returns the guess that says most about the kernel, and whether its fault is the kernel's own.
func (s *search) verdict() (g *guess, blamed bool) {
	if i := slices.IndexFunc(s.guesses, s.isKernelsFault); i >= 0 {
		return s.guesses[i], true
	}
	most := slices.MaxFunc(s.guesses, func(a, b *guess) int { return a.covered - b.covered })
	for q := defined; q <= tooLarge; q++ {
		// A guess that passes by most of what another has run says little.
		if g := s.bestOf(q); g != nil && 2*g.covered >= most.covered {
			return g, false
		}
	}
	return most, false
}
