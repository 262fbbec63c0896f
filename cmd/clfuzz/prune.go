package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func init() { register(pruneCommand) }

func pruneCommand() *cobra.Command {
	var settings cli.Settings
	var rule store.Retention
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove old hits from the store",
		Long: `Prune removes the stored hits that are older than --max-age, except the --keep
smallest of each bug. Reproducers, counts, statuses and notes are never removed.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			conf, err := settings.Config()
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("keep") && rule.Keep < 1 {
				return errors.New("--keep must be at least 1: a bug's smallest hit may be its only evidence")
			}
			if cmd.Flags().Changed("max-age") {
				rule.MaxAge = max(rule.MaxAge, time.Nanosecond) // zero would ask for the default
			}
			rule.Keep, rule.MaxAge = cmp.Or(rule.Keep, conf.Prune.KeepHits), cmp.Or(rule.MaxAge, conf.Prune.MaxAge.Duration)
			return withStore(cmd.Context(), &settings, func(st *store.Store) error {
				removed, err := st.Prune(cmd.Context(), rule)
				if err != nil {
					return err
				}
				fmt.Fprintf(settings.Out(cmd), "Hits removed: %d.\n", removed)
				if settings.JSON {
					return cli.PrintJSON(cmd.OutOrStdout(), map[string]int64{"removed": removed})
				}
				return nil
			})
		},
	}
	cmd.Flags().IntVar(&rule.Keep, "keep", 0, "keep the `N` smallest hits of each bug, however old (default 1)")
	cli.DurationFlag(cmd, &rule.MaxAge, "max-age", 0, "remove hits older than this `time` (default 90d)")
	settings.StoreFlags(cmd)
	settings.JSONFlag(cmd)
	return cmd
}
