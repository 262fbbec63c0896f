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
	// together has the files, itself among them, that are to be tried as one case.
	together []*loadedFile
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

// examine judges the first file of a window. Building is the main cost, so the captured launches of one
// program are tried together, as one case. They are parted only as far as it takes to give each its own verdict.
func (f *loadedFile) examine(ctx context.Context, lab *diagnose.Lab, window []*loadedFile) {
	if f.together == nil {
		keepTogether(slices.DeleteFunc(slices.Clone(window), func(g *loadedFile) bool { return g != f && !f.sharesProgram(g) }))
	}
	for len(f.together) > 1 {
		files := f.together
		exam, err := lab.Examine(ctx, f.withTestsOf(files...))
		if err != nil {
			break
		}
		parts := [][]*loadedFile{files}
		if exam.Judgement.Verdict != corpus.OK {
			parts = f.partByJudgement(ctx, lab, files)
		}
		if len(parts) == 1 && !exam.Verdict.BlamesCompiler() {
			for _, g := range files {
				g.Exam = exam
			}
			return
		}
		if len(parts) == 1 {
			parts = [][]*loadedFile{files[:len(files)/2], files[len(files)/2:]}
		}
		for _, part := range parts {
			keepTogether(part)
		}
	}
	keepTogether(f.together[1:])
	if f.Exam, f.Err = lab.Examine(ctx, f.plan.Case); f.Err == nil {
		f.Exam.Judgement.Warnings = append(f.Exam.Judgement.Warnings, f.plan.Warnings...)
	}
}

func keepTogether(files []*loadedFile) {
	for _, f := range files {
		f.together = files
	}
}

func (f *loadedFile) withTestsOf(files ...*loadedFile) *corpus.Case {
	c := *f.plan.Case
	c.Tests = nil
	for _, g := range files {
		c.Tests = append(c.Tests, g.plan.Case.Tests...)
	}
	return &c
}

// partByJudgement groups the files of which the reference says the same.
func (f *loadedFile) partByJudgement(ctx context.Context, lab *diagnose.Lab, files []*loadedFile) (parts [][]*loadedFile) {
	target := targetFor(ctx, f.plan.Case, lab)
	var messages []string
	for _, g := range files {
		message := diagnose.Judge(ctx, f.withTestsOf(g), target).Message
		if !slices.Contains(messages, message) {
			messages, parts = append(messages, message), append(parts, nil)
		}
		i := slices.Index(messages, message)
		parts[i] = append(parts[i], g)
	}
	return parts
}

func (f *loadedFile) sharesProgram(g *loadedFile) bool {
	if g.Err != nil || g.together != nil {
		return false
	}
	a, b := f.plan.Case, g.plan.Case
	device := capture.DeviceOf(a)
	return device != capture.Device{} && device == capture.DeviceOf(b) && slices.Equal(a.Options, b.Options) && a.Body() == b.Body()
}
