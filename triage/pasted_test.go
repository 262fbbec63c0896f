package triage

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/corpus"
)

func TestPosts(t *testing.T) {
	var got strings.Builder
	for _, path := range files(t, "testdata/posts/*.txt") {
		text := read(t, path)
		if LooksLikeKernel(text) {
			t.Errorf("%s passes for a kernel", path)
		}
		for _, f := range builtin.ParseLog(text) {
			fmt.Fprintf(&got, "%s: %s, %s, renames %t, advice %.20q\n%s\n", filepath.Base(path), f.Vendor, f.Family, f.Renames, f.Advice, describe(f.Identity))
			if again := builtin.Sign(f.Evidence); again != f.Identity {
				t.Errorf("%s: the evidence signs as %v", path, again)
			}
		}
	}
	expectFile(t, "testdata/posts.golden", got.String())
}

func TestAPastedLogIsTheBugThatItCameFrom(t *testing.T) {
	for name, r := range caseResults(t) {
		if r.Link == "" && !strings.Contains(name, "oclgrind") || r.Verdict != corpus.Crash {
			continue
		}
		found := builtin.ParseLog(read(t, "../testdata/cases/logs/"+name+".txt"))
		if len(found) != 1 || found[0].Signature != r.Signature {
			t.Errorf("%s: found %v, want %s", name, found, r.Signature)
		}
	}
}

func TestKernelsAreToldFromLogs(t *testing.T) {
	for _, path := range files(t, "../testdata/cases/*.cl") {
		c, err := corpus.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if !LooksLikeKernel(c.Source) || !LooksLikeKernel("// LLVM ERROR: why?\n"+c.Body()) {
			t.Errorf("%s passes for a log", path)
		}
	}
	for _, path := range files(t, "../testdata/cases/logs/*") {
		if LooksLikeKernel(read(t, path)) {
			t.Errorf("%s passes for a kernel", path)
		}
	}
}

func FuzzParseLog(f *testing.F) {
	for _, path := range files(f, "testdata/posts/*.txt") {
		f.Add(read(f, path))
	}
	f.Add("\x1b[2J\x00\xff")
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range builtin.ParseLog(text) {
			if found.Title == "" || found.Title != oneLine(found.Title) {
				t.Errorf("title %q", found.Title)
			}
		}
	})
}

func signatures(text string) string {
	var all []string
	for _, f := range builtin.ParseLog(text) {
		all = append(all, f.Family+" "+f.Signature)
	}
	return strings.Join(all, "\n")
}

func TestWrappingALogChangesNoBug(t *testing.T) {
	prefixes := []string{"> ", "12: ", "E   ", "[2024-05-06 07:08:09] ", "2024-05-06T07:08:09.1234567Z ", "05-06 07:08:09.123  41  42 E app     : ", "W/System.err( 77): "}
	if testing.Short() {
		prefixes = prefixes[:1]
	}
	for _, path := range files(t, "testdata/posts/*.txt") {
		text := read(t, path)
		want := signatures(text)
		forms := []string{strings.ReplaceAll(text, "\n", "\r\n"), text + "\x00", "```\n" + text + "```\n"}
		for _, prefix := range prefixes {
			forms = append(forms, prefix+strings.ReplaceAll(text, "\n", "\n"+prefix))
		}
		for _, form := range forms {
			if got := signatures(form); got != want {
				t.Errorf("%s, as %.30q: %s, want %s", path, form, got, want)
			}
		}
	}
}

func TestOnlyTheSameFailureIsOneBug(t *testing.T) {
	first := map[string]string{}
	for _, path := range files(t, "testdata/posts/*.txt") {
		name, bug := filepath.Base(path), signatures(read(t, path))
		want := map[string]string{"john-ptxas-shared.txt": "john-ptxas-shared-other-card.txt"}[name]
		if first[bug] != want {
			t.Errorf("%s is the bug of %q, want %q", name, first[bug], want)
		}
		first[bug] = name
	}
}

func buildOutput(lines int) string {
	var b strings.Builder
	for i := range lines {
		fmt.Fprintf(&b, "[%d/9999] Building CXX object src/error/crash_%d.cpp.o\ncc -Werror -c hang.c -o %d.o\n", i, i, i)
	}
	return b.String()
}

func TestTextWithNoFailure(t *testing.T) {
	for _, text := range []string{
		"Build succeeded.\n", "Compilation started\nCompilation done\nKernel <k> was successfully vectorized (8)\nDone.\n",
		"Build log:\nk.cl:3:7: warning: unused variable 'error'\n  int error;\n      ^\n1 warning generated.\n",
		"ptxas info    : Used 12 registers\n0 errors, 0 warnings\n", "It does not crash any more, thanks!\n", "Errors: 0\n",
		"ERROR: clGetPlatformIDs returned -1001\n", "app: args.c:9: name: Assertion `clGetKernelArgInfo(k) == 0' failed.\nAborted\n",
		"\x00", buildOutput(100),
	} {
		if got := signatures(text); got != "" {
			t.Errorf("%.40q: %s", text, got)
		}
	}
}

func TestALongLogIsReadWhole(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads megabytes")
	}
	filler := buildOutput(12_000)
	for _, name := range []string{"adreno-other-segv", "amd-edg-wrapped"} {
		log := read(t, "testdata/posts/"+name+".txt")
		if got, want := signatures(filler+log+filler), signatures(log); got != want {
			t.Errorf("%s amid %d bytes: %s, want %s", name, 2*len(filler), got, want)
		}
	}
}

func TestEveryDistinctFailureIsFound(t *testing.T) {
	const count = 992
	for _, form := range []string{"LLVM ERROR: Cannot select: t4: i32 = %s t2\n", "k.cl:1:9: error: use of undeclared identifier '%s'\n1 error generated.\n"} {
		var log strings.Builder
		for i := range 2 * count {
			fmt.Fprintf(&log, form, fmt.Sprintf("op%c%c%c", 'a'+i%count%26, 'a'+i%count/26%26, 'a'+i%count/676))
		}
		if found := builtin.ParseLog(log.String()); len(found) != count {
			t.Errorf("%q: %d failures, want %d", form, len(found), count)
		}
	}
}

func BenchmarkParseLog(b *testing.B) {
	log := buildOutput(20_000) + read(b, "testdata/posts/adreno-other-segv.txt")
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		builtin.ParseLog(log)
	}
}
