package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/clfuzz/clfuzz/internal/capture"
)

// CaptureFlags are those that bound a capture.
type CaptureFlags struct {
	disk     byteCount
	launches int
}

// AddCaptureFlags adds the flags, with a default for --launches.
func (f *CaptureFlags) AddCaptureFlags(cmd *cobra.Command, launches int) {
	f.disk = 1 << 30
	cmd.Flags().Var(&f.disk, "disk", "the most disk space for a program's cases, as a `size` such as 200MB")
	cmd.Flags().IntVar(&f.launches, "launches", launches, "take the first `N` launches of each kernel, and after them ever fewer")
}

type byteCount int

func (*byteCount) Type() string     { return "size" }
func (b *byteCount) String() string { return humanize.IBytes(uint64(*b)) }

func (b *byteCount) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n == 0 || n > math.MaxInt/4 {
		return errors.New("write a size such as 200MB or 4GiB")
	}
	*b = byteCount(n)
	return nil
}

// Capture runs a program with our input and errors, and saves its cases in dir. It kills the program when ctx ends.
// With a recording, an error means that some case could not be written.
func (f *CaptureFlags) Capture(ctx context.Context, args []string, stdout io.Writer, dir string) (*capture.Recording, error) {
	if f.launches < 1 {
		return nil, errors.New("--launches must be at least 1")
	}
	program := exec.CommandContext(ctx, args[0], args[1:]...)
	if errors.Is(program.Err, exec.ErrDot) {
		program.Err = nil // the user's own PATH says so
	}
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, stdout, os.Stderr
	passed, dropped := make(chan os.Signal, 4), make(chan os.Signal, 1)
	defer signal.Stop(passed)
	defer signal.Stop(dropped)
	signal.Notify(passed, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGHUP} {
		switch {
		case signal.Ignored(s): // as under nohup, and the program inherits that
		case inForeground() && s != syscall.SIGHUP:
			signal.Notify(dropped, s) // the terminal sends it to the program too
		default:
			signal.Notify(passed, s)
		}
	}
	return capture.Run(program, passed, capture.Options{Dir: dir, Budget: int(f.disk), Launches: f.launches})
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}

// DescribeCapture says in a sentence how much was captured.
func DescribeCapture(r *capture.Recording) string {
	switch {
	case len(r.Cases) > 0:
	case len(r.Omissions) > 0:
		return "Nothing could be captured."
	default:
		return "Nothing was captured: the program built no OpenCL program, or it does not pass its environment on to the process that does."
	}
	launches := fmt.Sprintf("%d launches", r.Launches)
	if r.Launches == 1 {
		launches = "1 launch"
	}
	return fmt.Sprintf("Captured %s and %s, in %s.", counted(r.Builds, "build"), launches, humanize.IBytes(uint64(r.Bytes)))
}
