package main

import (
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/internal/tracker/dashboard"
)

func init() { register(serveCommand) }

type serveFlags struct {
	cli.Settings
	options           dashboard.Options
	listen, tokenFile string
}

func serveCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the dashboard",
		Long: `Serve shows the store as web pages, a JSON API and Prometheus metrics, also while a
campaign writes to it. Beyond loopback it needs a token, from --token-file or
CLFUZZ_TOKEN; a browser asks for it as the password.`,
		Example: `  clfuzz serve
  clfuzz serve --listen :8080 --token-file ~/.config/clfuzz/token`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	f := cmd.Flags()
	f.StringVar(&flags.listen, "listen", "127.0.0.1:8080", "the `address` to listen on")
	f.StringVar(&flags.tokenFile, "token-file", "", "demand the token in this `file` of every request")
	f.BoolVar(&flags.options.OpenReading, "open-reading", false, "let anyone read; changes still need the token")
	f.BoolVar(&flags.options.ReadOnly, "read-only", false, "refuse every change, and need no right to write the store")
	f.StringArrayVar(&flags.options.Hosts, "allow-host", nil, "answer requests without a token under this host `name` too (repeats)")
	flags.StoreFlags(cmd)
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command) (err error) {
	if f.options.Token, err = readToken(f.tokenFile); err != nil {
		return err
	}
	if err := f.options.Check(f.listen); errors.Is(err, dashboard.ErrNeedsToken) {
		return fmt.Errorf("%w; give one with --token-file or CLFUZZ_TOKEN", err)
	} else if err != nil {
		return err
	}
	open := f.OpenStore
	if f.options.ReadOnly {
		open = f.OpenExistingStore
	}
	st, err := open(cmd.Context())
	if err != nil {
		return err
	}
	defer st.Close()
	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Serving %s at http://%s/\n", line(st.Path()), listener.Addr())
	return dashboard.Serve(cmd.Context(), listener, dashboard.New(st, f.options))
}
