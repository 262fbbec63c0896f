package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func init() { register(bugsCommand) }

type bugsFlags struct {
	cli.Settings
	filter
}

func bugsCommand() *cobra.Command {
	var flags bugsFlags
	cmd := &cobra.Command{
		Use:   "bugs [WORD...]",
		Short: "List the stored bugs",
		Long: `Bugs lists the stored bugs, the worst current one first. Words choose those that have
them all in a title, signature, id or note. Duplicates and unsorted hits are left out
unless asked for.`,
		Example: `  clfuzz bugs --status open --vendor PoCL
  clfuzz bugs --since 24h
  clfuzz bugs cannot select`,
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.query.Text = strings.Join(args, " ")
			return flags.run(cmd)
		},
	}
	flags.StoreFlags(cmd)
	flags.JSONFlag(cmd)
	flags.filterFlags(cmd)
	return cmd
}

func (f *bugsFlags) run(cmd *cobra.Command) error {
	var listed []listedBug
	err := withStore(cmd.Context(), &f.Settings, func(st *store.Store) (err error) {
		listed, err = f.list(cmd.Context(), st, f.JSON)
		return err
	})
	switch {
	case errors.Is(err, store.ErrNoStore):
		return fmt.Errorf("%w; `clfuzz fuzz` or `clfuzz import` makes one", err)
	case err != nil:
		return err
	case len(listed) == 0:
		fmt.Fprintln(f.Out(cmd), "No bugs to list.")
	case !f.JSON:
		return printBugs(cmd.OutOrStdout(), listed)
	}
	if f.JSON {
		return cli.PrintJSON(cmd.OutOrStdout(), listed)
	}
	return nil
}

func printBugs(w io.Writer, bugs []listedBug) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tVENDOR\tDEVICE\tKIND\tSTATUS\tHITS\tREDUCED\tSEVERITY\tCURRENT\tTITLE")
	for _, b := range bugs {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%d\t%s\t%s\t%s\t%s\n", b.ID, line(b.Vendor), line(b.Family), b.Kind,
			standing(b.Bug), b.Hits, cli.YesOrNo(b.Reduced), b.Severity, cli.YesOrNo(b.Current), line(b.Title))
	}
	return table.Flush()
}

// standing is a bug's status, or what keeps it out of the counts.
func standing(b store.Bug) string {
	switch {
	case b.Unsorted:
		return "unsorted"
	case b.Disputed:
		return "disputed"
	}
	return string(b.Status)
}

// line makes foreign text one harmless line.
func line(s string) string { return strings.Join(strings.Fields(cli.Plain(s)), " ") }

// withStore runs f on a store that must exist.
func withStore(ctx context.Context, s *cli.Settings, f func(*store.Store) error) error {
	st, err := s.OpenExistingStore(ctx)
	if err != nil {
		return err
	}
	defer st.Close()
	return f(st)
}

// A filter holds the flags that choose bugs.
type filter struct {
	query store.Query
}

func (f *filter) filterFlags(cmd *cobra.Command) {
	flags, q := cmd.Flags(), &f.query
	flags.StringVar(&q.Vendor, "vendor", "", "only the bugs of the vendor with this `name`")
	flags.StringVar(&q.Family, "family", "", "only those of the device family with this `name`")
	flags.StringVar((*string)(&q.Kind), "kind", "", "only those of this `kind`")
	flags.StringVar((*string)(&q.Status), "status", "", "only those with this `status`: open, new, confirmed, reported, came-back, fixed, wont-fix or duplicate")
	flags.Var((*cli.Since)(&q.Since), "since", "only those found, or given another status, since this `time`, as in 24h, 7d or 2026-01-31")
	flags.StringVar((*string)(&q.Severity), "severity", "", "only those of this `severity`: high, medium or low")
	flags.BoolVar(&q.Current, "current", false, "only those that show in the newest build of a maintained compiler")
	flags.StringVar(&q.Pass, "pass", "", "only those whose guilty pass has this `name`")
	flags.StringVar(&q.Variant, "variant", "", "only those known to show with this `choice` of a variant, as in gfx942 or O3")
	flags.StringVar(&q.Attachment, "attachment", "", "only those with an attachment of this `name`, or with any")
	flags.BoolVar(&q.Disputed, "disputed", false, "only the disputed ones")
	flags.BoolVar(&q.Unsorted, "unsorted", false, "also each family's wrong answers that wait to be sorted")
	flags.StringVar(&q.Sort, "sort", "worst", "the `order`: "+strings.Join(store.Sorts(), ", "))
	cli.Complete(cmd, "kind", store.Kinds()...)
	cli.Complete(cmd, "status", append(store.Statuses(), store.AnyOpen)...)
	cli.Complete(cmd, "severity", finding.Severities()...)
	cli.Complete(cmd, "sort", store.Sorts()...)
}

// narrows reports whether a flag chooses among the bugs.
func (f *filter) narrows() bool {
	return f.query != store.Query{Sort: f.query.Sort}
}

type listedBug struct {
	store.Bug
	Reproducer string `json:"reproducer"`
}

func (f *filter) list(ctx context.Context, st *store.Store, reproducers bool) ([]listedBug, error) {
	bugs, err := st.Bugs(ctx, f.query)
	listed := make([]listedBug, len(bugs))
	for i, b := range bugs {
		if listed[i].Bug = b; !reproducers || !b.Reduced {
			continue
		}
		r, _, err := st.Reproducer(ctx, b.ID)
		if err != nil {
			return nil, err
		}
		listed[i].Reproducer = string(r.Case.Marshal())
	}
	return listed, err
}
