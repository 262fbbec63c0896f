package check_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/clfuzz/clfuzz/internal/clc/check"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
)

// A fixture is a portable program but for the lines that end in a marker. Each
// of those is tried alone, and must give the message that the marker quotes:
//
//	ERROR        invalid, and the specification demands a diagnostic
//	INVALID      invalid, though a compiler may let it pass
//	UNSUPPORTED  we cannot tell
//	UNPORTABLE   accepted, but not by every compiler
//	UNMODELLED   accepted, but with no one meaning
//
// The words "unlike clang" after the quote say that clang takes what we refuse, or the reverse.
// A first line that starts with "// options:" gives build options.
var marker = regexp.MustCompile(`/\* (ERROR|INVALID|UNSUPPORTED|UNPORTABLE|UNMODELLED) "(.*)"( unlike clang)? \*/$`)

type trial struct {
	line        int // 0 for the fixture without its marked lines
	class, want string
	text        string
	unlikeClang bool
}

func trials(text string) []trial {
	lines := strings.Split(text, "\n")
	with := func(kept int) string {
		var b strings.Builder
		for i, line := range lines {
			if i == kept || !marker.MatchString(line) {
				b.WriteString(marker.ReplaceAllString(line, ""))
			}
			b.WriteByte('\n')
		}
		return b.String()
	}
	list := []trial{{text: with(-1)}}
	for i, line := range lines {
		if m := marker.FindStringSubmatch(line); m != nil {
			list = append(list, trial{i + 1, m[1], m[2], with(i), m[3] != ""})
		}
	}
	return list
}

func classify(p *check.Program, err error) (class, msg string) {
	var e *syntax.Error
	switch {
	case !errors.As(err, &e) && p.Unmodelled != "":
		return "UNMODELLED", p.Unmodelled
	case e == nil && !p.Portable:
		return "UNPORTABLE", p.Unportable
	case e == nil:
		return "", ""
	case e.Unsupported:
		return "UNSUPPORTED", e.Error()
	case e.MustReject:
		return "ERROR", e.Error()
	default:
		return "INVALID", e.Error()
	}
}

func fixtures(t *testing.T, test func(t *testing.T, list []trial, options []string)) {
	paths, _ := filepath.Glob("testdata/*.cl")
	if len(paths) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text := read(t, path)
			var options []string
			if first, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "// options:") {
				options = strings.Fields(first)[2:]
			}
			test(t, trials(text), options)
		})
	}
}

func TestFixtures(t *testing.T) {
	fixtures(t, func(t *testing.T, list []trial, options []string) {
		c := config(t, options...)
		for _, tr := range list {
			p, err := check.Source("k.cl", tr.text, c)
			class, msg := classify(p, err)
			placed := tr.line == 0 || strings.HasPrefix(msg, fmt.Sprintf("k.cl:%d:", tr.line))
			if class != tr.class || !placed || !strings.Contains(msg, tr.want) {
				t.Errorf("line %d: want %s %q, got %s %s", tr.line, tr.class, tr.want, class, msg)
			} else if err == nil {
				roundTrip(t, p, c)
			}
		}
	})
}

// TestFixturesAgainstClang makes sure that the fixtures do not just repeat our own beliefs.
func TestFixturesAgainstClang(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs clang")
	}
	fixtures(t, func(t *testing.T, list []trial, options []string) {
		var texts []string
		for _, tr := range list {
			texts = append(texts, tr.text)
		}
		for i, theirs := range clangErrors(t, texts, options...) {
			tr := list[i]
			refused := (tr.class == "ERROR" || tr.class == "INVALID") != tr.unlikeClang
			if tr.class != "UNSUPPORTED" && refused != (theirs != "") {
				t.Errorf("line %d is marked %s %q, but clang says %q", tr.line, tr.class, tr.want, theirs)
			}
		}
	})
}
