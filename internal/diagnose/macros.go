package diagnose

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/oracle/reference"
)

const (
	// questionsAtOnce keeps a probe under Clang's limit of 20 errors.
	questionsAtOnce = 8
	maxProbes       = 8
)

// An informedDevice is a device whose target says what its compiler's own macros are.
type informedDevice struct {
	drivers.Device
	macros map[string]corpus.Macro
}

func (d *informedDevice) Info() drivers.Info {
	info := d.Device.Info()
	info.Target.Macros = d.macros
	return info
}

// informed returns a lab whose devices have been asked about the macros that c tests.
func (l *Lab) informed(ctx context.Context, c *corpus.Case) *Lab {
	informed := *l
	informed.Devices = slices.Clone(l.Devices)
	l.each(len(l.Devices), func(i int) { informed.Devices[i] = Inform(ctx, l.Devices[i], c) })
	return &informed
}

// Inform asks a device about the compiler's own macros that c tests, and returns it with the answers in its target.
func Inform(ctx context.Context, d drivers.Device, c *corpus.Case) drivers.Device {
	informed := &informedDevice{d, map[string]corpus.Macro{}}
	for range maxProbes {
		questions := reference.Questions(c, informed.Info().Target)
		if len(questions) == 0 {
			break
		}
		answers := probe(ctx, d, c, questions[:min(len(questions), questionsAtOnce)])
		if len(answers) == 0 {
			break
		}
		maps.Copy(informed.macros, answers)
	}
	if len(informed.macros) == 0 {
		return d
	}
	return informed
}

// probeAnswer finds an undeclared name as a compiler quotes it. The line of source that it shows has no quotes.
var probeAnswer = regexp.MustCompile(`['"‘]clfuzz_(\d+)_(no|yes|is_)(\w*)['"’]`)

// probe builds a program that spells each answer as an undeclared name, which every compiler quotes as it refuses.
func probe(ctx context.Context, d drivers.Device, c *corpus.Case, questions []string) map[string]corpus.Macro {
	var b strings.Builder
	b.WriteString("#define CLFUZZ_PASTE(a, b) a##b\n#define CLFUZZ_JOIN(a, b) CLFUZZ_PASTE(a, b)\nkernel void k(global int *o) {\n")
	for i, question := range questions {
		test, value := "ifdef", fmt.Sprintf("*o = CLFUZZ_JOIN(clfuzz_%d_is_, %s);\n", i, question)
		if strings.HasPrefix(question, "__has_") {
			if value = ""; strings.HasSuffix(question, ")") {
				test = "if"
			}
		}
		fmt.Fprintf(&b, "#%s %s\n*o = clfuzz_%d_yes;\n%s#else\n*o = clfuzz_%[3]d_no;\n#endif\n", test, question, i, value)
	}
	b.WriteString("}\n")
	// The program's own -D and -U apply on top of the compiler's macros, so none of their names is ever a question.
	outcome, err := d.Run(ctx, drivers.Job{Case: &corpus.Case{Source: b.String(), Options: c.Options, Variant: c.Variant}, BuildOnly: true})
	if err != nil || outcome.Status != drivers.Refused {
		return nil
	}
	answers := map[string]corpus.Macro{}
	for _, m := range probeAnswer.FindAllStringSubmatch(outcome.Log, -1) {
		i, err := strconv.Atoi(m[1])
		if err != nil || i >= len(questions) {
			continue
		}
		if _, seen := answers[questions[i]]; !seen {
			answers[questions[i]] = corpus.Macro{Defined: m[2] != "no", Opaque: m[2] != "no"}
		}
		// Only a number is sure to be the whole value: a name or nothing may be what a failed paste left.
		if _, err := strconv.ParseUint(strings.TrimRight(m[3], "uUlL"), 0, 64); m[2] == "is_" && err == nil {
			answers[questions[i]] = corpus.Macro{Defined: true, Value: m[3]}
		}
	}
	return answers
}
