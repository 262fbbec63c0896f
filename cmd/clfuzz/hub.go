package main

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/internal/tracker/dashboard"
	"github.com/clfuzz/clfuzz/internal/tracker/farm"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func init() { register(hubCommand) }

const (
	defaultHubAddress       = "127.0.0.1:4222"
	defaultDashboardAddress = "127.0.0.1:8080"
)

type hubFlags struct {
	farmFlags
	options farm.HubOptions
	pages   dashboard.Options
}

func hubCommand() *cobra.Command {
	var flags hubFlags
	cmd := &cobra.Command{
		Use:   "hub",
		Short: "Collect what a farm's agents find, and serve the dashboard",
		Long: `Hub leases cases to agents, stores what they find, and tells each what the others know.
It runs a NATS JetStream server of its own, unless --nats names one. Beyond loopback it
needs a token, which agents and the dashboard's readers must give.`,
		Example: `  clfuzz hub
  clfuzz hub --listen :4222 --dashboard :8080 --token-file token --cert hub.pem --key hub.key
  clfuzz hub --nats tls://nats.example.com:4222 --token-file token`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	f := cmd.Flags()
	f.StringVar(&flags.hub.Listen, "listen", "", "the `address` for agents (default "+defaultHubAddress+")")
	f.StringVar(&flags.hub.Dashboard, "dashboard", "", "the `address` of the dashboard (default "+defaultDashboardAddress+")")
	f.StringVar(&flags.hub.URL, "nats", "", "use the NATS server at this `URL`, and run none")
	f.BoolVar(&flags.pages.OpenReading, "open-reading", false, "let anyone read the dashboard; changes still need the token")
	f.StringArrayVar(&flags.pages.Hosts, "allow-host", nil, "answer the dashboard's requests without a token under this host `name` too (repeats)")
	f.Uint64Var(&flags.options.Range, "range", farm.DefaultRange, "lease `N` cases at a time")
	cli.DurationFlag(cmd, &flags.options.Lease, "lease", farm.DefaultLease, "give a silent agent's cases to another after this long")
	flags.add(cmd)
	cmd.MarkFlagsMutuallyExclusive("listen", "nats")
	return cmd
}

func (f *hubFlags) run(cmd *cobra.Command) error {
	settings, file, err := f.settings(cmd)
	if err != nil {
		return err
	}
	o := f.options
	// Hub and agents can share one file, whose url is then the hub's own.
	if o.Settings, o.Listen = settings, cmp.Or(f.hub.Listen, file.Hub.Listen); o.Listen != "" && f.hub.URL == "" {
		o.URL = ""
	}
	f.pages.Token = o.Token
	pages, scheme, err := f.listen(cmp.Or(f.hub.Dashboard, file.Hub.Dashboard, defaultDashboardAddress), settings)
	if err != nil {
		return err
	}
	defer pages.Close()
	if o.Store, err = f.OpenStore(cmd.Context()); err != nil {
		return err
	}
	defer o.Store.Close()
	// A store has one directory, by whichever link it is named.
	path, err := filepath.EvalSymlinks(o.Store.Path())
	if err != nil {
		return err
	}
	o.Listen, o.Dir = cmp.Or(o.Listen, defaultHubAddress), path+".nats"
	o.Retention = store.Retention{Keep: file.Prune.KeepHits, MaxAge: file.Prune.MaxAge.Duration}
	hub, err := farm.OpenHub(cmd.Context(), o)
	if err != nil {
		return err
	}
	defer hub.Close()
	join := "clfuzz agent --hub " + hub.URL()
	if o.Token != "" {
		join += " --token-file FILE"
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Serving %s at %s://%s/\nJoin with: %s\n", cli.Plain(o.Store.Path()), scheme, pages.Addr(), join)
	group, ctx := errgroup.WithContext(cmd.Context())
	group.Go(func() error { return hub.Run(ctx) })
	group.Go(func() error { return dashboard.Serve(ctx, pages, dashboard.New(o.Store, f.pages)) })
	return group.Wait()
}

// listen opens the dashboard's address, with TLS if the hub has a certificate.
func (f *hubFlags) listen(address string, s farm.Settings) (l net.Listener, scheme string, err error) {
	if err := f.pages.Check(address); errors.Is(err, dashboard.ErrNeedsToken) {
		return nil, "", fmt.Errorf("%w; give one with --token-file or CLFUZZ_TOKEN", err)
	} else if err != nil {
		return nil, "", err
	}
	secure, err := s.ServerTLS()
	if err != nil {
		return nil, "", err
	}
	if l, err = net.Listen("tcp", address); err != nil {
		return nil, "", fmt.Errorf("%w; choose another address with --dashboard", err)
	}
	if secure == nil {
		return l, "http", nil
	}
	return tls.NewListener(l, secure), "https", nil
}
