package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/dashboard"
	"github.com/clfuzz/clfuzz/internal/store"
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
	flags.StoreFlags(cmd)
	flags.filterFlags(cmd)
	return cmd
}

func (f *exportFlags) run(cmd *cobra.Command, st *store.Store, ids []string) error {
	ctx := cmd.Context()
	switch {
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
		listed = append(listed, listedBug{d.Bug, d.Document().Reproducer})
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

func (f *exportFlags) writeTable(cmd *cobra.Command, st *store.Store, ids []string) error {
	var text bytes.Buffer
	if err := f.render(cmd.Context(), &text, st, ids); err != nil {
		return err
	}
	if f.out != "" {
		return os.WriteFile(f.out, text.Bytes(), 0o666)
	}
	_, err := text.WriteTo(cmd.OutOrStdout())
	return err
}

func (f *exportFlags) render(ctx context.Context, w io.Writer, st *store.Store, ids []string) error {
	switch f.table {
	case "bugs":
		rows, err := f.chosen(ctx, st, ids)
		return errors.Join(err, renderRows(w, f.format, rows, "id vendor device kind status title hits first_seen last_seen reduced fixed_in url", func(b listedBug) []string {
			return cells(b.ID, b.Vendor, b.Family, b.Kind, standing(b.Bug), b.Title, b.Hits, b.First, b.Last, b.Reduced, b.FixedIn, b.URL)
		}))
	case "builds":
		rows, err := st.Builds(ctx)
		return errors.Join(err, renderRows(w, f.format, rows, "vendor device version label build first_seen cases runs wrong-code crash hang rejects-valid accepts-invalid", func(b store.BuildTally) []string {
			n := b.Failures
			return cells(b.Vendor, b.Family, b.Version, b.Label, b.ID, b.First, b.Cases, b.Runs,
				n[corpus.WrongCode], n[corpus.Crash], n[corpus.Hang], n[corpus.RejectsValid], n[corpus.AcceptsInvalid])
		}))
	case "campaigns":
		rows, err := st.Runs(ctx, 0, 0)
		return errors.Join(err, renderRows(w, f.format, rows, "id host seed shard shards generator started heard ended cases runs bugs new_bugs", func(r store.Run) []string {
			return cells(r.ID, r.Host, r.Seed, r.Shard, r.Shards, r.Generator, r.Started, r.Heard, r.Ended, r.Cases, r.Runs, r.Bugs, r.NewBugs)
		}))
	}
	return fmt.Errorf("--table %s: choose bugs, builds or campaigns", f.table)
}

func renderRows[T any](w io.Writer, format string, rows []T, header string, record func(T) []string) error {
	if format == "json" {
		return cli.PrintJSON(w, rows)
	}
	records := [][]string{strings.Fields(header)}
	for _, row := range rows {
		records = append(records, record(row))
	}
	return csv.NewWriter(w).WriteAll(records)
}

// cells spells values so that a spreadsheet takes none for a formula.
func cells(values ...any) []string {
	record := make([]string, len(values))
	for i, value := range values {
		if t, ok := value.(time.Time); ok {
			value = t.Format(time.RFC3339)
		}
		if record[i] = line(fmt.Sprint(value)); strings.IndexAny(record[i], "=+-@") == 0 {
			record[i] = "'" + record[i]
		}
	}
	return record
}
