package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/tracker/dashboard"
	"github.com/clfuzz/clfuzz/internal/tracker/report"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func init() { register(exportCommand) }

type exportFlags struct {
	cli.Settings
	filter
	format, table, out string
}

func exportCommand() *cobra.Command {
	var flags exportFlags
	cmd := &cobra.Command{
		Use:   "export [ID...]",
		Short: "Write reproducers as piglit tests, tables as CSV or JSON, or the dashboard as files",
		Long: `Export writes the bugs that are named, or else those that the flags choose.

  piglit      one program test for each bug, as DIR/ID.cl: its reproducer, or else its smallest case
  csv, json   a table, on stdout or in the file given by --out
  html        the whole dashboard, as static files in DIR`,
		Example: `  clfuzz export --out tests/ --status open
  clfuzz export --format csv --table builds
  clfuzz export --format html --out public/`,
		RunE: func(cmd *cobra.Command, ids []string) error {
			return withStore(cmd.Context(), &flags.Settings, func(st *store.Store) error { return flags.run(cmd, st, ids) })
		},
	}
	cmd.Flags().StringVar(&flags.format, "format", "piglit", "piglit, csv, json or html")
	cmd.Flags().StringVar(&flags.table, "table", "bugs", "for csv and json: bugs, builds or campaigns; for piglit: bugs or suspects")
	cmd.Flags().StringVarP(&flags.out, "out", "o", "", "the directory, or for a table the file, at `path`")
	cli.Complete(cmd, "format", "piglit", "csv", "json", "html")
	cli.Complete(cmd, "table", "bugs", "builds", "campaigns", "suspects")
	flags.StoreFlags(cmd)
	flags.filterFlags(cmd)
	return cmd
}

func (f *exportFlags) run(cmd *cobra.Command, st *store.Store, ids []string) error {
	ctx := cmd.Context()
	switch chooses := len(ids) > 0 || f.narrows(); {
	case len(ids) > 0 && f.narrows():
		return errors.New("choose the bugs by their ids or by flags, not both")
	case f.format == "html" && (chooses || f.table != "bugs"):
		return errors.New("--format html writes the whole dashboard, so it takes no ids, filters or --table")
	case f.table != "bugs" && chooses:
		return fmt.Errorf("ids and filters choose bugs, so --table %s takes none", f.table)
	case f.format == "csv" || f.format == "json":
		return f.writeTable(cmd, st, ids)
	case f.format != "piglit" && f.format != "html":
		return fmt.Errorf("--format %s: choose piglit, csv, json or html", f.format)
	case f.out == "":
		return errors.New("name a directory with --out, or ask for a table with --format csv or --format json")
	case f.format == "html":
		if err := dashboard.Export(ctx, st, f.out); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), line(filepath.Join(f.out, "index.html")))
		return nil
	}
	cases, err := f.cases(cmd, st, ids)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(f.out, 0o777); err != nil {
		return err
	}
	for name, c := range cases {
		if err := os.WriteFile(filepath.Join(f.out, name+".cl"), c.Marshal(), 0o666); err != nil {
			return err
		}
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Tests written to %s: %d.\n", line(f.out), len(cases))
	return nil
}

// chosen returns the bugs with these ids, or without any, those that the flags choose.
func (f *exportFlags) chosen(ctx context.Context, st *store.Store, ids []string) ([]listedBug, error) {
	if len(ids) == 0 {
		return f.list(ctx, st, f.format == "json")
	}
	var listed []listedBug
	for _, id := range ids {
		d, err := st.Detail(ctx, id)
		if err != nil {
			return nil, err
		}
		listed = append(listed, listedBug{d.Bug, report.NewDocument(d).Reproducer})
	}
	return listed, nil
}

// cases returns the cases to write, by the names of their files.
func (f *exportFlags) cases(cmd *cobra.Command, st *store.Store, ids []string) (map[string]*corpus.Case, error) {
	ctx, cases := cmd.Context(), map[string]*corpus.Case{}
	if f.table == "suspects" {
		suspects, err := st.Suspects(ctx, 0)
		for _, s := range suspects {
			if s.Case != nil {
				cases["suspect-"+s.Case.Hash()[:12]] = s.Case
			}
		}
		return cases, err
	}
	if f.table != "bugs" {
		return nil, fmt.Errorf("--table %s: for piglit, choose bugs or suspects", f.table)
	}
	bugs, err := f.chosen(ctx, st, ids)
	for _, b := range bugs {
		r, _, err := st.Reproducer(ctx, b.ID)
		switch {
		case err != nil:
			return nil, err
		case r.Case == nil:
			fmt.Fprintf(cmd.ErrOrStderr(), "%s has no kernel: %s\n", b.ID, line(b.Title))
		default:
			cases[b.ID] = r.Case
		}
	}
	return cases, err
}
