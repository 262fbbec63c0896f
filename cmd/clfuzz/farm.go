package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/cli"
	"github.com/clfuzz/clfuzz/cmd/internal/config"
	"github.com/clfuzz/clfuzz/cmd/internal/version"
	"github.com/clfuzz/clfuzz/corpus"
	"github.com/clfuzz/clfuzz/generator"
	"github.com/clfuzz/clfuzz/internal/tracker/farm"
	"github.com/clfuzz/clfuzz/triage"
)

// farmVersion holds all that must agree for a case number to mean one case, and a signature one bug.
var farmVersion = fmt.Sprintf("%s, generator %d, signatures %d", version.Release, generator.Version, triage.Version)

// farmFlags are what hub and agent share.
type farmFlags struct {
	cli.Settings
	hub     config.Hub
	verbose bool
}

func (f *farmFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.hub.TokenFile, "token-file", "", "the `file` that holds the farm's token (default: the token in CLFUZZ_TOKEN)")
	flags.StringVar(&f.hub.Cert, "cert", "", "this machine's TLS certificate, a PEM `file`")
	flags.StringVar(&f.hub.Key, "key", "", "the certificate's key, a PEM `file`")
	flags.StringVar(&f.hub.CA, "ca", "", "trust the NATS server if the authority in this PEM `file` signed its certificate")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "log more")
	f.StoreFlags(cmd)
}

// settings joins the flags with the configuration file.
func (f *farmFlags) settings(cmd *cobra.Command) (farm.Settings, *config.Config, error) {
	file, err := f.Config()
	if err != nil {
		return farm.Settings{}, nil, err
	}
	level := slog.LevelInfo
	if f.verbose {
		level = slog.LevelDebug
	}
	s := farm.Settings{
		URL: cmp.Or(f.hub.URL, file.Hub.URL), Cert: cmp.Or(f.hub.Cert, file.Hub.Cert), Key: cmp.Or(f.hub.Key, file.Hub.Key), CA: cmp.Or(f.hub.CA, file.Hub.CA),
		Version: farmVersion, Log: slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level})),
	}
	s.Token, err = readToken(cmp.Or(f.hub.TokenFile, file.Hub.TokenFile))
	return s, file, err
}

// readToken returns the token in a file, or with no file the one in the environment.
// No flag takes a token, since other users can read a command line.
func readToken(file string) (string, error) {
	if file == "" {
		return strings.TrimSpace(os.Getenv("CLFUZZ_TOKEN")), nil
	}
	token, err := corpus.ReadText(file)
	if err != nil {
		return "", fmt.Errorf("reading the token: %w", err)
	}
	if token = strings.TrimSpace(token); token == "" {
		return "", fmt.Errorf("%s holds no token", file)
	}
	return token, nil
}
