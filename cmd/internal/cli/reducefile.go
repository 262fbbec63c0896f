package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/capture"
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/report"
)

// shrinkShare is the part of --for after which shrinking stops, to leave time for the report.
const shrinkShare = 0.8

// unfinishedNote is the header's note that ties an unfinished result to the case that it came from.
const unfinishedNote = "unfinished"

// A fileRun is one reduce FILE, DIR or -- PROGRAM: each comes down to one case, which is reduced into a new file.
type fileRun struct {
	*reduceFlags
	out     io.Writer
	start   time.Time
	pattern *regexp.Regexp // of --match; may be nil
	lab     *diagnose.Lab
	filer   *diagnose.Filer // nil if the default store could not be opened
	failure diagnose.Trial

	output, report string
	result         reduceJSON
}

// A failureFinder chooses what a run holds on to. If there is nothing, it returns the exit status.
type failureFinder func(*fileRun, context.Context) (status int, err error)

// reduceFound reduces the failure that find chooses. The result is named after path, which is never changed.
func (f *reduceFlags) reduceFound(cmd *cobra.Command, path string, find failureFinder) error {
	r := &fileRun{reduceFlags: f, out: f.Out(cmd), start: time.Now()}
	ctx, cancel := f.within(cmd.Context(), r.start, 1)
	defer cancel()
	if err := r.prepare(path); err != nil {
		return err
	}
	lab, stop, err := f.OpenLab(ctx)
	if err != nil {
		return explainDeadline(err)
	}
	defer stop()
	r.lab = lab
	status, err := find(r, ctx)
	if err != nil {
		return explainDeadline(err)
	}
	if status == 0 {
		if err := r.reduce(ctx); err != nil {
			return err
		}
	}
	return f.finish(cmd, r.result, status)
}

func explainDeadline(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("--for ran out before any failure was confirmed; allow more time, or name the device with --device")
	}
	return err
}

