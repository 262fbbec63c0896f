package inputs

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

// A pick is the guess that a search settled on.
type pick struct {
	test  corpus.Test
	flags string // those that would give the test
	// guessed lists the arguments that are a guess, and launch says whether a fault may be the launch's doing.
	guessed []int
	launch  bool
	// unsuited says what is needed, if the guess meets a fault that may be the guess's own doing.
	unsuited string
	warnings []string
}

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
	picks := make([]pick, len(kernels))
	for i, kernel := range kernels {
		s, err := newSearch(program, kernel, flags)
		if err != nil {
			return err
		}
		if s.run(ctx); ctx.Err() != nil {
			return ctx.Err()
		}
		picks[i] = s.pick(ctx)
	}
	othersSuit := slices.ContainsFunc(picks, func(k pick) bool { return k.unsuited == "" })
	var guessed, leftOut []string
	for _, k := range picks {
		if k.unsuited != "" && othersSuit {
			leftOut = append(leftOut, k.test.Kernel)
			p.remark("Kernel " + k.test.Kernel + " is only built, since no guess suits it. " + k.unsuited)
			continue
		}
		for _, arg := range k.guessed {
			guessed = append(guessed, argName(len(p.Case.Tests), arg))
		}
		if k.launch {
			guessed = append(guessed, launchName(len(p.Case.Tests)))
		}
		p.Case.Tests, p.Warnings = append(p.Case.Tests, k.test), append(p.Warnings, k.warnings...)
		p.remark("Trying " + k.flags)
	}
	p.note(guessedNote, guessed)
	p.note(leftOutNote, leftOut)
	return nil
}

func (p *Plan) note(key string, words []string) {
	if len(words) == 0 {
		return
	}
	if p.Case.Notes == nil {
		p.Case.Notes = map[string]string{}
	}
	p.Case.Notes[key] = strings.Join(words, " ")
}

func (s *search) pick(ctx context.Context) pick {
	g, blamed := s.verdict()
	k := pick{test: g.test, flags: s.describe(g), launch: !blamed && (s.flags.Global == nil || s.flags.Local == nil)}
	k.guessed = slices.Concat(s.guessedIn(^argSet(0), true), s.guessedIn(^argSet(0), false))
	slices.Sort(k.guessed)
	switch {
	case g.quality == faulty && !blamed:
		fault, _, _ := strings.Cut(g.result.Message, "\n")
		needs := sources{args: s.guessedCauses(g), launch: k.launch && s.causes(g.result.Fault).launch}.flags(s.kernel)
		k.unsuited = "It needs " + strings.Join(needs, ", ") + ". The best guess met this: " + fault
	case g.quality == defined:
		k.warnings = slices.Concat(s.rivalWarning(g), s.overreachWarnings(ctx, g))
		if !s.runsMost(g) {
			k.warnings = append(k.warnings, s.coverageWarning(g))
		}
	}
	return k
}

// coverageWarning says how little a guess runs, and what kept the search from running more.
func (s *search) coverageWarning(g *guess) string {
	text := fmt.Sprintf("the guessed inputs run only %d of the %d statements of kernel %s", g.covered, len(s.statements), s.kernel.Name)
	if further := s.bestOf(faulty); further != nil && further.covered > g.covered {
		fault, _, _ := strings.Cut(further.result.Message, "\n")
		text += "; a guess that ran more met this, perhaps by its own doing: " + fault
	}
	return text
}

// rivalWarning tells of a fault that the same launch met with other inputs, unless those were plainly unfit.
func (s *search) rivalWarning(g *guess) []string {
	for _, rival := range s.guesses {
		if rival.quality != faulty || rival.launch != g.launch || rival.result.Verdict != corpus.Undefined {
			continue
		}
		if s.guessedCauses(rival) == 0 || rival == s.guesses[0] && rival.result.Fault.Kind == reference.Arithmetic {
			return []string{"with " + s.describe(rival) + " the kernel would be undefined:\n" + rival.result.Message}
		}
	}
	return nil
}

// overreachWarnings tells of the guessed buffers that need one element more than
// there are work-items, or than a size says. A host rarely allocates that one.
func (s *search) overreachWarnings(ctx context.Context, g *guess) (warnings []string) {
	const cheap = guessSteps / 50
	if g.result.Steps > cheap {
		return nil
	}
	count, limit := items(g.launch), fmt.Sprintf("the launch's %d work-items", items(g.launch))
	if bounds := s.bounds; bounds&(bounds-1) == 0 {
		for _, i := range s.guessedIn(bounds, true) {
			count = int(s.integer(g.choice, i))
			limit = fmt.Sprintf("'%s', which is %d", s.kernel.Params[i].Name, count)
		}
	}
	for _, i := range s.guessedIn(^argSet(0), false) {
		p := s.kernel.Params[i]
		if p.Kind != corpus.Buffer || count < 2 || (count+1)*p.Size > g.sizes[i] {
			continue
		}
		cut := func(elements int) *reference.Ruling {
			test := g.test
			test.Args = slices.Clone(test.Args)
			test.Args[i].Data = test.Args[i].Data[:elements*p.Size]
			return s.program.Run(ctx, []corpus.Test{test})
		}
		if r := cut(count); r.Fault != nil && r.Fault.Arg == i && r.Fault.Reach > 0 && cut(count+1).Fault == nil {
			warnings = append(warnings, s.program.File.Sources.Describe(*r.Fault.Node.Where(),
				fmt.Sprintf("this reaches one element past %s; '%s' must have room for %d", limit, p.Name, count+1)))
		}
	}
	return warnings
}

// describe spells a guess as the flags that would give it.
func (s *search) describe(g *guess) string {
	l := g.launch
	words := []string{"--kernel", s.kernel.Name, "--global", joinSizes(l.Global[:l.Dims]), "--local", joinSizes(l.Local[:l.Dims])}
	for i, arg := range g.test.Args {
		if _, given := s.given[i]; !given {
			words = append(words, describeArg(i, arg))
		}
	}
	return strings.Join(words, " ")
}

// mostShown is the longest list of values that is spelt out. Only a struct's bytes make a longer one.
const mostShown = 64

func describeArg(index int, arg corpus.Arg) string {
	switch arg.Kind {
	case corpus.Local:
		return fmt.Sprintf("--arg %d=local:%d", index, arg.Size)
	case corpus.Image:
		return fmt.Sprintf("(%d: a %s image of %d %s pixels)", index, arg.Attrs["image_type"], len(arg.Data)/arg.Type.Size(), arg.Type)
	case corpus.Sampler:
		return fmt.Sprintf("(%d: a nearest-pixel sampler)", index)
	}
	size := arg.Type.Size()
	period := size
	for !bytes.HasPrefix(arg.Data, arg.Data[period:]) {
		period += size
	}
	words := arg.Type.Format(arg.Data[:period])
	if last := int64(len(words) - 1); last > 2 && slices.Equal(words, counting(0, last)) {
		words = []string{"0.." + words[last]}
	}
	if len(words) > mostShown {
		return fmt.Sprintf("(%d: %d bytes of structs that hold small numbers)", index, len(arg.Data))
	}
	text := fmt.Sprintf("--arg %d=%s", index, strings.Join(words, ","))
	if period < len(arg.Data) {
		text += fmt.Sprintf("*%d", len(arg.Data)/size)
	}
	return text
}

func joinSizes(sizes []int) string {
	words := make([]string, len(sizes))
	for i, n := range sizes {
		words[i] = strconv.Itoa(n)
	}
	return strings.Join(words, ",")
}
