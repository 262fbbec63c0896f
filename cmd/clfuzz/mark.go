package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func init() { register(markCommand) }

func markCommand() *cobra.Command {
	var settings cli.Settings
	cmd := &cobra.Command{
		Use:   "mark ID [new|confirmed|reported|fixed|wont-fix]",
		Short: "Set a bug's status, severity, link or original, or add a note",
		Example: `  clfuzz mark 3f2a reported --link https://tracker.example/123
  clfuzz mark 3f2a --note "only with -O0"
  clfuzz mark 3f2a --duplicate-of 91c0`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			change := store.Change{URL: given(cmd, "link"), Note: given(cmd, "note"), DuplicateOf: given(cmd, "duplicate-of")}
			change.Severity = (*finding.Severity)(given(cmd, "severity"))
			if len(args) == 2 {
				change.Status = new(store.Status(args[1]))
			}
			if change == (store.Change{}) {
				return errors.New("give a status, --severity, --link, --note or --duplicate-of")
			}
			return withStore(cmd.Context(), &settings, func(st *store.Store) error {
				bug, err := st.Update(cmd.Context(), args[0], change)
				if err != nil {
					return err
				}
				fmt.Fprintf(settings.Out(cmd), "%s is %s: %s\n", bug.ID, describeStatus(bug), line(bug.Title))
				if settings.JSON {
					return cli.PrintJSON(cmd.OutOrStdout(), bug)
				}
				return nil
			})
		},
	}
	cmd.Flags().String("link", "", "the `URL` at which it was reported; empty to remove it")
	cmd.Flags().String("severity", "", "overrule its `severity` with high, medium or low; empty to let clfuzz judge again")
	cli.Complete(cmd, "severity", finding.Severities()...)
	cmd.Flags().String("note", "", "add this `text` to its history")
	cmd.Flags().String("duplicate-of", "", "count it under the bug with this `id`; empty to make it stand alone")
	settings.StoreFlags(cmd)
	settings.JSONFlag(cmd)
	return cmd
}

// given is a flag's value, or nil if the user did not give the flag.
func given(cmd *cobra.Command, name string) *string {
	if flag := cmd.Flag(name); flag.Changed {
		return new(flag.Value.String())
	}
	return nil
}

func describeStatus(b store.Bug) string {
	switch {
	case b.DuplicateOf != "":
		return "a duplicate of " + b.DuplicateOf
	case b.FixedIn != "":
		return "fixed in " + line(b.FixedIn)
	}
	return standing(b)
}
