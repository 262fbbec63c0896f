package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/internal/capture"
)

func init() { register(captureCommand) }

type captureFlags struct {
	cli.CaptureFlags
	out string
}

func captureCommand() *cobra.Command {
	var flags captureFlags
	cmd := &cobra.Command{
		Use:   "capture [--out DIR] -- PROGRAM ARGS...",
		Short: "Run a program, and save its builds and launches as cases",
		Long: `Capture runs a program that uses OpenCL, and saves each of its builds and kernel
launches as a case, for check and reduce. The program needs no change.

Its output and exit status stay as they are. Capture's own lines follow on stderr.`,
		Example: `  clfuzz capture -- python3 app.py
  clfuzz check capture`,
		RunE: flags.run,
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&flags.out, "out", "o", "", "save the cases in `dir` (default capture, then capture-2, and so on)")
	flags.AddCaptureFlags(cmd, 100)
	return cmd
}

func (f *captureFlags) run(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("name the program, as in: clfuzz capture -- ./app")
	}
	dir, err := f.makeDir()
	if err != nil {
		return err
	}
	recording, err := f.Capture(context.Background(), args, os.Stdout, dir)
	if f.out == "" {
		_ = os.Remove(dir) // only if it is empty
	}
	if recording == nil {
		return err
	}
	say := func(text string) { fmt.Fprintln(cmd.ErrOrStderr(), "clfuzz:", cli.Plain(text)) }
	for _, omission := range recording.Omissions {
		say(omission)
	}
	if err != nil {
		say("The capture is incomplete: " + err.Error())
	}
	say(cli.DescribeCapture(recording))
	if recording.Fatal != "" {
		say("The program ended inside the driver, on " + recording.Fatal)
	}
	if len(recording.Cases) > 0 {
		say("To judge them: clfuzz check " + shellquote.Join(dir))
	}
	return endLike(recording.State)
}

func (f *captureFlags) makeDir() (string, error) {
	if f.out != "" {
		if capture.Holds(f.out) {
			return "", fmt.Errorf("%s holds an earlier capture; remove it, or give --out another name", f.out)
		}
		if err := os.MkdirAll(f.out, 0o777); err != nil {
			return "", err
		}
		if err := unix.Access(f.out, unix.W_OK); err != nil {
			return "", fmt.Errorf("%s cannot be written: %w", f.out, err)
		}
		return f.out, nil
	}
	for n, dir := 2, "capture"; ; n, dir = n+1, fmt.Sprint("capture-", n) {
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, os.ErrExist) {
			return dir, err
		}
	}
}

// endLike ends as the program did. Go would catch most signals that it sent to itself, so a shell takes its place.
func endLike(state *os.ProcessState) error {
	status := state.Sys().(syscall.WaitStatus)
	if !status.Signaled() {
		return cli.Exit(status.ExitStatus())
	}
	_ = syscall.Exec("/bin/sh", []string{"sh", "-c", fmt.Sprintf("ulimit -c 0; kill -%d $$; exit %d", status.Signal(), 128+status.Signal())}, nil)
	return cli.Exit(128 + int(status.Signal()))
}