// prepare finds the mistakes in the command line before any compiler runs.
func (r *fileRun) prepare(path string) error {
	input, err := os.Stat(path)
	if r.form == fileForm {
		if err != nil {
			return err
		}
		r.result.BytesBefore, r.result.BytesAfter = int(input.Size()), int(input.Size())
	}
	if r.match != "" {
		if r.pattern, err = regexp.Compile(r.match); err != nil {
			return fmt.Errorf("--match: %w", err)
		}
	}
	r.output = cmp.Or(r.outputFlag, strings.TrimSuffix(path, filepath.Ext(path))+".reduced.cl")
	r.report = strings.TrimSuffix(r.output, ".cl") + ".md"
	for _, name := range []string{r.output, r.report} {
		switch info, err := os.Stat(name); {
		case err != nil:
		case os.SameFile(info, input):
			return fmt.Errorf("%s is the input, which is never changed; give -o another name", name)
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is not a regular file; give -o the name of one", name)
		}
	}
	if old, err := os.ReadFile(r.report); err == nil && r.outputFlag != "" && !bytes.Contains(old, []byte("| signature |")) {
		return fmt.Errorf("the report would replace %s, which is no earlier report; give -o another name", r.report)
	}
	probe, err := os.CreateTemp(filepath.Dir(r.output), ".reduce")
	if err != nil {
		return fmt.Errorf("%s cannot be written, so choose another place with -o: %w", r.output, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (r *fileRun) findInFile(ctx context.Context, path string) (int, error) {
	plan, err := r.LoadCase(ctx, path, r.lab)
	if err != nil {
		return 0, err
	}
	for _, remark := range plan.Remarks {
		fmt.Fprintln(r.out, Plain(remark))
	}
	fmt.Fprintf(r.out, "Trying %s on %s.\n", Plain(path), counted(len(r.lab.Devices), "device"))
	exam, err := r.lab.Examine(ctx, plan.Case)
	if err != nil {
		return 0, err
	}
	failures := r.matching(exam)
	if len(failures) == 0 {
		return r.explainNothing(exam), nil
	}
	r.holdOnTo(failures)
	return 0, nil
}

// holdOnTo takes the first of one case's failures.
func (r *fileRun) holdOnTo(failures []diagnose.Trial) {
	r.failure = failures[0]
	if c := r.failure.Case; r.form != fileForm || capture.DeviceOf(c) != (capture.Device{}) {
		r.result.BytesBefore = len(c.Body()) + inputBytes(c) // most of which lie in other files
		r.result.BytesAfter = r.result.BytesBefore
	}
	if len(failures) > 1 {
		fmt.Fprintf(r.out, "It fails on %d of them; --device or --match chooses among these:\n", len(failures))
		table := tabwriter.NewWriter(r.out, 0, 0, 2, ' ', 0)
		for _, t := range failures {
			fmt.Fprintf(table, "  %s\t%s\n", Cell(t.Device.Info().ID), Cell(describe(t)))
		}
		_ = table.Flush()
	}
	fmt.Fprintf(r.out, "Reducing the failure on %s: %s\n", Cell(r.failure.Device.Info().ID), Cell(describe(r.failure)))
}

// matching lists the failures that --match admits, and then the ordinary errors that it names.
func (r *fileRun) matching(exam *diagnose.Exam) []diagnose.Trial {
	trials := exam.Failures()
	if r.pattern == nil {
		return trials
	}
	for _, row := range exam.Trials {
		if !row.Failed() && row.Err == nil {
			trials = append(trials, row.Trial)
		}
	}
	return slices.DeleteFunc(trials, func(t diagnose.Trial) bool { return !t.Matches(r.pattern) })
}

func describe(t diagnose.Trial) string {
	switch {
	case !t.Failed():
		return "an ordinary compile error"
	case t.Result.Verdict == corpus.WrongCode:
		return fmt.Sprintf("%s, %s", t.Result.Verdict, t.Result.Message)
	}
	return fmt.Sprintf("%s, %s", t.Result.Verdict, t.Result.Title)
}

func (r *fileRun) explainNothing(exam *diagnose.Exam) int {
	PrintExam(r.out, exam)
	switch {
	case r.pattern != nil:
		fmt.Fprintln(r.out, "Nothing to reduce: no failure or error matches --match.")
	case exam.Verdict == corpus.Invalid:
		fmt.Fprintln(r.out, "Nothing to reduce: the fault is the kernel's. To shrink a compile error all the same, name it with --match.")
	case exam.Verdict == corpus.Undefined:
		fmt.Fprintln(r.out, "Nothing to reduce: the fault is the kernel's.")
	case slices.ContainsFunc(exam.Trials, func(t diagnose.ExamTrial) bool { return t.Outcome.Status == drivers.Refused }):
		fmt.Fprintln(r.out, "Nothing to reduce: no device fails. To shrink a refusal all the same, name it with --match.")
	default:
		fmt.Fprintln(r.out, "Nothing to reduce: no device fails.")
	}
	if exam.Verdict.BlamesKernel() {
		return statusKernelsFault
	}
	return statusNothingFails
}

func (r *fileRun) reduce(ctx context.Context) error {
	st, err := r.OpenStore(context.WithoutCancel(ctx))
	if err == nil {
		defer st.Close()
		r.filer, err = r.Filer(st)
	}
	if err != nil && r.DB != "" {
		return err
	} else if err != nil {
		fmt.Fprintln(r.out, "warning: nothing will be stored:", Plain(err.Error()))
	}
	d, err := r.diagnose(ctx)
	if d == nil {
		return err
	}
	r.result.Device, r.result.Signature, r.result.Bug = d.Device.ID, d.Identity.Signature, r.printFiled(d, err)
	if d.Kind().BlamesCompiler() && ctx.Err() == nil {
		if err := r.findWorkaround(ctx, d); err != nil {
			return err
		}
	}
	page := report.Report{Finding: d.Finding, BugID: r.result.Bug, Kept: d.Filed.Reproducer}
	if err := replaceFile(r.report, []byte(page.Markdown())); err != nil {
		return err
	}
	r.result.Report = r.report
	fmt.Fprintf(r.out, "\nKernel: %s\nReport: %s\n", Plain(r.output), Plain(r.report))
	if !d.Reduced {
		fmt.Fprintln(r.out, goesOn)
	}
	return nil
}

// diagnose keeps the best case so far on disk while it is being reduced.
func (r *fileRun) diagnose(whole context.Context) (*diagnose.Diagnosis, error) {
	ctx, cancel := context.WithCancel(whole)
	defer cancel()
	options := diagnose.Options{Filer: r.filer, ForReport: true, Match: r.pattern, KeepNames: r.keepNames, Resume: r.earlierResult()}
	if end, bounded := ctx.Deadline(); bounded {
		options.ReduceFor = max(time.Duration(shrinkShare*float64(end.Sub(r.start)))-time.Since(r.start), 1)
	}
	progress := newShrinkProgress(r.out, r.shownSize(r.failure.Case, r.result.BytesBefore))
	var written *corpus.Case
	var unsaved error
	options.Progress = func(best *corpus.Case, tests int) {
		if best != written && unsaved == nil {
			if written, unsaved = best, r.write(best, false); unsaved != nil {
				cancel()
			}
		}
		progress.update(r.shownSize(best, r.result.BytesAfter), tests)
	}
	var strays sync.WaitGroup
	options.Stray = func(t diagnose.Trial) { strays.Go(func() { r.fileStray(whole, progress, t) }) }
	endProgress := sync.OnceFunc(func() { strays.Wait(); progress.stop() })
	defer endProgress()
	options.AfterReduction = func(d *diagnose.Diagnosis) error {
		endProgress()
		if err := cmp.Or(unsaved, r.write(d.Case, d.Reduced)); err != nil {
			return err
		}
		r.result.Tests, r.result.Finished = d.Tests, d.Reduced
		r.printReduced(d.Finding, progress.summary(r.shownSize(d.Case, r.result.BytesAfter), d.Tests))
		return nil
	}
	return r.lab.Diagnose(ctx, r.failure, options)
}

// shownSize leaves headers out of a size, unless the input's holds much data: the one that clfuzz writes may be the longer.
func (r *fileRun) shownSize(c *corpus.Case, whole int) int {
	const smallHeader = 1 << 10
	if r.form == fileForm && r.result.BytesBefore-len(r.failure.Case.Body()) < smallHeader {
		return len(c.Body())
	}
	return whole
}

func (r *fileRun) printReduced(f finding.Finding, summary string) {
	if body := f.Case.Body(); len(body) <= shownBytes {
		fmt.Fprintf(r.out, "\n%s\n", Plain(body))
	}
	fmt.Fprintf(r.out, "Reduced from %s.\n", summary)
	if f.Voted {
		fmt.Fprintln(r.out, "The reference cannot judge this kernel, so the verdict rests on a vote among devices.")
	} else if f.Reference.BlamesKernel() && f.Kind().BlamesCompiler() {
		fmt.Fprintf(r.out, "The kernel is %s, which does not excuse the compiler: %s\n", f.Reference, Cell(f.ReferenceMessage))
	}
}

// origin identifies the failure that a result was reduced from.
func (r *fileRun) origin() string {
	return r.failure.Case.Hash()[:12] + " " + r.failure.Device.Info().ID
}

// earlierResult returns what an interrupted run on the same input left, or nil.
func (r *fileRun) earlierResult() *corpus.Case {
	c, err := corpus.Load(r.output)
	if err != nil || c.Notes[unfinishedNote] != r.origin() ||
		slices.ContainsFunc(c.Options, func(o string) bool { return o != corpus.DefaultStd && !slices.Contains(r.failure.Case.Options, o) }) {
		return nil
	}
	fmt.Fprintln(r.out, "Going on from", Plain(r.output))
	c.Path, c.Notes = r.failure.Case.Path, nil
	return c
}

func (r *fileRun) write(c *corpus.Case, finished bool) error {
	marked := *c
	if marked.Notes = nil; !finished {
		marked.Notes = map[string]string{unfinishedNote: r.origin()}
	}
	data := marked.Marshal()
	r.result.Output, r.result.BytesAfter, r.result.TokensAfter = r.output, len(data), syntax.CountTokens(c.Source)
	return replaceFile(r.output, data)
}

// fileStray stores another crash that a candidate met, if it comes back in a fresh process.
func (r *fileRun) fileStray(ctx context.Context, out io.Writer, t diagnose.Trial) {
	if r.filer == nil {
		return
	}
	t, err := r.lab.Confirm(ctx, t)
	if err != nil || !t.Failed() || t.Result.Signature == r.failure.Result.Signature {
		return
	}
	if filed, err := r.filer.File(ctx, t.Finding(), nil); err != nil {
		fmt.Fprintln(out, "warning: another crash could not be stored:", Plain(err.Error()))
	} else if !filed.Suppressed {
		fmt.Fprintf(out, "Met another crash on the way, and stored it as %s: %s\n", filed.Bug, Cell(filed.Title))
	}
}

// printFiled says what the store made of the finding, and returns the bug's id if it has one.
func (r *fileRun) printFiled(d *diagnose.Diagnosis, err error) string {
	switch {
	case err != nil:
		fmt.Fprintln(r.out, "warning: the bug could not be stored:", Plain(err.Error()))
		return ""
	case d.Filed.Suppressed:
		fmt.Fprintln(r.out, "This bug is suppressed by the configuration, so it was not stored.")
	case d.Filed.Bug == "" || d.Unsorted():
		return ""
	case d.Filed.New:
		fmt.Fprintf(r.out, "This is a new bug, stored as %s.\n", d.Filed.Bug)
	default:
		fmt.Fprintf(r.out, "This bug is already known, as %s.\n", d.Filed.Bug)
	}
	return d.Filed.Bug
}

// findWorkaround searches the user's own file. What it finds there replaces the reduced kernel's workaround in the report.
func (r *fileRun) findWorkaround(ctx context.Context, d *diagnose.Diagnosis) error {
	own, err := d.WorkAroundOriginal(ctx)
	if err != nil && ctx.Err() == nil {
		return err
	}
	switch {
	case own.Summary != "":
		r.printWorkaround(own)
		d.Workaround = own
	case ctx.Err() != nil:
		fmt.Fprintln(r.out, "\nThe search for a workaround was cut short.")
	case d.Workaround.Summary != "":
		fmt.Fprintf(r.out, "\nNo workaround was found for your file. This one cures the reduced kernel: %s\n", Plain(d.Workaround.Summary))
	default:
		fmt.Fprintln(r.out, "\nNo workaround was found.")
	}
	return nil
}

func (r *fileRun) printWorkaround(w finding.Workaround) {
	r.result.Workaround, r.result.WorkaroundChecked = cmp.Or(w.Diff, w.Summary), w.Checked
	state := "unchecked, since the reference cannot compare the outputs"
	if w.Checked {
		state = "checked by the reference and on the device"
	}
	fmt.Fprintf(r.out, "\nWorkaround (%s): %s\n%s", state, Plain(w.Summary), plainDiff(w.Diff))
}

// plainDiff is Plain but for the ends of lines, which patch needs as the file has them.
func plainDiff(diff string) string {
	lines := strings.Split(diff, "\r\n")
	for i := range lines {
		lines[i] = Plain(lines[i])
	}
	return strings.Join(lines, "\r\n")
}
