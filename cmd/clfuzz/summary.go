package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/internal/config"
	"github.com/clfuzz/clfuzz/internal/store"
	"github.com/clfuzz/clfuzz/internal/summary"
)

func init() { register(summaryCommand) }

type summaryFlags struct {
	cli.Settings
	since          string
	markdown, post bool
}

func summaryCommand() *cobra.Command {
	var flags summaryFlags
	cmd := &cobra.Command{
		Use:   "summary",
		Short: "Say which bugs are new, fixed or back since yesterday",
		Example: `  clfuzz summary
  clfuzz summary --since 7d --markdown
  clfuzz summary --post`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	f := cmd.Flags()
	f.StringVar(&flags.since, "since", "24h", "look back this far, as in 12h or 7d, or to a `time` such as 2026-01-31T20:00:00Z")
	f.BoolVar(&flags.markdown, "markdown", false, "print Markdown")
	f.BoolVar(&flags.post, "post", false, "also post it to the webhook in the configuration file, if there is one")
	flags.StoreFlags(cmd)
	flags.JSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("markdown", "json")
	return cmd
}

func (f *summaryFlags) start() (time.Time, error) {
	if at, err := time.Parse(time.RFC3339, f.since); err == nil {
		return at, nil
	}
	var back config.Duration
	if back.UnmarshalText([]byte(f.since)) != nil {
		return time.Time{}, errors.New("--since takes a duration such as 12h or 7d, or a time such as 2026-01-31T20:00:00Z")
	}
	return time.Now().Add(-back.Duration), nil
}

func (f *summaryFlags) run(cmd *cobra.Command) error {
	since, err := f.start()
	if err != nil {
		return err
	}
	path, err := f.StorePath()
	if err != nil {
		return err
	}
	st, err := store.OpenExisting(cmd.Context(), path)
	if err != nil {
		return err
	}
	defer st.Close()
	s, err := summary.Since(cmd.Context(), st, since)
	if err != nil {
		return err
	}
	switch out := cmd.OutOrStdout(); {
	case f.JSON:
		err = cli.PrintJSON(out, s)
	case f.markdown:
		_, err = fmt.Fprint(out, s.Markdown())
	default:
		_, err = fmt.Fprint(out, s.Text())
	}
	if err != nil || !f.post {
		return err
	}
	file, err := f.Config()
	if err != nil {
		return err
	}
	if file.Webhook.URL == "" {
		fmt.Fprintln(cmd.ErrOrStderr(), "Not posted: the configuration file has no [webhook] url.")
		return nil
	}
	return s.Post(cmd.Context(), file.Webhook.URL, file.Webhook.Format)
}
