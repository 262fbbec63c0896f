package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/cmd/internal/version"
	"github.com/clfuzz/clfuzz/internal/campaign"
	"github.com/clfuzz/clfuzz/internal/tracker/farm"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

func init() { register(agentCommand) }

type agentFlags struct {
	farmFlags
	conf     campaign.Config
	name     string
	duration time.Duration
}

func agentCommand() *cobra.Command {
	var flags agentFlags
	cmd := &cobra.Command{
		Use:   "agent --hub URL",
		Short: "Fuzz this machine's devices for a hub",
		Long: `Agent fuzzes the cases that a hub leases to it, and sends back its findings and counts.
Without the hub it works on, keeps everything in its own store, and catches up later.`,
		Example: `  clfuzz agent --hub tls://hub.example.com:4222 --token-file token`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	f := cmd.Flags()
	f.StringVar(&flags.hub.URL, "hub", "", "the hub's `URL`, as nats://HOST:4222 or tls://HOST:4222")
	f.StringVar(&flags.name, "name", "", "the agent's `name` on the dashboard (default: the host's, and the start of the store's id)")
	cli.DurationFlag(cmd, &flags.duration, "for", 0, "stop after this long, as in 8h")
	f.BoolVar(&flags.conf.NoReduce, "no-reduce", false, "leave the shrinking to other agents")
	flags.DeviceFlags(cmd)
	flags.add(cmd)
	// An agent runs only what its reference finds defined.
	_ = f.MarkHidden("run-unchecked")
	return cmd
}

func (f *agentFlags) run(cmd *cobra.Command) error {
	settings, file, err := f.settings(cmd)
	if err != nil {
		return err
	}
	if settings.URL == "" {
		return errors.New("say where the hub is, with --hub URL")
	}
	ctx := cmd.Context()
	if f.duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.duration)
		defer cancel()
	}
	if f.conf.Store, err = f.OpenStore(cmd.Context()); err != nil {
		return err
	}
	defer f.conf.Store.Close()
	lab, stop, err := f.OpenLab(cmd.Context())
	if err != nil {
		return err
	}
	defer stop()
	f.conf.Lab, lab.RunUnchecked = lab, false
	cli.ApplyBudgets(&f.conf, file)
	agent, err := farm.OpenAgent(ctx, farm.AgentOptions{Settings: settings, Store: f.conf.Store, Self: f.self()})
	if err != nil {
		return err
	}
	defer agent.Close(ctx)
	return f.work(ctx, cmd, agent)
}

func (f *agentFlags) self() store.Agent {
	host, _ := os.Hostname()
	self := store.Agent{Name: cmp.Or(f.name, host+"-"+f.conf.Store.ID()[:4]), Host: host, Version: version.String()}
	for _, d := range f.conf.Lab.Devices {
		self.Devices = append(self.Devices, d.Info().ID)
	}
	return self
}

func (f *agentFlags) work(ctx context.Context, cmd *cobra.Command, agent *farm.Agent) error {
	ctx, finish := context.WithCancel(ctx)
	defer finish()
	group, ctx := errgroup.WithContext(ctx)
	f.conf.Next, f.conf.Done = agent.Next, agent.Done
	f.conf.Claim = func(bugID string) bool { return agent.Claim(ctx, bugID) }
	group.Go(func() error { return agent.Run(ctx) })
	group.Go(func() error {
		defer finish()
		_, err := cli.RunCampaign(ctx, cmd.OutOrStdout(), f.conf)
		return err
	})
	return group.Wait()
}
