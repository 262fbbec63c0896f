package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func (f *exportFlags) writeTable(cmd *cobra.Command, st *store.Store, ids []string) error {
	if err := checkOutputPath(st, "--out", f.out); err != nil {
		return err
	}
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

// checkOutputPath refuses a file that is the store.
func checkOutputPath(st *store.Store, flag, path string) error {
	if st.IsAt(path) {
		return fmt.Errorf("%s %s would overwrite the store; name another file", flag, path)
	}
	return nil
}

func (f *exportFlags) render(ctx context.Context, w io.Writer, st *store.Store, ids []string) error {
	switch f.table {
	case "bugs":
		rows, err := f.chosen(ctx, st, ids)
		return renderRows(w, f.format, rows, err, "id vendor device kind status title hits first_seen last_seen reduced fixed_in url severity current pass variant attachments", func(b listedBug) []string {
			return []string{b.ID, b.Vendor, b.Family, string(b.Kind), standing(b.Bug), b.Title, number(b.Hits), stamp(b.First), stamp(b.Last),
				strconv.FormatBool(b.Reduced), b.FixedIn, b.URL,
				string(b.Severity), strconv.FormatBool(b.Current), b.Pass, b.Variant, strings.Join(b.Attachments, " ")}
		})
	case "builds":
		rows, err := st.Builds(ctx)
		return renderRows(w, f.format, rows, err, "vendor family device version label build first_seen cases runs wrong-code crash hang rejects-valid accepts-invalid invalid-output", func(b store.BuildTally) []string {
			n := b.Failures
			return []string{b.Vendor, b.Family, b.Device, b.Version, b.Label, b.ID, stamp(b.First), number(b.Cases), number(b.Runs),
				number(n[corpus.WrongCode]), number(n[corpus.Crash]), number(n[corpus.Hang]), number(n[corpus.RejectsValid]), number(n[corpus.AcceptsInvalid]),
				number(n[corpus.InvalidOutput])}
		})
	case "campaigns":
		rows, err := st.Runs(ctx, 0, 0)
		return renderRows(w, f.format, rows, err, "id host seed shard shards generator started heard ended cases runs bugs new_bugs", func(r store.Run) []string {
			return []string{r.ID, r.Host, number(r.Seed), number(r.Shard), number(r.Shards), r.Generator, stamp(r.Started), stamp(r.Heard),
				strconv.FormatBool(r.Ended), number(r.Cases), number(r.Runs), number(r.Bugs), number(r.NewBugs)}
		})
	}
	return fmt.Errorf("--table %s: choose bugs, builds or campaigns", f.table)
}

func number[T int | int64 | uint64](n T) string { return fmt.Sprint(n) }

func stamp(t time.Time) string { return t.Format(time.RFC3339) }

// renderRows writes the rows, unless reading them gave err. A spreadsheet takes none of its cells for a formula.
func renderRows[T any](w io.Writer, format string, rows []T, err error, header string, record func(T) []string) error {
	if err != nil {
		return err
	}
	if format == "json" {
		return cli.PrintJSON(w, rows)
	}
	records := [][]string{strings.Fields(header)}
	for _, row := range rows {
		cells := record(row)
		for i, cell := range cells {
			if cells[i] = line(cell); strings.IndexAny(cells[i], "=+-@") == 0 {
				cells[i] = "'" + cells[i]
			}
		}
		records = append(records, cells)
	}
	return csv.NewWriter(w).WriteAll(records)
}
