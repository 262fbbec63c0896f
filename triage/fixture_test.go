package triage

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/dev/testfiles"
)

var update = flag.Bool("update", false, "rewrite the expectations under testdata")

var (
	builtin *Rules
	valid   = corpus.Judgement{Verdict: corpus.OK, WellTyped: true, Portable: true}
)

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func files(t testing.TB, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return paths
}

func expectFile(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := udiff.Unified(path, "got", read(t, path), got); diff != "" {
		t.Errorf("run with -update, and raise Version, if this is meant:\n%s", diff)
	}
}

func describe(id Identity) string {
	var b strings.Builder
	for _, field := range [][2]string{{"signature", id.Signature}, {"title", id.Title}, {"pass", id.Pass}} {
		if field[1] != "" {
			fmt.Fprintf(&b, "%s: %s\n", field[0], field[1])
		}
	}
	return b.String()
}

// outcomeOf reads a fixture's first line: a status, a phase, and a signal or a code.
func outcomeOf(line, log string) drivers.Outcome {
	words := strings.Fields(line)[1:]
	o := drivers.Outcome{Status: drivers.Status(words[0]), Phase: drivers.Phase(words[1]), Log: log}
	for _, word := range words[2:] {
		if code, ok := strings.CutPrefix(word, "code="); ok {
			o.Code, _ = strconv.Atoi(code)
		} else {
			o.Signal = word
		}
	}
	return o
}

func runOf(j corpus.Judgement, o drivers.Outcome) Run {
	return Run{Case: &corpus.Case{}, Judgement: j, Outcome: o}
}

// Each log stands under how the job ended and what triage should make of it, for a valid kernel.
func TestLogs(t *testing.T) {
	for _, path := range files(t, "testdata/logs/*.txt") {
		head, log, _ := strings.Cut(read(t, path), "\n\n")
		first, _, _ := strings.Cut(head, "\n")
		r := builtin.Judge(runOf(valid, outcomeOf(first, log)))
		expectFile(t, path, fmt.Sprintf("%s\nverdict: %s\n%s\n%s", first, r.Verdict, describe(r.Identity), log))

		windows := builtin.Judge(runOf(valid, outcomeOf(first, strings.ReplaceAll(log, "\n", "\r\n"))))
		if windows.Identity != r.Identity {
			t.Errorf("%s: with CRLF it is %v", path, windows.Identity)
		}
	}
}

var (
	seenSignal = regexp.MustCompile(`^(SIG\w+):`)
	seenCode   = regexp.MustCompile(`^(?:exit |refused \()(-?\d+)`)
	clangName  = regexp.MustCompile(`^(clang-\d+) .*-target (amdgcn|nvptx|r600|spirv64).* (-O\d)`)
)

// caseResults judges each log of testdata/cases, by its name, and checks the verdict that the table there gives.
func caseResults(t *testing.T) map[string]Result {
	results := map[string]Result{}
	for _, known := range testfiles.Failures(t) {
		compiler := strings.Fields(known.Compiler)[0]
		if m := clangName.FindStringSubmatch(known.Compiler); m != nil {
			compiler = strings.Join(m[1:3], "-") + m[3]
		}
		name := strings.TrimSuffix(known.File, "cl") + compiler
		log, err := os.ReadFile("../testdata/cases/logs/" + name + ".txt")
		if err != nil || known.Verdict != "crash" && known.Verdict != "rejects-valid" {
			continue
		}
		o := drivers.Outcome{Status: drivers.Died, Phase: drivers.PhaseBuild, Log: string(log)}
		if m := seenSignal.FindStringSubmatch(known.Seen); m != nil {
			o.Signal = m[1]
		} else {
			o.Status = drivers.Refused
			o.Code, _ = strconv.Atoi(seenCode.FindStringSubmatch(known.Seen)[1])
		}
		j := map[string]corpus.Judgement{"yes": valid, "no": {Verdict: corpus.Invalid}, "arguable": {Verdict: corpus.Unsupported}}[known.Valid]
		if results[name] = builtin.Judge(runOf(j, o)); string(results[name].Verdict) != known.Verdict {
			t.Errorf("%s: verdict %s, want %s", name, results[name].Verdict, known.Verdict)
		}
	}
	return results
}

func TestRealCases(t *testing.T) {
	results := caseResults(t)
	var lines []string
	for name, r := range results {
		lines = append(lines, strings.TrimSpace(strings.Join([]string{name, r.Signature, r.Pass}, "\t"))+"\n")
	}
	slices.Sort(lines)
	expectFile(t, "testdata/cases.golden", strings.Join(lines, ""))

	for _, same := range [][]string{
		{"kernel-calls-kernel.clang-13-amdgcn-O0", "kernel-calls-kernel.clang-19-amdgcn-O0"},
		{"array-in-vector-literal.clang-13-nvptx-O2", "array-in-vector-literal.clang-16-nvptx-O0", "array-in-vector-literal.clang-22-amdgcn-O2"},
		{"array-in-vector-literal.ocloc", "array-in-vector-literal.rusticl", "array-in-vector-literal.clover"},
		{"overflow-branches.ocloc", "overflow-branches.rusticl"},
		{"overflow-branches.clang-22-spirv64-O0", "signed-sum-range.clang-22-spirv64-O2"},
	} {
		for _, name := range same {
			if link := results[name].Link; link == "" || link != results[same[0]].Link {
				t.Errorf("%s has link %q, but %s has %q", name, link, same[0], results[same[0]].Link)
			}
		}
	}
	if a, b := results["signed-sum-range.oclgrind"], results["overflow-branches.oclgrind"]; a.Signature != b.Signature || a.Title == b.Title {
		t.Errorf("two widths of one intrinsic should be one bug with two titles: %v, %v", a.Identity, b.Identity)
	}
}

func TestEveryRuleHasAFixture(t *testing.T) {
	used := map[*rule]bool{}
	for _, path := range slices.Concat(files(t, "testdata/*/*.txt"), files(t, "../testdata/cases/logs/*")) {
		text := read(t, path)
		if _, log, ok := strings.Cut(text, "\n\n"); ok && strings.HasPrefix(text, "outcome:") {
			text = log
		}
		log := newHaystack(ownWords(unwrap(text)))
		first := builtin.find(log, "", nobody, corruption, fatal, internal, diagnostic)
		for _, m := range []*match{first, builtin.find(log, "", death), builtin.find(log, "", summary), builtin.firstKnownError(log, "")} {
			if m != nil {
				used[m.rule] = true
			}
		}
	}
	for i, r := range builtinRules() {
		if !used[&builtinRules()[i]] {
			t.Errorf("no log is decided by %s", r.pattern)
		}
	}
}
