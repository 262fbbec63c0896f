package launch

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/reference"
)

const (
	guessSteps     = 5_000_000 // for each guess that is tried on the reference
	maxGuessBuffer = 4 << 20
	maxGuessLocal  = 16 << 10
	// guessedNote lists the buffers whose size is a guess, as TEST.ARG.
	guessedNote = "guessed"
)

// Overran reports whether a fault is only the overrun of a buffer whose size
// was guessed, which says nothing against the kernel.
func Overran(c *corpus.Case, fault *reference.Fault) bool {
	return fault != nil && fault.Kind == reference.OutOfBounds &&
		slices.Contains(strings.Fields(c.Notes[guessedNote]), argName(fault.Test, fault.Arg))
}

func argName(test, arg int) string { return fmt.Sprintf("%d.%d", test, arg) }

// A guess is one kernel's test, with what the reference made of it.
type guess struct {
	test    corpus.Test
	given   map[int]corpus.Arg
	quality quality
}

// quality orders guesses, best first. A kernel is blamed only if no guess suits it.
type quality int

const (
	defined quality = iota
	unjudged
	faulty
	overrun
)

func (p *Plan) guessTests(ctx context.Context, program *reference.Program, kernels []reference.Kernel, flags Flags) error {
	if flags.Kernel != "" {
		kernel, err := findKernel(kernels, flags.Kernel)
		if err != nil {
			return err
		}
		kernels = []reference.Kernel{kernel}
	}
	if flags.Args != nil && len(kernels) != 1 {
		return fmt.Errorf("the file has %d kernels: say with --kernel which one --arg is for", len(kernels))
	}
	guesses := make([]guess, len(kernels))
	for i, kernel := range kernels {
		var err error
		if guesses[i], err = bestGuess(ctx, program, kernel, flags); err != nil {
			return err
		}
	}
	othersFit := slices.ContainsFunc(guesses, func(g guess) bool { return g.quality != overrun })
	for i, g := range guesses {
		if g.quality == overrun && othersFit {
			p.remark("Kernel " + g.test.Kernel + " is only built: it overruns the buffers that clfuzz guessed. Give them with --kernel and --arg.")
			continue
		}
		p.adopt(g, kernels[i])
	}
	return nil
}

func (p *Plan) adopt(g guess, kernel reference.Kernel) {
	names := strings.Fields(p.Case.Notes[guessedNote])
	for i, arg := range g.test.Args {
		if _, given := g.given[i]; !given && (arg.Kind == corpus.Buffer || arg.Kind == corpus.Local) {
			names = append(names, argName(len(p.Case.Tests), i))
		}
	}
	if len(names) > 0 {
		if p.Case.Notes == nil {
			p.Case.Notes = map[string]string{}
		}
		p.Case.Notes[guessedNote] = strings.Join(names, " ")
	}
	p.Case.Tests = append(p.Case.Tests, g.test)
	p.remark(describe(g, kernel))
}

func bestGuess(ctx context.Context, program *reference.Program, kernel reference.Kernel, flags Flags) (guess, error) {
	given, err := parseArgs(flags.Args, kernel)
	if err != nil {
		return guess{}, err
	}
	launches, err := launchesFor(kernel, flags)
	if err != nil {
		return guess{}, err
	}
	best := guess{quality: overrun + 1}
	for _, launch := range launches {
		for _, fill := range fillings {
			g := guess{test: corpus.Test{Name: kernel.Name, Kernel: kernel.Name, Launch: launch}, given: given}
			for i, param := range kernel.Params {
				arg, ok := given[i]
				if !ok {
					arg = fill.arg(param, launch)
				}
				g.test.Args = append(g.test.Args, arg)
			}
			if g.fit(ctx, program); g.quality < best.quality {
				best = g
			}
			if best.quality <= unjudged || ctx.Err() != nil {
				return best, ctx.Err()
			}
		}
	}
	return best, nil
}

