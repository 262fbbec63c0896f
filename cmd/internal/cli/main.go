// Package cli holds what clfuzz and reduce share: start-up, exit statuses, the
// flags that mean the same everywhere, and the reduce command itself.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/tracker/report"
)

const (
	statusUsage       = 2
	statusInterrupted = 130
)

type exitError int

func (e exitError) Error() string { return "exit status " + strconv.Itoa(int(e)) }

// Exit is the error that ends a command with a status and no message; nil for status 0.
func Exit(status int) error {
	if status == 0 {
		return nil
	}
	return exitError(status)
}

// Main runs a command and exits. The first SIGINT or SIGTERM ends the command's
// context; the second ends the process. Call pool.Main before it.
func Main(root *cobra.Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	heedAddressLimit()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	err := root.ExecuteContext(ctx)
	var status exitError
	switch {
	case err == nil || errors.As(err, &status):
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		status = statusInterrupted
	default:
		fmt.Fprintf(os.Stderr, "%s: %s\n", root.Name(), Plain(err.Error()))
		status = statusUsage
	}
	os.Exit(int(status))
}

// ExitStatus is the status with which check reports a verdict.
func ExitStatus(v corpus.Verdict) int {
	switch {
	case v == corpus.OK:
		return 0
	case v.BlamesCompiler():
		return 1
	case v.BlamesKernel():
		return 3
	}
	return 4
}

// PrintJSON writes v as one indented JSON value.
func PrintJSON[T any](w io.Writer, v T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// Plain makes foreign text harmless at a terminal.
func Plain(s string) string { return report.Plain(s) }
