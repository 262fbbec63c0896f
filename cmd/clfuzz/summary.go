package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/internal/tracker/report"
)

func init() { register(summaryCommand) }

type summaryFlags struct {
	cli.Settings
	since          time.Time
	markdown, post bool
}

func summaryCommand() *cobra.Command {
	flags := summaryFlags{since: time.Now().Add(-24 * time.Hour)}
	cmd := &cobra.Command{
		Use:   "summary",
		Short: "Say which bugs are new, fixed or back since yesterday, worst first",
		Example: `  clfuzz summary
  clfuzz summary --since 7d --markdown
  clfuzz summary --post`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	f := cmd.Flags()
	f.Var((*cli.Since)(&flags.since), "since", "look back to this `time`, as in 12h, 7d or 2026-01-31T20:00:00Z (default 24h)")
	f.BoolVar(&flags.markdown, "markdown", false, "print Markdown")
	f.BoolVar(&flags.post, "post", false, "also post it to the webhook in the configuration file, if there is one")
	flags.StoreFlags(cmd)
	flags.JSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("markdown", "json")
	return cmd
}

func (f *summaryFlags) run(cmd *cobra.Command) error {
	st, err := f.OpenExistingStore(cmd.Context())
	if err != nil {
		return err
	}
	defer st.Close()
	s, err := report.Summarise(cmd.Context(), st, f.since)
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
