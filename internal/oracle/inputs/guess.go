package inputs

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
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

// IsGuessed reports whether clfuzz chose any of a case's buffers.
func IsGuessed(c *corpus.Case) bool { return c.Notes[guessedNote] != "" }

func argName(test, arg int) string { return fmt.Sprintf("%d.%d", test, arg) }

// A guess is one kernel's test, with what the reference made of it.
type guess struct {
	test    corpus.Test
	given   map[int]corpus.Arg
	quality quality
	result  *reference.Result
	// rival is a guess with the same launch and other inputs, on which the kernel is undefined.
	rival *guess
}

// quality orders guesses, best first. A kernel is blamed only if no guess suits it.
type quality int

const (
	defined quality = iota
	unjudged
	faulty
	overrun
	tooLarge // for the device or the reference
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
	p.remark("Trying " + describe(g, kernel))
	if r := g.rival; r != nil {
		p.Warnings = append(p.Warnings, "with "+describe(*r, kernel)+" the kernel would be undefined:\n"+r.result.Message)
	}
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
	best := guess{quality: tooLarge + 1}
	for n, launch := range launches {
		var rival *guess
		for _, fill := range fillings {
			g := guess{test: corpus.Test{Name: kernel.Name, Kernel: kernel.Name, Launch: launch}, given: given}
			for i, param := range kernel.Params {
				arg, ok := given[i]
				if !ok {
					arg = fill.arg(param, launch)
				}
				g.test.Args = append(g.test.Args, arg)
			}
			g.fit(ctx, program)
			switch fault := g.result.Fault; {
			case n > 0 && fault != nil && (fault.Kind == reference.DeviceLimit || fault.Kind == reference.Budget):
				g.quality = tooLarge
			case rival != nil && g.quality <= unjudged && g.skips(rival):
				continue
			case rival == nil && g.quality == faulty:
				rival = &g
			case rival != nil && g.quality == defined && rival.result.Verdict == corpus.Undefined:
				g.rival = rival
			}
			if g.quality < best.quality {
				best = g
			}
			if best.quality <= unjudged || ctx.Err() != nil {
				return best, ctx.Err()
			}
		}
	}
	return best, nil
}

// skips reports whether the guess never runs the code at which another has its fault, and so does not clear it.
func (g *guess) skips(faulty *guess) bool {
	at := faulty.result.Fault.Node
	return g.result.Trace.Count(at) == 0 && faulty.result.Trace.Count(at) > 0
}

// fit runs the guess on the reference, and grows the buffers that it overruns.
func (g *guess) fit(ctx context.Context, program *reference.Program) {
	for {
		g.result = program.Run(ctx, []corpus.Test{g.test})
		fault := g.result.Fault
		switch {
		case g.result.Verdict == corpus.OK:
			g.quality = defined
			return
		case fault == nil || !fault.IsKernels():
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

// describe spells a guess as the flags that would give it.
func describe(g guess, kernel reference.Kernel) string {
	l := g.test.Launch
	words := []string{"--kernel", kernel.Name, "--global", joinSizes(l.Global[:l.Dims]), "--local", joinSizes(l.Local[:l.Dims])}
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
