package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/diagnose"
)

const (
	shownMismatches = 4
	detailWidth     = 110
)

// PrintExam writes a table by device, and then the answer in plain words.
func PrintExam(w io.Writer, e *diagnose.Exam) {
	for _, warning := range e.Judgement.Warnings {
		fmt.Fprintln(w, "warning:", Plain(warning))
	}
	for _, printout := range e.Judgement.Printed {
		if len(e.Trials) == 0 {
			fmt.Fprintf(w, "The kernel prints:\n%s\n", Plain(strings.TrimSuffix(printout.String(), "\n")))
		}
	}
	if len(e.Trials) > 0 {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "DEVICE\tVERDICT\t")
		for _, row := range e.Trials {
			details := Details(row, e.Judgement.Verdict)
			fmt.Fprintf(table, "%s\t%s\t%s\n", Cell(row.Device.Info().ID), row.Result.Verdict, Cell(details[0]))
			for _, line := range details[1:] {
				fmt.Fprintf(table, "\t\t%s\n", Cell(line))
			}
		}
		_ = table.Flush()
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "%s: %s\n", e.Verdict, Plain(e.Message))
}

// Details says, in one line or more, what stands behind a device's verdict.
// It does not repeat what the reference said of the kernel.
func Details(row diagnose.ExamTrial, reference corpus.Verdict) []string {
	result := row.Result
	if !row.Failed() {
		status := string(row.Outcome.Status)
		switch {
		case row.Err != nil || strings.HasPrefix(result.Message, status):
			return []string{result.Message}
		case result.Message == "" || result.Verdict == reference && strings.HasPrefix(row.Judgement.Message, result.Message):
			return []string{status}
		case row.Outcome.Stage != drivers.StageCompiler: // the status is a verifier's or a runner's, and would read as the compiler's
			return []string{result.Message}
		}
		return []string{status + "; " + result.Message}
	}
	var lines []string
	for _, m := range result.Mismatches[:min(len(result.Mismatches), shownMismatches)] {
		if len(row.Case.Tests) > 1 {
			test := row.Case.Tests[m.Test]
			lines = append(lines, cmp.Or(test.Name, test.Kernel)+": "+m.String())
		} else {
			lines = append(lines, m.String())
		}
	}
	switch {
	case len(lines) == 0 && result.Verdict == corpus.WrongCode:
		lines = append(lines, result.Message)
	case len(lines) == 0:
		lines = append(lines, result.Title)
	case len(lines) < len(result.Mismatches):
		lines = append(lines, "and more")
	}
	if row.Flaky() {
		lines = append(lines, fmt.Sprintf("flaky: it came back in %d of %d tries", row.Repeats, row.Attempts))
	}
	if row.OptDisable != "" {
		with := "with"
		if slices.Contains(row.Case.Options, corpus.OptDisable) {
			with = "without"
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", with, corpus.OptDisable, row.OptDisable))
	}
	return lines
}

// Cell is the first line of foreign text, fit for a table at a terminal.
func Cell(text string) string {
	line, _, _ := strings.Cut(Plain(text), "\n")
	runes := []rune(strings.ReplaceAll(line, "\t", " "))
	if len(runes) > detailWidth {
		return string(runes[:detailWidth-1]) + "…"
	}
	return string(runes)
}
