package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/internal/store"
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
			if rule.Keep < 0 || rule.MaxAge < 0 {
				return errors.New("--keep and --max-age cannot be negative")
			}
			rule.Keep, rule.MaxAge = cmp.Or(rule.Keep, conf.Prune.KeepHits), cmp.Or(rule.MaxAge, conf.Prune.MaxAge.Duration)
			return withStore(cmd.Context(), &settings, func(st *store.Store) error {
				removed, err := st.Prune(cmd.Context(), rule)
				if err == nil {
					fmt.Fprintf(cmd.OutOrStdout(), "Hits removed: %d.\n", removed)
				}
				return err
			})
		},
	}
	cmd.Flags().IntVar(&rule.Keep, "keep", 0, "keep the `N` smallest hits of each bug, however old (default 1)")
	cmd.Flags().DurationVar(&rule.MaxAge, "max-age", 0, "remove hits older than this `time` (default 2160h, which is 90 days)")
	settings.StoreFlags(cmd)
	return cmd
}
