package cli

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/internal/capture"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/janitor"
)

// programShare is the part of --for after which a program is stopped, to leave time for its cases.
const programShare = 0.4

// capturedSource is what messages and diffs call a source that a program gave to OpenCL.
const capturedSource = "captured.cl"

var scriptExtensions = []string{".py", ".sh", ".pl", ".rb", ".jl", ".js", ".lua", ".R"}

// programName is that of the program or, if it is an interpreter, of its script.
func programName(command []string) string {
	name := command[0]
	if len(command) > 1 && slices.Contains(scriptExtensions, filepath.Ext(command[1])) {
		name = command[1]
	}
	return filepath.Base(name)
}

// isProgram tells reduce -- PROGRAM from reduce -- FILE, which serves for a name that starts with a dash.
func isProgram(args []string) bool {
	_, err := exec.LookPath(args[0])
	return err == nil || len(args) > 1 || !isRegular(args[0]) || !isCaseFile(args[0])
}

// findInProgram captures a program, and chooses its first failure. The failing case is then in memory.
func (r *fileRun) findInProgram(ctx context.Context, command []string) (int, error) {
	scratch, err := janitor.Start()
	if err != nil {
		return 0, err
	}
	defer scratch.Close()
	running, cancel := r.within(context.WithoutCancel(ctx), r.start, programShare)
	defer cancel()
	recording, err := r.Capture(running, command, r.out, scratch.Dir)
	if err != nil {
		return 0, err
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if running.Err() != nil {
		fmt.Fprintln(r.out, "The program was stopped, to leave the rest of --for to its cases.")
	} else if !recording.State.Success() {
		fmt.Fprintf(r.out, "The program ended with %s.\n", recording.State)
	}
	r.warn(recording.Omissions)
	if len(recording.Cases) == 0 {
		return 0, errors.New(DescribeCapture(recording))
	}
	fmt.Fprintln(r.out, DescribeCapture(recording))
	status, err := r.findFirst(ctx, recording.Cases, true)
	if err == nil && status != 0 && recording.Fatal != "" {
		fmt.Fprintln(r.out, "The program ended inside the driver, but that call passes by itself. The cause may be an earlier call, or the program's own memory.")
	}
	return status, err
}

func (r *fileRun) findInDir(ctx context.Context, dir string) (int, error) {
	paths, err := CasesIn(dir)
	if err != nil {
		return 0, err
	}
	r.warn(capture.Omissions(dir))
	return r.findFirst(ctx, paths, false)
}

func (r *fileRun) warn(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(r.out, "warning:", Plain(warning))
	}
}

// findFirst holds on to the first of several cases that a compiler gets wrong. If there is none, it returns the exit status.
func (r *fileRun) findFirst(ctx context.Context, paths []string, temporary bool) (int, error) {
	prepare := func(c *corpus.Case) *diagnose.Lab {
		if temporary {
			c.Source, c.Path = c.Body(), capturedSource
		}
		return r.labOf(c)
	}
	fmt.Fprintf(r.out, "Looking for the first failure in %s.\n", counted(len(paths), "case"))
	var worst ExaminedFile
	for file := range r.ExamineFiles(ctx, paths, r.lab, prepare) {
		if file.Err != nil {
			return 0, file.Err
		}
		name := file.Path
		if temporary {
			name = describeCall(file.Exam.Case)
		}
		failures, err := r.failuresOnOwnDevice(ctx, file.Exam)
		if err != nil {
			return 0, err
		}
		if len(failures) > 0 {
			fmt.Fprintf(r.out, "The first to fail is %s.\n", Plain(name))
			if temporary {
				fmt.Fprintf(r.out, "Below, %s is the source that the program built, with its included files in place.\n", capturedSource)
			}
			r.holdOnTo(failures)
			return 0, nil
		}
		if worst.Exam == nil || Graver(file.Exam.Verdict, worst.Exam.Verdict) {
			worst = ExaminedFile{Path: name, Exam: file.Exam}
		}
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if worst.Exam.Verdict != corpus.OK {
		fmt.Fprintf(r.out, "This is what stands against %s:\n", Plain(worst.Path))
	}
	return r.explainNothing(worst.Exam), nil
}

func describeCall(c *corpus.Case) string {
	if len(c.Tests) == 0 {
		return "a build"
	}
	return c.Tests[0].Name
}

// labOf has only the device that c was captured on. It is the whole lab if that device is not in it.
func (r *fileRun) labOf(c *corpus.Case) *diagnose.Lab {
	used, own := capture.DeviceOf(c), *r.lab
	own.Devices = slices.DeleteFunc(slices.Clone(own.Devices), func(d drivers.Device) bool {
		info := d.Info()
		return used == capture.Device{} || used != capture.Device{Platform: info.Platform, Name: info.Name, Driver: info.Version}
	})
	if len(own.Devices) == 0 {
		return r.lab
	}
	return &own
}

// failuresOnOwnDevice lets the other devices vote on a launch that the reference cannot judge.
func (r *fileRun) failuresOnOwnDevice(ctx context.Context, exam *diagnose.Exam) ([]diagnose.Trial, error) {
	failures, own := r.matching(exam), r.labOf(exam.Case).Devices
	if len(failures) > 0 || exam.Judgement.Verdict != corpus.Unsupported || exam.Judgement.MayDiffer || len(own) == len(r.lab.Devices) {
		return failures, nil
	}
	vote, err := r.lab.Examine(ctx, exam.Case)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(r.matching(vote), func(t diagnose.Trial) bool { return !slices.Contains(own, t.Device) }), nil
}
