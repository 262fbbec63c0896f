package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/capture"
	"github.com/clfuzz/clfuzz/internal/diagnose"
)

// checkDirJSON is that of the worst case, followed by every case's.
type checkDirJSON struct {
	checkJSON
	Cases []checkCaseJSON `json:"cases"`
}

type checkCaseJSON struct {
	File string `json:"file"`
	checkJSON
}

// A dirCheck is the state of one check DIR.
type dirCheck struct {
	out        io.Writer
	result     checkDirJSON
	counts     map[corpus.Verdict]int
	said       map[string]bool // the explanations and warnings so far
	unreadable int
}

func (f *checkFlags) checkDir(cmd *cobra.Command, dir string) error {
	if f.save != "" {
		return errors.New("--save writes one case, so it does not go with a directory")
	}
	d := &dirCheck{out: f.Out(cmd), counts: map[corpus.Verdict]int{}, said: map[string]bool{}}
	omissions := capture.Omissions(dir)
	paths, err := cli.CasesIn(dir)
	if err != nil {
		return err
	}
	lab, stop, err := f.openLab(cmd.Context())
	if err != nil {
		return err
	}
	defer stop()
	for file := range f.examineAll(cmd, lab, paths) {
		d.add(file)
	}
	if err := cmd.Context().Err(); err != nil {
		return err
	}
	status := d.conclude(omissions)
	if f.JSON {
		if err := cli.PrintJSON(cmd.OutOrStdout(), d.result); err != nil {
			return err
		}
	}
	if d.unreadable > 0 && !d.result.Verdict.BlamesCompiler() {
		return fmt.Errorf("%d of the files could not be checked", d.unreadable)
	}
	return cli.Exit(status)
}

func (f *checkFlags) examineAll(cmd *cobra.Command, lab *diagnose.Lab, paths []string) iter.Seq[cli.ExaminedFile] {
	if !f.syntaxOnly {
		return f.ExamineFiles(cmd.Context(), paths, lab, nil)
	}
	return func(yield func(cli.ExaminedFile) bool) {
		for _, path := range paths {
			exam, err := f.typeCheck(path)
			if cmd.Context().Err() != nil || !yield(cli.ExaminedFile{Path: path, Exam: exam, Err: err}) {
				return
			}
		}
	}
}

// add prints a line for a case, and explains it unless another failed in the same way.
func (d *dirCheck) add(file cli.ExaminedFile) {
	exam := file.Exam
	if file.Err != nil {
		d.unreadable++
		j := corpus.Judgement{Verdict: corpus.Unsupported, Message: file.Err.Error()}
		exam = &diagnose.Exam{Judgement: j, Verdict: j.Verdict, Message: j.Message}
	}
	one := newCheckJSON(exam)
	if len(d.result.Cases) == 0 || cli.Graver(exam.Verdict, d.result.Verdict) {
		d.result.checkJSON = one
	}
	d.result.Cases = append(d.result.Cases, checkCaseJSON{file.Path, one})
	d.counts[exam.Verdict]++
	fmt.Fprintf(d.out, "%-15s %s\n", exam.Verdict, cli.Plain(file.Path))
	explanation := exam.Message
	for _, failure := range exam.Failures() {
		explanation += failure.Device.Info().ID + failure.Result.Signature
	}
	if exam.Verdict != corpus.OK && !d.said[explanation] {
		d.said[explanation] = true
		fmt.Fprintln(d.out)
		cli.PrintExam(d.out, exam)
		fmt.Fprintln(d.out)
	} else {
		d.warn(exam.Judgement.Warnings)
	}
}

func (d *dirCheck) warn(warnings []string) {
	for _, warning := range warnings {
		if !d.said[warning] {
			d.said[warning] = true
			fmt.Fprintln(d.out, "warning:", cli.Plain(warning))
		}
	}
}

// conclude prints the overall verdict, and returns its exit status.
func (d *dirCheck) conclude(omissions []string) int {
	d.warn(omissions)
	d.result.Warnings = slices.Concat([]string{}, d.result.Warnings, omissions)
	var parts []string
	for _, verdict := range slices.SortedFunc(maps.Keys(d.counts), func(a, b corpus.Verdict) int {
		return cmp.Or(d.counts[b]-d.counts[a], cmp.Compare(a, b))
	}) {
		parts = append(parts, fmt.Sprintf("%d %s", d.counts[verdict], verdict))
	}
	d.result.Message = "Of the cases, " + strings.Join(parts, ", ") + "."
	if d.result.Verdict != corpus.OK {
		first := slices.IndexFunc(d.result.Cases, func(c checkCaseJSON) bool { return c.Verdict == d.result.Verdict })
		d.result.Message += " Begin with " + d.result.Cases[first].File
	}
	fmt.Fprintf(d.out, "%s: %s\n", d.result.Verdict, cli.Plain(d.result.Message))
	return cli.ExitStatus(d.result.Verdict)
}
