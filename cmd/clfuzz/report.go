package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/internal/tracker/report"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func init() { register(reportCommand) }

type reportFlags struct {
	cli.Settings
	out string
}

func reportCommand() *cobra.Command {
	var flags reportFlags
	cmd := &cobra.Command{
		Use:   "report ID",
		Short: "Print one bug's report, ready to file",
		Long:  "Report prints a stored bug as Markdown. The start of an id is enough.",
		Example: `  clfuzz report 3f2a
  clfuzz report 3f2a --out bug/ && cc bug/repro.c -lOpenCL`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withStore(cmd.Context(), &flags.Settings, func(st *store.Store) error { return flags.run(cmd, st, args[0]) })
		},
	}
	cmd.Flags().StringVarP(&flags.out, "out", "o", "", "write the report, the kernel, the host program and the log to this `directory`")
	flags.StoreFlags(cmd)
	flags.JSONFlag(cmd)
	return cmd
}

func (f *reportFlags) run(cmd *cobra.Command, st *store.Store, id string) error {
	d, err := st.Detail(cmd.Context(), id)
	if err != nil {
		return err
	}
	document := report.NewDocument(d)
	if f.out != "" {
		if err := f.write(cmd, document); err != nil {
			return err
		}
	}
	switch {
	case f.JSON:
		return cli.PrintJSON(cmd.OutOrStdout(), document)
	case f.out == "":
		_, err = fmt.Fprint(cmd.OutOrStdout(), cli.Plain(document.Markdown))
	}
	return err
}

func (f *reportFlags) write(cmd *cobra.Command, document *report.Document) error {
	if err := os.MkdirAll(f.out, 0o777); err != nil {
		return err
	}
	for _, file := range document.Files {
		path := filepath.Join(f.out, file.Name)
		if err := os.WriteFile(path, file.Data, 0o666); err != nil {
			return err
		}
		fmt.Fprintln(f.Out(cmd), line(path))
	}
	for _, name := range document.Lacks {
		path := filepath.Join(f.out, name)
		if _, err := os.Lstat(path); err == nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s was there before, and is no part of this report.\n", line(path))
		}
	}
	return nil
}