// fit runs the guess on the reference, and grows the buffers that it overruns.
func (g *guess) fit(ctx context.Context, program *reference.Program) {
	for {
		result := program.Run(ctx, []corpus.Test{g.test})
		fault := result.Fault
		switch {
		case result.Verdict == corpus.OK:
			g.quality = defined
			return
		case fault == nil || result.Verdict == corpus.Unsupported:
			g.quality = unjudged
			return
		}
		if _, given := g.given[fault.Arg]; given || fault.Kind != reference.OutOfBounds || fault.Arg < 0 {
			g.quality = faulty
			return
		}
		if !grow(&g.test.Args[fault.Arg], fault.Reach) {
			g.quality = overrun
			return
		}
	}
}

func grow(arg *corpus.Arg, reach int64) bool {
	size, limit := len(arg.Data), maxGuessBuffer
	if arg.Kind == corpus.Local {
		size, limit = arg.Size, maxGuessLocal
	}
	if size == 0 || reach <= int64(size) || reach > int64(limit) {
		return false
	}
	for int64(size) < reach {
		size *= 2
	}
	if arg.Kind == corpus.Local {
		arg.Size = size
	} else {
		arg.Data = cycle(arg.Data, size)
	}
	return true
}

// groupSides lists, by dimensions, the sides of the work-groups to try.
// Kernels that share local memory often suit only one size.
var groupSides = [4][]int{{1}, {8, 64, 256, 16, 32, 128}, {8, 16, 4}, {4, 2}}

// launchesFor lists the launches to try: one work-group each.
func launchesFor(kernel reference.Kernel, flags Flags) ([]corpus.Launch, error) {
	dims := dimensionsUsed(kernel.Func, map[*syntax.Func]bool{})
	var launches []corpus.Launch
	for _, side := range groupSides[dims] {
		launch := corpus.Launch{Dims: max(dims, 1), Global: padSizes(slices.Repeat([]int{side}, dims))}
		if kernel.GroupSize[0] != 0 {
			launch.Global = kernel.GroupSize
			for d, n := range kernel.GroupSize {
				if n > 1 {
					launch.Dims = max(launch.Dims, d+1)
				}
			}
		}
		launch.Local = launch.Global
		launch, err := applySizes(launch, flags)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(launches, launch) {
			launches = append(launches, launch)
		}
	}
	return launches, nil
}

// dimensionsUsed is how many dimensions fn and its callees tell work-items apart in.
func dimensionsUsed(fn *syntax.Func, seen map[*syntax.Func]bool) int {
	seen[fn] = true
	dims := 0
	syntax.Inspect(fn.Body, func(n syntax.Node) bool {
		call, ok := n.(*syntax.Call)
		switch {
		case !ok:
		case call.Symbol != nil:
			if callee, ok := call.Symbol.Decl.(*syntax.Func); ok && !seen[callee] {
				dims = max(dims, dimensionsUsed(callee, seen))
			}
		case strings.HasPrefix(call.Name, "get_") && strings.HasSuffix(call.Name, "_id"):
			dims = max(dims, 1)
			if len(call.Args) == 1 {
				if v, ok := check.Const(call.Args[0]); ok && v[0].Bits < 3 {
					dims = max(dims, int(v[0].Bits)+1)
				}
			}
		}
		return true
	})
	return dims
}

// describe spells a guess as the flags that would give it.
func describe(g guess, kernel reference.Kernel) string {
	l := g.test.Launch
	words := []string{"Trying --kernel", kernel.Name, "--global", joinSizes(l.Global[:l.Dims]), "--local", joinSizes(l.Local[:l.Dims])}
	for i, arg := range g.test.Args {
		if _, given := g.given[i]; !given {
			words = append(words, describeArg(i, arg))
		}
	}
	return strings.Join(words, " ")
}

func joinSizes(sizes []int) string {
	words := make([]string, len(sizes))
	for i, n := range sizes {
		words[i] = strconv.Itoa(n)
	}
	return strings.Join(words, ",")
}
