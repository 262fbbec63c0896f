package reference

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
)

// Every kernel in testdata/*.cl is a test. It says what must come of it in one comment:
//
//	/* UB kind "text" */   a fault of that kind on this line, whose message has the text
//	/* WARN "text" */      no fault, and a warning on this line
//	/* OUT 1 2 3 */        no fault or warning, and the first buffer starts so; _ is a free value, ~N a range around N
//	/* VALUES 1 2 3 */     the same, with any warnings
//
// A kernel runs as one work-item, or as two groups of its reqd_work_group_size. Its first buffer holds 32 zeros,
// the others and local memory have room for 32 elements, and byte 4*i of an input is i. A line of a helper
// names its kernel, as in /* UB(k) kind "text" */. A first line "// options: ..." gives build options.
var expectation = regexp.MustCompile(`/\* (UB|WARN|OUT|VALUES)(?:\((\w+)\))? ([\w-]+ "|")?(.*?)"? \*/`)

var kernelName = regexp.MustCompile(`^(?:kernel|GROUPS\(.*?\)) void (\w+)\(`)

type fixture struct {
	kernel, form, kind, text string
	line                     int
}

func fixturesIn(source string) []fixture {
	var list []fixture
	kernel := ""
	for i, line := range strings.Split(source, "\n") {
		if m := kernelName.FindStringSubmatch(line); m != nil {
			kernel = m[1]
		}
		if m := expectation.FindStringSubmatch(line); m != nil {
			f := fixture{kernel, m[1], strings.TrimRight(m[3], ` "`), m[4], i + 1}
			if m[2] != "" {
				f.kernel = m[2]
			}
			list = append(list, f)
		}
	}
	return list
}

func defaultTest(k Kernel) corpus.Test {
	const elements = 32
	test := corpus.Test{Kernel: k.Name, Launch: corpus.Launch{Dims: 3, Global: [3]int{1, 1, 1}, Local: [3]int{1, 1, 1}}}
	if k.GroupSize != [3]int{} {
		test.Launch.Local, test.Launch.Global = k.GroupSize, k.GroupSize
		test.Launch.Global[0] *= 2
	}
	for i, p := range k.Params {
		a := corpus.Arg{Kind: p.Kind, Type: p.Elem, Size: elements * p.Size, Data: make([]byte, elements*p.Size)}
		if p.Kind == corpus.Value {
			a.Data = a.Data[:p.Size]
		}
		for at := 0; i > 0 && at+4 <= len(a.Data); at += 4 {
			binary.LittleEndian.PutUint32(a.Data[at:], uint32(at/4))
		}
		test.Args = append(test.Args, a)
	}
	return test
}

func loadFixtures(t testing.TB, path string, o Options) (*Program, *corpus.Case) {
	t.Helper()
	source, err := corpus.ReadText(path)
	if err != nil {
		t.Fatal(err)
	}
	c := &corpus.Case{Path: path, Source: source}
	if first, _, _ := strings.Cut(source, "\n"); strings.HasPrefix(first, "// options:") {
		c.Options = strings.Fields(first)[2:]
	}
	c.Options = append(c.Options, "-DGROUPS(...)=kernel __attribute__((reqd_work_group_size(__VA_ARGS__)))")
	p := Load(c, corpus.DefaultTarget(), o)
	if p.Verdict != corpus.OK {
		t.Fatal(p.Message)
	}
	return p, c
}

func TestFixtures(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.cl")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		for _, trace := range []bool{false, true} {
			p, c := loadFixtures(t, path, Options{MaxSteps: 100_000, Trace: trace})
			runFixtures(t, p, path, fixturesIn(c.Source))
		}
	}
}

func runFixtures(t *testing.T, p *Program, path string, fixtures []fixture) {
	t.Helper()
	for _, k := range p.Kernels() {
		i := slices.IndexFunc(fixtures, func(f fixture) bool { return f.kernel == k.Name })
		if i < 0 {
			t.Errorf("%s: kernel %s expects nothing", path, k.Name)
			continue
		}
		r := p.Run(t.Context(), []corpus.Test{defaultTest(k)})
		r.Warnings = r.Warnings[len(p.Warnings):]
		if f := fixtures[i]; !f.metBy(r, path) {
			t.Errorf("%s: %s: want %s %s %s\ngot %s %s %s%s", path, k.Name, f.form, f.kind, f.text, r.Verdict, r.Message, r.Warnings, firstValues(r, f.text))
		}
	}
}

func (f fixture) metBy(r *Ruling, path string) bool {
	says := func(message string) bool {
		first, _, _ := strings.Cut(message, "\n")
		return strings.HasPrefix(first, fmt.Sprintf("%s:%d:", path, f.line)) && strings.Contains(first, f.text)
	}
	switch f.form {
	case "UB":
		return r.Fault != nil && string(r.Fault.Kind) == f.kind && says(r.Message)
	case "WARN":
		return r.Verdict == corpus.OK && slices.ContainsFunc(r.Warnings, says)
	}
	return r.Verdict == corpus.OK && (len(r.Warnings) == 0 || f.form == "VALUES") && firstValues(r, f.text) == f.text
}

// firstValues spells as many scalars of the first buffer as want has.
func firstValues(r *Ruling, want string) string {
	if r.Outputs == nil {
		return ""
	}
	o := r.Outputs[0][0]
	size := o.Type.Scalar.Size()
	words := corpus.Type{Scalar: o.Type.Scalar, Lanes: 1}.Format(o.Data)
	for i := range words {
		if _, inexact := o.Ranges[i*size]; inexact {
			words[i] = "~" + words[i]
		} else if o.Free != nil && !bytes.Equal(o.Free[i*size:][:size], make([]byte, size)) {
			words[i] = "_"
		}
	}
	return strings.Join(words[:min(len(words), len(strings.Fields(want)))], " ")
}
