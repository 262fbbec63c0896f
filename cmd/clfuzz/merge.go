package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func init() { register(mergeCommand) }

type mergeFlags struct {
	cli.Settings
	known, salvage bool
}

func mergeCommand() *cobra.Command {
	var flags mergeFlags
	cmd := &cobra.Command{
		Use:   "merge DB...",
		Short: "Merge other stores into this one",
		Long: `Merge adds the bugs, counts and decisions of other stores to this one, and leaves
them as they are. The order does not matter, and merging a store again changes
nothing. One that cannot be read is reported, and the rest are still merged.`,
		Example: "  clfuzz merge --db all.db shards/*.db",
		Args:    cobra.MinimumNArgs(1),
		RunE:    flags.run,
	}
	cmd.Flags().BoolVar(&flags.known, "known-only", false, "take the bugs, reproducers and statuses, but no hits, counts or campaigns")
	cmd.Flags().BoolVar(&flags.salvage, "salvage", false, "take what can still be read of damaged stores")
	cmd.MarkFlagsMutuallyExclusive("known-only", "salvage")
	flags.StoreFlags(cmd)
	flags.JSONFlag(cmd)
	return cmd
}

type mergeJSON struct {
	Merged  int   `json:"merged"`
	Failed  int   `json:"failed"`
	Bugs    int64 `json:"bugs"`
	NewBugs int64 `json:"new_bugs"`
}

func (f *mergeFlags) run(cmd *cobra.Command, paths []string) error {
	ctx := cmd.Context()
	st, err := f.OpenStore(ctx)
	if err != nil {
		return err
	}
	defer st.Close()
	before, err := countBugs(ctx, st)
	if err != nil {
		return err
	}
	merge := st.Merge
	if f.known {
		merge = st.Inherit
	}
	if f.salvage {
		merge = func(ctx context.Context, path string) error {
			incomplete, err := st.Salvage(ctx, path)
			if incomplete != nil {
				fmt.Fprintf(f.Out(cmd), "%s has lost rows of: %s.\n", line(path), strings.Join(incomplete, ", "))
			}
			return err
		}
	}
	var failures []error
	for _, path := range paths {
		if err := merge(ctx, path); err != nil {
			failures = append(failures, err)
		}
	}
	result := mergeJSON{Merged: len(paths) - len(failures), Failed: len(failures)}
	if result.Bugs, err = countBugs(ctx, st); err != nil {
		return err
	}
	result.NewBugs = max(result.Bugs-before, 0)
	fmt.Fprintf(f.Out(cmd), "Merged %d of %d into %s. Bugs: %d, of which %d new.\n", result.Merged, len(paths), line(st.Path()), result.Bugs, result.NewBugs)
	if f.JSON {
		failures = append(failures, cli.PrintJSON(cmd.OutOrStdout(), result))
	}
	return errors.Join(failures...)
}

func countBugs(ctx context.Context, st *store.Store) (n int64, err error) {
	totals, err := st.Totals(ctx)
	for _, t := range totals {
		if !t.Unsorted && t.Status != store.Duplicate {
			n += t.Bugs
		}
	}
	return n, err
}
