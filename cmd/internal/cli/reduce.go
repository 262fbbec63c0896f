package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const (
	statusNothingFails = 1
	statusKernelsFault = 3
)

type reduceFlags struct {
	Settings
	CaptureFlags
	form      form
	budget    time.Duration
	keepNames bool

	outputFlag, match string

	tidy, printDiff, saveTemps, allowInvalid bool
}

// A form is one way to call reduce.
type form uint8

const (
	fileForm form = iota
	dirForm
	programForm
	scriptForm
)

// The flags that suit only some forms, and those that suit all.
var (
	scriptFlags  = []string{"tidy", "print-diff", "save-temps", "allow-invalid", "not-c"}
	programFlags = []string{"disk", "launches"}
	launchFlags  = []string{"kernel", "global", "local", "arg"}
	commonFlags  = []string{"for", "keep-names", "jobs", "n", "timeout", "json", "db", "config"}
)

// ReduceCommand is reduce, both as a program and as a subcommand.
func ReduceCommand() *cobra.Command {
	var f reduceFlags
	cmd := &cobra.Command{
		Use:   "reduce FILE | DIR | TEST FILE | -- PROGRAM ARGS...",
		Short: "Shrink a failing kernel, and write a report with a workaround",
		Long: `Reduce finds which device fails on FILE and how, shrinks the kernel while it keeps
failing in that way, and writes NAME.reduced.cl with a report beside it. FILE is never
changed. If it is stopped, the best result so far is on disk, and the same command goes on.

Given a PROGRAM after --, it runs that, captures its builds and launches, and reduces the
first that the compiler gets wrong. Given a DIR of cases, it does the same with those.

Given a TEST and a FILE, it follows C-Reduce: TEST runs in a fresh directory with a copy
of FILE, and exits 0 while that is interesting. FILE shrinks in place; FILE.orig keeps it.

Exit status: 0 with a result, 1 if nothing fails, 3 if the fault is the kernel's,
130 if interrupted, and 2 for a usage or set-up error.`,
		Example: `  reduce crash.cl
  reduce crash.cl --device pocl -I include -D WIDTH=4
  reduce crash.cl --cmd 'aoc -c {}' --match 'Cannot select' --for 8h
  reduce -- python3 app.py
  reduce ./test.sh crash.cl`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.outputFlag, "output", "o", "", "write the result to `file` (default NAME.reduced.cl)")
	DurationFlag(cmd, &f.budget, "for", 0, "stop after this long, as in 10m, with the best so far")
	flags.StringVar(&f.match, "match", "", "hold on to the failure or error whose log or signal matches `regexp`")
	flags.BoolVar(&f.keepNames, "keep-names", false, "leave the names as they are")
	f.CaseFlags(cmd)
	f.DeviceFlags(cmd)
	f.StoreFlags(cmd)
	f.JSONFlag(cmd)
	f.AddCaptureFlags(cmd, 1000)
	flags.IntVarP(&f.Jobs, "n", "n", 0, "the same as --jobs `N`")
	flags.BoolVar(&f.tidy, "tidy", false, "with a TEST: make no FILE.orig")
	flags.BoolVar(&f.printDiff, "print-diff", false, "with a TEST: show each change that is kept")
	flags.BoolVar(&f.saveTemps, "save-temps", false, "with a TEST: keep the directories in which it ran")
	flags.BoolVar(&f.allowInvalid, "allow-invalid", false, "with a TEST: let a valid kernel become invalid")
	flags.Bool("not-c", false, "accepted for C-Reduce's sake; any text will do")
	_ = flags.MarkHidden("not-c")
	timeout := flags.Lookup("timeout")
	timeout.Value = secondsOrDuration{timeout.Value}
	return cmd
}

// secondsOrDuration is a duration flag that also takes a bare number, as C-Reduce does.
type secondsOrDuration struct{ pflag.Value }

