package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/clfuzz/clfuzz/cmd/internal/config"
	"github.com/clfuzz/clfuzz/internal/diagnose"
	"github.com/clfuzz/clfuzz/internal/finding"
	"github.com/clfuzz/clfuzz/internal/oracle/inputs"
	"github.com/clfuzz/clfuzz/internal/tracker/store"
)

// Settings holds the flags that several commands share. A command adds the
// groups that apply to it; flags win over the configuration file.
type Settings struct {
	DB      string
	JSON    bool
	Jobs    int
	Timeout time.Duration

	configPath string
	config     *config.Config

	keep, skip, icds, commands, env []string
	verifiers, runOn                []string
	label, vendor                   string
	runUnchecked                    bool

	options, defines, includes []string
	launch                     inputs.Flags
	limits                     limits
}

// JSONFlag adds --json.
func (s *Settings) JSONFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.JSON, "json", false, "print one JSON value on stdout, and all else on stderr")
}

// Out is where a command's prose goes.
func (s *Settings) Out(cmd *cobra.Command) io.Writer {
	if s.JSON {
		return cmd.ErrOrStderr()
	}
	return cmd.OutOrStdout()
}

// StoreFlags adds --db and --config.
func (s *Settings) StoreFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.DB, "db", "", "the store's `file` (default clfuzz/clfuzz.db under XDG_DATA_HOME)")
	s.configFlag(cmd)
}

func (s *Settings) configFlag(cmd *cobra.Command) {
	if cmd.Flags().Lookup("config") == nil {
		cmd.Flags().StringVar(&s.configPath, "config", "", "the configuration `file` (default clfuzz/config.toml under XDG_CONFIG_HOME)")
	}
}

// Config reads the configuration file, once.
func (s *Settings) Config() (*config.Config, error) {
	var err error
	if s.config == nil {
		s.config, err = config.Load(s.configPath)
	}
	return s.config, err
}

// storePath is the store that the flags and the configuration name.
func (s *Settings) storePath() (string, error) {
	conf, err := s.Config()
	if err != nil {
		return "", err
	}
	if path := cmp.Or(s.DB, conf.DB); path != "" {
		return path, nil
	}
	return store.DefaultPath()
}

// OpenStore opens the store, and creates it if need be.
func (s *Settings) OpenStore(ctx context.Context) (*store.Store, error) {
	path, err := s.storePath()
	if err != nil {
		return nil, err
	}
	st, err := store.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	rename := func(f finding.Finding) finding.Finding { return diagnose.Named(f, s.config.Triage) }
	if _, err = st.Resign(ctx, rename); err == nil && s.config.Path != "" {
		err = st.SetUpkeep(ctx, s.config.Current)
	}
	if err != nil {
		_ = st.Close()
		return nil, err
	}
	return st, nil
}

// OpenExistingStore opens a store that must exist, so that a misspelt --db makes no file.
func (s *Settings) OpenExistingStore(ctx context.Context) (*store.Store, error) {
	path, err := s.storePath()
	if err != nil {
		return nil, err
	}
	st, err := store.OpenExisting(ctx, path)
	// A reader with no word of its own on what is current goes by that of the last writer.
	if err == nil && len(s.config.Current) > 0 {
		if err := st.SetUpkeep(ctx, s.config.Current); err != nil {
			fmt.Fprintln(os.Stderr, "warning: the configuration's [[current]] could not be applied:", Plain(err.Error()))
		}
	}
	return st, err
}

// Filer is the way into a store under the configuration's suppressions.
func (s *Settings) Filer(st *store.Store) (*diagnose.Filer, error) {
	conf, err := s.Config()
	if err != nil {
		return nil, err
	}
	return &diagnose.Filer{Store: st, Rules: conf.Triage}, nil
}
