package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/internal/tracker/timespec"
)

// DurationFlag adds a flag that is written like the configuration's durations.
func DurationFlag(cmd *cobra.Command, d *time.Duration, name string, initial time.Duration, usage string) {
	*d = initial
	cmd.Flags().Var((*duration)(d), name, usage)
}

type duration time.Duration

func (*duration) Type() string { return "duration" }

// String spells zero so that the help shows no default for it.
func (d *duration) String() string {
	if *d == 0 {
		return "0"
	}
	return time.Duration(*d).String()
}

func (d *duration) Set(text string) error {
	parsed, err := timespec.ParseDuration(text)
	*d = duration(parsed)
	return err
}

// Since is the value of a --since flag.
type Since time.Time

// Type implements pflag.Value.
func (*Since) Type() string { return "time" }

func (*Since) String() string { return "" }

// Set implements pflag.Value.
func (s *Since) Set(text string) error {
	at, err := timespec.ParseSince(text, time.Now())
	*s = Since(at)
	return err
}

// Complete has the shell offer these values for a flag.
func Complete[T ~string](cmd *cobra.Command, flag string, values ...T) {
	var words []string
	for _, v := range values {
		words = append(words, string(v))
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}