func (d secondsOrDuration) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	return d.Value.Set(text)
}

func (f *reduceFlags) run(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("name the file to reduce; see %s --help", cmd.CommandPath())
	}
	if f.Jobs < 0 {
		return errors.New("--jobs cannot be negative")
	}
	f.form = formOf(cmd, args)
	if err := checkForm(cmd.Flags(), f.form); err != nil {
		return err
	}
	switch path := args[0]; f.form {
	case scriptForm:
		return f.reduceWithTest(cmd, path, args[1:])
	case programForm:
		return f.reduceFound(cmd, programName(args), func(r *fileRun, ctx context.Context) (int, error) { return r.findInProgram(ctx, args) })
	case dirForm:
		named, err := filepath.Abs(path) // so that "." has a name
		if err != nil {
			return err
		}
		return f.reduceFound(cmd, filepath.Base(named), func(r *fileRun, ctx context.Context) (int, error) { return r.findInDir(ctx, path) })
	default:
		return f.reduceFound(cmd, path, func(r *fileRun, ctx context.Context) (int, error) { return r.findInFile(ctx, path) })
	}
}

func formOf(cmd *cobra.Command, args []string) form {
	switch info, err := os.Stat(args[0]); {
	case cmd.ArgsLenAtDash() == 0 && isProgram(args):
		return programForm
	case len(args) > 1:
		return scriptForm
	case err == nil && info.IsDir():
		return dirForm
	}
	return fileForm
}

// checkForm refuses the flags that belong to the command's other forms.
func checkForm(flags *pflag.FlagSet, f form) (err error) {
	withTest := f == scriptForm
	flags.Visit(func(flag *pflag.Flag) {
		switch forTest := slices.Contains(scriptFlags, flag.Name); {
		case slices.Contains(commonFlags, flag.Name):
		case slices.Contains(programFlags, flag.Name) && f != programForm:
			err = fmt.Errorf("--%s needs a program: reduce -- PROGRAM", flag.Name)
		case slices.Contains(launchFlags, flag.Name) && f == programForm:
			err = fmt.Errorf("--%s does not go with a program, which makes its own launches", flag.Name)
		case forTest && !withTest:
			err = fmt.Errorf("--%s needs a test: reduce TEST FILE", flag.Name)
		case !forTest && withTest:
			err = fmt.Errorf("--%s does not go with a test; two arguments mean reduce TEST FILE", flag.Name)
		}
	})
	return err
}

// within returns a context that ends after a share of --for, counted from start.
func (f *reduceFlags) within(ctx context.Context, start time.Time, share float64) (context.Context, context.CancelFunc) {
	if f.budget == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, start.Add(time.Duration(share*float64(f.budget))))
}

type reduceJSON struct {
	Output      string `json:"output"`
	BytesBefore int    `json:"bytes_before"`
	BytesAfter  int    `json:"bytes_after"`
	Tests       int    `json:"tests"`
	Signature   string `json:"signature"`
	// Workaround is a diff, or a sentence if only the options change; empty if there is none.
	Workaround        string `json:"workaround"`
	WorkaroundChecked bool   `json:"workaround_checked"`
	TokensAfter       int    `json:"tokens_after"`
	Finished          bool   `json:"finished"`
	Device            string `json:"device,omitempty"`
	Report            string `json:"report,omitempty"`
	Bug               string `json:"bug,omitempty"`
}

// finish prints the JSON if it was asked for, and gives the exit status.
func (f *reduceFlags) finish(cmd *cobra.Command, result reduceJSON, status int) error {
	if f.JSON {
		if err := PrintJSON(cmd.OutOrStdout(), result); err != nil {
			return err
		}
	}
	if cmd.Context().Err() != nil {
		status = statusInterrupted
	}
	return Exit(status)
}

// replaceFile writes a file so that a kill leaves either the old content or the new.
func replaceFile(path string, data []byte) error {
	if err := renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
