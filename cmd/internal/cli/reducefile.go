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
	"github.com/clfuzz/clfuzz/internal/clc/syntax"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
	"github.com/clfuzz/clfuzz/internal/workaround"
	"github.com/clfuzz/clfuzz/triage"
)

// shrinkShare is the part of --for after which shrinking stops, to leave time for the report.
const shrinkShare = 0.8

// unfinishedNote is the header's note that ties an unfinished result to the case that it came from.
const unfinishedNote = "unfinished"

// A fileRun is one reduce FILE.
type fileRun struct {
	*reduceFlags
	out     io.Writer
	start   time.Time
	pattern *regexp.Regexp // of --match; may be nil
	lab     *diagnose.Lab
	store   *store.Store // nil if the default one could not be opened
	failure diagnose.Trial

	output, report string
	result         reduceJSON
}

func (f *reduceFlags) reduceFile(cmd *cobra.Command, path string) error {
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
	status, err := r.findFailure(ctx, path)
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
	if err != nil {
		return err
	}
	r.result.BytesBefore, r.result.BytesAfter = int(input.Size()), int(input.Size())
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

// findFailure chooses what to hold on to. If there is nothing, it returns the exit status.
func (r *fileRun) findFailure(ctx context.Context, path string) (int, error) {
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
	r.failure = failures[0]
	if len(failures) > 1 {
		fmt.Fprintf(r.out, "It fails on %d of them; --device or --match chooses among these:\n", len(failures))
		table := tabwriter.NewWriter(r.out, 0, 0, 2, ' ', 0)
		for _, t := range failures {
			fmt.Fprintf(table, "  %s\t%s\n", Cell(t.Device.Info().ID), Cell(describe(t)))
		}
		_ = table.Flush()
	}
	fmt.Fprintf(r.out, "Reducing the failure on %s: %s\n", Cell(r.failure.Device.Info().ID), Cell(describe(r.failure)))
	return 0, nil
}

// matching lists the failures that --match admits, and then the ordinary errors that it names.
func (r *fileRun) matching(exam *diagnose.Exam) []diagnose.Trial {
	trials := exam.Failures()
	if r.pattern == nil {
		return trials
	}
	for _, row := range exam.Rows {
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
	default:
		fmt.Fprintln(r.out, "Nothing to reduce: no device fails.")
	}
	if exam.Verdict.BlamesKernel() {
		return statusKernelsFault
	}
	return statusNothingFails
}

func (r *fileRun) reduce(ctx context.Context) error {
	var err error
	if r.store, err = r.OpenStore(context.WithoutCancel(ctx)); err == nil {
		defer r.store.Close()
	} else if r.DB != "" {
		return err
	} else {
		fmt.Fprintln(r.out, "warning: nothing will be stored:", Plain(err.Error()))
	}
	reduction, err := r.shrink(ctx)
	if err != nil {
		return err
	}
	dossier, err := r.lab.Describe(ctx, r.failure, reduction)
	if err != nil {
		return err
	}
	r.result.Device, r.result.Signature = r.failure.Device.Info().ID, dossier.Identity.Signature
	r.save(ctx, dossier)
	if dossier.Failed() && ctx.Err() == nil {
		if err := r.findWorkaround(ctx, dossier); err != nil {
			return err
		}
	}
	bug := dossier.Report()
	bug.ID = r.result.Bug
	if err := replaceFile(r.report, []byte(bug.Markdown())); err != nil {
		return err
	}
	r.result.Report = r.report
	fmt.Fprintf(r.out, "\nKernel: %s\nReport: %s\n", Plain(r.output), Plain(r.report))
	if !reduction.Finished {
		fmt.Fprintln(r.out, goesOn)
	}
	return nil
}

// shrink reduces the failure, with the best so far always on disk.
func (r *fileRun) shrink(whole context.Context) (*diagnose.Reduction, error) {
	ctx, cancel := r.within(whole, r.start, shrinkShare)
	defer cancel()
	options := diagnose.ReduceOptions{Match: r.pattern, KeepNames: r.keepNames, From: r.earlierResult()}
	progress := newShrinkProgress(r.out, r.result.BytesBefore)
	var written *corpus.Case
	var unsaved error
	options.Progress = func(best *corpus.Case, tests int) {
		if best != written && unsaved == nil {
			if written, unsaved = best, r.write(best, false); unsaved != nil {
				cancel()
			}
		}
		progress.update(r.result.BytesAfter, tests)
	}
	var strays sync.WaitGroup
	options.Stray = func(t diagnose.Trial) { strays.Go(func() { r.saveStray(whole, progress, t) }) }
	reduction, err := r.lab.Reduce(ctx, r.failure, options)
	strays.Wait()
	progress.stop()
	if err = errors.Join(unsaved, err); err != nil {
		return nil, err
	}
	if err := r.write(reduction.Case, reduction.Finished); err != nil {
		return nil, err
	}
	r.result.Tests, r.result.Finished = reduction.Tests, reduction.Finished
	if body := reduction.Case.Body(); len(body) <= shownBytes {
		fmt.Fprintf(r.out, "\n%s\n", Plain(body))
	}
	fmt.Fprintf(r.out, "Reduced from %s.\n", progress.summary(r.result.BytesAfter, reduction.Tests))
	if reduction.Result.Voted {
		fmt.Fprintln(r.out, "The reference cannot judge this kernel, so the verdict rests on a vote among devices.")
	} else if verdict := reduction.Judgement.Verdict; verdict.BlamesKernel() && reduction.Failed() {
		fmt.Fprintf(r.out, "The kernel is %s, which does not excuse the compiler: %s\n", verdict, Cell(reduction.Judgement.Message))
	}
	return reduction, nil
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

// saveStray stores another crash that a candidate met, if it comes back in a fresh process.
func (r *fileRun) saveStray(ctx context.Context, out io.Writer, t diagnose.Trial) {
	if r.store == nil {
		return
	}
	t, err := r.lab.Confirm(ctx, t)
	if err != nil || !t.Failed() || t.Result.Signature == r.failure.Result.Signature {
		return
	}
	if recorded, err := r.store.Record(context.WithoutCancel(ctx), t.Hit()); err != nil {
		fmt.Fprintln(out, "warning: another crash could not be stored:", Plain(err.Error()))
	} else {
		fmt.Fprintf(out, "Met another crash on the way, and stored it as %s: %s\n", recorded.Bug, Cell(t.Result.Title))
	}
}

func (r *fileRun) save(ctx context.Context, d *diagnose.Dossier) {
	if r.store == nil || !d.Failed() || !d.Finished {
		return
	}
	recorded, err := d.Save(context.WithoutCancel(ctx), r.store)
	switch {
	case err != nil:
		fmt.Fprintln(r.out, "warning: the bug could not be stored:", Plain(err.Error()))
		return
	case d.Identity.Signature == triage.Unsorted:
		return
	case recorded.New:
		fmt.Fprintf(r.out, "This is a new bug, stored as %s.\n", recorded.Bug)
	default:
		fmt.Fprintf(r.out, "This bug is already known, as %s.\n", recorded.Bug)
	}
	r.result.Bug = recorded.Bug
}

// findWorkaround searches the user's own file, and puts what it finds in the dossier.
func (r *fileRun) findWorkaround(ctx context.Context, d *diagnose.Dossier) error {
	fix, err := r.lab.Workaround(ctx, r.failure, d.Fix)
	if err != nil && ctx.Err() == nil {
		return err
	}
	switch {
	case fix != nil:
		r.printWorkaround(fix)
	case ctx.Err() != nil:
		fmt.Fprintln(r.out, "\nThe search for a workaround was cut short.")
	case d.Fix != nil:
		fmt.Fprintf(r.out, "\nNo workaround was found for your file. This one cures the reduced kernel: %s\n", Plain(d.Fix.Description))
	default:
		fmt.Fprintln(r.out, "\nNo workaround was found.")
	}
	d.Fix = fix
	return nil
}

func (r *fileRun) printWorkaround(fix *workaround.Fix) {
	r.result.Workaround, r.result.WorkaroundChecked = cmp.Or(fix.Diff, fix.Description), fix.Checked
	state := "unchecked, since the reference cannot compare the outputs"
	if fix.Checked {
		state = "checked by the reference and on the device"
	}
	fmt.Fprintf(r.out, "\nWorkaround (%s): %s\n%s", state, Plain(fix.Description), plainDiff(fix.Diff))
}

// plainDiff is Plain but for the ends of lines, which patch needs as the file has them.
func plainDiff(diff string) string {
	lines := strings.Split(diff, "\r\n")
	for i := range lines {
		lines[i] = Plain(lines[i])
	}
	return strings.Join(lines, "\r\n")
}
