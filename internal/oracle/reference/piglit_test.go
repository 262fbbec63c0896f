package reference

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/dev/testfiles"
)

// An exception is a file that the reference does not pass.
type exception struct {
	message string // a part of the one that says why
	wrong   bool   // the file itself breaks the specification
}

// An exceptionList has them by a pattern of their names.
type exceptionList map[string]exception

func (l exceptionList) lookup(name string) (exception, bool) {
	for pattern, e := range l {
		if match, _ := filepath.Match(pattern, name); match {
			return e, true
		}
	}
	return exception{}, false
}

func piglitExceptions(t *testing.T) exceptionList {
	t.Helper()
	text, err := os.ReadFile("testdata/piglit-exceptions.tsv")
	if err != nil {
		t.Fatal(err)
	}
	exceptions := exceptionList{}
	for line := range strings.Lines(string(text)) {
		if fields := strings.Split(line, "\t"); len(fields) == 4 && fields[0] != "file" {
			exceptions[fields[0]] = exception{fields[2], fields[1] == "file"}
		}
	}
	return exceptions
}

func TestPiglit(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	root, files := testfiles.Piglit(t), testfiles.PiglitTests(t)
	exceptions := piglitExceptions(t)
	total, passed, wrong, mended := 0, 0, 0, 0
	for _, path := range files {
		name, _ := filepath.Rel(root, path)
		c, err := corpus.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		total++
		problem, r := piglitProblem(t, c)
		e, listed := exceptions.lookup(name)
		if e.wrong {
			wrong++
		}
		if r.Fault != nil && r.Fault.Kind == OutOfBounds && passesWithRoom(t, c, r) {
			mended++
		}
		switch {
		case problem == "" && !listed:
			passed++
		case problem == "":
			t.Errorf("%s passes, but is listed as an exception", name)
		case !listed || !strings.Contains(problem, e.message):
			t.Errorf("%s: %s", name, problem)
		}
	}
	t.Logf("of %d files, %d pass and %d are wrong themselves; %d of those pass once the buffers that they overrun are longer", total, passed, wrong, mended)
	if total < 500 || passed*100 < (total-wrong)*95 {
		t.Error("that is under 95%")
	}
}

// passesWithRoom lengthens the buffers that a file overruns, and reports whether its claims then hold.
func passesWithRoom(t *testing.T, c *corpus.Case, r *Ruling) bool {
	for r.Fault != nil && r.Fault.Kind == OutOfBounds && r.Fault.Reach > 0 {
		test := &c.Tests[r.Fault.Test]
		a := &test.Args[r.Fault.Arg]
		extra := (int(r.Fault.Reach) - len(a.Data) + a.Type.Size() - 1) / a.Type.Size() * a.Type.Size()
		a.Data = slices.Concat(a.Data, make([]byte, extra))
		for i := range test.Want {
			if w := &test.Want[i]; w.Arg == r.Fault.Arg {
				w.Free = slices.Concat(w.Free, make([]byte, len(w.Data)-len(w.Free)), bytes.Repeat([]byte{0xff}, extra))
				w.Data = slices.Concat(w.Data, make([]byte, extra))
			}
		}
		r = r.Program.Run(t.Context(), c.Tests)
	}
	return r.Verdict == corpus.OK
}

// piglitProblem says why the reference does not confirm what a file claims, if it does not.
func piglitProblem(t *testing.T, c *corpus.Case) (string, *Ruling) {
	target := corpus.DefaultTarget()
	target.Extensions = append(target.Extensions, c.Requires.Extensions...)
	if v := c.Requires.MinVersion; v > 120 {
		c.Options = append([]string{map[int]string{200: "-cl-std=CL2.0", 300: "-cl-std=CL3.0"}[v]}, c.Options...)
	} else if v := c.Requires.MaxVersion; v != 0 && v < 120 {
		c.Options = append([]string{map[int]string{100: "-cl-std=CL1.0", 110: "-cl-std=CL1.1"}[v]}, c.Options...)
	}
	r := Judge(t.Context(), c, target, Options{})
	switch {
	case c.ExpectBuildFail && r.Verdict == corpus.OK:
		return "accepted, though it should not build", r
	case c.ExpectBuildFail && r.Verdict == corpus.Invalid, r.Verdict == corpus.OK:
		return "", r
	}
	return string(r.Verdict) + ": " + r.Message, r
}
