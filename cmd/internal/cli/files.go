package cli

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/capture"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/oracle/inputs"
)

// CasesIn lists the cases in and below dir, by name, and fails if there is none. It passes over hidden files.
func CasesIn(dir string) (paths []string, err error) {
	root := dir + string(filepath.Separator) // so that dir may be a link
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch hidden := err == nil && path != root && strings.HasPrefix(entry.Name(), "."); {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && isCaseFile(path):
			paths = append(paths, path)
		}
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = errors.New(strings.Join(append([]string{dir + " holds no .cl or .program_test file"}, capture.Omissions(dir)...), "\n"))
	}
	return paths, err
}

func isCaseFile(path string) bool {
	return slices.Contains([]string{".cl", ".program_test"}, strings.ToLower(filepath.Ext(path)))
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func inputBytes(c *corpus.Case) (sum int) {
	for _, test := range c.Tests {
		for _, arg := range test.Args {
			sum += len(arg.Data)
		}
	}
	return sum
}

// An ExaminedFile is one of several cases. It has an Exam or an Err.
type ExaminedFile struct {
	Path string
	Exam *diagnose.Exam
	Err  error
}

// Graver reports whether a comes before b in the order that gives one verdict to several cases.
func Graver(a, b corpus.Verdict) bool {
	order := append(corpus.CompilerFaults(), corpus.Invalid, corpus.Undefined, corpus.Unsupported, corpus.NotRun, corpus.OK)
	return slices.Index(order, a) < slices.Index(order, b)
}

// The most files, and roughly the most bytes of input, that are in memory at once.
const (
	windowFiles = 32
	windowBytes = 128 << 20
)

// A loadedFile is a case that awaits its exam.
type loadedFile struct {
	ExaminedFile
	plan *inputs.Plan
	// joint is set once it has been tried together with the other launches of its program.
	joint bool
}

// ExamineFiles examines cases in order, until ctx ends.
// prepare, if not nil, may rename each, and chooses the part of the lab for it.
func (s *Settings) ExamineFiles(ctx context.Context, paths []string, lab *diagnose.Lab, prepare func(*corpus.Case) *diagnose.Lab) iter.Seq[ExaminedFile] {
	return func(yield func(ExaminedFile) bool) {
		for rest := paths; len(rest) > 0; {
			window := s.loadWindow(ctx, rest, lab)
			rest = rest[len(window):]
			for i, file := range window {
				if file.Err == nil && file.Exam == nil {
					own := lab
					if prepare != nil {
						own = prepare(file.plan.Case)
					}
					file.examine(ctx, own, window[i:])
				}
				if ctx.Err() != nil || !yield(file.ExaminedFile) {
					return
				}
			}
		}
	}
}

func (s *Settings) loadWindow(ctx context.Context, paths []string, lab *diagnose.Lab) (window []*loadedFile) {
	bytes := 0
	for _, path := range paths[:min(len(paths), windowFiles)] {
		file := &loadedFile{ExaminedFile: ExaminedFile{Path: path}}
		window = append(window, file)
		if file.plan, file.Err = s.LoadCase(ctx, path, lab); file.Err != nil {
			continue
		}
		if bytes += inputBytes(file.plan.Case); bytes > windowBytes || capture.DeviceOf(file.plan.Case) == (capture.Device{}) {
			break
		}
	}
	return window
}

// examine judges the first file of a window. Building is the main cost, so the captured launches
// of one program are first tried as one case. They are tried apart only if that is not OK.
func (f *loadedFile) examine(ctx context.Context, lab *diagnose.Lab, window []*loadedFile) {
	if fellows := slices.DeleteFunc(slices.Clone(window), func(g *loadedFile) bool { return !f.sharesProgram(g) }); len(fellows) > 1 {
		joint := *f.plan.Case
		joint.Tests = nil
		for _, g := range fellows {
			joint.Tests, g.joint = append(joint.Tests, g.plan.Case.Tests...), true
		}
		if exam, err := lab.Examine(ctx, &joint); err == nil && exam.Verdict == corpus.OK {
			for _, g := range fellows {
				g.Exam = exam
			}
			return
		}
	}
	if f.Exam, f.Err = lab.Examine(ctx, f.plan.Case); f.Err == nil {
		f.Exam.Judgement.Warnings = append(f.Exam.Judgement.Warnings, f.plan.Warnings...)
	}
}

func (f *loadedFile) sharesProgram(g *loadedFile) bool {
	if g.Err != nil || g.joint {
		return false
	}
	a, b := f.plan.Case, g.plan.Case
	device := capture.DeviceOf(a)
	return device != capture.Device{} && device == capture.DeviceOf(b) && slices.Equal(a.Options, b.Options) && a.Body() == b.Body()
}
